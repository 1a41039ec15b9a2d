import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ALL_OLDEST, createTestEngine, OLDEST, SCHEMA } from "./test-engine.js";

const ORDERS = `CREATE TABLE orders (id INTEGER PRIMARY KEY, amount INTEGER NOT NULL, region TEXT NOT NULL);
CREATE TABLE refunds (order_id INTEGER NOT NULL REFERENCES orders (id));`;

async function createOrdersEngine(text: string, ...programs: string[]) {
  const testEngine = await createTestEngine();
  const { engine, readSchema } = testEngine;
  await engine.sources.put(await readSchema(ORDERS));
  const candidates = programs.map((program, index) => ({ program, weight: index === 0 ? 400 : 1 }));
  engine.submit([{ id: "u", source: "office", text, candidates }]);
  return testEngine;
}

test("an improbable candidate that reads a table that the request names is shown before verifying", async () => {
  const intended = "SELECT sum(amount) FROM orders WHERE id NOT IN (SELECT order_id FROM refunds)";
  const { answerAllQuestions, getView } = await createOrdersEngine(
    "Total of the orders that were not refunded",
    "SELECT sum(amount) FROM orders",
    intended,
  );
  await answerAllQuestions({ ann: intended }, { expert: true });
  expect(getView("u")).toMatchObject({ status: "verified", program: expect.stringContaining("refunds") });
});

test("a supplied program that reads a hidden column is neither refused nor verified by earlier answers", async () => {
  const [first, supplied] = ["SELECT sum(amount) FROM orders", "SELECT sum(amount) FROM orders WHERE region = 'North'"];
  const { engine, answerAllQuestions, getView } = await createOrdersEngine("The total amount", first);
  await answerAllQuestions({ ann: first, bo: first });
  expect(getView("u").status).toBe("verified");

  expect(await engine.review.supply("u", supplied)).toMatchObject({ passed: [], failed: [] });
  expect(getView("u").status).toBe("open");
  expect(getView("u").posterior.find(({ program }) => program === supplied)).toMatchObject({
    supporters: [],
    ruledOutBy: undefined,
  });
  await answerAllQuestions({ ann: supplied, bo: supplied });
  expect(getView("u")).toMatchObject({ status: "verified", program: supplied });
});

test("a LIMIT that contradicts the request is not verified, although no card can refute it", async () => {
  const [wrong, intended] = [30, 20].map((count) => `SELECT amount FROM orders ORDER BY amount DESC LIMIT ${count}`);
  const { answerAllQuestions, getView } = await createOrdersEngine("The amounts of the top 20 orders", wrong);
  await answerAllQuestions({ ann: intended, bo: intended });
  expect(getView("u")).toMatchObject({ status: "verified", program: intended });
});

test("a reader who overlooks a scaled number does not get a contradicting one verified", async () => {
  const { engine, answerAllQuestions, getView } = await createTestEngine();
  const program = "SELECT name FROM staff ORDER BY age DESC LIMIT 30";
  engine.submit([{ id: "u", source: "office", text: "The top 20 by age", candidates: [{ program }] }]);
  await answerAllQuestions({ ann: program }, { expert: true });
  expect(getView("u")).toMatchObject({ status: "stuck", program });
});

test("a contradicted number goes to an owner if no candidate has the request's", async () => {
  const { engine, answerAllQuestions, getView } = await createTestEngine({ policy: { variants: false } });
  const program = "SELECT name FROM staff ORDER BY age DESC LIMIT 30";
  engine.submit([{ id: "u", source: "office", text: "The top 20 by age", candidates: [{ program }] }]);
  await answerAllQuestions({ ann: program }, { expert: true });
  expect(getView("u")).toMatchObject({ status: "stuck", reason: expect.stringContaining("a number that the request") });
});

test.each([
  ["a pool", false],
  ["a pool that awaits its rebuild", true],
])("unsharing erases the values of %s from the home's files, and the answers still count", async (_, isReset) => {
  const { engine, home, readSchema, answerAllQuestions, getView } = await createTestEngine();
  const schema = SCHEMA.replace(/'(Ada|Bo|Cy)'/g, "'Zq$1'");
  await engine.sources.put(await readSchema(schema, { share: "all" }));
  engine.submit([OLDEST]);
  const answerCount = await answerAllQuestions({ ann: ALL_OLDEST, bo: ALL_OLDEST });
  const readStoreFiles = () =>
    readdirSync(home)
      .filter((name) => name.startsWith("apel.db"))
      .map((name) => readFileSync(join(home, name), "latin1"))
      .join();
  expect(readStoreFiles()).toMatch(/Zq(Ada|Bo|Cy)/);

  if (isReset) {
    await engine.sources.put(await readSchema(schema, { share: "all" }), { changed: ["staff"] });
    engine.review.reopen("oldest");
  }
  await engine.sources.put(await readSchema(schema), { unshared: ["staff.name", "staff.city", "staff.age"] });
  expect(readStoreFiles()).not.toMatch(/Zq(Ada|Bo|Cy)/);

  await engine.drain();
  expect(answerCount).toBeGreaterThan(0);
  expect(getView().posterior[0]).toMatchObject({ program: ALL_OLDEST, supporters: ["ann", "bo"] });
  // The variants of a rebuilt pool are new to the erased questions, so they take another question.
  expect(getView().status).toBe(isReset ? "open" : "verified");
});
