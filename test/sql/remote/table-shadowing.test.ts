import { expect, test } from "vitest";
import { createUnprofiledAnalyzer } from "../../../src/domains/sql/analysis/query-analyzer.js";
import { dialect } from "../../../src/domains/sql/dialects/bigquery/dialect.js";
import { assertReadsOnlyCtes, shadowTables } from "../../../src/domains/sql/remote/table-shadowing.js";

const tables = ["logs.day_1", "logs.day_2"].map((name) => ({
  name,
  sqlName: name,
  columns: [{ name: "id", declaredType: "INT64" }],
  foreignKeys: [],
}));
const analyzer = createUnprofiledAnalyzer(dialect, { tables, views: [] });
const formatter = { formatTable: ({ name }) => `ROWS OF ${name}`, formatClockCall: () => "NOON" };

test.each([
  [
    "WITH day_1 AS (SELECT logs.day_1.id FROM logs.day_1) SELECT current_date FROM DAY_1",
    "WITH apel_example_0 AS (ROWS OF logs.day_1), day_1 AS (SELECT day_1.id FROM apel_example_0 AS day_1) SELECT NOON FROM day_1 AS DAY_1",
  ],
  [
    "SELECT * FROM `logs.day_1*` d WHERE _TABLE_SUFFIX = ''",
    "WITH apel_example_0 AS (ROWS OF logs.day_1), apel_example_1 AS (SELECT id, '' AS _TABLE_SUFFIX FROM apel_example_0 AS day_1) " +
      "SELECT * EXCEPT (_TABLE_SUFFIX) FROM apel_example_1 AS d WHERE _TABLE_SUFFIX = ''",
  ],
])("replaces the tables of %s", (sql, expected) => expect(shadowTables(analyzer, sql, formatter)).toBe(expected));

test.each([
  "SELECT (SELECT 1 FROM orders)",
  "WITH orders AS (SELECT 1) SELECT * FROM shop.orders",
  "WITH orders AS (SELECT * FROM orders) SELECT * FROM orders",
  "WITH a AS (SELECT * FROM b), b AS (SELECT 1) SELECT * FROM a",
  "WITH orders AS (SELECT 1) SELECT * FROM Orders",
  "SELECT * FROM (WITH orders AS (SELECT 1) SELECT 1) d, orders",
  "SELECT shop.read_orders()",
])("finds that %s could read real rows", (sql) =>
  expect(() => assertReadsOnlyCtes(dialect.syntax, sql)).toThrow("could read real rows"),
);
