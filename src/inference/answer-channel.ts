import { type ChoiceSet, computeAnswerLikelihood, type Evidence, isUndeterminedFit } from "./evidence.js";
import type { AnnotatorPosterior } from "./listed-branch.js";
import { addAtIndex, createZeros, getItemAtIndex, normalizeWeights } from "./numeric.js";
import type { PosteriorDistribution } from "./posterior.js";

/** p(choice | state), with one row for each state. */
export type AnswerChannel = number[][];

/** Returns the probability of each hypothesis, followed by the probability that the correct program is missing. */
export function getStateProbabilities(posterior: PosteriorDistribution): number[] {
  return [...posterior.listed, posterior.missing];
}

export interface AnnotatorErrorModel {
  slipRate: number;
  misreadRate: number;
  /** The posterior from this person's earlier answers about the utterance, if there are any. */
  annotatorPosterior?: AnnotatorPosterior;
}

/** Returns the distribution of the choice of `annotator` on the question, in each state. */
export function buildAnswerChannel(
  posterior: PosteriorDistribution,
  evidence: Evidence,
  questionIndex: number,
  annotator: AnnotatorErrorModel,
): AnswerChannel {
  const question = getItemAtIndex(evidence.questions, questionIndex);
  const { fits, choiceCount } = question;
  const rowCache = new Map<ChoiceSet, number[]>();
  const getChoiceProbabilities = (fit: ChoiceSet): number[] => {
    return rowCache.getOrInsertComputed(fit, () =>
      createZeros(choiceCount).map((_, choice) =>
        computeAnswerLikelihood(1 << choice, fit, annotator.slipRate, choiceCount),
      ),
    );
  };
  const addWeightedRow = (row: number[], fit: ChoiceSet, mass: number): void => {
    for (const [choice, probability] of getChoiceProbabilities(fit).entries())
      addAtIndex(row, choice, mass * probability);
  };

  const misreadRow = createZeros(choiceCount);
  const misreading = annotator.annotatorPosterior?.misreadingPosterior ?? evidence.misreadingPrior;
  for (const [hypothesis, fit] of fits.entries())
    addWeightedRow(misreadRow, fit, getItemAtIndex(misreading, hypothesis));
  const missingRow = createZeros(choiceCount);
  for (const [output, mass] of posterior.getMissingOutputDistribution(questionIndex))
    addWeightedRow(missingRow, output, mass);

  const listedRows = fits.map((fit, hypothesis) => {
    const faithful = annotator.annotatorPosterior
      ? getItemAtIndex(annotator.annotatorPosterior.readCorrectly, hypothesis)
      : 1 - annotator.misreadRate;
    return getChoiceProbabilities(fit).map(
      (probability, choice) => faithful * probability + (1 - faithful) * getItemAtIndex(misreadRow, choice),
    );
  });
  const rows = [...listedRows, missingRow];
  // An answer says nothing about an unjudged hypothesis, so its row is the average of the others.
  const isUnjudgedState = fits.map((fit) => isUndeterminedFit(question, fit));
  if (!isUnjudgedState.includes(true)) return rows;
  const averageRow = createZeros(choiceCount);
  for (const [state, mass] of getStateProbabilities(posterior).entries()) {
    if (isUnjudgedState[state]) continue;
    for (const [choice, probability] of getItemAtIndex(rows, state).entries())
      addAtIndex(averageRow, choice, mass * probability);
  }
  const unjudgedRow = averageRow.some((mass) => mass > 0) ? normalizeWeights(averageRow) : misreadRow;
  return rows.map((row, state) => (isUnjudgedState[state] ? unjudgedRow : row));
}
