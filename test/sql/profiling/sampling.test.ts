import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import type { Catalog } from "../../../src/domains/sql/catalog/catalog.js";
import { detectSourceOrigin } from "../../../src/domains/sql/catalog/origin.js";
import { loadDialect } from "../../../src/domains/sql/dialect-registry.js";
import { buildInserts } from "../assumptions/fixtures.js";
import { withTemporaryFiles } from "../catalog/fixtures.js";
import { createTestDatabase, isServerUnavailable } from "../dialects/postgres/test-database.js";

const ROW_COUNT = 30_000;
const SCHEMA = "CREATE TABLE events (n integer, name text);\n";
const ROWS = Array.from({ length: ROW_COUNT }, (_, index) => [index + 1, "x"]);
const SERIES = `WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < ${ROW_COUNT}) SELECT n, 'x' FROM s`;
const INSERTS = buildInserts("events", ROW_COUNT, (n) => [n, "x"]);

async function readCatalog(location: string, dialectName?: string) {
  const { dialect, origin, password } = detectSourceOrigin(location, dialectName);
  return (await loadDialect(dialect)).createConnector(origin, password).readCatalog([]);
}

function expectSpreadSample({ tables: [table] }: Catalog) {
  expect(table?.complete).toBe(false);
  const fifths = Map.groupBy(table?.sample ?? [], ([n]) => Math.ceil((5 * Number(n)) / ROW_COUNT));
  for (const fifth of [1, 2, 3, 4, 5]) expect(fifths.get(fifth)?.length).toBeGreaterThan(80);
}

test.each([
  ["a SQLite script", "events.sql", SCHEMA + INSERTS, "sqlite"],
  ["a dump with INSERT", "events.sql", SCHEMA + INSERTS, "postgres"],
  [
    "a dump with COPY",
    "events.sql",
    `${SCHEMA}COPY events FROM stdin;\n${ROWS.map((row) => row.join("\t")).join("\n")}\n\\.\n`,
    "postgres",
  ],
  ["a CSV file", "events.csv", `n,name\n${ROWS.join("\n")}`, undefined],
])(
  "the sample of %s is spread over the table",
  async (_, name, text, dialect) => {
    expectSpreadSample(
      await withTemporaryFiles({ [name]: text }, (directory) => readCatalog(join(directory, name), dialect)),
    );
  },
  60_000,
);

test.each([
  ["rowids", SCHEMA, ""],
  ["an outlying rowid", SCHEMA, "INSERT INTO events (rowid, n) VALUES (1e15, 1)"],
  ["no rowids", "CREATE TABLE events (n integer, name text, PRIMARY KEY (name, n)) WITHOUT ROWID;", ""],
])("the sample of a SQLite table with %s is spread over it", async (_, schema, suffix) => {
  const catalog = await withTemporaryFiles({}, (directory) => {
    const path = join(directory, "events.db");
    new Database(path).exec(`${schema} INSERT INTO events ${SERIES}; ${suffix}`).close();
    return readCatalog(path);
  });
  expectSpreadSample(catalog);
});

test.skipIf(isServerUnavailable)("the sample of a partitioned table on a server is spread over it", async () => {
  const database = await createTestDatabase(`
    CREATE TABLE events (n integer, name char(300)) PARTITION BY RANGE (n);
    CREATE TABLE early PARTITION OF events FOR VALUES FROM (0) TO (10000);
    CREATE TABLE late PARTITION OF events DEFAULT;
    INSERT INTO events ${SERIES}`);
  onTestFinished(async () => void (await database.drop()));
  const catalog = await readCatalog(database.url);
  expectSpreadSample(catalog);
  expect(await readCatalog(database.url)).toEqual(catalog);
});
