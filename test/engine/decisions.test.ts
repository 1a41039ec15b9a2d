import { expect, test } from "vitest";
import type { EngineOptions } from "../../src/engine/api.js";
import type { ProposalTask, Proposer } from "../../src/proposer/proposer.js";
import { GYM_SQL } from "../sql/decisions/gym-fixture.js";
import { createTestEngine } from "./test-engine.js";

const SCHEMA = `
CREATE TABLE accounts (id INTEGER PRIMARY KEY, region TEXT NOT NULL, is_internal INTEGER NOT NULL, revenue INTEGER NOT NULL);
CREATE TABLE visits (id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL REFERENCES accounts, minutes INTEGER NOT NULL);
CREATE TABLE sales (id INTEGER PRIMARY KEY, origin TEXT NOT NULL, amount INTEGER NOT NULL);
CREATE TABLE tickets (id INTEGER PRIMARY KEY, price INTEGER NOT NULL);
CREATE TABLE chargebacks (ticket_id INTEGER NOT NULL REFERENCES tickets);
INSERT INTO sales VALUES (1, 'web', 5), (2, 'web', 9), (3, 'web', 7), (4, 'app', 3), (5, 'app', 8), (6, 'feed', 4), (7, 'web', 6);
INSERT INTO accounts VALUES (1, 'East', 0, 10), (2, 'West', 0, 20), (3, 'East', 1, 30), (4, 'West', 0, 40), (5, 'East', 0, 50);
INSERT INTO visits VALUES (1, 1, 5), (2, 3, 12), (3, 3, 45), (4, 4, 31);`;

/** One truthful expert answers for `intendedProgram`. Returns the status, and whether the result is that program. */
async function labelRequest(
  text: string,
  intendedProgram: string,
  programs: string[],
  options: Partial<EngineOptions> = {},
) {
  const { engine, errors, readSchema, answerAllQuestions, getView } = await createTestEngine(options);
  await engine.sources.put(await readSchema(SCHEMA, { share: "all" }));
  const candidates = programs.map((program, index) => ({ program, weight: index === 0 ? 3 : 1 }));
  engine.submit([{ id: "request", source: "office", text, candidates }]);
  await answerAllQuestions({ ann: intendedProgram }, { expert: true });
  await engine.drain();
  const { status, program } = getView("request");
  const { verdict } = await engine.sources.domain("office").diff(program ?? "", intendedProgram);
  return { status, verdict, errors };
}

function buildTopAccountQuery(metric: string, filter: string) {
  return `SELECT region, id FROM (SELECT region, a.id, rank() OVER (PARTITION BY region ORDER BY ${metric} DESC) AS position
    FROM accounts a JOIN visits v ON v.account_id = a.id ${filter} GROUP BY a.id) WHERE position = 1`;
}

const VERIFIED = { status: "verified", verdict: "not-separated", errors: [] };

test.each([
  [
    "is split across candidates",
    "Revenue of real customers in the East",
    "SELECT sum(revenue) FROM accounts WHERE region = 'East' AND is_internal = 0",
    [
      "SELECT sum(revenue) FROM accounts WHERE region = 'East'",
      "SELECT avg(revenue) FROM accounts WHERE is_internal = 0",
    ],
  ],
  [
    "ranks as a candidate does that lacks its filters",
    "The top account of each region",
    buildTopAccountQuery("sum(minutes)", "WHERE is_internal = 0"),
    [buildTopAccountQuery("count(*)", ""), buildTopAccountQuery("sum(minutes)", "")],
  ],
  [
    "joins the table of a column that the only candidate lacks",
    "Minutes of visits from the East",
    "SELECT sum(minutes) FROM visits JOIN accounts ON accounts.id = account_id WHERE region = 'East'",
    ["SELECT sum(minutes) FROM visits WHERE region = 'East'"],
  ],
  [
    "has the request's number",
    "How many visits took at most 7 minutes?",
    "SELECT count(*) FROM visits WHERE minutes <= 7",
    ["SELECT count(*) FROM visits WHERE minutes <= 30"],
  ],
  [
    "reads a column that the request names",
    "Revenue by region, leaving out our internal accounts",
    "SELECT region, sum(revenue) FROM accounts WHERE is_internal = 0 GROUP BY region",
    ["SELECT region, sum(revenue) FROM accounts GROUP BY region"],
  ],
  [
    "filters a parent that neither the request nor a candidate mentions",
    "Total time of all visits",
    "SELECT sum(minutes) FROM visits v JOIN accounts a ON a.id = v.account_id WHERE a.is_internal = 0",
    ["SELECT sum(minutes) FROM visits"],
  ],
  [
    "leaves out one type of record",
    "Total of all sales",
    "SELECT sum(amount) FROM sales WHERE origin <> 'feed'",
    ["SELECT sum(amount) FROM sales"],
  ],
  [
    "leaves out one of the groups that the card shows",
    "Sales for each origin",
    "SELECT origin, sum(amount) FROM sales WHERE origin <> 'web' GROUP BY origin",
    ["SELECT origin, sum(amount) FROM sales GROUP BY origin"],
  ],
  [
    "leaves out the rows that another table lists",
    "Ticket revenue",
    "SELECT sum(price) FROM tickets WHERE id NOT IN (SELECT ticket_id FROM chargebacks)",
    ["SELECT sum(price) FROM tickets"],
  ],
])("the intended query is verified when it %s", async (_, text, intendedProgram, programs) => {
  expect(await labelRequest(text, intendedProgram, programs)).toEqual(VERIFIED);
});

test("a rare value is asked about until a request's answers have counted it", async () => {
  const { engine, readSchema, answerAllQuestions, getView } = await createTestEngine();
  await engine.sources.put(await readSchema(GYM_SQL, { share: "all" }));
  const label = async (id: string, program: string, intendedProgram: string) => {
    engine.submit([{ id, source: "office", text: id, candidates: [{ program }] }]);
    await answerAllQuestions({ ann: intendedProgram }, { expert: true });
    await engine.drain();
    const { status, posterior } = getView(id);
    const isAsked = posterior.some((group) => group.program.includes("<> 'founder'"));
    return { status, program: getView(id).program, isAsked };
  };
  const [count, women] = ["SELECT count(*) FROM members", "SELECT sum(female) FROM members"];
  const filtered = `${count} WHERE lapsed_on IS NULL`;
  expect(await label("Head count", count, filtered)).toEqual({ status: "verified", program: filtered, isAsked: true });
  expect(await label("Women ever", women, women)).toEqual({ status: "verified", program: women, isAsked: false });
});

test('a request goes to an owner after several cards in succession are answered "None of these"', async () => {
  const { engine, readSchema, getView } = await createTestEngine();
  await engine.sources.put(await readSchema(GYM_SQL, { share: "all" }));
  const candidates = [{ program: "SELECT venue_city, sum(hourly_fee) FROM lessons GROUP BY 1" }];
  engine.submit([{ id: "fees", source: "office", text: "Takings", candidates }]);
  let answerCount = 0;
  const getOffer = () => engine.next("ann", { expert: true });
  for (let offer = await getOffer(); offer; offer = await getOffer(), answerCount++)
    engine.answer({ person: "ann", question: offer.question.id, choice: "none", expert: true });
  expect(getView("fees").status).toBe("stuck");
  expect(answerCount).toBeLessThanOrEqual(6);
});

test("a variant's weight follows the words of the request that it gains or loses", async () => {
  const { engine } = await createTestEngine();
  const parent = "SELECT name FROM staff WHERE age > 35";
  const getWeights = async (request: string) => {
    const [variants = []] = await engine.sources.domain("office").vary([parent], "wide", request);
    return ["SELECT city FROM staff WHERE age > 35", "SELECT name FROM staff", parent.replace(">", ">=")].map(
      (sql) => variants.find(({ program }) => program === sql)?.weight ?? 0,
    );
  };
  const [neutral, adjusted] = [await getWeights("Who?"), await getWeights("Cities of those over 35")];
  expect(adjusted.map((weight, index) => Math.sign(weight - (neutral[index] ?? 0)))).toEqual([1, -1, 0]);
});

test('after "None of these", the model is sampled with the answered example', async () => {
  const intendedProgram = "SELECT sum(minutes * minutes + 1000) FROM visits";
  const tasks: ProposalTask[] = [];
  const proposer: Proposer = {
    interpret: async () => ({ supports: [], opposes: [] }),
    propose: async (task) => {
      tasks.push(task);
      return [{ program: intendedProgram, weight: 1 }];
    },
  };
  expect(await labelRequest("The load", intendedProgram, ["SELECT sum(minutes) FROM visits"], { proposer })).toEqual(
    VERIFIED,
  );
  expect(tasks).toHaveLength(1);
  const [example] = tasks[0]?.answeredExamples ?? [];
  expect(example?.correctOutput).toBeUndefined();
  expect(example?.wrongOutputs.length).toBeGreaterThan(1);
});

test("a reopened request is asked about the time zone of a later note", async () => {
  const { engine, readSchema, answerAllQuestions, getView } = await createTestEngine();
  const putSource = async (notes: string[]) =>
    engine.sources.put(
      await readSchema("CREATE TABLE sales (id integer PRIMARY KEY, sold_at timestamp NOT NULL);", {
        dialect: "postgres",
        notes,
      }),
    );
  const buildQuery = (timestamp: string) => `SELECT date(${timestamp}), count(*) FROM sales GROUP BY 1`;
  const localQuery = buildQuery("sold_at AT TIME ZONE 'UTC' AT TIME ZONE 'Asia/Tokyo'");
  await putSource([]);
  engine.submit([
    { id: "daily", source: "office", text: "Daily sales", candidates: [{ program: buildQuery("sold_at") }] },
  ]);
  await answerAllQuestions({ ann: buildQuery("sold_at") }, { expert: true });
  expect(getView("daily").status).toBe("verified");

  await putSource(["Days are in Asia/Tokyo."]);
  engine.review.reopen("daily");
  await answerAllQuestions({ ann: localQuery }, { expert: true });
  expect(getView("daily")).toMatchObject({ status: "verified", program: localQuery });
});
