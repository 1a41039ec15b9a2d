import { closeSync, globSync, openSync, readSync, statSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { sumBy } from "../../../collections.js";
import { UserError } from "../../../errors.js";
import { createTextDecoder } from "../../../text-decoding.js";

// A script source is one .sql file, or a directory of migrations that are applied in order.

export interface ScriptFile {
  path: string;
  /** For messages: the file's name, or its path inside the directory. */
  name: string;
}

const CHUNK_BYTES = 2 ** 20;
/** "1_a.down.sql", "1_a/down.sql", "revert/a.sql", and Flyway's "U1__a.sql". */
const ROLLBACK_FILE =
  /(^|[/.]|^[^/]*\d[-_])(down|undo|rollback)(\.[^/]+)?\.sql$|(^|\/)(down|rollbacks?|revert|verify)\/|(^|\/)U\d[\d._]*__/i;
/** Flyway's versioned (V) and baseline (B) migrations. */
const FLYWAY_FILE = /^([VB])(\d[\d._]*?)__/;
/** The section markers of goose, sql-migrate, dbmate, node-pg-migrate, node-sqlite and Play. */
const SECTION_MARKER =
  /^(?:# ?)?--\s*(?:\+(?:goose|migrate)\s+(up|down)\b|migrate:(up|down)\b|(up|down)(?: migration)?\s*$|-? *!(up|down)s\b)/i;
/** tern and MyBatis mark only the rollback section, with a line that no value would have. */
const ROLLBACK_MARKER = /^(?:---- create above \/ drop below ----|-- *\/\/ *@UNDO)\s*$/m;

/** Returns the files to run, in order. It is empty for a directory without .sql files. */
export function listScriptFiles(path: string): ScriptFile[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UserError(`${path} does not exist. Check the path.`);
  if (!stats.isDirectory()) return [{ path, name: basename(path) }];
  const allNames = globSync("**/*.{sql,SQL}", { cwd: path, exclude: ["**/node_modules"] }).map((name) =>
    name.replaceAll(sep, "/"),
  );
  // Beside a migrations directory, a file such as schema.sql is its result.
  const migrationNames = allNames.filter((name) => name.startsWith("migrations/"));
  const names = migrationNames.length > 0 ? migrationNames : allNames;
  // "5_scale_down.sql" is a rollback only beside "5_scale_up.sql".
  const isRollback = (name: string): boolean =>
    ROLLBACK_FILE.test(name) || (/[-_]down\.sql$/.test(name) && names.includes(name.replace(/down(?=\.sql$)/, "up")));
  const files = names
    .filter((name) => !isRollback(name))
    .map((name) => ({ name, sortKey: getMigrationFileSortKey(name) }))
    .sort((a, b) => a.sortKey.localeCompare(b.sortKey, "en", { numeric: true }));
  // A baseline replaces the migrations up to its version.
  const baselineIndex = files.findLastIndex(({ name }) => FLYWAY_FILE.exec(basename(name))?.[1] === "B");
  return files.slice(Math.max(0, baselineIndex)).map(({ name }) => ({ path: join(path, name), name }));
}

/** Numbered files come first, then those without a number, such as Flyway's repeatable migrations or a seed file. */
function getMigrationFileSortKey(name: string): string {
  const [, prefix, version] = FLYWAY_FILE.exec(basename(name)) ?? [];
  // A space sorts before a dot, so version 1 precedes 1.1.
  if (version) return `0 ${version.replaceAll("_", ".")} ${Number(prefix === "B")}`;
  return `${/(^|\/)v?\d/i.test(name) ? 0 : 1} ${name}`;
}

export function getTotalBytes(files: ScriptFile[]): number {
  return sumBy(files, ({ path }) => statSync(path).size);
}

/** Streams the text of `file`. A migration's rollback section is replaced by empty lines. */
export function* readScriptChunks(file: ScriptFile, decode = createTextDecoder(file.name)): Generator<string> {
  const chunks = readTextChunks(file.path, decode);
  for (const head of chunks) {
    // A comment ends only at a line feed, so a file with CR line endings would read as one comment.
    const hasCrLineEndings = head.includes("\r") && !head.includes("\n");
    const normalize = (chunk: string): string => (hasCrLineEndings ? chunk.replaceAll("\r", "\n") : chunk);
    const text = Iterator.concat([head], chunks).map(normalize);
    if (startsWithSectionMarker(normalize(head)) || ROLLBACK_MARKER.test(head))
      yield removeRollbackSections(text.toArray().join(""));
    else yield* text;
  }
}

/** A marker counts only in a file that has one before its first statement, because a dump's values can contain one. */
function startsWithSectionMarker(text: string): boolean {
  const lines = text.split("\n", 1_000).map((line) => line.trim());
  return SECTION_MARKER.test(lines.find((line) => SECTION_MARKER.test(line) || (line && !line.startsWith("--"))) ?? "");
}

function removeRollbackSections(text: string): string {
  let isRollback = false;
  return text
    .split("\n")
    .map((line) => {
      const direction = ROLLBACK_MARKER.test(line) ? "down" : SECTION_MARKER.exec(line.trim())?.slice(1).find(Boolean);
      if (direction) isRollback = direction.toLowerCase() === "down";
      return isRollback || direction ? "" : line;
    })
    .join("\n");
}

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let index = text.indexOf("\n"); index >= 0; index = text.indexOf("\n", index + 1)) count++;
  return count;
}

function* readTextChunks(path: string, decode: (chunk?: Uint8Array) => string): Generator<string> {
  const descriptor = openSync(path, "r");
  const buffer = Buffer.alloc(CHUNK_BYTES);
  try {
    for (let byteCount = readSync(descriptor, buffer); byteCount > 0; byteCount = readSync(descriptor, buffer))
      yield decode(buffer.subarray(0, byteCount));
    yield decode();
  } finally {
    closeSync(descriptor);
  }
}
