import type { Remedy } from "../../assumptions.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { ColumnDefinition, SqlDefinition, TableDefinition } from "../catalog/definition.js";
import type { SqlDialect } from "../dialect.js";
import type { ColumnUsage } from "./column-usage.js";
import type { DataReader } from "./data-reader.js";
import { hasStoredWords } from "./literal-comparisons.js";

/** A table, and the source that it belongs to. */
export interface TableContext {
  dialect: SqlDialect;
  definition: SqlDefinition;
  table: TableDefinition;
}

export interface CheckContext extends TableContext {
  data: DataReader;
  /** Absent while the cache is filled in advance. */
  analysis?: QueryAnalysis;
}

export interface Violation {
  finding: string;
  remedy: Remedy;
  /** Changes a copy of the table's definition in place, so that examples stop making the assumption. */
  relax?(table: TableDefinition): void;
}

/** Everything about one kind of claim. */
export interface ClaimChecker<Claim> {
  /** Returns the claims of this kind that examples make about the table. */
  list(context: TableContext): Claim[];
  /** Whether the claim bears on a query that uses the table in this way. */
  isUsed(claim: Claim, usage: ColumnUsage): boolean;
  describe(claim: Claim): string;
  check(claim: Claim, context: CheckContext): Promise<Violation | undefined>;
}

/** Returns a claim of `kind` for each column of the table that holds real text which a query could misspell or misread. */
export function listStoredWordClaims<Kind extends string>(
  { table, definition, dialect }: TableContext,
  kind: Kind,
): { kind: Kind; table: string; column: string }[] {
  return table.columns.flatMap((column) =>
    definition.hasData && hasStoredWords(dialect, column) ? { kind, table: table.name, column: column.name } : [],
  );
}

export function getColumnDefinitionByName(table: TableDefinition, name: string): ColumnDefinition {
  return table.columns.find((column) => column.name === name) as ColumnDefinition;
}

/** Returns a column's name for use in SQL. */
export function quoteColumn({ dialect }: TableContext, name: string): string {
  return dialect.syntax.quoteIdentifier(name);
}

export function castToText({ dialect }: TableContext, sql: string): string {
  return `CAST(${sql} AS ${dialect.types.textTypeName ?? "TEXT"})`;
}

/** Whether some row of the table satisfies the SQL `condition`. */
export function hasRowWhere({ data, table }: CheckContext, condition: string): Promise<boolean> {
  return data.hasRows(`SELECT 1 FROM ${table.sqlName} WHERE ${condition}`);
}
