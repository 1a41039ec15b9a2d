// An example has cells that its card does not show. This module fills them in: with the values that a reader assumes,
// and with other values that would give the same card.

import { isDeepStrictEqual } from "node:util";
import { getAt } from "../../../collections.js";
import type { Cell, Scene } from "../../scene.js";
import type { ExampleDatabase, Row } from "../execution/executor.js";
import type { ColumnLayout, ForeignKeyLayout, SchemaLayout, TableLayout } from "../execution/schema-layout.js";
import { dropUnreferencedRows } from "../generation/finalization.js";
import { listViolatedRules, referencesRow } from "../generation/row-constraints.js";
import type { SearchContext } from "../search/search-context.js";
import type { VisibleColumns } from "./scene-builder.js";
import { getAssumedHiddenColumnValue } from "./usual-values.js";

/** Changes some hidden cells, and returns the new tables. Returns undefined if the change is impossible. */
type HiddenCellEdit = (tables: ExampleDatabase["tables"]) => ExampleDatabase["tables"] | undefined;

/** Databases that give the same card as an example and differ from it in hidden cells. */
export interface AlternativeDatabases {
  databases: ExampleDatabase[];
  /** The columns that a constraint kept from varying. */
  fixedColumns: Set<ColumnLayout>;
}

/** Matches by name, because the source may have changed since `scene` was stored. */
export function getVisibleColumns(layout: SchemaLayout, scene: Scene): VisibleColumns {
  return new Map(
    scene.tables.flatMap(({ name, columns }) => {
      const table = layout.findTable(name);
      const names = new Set(columns.filter(({ matters }) => matters).map((column) => column.name));
      return table ? [[table, table.columns.filter(({ column }) => names.has(column.name))] as const] : [];
    }),
  );
}

export function isHiddenColumn(visibleColumns: VisibleColumns, column: ColumnLayout): boolean {
  return !visibleColumns.get(column.tableLayout)?.includes(column);
}

/**
 * Returns `database` as a reader of its card assumes it to be: hidden tables have only the rows that foreign keys
 * require, and hidden columns hold their usual value where the constraints allow it. Idempotent.
 */
export async function fillHiddenCellsWithDefaults(
  context: SearchContext,
  database: ExampleDatabase,
  visibleColumns: VisibleColumns,
): Promise<ExampleDatabase> {
  const { layout } = context;
  const tables = dropUnreferencedRows(layout, database, [...visibleColumns.keys()]);
  const edits = layout.tables
    .flatMap((table) => (getAt(tables, table.index).length > 0 ? table.columns : []))
    .flatMap((column) => {
      const usualValue = isHiddenColumn(visibleColumns, column)
        ? getAssumedHiddenColumnValue(column.column)
        : undefined;
      return usualValue === undefined || isColumnConstantValue(tables, column, usualValue)
        ? []
        : createUsualValueEdit(column, usualValue, visibleColumns, database.today);
    });
  return (await applyHiddenCellEdits(context, { ...database, tables }, visibleColumns, edits)).database;
}

/** Whether the hidden `column` holds its usual value in every row of `database`. */
export function hasUsualValues({ tables }: ExampleDatabase, column: ColumnLayout): boolean {
  const usualValue = getAssumedHiddenColumnValue(column.column);
  return usualValue !== undefined && isColumnConstantValue(tables, column, usualValue);
}

function isColumnConstantValue(
  tables: ExampleDatabase["tables"],
  { tableLayout, index }: ColumnLayout,
  value: Cell,
): boolean {
  return getAt(tables, tableLayout.index).every((row) => row[index] === value);
}

/**
 * Builds two opposite alternatives to `database` in the hidden `columns`. In the first, each column has distinct values
 * and each row has a hidden parent of its own. In the second, rows share one value and one parent.
 */
export async function buildAlternativeDatabases(
  context: SearchContext,
  database: ExampleDatabase,
  visibleColumns: VisibleColumns,
  columns: ColumnLayout[],
  hiddenTables: TableLayout[],
): Promise<AlternativeDatabases> {
  const foreignKeys = listForeignKeysToHiddenTables(visibleColumns, hiddenTables);
  const getKeyColumns = (key: ForeignKeyLayout): ColumnLayout[] => [...key.columns, ...key.parentColumns];
  const linkColumns = new Set(foreignKeys.flatMap(getKeyColumns));
  const valueColumns = columns.filter((column) => !linkColumns.has(column) && !column.column.generated);
  const isHiddenKey = (key: ForeignKeyLayout): boolean =>
    key.columns.every((column) => isHiddenColumn(visibleColumns, column));

  const distinctEdits = [
    ...foreignKeys.map((key) => ({ columns: getKeyColumns(key), edit: createParentCopyEdit(key, isHiddenKey(key)) })),
    ...valueColumns.map((column) => ({ columns: [column], edit: createDistinctValuesEdit(column) })),
  ];
  const equalEdits = [
    ...foreignKeys.filter(isHiddenKey).map(createSharedParentEdit),
    ...valueColumns
      .filter((column) => !column.isKey)
      .map((column) => createColumnEdit(column, () => getAt(column.column.values, 0))),
  ];
  const distinct = await applyHiddenCellEdits(
    context,
    database,
    visibleColumns,
    distinctEdits.map(({ edit }) => edit),
  );
  const equal = await applyHiddenCellEdits(context, database, visibleColumns, equalEdits);
  return {
    databases: [distinct.database, equal.database],
    fixedColumns: new Set([
      ...distinctEdits.flatMap((item) => (distinct.rejectedEdits.includes(item.edit) ? item.columns : [])),
      ...columns.filter(({ column }) => column.generated),
    ]),
  };
}

/** Lists the foreign keys that lead from the visible tables through `hiddenTables`, nearest first. */
function listForeignKeysToHiddenTables(
  visibleColumns: VisibleColumns,
  hiddenTables: TableLayout[],
): ForeignKeyLayout[] {
  const reachedTables = new Set(visibleColumns.keys());
  const foreignKeys: ForeignKeyLayout[] = [];
  for (const table of reachedTables) {
    for (const foreignKey of table.foreignKeys) {
      if (foreignKey.parent === table || !hiddenTables.includes(foreignKey.parent)) continue;
      foreignKeys.push(foreignKey);
      reachedTables.add(foreignKey.parent);
    }
  }
  return foreignKeys;
}

/** Applies all of `edits` or, if that violates a constraint or changes a visible cell, those that do neither. */
async function applyHiddenCellEdits(
  context: SearchContext,
  database: ExampleDatabase,
  visibleColumns: VisibleColumns,
  edits: HiddenCellEdit[],
): Promise<{ database: ExampleDatabase; rejectedEdits: HiddenCellEdit[] }> {
  const getVisibleCells = ({ tables }: ExampleDatabase): unknown =>
    [...visibleColumns].map(([table, columns]) =>
      getAt(tables, table.index).map((row) => columns.map(({ index }) => row[index])),
    );
  const tryEdits = async (base: ExampleDatabase, batch: HiddenCellEdit[]): Promise<ExampleDatabase | undefined> => {
    const tables = batch.reduce<ReturnType<HiddenCellEdit>>((edited, edit) => edited && edit(edited), base.tables);
    const stored = tables && (await context.runner.executor.materializeDatabase({ ...base, tables }));
    return stored && isDeepStrictEqual(getVisibleCells(stored), getVisibleCells(base)) ? stored : undefined;
  };
  const fullyEdited = edits.length > 0 ? await tryEdits(database, edits) : database;
  const result = { database: fullyEdited ?? database, rejectedEdits: [] as HiddenCellEdit[] };
  for (const edit of fullyEdited ? [] : edits) {
    const edited = await tryEdits(result.database, [edit]);
    if (edited) result.database = edited;
    else result.rejectedEdits.push(edit);
  }
  return result;
}

function createColumnEdit({ tableLayout, index }: ColumnLayout, getValue: (rowIndex: number) => Cell): HiddenCellEdit {
  return (tables) =>
    tables.with(
      tableLayout.index,
      getAt(tables, tableLayout.index).map((row, rowIndex) => row.with(index, getValue(rowIndex))),
    );
}

/** Leaves a row alone if its visible cells rule out `usualValue`, as the status "cancelled" does a blank date. */
function createUsualValueEdit(
  column: ColumnLayout,
  usualValue: Cell,
  visibleColumns: VisibleColumns,
  today: string,
): HiddenCellEdit {
  const table = column.tableLayout;
  const isRuledOut = (row: Row): boolean =>
    listViolatedRules(row, table, today).some(
      ({ cells }) =>
        cells.some(({ columnLayout }) => columnLayout === column) &&
        cells.every(({ columnLayout }) => columnLayout === column || !isHiddenColumn(visibleColumns, columnLayout)),
    );
  return (tables) =>
    tables.with(
      table.index,
      getAt(tables, table.index).map((row) => {
        const usualRow = row.with(column.index, usualValue);
        return isRuledOut(usualRow) ? row : usualRow;
      }),
    );
}

/** Takes values from the end of the pool, which examples seldom use. */
function createDistinctValuesEdit(column: ColumnLayout): HiddenCellEdit {
  const values = column.column.values.toReversed();
  return createColumnEdit(column, (rowIndex) => getAt(values, rowIndex % values.length));
}

/** Adds an unreferenced parent row and, if `isKeyHidden`, gives each child row its own copy of its parent. */
function createParentCopyEdit(foreignKey: ForeignKeyLayout, isKeyHidden: boolean): HiddenCellEdit {
  const { child, parent, parentColumns } = foreignKey;
  const uniqueColumns = new Set([...parentColumns, ...parent.keys.flatMap((key) => key.at(-1) ?? [])]);
  return (tables) => {
    const parents = [...getAt(tables, parent.index)];
    const [firstParent] = parents;
    if (!firstParent) return undefined;
    const appendCopy = (original: Row): Row | undefined => {
      const copy = [...original];
      for (const { index, column } of uniqueColumns) {
        const unusedValue = column.values.find((value) => parents.every((row) => row[index] !== value));
        if (unusedValue === undefined) return undefined;
        copy[index] = unusedValue;
      }
      parents.push(copy);
      return copy;
    };
    if (!isKeyHidden) return appendCopy(firstParent) && tables.with(parent.index, parents);
    const children: Row[] = [];
    for (const row of getAt(tables, child.index)) {
      const copy = appendCopy(parents.find((other) => referencesRow(row, foreignKey, other)) ?? firstParent);
      if (!copy) return undefined;
      children.push(setForeignKeyToParentRow(row, foreignKey, copy));
    }
    return tables.with(parent.index, parents).with(child.index, children);
  };
}

function createSharedParentEdit(foreignKey: ForeignKeyLayout): HiddenCellEdit {
  return (tables) => {
    const [firstParent] = getAt(tables, foreignKey.parent.index);
    const children = getAt(tables, foreignKey.child.index);
    return (
      firstParent &&
      tables.with(
        foreignKey.child.index,
        children.map((row) => setForeignKeyToParentRow(row, foreignKey, firstParent)),
      )
    );
  };
}

function setForeignKeyToParentRow(row: Row, { columns, parentColumns }: ForeignKeyLayout, parent: Row): Row {
  return columns.reduce(
    (updated, { index }, position) => updated.with(index, getAt(parent, getAt(parentColumns, position).index)),
    row,
  );
}
