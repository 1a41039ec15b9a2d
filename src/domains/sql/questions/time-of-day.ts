// A card shows a timestamp without its time unless the time matters. An answer may only judge what its card showed, so
// a hidden time is set to noon, where no time zone of up to 11 hours' offset changes the day.

import { getAt } from "../../../collections.js";
import type { Cell } from "../../scene.js";
import { areOutcomesDistinguishable } from "../equivalence/query-outcome.js";
import type { ExampleDatabase } from "../execution/executor.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import type { SearchContext } from "../search/search-context.js";

const TIME_OF_DAY = /(?<=^\d{4}-\d\d-\d\d[ T])\d\d:\d\d:\d\d(?:\.\d+)?/;
/** A timestamp at midnight without a zone, which is how many sources store a date. */
const PLAIN_MIDNIGHT = /^\S+[ T]00:00:00$/;

/** Returns `database` with no meaningful time of day, or undefined if that would change the outcome of a program. */
export async function eraseTimesOfDay(
  { layout, runner }: SearchContext,
  database: ExampleDatabase,
  programs: CompiledProgram[],
): Promise<ExampleDatabase | undefined> {
  const timestampColumns = layout.tables
    .flatMap(({ columns }) => columns)
    .filter(({ column, tableLayout, index }) =>
      getAt(database.tables, tableLayout.index).some(
        (row) => column.holds === "date" && hasNonMidnightTime(getAt(row, index)),
      ),
    );
  if (timestampColumns.length === 0) return database;
  if (timestampColumns.some(({ tableLayout }) => tableLayout.columns.some(({ column }) => column.generated)))
    return undefined;
  const tables = layout.tables.map(({ columns, index }) =>
    getAt(database.tables, index).map((row) =>
      row.map((cell, columnIndex) =>
        typeof cell === "string" && timestampColumns.includes(getAt(columns, columnIndex))
          ? cell.replace(TIME_OF_DAY, "12:00:00")
          : cell,
      ),
    ),
  );
  const erased = { ...database, tables };
  const before = await runner.runWithExtremeOrders(database, programs);
  const after = await runner.runWithExtremeOrders(erased, programs);
  const isUnchanged = before?.every(
    (outcome, index) =>
      after?.[index]?.outputs.length === outcome.outputs.length &&
      !areOutcomesDistinguishable(outcome, getAt(after, index)),
  );
  return isUnchanged ? erased : undefined;
}

function hasNonMidnightTime(cell: Cell): boolean {
  return typeof cell === "string" && TIME_OF_DAY.test(cell) && !PLAIN_MIDNIGHT.test(cell);
}
