import { createNumericLiteral } from "../ast/node-factories.js";
import type { ExpressionNode, OperationNode, Operator } from "../ast/nodes.js";
import { isComparisonOperator } from "../ast/operators.js";
import { NOT_PREFIX, SIGN_PREFIX, type SqlParser } from "./grammar.js";
import { createWordSet } from "./lexer.js";
import { parseLabel } from "./names.js";
import { parsePrimary, parseSubquery } from "./primaries.js";

const NEGATABLE_OPERATORS = createWordSet("between in like ilike glob regexp similar");
const NEUTRAL_OPERATORS = createWordSet("= <> < <= > >= + - * / % || and or is").union(NEGATABLE_OPERATORS);

/** Parses an expression by precedence climbing. */
export function parseOperations(parser: SqlParser, minPrecedence: number): ExpressionNode {
  const start = parser.position;
  let left = parsePrefixed(parser);
  for (;;) {
    const isNegated = parser.isAt("not");
    const word = parser.peekWord(Number(isNegated));
    const precedence = parser.precedences.get(word);
    if (precedence === undefined || precedence < minPrecedence) return left;
    if (isNegated && !NEGATABLE_OPERATORS.has(getOperator(parser, word))) return left;
    parser.index += isNegated ? 2 : 1;
    left = parseInfix(parser, { left, start, word, isNegated, precedence });
  }
}

function parsePrefixed(parser: SqlParser): ExpressionNode {
  const start = parser.position;
  const word = parser.acceptOneOf("not", "-", "+", "~");
  if (!word) return parsePrimary(parser);
  const numeral = parser.peekToken();
  const operand = parser.parseExpression(parser.precedences.get(word === "not" ? NOT_PREFIX : SIGN_PREFIX));
  const span = parser.getSpanFrom(start);
  if (word === "-" && numeral?.kind === "number" && numeral.end === span.end)
    return createNumericLiteral(`-${numeral.text}`, span);
  const operator = word === "not" ? word : word === "~" ? "operator(~)" : (`unary ${word}` as const);
  return { kind: "operation", operator, operands: [operand], ...span };
}

/** An infix operator that has been consumed. `start` is the position of `left`, including any parentheses. */
interface Infix {
  left: ExpressionNode;
  start: number;
  word: string;
  isNegated: boolean;
  precedence: number;
}

function getOperator({ grammar }: SqlParser, word: string): string {
  if (word === "!=") return "<>";
  return grammar.operatorAliases?.[word] ?? (NEUTRAL_OPERATORS.has(word) ? word : `operator(${word})`);
}

function parseInfix(parser: SqlParser, { left, start, word, isNegated, precedence }: Infix): ExpressionNode {
  const parseRight = (): ExpressionNode => parser.parseExpression(precedence + 1);
  const createOperation = (name: string, operands: ExpressionNode[]): OperationNode => ({
    kind: "operation",
    operator: (isNegated ? `not ${name}` : name) as Operator,
    operands: [left, ...operands],
    ...parser.getSpanFrom(start),
  });
  if (word === "collate") {
    const isString = parser.peekToken()?.kind === "string";
    const collation = isString ? parser.grammar.decodeString(parser.readToken().text) : parseLabel(parser);
    return { kind: "collate", operand: left, collation: collation.toLowerCase(), ...parser.getSpanFrom(start) };
  }
  if (word === "at") {
    parser.expectWords("time", "zone");
    return { kind: "at-time-zone", operand: left, zone: parseRight(), ...parser.getSpanFrom(start) };
  }
  if (word === "->" || word === "->>") {
    const [path, result] = [parseRight(), word === "->" ? ("json" as const) : ("text" as const)];
    return { kind: "json-access", operand: left, path, pathFormat: "jsonpath", result, ...parser.getSpanFrom(start) };
  }
  if (word === "is") {
    const hasNot = parser.acceptWords("not");
    if (parser.acceptWords("distinct", "from")) return createOperation(hasNot ? "is" : "is not", [parseRight()]);
    const tested = parser.acceptOneOf("null", "true", "false", "unknown") ?? parser.throwSyntaxError();
    return createOperation(`is ${hasNot ? "not " : ""}${tested === "unknown" ? "null" : tested}`, []);
  }
  const operator = getOperator(parser, word);
  if (operator === "and" || operator === "or") {
    const operands = [parseRight()];
    while (parser.acceptWords(word)) operands.push(parseRight());
    return createOperation(operator, operands);
  }
  if (operator === "between") {
    const lower = parseRight();
    parser.expectWords("and");
    return createOperation(operator, [lower, parseRight()]);
  }
  if (operator === "in" && parser.isAt("(")) return createOperation(operator, parseInList(parser));
  if (operator === "similar") {
    parser.expectWords("to");
    return createOperation("similar to", [parseRight()]);
  }
  const isQuantifiable = isComparisonOperator(operator) || operator === "like" || operator === "ilike";
  const quantifier = isQuantifiable && parser.peekWord(1) === "(" && parser.acceptOneOf("any", "some", "all");
  if (quantifier) {
    const collection = parsePrimary(parser);
    const isMembership = collection.kind === "subquery" && operator === (quantifier === "all" ? "<>" : "=");
    if (isMembership) return createOperation(quantifier === "all" ? "not in" : "in", [collection]);
    return createQuantified(createOperation(operator, []), quantifier === "all" ? "all" : "any", left, collection);
  }
  // `a IN array` is `a = ANY (array)`.
  if (operator === "in") {
    const collection = parsePrimary(parser);
    const comparison: OperationNode = { ...createOperation(operator, []), operator: isNegated ? "<>" : "=" };
    return createQuantified(comparison, isNegated ? "all" : "any", left, collection);
  }
  const operands = [parseRight()];
  if (NEGATABLE_OPERATORS.has(operator) && parser.acceptWords("escape")) operands.push(parseRight());
  return createOperation(operator, operands);
}

function createQuantified(
  { operator, start, end }: OperationNode,
  quantifier: "any" | "all",
  operand: ExpressionNode,
  collection: ExpressionNode,
): ExpressionNode {
  return { kind: "quantified", start, end, operand, operator, quantifier, collection };
}

function parseInList(parser: SqlParser): ExpressionNode[] {
  if (parser.isAtQuery(1)) return [parseSubquery(parser)];
  return parser.parseParenthesized(() => parser.parseList(() => parser.parseExpression()));
}
