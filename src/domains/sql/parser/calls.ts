import { createCallNode } from "../ast/node-factories.js";
import type { CallNode, ExpressionNode, FrameBound, FrameNode, SortKeyNode, WindowNode } from "../ast/nodes.js";
import { SIGN_PREFIX, type SqlParser } from "./grammar.js";
import { isAtIdentifier, parseIdentifier, parseLabel } from "./names.js";

const FRAME_UNITS = ["rows", "range", "groups"] as const;
const TRIM_FUNCTIONS = { both: "trim", leading: "ltrim", trailing: "rtrim" } as const;
const SPECIAL_ARGUMENT_PARSERS = new Map([
  ["trim", parseTrimArguments],
  ["position", parsePositionArguments],
]);

/** Parses the arguments and modifiers of a call, after its name. */
export function parseCall(parser: SqlParser, name: string, start: number, schema?: string): CallNode {
  const call = createCallNode(name, [], { start, end: start });
  if (schema !== undefined) call.schema = schema;
  parser.parseParenthesized(() => (SPECIAL_ARGUMENT_PARSERS.get(name) ?? parseArguments)(parser, call));
  if (parser.acceptWords("within", "group")) {
    call.orderBy = parser.parseParenthesized(() => parseOrderBy(parser));
    call.withinGroup = true;
  }
  if (parser.acceptWords("filter", "(", "where")) {
    call.filter = parser.parseExpression();
    parser.expectWords(")");
  }
  parseNullTreatment(parser, call);
  const windowStart = parser.position;
  if (parser.acceptWords("over")) call.window = parseWindow(parser, windowStart);
  return Object.assign(call, parser.getSpanFrom(start));
}

function parseArguments(parser: SqlParser, call: CallNode): void {
  if (parser.isAt(")") || (parser.isAt("*", ")") && call.name === "count" && parser.acceptWords("*"))) return;
  call.distinct = parser.acceptOneOf("distinct", "all") === "distinct";
  const datePartIndex = parser.grammar.datePartArguments?.[call.name];
  do call.operands.push(call.operands.length === datePartIndex ? parseDatePart(parser) : parseArgument(parser));
  while (parser.acceptWords(","));
  if (["substring", "substr"].includes(call.name) && parser.acceptWords("from")) {
    call.operands.push(parser.parseExpression());
    if (parser.acceptWords("for")) call.operands.push(parser.parseExpression());
  }
  parseNullTreatment(parser, call);
  call.orderBy = parseOrderBy(parser);
  if (parser.acceptWords("separator")) call.operands.push(parseNamedValue(parser, "separator", parser.peekToken(-1)));
  if (parser.acceptWords("limit")) call.operands.push(parseNamedValue(parser, "limit", parser.peekToken(-1)));
}

function parseArgument(parser: SqlParser): ExpressionNode {
  const nameToken = parser.peekToken();
  if (!["=>", ":="].includes(parser.peekWord(1))) return parser.parseExpression();
  const name = parseLabel(parser).toLowerCase();
  parser.readToken();
  return parseNamedValue(parser, name, nameToken);
}

function parseNamedValue(parser: SqlParser, name: string, nameToken?: { start: number }): ExpressionNode {
  const operand = parser.parseExpression();
  return { kind: "named-argument", name, operand, ...parser.getSpanFrom(nameToken?.start ?? operand.start) };
}

/** Parses `DAY`, `'day'` or `WEEK(MONDAY)` as a text literal. Its value is in lower case and has no spaces. */
export function parseDatePart(parser: SqlParser): ExpressionNode & { kind: "literal"; value: string } {
  const start = parser.position;
  const isString = parser.peekToken()?.kind === "string";
  let value = isString ? parser.grammar.decodeString(parser.readToken().text) : parseLabel(parser);
  if (parser.isAt("(")) value += `(${parser.parseParenthesized(() => parseLabel(parser))})`;
  return { kind: "literal", type: "text", value: value.toLowerCase(), ...parser.getSpanFrom(start) };
}

/** `TRIM(LEADING 'x' FROM a)` becomes `ltrim(a, 'x')`. */
function parseTrimArguments(parser: SqlParser, call: CallNode): void {
  call.name = TRIM_FUNCTIONS[parser.acceptOneOf("both", "leading", "trailing") ?? "both"];
  call.operands = parser.isAt("from") ? [] : parser.parseList(() => parser.parseExpression());
  if (parser.acceptWords("from")) call.operands.unshift(parser.parseExpression());
}

/** `POSITION(a IN b)` and `POSITION(a, b)` become `position(b, a)`, the order that `text-search` means. */
function parsePositionArguments(parser: SqlParser, call: CallNode): void {
  const searched = parser.parseExpression((parser.precedences.get("in") ?? 0) + 1);
  if (!parser.acceptOneOf("in", ",")) parser.throwSyntaxError();
  call.operands = parser.parseList(() => parser.parseExpression()).toSpliced(1, 0, searched);
}

function parseNullTreatment(parser: SqlParser, call: CallNode): void {
  if (parser.acceptWords("ignore", "nulls")) call.ignoreNulls = true;
  else if (parser.acceptWords("respect", "nulls")) call.ignoreNulls = false;
}

/** Returns no keys unless ORDER BY follows. */
export function parseOrderBy(parser: SqlParser): SortKeyNode[] {
  if (!parser.acceptWords("order", "by")) return [];
  return parser.parseList(() => {
    const start = parser.position;
    const expression = parseKey(parser);
    const descending = parser.acceptOneOf("asc", "desc") === "desc";
    const nulls = parser.acceptWords("nulls")
      ? (parser.acceptOneOf("first", "last") ?? parser.throwSyntaxError())
      : undefined;
    return { kind: "sort-key", expression, descending, nulls, ...parser.getSpanFrom(start) };
  });
}

/** Parses a key of GROUP BY or ORDER BY. ALL is a star, which `expandAllKeys` replaces. */
export function parseKey(parser: SqlParser): ExpressionNode {
  const start = parser.position;
  return parser.acceptWords("all") ? { kind: "star", ...parser.getSpanFrom(start) } : parser.parseExpression();
}

/** Parses a window's name or its parenthesized specification. */
export function parseWindow(parser: SqlParser, start: number): WindowNode {
  const window: WindowNode = { kind: "window", start, end: start, partitionBy: [], orderBy: [] };
  if (!parser.isAt("(")) window.base = parseIdentifier(parser);
  else
    parser.parseParenthesized(() => {
      if (isAtIdentifier(parser) && !["partition", ...FRAME_UNITS].includes(parser.peekWord()))
        window.base = parseIdentifier(parser);
      if (parser.acceptWords("partition", "by")) window.partitionBy = parser.parseList(() => parser.parseExpression());
      window.orderBy = parseOrderBy(parser);
      window.frame = parseFrame(parser);
    });
  return Object.assign(window, parser.getSpanFrom(start));
}

function parseFrame(parser: SqlParser): FrameNode | undefined {
  const start = parser.position;
  const unit = parser.acceptOneOf(...FRAME_UNITS);
  if (!unit) return undefined;
  const hasBetween = parser.acceptWords("between");
  const lower = parseFrameBound(parser);
  if (hasBetween) parser.expectWords("and");
  const upper: FrameBound = hasBetween ? parseFrameBound(parser) : { direction: "current row" };
  let exclude: FrameNode["exclude"];
  if (parser.acceptWords("exclude") && !parser.acceptWords("no", "others"))
    exclude = parser.acceptWords("current", "row")
      ? "current row"
      : (parser.acceptOneOf("group", "ties") ?? parser.throwSyntaxError());
  return { kind: "frame", unit, lower, upper, exclude, ...parser.getSpanFrom(start) };
}

function parseFrameBound(parser: SqlParser): FrameBound {
  if (parser.acceptWords("current", "row")) return { direction: "current row" };
  const offset = parser.acceptWords("unbounded")
    ? undefined
    : parser.parseExpression(parser.precedences.get(SIGN_PREFIX));
  return { direction: parser.acceptOneOf("preceding", "following") ?? parser.throwSyntaxError(), offset };
}
