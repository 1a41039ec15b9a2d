import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { RangeVariable, SelectScope } from "../analysis/scope.js";
import { applyTextEdits, createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import { collectExpressions } from "../ast/traversal.js";
import type { ForeignKey } from "../catalog/catalog.js";

/**
 * Returns the query with its inner joins from `childTable` along `key` made outer, so that rows without a parent stay.
 * Undefined if it has no such join, or if it reads more of the parent than its key, which those rows cannot supply.
 */
export function buildOrphanKeepingQuery(
  analysis: QueryAnalysis,
  childTable: string,
  key: ForeignKey,
): string | undefined {
  if (analysis.facts.columns.some(({ table, column }) => table === key.parent && !key.parentColumns.includes(column)))
    return undefined;
  const edits = analysis.names.scopes.flatMap((scope) => buildScopeEdits(analysis, scope, childTable, key));
  return edits.length > 0 ? applyTextEdits(analysis.sql, edits) : undefined;
}

function buildScopeEdits(analysis: QueryAnalysis, scope: SelectScope, childTable: string, key: ForeignKey): TextEdit[] {
  const { names } = analysis;
  return scope.joins.flatMap((join) => {
    const keywordSpan = { start: join.left.end, end: join.right.start };
    const keywords = analysis.getText(keywordSpan);
    if (join.type !== "inner" || join.natural || keywords.includes("(") || keywords.includes(")")) return [];
    const bindings = [
      ...collectExpressions([join.on]).flatMap((node) => names.getBinding(node) ?? []),
      ...scope.mergedColumns.filter(([, { range }]) => range.relation === join.right).flat(),
    ];
    const findRange = (table: string, [column]: string[]): RangeVariable | undefined =>
      bindings.find(({ field }) => field?.baseColumn?.table === table && field.baseColumn.column === column)?.range;
    const [child, parent] = [findRange(childTable, key.columns), findRange(key.parent, key.parentColumns)];
    const rightRange = scope.ranges.find(({ relation }) => relation === join.right);
    if (!child || !parent || (rightRange !== child && rightRange !== parent)) return [];
    return createReplacementEdit(keywordSpan, ` ${rightRange === parent ? "LEFT" : "RIGHT"} JOIN `);
  });
}
