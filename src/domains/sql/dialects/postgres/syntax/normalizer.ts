import { type PostgresToken, tokenizePostgresSql } from "./tokenizer.js";

/**
 * Unreserved keywords that are also converted to upper case. The others, such as NAME and YEAR, are more often used as
 * identifiers.
 */
const UPPERCASE_KEYWORDS = new Set(["by", "between", "exists", "over", "partition", "recursive", "nulls"]);

/**
 * Removes comments, outer semicolons and redundant spaces. Keeps line breaks and indentation, to preserve the author's
 * layout.
 */
export function normalizeSql(sql: string): string {
  let tokens: PostgresToken[];
  try {
    tokens = sql.includes("\0") ? [] : tokenizePostgresSql(sql);
  } catch {
    tokens = [];
  }
  // Text that cannot be tokenized is left for `parseQuery` to reject.
  if (tokens.length === 0) return sql.trim();
  const trimmedTokens = tokens.slice(
    tokens.findIndex(({ word }) => word !== ";"),
    tokens.findLastIndex(({ word }) => word !== ";") + 1,
  );
  return trimmedTokens
    .map((token, index) => getWhitespaceBefore(token, trimmedTokens[index - 1], sql) + normalizeKeywordCase(token))
    .join("");
}

function normalizeKeywordCase({ kind, word, text }: PostgresToken): string {
  return kind === "reserved" || UPPERCASE_KEYWORDS.has(word) ? text.toUpperCase() : text;
}

function getWhitespaceBefore(token: PostgresToken, previous: PostgresToken | undefined, sql: string): string {
  if (!previous || previous.end === token.start) return "";
  const indent = /\n[ \t]*$/.exec(sql.slice(previous.end, token.start))?.[0];
  // PostgreSQL concatenates two string literals that are separated only by a line break.
  if (indent && !(previous.kind === "string" && token.kind === "string")) return indent;
  const shouldOmitSpace = previous.word === "(" || token.word === ")" || token.word === ",";
  return shouldOmitSpace ? "" : " ";
}
