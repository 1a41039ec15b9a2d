import { type SqlToken, unquoteToken } from "../../../catalog/sql-tokenizer.js";
import { decodeMysqlString, quoteMysqlString } from "../literals.js";

const END = "(?![^])";
const getStringPattern = (quote: string): string =>
  String.raw`(?:${quote}[^${quote}\\]*(?:\\[^][^${quote}\\]*)*(?:${quote}|\\?${END}))+`;

/** These also match an element that is unterminated at the end of the text. */
export const SCRIPT_PATTERNS = {
  comment: String.raw`(?:#|--(?!\S))[^\n]*|/\*[^]*?(?:\*/|${END})`,
  string: `${getStringPattern("'")}|${getStringPattern('"')}`,
  quoted: `(?:\`[^\`]*(?:\`|${END}))+`,
};
const WORD_CHARACTER = String.raw`[\w$\u0080-\uffff]`;
/** The server runs what is between `/*!50001` and its end. An introducer such as `_utf8mb4` is dropped too. */
const IGNORED_PATTERN = String.raw`/\*!\d*|\*/(?!\*)|${SCRIPT_PATTERNS.comment}|(?:_(?:utf8\w*|latin1|ascii|binary)\s*|N)(?=')`;
const TOKEN_KINDS = ["comment", "string", "quoted", "number", "word", "symbol"] as const;
const TOKEN_PATTERN = new RegExp(
  [
    IGNORED_PATTERN,
    SCRIPT_PATTERNS.string,
    SCRIPT_PATTERNS.quoted,
    String.raw`0x[\da-f]+|x'[\da-f]*'|b'[01]*'|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?!${WORD_CHARACTER})`,
    `${WORD_CHARACTER}+`,
    String.raw`\S`,
  ]
    .map((pattern) => `(${pattern})`)
    .join("|"),
  "gi",
);

/** Yields the tokens of one statement of a script, without comments. */
export function* tokenizeMysqlStatement(sql: string): Generator<SqlToken> {
  // `matchAll` would copy the pattern on every call.
  for (let offset = 0; ;) {
    TOKEN_PATTERN.lastIndex = offset;
    const match = TOKEN_PATTERN.exec(sql);
    if (!match) return;
    offset = TOKEN_PATTERN.lastIndex;
    const [text, kind = "symbol"] = [match[0], TOKEN_KINDS[match.indexOf(match[0], 1) - 1]];
    if (kind !== "comment")
      yield {
        kind,
        text,
        upperCaseText: kind === "word" || kind === "symbol" ? text.toUpperCase() : "",
        start: match.index,
      };
  }
}

/** Returns a name without its quotes, or the value of a string. */
export function getTokenValue(token: SqlToken | undefined): string {
  if (!token) return "";
  return token.kind === "string" ? decodeMysqlString(token.text) : unquoteToken(token);
}

/** Returns the SQL of `tokens`, on one line and with canonical strings. */
export function formatTokens(tokens: SqlToken[]): string {
  return tokens
    .map((token, index) => {
      const previous = tokens[index - 1];
      const hasGap = previous && previous.start + previous.text.length < token.start;
      return (hasGap ? " " : "") + (token.kind === "string" ? quoteMysqlString(getTokenValue(token)) : token.text);
    })
    .join("");
}
