import { beforeAll, expect, test } from "vitest";
import { type Domain, isRefusedProgram } from "../../../src/domains/domain.js";
import { formatStringLiteral } from "../../../src/domains/sql/ast/syntax.js";
import { detectSourceOrigin } from "../../../src/domains/sql/catalog/origin.js";
import { DEFAULT_SOURCE_SETTINGS } from "../../../src/domains/sql/catalog/settings.js";
import { readDefinition } from "../../../src/domains/sql/definition-reader.js";
import { getDialectDescriptor } from "../../../src/domains/sql/dialect-registry.js";
import { open } from "../../../src/domains/sql/open.js";
import { withTemporaryFiles } from "../catalog/fixtures.js";
import { WRITING_STATEMENTS } from "./connector-suite.js";
import { type ConformanceContext, LONG_AMOUNT, LONG_ID } from "./dialect-fixture.js";

export function defineDomainTests({ name, dialect, fixture, definition }: ConformanceContext) {
  let domain: Domain;
  beforeAll(async () => {
    domain = await open(definition);
  });

  test.each([...WRITING_STATEMENTS, ...fixture.forbiddenQueries])("refuses %s", async (program) => {
    expect(await domain.admit([program])).toEqual([{ refusal: expect.any(String) }]);
  });

  test("admits a query whose strings look like forbidden syntax", async () => {
    const programs = fixture.forbiddenQueries.map(
      (text) => `SELECT ${formatStringLiteral(dialect.syntax, text)} FROM customers`,
    );
    expect((await domain.admit(programs)).filter(isRefusedProgram)).toEqual([]);
  });

  test("the prompt names the dialect, quotes keywords, and has no private value", async () => {
    const { language, context } = await domain.brief("tasks and customers");
    expect(language).toBe(getDialectDescriptor(name).displayName);
    expect(dialect.syntax.quoteIdentifier("case")).not.toBe("case");
    expect(context).toContain(dialect.syntax.quoteIdentifier("case"));
    expect(context).toContain("one of 'gold', 'silver'");
    expect(context).not.toContain("Zqmark");
  });

  test.each([
    [`id FROM payments WHERE id > ${LONG_ID}`, `id FROM payments WHERE id >= ${LONG_ID}`, LONG_ID],
    [`id FROM payments WHERE id = ${LONG_ID}`, "id FROM payments WHERE id = 9007199254740992", "900719925474099"],
    [LONG_ID, "9007199254740992", LONG_ID],
    ["123456.78", "123456.79", "123456.78"],
    ["51.507351", "51.5074", "51.507351"],
    ["'01234'", "1234", "01234"],
    ...(fixture.hasExactDecimals
      ? [
          [
            `id FROM payments WHERE amount > ${LONG_AMOUNT}`,
            `id FROM payments WHERE amount >= ${LONG_AMOUNT}`,
            LONG_AMOUNT,
          ],
          [LONG_AMOUNT, "123456789012345678.92", LONG_AMOUNT],
        ]
      : []),
  ])("tells %s from %s", async (a, b, shownText) => {
    const difference = await domain.diff(`SELECT ${a}`, `SELECT ${b}`);
    expect(difference.verdict).toBe("different");
    expect(JSON.stringify(difference)).toContain(shownText);
  });

  test.each([
    [
      "avg(age) FROM customers",
      `sum(age) / CAST(count(age) AS ${fixture.floatTypeName ?? "DOUBLE PRECISION"}) FROM customers`,
    ],
    [
      "name, age / 3.0 FROM customers",
      "CAST(age AS REAL) / CAST(3 AS REAL), name FROM customers".replaceAll("REAL", fixture.floatTypeName ?? "REAL"),
    ],
  ])("does not tell %s from %s", async (a, b) => {
    expect(await domain.diff(`SELECT ${a}`, `SELECT ${b}`)).toEqual({ verdict: "not-separated" });
  });

  test("without rows, a name chooses example values but does not narrow the declared type", async () => {
    const emptyDefinition = await withTemporaryFiles({ "empty.sql": fixture.script }, (directory) =>
      readDefinition(detectSourceOrigin(`${directory}/empty.sql`, name), DEFAULT_SOURCE_SETTINGS),
    );
    const [dependsOn, createdAt, isDone] = emptyDefinition.tables[2]?.columns ?? [];
    expect(dependsOn).toMatchObject({
      holds: "text",
      values: expect.not.arrayContaining([expect.stringMatching(/\d/)]),
    });
    expect([createdAt?.values[0], isDone?.values]).toEqual(["2024-03-15", [1, 0]]);
    const emptyDomain = await open(emptyDefinition);
    for (const [a, b] of [
      ["upper(created_at)", "created_at"],
      ["is_done * is_done", "is_done"],
    ])
      expect((await emptyDomain.diff(`SELECT ${a} FROM tasks`, `SELECT ${b} FROM tasks`)).verdict).toBe("different");
  });
}
