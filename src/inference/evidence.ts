/** A bit set of a question's choices. "None of these", if it is offered, is the last choice. */
export type ChoiceSet = number;

/** A question, reduced to what inference needs. Arrays are indexed by hypothesis. */
export interface QuestionEvidence {
  choiceCount: number;
  offersNone: boolean;
  /** The choices that each hypothesis may give. Never empty. */
  fits: ChoiceSet[];
  /** For each hypothesis, the probability that a missing program near it has a different output on this question. */
  strengths: number[];
}

export interface Vote {
  questionIndex: number;
  personIndex: number;
  /** The choice, and any others that the person marked as acceptable. */
  acceptedChoices: ChoiceSet;
}

/** All questions and answers of one utterance. */
export interface Evidence {
  missingMass: number;
  /** For each hypothesis, the probability that a person who misreads the request intends it. */
  misreadingPrior: number[];
  questions: QuestionEvidence[];
  votes: Vote[];
}

export interface ErrorRates {
  /** For each vote, the probability that it was a random click. */
  slips: number[];
  /** For each person, the probability that they answer consistently for a wrong interpretation of the request. */
  misreads: number[];
}

export function countBits(set: number): number {
  let count = 0;
  for (let rest = set; rest !== 0; rest &= rest - 1) count++;
  return count;
}

/**
 * Whether `fit` is that of a program whose output the question leaves open. Only such a fit holds both an option and
 * "None of these".
 */
export function isUndeterminedFit(
  { choiceCount, offersNone }: Pick<QuestionEvidence, "choiceCount" | "offersNone">,
  fit: ChoiceSet,
): boolean {
  return offersNone && fit > 1 << (choiceCount - 1);
}

/** p(answer | output). The person picks uniformly from `fit`, or with probability `slipRate` from all choices. */
export function computeAnswerLikelihood(
  acceptedChoices: ChoiceSet,
  fit: ChoiceSet,
  slipRate: number,
  choiceCount: number,
): number {
  const intersection = acceptedChoices & fit;
  return (
    slipRate / choiceCount +
    (intersection === 0
      ? 0
      : ((1 - slipRate) * countBits(intersection)) / (countBits(fit) * countBits(acceptedChoices)))
  );
}

/** An unlisted program rarely has the same output as another listed program. */
const DEVIATION_TO_NONE_PROBABILITY = 0.7;

/**
 * Returns the probability that a missing program gives `choice`, given that it deviates from a hypothesis with `fit`.
 */
export function computeDeviationProbability(
  { choiceCount, offersNone }: QuestionEvidence,
  fit: ChoiceSet,
  choice: number,
): number {
  const otherChoiceCount = choiceCount - countBits(fit);
  if (otherChoiceCount === 0) return 1 / choiceCount;
  if (fit & (1 << choice)) return 0;
  const noneIndex = choiceCount - 1;
  if (!offersNone || fit & (1 << noneIndex) || otherChoiceCount === 1) return 1 / otherChoiceCount;
  return choice === noneIndex
    ? DEVIATION_TO_NONE_PROBABILITY
    : (1 - DEVIATION_TO_NONE_PROBABILITY) / (otherChoiceCount - 1);
}
