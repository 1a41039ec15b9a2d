const FROM_INNER_JOIN = "FROM customers c JOIN orders o ON o.customer_id = c.id";
const FROM_LEFT_JOIN = "FROM customers c LEFT JOIN orders o ON o.customer_id = c.id";
const TEA_QUERY = "SELECT name FROM products WHERE category = 'tea'";

/**
 * Each case is `[kind, parent, expectedVariant]`: a rule id, a query, and one variant that the rule generates from it.
 */
export const RULE_CASES: [string, string, string][] = [
  [
    "all-ties",
    `${TEA_QUERY} ORDER BY price DESC LIMIT 1`,
    `${TEA_QUERY} AND price = (SELECT MAX(price) FROM products WHERE category = 'tea')`,
  ],
  [
    "all-ties",
    "SELECT city, COUNT(*) AS n FROM customers GROUP BY 1 ORDER BY n LIMIT 1",
    "SELECT city, COUNT(*) AS n FROM customers GROUP BY 1 HAVING COUNT(*) = (SELECT COUNT(*) FROM customers GROUP BY city ORDER BY COUNT(*) LIMIT 1)",
  ],
  [
    "all-ties",
    "SELECT name FROM customers WHERE id = (SELECT customer_id FROM orders ORDER BY total LIMIT 1)",
    "SELECT name FROM customers WHERE id IN (SELECT customer_id FROM orders WHERE total = (SELECT MIN(total) FROM orders))",
  ],
  [
    "all-ties",
    `SELECT c.name ${FROM_INNER_JOIN} ORDER BY o.total LIMIT 1`,
    `SELECT DISTINCT c.name ${FROM_INNER_JOIN} WHERE o.total = (SELECT MIN(o.total) ${FROM_INNER_JOIN})`,
  ],
  [
    "one-of-ties",
    "SELECT name FROM products WHERE price = (SELECT MAX(price) FROM products)",
    "SELECT name FROM products ORDER BY price DESC LIMIT 1",
  ],
  ["top-row", "SELECT name, MIN(price) FROM products", "SELECT name, price FROM products ORDER BY price LIMIT 1"],

  ["reverse-order", `${TEA_QUERY} ORDER BY price DESC`, `${TEA_QUERY} ORDER BY price`],
  ["drop-limit", `${TEA_QUERY} LIMIT 3`, TEA_QUERY],
  ["add-limit", `${TEA_QUERY} ORDER BY price`, `${TEA_QUERY} ORDER BY price LIMIT 1`],
  [
    "every-match",
    "SELECT total FROM orders WHERE customer_id = (SELECT id FROM customers WHERE name = 'Ben Carter')",
    "SELECT total FROM orders WHERE customer_id IN (SELECT id FROM customers WHERE name = 'Ben Carter')",
  ],
  [
    "other-ranking",
    "SELECT ROW_NUMBER() OVER (ORDER BY price) FROM products",
    "SELECT RANK() OVER (ORDER BY price) FROM products",
  ],
  [
    "keep-blanks",
    "SELECT id FROM customers WHERE email <> 'x'",
    "SELECT id FROM customers WHERE (email <> 'x' OR email IS NULL)",
  ],
  [
    "zero-for-blank",
    `SELECT c.id, SUM(o.total) ${FROM_LEFT_JOIN} GROUP BY c.id`,
    `SELECT c.id, COALESCE(SUM(o.total), 0) ${FROM_LEFT_JOIN} GROUP BY c.id`,
  ],
  [
    "whole-last-day",
    "SELECT referrer_id FROM referrals WHERE sent_at BETWEEN '2024-01-01' AND '2024-12-31'",
    "SELECT referrer_id FROM referrals WHERE sent_at >= '2024-01-01' AND sent_at < '2025-01-01'",
  ],
  [
    "compound-by-key",
    "SELECT name FROM customers EXCEPT SELECT name FROM customers JOIN referrals ON referred_id = id",
    "SELECT name FROM customers WHERE id NOT IN (SELECT customers.id FROM customers JOIN referrals ON referred_id = id)",
  ],
  [
    "compound-by-name",
    `SELECT c.name ${FROM_LEFT_JOIN} WHERE o.id IS NULL AND c.city = 'York'`,
    `SELECT c.name FROM customers c WHERE c.city = 'York' EXCEPT SELECT c.name ${FROM_INNER_JOIN}`,
  ],
  ["add-distinct", "SELECT city\nFROM customers", "SELECT DISTINCT city\nFROM customers"],
  ["drop-distinct", "SELECT DISTINCT city FROM customers", "SELECT city FROM customers"],
  ["count-distinct", "SELECT COUNT(city) FROM customers", "SELECT COUNT(DISTINCT city) FROM customers"],
  ["count-things", "SELECT COUNT(*) FROM orders", "SELECT COUNT(DISTINCT customer_id) FROM orders"],
  ["union-all", `${TEA_QUERY} UNION SELECT name FROM customers`, `${TEA_QUERY} UNION ALL SELECT name FROM customers`],
  [
    "once-per-key",
    `SELECT c.name ${FROM_INNER_JOIN} WHERE o.total > 9`,
    `SELECT c.name FROM customers c WHERE c.id IN (SELECT o.customer_id FROM orders o WHERE o.total > 9)`,
  ],
  [
    "once-per-match",
    "SELECT name FROM customers WHERE id IN (SELECT customer_id FROM orders WHERE total > 9)",
    "SELECT customers.name FROM customers JOIN orders ON customers.id = orders.customer_id WHERE orders.total > 9",
  ],
  [
    "group-by-key",
    `SELECT c.name, COUNT(*) ${FROM_INNER_JOIN} GROUP BY c.name`,
    `SELECT c.name, COUNT(*) ${FROM_INNER_JOIN} GROUP BY c.id, c.name`,
  ],
  [
    "group-by-name",
    `SELECT c.name, COUNT(*) ${FROM_INNER_JOIN} GROUP BY c.id`,
    `SELECT c.name, COUNT(*) ${FROM_INNER_JOIN} GROUP BY c.name`,
  ],
  ["add-grouping", "SELECT city, COUNT(*) FROM customers", "SELECT city, COUNT(*) FROM customers GROUP BY city"],
  ["drop-grouping", "SELECT city, COUNT(*) FROM customers GROUP BY city", "SELECT COUNT(*) FROM customers"],
  [
    "compound-by-key",
    `SELECT name FROM customers EXCEPT SELECT c.name ${FROM_INNER_JOIN}`,
    `SELECT name FROM customers WHERE id NOT IN (SELECT o.customer_id FROM orders o)`,
  ],
  [
    "compound-by-name",
    "SELECT name FROM customers WHERE id NOT IN (SELECT customer_id FROM orders)",
    "SELECT name FROM customers EXCEPT SELECT name FROM customers WHERE id IN (SELECT customer_id FROM orders)",
  ],
  [
    "other-set-operator",
    `${TEA_QUERY} UNION SELECT name FROM customers`,
    `${TEA_QUERY} INTERSECT SELECT name FROM customers`,
  ],
  ["same-row", `${TEA_QUERY} INTERSECT SELECT name FROM products WHERE price > 6`, `${TEA_QUERY} AND price > 6`],
  [
    "separate-rows",
    "SELECT customer_id FROM orders WHERE total IN (8, 9)",
    "SELECT customer_id FROM orders WHERE total = 8 INTERSECT SELECT customer_id FROM orders WHERE total = 9",
  ],
  [
    "outer-join",
    "SELECT c.name, COUNT(*) FROM orders o JOIN customers c ON o.customer_id = c.id WHERE o.total > 9 GROUP BY c.id",
    `SELECT c.name, COUNT(o.customer_id) ${FROM_LEFT_JOIN} AND o.total > 9 GROUP BY c.id`,
  ],
  ["inner-join", `SELECT c.name ${FROM_LEFT_JOIN}`, `SELECT c.name ${FROM_INNER_JOIN}`],
  [
    "count-matches",
    `SELECT c.name, COUNT(*) ${FROM_LEFT_JOIN} GROUP BY c.id`,
    `SELECT c.name, COUNT(o.customer_id) ${FROM_LEFT_JOIN} GROUP BY c.id`,
  ],
  [
    "empty-groups",
    "SELECT customer_id, COUNT(*) FROM orders GROUP BY customer_id",
    "SELECT customers.id, COUNT(orders.customer_id) FROM customers LEFT JOIN orders ON orders.customer_id = customers.id GROUP BY customers.id",
  ],
  ["drop-join", `SELECT c.name ${FROM_INNER_JOIN}`, "SELECT c.name FROM customers c"],
  ["other-table", "SELECT customers.id, name FROM customers", "SELECT products.id, name FROM products"],
  ["drop-filter", `${TEA_QUERY} OR price < 6`, TEA_QUERY],
  [
    "add-join",
    "SELECT * FROM products",
    "SELECT products.* FROM products JOIN order_items ON products.id = order_items.product_id",
  ],
  [
    "look-up-name",
    "SELECT customer_id, total FROM orders",
    "SELECT customers.name, orders.total FROM orders JOIN customers ON orders.customer_id = customers.id",
  ],
  [
    "either-join-path",
    "SELECT name FROM customers c JOIN referrals r ON r.referrer_id = c.id",
    "SELECT name FROM customers c JOIN referrals r ON (r.referrer_id = c.id OR r.referred_id = c.id)",
  ],
  [
    "either-join-path",
    "SELECT referrer_id, COUNT(*) FROM referrals GROUP BY referrer_id",
    "SELECT customers.id, COUNT(*) FROM referrals JOIN customers ON referrals.referrer_id = customers.id OR referrals.referred_id = customers.id GROUP BY customers.id",
  ],
  [
    "other-join-path",
    "SELECT name FROM customers WHERE id IN (SELECT id FROM orders GROUP BY id HAVING COUNT(*) > 1)",
    "SELECT name FROM customers WHERE id IN (SELECT customer_id FROM orders GROUP BY customer_id HAVING COUNT(*) > 1)",
  ],
  [
    "other-join-path",
    "SELECT name FROM customers c JOIN referrals r ON r.referrer_id = c.id",
    "SELECT name FROM customers c JOIN referrals r ON r.referred_id = c.id",
  ],
  [
    "join-through",
    "SELECT p.name FROM orders o JOIN products p ON p.id = o.id",
    "SELECT p.name FROM orders o JOIN order_items ON o.id = order_items.order_id JOIN products p ON p.id = order_items.product_id",
  ],
  ["other-bound", "SELECT id FROM orders WHERE (total)>(9)", "SELECT id FROM orders WHERE (total) >= (9)"],
  [
    "other-bound",
    "SELECT id FROM orders WHERE total BETWEEN 5 AND 9",
    "SELECT id FROM orders WHERE total >= 5 AND total < 9",
  ],
  ["other-comparison", "SELECT id FROM orders WHERE total > 9", "SELECT id FROM orders WHERE total < 9"],
  ["drop-filter", `${TEA_QUERY} AND (price < 6 OR price > 9)`, TEA_QUERY],
  ["and-for-or", `${TEA_QUERY} AND price < 6`, `${TEA_QUERY} OR price < 6`],
  [
    "regroup",
    `${TEA_QUERY} OR category = 'coffee' AND price < 9`,
    "SELECT name FROM products WHERE (category = 'tea' OR category = 'coffee') AND price < 9",
  ],
  [
    "not-in-blanks",
    "SELECT name FROM customers WHERE id NOT IN (SELECT referred_id FROM referrals)",
    "SELECT name FROM customers WHERE id NOT IN (SELECT referred_id FROM referrals WHERE referred_id IS NOT NULL)",
  ],
  [
    "none-at-all",
    `SELECT c.name ${FROM_INNER_JOIN} WHERE o.status <> 'refunded'`,
    `SELECT c.name FROM customers c WHERE c.id NOT IN (SELECT o.customer_id FROM orders o WHERE o.status = 'refunded')`,
  ],
  [
    "stored-spelling",
    "SELECT id FROM customers WHERE city IN ('leeds', 'YORK ')",
    "SELECT id FROM customers WHERE city IN ('Leeds', 'York')",
  ],
  ["column-of-value", "SELECT id FROM customers WHERE name = 'Leeds'", "SELECT id FROM customers WHERE city = 'Leeds'"],
  [
    "column-of-value",
    "SELECT total FROM orders WHERE status = 'Leeds'",
    "SELECT orders.total FROM orders JOIN customers ON orders.customer_id = customers.id WHERE customers.city = 'Leeds'",
  ],
  [
    "whole-or-part",
    "SELECT id FROM products WHERE name LIKE 'Blend'",
    "SELECT id FROM products WHERE name LIKE '%Blend%'",
  ],
  ["min-for-max", "SELECT MAX(price) FROM products", "SELECT MIN(price) FROM products"],
  [
    "min-for-max",
    "SELECT category, MAX(price) AS dearest FROM products GROUP BY category ORDER BY dearest",
    "SELECT category, MIN(price) FROM products GROUP BY category ORDER BY MIN(price)",
  ],
  ["other-aggregate", "SELECT COUNT(*) FROM order_items", "SELECT SUM(quantity) FROM order_items"],
  ["count-blanks", "SELECT COUNT(email) FROM customers", "SELECT COUNT(*) FROM customers"],
  ["drop-aggregate", "SELECT SUM(price) FROM products", "SELECT price FROM products"],
  ["add-aggregate", "SELECT DISTINCT city FROM customers", "SELECT COUNT(DISTINCT city) FROM customers"],
  ["real-division", "SELECT SUM(total) / COUNT(*) FROM orders", "SELECT SUM(total) * 1.0 / COUNT(*) FROM orders"],
  ["whole-division", "SELECT CAST(total + 1 AS REAL) / 2.0 FROM orders", "SELECT (total + 1) / 2 FROM orders"],
  ["drop-rounding", "SELECT ROUND(AVG(total), 1) FROM orders", "SELECT AVG(total) FROM orders"],
  ["percentage", "SELECT total / 8.0 FROM orders", "SELECT total / 8.0 * 100 FROM orders"],
  [
    "numbers-in-text",
    'SELECT MAX("reward points") FROM referrals',
    'SELECT MAX(CAST("reward points" AS REAL)) FROM referrals',
  ],
  [
    "drop-column",
    "SELECT city, COUNT(*) AS n FROM customers GROUP BY city ORDER BY n DESC",
    "SELECT city FROM customers GROUP BY city ORDER BY COUNT(*) DESC",
  ],
  ["add-column", "SELECT name FROM products ORDER BY price", "SELECT name, price FROM products ORDER BY price"],
  ["other-column", "SELECT referrer_id FROM referrals", 'SELECT "reward points" FROM referrals'],
  ["all-columns", "SELECT * FROM products", "SELECT name FROM products"],
  ["split-text", "SELECT name || ', ' || city FROM customers", "SELECT name, city FROM customers"],
  [
    "reverse-order",
    "SELECT rank() OVER w FROM products WINDOW w AS (ORDER BY price)",
    "SELECT rank() OVER w FROM products WINDOW w AS (ORDER BY price DESC)",
  ],
  [
    "reverse-order",
    "SELECT string_agg(name, ',' ORDER BY price DESC) FROM products",
    "SELECT string_agg(name, ',' ORDER BY price) FROM products",
  ],
  [
    "inner-join",
    "SELECT c.name FROM customers c\nLEFT JOIN (orders o JOIN order_items i ON i.order_id = o.id) ON o.customer_id = c.id",
    "SELECT c.name FROM customers c\nJOIN (orders o JOIN order_items i ON i.order_id = o.id) ON o.customer_id = c.id",
  ],
  [
    "real-division",
    "SELECT COUNT(CASE WHEN total > 9.5 THEN 1 END) / COUNT(*) FROM orders",
    "SELECT COUNT(CASE WHEN total > 9.5 THEN 1 END) * 1.0 / COUNT(*) FROM orders",
  ],
  [
    "whole-last-day",
    "WITH r AS (SELECT sent_at AS sent FROM referrals) SELECT sent FROM r WHERE sent <= '2024-12-31'",
    "WITH r AS (SELECT sent_at AS sent FROM referrals) SELECT sent FROM r WHERE sent < '2025-01-01'",
  ],
];
