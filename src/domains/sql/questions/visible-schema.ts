import { getAt, sumBy } from "../../../collections.js";
import type { EffortFeatures } from "../../../inference/effort.js";
import type { Cell } from "../../scene.js";
import { roundForDisplay } from "../equivalence/display-rounding.js";
import type { ExampleDatabase } from "../execution/executor.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import type { ColumnLayout, ForeignKeyLayout, SchemaLayout, TableLayout } from "../execution/schema-layout.js";
import type { WeightedProgram } from "../generation/generation-hints.js";
import type { AnswerChoice } from "./option-selection.js";

/** A table or column is shown when at least this share of the posterior reads it. */
const MIN_SHARE = { table: 0.02, emptyTable: 0.2, column: 0.02 };
/** A string counts as one extra cell per this many characters. */
const CHARACTERS_PER_CELL = 14;

/** The tables and columns that a card shows, and the effort of reading them. */
export class VisibleSchema {
  readonly columnsByTable = new Map<TableLayout, ColumnLayout[]>();
  readonly #foreignKeys: ForeignKeyLayout[];
  readonly #aggregatedColumns: Set<ColumnLayout>;

  /** The first program is the leader, whose tables and columns are always shown. */
  constructor(layout: SchemaLayout, programs: readonly WeightedProgram[], example?: ExampleDatabase) {
    const totalWeight = sumBy(programs, ({ weight }) => weight);
    const shares = new Map<TableLayout | ColumnLayout, number>();
    for (const [index, { program, weight }] of programs.entries()) {
      for (const table of program.tables)
        shares.set(table, (shares.get(table) ?? 0) + (index === 0 ? 1 : weight / totalWeight));
    }
    const getMinShare = ({ index }: TableLayout): number =>
      example?.tables[index]?.length === 0 ? MIN_SHARE.emptyTable : MIN_SHARE.table;
    const tables = layout.tables.filter((table) => (shares.get(table) ?? 0) >= getMinShare(table));
    for (const [index, { program, weight }] of programs.entries()) {
      // A program that reads a hidden table cannot be worked out from the card, so its columns are not counted.
      for (const columnLayout of program.tables.every((table) => tables.includes(table)) ? program.columns : [])
        shares.set(columnLayout, (shares.get(columnLayout) ?? 0) + (index === 0 ? 1 : weight / totalWeight));
    }
    const isRead = (columnLayout: ColumnLayout): boolean => (shares.get(columnLayout) ?? 0) >= MIN_SHARE.column;
    // When several foreign keys join the same two tables, only those that programs read are shown.
    const foreignKeysBetweenTables = tables.flatMap(({ foreignKeys }) =>
      foreignKeys.filter(({ parent }) => tables.includes(parent)),
    );
    const isUsed = ({ columns }: ForeignKeyLayout): boolean => columns.every(isRead);
    const isRedundant = (foreignKey: ForeignKeyLayout): boolean =>
      foreignKey.child === foreignKey.parent ||
      foreignKeysBetweenTables.some(
        (other) => other.child === foreignKey.child && other.parent === foreignKey.parent && isUsed(other),
      );
    this.#foreignKeys = foreignKeysBetweenTables.filter((foreignKey) => isUsed(foreignKey) || !isRedundant(foreignKey));
    const joinColumns = new Set(
      this.#foreignKeys.flatMap((foreignKey) => [...foreignKey.columns, ...foreignKey.parentColumns]),
    );
    for (const table of tables) {
      const columns = table.columns.filter((columnLayout) => isRead(columnLayout) || joinColumns.has(columnLayout));
      const isReferenced = this.#foreignKeys.some(({ parent }) => parent === table);
      this.columnsByTable.set(table, addLabelColumn(table, columns, isReferenced));
    }
    this.#aggregatedColumns = new Set(
      getAt(programs, 0).program.facts.aggregatedColumns.map((column) => layout.getColumn(column)),
    );
  }

  /** Whether the card shows every table and column that `program` reads. */
  coversProgram(program: CompiledProgram): boolean {
    const isShown = (columnLayout: ColumnLayout): boolean =>
      !!this.columnsByTable.get(columnLayout.tableLayout)?.includes(columnLayout);
    return program.tables.every((table) => this.columnsByTable.has(table)) && program.columns.every(isShown);
  }

  countRows({ tables }: ExampleDatabase): number {
    return sumBy(this.columnsByTable.keys(), ({ index }) => getAt(tables, index).length);
  }

  computeEffortFeatures({ tables }: ExampleDatabase, choices: readonly AnswerChoice[]): EffortFeatures {
    const features = { cells: 0, lookups: 0, digits: 0, options: choices.length, optionCells: 0 };
    for (const [table, columns] of this.columnsByTable) {
      const rows = getAt(tables, table.index);
      for (const columnLayout of columns) {
        const { index, column } = columnLayout;
        // A card shortens keys and dates.
        const isShortened = column.holds === "key" || column.holds === "date";
        for (const row of rows) {
          const cell = getAt(row, index);
          features.cells += isShortened ? 1 : computeCellReadingCost(cell);
          if (this.#aggregatedColumns.has(columnLayout)) features.digits += countSignificantDigits(cell);
        }
      }
    }
    for (const foreignKey of this.#foreignKeys)
      if (!this.#isFoldable(foreignKey, tables)) features.lookups += getAt(tables, foreignKey.child.index).length;
    for (const [choiceIndex, { output }] of choices.entries()) {
      for (const row of output.rows) {
        for (const cell of row) {
          features.optionCells += computeCellReadingCost(cell);
          // The reader has to calculate any fraction in the most probable output.
          if (choiceIndex === 0 && typeof cell === "number" && !Number.isInteger(cell))
            features.digits += countSignificantDigits(cell) / 2;
        }
      }
    }
    return features;
  }

  /** Whether a card can show the parent's columns in the child's rows: it has one child, which references every row. */
  #isFoldable(foreignKey: ForeignKeyLayout, tables: ExampleDatabase["tables"]): boolean {
    const { child, parent, columns } = foreignKey;
    if (this.#foreignKeys.some((other) => other !== foreignKey && other.parent === parent)) return false;
    const references = new Set(getAt(tables, child.index).map((row) => row[getAt(columns, 0).index]));
    return !references.has(null) && references.size === getAt(tables, parent.index).length;
  }
}

/** Adds a label or key column where `columns` alone would not identify what the rows represent. */
function addLabelColumn(table: TableLayout, columns: ColumnLayout[], isReferenced: boolean): ColumnLayout[] {
  const hasLabel = columns.some(
    ({ column, unique, isKey }) => column.label || (column.holds === "text" && (unique || isKey)),
  );
  const hasKeyColumn = columns.some(({ foreignKey, isKey }) => foreignKey || isKey);
  // A name that repeats, such as an order's recipient, identifies no row of a table that only refers to others.
  const label = table.columns.find(
    ({ column, unique }) => column.label && (unique || isReferenced || !columns.some(({ foreignKey }) => foreignKey)),
  );
  const extraColumns =
    hasLabel || columns.length > (hasKeyColumn ? 1 : 2)
      ? []
      : label
        ? [label]
        : hasKeyColumn
          ? []
          : (table.keys[0] ?? []);
  const chosen = table.columns.filter(
    (columnLayout) => columns.includes(columnLayout) || extraColumns.includes(columnLayout),
  );
  return chosen.length > 0 ? chosen : table.columns.slice(0, 2);
}

function computeCellReadingCost(cell: Cell): number {
  return typeof cell === "string" ? 1 + Math.floor(cell.length / CHARACTERS_PER_CELL) : 1;
}

/** Leading and trailing zeros add no effort to mental arithmetic. */
function countSignificantDigits(cell: Cell): number {
  return cell === null ? 0 : String(roundForDisplay(cell)).replace(/\D|^0+|0+$/g, "").length;
}
