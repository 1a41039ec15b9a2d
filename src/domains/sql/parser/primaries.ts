import { getAt } from "../../../collections.js";
import { createCallNode, createNumericLiteral } from "../ast/node-factories.js";
import type { CaseArmNode, ExpressionNode, LiteralNode, Span, StarNode, SubqueryNode } from "../ast/nodes.js";
import { parseCall, parseDatePart } from "./calls.js";
import type { SqlParser } from "./grammar.js";
import { createWordSet } from "./lexer.js";
import { isAtIdentifier, parseIdentifier, parseIdentifierList, parseLabel, parseTypeName } from "./names.js";

const CLOCK_KEYWORDS = createWordSet("current_date current_time current_timestamp localtime localtimestamp");
const TYPED_LITERAL_WORDS = createWordSet("date time datetime timestamp timestamptz numeric bignumeric decimal json");
const INTERVAL_UNIT_PATTERN = /^(year|quarter|month|week|day|hour|minute|second|millisecond|microsecond)(s|_[a-z]+)?$/;

/** Parses an operand without prefix or infix operators, and its postfix operators. */
export function parsePrimary(parser: SqlParser): ExpressionNode {
  const start = parser.position;
  let node = parser.grammar.parsePrimary?.(parser) ?? parseAtom(parser);
  for (;;) {
    const outer = parser.grammar.parsePostfix?.(parser, node, start) ?? parsePostfix(parser, node, start);
    if (!outer) return node;
    node = outer;
  }
}

function parsePostfix(parser: SqlParser, operand: ExpressionNode, start: number): ExpressionNode | undefined {
  if (parser.acceptWords("::"))
    return { kind: "cast", operand, type: parseTypeName(parser), ...parser.getSpanFrom(start) };
  if (parser.acceptWords("."))
    return { kind: "field-access", operand, field: parseLabel(parser), ...parser.getSpanFrom(start) };
  if (!parser.acceptWords("[")) return undefined;
  const lower = parser.isAt(":") ? undefined : parser.parseExpression();
  if (lower && parser.acceptWords("]"))
    return { kind: "subscript", operand, index: lower, ...parser.getSpanFrom(start) };
  parser.expectWords(":");
  const upper = parser.isAt("]") ? undefined : parser.parseExpression();
  parser.expectWords("]");
  return { kind: "slice", operand, lower, upper, ...parser.getSpanFrom(start) };
}

function parseAtom(parser: SqlParser): ExpressionNode {
  const [start, word, nextWord] = [parser.position, parser.peekWord(), parser.peekWord(1)];
  const literal = parseLiteral(parser);
  if (literal) return literal;
  if (word === "(") return parser.isAtQuery(1) ? parseSubquery(parser) : parseRow(parser);
  if (word === "[" || (word === "array" && nextWord === "[")) return parseArray(parser);
  if (parser.acceptWords("*")) return parseStar(parser, [], start);
  if (parser.acceptWords("case")) return parseCase(parser, start);
  if (word === "interval" && (parser.peekToken(1)?.kind !== "symbol" || "(-".includes(nextWord)))
    if (!parser.grammar.reservedWords.has(nextWord) && parser.acceptWords(word)) return parseInterval(parser, start);
  if (TYPED_LITERAL_WORDS.has(word) && parser.peekToken(1)?.kind === "string") {
    const type = parseTypeName(parser);
    return { kind: "cast", type, operand: parseAtom(parser), ...parser.getSpanFrom(start) };
  }
  if (nextWord === "(" && parser.peekToken()?.kind === "word") return parseKeywordCall(parser);
  if (CLOCK_KEYWORDS.has(word)) return createCallNode(word, [], parser.readToken());
  return parseReference(parser);
}

function parseLiteral(parser: SqlParser): LiteralNode | undefined {
  const token = parser.peekToken();
  const create = (type: LiteralNode["type"], value: LiteralNode["value"]): LiteralNode => {
    const { start, end } = parser.readToken();
    return { kind: "literal", start, end, type, value };
  };
  if (token?.kind === "number") return createNumericLiteral(token.text, parser.readToken());
  if (token?.kind === "string")
    return /^(?:[xb]|rb|br)['"]/i.test(token.text)
      ? create("blob", token.text)
      : create("text", parser.grammar.decodeString(token.text));
  if (token?.word === "true" || token?.word === "false") return create("boolean", token.word === "true");
  return token?.word === "null" ? create("null", null) : undefined;
}

/** Parses a word that is followed by a parenthesis. */
function parseKeywordCall(parser: SqlParser): ExpressionNode {
  if (["select", "from", "where"].includes(parser.peekWord())) parser.throwSyntaxError();
  const { start, word } = parser.readToken();
  const withSpan = <Node>(node: Node): Node & Span => ({ ...node, ...parser.getSpanFrom(start) });
  if (word === "exists" || (word === "array" && parser.isAtQuery(1))) {
    const operator = word === "exists" ? "exists" : "array from query";
    return { kind: "operation", operator, operands: [parseSubquery(parser)], ...parser.getSpanFrom(start) };
  }
  if (word === "cast" || word === "try_cast" || word === "safe_cast")
    return withSpan(
      parser.parseParenthesized(() => {
        const operand = parser.parseExpression();
        parser.expectWords("as");
        return { kind: "cast", operand, type: parseTypeName(parser), ...(word !== "cast" && { isTry: true }) } as const;
      }),
    );
  if (word === "extract")
    return withSpan(
      parser.parseParenthesized(() => {
        const field = parseDatePart(parser).value;
        if (!parser.acceptOneOf("from", ",")) parser.throwSyntaxError();
        return { kind: "extract", field, operand: parser.parseExpression() } as const;
      }),
    );
  return parseCall(parser, word, start);
}

/** Parses a column, a qualified star or a qualified call. Further names after three are field accesses. */
function parseReference(parser: SqlParser): ExpressionNode {
  const start = parser.position;
  const parts = [parseIdentifier(parser)];
  const partEnds = [parser.getSpanFrom(start).end];
  while (parts.length < 3 && parser.acceptWords(".")) {
    if (parser.acceptWords("*")) return parseStar(parser, parts, start);
    parts.push(parseLabel(parser));
    partEnds.push(parser.getSpanFrom(start).end);
  }
  const [name, qualifier, schema] = [getAt(parts, parts.length - 1), parts.at(-2), parts.at(-3)];
  if (parser.isAt("(") && schema === undefined) return parseCall(parser, name.toLowerCase(), start, qualifier);
  return { kind: "column", schema, qualifier, name, partEnds, ...parser.getSpanFrom(start) };
}

function parseStar(parser: SqlParser, qualifiers: string[], start: number): StarNode {
  const star: StarNode = { kind: "star", schema: qualifiers.at(-2), qualifier: qualifiers.at(-1), start, end: start };
  if (parser.isAt("exclude") || (parser.isAt("except", "(") && !parser.isAtQuery(2))) {
    parser.readToken();
    star.excluded = parser.isAt("(") ? parseIdentifierList(parser) : [parseIdentifier(parser)];
  }
  if (isAtIdentifier(parser) && ["replace", "rename"].includes(parser.peekWord())) parser.throwSyntaxError();
  return Object.assign(star, parser.getSpanFrom(start));
}

export function parseSubquery(parser: SqlParser): SubqueryNode {
  const start = parser.position;
  return {
    kind: "subquery",
    query: parser.parseParenthesized(() => parser.parseQuery()),
    ...parser.getSpanFrom(start),
  };
}

/** Parses a parenthesized expression, or a row of none or several. */
function parseRow(parser: SqlParser): ExpressionNode {
  const start = parser.position;
  const operands = parser.parseParenthesized(() =>
    parser.isAt(")") ? [] : parser.parseList(() => parser.parseExpression()),
  );
  if (operands.length === 1) return getAt(operands, 0);
  return { kind: "operation", operator: "row", operands, ...parser.getSpanFrom(start) };
}

function parseArray(parser: SqlParser): ExpressionNode {
  const start = parser.position;
  parser.acceptWords("array");
  parser.expectWords("[");
  const operands = parser.isAt("]") ? [] : parser.parseList(() => parser.parseExpression());
  parser.expectWords("]");
  return { kind: "operation", operator: "array", operands, ...parser.getSpanFrom(start) };
}

function parseCase(parser: SqlParser, start: number): ExpressionNode {
  const operand = parser.isAt("when") ? undefined : parser.parseExpression();
  const arms: CaseArmNode[] = [];
  do {
    const armStart = parser.position;
    parser.expectWords("when");
    const condition = parser.parseExpression();
    parser.expectWords("then");
    arms.push({ kind: "case-arm", condition, result: parser.parseExpression(), ...parser.getSpanFrom(armStart) });
  } while (parser.isAt("when"));
  const defaultResult = parser.acceptWords("else") ? parser.parseExpression() : undefined;
  parser.expectWords("end");
  return { kind: "case", operand, arms, defaultResult, ...parser.getSpanFrom(start) };
}

function parseInterval(parser: SqlParser, start: number): ExpressionNode {
  const operand = parseLiteralText(parser) ?? parser.parseExpression(parser.precedences.get("+"));
  const units = INTERVAL_UNIT_PATTERN.test(parser.peekWord()) ? [parser.readToken().word.replace(/s$/, "")] : [];
  if (units.length > 0 && parser.acceptWords("to")) units.push(parser.readToken().word);
  return { kind: "interval", operand, units, ...parser.getSpanFrom(start) };
}

function parseLiteralText(parser: SqlParser): LiteralNode | undefined {
  return parser.peekToken()?.kind === "string" ? parseLiteral(parser) : undefined;
}
