import { describe, expect, it } from "vitest";
import { type Decision, getDecisionKey } from "../../../src/domains/sql/decisions/decision.js";
import { applyDecision, listDecisions } from "../../../src/domains/sql/decisions/query-decisions.js";
import { createBillingDatabase, createQuery } from "./billing-fixture.js";

const listKeys = (sql: string) =>
  listDecisions(createQuery(sql), ["filter", "measure", "time-zone"]).map(getDecisionKey).sort();

const NO_TESTS: Decision = { kind: "filter", subject: "clients.is_test", value: "NOT clients.is_test" };
const PAID: Decision = { kind: "filter", subject: "bills.status", value: "bills.status = 'paid'" };
const NET: Decision = { kind: "measure", subject: "bills", value: "bills.amount - bills.refunded" };
const OSLO: Decision = { kind: "time-zone", subject: "", value: "Europe/Oslo" };

const APPLICATIONS: [string, Decision, string, string][] = [
  [
    "a filter beside OR",
    PAID,
    "SELECT id FROM bills WHERE amount > 5 OR refunded > 0",
    "SELECT id FROM bills WHERE (amount > 5 OR refunded > 0) AND status = 'paid'",
  ],
  [
    "a filter before WINDOW",
    PAID,
    "SELECT rank() OVER w FROM bills\nWINDOW w AS (ORDER BY id)",
    "SELECT rank() OVER w FROM bills WHERE status = 'paid'\nWINDOW w AS (ORDER BY id)",
  ],
  [
    "another filter on a column",
    PAID,
    "SELECT id FROM bills b WHERE b.status <> 'void' AND amount > 5",
    "SELECT id FROM bills b WHERE b.status = 'paid' AND amount > 5",
  ],
  [
    "a filter in every subquery",
    PAID,
    "SELECT id FROM bills WHERE amount = (SELECT max(amount) FROM bills)",
    "SELECT id FROM bills WHERE amount = (SELECT max(amount) FROM bills WHERE status = 'paid') AND status = 'paid'",
  ],
  [
    "a filter on the nullable side of a join",
    PAID,
    "SELECT c.name FROM clients c LEFT JOIN bills b ON b.client_id = c.id",
    "SELECT c.name FROM clients c LEFT JOIN bills b ON b.client_id = c.id AND b.status = 'paid'",
  ],
  [
    "a parent's filter, in the author's layout",
    NO_TESTS,
    "SELECT status, count(id) AS n\nFROM bills\nGROUP BY 1\nORDER BY n",
    "SELECT bills.status, count(bills.id) AS n\nFROM bills\nJOIN clients ON clients.id = bills.client_id\nWHERE NOT clients.is_test\nGROUP BY 1\nORDER BY n",
  ],
  [
    "a grandparent's filter in a CTE",
    NO_TESTS,
    "WITH c AS (SELECT * FROM bill_lines l) SELECT quantity FROM c",
    "WITH c AS (SELECT l.* FROM bill_lines l JOIN bills b ON b.id = l.bill_id JOIN clients c2 ON c2.id = b.client_id WHERE NOT c2.is_test) SELECT quantity FROM c",
  ],
  [
    "a parent's filter under an outer join",
    NO_TESTS,
    "SELECT r.name FROM rivers r LEFT JOIN bills b ON b.id = r.id",
    "SELECT r.name FROM rivers r LEFT JOIN bills b ON b.id = r.id AND EXISTS (SELECT 1 FROM clients c WHERE c.id = b.client_id AND NOT c.is_test)",
  ],
  [
    "no filter, without its join",
    { ...NO_TESTS, value: null },
    "SELECT b.id FROM bills b JOIN clients c ON c.id = b.client_id WHERE c.is_test = false",
    "SELECT b.id FROM bills b",
  ],
  [
    "no filter, without its semi-join",
    { ...NO_TESTS, value: null },
    "SELECT id FROM bills WHERE client_id IN (SELECT id FROM clients WHERE NOT is_test) AND amount > 5",
    "SELECT id FROM bills WHERE amount > 5",
  ],
  [
    "a measure inside a change of unit",
    NET,
    "SELECT sum(amount / 100.0) FROM bills",
    "SELECT sum((amount - refunded) / 100.0) FROM bills",
  ],
  [
    "a measure in the arms of CASE",
    NET,
    "SELECT sum(CASE WHEN id > 1 THEN amount ELSE 0 END), sum(CASE WHEN id < 2 THEN amount / 2 END) FROM bills",
    "SELECT sum(CASE WHEN id > 1 THEN amount - refunded ELSE 0 END), sum(CASE WHEN id < 2 THEN (amount - refunded) / 2 END) FROM bills",
  ],
  [
    "a measure of a CTE that has every column",
    NET,
    "WITH base AS (SELECT * FROM bills) SELECT sum(b.amount) FROM base b",
    "WITH base AS (SELECT * FROM bills) SELECT sum(b.amount - b.refunded) FROM base b",
  ],
  [
    "a measure of a CTE that lacks a column",
    NET,
    "WITH base AS (SELECT id, amount FROM bills) SELECT sum(amount), avg(amount) FROM base",
    "WITH base AS (SELECT id, amount, refunded FROM bills) SELECT sum(amount - refunded), avg(amount - refunded) FROM base",
  ],
  [
    "a measure that a CTE computes",
    NET,
    "WITH base AS (SELECT amount / 100.0 AS dollars FROM bills) SELECT sum(dollars) FROM base",
    "WITH base AS (SELECT (amount - refunded) / 100.0 AS dollars FROM bills) SELECT sum(dollars) FROM base",
  ],
  [
    "a measure for a difference of sums",
    { ...NET, value: "bills.amount" },
    "SELECT SUM(amount) - SUM(refunded) FROM bills",
    "SELECT SUM(amount) FROM bills",
  ],
  [
    "a time zone for dates, but not for durations",
    OSLO,
    "SELECT issued_at::date, now() - issued_at FROM bills WHERE issued_at >= '2024-03-01'",
    "SELECT (issued_at AT TIME ZONE 'Europe/Oslo')::date, now() - issued_at FROM bills WHERE issued_at AT TIME ZONE 'Europe/Oslo' >= '2024-03-01'",
  ],
  [
    "a time zone for a column in UTC",
    OSLO,
    "SELECT date_trunc('month', due_at) FROM bills",
    "SELECT date_trunc('month', due_at AT TIME ZONE 'UTC' AT TIME ZONE 'Europe/Oslo') FROM bills",
  ],
  [
    "a filter in the query's time zone",
    { kind: "filter", subject: "bills.issued_at", value: "bills.issued_at >= '2024-05-01'" },
    "SELECT id FROM bills WHERE (issued_at AT TIME ZONE 'Europe/Oslo') >= '2024-03-01'",
    "SELECT id FROM bills WHERE issued_at AT TIME ZONE 'Europe/Oslo' >= '2024-05-01'",
  ],
  [
    "a grouping by a parent's column",
    { kind: "grouping", subject: "", value: "clients.country" },
    "SELECT b.ship_country, count(*) FROM bills b GROUP BY 1",
    "SELECT c.country, count(*) FROM bills b JOIN clients c ON c.id = b.client_id GROUP BY 1",
  ],
  [
    "a date column",
    { kind: "date-column", subject: "", value: "bills.due_at" },
    "SELECT count(*) FROM bills WHERE issued_at >= '2024-03-01'",
    "SELECT count(*) FROM bills WHERE due_at >= '2024-03-01'",
  ],
  [
    "output columns",
    { kind: "output", subject: "", value: "clients.name, bills.amount" },
    "SELECT b.id FROM bills b",
    "SELECT c.name, b.amount FROM bills b JOIN clients c ON c.id = b.client_id",
  ],
  [
    "an order",
    { kind: "order", subject: "", value: "bills.refunded DESC LIMIT 2" },
    "SELECT id FROM bills ORDER BY amount LIMIT 1",
    "SELECT id FROM bills ORDER BY refunded DESC LIMIT 2",
  ],
  [
    "DISTINCT",
    { kind: "distinct", subject: "", value: "DISTINCT" },
    "SELECT status FROM bills",
    "SELECT DISTINCT status FROM bills",
  ],
  [
    "a ranking function",
    { kind: "ties", subject: "", value: "rank" },
    "SELECT ROW_NUMBER() OVER (ORDER BY amount) FROM bills",
    "SELECT RANK() OVER (ORDER BY amount) FROM bills",
  ],
];

describe("listDecisions", () => {
  it.each([
    "SELECT SUM(b.amount - b.refunded) / 100.0 FROM bills b JOIN clients c ON c.id = b.client_id AND c.is_test = false WHERE b.status IN ('paid')",
    "SELECT sum(amount) - sum(refunded) FROM bills WHERE status = 'paid' AND client_id IN (SELECT id FROM clients WHERE is_test IS NOT TRUE)",
    `WITH totals AS (SELECT client_id, sum(amount - coalesce(refunded, 0)) AS net FROM bills WHERE status = 'paid' GROUP BY 1)
     SELECT sum(net) FROM totals t WHERE EXISTS (SELECT 1 FROM clients k WHERE k.id = t.client_id AND NOT k.is_test)`,
  ])("finds the same decisions in %s", (sql) => {
    expect(listKeys(sql)).toEqual([NO_TESTS, PAID, NET].map(getDecisionKey).sort());
  });

  it.each([
    "SELECT c.name FROM clients c LEFT JOIN bills b ON b.client_id = c.id WHERE b.id IS NULL",
    "SELECT id FROM bills WHERE status = 'paid' EXCEPT SELECT id FROM bills WHERE status = 'void'",
    "SELECT sum(amount), sum(refunded) FROM bills",
  ])("finds no filter or measure in %s", (sql) => {
    expect(listKeys(sql)).toEqual([]);
  });
});

describe("applyDecision", () => {
  it.each(APPLICATIONS)("applies %s", (_, decision, sql, expectedSql) => {
    expect(applyDecision(createQuery(sql), decision)?.sql).toBe(expectedSql);
  });

  it("writes queries that PostgreSQL runs", async () => {
    await using database = await createBillingDatabase();
    for (const [, , , sql] of APPLICATIONS) await expect(database.query(sql), sql).resolves.toBeDefined();
  }, 60_000);

  it("returns the query itself if it makes the decision already", () => {
    const query = createQuery("SELECT id FROM clients WHERE is_test = false");
    expect(applyDecision(query, NO_TESTS)).toBe(query);
  });

  it.each([
    [NO_TESTS, "SELECT name FROM rivers"],
    [PAID, "SELECT name FROM clients"],
    [NO_TESTS, "SELECT name FROM clients RIGHT JOIN rivers USING (name)"],
    [NO_TESTS, "SELECT 1 FROM clients FULL JOIN rivers ON true"],
    [NO_TESTS, "SELECT 1 FROM clients JOIN rivers ON true RIGHT JOIN rivers r ON true"],
    [NO_TESTS, "SELECT 1 FROM rivers r LEFT JOIN (rivers JOIN clients ON true) ON true"],
    [NET, "SELECT count(*) FROM bills"],
    [OSLO, "SELECT id FROM bills WHERE issued_at > now() - interval '3 days'"],
    [{ ...PAID, value: "gone.status = 'paid'" }, "SELECT id FROM bills"],
    [{ ...PAID, value: "bills.status = " }, "SELECT id FROM bills"],
  ])("finds no place for %j in %s", (decision, sql) => {
    expect(applyDecision(createQuery(sql), decision)).toBeUndefined();
  });
});
