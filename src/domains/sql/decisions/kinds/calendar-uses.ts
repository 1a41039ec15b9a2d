import type { QueryAnalysis } from "../../analysis/query-analysis.js";
import type { ExpressionNode } from "../../ast/nodes.js";
import { asOperationNode, collectExpressions, getChildExpressions, getConstantValue } from "../../ast/traversal.js";
import type { SelectEditor } from "../../variants/select-editor.js";

export function stripTimeZones(analysis: QueryAnalysis, node: ExpressionNode): ExpressionNode {
  const conversion = analysis.functions.getZoneConversion(node);
  return conversion ? stripTimeZones(analysis, conversion.operand) : node;
}

/** Whether `node` maps an instant to a day, a month or another part of the calendar. */
function isCalendarFunction({ functions }: QueryAnalysis, node: ExpressionNode): boolean {
  const { datePart } = functions.getSemantics(node);
  return (
    (datePart !== undefined && datePart !== "epoch") ||
    functions.hasMeaning(node, "date-truncate", "to-date") ||
    (node.kind === "cast" && node.type.type === "date")
  );
}

/**
 * Returns the operands whose calendar date matters to the SELECT: those of date functions, and those that are compared
 * with a date. The caller checks their type. A duration, or a comparison of two instants, is no such use.
 */
export function findCalendarOperands({ scope, analysis }: SelectEditor): ExpressionNode[] {
  const isCalendarValue = (node: ExpressionNode): boolean =>
    typeof getConstantValue(node) === "string" ||
    collectExpressions([node]).some(
      (part) => isCalendarFunction(analysis, part) || analysis.types.get(part).type === "date",
    );
  return scope.expressions.flatMap((node) => {
    if (isCalendarFunction(analysis, node)) return getChildExpressions(node);
    const operands = asOperationNode(node, "<", "<=", ">", ">=", "=", "between", "not between")?.operands ?? [];
    return operands.filter((operand) => operands.every((other) => other === operand || isCalendarValue(other)));
  });
}
