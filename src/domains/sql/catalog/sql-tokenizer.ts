import { getAt } from "../../../collections.js";
import { applyTextEdits, createReplacementEdit } from "../ast/text-edits.js";

/**
 * A token of a minimal SQL lexer, sufficient to find statements, clauses and literals in a schema. Queries use a full
 * parser.
 */
export interface SqlToken {
  kind: "comment" | "string" | "quoted" | "number" | "word" | "symbol";
  text: string;
  /** For comparing with keywords. A string has none, since it can be long. */
  upperCaseText: string;
  start: number;
}

/** The patterns for comments, strings and quoted names also match one that is unterminated at the end of the text. */
export const COMMENT_PATTERN = String.raw`--[^\n]*|/\*[^]*?(?:\*/|$)`;
export const STRING_PATTERN = "(?:'[^']*(?:'|$))+";
export const QUOTED_NAME_PATTERN = '(?:"[^"]*(?:"|$))+|(?:`[^`]*(?:`|$))+';
const NUMBER_PATTERN = String.raw`(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`;
const WORD_PATTERN = String.raw`[\w$\u0080-\uffff]+`;
// Square brackets quote a name in SQLite, but in PostgreSQL they follow ARRAY or form an empty pair after a type.
const BRACKETED_NAME_PATTERN = String.raw`(?<!ARRAY)\[[^\]]+\]`;

const TOKEN_KINDS = ["comment", "string", "quoted", "number", "word", "symbol"] as const;
const TOKEN_PATTERN = new RegExp(
  [
    COMMENT_PATTERN,
    STRING_PATTERN,
    `${QUOTED_NAME_PATTERN}|${BRACKETED_NAME_PATTERN}`,
    NUMBER_PATTERN,
    WORD_PATTERN,
    String.raw`::|[<>=!]=|<>|\S`,
  ]
    .map((pattern) => `(${pattern})`)
    .join("|"),
  "g",
);

export function* tokenizeSql(sql: string): Generator<SqlToken> {
  for (let offset = 0; ;) {
    TOKEN_PATTERN.lastIndex = offset;
    const match = TOKEN_PATTERN.exec(sql);
    if (!match) return;
    offset = TOKEN_PATTERN.lastIndex;
    const [text, kind] = [match[0], getAt(TOKEN_KINDS, match.indexOf(match[0], 1) - 1)];
    yield { kind, text, upperCaseText: kind === "string" ? "" : text.toUpperCase(), start: match.index };
  }
}

/** Returns the first `maxCount` tokens of `sql` that are not comments. */
export function getNonCommentTokens(sql: string, maxCount: number = Number.POSITIVE_INFINITY): SqlToken[] {
  const tokens: SqlToken[] = [];
  for (const token of tokenizeSql(sql)) if (token.kind !== "comment" && tokens.push(token) >= maxCount) break;
  return tokens;
}

/** Replaces each token for which `getReplacement` returns a string, and keeps the rest of `sql` as it is. */
export function replaceTokens(
  sql: string,
  getReplacement: (token: SqlToken, index: number, tokens: SqlToken[]) => string | undefined,
): string {
  const edits = getNonCommentTokens(sql).flatMap((token, index, tokens) => {
    const text = getReplacement(token, index, tokens);
    return text === undefined
      ? []
      : createReplacementEdit({ start: token.start, end: token.start + token.text.length }, text);
  });
  return applyTextEdits(sql, edits);
}

/** Returns the text of a name or string without its quotes and escapes. */
export function unquoteToken({ kind, text }: SqlToken): string {
  if (kind !== "string" && kind !== "quoted") return text;
  const quote = text.charAt(0);
  return quote === "[" ? text.slice(1, -1) : text.slice(1, -1).replaceAll(quote + quote, quote);
}

export function isKeywordToken(token: SqlToken | undefined, keyword: string): boolean {
  return token?.upperCaseText === keyword;
}

/** Returns the index of the parenthesis that closes the one at `openIndex`, or `tokens.length` if there is none. */
export function findClosingParenthesis(tokens: SqlToken[], openIndex: number): number {
  let depth = 0;
  for (let index = openIndex; index < tokens.length; index++) {
    if (tokens[index]?.text === "(") depth++;
    else if (tokens[index]?.text === ")" && --depth === 0) return index;
  }
  return tokens.length;
}

/** Splits `tokens` at each separator outside parentheses. */
export function splitTokens(
  tokens: SqlToken[],
  isSeparator: (token: SqlToken, part: SqlToken[]) => boolean,
): SqlToken[][] {
  let part: SqlToken[] = [];
  const parts = [part];
  let depth = 0;
  for (const token of tokens) {
    if (token.text === "(") depth++;
    else if (token.text === ")") depth--;
    if (depth === 0 && isSeparator(token, part)) {
      part = [];
      parts.push(part);
    } else {
      part.push(token);
    }
  }
  return parts;
}

/** Returns the numbers in a declared type: 6 and 2 for `numeric(6, 2)`. */
export function getTypeModifiers(declaredType: string): number[] {
  return getNonCommentTokens(declaredType).flatMap(({ kind, text }, index, tokens) =>
    kind === "number" ? Number(text) * (tokens[index - 1]?.text === "-" ? -1 : 1) : [],
  );
}

export function quoteSqlIdentifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function quoteSqlString(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}
