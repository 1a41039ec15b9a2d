import { describe, expect, test } from "vitest";
import { detectSourceOrigin } from "../../../../src/domains/sql/catalog/origin.js";
import { DEFAULT_SOURCE_SETTINGS } from "../../../../src/domains/sql/catalog/settings.js";
import { readDefinition } from "../../../../src/domains/sql/definition-reader.js";
import { open } from "../../../../src/domains/sql/open.js";
import { createDumpDefinition } from "./fixtures.js";
import { createTestDatabase, isServerUnavailable } from "./test-database.js";

const SCHEMA = `
  CREATE EXTENSION hstore; CREATE EXTENSION ltree;
  CREATE TABLE items (
    id int PRIMARY KEY, code text NOT NULL UNIQUE CHECK (code ~ '^[A-Z]{2}-[[:digit:]]{3}$'), name text NOT NULL,
    sizes int[], details jsonb, made timestamp NOT NULL, price numeric,
    host inet NOT NULL, span daterange NOT NULL, cost money NOT NULL, opens time NOT NULL, words tsvector NOT NULL,
    flags bit(4) NOT NULL, ids uuid[] NOT NULL, scan bytea NOT NULL, grade char(2) NOT NULL, place point NOT NULL,
    extra hstore NOT NULL, path ltree NOT NULL, closes timetz NOT NULL, page xml NOT NULL, hours time[] NOT NULL)`;

describe("two queries are distinguished", async () => {
  const domain = await open(await createDumpDefinition(SCHEMA));
  test.each([
    ["sizes @> ARRAY[41, 42]", "sizes && '{41,42}'"],
    ["cardinality(sizes) > 3", "cardinality(sizes) > 4"],
    ["(details -> 'box' ->> 'kg')::int > 70", "(details #>> '{box,kg}')::int >= 70"],
    [`details @> '{"fragile": true}'`, "details ? 'fragile'"],
    ["name ILIKE '%lamp%'", "name LIKE '%lamp%'"],
    ["name ~ '^Zz\\d+$'", "name ~ '^Zz\\d{9}$'"],
    ["date_trunc('month', made) = '2019-03-01'", "made::date = '2019-03-01'"],
    ["extract(year FROM made) = 2019", "made BETWEEN '2019-01-01' AND '2019-12-31'"],
    ["made > now() - interval '30 days'", "made > now() - interval '90 days'"],
  ])("by %s", async (leftCondition, rightCondition) => {
    const difference = await domain.diff(
      `SELECT id FROM items WHERE ${leftCondition}`,
      `SELECT id FROM items WHERE ${rightCondition}`,
    );
    expect(difference.verdict).toBe("different");
  });
});

test("a number in JSON that is compared as text gets a variant that compares it as a number", async () => {
  const domain = await open(await createDumpDefinition(SCHEMA));
  const [variants = []] = await domain.vary(["SELECT id FROM items WHERE details ->> 'kg' > '9'"], "wide");
  expect(variants.map(({ program }) => program)).toContain(
    "SELECT id FROM items WHERE CAST(details ->> 'kg' AS REAL) > '9'",
  );
});

test("large integers, NaN and infinite dates in the source rows do not break example generation", async () => {
  const script = `CREATE TABLE posts (id bigint PRIMARY KEY, score float NOT NULL, until date NOT NULL);
    INSERT INTO posts VALUES (1234567890123456789, 'NaN', 'infinity'), (1234567890123456790, 'NaN', 'infinity')`;
  for (const share of [[], "all" as const]) {
    const domain = await open(await createDumpDefinition(script, share));
    expect(await domain.diff("SELECT count(*) FROM posts", "SELECT 0")).toMatchObject({ verdict: "different" });
  }
});

test("a subquery gets the alias that older servers need", async () => {
  const domain = await open(await createDumpDefinition(SCHEMA));
  expect(await domain.admit(["select (select count(*) from (select 1)) from (select id from items)"])).toEqual([
    { program: "SELECT (SELECT count(*) FROM (SELECT 1) AS subquery) FROM (SELECT id FROM items) AS subquery2" },
  ]);
});

test.skipIf(isServerUnavailable)("a query is admitted only if it has the same meaning on the server", async () => {
  const database = await createTestDatabase(`
    CREATE SCHEMA app; CREATE TABLE app.items (id int); CREATE TABLE public.items (id int, at timestamptz)`);
  await database.withClient((client) =>
    client.query(`ALTER DATABASE ${database.name} SET search_path = app, public;
      ALTER DATABASE ${database.name} SET TimeZone = 'Pacific/Auckland'`),
  );
  const definition = await readDefinition(detectSourceOrigin(database.url), DEFAULT_SOURCE_SETTINGS);
  const newFunctionQuery = "SELECT array_sort(ARRAY[id]) FROM app.items";
  const isSupportedByServer = await database.withClient((client) =>
    client.query(newFunctionQuery).then(Boolean, () => false),
  );
  await database.drop();

  const domain = await open(definition);
  expect(await domain.admit(["SELECT id FROM items", "SELECT id FROM public.items", newFunctionQuery])).toEqual([
    { refusal: expect.stringContaining("Write public.items") },
    { program: "SELECT id FROM public.items" },
    isSupportedByServer
      ? { program: newFunctionQuery }
      : { refusal: expect.stringContaining("no function array_sort") },
  ]);
  const dateQueries = ["at", "(at AT TIME ZONE 'Pacific/Auckland')"].map(
    (expression) => `SELECT ${expression}::date FROM public.items`,
  );
  expect(await domain.diff(`${dateQueries[0]}`, `${dateQueries[1]}`)).toEqual({ verdict: "not-separated" });
  expect(await domain.diff(`${dateQueries[0]}`, `${dateQueries[1]}`.replace("Pacific/Auckland", "UTC"))).toMatchObject({
    verdict: "different",
  });
});
