import type { A_Expr, Node, SubLink } from "libpg-query";
import { getAt } from "../../../../../collections.js";
import { createCallNode } from "../../../ast/node-factories.js";
import type {
  ExpressionNode,
  JsonAccessNode,
  OperationNode,
  Operator,
  QuantifiedNode,
  Span,
  SubqueryNode,
} from "../../../ast/nodes.js";
import { ARITHMETIC_OPERATORS, isComparisonOperator } from "../../../ast/operators.js";
import { asOperationNode } from "../../../ast/traversal.js";
import type { PostgresBuildContext } from "./build-context.js";
import { getNodeBody, getStringNodeValues } from "./parser.js";
import type { PostgresTokenList } from "./tokenizer.js";

/** The binary operators that the AST renames, keyed by the parser's symbol, or by its expression kind and symbol. */
const OPERATOR_NAMES: Record<string, Operator> = {
  "||": "||",
  "~~": "like",
  "!~~": "not like",
  "~~*": "ilike",
  "!~~*": "not ilike",
  "~": "regexp",
  "!~": "not regexp",
  "~*": "iregexp",
  "!~*": "not iregexp",
  "@>": "contains",
  "<@": "contained by",
  "&&": "intersects",
  "?": "has key",
  "?|": "has any key",
  "?&": "has every key",
  BETWEEN: "between",
  "NOT BETWEEN": "not between",
  "BETWEEN SYMMETRIC": "between symmetric",
  "NOT BETWEEN SYMMETRIC": "not between symmetric",
  "AEXPR_IN =": "in",
  "AEXPR_IN <>": "not in",
  "AEXPR_DISTINCT =": "is not",
  "AEXPR_NOT_DISTINCT =": "is",
  "AEXPR_SIMILAR ~": "similar to",
  "AEXPR_SIMILAR !~": "not similar to",
};
const MEMBERSHIP_OPERATORS: Record<string, Operator> = { "= any": "in", "<> all": "not in" };
const JSON_ACCESSORS: Record<string, Pick<JsonAccessNode, "pathFormat" | "result">> = {
  "->": { pathFormat: "key", result: "json" },
  "->>": { pathFormat: "key", result: "text" },
  "#>": { pathFormat: "keys", result: "json" },
  "#>>": { pathFormat: "keys", result: "text" },
};

/** Creates an operation whose span covers `operands` and `extraParts`, which are token indexes or spans. */
export function createOperationNode(
  operator: Operator,
  operands: ExpressionNode[],
  tokens: PostgresTokenList,
  ...extraParts: (number | Span)[]
): OperationNode {
  return { kind: "operation", ...tokens.getSpan(operands[0], operands.at(-1), ...extraParts), operator, operands };
}

export function buildOperatorExpression(node: A_Expr, builder: PostgresBuildContext): ExpressionNode {
  const { tokens } = builder;
  const nodeIndex = tokens.getNodeIndex(node);
  const symbol = getStringNodeValues(node.name).at(-1) ?? "";
  const operands = builder.buildExpressions([node.lexpr, ...getRightOperands(node, tokens)]);
  if (node.kind === "AEXPR_NULLIF") return createCallNode("nullif", operands, tokens.getSpan(nodeIndex, nodeIndex + 1));
  if (!node.lexpr) {
    const prefixOperator: Operator = symbol === "-" || symbol === "+" ? `unary ${symbol}` : `operator(${symbol})`;
    return createOperationNode(prefixOperator, operands, tokens, nodeIndex);
  }
  const [left, right] = [getAt(operands, 0), getAt(operands, 1)];
  const operator = OPERATOR_NAMES[`${node.kind} ${symbol}`] ?? toBinaryOperator(symbol);
  if (node.kind === "AEXPR_OP_ANY" || node.kind === "AEXPR_OP_ALL")
    return createQuantifiedComparison(left, operator, node.kind === "AEXPR_OP_ANY" ? "any" : "all", right, tokens);
  // The catalog writes the SIMILAR TO of a CHECK in this form.
  if (operator === "regexp" && right.kind === "call" && right.name === "similar_to_escape")
    return createOperationNode("similar to", [left, ...right.operands], tokens, right);
  const accessor = JSON_ACCESSORS[symbol];
  return accessor
    ? { kind: "json-access", ...tokens.getSpan(left, right), operand: left, path: right, ...accessor }
    : createOperationNode(operator, operands, tokens);
}

export function buildSubqueryExpression(node: SubLink, builder: PostgresBuildContext): ExpressionNode {
  const { tokens } = builder;
  const query = builder.buildQuery(getNodeBody(node.subselect, "SelectStmt"));
  const subquery: SubqueryNode = { kind: "subquery", ...tokens.includeParentheses(query, 1), query };
  if (node.subLinkType === "EXPR_SUBLINK") return subquery;
  if (!node.testexpr) {
    const operator = node.subLinkType === "EXISTS_SUBLINK" ? "exists" : "array from query";
    return createOperationNode(operator, [subquery], tokens, tokens.getNodeIndex(node));
  }
  const operator = toBinaryOperator(getStringNodeValues(node.operName).at(-1) ?? "=");
  const quantifier = node.subLinkType === "ALL_SUBLINK" ? "all" : "any";
  return createQuantifiedComparison(builder.buildExpression(node.testexpr), operator, quantifier, subquery, tokens);
}

function toBinaryOperator(symbol: string): Operator {
  if (isComparisonOperator(symbol)) return symbol;
  return (
    OPERATOR_NAMES[symbol] ?? ARITHMETIC_OPERATORS.find((operator) => operator === symbol) ?? `operator(${symbol})`
  );
}

function createQuantifiedComparison(
  operand: ExpressionNode,
  operator: Operator,
  quantifier: QuantifiedNode["quantifier"],
  collection: ExpressionNode,
  tokens: PostgresTokenList,
): QuantifiedNode | OperationNode {
  const span = tokens.getSpan(operand, collection);
  const membershipOperator = MEMBERSHIP_OPERATORS[`${operator} ${quantifier}`];
  const members = collection.kind === "subquery" ? [collection] : asOperationNode(collection, "array")?.operands;
  return membershipOperator && members
    ? createOperationNode(membershipOperator, [operand, ...members], tokens, span)
    : { kind: "quantified", ...span, operand, operator, quantifier, collection };
}

/** The parser wraps a pattern and its ESCAPE in a function call that is not in the text, so that call is unwrapped. */
function getRightOperands(node: A_Expr, tokens: PostgresTokenList): (Node | undefined)[] {
  const call = getNodeBody(node.rexpr, "FuncCall");
  return call && tokens.getNodeIndex(call) === tokens.getNodeIndex(node) ? (call.args ?? []) : [node.rexpr];
}
