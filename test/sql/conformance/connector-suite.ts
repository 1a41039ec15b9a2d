import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { detectSourceOrigin } from "../../../src/domains/sql/catalog/origin.js";
import type { SourceConnector } from "../../../src/domains/sql/dialect.js";
import { type ConformanceContext, LONG_AMOUNT, LONG_ID, STANDARD_ROWS_SQL } from "./dialect-fixture.js";

const LIMITS = { maxRows: 2, timeoutMs: 10_000 };
export const WRITING_STATEMENTS = [
  "DELETE FROM payments",
  "DELETE FROM payments RETURNING id",
  "WITH one AS (SELECT 1) DELETE FROM payments",
  "SELECT 1; DROP TABLE payments",
  "CREATE TABLE other (id INTEGER)",
];
export const ENDLESS_QUERY =
  "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT 1 - i FROM n) SELECT count(*) FROM n WHERE i > 5";

export function defineConnectorTests(context: ConformanceContext) {
  const { name, dialect, fixture, scriptPath, definition } = context;

  test("its script is detected", () => {
    expect(detectSourceOrigin(scriptPath).dialect).toBe(name);
  });

  test("classifies type names", () => {
    for (const [typeName, type] of Object.entries(fixture.typeNames))
      expect(dialect.types.getColumnType(typeName)).toBe(type);
    expect(dialect.types.getColumnType("unheard_of")).toBeUndefined();
  });

  describe("on a script", () => defineSourceTests(context, () => dialect.createConnector(definition.origin)));

  describe.runIf(fixture.createServerDatabase)("on a server", () => {
    let connector: SourceConnector;
    let dropDatabase: () => Promise<unknown>;
    beforeAll(async () => {
      const database = await fixture.createServerDatabase(fixture.script + STANDARD_ROWS_SQL);
      const { origin, password } = detectSourceOrigin(database.url);
      [connector, dropDatabase] = [dialect.createConnector(origin, password), database.drop];
    });
    afterAll(() => dropDatabase());
    defineSourceTests(context, () => connector);

    test("the server stops a query at the timeout", async () => {
      expect(
        await connector.runQueries([fixture.endlessQuery ?? ENDLESS_QUERY, "SELECT 1"], { ...LIMITS, timeoutMs: 300 }),
      ).toMatchObject([{ refusal: expect.stringContaining("deadline") }, { rows: [[1]] }]);
    });
  });
}

function defineSourceTests({ fixture }: ConformanceContext, getConnector: () => SourceConnector) {
  const { foldIdentifier: fold = (name: string) => name } = fixture;

  test("reads types, keys, checks, views and a sample", async () => {
    const { tables, views, warnings } = await getConnector().readCatalog([]);
    expect(tables.map(({ name }) => name)).toEqual([fold("customers"), fold("payments"), fold("tasks")]);
    expect(tables[0]).toMatchObject({
      columns: [
        { name: fold("id"), type: "integer", notNull: true },
        { name: fold("name"), type: "text", notNull: true, ...(!fixture.ignoresTextLength && { length: 20 }) },
        { name: fold("tier") },
        { name: fold("age"), notNull: false },
      ],
      primaryKey: [fold("id")],
      uniques: [[fold("name")]],
      checks: { length: 2 },
      sample: expect.arrayContaining([[2, "Bo", "silver", null]]),
      complete: true,
    });
    expect(tables[1]).toMatchObject({
      columns: [{ type: "integer" }, { type: "integer" }, { type: "real" }, { type: "date" }],
      foreignKeys: [{ columns: [fold("customer_id")], parent: fold("customers"), parentColumns: [fold("id")] }],
    });
    expect(tables[1]?.sample.map(([id]) => id)).toContain(LONG_ID);
    expect(views).toMatchObject([
      { name: fold("gold_customers"), columns: [fold("name")], reads: [fold("customers")] },
    ]);
    expect(warnings).toEqual([]);
  });

  test("reads only the allow-list, and leaves out a view of another table", async () => {
    const { tables, views, warnings } = await getConnector().readCatalog(["PAYMENTS", "gold_customers"]);
    expect([tables.map(({ name }) => name), views]).toEqual([[fold("payments")], []]);
    expect(warnings.join()).toContain(`${fold("gold_customers")} is left out`);
  });

  test("limits the rows, and says whether it cut any", async () => {
    const queries = ["SELECT id FROM customers ORDER BY id", "SELECT name FROM gold_customers ORDER BY name"];
    expect(await getConnector().runQueries(queries, LIMITS)).toEqual([
      { columns: [fold("id")], rows: [[1], [2]], cut: true },
      { columns: [fold("name")], rows: [["Cy"], ["Zqmark"]], cut: false },
    ]);
  });

  test("returns long numbers exactly, and an average as a number", async () => {
    const queries = [
      "SELECT max(id), max(amount), avg(customer_id) FROM payments",
      "SELECT avg(amount) FROM payments WHERE id < 5",
    ];
    expect(await getConnector().runQueries(queries, LIMITS)).toMatchObject([
      { rows: [[LONG_ID, fixture.hasExactDecimals ? LONG_AMOUNT : expect.anything(), 1.5]] },
      { rows: [[expect.closeTo(10 / 3, 4)]] },
    ]);
  });

  test("refuses writes and failures without revealing a value, and runs the other queries", async () => {
    const refusedQueries = [...WRITING_STATEMENTS, fixture.failingQuery];
    const results = await getConnector().runQueries([...refusedQueries, "SELECT count(*) FROM payments"], LIMITS);
    expect(results).toMatchObject([...refusedQueries.map(() => ({ refusal: expect.any(String) })), { rows: [[4]] }]);
    expect(JSON.stringify(results)).not.toContain("Zqmark");
  });
}
