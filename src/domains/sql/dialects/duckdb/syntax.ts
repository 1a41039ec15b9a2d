import { createCallNode } from "../../ast/node-factories.js";
import type { ExpressionNode } from "../../ast/nodes.js";
import type { SqlSyntax } from "../../ast/syntax.js";
import { quoteSqlIdentifier } from "../../catalog/sql-tokenizer.js";
import { createParserMethods } from "../../parser/create-syntax.js";
import { NOT_PREFIX, SIGN_PREFIX, type SqlGrammar, type SqlParser } from "../../parser/grammar.js";
import { createWordSet, Lexer, removeQuotes, STANDARD_TOKEN_PATTERNS } from "../../parser/lexer.js";
import { parseLabel } from "../../parser/names.js";
import { duckdbFunctions } from "./functions.js";
import { duckdbTypes } from "./types.js";

const RESERVED_WORDS = createWordSet(`
  all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by case cast check collate
  collation column concurrently constraint create cross default deferrable desc describe distinct do else end except
  false fetch for foreign freeze from full glob group having ilike in initially inner intersect into is isnull join
  lambda lateral leading left like limit natural not notnull null offset on only or order outer overlaps pivot
  pivot_longer pivot_wider placing positional primary qualify references returning right select semi show similar some
  summarize symmetric table tablesample then to trailing true union unique unpack unpivot using variadic verbose when
  where window with`);

export const duckdbGrammar: SqlGrammar = {
  lexer: new Lexer({
    ...STANDARD_TOKEN_PATTERNS,
    string: String.raw`${STANDARD_TOKEN_PATTERNS.string}|\$\$[^]*?\$\$`,
    number: String.raw`0[xX][\da-fA-F]+|(?:\d(?:_?\d)*(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?`,
    symbol: String.raw`->>?|:=|\*\*|//|<<|>>|@>|<@|&&|${STANDARD_TOKEN_PATTERNS.symbol}|==`,
  }),
  decodeString: (text) => (text.startsWith("$") ? text.slice(2, -2) : removeQuotes(text)),
  reservedWords: RESERVED_WORDS,
  operatorLevels: [
    "or",
    "and",
    NOT_PREFIX,
    "is",
    "= == <> != < <= > >=",
    "between in like ilike similar glob",
    "|| & | << >> ~ @> <@ && -> ->>",
    "+ -",
    "* / // %",
    "^ **",
    "at",
    "collate",
    SIGN_PREFIX,
  ],
  operatorAliases: { "==": "=" },
  allowsTrailingComma: true,
  getValueType: (name) => ({ type: duckdbTypes.getColumnType(name) ?? "other" }),
  parsePrimary: parseStructLiteral,
};

export const duckdbSyntax: SqlSyntax = {
  ...createParserMethods(duckdbGrammar, duckdbFunctions),
  repairQuery: () => undefined,
  quoteIdentifier: (name) =>
    /^[A-Za-z_]\w*$/.test(name) && !RESERVED_WORDS.has(name.toLowerCase()) ? name : quoteSqlIdentifier(name),
  normalizeIdentifier: (name) => name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()),
  defaultSchema: "main",
  nullsSortHigh: true,
};

/** `{a: 1}` is `struct_pack(a := 1)`. */
function parseStructLiteral(parser: SqlParser): ExpressionNode | undefined {
  const start = parser.position;
  if (!parser.acceptWords("{")) return undefined;
  const fields = parser.parseList((): ExpressionNode => {
    const fieldStart = parser.position;
    const name = parser.peekToken()?.kind === "string" ? removeQuotes(parser.readToken().text) : parseLabel(parser);
    parser.expectWords(":");
    return { kind: "named-argument", name, operand: parser.parseExpression(), ...parser.getSpanFrom(fieldStart) };
  });
  parser.expectWords("}");
  return createCallNode("struct_pack", fields, parser.getSpanFrom(start));
}
