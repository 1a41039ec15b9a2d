/** Returns one INSERT statement per row. `createRow` gets 1 to `rowCount`. */
export function buildInserts(table: string, rowCount: number, createRow: (rowNumber: number) => unknown[]) {
  const formatCell = (cell: unknown) => (typeof cell === "string" ? `'${cell}'` : String(cell));
  return Array.from(
    { length: rowCount },
    (_, index) => `INSERT INTO ${table} VALUES (${createRow(index + 1).map(formatCell)});\n`,
  ).join("");
}
