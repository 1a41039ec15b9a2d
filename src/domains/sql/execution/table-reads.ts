import { sumBy } from "../../../collections.js";
import { LIMITS } from "../../../limits.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { SqlNode } from "../ast/nodes.js";
import { getSqlChildNodes } from "../ast/traversal.js";

/**
 * Counts the table references of a query after each CTE is inlined wherever it is read, as SQLite does when it prepares
 * a statement. The count, and with it the cost of a run, doubles with each CTE that reads the previous one twice.
 */
export function countTableReads({ query, names }: QueryAnalysis): number {
  const ranges = names.scopes.flatMap((scope) => scope.ranges).filter((range) => !range.isRecursive);
  const definitions = new Map<SqlNode, SqlNode | undefined>(ranges.map((range) => [range.relation, range.query]));
  const counts = new Map<SqlNode, number>();
  const countReads = (node: SqlNode): number => {
    if (node.kind === "cte") return 0;
    if (node.kind !== "table") return sumBy(getSqlChildNodes(node), countReads);
    const definition = definitions.get(node);
    return definition ? counts.getOrInsertComputed(definition, () => countReads(definition)) : 1;
  };
  return countReads(query);
}

/** Returns how many variants or neighbour queries of `analysis` together cost no more than the largest query. */
export function getMaxDerivedCount(analysis: QueryAnalysis): number {
  return Math.floor(LIMITS.tableReads / Math.max(1, countTableReads(analysis)));
}
