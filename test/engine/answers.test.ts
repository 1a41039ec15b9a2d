import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { EngineContext } from "../../src/engine/context.js";
import { recordAnswer } from "../../src/engine/operations/answers.js";
import { DEFAULT_POLICY } from "../../src/engine/policy.js";
import { UtteranceStateCache } from "../../src/engine/state/state-cache.js";
import { UtteranceStateWriter } from "../../src/engine/state/state-writer.js";
import { listDeferredUtterances } from "../../src/store/utterances/utterances.js";
import { ALL_OLDEST, createTestEngine, OLDEST, YOUNGEST } from "./test-engine.js";

async function setUpOfferedQuestion(options = {}) {
  const fixture = await createTestEngine(options);
  fixture.engine.submit([OLDEST]);
  const { id } = await fixture.getNextQuestion("ann");
  const listChoices = () => fixture.engine.question(id)?.answers.map(({ choice }) => choice);
  return { ...fixture, ann: { person: "ann", question: id }, listChoices };
}

test("a changed answer supersedes the old one, which is kept and cannot be altered", async () => {
  const { engine, ann, listChoices } = await setUpOfferedQuestion();
  expect(engine.answer({ ...ann, choice: "A" })).toMatchObject({ first: true, repeated: false });
  expect(engine.answer({ ...ann, choice: "B" })).toMatchObject({ first: false, replaces: "A" });
  expect(listChoices()).toEqual(["B"]);
  expect(engine.store.all("SELECT choice FROM answers ORDER BY id")).toEqual([{ choice: "A" }, { choice: "B" }]);
  expect(() => engine.store.run("DELETE FROM answers")).toThrow("append-only");
  expect(() => engine.store.run("UPDATE answers SET choice = 'C'")).toThrow("append-only");
});

test("a redelivered or out-of-order click does not replace a later one", async () => {
  const { engine, ann, listChoices } = await setUpOfferedQuestion();
  engine.answer({ ...ann, choice: "A", event: "first", at: 1000 });
  engine.answer({ ...ann, choice: "B", event: "third", at: 3000 });
  expect(engine.answer({ ...ann, choice: "A", event: "first", at: 1000 }).repeated).toBe(true);
  engine.answer({ ...ann, choice: "none", event: "second", at: 2000 });
  expect(listChoices()).toEqual(["B"]);
});

test("an answer that is rolled back changes nothing", async () => {
  const { engine, ann, listChoices, getView } = await setUpOfferedQuestion();
  const before = getView();
  const answerThenThrow = () => {
    engine.answer({ ...ann, choice: "A", expert: true });
    throw new Error("disk full");
  };
  expect(() => engine.store.transaction(answerThenThrow)).toThrow("disk full");
  expect(listChoices()).toEqual([]);
  expect(getView()).toEqual(before);
});

test("an unknown choice or question is rejected, and the error names it", async () => {
  const { engine, ann, listChoices } = await setUpOfferedQuestion();
  expect(() => engine.answer({ ...ann, choice: "Z" })).toThrow('"Z" is not a choice');
  expect(() => engine.answer({ ...ann, question: "q0", choice: "A" })).toThrow('no question "q0"');
  expect(listChoices()).toEqual([]);
});

test("a hold expires after four minutes, and a late answer is stored without its duration", async () => {
  let now = 0;
  const { engine, ann } = await setUpOfferedQuestion({ clock: () => now });
  await engine.next("ann", { hold: true });
  expect(await engine.next("bo", { hold: true })).toBeNull();
  now += 241_000;
  expect((await engine.next("bo", { hold: true }))?.question.id).toBe(ann.question);
  now += 20_000;
  engine.answer({ ...ann, choice: "A" });
  engine.answer({ ...ann, person: "bo", choice: "A" });
  expect(engine.question(ann.question)?.answers.map(({ seconds }) => seconds)).toEqual([undefined, 20]);
});

test("two engines on one home see each other's changes and run each step once", async () => {
  const { engine, openAnotherEngine, answerAllQuestions, getView } = await createTestEngine();
  const otherEngine = openAnotherEngine();
  otherEngine.submit(Array.from({ length: 6 }, (_, index) => ({ ...OLDEST, id: `u${index}` })));
  await Promise.all([engine.drain(), otherEngine.drain()]);
  expect(engine.store.get("SELECT count(*) AS count FROM questions")).toEqual({ count: 6 });
  const cursor = Math.max(...otherEngine.list().map(({ change }) => change));
  expect(otherEngine.utterance("u0")?.status).toBe("open");
  await answerAllQuestions({ eve: ALL_OLDEST }, { expert: true });
  expect(otherEngine.changedSince(cursor, 100).map(({ status }) => status)).toEqual(Array(6).fill("verified"));
  expect(otherEngine.utterance("u0")).toEqual(getView("u0"));
});

test("submitting twice adds nothing, and one invalid submission rejects the whole call", async () => {
  const { engine } = await createTestEngine();
  const submission = { source: "office", text: "Who is the oldest?" };
  expect(
    engine.submit([submission, { ...submission, text: " Who is  the oldest? " }]).map(({ added }) => added),
  ).toEqual([true, false]);
  expect(() => engine.submit([OLDEST, { ...OLDEST, text: "Other words" }])).toThrow("another request");
  expect(() => engine.submit([OLDEST, { source: "nowhere", text: "Why?" }])).toThrow('no source "nowhere"');
  expect(() => engine.submit([{ ...submission, text: "x".repeat(4001) }])).toThrow("the limit is 4000");
  expect(engine.list()).toHaveLength(1);
});

test("forgetting a person erases their name and explanations from the files, and keeps what they verified", async () => {
  const { engine, home, answerAllQuestions, getView } = await createTestEngine();
  const person = "slack:UFORGETME";
  engine.submit([{ ...OLDEST, asker: person }]);
  await answerAllQuestions({ [person]: ALL_OLDEST, bo: ALL_OLDEST });
  engine.explanations.put({
    id: "m1",
    person,
    question: getView().questions[0]?.id ?? "",
    text: "my own private words",
  });
  await engine.learn();
  await answerAllQuestions({ [person]: ALL_OLDEST, bo: ALL_OLDEST });
  expect(engine.forget(person)).toBeGreaterThan(0);
  expect(getView().status).toBe("verified");
  const bytes = readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1"))
    .join();
  expect(bytes).toContain("Who is the oldest?");
  expect(bytes).not.toMatch(/UFORGETME|my own private words/);
});

test("answers with deferred recomputation are stored immediately, and another engine recomputes the status", async () => {
  const { engine, ann, listChoices, openAnotherEngine, getChoiceForProgram, getView } = await setUpOfferedQuestion();
  const [question] = getView().questions;
  if (!question) throw new Error("no question");
  const [oldestChoice, youngestChoice] = [
    await getChoiceForProgram(question, ALL_OLDEST),
    await getChoiceForProgram(question, YOUNGEST),
  ];
  for (let index = 0; index < 100; index++)
    engine.answer({ ...ann, person: `p${index}`, choice: index < 50 ? oldestChoice : youngestChoice });
  expect(listChoices()).toHaveLength(100);
  await openAnotherEngine().drain();
  expect(getView().status).toBe("disputed");
});

test("an answer that allows deferral is weighed later while the utterance is open, and at once after it is verified", async () => {
  const { engine, ann, getChoiceForProgram, getView } = await setUpOfferedQuestion();
  const choice = await getChoiceForProgram(getView().questions[0], ALL_OLDEST);
  const getStoredConfidence = () => engine.list()[0].confidence;
  const initialConfidence = getStoredConfidence();
  engine.answer({ ...ann, choice, allowsDeferral: true });
  expect(getStoredConfidence()).toBe(initialConfidence);
  await engine.drain();
  const weighedConfidence = getStoredConfidence();
  expect(weighedConfidence).not.toBe(initialConfidence);

  await engine.review.approve(getView().id, "olga");
  engine.answer({ ...ann, person: "bob", choice: "none", allowsDeferral: true });
  expect(listDeferredUtterances(engine.store)).toEqual([]);
});

test("a refit includes answers whose recomputation was deferred", async () => {
  const { engine, ann, getChoiceForProgram, getView } = await setUpOfferedQuestion();
  const [question] = getView().questions;
  if (!question) throw new Error("no question");
  const [oldestChoice, youngestChoice] = [
    await getChoiceForProgram(question, ALL_OLDEST),
    await getChoiceForProgram(question, YOUNGEST),
  ];
  for (let index = 0; index < 50; index++) engine.answer({ ...ann, person: `p${index}`, choice: oldestChoice });
  const stateCache = new UtteranceStateCache(engine.store, DEFAULT_POLICY);
  const stateWriter = new UtteranceStateWriter(engine.store, stateCache, DEFAULT_POLICY);
  const context = {
    store: engine.store,
    stateCache,
    stateWriter,
    policy: DEFAULT_POLICY,
    clock: Date.now,
  } as EngineContext;
  for (let index = 50; index < 100; index++)
    recordAnswer(context, { ...ann, person: `p${index}`, choice: youngestChoice });
  engine.store.transaction(() => stateWriter.recomputeAfterRefit(stateCache.getUtterance("oldest").seq));
  expect(getView().status).toBe("disputed");
});

test("the same answer after a reopening is not reported as repeated", async () => {
  const { engine, ann } = await setUpOfferedQuestion();
  engine.answer({ ...ann, choice: "A" });
  engine.review.reopen("oldest");
  expect(engine.answer({ ...ann, choice: "A" }).repeated).toBe(false);
  expect(engine.answer({ ...ann, choice: "A" }).repeated).toBe(true);
});
