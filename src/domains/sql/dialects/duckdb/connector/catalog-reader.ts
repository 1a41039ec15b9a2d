import type { DuckDBConnection } from "@duckdb/node-api";
import { sumBy } from "../../../../../collections.js";
import {
  type Catalog,
  type ColumnSchema,
  getSampleRowLimit,
  type SampledTable,
  type TableSchema,
} from "../../../catalog/catalog.js";
import { getNonCommentTokens, getTypeModifiers, unquoteToken } from "../../../catalog/sql-tokenizer.js";
import { resolveViews } from "../../../parser/view-definitions.js";
import { duckdbGrammar, duckdbSyntax } from "../syntax.js";
import { duckdbTypes, parseDuckDbType } from "../types.js";
import { findCollation, splitColumnDefinitions } from "./table-ddl.js";
import { sampleTable } from "./table-sample.js";

interface RelationRow {
  id: string;
  schema: string;
  name: string;
  comment: string | null;
  sql: string;
  isView: boolean;
}

interface ColumnRow {
  id: string;
  name: string;
  type: string;
  comment: string | null;
  isNullable: boolean;
  isGenerated: boolean;
}

interface ConstraintRow {
  id: string;
  type: string;
  expression: string;
  columns: string[];
  parent: string;
  parentColumns: string[];
}

const IN_SOURCE = "database_name = current_database()";
const RELATIONS_SQL = `
  SELECT table_oid AS id, schema_name AS schema, table_name AS name, comment, sql, false AS isView
  FROM duckdb_tables() WHERE ${IN_SOURCE}
  UNION ALL SELECT view_oid, schema_name, view_name, comment, sql, true FROM duckdb_views() WHERE ${IN_SOURCE} AND NOT internal
  ORDER BY schema <> 'main', schema, name`;
const COLUMNS_SQL = `
  SELECT table_oid AS id, column_name AS name, data_type AS type, comment, is_nullable AS isNullable, is_generated AS isGenerated
  FROM duckdb_columns() WHERE ${IN_SOURCE} AND NOT internal ORDER BY column_index`;
/** A unique index on expressions has texts that are not column names. */
const CONSTRAINTS_SQL = `
  SELECT table_oid AS id, constraint_type AS type, expression, constraint_column_names AS columns,
    referenced_table AS parent, referenced_column_names AS parentColumns
  FROM duckdb_constraints() WHERE ${IN_SOURCE}
  UNION ALL SELECT table_oid, 'UNIQUE', NULL, list_transform(TRY_CAST(expressions AS VARCHAR[]), lambda text: trim(text, '"')), NULL, NULL
  FROM duckdb_indexes() WHERE ${IN_SOURCE} AND is_unique`;

/** With `viewsAreTables`, each view is read as a table without constraints. */
export async function readDatabaseCatalog(
  connection: DuckDBConnection,
  isAllowed: (name: string) => boolean,
  viewsAreTables: boolean,
): Promise<Catalog> {
  const query = async <Row>(sql: string): Promise<Row[]> =>
    (await connection.runAndReadAll(sql)).getRowObjectsJson() as Row[];
  const allRelations = await query<RelationRow>(RELATIONS_SQL);
  const relations = allRelations.filter(({ schema, name }) => isAllowed(formatRelationName(schema, name)));
  const columns = Map.groupBy(await query<ColumnRow>(COLUMNS_SQL), ({ id }) => id);
  const constraints = Map.groupBy(await query<ConstraintRow>(CONSTRAINTS_SQL), ({ id }) => id);
  const schemas = relations
    .filter(({ isView }) => !isView || viewsAreTables)
    .map((relation) => buildTableSchema(relation, columns.get(relation.id) ?? [], constraints.get(relation.id) ?? []));
  const maxRows = getSampleRowLimit(sumBy(schemas, (table) => table.columns.length));
  const tables: SampledTable[] = [];
  for (const table of schemas)
    tables.push({ ...table, ...(await sampleTable(connection, table.sqlName, table.columns, maxRows)) });
  const declaredViews = relations
    .filter(({ isView }) => isView && !viewsAreTables)
    .map(({ id, schema, name, comment, sql }) => ({
      name: formatRelationName(schema, name),
      schema,
      description: comment ?? undefined,
      columns: columns.get(id)?.map((column) => column.name) ?? [],
      ddl: sql,
    }));
  const allNames = allRelations.map(({ schema, name }) => formatRelationName(schema, name));
  return { tables, preamble: [], ...resolveViews(duckdbGrammar, duckdbSyntax, declaredViews, tables, allNames) };
}

function formatRelationName(schema: string, name: string): string {
  return schema === duckdbSyntax.defaultSchema ? name : `${schema}.${name}`;
}

function buildTableSchema(
  { schema, name, comment, sql, isView }: RelationRow,
  columnRows: ColumnRow[],
  constraints: ConstraintRow[],
): TableSchema {
  const definitions = splitColumnDefinitions(isView ? "" : sql);
  const columns = columnRows.map((row) => ({
    ...buildColumnSchema(row),
    collation: findCollation(definitions.get(row.name)),
  }));
  const filterConstraints = (type: string): ConstraintRow[] => constraints.filter((row) => row.type === type);
  const isColumnList = (names: string[] | null): boolean =>
    !!names?.every((key) => columns.some((column) => column.name === key));
  const nameParts = schema === duckdbSyntax.defaultSchema ? [name] : [schema, name];
  return {
    name: formatRelationName(schema, name),
    sqlName: nameParts.map(duckdbSyntax.quoteIdentifier).join("."),
    description: comment ?? undefined,
    columns,
    primaryKey: filterConstraints("PRIMARY KEY")[0]?.columns ?? [],
    uniques: filterConstraints("UNIQUE")
      .map((row) => row.columns)
      .filter(isColumnList),
    foreignKeys: filterConstraints("FOREIGN KEY").map((row) => ({
      columns: row.columns,
      parent: formatRelationName(schema, row.parent),
      parentColumns: row.parentColumns,
    })),
    checks: filterConstraints("CHECK").map((row) => row.expression),
    // Only generated columns need it, and a default may be private.
    ddl: columns.some((column) => column.generated) ? [sql] : [],
  };
}

function buildColumnSchema({ name, type: declaredType, comment, isNullable, isGenerated }: ColumnRow): ColumnSchema {
  const isScalar = parseDuckDbType(declaredType).kind === "scalar";
  const [precision = 0, scale = 0] = getTypeModifiers(declaredType);
  const strings = getNonCommentTokens(declaredType).filter(({ kind }) => kind === "string");
  return {
    name,
    declaredType,
    type: (isScalar && duckdbTypes.getColumnType(declaredType)) || "other",
    notNull: !isNullable,
    ...(isGenerated && { generated: true }),
    ...(isScalar && declaredType.startsWith("ENUM") && { choices: strings.map(unquoteToken) }),
    ...(isScalar && declaredType.startsWith("DECIMAL") && { length: precision - scale }),
    description: comment ?? undefined,
  };
}
