import { getAt } from "../collections.js";
import { UserError } from "../errors.js";
import { Sandbox } from "../sandbox/sandbox.js";
import { GoldOracle } from "./oracle.js";
import { listAblations } from "./policies.js";
import { CROWDS, type CrowdName } from "./simulated-person.js";
import { STUDIES, type StudyContext, type StudyName, type StudyRow } from "./studies.js";
import { readSimulationTasks, type TaskFileOptions } from "./tasks.js";

export interface SimulationOptions extends TaskFileOptions {
  studies: string[];
  /** By default, each study selects its own crowds. */
  crowds?: string[];
  parts?: string[];
  seeds: number;
}

/** One study of the tasks of one language. Each row is computed when its function is called. */
export interface StudyTable {
  study: StudyName;
  language: string;
  taskCount: number;
  rows: (() => Promise<StudyRow>)[];
}

function validateNames<Name extends string>(
  label: string,
  names: string[] | undefined,
  validNames: string[],
): Name[] | undefined {
  const invalidName = names?.find((name) => !validNames.includes(name));
  if (invalidName !== undefined)
    throw new UserError(`There is no ${label} "${invalidName}". Choose from: ${validNames.join(", ")}.`);
  return names as Name[] | undefined;
}

/** Runs the real engine on a task file with simulated people. No home is read or changed. */
export async function* simulateStudies(file: string, options: SimulationOptions): AsyncIterable<StudyTable> {
  const studies = validateNames<StudyName>("study", options.studies, Object.keys(STUDIES)) ?? [];
  const crowds = validateNames<CrowdName>("kind of people", options.crowds, Object.keys(CROWDS));
  const parts = validateNames(
    "part",
    options.parts,
    listAblations("").map(({ policyField }) => policyField),
  );
  const seeds = Array.from({ length: options.seeds }, (_, index) => index + 1);
  const sandbox = new Sandbox();
  try {
    const taskSet = await readSimulationTasks(file, sandbox, options);
    const oracle = await GoldOracle.open(sandbox, taskSet);
    // Each domain has its own baselines, so a file that mixes domains gets one table for each.
    const languages = new Map<string, string>();
    for (const task of taskSet.tasks)
      if (!languages.has(task.source)) languages.set(task.source, (await oracle.getDomain(task).brief("")).language);
    for (const [language = "", tasks] of Map.groupBy(taskSet.tasks, ({ source }) => languages.get(source))) {
      const { baselines } = await oracle.getDomain(getAt(tasks, 0)).traits();
      const context: StudyContext = { ...taskSet, tasks, oracle, baselines, crowds, parts, seeds };
      for (const study of studies) yield { study, language, taskCount: tasks.length, rows: STUDIES[study](context) };
    }
  } finally {
    await sandbox.close();
  }
}
