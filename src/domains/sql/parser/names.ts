import type { TypeName } from "../ast/nodes.js";
import type { SqlParser } from "./grammar.js";
import { createWordSet, removeQuotes } from "./lexer.js";

/** These start a clause or a join in some dialect, so they are aliases only after AS. */
const CLAUSE_WORDS = createWordSet(`
  from where group having window qualify order limit offset fetch for into union intersect except minus on using join
  inner left right full cross natural asof semi anti positional straight_join pivot unpivot tablesample sample
  match_recognize with`);
const TYPE_SUFFIXES = [
  ["precision"],
  ["varying"],
  ["with", "time", "zone"],
  ["with", "local", "time", "zone"],
  ["without", "time", "zone"],
];

export function isAtIdentifier(parser: SqlParser): boolean {
  const token = parser.peekToken();
  return token?.kind === "quoted" || (token?.kind === "word" && !parser.grammar.reservedWords.has(token.word));
}

export function parseIdentifier(parser: SqlParser): string {
  return isAtIdentifier(parser) ? parseLabel(parser) : parser.throwSyntaxError();
}

/** Parses a name at a position where reserved words are allowed too. */
export function parseLabel(parser: SqlParser): string {
  const kind = parser.peekToken()?.kind;
  if (kind !== "quoted" && kind !== "word") parser.throwSyntaxError();
  const { text } = parser.readToken();
  return kind === "quoted" ? removeQuotes(text) : (parser.grammar.foldIdentifier?.(text) ?? text);
}

export function parseIdentifierList(parser: SqlParser): string[] {
  return parser.parseParenthesized(() => parser.parseList(() => parseIdentifier(parser)));
}

export function parseDottedName(parser: SqlParser): string[] {
  const parts = [parseIdentifier(parser)];
  while (parser.acceptWords(".")) parts.push(parseLabel(parser));
  return parts;
}

export function parseAlias(parser: SqlParser): string | undefined {
  if (parser.acceptWords("as"))
    return parser.peekToken()?.kind === "string"
      ? parser.grammar.decodeString(parser.readToken().text)
      : parseLabel(parser);
  return isAtIdentifier(parser) && !CLAUSE_WORDS.has(parser.peekWord()) ? parseIdentifier(parser) : undefined;
}

/** The `name` of a type with members, such as `STRUCT(a INT)` or `ARRAY<DATE>`, is its whole text. */
export function parseTypeName(parser: SqlParser): TypeName {
  const start = parser.position;
  let name = parseLabel(parser).toLowerCase();
  const modifiers: TypeName["modifiers"] = [];
  const parseSuffix = (): void => {
    const suffix = TYPE_SUFFIXES.find((words) => parser.acceptWords(...words));
    if (suffix) name += ` ${suffix.join(" ")}`;
  };
  const getText = (): string => parser.sql.slice(start, parser.getSpanFrom(start).end);
  parseSuffix();
  if (parser.isAt("(") && parser.peekToken(1)?.kind === "number") {
    modifiers.push(...parser.parseParenthesized(() => parser.parseList(() => Number(parser.readToken().text))));
    parseSuffix();
  } else if (parser.isAt("(")) {
    parser.index = parser.tokenList.getClosingIndex(parser.index) + 1;
    name = getText();
  } else if (parser.isAt("<") && ["array", "struct", "range"].includes(name)) {
    skipAngleBrackets(parser);
    name = getText();
  }
  let dimensionCount = 0;
  for (; parser.acceptWords("[", "]"); dimensionCount++) if (dimensionCount > 0) name += "[]";
  const valueType = parser.grammar.getValueType(name, modifiers) ?? { type: "other" };
  return { name, modifiers, ...valueType, ...(dimensionCount > 0 && { array: true }) };
}

function skipAngleBrackets(parser: SqlParser): void {
  let depth = 0;
  do {
    const { word } = parser.readToken();
    depth += Number(word === "<") - Number(word === ">");
  } while (depth > 0);
}
