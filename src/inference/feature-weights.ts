import { getItemAtIndex } from "./numeric.js";

/** Learned weights by feature name. An absent weight is zero, which is the mean of its prior. */
export type FeatureWeights = ReadonlyMap<string, number>;

/** A long computation that yields periodically, so that its caller can run other work in between. */
export type IncrementalTask<Result> = Generator<void, Result>;

/** Assigns an index to each feature name, and records the precision of the feature's Gaussian prior. */
export class FeatureIndex {
  readonly #indexByName = new Map<string, number>();
  readonly precisions: number[] = [];

  getOrAdd(name: string, standardDeviation: number): number {
    let index = this.#indexByName.get(name);
    if (index === undefined) {
      index = this.precisions.push(1 / standardDeviation ** 2) - 1;
      this.#indexByName.set(name, index);
    }
    return index;
  }

  toVector(weights: FeatureWeights): Float64Array {
    return Float64Array.from(this.#indexByName.keys(), (name) => weights.get(name) ?? 0);
  }

  /** Omits weights whose absolute value is at most `minMagnitude`. */
  toWeights(vector: Float64Array, minMagnitude = 0): FeatureWeights {
    const entries = [...this.#indexByName].map(([name, index]) => [name, getItemAtIndex(vector, index)] as const);
    return new Map(entries.filter(([, weight]) => Math.abs(weight) > minMagnitude));
  }

  computePenalty(vector: Float64Array): number {
    return vector.reduce((sum, weight, index) => sum + (getItemAtIndex(this.precisions, index) * weight ** 2) / 2, 0);
  }
}

/** An objective's gradient, and an estimate of the magnitude of its second derivatives. */
export interface ObjectiveDerivatives {
  gradient: Float64Array;
  curvature: Float64Array;
}

/** Returns the objective's value at `vector`. If `derivatives` is given, accumulates into it. */
export type TrainingObjective = (vector: Float64Array, derivatives?: ObjectiveDerivatives) => IncrementalTask<number>;

const MAX_STEP_HALVINGS = 8;

/** Takes one ascent step on the penalized objective. The value never decreases, which suffices for EM to converge. */
export function* takeGradientAscentStep(
  objective: TrainingObjective,
  features: FeatureIndex,
  start: Float64Array,
): IncrementalTask<Float64Array> {
  const derivatives = { gradient: new Float64Array(start.length), curvature: new Float64Array(start.length) };
  const startValue = (yield* objective(start, derivatives)) - features.computePenalty(start);
  const direction = start.map((weight, index) => {
    const precision = getItemAtIndex(features.precisions, index);
    return (
      (getItemAtIndex(derivatives.gradient, index) - precision * weight) /
      (getItemAtIndex(derivatives.curvature, index) + precision)
    );
  });
  // Features are correlated, so a full Newton step in every coordinate at once would overshoot.
  for (let halvings = 1; halvings <= MAX_STEP_HALVINGS; halvings++) {
    const next = start.map((weight, index) => weight + getItemAtIndex(direction, index) / 2 ** halvings);
    if ((yield* objective(next)) - features.computePenalty(next) > startValue) return next;
  }
  return start;
}
