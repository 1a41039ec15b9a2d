import { isHighPrecisionNumberText } from "../../../../cells.js";
import type { Cell } from "../../../../scene.js";
import type { ColumnDefinition } from "../../../catalog/definition.js";

export type BindValue = string | number | bigint | Buffer | null;

/**
 * Converts `cell` to a parameter for better-sqlite3, which rejects booleans and binds every number as REAL (a text
 * column would store 5 as "5.0").
 */
export function toBindValue(cell: Cell, column: ColumnDefinition): BindValue {
  if (column.storedAs === "number" && isHighPrecisionNumberText(cell))
    return isInt64(cell) ? BigInt(cell) : Number(cell);
  if (typeof cell === "string") return column.type === "blob" ? Buffer.from(cell) : cell;
  if (typeof cell === "boolean") return cell ? 1n : 0n;
  return column.type !== "integer" && Number.isSafeInteger(cell) ? BigInt(cell as number) : cell;
}

function isInt64(decimal: string): boolean {
  return !decimal.includes(".") && BigInt.asIntN(64, BigInt(decimal)) === BigInt(decimal);
}

/** Converts a result row to JSON-serializable cells, in place. */
export function toCells(row: unknown[]): Cell[] {
  for (let index = 0; index < row.length; index++) {
    const value = row[index];
    if (typeof value === "string" || value === null) continue;
    if (typeof value === "bigint") row[index] = Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
    else if (!Number.isFinite(value)) row[index] = String(value);
  }
  return row as Cell[];
}
