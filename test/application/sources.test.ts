import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Session } from "../../src/application/access/session.js";
import { getSqlDefinition } from "../../src/application/sources/lookup.js";
import { addSource, refreshSource, shareValues, unshareValues } from "../../src/application/sources/updates.js";
import { openEngine } from "../../src/engine/engine.js";
import { ALL_OLDEST, createTestEngine, OLDEST, SCHEMA } from "../engine/test-engine.js";

/** Opens another connection to `home`, as a command does. Each `put` first waits for `beforePut`. */
function openOperatorSession(home: string, beforePut = async () => {}) {
  const engine = openEngine({ home });
  onTestFinished(() => engine.close());
  const put = (source, change) => beforePut().then(() => engine.sources.put(source, change));
  return new Session({ ...engine, sources: { ...engine.sources, put } }, { role: "operator", person: "olga" });
}

async function setUp(settings = {}) {
  const fixture = await createTestEngine();
  const { engine, home, readSchema } = fixture;
  await engine.sources.put(await readSchema(SCHEMA, { share: "all", ...settings }));
  const session = openOperatorSession(home);
  const listSharedColumns = () =>
    getSqlDefinition(session, "office").tables.flatMap(({ columns }) =>
      columns.filter(({ shared }) => shared).map(({ name }) => name),
    );
  const paths = { schemaPath: join(home, "office.sql"), settingsPath: join(home, "sources", "office.yaml") };
  return { ...fixture, ...paths, session, listSharedColumns };
}

async function setUpVerified() {
  const fixture = await setUp();
  fixture.engine.submit([OLDEST]);
  await fixture.answerAllQuestions({ eve: ALL_OLDEST }, { expert: true });
  const { status, questions } = fixture.getView();
  expect(status).toBe("verified");
  const question = questions.find(({ copied }) => copied.includes("staff.name"));
  expect(question).toBeDefined();
  return { ...fixture, question };
}

describe("the library", () => {
  test("put withdraws the questions that show unshared values, and a refresh does not share them again", async () => {
    const { engine, session, readSchema, question, listSharedColumns } = await setUpVerified();
    expect((await engine.sources.put(await readSchema(SCHEMA))).withdrawn).toBeGreaterThan(0);
    expect(engine.question(question.id)).toBeUndefined();
    await refreshSource(session, "office");
    expect(listSharedColumns()).toEqual([]);
  });

  test("put makes a request stale when a column that it reads changes, and restores it", async () => {
    const { engine, readSchema, getView } = await setUpVerified();
    const putSchema = async (schema) => engine.sources.put(await readSchema(schema, { share: "all" }));
    expect(await putSchema(SCHEMA.replace("age INTEGER", "age REAL"))).toEqual({ stale: ["oldest"], withdrawn: 0 });
    expect(getView().status).toBe("stale");
    await putSchema(SCHEMA);
    expect(getView()).toMatchObject({ status: "verified", program: ALL_OLDEST });
  });

  test("remove withdraws questions before it returns, and adding the source again restores an approval", async () => {
    const { engine, getView, question, settingsPath } = await setUpVerified();
    await engine.review.approve("oldest", "olga");
    const source = engine.sources.get("office");
    engine.sources.remove("office");
    expect(getView().status).toBe("stale");
    expect(engine.question(question.id)).toBeUndefined();
    expect([existsSync(settingsPath), existsSync(`${settingsPath}.removed`)]).toEqual([false, true]);
    await engine.sources.put(source);
    expect(getView()).toMatchObject({ status: "verified", approvedBy: "olga" });
  });

  test("limits that are set on the source's own fields survive the commands", async () => {
    const { engine, session } = await setUp();
    await engine.sources.put({ ...engine.sources.get("office"), channels: ["C1"], answersInChat: true });
    await unshareValues(session, "office", ["staff.name"]);
    await refreshSource(session, "office");
    expect(engine.sources.get("office")).toMatchObject({ channels: ["C1"], answersInChat: true });
  });
});

describe("an update that is overtaken", () => {
  /** Starts `update` on a second engine and suspends it before its commit. The result resumes it. */
  async function startSuspended({ home }, update) {
    const [reached, resumed] = [Promise.withResolvers(), Promise.withResolvers()];
    const outcome = update(
      openOperatorSession(home, () => {
        reached.resolve();
        return resumed.promise;
      }),
    );
    await reached.promise;
    return () => {
      resumed.resolve();
      return outcome;
    };
  }

  test.for([
    ["refresh", (session) => refreshSource(session, "office")],
    ["share", (session) => shareValues(session, "office", ["all"])],
  ])("%s undoes neither unshare nor remove", async ([, update]) => {
    const fixture = await setUp();
    const { engine, session, listSharedColumns, settingsPath } = fixture;
    let resume = await startSuspended(fixture, update);
    await unshareValues(session, "office", ["all"]);
    await expect(resume()).rejects.toThrow("Another command changed the source office");
    await refreshSource(session, "office");
    expect(listSharedColumns()).toEqual([]);

    resume = await startSuspended(fixture, update);
    await engine.sources.remove("office");
    await expect(resume()).rejects.toThrow("changed nothing");
    expect(session.scope.findSource("office")).toBeUndefined();
    expect(existsSync(settingsPath)).toBe(false);
  });

  test("add does not bring back a source that was added and removed meanwhile", async () => {
    const fixture = await setUp();
    const { engine, session, schemaPath } = fixture;
    const resume = await startSuspended(fixture, (other) => addSource(other, "HR", schemaPath, { share: "all" }));
    await addSource(session, "hr", schemaPath, {});
    await engine.sources.remove("hr");
    await expect(resume()).rejects.toThrow("changed nothing");
    expect(session.scope.findSourceName("hr")).toBeUndefined();
  });

  test("unshare is applied on top of the newer definition", async () => {
    const fixture = await setUp();
    const resume = await startSuspended(fixture, (other) => unshareValues(other, "office", ["staff.name"]));
    await unshareValues(fixture.session, "office", ["staff.city"]);
    await resume();
    expect(fixture.listSharedColumns()).toEqual(["id", "age"]);
  });
});

describe("the settings file", () => {
  test.for(["", "\n", "# nothing\n", "channels:\ntables:\n", "description: Staff\n"])(
    "lifts no limit when it is reduced to %j",
    async (content) => {
      const { engine, session, settingsPath } = await setUp({ channels: ["C1"], tables: ["staff"] });
      writeFileSync(settingsPath, content);
      await refreshSource(session, "office");
      expect(engine.sources.get("office").channels).toEqual(["C1"]);
      expect(getSqlDefinition(session, "office").settings.tables).toEqual(["staff"]);
    },
  );

  test("lifts a limit with an explicit empty list", async () => {
    const { engine, session, settingsPath } = await setUp({ channels: ["C1"] });
    writeFileSync(settingsPath, "channels: []\n");
    await refreshSource(session, "office");
    expect(engine.sources.get("office").channels).toEqual([]);
  });

  test("keeps the owner's comments, and is private like the store, also in an existing home", async () => {
    const { engine, home, settingsPath, openAnotherEngine } = await setUp();
    const paths = [settingsPath, ...["apel.db", "apel.db-wal", "apel.db-shm"].map((name) => join(home, name))];
    const listModes = () => paths.map((path) => statSync(path).mode & 0o777);
    writeFileSync(settingsPath, "# Ask Olga first\n", { flag: "a" });
    await engine.sources.put({ ...engine.sources.get("office"), answersInChat: true });
    expect(readFileSync(settingsPath, "utf8")).toMatch(/answersInChat: true.*Ask Olga first/s);
    expect(listModes()).toEqual([0o600, 0o600, 0o600, 0o600]);
    for (const path of paths) chmodSync(path, 0o644);
    openAnotherEngine();
    expect(listModes()).toEqual([0o600, 0o600, 0o600, 0o600]);
  });
});
