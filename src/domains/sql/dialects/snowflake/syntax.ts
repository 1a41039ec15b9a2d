import { createLiteralNode } from "../../ast/node-factories.js";
import type { ExpressionNode, RelationNode } from "../../ast/nodes.js";
import type { SqlSyntax } from "../../ast/syntax.js";
import { quoteSqlIdentifier } from "../../catalog/sql-tokenizer.js";
import { createParserMethods } from "../../parser/create-syntax.js";
import { NOT_PREFIX, SIGN_PREFIX, type SqlGrammar, type SqlParser } from "../../parser/grammar.js";
import { createWordSet, Lexer, removeQuotes, STANDARD_TOKEN_PATTERNS } from "../../parser/lexer.js";
import { parseRelationAlias } from "../../parser/relations.js";
import { throwUnsupported } from "../duckdb/translation/values.js";
import { decodeEscapes, quoteEscapedString } from "../duckdb/warehouse/string-escapes.js";
import { toColumnType } from "../duckdb/warehouse/warehouse-definition.js";
import { snowflakeFunctions } from "./functions.js";
import { snowflakeWarehouse } from "./translation/warehouse.js";

const RESERVED_WORDS = createWordSet(`
  all alter and any as between by case cast check column connect constraint create cross current current_date
  current_time current_timestamp current_user delete distinct drop else exists false following for from full grant group
  having ilike in increment inner insert intersect into is join lateral left like localtime localtimestamp minus natural
  not null of on or order qualify regexp revoke right rlike row rows sample select set some start table tablesample then
  to trigger true try_cast union unique update using values when whenever where with`);

export const snowflakeGrammar: SqlGrammar = {
  lexer: new Lexer({
    ...STANDARD_TOKEN_PATTERNS,
    comment: String.raw`${STANDARD_TOKEN_PATTERNS.comment}|//[^\n\r]*`,
    string: String.raw`(?:'(?:\\[^]|[^\\'])*')+|\$\$[^]*?\$\$`,
  }),
  decodeString(text) {
    if (text.startsWith("$")) return text.slice(2, -2);
    const body = text.slice(1, -1).replace(/\\.|''/gs, (match) => (match === "''" ? "'" : match));
    return decodeEscapes(body, (character) => (character === "0" ? "\0" : character));
  },
  foldIdentifier: (text) => text.toUpperCase(),
  reservedWords: RESERVED_WORDS,
  operatorLevels: [
    "or",
    "and",
    NOT_PREFIX,
    "= <> != < <= > >= like ilike rlike regexp between in is",
    "+ - ||",
    "* / %",
    "collate",
    SIGN_PREFIX,
  ],
  operatorAliases: { rlike: "regexp" },
  isCommaJoin: true,
  allowsTrailingComma: true,
  datePartArguments: {
    dateadd: 0,
    timestampadd: 0,
    datediff: 0,
    timestampdiff: 0,
    date_trunc: 0,
    date_part: 0,
    last_day: 1,
  },
  getValueType: (name, modifiers) => ({
    type:
      toColumnType(snowflakeWarehouse.parseScalarType(modifiers.length > 0 ? `${name}(${modifiers})` : name)) ??
      "other",
  }),
  parsePrimary: (parser): undefined =>
    parser.isAt("top") && parser.peekToken(1)?.kind === "number"
      ? throwUnsupported("TOP, in place of LIMIT,")
      : undefined,
  parsePostfix: parsePathStep,
  parseRelation: parseTableCall,
};

export const snowflakeSyntax: SqlSyntax = {
  ...createParserMethods(snowflakeGrammar, snowflakeFunctions),
  repairQuery: () => undefined,
  quoteIdentifier: (name) =>
    /^[A-Z_][A-Z\d_$]*$/.test(name) && !RESERVED_WORDS.has(name.toLowerCase()) ? name : quoteSqlIdentifier(name),
  quoteString: quoteEscapedString,
  formatLocalTime: (timestamp, zone, isInstant) =>
    isInstant
      ? `CONVERT_TIMEZONE(${zone}, ${timestamp})::TIMESTAMP_NTZ`
      : `CONVERT_TIMEZONE('UTC', ${zone}, ${timestamp})`,
  // The parser has put unquoted identifiers in upper case, and quoted ones are case-sensitive.
  normalizeIdentifier: (name) => name,
  defaultSchema: "PUBLIC",
  nullsSortHigh: true,
  omitsSchemaInColumns: true,
};

/** Parses one step of `document:key.key[0]`. A key keeps its letter case. */
function parsePathStep(parser: SqlParser, operand: ExpressionNode, start: number): ExpressionNode | undefined {
  let path: ExpressionNode;
  if (parser.acceptWords("[")) {
    path = parser.parseExpression();
    parser.expectWords("]");
  } else if (parser.acceptWords(":") || (operand.kind === "json-access" && parser.acceptWords("."))) {
    const kind = parser.peekToken()?.kind;
    const token = kind === "word" || kind === "quoted" ? parser.readToken() : parser.throwSyntaxError();
    path = createLiteralNode(kind === "quoted" ? removeQuotes(token.text) : token.text, token);
  } else return undefined;
  return { kind: "json-access", operand, path, pathFormat: "key", result: "json", ...parser.getSpanFrom(start) };
}

/** Parses `TABLE(FLATTEN(...))`. */
function parseTableCall(parser: SqlParser): RelationNode | undefined {
  const start = parser.position;
  if (!parser.acceptWords("table")) return undefined;
  const call = parser.parseParenthesized(() => parser.parseExpression());
  return call.kind === "call"
    ? { kind: "table-function", call, ...parseRelationAlias(parser, start) }
    : parser.throwSyntaxError();
}
