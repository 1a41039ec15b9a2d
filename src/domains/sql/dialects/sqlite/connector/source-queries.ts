import Sqlite, { type Statement } from "better-sqlite3";
import { UserError } from "../../../../../errors.js";
import type { RefusedProgram, SourceOutput } from "../../../../domain.js";
import type { Cell } from "../../../../scene.js";
import type { FileOrigin } from "../../../catalog/catalog.js";
import type { QueryLimits } from "../../../dialect.js";
import { toCells } from "../execution/cells.js";
import { prepareSelect, runWithWatchdog } from "../execution/select-statement.js";
import { openSourceDatabase } from "./connection.js";

export async function runQueriesOnRealData(
  origin: FileOrigin,
  queries: string[],
  limits: QueryLimits,
): Promise<(SourceOutput | RefusedProgram)[]> {
  const database = await openSourceDatabase(origin);
  try {
    return queries.map((query) => runQueryOnDatabase(database, query, limits));
  } finally {
    database.close();
  }
}

export function runQueryOnDatabase(
  database: Sqlite.Database,
  query: string,
  { maxRows, timeoutMs }: QueryLimits,
): SourceOutput | RefusedProgram {
  // A timeout on real data must not ban the query from running on examples, or with a longer timeout.
  return runWithWatchdog(`source ${timeoutMs} ${query}`, timeoutMs, () =>
    fetchRows(prepareSelect(database, query), maxRows),
  );
}

function fetchRows(statement: Statement, maxRows: number): SourceOutput {
  const columns = statement.columns().map((column) => column.name);
  const rows: Cell[][] = [];
  try {
    for (const row of statement.safeIntegers().iterate()) {
      if (rows.length === maxRows) return { columns, rows, cut: true };
      rows.push(toCells(row as unknown[]));
    }
  } catch (error) {
    // SQLite's error message may contain a stored value, so only the code is reported.
    throw error instanceof Sqlite.SqliteError ? new UserError(`It failed on the real data (${error.code}).`) : error;
  }
  return { columns, rows, cut: false };
}
