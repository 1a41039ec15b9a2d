import { expect, onTestFinished, test } from "vitest";
import { ALL_OLDEST, createTestEngine, ONE_OLDEST, SCHEMA, YOUNGEST } from "../engine/test-engine.js";
import {
  answerAllQuestions,
  COUNT_CUSTOMERS_SQL,
  createShopCli,
  SHOP_TASKS,
  TOP_PRICE_LIMIT_ONE_SQL,
  TOP_PRICE_WITH_TIES_SQL,
  toJsonLines,
} from "./shop-fixture.js";

async function setUpAudit({ id, question }: { id: string; question: string }) {
  const cli = await createShopCli();
  onTestFinished(() => cli.removeDirectory());
  const runAudit = async (sql: string) =>
    (await cli.runJsonLines("audit", cli.writeFile("pair.jsonl", toJsonLines([{ id, question, sql }])), "--json"))[0];
  return { cli, audit: runAudit };
}

test("stored answers are applied to a program that was edited after its audit", async () => {
  const { cli, audit } = await setUpAudit(SHOP_TASKS[0]);
  await audit(TOP_PRICE_LIMIT_ONE_SQL);
  await answerAllQuestions(cli, SHOP_TASKS);
  const { verdict, better } = await audit(TOP_PRICE_LIMIT_ONE_SQL);
  expect(verdict).toBe("refuted");
  expect(await audit(better)).toMatchObject({ program: better, verdict: "confirmed" });
  expect(await audit(COUNT_CUSTOMERS_SQL)).toMatchObject({
    program: COUNT_CUSTOMERS_SQL,
    verdict: "refuted",
    example: expect.anything(),
  });
  expect(await audit("SELECT nothing")).toMatchObject({ program: "SELECT nothing", verdict: "refuted" });
  expect(await audit(better)).toMatchObject({ verdict: "confirmed" });
});

test("an approval is neither transferred to an edited program nor removed by it", async () => {
  const { cli, audit } = await setUpAudit(SHOP_TASKS[1]);
  await audit(COUNT_CUSTOMERS_SQL);
  await cli.runOrThrow("review", "approve", "count", COUNT_CUSTOMERS_SQL);
  expect(await audit(TOP_PRICE_WITH_TIES_SQL)).toMatchObject({
    program: TOP_PRICE_WITH_TIES_SQL,
    verdict: "refuted",
    better: COUNT_CUSTOMERS_SQL,
  });
  expect(await cli.runJsonLines("export")).toMatchObject([{ program: COUNT_CUSTOMERS_SQL, approved: true }]);
  expect(await audit(COUNT_CUSTOMERS_SQL)).toMatchObject({ program: COUNT_CUSTOMERS_SQL, verdict: "confirmed" });
});

test("an edited program has no verdict until it is evaluated, and keeps its verdict after a rebuild", async () => {
  const { engine, getView, answerAllQuestions, readSchema } = await createTestEngine();
  const pair = { id: "oldest", source: "office", text: "Who is the oldest?", candidates: [{ program: ONE_OLDEST }] };
  engine.submit([{ ...pair, audit: ALL_OLDEST }]);
  await answerAllQuestions({ eve: ALL_OLDEST }, { expert: true });
  expect(engine.submit([{ ...pair, audit: YOUNGEST }])).toMatchObject([{ added: true }]);
  expect(getView().audit).toBeUndefined();
  await answerAllQuestions({ eve: ALL_OLDEST }, { expert: true });
  expect(getView().audit).toMatchObject({ program: YOUNGEST, verdict: "refuted" });
  expect(engine.submit([{ ...pair, audit: YOUNGEST }])).toMatchObject([{ added: false }]);

  await engine.sources.put(await readSchema(SCHEMA), { changed: ["staff.age"] });
  engine.review.reopen("oldest");
  await answerAllQuestions({ eve: ALL_OLDEST }, { expert: true });
  expect(getView().audit).toMatchObject({ program: YOUNGEST, verdict: "refuted" });
});

const ORDER_BY_AGE_SQL = "SELECT name FROM staff ORDER BY age DESC";

test.each([
  ["The hundred oldest", `${ORDER_BY_AGE_SQL} LIMIT 100`, `${ORDER_BY_AGE_SQL} LIMIT 500`],
  ["The twenty oldest", `${ORDER_BY_AGE_SQL} LIMIT 20`, `${ORDER_BY_AGE_SQL} LIMIT 30`],
  ["Everybody, oldest first", ORDER_BY_AGE_SQL, `${ORDER_BY_AGE_SQL} LIMIT 50`],
])(
  "another limit is not confirmed for %j, and does not become the verified program",
  async (text, correctSql, audit) => {
    const { engine, getView, answerAllQuestions } = await createTestEngine();
    const request = { id: "oldest", source: "office", text, candidates: [{ program: correctSql }] };
    engine.submit([request]);
    await answerAllQuestions({ eve: correctSql }, { expert: true });
    expect(getView()).toMatchObject({ status: "verified", program: correctSql });
    engine.submit([{ ...request, audit }]);
    await answerAllQuestions({ eve: correctSql }, { expert: true });
    expect(getView().audit?.verdict).toBe("undecided");
    expect(getView()).not.toMatchObject({ status: "verified", program: audit });

    await engine.review.approve("oldest", "olga", correctSql);
    expect(getView().audit?.verdict).toBe("refuted");
    await engine.review.approve("oldest", "olga", audit);
    expect(getView().audit?.verdict).toBe("confirmed");
  },
);

test("a reworded request keeps its audit, and the outdated pair does not fail the audit file", async () => {
  const { cli, audit } = await setUpAudit(SHOP_TASKS[1]);
  await audit(COUNT_CUSTOMERS_SQL);
  await cli.runOrThrow("review", "reword", "count", "How many things do we sell?");
  expect(await audit(TOP_PRICE_WITH_TIES_SQL)).toMatchObject({ verdict: "undecided" });
  expect(await cli.runJsonLines("export", "--all")).toMatchObject([
    { question: "How many things do we sell?", audit: { program: COUNT_CUSTOMERS_SQL } },
  ]);
});

test("a single audited program gets wide variants, and stays refuted when its example is withdrawn", async () => {
  const { engine, getView, answerAllQuestions, readSchema } = await createTestEngine();
  const [incorrectSql, correctSql] = ["COUNT(*)", "SUM(age)"].map(
    (aggregate) => `SELECT city, ${aggregate} FROM staff GROUP BY city`,
  );
  await engine.sources.put(await readSchema(SCHEMA, { share: "all" }));
  engine.submit([{ id: "oldest", source: "office", text: "Years lived, by city", audit: incorrectSql }]);
  await answerAllQuestions({ eve: correctSql }, { expert: true });
  expect(getView()).toMatchObject({ status: "verified", program: correctSql, audit: { verdict: "refuted" } });
  expect(getView().untested.join()).toContain("Only one program");

  await engine.sources.put(await readSchema(SCHEMA), { unshared: ["staff.city", "staff.age"] });
  await engine.drain();
  expect(getView().withdrawn).not.toEqual([]);
  expect(getView().audit?.verdict).toBe("refuted");
});
