import { getAt, sumBy } from "../../../collections.js";
import type { ExampleDatabase, Row } from "../execution/executor.js";
import { coerceToColumnType, type TableLayout } from "../execution/schema-layout.js";
import { buildForeignKeyCells, type CellAssignments, type DatabaseDraft } from "./database-draft.js";
import { referencesRow } from "./row-constraints.js";
import type { RowGenerator } from "./row-generator.js";

/** Changes `draft`. Returns false if the mutation does not apply. */
type Mutation = (generator: RowGenerator, draft: DatabaseDraft, table: TableLayout) => boolean;

const addRow: Mutation = (generator, draft, table) => generator.addRow(draft, table, new Map());

const removeRow: Mutation = ({ random }, draft, table) => {
  const rows = draft.getRows(table);
  const rowIndex = random.nextInt(rows.length);
  const newParent = random.pick(rows);
  draft.removeRow(table, rowIndex, newParent === rows[rowIndex] || random.nextBoolean(0.5) ? undefined : newParent);
  return true;
};

const changeCell: Mutation = (generator, draft, table) => {
  const usage = generator.random.pick(generator.hints.getUsages(table));
  const rowIndex = generator.random.nextInt(draft.getRows(table).length);
  return (
    usage && draft.updateRow(table, rowIndex, new Map([[usage.columnLayout, generator.generateValue(draft, usage)]]))
  );
};

/** Adds a row whose value equals the column's average, which therefore does not change. */
const addAverageRow: Mutation = (generator, draft, table) => {
  const columnLayout = generator.random.pick(
    generator.hints.getUsages(table).filter(({ isAggregated, columnLayout }) => isAggregated && !columnLayout.isKey),
  )?.columnLayout;
  if (!columnLayout) return false;
  const rows = draft.getRows(table);
  const average = coerceToColumnType(sumBy(rows, (row) => Number(row[columnLayout.index])) / rows.length, columnLayout);
  return (
    Number.isInteger(Number(average)) && generator.addRow(draft, table, new Map([[columnLayout, average ?? null]]))
  );
};

/** Copies a value between rows, which creates a duplicate name, a tie or a shared parent. */
const duplicateCell: Mutation = (generator, draft, table) => {
  const columnLayout = generator.random.pick(
    generator.hints.getUsages(table).filter((usage) => generator.mayHaveDuplicates(usage.columnLayout)),
  )?.columnLayout;
  const rows = draft.getRows(table);
  if (!columnLayout) return false;
  return draft.updateRow(
    table,
    generator.random.nextInt(rows.length),
    new Map([[columnLayout, getAt(generator.random.pick(rows), columnLayout.index)]]),
  );
};

const setCellToNull: Mutation = (generator, draft, table) => {
  const usages = generator.hints.getUsages(table).filter((usage) => generator.mayBeNull(usage));
  const columnLayout = generator.random.pick(usages)?.columnLayout;
  return (
    columnLayout &&
    draft.updateRow(table, generator.random.nextInt(draft.getRows(table).length), new Map([[columnLayout, null]]))
  );
};

const changeParent: Mutation = ({ random, hints }, draft, table) => {
  const foreignKey = random.pick(table.foreignKeys.filter(({ columns }) => hints.usages.has(getAt(columns, 0))));
  const parent = foreignKey && random.pick(draft.getRows(foreignKey.parent));
  const cells = parent && buildForeignKeyCells(foreignKey, parent);
  return !!cells && draft.updateRow(table, random.nextInt(draft.getRows(table).length), cells);
};

/** Adds a near copy of a row, sometimes with copies of its descendants, so that counts and totals tie. */
const copyRow: Mutation = (generator, draft, table) => {
  const original = generator.random.pick(draft.getRows(table));
  if (!generator.addRow(draft, table, pickCellsToCopy(generator, table, original))) return false;
  if (generator.random.nextBoolean(0.6)) copyDescendantRows(generator, draft, table, original);
  return true;
};

/** Gives the last row of `table` a copy of each row that references `original`, directly or through other tables. */
export function copyDescendantRows(
  generator: RowGenerator,
  draft: DatabaseDraft,
  table: TableLayout,
  original: Row,
  ancestorTables: TableLayout[] = [],
): void {
  const copy = getAt(draft.getRows(table), draft.getRows(table).length - 1);
  for (const foreignKey of table.incomingForeignKeys) {
    const { child } = foreignKey;
    if (generator.hints.getTableWeight(child) === 0 || ancestorTables.includes(child)) continue;
    for (const row of draft.getRows(child).filter((row) => referencesRow(row, foreignKey, original))) {
      const cells = new Map([
        ...getRepeatableCells(generator, child, row),
        ...(buildForeignKeyCells(foreignKey, copy) ?? []),
      ]);
      if (generator.addRow(draft, child, cells))
        copyDescendantRows(generator, draft, child, row, [...ancestorTables, table]);
    }
  }
}

/** Returns the cells of `row` that some program reads and that another row may share. */
export function getRepeatableCells(generator: RowGenerator, table: TableLayout, row: Row): CellAssignments {
  const usages = generator.hints
    .getUsages(table)
    .filter(({ columnLayout }) => generator.mayHaveDuplicates(columnLayout));
  return new Map(usages.map(({ columnLayout }) => [columnLayout, getAt(row, columnLayout.index)]));
}

function pickCellsToCopy(generator: RowGenerator, table: TableLayout, row: Row): CellAssignments {
  const isExactCopy = generator.random.nextBoolean(0.4);
  return new Map(
    getRepeatableCells(generator, table, row)
      .entries()
      .filter(() => isExactCopy || generator.random.nextBoolean(0.6)),
  );
}

const WEIGHTED_MUTATIONS: readonly Mutation[] = [
  ...Array<Mutation>(3).fill(addRow),
  ...Array<Mutation>(3).fill(copyRow),
  ...Array<Mutation>(6).fill(changeCell),
  ...Array<Mutation>(3).fill(duplicateCell),
  ...Array<Mutation>(2).fill(changeParent),
  addAverageRow,
  setCellToNull,
  removeRow,
];
const MAX_ATTEMPTS = 8;
const EXTRA_MUTATION_RATE = 0.3;

/** Applies one or a few random mutations. Returns undefined when none satisfies the constraints. */
export function mutateDatabase(database: ExampleDatabase, generator: RowGenerator): DatabaseDraft | undefined {
  const { hints, random } = generator;
  let draft = generator.createDraft(database);
  for (let attempts = 0; attempts < MAX_ATTEMPTS && hints.tables.length > 0; attempts++) {
    const [firstPick, secondPick] = [random.pick(hints.tables), random.pick(hints.tables)];
    const table = hints.getTableWeight(firstPick) >= hints.getTableWeight(secondPick) ? firstPick : secondPick;
    const mutation = draft.getRows(table).length === 0 ? addRow : random.pick(WEIGHTED_MUTATIONS);
    const succeeded = mutation(generator, draft, table);
    if (draft.isInvalid) draft = generator.createDraft(database);
    else if (succeeded && !random.nextBoolean(EXTRA_MUTATION_RATE)) break;
  }
  return draft.modified.size > 0 ? draft : undefined;
}

const SHRINK_MUTATIONS: readonly Mutation[] = [
  removeRow,
  removeRow,
  changeCell,
  changeCell,
  duplicateCell,
  changeParent,
];

/** Removes a row and applies a second mutation that adds none. */
export function mutateWithRowRemoval(database: ExampleDatabase, generator: RowGenerator): DatabaseDraft | undefined {
  const { tables } = generator.hints;
  const draft = generator.createDraft(database);
  for (const mutation of [removeRow, generator.random.pick(SHRINK_MUTATIONS)]) {
    const tablePerRow = tables.flatMap((table) => draft.getRows(table).map(() => table));
    if (tablePerRow.length > 0) mutation(generator, draft, generator.random.pick(tablePerRow));
  }
  return draft.isInvalid ? undefined : draft;
}

/**
 * Returns a draft for each way to remove one row: delete its children, reassign them, or set their foreign keys to
 * NULL.
 */
export function buildRowRemovalDrafts(
  database: ExampleDatabase,
  table: TableLayout,
  rowIndex: number,
  generator: RowGenerator,
): DatabaseDraft[] {
  const rows = getAt(database.tables, table.index);
  const row = getAt(rows, rowIndex);
  const foreignKeys = table.incomingForeignKeys.filter((foreignKey) =>
    getAt(database.tables, foreignKey.child.index).some((child) => referencesRow(child, foreignKey, row)),
  );
  const newParents: (Row | null | undefined)[] = [undefined];
  if (foreignKeys.length > 0 && rows.length > 1) newParents.push(generator.random.pick(rows.toSpliced(rowIndex, 1)));
  if (
    foreignKeys.some(({ columns }) => columns.every((column) => column.nullable)) &&
    generator.options.relaxation === "any"
  )
    newParents.push(null);
  const drafts = newParents.map((newParent) => {
    const draft = generator.createDraft(database);
    draft.removeRow(table, rowIndex, newParent);
    return draft;
  });
  return drafts.filter((draft) => !draft.isInvalid);
}
