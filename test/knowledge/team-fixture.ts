import type { EngineOptions, Submission } from "../../src/engine/api.js";
import { createTestEngine } from "../engine/test-engine.js";

export const SCHEMA = `
CREATE TABLE accounts (id INTEGER PRIMARY KEY, region TEXT NOT NULL, is_internal INTEGER NOT NULL, seats INTEGER NOT NULL);
CREATE TABLE bills (
  id INTEGER PRIMARY KEY, account_id INTEGER NOT NULL REFERENCES accounts, status TEXT NOT NULL,
  amount INTEGER NOT NULL, refunded INTEGER NOT NULL, issued_on DATE NOT NULL
);
INSERT INTO accounts VALUES (1, 'East', 0, 10), (2, 'West', 0, 20), (3, 'East', 1, 30), (4, 'West', 0, 40), (5, 'East', 0, 50);
INSERT INTO bills VALUES (1, 1, 'settled', 50, 5, '2024-03-04'), (2, 3, 'void', 120, 0, '2024-03-20'),
  (3, 3, 'settled', 45, 0, '2024-04-02'), (4, 4, 'settled', 310, 20, '2024-05-09'), (5, 2, 'void', 70, 0, '2024-02-11');`;

export interface Task extends Submission {
  id: string;
  /** The program that the simulated people have in mind. */
  intended: string;
}

export function createTask(id: string, text: string, intended: string, ...programs: string[]): Task {
  const candidates = programs.map((program, index) => ({ program, weight: index === 0 ? 3 : 1 }));
  return { id, source: "office", text, intended, candidates };
}

/** A request about accounts. Its likeliest candidate counts the internal ones, which the team leaves out. */
export function createAccountTask(id: string, text: string, output: string): Task {
  const [unfiltered, filtered] = [
    `SELECT ${output} FROM accounts`,
    `SELECT ${output} FROM accounts WHERE is_internal = 0`,
  ];
  return createTask(id, text, filtered, unfiltered, filtered);
}

export const ACCOUNT_TASKS = [
  createAccountTask("spread", "The spread of seats", "max(seats) - min(seats)"),
  createAccountTask("seats", "Total seats", "sum(seats)"),
  createAccountTask("largest", "Seats of the largest account", "max(seats)"),
  createAccountTask("smallest", "Seats of the smallest account", "min(seats)"),
  createAccountTask("average", "Average seats", "avg(seats)"),
] as const;

/** Creates an engine on `SCHEMA`, where three truthful simulated people answer one request after another. */
export async function createTeam(options: Partial<EngineOptions> = {}) {
  const testEngine = await createTestEngine(options);
  const { engine, readSchema, answerAllQuestions, getView } = testEngine;
  await engine.sources.put(await readSchema(SCHEMA, { share: "all" }));
  const isEquivalent = async (a: string | null, b: string) =>
    (await engine.sources.domain("office").diff(a ?? "", b)).verdict === "not-separated";
  const prepareTask = async (task: Task) => {
    engine.submit([task]);
    await engine.drain();
    return getView(task.id);
  };
  const labelTask = async (task: Task) => {
    engine.submit([task]);
    const answerCount = await answerAllQuestions({ ann: task.intended, bob: task.intended, cy: task.intended });
    await engine.drain();
    const view = getView(task.id);
    return { ...view, answerCount, isCorrect: await isEquivalent(view.program, task.intended) };
  };
  const findConvention = (text: string) => engine.knowledge.list().find((convention) => convention.text.includes(text));
  /** Returns the probability of the groups whose program lacks `text`. */
  const getMassWithout = (id: string, text: string) =>
    getView(id).posterior.reduce(
      (sum, { program, probability }) => sum + (program.includes(text) ? 0 : probability),
      0,
    );
  return { ...testEngine, isEquivalent, prepareTask, labelTask, findConvention, getMassWithout };
}
