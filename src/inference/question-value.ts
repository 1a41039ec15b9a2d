import type { AnswerChannel } from "./answer-channel.js";
import { countBits } from "./evidence.js";
import { findMax, getItemAtIndex, sumValues } from "./numeric.js";

/** The cost of ending with a given distribution. With any concave measure, a question's value is non-negative. */
export type UncertaintyMeasure = (states: number[]) => number;

interface AnswerOutcome {
  probability: number;
  states: number[];
}

function enumerateAnswerOutcomes(states: number[], channel: AnswerChannel): AnswerOutcome[] {
  return getItemAtIndex(channel, 0).flatMap((_, choice) => {
    const joint = states.map((mass, state) => mass * getItemAtIndex(getItemAtIndex(channel, state), choice));
    const probability = sumValues(joint);
    return probability > 0 ? [{ probability, states: joint.map((mass) => mass / probability) }] : [];
  });
}

export function computeEntropy(states: number[]): number {
  return states.reduce((bits, mass) => (mass > 0 ? bits - mass * Math.log2(mass) : bits), 0);
}

/** Eq. 4 if `measureUncertainty` is entropy, and eq. 14 if it is the minimum risk. */
export function computeQuestionValue(
  states: number[],
  channel: AnswerChannel,
  measureUncertainty: UncertaintyMeasure,
): number {
  return (
    measureUncertainty(states) -
    sumValues(
      enumerateAnswerOutcomes(states, channel).map(
        (outcome) => outcome.probability * measureUncertainty(outcome.states),
      ),
    )
  );
}

/** Returns the value of asking `firstChannel` and then the best of `nextChannels` for the answer received. */
export function computeLookaheadValue(
  states: number[],
  firstChannel: AnswerChannel,
  nextChannels: AnswerChannel[],
  measureUncertainty: UncertaintyMeasure,
): number {
  const followUpValues = enumerateAnswerOutcomes(states, firstChannel).map(
    (outcome) =>
      outcome.probability *
      findMax([0, ...nextChannels.map((next) => computeQuestionValue(outcome.states, next, measureUncertainty))]),
  );
  return computeQuestionValue(states, firstChannel, measureUncertainty) + sumValues(followUpValues);
}

/** Distinct programs differ on some input, even if no probe shows it. */
const MIN_LOSS = 0.1;

/** Eq. 10, averaged over the probes: the share of the output's elements that are wrong or missing. */
export function computeSketchLoss(predicted: number[], expected: number[]): number {
  const perProbe = predicted.map((predictedBits, probe) => {
    const expectedBits = expected[probe] ?? 0;
    return predictedBits === expectedBits
      ? 0
      : 1 - countBits(predictedBits & expectedBits) / countBits(predictedBits | expectedBits);
  });
  return MIN_LOSS + ((1 - MIN_LOSS) * sumValues(perProbe)) / Math.max(1, perProbe.length);
}

/** Returns one row for each of `selectableHypotheses`, holding its loss in every state. */
export function buildLossTable(sketches: number[][], selectableHypotheses: number[]): number[][] {
  return selectableHypotheses.map((chosen) => [
    ...sketches.map((sketch, hypothesis) =>
      hypothesis === chosen ? 0 : computeSketchLoss(getItemAtIndex(sketches, chosen), sketch),
    ),
    1,
  ]);
}

/** Eq. 11, for each row of a loss table. */
export function computeExpectedLosses(states: number[], losses: number[][]): number[] {
  return losses.map((row) => row.reduce((risk, loss, state) => risk + loss * getItemAtIndex(states, state), 0));
}

/** Eq. 13. */
export function createMinimumRiskMeasure(losses: number[][]): UncertaintyMeasure {
  return (states) => Math.min(...computeExpectedLosses(states, losses));
}

/** Eq. 12: returns the index of the output with the lowest expected loss. Each output is a multiset of rows. */
export function findMinimumRiskOutput(outputs: string[][], masses: number[]): number {
  const bags = outputs.map((rows) => {
    const occurrenceCounts = new Map<string, number>();
    return new Set(
      rows.map((row) => `${occurrenceCounts.set(row, (occurrenceCounts.get(row) ?? 0) + 1).get(row)} ${row}`),
    );
  });
  const computeJaccardDistance = (a: Set<string>, b: Set<string>): number => {
    const sharedCount = [...a].filter((row) => b.has(row)).length;
    return a.size + b.size === 0 ? 0 : 1 - sharedCount / (a.size + b.size - sharedCount);
  };
  const risks = computeExpectedLosses(
    masses,
    bags.map((chosen) => bags.map((expectedBag) => computeJaccardDistance(chosen, expectedBag))),
  );
  return risks.indexOf(Math.min(...risks));
}
