import { type SelectStmt, scanSync } from "libpg-query";
import { LRUCache } from "lru-cache";
import { UserError } from "../../../../../errors.js";
import type { QueryNode } from "../../../ast/nodes.js";
import { parseAsSelectItem, type SqlSyntax } from "../../../ast/syntax.js";
import { quoteSqlIdentifier } from "../../../catalog/sql-tokenizer.js";
import { PostgresAstBuilder } from "./ast-builder.js";
import { normalizeSql } from "./normalizer.js";
import { getNodeBody, parseStatements } from "./parser.js";
import { repairQuery } from "./repair.js";
import { memoizeByQueryText, PostgresTokenList } from "./tokenizer.js";

const identifierCache = new LRUCache<string, string>({
  max: 1_000,
  memoMethod: (name) => (isBareIdentifier(name) ? name : quoteSqlIdentifier(name)),
});

export const postgresSyntax: SqlSyntax = {
  normalizeSql,
  parseQuery,
  parseExpression: (sql) => parseAsSelectItem(sql, parseQuery),
  tokenize: (sql) => new PostgresTokenList(sql),
  repairQuery: (sql, errorMessage) => repairQuery(sql, errorMessage, parseQuery),
  quoteIdentifier: (name) => identifierCache.memo(name),
  // The parser has already lower-cased unquoted identifiers, and quoted identifiers are case-sensitive.
  normalizeIdentifier: (name) => name,
  defaultSchema: "public",
  nullsSortHigh: true,
};

function parseQuery(sql: string): QueryNode {
  const select = parseSelect(sql);
  return new PostgresAstBuilder(new PostgresTokenList(sql)).buildQuery(select);
}

export const parseSelect = memoizeByQueryText(parseSingleSelect);

function parseSingleSelect(sql: string): SelectStmt {
  const [statement, ...extraStatements] = parseStatements(sql);
  if (!statement) throw new UserError("The query is empty.");
  if (extraStatements.length > 0)
    throw new UserError(`Only one statement is allowed, and this has ${extraStatements.length + 1}.`);
  const select = getNodeBody(statement, "SelectStmt");
  if (!select) throw new UserError("Only a SELECT is allowed.");
  return select;
}

/** Whether `name` can be written without quotes, by the same rule as PostgreSQL's `quote_ident`. */
function isBareIdentifier(name: string): boolean {
  return /^[a-z_][a-z\d_]*$/.test(name) && /^(NO|UNRESERVED)_/.test(scanSync(name).tokens[0]?.keywordName ?? "");
}
