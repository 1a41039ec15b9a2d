import type { RefusedProgram } from "../../domain.js";
import type { Cell } from "../../scene.js";

export type Row = readonly Cell[];

/**
 * The in-memory form of an example. It is immutable: a mutation shares every table and row that it does not change, so
 * an executor can compare by identity and load only what changed.
 */
export interface ExampleDatabase {
  /** One list of rows per table, in schema order. A row has a cell for every column; generated columns are ignored. */
  readonly tables: readonly (readonly Row[])[];
  /** YYYY-MM-DD. Functions that read the clock see noon of this date. */
  readonly today: string;
}

/** A prepared statement. Each executor extends this with what it needs to run it. */
export interface CompiledQuery {
  readonly columns: string[];
}

/** A list of queries to run on one example database. */
export interface Evaluation<Compiled extends CompiledQuery = CompiledQuery> {
  database: ExampleDatabase;
  queries: readonly Compiled[];
  /** Optimization hint: a table that no query reads need not be loaded, but its rows must still be validated. */
  readsTable?(tableIndex: number): boolean;
  /** Seeds `QueryExecutor.randomExpression` for this evaluation. */
  tieBreakSeed?: number;
}

/**
 * The rows in the order returned, with numeric values as numbers; or the query's error, including `ResourceLimitError`.
 */
export type QueryOutput = Row[] | Error;

/**
 * Runs queries on example databases for one SQL dialect. It reports the start and end of every run to the sandbox's
 * watchdog.
 */
export interface QueryExecutor<Compiled extends CompiledQuery = CompiledQuery> {
  /** Multiplies the search's step budgets. It is 1 for SQLite. */
  readonly stepBudgetFactor: number;

  /** A SQL expression that yields a new number for each row. As the last sort key, it shuffles ties. */
  readonly randomExpression: string;

  /**
   * Takes only SQL that `SqlSyntax` has accepted, or a rewrite of it. Refuses a program that cannot run or could write.
   */
  compile(programs: string[]): Promise<(Compiled | RefusedProgram)[]>;
  /** Frees a query that will not be run again. */
  release?(query: Compiled): void;
  /**
   * Returns, for each evaluation, one output per query; or null when a row violates a CHECK or its column's type.
   * The caller maintains unique and foreign keys. Tables must be scanned in the given row order, because nondeterminism
   * is detected by reordering rows.
   */
  evaluate(evaluations: Evaluation<Compiled>[]): Promise<(QueryOutput[] | null)[]>;
  /** Like `evaluate`, on the source's own server. Set if `evaluate` runs a translation. See `confirmOutcomes`. */
  evaluateOnServer?(evaluations: Evaluation<Compiled>[]): Promise<(QueryOutput[] | null)[]>;
  /**
   * Returns `database` as it would be stored, in the given row order and with generated columns computed; or null when
   * it violates a declared constraint. Foreign keys need not be checked. Called a few times per question.
   */
  materializeDatabase(database: ExampleDatabase): Promise<ExampleDatabase | null>;
  close(): void;
}
