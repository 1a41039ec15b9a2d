import type { AliasedRelation, FromNode, JoinNode, Span, TableNode } from "../ast/nodes.js";
import { parseCall } from "./calls.js";
import type { SqlParser } from "./grammar.js";
import { parseAlias, parseDottedName, parseIdentifierList } from "./names.js";

export function parseFrom(parser: SqlParser): FromNode {
  const start = parser.position;
  let left = parseJoins(parser);
  while (parser.acceptWords(",")) left = createJoin("comma", left, parseJoins(parser), parser.getSpanFrom(start));
  return left;
}

function createJoin(type: JoinNode["type"], left: FromNode, right: FromNode, span: Span): JoinNode {
  return { kind: "join", type, left, right, natural: false, using: [], ...span };
}

function parseJoins(parser: SqlParser): FromNode {
  const start = parser.position;
  let left = parseRelation(parser);
  for (;;) {
    const natural = parser.acceptWords("natural");
    const type = parseJoinType(parser);
    if (!type) return natural ? parser.throwSyntaxError() : left;
    const join = createJoin(type, left, parseRelation(parser), parser.getSpanFrom(start));
    if (type !== "comma" && parser.acceptWords("on")) join.on = parser.parseExpression();
    else if (type !== "comma" && parser.acceptWords("using")) join.using = parseIdentifierList(parser);
    left = { ...join, natural, ...parser.getSpanFrom(start) };
  }
}

function parseJoinType(parser: SqlParser): JoinNode["type"] | undefined {
  if (parser.grammar.isCommaJoin && parser.acceptWords(",")) return "comma";
  if (parser.acceptWords("join")) return "inner";
  const type = parser.acceptOneOf("inner", "cross", "left", "right", "full");
  if (type && type !== "inner" && type !== "cross") parser.acceptWords("outer");
  if (type) parser.expectWords("join");
  return type;
}

function parseRelation(parser: SqlParser): FromNode {
  const start = parser.position;
  const special = parser.grammar.parseRelation?.(parser);
  if (special) return special;
  const lateral = parser.acceptWords("lateral");
  if (parser.isAt("(") && parser.isAtQuery(1)) {
    const query = parser.parseParenthesized(() => parser.parseQuery());
    return { kind: "derived-table", query, lateral, ...parseRelationAlias(parser, start) };
  }
  if (parser.isAt("(")) return parser.parseParenthesized(() => parseFrom(parser));
  if (parser.peekWord(1) !== "(") return createTable(parser, parseDottedName(parser), start);
  const { word, start: callStart } = parser.readToken();
  const call = parseCall(parser, word, callStart);
  const withOrdinality = parser.acceptWords("with", "ordinality") || undefined;
  return { kind: "table-function", call, withOrdinality, ...parseRelationAlias(parser, start) };
}

/** Parses what follows the name of a table. `nameParts` are its one to three names. */
export function createTable(parser: SqlParser, nameParts: string[], start: number): TableNode {
  const [name = "", schema, catalog, ...extraParts] = nameParts.toReversed();
  if (extraParts.length > 0) parser.throwSyntaxError();
  return { kind: "table", catalog, schema, name, ...parseRelationAlias(parser, start) };
}

export function parseRelationAlias(parser: SqlParser, start: number): AliasedRelation {
  const alias = parseAlias(parser);
  const columns = alias !== undefined && parser.isAt("(") ? parseIdentifierList(parser) : undefined;
  return { alias, columns, ...parser.getSpanFrom(start) };
}
