import { UserError } from "../../../../../errors.js";
import type { Cell } from "../../../../scene.js";
import { quoteSqlIdentifier } from "../../../catalog/sql-tokenizer.js";
import { parseDottedName } from "../../../parser/names.js";
import { Parser } from "../../../parser/parser.js";
import { quoteEscapedString } from "../../duckdb/warehouse/string-escapes.js";
import { snowflakeGrammar } from "../syntax.js";
import type { Namespace } from "./sql-api.js";

/** A row of a result, by the names of its columns in lower case. */
export type NamedRow = Record<string, Cell>;

export interface RelationDdl {
  nameParts: string[];
  /** Undefined for a view whose definition is hidden. */
  ddl?: string;
  rowCount: number;
}

/** Builds DDL from the information schema, because GET_DDL does not work on a shared database. */
export async function readRelations(
  readRows: (sql: string) => Promise<NamedRow[]>,
  { database = "", schema }: Namespace,
): Promise<RelationDdl[]> {
  const condition = schema === undefined ? "<> 'INFORMATION_SCHEMA'" : `= ${quoteEscapedString(schema)}`;
  const select = (columns: string, view: string): string =>
    `SELECT table_schema, table_name, ${columns} FROM ${quoteSqlIdentifier(database)}.INFORMATION_SCHEMA.${view} WHERE table_schema ${condition}`;
  const scope =
    schema === undefined ? `DATABASE ${formatName([database])}` : `SCHEMA ${formatName([database, schema])}`;
  const columnProperties =
    "column_name, data_type, character_maximum_length, numeric_precision, numeric_scale, is_nullable, collation_name, comment";
  const [tables, views, columns, primaryKeys, uniqueKeys, foreignKeys] = await Promise.all([
    readRows(`${select("table_type, row_count, comment", "TABLES")} ORDER BY 1, 2`),
    readRows(select("view_definition", "VIEWS")).then((rows) => groupByTable(rows, "table_schema", "table_name")),
    readRows(`${select(columnProperties, "COLUMNS")} ORDER BY ordinal_position`).then((rows) =>
      groupByTable(rows, "table_schema", "table_name"),
    ),
    readRows(`SHOW PRIMARY KEYS IN ${scope}`).then((rows) => groupByTable(rows, "schema_name", "table_name")),
    readRows(`SHOW UNIQUE KEYS IN ${scope}`).then((rows) => groupByTable(rows, "schema_name", "table_name")),
    readRows(`SHOW IMPORTED KEYS IN ${scope}`).then((rows) => groupByTable(rows, "fk_schema_name", "fk_table_name")),
  ]);
  if (tables.length === 0) throw new UserError(`This role can see no table in ${schema ?? database}.`);
  return tables.map((table) => {
    const nameParts = [database, `${table.table_schema}`, `${table.table_name}`];
    const [name, key] = [formatName(nameParts), formatName(nameParts.slice(1))];
    const rowCount = Number(table.row_count ?? Number.NaN);
    if (table.table_type === "VIEW")
      return { nameParts, rowCount, ddl: formatView(name, views.get(key)?.[0]?.view_definition) };
    const definitions = [
      ...(columns.get(key) ?? []).map(formatColumn),
      ...groupKeys(primaryKeys.get(key), "constraint_name").map(
        (rows) => `PRIMARY KEY (${listNames(rows, "column_name")})`,
      ),
      ...groupKeys(uniqueKeys.get(key), "constraint_name").map((rows) => `UNIQUE (${listNames(rows, "column_name")})`),
      ...groupKeys(foreignKeys.get(key), "fk_name").flatMap((rows) =>
        rows[0]?.pk_database_name === database ? formatForeignKey(rows) : [],
      ),
    ];
    return {
      nameParts,
      rowCount,
      ddl: `CREATE TABLE ${name} (${definitions.join(", ")})${formatComment(table.comment)}`,
    };
  });
}

function formatColumn(row: NamedRow): string {
  const { data_type: type, character_maximum_length: length, collation_name: collation } = row;
  const declaredType =
    type === "NUMBER"
      ? `NUMBER(${row.numeric_precision},${row.numeric_scale})`
      : type === "TEXT"
        ? `VARCHAR(${length})`
        : type;
  return [
    `${formatName([row.column_name])} ${declaredType}`,
    row.is_nullable === "NO" ? " NOT NULL" : "",
    collation ? ` COLLATE ${quoteEscapedString(`${collation}`)}` : "",
    formatComment(row.comment),
  ].join("");
}

function formatForeignKey(rows: NamedRow[]): string {
  const parent = formatName([rows[0]?.pk_schema_name, rows[0]?.pk_table_name]);
  return `FOREIGN KEY (${listNames(rows, "fk_column_name")}) REFERENCES ${parent} (${listNames(rows, "pk_column_name")})`;
}

/** `definition` is the statement that created the view, in which its name may be unqualified or outdated. */
function formatView(name: string, definition: Cell | undefined): string | undefined {
  if (!definition) return undefined;
  try {
    const parser = new Parser(snowflakeGrammar, `${definition}`);
    parser.index = parser.tokenList.findNext(0, ({ word }) => word === "view") + 1;
    parser.acceptWords("if", "not", "exists");
    parseDottedName(parser);
    return `CREATE VIEW ${name} ${parser.sql.slice(parser.position)}`;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

function formatComment(comment: Cell | undefined): string {
  return comment ? ` COMMENT ${quoteEscapedString(`${comment}`)}` : "";
}

function formatName(parts: (Cell | undefined)[]): string {
  return parts.map((part) => quoteSqlIdentifier(`${part}`)).join(".");
}

function listNames(rows: NamedRow[], column: string): string {
  return rows.map((row) => formatName([row[column]])).join(", ");
}

function groupByTable(rows: NamedRow[], schemaColumn: string, nameColumn: string): Map<string, NamedRow[]> {
  return Map.groupBy(rows, (row) => formatName([row[schemaColumn], row[nameColumn]]));
}

/** Returns the rows of each key, in the order of its columns. */
function groupKeys(rows: NamedRow[] = [], nameColumn: string): NamedRow[][] {
  const sortedRows = rows.toSorted((a, b) => Number(a.key_sequence) - Number(b.key_sequence));
  return [...Map.groupBy(sortedRows, (row) => row[nameColumn]).values()];
}
