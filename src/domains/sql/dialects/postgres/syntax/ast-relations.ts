import type { Alias, JoinExpr, Node, RangeFunction } from "libpg-query";
import { getAt } from "../../../../../collections.js";
import { UserError } from "../../../../../errors.js";
import type { AliasedRelation, FromNode, JoinNode, Span, TableFunctionNode } from "../../../ast/nodes.js";
import { buildTypeName } from "./ast-types.js";
import type { PostgresBuildContext } from "./build-context.js";
import { getNodeBody, getStringNodeValues, toTaggedNode } from "./parser.js";
import type { PostgresTokenList } from "./tokenizer.js";

const OUTER_JOINS: Record<string, JoinNode["type"]> = { JOIN_LEFT: "left", JOIN_RIGHT: "right", JOIN_FULL: "full" };

/** Combines the comma-separated `nodes`. PostgreSQL gives a comma a lower precedence than JOIN. */
export function buildFromClause(nodes: Node[], builder: PostgresBuildContext): FromNode {
  const right = buildFromNode(getAt(nodes, nodes.length - 1), builder);
  if (nodes.length === 1) return right;
  const left = builder.runNested(() => buildFromClause(nodes.slice(0, -1), builder));
  return {
    kind: "join",
    ...builder.tokens.getSpan(left, right),
    type: "comma",
    left,
    right,
    natural: false,
    using: [],
  };
}

function buildFromNode(node: Node, builder: PostgresBuildContext): FromNode {
  const { tokens } = builder;
  const { type, body } = toTaggedNode(node);
  switch (type) {
    case "JoinExpr":
      return builder.runNested(() => buildJoin(body, builder));
    case "RangeVar": {
      const nameIndex = tokens.getNodeIndex(body);
      const lastIndex = tokens.skipWords(tokens.findNameEnd(nameIndex) + 1, ["*"]) - 1;
      const only = !body.inh;
      const span = tokens.getSpan(only ? tokens.findPrevious(nameIndex, "only") : nameIndex, lastIndex);
      const { schemaname: schema, relname: name = "" } = body;
      return { kind: "table", ...buildAliasedRelation(span, body.alias, tokens), schema, name, only };
    }
    case "RangeSubselect": {
      const query = builder.buildQuery(getNodeBody(body.subquery, "SelectStmt"));
      const { lateral = false } = body;
      const span = extendSpanOverLateral(tokens.includeParentheses(query), lateral, tokens);
      return { kind: "derived-table", ...buildAliasedRelation(span, body.alias, tokens), query, lateral };
    }
    case "RangeFunction":
      return buildTableFunction(body, builder);
    case "RangeTableSample":
      throw new UserError("TABLESAMPLE is not allowed, because its rows are a matter of chance.");
    default:
      throw new UserError("XMLTABLE and JSON_TABLE are not supported.");
  }
}

function buildJoin(node: JoinExpr, builder: PostgresBuildContext): JoinNode {
  if (node.alias || node.join_using_alias)
    throw new UserError("A join with an alias of its own is not supported. Use a subquery.");
  const { tokens } = builder;
  const [left, right] = [buildFromNode(node.larg as Node, builder), buildFromNode(node.rarg as Node, builder)];
  const { jointype = "JOIN_INNER", isNatural: natural = false, quals, usingClause } = node;
  const on = quals && builder.buildExpression(quals);
  const usingListIndex = usingClause && tokens.getLastIndex(tokens.includeParentheses(right)) + 2;
  return {
    kind: "join",
    ...tokens.getSpan(left, right, on, usingListIndex),
    type: OUTER_JOINS[jointype] ?? (natural || quals || usingClause ? "inner" : "cross"),
    left,
    right,
    natural,
    on,
    using: getStringNodeValues(usingClause),
  };
}

function buildTableFunction(node: RangeFunction, builder: PostgresBuildContext): TableFunctionNode {
  if (node.is_rowsfrom) throw new UserError("ROWS FROM is not supported.");
  const { tokens } = builder;
  const call = getAt(builder.buildExpressions(node.functions), 0);
  const callSpan = tokens.getSpan(call, tokens.getLastIndex(call) + (node.ordinality ? 2 : 0));
  const relation = buildAliasedRelation(extendSpanOverLateral(callSpan, node.lateral, tokens), node.alias, tokens);
  const definitions = node.coldeflist?.map((definition) => getNodeBody(definition, "ColumnDef") ?? {});
  return {
    kind: "table-function",
    ...relation,
    ...tokens.getSpan(relation, definitions?.[0] && tokens.getNodeIndex(definitions[0]) - 1),
    call,
    withOrdinality: node.ordinality,
    columns: definitions?.map(({ colname = "" }) => colname) ?? relation.columns,
    columnTypes: definitions?.map(({ typeName = {} }) => buildTypeName(typeName, builder)),
  };
}

function extendSpanOverLateral(span: Span, lateral: boolean | undefined, tokens: PostgresTokenList): Span {
  return lateral ? tokens.getSpan(tokens.getFirstIndex(span) - 1, span) : span;
}

function buildAliasedRelation(span: Span, alias: Alias | undefined, tokens: PostgresTokenList): AliasedRelation {
  if (!alias) return span;
  const nextIndex = tokens.getLastIndex(span) + 1;
  const aliasIndex = nextIndex + (tokens.getWord(nextIndex) === "as" ? 1 : 0);
  return {
    ...tokens.getSpan(span, tokens.getWord(aliasIndex + 1) === "(" ? aliasIndex + 1 : aliasIndex),
    alias: alias.aliasname,
    columns: alias.colnames && getStringNodeValues(alias.colnames),
  };
}
