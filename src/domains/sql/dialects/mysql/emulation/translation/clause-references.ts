import type { QueryAnalysis } from "../../../../analysis/query-analysis.js";
import { getSortKeys, type SelectScope } from "../../../../analysis/scope.js";
import type { ColumnNode, ExpressionNode } from "../../../../ast/nodes.js";
import { collectExpressions, getChildExpressions } from "../../../../ast/traversal.js";
import { isSameName } from "../../schema/mysql-table.js";

/**
 * Returns the index of the output column that each reference in GROUP BY, HAVING and ORDER BY means. MySQL resolves
 * more of them against the select list than standard SQL does.
 */
export function findOutputReferences(analysis: QueryAnalysis, scope: SelectScope): Map<ExpressionNode, number> {
  const { select, fields } = scope;
  const references = new Map<ExpressionNode, number>();
  const addReference = (node: ColumnNode): void => {
    const index = fields.findIndex(({ name }) => isSameName(name, node.name));
    if (node.qualifier === undefined && index >= 0) references.set(node, index);
  };
  const sortKeys = getSortKeys(scope).map(({ expression }) => expression);
  for (const node of collectExpressions([...select.groupBy, select.having, ...sortKeys]))
    if (node.kind === "column" && (sortKeys.includes(node) || !analysis.names.getBinding(node)?.field))
      addReference(node);
  for (const node of findUnaggregatedColumns(analysis, select.having))
    if (!select.groupBy.some((key) => key.kind === "column" && isSameName(key.name, node.name))) addReference(node);
  for (const key of [...select.groupBy, ...sortKeys])
    if (key.kind === "literal" && key.type === "integer") references.set(key, Number(key.value) - 1);
  return references;
}

export function findUnaggregatedColumns(analysis: QueryAnalysis, node: ExpressionNode | undefined): ColumnNode[] {
  if (!node || analysis.functions.isAggregate(node) || (node.kind === "call" && node.name === "any_value")) return [];
  return node.kind === "column"
    ? [node]
    : getChildExpressions(node).flatMap((child) => findUnaggregatedColumns(analysis, child));
}
