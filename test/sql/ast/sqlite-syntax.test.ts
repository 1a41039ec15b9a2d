import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { collectSqlNodes, isExpression } from "../../../src/domains/sql/ast/traversal.js";
import { sqliteSyntax } from "../../../src/domains/sql/dialects/sqlite/syntax/syntax.js";
import { getErrorMessage, UserError } from "../../../src/errors.js";
import { LIMITS } from "../../../src/limits.js";
import { analyzer, runQuery } from "../analysis/shop-fixture.js";
import { queryArbitrary } from "./query-arbitrary.js";

const { normalizeSql, parseQuery, repairQuery, quoteIdentifier } = sqliteSyntax;
const collectAllExpressions = (query) => collectSqlNodes(query).filter(isExpression);
const PROPERTY_OPTIONS = { seed: 1, numRuns: 200 };

describe("query validation", () => {
  it.each([
    ["DELETE FROM orders", /Only a SELECT/],
    ["WITH x AS (SELECT 1) DELETE FROM orders", /Only a SELECT/],
    ["PRAGMA query_only = 0", /Only a SELECT/],
    ["EXPLAIN SELECT 1", /Only a SELECT/],
    ["SELECT 1; DROP TABLE orders", /Only one statement/],
    ["SELECT 1 /* ; */ ; -- x\n SELECT 2;", /Only one statement/],
    ["-- nothing", /empty/],
    ["SELECT FROM", /Not valid SQL/],
    ["SELECT 'open", /Not valid SQL/],
    ["SELECT 1\0; DROP TABLE orders", /NUL/],
    ["SELECT * FROM orders WHERE id = :id", /parameter :id/],
    ["SELECT * FROM pragma_table_info('orders')", /not allowed/],
    ["SELECT * FROM pragma_database_list", /no such table/],
    ["SELECT sql FROM sqlite_master", /no such table/],
    ["SELECT 1 LIMIT (SELECT count(*) FROM sqlite_master)", /no such table/],

    ["WITH sqlite_master AS (SELECT 1) SELECT * FROM main.sqlite_master", /no such table/],
  ])("rejects %j", (sql, expectedError) => {
    expect(() => analyzer.analyze(normalizeSql(sql))).toThrow(expectedError);
  });

  it.each([
    ["parentheses", (depth: number) => `SELECT ${"(".repeat(depth)}1${")".repeat(depth)}`],
    ["subqueries", (depth: number) => `${"SELECT * FROM (".repeat(depth)}SELECT 1${")".repeat(depth)}`],
    ["parenthesized joins", (depth: number) => `SELECT 1 FROM ${"(".repeat(depth)}orders${")".repeat(depth)}`],
    ["operators", (depth: number) => `SELECT 1${"+1".repeat(depth)}`],
  ])("limits the nesting of %s", (_, buildNestedQuery) => {
    expect(parseQuery(buildNestedQuery(LIMITS.nestingDepth - 5)).kind).toBe("query");
    expect(() => parseQuery(buildNestedQuery(LIMITS.nestingDepth + 1))).toThrow(/nested more than/);
    expect(() => parseQuery(buildNestedQuery(20_000))).toThrow(UserError);
  });

  it("rejects stars that repeatedly double the column count", () => {
    const ctes = Array.from({ length: 40 }, (_, index) => `t${index + 1} AS (SELECT *, * FROM t${index})`);
    expect(() => analyzer.analyze(`WITH t0 AS (SELECT 1), ${ctes} SELECT 1 FROM t40`)).toThrow(
      /more than 2000 columns/,
    );
  });

  it("does not count a long list of conditions as nesting", () => {
    const sql = `SELECT 1 FROM orders WHERE ${Array.from({ length: 900 }, (_, id) => `id = ${id}`).join(" OR ")}`;
    expect(analyzer.analyze(sql).facts.predicates).toHaveLength(900);
  });

  it("either parses corrupted SQL or throws a UserError", async () => {
    const corruptedQueries = fc.tuple(
      queryArbitrary,
      fc.nat(200),
      fc.nat(8),
      fc.string({ unit: "binary", maxLength: 3 }),
    );
    await fc.assert(
      fc.property(corruptedQueries, ([sql, start, length, insertedText]) => {
        const text = normalizeSql(sql.slice(0, start) + insertedText + sql.slice(start + length));
        try {
          expect(analyzer.analyze(text).normalForm).not.toBe("");
        } catch (error) {
          expect(error).toBeInstanceOf(UserError);
        }
      }),
      PROPERTY_OPTIONS,
    );
  });
});

describe("normalizeSql", () => {
  it("removes comments and redundant whitespace, and preserves strings and line breaks", () => {
    expect(normalizeSql("select count ( * ) , t . key -- all\n  from t where a = '-- ; x  y' /* ; */ ;;")).toBe(
      "SELECT count(*), t.key\n  FROM t WHERE a = '-- ; x  y'",
    );
    expect(normalizeSql("select 1 -/**/- 2")).toBe("SELECT 1 - - 2");
  });

  it("preserves the query's result and is idempotent", async () => {
    await fc.assert(
      fc.property(queryArbitrary, (sql) => {
        expect(runQuery(normalizeSql(sql))).toEqual(runQuery(sql));
        expect(normalizeSql(normalizeSql(sql))).toBe(normalizeSql(sql));
      }),
      PROPERTY_OPTIONS,
    );
  });
});

describe("parseQuery", () => {
  it("gives each expression a span that reparses to the same kind and length", async () => {
    await fc.assert(
      fc.property(queryArbitrary.map(normalizeSql), (sql) => {
        for (const node of collectAllExpressions(parseQuery(sql))) {
          const [reparsed] = collectAllExpressions(parseQuery(`SELECT ${sql.slice(node.start, node.end)} FROM t`));
          expect([reparsed?.kind, (reparsed?.end ?? 0) - 7]).toEqual([node.kind, node.end - node.start]);
        }
      }),
      { ...PROPERTY_OPTIONS, numRuns: 60 },
    );
  });

  it("parses a quoted identifier back to the original name", async () => {
    expect(["total", "order", "reward points", "名前", "true"].map(quoteIdentifier)).toEqual([
      "total",
      '"order"',
      '"reward points"',
      '"名前"',
      '"true"',
    ]);
    await fc.assert(
      fc.property(fc.string({ minLength: 1 }), (name) => {
        expect(collectAllExpressions(parseQuery(`SELECT ${quoteIdentifier(name)}`))).toMatchObject([
          { kind: "column", name },
        ]);
      }),
      PROPERTY_OPTIONS,
    );
  });
});

describe("repairQuery", () => {
  function repairUntilValid(sql: string): string | undefined {
    try {
      runQuery(sql);
      return sql;
    } catch (error) {
      const repairedSql = repairQuery(sql, getErrorMessage(error));
      return repairedSql && repairUntilValid(repairedSql);
    }
  }

  it.each([
    ['city = "Leeds"', "city = 'Leeds'"],
    [`name LIKE "%O'Neil%"`, "name LIKE '%O''Neil%'"],
    ['city NOT IN ("York", "Bath")', "city NOT IN ('York', 'Bath')"],
    ['joined_on BETWEEN "2023" AND "2024"', "joined_on BETWEEN '2023' AND '2024'"],
    ['"city" <> "" AND email = "a""b"', `"city" <> '' AND email = 'a"b'`],
    ['city = "name"', 'city = "name"'],
  ])("repairs %s to %s", (condition, expectedCondition) => {
    expect(repairUntilValid(`SELECT id FROM customers WHERE ${condition}`)).toBe(
      `SELECT id FROM customers WHERE ${expectedCondition}`,
    );
  });

  it.each([
    'SELECT "Surname" FROM customers',
    `SELECT id FROM customers WHERE "town" = 'Leeds'`,
    "SELECT id FROM customers WHERE city = Leeds",
  ])("does not convert the unknown column of %s to a string literal", (sql) =>
    expect(repairUntilValid(sql)).toBeUndefined(),
  );
});
