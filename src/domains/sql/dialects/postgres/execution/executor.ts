import { UserError } from "../../../../../errors.js";
import { ResourceLimitError } from "../../../../../sandbox/resource-limits.js";
import type { RefusedProgram } from "../../../../domain.js";
import type { SqlDefinition } from "../../../catalog/definition.js";
import type {
  CompiledQuery,
  Evaluation,
  ExampleDatabase,
  QueryExecutor,
  QueryOutput,
  Row,
} from "../../../execution/executor.js";
import { RunTimer } from "../../../execution/run-timer.js";
import { formatRelationName } from "../connector/names.js";
import { findParseNodesByType } from "../syntax/parser.js";
import { parseSelect } from "../syntax/syntax.js";
import { FLOAT4_OID, parseResultGrid, type ResultField, type ResultGrid } from "./cells.js";
import { PostgresExampleDatabase } from "./example-database.js";
import { getFunctionName } from "./query-guard.js";
import { getSharedPgliteSession, type PgliteSession, PostgresError, wire } from "./session.js";

/** WebAssembly is compiled on first use, so the first run is much slower than later ones. */
const RUN_LIMITS = { timeoutMs: 3_000, slowThresholdMs: 200, slowTotalMs: 10_000 };
const MAX_OUTPUT_ROWS = 10_000;
/**
 * PostgreSQL resolves these literals at parse time, so a prepared statement would keep the date on which it was
 * prepared.
 */
const RELATIVE_DATE_LITERAL = /^\s*(now|today|tomorrow|yesterday)\b/i;

interface PostgresCompiledQuery extends CompiledQuery {
  sql: string;
  name: string;
  timer: RunTimer;
  /** The tables and views that the query references. */
  relationNames: string[];
  fields: ResultField[];
  /** The wire protocol messages that execute the query. */
  request: Uint8Array;
  usesRandom: boolean;
}

export async function createExecutor(definition: SqlDefinition): Promise<QueryExecutor> {
  return new PostgresExecutor(definition, await getSharedPgliteSession());
}

/** Runs queries on examples in PGlite. */
class PostgresExecutor implements QueryExecutor<PostgresCompiledQuery> {
  readonly stepBudgetFactor = 1;
  readonly randomExpression = "random()";
  private exampleDatabase?: PostgresExampleDatabase;
  private statementCount = 0;

  constructor(
    private readonly definition: SqlDefinition,
    private readonly session: PgliteSession,
  ) {}

  async compile(programs: string[]): Promise<(PostgresCompiledQuery | RefusedProgram)[]> {
    return programs.map((sql) => {
      try {
        return this.compileQuery(sql, this.getExampleDatabase());
      } catch (error) {
        return { refusal: toProgramError(error).message };
      }
    });
  }

  async evaluate(evaluations: Evaluation<PostgresCompiledQuery>[]): Promise<(QueryOutput[] | null)[]> {
    const exampleDatabase = this.getExampleDatabase();
    return evaluations.map(({ database, queries, tieBreakSeed = 0 }) =>
      exampleDatabase.load(database)
        ? queries.map((statement) => this.runQuery(statement, tieBreakSeed, exampleDatabase))
        : null,
    );
  }

  async materializeDatabase(database: ExampleDatabase): Promise<ExampleDatabase | null> {
    const exampleDatabase = this.getExampleDatabase();
    return exampleDatabase.load(database)
      ? { ...database, tables: database.tables.map((_, index) => exampleDatabase.readRows(index)) }
      : null;
  }

  /** Nothing to release: the session is shared, and is reset when its next owner acquires it. */
  close(): void {}

  private getExampleDatabase(): PostgresExampleDatabase {
    if (this.session.acquire(this) || !this.exampleDatabase)
      this.exampleDatabase = new PostgresExampleDatabase(this.session, this.definition);
    return this.exampleDatabase;
  }

  private compileQuery(sql: string, exampleDatabase: PostgresExampleDatabase): PostgresCompiledQuery {
    const select = parseSelect(sql);
    exampleDatabase.guard.assertAllowed(select);
    const name = `query ${++this.statementCount}`;
    const hasRelativeDate = findParseNodesByType(select, "A_Const").some(({ sval }) =>
      RELATIVE_DATE_LITERAL.test(sval?.sval ?? ""),
    );
    const bindMessages = hasRelativeDate ? [wire.parse({ text: sql }), wire.bind()] : [wire.bind({ statement: name })];
    const statement: Omit<PostgresCompiledQuery, "columns"> = {
      sql,
      name,
      timer: new RunTimer(sql, RUN_LIMITS),
      relationNames: findParseNodesByType(select, "RangeVar").map(({ schemaname, relname = "" }) =>
        formatRelationName(schemaname, relname),
      ),
      fields: [],
      request: Buffer.concat([...bindMessages, wire.execute({ rows: MAX_OUTPUT_ROWS }), wire.sync()]),
      usesRandom: findParseNodesByType(select, "FuncCall").some((call) => getFunctionName(call)?.startsWith("random")),
    };
    this.prepareQuery(statement, exampleDatabase);
    return { ...statement, columns: statement.fields.map((field) => field.name) };
  }

  private prepareQuery(
    statement: Omit<PostgresCompiledQuery, "columns">,
    exampleDatabase: PostgresExampleDatabase,
  ): void {
    const { name, sql, relationNames } = statement;
    for (const relationName of relationNames) exampleDatabase.ensureRelation(relationName);
    const request = [wire.parse({ name, text: sql }), wire.describe({ type: "S", name }), wire.sync()];
    statement.fields = statement.timer.run(() => this.session.send(...request)).fields;
    exampleDatabase.preparedStatements.set(name, true);
  }

  private runQuery(
    statement: PostgresCompiledQuery,
    tieBreakSeed: number,
    exampleDatabase: PostgresExampleDatabase,
  ): QueryOutput {
    try {
      if (!exampleDatabase.preparedStatements.get(statement.name)) this.prepareQuery(statement, exampleDatabase);
      if (statement.usesRandom) this.session.execute(`SELECT setseed(${Math.sin(tieBreakSeed)})`);
      const { rows, suspended } = statement.timer.run(() => this.session.send(statement.request));
      if (suspended) return new Error(`it gives ${MAX_OUTPUT_ROWS} rows or more`);
      return widenFloat4ResultCells(parseResultGrid({ fields: statement.fields, rows }));
    } catch (error) {
      return toProgramError(error);
    }
  }
}

/** A `real` prints a third as 0.33333334, which looks like an exact decimal. Its value as a double does not. */
function widenFloat4ResultCells({ fields, rows }: ResultGrid): Row[] {
  if (!fields.some(({ dataTypeID }) => dataTypeID === FLOAT4_OID)) return rows;
  return rows.map((row) =>
    row.map((cell, index) =>
      fields[index]?.dataTypeID === FLOAT4_OID && typeof cell === "number" ? Math.fround(cell) : cell,
    ),
  );
}

/** Returns `error` if the program caused it, and otherwise rethrows it. */
function toProgramError(error: unknown): Error {
  if (error instanceof PostgresError || error instanceof UserError || error instanceof ResourceLimitError) return error;
  throw error;
}
