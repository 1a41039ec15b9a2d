import { applyTextEdits, createReplacementEdit } from "../../../ast/text-edits.js";
import {
  getNonCommentTokens,
  isKeywordToken,
  quoteSqlIdentifier,
  replaceTokens,
  unquoteToken,
} from "../../../catalog/sql-tokenizer.js";
import { matchTokenPattern } from "../../../catalog/token-patterns.js";
import type { PostgresError } from "../execution/session.js";
import { findParseNodesByType, getNodeBody, parseStatements } from "../syntax/parser.js";
import { PostgresTokenList } from "../syntax/tokenizer.js";
import { getConstraintSpan } from "./statement-repair.js";

// A schema that a viewer prints, or that assumes a hosted platform, refers to objects that it defines later or never.

/** SQLSTATEs for an unknown schema and an unknown table. */
const UNDEFINED_PARENT_SQLSTATE = /^(3F000|42P01)$/;

/** Replaces the placeholders that information_schema gives for array and enum types. */
export function replacePlaceholderTypes(sql: string): string {
  return replaceTokens(sql, (_, index, tokens) => {
    const isAt = (pattern: string, offset: number): boolean =>
      matchTokenPattern(tokens, pattern, index - offset) !== undefined;
    if (isAt("(|, <name> ARRAY", 2) && !isAt("ARRAY [|(", 0)) return "text[]";
    if (isAt("(|, <name> USER - DEFINED", 2)) return "text";
    return [3, 4].some((offset) => isAt("(|, <name> USER - DEFINED", offset)) ? "" : undefined;
  });
}

/** Returns statements that create the sequences which `sql` passes to nextval. */
export function getSequenceStatements(sql: string): string[] {
  return getNonCommentTokens(sql)
    .filter((_, index, tokens) => matchTokenPattern(tokens, "NEXTVAL ( <string>", index - 2) !== undefined)
    .map((name) => `CREATE SEQUENCE IF NOT EXISTS ${unquoteToken(name)}`);
}

/** Moves the foreign keys of `sql` into statements of their own, if `error` says that a parent table is missing. */
export function deferForeignKeys(
  sql: string,
  { code }: PostgresError,
): { sql: string; deferredStatements: string[] } | undefined {
  const [statement] = parseStatements(sql);
  const table = (getNodeBody(statement, "CreateStmt") ?? getNodeBody(statement, "AlterTableStmt"))?.relation;
  if (!statement || !table || !UNDEFINED_PARENT_SQLSTATE.test(code)) return undefined;
  const tokens = new PostgresTokenList(sql);
  const tableName = [table.schemaname, table.relname]
    .flatMap((name) => (name ? quoteSqlIdentifier(name) : []))
    .join(".");
  const columns = findParseNodesByType(statement, "ColumnDef");
  // DEFERRABLE and INITIALLY belong to the constraint before them.
  const constraints = findParseNodesByType(statement, "Constraint").filter(
    ({ contype }) => !contype?.startsWith("CONSTR_ATTR"),
  );
  const keys = constraints
    .filter(({ contype }) => contype === "CONSTR_FOREIGN")
    .map((key) => {
      const span = getConstraintSpan(key, constraints, tokens);
      const column = columns.find((candidate) => findParseNodesByType(candidate, "Constraint").includes(key))?.colname;
      const definition = replaceTokens(sql.slice(span.start, span.end), (token) =>
        column && isKeywordToken(token, "REFERENCES")
          ? `FOREIGN KEY (${quoteSqlIdentifier(column)}) REFERENCES`
          : undefined,
      );
      return {
        edit: createReplacementEdit(span, "CHECK (true)"),
        deferred: `ALTER TABLE ${tableName} ADD ${definition}`,
      };
    });
  if (keys.length === 0) return undefined;
  return {
    sql: applyTextEdits(
      sql,
      keys.map(({ edit }) => edit),
    ),
    deferredStatements: keys.map(({ deferred }) => deferred),
  };
}
