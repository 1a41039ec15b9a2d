import { expect, test } from "vitest";
import { Random } from "../../src/random.js";
import { ALL_OLDEST, createTestEngine, OLDEST, ONE_OLDEST, YOUNGEST } from "./test-engine.js";

test("two people verify the program that they intend, although another has a higher prior", async () => {
  const { engine, answerAllQuestions, getView, errors } = await createTestEngine();
  engine.submit([OLDEST]);
  expect(getView().status).toBe("preparing");
  await answerAllQuestions({ ann: ALL_OLDEST, bo: ALL_OLDEST });
  expect(getView()).toMatchObject({ status: "verified", program: ALL_OLDEST, busy: false });
  expect(getView().confidence).toBeGreaterThanOrEqual(0.95);
  expect(getView().posterior[0]?.supporters.toSorted()).toEqual(["ann", "bo"]);
  expect(getView().posterior.find(({ program }) => program === ONE_OLDEST)?.ruledOutBy).toBeDefined();
  expect(errors).toEqual([]);
});

test("one person is not enough, and one expert is", async () => {
  const { engine, answerAllQuestions, getView } = await createTestEngine();
  engine.submit([OLDEST]);
  await answerAllQuestions({ ann: ALL_OLDEST });
  expect(getView().status).toBe("open");
  await answerAllQuestions({ eve: ALL_OLDEST }, { expert: true });
  expect(getView().status).toBe("verified");
});

test("in a team of two, a person who was unsure gets another example and can still complete the quorum", async () => {
  const { engine, getNextQuestion, answerForProgram, answerAllQuestions, getView } = await createTestEngine({
    policy: { variants: false },
  });
  const candidates = [
    { program: ALL_OLDEST, weight: 20 },
    { program: YOUNGEST, weight: 1 },
  ];
  engine.submit([{ ...OLDEST, candidates }]);
  await answerAllQuestions({ ann: ALL_OLDEST });
  expect(getView().confidence).toBeGreaterThanOrEqual(0.95);
  engine.answer({ person: "bo", question: (await getNextQuestion("bo")).id, choice: "unsure" });
  await answerForProgram("bo", await getNextQuestion("bo"), ALL_OLDEST);
  // Both are newcomers, so a control question may follow.
  await answerAllQuestions({ bo: ALL_OLDEST });
  expect(getView()).toMatchObject({ status: "verified", program: ALL_OLDEST });
});

test("agreement among candidates, no answers and unsure answers verify nothing", async () => {
  const { engine, getView } = await createTestEngine();
  engine.submit([{ ...OLDEST, candidates: [{ program: "SELECT count(*) FROM staff", weight: 100 }] }]);
  await engine.drain();
  expect(getView().status).toBe("open");
  for (const person of ["ann", "bo", "cy"]) {
    for (let offer = await engine.next(person); offer; offer = await engine.next(person)) {
      engine.answer({ person, question: offer.question.id, choice: "unsure", expert: true });
    }
  }
  expect(getView().status).toBe("open");
  expect(getView().questions.flatMap(({ answers }) => answers)).toHaveLength(6);
});

test.each(["at random", "always wrongly"])("one person clicking %s gets nothing verified", async (strategy) => {
  const { engine, getChoiceForProgram } = await createTestEngine();
  const random = new Random(7);
  engine.submit(
    Array.from({ length: 12 }, (_, index) => ({ ...OLDEST, id: `u${index}`, text: `Who is the oldest? ${index}` })),
  );
  let answerCount = 0;
  for (let offer = await engine.next("mal"); offer; offer = await engine.next("mal")) {
    const { question } = offer;
    const keys = [...question.options.map(({ key }) => key), "none"];
    const choice = strategy === "at random" ? random.pick(keys) : await getChoiceForProgram(question, YOUNGEST);
    engine.answer({ person: "mal", question: question.id, choice });
    answerCount++;
  }
  await engine.learn();
  await engine.drain();
  expect(answerCount).toBeGreaterThanOrEqual(12);
  expect(engine.counts().verified).toBe(0);
});

test("a variant wins when the right program was never proposed", async () => {
  const { engine, answerAllQuestions, getView } = await createTestEngine();
  engine.submit([{ ...OLDEST, candidates: [{ program: ONE_OLDEST }] }]);
  await answerAllQuestions({ eve: ALL_OLDEST }, { expert: true });
  expect(getView().status).toBe("verified");
  expect(getView().posterior[0]?.kinds).not.toEqual([]);
  expect(await engine.sources.domain("office").diff(getView().program ?? "", ALL_OLDEST)).toEqual({
    verdict: "not-separated",
  });
});

test("when nothing fits the answers, it is stuck and not verified", async () => {
  const { engine, answerAllQuestions, getView } = await createTestEngine();
  engine.submit([OLDEST]);
  await answerAllQuestions({ eve: "SELECT 'x' || sum(age * age) FROM staff" }, { expert: true });
  expect(getView()).toMatchObject({ status: "stuck", reason: "No candidate fits the answers." });
});

test("a consistent split between people makes it disputed, whichever side is larger", async () => {
  const { engine, getNextQuestion, answerForProgram, getView } = await createTestEngine();
  engine.submit([OLDEST]);
  const question = await getNextQuestion("ann");
  for (const person of ["ann", "bo", "cy"]) await answerForProgram(person, question, ALL_OLDEST);
  await answerForProgram("di", question, YOUNGEST);
  expect(getView().status).not.toBe("disputed");
  await answerForProgram("ed", question, YOUNGEST);
  expect(getView().status).toBe("disputed");
  expect(await engine.next("flo")).toBeNull();
});

test("changed answers reopen a verified utterance", async () => {
  const { engine, answerAllQuestions, getView, answerForProgram } = await createTestEngine();
  engine.submit([OLDEST]);
  await answerAllQuestions({ ann: ALL_OLDEST, bo: ALL_OLDEST });
  for (const question of getView().questions) await answerForProgram("bo", question, YOUNGEST);
  expect(getView().status).not.toBe("verified");
  expect(getView().reason).toBeDefined();
});

test("a refit that finds the confirming annotators unreliable reopens what they verified", async () => {
  const { engine, answerAllQuestions, getView, getChoiceForProgram } = await createTestEngine();
  engine.submit([OLDEST]);
  await answerAllQuestions({ ann: YOUNGEST, bo: YOUNGEST });
  expect(getView().status).toBe("verified");

  const otherSubmissions = Array.from({ length: 40 }, (_, index) => ({
    ...OLDEST,
    id: `u${index}`,
    text: `Who is the oldest? ${index}`,
  }));
  engine.submit(otherSubmissions);
  await engine.drain();
  const random = new Random(3);
  for (const { id } of otherSubmissions) {
    const [question] = getView(id).questions;
    if (!question) throw new Error("no question");
    const keys = [...question.options.map(({ key }) => key), "none"];
    engine.answer({
      person: "eve",
      question: question.id,
      choice: await getChoiceForProgram(question, ALL_OLDEST),
      expert: true,
    });
    for (const person of ["ann", "bo"]) engine.answer({ person, question: question.id, choice: random.pick(keys) });
  }
  expect((await engine.learn()).reopened).toContain("oldest");
  expect(getView()).toMatchObject({ status: "open", reason: expect.stringContaining("doubt") });
  expect(engine.reliability().find(({ person }) => person === "ann")?.slipRate).toBeGreaterThan(0.5);
});

test("invalid and non-terminating candidates are dropped and listed, and the others continue", async () => {
  const { engine, answerAllQuestions, getView } = await createTestEngine();
  const infiniteQuery = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT count(*) FROM n";
  engine.submit([
    { ...OLDEST, candidates: [infiniteQuery, "DELETE FROM staff", ALL_OLDEST].map((program) => ({ program })) },
  ]);
  await answerAllQuestions({ eve: ALL_OLDEST }, { expert: true });
  expect(getView()).toMatchObject({ status: "verified", program: ALL_OLDEST });
  expect(
    getView()
      .dropped.map(({ program }) => program)
      .sort(),
  ).toEqual(["DELETE FROM staff", infiniteQuery]);
});

test("an utterance fails with a reason if no candidate runs or no model is set", async () => {
  const { engine, getView } = await createTestEngine();
  engine.submit([
    { ...OLDEST, candidates: [{ program: "SELECT wage FROM staff" }] },
    { id: "bare", source: "office", text: "Who earns most?" },
  ]);
  await engine.drain();
  expect(getView()).toMatchObject({ status: "failed", reason: expect.stringContaining("wage") });
  expect(getView("bare")).toMatchObject({ status: "failed", reason: expect.stringContaining("APEL_MODEL") });
});

test("maxQuestions stops the questions, and a higher value resumes them", async () => {
  const { engine, answerAllQuestions, getView, openAnotherEngine } = await createTestEngine({
    policy: { maxQuestions: 1 },
  });
  engine.submit([OLDEST]);
  expect(await answerAllQuestions({ eve: "SELECT max(age) + 1 FROM staff" }, { expert: true })).toBe(1);
  expect(getView().status).toBe("stuck");
  expect(await openAnotherEngine({ policy: { maxQuestions: 3 } }).next("eve", { expert: true })).not.toBeNull();
});

test("an utterance that failed without a runnable candidate accepts those of a later import", async () => {
  const { engine, getView } = await createTestEngine();
  for (const candidates of [[], [{ program: "SELECT wage FROM staff" }]]) {
    expect(engine.submit([{ ...OLDEST, candidates }])).toMatchObject([{ added: true }]);
    await engine.drain();
    expect(engine.submit([{ ...OLDEST, candidates }])).toMatchObject([{ added: false }]);
    expect(getView().status).toBe("failed");
  }
  engine.submit([OLDEST]);
  await engine.drain();
  expect(getView().status).toBe("open");
});
