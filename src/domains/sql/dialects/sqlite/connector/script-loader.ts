import type { Database } from "better-sqlite3";
import { getErrorMessage, UserError } from "../../../../../errors.js";
import { beginWatchedRun, computeProgramId, endWatchedRun } from "../../../../../sandbox/resource-limits.js";
import {
  COMMENT_PATTERN,
  getNonCommentTokens,
  QUOTED_NAME_PATTERN,
  quoteSqlIdentifier,
  replaceTokens,
  type SqlToken,
  STRING_PATTERN,
  unquoteToken,
} from "../../../catalog/sql-tokenizer.js";
import {
  containsTokens,
  findNameAfterTokenPattern,
  getTextThroughName,
  matchTokenPattern,
  startsWithTokens,
} from "../../../catalog/token-patterns.js";
import { InsertSampler } from "../../../profiling/insert-sampler.js";
import {
  countLineBreaks,
  getTotalBytes,
  listScriptFiles,
  readScriptChunks,
  type ScriptFile,
} from "../../../scripts/script-files.js";
import { executeCreateStatement, executeWithRepairs } from "./ddl.js";

const STATEMENT_TIMEOUT_MS = 20_000;
/**
 * A script can generate rows, so it could fill the disk. The database is limited to ten times the script's size plus
 * this.
 */
const SIZE_HEADROOM_BYTES = 2 ** 30;
const QUOTED_TEXT_OR_SEMICOLON = new RegExp(
  String.raw`${COMMENT_PATTERN}|${STRING_PATTERN}|${QUOTED_NAME_PATTERN}|\[[^\]]*(?:\]|$)|;`,
  "g",
);
// Whitespace, comments and the sqlite3 shell's dot-commands (such as .headers), which appear between statements.
const LEADING_TRIVIA = new RegExp(String.raw`(?:\s+|${COMMENT_PATTERN}|\.[a-z].*)*`, "y");
/** Enough to classify a statement and to read the name of its table. */
const HEAD_TOKEN_COUNT = 10;
/** The only statements that a script may execute. None of them can reference a file. */
const ALLOWED_STATEMENTS = [
  "INSERT|REPLACE|UPDATE|DELETE|ALTER|DROP|WITH",
  "CREATE TEMP|TEMPORARY|UNIQUE|VIRTUAL? TABLE|VIEW|INDEX|TRIGGER",
];
const IGNORED_STATEMENT = "PRAGMA|BEGIN|COMMIT|END|ANALYZE|REINDEX|SELECT|SAVEPOINT|RELEASE";
/** The refused statements that an error may name. Any other first word could be a stored value. */
const NAMED_STATEMENTS = ["CREATE <name>", "ATTACH|DETACH|VACUUM|ROLLBACK|SET|USE|GRANT|LOCK|COPY"];
/**
 * Full-text and R-tree tables are created, because rows and triggers may reference them. This build has no other
 * virtual table modules.
 */
const SEARCH_INDEX_MODULE = "USING FTS3|FTS4|FTS5|RTREE";
const SHADOW_TABLE_SUFFIX = /_(data|idx|content|docsize|config|segments|segdir|stat|node|parent|rowid)$/;
const INSERT_PREFIX = "INSERT|REPLACE OR? ROLLBACK|ABORT|REPLACE|FAIL|IGNORE? INTO";

/**
 * Executes a .sql schema or dump, or a directory of migrations. A table with many more than `maxRows` rows gets a
 * sample of them.
 */
export function loadSqlScript(database: Database, path: string, maxRows: number): { warnings: string[] } {
  const files = listScriptFiles(path);
  const pageSize = database.pragma("page_size", { simple: true }) as number;
  database.pragma(`max_page_count = ${Math.ceil((10 * getTotalBytes(files) + SIZE_HEADROOM_BYTES) / pageSize)}`);
  const omittedTables = new Set<string>();
  for (const file of files) {
    const execute = (sql: string, line: number, head = getNonCommentTokens(sql, HEAD_TOKEN_COUNT)): number => {
      try {
        beginWatchedRun(computeProgramId(sql.slice(0, 500)), STATEMENT_TIMEOUT_MS);
        return executeStatement(database, sql, head);
      } catch (error) {
        throw new UserError(`${file.name}, line ${line}: ${redactErrorMessage(getErrorMessage(error), head)}.`);
      } finally {
        endWatchedRun();
      }
    };
    const inserts = new InsertSampler(execute, () => maxRows);
    for (const { sql, line } of readStatements(file)) {
      if (inserts.addToSample(sql, line)) continue;
      const head = getNonCommentTokens(sql, HEAD_TOKEN_COUNT);
      const table = findRelationName(head, INSERT_PREFIX) ?? "";
      const omittedTable = findOmittedVirtualTable(sql, head, table);
      if (omittedTable) omittedTables.add(omittedTable);
      if (omittedTable || isIgnoredScriptStatement(head, omittedTables)) continue;
      if (!startsWithTokens(head, ...ALLOWED_STATEMENTS)) {
        const keywords = NAMED_STATEMENTS.flatMap((pattern) => head.slice(0, matchTokenPattern(head, pattern) ?? 0));
        throw new UserError(
          `${file.name}, line ${line}: ${keywords.map((token) => token.upperCaseText).join(" ") || "this"} is not allowed. ` +
            "A SQLite script may only define tables and fill them. If it is written for another database, add --dialect.",
        );
      }
      const prefix = table ? getTextThroughName(sql, head, INSERT_PREFIX) : undefined;
      inserts.executeInOrder(sql, prefix, () => execute(sql, line, head));
    }
    inserts.flush();
  }
  return { warnings: [...omittedTables].map((name) => `The virtual table ${name} is left out.`) };
}

/** Returns the name after `prefix`, without its schema, quotes or capitals, none of which distinguish two tables. */
function findRelationName(head: SqlToken[], prefix: string): string | undefined {
  const token = findNameAfterTokenPattern(head, prefix)?.at(-1);
  return token && unquoteToken(token).toLowerCase();
}

/** Returns the name of a virtual table whose module is missing, or that a dump writes directly into the schema table. */
function findOmittedVirtualTable(sql: string, head: SqlToken[], insertedTable: string): string | undefined {
  const isSchemaInsert = insertedTable === "sqlite_master" || insertedTable === "sqlite_schema";
  if (!isSchemaInsert && !startsWithTokens(head, "CREATE VIRTUAL")) return undefined;
  const tokens = getNonCommentTokens(sql);
  if (!isSchemaInsert && containsTokens(tokens, SEARCH_INDEX_MODULE)) return undefined;
  const ddl = isSchemaInsert ? tokens.findLast(({ kind }) => kind === "string") : undefined;
  return findRelationName(
    ddl ? getNonCommentTokens(unquoteToken(ddl)) : tokens,
    "CREATE VIRTUAL TABLE IF? NOT? EXISTS?",
  );
}

function isIgnoredScriptStatement(head: SqlToken[], omittedTables: Set<string>): boolean {
  if (startsWithTokens(head, "VACUUM")) return head.length === 1;
  const table = findRelationName(head, "INSERT|DELETE|CREATE INTO|FROM|TABLE IF? NOT? EXISTS?") ?? "";
  const isOmitted = omittedTables.has(table) || omittedTables.has(table.replace(SHADOW_TABLE_SUFFIX, ""));
  return startsWithTokens(head, IGNORED_STATEMENT) || table.startsWith("sqlite_") || isOmitted;
}

/** Returns the number of rows written. */
function executeStatement(database: Database, sql: string, head: SqlToken[]): number {
  const view = findNameAfterTokenPattern(head, "CREATE VIEW IF? NOT? EXISTS?")?.at(-1);
  if (view && sql.includes('"') && tryCreateView(database, sql, unquoteToken(view))) return 0;
  let changes = 0;
  executeWithRepairs(sql, (text) => {
    const statement = database.prepare(text);
    if (!statement.readonly) changes = statement.run().changes;
  });
  return changes;
}

/** Returns false if the view is not valid yet, for example because it precedes its tables. */
function tryCreateView(database: Database, sql: string, name: string): boolean {
  try {
    executeCreateStatement(database, sql, `SELECT * FROM ${quoteSqlIdentifier(name)}`);
    return true;
  } catch {
    return false;
  }
}

/** SQLite's error messages quote the offending text, which outside DDL may be a private value. */
function redactErrorMessage(errorMessage: string, head: SqlToken[]): string {
  const safeMessagePattern =
    /constraint failed|^no such table|has no column named|values (for|were)|^datatype mismatch|^not auth|^it |is full$/;
  return startsWithTokens(head, "CREATE|ALTER|DROP") || safeMessagePattern.test(errorMessage)
    ? errorMessage
    : "the statement is not valid SQLite. If it is written for another database, add --dialect";
}

export interface ScriptStatement {
  sql: string;
  line: number;
}

function* readStatements(file: ScriptFile): Generator<ScriptStatement> {
  const splitter = new ScriptSplitter();
  for (const chunk of readScriptChunks(file)) yield* splitter.push(chunk);
  yield* splitter.push("", true);
}

/** Incrementally splits a script into statements. */
export class ScriptSplitter {
  #buffer = "";
  #line = 1;

  /** Yields the statements that `chunk` completes. The caller must take them all before it pushes another. */
  *push(chunk: string, isFinalChunk = false): Generator<ScriptStatement> {
    const text = this.#buffer + chunk;
    let offset = 0;
    while (offset < text.length) {
      LEADING_TRIVIA.lastIndex = offset;
      LEADING_TRIVIA.test(text);
      const start = LEADING_TRIVIA.lastIndex;
      const end = findStatementEnd(text, start) ?? (isFinalChunk ? text.length : undefined);
      if (end === undefined) break;
      const line = this.#line + countLineBreaks(text.slice(offset, start));
      const sql = text.slice(start, end);
      if (sql) yield { sql: replaceNoBreakSpaces(sql), line };
      this.#line = line + countLineBreaks(sql);
      offset = end + 1;
    }
    this.#buffer = text.slice(offset);
  }
}

/** Text copied from a web page has no-break spaces, which SQLite would read as part of a name. */
function replaceNoBreakSpaces(sql: string): string {
  if (!sql.includes("\u00a0")) return sql;
  return replaceTokens(sql, ({ kind, text }) => (kind === "word" ? text.replaceAll("\u00a0", " ") : undefined));
}

function findStatementEnd(text: string, start: number): number | undefined {
  const isTrigger =
    text[start]?.toUpperCase() === "C" &&
    startsWithTokens(getNonCommentTokens(text.slice(start, start + 200), 3), "CREATE TEMP|TEMPORARY? TRIGGER");
  QUOTED_TEXT_OR_SEMICOLON.lastIndex = start;
  let previousSemicolon = start;
  for (let match = QUOTED_TEXT_OR_SEMICOLON.exec(text); match; match = QUOTED_TEXT_OR_SEMICOLON.exec(text)) {
    if (match[0] !== ";") continue;
    // A trigger's body contains semicolons, and ends with "; END".
    if (
      !isTrigger ||
      startsWithTokens(getNonCommentTokens(text.slice(previousSemicolon, match.index + 1), 3), "; END ;")
    )
      return match.index;
    previousSemicolon = match.index;
  }
  return undefined;
}
