import { DEFAULT_EFFORT, type EffortWeights } from "../effort.js";
import {
  type AnswerConditions,
  createSlipObjective,
  DEFAULT_MISREAD_RATE,
  EXPERT_SLIP_RATE,
  SlipSample,
} from "../error-model.js";
import type { Evidence } from "../evidence.js";
import { FeatureIndex, type FeatureWeights, type IncrementalTask, takeGradientAscentStep } from "../feature-weights.js";
import { getItemAtIndex } from "../numeric.js";
import { computePosterior } from "../posterior.js";
import { createPriorObjective, PriorSample, type RankingFeatures } from "../prior.js";
import { EffortRegression } from "./effort-fit.js";
import { attributeAnswerErrors } from "./error-attribution.js";
import { RateEstimatorMap } from "./rate-estimator.js";

/** All parameters that are learned from answers. */
export interface LearnedModel {
  slips: FeatureWeights;
  /** The misread rate of each person. */
  misreads: FeatureWeights;
  /** For each source, the probability that none of the initial candidates is correct. */
  missing: FeatureWeights;
  prior: FeatureWeights;
  effort: EffortWeights;
}

export const UNTRAINED_MODEL: LearnedModel = {
  slips: new Map(),
  misreads: new Map(),
  missing: new Map(),
  prior: new Map(),
  effort: DEFAULT_EFFORT,
};

/** The training data from one answered utterance. */
export interface TrainingInstance {
  source: string;
  ranking: RankingFeatures;
  /** For each candidate, the index of its hypothesis. */
  hypothesisIndexes: number[];
  evidence: Evidence;
  /** One for each vote; null for an expert's vote. */
  answerConditions: (AnswerConditions | null)[];
  /** For each person, the key of their learned misread rate, or null if that rate is fixed at zero. */
  people: (string | null)[];
  timings: { units: EffortWeights; seconds: number }[];
}

export interface TrainingOptions {
  maxRounds: number;
  hardLabels: boolean;
  learnPrior: boolean;
  learnEffort: boolean;
}

type LearnedRates = Pick<LearnedModel, "misreads" | "missing">;

interface PreparedInstance extends Pick<TrainingInstance, "source" | "evidence" | "people"> {
  priorSample: PriorSample;
  slipSamples: (SlipSample | null)[];
}

/** The default rate has the weight of this many utterances, for a person and for a source respectively. */
const MISREAD_PSEUDO_COUNT = 25;
const MISSING_PSEUDO_COUNT = 40;
const SLIP_ASCENT_STEPS = 3;
const PRIOR_ASCENT_STEPS = 2;
const TOLERANCE_PER_INSTANCE = 1e-4;
const MIN_PRIOR_WEIGHT = 0.005;

/** Appendix A: joint expectation-maximization of the prior, the annotator error model and the effort model. */
export class EmTrainer {
  readonly #slipFeatures = new FeatureIndex();
  readonly #priorFeatures = new FeatureIndex();
  readonly #effortRegression = new EffortRegression();
  readonly #instances: PreparedInstance[] = [];

  addInstance({
    source,
    ranking,
    hypothesisIndexes,
    evidence,
    answerConditions,
    people,
    timings,
  }: TrainingInstance): void {
    this.#instances.push({
      source,
      evidence,
      people,
      priorSample: new PriorSample(ranking, hypothesisIndexes, this.#priorFeatures),
      slipSamples: answerConditions.map((conditions) => conditions && new SlipSample(conditions, this.#slipFeatures)),
    });
    for (const { units, seconds } of timings) this.#effortRegression.addObservation(units, seconds);
  }

  /** `objective` holds the penalized log-likelihood at the start of each round. It never decreases. */
  *fit(
    initialModel: LearnedModel,
    options: TrainingOptions,
  ): IncrementalTask<{ model: LearnedModel; objective: number[] }> {
    const slipObjective = createSlipObjective(
      this.#instances.flatMap(({ slipSamples }) => slipSamples.filter((sample) => sample !== null)),
    );
    const priorObjective = createPriorObjective(this.#instances.map(({ priorSample }) => priorSample));
    let slipWeights = this.#slipFeatures.toVector(initialModel.slips);
    let priorWeights = this.#priorFeatures.toVector(initialModel.prior);
    let { effort } = initialModel;
    let rates: LearnedRates = { misreads: initialModel.misreads, missing: initialModel.missing };
    const objective: number[] = [];
    while (objective.length < options.maxRounds) {
      const expectation = yield* this.#runExpectationStep(slipWeights, priorWeights, rates, options.hardLabels);
      const penalty = this.#slipFeatures.computePenalty(slipWeights) + this.#priorFeatures.computePenalty(priorWeights);
      const objectiveValue = expectation.objectiveValue + this.#effortRegression.computeLogLikelihood(effort) - penalty;
      const improvement = objectiveValue - (objective.at(-1) ?? Number.NEGATIVE_INFINITY);
      objective.push(objectiveValue);
      if (improvement <= TOLERANCE_PER_INSTANCE * this.#instances.length) break;
      rates = options.learnPrior
        ? expectation.estimatedRates
        : { ...rates, misreads: expectation.estimatedRates.misreads };
      for (let step = 0; step < SLIP_ASCENT_STEPS; step++)
        slipWeights = yield* takeGradientAscentStep(slipObjective, this.#slipFeatures, slipWeights);
      for (let step = 0; options.learnPrior && step < PRIOR_ASCENT_STEPS; step++) {
        priorWeights = yield* takeGradientAscentStep(priorObjective, this.#priorFeatures, priorWeights);
      }
      if (options.learnEffort) effort = this.#effortRegression.fitWeights(effort);
    }
    const namedWeights = {
      slips: this.#slipFeatures.toWeights(slipWeights),
      prior: this.#priorFeatures.toWeights(priorWeights, MIN_PRIOR_WEIGHT),
    };
    return { model: { ...namedWeights, ...rates, effort }, objective };
  }

  /**
   * Writes soft labels into the samples. Returns the log-likelihood minus the rates' penalty, and the re-estimated
   * rates.
   */
  *#runExpectationStep(
    slipWeights: Float64Array,
    priorWeights: Float64Array,
    currentRates: LearnedRates,
    hardLabels: boolean,
  ): IncrementalTask<{ objectiveValue: number; estimatedRates: LearnedRates }> {
    let logEvidence = 0;
    const [misreadEstimators, missingEstimators] = [
      new RateEstimatorMap(MISREAD_PSEUDO_COUNT),
      new RateEstimatorMap(MISSING_PSEUDO_COUNT),
    ];
    for (const instance of this.#instances) {
      const defaultMissingMass = instance.evidence.missingMass;
      const evidence = {
        ...instance.evidence,
        missingMass: currentRates.missing.get(instance.source) ?? defaultMissingMass,
      };
      const rates = {
        slips: instance.slipSamples.map((sample) => sample?.computeRate(slipWeights) ?? EXPERT_SLIP_RATE),
        misreads: instance.people.map((personName) =>
          personName === null ? 0 : (currentRates.misreads.get(personName) ?? DEFAULT_MISREAD_RATE),
        ),
      };
      const posterior = computePosterior(instance.priorSample.computePrior(priorWeights), evidence, rates, hardLabels);
      const { slipProbabilities, misreadProbabilities } = attributeAnswerErrors(posterior, evidence, rates);
      logEvidence += posterior.logEvidence;
      instance.priorSample.labels = posterior.listed.map(
        (mass, hypothesis) => mass + getItemAtIndex(posterior.near, hypothesis),
      );
      for (const [voteIndex, sample] of instance.slipSamples.entries())
        if (sample) sample.slipProbability = getItemAtIndex(slipProbabilities, voteIndex);
      for (const [personIndex, personName] of instance.people.entries()) {
        if (personName !== null)
          misreadEstimators
            .getOrCreate(personName, DEFAULT_MISREAD_RATE)
            .add(getItemAtIndex(misreadProbabilities, personIndex), 1 - posterior.missing);
      }
      missingEstimators.getOrCreate(instance.source, defaultMissingMass).add(posterior.missing, 1);
      yield;
    }
    return {
      objectiveValue:
        logEvidence -
        misreadEstimators.computePenalty(currentRates.misreads) -
        missingEstimators.computePenalty(currentRates.missing),
      estimatedRates: { misreads: misreadEstimators.getEstimates(), missing: missingEstimators.getEstimates() },
    };
  }
}
