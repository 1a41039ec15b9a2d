import Database from "better-sqlite3";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { QueryAnalyzer } from "../../../src/domains/sql/analysis/query-analyzer.js";
import { loadDialect } from "../../../src/domains/sql/dialect-registry.js";
import { getReducedForm } from "../../../src/domains/sql/equivalence/reduced-form.js";
import { type CompiledProgram, ProgramCache } from "../../../src/domains/sql/execution/program-cache.js";
import { SchemaLayout } from "../../../src/domains/sql/execution/schema-layout.js";
import { loadDefinition } from "../catalog/fixtures.js";

const SCHEMA = `
CREATE TABLE regions (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, region INTEGER NOT NULL REFERENCES regions,
  referrer INTEGER NOT NULL REFERENCES customers);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER NOT NULL REFERENCES customers,
  recipient INTEGER REFERENCES customers, total INTEGER);`;
const definition = await loadDefinition(SCHEMA);
const dialect = await loadDialect("sqlite");
const layout = new SchemaLayout(definition);
const cache = new ProgramCache(
  new QueryAnalyzer(dialect, definition),
  await dialect.createExecutor(definition),
  layout,
);
const JOIN = "FROM orders o JOIN customers c ON c.id = o.customer";

async function countReducedForms(queries: string[]) {
  return new Set((await cache.get(queries)).map((program) => getReducedForm(program as CompiledProgram, layout))).size;
}

test.each([
  ["an unread parent", "SELECT total FROM orders", `SELECT total ${JOIN}`],
  ["a chain of unread parents", "SELECT total FROM orders", `SELECT total ${JOIN} JOIN regions r ON r.id = c.region`],
  ["a key for its reference", "SELECT customer FROM orders WHERE customer > 1", `SELECT c.id ${JOIN} WHERE c.id > 1`],
  ["a count of a filled column", "SELECT count(*) FROM orders", "SELECT count(customer) FROM orders"],
  ["a distinct count of the child's key", `SELECT count(*) ${JOIN}`, `SELECT count(DISTINCT o.id) ${JOIN}`],
  ["a dependent group key", `SELECT c.name ${JOIN} GROUP BY customer`, `SELECT c.name ${JOIN} GROUP BY c.id, c.name`],
  ["distinct groups", "SELECT total FROM orders GROUP BY total", "SELECT DISTINCT total FROM orders GROUP BY 1"],
  ["the order of columns", "SELECT id, total FROM orders ORDER BY 1", "SELECT total, id FROM orders ORDER BY 2"],
  [
    "DISTINCT inside IN",
    "SELECT name FROM customers WHERE id IN (SELECT customer FROM orders)",
    "SELECT name FROM customers WHERE id IN (SELECT DISTINCT customer FROM orders)",
  ],
])("ignores %s", async (_, ...queries) => {
  expect(await countReducedForms(queries)).toBe(1);
});

test.each([
  ["a join to children", "SELECT name FROM customers", `SELECT c.name ${JOIN}`],
  ["an optional parent", "SELECT total FROM orders", "SELECT total FROM orders JOIN customers c ON c.id = recipient"],
  [
    "a join on no foreign key",
    "SELECT total FROM orders",
    "SELECT total FROM orders JOIN regions r ON r.id = customer",
  ],
  ["a filtered parent", "SELECT total FROM orders", `SELECT total ${JOIN} AND c.name IS NOT NULL`],
  ["a parent joined twice", "SELECT total FROM orders", `SELECT total ${JOIN} AND c.id = o.recipient`],
  [
    "rows that reference each other",
    "SELECT a.name FROM customers a",
    "SELECT a.name FROM customers a JOIN customers b ON a.referrer = b.id AND b.referrer = a.id",
  ],
  ["a count of a nullable column", "SELECT count(*) FROM orders", "SELECT count(total) FROM orders"],
  ["a distinct count of the parent's key", `SELECT count(*) ${JOIN}`, `SELECT count(DISTINCT c.id) ${JOIN}`],
  [
    "a count after an outer join",
    "SELECT count(*) FROM customers c LEFT JOIN orders o ON c.id = o.customer",
    "SELECT count(o.id) FROM customers c LEFT JOIN orders o ON c.id = o.customer",
  ],
  ["a key beside a name", `SELECT c.name ${JOIN} GROUP BY c.name`, `SELECT c.name ${JOIN} GROUP BY c.id, c.name`],
  [
    "DISTINCT without a key",
    "SELECT total FROM orders GROUP BY total, id",
    "SELECT DISTINCT total FROM orders GROUP BY total, id",
  ],
  [
    "the group keys of a subquery's rows",
    "SELECT count(*) FROM (SELECT customer, total FROM orders) GROUP BY customer",
    "SELECT count(*) FROM (SELECT customer, total FROM orders) GROUP BY customer, total",
  ],
  ["another sort key", "SELECT id, total FROM orders ORDER BY 1", "SELECT total, id FROM orders ORDER BY 1"],
  [
    "the order of a compound's columns",
    "SELECT id, total FROM orders UNION SELECT id, region FROM customers",
    "SELECT total, id FROM orders UNION SELECT id, region FROM customers",
  ],
  [
    "DISTINCT before a LIMIT",
    "SELECT name FROM customers WHERE id IN (SELECT customer FROM orders ORDER BY 1 LIMIT 2)",
    "SELECT name FROM customers WHERE id IN (SELECT DISTINCT customer FROM orders ORDER BY 1 LIMIT 2)",
  ],
])("keeps %s", async (_, ...queries) => {
  expect(await countReducedForms(queries)).toBe(2);
});

test("queries with one reduced form have the same rows on every database", async () => {
  const sources = [
    "orders o",
    ...["JOIN", "LEFT JOIN"].flatMap((join) =>
      ["customer", "recipient"].flatMap((key) =>
        ["", `${join} regions r ON r.id = c.region`, "JOIN orders p ON p.customer = c.id"].map(
          (tail) => `orders o ${join} customers c ON c.id = o.${key} ${tail}`,
        ),
      ),
    ),
  ];
  const columns = ["o.id", "o.customer", "o.recipient", "c.id", "c.name"];
  const queries = sources.flatMap((source) => {
    const readable = columns.filter((column) => source.includes(" c ") || column.startsWith("o."));
    const counts = ["*", ...readable, ...readable.map((column) => `DISTINCT ${column}`)];
    return [
      ...counts.map((operand) => `SELECT count(${operand}) FROM ${source}`),
      ...readable.flatMap((column) => [
        `SELECT ${column} FROM ${source}`,
        `SELECT DISTINCT ${column} FROM ${source} GROUP BY ${column}, o.total`,
        ...readable.map((other) => `SELECT count(*) FROM ${source} GROUP BY ${column}, ${other}`),
      ]),
    ];
  });
  const programs = await cache.get(queries);
  const database = new Database(":memory:").exec(`PRAGMA foreign_keys = OFF; ${SCHEMA}`);
  const classes = [...Map.groupBy(programs, (program) => getReducedForm(program, layout)).values()]
    .filter((members) => new Set(members.map(({ normalForm }) => normalForm)).size > 1)
    .map((members) => members.map(({ text }) => database.prepare(text).pluck()));
  expect(classes.length).toBeGreaterThan(50);

  const key = fc.integer({ min: 1, max: 3 });
  const customers = fc.array(fc.tuple(fc.option(key), key, key), { minLength: 3, maxLength: 3 });
  const orders = fc.array(fc.tuple(key, fc.option(key), fc.option(key)), { maxLength: 6 });
  database.exec("INSERT INTO regions VALUES (1, 'a'), (2, 'a'), (3, NULL)");
  await fc.assert(
    fc.asyncProperty(fc.record({ customers, orders }), async (tables) => {
      for (const [table, rows] of Object.entries(tables)) {
        database.exec(`DELETE FROM ${table}`);
        for (const row of rows) database.prepare(`INSERT INTO ${table} VALUES (NULL, ?, ?, ?)`).run(row);
      }
      for (const statements of classes) {
        const outputs = new Set(statements.map((statement) => JSON.stringify(statement.all().sort())));
        expect(outputs.size, statements.map(({ source }) => source).join("\n")).toBe(1);
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});
