import * as fc from "fast-check";
import { expect, it } from "vitest";
import { getAt } from "../../../src/collections.js";
import { hasParentRow } from "../../../src/domains/sql/generation/row-constraints.js";
import { analyzer, SHOP_SQL } from "../analysis/shop-fixture.js";
import { queryArbitrary } from "../ast/query-arbitrary.js";
import { loadDefinition } from "../catalog/fixtures.js";
import { createCoverageFixture } from "./coverage-fixture.js";

const prepareTargets = await createCoverageFixture(await loadDefinition(SHOP_SQL));

it("keeps keys and references, for any pair of queries", async () => {
  const query = queryArbitrary.map(analyzer.dialect.syntax.normalizeSql);
  await fc.assert(
    fc.asyncProperty(query, query, fc.nat(6), async (leader, rival, iteration) => {
      const { generator, hints } = await prepareTargets([leader, rival]);
      const { tables } = generator.generate(iteration);
      for (const { index, keys, foreignKeys } of hints.tables) {
        const rows = getAt(tables, index);
        for (const key of keys) {
          const keyValues = rows
            .map((row) => key.map((column) => row[column.index]))
            .filter((cells) => !cells.includes(null));
          expect(new Set(keyValues.map(String)).size).toBe(keyValues.length);
        }
        for (const foreignKey of foreignKeys.filter(({ isDeclared }) => isDeclared))
          expect(rows.filter((row) => !hasParentRow(row, foreignKey, getAt(tables, foreignKey.parent.index)))).toEqual(
            [],
          );
      }
    }),
    { seed: 1, numRuns: 150 },
  );
});

it.each([
  ["relations", (previous: string) => `SELECT a.total FROM ${previous} a JOIN ${previous} b ON a.total = b.total`, 7],
  ["terms", (previous: string) => `SELECT total + total AS total FROM ${previous}`, 30],
])("bounds the work on a chain of CTEs whose %s double at each step", async (_, buildStep, stepCount) => {
  const ctes = Array.from(
    { length: stepCount },
    (_, index) => `t${index + 1} AS MATERIALIZED (${buildStep(`t${index}`)})`,
  );
  const { generator } = await prepareTargets([
    `WITH t0 AS (SELECT total FROM orders), ${ctes} SELECT * FROM t${stepCount} WHERE total > 5`,
  ]);
  expect(generator.generate(0).tables.flat().length).toSatisfy((rowCount) => rowCount > 0 && rowCount < 100);
});

it.each([
  "name LIKE '%a%a%a%a%a%a%a%a%a%a%a%a%a%a%b' AND length(name) = 100",
  "length(name) = 1e9 OR substr(name, 1e9, 2) = 'ab'",
  "date(name, '+99999999 years') > '2020-13-45' OR strftime('%Y', name) = '99999999999'",
  "id / 0 = 1 OR id % 0 = 1 OR round(id, 400) = 1e308 * 10",
  "json_extract(name, '$.__proto__[99999999]') = 1 OR json_array_length(name) = -1",
  "date(id, 'start of constructor') = 'x' OR date(id * 1e300, 'unixepoch') = '2020-01-01'",
  "name GLOB '[' OR name GLOB '[z-a]*'",
])("accepts the extreme constants in %s", async (condition) => {
  const { generator } = await prepareTargets([`SELECT 1 FROM customers WHERE ${condition}`]);
  const cells = [0, 1, 2, 3].flatMap((iteration) => generator.generate(iteration).tables.flat(2));
  expect(cells.filter((cell) => String(cell).length > 500 || /NaN|Infinity|Invalid/.test(`${cell}`))).toEqual([]);
});
