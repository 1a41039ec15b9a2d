import type { BaseColumn } from "../analysis/facts.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { ExpressionNode } from "../ast/nodes.js";
import { asOperationNode, getChildExpressions, getConstantValue } from "../ast/traversal.js";
import { findBaseColumn } from "../descriptions/row-sources.js";
import { ISO_DATE_PREFIX } from "../types/date-formats.js";

/** A column that `node` takes for a number or a date, whatever the column holds. */
export interface TextConversion {
  node: ExpressionNode;
  column: BaseColumn;
  /** An `iso-text` is compared with a date as text. */
  target: "number" | "date" | "iso-text";
}

function findTarget({ functions }: QueryAnalysis, node: ExpressionNode): TextConversion["target"] | undefined {
  if (functions.hasMeaning(node, "sum", "avg") || asOperationNode(node, "+", "-", "*", "/")) return "number";
  if (functions.getSemantics(node).datePart || functions.hasMeaning(node, "to-date", "to-timestamp")) return "date";
  const bounds = asOperationNode(node, "<", "<=", ">", ">=", "between", "not between")?.operands.map(getConstantValue);
  if (bounds?.some((bound) => typeof bound === "number")) return "number";
  return bounds?.some((bound) => ISO_DATE_PREFIX.test(`${bound}`)) ? "iso-text" : undefined;
}

export function findTextConversions(analysis: QueryAnalysis): TextConversion[] {
  return analysis.names.expressions.flatMap((node) => {
    const target = findTarget(analysis, node);
    return getChildExpressions(node).flatMap((operand) => {
      const column = target && operand.kind === "column" && findBaseColumn(analysis, operand);
      return column ? { node, column, target } : [];
    });
  });
}
