import type { QueryAnalysis } from "../../../analysis/query-analysis.js";
import type { ColumnSchema, ViewSchema } from "../../../catalog/catalog.js";
import type { TableDefinition } from "../../../catalog/definition.js";
import type { DataType } from "../engine/data-types.js";

/** Turns the queries of one dialect into DuckDB's, so that the executor can run them. */
export interface QueryTranslator {
  /** See `QueryExecutor.randomExpression`. */
  randomExpression: string;
  getStorageType(column: ColumnSchema): DataType;
  /** Inlines views, and reads tables only through `context`. Throws a `UserError` for a query that it refuses. */
  translateQuery(analysis: QueryAnalysis, context: TranslationContext): string;
  /** Translates a CHECK or a generated column, whose names are those of the columns of `table`. */
  translateTableExpression(sql: string, table: TableDefinition, context: TranslationContext): string;
}

export interface TranslationContext {
  /**
   * Returns a relation with the rows of `table`. It may lack the columns that the query does not read, and the struct fields that
   * `types` lack.
   */
  formatTable(table: TableDefinition, types?: DataType[]): string;
  analyzeQuery(sql: string): QueryAnalysis;
  analyzeView(view: ViewSchema): QueryAnalysis;
}
