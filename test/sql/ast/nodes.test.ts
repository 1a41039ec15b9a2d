import { describe, expect, it } from "vitest";
import { collectSqlNodes, getFirstSelect, getSqlChildNodes } from "../../../src/domains/sql/ast/traversal.js";
import { DIALECT_NAMES, loadDialect } from "../../../src/domains/sql/dialect-registry.js";
import { postgresSyntax } from "../../../src/domains/sql/dialects/postgres/syntax/syntax.js";
import { sqliteSyntax } from "../../../src/domains/sql/dialects/sqlite/syntax/syntax.js";
import { UserError } from "../../../src/errors.js";

const getSpanTexts = (syntax, sql: string, ...kinds: string[]) =>
  collectSqlNodes(syntax.parseQuery(sql))
    .filter(({ kind }) => kinds.includes(kind))
    .map(({ start, end }) => sql.slice(start, end));
const formatJoinTree = (node) =>
  node.kind === "join" ? `(${formatJoinTree(node.left)} ${node.type} ${formatJoinTree(node.right)})` : node.name;

describe.each(DIALECT_NAMES)("%s", async (name) => {
  const { syntax } = await loadDialect(name);
  const { fixture } = await import(`../dialects/${name}/conformance-fixture.ts`);
  /** Every name in the expressions below is one letter, or "size". */
  const foldNames = (value) => {
    if (typeof value === "string")
      return /^([astw]|size)$/.test(value) ? (fixture.foldIdentifier?.(value) ?? value) : value;
    if (Array.isArray(value)) return value.map(foldNames);
    return value && typeof value === "object"
      ? Object.fromEntries(Object.entries(value).map(([key, member]) => [key, foldNames(member)]))
      : value;
  };
  const expressions = [
    [
      "CASE size WHEN 'S' THEN 1 WHEN 'M' THEN 2.5 ELSE NULL END",
      {
        operand: { name: "size" },
        arms: [
          { condition: { type: "text", value: "S" }, result: { type: "integer", value: 1 } },
          { condition: { value: "M" }, result: { type: "real", value: 2.5 } },
        ],
        defaultResult: { type: "null" },
      },
    ],
    ["CAST(a AS numeric(6, 2))", { kind: "cast", type: { name: "numeric", modifiers: [6, 2] } }],
    ["CAST(a AS double precision)", { type: { type: "real" } }],
    ["a COLLATE nocase", { kind: "collate", collation: "nocase", operand: { name: "a" } }],
    ["a -> 'b'", { kind: "json-access", result: "json", path: { value: "b" } }],
    ["a IS NOT TRUE", { operator: "is not true", operands: [{ name: "a" }] }],
    ["-a", { operator: "unary -" }],
    ["-0x1E", { type: "integer", value: -30 }],
    ["1000e1", { type: "real", value: 10_000 }],
    ["s.t.a", { schema: "s", qualifier: "t", name: "a" }],
    ["rank() OVER w", { window: { base: "w", orderBy: [] } }],
    [
      "sum(a) OVER (w ORDER BY b GROUPS BETWEEN 2 PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE TIES)",
      {
        window: {
          base: "w",
          frame: {
            unit: "groups",
            lower: { direction: "preceding", offset: { value: 2 } },
            upper: { direction: "following", offset: undefined },
            exclude: "ties",
          },
        },
      },
    ],
    [
      "sum(a) OVER (ROWS UNBOUNDED PRECEDING)",
      {
        window: {
          frame: { lower: { direction: "preceding", offset: undefined }, upper: { direction: "current row" } },
        },
      },
    ],
    [
      "sum(a) OVER (ORDER BY b RANGE BETWEEN CURRENT ROW AND 1 FOLLOWING)",
      {
        window: {
          frame: { lower: { direction: "current row" }, upper: { direction: "following", offset: { value: 1 } } },
        },
      },
    ],
  ].filter(([text]) => !fixture.lackedSyntax?.some((part) => text.includes(part)));
  it.each(expressions)("parses the expression %s", (text, expectedNode) => {
    expect(syntax.parseExpression(text)).toMatchObject({ ...foldNames(expectedNode), start: 0, end: text.length });
  });

  it.each(["a, b", "a AS b", "a FROM t", "DISTINCT a", "a UNION SELECT b", "a LIMIT 1", "a; SELECT 1", "a >"])(
    "rejects %s as an expression",
    (text) => expect(() => syntax.parseExpression(text)).toThrow(UserError),
  );

  it("gives every clause its exact span, inside that of its parent", () => {
    const sql = `WITH r (n) AS (VALUES (1), (2)), s AS (SELECT 1)
      SELECT CASE WHEN (a) THEN (1) WHEN b THEN 2 END, rank() OVER w, sum(a) OVER (w ROWS 1 PRECEDING)
      FROM ((t JOIN u USING (a)) LEFT JOIN (r CROSS JOIN ( /* ( */ SELECT 1) AS d) ON (a = n)), json_each(a) e
      WINDOW v AS (PARTITION BY a), w AS (v ORDER BY (b) DESC)`;
    expect(getSpanTexts(syntax, sql, "cte", "values")).toEqual([
      "r (n) AS (VALUES (1), (2))",
      "VALUES (1), (2)",
      "s AS (SELECT 1)",
    ]);
    expect(getSpanTexts(syntax, sql, "case-arm")).toEqual(["WHEN (a) THEN (1)", "WHEN b THEN 2"]);
    expect(getSpanTexts(syntax, sql, "window", "frame")).toEqual([
      "OVER w",
      "OVER (w ROWS 1 PRECEDING)",
      "ROWS 1 PRECEDING",
      "v AS (PARTITION BY a)",
      "w AS (v ORDER BY (b) DESC)",
    ]);
    const outerJoin = "(t JOIN u USING (a)) LEFT JOIN (r CROSS JOIN ( /* ( */ SELECT 1) AS d) ON (a = n)";
    expect(getSpanTexts(syntax, sql, "join", "derived-table", "table-function")).toEqual([
      `(${outerJoin}), json_each(a) e`,
      outerJoin,
      "t JOIN u USING (a)",
      "r CROSS JOIN ( /* ( */ SELECT 1) AS d",
      "( /* ( */ SELECT 1) AS d",
      "json_each(a) e",
    ]);
    for (const node of collectSqlNodes(syntax.parseQuery(sql)))
      expect(getSqlChildNodes(node).filter(({ start, end }) => start < node.start || end > node.end)).toEqual([]);
  });

  it("limits the length of a chain of joins", () => {
    expect(() => syntax.parseQuery(`SELECT 1 FROM t${", t".repeat(5_000)}`)).toThrow(/nested more than/);
  });
});

it("gives a comma the precedence that it has in the dialect", () => {
  const trees = [sqliteSyntax, postgresSyntax].map((syntax) =>
    formatJoinTree(getFirstSelect(syntax.parseQuery("SELECT 1 FROM a, b RIGHT JOIN c ON true"))?.from),
  );
  expect(trees).toEqual(["((a comma b) right c)", "(a comma (b right c))"]);
});

it.each([
  ["DATE '2024-01-31'", { kind: "cast", operand: { value: "2024-01-31" }, type: { type: "date" } }],
  ["a::timestamp(3) with time zone[]", { type: { name: "timestamptz", modifiers: [3], array: true } }],
  ["INTERVAL '3 days'", { kind: "interval", operand: { value: "3 days" }, units: [] }],
  ["INTERVAL '3' DAY", { units: ["day"] }],
  ["INTERVAL '1:2:3' HOUR TO SECOND(2)", { units: ["hour", "second"], precision: 2 }],
  ["EXTRACT(ISOYEAR FROM a)", { kind: "extract", field: "isoyear", operand: { name: "a" } }],
  ["a AT TIME ZONE 'UTC'", { kind: "at-time-zone", operand: { name: "a" }, zone: { value: "UTC" } }],
  ["(a).b[1][:2]", { kind: "slice", upper: { value: 2 }, operand: { kind: "subscript", operand: { field: "b" } } }],
  ["a #>> '{b,0}'", { kind: "json-access", pathFormat: "keys", result: "text" }],
  ["a > ALL (SELECT 1)", { kind: "quantified", operator: ">", quantifier: "all", collection: { kind: "subquery" } }],
  ["a NOT ILIKE ANY (b)", { kind: "quantified", operator: "not ilike", quantifier: "any" }],
  ["a !~* 'b'", { operator: "not iregexp" }],
  ["a <-> b", { operator: "operator(<->)" }],
  ["mode() WITHIN GROUP (ORDER BY a DESC)", { withinGroup: true, orderBy: [{ descending: true }] }],
  ["substring(a FOR 3)", { operands: [{ name: "a" }, { value: 1 }, { value: 3 }] }],
  ["s.f(days => 3)", { schema: "s", operands: [{ kind: "named-argument", name: "days" }] }],
])("PostgreSQL parses the expression %s", (text, expectedNode) => {
  expect(postgresSyntax.parseExpression(text)).toMatchObject({ ...expectedNode, start: 0, end: text.length });
});

it("PostgreSQL parses grouping sets and column definitions", () => {
  const sql = `SELECT 1 FROM ONLY t, json_to_record(j) AS (a int, b text[]) GROUP BY GROUPING SETS ((a, b), CUBE (a), ())`;
  expect(getSpanTexts(postgresSyntax, sql, "table", "table-function")).toEqual([
    "ONLY t",
    "json_to_record(j) AS (a int, b text[])",
  ]);
  expect(getFirstSelect(postgresSyntax.parseQuery(sql))).toMatchObject({
    from: { right: { columns: ["a", "b"], columnTypes: [{ type: "integer" }, { type: "text", array: true }] } },
    groupBy: [{ type: "sets", elements: [{ operator: "row" }, { type: "cube" }, { operator: "row", operands: [] }] }],
  });
});
