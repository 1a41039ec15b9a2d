import { LRUCache } from "lru-cache";
import { parse, type Select, tokenize, tokenName } from "sqlite3-parser";
import { UserError } from "../../../../../errors.js";
import type { QueryNode } from "../../../ast/nodes.js";
import { parseAsSelectItem, type SqlSyntax } from "../../../ast/syntax.js";
import { quoteSqlIdentifier } from "../../../catalog/sql-tokenizer.js";
import { SqliteAstBuilder } from "./ast-builder.js";
import { normalizeSql } from "./normalizer.js";
import { repairQuery } from "./repair.js";
import { createTokenList } from "./tokenizer.js";

const identifierCache = new LRUCache<string, string>({
  max: 10_000,
  memoMethod: (name) => (isBareIdentifier(name) ? name : quoteSqlIdentifier(name)),
});

export const sqliteSyntax: SqlSyntax = {
  defaultSchema: "main",
  nullsSortHigh: false,
  normalizeSql,
  parseQuery,
  parseExpression: (sql) => parseAsSelectItem(sql, parseQuery),
  tokenize: createTokenList,
  repairQuery: (sql, errorMessage) => repairQuery(sql, errorMessage, parseQuery),
  quoteIdentifier: (name) => identifierCache.memo(name),
  // SQLite folds the case of ASCII letters only.
  normalizeIdentifier: (name) =>
    /^[ -~]*$/.test(name) ? name.toLowerCase() : name.replace(/[A-Z]/g, (letter) => letter.toLowerCase()),
};

function parseQuery(sql: string): QueryNode {
  return new SqliteAstBuilder(sql).buildQuery(parseSelect(sql));
}

function parseSelect(sql: string): Select {
  // SQLite stops reading at a NUL, so it would execute a different query from the one that was parsed.
  if (sql.includes("\0")) throw new UserError("The query holds a NUL character.");
  const parsed = parse(sql);
  if (parsed.status !== "ok") throw new UserError(`Not valid SQL: ${parsed.errors[0]?.message}`);
  const [statement, ...extraStatements] = parsed.root.cmds;
  if (!statement) throw new UserError("The query is empty.");
  if (extraStatements.length > 0)
    throw new UserError(`Only one statement is allowed, and this has ${extraStatements.length + 1}.`);
  if (statement.type !== "SelectStmt") throw new UserError("Only a SELECT is allowed.");
  return statement.body;
}

/** Whether `name` can be written without quotes. */
function isBareIdentifier(name: string): boolean {
  if (!/^[A-Za-z_]\w*$/.test(name) || /^(true|false)$/i.test(name)) return false;
  const [token] = tokenize(name);
  return token !== undefined && tokenName(token.type) === "ID";
}
