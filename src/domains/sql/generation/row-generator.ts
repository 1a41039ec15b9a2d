import { getAt, maxBy } from "../../../collections.js";
import type { Random } from "../../../random.js";
import type { Cell } from "../../scene.js";
import type { ExampleDatabase, Row } from "../execution/executor.js";
import {
  areCellsEqual,
  type ColumnLayout,
  coerceToColumnType,
  type ForeignKeyLayout,
  type TableLayout,
} from "../execution/schema-layout.js";
import { SIMPLE_VALUE_COUNT } from "../solver/constraint-solver.js";
import { buildForeignKeyCells, type CellAssignments, DatabaseDraft, type RowInserter } from "./database-draft.js";
import type { ColumnUsage, GenerationHints } from "./generation-hints.js";
import type { RuleRelaxation } from "./row-constraints.js";
import { findUnusedValue, getRowTemplates } from "./row-templates.js";

/** Controls row generation. Each rate is a probability per cell. */
export interface RowGenerationOptions {
  filterPassRate: number;
  /** The probability of copying another row's value. */
  duplicateRate: number;
  nullRate: number;
  /** The probability of sharing the previous row's parent. */
  sameParentRate: number;
  newParentRate: number;
  relaxation: RuleRelaxation;
  useRealRows: boolean;
}

const COMPARED_COLUMN_MATCH_RATE = 0.7;
const ATYPICAL_VALUE_RATE = 0.05;

const RATE_PRESETS: readonly Omit<RowGenerationOptions, "relaxation" | "useRealRows">[] = [
  { filterPassRate: 0.7, duplicateRate: 0.1, nullRate: 0, sameParentRate: 0.2, newParentRate: 0.1 },
  { filterPassRate: 0.6, duplicateRate: 0.55, nullRate: 0, sameParentRate: 0.1, newParentRate: 0.05 },
  { filterPassRate: 0.6, duplicateRate: 0.2, nullRate: 0, sameParentRate: 0.1, newParentRate: 0.7 },
  { filterPassRate: 0.5, duplicateRate: 0.3, nullRate: 0.15, sameParentRate: 0.3, newParentRate: 0.1 },
  { filterPassRate: 0.95, duplicateRate: 0.6, nullRate: 0, sameParentRate: 0.1, newParentRate: 0 },
  { filterPassRate: 0.85, duplicateRate: 0.3, nullRate: 0.2, sameParentRate: 0.5, newParentRate: 0.2 },
];

/** Successive iterations cycle through presets that expose different kinds of query error. */
export function getGenerationOptions(
  iteration: number,
  relaxation: RuleRelaxation,
  useRealRows: boolean,
): RowGenerationOptions {
  const { filterPassRate, duplicateRate, nullRate, sameParentRate, newParentRate } = getAt(
    RATE_PRESETS,
    iteration % RATE_PRESETS.length,
  );
  return { filterPassRate, duplicateRate, nullRate, sameParentRate, newParentRate, relaxation, useRealRows };
}

/** Returns one generator for each preset, with the options that `getOptions` gives for its index. */
export function createRowGenerators(
  hints: GenerationHints,
  getOptions: (index: number) => Pick<RowGenerationOptions, "relaxation" | "useRealRows">,
  random: Random,
): RowGenerator[] {
  return RATE_PRESETS.map((_, index) => {
    const { relaxation, useRealRows } = getOptions(index);
    return new RowGenerator(hints, getGenerationOptions(index, relaxation, useRealRows), random);
  });
}

/** Generates rows and values that exercise the programs described by `hints`. */
export class RowGenerator {
  constructor(
    readonly hints: GenerationHints,
    readonly options: RowGenerationOptions,
    readonly random: Random,
  ) {}

  createDraft(base: ExampleDatabase): DatabaseDraft {
    const { relaxation } = this.options;
    const { acyclicEdges, tableConstraints } = this.hints;
    return new DatabaseDraft(base, {
      relaxation,
      addParent: this.addRow,
      acyclicEdges: relaxation === "any" ? acyclicEdges.required : acyclicEdges.natural,
      tableConstraints,
      prefersPlausibleRows: this.hints.mode === "natural",
      isRead: (column) => this.hints.usages.has(column),
    });
  }

  readonly addRow: RowInserter = (draft, table, requiredCells) => {
    const cells = new Map(requiredCells);
    for (const foreignKey of table.foreignKeys) this.#chooseParent(draft, foreignKey, cells);
    for (const usage of this.hints.getUsages(table)) {
      const value =
        cells.has(usage.columnLayout) || usage.columnLayout.foreignKey
          ? undefined
          : this.#pickTargetedValue(draft, usage);
      if (value !== undefined) cells.set(usage.columnLayout, value);
    }
    const rows = draft.getRows(table);
    const row = [...this.#pickTemplate(table, rows, cells)];
    this.#fillRow(row, table, rows, cells);
    for (
      let violatedKey = draft.findViolatedKey(table, row), attempts = 0;
      violatedKey;
      violatedKey = draft.findViolatedKey(table, row)
    ) {
      const changeableColumns = violatedKey.filter((column) => !requiredCells.has(column));
      const column =
        changeableColumns.find(({ foreignKey }) => !foreignKey) ??
        changeableColumns[this.random.nextInt(changeableColumns.length)];
      const value = column && ++attempts <= 2 * table.keys.length ? this.#pickUnusedValue(draft, column) : undefined;
      if (!column || value === undefined) return false;
      row[column.index] = value;
    }
    return draft.insertRow(table, row, [...cells.keys()], [...requiredCells.keys()]);
  };

  /** Returns a targeted value for the column if one is drawn, and otherwise an unused or a simple one. */
  generateValue(draft: DatabaseDraft, usage: ColumnUsage): Cell {
    const { columnLayout } = usage;
    const targetedValue = this.#pickTargetedValue(draft, usage);
    if (targetedValue !== undefined) return targetedValue;
    const needsUnusedValue =
      columnLayout.unique ||
      columnLayout.isKey ||
      columnLayout.foreignKey ||
      (!usage.convertibleValues && this.random.nextBoolean(0.3));
    const value =
      (needsUnusedValue ? findUnusedValue(columnLayout, draft.getRows(columnLayout.tableLayout)) : undefined) ??
      this.pickSimpleValue(columnLayout);
    return this.hints.getPreferredSpelling(columnLayout, value);
  }

  /** Makes a row as close to a real row as possible, keeping its foreign keys and the values that filters test. */
  substituteRealRow(draft: DatabaseDraft, table: TableLayout, rowIndex: number): boolean {
    const rows = draft.getRows(table);
    const row = getAt(rows, rowIndex);
    const isKept = ({ columnLayout, hintWeight }: ColumnUsage): boolean =>
      !!columnLayout.foreignKey || hintWeight >= 0.5;
    const usages = this.hints.getUsages(table);
    const keptCells: CellAssignments = new Map(
      usages.filter(isKept).map(({ columnLayout }) => [columnLayout, getAt(row, columnLayout.index)]),
    );
    const template = this.#pickTemplate(table, rows.toSpliced(rowIndex, 1), keptCells);
    const isReplaceable = (columnLayout: ColumnLayout): boolean =>
      !keptCells.has(columnLayout) &&
      !columnLayout.foreignKey &&
      !table.keys[0]?.includes(columnLayout) &&
      !this.hints.usages.get(columnLayout)?.isAggregated;
    return draft.updateRow(
      table,
      rowIndex,
      new Map(
        table.columns.filter(isReplaceable).map((columnLayout) => [columnLayout, getAt(template, columnLayout.index)]),
      ),
    );
  }

  mayBeNull({ columnLayout }: ColumnUsage): boolean {
    return columnLayout.nullable && (!columnLayout.filled || this.options.relaxation === "any");
  }

  mayHaveDuplicates({ unique, isKey }: ColumnLayout): boolean {
    return !isKey && (!unique || this.options.relaxation !== "none");
  }

  /** Returns a value chosen for its effect on the programs, or undefined to use an ordinary one. */
  #pickTargetedValue(draft: DatabaseDraft, usage: ColumnUsage): Cell | undefined {
    const { columnLayout, passingValues, boundaryValues, comparedColumns, hintWeight } = usage;
    const { random, options } = this;
    const rows = draft.getRows(columnLayout.tableLayout);
    if (this.mayBeNull(usage) && random.nextBoolean(options.nullRate * (usage.isNullTested ? 2 : 1))) return null;
    const { atypicalValues } = columnLayout;
    if (options.relaxation === "any" && atypicalValues.length > 0 && random.nextBoolean(ATYPICAL_VALUE_RATE))
      return random.pick(atypicalValues);
    let value: Cell | undefined;
    if (passingValues.length > 0 && random.nextBoolean(options.filterPassRate * hintWeight))
      value = random.pick(passingValues);
    else if (boundaryValues.length > 0 && random.nextBoolean(hintWeight / 2)) value = random.pick(boundaryValues);
    else if (comparedColumns.length > 0 && random.nextBoolean(COMPARED_COLUMN_MATCH_RATE))
      value = this.#pickExistingValue(draft, random.pick(comparedColumns), columnLayout);
    if (value === undefined && random.nextBoolean(options.duplicateRate * (usage.duplicatesMatter ? 1 : 0.6)))
      return this.mayHaveDuplicates(columnLayout)
        ? this.#pickExistingValue(draft, columnLayout, columnLayout)
        : undefined;
    const isDuplicate =
      (columnLayout.isKey || columnLayout.unique) && rows.some((row) => row[columnLayout.index] === value);
    return isDuplicate && !(this.mayHaveDuplicates(columnLayout) && random.nextBoolean(options.duplicateRate))
      ? undefined
      : value;
  }

  #pickExistingValue(draft: DatabaseDraft, sourceColumn: ColumnLayout, columnLayout: ColumnLayout): Cell | undefined {
    const rows = draft.getRows(sourceColumn.tableLayout);
    return rows.length > 0
      ? (coerceToColumnType(getAt(this.random.pick(rows), sourceColumn.index), columnLayout) ?? undefined)
      : undefined;
  }

  /**
   * Adds the values of `foreignKey` to `cells`. If it adds none, the template's value stays and that parent is
   * inserted.
   */
  #chooseParent(draft: DatabaseDraft, foreignKey: ForeignKeyLayout, cells: CellAssignments): void {
    const { random, options, hints } = this;
    if (foreignKey.columns.every((column) => cells.has(column))) return;
    const firstColumn = getAt(foreignKey.columns, 0);
    const usage = hints.usages.get(firstColumn);
    const parents = draft.getRows(foreignKey.parent);
    const siblings = draft.getRows(foreignKey.child);
    let foreignKeyCells: CellAssignments | undefined;
    if (!usage) {
      const omitsParent =
        foreignKey.columns.every((column) => column.nullable) &&
        (options.relaxation === "any" || foreignKey.parent === foreignKey.child);
      if (omitsParent || parents.length > 0)
        foreignKeyCells = buildForeignKeyCells(foreignKey, omitsParent ? null : getAt(parents, 0));
    } else if (this.mayBeNull(usage) && random.nextBoolean(options.nullRate)) {
      foreignKeyCells = buildForeignKeyCells(foreignKey, null);
    } else if (usage.passingValues.length > 0 && random.nextBoolean(options.filterPassRate * usage.hintWeight)) {
      foreignKeyCells = new Map([[firstColumn, random.pick(usage.passingValues)]]);
    } else if (siblings.length > 0 && random.nextBoolean(options.sameParentRate)) {
      foreignKeyCells = new Map(
        foreignKey.columns.map((column) => [column, getAt(getAt(siblings, siblings.length - 1), column.index)]),
      );
    } else if (
      parents.length > 0 &&
      !random.nextBoolean(
        hints.getTableWeight(foreignKey.parent) > 0 ? options.newParentRate : Math.max(0.5, options.newParentRate),
      )
    ) {
      foreignKeyCells = buildForeignKeyCells(foreignKey, random.pick(parents));
    } else if (foreignKey.parent === foreignKey.child && firstColumn.nullable) {
      foreignKeyCells = buildForeignKeyCells(foreignKey, null);
    }
    for (const [column, value] of foreignKeyCells ?? []) if (!cells.has(column)) cells.set(column, value);
  }

  /**
   * Returns an unused template row that already matches as many of `cells` as possible, so that real rows change
   * little.
   */
  #pickTemplate(table: TableLayout, rows: readonly Row[], cells: CellAssignments): Row {
    const templates = getRowTemplates(table, this.options.useRealRows);
    const identifyingColumns = table.columns
      .filter(({ isKey, unique, foreignKey }) => (isKey || unique) && !foreignKey)
      .slice(0, 2);
    const requestedCells = [...cells];
    const isReal = templates === table.table.rows;
    const startIndex =
      isReal || identifyingColumns.length === 0
        ? this.random.nextInt(Math.min(SIMPLE_VALUE_COUNT, templates.length))
        : 0;
    let best = getAt(templates, startIndex);
    let bestMatchCount = -1;
    for (let offset = 0; offset < templates.length && bestMatchCount < requestedCells.length; offset++) {
      const template = getAt(templates, (startIndex + offset) % templates.length);
      if (rows.some((row) => identifyingColumns.some(({ index }) => row[index] === template[index]))) continue;
      if (!isReal) return template;
      let matchCount = 0;
      for (const [{ index }, value] of requestedCells) if (areCellsEqual(template[index], value)) matchCount++;
      if (matchCount > bestMatchCount) [best, bestMatchCount] = [template, matchCount];
    }
    return best;
  }

  #fillRow(row: Cell[], table: TableLayout, rows: readonly Row[], cells: CellAssignments): void {
    const isReal = this.options.useRealRows && table.table.rows.length > 0;
    for (const { columnLayout, isAggregated, convertibleValues } of this.hints.getUsages(table)) {
      const { index, column, unique, isKey, foreignKey } = columnLayout;
      if (cells.has(columnLayout) || isKey || foreignKey) continue;
      // Synthetic templates take the same index from every value pool, which would make all columns sort in the same
      // order.
      if (row[index] === null || isAggregated || convertibleValues || (!isReal && !column.label))
        row[index] = this.pickSimpleValue(columnLayout);
      if (unique && rows.some((other) => other[index] === row[index]))
        row[index] = findUnusedValue(columnLayout, rows) ?? getAt(row, index);
      row[index] = this.hints.getPreferredSpelling(columnLayout, getAt(row, index));
    }
    for (const [{ index }, value] of cells) row[index] = value;
  }

  pickSimpleValue(columnLayout: ColumnLayout): Cell {
    const values = this.hints.usages.get(columnLayout)?.convertibleValues ?? columnLayout.column.values;
    return getAt(values, this.random.nextInt(Math.min(SIMPLE_VALUE_COUNT, values.length)));
  }

  /** For a foreign key, prefers an existing parent with no child in this table to a new parent. */
  #pickUnusedValue(draft: DatabaseDraft, column: ColumnLayout): Cell | undefined {
    const rows = draft.getRows(column.tableLayout);
    const parentColumn = column.foreignKey?.parentColumns[column.foreignKey.columns.indexOf(column)];
    const parentKeys = parentColumn
      ? draft
          .getRows(parentColumn.tableLayout)
          .map((parent) => coerceToColumnType(getAt(parent, parentColumn.index), column))
      : [];
    const unusedKeys = parentKeys.filter((key) => key !== undefined && rows.every((row) => row[column.index] !== key));
    return maxBy(unusedKeys, () => this.random.nextFloat()) ?? findUnusedValue(column, rows);
  }
}
