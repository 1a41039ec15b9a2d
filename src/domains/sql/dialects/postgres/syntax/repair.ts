import type { QueryNode } from "../../../ast/nodes.js";
import { buildSubqueryAliasEdits } from "../../../ast/syntax.js";
import { applyTextEdits, createReplacementEdit } from "../../../ast/text-edits.js";
import { tokenizePostgresSql } from "./tokenizer.js";

export const MISSING_ALIAS_ERROR = "A subquery in FROM needs an alias before PostgreSQL 16.";
const UNKNOWN_NAME_ERROR = /^(?:no such table: (.+)|(?:column|relation) "?(.+?)"? does not exist)$/s;

export function repairQuery(
  sql: string,
  errorMessage: string,
  parseQuery: (sql: string) => QueryNode,
): string | undefined {
  if (errorMessage === MISSING_ALIAS_ERROR) {
    const edits = buildSubqueryAliasEdits(parseQuery(sql));
    return edits.length > 0 ? applyTextEdits(sql, edits) : undefined;
  }
  const [, tableName, otherName] = UNKNOWN_NAME_ERROR.exec(errorMessage) ?? [];
  const unknownName = (tableName ?? otherName)?.split(".").at(-1);
  return unknownName === undefined ? undefined : quoteMixedCaseName(sql, unknownName);
}

/**
 * Quotes the identifiers that fold to `unknownName`. Models write `CustomerId` for a column created as `"CustomerId"`,
 * and PostgreSQL folds that to lower case.
 */
function quoteMixedCaseName(sql: string, unknownName: string): string | undefined {
  const edits = tokenizePostgresSql(sql)
    .filter(({ kind, text }) => kind !== "reserved" && text !== unknownName && text.toLowerCase() === unknownName)
    .map((token) => createReplacementEdit(token, `"${token.text}"`));
  return edits.length > 0 ? applyTextEdits(sql, edits) : undefined;
}
