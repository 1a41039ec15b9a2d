// Makes the differences between dates that a reader has to work out a few whole days.

import { getAt, unique } from "../../../collections.js";
import { asOperationNode } from "../ast/traversal.js";
import type { Row } from "../execution/executor.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import type { ColumnLayout } from "../execution/schema-layout.js";
import { referencesRow } from "../generation/row-constraints.js";
import type { RowGenerator } from "../generation/row-generator.js";
import { toStorableCells } from "../solver/cell-values.js";
import { addMilliseconds, cellToSolverValue, DAY_MS, HOUR_MS, toDate } from "../solver/values.js";
import { type HillClimber, TOLERANCE } from "./hill-climber.js";

/** Successive rows start at successive entries, so that their gaps differ. */
const SIMPLE_GAP_DAYS = [2, 4, 1, 3, 6, 5, 10];
const ATTEMPTS_PER_CELL = 3;
const MAX_PROGRAM_COUNT = 3;
const MAX_SERIES_GAP_MS = 4 * DAY_MS;

/** A difference between `column` of each row and `otherColumn` of a related row. */
interface DateGap {
  column: ColumnLayout;
  otherColumn: ColumnLayout;
  findOtherRow(otherRows: readonly Row[], row: Row): Row | undefined;
  isSimple(milliseconds: number): boolean;
}

/**
 * Moves each date that one of the first `programs` subtracts from another, or that may bound a generated series, close
 * to that other date, unless that lowers the score.
 */
export async function simplifyDateGaps(
  climber: HillClimber,
  generator: RowGenerator,
  programs: readonly CompiledProgram[],
): Promise<void> {
  // The likeliest goes last, so that no other moves its dates again.
  const gaps = programs
    .slice(0, MAX_PROGRAM_COUNT)
    .toReversed()
    .flatMap((program) => [...listSeriesGaps(program), ...listSubtractionGaps(program)]);
  for (const { column, otherColumn, findOtherRow, isSimple } of gaps) {
    const table = column.tableLayout;
    for (const rowIndex of getAt(climber.best.database.tables, table.index).keys()) {
      const { database } = climber.best;
      const row = getAt(getAt(database.tables, table.index), rowIndex);
      const otherRow = findOtherRow(getAt(database.tables, otherColumn.tableLayout.index), row);
      const [date, otherDate] = [readDate(row, column), otherRow && readDate(otherRow, otherColumn)];
      if (!date || !otherDate || isSimple(Math.abs(+date - +otherDate))) continue;
      for (let attempt = 0; attempt < ATTEMPTS_PER_CELL; attempt++) {
        const days =
          Math.sign(+date - +otherDate) * getAt(SIMPLE_GAP_DAYS, (rowIndex + attempt) % SIMPLE_GAP_DAYS.length);
        const [cell] = toStorableCells([addMilliseconds(otherDate, days * DAY_MS)], column);
        const draft = generator.createDraft(database);
        const isValid = cell !== undefined && draft.updateRow(table, rowIndex, new Map([[column, cell]]));
        if (isValid && (await climber.tryDraft(draft, TOLERANCE.equal))) break;
      }
    }
  }
}

function readDate(row: Row, { index }: ColumnLayout): Date | null {
  return toDate(cellToSolverValue(getAt(row, index)));
}

function isRoundTimeInterval(milliseconds: number): boolean {
  return (
    milliseconds % HOUR_MS === 0 &&
    (milliseconds < DAY_MS || (milliseconds % DAY_MS === 0 && milliseconds <= 14 * DAY_MS))
  );
}

/** A table function may give a row for each day between two dates, so each date should be near the first row's. */
function listSeriesGaps({ usesTableFunction, columns }: CompiledProgram): DateGap[] {
  return columns
    .filter(({ column }) => usesTableFunction && column.holds === "date")
    .map((column) => ({
      column,
      otherColumn: column,
      findOtherRow: ([firstRow]) => firstRow,
      isSimple: (milliseconds) => milliseconds <= MAX_SERIES_GAP_MS,
    }));
}

/** Returns each pair of date columns that one subtraction reads, in both orders. */
function listSubtractionGaps({ analysis, columns }: CompiledProgram): DateGap[] {
  const { names, lineage, functions } = analysis;
  return names.expressions
    .filter((node) => asOperationNode(node, "-") || functions.getSemantics(node).meaning === "date-difference")
    .flatMap((node) => {
      const dates = unique(
        lineage
          .get(node)
          .inputs.flatMap((input) =>
            columns.filter(
              ({ column, tableLayout }) =>
                column.holds === "date" && column.name === input.column && tableLayout.table.name === input.table,
            ),
          ),
      );
      const [first, second] = dates;
      return first && second && dates.length === 2
        ? [createSubtractionGap(first, second), createSubtractionGap(second, first)]
        : [];
    });
}

/** `otherColumn` is read from the same row, or from the parent that the row references. */
function createSubtractionGap(column: ColumnLayout, otherColumn: ColumnLayout): DateGap {
  const foreignKey = column.tableLayout.foreignKeys.find(({ parent }) => parent === otherColumn.tableLayout);
  return {
    column,
    otherColumn,
    findOtherRow: (otherRows, row) =>
      otherColumn.tableLayout === column.tableLayout
        ? row
        : foreignKey && otherRows.find((parent) => referencesRow(row, foreignKey, parent)),
    isSimple: isRoundTimeInterval,
  };
}
