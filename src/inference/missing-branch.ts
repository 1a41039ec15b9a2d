import {
  type ChoiceSet,
  computeAnswerLikelihood,
  computeDeviationProbability,
  type ErrorRates,
  type Evidence,
  type QuestionEvidence,
} from "./evidence.js";
import { addAtIndex, createZeros, getItemAtIndex, logAddExp, logSumExp } from "./numeric.js";

/** A distribution over a program's output on one question. */
export type OutputDistribution = Map<ChoiceSet, number>;

export interface MissingBranch {
  /** log p(answers | the correct program is missing, and is near this hypothesis). */
  logLikelihoods: number[];
  /** The distribution of the missing program's output. `near` is the probability that it is near each hypothesis. */
  getOutputDistribution(questionIndex: number, near: number[]): OutputDistribution;
}

function memoize<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const cache = new Map<Key, Value>();
  return (key) => {
    return cache.getOrInsertComputed(key, () => compute(key));
  };
}

/**
 * Models one question's answers under a missing program. The cached terms depend on a hypothesis only through its fit.
 */
class DeviationModel {
  /** log p(answers | output). */
  readonly #getAnswersLogLikelihood: (output: ChoiceSet) => number;
  /** log p(deviates to the choice, answers) for each choice, and the log of their total probability. */
  readonly #getDeviationLogProbabilities: (fit: ChoiceSet) => { perChoice: number[]; logTotal: number };

  constructor(
    private readonly question: QuestionEvidence,
    votes: { acceptedChoices: ChoiceSet; slipRate: number }[],
  ) {
    this.#getAnswersLogLikelihood = memoize((output) =>
      votes.reduce(
        (logProbability, { acceptedChoices, slipRate }) =>
          logProbability + Math.log(computeAnswerLikelihood(acceptedChoices, output, slipRate, question.choiceCount)),
        0,
      ),
    );
    this.#getDeviationLogProbabilities = memoize((fit) => {
      const perChoice = createZeros(question.choiceCount).map(
        (_, choice) =>
          Math.log(computeDeviationProbability(question, fit, choice)) + this.#getAnswersLogLikelihood(1 << choice),
      );
      return { perChoice, logTotal: logSumExp(perChoice) };
    });
  }

  computeLogLikelihood(hypothesis: number): number {
    const [fit, strength] = [
      getItemAtIndex(this.question.fits, hypothesis),
      getItemAtIndex(this.question.strengths, hypothesis),
    ];
    return logAddExp(
      Math.log(1 - strength) + this.#getAnswersLogLikelihood(fit),
      Math.log(strength) + this.#getDeviationLogProbabilities(fit).logTotal,
    );
  }

  computeOutputDistribution(near: number[]): OutputDistribution {
    const outputs: OutputDistribution = new Map();
    const deviatedMass: OutputDistribution = new Map();
    const addMass = (map: OutputDistribution, key: ChoiceSet, mass: number): OutputDistribution =>
      map.set(key, (map.get(key) ?? 0) + mass);
    near.forEach((mass, hypothesis) => {
      const fit = getItemAtIndex(this.question.fits, hypothesis);
      const sameOutputProbability =
        (1 - getItemAtIndex(this.question.strengths, hypothesis)) *
        Math.exp(this.#getAnswersLogLikelihood(fit) - this.computeLogLikelihood(hypothesis));
      addMass(outputs, fit, mass * sameOutputProbability);
      addMass(deviatedMass, fit, mass * Math.max(0, 1 - sameOutputProbability));
    });
    for (const [fit, mass] of deviatedMass) {
      const { perChoice, logTotal } = this.#getDeviationLogProbabilities(fit);
      for (const [choice, logProbability] of perChoice.entries())
        addMass(outputs, 1 << choice, mass * Math.exp(logProbability - logTotal));
    }
    return outputs;
  }
}

/**
 * The correct program may be an unlisted one near some hypothesis. It has one output per example, shared by all who
 * answer. Repeated answers therefore reduce annotator error, but only new examples reduce the missing mass.
 */
export function computeMissingProgramLikelihood(
  { questions, votes, misreadingPrior }: Evidence,
  rates: ErrorRates,
): MissingBranch {
  const votesByQuestion = questions.map((): { acceptedChoices: ChoiceSet; slipRate: number }[] => []);
  votes.forEach(({ questionIndex, acceptedChoices }, index) => {
    getItemAtIndex(votesByQuestion, questionIndex).push({
      acceptedChoices,
      slipRate: getItemAtIndex(rates.slips, index),
    });
  });
  const getDeviationModel = memoize(
    (questionIndex: number) =>
      new DeviationModel(getItemAtIndex(questions, questionIndex), getItemAtIndex(votesByQuestion, questionIndex)),
  );
  const logLikelihoods = createZeros(misreadingPrior.length);
  votesByQuestion.forEach((questionVotes, questionIndex) => {
    if (questionVotes.length === 0) return;
    const deviationModel = getDeviationModel(questionIndex);
    for (let hypothesis = 0; hypothesis < logLikelihoods.length; hypothesis++)
      addAtIndex(logLikelihoods, hypothesis, deviationModel.computeLogLikelihood(hypothesis));
  });
  return {
    logLikelihoods,
    getOutputDistribution: (questionIndex, near) => getDeviationModel(questionIndex).computeOutputDistribution(near),
  };
}
