import { type ChoiceSet, computeAnswerLikelihood, type ErrorRates, type Evidence } from "../evidence.js";
import { getItemAtIndex, sumValues } from "../numeric.js";
import type { PosteriorDistribution } from "../posterior.js";

/** The E-step's posterior probabilities of each annotator error. */
export interface ErrorAttribution {
  /** For each vote, the probability that it was a random click. */
  slipProbabilities: number[];
  /** For each person. At most `1 - posterior.missing`, since misreading is defined for listed programs only. */
  misreadProbabilities: number[];
}

export function attributeAnswerErrors(
  posterior: PosteriorDistribution,
  evidence: Evidence,
  rates: ErrorRates,
): ErrorAttribution {
  const annotatorPosteriors = rates.misreads.map((_, person) => posterior.getAnnotatorPosterior(person));
  const misreadProbabilities = annotatorPosteriors.map(({ readCorrectly }) =>
    sumValues(posterior.listed.map((mass, hypothesis) => mass * (1 - getItemAtIndex(readCorrectly, hypothesis)))),
  );
  const intendedHypotheses = annotatorPosteriors.map(({ readCorrectly, misreadingPosterior }, person) =>
    posterior.listed.map(
      (mass, hypothesis) =>
        mass * getItemAtIndex(readCorrectly, hypothesis) +
        getItemAtIndex(misreadProbabilities, person) * getItemAtIndex(misreadingPosterior, hypothesis),
    ),
  );
  const missingOutputs = evidence.questions.map((_, question) => posterior.getMissingOutputDistribution(question));
  const slipProbabilities = evidence.votes.map(({ questionIndex, personIndex, acceptedChoices }, voteIndex) => {
    const { fits, choiceCount } = getItemAtIndex(evidence.questions, questionIndex);
    const slip = getItemAtIndex(rates.slips, voteIndex);
    const getSlipProbability = (fit: ChoiceSet): number =>
      slip / choiceCount / computeAnswerLikelihood(acceptedChoices, fit, slip, choiceCount);
    let probability = getItemAtIndex(intendedHypotheses, personIndex).reduce(
      (sum, mass, hypothesis) => sum + mass * getSlipProbability(getItemAtIndex(fits, hypothesis)),
      0,
    );
    for (const [output, mass] of getItemAtIndex(missingOutputs, questionIndex))
      probability += posterior.missing * mass * getSlipProbability(output);
    return probability;
  });
  return { slipProbabilities, misreadProbabilities };
}
