import { getAt, sumBy } from "../../../collections.js";
import { isEmptyOrZero, isNondeterministic, type QueryOutcome } from "../equivalence/query-outcome.js";
import type { ExampleDatabase } from "../execution/executor.js";
import { isFanOutExercised } from "../execution/join-fan-out.js";
import type { CompiledProgram } from "../execution/program-cache.js";

/** It takes two rows to show that a group's rows are counted or added up, and a third for another group. */
const MIN_ROWS_FOR_RANKED_GROUPS = 3;

/** Counts the rows of the program's tables that no other of its tables references. If there are none, counts all. */
function countLeafRows({ tables }: CompiledProgram, database: ExampleDatabase): number {
  const leaves = tables.filter(
    (table) => !table.incomingForeignKeys.some(({ child }) => child !== table && tables.includes(child)),
  );
  return sumBy(leaves.length > 0 ? leaves : tables, ({ index }) => getAt(database.tables, index).length);
}

/**
 * Scores from 0 to 1 how far `database` fails to exercise `program`, in ways that neighbour queries miss. For example,
 * almost any query is correct on one row, and a count of 1 could be a constant.
 */
export function computeExampleTriviality(
  program: CompiledProgram,
  database: ExampleDatabase,
  outcome: QueryOutcome,
): number {
  const { tables } = database;
  if (isEmptyOrZero(outcome)) return 1;
  if (program.tables.length === 0) return 0;
  if (program.tables.every(({ index }) => getAt(tables, index).length < 2)) return 1;
  const rows = outcome.outputs[0]?.rows ?? [];
  // A total that a join inflates looks correct until some row is matched twice.
  if (!program.fanOuts.every((fanOut) => isFanOutExercised(fanOut, database))) return 1;
  if (program.returnsTopGroups && countLeafRows(program, database) < MIN_ROWS_FOR_RANKED_GROUPS) return 1;
  if (program.usesDistinctOn && program.tables.every(({ index }) => getAt(tables, index).length <= rows.length))
    return 1;
  const hasTrivialCount = program.countColumnIndexes.some((columnIndex) =>
    rows.every((row) => Number(row[columnIndex]) < 2),
  );
  const hasOneGroup = program.returnsAllGroups && rows.length < 2;
  const hasConstantMeasure = program.measureColumns.some(({ tableLayout, index }) =>
    getAt(tables, tableLayout.index).every((row, _, tableRows) => row[index] === getAt(tableRows, 0)[index]),
  );
  return Math.min(0.9, (hasConstantMeasure ? 0.3 : 0) + (hasTrivialCount ? 0.4 : 0) + (hasOneGroup ? 0.5 : 0));
}

/**
 * A ranking of nothing but ties is inconclusive, but one with a tie at the top can still differ from its neighbour
 * queries. `distinguishedShare` is the share of those from which `outcome` differs.
 */
export function isConclusiveOutcome(
  program: CompiledProgram,
  outcome: QueryOutcome,
  distinguishedShare: number,
): boolean {
  return isNondeterministic(outcome)
    ? distinguishedShare === 1 || !program.facts.ordered
    : distinguishedShare > 0.5 || !program.returnsTopGroups;
}
