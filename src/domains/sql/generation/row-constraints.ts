// Tests rows against foreign keys and inferred rules.

import { getAt, memoizeByObject, sumBy } from "../../../collections.js";
import type { ExampleDatabase, Row } from "../execution/executor.js";
import {
  areCellsEqual,
  type ColumnLayout,
  type ColumnPairRule,
  type ForeignKeyLayout,
  type TableLayout,
} from "../execution/schema-layout.js";
import { isTermTrueForRow } from "../solver/row-solver.js";
import { buildColumnOrderTerm, getJoinedDateOrderRules, getRuleTerms, type JoinOrder } from "../solver/rule-terms.js";
import { getRowVariable, type Term } from "../solver/terms.js";
import { cellToSolverValue } from "../solver/values.js";
import { parseDate } from "../types/date-formats.js";

/**
 * Which inferred rules a mutation may violate. `odd` allows what real data could come to contain: a duplicate, or an
 * orphan row that no check of the data rules out. `any` also allows impossible rows, such as an end date before its
 * start date.
 */
export type RuleRelaxation = "none" | "odd" | "any";

/** Whether the age in `row` matches its date of birth, if its table has such a rule. */
export function hasConsistentAge(row: Row, table: TableLayout): boolean {
  return table.rules.every((rule) => satisfiesColumnPairRule(rule, row, []));
}

export function satisfiesColumnPairRule(
  { kind, first, second, year }: ColumnPairRule,
  row: Row,
  otherRows: readonly Row[],
): boolean {
  const [a, b] = [getAt(row, first.index), getAt(row, second.index)];
  if (a === null || b === null) return true;
  if (kind === "determines") return otherRows.every((other) => other[first.index] !== a || other[second.index] === b);
  return !(Math.abs(year - extractYear(row, second) - Number(a)) > 1);
}

export function extractYear(row: Row, { index, column }: ColumnLayout): number {
  const cell = String(row[index]);
  if (!column.dateFormat || column.dateFormat.startsWith("YYYY")) return Number(cell.slice(0, 4));
  return parseDate(cell, column.dateFormat)?.getUTCFullYear() ?? Number.NaN;
}

/** Also true when the foreign key is NULL. */
export function hasParentRow(row: Row, foreignKey: ForeignKeyLayout, parents: readonly Row[]): boolean {
  return (
    foreignKey.columns.some(({ index }) => row[index] === null) ||
    parents.some((parent) => referencesRow(row, foreignKey, parent))
  );
}

export function referencesRow(row: Row, { columns, parentColumns }: ForeignKeyLayout, parent: Row): boolean {
  for (let index = 0; index < columns.length; index++) {
    const cell = row[getAt(columns, index).index];
    if (cell === null || !areCellsEqual(cell, parent[getAt(parentColumns, index).index])) return false;
  }
  return true;
}

/** Whether an example under `relaxation` may have a row whose parent is missing. */
export function allowsOrphans({ isDeclared, child, columns }: ForeignKeyLayout, relaxation: RuleRelaxation): boolean {
  if (isDeclared || relaxation === "none") return false;
  const { hasSampleData, column } = getAt(columns, 0);
  const hasOrphans = child.table.rules.some(
    (rule) => rule.kind === "reference" && rule.hasOrphans && rule.columns[0] === column.name,
  );
  return relaxation === "any" || !hasSampleData || hasOrphans;
}

/** A `follows` rule between a row and the row at `rowIndex` of the table that has `column`. */
export interface JoinBound {
  order: JoinOrder;
  column: ColumnLayout;
  rowIndex: number;
  isChild: boolean;
  /** The rule as a condition on the first row. */
  term: Term;
}

/** Returns the rules of `table` that `row` violates by itself. */
export function listViolatedRules(row: Row, table: TableLayout, today: string): Term[] {
  return getRuleTerms(getRowVariable(table, 0), today).filter((term) => !isTermTrueForRow(term, row));
}

/** Returns the rules that `row` violates together with one of its parents or children in `database`. */
export function listViolatedJoinBounds(database: ExampleDatabase, row: Row, table: TableLayout): JoinBound[] {
  return listJoinBounds(database, row, table).filter(({ term }) => !isTermTrueForRow(term, row));
}

/** Returns the `follows` rules between `row` and each of its parents and children in `database`. */
export function listJoinBounds({ tables }: ExampleDatabase, row: Row, table: TableLayout): JoinBound[] {
  const { cells } = getRowVariable(table, 0);
  const bounds: JoinBound[] = [];
  for (const order of getJoinedDateOrderRules(table)) {
    const { foreignKey, low, high } = order;
    for (const [rowIndex, parent] of foreignKey.child === table
      ? getAt(tables, foreignKey.parent.index).entries()
      : []) {
      if (!referencesRow(row, foreignKey, parent)) continue;
      const term = buildColumnOrderTerm(order, cellToSolverValue(getAt(parent, low.index)), getAt(cells, high.index));
      bounds.push({ order, column: low, rowIndex, isChild: false, term });
    }
    for (const [rowIndex, child] of foreignKey.parent === table
      ? getAt(tables, foreignKey.child.index).entries()
      : []) {
      if (!referencesRow(child, foreignKey, row)) continue;
      const term = buildColumnOrderTerm(order, getAt(cells, low.index), cellToSolverValue(getAt(child, high.index)));
      bounds.push({ order, column: high, rowIndex, isChild: true, term });
    }
  }
  return bounds;
}

/**
 * An unusual row could occur in the real data. An impossible one contradicts it. A conflict must cost more than
 * the extra row that resolves it.
 */
const WEIGHTS = { dependency: 0.5, unusual: 1, impossible: 5, referenceConflict: 15 };

/** Returns a weighted count of the violations of inferred rules in `visibleColumns`. */
export function countRuleViolations(
  database: ExampleDatabase,
  visibleColumns: ReadonlyMap<TableLayout, readonly ColumnLayout[]>,
): number {
  return sumBy(visibleColumns.keys(), (table) =>
    sumBy(getAt(database.tables, table.index), (row) => countRowViolations(database, visibleColumns, table, row)),
  );
}

/** A row does not change once it is in a database, and most are scored many times. */
const listStoredRowViolations = memoizeByObject(listViolatedRules);

function countRowViolations(
  database: ExampleDatabase,
  visibleColumns: ReadonlyMap<TableLayout, readonly ColumnLayout[]>,
  table: TableLayout,
  row: Row,
): number {
  const rows = getAt(database.tables, table.index);
  const isVisible = (column: ColumnLayout): boolean => !!visibleColumns.get(column.tableLayout)?.includes(column);
  let count = 0;
  for (const { index, unique, filled, foreignKey } of visibleColumns.get(table) ?? []) {
    const cell = row[index];
    if (cell === null) count += filled ? WEIGHTS.impossible : 0;
    else if (unique && rows.find((other) => other[index] === cell) !== row) count += WEIGHTS.unusual;
    else if (
      foreignKey &&
      !foreignKey.isDeclared &&
      !hasParentRow(row, foreignKey, getAt(database.tables, foreignKey.parent.index))
    )
      count += allowsOrphans(foreignKey, "odd") ? WEIGHTS.unusual : WEIGHTS.impossible;
  }
  for (const column of visibleColumns.get(table) ?? [])
    if (isThirdNamesake(rows, row, column)) count += WEIGHTS.impossible;
  for (const { column, parentColumn } of listReferenceConflicts(database, table, row))
    if (isVisible(column) && isVisible(parentColumn)) count += WEIGHTS.referenceConflict;
  // For example, a flight whose origin and destination are the same airport.
  for (const [first, second] of table.sameParentColumnPairs)
    if (
      isVisible(first) &&
      isVisible(second) &&
      row[first.index] !== null &&
      areCellsEqual(row[first.index], row[second.index])
    )
      count += WEIGHTS.unusual;
  for (const rule of table.rules)
    if (isVisible(rule.first) && isVisible(rule.second) && !satisfiesColumnPairRule(rule, row, rows))
      count += rule.kind === "determines" ? WEIGHTS.dependency : WEIGHTS.impossible;
  for (const { cells } of listStoredRowViolations(row, table, database.today))
    if (cells.every(({ columnLayout }) => isVisible(columnLayout))) count += WEIGHTS.impossible;
  for (const { order, isChild } of listViolatedJoinBounds(database, row, table))
    if (isChild && isVisible(order.low) && isVisible(order.high)) count += WEIGHTS.impossible;
  return count;
}

/** Two rows with one name show all that namesakes can. */
function isThirdNamesake(rows: readonly Row[], row: Row, { column, index }: ColumnLayout): boolean {
  if (!column.label || column.holds !== "text") return false;
  return rows.filter((other) => other[index] === row[index]).indexOf(row) >= 2;
}

/** A reference that differs from the same one in a parent row, as an invoice's account from its subscription's. */
export interface ReferenceConflict {
  column: ColumnLayout;
  /** The foreign key that leads to `parentRow`. */
  link: ForeignKeyLayout;
  parentRow: Row;
  parentColumn: ColumnLayout;
}

export function listReferenceConflicts({ tables }: ExampleDatabase, table: TableLayout, row: Row): ReferenceConflict[] {
  const conflicts: ReferenceConflict[] = [];
  for (const link of table.foreignKeys) {
    for (const { parent, columns: parentColumns } of link.parent.foreignKeys) {
      const parentColumn = getAt(parentColumns, 0);
      const column = table.foreignKeys.find((other) => other !== link && other.parent === parent)?.columns[0];
      if (column?.column.name !== parentColumn.column.name || row[column.index] === null) continue;
      const parentRow = getAt(tables, link.parent.index).find((other) => referencesRow(row, link, other));
      const parentValue = parentRow?.[parentColumn.index] ?? null;
      if (parentRow && parentValue !== null && !areCellsEqual(parentValue, row[column.index]))
        conflicts.push({ column, link, parentRow, parentColumn });
    }
  }
  return conflicts;
}
