import type { DoStmt, Node } from "libpg-query";
import { UserError } from "../../../../../errors.js";
import {
  beginWatchedRun,
  computeProgramId,
  endWatchedRun,
  ResourceLimitError,
} from "../../../../../sandbox/resource-limits.js";
import { getNonCommentTokens, type SqlToken, unquoteToken } from "../../../catalog/sql-tokenizer.js";
import {
  containsTokens,
  findNameAfterTokenPattern,
  getTextThroughName,
  startsWithTokens,
} from "../../../catalog/token-patterns.js";
import { InsertSampler } from "../../../profiling/insert-sampler.js";
import { RandomSampler } from "../../../profiling/random-sampler.js";
import { listScriptFiles, readScriptChunks, type ScriptFile } from "../../../scripts/script-files.js";
import { describeSqlState } from "../connector/sqlstate.js";
import { type PgliteSession, PostgresError, wire } from "../execution/session.js";
import { parseStatements } from "../syntax/parser.js";
import { selectDoBlockStatements, splitDoBlock } from "./do-block.js";
import { deferForeignKeys, getSequenceStatements, replacePlaceholderTypes } from "./missing-objects.js";
import { type DumpStatement, splitDump } from "./splitter.js";
import { filterDumpStatement } from "./statement-filter.js";
import { repairStatement } from "./statement-repair.js";

const STATEMENT_TIMEOUT_MS = 30_000;
/** Memory is reclaimed between statements, and one COPY of a large table would take over a gigabyte. */
const COPY_BATCH_ROWS = 50_000;
/** Enough to classify a statement and to read the name of its table. */
const HEAD_TOKEN_COUNT = 7;
const DATA_STATEMENT = "INSERT|COPY|UPDATE|DELETE|WITH";
const INSERT_PREFIX = "INSERT|COPY INTO?";
const CREATE_TABLE = "CREATE UNLOGGED? TABLE";
const NEWEST_FOREIGN_KEYS_SQL =
  "SELECT oid FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 ORDER BY oid DESC";
const UNDEFINED_TABLE = "42P01";
/** SQLSTATEs for a column, object, schema or table that already exists. */
const DUPLICATE_SQLSTATE = /^42(701|710|P06|P07)$/;

/** An error whose message already names its file and line. */
class StatementError extends UserError {}

/**
 * Restores a plain-text dump or a directory of migrations in `session`, with a sample of about `getMaxRows()` rows per
 * table. Returns warnings about what was skipped.
 */
export function restoreDump(
  session: PgliteSession,
  path: string,
  getMaxRows: () => number,
): { warnings: string[]; validConstraintIds: string[] } {
  const files = listScriptFiles(path);
  const restorer = new DumpRestorer(session, getMaxRows);
  session.acquire(restorer);
  for (const file of files) {
    const isInDirectory = file.path !== path;
    const restore = (statement: DumpStatement, inserts?: InsertSampler): void => {
      const location = `line ${statement.line}${isInDirectory ? ` of ${file.name}` : ""}`;
      try {
        restorer.restoreStatement(statement, location, { inserts });
      } catch (error) {
        if (error instanceof StatementError || !(error instanceof UserError || error instanceof ResourceLimitError))
          throw error;
        throw new StatementError(`${file.name}, line ${statement.line}: ${error.message}`);
      }
    };
    const inserts = new InsertSampler((text, line) => restore({ text, line }), getMaxRows);
    for (const statement of splitDump(readLines(file), isInDirectory ? file.name : "The file"))
      if (!inserts.addToSample(statement.text, statement.line)) restore(statement, inserts);
    inserts.flush();
    restorer.addDeferredForeignKeys(file === files.at(-1));
  }
  session.execute("RESET search_path");
  return restorer;
}

class DumpRestorer {
  readonly warnings: string[] = [];
  /** The OIDs of the foreign keys that are valid in the dump, but not on its sample. */
  readonly validConstraintIds: string[] = [];
  private readonly missingTables = new Set<string>();
  private deferredForeignKeys: { sql: string; location: string }[] = [];
  private hasTables = false;
  private hasRows = false;

  constructor(
    private readonly session: PgliteSession,
    private readonly getMaxRows: () => number,
  ) {}

  /** `location` is for warnings, such as "line 3". Without `inserts`, an INSERT starts no sampling of its table. */
  restoreStatement(
    statement: DumpStatement,
    location: string,
    { inserts, isInDoBlock }: { inserts?: InsertSampler; isInDoBlock?: boolean } = {},
  ): void {
    const head = getNonCommentTokens(statement.text, HEAD_TOKEN_COUNT);
    const isCreateTable = startsWithTokens(head, CREATE_TABLE);
    const text = isCreateTable ? replacePlaceholderTypes(statement.text) : statement.text;
    for (const sequenceSql of isCreateTable ? getSequenceStatements(text) : [])
      this.restoreStatement({ text: sequenceSql, line: statement.line }, location);
    const table = findNameAfterTokenPattern(head, INSERT_PREFIX)
      ?.map((token) => (token.kind === "quoted" ? unquoteToken(token) : token.text.toLowerCase()))
      .join(".");
    if (table && this.missingTables.has(table)) return;
    if (startsWithTokens(head, "DO")) inserts?.flush();
    const sql = text.startsWith("\\") ? this.checkPsqlCommand(head) : this.getExecutableSql(text, location);
    if (sql === undefined) return;
    const execute = (): number => {
      try {
        const rowCount = statement.rows ? this.copyRows(sql, statement.rows) : this.executeWithRepairs(sql, location);
        this.hasTables ||= isCreateTable;
        this.hasRows ||= table !== undefined;
        return rowCount;
      } catch (error) {
        if (!(error instanceof PostgresError)) throw error;
        if (isInDoBlock && DUPLICATE_SQLSTATE.test(error.code)) return 0;
        this.handleError(text, location, error);
        if (table) this.missingTables.add(table);
        return 0;
      }
    };
    const prefix = table && !statement.rows ? getTextThroughName(text, head, INSERT_PREFIX) : undefined;
    if (inserts) inserts.executeInOrder(text, prefix, execute);
    else execute();
  }

  /** Adds the foreign keys whose parent tables now exist. If `isFinal`, the others are left out with a warning. */
  addDeferredForeignKeys(isFinal: boolean): void {
    this.deferredForeignKeys = this.deferredForeignKeys.filter(({ sql, location }) => {
      try {
        this.executeWithRepairs(sql, location, false);
        return false;
      } catch (error) {
        if (!(error instanceof PostgresError)) throw error;
        if (isFinal) this.warnings.push(`On ${location}, a foreign key is left out, because ${error.message}.`);
        return true;
      }
    });
  }

  /** psql commands are never executed. Throws for those that would change the meaning of the dump. */
  private checkPsqlCommand(head: SqlToken[]): undefined {
    if (startsWithTokens(head, "\\ C|CONNECT") && this.hasTables) {
      throw new UserError("the file goes on to a second database. Dump one database at a time.");
    }
    if (startsWithTokens(head, "\\ I|IR|INCLUDE|INCLUDE_RELATIVE|COPY")) {
      throw new UserError("a dump may not read another file. Make a single file with pg_dump.");
    }
  }

  private getExecutableSql(text: string, location: string): string | undefined {
    const statement = parseSingleStatement(text);
    if (statement && "DoStmt" in statement) this.restoreDoBlock(statement.DoStmt, location);
    const sql = statement && filterDumpStatement(statement, text);
    if (sql === undefined && statement && "CopyStmt" in statement)
      throw new UserError("COPY may only read FROM stdin.");
    return sql;
  }

  private restoreDoBlock(block: DoStmt, location: string): void {
    const evaluateCondition = (condition: string): boolean => {
      const sql = `SELECT WHERE (${condition})`;
      return parseSingleStatement(sql) !== undefined && this.sendWithWatchdog(sql) > 0;
    };
    try {
      const parts = splitDoBlock(block);
      if (!parts) this.warnings.push(`The DO block on ${location} is not run.`);
      for (const text of selectDoBlockStatements(parts ?? [], evaluateCondition))
        this.restoreStatement({ text, line: 0 }, location, { isInDoBlock: true });
    } catch (error) {
      if (!(error instanceof PostgresError || error instanceof UserError)) throw error;
      this.warnings.push(`The DO block on ${location} is not run to its end.`);
    }
  }

  private executeWithRepairs(sql: string, location: string, canDefer = true): number {
    try {
      return this.sendWithWatchdog(sql);
    } catch (error) {
      if (!(error instanceof PostgresError) || startsWithTokens(getNonCommentTokens(sql, 1), DATA_STATEMENT))
        throw error;
      const repaired = repairStatement(sql, error);
      if (repaired?.warning) this.warnings.push(`On ${location}, ${repaired.warning}.`);
      if (repaired) {
        const rowCount = this.executeWithRepairs(repaired.sql, location, canDefer);
        const { rows } = this.session.query(`${NEWEST_FOREIGN_KEYS_SQL} LIMIT ${repaired.skippedValidationCount ?? 0}`);
        this.validConstraintIds.push(...rows.flat().map(String));
        return rowCount;
      }
      const deferral = canDefer && deferForeignKeys(sql, error);
      if (!deferral) throw error;
      const rowCount = this.executeWithRepairs(deferral.sql, location);
      for (const deferred of deferral.deferredStatements) this.deferredForeignKeys.push({ sql: deferred, location });
      return rowCount;
    }
  }

  private copyRows(sql: string, rows: Iterable<string>): number {
    const sampler = new RandomSampler<string>(this.getMaxRows());
    for (const row of rows) sampler.add(() => structuredClone(`${row}\n`));
    const lines = sampler.takeItems();
    // With options, the first line may be a header and a row may span lines.
    const isPlainText = getNonCommentTokens(sql).findLast(({ text }) => text !== ";")?.upperCaseText === "STDIN";
    const batchSize = isPlainText ? COPY_BATCH_ROWS : lines.length;
    let [rowCount, start] = [0, 0];
    do {
      const batch = Buffer.from(lines.slice(start, start + batchSize).join(""));
      rowCount += this.sendWithWatchdog(sql, wire.copyData(batch), wire.copyDone());
      start += batchSize;
    } while (start < lines.length);
    return rowCount;
  }

  private sendWithWatchdog(sql: string, ...input: Uint8Array[]): number {
    beginWatchedRun(computeProgramId(sql.slice(0, 500)), STATEMENT_TIMEOUT_MS);
    try {
      return this.session.send(wire.query(sql), ...input).rowCount;
    } finally {
      endWatchedRun();
      if (this.hasRows) this.session.reclaimMemory();
    }
  }

  private handleError(text: string, location: string, { code, message }: PostgresError): void {
    const tokens = getNonCommentTokens(text);
    if (isOptionalStatement(tokens)) return;
    const isDataStatement = startsWithTokens(tokens, DATA_STATEMENT);
    const cause = isDataStatement || !/^(42|0A|3F)/.test(code) ? describeSqlState(code) : message;
    // Rows for an undefined table belong to an extension, such as PostGIS's spatial_ref_sys.
    if (startsWithTokens(tokens, CREATE_TABLE) || (isDataStatement && code !== UNDEFINED_TABLE))
      throw new UserError(`${cause}.`);
    this.warnings.push(`The statement on ${location} is left out: ${cause}.`);
  }
}

/** Whether the statement fails harmlessly when its object does not exist or was skipped. */
function isOptionalStatement(tokens: SqlToken[]): boolean {
  return startsWithTokens(tokens, "ALTER TABLE")
    ? containsTokens(tokens, "DROP CONSTRAINT|DEFAULT", "SET DEFAULT")
    : startsWithTokens(tokens, "DROP|COMMENT|REFRESH", "ALTER INDEX");
}

function parseSingleStatement(text: string): Node | undefined {
  let statements: Node[];
  try {
    statements = parseStatements(text);
  } catch (error) {
    // The parser's error message quotes the text, which may contain a stored value.
    throw error instanceof UserError ? new UserError("this statement is not valid PostgreSQL.") : error;
  }
  if (statements.length > 1) throw new UserError("the end of this statement could not be found.");
  return statements[0];
}

function* readLines(file: ScriptFile): Generator<string> {
  let partialLine = "";
  for (const chunk of readScriptChunks(file)) {
    const lines = chunk.split("\n");
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop() ?? "";
    for (const line of lines) yield line.endsWith("\r") ? line.slice(0, -1) : line;
  }
  yield partialLine;
}
