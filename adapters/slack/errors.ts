import { webApi } from "@slack/bolt";
import { SendError } from "../../src/conversation/platform/port.js";
import { getApiErrorCode } from "./client.js";

const MESSAGE_GONE_CODES = ["message_not_found", "thread_not_found", "cannot_reply_to_message", "cant_update_message"];
const RATE_LIMIT_CODES = ["ratelimited", "rate_limited"];
/** Slack documents that a call that fails with one of these codes may have partly succeeded. */
const UNKNOWN_OUTCOME_CODES = ["internal_error", "fatal_error", "service_unavailable", "request_timeout"];

/** Throws a `SendError` if the failed call certainly had no effect, and otherwise rethrows `error`. */
export function rethrowAsSendError(error: unknown): never {
  if (error instanceof webApi.WebAPIRateLimitedError) {
    throw new SendError("later", "Slack asked for a pause.", error.retryAfter * 1000);
  }
  const errorCode = getApiErrorCode(error);
  if (errorCode === undefined || UNKNOWN_OUTCOME_CODES.includes(errorCode)) throw error;
  const kind = MESSAGE_GONE_CODES.includes(errorCode)
    ? "gone"
    : RATE_LIMIT_CODES.includes(errorCode)
      ? "later"
      : "refused";
  const remedy = /^(not_in_channel|channel_not_found)$/.test(errorCode) ? " Type /invite @apel in the channel." : "";
  throw new SendError(kind, `Slack refused the message (${errorCode}).${remedy}`);
}
