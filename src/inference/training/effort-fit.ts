import { DEFAULT_EFFORT, type EffortWeights } from "../effort.js";
import { addAtIndex, createZeros, getItemAtIndex, sumValues } from "../numeric.js";

const FEATURE_NAMES = Object.keys(DEFAULT_EFFORT) as (keyof EffortWeights)[];
const DEFAULT_WEIGHTS = FEATURE_NAMES.map((feature) => DEFAULT_EFFORT[feature]);
/** No weight falls below this fraction of its default, since the search would exploit a feature that costs nothing. */
const MIN_MULTIPLIER = 0.2;
/** The standard deviation of an answer time, as a fraction of its expected value. */
const RELATIVE_STANDARD_DEVIATION = 0.4;
const COORDINATE_DESCENT_SWEEPS = 200;

/**
 * Bounded ridge regression of answer times on effort features. Weights are represented as multiples of their defaults.
 */
export class EffortRegression {
  readonly #gramMatrix = FEATURE_NAMES.map(() => createZeros(FEATURE_NAMES.length));
  readonly #targetProducts = createZeros(FEATURE_NAMES.length);
  #sumOfSquares = 0;

  addObservation(units: EffortWeights, seconds: number): void {
    const costs = FEATURE_NAMES.map((feature, index) => units[feature] * getItemAtIndex(DEFAULT_WEIGHTS, index));
    const precision = 1 / (RELATIVE_STANDARD_DEVIATION * sumValues(costs)) ** 2;
    this.#sumOfSquares += precision * seconds ** 2;
    costs.forEach((cost, row) => {
      addAtIndex(this.#targetProducts, row, precision * cost * seconds);
      for (const [column, otherCost] of costs.entries())
        addAtIndex(getItemAtIndex(this.#gramMatrix, row), column, precision * cost * otherCost);
    });
  }

  /** Returns the penalized log-likelihood of the observed times, up to a constant. */
  computeLogLikelihood(weights: EffortWeights): number {
    const multipliers = toEffortWeightMultipliers(weights);
    const terms = multipliers.map(
      (multiplier, row) =>
        multiplier * (this.#multiplyGramRow(row, multipliers) - 2 * getItemAtIndex(this.#targetProducts, row)) +
        (multiplier - 1) ** 2,
    );
    return -(this.#sumOfSquares + sumValues(terms)) / 2;
  }

  fitWeights(weights: EffortWeights): EffortWeights {
    const multipliers = toEffortWeightMultipliers(weights);
    for (let sweep = 0; sweep < COORDINATE_DESCENT_SWEEPS; sweep++) {
      multipliers.forEach((multiplier, row) => {
        const slope =
          getItemAtIndex(this.#targetProducts, row) - this.#multiplyGramRow(row, multipliers) + 1 - multiplier;
        multipliers[row] = Math.max(
          MIN_MULTIPLIER,
          multiplier + slope / (getItemAtIndex(getItemAtIndex(this.#gramMatrix, row), row) + 1),
        );
      });
    }
    const fitted = { ...weights };
    for (const [index, feature] of FEATURE_NAMES.entries())
      fitted[feature] = getItemAtIndex(multipliers, index) * getItemAtIndex(DEFAULT_WEIGHTS, index);
    return fitted;
  }

  #multiplyGramRow(row: number, multipliers: number[]): number {
    return getItemAtIndex(this.#gramMatrix, row).reduce(
      (sum, product, column) => sum + product * getItemAtIndex(multipliers, column),
      0,
    );
  }
}

function toEffortWeightMultipliers(weights: EffortWeights): number[] {
  return FEATURE_NAMES.map((feature) => weights[feature] / DEFAULT_EFFORT[feature]);
}
