import { describe, expect, it } from "vitest";
import { getAt } from "../../../src/collections.js";
import { loadDefinition } from "../catalog/fixtures.js";
import { createCoverageFixture } from "./coverage-fixture.js";

const prepareTargets = await createCoverageFixture(
  await loadDefinition(`
CREATE TABLE accounts (id INTEGER PRIMARY KEY, name TEXT NOT NULL, region TEXT NOT NULL, is_internal INTEGER NOT NULL,
  signed_up DATE NOT NULL, deleted_at DATETIME, settings TEXT);
CREATE TABLE invoices (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL REFERENCES accounts, status TEXT NOT NULL,
  amount INTEGER NOT NULL, fee INTEGER NOT NULL, issued_at DATETIME NOT NULL, paid_epoch INTEGER NOT NULL);
CREATE VIEW large_invoices AS SELECT *, amount + fee AS total FROM invoices WHERE amount > 7000;`),
);
const JOIN = "FROM invoices i JOIN accounts a ON a.id = i.account_id";

describe("the output target", () => {
  it.each([
    "i.amount * 3 = 4320",
    "i.amount + i.fee = 4321 AND i.fee > 700",
    "(i.amount - i.fee) / 100.0 BETWEEN 71.5 AND 71.6",
    "i.amount % 7 = 5 AND abs(i.fee) = 913",
    "i.amount > 5000 AND i.amount < 5002",
    "a.name LIKE 'Zq%' AND a.name LIKE '%rk'",
    "a.name GLOB '[0-9][0-9]-X*' AND upper(a.region) = 'NORTH RIM'",
    "length(a.name) = 31 AND substr(a.region, 2, 3) = 'xyz' AND instr(i.status, '--') > 0",
    "a.name || '/' || a.region = 'Kit/' || a.region",
    "strftime('%Y', i.issued_at) = '1987' AND strftime('%m', i.issued_at) = '02'",
    "strftime('%w', a.signed_up) = '0' AND strftime('%V', i.issued_at) = '41'",
    "julianday(date(i.issued_at)) - julianday(a.signed_up) = 45",
    "date(i.issued_at, 'start of month', '+1 month') = '2021-01-01'",
    "a.signed_up > date('now', '-3 days') AND a.deleted_at IS NULL",
    "date(i.paid_epoch / 1000, 'unixepoch') = '2019-07-04'",
    "json_extract(a.settings, '$.plan.tier') = 'gold' AND a.settings ->> 'seats' > 40",
    "CASE WHEN i.status = 'due' AND i.fee = 77 THEN 'late' ELSE 'fine' END = 'late'",
    "i.id IN (SELECT id FROM large_invoices WHERE total = 9001)",
    "EXISTS (SELECT 1 FROM invoices other WHERE other.account_id = a.id AND other.amount = 2 * i.amount + 811)",
    "a.region = 'Far' AND a.id NOT IN (SELECT account_id FROM invoices WHERE status = 'void')",
    "i.amount > 600 + (SELECT min(amount) FROM invoices)",
  ])("passes %s", async (condition) => {
    for (const seed of [1, 2, 3]) {
      const { solveTargets, runQueries } = await prepareTargets([`SELECT i.id ${JOIN} WHERE ${condition}`], seed);
      const database = getAt(solveTargets("output"), 0);
      expect((await runQueries(database))?.[0]).not.toEqual([]);
    }
  });

  it("passes a filter in each of six CTEs", async () => {
    const { solveTargets, runQueries } = await prepareTargets([
      `WITH a AS (SELECT * FROM accounts WHERE region = 'Far' AND NOT is_internal),
        b AS (SELECT a.name, i.amount - i.fee AS net, i.issued_at, i.status FROM a JOIN invoices i ON i.account_id = a.id),
        c AS (SELECT *, strftime('%Y-%m', issued_at) AS month FROM b WHERE status IN ('due', 'late')),
        d AS (SELECT name, month, sum(net) AS total FROM c WHERE month = '2019-11' GROUP BY 1, 2),
        e AS (SELECT *, rank() OVER (ORDER BY total) AS position FROM d WHERE total * 2 > 9000),
        f AS (SELECT * FROM e WHERE position = 1 AND name LIKE '%Ltd')
      SELECT month FROM f WHERE total < 4600`,
    ]);
    expect(await runQueries(getAt(solveTargets("output"), 0))).toEqual([[["2019-11"]]]);
  });
});

describe("the other targets", () => {
  const FILTERS = ["i.status = 'paid'", "NOT a.is_internal", "a.deleted_at IS NULL"];
  const selectWhere = (items: string, filters: string[]) => `SELECT ${items} ${JOIN} WHERE ${filters.join(" AND ")}`;

  it("fail one filter each", async () => {
    const queries = FILTERS.map((filter) => selectWhere("count(*)", [filter]));
    const { solveTargets, runQueries } = await prepareTargets([selectWhere("count(*)", FILTERS), ...queries]);
    const counts = [];
    for (const database of solveTargets("fails-filter")) counts.push((await runQueries(database))?.flat(2));
    expect(counts).toEqual([
      [0, 0, 1, 1],
      [0, 1, 0, 1],
      [0, 1, 1, 0],
    ]);
  });

  it.each(["trim", "lower"])("include a cell that matches only after %s", async (name) => {
    const queries = ["i.status", `${name}(i.status)`].map((term) => selectWhere("count(*)", [`${term} = 'due'`]));
    const { solveTargets, runQueries } = await prepareTargets(queries);
    expect(await runQueries(getAt(solveTargets("fails-filter"), 0))).toEqual([[[0]], [[1]]]);
  });

  it("fill a group up to a count", async () => {
    const { generator, runQueries } = await prepareTargets([
      `SELECT count(*) ${JOIN} GROUP BY a.region, i.fee HAVING count(*) > 6`,
    ]);
    expect(await runQueries(generator.generate(1))).toEqual([[[7]]]);
  });

  it("put a row on a bound", async () => {
    const queries = [">", ">="].map((operator) => selectWhere("count(*)", [`i.amount * 3 + i.fee ${operator} 4320`]));
    const { solveTargets, runQueries } = await prepareTargets(queries);
    expect(await runQueries(getAt(solveTargets("boundary"), 0))).toEqual([[[0]], [[1]]]);
  });

  it.each([
    ["no-partner", "SELECT count(i.id) FROM accounts a LEFT JOIN invoices i ON i.account_id = a.id GROUP BY a.id", 0],
    ["two-partners", `SELECT count(*) ${JOIN} GROUP BY a.id`, 2],
    ["same-group", "SELECT count(*) FROM invoices GROUP BY strftime('%Y-%m', issued_at), status", 2],
    ["tie", "SELECT count(*) OVER (PARTITION BY status ORDER BY amount RANGE CURRENT ROW) FROM invoices", 2],
    [
      "next-in-order",
      "SELECT count(*) OVER (ORDER BY amount RANGE BETWEEN 613 PRECEDING AND 613 PRECEDING) FROM invoices",
      1,
    ],
  ])("cover %s", async (kind, query, expectedCount) => {
    const { solveTargets, runQueries } = await prepareTargets([query]);
    const counts = [];
    for (const database of solveTargets(kind, solveTargets("output")[0])) counts.push(await runQueries(database));
    expect(counts.flat(3)).toContain(expectedCount);
  });

  it.each(["sum(i.amount)", "count(*)"])("give %s another value for each added or dropped filter", async (measure) => {
    const [firstFilter = "", ...addedFilters] = FILTERS;
    const readings = [[firstFilter], ["1"], ...addedFilters.map((filter) => [firstFilter, filter])];
    for (const seed of [1, 2, 3]) {
      const { generator, runQueries } = await prepareTargets(
        readings.map((filters) => selectWhere(measure, filters)),
        seed,
      );
      expect(new Set((await runQueries(generator.generate(0)))?.flat(2)).size).toBe(readings.length);
    }
  });
});
