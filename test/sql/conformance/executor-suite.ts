import { afterAll, beforeAll, expect, test } from "vitest";
import { isRefusedProgram } from "../../../src/domains/domain.js";
import type { ExampleDatabase, QueryExecutor, Row } from "../../../src/domains/sql/execution/executor.js";
import { type ConformanceContext, LONG_AMOUNT, LONG_ID } from "./dialect-fixture.js";

const createExample = (customers: Row[], payments: Row[] = [], today = "2025-06-15"): ExampleDatabase => ({
  tables: [customers, payments, []],
  today,
});
const ADA: Row = [1, "Ada", "gold", 30];
const EXAMPLE = createExample([ADA, [2, "Bo", "silver", null]], [[7, 1, 2.5, "2024-03-15"]]);

export function defineExecutorTests({ dialect, fixture, definition }: ConformanceContext) {
  let executor: QueryExecutor;
  beforeAll(async () => {
    executor = await dialect.createExecutor(definition);
  });
  afterAll(() => executor.close());

  const compileQueries = async (programs: string[]) =>
    (await executor.compile(programs)).map((query) => {
      if (isRefusedProgram(query)) throw new Error(query.refusal);
      return query;
    });
  const evaluatePrograms = async (databases: ExampleDatabase[], ...programs: string[]) => {
    const queries = await compileQueries(programs);
    return executor.evaluate(databases.map((database) => ({ database, queries })));
  };

  test("names the output columns, and runs joins and views", async () => {
    const program = "SELECT name, amount AS total, paid FROM customers c LEFT JOIN payments ON customer_id = c.id";
    expect(await compileQueries([program])).toMatchObject([
      { columns: ["name", "total", "paid"].map(fixture.foldIdentifier ?? String) },
    ]);
    expect(await evaluatePrograms([EXAMPLE], `${program} ORDER BY name`, "SELECT * FROM gold_customers")).toEqual([
      [
        [
          ["Ada", 2.5, "2024-03-15"],
          ["Bo", null, null],
        ],
        [["Ada"]],
      ],
    ]);
  });

  test("an example that violates a CHECK evaluates to null, without affecting the next one", async () => {
    const invalidExamples = [createExample([ADA.with(2, "tin")]), createExample([ADA.with(3, -1)])];
    expect(await evaluatePrograms([...invalidExamples, EXAMPLE], "SELECT count(*) FROM customers")).toEqual([
      null,
      null,
      [[[2]]],
    ]);
  });

  test("an example is materialized only if it keeps every key", async () => {
    expect(await executor.materializeDatabase(EXAMPLE)).toEqual(EXAMPLE);
    expect(await executor.materializeDatabase(createExample([ADA, ADA.with(0, 2)]))).toBeNull();
  });

  test("stores, compares and returns long numbers exactly", async () => {
    const amount = fixture.hasExactDecimals ? LONG_AMOUNT : 2.5;
    const example = createExample([ADA], [[LONG_ID, 1, amount, "2024-03-15"]]);
    expect(await executor.materializeDatabase(example)).toEqual(example);
    expect(
      await evaluatePrograms(
        [example],
        `SELECT id + 2, amount FROM payments WHERE id = ${LONG_ID}`,
        "SELECT id FROM payments WHERE id = 9007199254740992",
      ),
    ).toEqual([[[["9007199254740995", amount]], []]]);
  });

  test("the clock reads the example's date", async () => {
    const examples = ["2025-06-15", "2021-02-03"].map((today) => createExample([], [], today));
    expect(await evaluatePrograms(examples, "SELECT CURRENT_DATE")).toEqual([[[["2025-06-15"]]], [[["2021-02-03"]]]]);
  });

  test("the random expression is determined by the tie-break seed", async () => {
    const queries = await compileQueries([`SELECT ${executor.randomExpression}`]);
    const [first, second, repeated] = await executor.evaluate(
      [1, 2, 1].map((tieBreakSeed) => ({ database: EXAMPLE, queries, tieBreakSeed })),
    );
    expect(first).toEqual(repeated);
    expect(first).not.toEqual(second);
  });

  test("rows are scanned in the given order", async () => {
    const orders = [
      [3, 1, 2],
      [2, 3],
      [1, 4, 3, 2],
    ];
    const examples = orders.map((ids) => createExample(ids.map((id) => [id, `Name ${id}`, "gold", 30])));
    expect(await evaluatePrograms(examples, "SELECT id FROM customers WHERE id > 0")).toEqual(
      orders.map((ids) => [ids.map((id) => [id])]),
    );
  });

  test("a failing query does not affect the others in its evaluation", async () => {
    expect(await evaluatePrograms([EXAMPLE], fixture.failingQuery, "SELECT count(*) FROM customers")).toEqual([
      [expect.any(Error), [[2]]],
    ]);
  });
}
