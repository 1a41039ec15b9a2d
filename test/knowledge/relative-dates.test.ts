import { afterEach, expect, test, vi } from "vitest";
import { Session } from "../../src/application/access/session.js";
import { AGENT_ACTOR, searchVerifiedRequests, submitForVerification } from "../../src/application/agent.js";
import { readDateValidity } from "../../src/domains/sql/knowledge/date-literals.js";
import { rebindQueryToNewRequest } from "../../src/domains/sql/knowledge/template-binding.js";
import { listVerifiedPairs } from "../../src/store/utterances/utterances.js";
import { createQuery } from "../sql/decisions/billing-fixture.js";
import { createTask, createTeam } from "./team-fixture.js";

/** A Wednesday. */
const DAY = "2025-06-18";
const select = (condition: string) => `SELECT sum(amount) FROM bills WHERE ${condition}`;
const between = (start: string, end: string, column = "due_at") => `${column} >= '${start}' AND ${column} < '${end}'`;
const MAY = between("2025-05-01", "2025-06-01");

afterEach(() => vi.unstubAllEnvs());

// The last column is the condition on 10 March 2026. Without one, the request is asked again.
test.each([
  ["Last month", MAY, "2025-07-01", between("2026-02-01", "2026-03-01")],
  ["Last month", "due_at::text LIKE '2025-05%'", "2025-07-01", "due_at::text LIKE '2026-02%'"],
  ["This year", "extract(year FROM due_at) = 2025", "2026-01-01", "extract(year FROM due_at) = 2026"],
  ["Year-to-date", "due_at >= '2025-01-01'", "2026-01-01", "due_at >= '2026-01-01'"],
  ["Last quarter", between("2025-01-01", "2025-04-01"), "2025-07-01", between("2025-10-01", "2026-01-01")],
  ["Last week", between("2025-06-09", "2025-06-16"), "2025-06-23", between("2026-03-02", "2026-03-09")],
  ["Yesterday's", "due_at::date = '2025-06-17'", "2025-06-19", "due_at::date = '2026-03-09'"],
  ["In the last 30 days", "due_at >= '2025-05-19'", "2025-06-19", "due_at >= '2026-02-08'"],
  ["In February", between("2025-02-01", "2025-03-01"), "2026-02-01", between("2026-02-01", "2026-03-01")],
  ["This year", between("2025-01-01", "2025-06-18"), "2025-06-19", undefined],
  ["This fiscal year", "due_at >= '2025-04-01'", "2025-07-01", undefined],
  ["Last month", "extract(year FROM due_at) = 2025 AND extract(month FROM due_at) = 5", "2025-07-01", undefined],
  ["Last month", "extract(month FROM due_at) = 5", "2025-07-01", undefined],
  ["Last month", "extract(epoch FROM due_at) >= 1746057600", "2025-06-19", undefined],
  ["Last month", "to_char(due_at, 'YYYYMM') = '202505'", "2025-06-19", undefined],
  ["Letzten Monat", MAY, "2025-07-01", undefined],
  ["Von 2025 bis heute", between("2025-01-01", "2025-06-19"), "2025-06-19", undefined],
])("%j with %s expires on %s", (request, condition, expiresOn, renewed) => {
  const query = createQuery(select(condition));
  expect(readDateValidity(query, request, [DAY])).toEqual({ asOf: DAY, expiresOn });
  vi.stubEnv("APEL_TODAY", "2026-03-10");
  expect(rebindQueryToNewRequest(query, request, request, DAY)?.sql).toBe(renewed && select(renewed));
});

test.each([
  ["Last month", "due_at >= date_trunc('month', now()) - interval '1 month' LIMIT 5"],
  ["In May 2025", MAY],
  ["Im Mai 2025", MAY],
  ["Last month (as of 2025-06-02)", MAY],
  ["May '25", MAY],
  ["The last quarter of 2024", between("2024-10-01", "2025-01-01")],
  ["Over 2,020", "amount > 2020"],
  ["Unpaid", "coalesce(due_at, '9999-12-31') > '1970-01-01' AND status = 'Spring 2025'"],
])("%j with %s never expires", (request, condition) => {
  expect(readDateValidity(createQuery(select(condition)), request, [DAY])).toBeNull();
});

test("a query that is verified after its period has ended is dated by the day of asking, and its alias moves", () => {
  const query = createQuery(`SELECT sum(amount) AS may_2025 FROM bills WHERE ${MAY}`);
  expect(readDateValidity(query, "Last month", ["2025-07-02", DAY])).toEqual({ asOf: DAY, expiresOn: "2025-07-01" });
  vi.stubEnv("APEL_TODAY", "2025-07-02");
  expect(rebindQueryToNewRequest(query, "Last month", "Last month", DAY)?.sql).toContain("AS june_2025");
});

test("expired dates are moved or withheld in searches, repeats and prompts", async () => {
  const { engine, labelTask, getView } = await createTeam();
  const [may, june] = [
    between("2025-05-01", "2025-06-01", "issued_on"),
    between("2025-06-01", "2025-07-01", "issued_on"),
  ];
  const fiscal = select("issued_on >= '2025-04-01'");
  const task = createTask("month", "Amount billed last month", select(may), select(may));
  expect(await labelTask(task)).toMatchObject({ status: "verified", text: task.text, program: select(may) });
  await labelTask(createTask("fiscal", "Amount billed this fiscal year", fiscal, fiscal));
  const session = new Session(engine, AGENT_ACTOR, Date.now);
  const search = async () =>
    (await searchVerifiedRequests(session, "amount billed", { limit: 5 })).map(({ text, program }) => [text, program]);
  expect(await search()).toHaveLength(2);
  expect(submitForVerification(session, "office", task.text, []).id).toBe("month");

  vi.stubEnv("APEL_TODAY", "2025-07-01");
  expect(getView("month")).toMatchObject({ status: "verified", text: "Amount billed last month (as of 2025-06-18)" });
  expect(await search()).toEqual([[task.text, select(june)]]);
  expect(listVerifiedPairs(engine.store, 1, 5)).toEqual([]);
  const { id } = submitForVerification(session, "office", task.text, []);
  const [repeat] = engine.submit([{ source: "office", text: "Amount billed this fiscal year" }]);
  await engine.drain();
  expect(getView(id)).toMatchObject({ status: "verified", text: task.text, program: select(june), questions: [] });
  expect(getView(repeat.id).status).toBe("failed");
  expect(await search()).toEqual([[task.text, select(june)]]);
});
