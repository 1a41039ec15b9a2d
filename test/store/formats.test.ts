import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import Database from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { Application } from "../../src/application/application.js";
import { openEngine } from "../../src/engine/engine.js";
import { DEFAULT_POLICY } from "../../src/engine/policy.js";
import { UtteranceStateCache } from "../../src/engine/state/state-cache.js";
import { UtteranceStateWriter } from "../../src/engine/state/state-writer.js";
import { getPackagePath } from "../../src/package-files.js";
import { STORE_FILE } from "../../src/store/home-files.js";
import { applyMigrations, MIGRATIONS } from "../../src/store/migrate.js";
import { Store } from "../../src/store/store.js";
import { findUtteranceById, readUtteranceStepProgress } from "../../src/store/utterances/utterances.js";
import { DEMO_REQUESTS } from "../conversation/conversation-harness.js";
import { readHomeContents } from "./home-contents.js";

/** Only released formats have a fixture. */
const FORMATS = readdirSync(getPackagePath("test/store/homes"))
  .filter((name) => name.endsWith(".db.gz"))
  .map((name) => Number.parseInt(name, 10));

const readFixture = (name: string) => gunzipSync(readFileSync(getPackagePath("test/store/homes", `${name}.gz`)));
const readSchema = (database: Database.Database) =>
  database.prepare("SELECT sql FROM sqlite_schema ORDER BY name").all();

function createHomeFromFixture(format: number) {
  const home = mkdtempSync(join(tmpdir(), "apel-format-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  writeFileSync(join(home, STORE_FILE), readFixture(`${format}.db`));
  return home;
}

function openTestEngine(home: string) {
  const errors: unknown[] = [];
  const engine = openEngine({ home, onError: (error) => errors.push(error) });
  onTestFinished(async () => {
    await engine.close();
    expect(errors).toEqual([]);
  });
  return engine;
}

// A failure here means that existing homes would break. Add a migration; never regenerate a fixture.
describe.each(FORMATS)("a home of format %i", (format) => {
  test("has the schema that its migrations create", () => {
    const [fixtureDatabase, migratedDatabase] = [
      new Database(join(createHomeFromFixture(format), STORE_FILE)),
      new Database(":memory:"),
    ];
    onTestFinished(() => {
      fixtureDatabase.close();
      migratedDatabase.close();
    });
    applyMigrations(migratedDatabase, format);
    expect(fixtureDatabase.pragma("user_version", { simple: true })).toBe(format);
    expect(readSchema(migratedDatabase)).toEqual(readSchema(fixtureDatabase));
  });

  test("keeps all of its contents after migration", () => {
    const engine = openTestEngine(createHomeFromFixture(format));
    expect(engine.store.database.pragma("user_version", { simple: true })).toBe(MIGRATIONS.length);
    expect(readHomeContents(engine)).toMatchObject(JSON.parse(readFixture(`${format}.json`).toString()));
  });

  test("keeps every status, and repeats no step, when it is evaluated again", () => {
    const { store, list } = openTestEngine(createHomeFromFixture(format));
    const listStates = () => list().map(({ id, status, busy }) => ({ id, status, busy }));
    const statesBefore = listStates();
    const cache = new UtteranceStateCache(store, DEFAULT_POLICY);
    const writer = new UtteranceStateWriter(store, cache, DEFAULT_POLICY);
    for (const { id } of statesBefore) store.transaction(() => writer.recompute(cache.getUtterance(id).seq));
    expect(listStates()).toEqual(statesBefore);
  });

  test("judges programs on its stored examples", async () => {
    const { review } = openTestEngine(createHomeFromFixture(format));
    const goldResult = await review.check("dearest-products", DEMO_REQUESTS["dearest-products"].gold);
    expect(goldResult.failed).toEqual([]);
    expect(goldResult.passed).not.toEqual([]);
    expect((await review.check("dearest-products", "SELECT 'nothing'")).failed).not.toEqual([]);
  });

  test("finishes its open utterances, and accepts new ones on its stored source", async () => {
    const engine = openTestEngine(createHomeFromFixture(format));
    // Verifying reads the source's file, whose stored path starts with a placeholder for the package's directory.
    engine.store.run(
      `UPDATE sources SET revision = 'moved', definition = replace(definition, '"/apel/', ?)`,
      `"${getPackagePath()}/`,
    );
    engine.submit([DEMO_REQUESTS["with-email"]]);
    await engine.learn();
    for (const id of ["buyers", "order-reference", "units-sold", "with-email"]) {
      for (;;) {
        const question = (await engine.next("test:eve", { utterance: id, expert: true }))?.question;
        if (!question) break;
        const [[fit]] = await engine.sources.domain(question.source).judge([question], [DEMO_REQUESTS[id].gold]);
        engine.answer({ person: "test:eve", question: question.id, choice: fit.options[0] ?? "none", expert: true });
      }
      expect(engine.utterance(id)).toMatchObject({ id, status: "verified" });
    }
  });
});

function createEditedHome(sql: string, ...parameters: string[]) {
  const home = createHomeFromFixture(3);
  const database = new Database(join(home, STORE_FILE));
  database.prepare(sql).run(...parameters);
  database.close();
  return home;
}

test.each([
  ["No candidate fits the answers.", { code: "no-fitting-candidate" }],
  ["Its source was removed.", { code: "source-removed" }],
  [
    "No language model is set, so there are no candidates. Set APEL_MODEL_URL and APEL_MODEL, or supply candidates.",
    { code: "no-model" },
  ],
  ["Verifying needs a row, and none that fits on a card was found.", { code: "missing-coverage", tag: "a row" }],
  [
    "None of the candidates runs on this source. The first was dropped because: no {x}\nhere",
    { code: "candidates-refused", refusal: "no {x}\nhere" },
  ],
  ["The source changed in what this program reads: a.b, c.", { code: "source-changed", objects: ["a.b", "c"] }],
  ["The model refused the key.", { code: "step-failed", message: "The model refused the key." }],
  ["Later evidence put the verified program in doubt.", null],
])("the format 3 reason %j becomes a code and keeps its text", (sentence, expectedReason) => {
  const engine = openTestEngine(createEditedHome("UPDATE utterances SET reason = ?", sentence));
  expect(findUtteranceById(engine.store, "buyers").reason).toEqual(expectedReason);
  expect(engine.utterance("buyers").reason).toContain(sentence);
});

test("format 3 fingerprints and the state before a source change become records", () => {
  const beforeStale = { status: "stuck", approvedBy: null, hadProgram: true, reliedOn: { orders: [7] } };
  const progress = {
    asked: "11 2 30 4",
    tries: 3,
    widened: "1 0",
    widenings: 2,
    beforeStale: { ...beforeStale, reason: "No useful question is left to ask." },
  };
  const { store } = openTestEngine(createEditedHome("UPDATE utterances SET progress = ?", JSON.stringify(progress)));
  expect(readUtteranceStepProgress(store, 1)).toEqual({
    lastSearch: {
      input: { programHash: 11, answeredQuestionCount: 2, candidateCount: 30, mergedCandidateCount: 4 },
      attemptCount: 3,
    },
    lastWidening: { input: { noneQuestionCount: 1, answeredQuestionCount: 0 } },
    wideningCount: 2,
    beforeStale: { ...beforeStale, reason: { code: "no-useful-question" } },
  });
});

test("the fits of a format 3 home are computed again on what its cards showed", async () => {
  // This card now hides every column, as if its answers had confirmed the program on cells that nobody saw.
  const home = createEditedHome("DROP TRIGGER questions_never_change");
  const database = new Database(join(home, STORE_FILE));
  database.exec(`UPDATE question_contents SET posed = replace(posed, '"matters":true', '"matters":false')
    WHERE question IN (SELECT questions.id FROM questions JOIN utterances ON seq = utterance WHERE utterances.id = 'dearest-products');
    CREATE TRIGGER questions_never_change BEFORE UPDATE ON question_contents BEGIN SELECT 1; END`);
  database.close();
  const [edited, original] = [openTestEngine(home), openTestEngine(createHomeFromFixture(3))];
  expect(edited.utterance("dearest-products").status).toBe("verified");
  for (const engine of [edited, original]) await new Application(engine).finishMigration();
  expect(edited.utterance("dearest-products").status).toBe("open");
  expect(original.utterance("dearest-products")).toMatchObject({ status: "verified", busy: false });
});

test("a format 3 view's private literal is erased, with the examples that copied it", async () => {
  const home = createHomeFromFixture(3);
  const database = new Database(join(home, STORE_FILE));
  const { id, name } = database
    .prepare(`SELECT question AS id, posed ->> '$.example.database.products.rows[0][1]' AS name FROM question_contents
      JOIN questions ON questions.id = question JOIN utterances ON seq = utterance WHERE utterances.id = 'dearest-products'`)
    .get();
  const sql = `SELECT '${name}' AS name FROM customers`;
  const view = { name: "listed", columns: ["name"], reads: [], sql, ddl: `CREATE VIEW listed AS ${sql}` };
  database
    .prepare("UPDATE sources SET definition = json_set(definition, '$.views', json(?))")
    .run(JSON.stringify([view]));
  database.close();

  const engine = openTestEngine(home);
  await new Application(engine).finishMigration();
  expect(engine.utterance("dearest-products")).toMatchObject({
    status: "verified",
    withdrawn: expect.arrayContaining([id]),
  });
  const remains = engine.store.all(
    "SELECT content FROM question_contents WHERE question = ? UNION SELECT definition -> '$.views' FROM sources",
    id,
  );
  expect(JSON.stringify(remains)).not.toContain(name);
});

test("a failed migration is rolled back and closes the database", () => {
  const home = createEditedHome("UPDATE pools SET body = 'not JSON'");
  expect(() => new Store(home)).toThrow("JSON");
  // SQLite deletes the write-ahead log when the last connection closes.
  expect(existsSync(join(home, `${STORE_FILE}-wal`))).toBe(false);
  const database = new Database(join(home, STORE_FILE));
  onTestFinished(() => void database.close());
  expect(database.pragma("user_version", { simple: true })).toBe(4);
  expect(database.prepare("SELECT fresh_after FROM utterances").all()).not.toEqual([]);
});

test("a home of a newer format is refused", () => {
  expect(() => new Store(createEditedHome(`PRAGMA user_version = ${MIGRATIONS.length + 1}`))).toThrow("Upgrade apel");
});
