import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { afterAll, beforeAll, expect, test } from "vitest";
import { detectSourceOrigin } from "../../../../src/domains/sql/catalog/origin.js";
import { dialect } from "../../../../src/domains/sql/dialects/duckdb/dialect.js";
import { readScriptDefinition, runMainJob } from "./fixtures.js";

const LIMITS = { maxRows: 5, timeoutMs: 20_000 };
const directory = mkdtempSync(join(tmpdir(), "apel-duckdb-"));
const [databasePath, lakePath] = [join(directory, "shop.duckdb"), join(directory, "lake")];
const openConnector = (path: string) => dialect.createConnector(detectSourceOrigin(path).origin);

beforeAll(async () => {
  mkdirSync(lakePath);
  writeFileSync(join(directory, "secret.csv"), "a\n1\n");
  const options = { autoinstall_known_extensions: "false", autoload_known_extensions: "false" };
  const instance = await DuckDBInstance.create(databasePath, options);
  const connection = await instance.connect();
  await connection.run(`
    CREATE TABLE customers (id INTEGER PRIMARY KEY, name VARCHAR COLLATE nocase, tier ENUM('gold', 'silver'),
      tags VARCHAR[], address STRUCT(city VARCHAR, zip INTEGER), score FLOAT, seen TIMESTAMPTZ);
    CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customers, total DECIMAL(8, 2) NOT NULL);
    CREATE UNIQUE INDEX names ON customers (name);
    CREATE SCHEMA archive;
    CREATE TABLE archive.orders (id INTEGER);
    CREATE VIEW archive.recent AS SELECT id FROM archive.orders;
    CREATE VIEW outside AS SELECT * FROM read_csv('${directory}/secret.csv');
    COMMENT ON COLUMN orders.total IS 'In euros';
    INSERT INTO customers VALUES (1, 'Ada', 'gold', ['a'], {city: 'Oslo', zip: 1}, 0.1, '2024-03-15 10:00:00+02'),
      (2, 'Bo', 'silver', [], NULL, NULL, NULL);
    INSERT INTO orders VALUES (1, 1, 100), (2, 2, 20), (3, 2, 30);
    COPY customers TO '${lakePath}/customers.parquet';
    COPY orders TO '${lakePath}/orders' (FORMAT parquet, PARTITION_BY customer_id);`);
  connection.closeSync();
  instance.closeSync();
});
afterAll(() => rmSync(directory, { recursive: true }));

test("reads a database file", async () => {
  const { tables, views, warnings } = await openConnector(databasePath).readCatalog([]);
  expect(tables.map(({ name }) => name)).toEqual(["customers", "orders", "archive.orders"]);
  expect(tables[0]).toMatchObject({
    columns: [{}, { collation: "nocase" }, { choices: ["gold", "silver"] }, { type: "other" }, {}, {}, {}],
    uniques: [["name"]],
  });
  expect(tables[0].sample[0]).toEqual([
    1,
    "Ada",
    "gold",
    '["a"]',
    '{"city":"Oslo","zip":1}',
    0.1,
    "2024-03-15 08:00:00+00",
  ]);
  expect(tables[1].columns[2]).toMatchObject({ description: "In euros", length: 6 });
  expect(views).toMatchObject([{ name: "archive.recent", reads: ["archive.orders"] }]);
  expect(warnings).toEqual([expect.stringContaining("outside is left out")]);
});

test("reads a Parquet file, and a directory with a partitioned table", async () => {
  const file = await openConnector(join(lakePath, "customers.parquet")).readCatalog([]);
  expect(file.tables).toMatchObject([{ name: "customers", sample: { length: 2 } }]);
  const query = "SELECT name, sum(total) FROM orders JOIN customers c ON c.id = customer_id GROUP BY 1 ORDER BY 1";
  expect(await openConnector(lakePath).runQueries([query], LIMITS)).toMatchObject([
    {
      rows: [
        ["Ada", 100],
        ["Bo", 50],
      ],
    },
  ]);
});

test.each([databasePath, lakePath])("the engine itself refuses other files and settings, for %#", async (path) => {
  const queries = [
    `FROM read_csv('${directory}/secret.csv')`,
    `FROM glob('${directory}/*')`,
    "SET enable_external_access = true",
  ];
  expect(await openConnector(path).runQueries(queries, LIMITS)).toEqual(
    queries.map(() => ({ refusal: expect.any(String) })),
  );
});

test("a damaged file gets an error that names it", async () => {
  writeFileSync(join(directory, "cut.parquet"), "PAR1\x15 and no more");
  await expect(openConnector(join(directory, "cut.parquet")).readCatalog([])).rejects.toThrow(
    /cut.parquet cannot be read/,
  );
});

test.each([
  ["COPY t TO 'copy.csv'", /line 2: this statement is not allowed/],
  [`CREATE TABLE u AS FROM '${directory}/secret.csv'`, /line 2: .*Permission Error/],
  ["INSERT INTO t VALUES ('Zqmark')", /line 2: the statement failed \(Conversion Error\)\.$/],
])("a script is refused at statement %#", async (statement, expectedMessage) => {
  await expect(readScriptDefinition(`CREATE TABLE t (n HUGEINT);\n${statement};`)).rejects.toThrow(expectedMessage);
});

test("a request becomes a verified query and its answer", async () => {
  const [correctSql, wrongSql] = [">=", ">"].map(
    (operator) => `SELECT name FROM customers WHERE id IN (SELECT customer_id FROM orders WHERE total ${operator} 100)`,
  );
  expect(await runMainJob(databasePath, join(directory, "home"), correctSql, wrongSql)).toMatchObject({
    prompt: expect.stringContaining("DuckDB"),
    program: correctSql,
    output: { rows: [["Ada"]] },
  });
}, 90_000);
