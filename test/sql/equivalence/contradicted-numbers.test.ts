import { expect, test } from "vitest";
import { CONTRADICTS_REQUEST_SHAPE, type ProgramBehavior } from "../../../src/domains/domain.js";
import { openSqliteDomain, SHOP_SQL } from "../search/shop-fixture.js";

const domain = await openSqliteDomain(SHOP_SQL);
const FROM = "SELECT id FROM orders ";

async function isContradicted(request: string, clauses: string) {
  const [behavior] = await domain.merge([FROM + clauses], request);
  return (behavior as ProgramBehavior).shape.includes(CONTRADICTS_REQUEST_SHAPE);
}

test.each([
  ["The top 20 orders", "ORDER BY total DESC LIMIT 30", "ORDER BY total DESC LIMIT 20"],
  ["The top twenty orders", "ORDER BY total DESC LIMIT 100", "ORDER BY total DESC LIMIT 20"],
  ["The top 20 orders", "ORDER BY total DESC", "ORDER BY total DESC LIMIT 20"],
  ["List 15 orders", "LIMIT 16", "LIMIT 15"],
  ["Orders over 1,500", "WHERE total > 150", "WHERE total > 1500"],
  ["Orders of the last 45 days", "WHERE day > date('now', '-30 days')", "WHERE day > date('now', '-45 days')"],
  ["Orders within 7 of their number", "WHERE total <= id + 30", "WHERE total <= id + 7"],
  ["Customers with over 40 orders", "GROUP BY customer HAVING count(*) > 50", "GROUP BY customer HAVING count(*) > 40"],
  ["The top 20 orders over 75", "WHERE total > 90 ORDER BY day LIMIT 30", "WHERE total > 75 ORDER BY day LIMIT 20"],
])("%s: %s contradicts it, and %s does not", async (request, clauses, expected) => {
  expect(await isContradicted(request, clauses)).toBe(true);
  expect(await isContradicted(request, expected)).toBe(false);
});

test.each([
  ["The top 20 orders", "ORDER BY total DESC LIMIT 20"],
  ["Orders of more than 9", "WHERE total >= 10"],
  ["Orders over 5 dollars", "WHERE total > 500"],
  ["Orders of the last 2 weeks", "WHERE day > date('now', '-14 days')"],
  ["The 5th largest order", "ORDER BY total DESC LIMIT 1 OFFSET 4"],
  ["The larger of the two orders", "ORDER BY total DESC LIMIT 1"],
  ["Orders in Q3", "WHERE CAST(strftime('%m', day) AS INTEGER) BETWEEN 7 AND 9"],
  ["Orders of 2024", "WHERE day >= '2024-01-01' AND day < '2025-01-01' LIMIT 1000"],
])("%s: %s agrees with it", async (request, clauses) => {
  expect(await isContradicted(request, clauses)).toBe(false);
});
