import { unique } from "../../collections.js";
import type { SqlDefinition } from "../../domains/sql/catalog/definition.js";
import { getOriginLocation } from "../../domains/sql/catalog/origin.js";
import { diffSourceDefinitions, unshareColumns } from "../../domains/sql/catalog/schema-changes.js";
import { RESULT_LEVELS, type ResultLevel, type SourceSettings } from "../../domains/sql/catalog/settings.js";
import {
  createSqlSource,
  type ReadSourceOptions,
  readSource,
  type SqlSource,
} from "../../domains/sql/catalog/source-reader.js";
import { loadDialect } from "../../domains/sql/dialect-registry.js";
import { UserError } from "../../errors.js";
import type { Session } from "../access/session.js";
import { getSettingsPath, getSqlDefinition } from "./lookup.js";
import { beginSourceUpdate, type ReplacementOutcome, SourceConflictError } from "./replacement.js";
import { listChangedSettings, readSourceSettings } from "./settings.js";

export interface UpdateOutcome extends ReplacementOutcome {
  definition: SqlDefinition;
}

export async function addSource(
  session: Session,
  name: string,
  location: string,
  options: ReadSourceOptions,
): Promise<UpdateOutcome> {
  const replaceSource = beginSourceUpdate(session, name);
  // Source names are used as file names, so they are compared case-insensitively.
  const existing = session.scope.findSourceName(name);
  if (existing !== undefined) {
    throw new UserError(
      session.scope.findSource(existing)?.kind === "regex"
        ? `${existing} is built in. Choose another name.`
        : `${existing} is there already. To read it again: apel source refresh ${existing} [PATH]`,
    );
  }
  const source = await readSource(session.authorize("administer").sandbox, name, location, options);
  return { ...(await replaceSource(source)), definition: source.definition };
}

/** Reads the source again, with the settings in its file. */
export function refreshSource(
  session: Session,
  name: string,
  { location, readAs }: { location?: string } & Pick<ReadSourceOptions, "readAs"> = {},
): Promise<UpdateOutcome> {
  return reloadSource(session, name, (settings) => ({ readAs: { ...settings.readAs, ...readAs } }), location);
}

export function shareValues(session: Session, name: string, patterns: string[]): Promise<UpdateOutcome> {
  return reloadSource(session, name, ({ share }) => ({ share: toShareSetting(unique([share, patterns].flat())) }));
}

export function unshareValues(session: Session, name: string, patterns: string[]): Promise<UpdateOutcome> {
  return editStoredSource(session, name, "share", async (definition) =>
    unshareColumns(await loadDialect(definition.dialect), definition, toShareSetting(patterns)),
  );
}

export function setResultLevel(session: Session, name: string, level: ResultLevel): Promise<UpdateOutcome> {
  return editStoredSource(session, name, "answersInChat", async (definition) => ({
    ...definition,
    settings: { ...definition.settings, answersInChat: RESULT_LEVELS[level] },
  }));
}

/** Changes `setting` without reading the data. After a conflict, `edit` is applied to the newer definition. */
async function editStoredSource(
  session: Session,
  name: string,
  setting: keyof SourceSettings,
  edit: (definition: SqlDefinition) => Promise<SqlDefinition>,
): Promise<UpdateOutcome> {
  for (;;) {
    const replaceSource = beginSourceUpdate(session, name);
    const definition = await edit(getSqlDefinition(session, name));
    try {
      return {
        ...(await replaceSource(createSqlSource(name, definition), {
          editedSettings: [setting],
          declaredChange: { keepsData: true },
        })),
        definition,
      };
    } catch (error) {
      if (!(error instanceof SourceConflictError)) throw error;
    }
  }
}

/** Reads the source again, and returns its definition and the tables and columns that changed. Stores nothing. */
export async function findSourceChanges(
  session: Session,
  name: string,
): Promise<Pick<UpdateOutcome, "changed" | "definition">> {
  const stored = getSqlDefinition(session, name);
  const { definition } = await readSourceAgain(session, name, stored.settings);
  return { changed: diffSourceDefinitions(stored, definition).changed, definition };
}

export function toShareSetting(patterns: string[]): SourceSettings["share"] {
  return patterns.some((pattern) => pattern.toLowerCase() === "all") ? "all" : patterns;
}

/** Reads the source again, with the settings in its file and those that `editSettings` returns, which it also saves. */
export async function reloadSource(
  session: Session,
  name: string,
  editSettings: (settings: SourceSettings) => Partial<SourceSettings>,
  location?: string,
): Promise<UpdateOutcome> {
  const replaceSource = beginSourceUpdate(session, name);
  const fileSettings = readSourceSettings(session, name);
  const settings = { ...fileSettings, ...editSettings(fileSettings) };
  const source = await readSourceAgain(session, name, settings, location).catch((error) => {
    if (error instanceof UserError)
      error.message += ` Nothing was changed. The settings are in ${getSettingsPath(session, name)}.`;
    throw error;
  });
  const outcome = await replaceSource(source, { editedSettings: listChangedSettings(fileSettings, settings) });
  return { ...outcome, definition: source.definition };
}

function readSourceAgain(
  session: Session,
  name: string,
  settings: SourceSettings,
  location?: string,
): Promise<SqlSource> {
  const { origin, dialect } = getSqlDefinition(session, name);
  const options = { ...settings, dialect: location ? undefined : dialect };
  return readSource(session.authorize("administer").sandbox, name, location ?? getOriginLocation(origin), options);
}
