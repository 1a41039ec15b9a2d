import { expect, test } from "vitest";
import type { Proposer } from "../../src/proposer/proposer.js";
import { ALL_OLDEST, createTestEngine, OLDEST, SCHEMA, YOUNGEST } from "./test-engine.js";

/**
 * The fake model interprets each explanation's text as the key of the option that it supports, and proposes `proposal`.
 */
async function setUpExplanationTest(proposal?: string) {
  const proposer: Proposer = {
    interpret: async ({ text }) => ({ supports: [text], opposes: [] }),
    propose: async () => (proposal ? [{ program: proposal, weight: 1 }] : []),
  };
  const fixture = await createTestEngine({ proposer });
  fixture.engine.submit([OLDEST]);
  const question = await fixture.getNextQuestion("ann");
  const submitExplanation = async (person: string, text: string) => {
    fixture.engine.explanations.put({ id: person, person, question: question.id, text });
    await fixture.engine.drain();
  };
  const getProbability = (targetProgram: string) =>
    fixture.getView().posterior.find(({ program }) => program === targetProgram)?.probability ?? 0;
  return {
    ...fixture,
    question,
    submitExplanation,
    getProbability,
    youngestChoice: await fixture.getChoiceForProgram(question, YOUNGEST),
  };
}

test("an explanation changes the posterior slightly, until it is undone or erased", async () => {
  const { engine, submitExplanation, getProbability, youngestChoice, getView } = await setUpExplanationTest();
  const initialProbability = getProbability(YOUNGEST);
  await submitExplanation("ann", youngestChoice);
  expect(getProbability(YOUNGEST)).toBeGreaterThan(1.3 * initialProbability);
  expect(getView().explanations).toMatchObject([{ interpretation: { supports: [youngestChoice] } }]);
  expect(() => engine.explanations.undo("ann", "bo")).toThrow("Only the person");
  engine.explanations.undo("ann", "ann");
  expect(getProbability(YOUNGEST)).toBeCloseTo(initialProbability, 2);
  engine.explanations.erase("ann");
  expect(getView().explanations).toEqual([]);
});

test("unsharing cancels a model call for a stuck request, and keeps nothing that it returns", async () => {
  const calls: { signal: AbortSignal; respond: () => void }[] = [];
  const called = Promise.withResolvers<void>();
  const proposer: Proposer = {
    interpret: async () => ({ supports: [], opposes: [] }),
    propose: ({ signal, remarks }) =>
      new Promise((resolve) => {
        if (remarks.length === 0 || calls.length > 0) return resolve([]);
        calls.push({ signal, respond: () => resolve([{ program: `${YOUNGEST} AND city = 'Rome'`, weight: 1 }]) });
        called.resolve();
      }),
  };
  const { engine, readSchema, answerAllQuestions, getView } = await createTestEngine({ proposer });
  const schema = `${SCHEMA} CREATE TABLE sites (city TEXT); INSERT INTO sites VALUES ('Rome');`;
  await engine.sources.put(await readSchema(schema, { share: ["sites.city"] }));
  const program = "SELECT age FROM staff WHERE name = 'Adas'";
  engine.submit([{ ...OLDEST, candidates: [{ program }] }]);
  await answerAllQuestions({ ann: program }, { expert: true });
  expect(getView().status).toBe("stuck");
  engine.explanations.put({ id: "e", person: "ann", question: getView().questions[0].id, text: "Only one office" });
  const drained = engine.drain();
  await called.promise;

  const privateValuesIn = (sql: string) => (sql.includes("Rome") ? ["rome"] : []);
  await engine.sources.put(await readSchema(schema), { unshared: ["sites.city"], privateValuesIn, keepsData: true });
  await expect.poll(() => calls[0].signal.aborted).toBe(true);
  calls[0].respond();
  await drained;
  expect(JSON.stringify(engine.store.all("SELECT programs FROM proposals"))).not.toContain("Rome");
});

test("the combined effect of many explanations is bounded, and verifies nothing", async () => {
  const { submitExplanation, getProbability, youngestChoice, getView } = await setUpExplanationTest();
  const initialProbability = getProbability(YOUNGEST);
  for (let index = 0; index < 10; index++) await submitExplanation(`p${index}`, youngestChoice);
  expect(getProbability(YOUNGEST)).toBeLessThan(4 * initialProbability);
  expect(getView().status).toBe("open");
});

test("an explanation is ignored if its author also answered the question", async () => {
  const { engine, submitExplanation, getProbability, youngestChoice, question } = await setUpExplanationTest();
  engine.answer({ person: "ann", question: question.id, choice: youngestChoice });
  await engine.drain();
  const probabilityAfterAnswer = getProbability(YOUNGEST);
  await submitExplanation("ann", youngestChoice);
  expect(getProbability(YOUNGEST)).toBe(probabilityAfterAnswer);
});

test("an explanation adds new candidates, on which past answers are replayed", async () => {
  const intendedProgram = "SELECT 'x' || sum(age * age) FROM staff";
  const { submitExplanation, getProbability, answerForProgram, question } = await setUpExplanationTest(intendedProgram);
  await answerForProgram("bo", question, intendedProgram);
  await submitExplanation("ann", "unrelated");
  expect(getProbability(intendedProgram)).toBeGreaterThan(0.5);
  expect(getProbability(ALL_OLDEST)).toBeLessThan(0.1);
});

test("an explanation is no evidence for a candidate that it prompted", async () => {
  const intendedProgram = "SELECT 'x' || sum(age * age) FROM staff";
  const { engine, submitExplanation, getProbability } = await setUpExplanationTest(intendedProgram);
  await submitExplanation("ann", "none");
  const probabilityWithExplanation = getProbability(intendedProgram);
  engine.explanations.undo("ann", "ann");
  expect(getProbability(intendedProgram)).toBeGreaterThanOrEqual(probabilityWithExplanation);
});
