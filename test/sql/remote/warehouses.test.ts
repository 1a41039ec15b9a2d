import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import type { SqlDefinition } from "../../../src/domains/sql/catalog/definition.js";
import { detectSourceOrigin } from "../../../src/domains/sql/catalog/origin.js";
import { DEFAULT_SOURCE_SETTINGS } from "../../../src/domains/sql/catalog/settings.js";
import { readDefinition } from "../../../src/domains/sql/definition-reader.js";
import { loadDialect } from "../../../src/domains/sql/dialect-registry.js";
import { open } from "../../../src/domains/sql/open.js";
import { openEngine, readSource } from "../../../src/index.js";
import { BIGQUERY_TOKEN, createErrorResponse, startFakeBigquery } from "./fake-bigquery.js";
import { SNOWFLAKE_TOKEN, startFakeSnowflake } from "./fake-snowflake.js";
import type { FakeRequest, FakeWarehouse } from "./fake-warehouse.js";
import { verifyLargeOrderCount } from "./verification.js";

const LIMITS = { maxRows: 2, timeoutMs: 10_000 };
const getSql = ({ body }: FakeRequest): string | undefined =>
  body.statement ?? body.query ?? body.configuration?.query.query;

describe.each([
  {
    name: "snowflake",
    url: "snowflake://ann@acme-test/shop?warehouse=small",
    startFake: startFakeSnowflake,
    getEnvironment: (url: string) => ({ SNOWFLAKE_API_URL: url, SNOWFLAKE_TOKEN }),
    expectedCap: { timeout: 10, warehouse: "SMALL", database: "SHOP" },
    constantResult: [200, { resultSetMetaData: { rowType: [{ name: "N", type: "fixed" }] }, data: [["7"]] }],
    timeout: [408, { code: "000630", sqlState: "57014" }],
    rejection: [422, { code: "000904", sqlState: "42000", message: "No such syntax" }],
  },
  {
    name: "bigquery",
    url: "bigquery://shop",
    startFake: startFakeBigquery,
    getEnvironment: (url: string) => ({ BIGQUERY_API_URL: url, BIGQUERY_ACCESS_TOKEN: BIGQUERY_TOKEN }),
    expectedCap: { jobTimeoutMs: "10000", maximumBytesBilled: "10000000000" },
    constantResult: [
      200,
      {
        statistics: { query: {} },
        jobComplete: true,
        schema: { fields: [{ name: "n", type: "INTEGER" }] },
        rows: [{ f: [{ v: "7" }] }],
      },
    ],
    timeout: createErrorResponse(499, "stopped", "Job timed out"),
    rejection: createErrorResponse(400, "invalidQuery", "No such syntax"),
  },
])("a fake $name", ({ name, url, startFake, getEnvironment, expectedCap, constantResult, timeout, rejection }) => {
  const [wrong, correct] = [">", ">="].map(
    (operator) => `SELECT count(*) FROM sales.orders WHERE total ${operator} 100`,
  );
  let fake: FakeWarehouse;
  let definition: SqlDefinition;
  beforeAll(async () => {
    fake = await startFake();
    for (const [variable, value] of Object.entries(getEnvironment(fake.url))) vi.stubEnv(variable, value);
    definition = await readDefinition(detectSourceOrigin(url), DEFAULT_SOURCE_SETTINGS);
  });
  afterEach(() => {
    fake.intercept = undefined;
    fake.requests.length = 0;
  });
  afterAll(() => {
    vi.unstubAllEnvs();
    fake.close();
  });

  test("gives its tables, keys, views and profile, and no credential or value is stored", () => {
    expect(JSON.parse(JSON.stringify(definition).toLowerCase())).toMatchObject({
      tables: [
        { name: "sales.customers", primarykey: ["id"], columns: [{ type: "integer" }, { type: "text", length: 20 }] },
        {
          columns: [
            {},
            {},
            { type: "real", magnitude: 100, description: "it's in euros" },
            { type: "date", notnull: true },
          ],
          foreignkeys: [{ columns: ["customer_id"], parent: "sales.customers" }],
        },
      ],
      views: [{ name: "sales.large_orders", columns: ["id"], reads: ["sales.orders"] }],
      remarks: [],
    });
    expect(JSON.stringify(definition)).not.toMatch(/Zqmark|dummy/);
  });

  test("names a table of which the user may see only some rows", async () => {
    const oneCustomer = {
      resultSetMetaData: {
        rowType: [
          { name: "ID", type: "fixed" },
          { name: "NAME", type: "text" },
        ],
      },
      data: [["2", "Bo"]],
    };
    fake.intercept = ({ url, body }) => {
      if (url.pathname.endsWith("/customers/data")) return createErrorResponse(403, "accessDenied", "Access Denied");
      return /^SELECT \* FROM \S*CUSTOMERS/.test(body.statement) ? [200, oneCustomer] : undefined;
    };
    const { tables } = await readDefinition(detectSourceOrigin(url), DEFAULT_SOURCE_SETTINGS);
    expect(tables.map(({ hasRowSecurity }) => hasRowSecurity)).toEqual([true, undefined]);
  });

  if (name === "snowflake")
    test("runs queries in the account's time zone, and gives instants in it", async () => {
      const rowType = ["timestamp_ltz", "timestamp_ntz"].map((type) => ({ name: type, type }));
      const times = { resultSetMetaData: { rowType }, data: [["1704070800.0", "1704070800.0"]] };
      fake.intercept = ({ body }) => (body.statement.startsWith("SELECT") ? [200, times] : undefined);
      const results = await (await loadDialect(name))
        .createConnector(definition.origin)
        .runQueries(["SELECT 1, 2"], LIMITS);
      expect(results).toMatchObject([{ rows: [["2023-12-31 17:00:00", "2024-01-01 01:00:00"]] }]);
      expect(fake.requests.map(({ body }) => body.parameters.timezone)).toEqual([undefined, undefined]);
    });

  test("caps queries on the real data, sends no write, and reveals no value in an error", async () => {
    const queries = [
      "SELECT placed FROM sales.orders ORDER BY id",
      "SELECT CAST(name AS INT) FROM sales.customers",
      "DELETE FROM sales.orders WHERE TRUE",
      "SELECT 1; DROP TABLE sales.orders",
    ];
    const results = await (await loadDialect(name)).createConnector(definition.origin).runQueries(queries, LIMITS);
    const refusal = { refusal: expect.not.stringContaining("Zqmark") };
    expect(results).toMatchObject([{ rows: [["2024-01-05"], ["2024-02-01"]], cut: true }, refusal, refusal, refusal]);
    expect(fake.requests.filter(getSql)).toMatchObject([{ body: expectedCap }, { body: expectedCap }]);
  });

  test("runs an example with its clock, and names no real table", async ({ onTestFinished }) => {
    const executor = await (await loadDialect(name)).createExecutor(definition);
    onTestFinished(() => executor.close());
    const queries = await executor.compile([
      "WITH orders AS (SELECT * FROM shop.sales.orders) SELECT name, total, current_date FROM orders JOIN sales.customers ON customers.id = customer_id",
      "SELECT * FROM sales.large_orders",
    ]);
    const databases = [
      [[[7, "O'Né\\"]], [[9, 7, 60.5, "2020-01-02"]]],
      [[], []],
    ].map((tables) => ({ tables, today: "2021-02-03" }));
    expect(await executor.evaluateOnServer(databases.map((database) => ({ database, queries })))).toEqual([
      [[["O'Né\\", 60.5, "2021-02-03"]], [[9]]],
      [[], []],
    ]);
    expect(fake.requests.map(getSql).join()).not.toMatch(/sales|shop/i);
  });

  test("its outputs decide whether two queries differ", async ({ onTestFinished }) => {
    const domain = await open(definition);
    onTestFinished(() => domain.close());
    fake.intercept = () => constantResult;
    expect(await domain.diff(wrong, correct)).toEqual({ verdict: "not-separated" });
  });

  test("a query that it rejects is refused, although the translation runs", async ({ onTestFinished }) => {
    const domain = await open(definition);
    onTestFinished(() => domain.close());
    fake.intercept = (request) => (getSql(request)?.includes(">=") ? rejection : undefined);
    expect(await domain.merge([wrong, correct])).toMatchObject([
      { group: expect.any(Number) },
      { refusal: "No such syntax" },
    ]);
  });

  test("a timeout on an example fails the call, and counts against no query", async ({ onTestFinished }) => {
    const domain = await open(definition);
    onTestFinished(() => domain.close());
    fake.intercept = () => timeout;
    await expect(domain.merge([wrong])).rejects.toThrow(/did not run an example|ran past the deadline/);
  });

  test("takes a request to a verified query and its answer", async ({ onTestFinished }) => {
    const engine = openEngine({ home: join(fake.directory, "home") });
    onTestFinished(() => engine.close());
    await engine.sources.put(await readSource(engine.sandbox, "shop", url));
    await verifyLargeOrderCount(engine, wrong, correct);
    expect(fake.requests.some((request) => getSql(request)?.includes("apel_example_"))).toBe(true);
  });
});
