import type { ExpressionNode, RelationNode } from "../../ast/nodes.js";
import type { SqlSyntax } from "../../ast/syntax.js";
import { parseCall } from "../../parser/calls.js";
import { createParserMethods } from "../../parser/create-syntax.js";
import { NOT_PREFIX, SIGN_PREFIX, type SqlGrammar, type SqlParser } from "../../parser/grammar.js";
import { createWordSet, Lexer, removeQuotes, STANDARD_TOKEN_PATTERNS } from "../../parser/lexer.js";
import { isAtIdentifier, parseAlias } from "../../parser/names.js";
import { createTable } from "../../parser/relations.js";
import { throwUnsupported } from "../duckdb/translation/values.js";
import { decodeEscapes, quoteEscapedString } from "../duckdb/warehouse/string-escapes.js";
import { toColumnType } from "../duckdb/warehouse/warehouse-definition.js";
import { bigqueryFunctions } from "./functions.js";
import { bigqueryWarehouse } from "./translation/warehouse.js";
import { defineWildcardView } from "./wildcard-tables.js";

const RESERVED_WORDS = createWordSet(`
  all and any array as asc assert_rows_modified at between by case cast collate contains create cross cube current
  default define desc distinct else end enum escape except exclude exists extract false fetch following for from full
  group grouping groups hash having if ignore in inner intersect interval into is join lateral left like limit lookup
  merge natural new no not null nulls of on or order outer over partition preceding proto qualify range recursive
  respect right rollup rows select set some struct tablesample then to treat true unbounded union unnest using when
  where window with within`);
const QUOTED_TEXT_PATTERNS = ["'", '"'].flatMap((quote) => [
  String.raw`${quote.repeat(3)}(?:\\[^]|[^\\])*?${quote.repeat(3)}`,
  String.raw`${quote}(?:\\[^]|[^\\${quote}\n])*${quote}`,
]);

export const bigqueryGrammar: SqlGrammar = {
  lexer: new Lexer({
    ...STANDARD_TOKEN_PATTERNS,
    comment: String.raw`${STANDARD_TOKEN_PATTERNS.comment}|#[^\n\r]*`,
    string: `(?:[rR][bB]?|[bB][rR]?)?(?:${QUOTED_TEXT_PATTERNS.join("|")})`,
    quoted: "`[^`\\\\]*`",
  }),
  decodeString(text) {
    const [, prefix, , body = ""] = /^(r?)('''|"""|'|")(.*)\2$/is.exec(text) ?? [];
    return prefix
      ? body
      : decodeEscapes(body, (character) =>
          "\\?\"'`".includes(character) ? character : throwUnsupported(`The escape \\${character}`),
        );
  },
  reservedWords: RESERVED_WORDS,
  operatorLevels: [
    "or",
    "and",
    NOT_PREFIX,
    "= <> != < <= > >= like between in is",
    "at",
    "| ^ &",
    "+ -",
    "* / ||",
    SIGN_PREFIX,
  ],
  isCommaJoin: true,
  allowsTrailingComma: true,
  datePartArguments: Object.fromEntries([
    ["last_day", 1],
    ...["date", "datetime", "timestamp"].flatMap((type) => [
      [`${type}_trunc`, 1],
      [`${type}_diff`, 2],
    ]),
  ]),
  getValueType: (name) => ({ type: toColumnType(bigqueryWarehouse.parseScalarType(name)) ?? "other" }),
  parsePrimary: (parser): ExpressionNode | undefined =>
    parser.isAt("struct") || parser.isAt("as", "struct") ? throwUnsupported("Building a STRUCT") : undefined,
  parseRelation,
};

export const bigquerySyntax: SqlSyntax = {
  ...createParserMethods(bigqueryGrammar, bigqueryFunctions),
  repairQuery: () => undefined,
  quoteIdentifier,
  quoteString: quoteEscapedString,
  formatLocalTime: (timestamp, zone, isInstant) =>
    `DATETIME(${isInstant ? timestamp : `TIMESTAMP(${timestamp})`}, ${zone})`,
  normalizeIdentifier: (name) => name.toLowerCase(),
  defaultSchema: "",
  nullsSortHigh: false,
  aliasesHideColumns: true,
  requiresSetQuantifier: true,
  omitsSchemaInColumns: true,
  defineImplicitView: (name, tables, readColumns) => defineWildcardView(name, tables, readColumns, bigquerySyntax),
};

function quoteIdentifier(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) && !RESERVED_WORDS.has(name.toLowerCase()) ? name : `\`${name}\``;
}

export function formatTableName(parts: string[]): string {
  return quoteIdentifier(parts.join("."));
}

/** One pair of backticks may enclose several parts, and a project's name may have hyphens without them. */
export function parseTableName(parser: SqlParser): string[] {
  if (!isAtIdentifier(parser)) parser.throwSyntaxError();
  let path = "";
  for (let token = parser.peekToken(); token; token = parser.peekToken()) {
    const isAdjacent =
      path === "" || path.endsWith(".") || token.word === "." || token.start === parser.peekToken(-1)?.end;
    const isPart = token.kind === "symbol" ? ".-*".includes(token.word) : token.kind !== "string";
    if (!isAdjacent || !isPart || (token.kind === "word" && parser.peekToken(-1)?.kind === "quoted" && path !== ""))
      break;
    path += token.kind === "quoted" ? removeQuotes(token.text) : token.text;
    parser.index++;
  }
  return path.split(".");
}

/** The `columns` of an UNNEST with an offset are its alias and that of the offset. */
function parseRelation(parser: SqlParser): RelationNode | undefined {
  const start = parser.position;
  if (isAtIdentifier(parser) && parser.peekWord(1) !== "(") return createTable(parser, parseTableName(parser), start);
  if (!parser.acceptWords("unnest")) return undefined;
  const [call, alias] = [parseCall(parser, "unnest", start), parseAlias(parser)];
  const withOrdinality = parser.acceptWords("with", "offset") || undefined;
  const columns = withOrdinality && [alias ?? "", parseAlias(parser) ?? "offset"];
  return { kind: "table-function", call, alias, withOrdinality, columns, ...parser.getSpanFrom(start) };
}
