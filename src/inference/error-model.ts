import type { FeatureIndex, FeatureWeights, TrainingObjective } from "./feature-weights.js";
import { addAtIndex, getItemAtIndex, sigmoid, sumValues } from "./numeric.js";

const DEFAULT_SLIP_RATE = 0.15;
const DEFAULT_LOG_ODDS = Math.log(DEFAULT_SLIP_RATE / (1 - DEFAULT_SLIP_RATE));
/** The lower bound on the slip rate of a non-expert, regardless of their answer history. */
const MIN_SLIP_RATE = 0.01;
export const EXPERT_SLIP_RATE = 1e-4;
const TYPICAL_ANSWER_SECONDS = 25;
const SOURCE_FEATURE_PREFIX = "source:";

export const DEFAULT_MISREAD_RATE = 0.04;

/** The inputs that determine the probability that an answer is a slip (a random click). */
export interface AnswerConditions {
  /** Absent when all people share one rate. */
  person?: string;
  source: string;
  /** The expected answer time under the default effort model. */
  seconds: number;
  /** How many questions on this utterance the person had answered before. */
  round: number;
}

interface SlipFeature {
  name: string;
  value: number;
  standardDeviation: number;
}

function buildSlipFeatures({ person, source, seconds, round }: AnswerConditions): SlipFeature[] {
  const intercept = { name: "everybody", value: 1, standardDeviation: 0.7 };
  if (person === undefined) return [intercept];
  return [
    intercept,
    { name: getPersonFeatureName(person), value: 1, standardDeviation: 1 },
    { name: SOURCE_FEATURE_PREFIX + source, value: 1, standardDeviation: 0.3 },
    { name: "complexity", value: Math.log(seconds / TYPICAL_ANSWER_SECONDS), standardDeviation: 0.4 },
    { name: "round", value: Math.min(round, 4), standardDeviation: 0.2 },
  ];
}

export function getPersonFeatureName(person: string): string {
  return `person:${person}`;
}

function toSlipRate(logOddsOffset: number): number {
  return MIN_SLIP_RATE + (1 - MIN_SLIP_RATE) * sigmoid(DEFAULT_LOG_ODDS + logOddsOffset);
}

export function predictSlipRate(weights: FeatureWeights, conditions: AnswerConditions): number {
  return toSlipRate(
    buildSlipFeatures(conditions).reduce((sum, { name, value }) => sum + value * (weights.get(name) ?? 0), 0),
  );
}

/** One answer in training. `slipProbability` is the latest E-step's probability that it was a random click. */
export class SlipSample {
  slipProbability = 0;
  readonly featureIndexes: number[];
  readonly values: number[];

  constructor(conditions: AnswerConditions, featureIndex: FeatureIndex) {
    const features = buildSlipFeatures(conditions);
    this.featureIndexes = features.map(({ name, standardDeviation }) => featureIndex.getOrAdd(name, standardDeviation));
    this.values = features.map(({ value }) => value);
  }

  computeRate(vector: Float64Array): number {
    return toSlipRate(
      this.featureIndexes.reduce(
        (sum, feature, position) => sum + getItemAtIndex(vector, feature) * getItemAtIndex(this.values, position),
        0,
      ),
    );
  }
}

/** Returns the terms of eq. 9 that depend on the slip weights. */
export function createSlipObjective(samples: SlipSample[]): TrainingObjective {
  return function* (vector, derivatives) {
    let logLikelihood = 0;
    for (const [sampleIndex, sample] of samples.entries()) {
      const rate = sample.computeRate(vector);
      logLikelihood += sample.slipProbability * Math.log(rate) + (1 - sample.slipProbability) * Math.log(1 - rate);
      if (sampleIndex % 1000 === 0) yield;
      if (!derivatives) continue;
      const variance = rate * (1 - rate);
      const rateDerivative = ((rate - MIN_SLIP_RATE) * (1 - rate)) / (1 - MIN_SLIP_RATE);
      sample.featureIndexes.forEach((feature, position) => {
        const partialDerivative = rateDerivative * getItemAtIndex(sample.values, position);
        addAtIndex(derivatives.gradient, feature, (partialDerivative * (sample.slipProbability - rate)) / variance);
        addAtIndex(derivatives.curvature, feature, partialDerivative ** 2 / variance);
      });
    }
    return logLikelihood;
  };
}

/** Returns the slip rate of `person` on a first question of typical size, averaged over the sources. */
export function estimateTypicalSlipRate(weights: FeatureWeights, person: string): number {
  const sources = [...weights.keys()]
    .filter((name) => name.startsWith(SOURCE_FEATURE_PREFIX))
    .map((name) => name.slice(SOURCE_FEATURE_PREFIX.length));
  const rates = (sources.length > 0 ? sources : [""]).map((source) =>
    predictSlipRate(weights, { person, source, seconds: TYPICAL_ANSWER_SECONDS, round: 0 }),
  );
  return sumValues(rates) / rates.length;
}
