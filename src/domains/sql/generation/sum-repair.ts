import { getAt, maxBy, sumBy } from "../../../collections.js";
import type { Cell } from "../../scene.js";
import type { DataRule } from "../catalog/definition.js";
import {
  type ColumnLayout,
  coerceToColumnType,
  getColumnByName,
  type TableLayout,
} from "../execution/schema-layout.js";
import { isTermTrueForRow } from "../solver/row-solver.js";
import type { Term } from "../solver/terms.js";
import { cellToSolverValue, roundFloatError, toNumber } from "../solver/values.js";

/**
 * Changes `row` in place to satisfy `rule` and those of `ruleTerms` that read its columns. Returns false if it cannot. One column takes
 * the difference, if necessary after the minor parts become zero. The solver changes one cell at a time, and seldom finds that.
 */
export function repairSum(
  row: Cell[],
  table: TableLayout,
  rule: Extract<DataRule, { kind: "sum" }>,
  ruleTerms: Term[],
  isMutable: (column: ColumnLayout) => boolean,
): boolean {
  const getColumn = (name: string): ColumnLayout => getColumnByName(table, name);
  const [total, added] = [getColumn(rule.total), rule.added.map(getColumn)];
  const columns = [total, ...added, ...rule.subtracted.map(getColumn)];
  const terms = ruleTerms.filter(({ cells }) => cells.every(({ columnLayout }) => columns.includes(columnLayout)));
  const isSatisfied = (cells: Cell[]): boolean => terms.every((term) => isTermTrueForRow(term, cells));
  if (isSatisfied(row) || columns.some(({ index }) => row[index] === null)) return true;
  const getValue = (cells: Cell[], { index }: ColumnLayout): number => toNumber(cellToSolverValue(getAt(cells, index)));
  const getSign = (column: ColumnLayout): number => (added.includes(column) ? 1 : -1);
  const largest = maxBy(added, (column) => getValue(row, column)) ?? total;
  const minorParts = columns.filter((column) => column !== total && column !== largest && isMutable(column));
  for (const zeroedParts of [[], minorParts]) {
    for (const freeColumn of [total, largest, ...minorParts].filter(isMutable)) {
      const trial = [...row];
      for (const column of zeroedParts) trial[column.index] = coerceToColumnType(0, column) ?? null;
      const excess = sumBy(columns, (column) => getSign(column) * getValue(trial, column));
      const value = roundFloatError(getValue(trial, freeColumn) - getSign(freeColumn) * excess);
      const cell = Number.isNaN(value) ? undefined : coerceToColumnType(value, freeColumn);
      if (cell === undefined || !isSatisfied(trial.with(freeColumn.index, cell))) continue;
      Object.assign(row, trial.with(freeColumn.index, cell));
      return true;
    }
  }
  return false;
}
