// Follows https://docs.snowflake.com/en/developer-guide/sql-api/reference.
import { randomUUID } from "node:crypto";
import { type FakeResponse, inferColumnKind, startFakeWarehouse } from "./fake-warehouse.js";

export const SNOWFLAKE_TOKEN = "dummy-snowflake-token";
const SCRIPT = `
  CREATE TABLE SHOP.SALES.CUSTOMERS (ID INT, NAME VARCHAR);
  CREATE TABLE SHOP.SALES.ORDERS (ID INT, CUSTOMER_ID INT, TOTAL NUMBER(8,2), PLACED DATE);
  INSERT INTO SHOP.SALES.CUSTOMERS VALUES (1, 'Zqmark'), (2, 'Bo');
  INSERT INTO SHOP.SALES.ORDERS VALUES (1, 1, 100, '2024-01-05'), (2, 2, 250.5, '2024-02-01'), (3, 2, 20, '2024-02-03');`;
const TYPE_NAMES = { number: "fixed", text: "text", date: "date", boolean: "boolean" };
const PARTITION_ROW_COUNT = 2;

const createColumn = (table_name, column_name, data_type, numeric_precision = null, numeric_scale = null) => ({
  table_schema: "SALES",
  table_name,
  column_name,
  data_type,
  character_maximum_length: data_type === "TEXT" ? 20 : null,
  numeric_precision,
  numeric_scale,
  is_nullable: "NO",
  collation_name: null,
  comment: column_name === "TOTAL" ? "It's in euros" : null,
});
/** By a part of the statement that asks for them. */
const CATALOG_ROWS = {
  "INFORMATION_SCHEMA.TABLES": [
    { table_schema: "SALES", table_name: "CUSTOMERS", table_type: "BASE TABLE", row_count: 2 },
    { table_schema: "SALES", table_name: "LARGE_ORDERS", table_type: "VIEW", row_count: null },
    { table_schema: "SALES", table_name: "ORDERS", table_type: "BASE TABLE", row_count: 3 },
  ],
  "INFORMATION_SCHEMA.VIEWS": [
    {
      table_schema: "SALES",
      table_name: "LARGE_ORDERS",
      view_definition: "create view old_name as select id from orders where total > 50;",
    },
  ],
  "INFORMATION_SCHEMA.COLUMNS": [
    createColumn("CUSTOMERS", "ID", "NUMBER", 38, 0),
    createColumn("CUSTOMERS", "NAME", "TEXT"),
    createColumn("ORDERS", "ID", "NUMBER", 38, 0),
    createColumn("ORDERS", "CUSTOMER_ID", "NUMBER", 38, 0),
    createColumn("ORDERS", "TOTAL", "NUMBER", 8, 2),
    createColumn("ORDERS", "PLACED", "DATE"),
  ],
  "SHOW PRIMARY KEYS": ["CUSTOMERS", "ORDERS"].map((table_name) => ({
    schema_name: "SALES",
    table_name,
    column_name: "ID",
    key_sequence: 1,
    constraint_name: "PK",
  })),
  "SHOW UNIQUE KEYS": [],
  "SHOW PARAMETERS": [{ key: "TIMEZONE", value: "America/Los_Angeles", level: "" }],
  "SHOW IMPORTED KEYS": [
    {
      ...{ pk_database_name: "SHOP", pk_schema_name: "SALES", pk_table_name: "CUSTOMERS", pk_column_name: "ID" },
      ...{
        fk_schema_name: "SALES",
        fk_table_name: "ORDERS",
        fk_column_name: "CUSTOMER_ID",
        key_sequence: 1,
        fk_name: "FK",
      },
    },
  ],
};

export function startFakeSnowflake() {
  const partitionsByHandle = new Map<string, unknown[][]>();
  const createResultSet = ({ columns, rows }, maxRows: number): FakeResponse => {
    const kinds = columns.map((_, index) => inferColumnKind(rows, index));
    const encodeCell = (cell, index) =>
      cell === null ? null : `${kinds[index] === "date" ? Date.parse(cell) / 86_400_000 : cell}`;
    const data = rows.slice(0, maxRows).map((row) => row.map(encodeCell));
    const partitions = Object.values(Object.groupBy(data, (_, index) => Math.floor(index / PARTITION_ROW_COUNT)));
    const statementHandle = randomUUID();
    partitionsByHandle.set(statementHandle, partitions);
    const rowType = columns.map((name, index) => ({ name, type: TYPE_NAMES[kinds[index]] }));
    const partitionInfo = partitions.map(({ length }) => ({ rowCount: length }));
    return [
      200,
      { code: "090001", statementHandle, resultSetMetaData: { rowType, partitionInfo }, data: partitions[0] ?? [] },
    ];
  };
  return startFakeWarehouse("snowflake", SCRIPT, (runSql) => async ({ url, headers, body }) => {
    if (headers.authorization !== `Bearer ${SNOWFLAKE_TOKEN}`)
      return [401, { code: "394400", message: "Programmatic access token is invalid." }];
    const partition = url.searchParams.get("partition");
    if (partition) return [200, { data: partitionsByHandle.get(`${url.pathname.split("/").at(-1)}`)?.[partition] }];
    const catalogRows = Object.entries(CATALOG_ROWS).find(([part]) => body.statement.includes(part))?.[1];
    const result = catalogRows
      ? { columns: Object.keys(catalogRows[0] ?? {}), rows: catalogRows.map(Object.values) }
      : await runSql(body.statement);
    return "refusal" in result
      ? [422, { code: "100038", sqlState: "22018", message: "Numeric value 'Zqmark' is not recognized" }]
      : createResultSet(result, body.parameters.rows_per_resultset);
  });
}
