import { RESTJSONErrorCodes as Code, RateLimitError } from "discord.js";
import { SendError } from "../../src/conversation/platform/port.js";
import { getErrorMessage } from "../../src/errors.js";
import { getApiErrorCode } from "./client.js";

const OLD_MESSAGE_EDIT_DELAY_MS = 60_000;

/** Throws a `SendError` if the failed call certainly had no effect, and otherwise rethrows `error`. */
export function rethrowAsSendError(error: unknown): never {
  if (error instanceof RateLimitError) throw new SendError("later", "Discord asked for a pause.", error.retryAfter);
  const errorCode = getApiErrorCode(error);
  if (errorCode === undefined) throw error;
  const message = `Discord refused the message (${getErrorMessage(error)}).`;
  if (errorCode === Code.UnknownMessage) throw new SendError("gone", message);
  if (errorCode === Code.MaximumNumberOfEditsToMessagesOlderThanOneHourReached) {
    throw new SendError("later", message, OLD_MESSAGE_EDIT_DELAY_MS);
  }
  if (errorCode === Code.CannotSendMessagesInNonTextChannel)
    throw new SendError(
      "refused",
      `${message} A forum takes no messages. Use a text channel, or one of the forum's posts.`,
    );
  throw new SendError("refused", `${message} Check the bot's permissions in the channel with apel doctor.`);
}
