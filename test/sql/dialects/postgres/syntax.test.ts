import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { QueryNode, SelectNode, Span } from "../../../../src/domains/sql/ast/nodes.js";
import { collectSqlNodes } from "../../../../src/domains/sql/ast/traversal.js";
import { parseStatements } from "../../../../src/domains/sql/dialects/postgres/syntax/parser.js";
import { postgresSyntax } from "../../../../src/domains/sql/dialects/postgres/syntax/syntax.js";
import { UserError } from "../../../../src/errors.js";

const createSpanReader = (sql: string) => (span?: Span) => span && sql.slice(span.start, span.end);
const serializeParseTree = (sql: string) =>
  JSON.stringify(parseStatements(sql), (key, value) => (/location|list_(start|end)/.test(key) ? undefined : value));

const LEAF_EXPRESSIONS = [
  ...["a", 't."Größe"', "s.t.year", "t.order", "1", "-2.5", "'é;--'", "E'\\''", "$x$ ) $x$", "NULL", "TRUE"],
  ...["current_date", "localtimestamp(2)", "count(*)", "DATE '2024-01-31'", "INTERVAL '3' DAY", "ARRAY[]::int[]"],
  ...["timestamp with time zone '2024-01-31 10:00+02'", "rank() OVER w", "now()", "interval '1:2' hour to minute"],
];
/** Each ? is a placeholder for an operand. */
const EXPRESSION_TEMPLATES = [
  ...["? + ?", "? <> ?", "? || ?", "? @> ?", "? ->> ?", "? AND ?", "? OR ?", "NOT ?", "? IS NOT NULL", "? ISNULL"],
  ...["? IS NOT TRUE", "? IS DISTINCT FROM ?", "? NOT BETWEEN ? AND ?", "? IN (?, ?)", "? NOT ILIKE ? ESCAPE '!'"],
  ...["? SIMILAR TO ?", "? = ANY (?)", "? NOT IN (SELECT ?)", "? > ALL (SELECT ? LIMIT 1)", "EXISTS (SELECT FROM t)"],
  ...["(SELECT ? AS order FROM t ORDER BY ? DESC)", "ARRAY(SELECT ?)", "ARRAY[?, ?]", "ROW(?, ?)", "(?, ?)", "(?)[?]"],
  ...["(?).city", "?::numeric(6, 2)", "?::double precision", "?::timestamp(0) without time zone[]", "CAST(? AS text)"],
  ...["CASE WHEN ? THEN ? END", "CASE ? WHEN ? THEN ? ELSE ? END", "coalesce(?, ?)", "nullif(?, ?)", "greatest(?)"],
  ...["extract(year FROM ?)", "substring(? FOR ?)", "position(? IN ?)", "trim(BOTH ? FROM ?)", "? AT TIME ZONE ?"],
  ...['? COLLATE "C"', "s.f(?, days => ?)", "string_agg(DISTINCT ?, ? ORDER BY ? NULLS LAST) FILTER (WHERE ?)"],
  ...["mode() WITHIN GROUP (ORDER BY ?)", "sum(?) OVER (PARTITION BY ? ORDER BY ? ROWS 2 PRECEDING)"],
  "(?, ?) OVERLAPS (?, ?)",
];

interface GeneratedExpression {
  text: string;
  subexpressions: string[];
}
const { expression } = fc.letrec<{ expression: GeneratedExpression }>((tie) => ({
  expression: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...LEAF_EXPRESSIONS).map((text) => ({ text, subexpressions: [text] })),
    {
      weight: 4,
      arbitrary: fc
        .tuple(fc.constantFrom(...EXPRESSION_TEMPLATES), fc.array(tie("expression"), { minLength: 4, maxLength: 4 }))
        .map(([template, operands]) => {
          const subexpressions: string[] = [];
          let operandIndex = 0;
          const text = template.replaceAll("?", () => {
            const operand = operands[operandIndex++] as GeneratedExpression;
            // The parser flattens `(a AND b) AND c` into one list.
            subexpressions.push(
              ...operand.subexpressions.filter(
                (subexpression) => subexpression !== operand.text || !/^\? (AND|OR)/.test(template),
              ),
            );
            return /^(a|1|now\(\))$/.test(operand.text) ? operand.text : `( ${operand.text})`;
          });
          return { text, subexpressions: [text, ...subexpressions] };
        }),
    },
  ),
}));

describe("parseQuery", () => {
  test("gives every expression its exact span", async () => {
    const property = fc.property(expression, ({ text, subexpressions }) => {
      const sql = `SELECT 'ü😀', (${text}) x FROM t WHERE ${text}`;
      const query = postgresSyntax.parseQuery(sql);
      expect(createSpanReader(sql)((query.arms[0] as SelectNode).where)).toBe(text);
      expect(collectSqlNodes(query).map(createSpanReader(sql))).toEqual(expect.arrayContaining(subexpressions));
    });
    await fc.assert(property, { seed: 1, numRuns: 1_000 });
  });

  test("parses each clause", () => {
    const sql = `WITH r (n) AS MATERIALIZED (VALUES (1), (2)) SELECT DISTINCT ON (a) (a + 1) AS from, b c, t.*
      FROM sales."T" AS t LEFT JOIN (SELECT 1) u (x) ON u.x = t.a JOIN r USING (n),
      LATERAL unnest(t.tags) WITH ORDINALITY g (tag, place) GROUP BY ROLLUP (a, b) HAVING count(*) > 1
      ORDER BY (a) DESC NULLS LAST, 2 OFFSET 1 FETCH FIRST 3 ROWS WITH TIES`;
    const getText = createSpanReader(sql);
    const query = postgresSyntax.parseQuery(sql);
    const select = query.arms[0] as SelectNode;
    expect(getText(query)).toBe(sql);
    expect(query.ctes).toMatchObject([{ name: "r", columns: ["n"] }]);
    expect(getText(query.ctes[0]?.query)).toBe("VALUES (1), (2)");
    expect(getText(select)).toMatch(/^SELECT DISTINCT ON.*> 1$/s);
    expect([select.distinct, select.distinctOn.map(getText)]).toEqual([false, ["a"]]);
    expect(select.items.map(getText)).toEqual(["(a + 1) AS from", "b c", "t.*"]);
    const relations = collectSqlNodes(select).filter(({ kind }) => kind.includes("table"));
    expect(relations.map(getText)).toEqual([
      'sales."T" AS t',
      "(SELECT 1) u (x)",
      "r",
      "LATERAL unnest(t.tags) WITH ORDINALITY g (tag, place)",
    ]);
    expect(select.from).toMatchObject({ type: "comma", left: { type: "inner", using: ["n"], left: { type: "left" } } });
    expect(relations[0]).toMatchObject({ schema: "sales", name: "T", alias: "t" });
    expect(select.groupBy.map(getText)).toEqual(["ROLLUP (a, b)"]);
    expect(query.orderBy.map(getText)).toEqual(["(a) DESC NULLS LAST", "2"]);
    expect(getText(query.limit)).toBe("OFFSET 1 FETCH FIRST 3 ROWS WITH TIES");
    expect(query.limit).toMatchObject({ count: { value: 3 }, offset: { value: 1 }, withTies: true });
  });

  test("preserves the precedence of set operators", () => {
    const sql = "(SELECT a FROM t LIMIT 1) UNION ALL SELECT 2 INTERSECT SELECT 3 EXCEPT SELECT 4 ORDER BY 1 LIMIT ALL";
    const query = postgresSyntax.parseQuery(sql);
    expect(query.operators).toEqual(["union all", "except"]);
    expect(query.arms.map(createSpanReader(sql))).toEqual([
      "SELECT a FROM t LIMIT 1",
      "SELECT 2 INTERSECT SELECT 3",
      "SELECT 4",
    ]);
    expect((query.arms[1] as QueryNode).operators).toEqual(["intersect"]);
    expect(query.limit?.count).toBeUndefined();
  });

  test.each([
    ["a NOT IN (SELECT 1)", "not in"],
    ["NOT a IN (SELECT 1)", "not"],
    ["a = ANY (ARRAY[1, 2])", "in"],
    ["a <> ALL (SELECT 1)", "not in"],
    ["a != 1", "<>"],
    ["a IS NOT DISTINCT FROM b", "is"],
    ["a NOT BETWEEN 1 AND 2", "not between"],
    ["a NOTNULL", "is not null"],
  ])("parses %s as %s", (condition, operator) => {
    expect((postgresSyntax.parseQuery(`SELECT 1 WHERE ${condition}`).arms[0] as SelectNode).where).toMatchObject({
      operator,
    });
  });

  test.each([
    ["DELETE FROM t", /Only a SELECT/],
    ["COPY t TO '/tmp/t'", /Only a SELECT/],
    ["WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone", /Only a SELECT/],
    ["SELECT 1; SELECT 2", /one statement/],
    ["SELECT * INTO u FROM t", /makes a table/],
    ["SELECT * FROM (SELECT * FROM t FOR UPDATE) u", /lock rows/],
    ["SELECT current_user", /tells of the session/],
    ["SELECT $1", /parameter/],
    ["SELECT 1\0; DROP TABLE t", /NUL/],
    ["SELECT `a` FROM t", /Not valid PostgreSQL/],
    [`SELECT ${"abs(".repeat(300)}1${")".repeat(300)}`, /nested/],
    [" -- nothing", /empty/],
  ])("rejects %s", (sql, expectedMessage) => {
    expect(() => postgresSyntax.parseQuery(postgresSyntax.normalizeSql(sql))).toThrow(expectedMessage);
  });

  test("throws only UserError, for any input", async () => {
    const words =
      "SELECT FROM WHERE ( ) [ ] , . * a 1 'b' :: - AS IN NOT IS NULL UNION VALUES TABLE ORDER BY LIMIT ; '";
    const tokenSequence = fc.array(fc.constantFrom(...words.split(" ")), { maxLength: 7 });
    const property = fc.property(tokenSequence, (tail) => {
      try {
        postgresSyntax.parseQuery(postgresSyntax.normalizeSql(`SELECT ${tail.join(" ")}`));
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
      }
    });
    await fc.assert(property, { seed: 2, numRuns: 3_000 });
  });
});

describe("normalizeSql", () => {
  test("removes comments and semicolons, and preserves identifiers and layout", () => {
    const sql = "select  Name , t.order as limit /* a /* b */ */ from t -- why\n  where ( a ) like '--  x' ;;";
    expect(postgresSyntax.normalizeSql(sql)).toBe("SELECT Name, t.order AS limit FROM t\n  WHERE (a) LIKE '--  x'");
  });

  test("preserves the parse tree", async () => {
    const property = fc.property(expression, fc.constantFrom("  ", "\n ", "/**/", " -- c\n"), ({ text }, separator) => {
      const sql = `select ${text} from t`.replaceAll(" ", separator);
      expect(serializeParseTree(postgresSyntax.normalizeSql(sql))).toBe(serializeParseTree(sql));
    });
    await fc.assert(property, { seed: 3, numRuns: 300 });
  });
});

test("identifiers are quoted only where PostgreSQL requires it", () => {
  expect(["name", "Name", "order", "a b", 'a"b'].map(postgresSyntax.quoteIdentifier).join(" ")).toBe(
    'name "Name" "order" "a b" "a""b"',
  );
});

test("repairQuery quotes a mixed-case identifier", () => {
  const sql = "SELECT c.Name FROM Customer c WHERE Name = 'Name'";
  expect(postgresSyntax.repairQuery(sql, "no such table: customer")).toBe(
    `SELECT c.Name FROM "Customer" c WHERE Name = 'Name'`,
  );
  expect(postgresSyntax.repairQuery(sql, "column c.name does not exist")).toBe(
    `SELECT c."Name" FROM Customer c WHERE "Name" = 'Name'`,
  );
  expect(postgresSyntax.repairQuery("SELECT nme FROM t", 'column "nme" does not exist')).toBeUndefined();
});
