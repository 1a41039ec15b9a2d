import type { Cell } from "../../scene.js";
import type { ColumnSchema, TableSchema } from "../catalog/catalog.js";
import type { ColumnProfile, DataRule } from "../catalog/definition.js";

/** The intermediate form of a table between the catalog and the definition. It still contains real values. */
export interface DraftTable extends TableSchema<DraftColumn> {
  rules: DataRule[];
  sample: Cell[][];
  complete: boolean;
}

export interface DraftColumn extends ColumnSchema, ColumnProfile {
  shared: boolean;
  sharedMembers?: string[];
  /** One cell per sampled row. */
  cells: Cell[];
}

/** Returns the distinct values other than NULL and "", as text, so that 1 and '1' are equal. */
export function getDistinctTexts(column: DraftColumn): Set<string> {
  return new Set(column.cells.filter(isNonEmptyCell).map(String));
}

export function isNonEmptyCell(cell: Cell): cell is NonNullable<Cell> {
  return cell !== null && cell !== "";
}

/** Returns the cells of each row in which neither column is NULL or "". */
export function getNonEmptyPairs(
  a: Pick<DraftColumn, "cells">,
  b: Pick<DraftColumn, "cells">,
): [NonNullable<Cell>, NonNullable<Cell>][] {
  return a.cells.flatMap((first, rowIndex): [NonNullable<Cell>, NonNullable<Cell>][] => {
    const second = b.cells[rowIndex] ?? null;
    return isNonEmptyCell(first) && isNonEmptyCell(second) ? [[first, second]] : [];
  });
}
