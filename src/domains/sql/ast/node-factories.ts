import { parseNumericCell } from "../../cells.js";
import type { CallNode, ExpressionNode, LiteralNode, Operator, Span } from "./nodes.js";

/** Creates a call without DISTINCT, FILTER, OVER or any other modifier. */
export function createCallNode(name: string, operands: ExpressionNode[], { start, end }: Span): CallNode {
  return { kind: "call", start, end, name, distinct: false, operands, orderBy: [] };
}

/** Creates a node that is in no query's text, for `FunctionSemantics.approximation`. Undefined if an operand is. */
export function createOperationNode(
  operator: Operator,
  ...operands: (ExpressionNode | string | number | undefined)[]
): ExpressionNode | undefined {
  const nodes = operands.map((operand) =>
    typeof operand === "object" || operand === undefined ? operand : createLiteralNode(operand),
  );
  return nodes.every((node) => node !== undefined)
    ? { kind: "operation", operator, operands: nodes, start: 0, end: 0 }
    : undefined;
}

export function createLiteralNode(value: string | number, { start, end }: Span = { start: 0, end: 0 }): LiteralNode {
  return { kind: "literal", start, end, value, type: typeof value === "string" ? "text" : "integer" };
}

/** `numeral` may have a minus sign, a radix prefix, digit separators, a fraction and an exponent. */
export function createNumericLiteral(numeral: string, { start, end }: Span): LiteralNode {
  const sign = numeral.startsWith("-") ? "-" : "";
  const digits = numeral.slice(sign.length).replaceAll("_", "").toLowerCase();
  const isReal = digits.includes(".") || (digits.includes("e") && !digits.startsWith("0x"));
  const value = parseNumericCell(sign + (isReal ? digits : BigInt(digits)));
  return { kind: "literal", start, end, type: isReal ? "real" : "integer", value };
}
