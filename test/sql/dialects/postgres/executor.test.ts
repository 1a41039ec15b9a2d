import { beforeAll, expect, onTestFinished, test } from "vitest";
import { isRefusedProgram } from "../../../../src/domains/domain.js";
import { openDomain } from "../../../../src/domains/registry.js";
import { dialect } from "../../../../src/domains/sql/dialects/postgres/dialect.js";
import type { ExampleDatabase, QueryExecutor, Row } from "../../../../src/domains/sql/execution/executor.js";
import { Sandbox } from "../../../../src/sandbox/sandbox.js";
import { createDumpDefinition, SHOP_SQL } from "./fixtures.js";

const createExecutor = async (dump: string) => dialect.createExecutor(await createDumpDefinition(dump));
let shopExecutor: QueryExecutor;
beforeAll(async () => {
  shopExecutor = await createExecutor(SHOP_SQL);
});

const createCustomerRow = (id: number, name: string, tier = "gold"): Row => [
  id,
  name,
  null,
  tier,
  "{a,b}",
  null,
  true,
  null,
  null,
  null,
];
const createOrderRow = (id: number, amount: number): Row => [id, 1, "2024-03-01 23:30:00-05", "paid", amount, 3, null];
const createExample = (customers: Row[], orders: Row[] = [], today = "2025-06-15"): ExampleDatabase => ({
  tables: [customers, [], orders],
  today,
});
const EXAMPLE = createExample(
  [createCustomerRow(1, "ada"), createCustomerRow(2, "Bo", "silver")],
  [createOrderRow(1, 40.1)],
);

async function compileQueries(executor: QueryExecutor, ...programs: string[]) {
  return (await executor.compile(programs)).map((query) => {
    if (isRefusedProgram(query)) throw new Error(query.refusal);
    return query;
  });
}

async function evaluatePrograms(database: ExampleDatabase, ...programs: string[]) {
  return (await shopExecutor.evaluate([{ database, queries: await compileQueries(shopExecutor, ...programs) }]))[0];
}

test("arrays, enums, time zones, numerics, mixed-case names and views have PostgreSQL semantics", async () => {
  expect(
    await evaluatePrograms(
      EXAMPLE,
      `SELECT "Name", tags[2], active FROM "Customer" WHERE 'a' = ANY (tags) ORDER BY tier`,
      'SELECT min("Name") FROM "Customer"',
      "SELECT placed::date, (placed AT TIME ZONE 'America/New_York')::date, total, quantity / 2 FROM sales.orders",
      'SELECT * FROM "Big Spenders"',
      "SELECT 9007199254740993, 'NaN'::numeric, 1234.5::money",
    ),
  ).toEqual([
    [
      ["Bo", "b", true],
      ["ada", "b", true],
    ],
    [["ada"]],
    [["2024-03-02", "2024-03-01", 120.3, 1]],
    [["ada", 120.3]],
    [["9007199254740993", "NaN", 1234.5]],
  ]);
});

test("an example that violates a type or a constraint evaluates to null, without affecting the next one", async () => {
  const queries = await compileQueries(shopExecutor, 'SELECT count(*) FROM "Customer"');
  const databases = [
    createExample([createCustomerRow(1, "Ada", "tin")]),
    createExample([createCustomerRow(1, "A")]),
    createExample([createCustomerRow(1, "A".repeat(41))]),
    createExample([createCustomerRow(1, "Ada")], [createOrderRow(1, -1)]),
    EXAMPLE,
  ];
  expect(await shopExecutor.evaluate(databases.map((database) => ({ database, queries })))).toEqual([
    null,
    null,
    null,
    null,
    [[[2]]],
  ]);
});

test("a stored example has its generated columns, and values in the database's canonical format", async () => {
  const stored = await shopExecutor.materializeDatabase(
    createExample([createCustomerRow(1, "Ada")], [createOrderRow(1, 1.005)]),
  );
  expect(stored?.tables[2]).toEqual([[1, 1, "2024-03-02 04:30:00+00", "paid", 1.01, 3, 3.03]]);
});

test("every clock function returns the example's date", async () => {
  const queries = await compileQueries(
    shopExecutor,
    "SELECT current_date, now(), age(date '2020-06-15')",
    "SELECT 'yesterday'::date",
  );
  const evaluations = ["2025-06-15", "2021-06-15"].map((day) => ({ database: createExample([], [], day), queries }));
  expect(await shopExecutor.evaluate(evaluations)).toEqual([
    [[["2025-06-15", "2025-06-15 12:00:00+00", "5 years"]], [["2025-06-14"]]],
    [[["2021-06-15", "2021-06-15 12:00:00+00", "1 year"]], [["2021-06-14"]]],
  ]);
});

test("rows are scanned in insertion order, however often they are replaced", async () => {
  const queries = await compileQueries(shopExecutor, 'SELECT "CustomerId" FROM "Customer" WHERE "CustomerId" > 0');
  for (let iteration = 0; iteration < 150; iteration++) {
    const ids = Array.from({ length: 25 }, (_, index) => 1 + ((index * 7 + iteration) % 25));
    const rows = ids.map((id) => createCustomerRow(id, "Ada").with(5, "x".repeat((id * iteration * 37) % 900)));
    expect(await shopExecutor.evaluate([{ database: createExample(rows), queries }])).toEqual([
      [ids.map((id) => [id])],
    ]);
  }
});

test("a failing query does not affect the other queries in its evaluation", async () => {
  const failingPrograms = ["SELECT 1 / 0", "SELECT generate_series(1, 100000)", "SELECT repeat('[', 100000)::jsonb"];
  const error = expect.any(Error);
  expect(await evaluatePrograms(EXAMPLE, ...failingPrograms, 'SELECT count(*) FROM "Customer"')).toEqual([
    error,
    error,
    error,
    [[2]],
  ]);
});

test.each([
  "SELECT pg_read_file('postgresql.conf')",
  "SELECT * FROM pg_catalog.pg_ls_dir('.')",
  "SELECT ('postgresql.conf'::text).pg_read_file",
  "SELECT f.pg_read_file FROM unnest(ARRAY['postgresql.conf']) f",
  `SELECT U&"pg\\005fsleep"(1)`,
  "SELECT lo_import('postgresql.conf')",
  "SELECT nextval('sales.orders_id_seq')",
  "SELECT set_config('role', 'postgres', false)",
  "SELECT current_setting('data_directory')",
  "SELECT query_to_xml('SELECT 1', true, true, '')",
  "SELECT table_to_xml('visits', true, true, '')",
  "SELECT pg_terminate_backend(0)",
])("rejects %s", async (program) => {
  expect(await shopExecutor.compile([program])).toEqual([{ refusal: expect.stringMatching(/is not allowed/) }]);
});

test("a function that exists only on the real server is rejected before it runs there", async () => {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.close());
  const refused = { refusal: expect.stringMatching(/does not exist/) };
  expect(
    await openDomain(
      sandbox,
      { kind: "postgres", definition: await createDumpDefinition(SHOP_SQL) },
      "shop",
    ).runOnSource(["SELECT rate()", "SELECT dblink_connect('')"], 5),
  ).toEqual([refused, refused]);
});

test("sources with identically named tables can share the session", async () => {
  const otherExecutor = await createExecutor(
    "CREATE TYPE tier AS ENUM ('tin'); CREATE TABLE \"Customer\" (tier tier);",
  );
  const program = 'SELECT max(tier) FROM "Customer"';
  const [shopQueries, otherQueries] = [
    await compileQueries(shopExecutor, program),
    await compileQueries(otherExecutor, program),
  ];
  for (let iteration = 0; iteration < 2; iteration++) {
    expect(await shopExecutor.evaluate([{ database: EXAMPLE, queries: shopQueries }])).toEqual([[[["gold"]]]]);
    expect(
      await otherExecutor.evaluate([{ database: { ...EXAMPLE, tables: [[["tin"]]] }, queries: otherQueries }]),
    ).toEqual([[[["tin"]]]]);
  }
});
