import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import { Session } from "../../src/application/access/session.js";
import { importRequests } from "../../src/application/exchange/import.js";
import { importSemanticModel } from "../../src/application/exchange/model-import.js";
import { addKnowledgeRule, confirmConvention, retractConvention } from "../../src/application/knowledge.js";
import * as review from "../../src/application/review.js";
import { getSettingsPath, getSqlDefinition } from "../../src/application/sources/lookup.js";
import { beginSourceUpdate, removeSource, SourceConflictError } from "../../src/application/sources/replacement.js";
import { readSourceSettings } from "../../src/application/sources/settings.js";
import * as updates from "../../src/application/sources/updates.js";
import { readSource } from "../../src/domains/sql/catalog/source-reader.js";
import { openEngine } from "../../src/engine/engine.js";
import { UserError } from "../../src/errors.js";
import { withTemporaryFiles } from "../sql/catalog/fixtures.js";

const INITIAL_SETTINGS = { share: ["staff.city"] };

const STORED_VALUE = "Zurichx";
const SCRIPT = `
  CREATE TABLE staff (city TEXT NOT NULL, age INTEGER NOT NULL, left_on DATE);
  INSERT INTO staff VALUES ('${STORED_VALUE}', 30, NULL), ('${STORED_VALUE}', 40, '2024-01-05'), ('Rome', 50, NULL);
  INSERT INTO staff SELECT '${STORED_VALUE} ' || value, 30 + value, NULL FROM json_each('[1, 2, 3, 4, 5, 6, 7, 8]');`;
const MODEL = "{name: office, tables: [{name: staff, description: People, base_table: {table: staff}}]}";
/** All pairs of source commands are raced, and every so many of the other pairs. `RACE_STRIDE=1` races them all. */
const PAIR_STRIDE = Number(process.env.RACE_STRIDE ?? 13);

const SOURCE_COMMANDS = {
  add: ({ session, name, path }) => updates.addSource(session, name, path, { share: ["staff.age"] }),
  replace: async ({ session, engine, name, path }) =>
    beginSourceUpdate(session, name)(await readSource(engine.sandbox, name, path, INITIAL_SETTINGS)),
  refresh: ({ session, name }) => updates.refreshSource(session, name),
  share: ({ session, name }) => updates.shareValues(session, name, ["staff.age"]),
  unshare: ({ session, name }) => updates.unshareValues(session, name, ["staff.city"]),
  results: ({ session, name }) => updates.setResultLevel(session, name, "all"),
  channels: ({ session, name }) => updates.reloadSource(session, name, () => ({ channels: ["C1"] })),
  remove: ({ session, name }) => removeSource(session, name),
  rule: ({ session, name }) => addKnowledgeRule(session, name, "SELECT * FROM staff WHERE left_on IS NULL"),
};
const REQUEST_COMMANDS = {
  approve: ({ session }) => review.approveRequest(session, "first", "SELECT max(city) FROM staff"),
  supply: ({ session }) => review.addReviewerProgram(session, "first", "SELECT min(lower(city)) FROM staff"),
  reword: ({ session }) => review.rewordRequest(session, "first", ["The last city"]),
  reopen: ({ session }) => review.reopenRequest(session, "first"),
  discard: ({ session }) => review.discardRequest(session, "first"),
};
const COMMANDS = {
  ...SOURCE_COMMANDS,
  ...REQUEST_COMMANDS,
  model: ({ session, name, modelPath }) => importSemanticModel(session, name, modelPath),
  confirm: ({ session, ruleId }) => confirmConvention(session, ruleId),
  retract: ({ session, ruleId }) => retractConvention(session, ruleId),
  import: ({ session, name }) => {
    const bytes = Buffer.from("question,sql\nThe oldest age,SELECT max(age) FROM staff");
    return importRequests(session, { name: "a.csv", size: bytes.length, read: async () => bytes }, { source: name });
  },
};

/** Returns whether `command` succeeded. After a conflict it runs again, as the error message advises. */
async function runCommand(command, trial) {
  try {
    await COMMANDS[command](trial);
    return true;
  } catch (error) {
    if (error instanceof SourceConflictError) return runCommand(command, trial);
    if (error instanceof UserError) return false;
    throw error;
  }
}

/** Adds a source, and a rule that quotes a stored value. If `commands` bear on one, it adds a request whose example does too. */
async function createTrial(engine, directory, commands) {
  const session = new Session(engine, { role: "operator", person: "olga" });
  const [name, path] = ["office", join(directory, "office.sql")];
  await updates.addSource(session, name, path, INITIAL_SETTINGS);
  const [rule] = await addKnowledgeRule(session, name, `SELECT * FROM staff WHERE city = '${STORED_VALUE}'`, "local");
  if (commands.some((command) => command in REQUEST_COMMANDS || ["unshare", "remove"].includes(command))) {
    const candidates = ["min", "max"].map((aggregate) => ({ program: `SELECT ${aggregate}(city) FROM staff` }));
    engine.submit([{ id: "first", source: name, text: "The first city", candidates }]);
    await engine.drain();
    expect(JSON.stringify(engine.utterance("first").questions)).toContain(STORED_VALUE);
  }
  return { engine, session, name, path, ruleId: `${rule.id}`, modelPath: join(directory, "model.yaml") };
}

function readOutcome({ engine, session, name }, results) {
  const definition = session.scope.findSource(name) && getSqlDefinition(session, name);
  // A request that is still preparing would be open.
  const getStatus = (status) => (status === "preparing" ? "open" : status);
  return {
    results,
    settings: definition?.settings,
    fileSettings: existsSync(getSettingsPath(session, name)) && readSourceSettings(session, name),
    sharedColumns: definition?.tables[0].columns.filter(({ shared }) => shared).map((column) => column.name) ?? [],
    rules: engine.knowledge
      .list()
      .map(({ status, text }) => `${status} ${text}`)
      .sort(),
    requests: engine
      .list()
      .map(({ text, status, program }) => `${text} ${getStatus(status)} ${status === "verified" && program}`)
      .sort(),
  };
}

function isValueInStore({ engine }) {
  const contents = ["apel.db", "apel.db-wal"].map((file) => readFileSync(join(engine.store.home, file), "latin1"));
  return contents.join().toLowerCase().includes(STORED_VALUE.toLowerCase());
}

function listPairs() {
  const names = Object.keys(COMMANDS);
  const pairs = names.flatMap((first) => names.map((second) => [first, second]));
  const isSourcePair = (pair) => pair.every((name) => name in SOURCE_COMMANDS);
  return [
    ...pairs.filter(isSourcePair),
    ...pairs.filter((pair) => !isSourcePair(pair)).filter((_, index) => index % PAIR_STRIDE === 0),
  ];
}

test(
  "two concurrent commands on a source end as one serial order does, and leave no unshared value",
  () =>
    withTemporaryFiles({ "office.sql": SCRIPT, "model.yaml": MODEL }, async (directory) => {
      let trialCount = 0;
      /** Runs `commands` on a home of their own, all at once or in order. */
      const runTrial = async (commands: string[], isConcurrent: boolean) => {
        await using cleanup = new AsyncDisposableStack();
        const engine = cleanup.adopt(openEngine({ home: join(directory, `home${trialCount++}`) }), (opened) =>
          opened.close(),
        );
        const trial = await createTrial(engine, directory, commands);
        const successes = [];
        // Each command reads the source before its first `await`, so the second starts before the first commits.
        for (const command of commands)
          successes.push(isConcurrent ? runCommand(command, trial) : await runCommand(command, trial));
        const results = (await Promise.all(successes)).map((isSuccess, index) => `${commands[index]} ${isSuccess}`);
        const outcome = readOutcome(trial, results.sort());
        expect.soft(isValueInStore(trial), `${commands}`).toBe(outcome.sharedColumns.includes("city"));
        return outcome;
      };
      const serialOutcomes = new Map();
      const runInOrder = (commands) =>
        serialOutcomes.getOrInsertComputed(`${commands}`, () => runTrial(commands, false));

      for (const pair of listPairs()) {
        const outcome = await runTrial(pair, true);
        if (!isDeepStrictEqual(outcome, await runInOrder(pair)))
          expect.soft(outcome, `${pair}`).toEqual(await runInOrder(pair.toReversed()));
      }
    }),
  1_200_000 / Math.min(PAIR_STRIDE, 4),
);
