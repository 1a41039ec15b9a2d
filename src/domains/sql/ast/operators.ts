import type { ComparisonOperator, ExpressionNode, NegatableOperator, Operator } from "./nodes.js";

/** `a < b` is `b > a`. */
export const MIRRORED_COMPARISONS: Record<ComparisonOperator, ComparisonOperator> = {
  "=": "=",
  "<>": "<>",
  "<": ">",
  "<=": ">=",
  ">": "<",
  ">=": "<=",
};

export const ARITHMETIC_OPERATORS: Operator[] = ["+", "-", "*", "/", "%", "unary -", "unary +"];

const INFIX_KINDS: ExpressionNode["kind"][] = ["operation", "quantified", "at-time-zone", "collate", "json-access"];

export function isComparisonOperator(operator: string): operator is ComparisonOperator {
  return operator in MIRRORED_COMPARISONS;
}

/** Returns `like` for `not like`, and likewise for the other negatable operators. Any other operator is unchanged. */
export function stripOperatorNegation(operator: Operator): Operator {
  return operator.startsWith("not ") ? (operator.slice("not ".length) as NegatableOperator) : operator;
}

/** Whether the text of `node` may need parentheses to be an operand of another operator. */
export function needsParentheses(node: ExpressionNode): boolean {
  return INFIX_KINDS.includes(node.kind);
}
