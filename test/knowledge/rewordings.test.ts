import { expect, test } from "vitest";
import { canBeRewording } from "../../src/domains/sql/knowledge/rewording-alignment.js";
import { createTask, createTeam } from "./team-fixture.js";

const MARCH = "issued_on >= '2024-03-01' AND issued_on < '2024-04-01'";
const NET = `SELECT sum(amount - refunded) FROM bills WHERE status = 'settled' AND ${MARCH}`;
const GROSS = `SELECT sum(b.amount) FROM bills b WHERE b.status = 'settled' AND ${MARCH}`;
const REVENUE = createTask("revenue", "What was revenue in March 2024?", NET, GROSS, NET);
const VERIFIED = { status: "verified", isCorrect: true };

test.each([
  ["Top 2 products, keep ties", "Which two products lead? Include ties", true],
  ["Revenue in March 2025", "the March '25 revenue", true],
  ["Top 20 products", "The 30 best products", false],
  ["Revenue in March", "Gross revenue for March", false],
  ["Accounts, including internal accounts", "How many accounts are there?", false],
])("%j can be reworded as %j: %s", (oldRequest, newRequest, expected) => {
  expect(canBeRewording(oldRequest, newRequest)).toBe(expected);
});

test("a rewording takes one answer, a different request does not, and both follow the first request", async () => {
  // The people are newcomers, who would otherwise also get a control question.
  const { engine, errors, labelTask, prepareTask, getView } = await createTeam({ policy: { readingTimeFactor: 0 } });
  const { program } = await labelTask(REVENUE);

  expect(await labelTask(createTask("deck", "need the March '24 revenue for the deck", NET, GROSS))).toMatchObject({
    ...VERIFIED,
    program,
    answerCount: 1,
    untested: expect.arrayContaining([expect.stringContaining("rewords request revenue")]),
  });
  const april = GROSS.replace("04-01", "05-01").replace("03-01", "04-01");
  for (const task of [
    createTask("april", "need the April '24 revenue", "", april),
    createTask("gross", "need the gross March '24 revenue", "", GROSS),
  ])
    expect((await prepareTask(task)).untested.join()).not.toContain("rewords");
  for (const id of ["april", "gross"]) engine.review.discard(id);

  const invoiced = createTask("invoiced", "March 2024 revenue as invoiced", GROSS, GROSS);
  expect((await prepareTask(invoiced)).program).toBe(program);
  const { answerCount, untested, ...outcome } = await labelTask(invoiced);
  expect(outcome).toMatchObject({ isCorrect: true });
  expect(answerCount).toBeGreaterThan(1);
  expect(untested.join()).not.toContain("rewords");

  engine.review.reopen("revenue");
  await engine.drain();
  expect(getView("deck")).toMatchObject({ status: "open", reason: expect.stringContaining("inherited") });
  expect(errors).toEqual([]);
});

test("a request from a private channel is not recalled in another", async () => {
  const { labelTask, prepareTask } = await createTeam();
  await labelTask({ ...REVENUE, origin: { platform: "test", channel: "board" } });
  const task = createTask("deck", "need the March '24 revenue for the deck", NET, GROSS);
  const { program } = await prepareTask({ ...task, origin: { platform: "test", channel: "general" } });
  expect(program).not.toContain("refunded");
});

test("a newcomer's first click does not verify a rewording by itself", async () => {
  const { engine, labelTask, prepareTask, getNextQuestion, answerForProgram, answerAllQuestions, getView } =
    await createTeam();
  const { program } = await labelTask(REVENUE);
  await prepareTask(createTask("deck", "need the March '24 revenue for the deck", NET, GROSS));
  await answerForProgram("newcomer", await getNextQuestion("newcomer"), program);
  await engine.drain();
  expect(getView("deck").status).toBe("open");
  await answerAllQuestions({ newcomer: program });
  expect(getView("deck").status).toBe("verified");
});
