import { expect, test } from "vitest";
import { layOutQuery } from "../../src/domains/sql/query-layout.js";

test("a long query gets one line for each clause and condition", () => {
  const expected = `WITH paid AS (
  SELECT account_id, sum(CASE WHEN a AND b THEN 1 END) AS n, extract(year FROM t)
  FROM invoices
  GROUP BY 1
)
SELECT left(a.name, 3), p.from, x IS DISTINCT FROM y
FROM accounts a
LEFT OUTER JOIN paid p ON p.account_id = a.id
WHERE n BETWEEN 1 AND 2
  AND (note = 'from here  and where' OR id IN (SELECT id FROM t))
ORDER BY rank() OVER (ORDER BY n)
LIMIT 5`;
  expect(layOutQuery(expected.replace(/(?<=\()\n +|\n(?=\))/g, "").replace(/\n */g, " "))).toBe(expected);
});

test.each([
  "SELECT name FROM products WHERE price > 5",
  String.raw`SELECT E'it\'s from a place where nothing may change' AS a_long_name_for_a_column FROM products`,
  "SELECT $$a text from a place where nothing may change$$ AS a_long_name_for_a_column FROM products",
])("a short query, or one with a dialect's own quoting, is left as it is: %s", (sql) => {
  expect(layOutQuery(sql)).toBe(sql);
});
