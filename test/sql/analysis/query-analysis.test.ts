import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { BaseColumn } from "../../../src/domains/sql/analysis/facts.js";
import { generateNeighbourQueries } from "../../../src/domains/sql/variants/neighbour-queries.js";
import { queryArbitrary } from "../ast/query-arbitrary.js";
import { analyzer, postgresAnalyzer, runQuery } from "./shop-fixture.js";

const analyzeSql = (sql: string) => analyzer.analyze(analyzer.dialect.syntax.normalizeSql(sql));
const formatColumnId = ({ table, column }: BaseColumn) => `${table}.${column}`;
const formatSortedColumnIds = (columns: BaseColumn[]) => columns.map(formatColumnId).sort();
const formatPredicates = (sql: string) =>
  analyzeSql(sql).facts.predicates.map(({ column, operator, value, transforms }) =>
    [formatColumnId(column), ...transforms.map(({ name, constants }) => `${name}(${constants})`), operator, value].join(
      " ",
    ),
  );

describe("facts", () => {
  it("resolves a view to its base tables and omits its unused columns", () => {
    const sql = "SELECT BUYER FROM sales WHERE 50 < amount";
    const { facts } = analyzeSql(sql);
    expect(facts.tables).toEqual(["orders", "customers"]);
    expect(formatSortedColumnIds(facts.columns)).toEqual([
      "customers.id",
      "customers.name",
      "orders.customer_id",
      "orders.status",
      "orders.total",
    ]);
    expect(formatPredicates(sql)).toEqual(["orders.status = delivered", "orders.total > 50"]);
  });

  it("resolves columns through CTEs, aliases and functions", () => {
    const sql = `WITH orders (who, year) AS (SELECT customer_id, strftime('%Y', placed_on) FROM main.orders)
      SELECT who AS w FROM orders WHERE year BETWEEN '2023' AND '2024' AND w IN (1, -2) GROUP BY 1`;
    expect(formatPredicates(sql)).toEqual([
      "orders.placed_on extract(year) >= 2023",
      "orders.placed_on extract(year) <= 2024",
      "orders.customer_id = 1",
      "orders.customer_id = -2",
    ]);
    expect(formatSortedColumnIds(analyzeSql(sql).facts.groupedColumns)).toEqual(["orders.customer_id"]);
  });

  it.each([
    [
      "SELECT 1 FROM customers c WHERE EXISTS (SELECT * FROM orders WHERE customer_id = c.id)",
      "orders.customer_id customers.id",
    ],
    [
      "SELECT 1 FROM customers WHERE id NOT IN (SELECT referred_id FROM referrals)",
      "customers.id referrals.referred_id",
    ],
    ["SELECT id FROM customers JOIN products USING (id)", "customers.id products.id"],
    ["SELECT name FROM customers UNION SELECT name FROM products", "customers.name products.name"],
    [
      `WITH RECURSIVE chain (id) AS (SELECT id FROM customers UNION SELECT id FROM chain JOIN referrals ON referrer_id = id)
       SELECT count(*) FROM chain`,
      "referrals.referrer_id customers.id",
    ],
  ])("finds the join in %s", (sql, expectedPair) => {
    expect(analyzeSql(sql).facts.joins.map((columns) => columns.map(formatColumnId).join(" "))).toEqual([expectedPair]);
  });

  it("pairs the elements of row values", () => {
    const { facts } = analyzeSql(
      "SELECT 1 FROM orders WHERE (id, total) IN (SELECT order_id, quantity FROM order_items)",
    );
    expect(facts.joins.map(formatSortedColumnIds)).toEqual([
      ["order_items.order_id", "orders.id"],
      ["order_items.quantity", "orders.total"],
    ]);
  });

  it("records how window functions and aggregates use columns", () => {
    const { facts } = analyzeSql(
      "SELECT sum(total) OVER (PARTITION BY customer_id ORDER BY placed_on), CASE status WHEN 'placed' THEN 1 END FROM orders",
    );
    expect([facts.aggregatedColumns, facts.groupedColumns, facts.sortedColumns].map(formatSortedColumnIds)).toEqual([
      ["orders.total"],
      ["orders.customer_id"],
      ["orders.placed_on"],
    ]);
    expect([facts.ordered, facts.predicates.map(({ value }) => value)]).toEqual([false, ["placed"]]);
  });

  it.each(["extract(month FROM placed_on)", "date_part('month', placed_on)"])("finds the date part of %s", (part) => {
    const { facts } = postgresAnalyzer.analyze(`SELECT id FROM orders WHERE ${part} = 3`);
    expect(facts.predicates).toMatchObject([{ transforms: [{ name: "extract", constants: ["month"] }], value: 3 }]);
    expect(facts.constants).toEqual(["month", 3]);
  });

  it("finds row count thresholds", () => {
    const { facts } = analyzeSql(
      "SELECT city, count(*) AS n FROM customers GROUP BY city HAVING n > 200 ORDER BY n LIMIT 5 OFFSET 10",
    );
    expect(facts.thresholds).toEqual([
      { text: "n > 200", minRowCount: 201, literal: expect.objectContaining({ value: 200 }) },
      { text: "LIMIT 5 OFFSET 10", minRowCount: 16 },
    ]);
  });

  it.each([
    ["avg(total > 5) > 0.02", [50]],
    ["100.0 * sum(total > 5) /\n CAST(count(*) AS REAL) > 4", [25]],
    ["sum(total > 5) * 1.0 / nullif(count(*), 0) >= 0.9", [10]],
    ["sum(status = 'avg(') > 0.1", []],
  ])("finds the rows that the rate in %s needs", (condition, expectedCounts) => {
    const { facts } = analyzeSql(`SELECT 1 FROM orders GROUP BY customer_id HAVING ${condition}`);
    expect(facts.thresholds.map(({ minRowCount }) => minRowCount)).toEqual(expectedCounts);
  });

  it.each([
    ["date('now', '-7 days')", true],
    ["CURRENT_DATE", true],
    ["strftime('%Y')", true],
    ["date(placed_on)", false],
    ["status = 'now'", false],
  ])("detects whether %s reads the clock", (expression, expected) => {
    expect(analyzeSql(`SELECT ${expression} FROM orders`).facts.usesToday).toBe(expected);
  });

  it.each([
    ["SELECT name, count(*) FROM customers GROUP BY city", true],
    ["SELECT group_concat(name) FROM customers", true],
    ["SELECT (SELECT total FROM orders)", true],
    ["SELECT id FROM orders WHERE random() > 0", true],
    ["SELECT sum(total) OVER w FROM orders WINDOW w AS (ORDER BY status ROWS 1 PRECEDING)", true],
    ["SELECT sum(status = 'rows') OVER w FROM orders WINDOW w AS (ORDER BY status)", false],
    ["SELECT DISTINCT city FROM customers ORDER BY joined_on", true],
    ["SELECT name, count(*) FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY o.customer_id", false],
    ["SELECT name FROM products WHERE price = (SELECT max(price) FROM products)", false],
  ])("detects whether %s depends on the order of stored rows", (sql, expected) => {
    expect(analyzeSql(sql).facts.orderSensitive).toBe(expected);
  });

  it("stays small for CTEs that each reference the previous one twice", () => {
    const ctes = Array.from(
      { length: 60 },
      (_, index) => `t${index + 1} AS (SELECT a + a AS a FROM t${index} UNION SELECT a FROM t${index})`,
    );
    const analysis = analyzeSql(`WITH t0 AS (SELECT total AS a FROM orders), ${ctes} SELECT a FROM t60`);
    expect(formatSortedColumnIds(analysis.facts.columns)).toEqual(["orders.total"]);
    expect(analysis.normalForm.length).toBeLessThan(20 * analysis.sql.length);
  });
});

describe("normal form", () => {
  it("ignores case, quoting, aliases, and the order of conditions and inner joins", () => {
    const forms = [
      "SELECT c.name, COUNT(*) AS n FROM customers c JOIN orders o ON o.customer_id = c.id WHERE total > 5 AND city != 'York' GROUP BY c.name ORDER BY n",
      `select "NAME", count ( 1 ) from orders, [customers] where city <> 'York' and customers.id == customer_id and (total > 5) group by 1 order by 2 asc;`,
    ].map((sql) => analyzeSql(sql).normalForm);
    expect(forms[0]).toBe(forms[1]);
  });

  it.each([
    ["SELECT total / 2 FROM orders", "SELECT total / 2.0 FROM orders"],
    ["SELECT 'a'", "SELECT 'A'"],
    ["SELECT CASE id WHEN 1 THEN 2 END FROM orders", "SELECT CASE WHEN id THEN 1 ELSE 2 END FROM orders"],
    [
      "SELECT 1 FROM orders o LEFT JOIN customers c ON c.id = o.id",
      "SELECT 1 FROM customers c LEFT JOIN orders o ON c.id = o.id",
    ],
    [
      "SELECT 1 FROM orders o LEFT JOIN customers c ON c.id = o.id",
      "SELECT 1 FROM orders o LEFT JOIN customers c WHERE c.id = o.id",
    ],
    ["SELECT a.id FROM orders a, orders b WHERE a.id < b.id", "SELECT b.id FROM orders a, orders b WHERE a.id < b.id"],
    ["SELECT sum(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM orders", "SELECT sum(id) OVER (ORDER BY id) FROM orders"],
    ["SELECT total AS id FROM orders ORDER BY id", "SELECT total FROM orders ORDER BY id"],
    ["SELECT customers.name FROM customers, products", "SELECT name FROM customers, products"],
  ])("distinguishes %s from %s", (a, b) => {
    expect(analyzeSql(a).normalForm).not.toBe(analyzeSql(b).normalForm);
  });
});

describe("tie-break queries", () => {
  it("break a tie between groups in both directions", () => {
    const { tieBreakQueries } = analyzeSql("SELECT city FROM customers GROUP BY city ORDER BY count(*) DESC LIMIT 1");
    expect(tieBreakQueries.map(runQuery)).toEqual([[["Bristol"]], [["York"]]]);
  });

  it("rewrite subqueries and row_number, but not rank", () => {
    const buildRankingQuery = (functionName: string) =>
      `SELECT name FROM (SELECT name, ${functionName}() OVER (ORDER BY price DESC) AS n FROM products) WHERE n = 1`;
    expect(analyzeSql(buildRankingQuery("row_number")).tieBreakQueries.map(runQuery)).toEqual([
      [["Hand Grinder"]],
      [["Steel Kettle"]],
    ]);
    expect(analyzeSql(buildRankingQuery("rank")).tieBreakQueries).toEqual([]);
    expect(analyzeSql("SELECT (SELECT name FROM products LIMIT 1)").tieBreakQueries.map(runQuery)).toEqual([
      [["Decaf Blend"]],
      [["Travel Mug"]],
    ]);
  });

  const TOTALS = "(SELECT status, customer_id, sum(total) AS n FROM orders GROUP BY 1, 2) AS totals";
  it.each([
    [false, "SELECT lower(status) AS s, round(sum(total)) FROM orders GROUP BY 1 ORDER BY 2, s LIMIT 1"],
    [false, `SELECT n, status AS s FROM ${TOTALS} ORDER BY s, customer_id`],
    [false, `SELECT n, lag(n) OVER (PARTITION BY status ORDER BY customer_id) FROM ${TOTALS}`],
    [false, "SELECT status, sum(sum(total)) OVER (ORDER BY status ROWS 1 PRECEDING) FROM orders GROUP BY status"],
    [true, "SELECT status, count(*) FROM orders GROUP BY status, customer_id ORDER BY status"],
    [true, "SELECT status, count(*) FROM orders GROUP BY status ORDER BY lower(status)"],
    [true, "SELECT status, count(*) FROM orders GROUP BY ROLLUP (status) ORDER BY status"],
    [true, "SELECT status, round(unnest(array_agg(total))) FROM orders GROUP BY status ORDER BY status"],
    [true, `SELECT n, status FROM ${TOTALS}, products ORDER BY status, customer_id`],
    [true, `SELECT n, lag(n) OVER (ORDER BY customer_id) FROM ${TOTALS}`],
    [true, "SELECT status, sum(sum(total)) OVER (ROWS 1 PRECEDING) FROM orders GROUP BY status"],
    [true, "SELECT status FROM orders GROUP BY status UNION ALL SELECT name FROM products ORDER BY 1"],
  ])("or reordered rows are needed (%s) for %s", (expected, sql) => {
    const { tieBreakQueries, facts } = postgresAnalyzer.analyze(sql);
    expect(tieBreakQueries.length > 0 || facts.orderSensitive).toBe(expected);
  });

  it("always execute, and return as many rows as the original query", async () => {
    await fc.assert(
      fc.property(queryArbitrary.map(analyzeSql), (analysis) => {
        for (const tieBreakQuery of [
          ...analysis.tieBreakQueries,
          analysis.buildRandomTieBreakQuery("random()") ?? analysis.sql,
        ]) {
          expect(runQuery(tieBreakQuery)).toHaveLength(runQuery(analysis.sql).length);
        }
      }),
      { seed: 2, numRuns: 100 },
    );
  });
});

it("generates neighbour queries by dropping or reversing each operator", () => {
  expect(
    generateNeighbourQueries(analyzer, "SELECT MAX(price) FROM products WHERE category = 'tea' AND price < 9"),
  ).toEqual([
    "SELECT MAX(price) FROM products WHERE price < 9",
    "SELECT MAX(price) FROM products WHERE category = 'tea'",
    "SELECT price FROM products WHERE category = 'tea' AND price < 9",
    "SELECT MIN(price) FROM products WHERE category = 'tea' AND price < 9",
  ]);
});

it("generates no neighbour query for a join that cannot change the output", () => {
  expect(
    generateNeighbourQueries(analyzer, "SELECT o.total FROM orders o JOIN customers c ON c.id = o.customer_id"),
  ).toEqual([]);
});

it("gives the simpler of two equivalent queries a lower complexity, and computes their shape tags", () => {
  const simple = analyzeSql("SELECT COUNT(*) FROM orders");
  const complex = analyzeSql("SELECT COUNT(DISTINCT o.id) FROM orders o JOIN customers c ON c.id = o.customer_id");
  expect(simple.complexity).toBeLessThan(complex.complexity);
  expect([simple.shapeTags, complex.shapeTags]).toEqual([["aggregate"], ["join", "distinct", "aggregate"]]);
});
