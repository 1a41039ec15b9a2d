import { getAt } from "../../../collections.js";
import type { Random } from "../../../random.js";
import type { ExampleDatabase } from "../execution/executor.js";
import type { GenerationHints } from "./generation-hints.js";
import { type RowGenerationOptions, RowGenerator } from "./row-generator.js";

/**
 * Generates about `rowsPerTable` rows in each table that the programs read. Leaf tables sometimes get enough rows to
 * reach a count or LIMIT of up to `maxThresholdRows`.
 */
export function generateRandomDatabase(
  hints: GenerationHints,
  options: RowGenerationOptions,
  rowsPerTable: number,
  maxThresholdRows: number,
  random: Random,
): ExampleDatabase {
  const reachableThresholds = hints.thresholds.filter((rows) => rows > 2 && rows <= maxThresholdRows);
  const thresholdRows =
    reachableThresholds.length > 0 && random.nextBoolean(0.6) ? random.pick(reachableThresholds) : 0;
  const generator = new RowGenerator(
    hints,
    thresholdRows
      ? {
          ...options,
          sameParentRate: random.pick([0.6, 0.95]),
          newParentRate: 0,
          duplicateRate: random.pick([0.1, 0.9]),
        }
      : options,
    random,
  );
  let database = hints.emptyDatabase;
  for (const table of hints.tables) {
    // A table that few programs read is often best left empty.
    if (!random.nextBoolean(0.3 + 2 * hints.getTableWeight(table))) continue;
    const isLeaf = hints.isLeaf(table);
    const hasParents = table.foreignKeys.some(({ parent }) => parent !== table && hints.getTableWeight(parent) > 0);
    // More children than parents, so that counts differ.
    const baseRowCount = Math.round(
      rowsPerTable * (isLeaf ? (hasParents ? 1.1 : 0.9) : 0.65) * (0.6 + 0.8 * random.nextFloat()),
    );
    const targetRowCount = Math.max(1, baseRowCount, isLeaf && thresholdRows ? thresholdRows + random.nextInt(3) : 0);
    for (
      let remainingAttempts = targetRowCount + 2;
      remainingAttempts > 0 && getAt(database.tables, table.index).length < targetRowCount;
      remainingAttempts--
    ) {
      const draft = generator.createDraft(database);
      if (generator.addRow(draft, table, new Map())) database = draft;
    }
  }
  return database;
}
