import { afterAll, expect, test, vi } from "vitest";
import { QueryAnalyzer } from "../../src/domains/sql/analysis/query-analyzer.js";
import { EditableQuery } from "../../src/domains/sql/decisions/editable-query.js";
import { dialect } from "../../src/domains/sql/dialects/postgres/dialect.js";
import { rebindQueryToNewRequest } from "../../src/domains/sql/knowledge/template-binding.js";
import { loadDefinition } from "../sql/catalog/fixtures.js";

vi.stubEnv("APEL_TODAY", "2025-05-14");
afterAll(() => vi.unstubAllEnvs());

const analyzer = new QueryAnalyzer(
  dialect,
  await loadDefinition(
    `CREATE TABLE orders (total INTEGER, placed_on DATE, shipped_on DATE, returned_on DATE,
       status TEXT CHECK (status IN ('open', 'on hold', 'shipped', 'returned')));`,
    "all",
  ),
);
const rebind = (sql: string, oldRequest: string, newRequest: string) =>
  rebindQueryToNewRequest(new EditableQuery(analyzer, sql), oldRequest, newRequest)?.sql;
const select = (condition: string) => `SELECT round(sum(total), 2) FROM orders WHERE ${condition}`;
const between = (start: string, end: string) => `placed_on >= '${start}' AND placed_on < '${end}'`;

test.each([
  ["In Q3", between("2024-07-01", "2024-10-01"), "In Q1", between("2025-01-01", "2025-04-01")],
  ["As of June 30, 2024", "placed_on <= '2024-06-30'", "As of May 30, 2024", "placed_on <= '2024-05-30'"],
  ["As of 30 June 2024", "placed_on < '2024-07-01'", "As of 31 July 2024", "placed_on < '2024-08-01'"],
  ["Up to the 30th of June", "placed_on <= '2024-06-30'", "Up to the 30th of July", "placed_on <= '2024-07-30'"],
  [
    "March and April 2024",
    between("2024-03-01", "2024-05-01"),
    "June and July 2024",
    between("2024-06-01", "2024-08-01"),
  ],
  ["March to May 2024", between("2024-03-01", "2024-06-01"), "March to July 2024", between("2024-03-01", "2024-08-01")],
  ["Last 2 weeks", "placed_on > now() - interval '2 weeks'", "Last 3 weeks", "placed_on > now() - interval '3 weeks'"],
  ["Open orders", "status = 'open'", "On hold orders", "status = 'on hold'"],
])("%j with %s is bound to %j as %s", (request, condition, newRequest, expected) => {
  expect(rebind(select(condition), request, newRequest)).toBe(select(expected));
});

test.each([
  ["Q3 last year", between("2024-07-01", "2024-10-01"), "Q1 last year"],
  ["March this year", between("2025-03-01", "2025-04-01"), "December this year"],
  ["Last March", between("2025-03-01", "2025-04-01"), "Last May"],
  ["Due in May", between("2025-05-01", "2025-06-01"), "Due in June"],
  ["March and April 2024", between("2024-03-01", "2024-05-01"), "March and June 2024"],
  ["2023 and 2024", "extract(year FROM placed_on) BETWEEN 2023 AND 2024", "2021 and 2024"],
  ["March to May 2024", between("2024-03-01", "2024-06-01"), "November to February 2024"],
  ["Last 2 weeks", "placed_on > now() - interval '14 days'", "Last 3 weeks"],
  ["Over 2 million", "total > 2000000", "Over 3 million"],
  ["Last 4 weeks", "total / 4 > 0 AND placed_on > now() - interval '28 days'", "Last 8 weeks"],
  ["Last 12 months", "total * 12 > 0 AND placed_on > now() - interval '1 year'", "Last 6 months"],
  ["Shipped orders this week", "status = 'shipped' AND shipped_on > now()", "Open orders this week"],
  ["Open orders this week", "status = 'open' AND placed_on > now()", "Returned orders this week"],
])("%j with %s is inherited by the same text, but not by %j", (request, condition, newRequest) => {
  expect(rebind(select(condition), request, request)).toBe(select(condition));
  expect(rebind(select(condition), request, newRequest)).toBeUndefined();
});

test("an alias that spells a replaced value is renamed wherever it occurs", () => {
  const createQuery = (alias: string, status: string, period: string, limit: number) =>
    `SELECT total AS ${alias}, total AS margin FROM orders WHERE status = '${status}' AND ${period} ORDER BY ${alias} LIMIT ${limit}`;
  expect(
    rebind(
      createQuery("top5_open_mar_2024", "open", between("2024-03-01", "2024-04-01"), 5),
      "Top 5 open orders in March 2024",
      "Top 8 on hold orders in May 2023",
    ),
  ).toBe(createQuery("top8_on_hold_may_2023", "on hold", between("2023-05-01", "2023-06-01"), 8));
});
