// The error model's careless state. A careless click is independent of the correct program, so it is no evidence.

import { DEFAULT_EFFORT, type EffortFeatures, estimateAnswerSeconds, type Familiarity } from "./effort.js";

const REACTION_SECONDS = 0.5;
const MIN_READING_FRACTION = 0.1;

/**
 * How much likelier a run must be under its pattern than under attentive reading, for it to be careless. A run that
 * starts with a person's first answer is tested only once, and its answers come back if the person ends it.
 */
const MIN_CARELESS_LOG_RATIO = { first: Math.log(30), later: Math.log(10_000) };
/**
 * The lower bound keeps a wrong prior from making attentive answers look like a pattern. The upper bound keeps each
 * ratio above one, so that a log ratio of zero always marks the end of a run.
 */
const ATTENTIVE_MATCH_PROBABILITY = { min: 0.5, max: 0.95 };

/** Uses the default effort weights, because fitted ones would fall as people click faster. */
export function computeMinReadingSeconds(features: EffortFeatures, familiarity: Familiarity): number {
  return REACTION_SECONDS + MIN_READING_FRACTION * estimateAnswerSeconds(features, DEFAULT_EFFORT, familiarity);
}

/**
 * Returns the log-likelihood ratio of a run of clicks that all follow a pattern, after one more such click.
 * `matchProbability` is the probability that an attentive person would have followed the pattern on that question.
 */
export function extendRunLogRatio(logRatio: number, matchProbability: number): number {
  const { min, max } = ATTENTIVE_MATCH_PROBABILITY;
  return logRatio - Math.log(Math.min(max, Math.max(min, matchProbability)));
}

export function isCarelessClickSequence(logRatio: number, run: "first" | "later"): boolean {
  return logRatio >= MIN_CARELESS_LOG_RATIO[run];
}
