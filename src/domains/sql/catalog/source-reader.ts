import { UserError } from "../../../errors.js";
import type { Sandbox } from "../../../sandbox/sandbox.js";
import type { Source } from "../../registry.js";
import type { DefinitionReader } from "../definition-reader.js";
import { type DialectName, getDedicatedProcess } from "../dialect-registry.js";
import { addHomeServerUrls } from "../home-servers.js";
import { readFileVersion } from "../real-data/file-version.js";
import { findModelPath } from "../semantic-models/model-path.js";
import type { SqlDefinition } from "./definition.js";
import { detectSourceOrigin, type ResolvedOrigin } from "./origin.js";
import { DEFAULT_SOURCE_SETTINGS, type SourceSettings } from "./settings.js";

/** A source's name is typed in chat and used as a file name. */
const SOURCE_NAME_PATTERN = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]{0,63}$/u;
const READ_TIMEOUT_MS = 600_000;

export interface SqlSource extends Source {
  definition: SqlDefinition;
}

export interface ReadSourceOptions extends Partial<SourceSettings> {
  /** The dialect of a .sql file, for when it cannot be detected from the text. */
  dialect?: string;
}

/** Reads the file, directory or server URL in `location`. Values stay private unless `share` names their columns. */
export async function readSource(
  sandbox: Sandbox,
  name: string,
  location: string,
  { dialect, ...overrides }: ReadSourceOptions = {},
): Promise<SqlSource> {
  if (!SOURCE_NAME_PATTERN.test(name))
    throw new UserError('A source\'s name is up to 64 letters, digits, "_", "-" and ".".');
  const definedOverrides = Object.entries(overrides).filter(([, value]) => value !== undefined);
  const settings: SourceSettings = { ...DEFAULT_SOURCE_SETTINGS, ...Object.fromEntries(definedOverrides) };
  const readOrigin = (source: ResolvedOrigin): Promise<SqlDefinition> =>
    readDefinition(sandbox, name, source, settings);
  const modelPath = findModelPath(location);
  if (modelPath === undefined) return createSqlSource(name, await readOrigin(detectSourceOrigin(location, dialect)));
  const { readModelDefinition } = await import("../semantic-models/model-source.js");
  return createSqlSource(name, await readModelDefinition(modelPath, dialect, readOrigin));
}

async function readDefinition(
  sandbox: Sandbox,
  name: string,
  source: ResolvedOrigin,
  settings: SourceSettings,
): Promise<SqlDefinition> {
  const { origin } = source;
  if (origin.format === "csv" && "path" in origin) origin.readAs = settings.readAs;
  else if (Object.keys(settings.readAs).length > 0)
    throw new UserError("Only the columns of CSV files can be read another way.");
  const reader = await openDefinitionReader(sandbox, source);
  const definition = await reader.readDefinition(
    { ...source, origin: addHomeServerUrls(sandbox, origin, name) },
    settings,
  );
  // The other sources' URLs are not stored. What the reader learned about a file, such as its CSV types, is.
  return "url" in origin ? { ...definition, origin } : definition;
}

export function createSqlSource(name: string, definition: SqlDefinition): SqlSource {
  const { description, notes, channels, answersInChat, requireSignOff } = definition.settings;
  return {
    name,
    kind: definition.dialect as DialectName,
    definition,
    description: description || undefined,
    notes,
    channels,
    answersInChat,
    requireSignOff,
  };
}

/**
 * A file is read in the sandbox, because its schema can contain arbitrary expressions. A server is read in this process,
 * so that its password is not passed on.
 */
async function openDefinitionReader(sandbox: Sandbox, { dialect, origin }: ResolvedOrigin): Promise<DefinitionReader> {
  if ("url" in origin) return import("../definition-reader.js");
  const module = "domains/sql/definition-reader.js";
  const dedicatedProcess = getDedicatedProcess(dialect);
  // A large file is worth a process of its own, unless starting one is slow too.
  const readsRealData = !dedicatedProcess && !readFileVersion(origin.path).isSmall;
  return sandbox.createProxy({ module, key: module, dedicatedProcess, readsRealData, timeoutMs: READ_TIMEOUT_MS });
}
