import { stringify } from "csv-stringify/sync";
import type { RealResult } from "../../application/real-data.js";
import { escapeSpreadsheetFormula } from "../../csv/cell-patterns.js";
import type { Cell } from "../../domains/scene.js";
import { yieldToEventLoop } from "../../event-loop.js";
import type { CardAttachment } from "../platform/card.js";
import { type DisplayColumn, toDisplayColumns } from "./result-columns.js";

/** The row limit of a query whose result is sent as a file. */
export const MAX_FILE_ROWS = 20_000;
/** Clicks are handled between two batches. */
const BATCH_ROWS = 1_000;
/** Without it, Excel reads the file in a legacy encoding. */
const BYTE_ORDER_MARK = "\ufeff";

/** Returns `result` as a CSV file. Amounts are unrounded numbers in the displayed unit, which their header names. */
export async function createResultFile(result: RealResult): Promise<CardAttachment> {
  const headers = toDisplayColumns({ ...result, rows: [] }).map(({ header, unit }) => {
    const symbol = unit.prefix + unit.suffix;
    return escapeSpreadsheetFormula(symbol ? `${header} (${symbol})` : header);
  });
  const chunks = [Buffer.from(BYTE_ORDER_MARK + toCsvLines([headers]))];
  for (let start = 0; start < result.rows.length; start += BATCH_ROWS) {
    const rows = result.rows.slice(start, start + BATCH_ROWS);
    const columns = toDisplayColumns({ ...result, rows });
    chunks.push(
      Buffer.from(toCsvLines(rows.map((_, row) => columns.map((column) => toCsvField(column, column.cells[row]))))),
    );
    await yieldToEventLoop();
  }
  return { name: "result.csv", bytes: Buffer.concat(chunks) };
}

function toCsvLines(records: string[][]): string {
  return stringify(records, { record_delimiter: "windows", quoted_match: /[\r\n;\t]/ });
}

function toCsvField({ isMeasure }: DisplayColumn, cell: Cell | undefined): string {
  return typeof cell === "string" && !isMeasure ? escapeSpreadsheetFormula(cell) : String(cell ?? "");
}
