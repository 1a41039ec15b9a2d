import { getAt } from "../../../collections.js";
import type { Cell } from "../../scene.js";
import type { ExampleDatabase, Row } from "../execution/executor.js";
import {
  type ColumnLayout,
  coerceToColumnType,
  type ForeignKeyLayout,
  type TableLayout,
} from "../execution/schema-layout.js";
import type { TableConstraints } from "../solver/table-constraints.js";
import {
  allowsOrphans,
  hasConsistentAge,
  hasParentRow,
  listViolatedJoinBounds,
  listViolatedRules,
  type RuleRelaxation,
  referencesRow,
} from "./row-constraints.js";
import { createsCycle, type RowEdge } from "./row-cycles.js";
import {
  type FixedColumns,
  findValueSatisfyingJoinBound,
  repairColumnPairViolations,
  repairRuleViolations,
} from "./rule-repair.js";

/** Values that a new or changed row must have. */
export type CellAssignments = Map<ColumnLayout, Cell>;

/** Adds a row that has `requiredCells`. Returns false if it cannot. */
export type RowInserter = (draft: DatabaseDraft, table: TableLayout, requiredCells: CellAssignments) => boolean;

/** What a draft preserves besides keys, and how it adds a missing parent. */
interface DraftRules {
  relaxation: RuleRelaxation;
  addParent: RowInserter;
  acyclicEdges: readonly RowEdge[];
  tableConstraints: TableConstraints;
  /** Whether rows obey rules even under the relaxation "any", as far as their fixed cells allow. */
  prefersPlausibleRows: boolean;
  /** Whether some program reads the column. */
  isRead(column: ColumnLayout): boolean;
}

const MAX_WRITES = 400;

/**
 * A mutable copy of a database. Every operation preserves unique and foreign keys, by adding, changing or removing
 * other rows.
 */
export class DatabaseDraft implements ExampleDatabase {
  readonly tables: (readonly Row[])[];
  readonly today: string;
  /** Tables that gained or lost a row, and columns in which a cell changed. */
  readonly modified = new Set<TableLayout | ColumnLayout>();
  /** True once an operation has failed partway. The draft must then be discarded. */
  isInvalid = false;
  #writeCount = 0;

  constructor(
    base: ExampleDatabase,
    private readonly rules: DraftRules,
  ) {
    this.tables = [...base.tables];
    this.today = base.today;
  }

  /** Returns a draft that can change independently, and that remembers what this one has modified. */
  copy(): DatabaseDraft {
    const draft = new DatabaseDraft(this, this.rules);
    for (const part of this.modified) draft.modified.add(part);
    return draft;
  }

  getRows(table: TableLayout): readonly Row[] {
    return getAt(this.tables, table.index);
  }

  /** Returns a unique key on which `row` duplicates one of `otherRows`. */
  findViolatedKey(
    table: TableLayout,
    row: Row,
    otherRows: readonly Row[] = this.getRows(table),
  ): ColumnLayout[] | undefined {
    return table.keys.find((key) =>
      otherRows.some((other) => key.every(({ index }) => row[index] !== null && row[index] === other[index])),
    );
  }

  /** A repair keeps `preferred` columns if it can. It changes `required` ones only to satisfy a CHECK. */
  insertRow(table: TableLayout, row: Cell[], preferred: readonly ColumnLayout[], required = preferred): boolean {
    const rows = this.getRows(table);
    this.#repairRow(row, table, rows, { preferred, required });
    if (!this.#isValidRow(table, row, rows)) return false;
    this.#setRows(table, [...rows, row]);
    this.modified.add(table);
    for (const foreignKey of table.foreignKeys) this.#ensureParent(row, foreignKey);
    this.#repairJoinedRows(table, rows.length);
    return !this.isInvalid;
  }

  /** A change to a referenced key cascades to child rows. */
  updateRow(table: TableLayout, rowIndex: number, cells: CellAssignments): boolean {
    const rows = this.getRows(table);
    const previousRow = getAt(rows, rowIndex);
    const otherRows = rows.toSpliced(rowIndex, 1);
    const row = [...previousRow];
    const required = [...cells.keys()];
    for (const [{ index }, value] of cells) row[index] = value;
    this.#repairRow(row, table, otherRows, { preferred: required, required });
    const changedColumns = table.columns.filter(({ index }) => row[index] !== previousRow[index]);
    if (changedColumns.length === 0 || !this.#isValidRow(table, row, otherRows)) return false;
    this.#setRows(table, rows.with(rowIndex, row));
    for (const column of changedColumns) this.modified.add(column);
    for (const foreignKey of table.incomingForeignKeys) {
      if (foreignKey.parentColumns.some((column) => changedColumns.includes(column)))
        this.#reassignChildren(foreignKey, previousRow, row);
    }
    for (const foreignKey of table.foreignKeys) {
      if (!foreignKey.columns.some((column) => changedColumns.includes(column))) continue;
      this.#ensureParent(getAt(this.getRows(table), rowIndex), foreignKey);
    }
    this.#repairJoinedRows(table, rowIndex);
    return !this.isInvalid;
  }

  /**
   * Child rows are reassigned to `newParent`. If it is null their foreign keys become NULL; if it is omitted they are
   * removed too.
   */
  removeRow(table: TableLayout, rowIndex: number, newParent?: Row | null): void {
    const rows = this.getRows(table);
    this.#setRows(table, rows.toSpliced(rowIndex, 1));
    this.modified.add(table);
    for (const foreignKey of table.incomingForeignKeys)
      this.#reassignChildren(foreignKey, getAt(rows, rowIndex), newParent);
  }

  #reassignChildren(foreignKey: ForeignKeyLayout, oldParent: Row, newParent: Row | null | undefined): void {
    if (!foreignKey.isDeclared && this.rules.relaxation === "any") return;
    const cells = newParent === undefined ? undefined : buildForeignKeyCells(foreignKey, newParent);
    while (!this.isInvalid) {
      const orphanIndex = this.getRows(foreignKey.child).findIndex(
        (row) =>
          referencesRow(row, foreignKey, oldParent) && !hasParentRow(row, foreignKey, this.getRows(foreignKey.parent)),
      );
      if (orphanIndex < 0) return;
      if (!cells || !this.updateRow(foreignKey.child, orphanIndex, cells))
        this.removeRow(foreignKey.child, orphanIndex);
    }
  }

  #ensureParent(row: Row, foreignKey: ForeignKeyLayout): void {
    if (this.isInvalid || hasParentRow(row, foreignKey, this.getRows(foreignKey.parent))) return;
    if (allowsOrphans(foreignKey, this.rules.relaxation)) return;
    const key = copyCellsBetweenColumns(row, foreignKey.columns, foreignKey.parentColumns);
    if (!key || !this.rules.addParent(this, foreignKey.parent, key)) this.isInvalid = true;
  }

  #repairRow(row: Cell[], table: TableLayout, otherRows: readonly Row[], fixed: FixedColumns): void {
    repairColumnPairViolations(row, table, otherRows, fixed.preferred, this.rules.relaxation);
    const { relaxation, prefersPlausibleRows, isRead } = this.rules;
    if (relaxation !== "any") repairRuleViolations(this, row, table, fixed, isRead);
    else if (prefersPlausibleRows)
      repairRuleViolations(this, row, table, { ...fixed, required: fixed.preferred }, isRead);
    this.rules.tableConstraints.repairRow(row, table, fixed.preferred, otherRows.length);
  }

  /** Moves the dates of a row's parents earlier, and those of its children later, as far as the rules need. */
  #repairJoinedRows(table: TableLayout, rowIndex: number): void {
    while (!this.isInvalid && this.rules.relaxation !== "any") {
      const row = this.getRows(table)[rowIndex];
      const [bound] = row ? listViolatedJoinBounds(this, row, table) : [];
      if (!row || !bound) return;
      const value = findValueSatisfyingJoinBound(bound, row);
      if (
        value === undefined ||
        !this.updateRow(bound.column.tableLayout, bound.rowIndex, new Map([[bound.column, value]]))
      )
        this.isInvalid = true;
    }
  }

  #isValidRow(table: TableLayout, row: Row, otherRows: readonly Row[]): boolean {
    if (table.columns.some(({ index, nullable }) => row[index] === null && !nullable)) return false;
    if (this.rules.acyclicEdges.some((edge) => edge[0].tableLayout === table && createsCycle(edge, row, otherRows)))
      return false;
    if (this.findViolatedKey(table, row, otherRows)) return false;
    return (
      this.rules.relaxation === "any" ||
      (hasConsistentAge(row, table) && listViolatedRules(row, table, this.today).length === 0)
    );
  }

  #setRows(table: TableLayout, rows: readonly Row[]): void {
    this.tables[table.index] = rows;
    // Cyclic composite foreign keys could otherwise require new parents indefinitely.
    if (++this.#writeCount > MAX_WRITES) this.isInvalid = true;
  }
}

/** Returns the cells that make a child row reference `parent`, or no row when `parent` is null. */
export function buildForeignKeyCells(foreignKey: ForeignKeyLayout, parent: Row | null): CellAssignments | undefined {
  if (parent) return copyCellsBetweenColumns(parent, foreignKey.parentColumns, foreignKey.columns);
  return new Map(foreignKey.columns.filter((column) => column.nullable).map((column) => [column, null]));
}

function copyCellsBetweenColumns(row: Row, from: ColumnLayout[], to: ColumnLayout[]): CellAssignments | undefined {
  const cells: CellAssignments = new Map();
  for (const [index, column] of to.entries()) {
    const value = coerceToColumnType(getAt(row, getAt(from, index).index), column);
    if (value === undefined) return undefined;
    cells.set(column, value);
  }
  return cells;
}
