import { expect, test } from "vitest";
import { CsvRowSpool } from "../../../src/csv/row-spool.js";
import type { CsvRow } from "../../../src/csv/rows.js";

test.each([0, 1, 10_000])("a spool returns its %i rows unchanged and in order", (rowCount) => {
  const rows = Array.from({ length: rowCount }, (_, line) => ({ line, cells: [`"${line}"\n\0`, "", "é😀".repeat(5)] }));
  using spool = new CsvRowSpool();
  for (const row of rows) spool.add(row);
  const scannedRows: CsvRow[] = [];
  spool.scanRows((row) => scannedRows.push(row));
  expect(scannedRows).toEqual(rows);
});
