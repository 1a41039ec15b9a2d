import { getAt, maxBy, sumBy } from "../../collections.js";
import { type ChoiceSet, computeAnswerLikelihood } from "../../inference/evidence.js";
import type { AnswerVote } from "./inference-input.js";
import {
  agreesWithGroup,
  type CandidateGroup,
  getGroupFitChoices,
  isNeutralVote,
  type PosteriorState,
} from "./posterior-state.js";

/** Returns the choices that the question's votes favor, weighted by voter reliability. Empty if it has no votes. */
export function getFavoredChoices({ votes, rates, evidence }: PosteriorState, questionIndex: number): ChoiceSet {
  const { choiceCount } = getAt(evidence.questions, questionIndex);
  if (!votes.some((vote) => vote.questionIndex === questionIndex)) return 0;
  const logLikelihoods = Array.from({ length: choiceCount }, (_, choice) =>
    sumBy(votes, (vote, voteIndex) =>
      vote.questionIndex === questionIndex
        ? Math.log(
            computeAnswerLikelihood(vote.acceptedChoices, 1 << choice, getAt(rates.slips, voteIndex), choiceCount),
          )
        : 0,
    ),
  );
  const maxLogLikelihood = Math.max(...logLikelihoods);
  return logLikelihoods.reduce(
    (set, logLikelihood, choice) => (logLikelihood > maxLogLikelihood - Math.LN2 ? set | (1 << choice) : set),
    0,
  );
}

const agreedChoicesCache = new WeakMap<PosteriorState, ChoiceSet[]>();

/**
 * Returns the choices that somebody selected on the question and whose probability, given all evidence, exceeds 0.5.
 */
export function getAgreedChoices(state: PosteriorState, questionIndex: number): ChoiceSet {
  const sets = agreedChoicesCache.getOrInsertComputed(state, () =>
    state.snapshot.questions.map((_, index) => computeAgreedChoices(state, index)),
  );
  return getAt(sets, questionIndex);
}

function computeAgreedChoices(state: PosteriorState, questionIndex: number): ChoiceSet {
  const { votes, groups, belief, snapshot, leader } = state;
  const questionVotes = votes.filter((vote) => vote.questionIndex === questionIndex);
  if (questionVotes.length === 0) return 0;
  const missingOutputs = [...belief.getMissingOutputDistribution(questionIndex)];
  const isLikelyCorrect = (set: ChoiceSet): boolean =>
    snapshot.utterance.approvedBy
      ? (set & getGroupFitChoices(leader, questionIndex)) !== 0
      : sumBy(groups, (group) => (set & getGroupFitChoices(group, questionIndex) ? group.probability : 0)) +
          sumBy(missingOutputs, ([output, mass]) => (set & output ? mass * belief.missing : 0)) >
        0.5;
  return [...new Set(questionVotes.map(({ acceptedChoices }) => acceptedChoices))]
    .filter(isLikelyCorrect)
    .reduce((union, set) => union | set, 0);
}

export function groupVotesByPerson(votes: AnswerVote[]): AnswerVote[][] {
  return [...Map.groupBy(votes, ({ personIndex: person }) => person).values()];
}

/** Returns the votes cast since an owner last reopened the utterance. Only these can verify or dispute it. */
export function getVotesSinceReopen({ votes, snapshot }: PosteriorState): AnswerVote[] {
  return votes.filter(({ answer }) => answer.id > snapshot.utterance.reopenedAfterAnswer);
}

/** Returns the people all of whose votes agree with `group`, unless none of their cards could judge it. */
export function listSupportingAnnotators(
  state: PosteriorState,
  votesByPerson: AnswerVote[][],
  group: CandidateGroup,
): string[] {
  return votesByPerson
    .filter((personVotes) => personVotes.every((vote) => agreesWithGroup(vote, group)))
    .filter((personVotes) => !personVotes.every((vote) => isNeutralVote(state, vote, group)))
    .map((personVotes) => getAt(personVotes, 0).answer.person);
}

/** Returns the index of the first question that has agreed choices and on which `group` fits none of them. */
export function findRefutingQuestion(group: CandidateGroup, agreedSets: ChoiceSet[]): number | undefined {
  const questionIndex = agreedSets.findIndex(
    (set, index) => set !== 0 && (set & getGroupFitChoices(group, index)) === 0,
  );
  return questionIndex < 0 ? undefined : questionIndex;
}

export function findHighestPriorGroup(groups: CandidateGroup[]): CandidateGroup | undefined {
  return maxBy(groups, ({ prior }) => prior);
}
