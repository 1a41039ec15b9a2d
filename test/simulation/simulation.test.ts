import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { buildStringQuestion } from "../../src/domains/regex/question.js";
import { Random } from "../../src/random.js";
import { simulateAnswerSeconds } from "../../src/simulation/answer-time.js";
import { computeLogLoss } from "../../src/simulation/metrics.js";
import { CROWDS, SimulatedPerson } from "../../src/simulation/simulated-person.js";
import { CliRunner } from "../helpers/cli.js";

const cli = new CliRunner();
afterAll(() => cli.removeDirectory());

const createTask = (source, gold, ...programs) => ({
  source,
  question: `Something like ${gold}`,
  gold,
  candidates: programs.map((program, rank) => ({ program, weight: 1 / (1 + rank) ** 2 })),
});
const writeTaskFile = (name, ...tasks) => cli.writeFile(name, tasks.map((task) => JSON.stringify(task)).join("\n"));
const runSimulation = (...args) => cli.runJsonLines("simulate", ...args, "--json", "--seeds", "1");

test("a perfect person raises accuracy to the ceiling with apel, but not with the paper's baseline", async () => {
  const tasks = writeTaskFile(
    "patterns.jsonl",
    createTask("regex", "\\d{2}", "\\d{2}", "\\d"),
    createTask("regex", "[a-z]+", "[a-z]{3}", "[a-z]+"),
    createTask("regex", "x-y-z", "\\d", "[A-Z]"),
  );
  const [apel, , baseline] = await runSimulation(tasks, "--people", "perfect");
  expect(apel).toMatchObject({ search: "apel", "after 0": 1 / 3, "after 3": 2 / 3, ceiling: 2 / 3 });
  expect(baseline).toMatchObject({ search: "accepted-string", "after 3": 1 / 3 });
  expect(existsSync(cli.home)).toBe(false);
});

test("SQL tasks load their source from next to the task file, and every study yields its rows", async () => {
  mkdirSync(join(cli.directory, "sources"));
  cli.writeFile(
    "sources/pets.sql",
    "CREATE TABLE pets (id INTEGER PRIMARY KEY, name TEXT NOT NULL, age INTEGER NOT NULL);",
  );
  const buildAgeQuery = (comparison) => `SELECT name FROM pets WHERE age ${comparison}`;
  const tasks = writeTaskFile(
    "pets.jsonl",
    createTask("pets", buildAgeQuery("> 3"), buildAgeQuery("< 3"), buildAgeQuery("> 3")),
    createTask("pets", buildAgeQuery("= 5"), buildAgeQuery("= 5")),
  );
  const rows = await runSimulation(
    tasks,
    "--study",
    "prior,effort,parts",
    "--parts",
    "variants",
    "--people",
    "perfect",
  );
  expect(rows).toMatchObject([
    { study: "prior", "learned from": "nobody", accuracy: 0.5 },
    { study: "prior", "learned from": "perfect" },
    { study: "effort", policy: "apel", verified: 1, "wrong among verified": 0 },
    { study: "effort", policy: "the paper's" },
    { study: "parts", policy: "apel" },
    { study: "parts", policy: "without variants" },
  ]);
  const { answers, "seconds an answer": seconds, "rightly verified a minute": rate } = rows[2];
  expect(rate).toBeCloseTo(60 / (answers * seconds));
});

test.each([
  [{ ...createTask("regex", "a", "a"), gold: undefined }, [], 'line 1: a task needs a "gold"'],
  [createTask("regex", "(", "a"), [], "line 1: the gold program cannot be used"],
  [createTask("zoo", "SELECT 1", "SELECT 1"), [], "Put zoo.sqlite or zoo.sql in"],
  [createTask("regex", "a", "a"), ["--study", "all"], 'There is no study "all"'],
])("invalid input is rejected with its cause (%#)", async (invalidTask, flags, message) => {
  const { code, stderr } = await cli.run(["simulate", writeTaskFile("bad.jsonl", invalidTask), ...flags]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
});

const createQuestion = (text, utterance = "u") => ({
  ...buildStringQuestion(text),
  text: "Two digits",
  utterance,
  offersNone: false,
});

test("people slip at their slip rate, and misread a request consistently", async () => {
  const oracle = {
    getGoldProgram: () => "yes",
    classifyCandidates: async () => ({ incorrect: [{ program: "no", weight: 1 }] }),
    getCorrectChoices: async (_, program) => [program],
  };
  const collectChoices = async (profile, ids) => {
    const person = new SimulatedPerson("p", profile, oracle, 1);
    return Promise.all(
      ids.map(async (id, index) => (await person.answerQuestion({ id }, createQuestion(`${index}`))).choice),
    );
  };
  const getIncorrectShare = (choices) => choices.filter((choice) => choice === "no").length / choices.length;
  const ids = Array.from({ length: 2000 }, (_, index) => `task ${index >> 1}`);
  expect(getIncorrectShare(await collectChoices(CROWDS.slipping[4], ids))).toBeCloseTo(0.25, 1);

  const misreadChoices = await collectChoices({ slipRate: 0, misreadRate: 0.3, timeFactor: 1 }, ids);
  expect(getIncorrectShare(misreadChoices)).toBeCloseTo(0.3, 1);
  expect(misreadChoices.every((choice, index) => choice === misreadChoices[index ^ 1])).toBe(true);
});

test("simulated time depends on the card, not on the question's effort features", () => {
  const getSeconds = (question, previousQuestion) => simulateAnswerSeconds(question, previousQuestion, new Random(1));
  const shortQuestion = createQuestion("12");
  expect(getSeconds({ ...shortQuestion, reading: { ...shortQuestion.reading, cells: 500 } })).toBe(
    getSeconds(shortQuestion),
  );
  expect(getSeconds(createQuestion("123456"))).toBeGreaterThan(getSeconds(shortQuestion));
  expect(getSeconds(shortQuestion, createQuestion("1"))).toBeLessThan(
    getSeconds(shortQuestion, createQuestion("1", "other")),
  );
});

test("log-loss scores the correct programs, or the missing mass if none is correct", async () => {
  const view = { posterior: [0.5, 0.25, 0.125].map((probability) => ({ probability })), missing: 0.125 };
  const getLogLoss = (correctness) => computeLogLoss({ checkPrograms: async () => correctness }, {}, view);
  expect(await getLogLoss([false, true, true])).toBeCloseTo(-Math.log(0.375));
  expect(await getLogLoss([false, false, false])).toBeCloseTo(Math.log(8));
});
