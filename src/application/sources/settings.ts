import { existsSync, readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { SourceSettings } from "../../domains/sql/catalog/settings.js";
import { readSettingsFile, updateSettingsFile, writeSettingsFile } from "../../domains/sql/catalog/settings-file.js";
import type { Session } from "../access/session.js";
import { getSettingsPath, getSqlDefinition } from "./lookup.js";

function isMissingOrBlank(path: string): boolean {
  return !existsSync(path) || readFileSync(path, "utf8").trim() === "";
}

/** Returns the settings in the source's file, or the stored ones if that is missing (as after a restore) or blank. */
export function readSourceSettings(session: Session, name: string): SourceSettings {
  const path = getSettingsPath(session, name);
  const stored = getSqlDefinition(session, name).settings;
  return isMissingOrBlank(path) ? stored : readSettingsFile(path, stored);
}

/** Writes `edits` to the source's file and keeps the rest of it. A missing or blank file gets all of `settings`. */
export function saveSourceSettings(
  session: Session,
  name: string,
  settings: SourceSettings,
  edits: (keyof SourceSettings)[] | "all",
): void {
  const path = getSettingsPath(session, name);
  if (edits === "all" || isMissingOrBlank(path)) writeSettingsFile(path, name, settings);
  else for (const key of edits) updateSettingsFile(path, key, settings[key]);
}

export function listChangedSettings(before: SourceSettings, after: SourceSettings): (keyof SourceSettings)[] {
  return (Object.keys(after) as (keyof SourceSettings)[]).filter((key) => !isDeepStrictEqual(before[key], after[key]));
}
