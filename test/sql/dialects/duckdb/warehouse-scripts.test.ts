import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { open } from "../../../../src/domains/sql/open.js";
import { readScriptDefinition, runMainJob } from "./fixtures.js";

/** As GET_DDL prints it. */
const SNOWFLAKE_SCRIPT = `
  create or replace database SHOP;
  create or replace schema SALES;
  create or replace TABLE CUSTOMERS cluster by (ID)(
    ID NUMBER(38,0) NOT NULL autoincrement start 1 increment 1,
    "name" VARCHAR(16777216) COMMENT 'As it\\'s printed',
    primary key (ID)
  )COMMENT='Who buys';
  create or replace TABLE ORDERS (ID NUMBER(38,0), CUSTOMER_ID NUMBER(38,0), TOTAL NUMBER(8,2) NOT NULL DEFAULT 0);
  alter table ORDERS add constraint BUYER foreign key (CUSTOMER_ID) references SHOP.SALES.CUSTOMERS;
  create or replace view LARGE(ID) as select id from orders where total > 100;
  create or replace TABLE COPIED as select * from orders;
  CREATE OR REPLACE FUNCTION ONE() RETURNS INT AS 'SELECT 1;';
  INSERT INTO customers VALUES (1, 'Ada'), (2, 'Bo');
  INSERT INTO orders (total, id, customer_id) VALUES (100, 1, 1), (20.5, 2, 2);`;
/** As INFORMATION_SCHEMA.TABLES prints it. */
const BIGQUERY_SCRIPT = `
  CREATE TABLE \`my-shop.sales.customers\` (
    id INT64 NOT NULL,
    name STRING OPTIONS(description="As it's printed"),
    address STRUCT<city STRING OPTIONS(description="A town, or a village"), lines ARRAY<STRING>>,
    PRIMARY KEY (id) NOT ENFORCED
  ) OPTIONS(friendly_name="Buyers", description="Who buys");
  CREATE TABLE \`my-shop.sales.orders\` (
    id INT64, customer_id INT64, total NUMERIC(8, 2) NOT NULL,
    FOREIGN KEY (customer_id) REFERENCES \`my-shop.sales.customers\`(id) NOT ENFORCED
  ) PARTITION BY DATE(_PARTITIONTIME) CLUSTER BY id, customer_id;
  CREATE VIEW \`my-shop.sales.large\` OPTIONS(description="Over 100") AS SELECT id FROM sales.orders WHERE total > 100;
  CREATE TABLE sales.copied AS SELECT * FROM sales.orders;
  INSERT INTO sales.customers (id, name) VALUES (1, 'Ada'), (2, 'Bo');
  INSERT INTO sales.orders VALUES (1, 1, 100), (2, 2, 20.5);`;

test.each([
  ["snowflake", SNOWFLAKE_SCRIPT, "SHOP.SALES.CUSTOMERS", (name) => name.toUpperCase()],
  ["bigquery", BIGQUERY_SCRIPT, "`my-shop.sales.customers`", (name) => name],
])("detects and reads a script for %s", async (dialect, script, sqlName, fold) => {
  const definition = await readScriptDefinition(script);
  expect(definition).toMatchObject({
    dialect,
    tables: [
      { name: fold("sales.customers"), sqlName, description: "Who buys", primaryKey: [fold("id")] },
      {
        columns: [{ type: "integer" }, { notNull: false }, { type: "real", length: 6, notNull: true }],
        foreignKeys: [{ parent: fold("sales.customers"), parentColumns: [fold("id")] }],
      },
    ],
    views: [{ name: fold("sales.large"), columns: [fold("id")], reads: [fold("sales.orders")] }],
    remarks: [expect.stringContaining(`${fold("sales.copied")} is left out`)],
  });
  expect(definition.tables[0].columns[1]).toMatchObject({ name: "name", description: "As it's printed" });
});

test.each([
  ["UPDATE t SET a = 1", /line 2: a script in this dialect can fill tables only with INSERT/],
  ["ALTER TABLE t DROP COLUMN a", /line 2: ALTER TABLE can only add a key/],
  ["INSERT INTO t VALUES (1 Zqmark)", /line 2: a row is not valid, or has an expression that is not supported\.$/],
])("refuses a script with %s", async (statement, expectedMessage) => {
  await expect(readScriptDefinition(`CREATE TABLE t (a INT);\n${statement};`, "snowflake")).rejects.toThrow(
    expectedMessage,
  );
});

test.each([
  [
    "Snowflake",
    SNOWFLAKE_SCRIPT,
    `SELECT c."name"::STRING FROM sales.customers c JOIN sales.orders o ON o.customer_id = c.id WHERE total`,
  ],
  [
    "BigQuery",
    BIGQUERY_SCRIPT,
    "SELECT name FROM `my-shop.sales.customers` c JOIN sales.orders o ON o.customer_id = c.id WHERE total",
  ],
])(
  "a request on %s becomes a verified query in that dialect, and its answer",
  async (displayName, script, queryStart) => {
    const directory = mkdtempSync(join(tmpdir(), "apel-warehouse-"));
    onTestFinished(() => rmSync(directory, { recursive: true }));
    writeFileSync(join(directory, "shop.sql"), script);
    const [correctSql, wrongSql] = [`${queryStart} >= 100`, `${queryStart} > 100`];
    expect(await runMainJob(join(directory, "shop.sql"), join(directory, "home"), correctSql, wrongSql)).toMatchObject({
      prompt: expect.stringContaining(displayName),
      program: correctSql,
      output: { rows: [["Ada"]] },
    });
  },
  90_000,
);

test.each([
  ["bigquery", String.raw`"Zqmark", 'it\'s Zqother', r'''Zqraw''') # Zqcomment`],
  ["snowflake", String.raw`$$Zqmark$$, 'it\'s Zqother') // Zqcomment`],
])("masks the private literals of a view in every kind of quote of %s", async (dialect, literals) => {
  const script = `CREATE TABLE t (name STRING); CREATE VIEW v AS SELECT name FROM t WHERE name IN (${literals}\nAND name IS NOT NULL;`;
  const definition = await readScriptDefinition(script, dialect);
  expect(JSON.stringify(definition)).not.toContain("Zq");
  expect(await (await open(definition)).admit(["SELECT name FROM v"])).toEqual([{ program: "SELECT name FROM v" }]);
});

test.each([
  [
    "bigquery",
    "SELECT PARSE_DATE('%Y%m%d', code) FROM `logs.days_*` WHERE _TABLE_SUFFIX = '2' AND CAST(batch AS INT64) > 40",
  ],
  ["bigquery", "SELECT batch FROM logs.days_1, UNNEST(tags) AS tags WHERE tags.key = 'size' AND value.n > 40"],
  ["snowflake", "SELECT TO_DATE(code) FROM days, LATERAL FLATTEN(tags:list) f WHERE f.value:key::STRING = 'size'"],
])("on %s, finds rows that pass %s", async (dialect, sql) => {
  const columns = "code STRING, batch STRING, day_of_week INT";
  const script =
    dialect === "snowflake"
      ? `CREATE TABLE days (${columns}, tags VARIANT)`
      : [1, 2]
          .map(
            (n) => `CREATE TABLE logs.days_${n} (${columns}, tags ARRAY<STRUCT<key STRING, value STRUCT<n INT64>>>);`,
          )
          .join("");
  const domain = await open(await readScriptDefinition(script, dialect));
  expect((await domain.diff(sql, `${sql} AND 1 = 0`)).verdict).toBe("different");
});

test("a script with too many rows is refused before any is loaded", async () => {
  const script = `CREATE TABLE t (a INT);\n${`INSERT INTO t VALUES ${"(1), ".repeat(1_000)}(1);\n`.repeat(201)}`;
  await expect(readScriptDefinition(script, "snowflake")).rejects.toThrow(/1004800 characters; the maximum is 1000000/);
});

test("variants add joins and set operators in BigQuery's syntax", async () => {
  const domain = await open(await readScriptDefinition(BIGQUERY_SCRIPT));
  const [variants] = await domain.vary(
    ["SELECT id FROM sales.customers UNION ALL SELECT customer_id FROM sales.orders"],
    "wide",
  );
  const programs = variants.map(({ program }) => program);
  expect(programs).toContainEqual(expect.stringContaining("UNION DISTINCT"));
  expect(programs).toContainEqual(expect.stringMatching(/JOIN `my-shop.sales.\w+` ON .*customers.id/));
});

const NESTED_SCRIPTS = {
  bigquery: `
    CREATE TABLE logs.visits_1 (day STRING, hits ARRAY<STRUCT<page STRUCT<path STRING>>>);
    CREATE TABLE logs.visits_2 (day STRING, hits ARRAY<STRUCT<page STRUCT<path STRING, title STRING>>>);`,
  snowflake: "CREATE TABLE FILES (PATH VARCHAR, CONTENT VARCHAR, CLOSED_DATE VARCHAR, MICROS NUMBER);",
};

test.each([
  [
    "bigquery",
    "SELECT day FROM `logs.visits_*`, UNNEST(hits) AS hits WHERE hits.page.path = '/a' AND _TABLE_SUFFIX = '1'",
  ],
  ["snowflake", "SELECT 1 FROM files WHERE path || '_' || content || '_' || micros = 'a_b_70'"],
  ["snowflake", "SELECT key FROM files, LATERAL FLATTEN(TRY_PARSE_JSON(content):require) WHERE key IS NOT NULL"],
  ["snowflake", "SELECT 1 FROM files, LATERAL SPLIT_TO_TABLE(content, ';') WHERE TRIM(value) LIKE 'from %import%'"],
  ["snowflake", "SELECT 1 FROM files WHERE YEAR(TO_TIMESTAMP(closed_date, 'YYYY-MM-DD HH24:MI:SS')) = 2016"],
  ["snowflake", "SELECT 1 FROM files WHERE micros > DATE_PART(EPOCH_MICROSECOND, '2014-03-01'::TIMESTAMP)"],
])("a row reaches the output in %s: %s", async (dialect, sql) => {
  const domain = await open(await readScriptDefinition(NESTED_SCRIPTS[dialect], dialect));
  expect((await domain.diff(sql, `${sql} AND 1 = 0`)).verdict).toBe("different");
});

test("a search does not run 22 joins on duplicate keys", async () => {
  const domain = await open(await readScriptDefinition("CREATE TABLE a (k INT); CREATE TABLE b (k INT);", "sqlite"));
  const joins = Array.from({ length: 22 }, (_, index) => `JOIN b b${index} ON b${index}.k = a.k`);
  const sql = `SELECT a.k FROM a ${joins.join(" ")}`;
  expect((await domain.diff(sql, `${sql} WHERE a.k > 2`)).verdict).toBe("different");
});
