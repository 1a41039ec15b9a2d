import Sqlite, { type Database as Connection, type Statement } from "better-sqlite3";
import { getAt } from "../../../../../collections.js";
import { UserError } from "../../../../../errors.js";
import { Random } from "../../../../../random.js";
import type { RefusedProgram } from "../../../../domain.js";
import type { SqlDefinition } from "../../../catalog/definition.js";
import { unquoteToken } from "../../../catalog/sql-tokenizer.js";
import type {
  CompiledQuery,
  Evaluation,
  ExampleDatabase,
  QueryExecutor,
  QueryOutput,
} from "../../../execution/executor.js";
import { RunTimer } from "../../../execution/run-timer.js";
import { toCells } from "./cells.js";
import { overrideSqlDateFunctions } from "./clock.js";
import { ConstraintDatabase } from "./constraint-database.js";
import { SqliteExampleTable } from "./example-table.js";
import { listTokensIfContains, prepareSelect, runWithWatchdog } from "./select-statement.js";

const RUN_LIMITS = { timeoutMs: 1_000, slowThresholdMs: 20, slowTotalMs: 3_000 };
const ROWID_NAMES = new Set(["rowid", "_rowid_"]);

class SqliteCompiledQuery implements CompiledQuery {
  #columns?: string[];

  constructor(
    readonly statement: Statement,
    readonly timer: RunTimer,
  ) {}

  /** Only the few programs that a card displays need their column names. */
  get columns(): string[] {
    this.#columns ??= this.statement.columns().map(({ name }) => name);
    return this.#columns;
  }
}

/** Runs queries on examples in an in-memory SQLite database. */
export class SqliteExecutor implements QueryExecutor<SqliteCompiledQuery> {
  readonly stepBudgetFactor = 1;

  readonly randomExpression = "random()";
  readonly #definition: SqlDefinition;
  readonly #connection: Connection = new Sqlite(":memory:");
  readonly #constraints = new ConstraintDatabase();
  readonly #tables: SqliteExampleTable[];
  #evaluation?: Evaluation;
  #random?: Random;

  /** `defineFunctions` is for another dialect whose translated queries and DDL call functions of its own. */
  constructor(definition: SqlDefinition, defineFunctions?: (connection: Connection) => void) {
    this.#definition = definition;
    for (const connection of [this.#connection, this.#constraints.connection]) defineFunctions?.(connection);
    // On a few rows, nested loops are faster than any automatic index that SQLite would build for a join.
    this.#connection.exec("PRAGMA automatic_index = OFF; PRAGMA temp_store = MEMORY; PRAGMA journal_mode = OFF; BEGIN");
    overrideSqlDateFunctions(
      this.#connection,
      this.#constraints.connection,
      () => this.#evaluation?.database.today ?? "",
    );
    this.#connection.function("random", () => {
      this.#random ??= new Random(this.#evaluation?.tieBreakSeed ?? 0);
      return BigInt(this.#random.nextInt(2 ** 32) - 2 ** 31);
    });
    this.#tables = definition.tables.map((table) => new SqliteExampleTable(this.#connection, this.#constraints, table));
    for (const view of definition.views) this.#connection.exec(view.ddl);
  }

  async compile(programs: string[]): Promise<(SqliteCompiledQuery | RefusedProgram)[]> {
    return programs.map((program) =>
      runWithWatchdog(program, undefined, () => {
        const statement = prepareSelect(this.#connection, program);
        const tokens = listTokensIfContains(program, "rowid");
        if (tokens.some((token) => ROWID_NAMES.has(unquoteToken(token).toLowerCase())) && this.#readsRowid(program))
          throw new UserError("It reads a rowid, which an example does not have. Use the table's key.");
        return new SqliteCompiledQuery(statement, new RunTimer(program, RUN_LIMITS));
      }),
    );
  }

  async evaluate(evaluations: Evaluation<SqliteCompiledQuery>[]): Promise<(QueryOutput[] | null)[]> {
    return evaluations.map((evaluation) => {
      this.#evaluation = evaluation;
      this.#random = undefined;
      const loaded = this.#tables.every((table, index) => {
        const rows = getAt(evaluation.database.tables, index);
        return !table.needsLoad(rows, () => evaluation.readsTable?.(index) ?? true) || table.load(rows);
      });
      return loaded ? evaluation.queries.map(runCompiledSqliteQuery) : null;
    });
  }

  async materializeDatabase({ tables, today }: ExampleDatabase): Promise<ExampleDatabase | null> {
    const storedTables = this.#definition.tables.map((table, index) =>
      this.#constraints.storeRows(table, getAt(tables, index)),
    );
    return storedTables.every((rows) => rows !== null) ? { tables: storedTables, today } : null;
  }

  close(): void {
    this.#connection.close();
    this.#constraints.connection.close();
  }

  /** In an `SqliteExampleTable`, the rowid is the row's position and not its primary key. */
  #readsRowid(program: string): boolean {
    const instructions = this.#connection.prepare<[], { opcode: string }>(`EXPLAIN ${program}`).all();
    const hasRowidColumn = this.#definition.tables.some(({ columns }) =>
      columns.some(({ name }) => ROWID_NAMES.has(name.toLowerCase())),
    );
    return !hasRowidColumn && instructions.some(({ opcode }) => /^(Rowid|SeekRowid|Seek[GL][TE])$/.test(opcode));
  }
}

function runCompiledSqliteQuery({ statement, timer }: SqliteCompiledQuery): QueryOutput {
  try {
    const rows = timer.run(() => statement.all() as unknown[][]);
    if (!rows.some((row) => row.some(isBeyondSafeIntegers))) return rows.map(toCells);
    // Reading integers as BigInt is slower, so a statement switches to it only once it has needed it.
    return timer.run(() => statement.safeIntegers().all() as unknown[][]).map(toCells);
  } catch (error) {
    return error as Error;
  }
}

function isBeyondSafeIntegers(value: unknown): boolean {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
}
