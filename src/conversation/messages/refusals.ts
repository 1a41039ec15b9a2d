import { type RefusalCode, RefusalError } from "../../application/access/refusal.js";
import type { UserError } from "../../errors.js";
import { formatList, formatPhrase } from "./phrases.js";

const REFUSAL_PHRASES: Record<RefusalCode, string> = {
  "foreign-workspace": "refusal.stranger",
  "missing-permission": "refusal.ownersOnly",
  "unknown-source": "refusal.unknownSource",
  "unknown-request": "refusal.unknownRequest",
  "unknown-question": "refusal.withdrawn",
  "unknown-convention": "knowledge.unknown",
  "not-author": "explain.notYours",
  "not-verified": "schedule.notVerified",
  "not-schedule-creator": "schedule.notYours",
  "schedule-count": "schedule.tooMany",
  "no-model": "ask.noModel",
  "request-quota": "ask.tooMany",
  "upload-size": "files.tooLarge",
  "upload-count": "files.tooMany",
  "no-program": "answer.noProgram",
  "real-data-closed": "answer.closed",
};

/** Returns the message of `error`, in the conversation's own wording if it is a refusal. */
export function formatUserError(error: UserError): string {
  if (!(error instanceof RefusalError)) return error.message;
  // The templates name a limit `most`.
  const values = Object.entries(error.values).map(([name, value]) => [
    name === "limit" ? "most" : name,
    Array.isArray(value) ? formatList(value) : value,
  ]);
  return formatPhrase(REFUSAL_PHRASES[error.code], Object.fromEntries(values));
}
