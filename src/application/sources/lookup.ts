import { join } from "node:path";
import type { Source } from "../../domains/registry.js";
import type { SqlDefinition } from "../../domains/sql/catalog/definition.js";
import { UserError } from "../../errors.js";
import { SETTINGS_DIRECTORY } from "../../store/home-files.js";
import type { Session } from "../access/session.js";

export function toSqlDefinition(source: Source | undefined): SqlDefinition | undefined {
  if (!source || source.kind === "regex") return undefined;
  const { description = "", notes, channels, answersInChat, requireSignOff = false } = source;
  const definition = source.definition as SqlDefinition;
  // The source's own fields are the ones in force, and the library's callers may have changed only those.
  return {
    ...definition,
    settings: { ...definition.settings, description, notes, channels, answersInChat, requireSignOff },
  };
}

export function getSqlDefinition(session: Session, name: string): SqlDefinition {
  const definition = toSqlDefinition(session.authorize("administer").sources.get(name));
  if (!definition) throw new UserError(`${name} is built in. It has no tables, and cannot be changed.`);
  return definition;
}

export function getSettingsPath(session: Session, name: string): string {
  // The library accepts any name.
  const fileName = `${name.replaceAll(/[/\\]/g, "_")}.yaml`;
  return join(session.authorize("administer").store.home, SETTINGS_DIRECTORY, fileName);
}
