import { expect, test } from "vitest";
import { createTestEngine } from "./test-engine.js";

const SCHEMA = `
CREATE TABLE members (id INTEGER PRIMARY KEY, name TEXT NOT NULL, handle TEXT NOT NULL, club TEXT NOT NULL, archived_at TIMESTAMP);
CREATE TABLE loans (id INTEGER PRIMARY KEY, member INTEGER NOT NULL REFERENCES members, fee REAL NOT NULL,
  lent_at TIMESTAMP NOT NULL, back_at TIMESTAMP NOT NULL);
CREATE TABLE rooms (id INTEGER PRIMARY KEY, rent INTEGER NOT NULL, deposit INTEGER NOT NULL);
CREATE TABLE visits (id INTEGER PRIMARY KEY, ts INTEGER NOT NULL, page TEXT NOT NULL, extra TEXT NOT NULL, labels TEXT NOT NULL);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30) INSERT INTO visits
SELECT i, 1700000000 + 90000 * i, 'page ' || i, json_object('device', 'phone ' || i), json_array('new', 'label ' || i) FROM n;`;
const FROM_ACTIVE_MEMBER_LOANS = "FROM members m JOIN loans l ON l.member = m.id WHERE m.archived_at IS NULL";

/**
 * An expert who intends `expected` answers every question. The wrong candidates are listed first, with equal weight.
 */
async function runToCompletion(text: string, expected: string, candidates: string[]) {
  const { engine, readSchema, answerAllQuestions, getView, errors } = await createTestEngine();
  await engine.sources.put(await readSchema(SCHEMA));
  engine.submit([{ id: "one", source: "office", text, candidates: candidates.map((program) => ({ program })) }]);
  await answerAllQuestions({ eve: expected }, { expert: true });
  await engine.drain();
  expect(errors).toEqual([]);
  return { engine, ...getView("one") };
}

test.for([
  [
    "a total against the largest",
    `SELECT m.name ${FROM_ACTIVE_MEMBER_LOANS} GROUP BY m.id HAVING SUM(l.fee) >= 800`,
    "SUM",
    "MAX",
  ],
  [
    "a length of time",
    "SELECT COUNT(*) FROM loans WHERE (julianday(back_at) - julianday(lent_at)) * 24 <= 72",
    "72",
    "36",
  ],
  ["a weekday", "SELECT COUNT(*) FROM loans WHERE strftime('%w', lent_at) IN ('2', '3')", "'2', ", ""],
  ["an hour", "SELECT COUNT(*) FROM loans WHERE CAST(strftime('%H', lent_at) AS INT) < 23", "23", "22"],
  [
    "the last day of last month",
    "SELECT SUM(fee) FROM loans WHERE lent_at < date('now', 'start of month')",
    "< date('now', 'start of month')",
    "<= date('now', 'start of month', '-1 day')",
  ],
  [
    "letter case",
    "SELECT COUNT(DISTINCT upper(handle)) FROM members WHERE archived_at IS NULL",
    "upper(handle)",
    "handle",
  ],
  ["a span of epoch seconds", "SELECT COUNT(*) FROM visits WHERE ts >= unixepoch('now', '-60 days')", "60", "20"],
  ["the day of an epoch", "SELECT COUNT(*) FROM visits WHERE date(ts, 'unixepoch') <= '2024-02-29'", "<=", "<"],
  [
    "a piece of text",
    "SELECT COUNT(DISTINCT replace(page, 'www.', '')) FROM visits",
    "replace(page, 'www.', '')",
    "page",
  ],
  ["where a text is cut", "SELECT substr(page, 2) FROM visits", "2)", "2, 25)"],
  ["the length of a cut after a mark", "SELECT substr(page, instr(page, '/') + 1) FROM visits", "+ 1)", "+ 1, 25)"],
  ["an exact ratio", "SELECT id FROM rooms WHERE deposit >= 0.37 * rent", ">=", ">"],
  ["a length of text", "SELECT id FROM visits WHERE length(page) > 50", ">", ">="],
  ["a key in private JSON", "SELECT COUNT(DISTINCT extra ->> 'device') FROM visits", "DISTINCT ", ""],
  ["a length of private JSON", "SELECT id FROM visits WHERE json_array_length(labels) > 2", ">", ">="],
  ["what lies between two bounds", "SELECT COUNT(*) FROM loans WHERE fee < 30", "< 30", "<= 29"],
  ["when to round", "SELECT round(SUM(fee)) FROM loans", "round(SUM(fee))", "SUM(round(fee))"],
  ["a window's frame", "SELECT id, SUM(fee) OVER (ORDER BY id ROWS 4 PRECEDING) FROM loans", "4 P", "5 P"],
  [
    "the direction of a rank",
    `SELECT name FROM (SELECT m.name, RANK() OVER (PARTITION BY m.club ORDER BY SUM(l.fee) DESC) AS place ${FROM_ACTIVE_MEMBER_LOANS} GROUP BY m.id) WHERE place <= 4`,
    " DESC",
    "",
  ],
] as const)("two candidates that differ in %s are distinguished", async ([name, expected, original, replacement]) => {
  const { status, program, posterior } = await runToCompletion(name, expected, [
    expected.replace(original, replacement),
    expected,
  ]);
  expect([status, program]).toEqual(["verified", expected]);
  expect(posterior.filter(({ kinds, ruledOutBy }) => kinds.length === 0 && ruledOutBy)).toHaveLength(1);
});

test("a total that a join inflates is not verified, although it is the only candidate", async () => {
  const inflated = "SELECT SUM(r.rent), SUM(l.fee) FROM rooms r JOIN loans l ON l.member = r.id";
  const expected =
    "SELECT (SELECT SUM(rent) FROM rooms WHERE id IN (SELECT member FROM loans)), SUM(l.fee) FROM rooms r JOIN loans l ON l.member = r.id";
  expect(await runToCompletion("Rent and fees", expected, [inflated])).not.toMatchObject({
    status: "verified",
    program: inflated,
  });
  expect(await runToCompletion("Rent for each loan, and fees", inflated, [inflated])).toMatchObject({
    status: "verified",
    program: inflated,
  });
});

const PAYERS_QUERY = `SELECT m.name ${FROM_ACTIVE_MEMBER_LOANS} GROUP BY m.id ORDER BY SUM(l.fee) DESC`;

test("a count in the request decides what no small example can, and the evidence reports it as untested", async () => {
  const expected = `${PAYERS_QUERY} LIMIT 20`;
  const { status, program, untested } = await runToCompletion("Our top twenty payers", expected, [
    PAYERS_QUERY,
    `${PAYERS_QUERY} LIMIT 30`,
    expected,
  ]);
  expect([status, program]).toEqual(["verified", expected]);
  expect(untested).toContain("LIMIT 20 went untested: it takes an example with 21 rows.");
});

test("a large count in digits is scaled, so that answers settle ties at the limit", async () => {
  const expected = "SELECT id FROM (SELECT id, rank() OVER (ORDER BY rent DESC) AS r FROM rooms) WHERE r <= 20";
  const candidates = ["SELECT id FROM rooms ORDER BY rent DESC LIMIT 20", expected];
  const { status, program, untested } = await runToCompletion("The top 20 rooms by rent", expected, candidates);
  expect([status, program]).toEqual(["verified", expected]);
  expect(untested).toContain("r <= 20 was tested as r <= 2.");
});

test("without a count in the request, an owner chooses between two limits", async () => {
  const programs = [`${PAYERS_QUERY} LIMIT 30`, `${PAYERS_QUERY} LIMIT 20`];
  const { engine, status, reason, posterior } = await runToCompletion(
    "Our top payers",
    `${PAYERS_QUERY} LIMIT 20`,
    programs,
  );
  expect([status, reason]).toEqual(["stuck", expect.stringContaining("more data than a card can hold")]);
  expect(posterior.slice(0, 2).map(({ program }) => program)).toEqual(expect.arrayContaining(programs));
  await engine.review.approve("one", "olga", programs[1]);
  expect(engine.utterance("one")).toMatchObject({ status: "verified", program: programs[1] });
});

test("a safety LIMIT that every candidate has is left out of the verified query", async () => {
  const { status, program } = await runToCompletion("All payers", PAYERS_QUERY, [`${PAYERS_QUERY} LIMIT 100`]);
  expect([status, program]).toEqual(["verified", PAYERS_QUERY]);
});

test("an unrequested safety LIMIT, or an equivalent form of a bound, is not a rival", async () => {
  expect(await runToCompletion("All payers", PAYERS_QUERY, [`${PAYERS_QUERY} LIMIT 100`, PAYERS_QUERY])).toMatchObject({
    status: "verified",
    program: PAYERS_QUERY,
  });
  const buildHavingQuery = (bound: string) => `SELECT member FROM loans GROUP BY member HAVING ${bound}`;
  const { engine } = await runToCompletion("Busy members", buildHavingQuery("COUNT(*) > 2"), [
    buildHavingQuery("COUNT(*) > 2"),
  ]);
  const countGroups = async (...bounds: string[]) => {
    const behaviors = await engine.sources.domain("office").merge(bounds.map(buildHavingQuery));
    return new Set(behaviors.map((behavior) => "group" in behavior && behavior.group)).size;
  };
  expect(await countGroups("COUNT(*) > 39", "COUNT(id) >= 40")).toBe(1);
  expect(await countGroups("COUNT(*) >= 40", "SUM(1) >= 40")).toBe(1);
  expect(await countGroups("COUNT(*) > 40", "COUNT(*) >= 40")).toBe(2);
});

test("a query that has no output on any card-sized example is left to the owner", async () => {
  const program = "SELECT member, AVG(fee) FROM loans GROUP BY member HAVING COUNT(*) > 200";
  const { status, reason, untested } = await runToCompletion("Fees of the busiest", program, [program]);
  expect([status, reason]).toEqual(["stuck", expect.stringContaining("an example on which it has output")]);
  expect(untested[0]).toContain("COUNT(*) > 200 went untested");
});

test("a filter on archived rows that every candidate omits is found", async () => {
  const unfiltered = "SELECT COUNT(*) FROM members";
  const expected = `${unfiltered} WHERE archived_at IS NULL`;
  expect(await runToCompletion("How many members?", expected, [unfiltered])).toMatchObject({
    status: "verified",
    program: expected,
  });
});

test("two bounds on a rate that no card-sized example distinguishes are left to the owner", async () => {
  const buildRateQuery = (bound: string) => `SELECT member FROM loans GROUP BY member HAVING AVG(fee > 10) > ${bound}`;
  expect(
    await runToCompletion("Members who are often fined", buildRateQuery("0.01"), [
      buildRateQuery("0.001"),
      buildRateQuery("0.01"),
    ]),
  ).toMatchObject({
    status: "stuck",
    reason: expect.stringContaining("more data than a card can hold"),
  });
});

test("if no example is found, weight and not simplicity selects the program, and the evidence names the other", async () => {
  const [raw, cleaned] = [
    "SELECT COUNT(DISTINCT page) FROM visits",
    "SELECT COUNT(DISTINCT replace(page, char(7), '')) FROM visits",
  ];
  const { program, untested } = await runToCompletion("How many pages?", cleaned, [raw, cleaned, cleaned]);
  expect(program).toBe(cleaned);
  expect(untested).toEqual([expect.stringContaining(`may still differ: ${raw}`)]);
});

test("candidates that no example separates, but the real data does, are left to the owner", async () => {
  const countVisits = (page: string) => `SELECT COUNT(*) FROM visits WHERE hex(page || ts) <> '${page}'`;
  const [absent, present] = ["00", Buffer.from("page 291702610000").toString("hex").toUpperCase()].map(countVisits);
  expect(await runToCompletion("How many visits?", present, [absent, absent, present])).toMatchObject({
    status: "stuck",
    reason: expect.stringContaining("Its result there differs"),
    untested: expect.arrayContaining([expect.stringContaining(`may still differ: ${present}`)]),
  });
});

test("no variant makes a recursive query infinite", async () => {
  const { engine } = await createTestEngine();
  const recursiveQuery = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9) SELECT i FROM n";
  const [variants = []] = await engine.sources.domain("office").vary([recursiveQuery], "wide");
  expect(variants.map(({ program }) => /WHERE i [^)]*/.exec(program)?.[0])).toContain("WHERE i <= 9");
  expect(variants.filter(({ program }) => !/WHERE i <=? 9\)/.test(program))).toEqual([]);
});
