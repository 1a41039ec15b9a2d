import { expect, test } from "vitest";
import { computeSchemaGuaranteeHashes } from "../../src/domains/sql/catalog/guarantees.js";
import { createPrivateValueFinder } from "../../src/domains/sql/catalog/private-values.js";
import { diffSourceDefinitions } from "../../src/domains/sql/catalog/schema-changes.js";
import type { Proposer } from "../../src/proposer/proposer.js";
import { ALL_OLDEST, createTestEngine, OLDEST, SCHEMA } from "./test-engine.js";

const MISSPELLED = "SELECT name FROM staff WHERE city = 'oslo'";
const STORED_SPELLING = "SELECT name FROM staff WHERE city = 'Oslo'";

/** Verifies `intendedProgram` while `staff.city` is shared, so that a variant uses the city's stored spelling. */
async function setUpSharedCities(intendedProgram: string) {
  const fixture = await createTestEngine();
  const { engine, readSchema, answerAllQuestions, getView } = fixture;
  await engine.sources.put(await readSchema(SCHEMA, { share: ["staff.city", "staff.age"] }));
  const candidates = [{ program: MISSPELLED }, { program: "SELECT name FROM staff" }];
  engine.submit([{ id: "city", source: "office", text: "Who works in oslo?", candidates }]);
  await answerAllQuestions({ eve: intendedProgram }, { expert: true });
  expect(getView("city")).toMatchObject({ status: "verified", program: intendedProgram });
  expect(getView("city").posterior.map(({ program }) => program)).toContain(STORED_SPELLING);
  const unshareColumn = async (column: string, sharedColumn: string) =>
    engine.sources.put(await readSchema(SCHEMA, { share: [sharedColumn] }), { unshared: [column] });
  return { ...fixture, unshareColumn };
}

test("unsharing removes a verified program that contains one of the column's values", async () => {
  const { engine, getView, unshareColumn } = await setUpSharedCities(STORED_SPELLING);
  expect((await unshareColumn("staff.city", "staff.age")).stale).toEqual(["city"]);
  expect(getView("city")).toMatchObject({ status: "stale", program: null });
  expect(JSON.stringify(getView("city"))).not.toContain("Oslo");
  await engine.review.supply("city", STORED_SPELLING);
  expect(getView("city")).toMatchObject({ status: "verified", program: STORED_SPELLING });
});

test("unsharing removes a rival that contains such a value from the evidence, and the result stays verified", async () => {
  const { getView, unshareColumn } = await setUpSharedCities("SELECT name FROM staff");
  await unshareColumn("staff.city", "staff.age");
  expect(getView("city").status).toBe("verified");
  expect(JSON.stringify(getView("city"))).not.toContain("Oslo");
});

test("unsharing removes values that the model copied, and keeps those that a person typed", async () => {
  let reply = STORED_SPELLING;
  const fewShotRequests: string[] = [];
  const proposer: Proposer = {
    interpret: async () => ({ supports: [], opposes: [] }),
    propose: async ({ verified }) => {
      fewShotRequests.push(...verified.map(({ request }) => request));
      return [{ program: reply, weight: 1 }];
    },
  };
  const { engine, readSchema, answerAllQuestions, getView } = await createTestEngine({ proposer });
  const [shared, unshared] = [await readSchema(SCHEMA, { share: ["staff.city"] }), await readSchema(SCHEMA)];
  await engine.sources.put(shared);
  const submitRequest = (id: string, text: string) => engine.submit([{ id, source: "office", text }]);
  submitRequest("copied", "Who works in Norway?");
  submitRequest("typed", "Who works in oslo?");
  await answerAllQuestions({ eve: STORED_SPELLING }, { expert: true });
  submitRequest("open", "Who works up north?");
  await engine.drain();

  reply = "SELECT name FROM staff WHERE city = 'north'";
  fewShotRequests.length = 0;
  const privateValuesIn = createPrivateValueFinder(shared.definition, unshared.definition);
  expect((await engine.sources.put(unshared, { unshared: ["staff.city"], privateValuesIn })).stale).toEqual(["copied"]);
  await engine.drain();
  expect(getView("typed")).toMatchObject({ status: "verified", program: STORED_SPELLING });
  expect(getView("open")).toMatchObject({ status: "open", program: reply });
  expect(JSON.stringify([getView("copied"), getView("open")])).not.toContain("Oslo");
  expect(fewShotRequests).toEqual(["Who works in oslo?"]);
});

test("unsharing another column keeps the stored spelling", async () => {
  const { getView, unshareColumn } = await setUpSharedCities(STORED_SPELLING);
  await unshareColumn("staff.age", "staff.city");
  expect(getView("city")).toMatchObject({ status: "verified", program: STORED_SPELLING });
});

test("a reworded utterance does not keep the stored spelling after unsharing", async () => {
  const { engine, getView, unshareColumn } = await setUpSharedCities(STORED_SPELLING);
  const [id] = engine.review.reword("city", ["Who is based in oslo?"]);
  await unshareColumn("staff.city", "staff.age");
  await engine.drain();
  expect(JSON.stringify([getView(id), getView("city")])).not.toContain("Oslo");
});

test("an utterance can be reopened after a column that only its rivals read is removed", async () => {
  const { engine, getView, readSchema, answerAllQuestions, errors } = await createTestEngine();
  const rival = { program: "SELECT city FROM staff WHERE age = (SELECT max(age) FROM staff)" };
  engine.submit([{ ...OLDEST, candidates: [{ program: ALL_OLDEST }, rival] }]);
  await answerAllQuestions({ eve: ALL_OLDEST }, { expert: true });
  await engine.sources.put(await readSchema(SCHEMA.replace("city", "town")), { changed: ["staff.city"] });
  engine.review.reopen("oldest");
  await answerAllQuestions({ eve: ALL_OLDEST }, { expert: true });
  expect(errors).toEqual([]);
  expect(getView()).toMatchObject({ status: "verified", program: ALL_OLDEST });
});

test("restoring a source does not restore a program that unsharing removed", async () => {
  const { engine, getView, readSchema } = await setUpSharedCities(STORED_SPELLING);
  const source = await readSchema(SCHEMA);
  const guarantees = {
    before: computeSchemaGuaranteeHashes(source.definition),
    after: computeSchemaGuaranteeHashes(source.definition),
  };
  const change = { changed: ["staff"], unshared: ["staff.city"], guarantees };
  await engine.sources.put(source, change);
  expect(getView("city")).toMatchObject({ status: "stale", program: null });
  expect(JSON.stringify(engine.store.all("SELECT * FROM utterances"))).not.toContain("Oslo");
});

test("redefining a view makes a program that reads it indirectly stale, until the definition is restored", async () => {
  const { engine, getView, readSchema } = await createTestEngine();
  const readSchemaWithViews = (age: number) =>
    readSchema(
      `${SCHEMA} CREATE VIEW old AS SELECT * FROM staff WHERE age > ${age}; CREATE VIEW elders AS SELECT name FROM old;`,
    );
  const redefineView = async (age: number) => {
    const [before, source] = [engine.sources.get("office").definition, await readSchemaWithViews(age)];
    const guarantees = {
      before: computeSchemaGuaranteeHashes(before),
      after: computeSchemaGuaranteeHashes(source.definition),
    };
    await engine.sources.put(source, { ...diffSourceDefinitions(before, source.definition), guarantees });
  };
  await redefineView(40);
  engine.submit([{ ...OLDEST, candidates: [{ program: "SELECT name FROM elders" }] }]);
  await engine.drain();
  await engine.review.approve("oldest", "olga");
  await redefineView(30);
  expect(getView()).toMatchObject({ status: "stale", reason: expect.stringContaining("reads: old") });
  await redefineView(40);
  expect(getView()).toMatchObject({ status: "verified", approvedBy: "olga" });
});
