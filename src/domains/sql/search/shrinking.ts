import { getAt, sumBy } from "../../../collections.js";
import type { Row } from "../execution/executor.js";
import { buildRowRemovalDrafts, mutateWithRowRemoval } from "../generation/mutations.js";
import type { RowGenerator } from "../generation/row-generator.js";
import { type HillClimber, TOLERANCE } from "./hill-climber.js";
import { SHRINKING } from "./search-budgets.js";

/** Removes every row whose removal does not lower the score, children first. */
export async function removeRedundantRows(climber: HillClimber, generator: RowGenerator): Promise<void> {
  const { tables, layout } = generator.hints;
  // A parent that no query reads can only go if references to it may become NULL.
  const unqueriedTables =
    generator.options.relaxation === "any" ? layout.tables.filter((table) => !tables.includes(table)) : [];
  for (const table of [...tables.toReversed(), ...unqueriedTables]) {
    const getRowCount = (): number => getAt(climber.best.database.tables, table.index).length;
    for (let rowIndex = getRowCount() - 1; rowIndex >= 0; rowIndex--) {
      if (rowIndex >= getRowCount()) continue;
      for (const draft of buildRowRemovalDrafts(climber.best.database, table, rowIndex, generator))
        if (await climber.tryDraft(draft, TOLERANCE.equal)) break;
    }
  }
}

/** Tries to remove a row together with a second change. Two rows can often go together when neither can alone. */
export async function removeRowsByMutation(climber: HillClimber, generators: RowGenerator[]): Promise<void> {
  const { tables } = getAt(generators, 0).hints;
  const countRows = (): number => sumBy(tables, ({ index }) => getAt(climber.best.database.tables, index).length);
  for (let step = 0; step < SHRINKING.mutationAttempts && countRows() > SHRINKING.minRows; step++)
    await climber.tryDraft(
      mutateWithRowRemoval(climber.best.database, getAt(generators, step % generators.length)),
      TOLERANCE.higher,
    );
}

/** Makes each row as close to a real row as possible, at a cost of at most `SHRINKING.realRowTolerance` per row. */
export async function substituteRealRows(climber: HillClimber, generator: RowGenerator): Promise<void> {
  for (const table of generator.hints.tables.filter((tableLayout) => tableLayout.table.rows.length > 0)) {
    const usages = generator.hints
      .getUsages(table)
      .filter(({ isAggregated, columnLayout }) => !isAggregated && !table.keys[0]?.includes(columnLayout));
    const isReal = (row: Row): boolean =>
      table.table.rows.some((realRow) =>
        usages.every(({ columnLayout }) => realRow[columnLayout.index] === row[columnLayout.index]),
      );
    for (const [rowIndex, row] of getAt(climber.best.database.tables, table.index).entries()) {
      const draft = generator.createDraft(climber.best.database);
      if (!isReal(row) && rowIndex < draft.getRows(table).length && generator.substituteRealRow(draft, table, rowIndex))
        await climber.tryDraft(draft, SHRINKING.realRowTolerance);
    }
  }
}
