import type { DuckDBConnection } from "@duckdb/node-api";
import { type ColumnSchema, type SampledTable, truncateSample } from "../../../catalog/catalog.js";
import { readRows, toStoredCell } from "../engine/cells.js";

/** About this many rows, in random blocks, are the population from which a larger table's sample is drawn. */
const MAX_SCANNED_ROWS = 200_000;

export async function sampleTable(
  connection: DuckDBConnection,
  relation: string,
  columns: ColumnSchema[],
  maxRows: number,
): Promise<Pick<SampledTable, "sample" | "complete">> {
  const rowCount = Number(readRows(await connection.run(`SELECT count(*) FROM ${relation}`))[0]?.[0]);
  if (rowCount === 0) return { sample: [], complete: true };
  const percentage = ((100 * MAX_SCANNED_ROWS) / rowCount).toFixed(9);
  const population =
    rowCount > MAX_SCANNED_ROWS ? `(FROM ${relation} USING SAMPLE ${percentage} PERCENT (system, 1))` : relation;
  const sampling = rowCount > maxRows ? `USING SAMPLE reservoir(${maxRows} ROWS) REPEATABLE (1)` : "";
  const rows = readRows(await connection.run(`SELECT * FROM ${population} ${sampling}`), toStoredCell);
  return { sample: truncateSample(rows, columns), complete: rowCount <= maxRows };
}
