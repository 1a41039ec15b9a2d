import { afterAll, expect, test } from "vitest";
import { collectSqlNodes } from "../../../../src/domains/sql/ast/traversal.js";
import type { SqlDefinition } from "../../../../src/domains/sql/catalog/definition.js";
import type { SqlDialect } from "../../../../src/domains/sql/dialect.js";
import type { Warehouse } from "../../../../src/domains/sql/dialects/duckdb/translation/warehouse.js";

/** Expected of a query that is admitted, and fails when it runs. */
export const FAILS = Symbol("fails");

/** Each key is a query with its expected rows, or a select list with its one expected row. */
export type Examples = Record<string, unknown[] | typeof FAILS>;

export interface TranslationCases {
  /** Examples of the vendor's reference, with its results. Their tables are written inline. */
  documented: Examples;
  /** Cases of a rule that the reference states, or of an alias that it lists. Model-written. */
  statedRules: Examples;
  /** Further model-written cases. They do not count as a function's test. */
  others: Examples;
}

export const near = (number: number) => expect.closeTo(number, 6);

/** `tables` has the rows of each table of `definition`. `refusals` maps a query to a part of its refusal. */
export async function defineTranslationTests(
  { dialect, warehouse, definition }: { dialect: SqlDialect; warehouse: Warehouse; definition: SqlDefinition },
  tables: unknown[][][],
  { documented, statedRules, others }: TranslationCases,
  refusals: Record<string, string>,
) {
  const executor = await dialect.createExecutor(definition);
  afterAll(() => executor.close());
  const isQuery = (text: string) => /^(SELECT|WITH) /.test(text);
  const toQuery = (text: string) => dialect.syntax.normalizeSql(isQuery(text) ? text : `SELECT ${text}`);

  test.each([documented, statedRules, others].flatMap(Object.entries))("%s", async (text, expected) => {
    const queries = await executor.compile([toQuery(text)]);
    expect(queries[0].refusal).toBeUndefined();
    const [[output]] = await executor.evaluate([{ database: { tables, today: "2025-06-15" }, queries }]);
    expect(output).toEqual(expected === FAILS ? expect.any(Error) : isQuery(text) ? expected : [expected]);
  });

  test.each(Object.entries(refusals))("refuses %s", async (text, expectedText) => {
    expect(await executor.compile([toQuery(text)])).toEqual([{ refusal: expect.stringContaining(expectedText) }]);
  });

  test("every admitted function has a case from the vendor's reference", () => {
    const nodes = Object.keys({ ...documented, ...statedRules }).flatMap((text) =>
      collectSqlNodes(dialect.syntax.parseQuery(toQuery(text))),
    );
    const testedNames = new Set(nodes.filter(({ kind }) => kind === "call").map(({ name }) => name));
    expect([...warehouse.functions.keys()].filter((name) => !testedNames.has(name))).toEqual([]);
  });
}
