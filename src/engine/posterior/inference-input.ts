import { getAt, maxBy, sumBy } from "../../collections.js";
import { DEFAULT_EFFORT, estimateAnswerSeconds } from "../../inference/effort.js";
import type { AnswerConditions } from "../../inference/error-model.js";
import type { Evidence, Vote } from "../../inference/evidence.js";
import { normalizeWeights } from "../../inference/numeric.js";
import type { RankingFeatures } from "../../inference/prior.js";
import type { AnswerRecord } from "../../store/utterances/answers.js";
import type { Candidate, CandidatePool } from "../../store/utterances/pools.js";
import type { Policy } from "../policy.js";
import type { UtteranceSnapshot } from "../state/snapshot.js";
import { encodeBitSet, listQuestionChoices, UNSURE_CHOICE } from "./choices.js";

export interface AnswerVote extends Vote {
  answer: AnswerRecord;
  /** Null for an expert's answer. */
  conditions: AnswerConditions | null;
}

/** An `UtteranceSnapshot` converted to the input types of src/inference. */
export interface InferenceInput {
  /** For each hypothesis, the indexes of its candidates in the pool. */
  members: number[][];
  evidence: Evidence;
  votes: AnswerVote[];
  people: { name: string; expert: boolean }[];
}

/** Strengths are clamped so that no example is conclusive and none is entirely uninformative. */
const STRENGTH_RANGE = { min: 0.01, max: 0.95 };

export function buildAnswerConditions(
  snapshot: UtteranceSnapshot,
  policy: Policy,
  questionIndex: number,
  person: string,
  round: number,
): AnswerConditions {
  return {
    person: policy.learnPeople ? person : undefined,
    source: snapshot.utterance.source,
    seconds: estimateAnswerSeconds(getAt(snapshot.questions, questionIndex).content.reading, DEFAULT_EFFORT),
    round,
  };
}

/**
 * Candidates with equal `getHypothesisKey` form one hypothesis. They must agree with the same votes.
 */
export function buildInferenceInput(
  snapshot: UtteranceSnapshot,
  pool: CandidatePool,
  ranking: RankingFeatures,
  policy: Policy,
  getHypothesisKey: (candidate: Candidate, votes: Vote[]) => string,
): InferenceInput {
  const choices = snapshot.questions.map(({ content }) => listQuestionChoices(content, pool.traits));

  const answers = snapshot.answers.filter(({ choice }) => choice !== UNSURE_CHOICE);
  const answersByPerson = [...Map.groupBy(answers, ({ person }) => person)];
  const votes = answersByPerson.flatMap(([name, personAnswers], personIndex) =>
    personAnswers.map((answer, round): AnswerVote => {
      const questionIndex = snapshot.questions.findIndex(({ id }) => id === answer.question);
      return {
        answer,
        questionIndex,
        personIndex,
        acceptedChoices: encodeBitSet(getAt(choices, questionIndex), [answer.choice, ...answer.alsoAccepts]),
        conditions: answer.expert ? null : buildAnswerConditions(snapshot, policy, questionIndex, name, round),
      };
    }),
  );

  const members = [
    ...Map.groupBy(pool.candidates.keys(), (candidateIndex) =>
      getHypothesisKey(getAt(pool.candidates, candidateIndex), votes),
    ).values(),
  ];
  const representatives = members.map((candidateIndexes) =>
    getAt(pool.candidates, maxBy(candidateIndexes, (candidateIndex) => getAt(ranking.basePrior, candidateIndex)) ?? 0),
  );

  // A misreading is plausible too, but correlates less with the proposal share than the correct program does, so its
  // weight uses the square root of that share.
  const misreadings = members.map((candidateIndexes) =>
    sumBy(
      candidateIndexes,
      (candidateIndex) =>
        getAt(ranking.basePrior, candidateIndex) * Math.exp(-getAt(ranking.logGroupShares, candidateIndex) / 2),
    ),
  );
  const questions = choices.map(({ length }, questionIndex) => ({
    choiceCount: length,
    offersNone: pool.traits.offersNone,
    fits: representatives.map(({ fits }) => getAt(fits, questionIndex)),
    strengths: representatives.map(({ strengths }) =>
      Math.min(STRENGTH_RANGE.max, Math.max(STRENGTH_RANGE.min, getAt(strengths, questionIndex))),
    ),
  }));
  return {
    members,
    votes,
    evidence: {
      missingMass: pool.traits.missingMass,
      misreadingPrior: normalizeWeights(misreadings),
      questions,
      votes,
    },
    people: answersByPerson.map(([name, personAnswers]) => ({
      name,
      expert: personAnswers.some(({ expert }) => expert),
    })),
  };
}
