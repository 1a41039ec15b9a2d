import { getAt } from "../../../collections.js";
import type { Random } from "../../../random.js";
import type { ExampleDatabase } from "../execution/executor.js";
import type { ColumnLayout, ForeignKeyLayout, TableLayout } from "../execution/schema-layout.js";
import { CoverageGenerator } from "./coverage/coverage-generator.js";
import { TargetSolver } from "./coverage/target-solver.js";
import { buildForeignKeyCells, type CellAssignments, type DatabaseDraft } from "./database-draft.js";
import { type DatabaseGenerator, interleaveGenerators } from "./database-generator.js";
import type { GenerationHints } from "./generation-hints.js";
import { copyDescendantRows, getRepeatableCells } from "./mutations.js";
import { generateRandomDatabase } from "./random-database.js";
import type { RuleRelaxation } from "./row-constraints.js";
import { getGenerationOptions, type RowGenerationOptions, RowGenerator } from "./row-generator.js";

const TABLE_SIZES = [4, 5, 3, 6, 4, 7, 3];
const LOOKALIKE_PROBE_INTERVAL = 4;
const RANKING_PROBE_INTERVAL = 5;
const TIED_RANKING_PROBE_INTERVAL = 3;
const GROUP_PROBE_INTERVAL = 6;
const PARENT_COUNT = 3;

/**
 * Returns a generator of databases that expose differences between programs, whether or not they would make a good card.
 * Solved ones are mixed with random ones, which cover what the solver does not model.
 */
export function createProbeGenerator(
  hints: GenerationHints,
  relaxation: RuleRelaxation,
  maxThresholdRows: number,
  random: Random,
): DatabaseGenerator {
  return interleaveGenerators(
    new CoverageGenerator(hints, { relaxation, useRealRows: false }, maxThresholdRows, random),
    {
      generate: (iteration) => generateRandomProbe(hints, iteration, relaxation, random, maxThresholdRows),
    },
    hints.coverage.solverPeriod,
  );
}

function generateRandomProbe(
  hints: GenerationHints,
  iteration: number,
  relaxation: RuleRelaxation,
  random: Random,
  maxThresholdRows: number,
): ExampleDatabase {
  const reachableThresholds = hints.thresholds.filter(
    (rows) => rows > 2 && rows * hints.tables.length <= maxThresholdRows + PARENT_COUNT,
  );
  if (hints.disputedRankingColumns.length > 0 && iteration % TIED_RANKING_PROBE_INTERVAL === 0) {
    const rowCount = 1 + (random.pick(reachableThresholds) ?? 2);
    return generateRankingProbe(hints, rowCount, relaxation, random, hints.disputedRankingColumns);
  }
  if (
    hints.hasGrouping &&
    relaxation !== "none" &&
    iteration % LOOKALIKE_PROBE_INTERVAL === LOOKALIKE_PROBE_INTERVAL - 1
  ) {
    const childCounts = hints.thresholds.length > 0 ? [7, 5, 7, 2] : [2, 5];
    return generateDuplicateParentProbe(
      hints,
      getAt(childCounts, Math.floor(iteration / LOOKALIKE_PROBE_INTERVAL) % childCounts.length),
      relaxation,
      random,
    );
  }
  if (hints.rankedGroupColumns.length > 0 && iteration % GROUP_PROBE_INTERVAL === 2)
    return generateTiedGroupProbe(hints, relaxation, random);
  const amount = hints.usages.values().find(({ isAggregated }) => isAggregated)?.columnLayout;
  if (hints.rankedGroupColumns.length > 0 && amount && iteration % GROUP_PROBE_INTERVAL === 5)
    return generateSkewedGroupProbe(hints, amount, relaxation, random);
  if (reachableThresholds.length > 0 && iteration % RANKING_PROBE_INTERVAL === RANKING_PROBE_INTERVAL - 1)
    return generateRankingProbe(hints, random.pick(reachableThresholds), relaxation, random);
  return generateRandomDatabase(
    hints,
    getGenerationOptions(iteration, relaxation, false),
    getAt(TABLE_SIZES, iteration % TABLE_SIZES.length),
    maxThresholdRows,
    random,
  );
}

/** Returns how many rows `table` gets, and the cells that each row must have. */
type TablePlanner = (
  table: TableLayout,
  generator: RowGenerator,
) => { rowCount: number; getCells(draft: DatabaseDraft, rowIndex: number): CellAssignments };

function generatePlannedDatabase(
  hints: GenerationHints,
  options: Pick<RowGenerationOptions, "newParentRate" | "relaxation">,
  random: Random,
  planTable: TablePlanner,
  startsWithOutputRow = false,
): ExampleDatabase {
  const generator = new RowGenerator(
    hints,
    { filterPassRate: 0.97, duplicateRate: 0, nullRate: 0, sameParentRate: 0, useRealRows: false, ...options },
    random,
  );
  let database = hints.emptyDatabase;
  if (startsWithOutputRow)
    database =
      new TargetSolver(generator).addTarget(generator.createDraft(database), getAt(hints.coverage.targets, 0)) ??
      database;
  for (const table of hints.tables) {
    const { rowCount, getCells } = planTable(table, generator);
    for (let rowIndex = getAt(database.tables, table.index).length; rowIndex < rowCount; rowIndex++) {
      const draft = generator.createDraft(database);
      if (generator.addRow(draft, table, getCells(draft, rowIndex))) database = draft;
    }
  }
  return database;
}

function getCellsReferencingParent(
  draft: DatabaseDraft,
  foreignKey: ForeignKeyLayout,
  parentIndex: number,
): CellAssignments {
  const parent = draft.getRows(foreignKey.parent)[parentIndex];
  return new Map((parent && buildForeignKeyCells(foreignKey, parent)) ?? []);
}

/**
 * Generates `rowCount` rows in one partition, enough to exceed a rank or a LIMIT. Each child has its own parent. All
 * but the last row are equal in `tiedColumns`. A tie needs every row in the output, so they then copy a solved one.
 */
function generateRankingProbe(
  hints: GenerationHints,
  rowCount: number,
  relaxation: RuleRelaxation,
  random: Random,
  tiedColumns: ColumnLayout[] = [],
): ExampleDatabase {
  const hasTie = tiedColumns.length > 0;
  const planTable: TablePlanner = (table) => {
    const usages = hints.getUsages(table).filter(({ columnLayout }) => !columnLayout.isKey);
    const foreignKeys = table.foreignKeys.filter(({ parent }) => parent !== table && hints.tables.includes(parent));
    return {
      rowCount,
      getCells(draft, rowIndex) {
        const [firstRow] = draft.getRows(table);
        const cells: CellAssignments = new Map(
          foreignKeys.flatMap((foreignKey) => [...getCellsReferencingParent(draft, foreignKey, rowIndex)]),
        );
        for (const { columnLayout, isPartitionKey, duplicatesMatter } of usages) {
          const isTied = tiedColumns.includes(columnLayout) ? rowIndex < rowCount - 1 : hasTie && !duplicatesMatter;
          if (firstRow && (isPartitionKey || (isTied && !columnLayout.foreignKey && !columnLayout.column.label)))
            cells.set(columnLayout, getAt(firstRow, columnLayout.index));
        }
        return cells;
      },
    };
  };
  return generatePlannedDatabase(hints, { newParentRate: 1, relaxation }, random, planTable, hasTie);
}

/**
 * Generates a small database, and adds a copy of each ranked group under another key and name. The top group then ties
 * with its copy, whatever is counted or added up. Random totals are seldom equal.
 */
function generateTiedGroupProbe(hints: GenerationHints, relaxation: RuleRelaxation, random: Random): ExampleDatabase {
  const options = {
    filterPassRate: 0.97,
    duplicateRate: 0,
    nullRate: 0,
    sameParentRate: 0.5,
    newParentRate: 0,
    useRealRows: false,
    relaxation,
  };
  const generator = new RowGenerator(hints, options, random);
  const draft = generator.createDraft(generateRandomDatabase(hints, options, 2, 0, random));
  const { foreignKey, tableLayout } = random.pick(hints.rankedGroupColumns);
  const table = foreignKey && hints.tables.includes(foreignKey.parent) ? foreignKey.parent : tableLayout;
  // The copy must differ in the columns that may be selected, or the output would not show which group won.
  const displayedColumns = hints
    .getUsages(table)
    .filter(
      ({ columnLayout, isAggregated, passingValues }) =>
        !columnLayout.foreignKey && !isAggregated && passingValues.length === 0,
    )
    .map(({ columnLayout }) => columnLayout);
  for (const row of draft.getRows(table)) {
    const cells = getRepeatableCells(generator, table, row);
    for (const column of [...hints.rankedGroupColumns, ...displayedColumns]) cells.delete(column);
    if (generator.addRow(draft, table, cells)) copyDescendantRows(generator, draft, table, row);
  }
  return draft.isInvalid ? hints.emptyDatabase : draft;
}

/**
 * Gives one group the largest `amount`, and its copy more rows with small ones. In random rows, the group with the most
 * rows usually has the largest total too.
 */
function generateSkewedGroupProbe(
  hints: GenerationHints,
  amount: ColumnLayout,
  relaxation: RuleRelaxation,
  random: Random,
): ExampleDatabase {
  const generator = new RowGenerator(hints, getGenerationOptions(0, relaxation, false), random);
  const draft = generator.createDraft(generateTiedGroupProbe(hints, relaxation, random));
  const table = amount.tableLayout;
  const values = amount.column.values.filter((value) => Number(value) > 0).sort((a, b) => Number(a) - Number(b));
  const rows = draft.getRows(table);
  if (values.length === 0 || rows.length === 0) return draft;
  for (const _ of rows)
    generator.addRow(draft, table, getRepeatableCells(generator, table, getAt(rows, rows.length - 1)));
  for (const rowIndex of draft.getRows(table).keys())
    draft.updateRow(table, rowIndex, new Map([[amount, getAt(values, rowIndex === 0 ? values.length - 1 : 0)]]));
  return draft.isInvalid ? hints.emptyDatabase : draft;
}

/**
 * Generates three parents, two of them equal except for their keys, and assigns children round-robin. With 7 children
 * the distinct parent has the most, and with 5 a lookalike has the fewest, unless the lookalikes are grouped together.
 * With 2, one lookalike has none. Random generation seldom produces these cases.
 */
function generateDuplicateParentProbe(
  hints: GenerationHints,
  childCount: number,
  relaxation: RuleRelaxation,
  random: Random,
): ExampleDatabase {
  return generatePlannedDatabase(hints, { newParentRate: 0, relaxation }, random, (table, generator) => {
    const usages = hints.getUsages(table);
    // A foreign key that is a key itself cannot repeat, so it would limit the table to `PARENT_COUNT` rows.
    const foreignKeys = random.shuffle(
      table.foreignKeys.filter(
        ({ parent, columns: [column] }) => parent !== table && column && hints.usages.has(column) && !column.isKey,
      ),
    );
    const isLeaf = foreignKeys.length > 0 && hints.isLeaf(table);
    const sharesKey = (foreignKey: ForeignKeyLayout, other: ForeignKeyLayout): boolean =>
      table.keys.some((key) => [foreignKey, other].every(({ columns }) => key.includes(getAt(columns, 0))));
    return {
      rowCount: isLeaf ? childCount : PARENT_COUNT,
      getCells(draft, rowIndex) {
        const lookalikeRow = rowIndex === PARENT_COUNT - 1 && !isLeaf ? draft.getRows(table).at(-1) : undefined;
        const copiedUsages = lookalikeRow
          ? usages.filter(({ columnLayout }) => !columnLayout.foreignKey && generator.mayHaveDuplicates(columnLayout))
          : [];
        const foreignKeyCells = foreignKeys.flatMap((foreignKey, foreignKeyIndex) => {
          // A foreign key that shares a unique key with an earlier one is offset in each round, so that the unique key
          // does not repeat.
          const sharesEarlierKey = foreignKeys.slice(0, foreignKeyIndex).some((other) => sharesKey(foreignKey, other));
          return [
            ...getCellsReferencingParent(
              draft,
              foreignKey,
              (rowIndex + (sharesEarlierKey ? Math.floor(rowIndex / PARENT_COUNT) : 0)) % PARENT_COUNT,
            ),
          ];
        });
        return new Map([
          ...copiedUsages.map(
            ({ columnLayout }) => [columnLayout, lookalikeRow?.[columnLayout.index] ?? null] as const,
          ),
          ...foreignKeyCells,
        ]);
      },
    };
  });
}
