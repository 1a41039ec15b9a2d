import type { ErrorRates, Evidence } from "./evidence.js";
import { type AnnotatorPosterior, computeListedProgramLikelihoods } from "./listed-branch.js";
import { computeMissingProgramLikelihood, type OutputDistribution } from "./missing-branch.js";
import { findMax, getItemAtIndex, logSumExp, normalizeWeights, sumValues } from "./numeric.js";

/** The posterior for one utterance. `listed` and `near` are indexed by hypothesis, and together sum to one. */
export interface PosteriorDistribution {
  /** The probability that the hypothesis is correct. */
  listed: number[];
  /** The probability that the correct program is missing and is near the hypothesis. */
  near: number[];
  missing: number;
  getAnnotatorPosterior(personIndex: number): AnnotatorPosterior;
  /** The distribution of the correct program's output on a question, given that the program is missing. */
  getMissingOutputDistribution(questionIndex: number): OutputDistribution;
  /** log p(answers). With hard labels, the log joint probability of the answers and the most probable state. */
  logEvidence: number;
}

/** With `hardLabels`, all mass goes to the most probable state, as in Viterbi EM. */
export function computePosterior(
  prior: number[],
  evidence: Evidence,
  rates: ErrorRates,
  hardLabels = false,
): PosteriorDistribution {
  const listed = computeListedProgramLikelihoods(evidence, rates);
  const missing = computeMissingProgramLikelihood(evidence, rates);
  const computeLogJoint = (logLikelihoods: number[], mass: number): number[] =>
    logLikelihoods.map((log, hypothesis) => log + Math.log(mass * getItemAtIndex(prior, hypothesis)));
  const logJoint = [
    ...computeLogJoint(listed.logLikelihoods, 1 - evidence.missingMass),
    ...computeLogJoint(missing.logLikelihoods, evidence.missingMass),
  ];
  const logEvidence = hardLabels ? findMax(logJoint) : logSumExp(logJoint);
  const bestIndex = logJoint.indexOf(logEvidence);
  const posterior = logJoint.map((log, index) =>
    hardLabels ? Number(index === bestIndex) : Math.exp(log - logEvidence),
  );
  const near = posterior.slice(prior.length);
  const nearGivenMissing = normalizeWeights(near);
  return {
    listed: posterior.slice(0, prior.length),
    near,
    missing: sumValues(near),
    getAnnotatorPosterior: listed.getAnnotatorPosterior,
    getMissingOutputDistribution: (questionIndex) => missing.getOutputDistribution(questionIndex, nearGivenMissing),
    logEvidence,
  };
}
