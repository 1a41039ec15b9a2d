import { PGlite } from "@electric-sql/pglite";
import { afterAll, describe, expect, it } from "vitest";
import { analyzer, postgresAnalyzer, runQuery, SHOP_SQL } from "./shop-fixture.js";

const postgres = new PGlite();
await postgres.exec(SHOP_SQL);
afterAll(() => postgres.close());

const getColumnIds = (sql: string, queryAnalyzer = analyzer) =>
  queryAnalyzer
    .analyze(sql)
    .facts.columns.map(({ table, column }) => `${table}.${column}`)
    .sort();
const inferOutputType = (sql: string, queryAnalyzer) => {
  const { types, names, query } = queryAnalyzer.analyze(sql);
  const { type, array = false } = types.get(names.getOutputFields(query)[0]);
  return { type, array };
};

describe("name resolution", () => {
  it("lets a CTE read itself only where the dialect does", () => {
    const body = "orders AS (SELECT 1 AS id UNION ALL SELECT id + 1 FROM orders WHERE id < 3) SELECT id FROM orders";
    const analyses = [
      postgresAnalyzer.analyze(`WITH ${body}`),
      postgresAnalyzer.analyze(`WITH RECURSIVE ${body}`),
      analyzer.analyze(`WITH ${body}`),
    ];
    expect(analyses.map(({ facts }) => [facts.tables, facts.usesRecursion])).toEqual([
      [["orders"], false],
      [[], true],
      [[], true],
    ]);
  });

  it("resolves a CTE that is read before its definition", () => {
    const sql = "WITH a AS (SELECT total FROM orders), orders AS (SELECT price AS total FROM products) SELECT * FROM a";
    expect(getColumnIds(sql)).toEqual(["products.price"]);
    expect(getColumnIds(sql, postgresAnalyzer)).toEqual(["orders.total"]);
  });

  it("hides the preceding relations from a subquery unless it is LATERAL", () => {
    const buildQuery = (keyword: string) =>
      `SELECT (SELECT n FROM products, ${keyword} (SELECT name AS n) d LIMIT 1) FROM customers`;
    expect(getColumnIds(buildQuery(""), postgresAnalyzer)).toEqual(["customers.name"]);
    expect(getColumnIds(buildQuery("LATERAL"), postgresAnalyzer)).toEqual(["products.name"]);
  });

  it.each([
    ["SELECT e.value FROM customers, json_each(json_array(email)) e", ["customers.email"]],
    ["SELECT j.total FROM (orders JOIN products ON price > 1) AS j", ["orders.total", "products.price"]],
    ["SELECT 1 FROM orders WHERE 5 IN (VALUES (total))", ["orders.total"]],
    [
      "SELECT rank() OVER w FROM orders WINDOW v AS (PARTITION BY status), w AS (v ORDER BY total)",
      ["orders.status", "orders.total"],
    ],
  ])("finds the columns of %s", (sql, expectedColumns) => {
    expect(() => runQuery(sql)).not.toThrow();
    expect(getColumnIds(sql)).toEqual(expectedColumns);
  });

  it.each([
    ["a RIGHT JOIN b ON true JOIN c ON true", "a"],
    ["a JOIN b ON true FULL JOIN c ON true", "abc"],
    ["a LEFT JOIN (b JOIN c ON true) ON true", "bc"],
  ])("finds the nullable relations of %s", (from, expectedNames) => {
    const { names } = analyzer.analyze(`WITH a AS (SELECT 1), b AS (SELECT 1), c AS (SELECT 1) SELECT 1 FROM ${from}`);
    const nullableRanges = names.scopes.at(-1)?.ranges.filter((range) => range.isNullable);
    expect(nullableRanges?.map(({ name }) => name).join("")).toBe(expectedNames);
  });

  it("handles a long chain of CTEs, and limits one of forward references", () => {
    const ctes = Array.from(
      { length: 1_000 },
      (_, index) => `t${index + 1} AS (SELECT a+1+1+1+1+1+1 a FROM t${index})`,
    );
    const buildQuery = (list: string[]) => `WITH t0 AS (SELECT total * 0.5 a FROM orders), ${list} SELECT a FROM t1000`;
    expect(inferOutputType(buildQuery(ctes), analyzer).type).toBe("real");
    expect(() => analyzer.analyze(buildQuery(ctes.toReversed()))).toThrow(/nested more than/);
  });
});

describe("a named window", () => {
  const inlineQuery = "SELECT sum(total) OVER (PARTITION BY status ORDER BY placed_on ROWS 5 PRECEDING) FROM orders";

  it.each([
    "SELECT sum(total) OVER w FROM orders WINDOW w AS (PARTITION BY status ORDER BY placed_on ROWS 5 PRECEDING)",
    "SELECT sum(total) OVER (w ROWS 5 PRECEDING) FROM orders WINDOW v AS (PARTITION BY status), w AS (v ORDER BY placed_on)",
  ])("is analyzed like an inline one in %s", (sql) => {
    for (const queryAnalyzer of [analyzer, postgresAnalyzer]) {
      const [named, inline] = [sql, inlineQuery].map((text) => queryAnalyzer.analyze(text));
      expect(named.normalForm).toBe(inline.normalForm);
      expect(named.facts).toEqual({ ...inline.facts, thresholds: [expect.objectContaining({ minRowCount: 7 })] });
    }
  });

  it("has its ties broken for row_number, but not for a rank that shares it", () => {
    const { tieBreakQueries } = analyzer.analyze(`SELECT name, r FROM (
      SELECT name, row_number() OVER w AS n, rank() OVER w AS r FROM products WINDOW w AS (ORDER BY price DESC)) WHERE n = 2`);
    expect(tieBreakQueries.map(runQuery)).toEqual([[["Steel Kettle", 1]], [["Hand Grinder", 1]]]);
  });
});

it("gives different normal forms to queries that differ in one detail", () => {
  const expressions = [
    ...["substring(status FOR 3)", "substring(status FROM 3)", "total::numeric(6, 1)", "total::numeric(6, 2)"],
    ...["INTERVAL '3' DAY", "INTERVAL '3' HOUR", "localtime(0)", "localtime(1)", "(ARRAY[id])[1]", "(ARRAY[id])[:1]"],
    ...["(ARRAY[id])[1:]", "extract(year FROM placed_on)", "extract(isoyear FROM placed_on)", "f(id)", "s.f(id)"],
    ...["concat(ARRAY[id])", "concat(VARIADIC ARRAY[id])", "id > ALL (ARRAY[1])", "id > ANY (ARRAY[1])"],
    ...["", "ROWS 1 PRECEDING", "GROUPS 1 PRECEDING", "ROWS 1 PRECEDING EXCLUDE TIES"].map(
      (frame) => `sum(id) OVER (ORDER BY id ${frame})`,
    ),
  ];
  const queries = [
    ...expressions.map((expression) => `SELECT ${expression} FROM orders`),
    ...["", "DISTINCT", "DISTINCT ON (id)", "DISTINCT ON (total)"].map((prefix) => `SELECT ${prefix} id FROM orders`),
    ...["id", "ROLLUP (id)", "CUBE (id)"].map((key) => `SELECT id FROM orders GROUP BY ${key}`),
    ...["(1), (2)", "(1, 2)"].map((rows) => `VALUES ${rows}`),
    ...["a, b", "b, a"].map((names) => `SELECT 1 FROM (SELECT 1, 2) x (${names}) JOIN (SELECT 1 a) y USING (a)`),
    ...["b", "c"].map(
      (name) => `WITH RECURSIVE a AS (SELECT * FROM ${name}), b AS (SELECT 1), c AS (SELECT 2) SELECT * FROM a`,
    ),
    "SELECT 1 FROM orders LEFT JOIN (products JOIN coupons ON true) ON true",
    "SELECT 1 FROM orders LEFT JOIN products ON true JOIN coupons ON true",
  ];
  const groups = Map.groupBy(queries, (sql) => postgresAnalyzer.analyze(sql).normalForm);
  expect([...groups.values()].filter((group) => group.length > 1)).toEqual([]);
});

describe("type inference", () => {
  it.each([
    ...["id / 2", "id / 2.0", "id::numeric / 2", "sum(id) OVER () / count(*) OVER ()", "avg(id) OVER ()", "round(id)"],
    ...[
      "placed_on - placed_on",
      "1 + placed_on",
      "placed_on + INTERVAL '1' DAY",
      "now() - placed_on",
      "2 * age(now())",
    ],
    ...["coalesce(placed_on, '2020-01-01')", "CASE WHEN id > 1 THEN NULL WHEN id > 0 THEN id ELSE 0.5 END", "-id"],
    ...["extract(year FROM placed_on)", "date_trunc('month', placed_on)", "now() AT TIME ZONE 'UTC'", "status || id"],
    ...["ARRAY[id] || 1", "(ARRAY[status])[1]", "'{}'::jsonb -> 'a'", "'{}'::jsonb ->> 'a'", "id = ANY (ARRAY[1])"],
    ...[
      "(SELECT max(day) FROM sales)",
      "(SELECT 1 UNION SELECT 1.5 LIMIT 1)",
      "(SELECT n FROM generate_series(1, 1) n)",
    ],
    ...[
      "(SELECT n FROM unnest(ARRAY['a']) WITH ORDINALITY u (tag, n))",
      "(SELECT a FROM json_to_record('{}') r (a date))",
    ],
    ...["(SELECT column1 FROM (VALUES (NULL), (true)) v LIMIT 1)", "lag(status) OVER ()", "length(status)"],
  ])("agrees with PostgreSQL on %s", async (expression) => {
    const { rows } = await postgres.query(
      `SELECT typname FROM pg_type WHERE oid = (SELECT pg_typeof(${expression}) FROM orders LIMIT 1)`,
    );
    const { typname } = rows[0];
    expect(inferOutputType(`SELECT ${expression} FROM orders`, postgresAnalyzer)).toEqual({
      type: postgresAnalyzer.dialect.types.getColumnType(typname.replace(/^_/, "")),
      array: typname.startsWith("_"),
    });
  });

  it.each([
    "id / 2",
    "total(id)",
    "julianday(placed_on) - 1",
    "CAST(id AS FLOAT)",
    "max(id, 1)",
    "strftime('%Y', placed_on)",
  ])("agrees with SQLite on %s", (expression) => {
    const [[storageClass]] = runQuery(`SELECT typeof(${expression}) FROM orders`);
    expect(inferOutputType(`SELECT ${expression} FROM orders`, analyzer).type).toBe(storageClass);
  });

  it("gives no type to a cast to NUMERIC in SQLite, which keeps an integer", () => {
    expect(inferOutputType("SELECT CAST(id AS DECIMAL) / 2 FROM orders", analyzer).type).toBe("other");
  });
});

describe("the function table", () => {
  const findMisclassified = ({ dialect: { syntax, functions } }, rows) =>
    rows.filter(({ name, kind }) => {
      const call = syntax.parseExpression(`${syntax.quoteIdentifier(name)}(a)`);
      return (functions.getSemantics(call).kind ?? "scalar") !== kind;
    });

  it("classifies every function in PostgreSQL's catalog", async () => {
    const { rows } = await postgres.query(`
      SELECT proname AS name, CASE max(prokind::text) WHEN 'w' THEN 'window' WHEN 'a' THEN 'aggregate' ELSE 'scalar' END AS kind
      FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace GROUP BY proname`);
    expect(rows.length).toBeGreaterThan(1_000);
    expect(findMisclassified(postgresAnalyzer, rows)).toEqual([]);
  });

  it("classifies every function in SQLite's function list", () => {
    const functionList = runQuery("SELECT name, max(type) FROM pragma_function_list WHERE builtin GROUP BY name");
    const functions = functionList.map(([name, type]) => ({ name, kind: type === "s" ? "scalar" : "aggregate" }));
    // The list does not tell aggregates from functions that require OVER.
    const windowOnly = findMisclassified(analyzer, functions).map(({ name }) => name);
    expect(windowOnly).toHaveLength(11);
    for (const name of windowOnly)
      expect(analyzer.dialect.functions.getSemantics(analyzer.dialect.syntax.parseExpression(`${name}()`)).kind).toBe(
        "window",
      );
  });
});
