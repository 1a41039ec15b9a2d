// Reads what DuckDB reports only in the text of a CREATE TABLE statement, which it prints in one form.
import {
  findClosingParenthesis,
  getNonCommentTokens,
  isKeywordToken,
  type SqlToken,
  splitTokens,
  unquoteToken,
} from "../../../catalog/sql-tokenizer.js";
import { findNameAfterTokenPattern } from "../../../catalog/token-patterns.js";

/** Returns the tokens of each column's definition, by the column's name. */
export function splitColumnDefinitions(ddl: string): Map<string, SqlToken[]> {
  const tokens = getNonCommentTokens(ddl);
  const openIndex = tokens.findIndex(({ text }) => text === "(");
  const definitions = splitTokens(
    tokens.slice(openIndex + 1, findClosingParenthesis(tokens, openIndex)),
    ({ text }) => text === ",",
  );
  return new Map(definitions.toReversed().map(([name, ...rest]) => [name ? unquoteToken(name) : "", rest]));
}

export function findGeneratedExpression(ddl: string, column: string): string | undefined {
  const tokens = splitColumnDefinitions(ddl).get(column) ?? [];
  const openIndex = tokens.findIndex((token) => isKeywordToken(token, "ALWAYS")) + 2;
  const [open, close] = [tokens[openIndex], tokens[findClosingParenthesis(tokens, openIndex)]];
  return open && close && ddl.slice(open.start, close.start + 1);
}

/** Returns a name such as "nocase" or "nocase.noaccent". */
export function findCollation(definition: SqlToken[] = []): string | undefined {
  const [, tokens] = splitTokens(definition, (token) => isKeywordToken(token, "COLLATE"));
  return tokens && findNameAfterTokenPattern(tokens, "^")?.map(unquoteToken).join(".").toLowerCase();
}
