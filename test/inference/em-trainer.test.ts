import { describe, expect, test } from "vitest";
import {
  computeEffortUnits,
  DEFAULT_EFFORT,
  type EffortWeights,
  estimateAnswerSeconds,
} from "../../src/inference/effort.js";
import { estimateTypicalSlipRate, predictSlipRate } from "../../src/inference/error-model.js";
import { computeLearnedPrior } from "../../src/inference/prior.js";
import {
  EmTrainer,
  type TrainingInstance,
  type TrainingOptions,
  UNTRAINED_MODEL,
} from "../../src/inference/training/em-trainer.js";
import { Random } from "../../src/random.js";

const ranking = {
  basePrior: [0.5, 0.2, 0.2, 0.1],
  logGroupShares: [0.5, 0.2, 0.2, 0.1].map(Math.log),
  tags: ["shape:limit-one", "kind:all-ties", "shape:join", "kind:distinct"],
  tagIndexes: [[0], [1], [2], [3]],
  words: ["most"],
};

interface TrueParameters {
  slips: Record<string, number>;
  misreads?: Record<string, number>;
  /** The probability that each candidate is correct. */
  correctProbabilities?: number[];
  /** Which option each candidate gives. */
  options?: number[];
  effort?: EffortWeights;
  /** Added to every person's slip rate on the source "hard". */
  extraSlipRate?: number;
}

function sampleIndex(random: Random, probabilities: number[]) {
  let remaining = random.nextFloat();
  for (const [index, probability] of probabilities.entries()) {
    remaining -= probability;
    if (remaining < 0) return index;
  }
  return probabilities.length - 1;
}

/** Generates an utterance on which every simulated person answers two questions. */
function generateInstance(random: Random, parameters: TrueParameters): TrainingInstance {
  const {
    slips,
    misreads = {},
    correctProbabilities = ranking.basePrior,
    options = [0, 1, 2, 3],
    effort = DEFAULT_EFFORT,
    extraSlipRate = 0,
  } = parameters;
  const people = Object.keys(slips);
  const correctCandidate = sampleIndex(random, correctProbabilities);
  const source = random.pick(["easy", "hard"]);
  const fits = [...new Set(options)].map((option) => 1 << option);
  const answers = people.flatMap((name, personIndex) => {
    const intendedCandidate = random.nextBoolean(misreads[name] ?? 0) ? random.nextInt(4) : correctCandidate;
    return [0, 1].map((questionIndex) => {
      const slipped = random.nextBoolean((slips[name] ?? 0) + (source === "hard" ? extraSlipRate : 0));
      const features = {
        cells: random.nextInt(40),
        lookups: random.nextInt(10),
        digits: random.nextInt(20),
        options: 2 + random.nextInt(5),
        optionCells: random.nextInt(30),
      };
      const familiarity = { sameUtterance: questionIndex === 1 };
      return {
        vote: {
          personIndex,
          questionIndex,
          acceptedChoices: 1 << (slipped ? random.nextInt(5) : (options[intendedCandidate] ?? 0)),
        },
        circumstances: { person: name, source, seconds: 25, round: questionIndex },
        timing: {
          units: computeEffortUnits(features, familiarity),
          seconds: estimateAnswerSeconds(features, effort, familiarity) * (0.7 + 0.6 * random.nextFloat()),
        },
      };
    });
  });
  const questionEvidence = { choiceCount: 5, offersNone: true, fits, strengths: fits.map(() => 0.6) };
  return {
    source,
    ranking,
    hypothesisIndexes: options,
    people,
    evidence: {
      missingMass: 0.05,
      misreadingPrior: fits.map(() => 1 / fits.length),
      questions: [questionEvidence, questionEvidence],
      votes: answers.map(({ vote }) => vote),
    },
    answerConditions: answers.map(({ circumstances }) => circumstances),
    timings: answers.map(({ timing }) => timing),
  };
}

function trainModel(
  parameters: TrueParameters,
  {
    seed = 1,
    instanceCount = 400,
    ...trainingOptions
  }: Partial<TrainingOptions> & { seed?: number; instanceCount?: number } = {},
) {
  const random = new Random(seed);
  const trainer = new EmTrainer();
  for (let index = 0; index < instanceCount; index++) trainer.addInstance(generateInstance(random, parameters));
  const steps = trainer.fit(UNTRAINED_MODEL, {
    maxRounds: 30,
    hardLabels: false,
    learnPrior: true,
    learnEffort: true,
    ...trainingOptions,
  });
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

const slips = { ann: 0.05, bo: 0.15, cy: 0.3, di: 0.6 };

describe.each([false, true])("with hard labels: %s", (hardLabels) => {
  test.each([1, 2, 3, 4, 5])("the penalized objective never decreases (seed %i)", (seed) => {
    const { objective } = trainModel(
      { slips, misreads: { bo: 0.3 }, correctProbabilities: [0.1, 0.6, 0.2, 0.1], extraSlipRate: 0.1 },
      { seed, hardLabels, instanceCount: 12 * seed },
    );
    expect(objective.length).toBeGreaterThan(2);
    objective.slice(1).forEach((value, round) => {
      expect(value).toBeGreaterThanOrEqual((objective[round] ?? 0) - 1e-9);
    });
  });
});

test("the true slip rates are recovered", () => {
  const { model } = trainModel({ slips });
  for (const [name, trueRate] of Object.entries(slips))
    expect(Math.abs(estimateTypicalSlipRate(model.slips, name) - trueRate)).toBeLessThan(0.06);
});

test("consistent misreading is distinguished from random clicking", () => {
  const { model } = trainModel({
    slips: { ann: 0.05, bo: 0.05, careless: 0.4, misreader: 0.05 },
    misreads: { misreader: 0.4 },
  });
  expect(Math.abs((model.misreads.get("misreader") ?? 0) - 0.4)).toBeLessThan(0.08);
  expect(model.misreads.get("careless")).toBeLessThan(0.08);
  expect(estimateTypicalSlipRate(model.slips, "misreader")).toBeLessThan(0.12);
});

test("a source with a higher slip rate is detected", () => {
  const { model } = trainModel({ slips, extraSlipRate: 0.25 });
  const getSlipRate = (source: string) => predictSlipRate(model.slips, { person: "bo", source, seconds: 25, round: 0 });
  expect(getSlipRate("hard") - getSlipRate("easy")).toBeGreaterThan(0.15);
});

test("with little data, a person's slip rate stays near the default", () => {
  const { model } = trainModel({ slips: { ann: 0, bo: 0 } }, { instanceCount: 1 });
  expect(estimateTypicalSlipRate(model.slips, "ann")).toBeGreaterThan(0.08);
});

test("the true effort weights are recovered, and none reaches zero", () => {
  const effort = { click: 3, request: 12, cells: 0.25, lookups: 2.5, digits: 1.2, options: 1, optionCells: 0 };
  const { model } = trainModel({ slips, effort });
  for (const feature of ["request", "cells", "lookups", "digits"] as const)
    expect(Math.abs(model.effort[feature] / effort[feature] - 1)).toBeLessThan(0.2);
  expect(model.effort.optionCells).toBeGreaterThan(0.05);
});

test("a consistent preference for all ties shifts the prior, but not completely", () => {
  const [limitOne, allTies] = computeLearnedPrior(
    trainModel({ slips, correctProbabilities: [0, 1, 0, 0] }).model.prior,
    ranking,
  );
  expect(allTies).toBeGreaterThan(0.7);
  expect(limitOne).toBeGreaterThan(0.1);
});

test("the prior does not learn a distinction that no answer tested", () => {
  const { model } = trainModel({ slips, correctProbabilities: [0, 1, 0, 0], options: [0, 0, 0, 0] });
  expect(model.prior.size).toBe(0);
});
