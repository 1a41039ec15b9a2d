import { getAt, sumBy } from "../collections.js";
import type { UtteranceView } from "../engine/views.js";
import type { GoldOracle } from "./oracle.js";
import type { SimulationTask } from "./tasks.js";

/** A lower bound, so that one confident mistake cannot make the mean log-loss infinite. */
const MIN_PROBABILITY = 1e-4;

/** Returns the log-loss in nats. If no program in `posterior` is correct, the `missing` mass is scored. */
export async function computeLogLoss(
  oracle: GoldOracle,
  task: SimulationTask,
  { posterior, missing }: UtteranceView,
): Promise<number> {
  const correctness = await oracle.checkPrograms(
    task,
    posterior.map(({ program }) => program),
  );
  const mass = correctness.includes(true)
    ? sumBy(posterior, ({ probability }, index) => (correctness[index] ? probability : 0))
    : missing;
  return -Math.log(Math.max(MIN_PROBABILITY, mass));
}

export async function isCorrectProgram(
  oracle: GoldOracle,
  task: SimulationTask,
  program: string | null,
): Promise<boolean> {
  return program !== null && (await oracle.checkPrograms(task, [program])).includes(true);
}

/** Returns NaN if `items` is empty. */
export function computeMean<Item>(items: Item[], getValue: (item: Item) => number | boolean): number {
  return sumBy(items, (item) => Number(getValue(item))) / items.length;
}

/** Awaits `getValue` for one item at a time. */
export async function computeMeanAsync<Item>(
  items: Item[],
  getValue: (item: Item) => Promise<number | boolean>,
): Promise<number> {
  let total = 0;
  for (const item of items) total += Number(await getValue(item));
  return total / items.length;
}

/** The ratio of two totals over independent tasks, with its standard error by the delta method. */
export function estimateRatio(numerators: number[], denominators: number[]): { value: number; standardError: number } {
  const value = computeMean(numerators, Number) / computeMean(denominators, Number);
  const sumOfSquares = sumBy(numerators, (numerator, index) => (numerator - value * getAt(denominators, index)) ** 2);
  return {
    value,
    standardError:
      Math.sqrt(sumOfSquares / numerators.length / (numerators.length - 1)) / computeMean(denominators, Number),
  };
}
