import type { SqlSyntax } from "../../../ast/syntax.js";
import type { ColumnSchema, ColumnType } from "../../../catalog/catalog.js";
import { getTypeModifiers } from "../../../catalog/sql-tokenizer.js";
import type { ServerOrigin } from "../../../home-servers.js";
import type { SqlGrammar } from "../../../parser/grammar.js";
import type { DataType } from "../engine/data-types.js";
import { getStorageType } from "../translation/query-translator.js";
import { getFamily, getScale, type TypeFamily } from "../translation/values.js";
import type { Warehouse } from "../translation/warehouse.js";
import type { DeclaredColumn, TableNameParser } from "./ddl-parser.js";
import type { WarehouseClient } from "./live/warehouse-client.js";

/** What Snowflake and BigQuery each supply, to be searched on a translation to DuckDB. */
export interface WarehouseDefinition {
  grammar: SqlGrammar;
  syntax: SqlSyntax;
  warehouse: Warehouse;
  parseTableName: TableNameParser;
  /** Returns the `sqlName` of the table with these one to three parts. */
  formatTableName(parts: string[]): string;
  /** Sends no request. */
  createClient(origin: ServerOrigin, password?: string): Promise<WarehouseClient>;
}

const COLUMN_TYPES: Partial<Record<TypeFamily, ColumnType>> = {
  integer: "integer",
  decimal: "real",
  float: "real",
  text: "text",
  boolean: "boolean",
  date: "date",
  time: "time",
  datetime: "timestamp",
  timestamp: "timestamp",
  json: "json",
  blob: "blob",
};

/** Returns undefined for a list, a struct or an opaque type. */
export function toColumnType(type: DataType | undefined): ColumnType | undefined {
  return type && COLUMN_TYPES[getFamily(type)];
}

/** Completes a column from the vendor's text of its type. */
export function buildColumnSchema({ warehouse }: WarehouseDefinition, column: DeclaredColumn): ColumnSchema {
  const storageType = getStorageType(column, warehouse);
  // Invented values of the type "json" are objects.
  const type = (column.declaredType.toUpperCase() !== "ARRAY" && toColumnType(storageType)) || "other";
  const [size] = ["text", "integer", "real"].includes(type) ? getTypeModifiers(column.declaredType) : [];
  // A NULL array is stored as an empty one.
  const notNull = column.notNull || storageType.kind === "list";
  return { ...column, type, notNull, ...(size !== undefined && { length: size - getScale(storageType) }) };
}
