import { expect, test } from "vitest";
import { readCandidatePool, type StoredPool, writeCandidatePool } from "../../src/store/utterances/pools.js";
import { updateUtterance } from "../../src/store/utterances/utterances.js";
import { ALL_OLDEST, createTestEngine, OLDEST, ONE_OLDEST, SCHEMA, YOUNGEST } from "./test-engine.js";

async function setUpVerifiedUtterance() {
  const fixture = await createTestEngine();
  fixture.engine.submit([OLDEST]);
  await fixture.answerAllQuestions({ ann: ALL_OLDEST, bo: ALL_OLDEST });
  return fixture;
}

test("a supplied program must pass the answered examples", async () => {
  const { engine, getView } = await setUpVerifiedUtterance();
  expect((await engine.review.supply("oldest", YOUNGEST)).failed).not.toEqual([]);
  expect(getView().program).toBe(ALL_OLDEST);
  await expect(engine.review.supply("oldest", "SELECT wage FROM staff")).rejects.toThrow("wage");
  const equivalent = "SELECT name FROM staff WHERE age IN (SELECT max(age) FROM staff)";
  expect((await engine.review.supply("oldest", equivalent)).failed).toEqual([]);
  expect(getView()).toMatchObject({ status: "verified", program: equivalent });
});

test("an owner's approval verifies a program, and reopening asks the same people again", async () => {
  const { engine, getView, answerAllQuestions } = await createTestEngine();
  engine.submit([OLDEST]);
  await engine.drain();
  await engine.review.approve("oldest", "olga", YOUNGEST);
  expect(getView()).toMatchObject({ status: "verified", program: YOUNGEST, approvedBy: "olga" });
  engine.review.reopen("oldest");
  await answerAllQuestions({ ann: ALL_OLDEST, bo: ALL_OLDEST });
  expect(getView()).toMatchObject({ status: "verified", program: ALL_OLDEST, approvedBy: undefined });
  engine.review.reopen("oldest");
  await engine.drain();
  expect(getView().status).toBe("open");
  expect(await answerAllQuestions({ ann: ALL_OLDEST, bo: ALL_OLDEST })).toBeGreaterThanOrEqual(2);
  expect(getView().status).toBe("verified");
});

test("splitting makes two utterances that start without the old answers", async () => {
  const { engine, getView } = await setUpVerifiedUtterance();
  const ids = engine.review.reword("oldest", ["Name one of the oldest", "Name all of the oldest"]);
  await engine.drain();
  expect(engine.list().map(({ id, status }) => [id, status])).toEqual(ids.map((id) => [id, "open"]));
  expect(getView().discarded).toBe(true);
  expect(getView().questions.flatMap(({ answers }) => answers)).not.toEqual([]);
});

test("a change to what a program reads makes it stale, and a fix is verified without asking again", async () => {
  const { engine, getView, readSchema } = await setUpVerifiedUtterance();
  const unreadColumnChanged = await readSchema(SCHEMA.replace("city TEXT NOT NULL", "city TEXT"));
  expect(await engine.sources.put(unreadColumnChanged)).toEqual({ stale: [], withdrawn: 0 });
  const readColumnChanged = await readSchema(SCHEMA.replace("age INTEGER", "age REAL"));
  expect((await engine.sources.put(readColumnChanged)).stale).toEqual(["oldest"]);
  expect(getView()).toMatchObject({
    status: "stale",
    program: ALL_OLDEST,
    reason: expect.stringContaining("staff.age"),
  });
  const fixedProgram = "SELECT name FROM staff WHERE age IN (SELECT max(age) FROM staff)";
  await engine.review.supply("oldest", fixedProgram);
  expect(getView()).toMatchObject({ status: "verified", program: fixedProgram });
});

test("unsharing withdraws the questions that copied values, and asks new ones", async () => {
  const { engine, getView, readSchema, getNextQuestion, answerForProgram } = await createTestEngine();
  await engine.sources.put(await readSchema(SCHEMA, { share: "all" }));
  engine.submit([OLDEST]);
  const question = await getNextQuestion("ann");
  await answerForProgram("ann", question, ALL_OLDEST);
  await engine.sources.put(await readSchema(SCHEMA), { unshared: ["staff.name"] });
  expect(engine.question(question.id)).toBeUndefined();
  expect((await getNextQuestion("bo")).copied).toEqual([]);
  expect(getView().withdrawn).toContain(question.id);
  expect(getView().questions.map(({ id }) => id)).not.toContain(question.id);
});

test("an audited program is confirmed, or refuted by an example and replaced", async () => {
  const { engine, getView, answerAllQuestions } = await createTestEngine();
  const audit = { source: "office", text: "Who is the oldest?" };
  engine.submit([
    { ...audit, id: "right", audit: ALL_OLDEST },
    { ...audit, id: "wrong", audit: ONE_OLDEST },
  ]);
  await answerAllQuestions({ eve: ALL_OLDEST }, { expert: true });
  expect(getView("right").audit).toEqual({ program: ALL_OLDEST, verdict: "confirmed" });
  expect(getView("wrong").audit).toEqual({ program: ONE_OLDEST, verdict: "refuted", question: expect.any(String) });
});

test("the consensus runs on the real data and reports the share that agrees", async () => {
  const { engine } = await createTestEngine();
  engine.submit([OLDEST]);
  await engine.drain();
  const { output, share } = await engine.consensus("oldest");
  expect(output.rows).toEqual([["Cy"]]);
  expect(share).toBeGreaterThan(0.5);
  expect(share).toBeLessThan(0.9);
});

test("an audited program stays confirmed when an owner supplies the same text", async () => {
  const { engine, getView, answerAllQuestions } = await createTestEngine();
  engine.submit([{ id: "oldest", source: "office", text: "Who is the oldest?", audit: ALL_OLDEST }]);
  await answerAllQuestions({ eve: ALL_OLDEST }, { expert: true });
  await engine.review.supply("oldest", ALL_OLDEST);
  expect(getView().audit).toEqual({ program: ALL_OLDEST, verdict: "confirmed" });
});

test("the evidence names a rival that no example can exclude, whichever of the two is reported", async () => {
  const { engine, getView } = await setUpVerifiedUtterance();
  const supplied = "SELECT name FROM staff WHERE age IN (SELECT max(age) FROM staff)";
  await engine.review.supply("oldest", supplied);
  const { pool } = readCandidatePool(engine.store, 1) as StoredPool;
  const candidates = pool.candidates.map((candidate) =>
    candidate.program === supplied ? { ...candidate, mergedFrom: supplied } : candidate,
  );
  writeCandidatePool(engine.store, 1, { ...pool, candidates });
  updateUtterance(engine.store, 1, {});
  expect(getView().program).toBe(supplied);
  expect(getView().untested.join()).toContain(`tells it from: ${ALL_OLDEST}`);
});
