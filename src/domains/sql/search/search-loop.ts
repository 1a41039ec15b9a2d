import { getAt } from "../../../collections.js";
import type { ExampleDatabase } from "../execution/executor.js";
import type { QueryRunner } from "../execution/query-runner.js";
import { TargetSolver } from "../generation/coverage/target-solver.js";
import type { DatabaseDraft } from "../generation/database-draft.js";
import type { DatabaseGenerator } from "../generation/database-generator.js";
import { mutateDatabase } from "../generation/mutations.js";
import type { RowGenerator } from "../generation/row-generator.js";
import { bisectBoundedCells, listBoundedColumns } from "./bisection.js";
import { simplifyDateGaps } from "./date-gaps.js";
import { repairReferencesAndDuplicateNames } from "./example-cleanup.js";
import {
  HillClimber,
  rankDatabasesByScore,
  type ScoredDatabase,
  type SearchObjective,
  TOLERANCE,
} from "./hill-climber.js";
import { MUTATION_RATES, type SearchBudget } from "./search-budgets.js";
import { removeRedundantRows, removeRowsByMutation, substituteRealRows } from "./shrinking.js";

const FIRST_BATCH_SIZE = 2;

export interface SearchProblem {
  objective: SearchObjective;
  generator: DatabaseGenerator;
  /** Mutations use these in turn. Shrinking uses the first. */
  rowGenerators: RowGenerator[];
  budget: SearchBudget;
}

/**
 * The search loop. Each round generates starting databases, takes the best, hill-climbs from it and shrinks it. For
 * each round that ends in a solution, yields that solution and then its earlier stages, in case the caller rejects it.
 */
export async function* runDatabaseSearchLoop(
  runner: QueryRunner,
  problem: SearchProblem,
): AsyncIterable<ScoredDatabase[]> {
  const { objective, rowGenerators, budget } = problem;
  const { goalScore, programs } = objective;
  const rowGenerator = getAt(rowGenerators, 0);
  const bisectionRuns =
    budget.bisectionRuns && programs.flatMap(listBoundedColumns).length > 0 ? budget.bisectionRuns : 0;
  for (let round = 0; round < budget.rounds * Math.sqrt(runner.executor.stepBudgetFactor); round++) {
    const start = await findBestStart(runner, problem, round);
    if (!start) continue;
    let climber = new HillClimber(runner, objective, start);
    if (goalScore === undefined) await removeRedundantRows(climber, rowGenerator);
    const shrunkStart = climber.best;
    await runHillClimbing(climber, problem);
    if (goalScore !== undefined && climber.best.score < goalScore && bisectionRuns > 0) {
      // In a minimal database every row bears on the output. A larger one has more kinds of bound to cross.
      if (round % 2 === 0) await removeRedundantRows(climber, rowGenerator);
      const solution = await bisectBoundedCells(runner, objective, climber.best, rowGenerator, bisectionRuns);
      if (solution) climber = new HillClimber(runner, objective, solution);
    }
    if (goalScore === undefined) {
      if (climber.best !== shrunkStart) await removeRedundantRows(climber, rowGenerator);
      await removeRowsByMutation(climber, rowGenerators);
      if (rowGenerator.options.useRealRows) await substituteRealRows(climber, rowGenerator);
      await repairReferencesAndDuplicateNames(climber, rowGenerator, programs);
      await simplifyDateGaps(climber, rowGenerator, programs);
      yield [climber.best, shrunkStart, start];
    } else if (climber.best.score >= goalScore) {
      const solution = climber.best;
      for (let previous: ScoredDatabase | undefined; previous !== climber.best;) {
        previous = climber.best;
        await removeRedundantRows(climber, rowGenerator);
      }
      await simplifyDateGaps(climber, rowGenerator, programs);
      yield [climber.best, solution];
    } else if (programs.some(({ resourceLimitMessage }) => resourceLimitMessage)) return;
  }
}

/** Generates the starting databases of `round` in two batches, so that the second can be skipped. */
async function findBestStart(
  runner: QueryRunner,
  { objective, generator, budget: { startsPerRound } }: SearchProblem,
  round: number,
): Promise<ScoredDatabase | undefined> {
  const { sufficientScore = Number.POSITIVE_INFINITY } = objective;
  const iterations = Array.from({ length: startsPerRound }, (_, index) => round * startsPerRound + index);
  const firstBatchSize = Number.isFinite(sufficientScore) ? FIRST_BATCH_SIZE : startsPerRound;
  let best: ScoredDatabase | undefined;
  for (const batch of [iterations.slice(0, firstBatchSize), iterations.slice(firstBatchSize)]) {
    if (batch.length === 0 || (best && best.score >= sufficientScore)) break;
    const databases = batch.map((iteration) => generator.generate(iteration));
    const [start] = await rankDatabasesByScore(runner, objective, databases);
    if (start && (!best || start.score > best.score)) best = start;
  }
  return best;
}

async function runHillClimbing(
  climber: HillClimber,
  { objective, rowGenerators, budget }: SearchProblem,
): Promise<void> {
  const { steps, maxIdleSteps = steps } = budget;
  const { goalScore = Number.POSITIVE_INFINITY } = objective;
  // Below its goal, a score is mostly flat, so the search has to wander.
  const neutralMoveRate = objective.goalScore === undefined ? MUTATION_RATES.neutralMove : 1;
  const getIdleLimit = ({ database, outcomes }: ScoredDatabase): number =>
    Math.min(maxIdleSteps, objective.getMaxIdleSteps?.(database, outcomes) ?? maxIdleSteps);
  let remainingIdleSteps = getIdleLimit(climber.best);
  for (let step = 0; remainingIdleSteps > 0 && step < steps && climber.best.score < goalScore; step++) {
    const { database, score } = climber.best;
    const generator = getAt(rowGenerators, step % rowGenerators.length);
    const tolerance = generator.random.nextBoolean(neutralMoveRate) ? TOLERANCE.equal : TOLERANCE.higher;
    await climber.tryDraft(pickMutation(database, generator), tolerance);
    remainingIdleSteps = climber.best.score > score ? getIdleLimit(climber.best) : remainingIdleSteps - 1;
  }
}

function pickMutation(database: ExampleDatabase, generator: RowGenerator): DatabaseDraft | undefined {
  const { hints, random } = generator;
  const { coverage } = hints;
  const isSolved = random.nextBoolean(MUTATION_RATES.coverageTarget / coverage.solverPeriod);
  const target = isSolved ? coverage.pickTarget(random) : undefined;
  return (
    (target && new TargetSolver(generator).addTarget(generator.createDraft(database), target)) ??
    mutateDatabase(database, generator)
  );
}
