import { PGlite } from "@electric-sql/pglite";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { QueryAnalyzer } from "../../../src/domains/sql/analysis/query-analyzer.js";
import { applyTextEdits } from "../../../src/domains/sql/ast/text-edits.js";
import { VARIANT_RULES } from "../../../src/domains/sql/variants/rules/index.js";
import { createVariantDrafts, generateQueryVariants } from "../../../src/domains/sql/variants/variant-generator.js";
import { analyzer, DEMO_REQUESTS, postgresAnalyzer, runQuery, SHOP_SQL } from "../analysis/shop-fixture.js";
import { queryArbitrary } from "../ast/query-arbitrary.js";
import { loadDefinition } from "../catalog/fixtures.js";
import { RULE_CASES } from "./rule-cases.js";

const generatePrograms = (sql: string, reach: "near" | "wide", queryAnalyzer = analyzer) =>
  generateQueryVariants(queryAnalyzer, sql, reach).map(({ program }) => program);
const generateProgramsOfKind = (kind: string, sql: string, queryAnalyzer = analyzer) =>
  generateQueryVariants(queryAnalyzer, sql, "wide").flatMap(({ program, kinds }) =>
    `${kinds}` === kind ? program : [],
  );

describe("variant rules", () => {
  it.each(RULE_CASES)("%s generates the expected variant of %s", (kind, parent, expectedVariant) => {
    expect(generateProgramsOfKind(kind, parent)).toContain(expectedVariant);
    expect(() => runQuery(expectedVariant)).not.toThrow();
  });

  it("exclude NULLs only in the direction in which the dialect sorts them first", () => {
    const buildFirstRowQuery = (direction: string) => `SELECT name FROM customers ORDER BY email ${direction} LIMIT 1`;
    const buildExpectedVariants = (direction: string) => [
      buildFirstRowQuery(direction).replace("ORDER", "WHERE email IS NOT NULL ORDER"),
    ];
    expect(
      ["ASC", "DESC"].map((direction) => generateProgramsOfKind("skip-blanks", buildFirstRowQuery(direction))),
    ).toEqual([buildExpectedVariants("ASC"), []]);
    expect(
      ["ASC", "DESC"].map((direction) =>
        generateProgramsOfKind("skip-blanks", buildFirstRowQuery(direction), postgresAnalyzer),
      ),
    ).toEqual([[], buildExpectedVariants("DESC")]);
    const topCustomersQuery =
      "SELECT c.id FROM customers c LEFT JOIN orders o ON o.customer_id = c.id GROUP BY c.id ORDER BY SUM(total) DESC";
    expect(generateProgramsOfKind("skip-blanks", `${topCustomersQuery} LIMIT 3`, postgresAnalyzer)).toEqual([
      `${topCustomersQuery} NULLS LAST LIMIT 3`,
    ]);
  });

  it("edit a SELECT with DISTINCT ON", () => {
    const sql = "SELECT DISTINCT ON (status) id FROM orders ORDER BY status, total";
    expect(generatePrograms(sql, "wide", postgresAnalyzer)).toEqual(
      expect.arrayContaining([sql.replace("DISTINCT ON (status) ", ""), `${sql} DESC`, sql.replace(" id ", " * ")]),
    );
    expect(generateProgramsOfKind("add-distinct", sql, postgresAnalyzer)).toEqual([]);
  });

  it("propose no real division where the result is already real", () => {
    const sql = "WITH t AS (SELECT avg(id) AS a FROM orders) SELECT a / 2 FROM t";
    expect(generateProgramsOfKind("real-division", sql)).toEqual([]);
  });

  it("each have a test case", () => {
    expect(new Set([...RULE_CASES.map(([kind]) => kind), "skip-blanks"])).toEqual(
      new Set(VARIANT_RULES.map(({ kind }) => kind)),
    );
  });

  it("generate the same variants from the PostgreSQL AST, and PostgreSQL executes them", async () => {
    const database = new PGlite();
    await database.exec(SHOP_SQL);
    for (const [kind, parent, expectedVariant] of RULE_CASES) {
      expect(generateProgramsOfKind(kind, parent, postgresAnalyzer)).toContain(expectedVariant);
      await database.query(expectedVariant);
    }
    await database.close();
  });

  it("only propose SQL that parses, regardless of the parent's formatting", async () => {
    await fc.assert(
      fc.property(queryArbitrary.map(analyzer.dialect.syntax.normalizeSql), (sql) => {
        for (const { edits } of createVariantDrafts(analyzer.analyze(sql), VARIANT_RULES))
          analyzer.dialect.syntax.parseQuery(applyTextEdits(sql, edits));
      }),
      { seed: 3, numRuns: 80 },
    );
  });
});

describe("generateVariants", () => {
  const parent =
    "SELECT c.name, SUM(o.total) FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.name ORDER BY 2 DESC LIMIT 1";

  it("composes up to two edits, sorts by descending weight, and returns no duplicates", () => {
    const variants = generateQueryVariants(analyzer, parent, "wide");
    const weights = variants.map(({ weight }) => weight);
    expect(Math.max(...variants.map(({ kinds }) => kinds.length))).toBe(2);
    expect(weights).toEqual(weights.toSorted((a, b) => b - a));
    const forms = [parent, ...generatePrograms(parent, "wide")].map((sql) => analyzer.analyze(sql).normalForm);
    expect(new Set(forms).size).toBe(forms.length);
  });

  it("includes every near variant in the wide variants", () => {
    for (const sql of [parent, ...RULE_CASES.map(([, query]) => query)]) {
      expect(generatePrograms(sql, "wide")).toEqual(expect.arrayContaining(generatePrograms(sql, "near")));
    }
  });

  it.each([
    ["and-for-or", "SELECT id FROM customers WHERE city = 'York' OR city = 'Bath'"],
    ["drop-join", "SELECT c.name, COUNT(*) FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.id"],
    ["add-column", "SELECT city, COUNT(*) FROM customers GROUP BY city"],
  ])("omits the implausible variants that %s proposes for %s", (kind, sql) => {
    const rules = VARIANT_RULES.filter((rule) => rule.kind === kind);
    expect(createVariantDrafts(analyzer.analyze(sql), rules)).not.toEqual([]);
    expect(generateProgramsOfKind(kind, sql)).toEqual([]);
  });

  it("reveals no value of a private column", async () => {
    const privateAnalyzer = new QueryAnalyzer(analyzer.dialect, await loadDefinition(SHOP_SQL));
    const sql = "SELECT id FROM customers WHERE city = 'leeds'";
    expect(generatePrograms(sql, "near").join()).toContain("Leeds");
    expect(generatePrograms(sql, "wide", privateAnalyzer).join()).not.toContain("Leeds");
  });
});

it("finds every demo request's intended program among its candidates or their near variants", () => {
  for (const { source, gold, candidates } of DEMO_REQUESTS) {
    const candidatePrograms = candidates.map(({ program }) => program);
    if (source === "shop") expect(runQuery(gold)).not.toEqual([]);
    expect([
      ...candidatePrograms,
      ...(source === "shop" ? candidatePrograms.flatMap((sql) => generatePrograms(sql, "near")) : []),
    ]).toContain(gold);
  }
});
