import { describe, expect, test } from "vitest";
import { open } from "../../../src/domains/sql/open.js";
import { DEFAULT_EFFORT } from "../../../src/inference/effort.js";
import { loadDefinition } from "../catalog/fixtures.js";
import { createDumpDefinition } from "../dialects/postgres/fixtures.js";

const SCHEMA = "CREATE TABLE bids (lot int NOT NULL, price int NOT NULL)";
const sqliteDomain = await open(await loadDefinition(SCHEMA));
const postgresDomain = await open(await createDumpDefinition(SCHEMA));

async function findQuestion(domain, program: string, seed: number) {
  const contenders = [{ program, weight: 1, group: 0 }];
  const request = {
    text: "",
    purpose: "ask",
    contenders,
    asked: [],
    reusable: [],
    uncovered: [],
    effort: DEFAULT_EFFORT,
    seed,
  };
  return (await domain.search(request))[0].question;
}

const LATEST_BIDS = "SELECT DISTINCT ON (lot) lot, price FROM bids ORDER BY lot, price DESC";

test.each([
  LATEST_BIDS,
  `WITH b AS (SELECT * FROM bids) ${LATEST_BIDS.replace("bids", "b")}`,
  `WITH b AS (${LATEST_BIDS}) SELECT * FROM b`,
  `SELECT sum(price) FROM (${LATEST_BIDS}) b`,
  LATEST_BIDS.replace(" DISTINCT ON ", "\n  DISTINCT\n  ON"),
])("an example has a row that DISTINCT ON omits, for %s", async (program) => {
  for (const seed of [1, 2, 3]) {
    const { rows } = (await findQuestion(postgresDomain, program, seed)).example.database.bids;
    expect(new Set(rows.map(([lot]) => lot)).size).toBeLessThan(rows.length);
  }
});

describe.each([
  ["SQLite", sqliteDomain],
  ["PostgreSQL", postgresDomain],
])("in %s", (_, domain) => {
  test.each([
    "SELECT lot, rank() OVER w FROM bids WINDOW w AS (ORDER BY price ASC)",
    "SELECT lot, dense_rank() OVER (w ORDER BY price ASC) FROM bids WINDOW w AS (PARTITION BY lot > 0)",
    "SELECT price, sum(price) OVER w FROM bids WINDOW v AS (PARTITION BY lot), w AS (v ORDER BY price ASC)",
    "SELECT * FROM (SELECT price, lag(price) OVER w FROM bids WINDOW w AS (ORDER BY price ASC)) b",
  ])("an example shows the direction of the window in %s", async (program) => {
    for (const seed of [1, 2]) {
      const question = await findQuestion(domain, program, seed);
      const fits = (await domain.judge([question], [program, program.replace("ASC", "DESC")])).flat();
      expect(fits[0].options).toHaveLength(1);
      expect(fits[1].options).not.toContain(fits[0].options[0]);
    }
  });
});
