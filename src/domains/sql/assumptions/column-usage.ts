import type { BaseColumn } from "../analysis/facts.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import { findBlankUses } from "./blank-uses.js";
import { findDistinctCounts, findLiteralComparisons } from "./literal-comparisons.js";
import { findTextConversions } from "./text-conversions.js";
import { findTextProbes } from "./text-probes.js";

/** How a query uses the columns of one table, by name. */
export interface ColumnUsage {
  /** Columns that it does more with than copy them to the output. */
  evaluated: Set<string>;
  /** Columns that it compares with a constant. */
  filtered: Set<string>;
  /** Columns whose unit affects the result: those that are summed, averaged or compared with a nonzero number. */
  measured: Set<string>;
  grouped: Set<string>;
  /** Columns that it matches against a literal, by equality or by pattern. */
  matched: Set<string>;
  /** Columns in which it looks for a text in another way. */
  probed: Set<string>;
  countedDistinct: Set<string>;
  /** Columns whose empty text or NULL it may overlook. */
  blankSensitive: Set<string>;
  /** Columns that it takes for numbers or dates. */
  converted: Set<string>;
}

export function getColumnUsage(analysis: QueryAnalysis, table: string): ColumnUsage {
  const { facts, names, lineage } = analysis;
  const toNames = (...lists: BaseColumn[][]): Set<string> =>
    new Set(lists.flat().flatMap((column) => (column.table === table ? column.column : [])));
  const filtered = facts.predicates.map(({ column }) => column);
  const operands = [...names.expressions]
    .filter(({ kind }) => kind !== "column" && kind !== "star" && kind !== "subquery")
    .flatMap((node) => lineage.get(node).inputs);
  // The facts also cover views, and columns that are a whole GROUP BY or ORDER BY key.
  const { joins, comparedColumns, groupedColumns, sortedColumns, aggregatedColumns, nullSensitiveColumns } = facts;
  const keys = [...joins, ...comparedColumns, groupedColumns, sortedColumns].flat();
  return {
    evaluated: toNames(operands, filtered, keys, aggregatedColumns, nullSensitiveColumns),
    filtered: toNames(filtered),
    measured: toNames(
      aggregatedColumns,
      facts.predicates.flatMap(({ column, value }) => (Number(value) ? column : [])),
    ),
    grouped: toNames(groupedColumns),
    matched: toNames(findLiteralComparisons(analysis).map(({ column }) => column)),
    blankSensitive: toNames(findBlankUses(analysis).map(({ column }) => column)),
    countedDistinct: toNames(findDistinctCounts(analysis).map(({ column }) => column)),
    converted: toNames(findTextConversions(analysis).map(({ column }) => column)),
    probed: toNames(findTextProbes(analysis).map(({ column }) => column)),
  };
}
