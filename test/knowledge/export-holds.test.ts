import { expect, test } from "vitest";
import { Session } from "../../src/application/access/session.js";
import { searchVerifiedRequests } from "../../src/application/agent.js";
import { listReviewQueue } from "../../src/application/review.js";
import { readTermDefinition } from "../../src/domains/sql/knowledge/term-definition.js";
import type { Engine } from "../../src/engine/api.js";
import { exportText } from "../../src/exchange/export.js";
import { areDefinitionsInConflict, hashTermDefinition } from "../../src/knowledge/term-conflicts.js";
import { analyzer } from "../sql/decisions/billing-fixture.js";
import { createTask, createTeam, SCHEMA } from "./team-fixture.js";

const selectRevenue = (condition: string, amount = "amount") =>
  `SELECT sum(${amount}) AS revenue FROM bills JOIN clients ON clients.id = client_id WHERE ${condition}`;
const PAID = "status = 'paid'";

test.each([
  ["Revenue for the board", selectRevenue(PAID, "amount - refunded"), true],
  ["Our revenue", selectRevenue("status IN ('paid', 'overdue')"), true],
  ["Revenue for the board", selectRevenue("status IN ('paid', 'overdue')"), true],
  ["Revenue by country", `${selectRevenue(`${PAID} AND NOT is_test`)} GROUP BY country`, true],
  ["Revenue", "SELECT sum(amount) FROM bills", true],
  ["Revenue", `WITH b AS (SELECT * FROM bills WHERE ${PAID}) SELECT sum(amount - refunded) FROM b`, true],
  ["Revenue by country", `${selectRevenue(PAID)} GROUP BY country`, false],
  ["Revenue by status", "SELECT status, sum(amount) AS revenue FROM bills GROUP BY status", false],
  ["Revenue from Norway", selectRevenue(`${PAID} AND country = 'Norway'`), false],
  ["Revenue from Scandinavians", selectRevenue(`${PAID} AND country = 'Norway'`), false],
  ["Revenue in March 2024", selectRevenue(`${PAID} AND due_at >= '2024-03-01'`), false],
  ["Lost revenue", selectRevenue("status = 'void'"), false],
  ["Revenue, including void bills", "SELECT sum(amount) FROM bills", false],
])("%j with %s conflicts with paid amounts as revenue: %s", (request, program, expected) => {
  const readDefinition = (text: string, sql: string) =>
    readTermDefinition(analyzer, analyzer.schema.tableDefinitions, text, sql);
  const [a, b] = [readDefinition("What is our revenue?", selectRevenue(PAID)), readDefinition(request, program)];
  expect(a?.term).toBe("revenue");
  expect(!!a && a.term === b?.term && areDefinitionsInConflict(hashTermDefinition(a), hashTermDefinition(b))).toBe(
    expected,
  );
});

async function listExportedIds(engine: Engine) {
  const lines = await Array.fromAsync(exportText(engine, { format: "jsonl" }));
  return lines.map((line) => JSON.parse(line).id);
}

const NET = "SELECT sum(amount - refunded) AS revenue FROM bills";
const GROSS = "SELECT sum(amount) AS revenue FROM bills";

test("two meanings of one term wait for an owner, and a private request is not named", async () => {
  const { engine, labelTask, getView } = await createTeam();
  const session = new Session(engine, { role: "operator", person: "olga" });
  await labelTask(createTask("net", "What is our revenue?", NET, NET, GROSS));
  expect(await listExportedIds(engine)).toEqual(["net"]);

  const origin = { platform: "test", channel: "board" };
  await labelTask({ ...createTask("gross", "Revenue for the board", GROSS, GROSS), origin });
  expect(engine.list({ statuses: ["verified"] })).toHaveLength(2);
  expect(await listExportedIds(engine)).toEqual([]);
  expect(await searchVerifiedRequests(session, "revenue", { limit: 5 })).toEqual([]);
  expect(listReviewQueue(session).map(({ id }) => id)).toEqual(["net", "gross"]);
  expect(getView("gross").exportHold).toContain('Request net means something else by "revenue"');
  expect(getView("net").exportHold).toContain("Another request");

  await engine.review.approve("net", "olga");
  expect(getView("net")).toMatchObject({ approvedBy: undefined, exportHold: undefined });
  expect(await listExportedIds(engine)).toEqual(["net"]);
  engine.review.discard("gross");
  expect(listReviewQueue(session)).toEqual([]);
});

test("a source can require a sign-off for each request, inherited ones included", async () => {
  const { engine, readSchema, labelTask, prepareTask } = await createTeam();
  await engine.sources.put(await readSchema(SCHEMA, { share: "all", requireSignOff: true }));
  const program = "SELECT max(seats) FROM accounts WHERE region = 'East'";
  await labelTask(createTask("east", "Most seats in the East", program, program));
  expect(await listExportedIds(engine)).toEqual([]);
  await engine.review.approve("east", "olga");
  expect(await prepareTask(createTask("west", "Most seats in the West", ""))).toMatchObject({
    status: "verified",
    exportHold: expect.stringContaining("signs it off"),
  });
  expect(await listExportedIds(engine)).toEqual(["east"]);
});
