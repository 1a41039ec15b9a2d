import type { RefusedProgram } from "../../domain.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { CallNode } from "../ast/nodes.js";
import type { TableDefinition } from "../catalog/definition.js";
import type { CompiledQuery, QueryOutput, Row } from "../execution/executor.js";

/** The server rejects the query whatever its rows are. */
export class InvalidQueryError extends Error {}

/** A source's own server, as the judge of what a query returns on an example. It needs no right to write. */
export interface ExampleServer {
  /** The largest difference between two numbers that the server's own rounding explains. */
  readonly numericTolerance: number;
  /**
   * Checks a query against the real schema without running it. A query that it accepts runs on the server throughout
   * the search if it has no translation, so it must refuse every function that can read a table.
   */
  compile?(analysis: QueryAnalysis): Promise<CompiledQuery | RefusedProgram>;
  /** Returns a query that gives `rows` with the column types of `table`, and reads nothing. */
  formatRows(table: TableDefinition, rows: readonly Row[]): string;
  /** Returns a constant for a call that reads the clock at noon of `today`. Absent if `runQueries` sets the clock. */
  formatClockCall?(call: CallNode, today: string): string | undefined;
  /** Runs queries that read no table. Throws a `UserError` if the server cannot be reached. */
  runQueries(queries: string[], today: string): Promise<QueryOutput[]>;
  close(): void;
}
