import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { buildAnswerChannel, getStateProbabilities } from "../../src/inference/answer-channel.js";
import type { Evidence, Vote } from "../../src/inference/evidence.js";
import { normalizeWeights, sumValues } from "../../src/inference/numeric.js";
import { computePosterior } from "../../src/inference/posterior.js";
import {
  buildLossTable,
  computeEntropy,
  computeExpectedLosses,
  computeLookaheadValue,
  computeQuestionValue,
  computeSketchLoss,
  createMinimumRiskMeasure,
  findMinimumRiskOutput,
} from "../../src/inference/question-value.js";

const [A, B, NONE] = [1, 2, 4];

/** Every question offers A, B and "None of these". */
function buildEvidence(fits: number[][], votes: Vote[], { missingMass = 0, strength = 0.5 } = {}): Evidence {
  const hypothesisCount = fits[0]?.length ?? 0;
  return {
    missingMass,
    misreadingPrior: Array(hypothesisCount).fill(1 / hypothesisCount),
    questions: fits.map((row) => ({ choiceCount: 3, offersNone: true, fits: row, strengths: row.map(() => strength) })),
    votes,
  };
}

const createVote = (personIndex: number, questionIndex: number, acceptedChoices: number) => ({
  personIndex,
  questionIndex,
  acceptedChoices,
});

describe("values computed by hand", () => {
  test("one fallible answer", () => {
    // 0.25 × (0.7 + 0.1) against 0.75 × 0.1.
    const posterior = computePosterior([0.75, 0.25], buildEvidence([[A, B]], [createVote(0, 0, B)]), {
      slips: [0.3],
      misreads: [0],
    });
    expect(posterior.listed[1]).toBeCloseTo(0.2 / 0.275, 12);
    expect(posterior.logEvidence).toBeCloseTo(Math.log(0.275), 12);
  });

  test("a candidate that fits two options divides its likelihood between them", () => {
    const posterior = computePosterior([0.5, 0.5], buildEvidence([[A, A | B]], [createVote(0, 0, A)]), {
      slips: [0.3],
      misreads: [0],
    });
    expect(posterior.listed[0]).toBeCloseTo(0.8 / (0.8 + 0.45), 12);
  });

  test("an answer hardly moves a candidate that the question leaves unjudged", () => {
    const evidence = buildEvidence([[A, A | B | NONE]], [createVote(0, 0, A)]);
    const posterior = computePosterior([0.5, 0.5], evidence, { slips: [0.3], misreads: [0] });
    const unjudgedLikelihood = 0.8 * 0.8 + 0.2 / 3;
    expect(posterior.listed[1]).toBeCloseTo(unjudgedLikelihood / (0.8 + unjudgedLikelihood), 12);
  });

  test("marking both options as acceptable favors neither, and counts against the rest", () => {
    const posterior = computePosterior(
      [1 / 3, 1 / 3, 1 / 3],
      buildEvidence([[A, B, NONE]], [createVote(0, 0, A | B)]),
      {
        slips: [0.3],
        misreads: [0],
      },
    );
    expect(posterior.listed.map((mass) => mass.toFixed(6))).toEqual(["0.450000", "0.450000", "0.100000"]);
  });

  test("a confirmation lowers the missing mass by the example's strength", () => {
    const evidence = buildEvidence([[A]], [createVote(0, 0, A)], { missingMass: 0.2, strength: 0.75 });
    expect(computePosterior([1], evidence, { slips: [1e-12], misreads: [0] }).missing).toBeCloseTo(0.05 / 0.85, 9);
  });

  test("a new example lowers the missing mass further, but more people on the same example do not", () => {
    const options = { missingMass: 0.2, strength: 0.75 };
    const rates = { slips: [1e-12, 1e-12], misreads: [0, 0] };
    const sameExample = computePosterior(
      [1],
      buildEvidence([[A]], [createVote(0, 0, A), createVote(1, 0, A)], options),
      rates,
    );
    const newExample = computePosterior(
      [1],
      buildEvidence([[A], [A]], [createVote(0, 0, A), createVote(1, 1, A)], options),
      rates,
    );
    expect(sameExample.missing).toBeCloseTo(0.05 / 0.85, 9);
    expect(newExample.missing).toBeCloseTo(0.0125 / 0.8125, 9);
  });

  test("None of these moves the mass to a missing program", () => {
    const evidence = buildEvidence([[A, B]], [createVote(0, 0, NONE)], { missingMass: 0.1 });
    expect(computePosterior([0.5, 0.5], evidence, { slips: [1e-9], misreads: [0] }).missing).toBeCloseTo(1, 6);
  });

  test("three answers from one person are weaker evidence than one each from three people", () => {
    const fits = [0, 1, 2].map(() => [A, B]);
    const slips = [0.3, 0.3, 0.3];
    const onePerson = computePosterior(
      [0.5, 0.5],
      buildEvidence(
        fits,
        [0, 1, 2].map((questionIndex) => createVote(0, questionIndex, A)),
      ),
      { slips, misreads: [0.1] },
    );
    const threePeople = computePosterior(
      [0.5, 0.5],
      buildEvidence(
        fits,
        [0, 1, 2].map((questionIndex) => createVote(questionIndex, questionIndex, A)),
      ),
      { slips, misreads: [0.1, 0.1, 0.1] },
    );
    // Read correctly: 0.8³ and 0.1³. Misread: their mean.
    const misread = (0.1 * (0.512 + 0.001)) / 2;
    expect(onePerson.listed[0]).toBeCloseTo((0.9 * 0.512 + misread) / 0.513, 12);
    expect(threePeople.listed[0]).toBeCloseTo(0.765 ** 3 / (0.765 ** 3 + 0.135 ** 3), 12);
  });

  test("an error-free answer between two equally probable candidates gains one bit", () => {
    const evidence = buildEvidence([[A, B]], []);
    const posterior = computePosterior([0.5, 0.5], evidence, { slips: [], misreads: [] });
    expect(
      computeQuestionValue(
        getStateProbabilities(posterior),
        buildAnswerChannel(posterior, evidence, 0, { slipRate: 0, misreadRate: 0 }),
        computeEntropy,
      ),
    ).toBeCloseTo(1, 12);
  });

  test("the minimum-risk program need not be the most probable", () => {
    const sketches = [[0b110000], [0b0111], [0b1111]];
    expect(computeSketchLoss([0b0111], [0b1111])).toBeCloseTo(0.1 + 0.9 * 0.25, 12);
    const risks = computeExpectedLosses([0.4, 0.31, 0.29, 0], buildLossTable(sketches, [0, 1, 2]));
    expect(risks[0]).toBeCloseTo(0.6, 12);
    expect(risks[1]).toBeCloseTo(0.4 + 0.29 * 0.325, 12);
  });

  test("the consensus output gives credit for shared rows, including duplicates", () => {
    expect(findMinimumRiskOutput([["x"], ["a", "b", "c"], ["a", "b", "c", "c"]], [0.4, 0.31, 0.29])).toBe(1);
  });
});

test("five hundred answers do not underflow", () => {
  const votes = Array.from({ length: 500 }, (_, personIndex) =>
    createVote(personIndex, 0, personIndex % 2 ? A : personIndex % 3 ? B : NONE),
  );
  const rates = { slips: votes.map(() => 0.01), misreads: votes.map(() => 0.04) };
  expect(
    computePosterior([0.5, 0.5], buildEvidence([[A, B]], votes, { missingMass: 0.1 }), rates).listed[0],
  ).toBeGreaterThan(0.9);
});

const probabilityArbitrary = fc.double({ min: 0.01, max: 0.95, noNaN: true });
const choiceSetArbitrary = fc.integer({ min: 1, max: 7 });
const scenarioArbitrary = fc.integer({ min: 1, max: 5 }).chain((hypothesisCount) => {
  const arrayPerHypothesis = <T>(item: fc.Arbitrary<T>) =>
    fc.array(item, { minLength: hypothesisCount, maxLength: hypothesisCount });
  return fc.record({
    prior: arrayPerHypothesis(probabilityArbitrary).map(normalizeWeights),
    sketches: arrayPerHypothesis(fc.array(fc.nat(255), { minLength: 2, maxLength: 2 })),
    fits: fc.array(arrayPerHypothesis(choiceSetArbitrary), { minLength: 3, maxLength: 3 }),
    votes: fc.array(
      fc.record({ personIndex: fc.nat(1), questionIndex: fc.nat(2), acceptedChoices: choiceSetArbitrary }),
      { maxLength: 5 },
    ),
    missingMass: probabilityArbitrary,
    strength: probabilityArbitrary,
    slip: probabilityArbitrary,
    misread: probabilityArbitrary,
  });
});

test("the posterior and every channel row sum to one, and no question has a negative value", async () => {
  await fc.assert(
    fc.property(
      scenarioArbitrary,
      ({ prior, sketches, fits, votes, slip: slipRate, misread: misreadRate, ...options }) => {
        const evidence = buildEvidence(fits, votes, options);
        const posterior = computePosterior(prior, evidence, {
          slips: votes.map(() => slipRate),
          misreads: [misreadRate, misreadRate],
        });
        const states = getStateProbabilities(posterior);
        expect(sumValues(states)).toBeCloseTo(1, 9);
        const channels = [0, 1, 2].map((questionIndex) =>
          buildAnswerChannel(posterior, evidence, questionIndex, {
            slipRate,
            misreadRate,
            annotatorPosterior: posterior.getAnnotatorPosterior(0),
          }),
        );
        for (const channel of channels) {
          for (const row of channel) expect(sumValues(row)).toBeCloseTo(1, 9);
          for (const measure of [
            computeEntropy,
            createMinimumRiskMeasure(buildLossTable(sketches, [...prior.keys()])),
          ]) {
            const value = computeQuestionValue(states, channel, measure);
            expect(value).toBeGreaterThan(-1e-12);
            expect(computeLookaheadValue(states, channel, channels, measure)).toBeGreaterThan(value - 1e-12);
          }
        }
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});

test("the probabilities of all possible answers sum to one", async () => {
  await fc.assert(
    fc.property(scenarioArbitrary, ({ prior, fits, slip, misread, missingMass, strength }) => {
      const rates = { slips: [slip, slip, slip], misreads: [misread, misread] };
      const choices = [A, B, NONE];
      const allVoteLists = choices.flatMap((a) =>
        choices.flatMap((b) => choices.map((c) => [createVote(0, 0, a), createVote(0, 1, b), createVote(1, 0, c)])),
      );
      const probabilities = allVoteLists.map((votes) =>
        Math.exp(computePosterior(prior, buildEvidence(fits, votes, { missingMass, strength }), rates).logEvidence),
      );
      expect(sumValues(probabilities)).toBeCloseTo(1, 9);
    }),
    { seed: 2, numRuns: 50 },
  );
});
