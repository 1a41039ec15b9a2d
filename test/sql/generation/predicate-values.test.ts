import Database from "better-sqlite3";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { loadDefinition } from "../catalog/fixtures.js";
import { SHOP_SQL } from "../search/shop-fixture.js";
import { createCoverageFixture } from "./coverage-fixture.js";

const prepareTargets = await createCoverageFixture(await loadDefinition(SHOP_SQL, "all"));
const sqlite = new Database(":memory:");

/** Returns the distinct results that SQLite gives for `condition` on the values that are meant to pass it. */
async function evaluatePassingValues(condition: string) {
  const { hints } = await prepareTargets([`SELECT 1 FROM customers WHERE ${condition}`]);
  const statement = sqlite.prepare(`SELECT ${condition} FROM (SELECT @cell AS name, @cell AS age)`).pluck();
  return new Set(
    [...hints.usages.values()].flatMap(({ passingValues }) => passingValues.map((cell) => statement.get({ cell }))),
  );
}

it("generates strings that match a LIKE pattern in SQLite", async () => {
  await fc.assert(
    fc.asyncProperty(fc.stringMatching(/^[%_]{0,2}[a-dA-D][a-d ]{0,3}[a-d]?[%_]{0,2}[a-d]{0,2}$/), async (pattern) => {
      expect(await evaluatePassingValues(`name LIKE '${pattern}'`)).toEqual(new Set([1]));
    }),
    { seed: 1 },
  );
});

it("generates numbers that satisfy a comparison of a linear term", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom("age", "age + 17", "1000 - age", "age / 4.0"),
      fc.constantFrom("<", "<=", ">", ">=", "="),
      fc.integer({ min: -5000, max: 500_000 }),
      async (term, operator, bound) => {
        expect(await evaluatePassingValues(`${term} ${operator} ${bound}`)).toEqual(new Set([1]));
      },
    ),
    { seed: 1 },
  );
});
