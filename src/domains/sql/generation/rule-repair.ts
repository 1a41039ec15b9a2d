// Changes rows to satisfy inferred rules, within a row and across a foreign key.

import { getAt } from "../../../collections.js";
import type { Cell } from "../../scene.js";
import type { ExampleDatabase, Row } from "../execution/executor.js";
import {
  type ColumnLayout,
  type ColumnPairRule,
  coerceToColumnType,
  type TableLayout,
} from "../execution/schema-layout.js";
import { getAdjacentStorableValues } from "../solver/cell-values.js";
import { isTermTrueForRow, solveRowConstraints } from "../solver/row-solver.js";
import { buildColumnOrderTerm, getRuleTerms } from "../solver/rule-terms.js";
import { getRowVariable } from "../solver/terms.js";
import { cellToSolverValue } from "../solver/values.js";
import { formatDate } from "../types/date-formats.js";
import {
  extractYear,
  type JoinBound,
  listJoinBounds,
  type RuleRelaxation,
  satisfiesColumnPairRule,
} from "./row-constraints.js";
import { repairSum } from "./sum-repair.js";

/** The columns of a row that a repair leaves alone. */
export interface FixedColumns {
  required: readonly ColumnLayout[];
  /** A superset of `required`. The others are changed only as a last resort. */
  preferred: readonly ColumnLayout[];
}

/**
 * Changes `row` in place to satisfy the rules of `table`, and if possible those that join it to other rows. Those
 * that remain violated are for the caller to repair in the other rows: first where no program reads the date.
 */
export function repairRuleViolations(
  database: ExampleDatabase,
  row: Cell[],
  table: TableLayout,
  fixed: FixedColumns,
  isRead: (column: ColumnLayout) => boolean,
): void {
  const rules = getRuleTerms(getRowVariable(table, 0), database.today);
  const bounds = listJoinBounds(database, row, table);
  if (rules.length + bounds.length === 0) return;
  const childBounds = bounds.filter(({ isChild }) => isChild);
  const readBounds = bounds.filter(({ isChild, column }) => isChild || isRead(column));
  const seed = getAt(database.tables, table.index).length;
  const attempts: [JoinBound[], readonly ColumnLayout[]][] = [
    [bounds, fixed.preferred],
    [readBounds, fixed.preferred],
    [readBounds, fixed.required],
    [childBounds, fixed.required],
    [[], fixed.required],
  ];
  attempts.some(([keptBounds, fixedColumns], index) => {
    const [previousBounds, previousColumns] = attempts[index - 1] ?? [];
    if (keptBounds.length === previousBounds?.length && fixedColumns.length === previousColumns?.length) return false;
    const isMutable = (column: ColumnLayout): boolean =>
      !fixedColumns.includes(column) && !column.isKey && !column.foreignKey;
    const mayBeNull = ({ nullable, filled }: ColumnLayout): boolean => nullable && !filled;
    const hasValidSums = table.table.rules.every(
      (rule) => rule.kind !== "sum" || repairSum(row, table, rule, rules, isMutable),
    );
    // The solver would take long to fail on the same sum, and a later attempt may change more columns.
    if (!hasValidSums && fixedColumns.length > fixed.required.length) return false;
    return solveRowConstraints(row, [...rules, ...keptBounds.map(({ term }) => term)], { isMutable, mayBeNull }, seed);
  });
}

/** Returns a value for the other row of `bound` that satisfies the rule with `row`. */
export function findValueSatisfyingJoinBound({ order, column, isChild }: JoinBound, row: Row): Cell | undefined {
  const limit = cellToSolverValue(getAt(row, (isChild ? order.low : order.high).index));
  const isSatisfied = (cell: Cell): boolean =>
    isTermTrueForRow(
      isChild
        ? buildColumnOrderTerm(order, limit, cellToSolverValue(cell))
        : buildColumnOrderTerm(order, cellToSolverValue(cell), limit),
      [],
    );
  return (
    column.column.values.find(isSatisfied) ?? getAdjacentStorableValues(limit ?? "", column).round.findLast(isSatisfied)
  );
}

/** Changes `row` in place to satisfy its `determines` and `age` rules where possible, without changing `fixedColumns`. */
export function repairColumnPairViolations(
  row: Cell[],
  table: TableLayout,
  otherRows: readonly Row[],
  fixedColumns: readonly ColumnLayout[],
  relaxation: RuleRelaxation,
): void {
  if (relaxation === "any") return;
  for (const rule of table.rules) {
    if (satisfiesColumnPairRule(rule, row, otherRows) || (rule.kind === "determines" && relaxation === "odd")) continue;
    const column = [rule.second, rule.first].find(
      (ruleColumn) => !fixedColumns.includes(ruleColumn) && !ruleColumn.isKey && !ruleColumn.foreignKey,
    );
    if (!column) continue;
    const originalValue = getAt(row, column.index);
    const isRepaired = listRepairValues(rule, column, row, otherRows).some((value) => {
      row[column.index] = value;
      return satisfiesColumnPairRule(rule, row, otherRows);
    });
    if (!isRepaired) row[column.index] = originalValue;
  }
}

function listRepairValues(rule: ColumnPairRule, column: ColumnLayout, row: Row, otherRows: readonly Row[]): Cell[] {
  const { first, second, kind, year } = rule;
  if (kind === "determines") return [...otherRows.map((other) => getAt(other, column.index)), ...column.column.values];
  if (column === first) return [coerceToColumnType(year - extractYear(row, second), first) ?? null];
  const birthYear = year - Math.round(Number(row[first.index]));
  const { dateFormat } = second.column;
  return [
    coerceToColumnType(dateFormat ? formatDate(new Date(Date.UTC(birthYear, 0, 15)), dateFormat) : birthYear, second) ??
      null,
  ];
}
