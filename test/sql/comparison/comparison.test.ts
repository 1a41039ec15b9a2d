import { afterAll, beforeAll, expect, test } from "vitest";
import { openEngine, readSource } from "../../../src/index.js";
import { SHOP_FILE } from "../../fakes/demo-shop.js";
import { InProcessCliRunner } from "../../helpers/in-process-cli.js";

const ALL = "SELECT sum(total) FROM orders";
const NET = `${ALL} WHERE status <> 'refunded'`;
const FILTER = "orders.status <> 'refunded'";

const cli = new InProcessCliRunner();
const engine = openEngine({ home: cli.home });

beforeAll(async () => {
  await engine.sources.put(await readSource(engine.sandbox, "shop", SHOP_FILE, { share: "all" }));
});

afterAll(async () => {
  await engine.close();
  cli.removeDirectory();
});

test.each([
  ["most proposals keep the filter", NET, "by city", [NET, NET, ALL], [FILTER], []],
  ["most proposals drop it", NET, "by city", [ALL, ALL, NET], [], [FILTER]],
  ["the words name its value", NET, "with refunded orders", [NET], [], []],
  ["a qualifier has changed nothing", NET, "gross", [NET], [], []],
  ["only a variant adds a filter", ALL, "by city", [ALL], [null], []],
  ["a proposal adds a filter", ALL, "by city", [ALL, ALL, NET], [], []],
])("the filters carried over when %s", async (_, parentProgram, changedWords, proposals, settled, dropped) => {
  const candidates = [...proposals.map((program) => ({ program, weight: 1 })), { program: NET, weight: 0 }];
  const carried = await engine.sources.domain("shop").listCarriedDecisions({ parentProgram, changedWords, candidates });
  const listFilters = (decisions) => decisions.filter(({ kind }) => kind === "filter").map(({ value }) => value);
  expect([listFilters(carried.settled), listFilters(carried.dropped)]).toEqual([settled, dropped]);
});

test("a follow-up whose proposals all forget the parent's filter gets it back as a likely reading", async () => {
  engine.submit([{ id: "p", source: "shop", text: "What is our revenue?", candidates: [{ program: NET }] }]);
  await engine.review.approve("p", "olive", NET);
  const candidates = [{ program: "SELECT customer_id, sum(total) FROM orders GROUP BY customer_id" }];
  engine.submit([{ id: "c", parent: "p", source: "shop", text: "What is our revenue by customer?", candidates }]);
  await engine.drain();
  const restored = engine.utterance("c").posterior.find(({ program }) => program.includes("<> 'refunded'"));
  expect(restored.probability).toBeGreaterThan(0.2);
});

test("clauses are listed for each SELECT, and a nested query is elided", async () => {
  const program = `SELECT count(*) FROM orders o LEFT JOIN customers c ON c.id = o.customer_id
    WHERE total > 5 AND o.id IN (SELECT order_id FROM order_items) LIMIT 3`;
  const [clauses] = await engine.sources.domain("shop").listClauses([program]);
  expect(clauses).toEqual([
    "SELECT count(*)",
    "FROM orders o",
    "LEFT JOIN customers c ON c.id = o.customer_id",
    "WHERE total > 5",
    "WHERE o.id IN (…)",
    "SELECT order_id",
    "FROM order_items",
    "LIMIT 3",
  ]);
});
