import type { FeatureIndex, FeatureWeights, ObjectiveDerivatives, TrainingObjective } from "./feature-weights.js";
import { addAtIndex, createZeros, findMax, getItemAtIndex, normalizeWeights } from "./numeric.js";

/**
 * The share of the prior that is not learned, so that an interpretation that a team rarely wants is still asked about.
 */
const BASE_PRIOR_SHARE = 0.25;
const VOTE_SHARE_FEATURE = "vote share";
const MAX_REQUEST_WORDS = 16;

/** The reranker's input for one utterance. `basePrior`, `logGroupShares` and `tagIndexes` are indexed by candidate. */
export interface RankingFeatures {
  /** The prior before learning. It sums to one. */
  basePrior: number[];
  /** The log of the share of the candidate's group. */
  logGroupShares: number[];
  /** The variant kinds and shape tags that occur. `tagIndexes` holds each candidate's indexes into this list. */
  tags: string[];
  tagIndexes: number[][];
  words: string[];
}

export function extractRequestWords(request: string): string[] {
  return [...new Set(request.toLowerCase().match(/\p{L}{3,}/gu))].slice(0, MAX_REQUEST_WORDS);
}

function rerankCandidates(
  { basePrior, logGroupShares, tagIndexes }: RankingFeatures,
  tagWeights: number[],
  shareWeight: number,
): number[] {
  const scores = tagIndexes.map((tags, candidateIndex) =>
    tags.reduce(
      (score, tag) => score + getItemAtIndex(tagWeights, tag),
      shareWeight * getItemAtIndex(logGroupShares, candidateIndex),
    ),
  );
  const maxScore = findMax(scores);
  return normalizeWeights(
    scores.map((score, candidateIndex) => getItemAtIndex(basePrior, candidateIndex) * Math.exp(score - maxScore)),
  );
}

function mixWithBasePrior(learned: number, base: number): number {
  return (1 - BASE_PRIOR_SHARE) * learned + BASE_PRIOR_SHARE * base;
}

const crossWeightCache = new WeakMap<FeatureWeights, Map<string, Map<string, number>>>();

/**
 * Indexes the weights named "word tag" by word and then by tag, since building those names for every lookup is slow.
 */
function getWordTagWeights(weights: FeatureWeights): Map<string, Map<string, number>> {
  let crossWeights = crossWeightCache.get(weights);
  if (crossWeights) return crossWeights;
  crossWeights = new Map();
  for (const [name, weight] of weights) {
    const [, word, tag] = /^(\p{L}+) (.+)$/u.exec(name) ?? [];
    if (word && tag) crossWeights.set(word, (crossWeights.get(word) ?? new Map()).set(tag, weight));
  }
  crossWeightCache.set(weights, crossWeights);
  return crossWeights;
}

export function computeLearnedPrior(weights: FeatureWeights, ranking: RankingFeatures): number[] {
  if (weights.size === 0) return ranking.basePrior;
  const crossWeights = ranking.words.flatMap((word) => getWordTagWeights(weights).get(word) ?? []);
  const tagWeights = ranking.tags.map((tag) =>
    crossWeights.reduce((sum, byTag) => sum + (byTag.get(tag) ?? 0), weights.get(tag) ?? 0),
  );
  const learned = rerankCandidates(ranking, tagWeights, weights.get(VOTE_SHARE_FEATURE) ?? 0);
  return learned.map((mass, candidateIndex) =>
    mixWithBasePrior(mass, getItemAtIndex(ranking.basePrior, candidateIndex)),
  );
}

/**
 * One utterance in training. Its hypotheses are the sets of candidates that no answer distinguished. Only their total
 * masses are trained on, so the prior does not reinforce its own ranking within a set.
 */
export class PriorSample {
  /** The latest E-step's soft label for each hypothesis. */
  labels: number[];
  readonly #basePrior: number[];
  readonly #shareFeature: number;
  readonly #tagFeatures: number[][];

  constructor(
    private readonly ranking: RankingFeatures,
    private readonly hypothesisIndexes: number[],
    featureIndex: FeatureIndex,
  ) {
    this.#basePrior = this.#sumByHypothesis(ranking.basePrior);
    this.labels = this.#basePrior;
    this.#shareFeature = featureIndex.getOrAdd(VOTE_SHARE_FEATURE, 0.3);
    this.#tagFeatures = ranking.tags.map((tag) => [
      featureIndex.getOrAdd(tag, 0.7),
      ...ranking.words.map((word) => featureIndex.getOrAdd(`${word} ${tag}`, 0.2)),
    ]);
  }

  computePrior(vector: Float64Array): number[] {
    return this.#computeHypothesisPrior(this.#computeCandidatePrior(vector));
  }

  /** Eq. 8. */
  computeLogLikelihood(vector: Float64Array, derivatives?: ObjectiveDerivatives): number {
    const learned = this.#computeCandidatePrior(vector);
    const prior = this.#computeHypothesisPrior(learned);
    if (derivatives) this.#addDerivatives(derivatives, learned, prior);
    return this.labels.reduce(
      (sum, label, hypothesis) => (label > 0 ? sum + label * Math.log(getItemAtIndex(prior, hypothesis)) : sum),
      0,
    );
  }

  #addDerivatives({ gradient, curvature }: ObjectiveDerivatives, learned: number[], prior: number[]): void {
    const { tagIndexes, tags, logGroupShares } = this.ranking;
    const labelRatios = this.hypothesisIndexes.map(
      (hypothesis) =>
        ((1 - BASE_PRIOR_SHARE) * getItemAtIndex(this.labels, hypothesis)) / (getItemAtIndex(prior, hypothesis) || 1),
    );
    const meanLabelRatio = learned.reduce(
      (sum, mass, candidateIndex) => sum + mass * getItemAtIndex(labelRatios, candidateIndex),
      0,
    );
    const meanLogShare = learned.reduce(
      (sum, mass, candidateIndex) => sum + mass * getItemAtIndex(logGroupShares, candidateIndex),
      0,
    );
    const [tagGradients, tagMasses] = [createZeros(tags.length), createZeros(tags.length)];
    learned.forEach((mass, candidateIndex) => {
      const scoreGradient = mass * (getItemAtIndex(labelRatios, candidateIndex) - meanLabelRatio);
      addAtIndex(gradient, this.#shareFeature, scoreGradient * getItemAtIndex(logGroupShares, candidateIndex));
      addAtIndex(
        curvature,
        this.#shareFeature,
        mass * (getItemAtIndex(logGroupShares, candidateIndex) - meanLogShare) ** 2,
      );
      for (const tag of getItemAtIndex(tagIndexes, candidateIndex)) {
        addAtIndex(tagGradients, tag, scoreGradient);
        addAtIndex(tagMasses, tag, mass);
      }
    });
    this.#tagFeatures.forEach((features, tag) => {
      const variance = Math.max(0, getItemAtIndex(tagMasses, tag) * (1 - getItemAtIndex(tagMasses, tag)));
      for (const feature of features) {
        addAtIndex(gradient, feature, getItemAtIndex(tagGradients, tag));
        addAtIndex(curvature, feature, variance);
      }
    });
  }

  #computeCandidatePrior(vector: Float64Array): number[] {
    const tagWeights = this.#tagFeatures.map((features) =>
      features.reduce((sum, feature) => sum + getItemAtIndex(vector, feature), 0),
    );
    return rerankCandidates(this.ranking, tagWeights, getItemAtIndex(vector, this.#shareFeature));
  }

  #computeHypothesisPrior(learned: number[]): number[] {
    return this.#sumByHypothesis(learned).map((mass, hypothesis) =>
      mixWithBasePrior(mass, getItemAtIndex(this.#basePrior, hypothesis)),
    );
  }

  #sumByHypothesis(masses: number[]): number[] {
    const totals: number[] = [];
    this.hypothesisIndexes.forEach((hypothesis, candidateIndex) => {
      totals[hypothesis] = (totals[hypothesis] ?? 0) + getItemAtIndex(masses, candidateIndex);
    });
    return totals;
  }
}

export function createPriorObjective(samples: PriorSample[]): TrainingObjective {
  return function* (vector, derivatives) {
    let logLikelihood = 0;
    for (const sample of samples) {
      logLikelihood += sample.computeLogLikelihood(vector, derivatives);
      yield;
    }
    return logLikelihood;
  };
}
