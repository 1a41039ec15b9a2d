import type { Database } from "better-sqlite3";
import type { ColumnSchema, ForeignKey, TableSchema } from "../../../catalog/catalog.js";
import { quoteSqlIdentifier } from "../../../catalog/sql-tokenizer.js";
import { parseDeclaredType, parseTableDdl } from "./ddl.js";

interface TableInfoRow {
  name: string;
  type: string;
  notnull: number;
  pk: number;
  hidden: number;
}

function queryPragma<Row>(database: Database, name: string, argument: string): Row[] {
  return database.pragma(`${name}(${quoteSqlIdentifier(argument)})`) as Row[];
}

/**
 * Returns the schema of the table that `ddl` created in `database`. `foreignKeys` is left empty until every table is
 * known.
 */
export function buildTableSchema(database: Database, name: string, ddl: string[]): TableSchema {
  const parsedDdl = parseTableDdl(ddl[0] ?? "");
  const rows = queryPragma<TableInfoRow>(database, "table_xinfo", name);
  const columns = rows.map(
    (row, index): ColumnSchema => ({
      name: row.name,
      declaredType: row.type,
      ...parseDeclaredType(row.type),
      notNull: row.notnull > 0 || row.pk > 0,
      ...(row.hidden > 0 && { generated: true }),
      ...parsedDdl.columns[index],
    }),
  );
  const primaryKey = rows
    .filter((row) => row.pk > 0)
    .sort((a, b) => a.pk - b.pk)
    .map((row) => row.name);
  const uniques = queryPragma<{ name: string; unique: number; origin: string; partial: number }>(
    database,
    "index_list",
    name,
  )
    .filter((index) => index.unique && !index.partial && index.origin !== "pk")
    .map((index) =>
      queryPragma<{ name: string | null }>(database, "index_info", index.name).map((column) => column.name),
    )
    .filter((names): names is string[] => !names.includes(null));
  const { description, checks } = parsedDdl;
  return {
    name,
    sqlName: quoteSqlIdentifier(name),
    description,
    columns,
    primaryKey,
    uniques,
    foreignKeys: [],
    checks,
    ddl,
  };
}

/** SQLite accepts a foreign key to a nonexistent table or column. Such a key constrains nothing, so it is omitted. */
export function readForeignKeys(
  database: Database,
  table: TableSchema,
  tables: Map<string, TableSchema>,
): ForeignKey[] {
  const resolveColumnName = (owner: TableSchema, name?: string): string | undefined =>
    owner.columns.find((column) => column.name.toLowerCase() === name?.toLowerCase())?.name;
  const rows = queryPragma<{ id: number; table: string; from: string; to: string | null }>(
    database,
    "foreign_key_list",
    table.name,
  );
  const foreignKeys = [...Map.groupBy(rows, (row) => row.id).values()]
    .reverse()
    .flatMap((columnPairs): ForeignKey[] => {
      const parent = tables.get(columnPairs[0]?.table.toLowerCase() ?? "");
      if (!parent) return [];
      const columns = columnPairs.flatMap((pair) => resolveColumnName(table, pair.from) ?? []);
      const parentColumns = columnPairs.flatMap(
        (pair, index) => resolveColumnName(parent, pair.to ?? parent.primaryKey[index]) ?? [],
      );
      return parentColumns.length === columns.length ? [{ columns, parent: parent.name, parentColumns }] : [];
    });
  return [...new Map(foreignKeys.map((foreignKey) => [JSON.stringify(foreignKey), foreignKey])).values()];
}
