import type { ColumnSchema, TableSchema } from "../../../../catalog/catalog.js";
import { quoteSqlIdentifier } from "../../../../catalog/sql-tokenizer.js";
import { quoteMysqlName } from "../../literals.js";
import { parseStoredTable } from "../../schema/mysql-table.js";
import { createSchemaAnalyzer } from "../schema-analyzer.js";
import { translateRowExpression } from "./query-translator.js";
import { convertToType, getColumnType, getGroupKey, type TypedSql, toNumber } from "./values.js";

const STORAGE_TYPES: Record<string, string> = { integer: "INTEGER", decimal: "REAL", double: "REAL" };

export function getStorageType(column: ColumnSchema): string {
  return STORAGE_TYPES[getColumnType(column).kind] ?? "TEXT";
}

export function createRowExpressionTranslator(table: TableSchema): (sql: string) => TypedSql {
  const analyzer = createSchemaAnalyzer({ tables: [table], views: [] });
  return (sql) => translateRowExpression(analyzer, table.sqlName, sql);
}

/** Returns SQLite's DDL for a table that rejects the rows that `table` rejects. */
export function translateConstrainedTable(table: TableSchema): string[] {
  const translate = createRowExpressionTranslator(table);
  const expressionKeys = parseStoredTable(table).constraints.flatMap((key) =>
    key.kind === "unique-expression" ? [key.expressions] : [],
  );
  const columnKeys = [table.primaryKey, ...table.uniques].filter((key) => key.length > 0);
  const keys = [...columnKeys.map((key) => key.map(quoteMysqlName)), ...expressionKeys].map((key) =>
    key.map(translate),
  );
  // `SqliteExecutor` checks examples during the search only against a table with further statements.
  const isPlain = (key: TypedSql[], index: number): boolean =>
    index < columnKeys.length && key.every(({ kind }) => kind !== "text");
  const constraints = [
    ...table.checks.map((check) => `CHECK (${toNumber(translate(check)).sql})`),
    ...table.columns.flatMap(({ name, notNull }) => (notNull ? `CHECK (${quoteSqlIdentifier(name)} IS NOT NULL)` : [])),
    ...keys.filter(isPlain).map((key) => `UNIQUE (${key.map(({ sql }) => sql)})`),
  ];
  const indexedKeys = keys.filter((key, index) => !isPlain(key, index));
  return [formatTable(table, translate, constraints), ...formatIndexes(table, "UNIQUE INDEX", indexedKeys)];
}

/** Returns SQLite's DDL for a table of real rows, with an index on each key for joins. */
export function translateIndexedTable(table: TableSchema): string[] {
  const translate = createRowExpressionTranslator(table);
  const keys = [table.primaryKey, ...table.uniques, ...table.foreignKeys.map(({ columns }) => columns)];
  const indexedKeys = keys.filter((key) => key.length > 0).map((key) => key.map(quoteMysqlName).map(translate));
  return [formatTable(table, translate, []), ...formatIndexes(table, "INDEX", indexedKeys)];
}

function formatTable(table: TableSchema, translate: (sql: string) => TypedSql, constraints: string[]): string {
  const columns = parseStoredTable(table).columns.map(({ schema, expression }) => {
    const generation = expression && ` AS (${convertToType(translate(expression), getColumnType(schema))})`;
    return `${quoteSqlIdentifier(schema.name)} ${getStorageType(schema)}${generation ?? ""}`;
  });
  return `CREATE TABLE ${quoteSqlIdentifier(table.name)} (${[...columns, ...constraints].join(", ")})`;
}

function formatIndexes({ name }: TableSchema, kind: string, keys: TypedSql[][]): string[] {
  return keys.map(
    (key, index) =>
      `CREATE ${kind} ${quoteSqlIdentifier(`${name}#${index}`)} ON ${quoteSqlIdentifier(name)} (${key.map(getGroupKey)})`,
  );
}
