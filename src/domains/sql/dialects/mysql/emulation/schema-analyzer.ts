import type { QueryAnalysis } from "../../../analysis/query-analysis.js";
import { createUnprofiledAnalyzer, type QueryAnalyzer } from "../../../analysis/query-analyzer.js";
import type { RelationField } from "../../../analysis/scope.js";
import type { QueryNode } from "../../../ast/nodes.js";
import type { TableSchema, ViewSchema } from "../../../catalog/catalog.js";
import { mysqlLanguage } from "../language.js";

/** Returns an analyzer that resolves names in a schema which may not have been profiled. */
export function createSchemaAnalyzer(schema: { tables: TableSchema[]; views: ViewSchema[] }): QueryAnalyzer {
  return createUnprofiledAnalyzer(mysqlLanguage, schema);
}

/** Returns the names of the output columns. As in MySQL, an expression without an alias is named by its text. */
export function getFieldNames(analysis: QueryAnalysis, query: QueryNode): string[] {
  const getName = ({ name, sources: [source] }: RelationField): string =>
    name || !source ? name : "kind" in source ? analysis.getText(source) : getName(source);
  return analysis.names.getOutputFields(query).map(getName);
}
