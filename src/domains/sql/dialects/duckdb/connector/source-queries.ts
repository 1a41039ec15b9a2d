import { type DuckDBConnection, StatementType } from "@duckdb/node-api";
import { UserError } from "../../../../../errors.js";
import type { RefusedProgram, SourceOutput } from "../../../../domain.js";
import type { Cell } from "../../../../scene.js";
import type { QueryLimits } from "../../../dialect.js";
import { toStoredCell } from "../engine/cells.js";
import { getErrorClass } from "../engine/database.js";

/** Interrupts `action` after `timeoutMs`, and then throws a `UserError`. */
export async function runWithTimeout<Result>(
  connection: DuckDBConnection,
  timeoutMs: number,
  action: () => Promise<Result>,
): Promise<Result> {
  let hasExpired = false;
  // An interrupt is lost if it arrives between two calls of the driver, so it is repeated.
  let timer = setTimeout(function interrupt() {
    hasExpired = true;
    connection.interrupt();
    timer = setTimeout(interrupt, 20);
  }, timeoutMs);
  try {
    const result = await action();
    // An interrupted stream can end as if it were complete.
    if (!hasExpired) return result;
  } catch (error) {
    if (!hasExpired) throw error;
  } finally {
    clearTimeout(timer);
  }
  throw new UserError("it ran past the deadline");
}

/** Implements `SourceConnector.runQueries`. `translate` returns DuckDB's text of a query, or throws a `UserError`. */
export async function runSourceQueries(
  connection: DuckDBConnection,
  queries: string[],
  { maxRows, timeoutMs }: QueryLimits,
  translate: (sql: string) => string,
): Promise<(SourceOutput | RefusedProgram)[]> {
  const results: (SourceOutput | RefusedProgram)[] = [];
  for (const sql of queries) {
    try {
      results.push(await runWithTimeout(connection, timeoutMs, () => fetchRows(connection, translate(sql), maxRows)));
    } catch (error) {
      // DuckDB's message may quote a stored value.
      const refusal =
        error instanceof UserError ? error.message : `It failed on the real data (${getErrorClass(error)}).`;
      results.push({ refusal });
    }
  }
  return results;
}

async function fetchRows(connection: DuckDBConnection, sql: string, maxRows: number): Promise<SourceOutput> {
  using statement = await connection.prepare(sql);
  if (statement.statementType !== StatementType.SELECT) throw new UserError("Only a SELECT is allowed.");
  using result = await statement.stream();
  const rows: Cell[][] = [];
  for await (const chunk of result.yieldRows()) {
    rows.push(...chunk.map((row) => row.map((value, index) => toStoredCell(value, result.columnTypeId(index)))));
    if (rows.length > maxRows) break;
  }
  return { columns: result.columnNames(), rows: rows.slice(0, maxRows), cut: rows.length > maxRows };
}
