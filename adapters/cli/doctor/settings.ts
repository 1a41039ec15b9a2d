import type { DoctorFinding } from "../../platform.js";
import { CHAT_SETTINGS } from "../settings/chat.js";
import { GENERAL_SETTINGS } from "../settings/general.js";
import { MODEL_SETTINGS } from "../settings/model.js";

const KNOWN_SETTINGS = { ...GENERAL_SETTINGS.shape, ...MODEL_SETTINGS.shape, ...CHAT_SETTINGS.shape };

/**
 * Reports unrecognized variables, since a misspelled setting silently keeps its default. SLACK_ and DISCORD_ variables
 * may belong to other programs, so they are only notes.
 */
export function findUnknownSettings(): DoctorFinding[] {
  return Object.keys(process.env)
    .filter((name) => /^(APEL|SLACK|DISCORD)_/i.test(name) && !(name in KNOWN_SETTINGS))
    .map((name) => ({
      level: /^APEL_/i.test(name) ? "fault" : "note",
      text: `${name} is not one of apel's settings, so it has no effect.`,
      remedy: "Check its spelling against docs/reference/settings.md, or take it out of .env or the environment.",
    }));
}
