import type { Constraint, Node } from "libpg-query";
import { maxBy } from "../../../../../collections.js";
import type { Span } from "../../../ast/nodes.js";
import { applyTextEdits, createInsertionEdit, createReplacementEdit } from "../../../ast/text-edits.js";
import type { PostgresError } from "../execution/session.js";
import { findTypeNameEnd } from "../syntax/ast-types.js";
import { findParseNodesByType, parseStatements } from "../syntax/parser.js";
import { PostgresTokenList } from "../syntax/tokenizer.js";

/** SQLSTATEs for an unknown type or collation, function or operator, and schema. */
const UNDEFINED_OBJECT_SQLSTATE = /^(42704|42883|3F000)$/;
const FOREIGN_KEY_VIOLATION = "23503";

export interface RepairedStatement {
  sql: string;
  /** Describes what the repair removed, if that affects examples. */
  warning?: string;
  /** The number of foreign keys that the repair made NOT VALID, if the statement had no such key before. */
  skippedValidationCount?: number;
}

/**
 * Rewrites a CREATE TABLE or ALTER TABLE statement without the part that PGlite rejected, such as a PostGIS type.
 * Returns undefined if it cannot.
 */
export function repairStatement(
  sql: string,
  { code, position, message }: PostgresError,
): RepairedStatement | undefined {
  const [statement] = parseStatements(sql);
  if (!statement || !("CreateStmt" in statement || "AlterTableStmt" in statement)) return undefined;
  const tokens = new PostgresTokenList(sql);
  if (code === FOREIGN_KEY_VIOLATION) return skipForeignKeyValidation(statement, tokens);
  if (!UNDEFINED_OBJECT_SQLSTATE.test(code) || position === undefined) return undefined;

  const location = Buffer.byteLength([...sql].slice(0, position - 1).join(""));
  const errorIndex = tokens.getNodeIndex({ location });
  const replaceSpan = (span: Span, text: string): string => applyTextEdits(sql, [createReplacementEdit(span, text)]);
  if (tokens.getWord(errorIndex) === "collate")
    return { sql: replaceSpan(tokens.getSpan(errorIndex, tokens.findNameEnd(errorIndex + 1)), "") };

  const column = findParseNodesByType(statement, "ColumnDef").find(({ typeName }) => typeName?.location === location);
  if (column?.typeName) {
    const typeSpan = tokens.getSpan(errorIndex, findTypeNameEnd(column.typeName, tokens));
    return {
      sql: replaceSpan(typeSpan, "text"),
      warning: `the column ${column.colname} is read as text, because ${message}`,
    };
  }
  const constraints = findParseNodesByType(statement, "Constraint");
  const precedingConstraints = constraints.filter((constraint) => tokens.getNodeIndex(constraint) <= errorIndex);
  const constraint = maxBy(precedingConstraints, (candidate) => tokens.getNodeIndex(candidate));
  const span = constraint && getConstraintSpan(constraint, constraints, tokens);
  if (!constraint || !span || tokens.getLastIndex(span) < errorIndex) return undefined;
  const warning = constraint.contype === "CONSTR_DEFAULT" ? undefined : `a constraint is left out, because ${message}`;
  // Unlike an empty string, this is valid wherever a constraint is.
  return { sql: replaceSpan(span, "CHECK (true)"), warning };
}

/** Marks foreign keys NOT VALID. Only a sample of each table is restored, so referenced rows may be missing. */
function skipForeignKeyValidation(statement: Node, tokens: PostgresTokenList): RepairedStatement | undefined {
  const constraints = findParseNodesByType(statement, "Constraint");
  const foreignKeys = constraints.filter((key) => key.contype === "CONSTR_FOREIGN" && !key.skip_validation);
  const edits = foreignKeys.map((key) =>
    createInsertionEdit(getConstraintSpan(key, constraints, tokens).end, " NOT VALID"),
  );
  const skippedValidationCount = constraints.some((key) => key.skip_validation) ? 0 : edits.length;
  return edits.length > 0 ? { sql: applyTextEdits(tokens.sql, edits), skippedValidationCount } : undefined;
}

/** The span ends before the next of `allConstraints`, or with the column or table constraint. */
export function getConstraintSpan(
  constraint: Constraint,
  allConstraints: Constraint[],
  tokens: PostgresTokenList,
): Span {
  const startLocations = new Set(allConstraints.map(({ location }) => location));
  const firstIndex = tokens.getNodeIndex(constraint);
  const endIndex = tokens.findNext(
    firstIndex + 1,
    ({ word, location }) => word === "," || word === ")" || startLocations.has(location),
  );
  return tokens.getSpan(firstIndex, endIndex - 1);
}
