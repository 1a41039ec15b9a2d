import { getAt, unique } from "../../../collections.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { NameBinding, RangeVariable, SelectScope } from "../analysis/scope.js";
import { collectExpressions } from "../ast/traversal.js";
import type { ExampleDatabase } from "./executor.js";
import { areCellsEqual, type ColumnLayout, type SchemaLayout } from "./schema-layout.js";

const MIN_REPEATED_JOINS = 5;
const MAX_FAN_OUT = 1_000;

/**
 * A join that can match a row of `one` with several of `many`, so that a sum or an average counts the row several
 * times.
 */
export interface JoinFanOut {
  one: ColumnLayout;
  many: ColumnLayout;
}

interface JoinSide {
  range: RangeVariable;
  columnLayout: ColumnLayout;
}

export function findJoinFanOuts(analysis: QueryAnalysis, layout: SchemaLayout): JoinFanOut[] {
  return analysis.names.scopes.flatMap((scope) => {
    if (scope.ranges.length < 2) return [];
    const aggregates = scope.expressions.filter(
      (node) => node.kind === "call" && analysis.functions.hasMeaning(node, "sum", "avg") && !node.distinct,
    );
    const joins = aggregates.length > 0 ? findEquiJoins(analysis, scope, layout) : [];
    return aggregates.flatMap((aggregate) => {
      const aggregatedRanges = collectExpressions([aggregate]).flatMap(
        (node) => analysis.names.getBinding(node)?.range ?? [],
      );
      return findReachableFanOuts(unique(aggregatedRanges), joins);
    });
  });
}

/** Whether some row of `one` matches at least two rows of `many` in this database. */
export function isFanOutExercised({ one, many }: JoinFanOut, { tables }: ExampleDatabase): boolean {
  const matches = getAt(tables, many.tableLayout.index).map((row) => row[many.index]);
  return getAt(tables, one.tableLayout.index).some(
    (row) => row[one.index] !== null && matches.filter((match) => areCellsEqual(match, row[one.index])).length > 1,
  );
}

/** Returns the columns that one SELECT joins to at least `MIN_REPEATED_JOINS` times, each with that number. */
export function findRepeatedJoins(analysis: QueryAnalysis, layout: SchemaLayout): [ColumnLayout, number][] {
  return analysis.names.scopes
    .filter(({ ranges }) => ranges.length > MIN_REPEATED_JOINS)
    .flatMap((scope) => [...Map.groupBy(findEquiJoins(analysis, scope, layout), ([, to]) => to.columnLayout)])
    .map(([column, joins]): [ColumnLayout, number] => [column, unique(joins.map(([, to]) => to.range)).length])
    .filter(([, joinCount]) => joinCount >= MIN_REPEATED_JOINS);
}

/** Whether duplicates in one of `repeatedJoins` can multiply a row beyond `MAX_FAN_OUT`, as 2 do in 22 joins. */
export function exceedsMaxFanOut(repeatedJoins: [ColumnLayout, number][], { tables }: ExampleDatabase): boolean {
  return repeatedJoins.some(([{ tableLayout, index }, joinCount]) =>
    Map.groupBy(getAt(tables, tableLayout.index), (row) => row[index])
      .entries()
      .some(([value, rows]) => value !== null && rows.length ** joinCount > MAX_FAN_OUT),
  );
}

/** Lists each join in both directions. */
function findEquiJoins(analysis: QueryAnalysis, scope: SelectScope, layout: SchemaLayout): [JoinSide, JoinSide][] {
  const toJoinSide = (binding: NameBinding | undefined): JoinSide | undefined =>
    binding?.field?.baseColumn && scope.ranges.includes(binding.range)
      ? { range: binding.range, columnLayout: layout.getColumn(binding.field.baseColumn) }
      : undefined;
  const equalities = analysis
    .getColumnEqualities(scope)
    .map((pair) => pair.map((node) => analysis.names.getBinding(node)));
  return [...equalities, ...scope.mergedColumns]
    .map((pair) => pair.map(toJoinSide))
    .flatMap(([a, b]): [JoinSide, JoinSide][] =>
      a && b
        ? [
            [a, b],
            [b, a],
          ]
        : [],
    );
}

/**
 * Traverses `joins` from `aggregatedRanges`, through many-to-one lookups, up to the first join that can duplicate rows.
 */
function findReachableFanOuts(aggregatedRanges: RangeVariable[], joins: [JoinSide, JoinSide][]): JoinFanOut[] {
  const fanOuts: JoinFanOut[] = [];
  const reached = new Set(aggregatedRanges);
  for (const range of reached) {
    const outgoingJoins = joins.filter(([from, to]) => from.range === range && !reached.has(to.range));
    for (const [nextRange, pairs] of Map.groupBy(outgoingJoins, ([, to]) => to.range)) {
      const matchedColumns = pairs.map(([, to]) => to.columnLayout);
      const [from, to] = getAt(pairs, 0);
      const isLookup =
        matchedColumns.some((columnLayout) => columnLayout.unique) ||
        to.columnLayout.tableLayout.keys.some((key) =>
          key.every((columnLayout) => matchedColumns.includes(columnLayout)),
        );
      if (isLookup) reached.add(nextRange);
      else if (pairs.length === 1) fanOuts.push({ one: from.columnLayout, many: to.columnLayout });
    }
  }
  return fanOuts;
}
