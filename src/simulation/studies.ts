import { getAt, sumBy } from "../collections.js";
import type { Policy } from "../engine/policy.js";
import type { UtteranceView } from "../engine/views.js";
import { Random } from "../random.js";
import { getExampleSize } from "./answer-time.js";
import { computeLogLoss, computeMean, computeMeanAsync, estimateRatio, isCorrectProgram } from "./metrics.js";
import type { GoldOracle } from "./oracle.js";
import { createPaperPolicy, listAblations } from "./policies.js";
import { CROWDS, type CrowdName, SimulatedPerson } from "./simulated-person.js";
import { SimulationRun, type TaskHistory } from "./simulation-run.js";
import type { SimulationTask, SimulationTaskSet } from "./tasks.js";

/** One row of a study's table. An undefined value, such as a share of zero items, is NaN. */
export type StudyRow = Record<string, string | number>;

export interface StudyContext extends SimulationTaskSet {
  oracle: GoldOracle;
  /** The names of the paper's searches for the tasks' domain. The paper's main method is first. */
  baselines: string[];
  crowds?: CrowdName[];
  seeds: number[];
  /** The `Policy` fields to ablate; by default, all. */
  parts?: string[];
}

/** Rows are computed lazily, since each takes complete simulation runs. */
type Study = (context: StudyContext) => (() => Promise<StudyRow>)[];

function createSimulatedPeople({ oracle }: StudyContext, crowd: CrowdName, seed: number): SimulatedPerson[] {
  return CROWDS[crowd].map((profile, index) => new SimulatedPerson(`person ${index + 1}`, profile, oracle, seed));
}

/** The paper asks at most this many questions. */
const MAX_QUESTIONS = 3;

interface SeedRun {
  outcomes: (TaskHistory & { finalView: UtteranceView })[];
  engineSeconds: number;
}

/** Runs once for each seed. The seed determines the task order and the people's random choices. */
async function runSimulationForEachSeed(
  context: StudyContext,
  crowd: CrowdName,
  policy: Partial<Policy>,
): Promise<SeedRun[]> {
  const runs: SeedRun[] = [];
  for (const seed of crowd === "perfect" ? context.seeds.slice(0, 1) : context.seeds) {
    await SimulationRun.execute(context.sources, policy, async (run) => {
      const histories = await run.labelTasks(
        new Random(seed).shuffle(context.tasks),
        createSimulatedPeople(context, crowd, seed),
      );
      const outcomes = histories.map((history) => ({ ...history, finalView: run.getUtteranceView(history.task) }));
      runs.push({ outcomes, engineSeconds: run.engineSeconds });
    });
  }
  return runs;
}

async function computeAccuracyStudyRow(context: StudyContext, crowd: CrowdName, baseline?: string): Promise<StudyRow> {
  const { oracle, tasks } = context;
  const runs = await runSimulationForEachSeed(context, crowd, {
    ...(baseline && createPaperPolicy(baseline)),
    maxQuestions: MAX_QUESTIONS,
  });
  const allOutcomes = runs.flatMap(({ outcomes }) => outcomes);
  const row: StudyRow = { people: crowd, search: baseline ?? "apel" };
  for (let round = 0; round <= MAX_QUESTIONS; round++)
    row[`after ${round}`] = await computeMeanAsync(allOutcomes, ({ task, steps, finalView }) =>
      isCorrectProgram(oracle, task, steps[round]?.leader ?? finalView.program),
    );
  return {
    ...row,
    ceiling: await computeMeanAsync(tasks, async (task) => (await oracle.classifyCandidates(task)).hasCorrect),
    "log-loss": await computeMeanAsync(allOutcomes, ({ task, finalView }) => computeLogLoss(oracle, task, finalView)),
    size: computeMean(
      allOutcomes.flatMap(({ steps }) => steps),
      ({ question }) => getExampleSize(question),
    ),
    "engine seconds": sumBy(runs, ({ engineSeconds }) => engineSeconds) / allOutcomes.length,
  };
}

async function computeEffortStudyRow(
  context: StudyContext,
  crowd: CrowdName,
  label: string,
  policy: Partial<Policy>,
): Promise<StudyRow> {
  const allOutcomes = (await runSimulationForEachSeed(context, crowd, policy)).flatMap(({ outcomes }) => outcomes);
  const correctOutcomes = new Set<TaskHistory>();
  for (const outcome of allOutcomes)
    if (await isCorrectProgram(context.oracle, outcome.task, outcome.finalView.program)) correctOutcomes.add(outcome);
  const verified = allOutcomes.filter(({ finalView }) => finalView.status === "verified");
  const byTask = [...Map.groupBy(allOutcomes, ({ task }) => task).values()];
  const rate = estimateRatio(
    byTask.map((taskOutcomes) =>
      sumBy(taskOutcomes, (outcome) => Number(correctOutcomes.has(outcome) && outcome.finalView.status === "verified")),
    ),
    byTask.map((taskOutcomes) => sumBy(taskOutcomes, ({ seconds }) => seconds / 60)),
  );
  return {
    people: crowd,
    policy: label,
    "rightly verified a minute": rate.value,
    "standard error": rate.standardError,
    verified: verified.length / allOutcomes.length,
    "wrong among verified": computeMean(verified, (outcome) => !correctOutcomes.has(outcome)),
    accuracy: correctOutcomes.size / allOutcomes.length,
    answers: computeMean(allOutcomes, ({ answerCount }) => answerCount),
    "seconds an answer":
      sumBy(allOutcomes, ({ seconds }) => seconds) / sumBy(allOutcomes, ({ answerCount }) => answerCount),
  };
}

/**
 * Two-fold cross-validation: each half of the tasks is scored before any question, after training on the other half.
 */
async function computeLearnedPriorStudyRow(context: StudyContext, crowd: CrowdName | undefined): Promise<StudyRow> {
  const { oracle, sources, tasks, seeds } = context;
  const evaluations: { isCorrect: boolean; logLoss: number }[] = [];
  const evaluateFold = (trainingTasks: SimulationTask[], testTasks: SimulationTask[], seed: number): Promise<void> =>
    SimulationRun.execute(sources, {}, async (run) => {
      if (crowd)
        await run.labelTasks(trainingTasks, createSimulatedPeople(context, crowd, seed)).then(() => run.refitModel());
      await run.submitTasks(testTasks);
      for (const task of testTasks) {
        const view = run.getUtteranceView(task);
        evaluations.push({
          logLoss: await computeLogLoss(oracle, task, view),
          isCorrect: await isCorrectProgram(oracle, task, view.program),
        });
      }
    });
  for (const seed of crowd ? seeds : seeds.slice(0, 1)) {
    const firstHalf = new Random(seed).shuffle(tasks);
    const secondHalf = firstHalf.splice(firstHalf.length / 2);
    await evaluateFold(firstHalf, secondHalf, seed);
    await evaluateFold(secondHalf, firstHalf, seed);
  }
  return {
    "learned from": crowd ?? "nobody",
    accuracy: computeMean(evaluations, ({ isCorrect }) => isCorrect),
    "log-loss": computeMean(evaluations, ({ logLoss }) => logLoss),
  };
}

const READING_CROWDS: CrowdName[] = ["perfect", "slipping", "misreading"];

export const STUDIES = {
  search: (context) =>
    (context.crowds ?? READING_CROWDS).flatMap((crowd) =>
      [undefined, ...context.baselines].map((baseline) => () => computeAccuracyStudyRow(context, crowd, baseline)),
    ),
  prior: (context) =>
    [undefined, ...(context.crowds ?? ["perfect" as const])].map(
      (crowd) => () => computeLearnedPriorStudyRow(context, crowd),
    ),
  effort: (context) =>
    (context.crowds ?? ["slipping" as const, "misreading" as const]).flatMap((crowd) => [
      () => computeEffortStudyRow(context, crowd, "apel", {}),
      () => computeEffortStudyRow(context, crowd, "the paper's", createPaperPolicy(getAt(context.baselines, 0))),
    ]),
  parts: (context) =>
    (context.crowds ?? ["slipping" as const]).flatMap((crowd) => [
      () => computeEffortStudyRow(context, crowd, "apel", {}),
      ...listAblations(getAt(context.baselines, 0))
        .filter(({ policyField }) => context.parts?.includes(policyField) ?? true)
        .map(
          ({ label, policy }) =>
            () =>
              computeEffortStudyRow(context, crowd, label, policy),
        ),
    ]),
} satisfies Record<string, Study>;

export type StudyName = keyof typeof STUDIES;
