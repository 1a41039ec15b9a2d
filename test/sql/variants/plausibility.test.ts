import { expect, it } from "vitest";
import { introducesDefect, isDegenerateQuery } from "../../../src/domains/sql/variants/plausibility.js";
import { generateQueryVariants } from "../../../src/domains/sql/variants/variant-generator.js";
import { analyzer } from "../analysis/shop-fixture.js";

it.each([
  [
    "a join of unrelated keys",
    "SELECT c.name FROM customers c JOIN order_items i ON i.product_id = c.id",
    "SELECT o.total FROM orders o JOIN referrals r ON r.referrer_id = o.customer_id",
  ],
  [
    "a subquery of unrelated keys",
    "SELECT name FROM customers WHERE id NOT IN (SELECT order_id FROM order_items)",
    "SELECT name FROM customers WHERE id NOT IN (SELECT customer_id FROM orders)",
  ],
  [
    "a join of words with numbers",
    "SELECT o.total FROM customers c JOIN orders o ON o.customer_id = c.name",
    "SELECT c.id FROM customers c JOIN products p ON p.name = c.name",
  ],
  [
    "a join without a condition",
    "SELECT c.name FROM customers c JOIN orders o WHERE o.total > 5",
    "SELECT c.name FROM customers c JOIN orders o CROSS JOIN products WHERE o.customer_id = c.id",
  ],
  [
    "two bounds that every value meets",
    "SELECT id FROM orders WHERE total < 40 OR total > 30",
    "SELECT id FROM orders WHERE total < 30 OR total > 40 OR id > 3",
  ],
  [
    "two exclusions that every value meets",
    "SELECT id FROM customers WHERE city <> 'Leeds' OR city <> 'York'",
    "SELECT id FROM customers WHERE city <> 'Leeds' OR name <> 'York'",
  ],
  ["a sum of dates", "SELECT sum(placed_on) FROM orders", "SELECT max(placed_on), sum(status = 'placed') FROM orders"],
  [
    "a subquery that selects an outer column",
    "SELECT id FROM customers WHERE city IN (SELECT city FROM orders)",
    "SELECT id FROM customers c WHERE EXISTS (SELECT city FROM orders WHERE customer_id = c.id)",
  ],
])("counts %s against a proposal and a variant", (_, defectiveSql, soundSql) => {
  const [defective, sound] = [analyzer.analyze(defectiveSql), analyzer.analyze(soundSql)];
  expect([isDegenerateQuery(defective), isDegenerateQuery(sound)]).toEqual([true, false]);
  expect([introducesDefect(sound, defective), introducesDefect(defective, sound)]).toEqual([true, false]);
});

it.each([
  ["SELECT total FROM orders WHERE customer_id = 'Ben Carter'", true],
  ["SELECT total FROM orders WHERE customer_id = '2'", false],
  ["SELECT id FROM customers WHERE city = 'leeds'", true],
  ["SELECT id FROM customers WHERE lower(city) = 'leeds' OR city = 'Oslo'", false],
])("finds whether %s has an unmatchable literal", (sql, expected) => {
  expect(isDegenerateQuery(analyzer.analyze(sql))).toBe(expected);
});

it("moves a literal to its column and then corrects its case", () => {
  const variants = generateQueryVariants(analyzer, "SELECT id FROM customers WHERE name = 'leeds'", "near");
  expect(variants.map(({ program }) => program)).toContain("SELECT id FROM customers WHERE city = 'Leeds'");
});

it.each([
  ["SELECT count(id), count(DISTINCT id) FROM customers", "SELECT id, id FROM customers"],
  [
    "SELECT o.id FROM orders o JOIN customers c ON c.id = o.customer_id WHERE c.city = 'Leeds'",
    "SELECT o.id FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.status = 'Leeds'",
  ],
])("does not vary %s to %s", (parent, variant) => {
  expect(introducesDefect(analyzer.analyze(parent), analyzer.analyze(variant))).toBe(true);
});
