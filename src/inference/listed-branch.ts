import { computeAnswerLikelihood, type ErrorRates, type Evidence, isUndeterminedFit } from "./evidence.js";
import { addAtIndex, createZeros, getItemAtIndex } from "./numeric.js";

/**
 * The probability that a person who intends an unjudged hypothesis answers as the judged ones do on average, which
 * leaves its share unchanged. Otherwise they pick any choice that it fits, so "None of these" counts in its favor.
 */
const NEUTRAL_SHARE = 0.8;

/** The posterior over one person's interpretation, given that the correct program is listed. Indexed by hypothesis. */
export interface AnnotatorPosterior {
  /** The probability that the person read the request correctly, given that this hypothesis is correct. */
  readCorrectly: number[];
  /** The probability that the person intended this hypothesis, given that they misread the request. */
  misreadingPosterior: number[];
}

export interface ListedBranch {
  /** log p(answers | hypothesis). */
  logLikelihoods: number[];
  /** Computed on demand, since storing it for many people would take most of an utterance's memory. */
  getAnnotatorPosterior(personIndex: number): AnnotatorPosterior;
}

/**
 * Returns log p(votes | misreading) for the votes at `voteIndexes`, and each hypothesis's likelihood ratio to that.
 * Rescaling after each vote prevents underflow.
 */
function computeVoteLikelihoods(
  { questions, votes, misreadingPrior }: Evidence,
  { slips }: ErrorRates,
  voteIndexes: number[],
): { misreadLogLikelihood: number; ratios: number[] } {
  const ratios = createZeros(misreadingPrior.length).fill(1);
  let misreadLogLikelihood = 0;
  for (const index of voteIndexes) {
    const { questionIndex, acceptedChoices } = getItemAtIndex(votes, index);
    const question = getItemAtIndex(questions, questionIndex);
    const { fits, choiceCount } = question;
    const likelihoods = fits.map((fit) =>
      computeAnswerLikelihood(acceptedChoices, fit, getItemAtIndex(slips, index), choiceCount),
    );
    let [judgedMass, judgedLikelihood] = [0, 0];
    for (let hypothesis = 0; hypothesis < ratios.length; hypothesis++) {
      if (isUndeterminedFit(question, getItemAtIndex(fits, hypothesis))) continue;
      const mass = getItemAtIndex(ratios, hypothesis) * getItemAtIndex(misreadingPrior, hypothesis);
      judgedMass += mass;
      judgedLikelihood += mass * getItemAtIndex(likelihoods, hypothesis);
    }
    let normalizer = 0;
    for (let hypothesis = 0; hypothesis < ratios.length; hypothesis++) {
      let likelihood = getItemAtIndex(likelihoods, hypothesis);
      if (judgedMass > 0 && isUndeterminedFit(question, getItemAtIndex(fits, hypothesis)))
        likelihood += NEUTRAL_SHARE * (judgedLikelihood / judgedMass - likelihood);
      ratios[hypothesis] = getItemAtIndex(ratios, hypothesis) * likelihood;
      normalizer += getItemAtIndex(ratios, hypothesis) * getItemAtIndex(misreadingPrior, hypothesis);
    }
    for (let hypothesis = 0; hypothesis < ratios.length; hypothesis++)
      ratios[hypothesis] = getItemAtIndex(ratios, hypothesis) / normalizer;
    misreadLogLikelihood += Math.log(normalizer);
  }
  return { misreadLogLikelihood, ratios };
}

/**
 * Eq. 1, extended so that a person may misread the request and then answer consistently for another hypothesis. The
 * misread rate therefore bounds how far one person's answers can lower the correct hypothesis.
 */
export function computeListedProgramLikelihoods(evidence: Evidence, rates: ErrorRates): ListedBranch {
  const { votes, misreadingPrior } = evidence;
  const voteIndexesByPerson = rates.misreads.map((): number[] => []);
  for (const [index, { personIndex }] of votes.entries()) getItemAtIndex(voteIndexesByPerson, personIndex).push(index);

  const logLikelihoods = createZeros(misreadingPrior.length);
  for (const [personIndex, misreadRate] of rates.misreads.entries()) {
    const { misreadLogLikelihood, ratios } = computeVoteLikelihoods(
      evidence,
      rates,
      getItemAtIndex(voteIndexesByPerson, personIndex),
    );
    for (let hypothesis = 0; hypothesis < ratios.length; hypothesis++)
      addAtIndex(
        logLikelihoods,
        hypothesis,
        misreadLogLikelihood + Math.log((1 - misreadRate) * getItemAtIndex(ratios, hypothesis) + misreadRate),
      );
  }
  return {
    logLikelihoods,
    getAnnotatorPosterior(personIndex) {
      const misreadRate = getItemAtIndex(rates.misreads, personIndex);
      const { ratios } = computeVoteLikelihoods(evidence, rates, getItemAtIndex(voteIndexesByPerson, personIndex));
      return {
        readCorrectly: ratios.map((ratio) =>
          misreadRate === 0 ? 1 : 1 - misreadRate / ((1 - misreadRate) * ratio + misreadRate),
        ),
        misreadingPosterior: ratios.map((ratio, hypothesis) => ratio * getItemAtIndex(misreadingPrior, hypothesis)),
      };
    },
  };
}
