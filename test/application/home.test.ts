import { mkdtempSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { backUpHome } from "../../src/exchange/backup.js";
import { openEngine } from "../../src/index.js";
import { getPackagePath } from "../../src/package-files.js";
import { normalizePersonName } from "../../src/person-names.js";
import { ALL_OLDEST, createTestEngine, OLDEST } from "../engine/test-engine.js";

/** Returns a home as version 0.1.0 wrote it. */
function createReleasedHome() {
  const directory = mkdtempSync(join(tmpdir(), "apel-home-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const storePath = join(directory, "apel.db");
  writeFileSync(storePath, gunzipSync(readFileSync(getPackagePath("test/store/homes/3.db.gz"))));
  return { home: directory, storePath };
}

test.for([0, 1, 100, 4096, 40_960, -1, -4096])("a store that is cut at byte %i is refused and kept", async (offset) => {
  const { home, storePath } = createReleasedHome();
  const size = offset < 0 ? statSync(storePath).size + offset : offset;
  truncateSync(storePath, size);
  expect(() => openEngine({ home })).toThrow(/truncated|malformed/);
  expect(statSync(storePath).size).toBe(size);
  if (offset === 1) await expect(backUpHome(home, `${home}-backup`)).rejects.toThrow("truncated");
});

test("the quorum belongs to the home, and a running engine follows a change", async () => {
  const { engine, openAnotherEngine, answerAllQuestions, getView } = await createTestEngine();
  await openAnotherEngine({ policy: { people: 3 } }).close();
  await openAnotherEngine({ policy: { people: undefined } }).close();
  engine.submit([OLDEST]);
  await answerAllQuestions({ ann: ALL_OLDEST, bob: ALL_OLDEST });
  expect(getView().status).toBe("open");
  await answerAllQuestions({ ann: ALL_OLDEST, bob: ALL_OLDEST, cy: ALL_OLDEST });
  expect(getView().status).toBe("verified");
});

test("the required confidence belongs to the home", async () => {
  const { engine, openAnotherEngine, answerAllQuestions, getView } = await createTestEngine();
  await openAnotherEngine({ policy: { confidence: 0.999999999 } }).close();
  engine.submit([OLDEST]);
  await answerAllQuestions({ ann: ALL_OLDEST, bob: ALL_OLDEST });
  expect(getView().confidence).toBeGreaterThan(0.95);
  expect(getView().status).not.toBe("verified");
});

test.for([
  [" Ann\u00a0 Lee\u200b ", "ann lee"],
  ["Zoe\u0308", "zo\u00eb"],
  ["slack:U024BE7LH", "slack:U024BE7LH"],
  ["Slack:u024be7lh ", "slack:U024BE7LH"],
])("the name %j is stored as %j", ([name, expected]) => {
  expect(normalizePersonName(name)).toBe(expected);
});

test("two spellings of a name are one person", async () => {
  const { engine, answerAllQuestions, getView } = await createTestEngine();
  engine.submit([{ ...OLDEST, asker: "ANN" }]);
  await answerAllQuestions({ ann: ALL_OLDEST, "Ann ": ALL_OLDEST });
  expect(getView().status).toBe("open");
  expect(engine.reliability().map(({ person }) => person)).toEqual(["ann"]);
  expect(engine.list({ asker: "Ann" })).toHaveLength(1);
  expect(engine.forget(" aNN")).toBeGreaterThan(0);
  expect(JSON.stringify(getView())).not.toMatch(/"ann"/i);
});

test("a request that an old home verified on two spellings of one name is reopened", async () => {
  const { home, storePath } = createReleasedHome();
  const database = new Database(storePath);
  for (const table of ["answers", "latest_answers"])
    database.exec(
      `UPDATE ${table} SET person = iif(person = 'test:bob', 'test:Ann ', 'TEST:ANN') WHERE person != 'test:ann'`,
    );
  const readState = (source) =>
    source
      .prepare(
        "SELECT (SELECT count(*) FROM answers) AS answerCount, status FROM utterances WHERE id = 'dearest-products'",
      )
      .get();
  const { answerCount, status } = readState(database);
  database.close();
  expect(status).toBe("verified");

  const engine = openEngine({ home });
  onTestFinished(() => engine.close());
  expect(readState(engine.store.database)).toEqual({ answerCount, status: "open" });
  expect(engine.reliability().map(({ person }) => person)).toEqual(["test:ann"]);
});
