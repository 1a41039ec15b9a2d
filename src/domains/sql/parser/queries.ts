import { getAt } from "../../../collections.js";
import { UserError } from "../../../errors.js";
import type {
  CteNode,
  ExpressionNode,
  LimitNode,
  QueryNode,
  SelectItemNode,
  SelectNode,
  SetOperator,
  Span,
  WindowNode,
} from "../ast/nodes.js";
import { parseKey, parseOrderBy, parseWindow } from "./calls.js";
import type { SqlParser } from "./grammar.js";
import { parseAlias, parseIdentifier, parseIdentifierList } from "./names.js";
import { parseFrom } from "./relations.js";

type Arm = QueryNode["arms"][number];

export function parseQuery(parser: SqlParser): QueryNode {
  const start = parser.position;
  const hasCtes = parser.acceptWords("with");
  const recursive = hasCtes && parser.acceptWords("recursive");
  const ctes = hasCtes ? parser.parseList(() => parseCte(parser)) : [];
  const body = parseCompound(parser, ["union", "except", "minus"], () =>
    unwrapArm(parseCompound(parser, ["intersect"], () => parseArm(parser))),
  );
  const [orderBy, limit] = [parseOrderBy(parser), parseLimit(parser)];
  const [firstArm] = body.arms;
  if (body.arms.length === 1 && firstArm?.kind === "query" && !hasCtes && orderBy.length === 0 && !limit)
    return firstArm;
  return { ...body, ctes, recursive, orderBy, limit, ...parser.getSpanFrom(start) };
}

function parseCte(parser: SqlParser): CteNode {
  const start = parser.position;
  const name = parseIdentifier(parser);
  const columns = parser.isAt("(") ? parseIdentifierList(parser) : [];
  parser.expectWords("as");
  if (!parser.acceptWords("not", "materialized")) parser.acceptWords("materialized");
  const query = parser.parseParenthesized(() => parser.parseQuery());
  return { kind: "cte", name, columns, query, ...parser.getSpanFrom(start) };
}

/** Parses operands that are separated by the set operators in `words`. */
function parseCompound(parser: SqlParser, words: string[], parseOperand: () => Arm): QueryNode {
  const start = parser.position;
  const arms = [parseOperand()];
  const operators: SetOperator[] = [];
  for (let word = parser.acceptOneOf(...words); word; word = parser.acceptOneOf(...words)) {
    const suffix = parser.acceptOneOf("all", "distinct") === "all" ? " all" : "";
    operators.push(`${word === "minus" ? "except" : word}${suffix}` as SetOperator);
    arms.push(parseOperand());
  }
  const [firstArm] = arms;
  // An unparenthesized INTERSECT that is the only operand takes the ORDER BY and LIMIT that follow it.
  if (arms.length === 1 && firstArm?.kind === "query" && firstArm.start === start && firstArm.arms.length > 1)
    return firstArm;
  return createQuery(arms.length > 1 ? arms.map(unwrapArm) : arms, operators, parser.getSpanFrom(start));
}

function createQuery(arms: Arm[], operators: SetOperator[], span: Span): QueryNode {
  return { kind: "query", ctes: [], recursive: false, arms, operators, orderBy: [], ...span };
}

/** Returns the only arm of a query that has no clause of its own, and otherwise `arm`. */
function unwrapArm(arm: Arm): Arm {
  const isBare =
    arm.kind === "query" && arm.arms.length === 1 && arm.ctes.length + arm.orderBy.length === 0 && !arm.limit;
  return isBare ? getAt(arm.arms, 0) : arm;
}

function parseArm(parser: SqlParser): Arm {
  const start = parser.position;
  if (parser.isAt("(")) return parser.parseParenthesized(() => parser.parseQuery());
  if (parser.acceptWords("select")) return parseSelect(parser, start);
  if (parser.isAt("from")) throw new UserError("A query that starts with FROM is not supported. Start it with SELECT.");
  if (!parser.acceptWords("values")) throw new UserError("Only a SELECT is allowed.");
  const rows = parser.parseList(() => {
    parser.acceptWords("row");
    return parseExpressionList(parser);
  });
  return { kind: "values", rows, ...parser.getSpanFrom(start) };
}

function parseExpressionList(parser: SqlParser): ExpressionNode[] {
  return parser.parseParenthesized(() => parser.parseList(() => parser.parseExpression()));
}

function parseSelect(parser: SqlParser, start: number): SelectNode {
  const parseCondition = (keyword: string): ExpressionNode | undefined =>
    parser.acceptWords(keyword) ? parser.parseExpression() : undefined;
  const distinctOn = parser.acceptWords("distinct", "on") ? parseExpressionList(parser) : [];
  const distinct = parser.acceptOneOf("distinct", "all") === "distinct";
  const items = parseItems(parser);
  const from = parser.acceptWords("from") ? parseFrom(parser) : undefined;
  const where = parseCondition("where");
  const groupBy = parser.acceptWords("group", "by") ? parseGroupBy(parser) : [];
  const having = parseCondition("having");
  // BigQuery has QUALIFY before WINDOW, and DuckDB after it.
  let qualify = parseCondition("qualify");
  const windows = parser.acceptWords("window") ? parser.parseList(() => parseWindowDefinition(parser)) : [];
  qualify ??= parseCondition("qualify");
  const clauses = { distinct, distinctOn, items, from, where, groupBy, having, windows, qualify };
  return { kind: "select", ...clauses, ...parser.getSpanFrom(start) };
}

function parseItems(parser: SqlParser): SelectItemNode[] {
  const items: SelectItemNode[] = [];
  do {
    const isListEnd = parser.isAt("from") || parser.isAt(")") || !parser.peekToken();
    if (isListEnd && items.length > 0 && parser.grammar.allowsTrailingComma) break;
    const start = parser.position;
    const expression = parser.parseExpression();
    items.push({ kind: "select-item", expression, alias: parseAlias(parser), ...parser.getSpanFrom(start) });
  } while (parser.acceptWords(","));
  return items;
}

function parseGroupBy(parser: SqlParser): ExpressionNode[] {
  const start = parser.position;
  const elements = parser.parseList(() => parseGroupingElement(parser));
  if (!parser.acceptWords("with", "rollup")) return elements;
  return [{ kind: "grouping-set", type: "rollup", elements, ...parser.getSpanFrom(start) }];
}

function parseGroupingElement(parser: SqlParser): ExpressionNode {
  const start = parser.position;
  const type = parser.acceptWords("grouping", "sets")
    ? "sets"
    : parser.peekWord(1) === "(" && parser.acceptOneOf("rollup", "cube");
  if (!type) return parseKey(parser);
  const elements = parser.parseParenthesized(() => parser.parseList(() => parseGroupingElement(parser)));
  return { kind: "grouping-set", type, elements, ...parser.getSpanFrom(start) };
}

function parseWindowDefinition(parser: SqlParser): WindowNode {
  const start = parser.position;
  const name = parseIdentifier(parser);
  parser.expectWords("as");
  return { ...parseWindow(parser, start), name };
}

function parseLimit(parser: SqlParser): LimitNode | undefined {
  const start = parser.position;
  let count: ExpressionNode | undefined;
  let offset: ExpressionNode | undefined;
  if (parser.acceptWords("limit")) {
    count = parser.parseExpression();
    if (parser.acceptWords(",")) [offset, count] = [count, parser.parseExpression()];
  }
  if (!offset && parser.acceptWords("offset")) {
    offset = parser.parseExpression();
    parser.acceptOneOf("row", "rows");
  }
  if (!count && parser.acceptWords("limit")) count = parser.parseExpression();
  if (!count && parser.acceptWords("fetch")) {
    parser.acceptOneOf("first", "next");
    count = parser.parseExpression();
    parser.acceptOneOf("row", "rows");
    parser.acceptWords("only");
  }
  return count || offset ? { kind: "limit", count, offset, ...parser.getSpanFrom(start) } : undefined;
}
