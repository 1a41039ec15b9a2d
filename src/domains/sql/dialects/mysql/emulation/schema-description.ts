import { UserError } from "../../../../../errors.js";
import { createAllowListFilter, type TableSchema, type ViewSchema } from "../../../catalog/catalog.js";
import { nameViewColumns, resolveViews } from "../../../parser/view-definitions.js";
import { quoteMysqlName } from "../literals.js";
import type { MysqlSchema } from "../schema/mysql-schema.js";
import type { MysqlTable } from "../schema/mysql-table.js";
import { mysqlGrammar } from "../syntax/grammar.js";
import { mysqlSyntax } from "../syntax/syntax.js";
import { createSchemaAnalyzer, getFieldNames } from "./schema-analyzer.js";
import { createRowExpressionTranslator } from "./translation/table-translator.js";

/**
 * Returns the tables and views in `allowList`. What examples cannot hold is removed from `schema`, with a message in
 * `warnings`.
 */
export function describeSchema(
  schema: MysqlSchema,
  allowList: string[],
  warnings: string[],
): { tables: TableSchema[]; views: ViewSchema[] } {
  const isAllowed = createAllowListFilter(allowList);
  const allowedTables = schema.tables.filter(({ name }) => isAllowed(name));
  for (const table of allowedTables) removeUntranslatable(schema, table, warnings);
  const tables = allowedTables.map((table) => schema.describeTable(table));
  const declaredViews = schema.views
    .filter(({ name }) => isAllowed(name))
    .map(({ name, columns = [], sql }) => ({ name, schema: "", columns, ddl: formatViewDdl(name, columns, sql) }));
  const allNames = [...schema.tables, ...schema.views].map(({ name }) => name);
  const resolved = resolveViews(mysqlGrammar, mysqlSyntax, declaredViews, tables, allNames);
  const named = nameViewColumns(createSchemaAnalyzer({ tables, views: resolved.views }), resolved, (analysis) =>
    getFieldNames(analysis, analysis.query),
  );
  warnings.push(...named.warnings);
  return {
    tables,
    views: named.views.map((view) => ({ ...view, ddl: formatViewDdl(view.name, view.columns, view.sql ?? "") })),
  };
}

function formatViewDdl(name: string, columns: string[], sql: string): string {
  return `CREATE VIEW ${quoteMysqlName(name)}${columns.length > 0 ? ` (${columns.map(quoteMysqlName)})` : ""} AS ${sql}`;
}

function removeUntranslatable(schema: MysqlSchema, table: MysqlTable, warnings: string[]): void {
  const isTranslatable = (expressions: string[], subject: string): boolean => {
    try {
      for (const sql of expressions) createRowExpressionTranslator(schema.describeTable(table))(sql);
      return true;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      warnings.push(`${subject} of ${table.name} is left out. ${error.message}`);
      return false;
    }
  };
  for (const column of table.columns)
    if (column.expression && !isTranslatable([column.expression], `The column ${column.schema.name}`))
      table.dropColumn(column);
  table.constraints = table.constraints.filter((constraint) => {
    if (constraint.kind === "check") return isTranslatable([constraint.expression], "A CHECK");
    return constraint.kind !== "unique-expression" || isTranslatable(constraint.expressions, "A unique key");
  });
}
