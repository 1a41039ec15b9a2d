import type { SqlFunctions } from "../ast/functions.js";
import type { ExpressionNode, QueryNode, SelectNode, SqlNode } from "../ast/nodes.js";
import { createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import type { TokenList } from "../ast/token-list.js";
import { collectExpressions, collectSqlNodes, getFirstSelect } from "../ast/traversal.js";

/** Whether `node` has GROUP BY ALL or ORDER BY ALL. */
export function hasAllKey(node: SqlNode): boolean {
  if (node.kind === "sort-key") return node.expression.kind === "star";
  return node.kind === "select" && node.groupBy.some(({ kind }) => kind === "star");
}

/**
 * Returns the edits that replace GROUP BY ALL and ORDER BY ALL with positions, so that a variant can change the keys. A
 * select list with a star is left as it is.
 */
export function expandAllKeys(root: QueryNode, tokens: TokenList, functions: SqlFunctions): TextEdit[] {
  const isGroupingKey = (node: ExpressionNode): boolean => {
    const parts = collectExpressions([node]);
    return (
      parts.some(({ kind }) => kind === "column") &&
      !parts.some((part) => functions.isAggregate(part) || (part.kind === "call" && part.window))
    );
  };
  return collectSqlNodes(root).flatMap((node): TextEdit[] => {
    const select = node.kind === "query" ? getFirstSelect(node) : node;
    if (select?.kind !== "select" || select.items.some(({ expression }) => expression.kind === "star")) return [];
    const [key, ...otherKeys] = node.kind === "query" ? node.orderBy : select.groupBy;
    if (!key || otherKeys.length > 0 || !hasAllKey(node.kind === "query" ? key : node)) return [];
    if (key.kind === "sort-key") {
      const direction = tokens.sql.slice(key.expression.end, key.end);
      return [createReplacementEdit(key, listPositions(select, () => true).join(`${direction}, `) + direction)];
    }
    const positions = listPositions(select, isGroupingKey);
    if (positions.length > 0) return [createReplacementEdit(key, positions.join(", "))];
    return [createReplacementEdit({ start: tokens.getToken(tokens.getFirstIndex(key) - 3).end, end: key.end }, "")];
  });
}

function listPositions({ items }: SelectNode, predicate: (node: ExpressionNode) => boolean): number[] {
  return items.flatMap(({ expression }, index) => (predicate(expression) ? index + 1 : []));
}
