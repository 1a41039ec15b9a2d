// Where a query's treatment of a missing value is a choice that nobody may have noticed.

import type { BaseColumn } from "../analysis/facts.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { ExpressionNode } from "../ast/nodes.js";
import { asOperationNode, getConstantValue } from "../ast/traversal.js";
import { findBaseColumn } from "../descriptions/row-sources.js";

export interface BlankUse {
  /** A reference to `column`. */
  node: ExpressionNode;
  column: BaseColumn;
  /** Empty text does not count as missing, or NULL does not count as zero or as false. */
  overlooks: "empty-text" | "null";
  /** The text of `node` under the other choice. */
  replacement: string;
}

/** Returns the terms of `a + b - c`, or none if `node` is no such sum. */
function listTerms(node: ExpressionNode | undefined): ExpressionNode[] {
  return (asOperationNode(node, "+", "-")?.operands ?? []).flatMap((operand) =>
    asOperationNode(operand, "+", "-") ? listTerms(operand) : operand,
  );
}

export function findBlankUses(analysis: QueryAnalysis): BlankUse[] {
  const { names, schema, functions } = analysis;
  const findUse = (role: "presence" | "term" | "falsity", node: ExpressionNode | undefined): BlankUse | [] => {
    const column = node?.kind === "column" && findBaseColumn(analysis, node);
    // After an outer join, NULL means that there is no row.
    if (!column || names.getBinding(node)?.range?.isNullable) return [];
    const { type, holds, storedAs, notNull, choices } = schema.getColumnDefinition(column);
    const text = analysis.getText(node);
    if (role === "presence")
      return type === "text" && !choices
        ? { node, column, overlooks: "empty-text", replacement: `nullif(${text}, '')` }
        : [];
    if (notNull || storedAs === "text" || holds !== (role === "term" ? "number" : "flag")) return [];
    return {
      node,
      column,
      overlooks: "null",
      replacement: `coalesce(${text}, ${storedAs === "boolean" ? "FALSE" : 0})`,
    };
  };
  return names.expressions.flatMap((node) => {
    if (node.kind !== "operation" && node.kind !== "call") return [];
    const [first, second] = node.operands;
    if (asOperationNode(node, "is null", "is not null")) return findUse("presence", first);
    if (functions.hasMeaning(node, "sum")) return listTerms(first).flatMap((term) => findUse("term", term));
    const isFalseTest = asOperationNode(node, "not") || (asOperationNode(node, "=") && getConstantValue(second) === 0);
    return isFalseTest ? findUse("falsity", first) : [];
  });
}
