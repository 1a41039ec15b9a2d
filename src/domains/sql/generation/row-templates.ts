import { getAt, memoizeByObject } from "../../../collections.js";
import type { Cell } from "../../scene.js";
import type { Row } from "../execution/executor.js";
import type { ColumnLayout, TableLayout } from "../execution/schema-layout.js";

const SYNTHETIC_ROW_COUNT = 12;
const getSyntheticRows = memoizeByObject(({ columns }: TableLayout): Row[] =>
  Array.from({ length: SYNTHETIC_ROW_COUNT }, (_, rowIndex) =>
    columns.map(({ column: { values } }) => getAt(values, rowIndex % values.length)),
  ),
);

/**
 * Returns the rows that a new row can start from: real ones if `useRealRows` is set and they are shared, otherwise
 * synthetic ones.
 */
export function getRowTemplates(table: TableLayout, useRealRows: boolean): readonly Row[] {
  return useRealRows && table.table.rows.length > 0 ? table.table.rows : getSyntheticRows(table);
}

/** Returns the first pool value that none of `rows` has in this column, or else a value that continues the pool. */
export function findUnusedValue({ index, column }: ColumnLayout, rows: readonly Row[]): Cell | undefined {
  const isUnused = (value: Cell): boolean => rows.every((row) => row[index] !== value);
  const poolValue = column.values.find(isUnused);
  if (poolValue !== undefined || column.choices) return poolValue;
  const last = column.values.at(-1);
  for (let step = 1; step <= rows.length; step++) {
    const next =
      typeof last === "number"
        ? last + step
        : String(last).replace(/^\D*\d+$/, (text) => incrementNumericSuffix(text, step));
    if (typeof last !== "boolean" && isUnused(next)) return next;
  }
  return undefined;
}

function incrementNumericSuffix(text: string, step: number): string {
  return text.replace(/\d+$/, (digits) => String(BigInt(digits) + BigInt(step)).padStart(digits.length, "0"));
}
