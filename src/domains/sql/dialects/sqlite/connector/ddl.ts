import type { Database } from "better-sqlite3";
import { getErrorMessage } from "../../../../../errors.js";
import type { ColumnSchema, ColumnType } from "../../../catalog/catalog.js";
import {
  findClosingParenthesis,
  getNonCommentTokens,
  getTypeModifiers,
  isKeywordToken,
  quoteSqlString,
  replaceTokens,
  type SqlToken,
  splitTokens,
  tokenizeSql,
  unquoteToken,
} from "../../../catalog/sql-tokenizer.js";
import { startsWithTokens } from "../../../catalog/token-patterns.js";
import { sqliteTypes } from "../types.js";

// Parses the metadata that SQLite keeps only in the text of a CREATE statement, and repairs statements that this SQLite
// build rejects.

export function parseDeclaredType(declaredType: string): { type: ColumnType; length?: number } {
  const type = sqliteTypes.getColumnType(declaredType) ?? "other";
  const [length] = type === "text" ? getTypeModifiers(declaredType) : [];
  return { type, length: length || undefined };
}

/** Replaces an application's own collation. SQLite reads it as BINARY, and the quotes tell it from a declared one. */
const COLLATION_SUBSTITUTE = "'BINARY'";

export interface ParsedTableDdl {
  description?: string;
  checks: string[];
  /** In column order. */
  columns: Pick<ColumnSchema, "collation" | "hasUnknownCollation" | "description">[];
}

export function parseTableDdl(ddl: string): ParsedTableDdl {
  const allTokens = [...tokenizeSql(ddl)];
  const tokens = allTokens.filter((token) => token.kind !== "comment");
  const openParenIndex = tokens.findIndex((token) => token.text === "(");
  const definitions = splitTokens(
    tokens.slice(openParenIndex + 1, findClosingParenthesis(tokens, openParenIndex)),
    (token) => token.text === ",",
  );
  const checks = tokens.flatMap((token, index) => {
    if (!isKeywordToken(token, "CHECK") || tokens[index + 1]?.text !== "(") return [];
    return ddl.slice(tokens[index + 2]?.start, tokens[findClosingParenthesis(tokens, index + 1)]?.start).trim();
  });
  // A comment describes the column on the same line or, if it is on a line of its own, the next column.
  const descriptions = new Map<number, string>();
  for (const { kind, text, start } of allTokens) {
    if (kind !== "comment") continue;
    const isOnOwnLine = ddl.slice(ddl.lastIndexOf("\n", start) + 1, start).trim() === "";
    const columnIndex =
      definitions.findLastIndex(([firstToken]) => firstToken && firstToken.start < start) + Number(isOnOwnLine);
    descriptions.set(columnIndex, text.replace(/^--+|^\/\*+|\*+\/$/g, "").trim());
  }
  const columns = definitions.map((definition, index) => ({
    ...parseCollation(definition),
    description: descriptions.get(index),
  }));
  return { description: descriptions.get(-1), checks, columns };
}

function parseCollation(definition: SqlToken[]): Pick<ColumnSchema, "collation" | "hasUnknownCollation"> {
  const name = splitTokens(definition, (token) => isKeywordToken(token, "COLLATE"))[1]?.[0];
  if (name?.text === COLLATION_SUBSTITUTE) return { hasUnknownCollation: true };
  const collation = name && unquoteToken(name).toLowerCase();
  return { collation: collation === "binary" ? undefined : collation };
}

export function extractViewQuery(viewDdl: string): string {
  return viewDdl.slice(splitTokens([...tokenizeSql(viewDdl)], (token) => isKeywordToken(token, "AS"))[1]?.[0]?.start);
}

/**
 * Calls `execute`, repairing `statement` after each error, and returns the SQL that succeeded. Repairs are needed
 * because other SQLite builds read "text" as a string when no column has that name, and because applications register
 * custom collations.
 */
export function executeWithRepairs(statement: string, execute: (sql: string) => void): string {
  for (let sql = statement; ;) {
    try {
      execute(sql);
      return sql;
    } catch (error) {
      const repaired = repairStatement(sql, getErrorMessage(error));
      if (repaired === sql) throw error;
      sql = repaired;
    }
  }
}

function repairStatement(sql: string, errorMessage: string): string {
  const misquotedText = /^no such column: "(.*)" - should this be a string/s.exec(errorMessage)?.[1];
  const collation = /^no such collation sequence: (.*)/.exec(errorMessage)?.[1];
  if (misquotedText === undefined && collation === undefined) return sql;
  const isInsert = startsWithTokens(getNonCommentTokens(sql, 1), "INSERT|REPLACE");
  let isInValuesClause = false;
  return replaceTokens(sql, (token, index, tokens) => {
    isInValuesClause ||= isInsert && isKeywordToken(token, "VALUES");
    const name = unquoteToken(token);
    if (token.text.startsWith('"') && (isInValuesClause || name === misquotedText)) return quoteSqlString(name);
    return isKeywordToken(tokens[index - 1], "COLLATE") && name === collation ? COLLATION_SUBSTITUTE : undefined;
  });
}

/**
 * Executes one CREATE statement, then prepares `validationSql` to detect errors that SQLite reports only on use. Rolls
 * back on failure. Returns the DDL that succeeded.
 */
export function executeCreateStatement(database: Database, ddl: string, validationSql?: string): string {
  return executeWithRepairs(ddl, (sql) =>
    database.transaction(() => {
      database.prepare(sql).run();
      if (validationSql) database.prepare(validationSql);
    })(),
  );
}
