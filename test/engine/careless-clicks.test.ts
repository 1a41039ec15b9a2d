import { expect, test } from "vitest";
import { maxBy } from "../../src/collections.js";
import { ALL_OLDEST, createTestEngine, OLDEST } from "./test-engine.js";

async function setUpQuestion() {
  const time = { now: 1_000_000 };
  const team = await createTestEngine({ clock: () => time.now });
  team.engine.submit([OLDEST]);
  const { id } = await team.getNextQuestion("ann");
  const listAuthors = () => team.engine.question(id).answers.map(({ person }) => person);
  return { ...team, time, listAuthors, click: { person: "ann", question: id, choice: "A" } };
}

test("a click after one second does not count, and the question is offered once more", async () => {
  const { engine, click, listAuthors } = await setUpQuestion();
  expect(engine.answer({ ...click, seconds: 1, event: "e1" }).careless).toBe("too-fast");
  expect(engine.answer({ ...click, seconds: 1, event: "e1" })).toMatchObject({ repeated: true, careless: "too-fast" });
  expect((await engine.next("ann")).question.id).toBe(click.question);
  engine.answer({ ...click, seconds: 0 });
  expect(await engine.next("ann")).toBeNull();
  expect(listAuthors()).toEqual([]);

  expect(engine.answer({ ...click, seconds: 5 }).careless).toBeUndefined();
  expect(listAuthors()).toEqual(["ann"]);
});

test("no time is assumed, and neither an expert nor a correction is timed", async () => {
  const { engine, click, listAuthors } = await setUpQuestion();
  engine.answer(click);
  expect(engine.answer({ ...click, choice: "B", seconds: 0.5 })).toMatchObject({ replaces: "A" });
  engine.answer({ ...click, person: "eve", expert: true, seconds: 0.5 });
  expect(listAuthors()).toEqual(["ann", "eve"]);
});

test("the time runs from the offer or the posting, and a second click adds to it", async () => {
  const { engine, click, time, listAuthors } = await setUpQuestion();
  await engine.next("ann", { hold: true });
  const clicks = [click, { ...click, person: "bo", shownAt: time.now }];
  time.now += 1_000;
  expect(clicks.map((input) => engine.answer(input).careless)).toEqual(["too-fast", "too-fast"]);
  time.now += 4_000;
  for (const input of clicks) engine.answer(input);
  expect(listAuthors()).toEqual(["ann", "bo"]);
});

test("a reader who takes two seconds over a small follow-up is counted", async () => {
  const { engine, getNextQuestion } = await createTestEngine();
  engine.submit([{ source: "regex", text: "Digits", candidates: [{ program: "[0-9]+" }, { program: "[0-9]*" }] }]);
  for (const seconds of [5, 2]) {
    const { id } = await getNextQuestion("ann");
    expect(engine.answer({ person: "ann", question: id, choice: "yes", seconds }).careless).toBeUndefined();
  }
});

async function setUpLetters() {
  const { engine, getView } = await createTestEngine({ policy: { variants: false } });
  const candidates = [{ program: "a" }, { program: "b" }];
  const submissions = Array.from({ length: 30 }, (_, index) => ({
    source: "regex",
    text: `Letter ${index}`,
    candidates,
  }));
  const ids = engine.submit(submissions).map(({ id }) => id);
  await engine.drain();
  const clickOption = (id: string, index = 0) => {
    const [question] = getView(id).questions;
    return engine.answer({ person: "ann", question: question.id, choice: question.options[index].key, seconds: 20 });
  };
  const countAnswers = () => engine.reliability()[0]?.answers ?? 0;
  return { engine, ids, clickOption, countAnswers };
}

test("a newcomer's short run of first options stops counting, until they choose another option", async () => {
  const { ids, clickOption, countAnswers } = await setUpLetters();
  const carelessIndex = ids.findIndex((id) => clickOption(id).careless === "position");
  expect([carelessIndex, countAnswers()]).toEqual([4, 0]);
  expect(clickOption(ids[5], 1).careless).toBeUndefined();
  expect(countAnswers()).toBe(6);
});

test("a long run of first options stops counting as a whole, until its author repeats the last click", async () => {
  const { engine, ids, clickOption, countAnswers } = await setUpLetters();
  clickOption(ids.shift(), 1);
  const carelessIndex = ids.findIndex((id) => clickOption(id).careless === "position");
  expect(carelessIndex).toBeGreaterThanOrEqual(13);
  expect(countAnswers()).toBe(1);
  expect(await engine.next("ann", { utterance: ids[carelessIndex] })).toBeNull();

  expect(clickOption(ids[carelessIndex]).careless).toBeUndefined();
  expect(countAnswers()).toBe(carelessIndex + 2);
});

test("a verification that rests on a run of largest options is withdrawn with that reason", async () => {
  const { engine, getView, answerAllQuestions } = await createTestEngine({ policy: { variants: false } });
  const candidates = [{ program: ALL_OLDEST }, { program: "SELECT name, city, age, id FROM staff" }];
  engine.submit([{ ...OLDEST, candidates }]);
  await answerAllQuestions({ ann: candidates[1].program, bo: candidates[1].program });
  expect(getView().status).toBe("verified");

  engine.submit(Array.from({ length: 16 }, (_, index) => ({ source: "office", text: `Staff ${index}`, candidates })));
  // Whoever answered the control question has a click outside the run.
  const control = getView().questions.find(({ options }) => options.length > 2);
  await answerAllQuestions({ [control?.answers[0].person === "ann" ? "bo" : "ann"]: candidates[1].program });
  expect(getView()).toMatchObject({ status: "open", reason: expect.stringContaining("the largest option") });
});

const getLength = ({ output }) => JSON.stringify(output.rows).length;
const BLIND_CLICKERS = {
  first: (options) => options[0],
  last: (options) => options.at(-1),
  largest: (options) => maxBy(options, getLength),
  smallest: (options) => maxBy(options, (option) => -getLength(option)),
};
/** The likelier candidate always has the largest output, and the other always the smallest. */
const NESTED_OUTPUTS = [{ program: "SELECT name, city FROM staff", weight: 9 }, { program: "SELECT name FROM staff" }];

test.each(Object.entries(BLIND_CLICKERS))(
  "two slow newcomers who click the %s option verify nothing",
  async (_, pick) => {
    const { engine, getView } = await createTestEngine({ policy: { variants: false } });
    engine.submit([{ ...OLDEST, candidates: NESTED_OUTPUTS }]);
    for (const person of Array(5).fill(["ann", "bo"]).flat()) {
      const question = (await engine.next(person))?.question;
      if (question) engine.answer({ person, question: question.id, choice: pick(question.options).key, seconds: 20 });
      await engine.drain();
      expect(getView().status).not.toBe("verified");
    }
  },
);

test.each([0, 1])("newcomers who read pass one control question, and get none later (candidate %i)", async (index) => {
  const { engine, getView, answerAllQuestions } = await createTestEngine({ policy: { variants: false } });
  const { program } = NESTED_OUTPUTS[index];
  const listOptionCounts = (id) => getView(id).questions.map(({ options }) => options.length);
  for (const id of ["first", "second"]) {
    engine.submit([{ id, source: "office", text: `List the ${id} team`, candidates: NESTED_OUTPUTS }]);
    await answerAllQuestions({ ann: program, bo: program });
    expect(getView(id)).toMatchObject({ status: "verified", program });
  }
  expect(listOptionCounts("first").filter((count) => count > 2)).toHaveLength(1);
  expect(Math.max(...listOptionCounts("second"))).toBe(2);
});
