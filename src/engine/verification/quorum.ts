import { getAt, maxBy } from "../../collections.js";
import { isUndeterminedFit } from "../../inference/evidence.js";
import type { AnswerRecord } from "../../store/utterances/answers.js";
import { findRecalledCandidate } from "../knowledge/rewording-state.js";
import type { Policy } from "../policy.js";
import { findHighestPriorGroup, getVotesSinceReopen, groupVotesByPerson } from "../posterior/agreement.js";
import { UNSURE_CHOICE } from "../posterior/choices.js";
import { findStrategiesPicking } from "../posterior/click-patterns.js";
import {
  agreesWithGroup,
  type CandidateGroup,
  findRivalCoveringMoreWords,
  getGroupFitChoices,
  isNeutralVote,
  type PosteriorState,
} from "../posterior/posterior-state.js";

/** A less probable rival is handled by the confidence threshold alone: no question is asked only to exclude it. */
export const MIN_ACTIVE_RIVAL_PROBABILITY = 0.02;
const MAX_UNSURE_ANSWERS = 2;

/** The people who confirm the leader, and the tags that their answers have yet to cover. */
export interface QuorumState {
  rival?: CandidateGroup;
  /** People most of whose answers fit the leader, including one that excludes `rival` if there is a rival. */
  confirmingAnnotators: Set<string>;
  /** People who disagree with the leader so often that one more answer would not make them confirming annotators. */
  dissentingAnnotators: Set<string>;
  /**
   * If enough people confirm the leader but a blind strategy explains the clicks of each, their bit sets of strategies.
   * One of them must then answer a control question. Otherwise it is empty.
   */
  blindStrategiesByAnnotator: Map<string, number>;
  hasQuorum: boolean;
  /** The bit set of the domain's `mustCover` tags that no answer has confirmed. */
  uncovered: number;
}

function findStrongestRival(state: PosteriorState): CandidateGroup | undefined {
  const [, ...rivals] = state.groups;
  if ((rivals[0]?.probability ?? 0) >= MIN_ACTIVE_RIVAL_PROBABILITY) return rivals[0];
  // However improbable, a rival that accounts for more of the request must be excluded by an answer.
  const unrefutedRivals = rivals.filter((rival) => state.votes.every((vote) => agreesWithGroup(vote, rival)));
  const coveringRival = findRivalCoveringMoreWords(state, unrefutedRivals);
  if (coveringRival) return coveringRival;
  // Otherwise use the one with the highest prior among those that an answered question distinguishes.
  const usableIndexes = state.snapshot.questions.flatMap(({ withdrawn }, questionIndex) =>
    withdrawn ? [] : [questionIndex],
  );
  const answeredIndexes = usableIndexes.filter((questionIndex) =>
    state.votes.some((vote) => vote.questionIndex === questionIndex),
  );
  return findHighestPriorGroup(
    rivals.filter((rival) => answeredIndexes.some((questionIndex) => distinguishesRival(state, rival, questionIndex))),
  );
}

export function distinguishesRival(
  { leader, evidence }: PosteriorState,
  rival: CandidateGroup | undefined,
  questionIndex: number,
): boolean {
  const leaderFit = getGroupFitChoices(leader, questionIndex);
  if (isUndeterminedFit(getAt(evidence.questions, questionIndex), leaderFit)) return false;
  return !rival || (leaderFit & ~getGroupFitChoices(rival, questionIndex)) !== 0;
}

const quorumCache = new WeakMap<PosteriorState, QuorumState>();

export function getQuorumState(state: PosteriorState, policy: Policy): QuorumState {
  return quorumCache.getOrInsertComputed(state, () => computeQuorumState(state, policy));
}

function computeQuorumState(state: PosteriorState, policy: Policy): QuorumState {
  const { leader, pool } = state;
  const rival = findStrongestRival(state);
  const confirmingAnnotators = new Set<string>();
  const dissentingAnnotators = new Set<string>();
  const blindStrategiesByAnnotator = new Map<string, number>();
  let hasExpertConfirmation = false;
  let uncovered = 2 ** pool.traits.mustCover.length - 1;
  const votes = getVotesSinceReopen(state).filter((vote) => !isNeutralVote(state, vote, leader));
  for (const personVotes of groupVotesByPerson(votes)) {
    const { person } = getAt(personVotes, 0).answer;
    const agreeingVotes = personVotes.filter((vote) => agreesWithGroup(vote, leader));
    // A majority of agreeing answers is enough. If one slip excluded a person, a small team might never reach a quorum.
    if (2 * agreeingVotes.length <= personVotes.length) {
      if (2 * agreeingVotes.length < personVotes.length) dissentingAnnotators.add(person);
      continue;
    }
    for (const { questionIndex } of agreeingVotes) uncovered &= ~getAt(leader.reported.covers, questionIndex);
    const decisiveVotes = agreeingVotes.filter((vote) => !rival || !agreesWithGroup(vote, rival));
    if (decisiveVotes.length === 0 || person === ANONYMOUS_ASKER) continue;
    confirmingAnnotators.add(person);
    if (personVotes.every(({ answer }) => answer.blindStrategies !== 0))
      blindStrategiesByAnnotator.set(person, getAt(personVotes, personVotes.length - 1).answer.blindStrategies);
    hasExpertConfirmation ||=
      decisiveVotes.some(({ answer }) => answer.expert) && agreeingVotes.length === personVotes.length;
  }
  // The people who verified the request that this one rewords stand for the others.
  const requiredPeople = leader.reported === findRecalledCandidate(pool) ? 1 : policy.people;
  const hasEnoughPeople = confirmingAnnotators.size >= requiredPeople;
  const needsControl = hasEnoughPeople && blindStrategiesByAnnotator.size === confirmingAnnotators.size;
  return {
    rival,
    confirmingAnnotators,
    dissentingAnnotators,
    uncovered,
    blindStrategiesByAnnotator: needsControl ? blindStrategiesByAnnotator : new Map(),
    hasQuorum: hasExpertConfirmation || (hasEnoughPeople && !needsControl),
  };
}

/** Whether none of `strategies` picks an option that the leader fits. */
export function isControlQuestion(state: PosteriorState, questionIndex: number, strategies: number): boolean {
  const { options } = getAt(state.snapshot.questions, questionIndex).content;
  const leaderFit = getGroupFitChoices(state.leader, questionIndex);
  return (
    distinguishesRival(state, undefined, questionIndex) &&
    options.every((option, bit) => !(leaderFit & (1 << bit) && findStrategiesPicking(options, option) & strategies))
  );
}

/** Returns the strategies for which a control question must be made. Undefined if none is needed, or one awaits its answer. */
export function findUncontrolledStrategies(state: PosteriorState, quorum: QuorumState): number | undefined {
  const { questions, answers } = state.snapshot;
  const listAnswers = (name: string): AnswerRecord[] => answers.filter(({ person }) => person === name);
  const suspects = [...quorum.blindStrategiesByAnnotator].filter(([name]) => !hasReachedUnsureLimit(listAnswers(name)));
  // The person who answered last is the likeliest to answer again.
  const suspect = maxBy(suspects, ([name]) => listAnswers(name).at(-1)?.id ?? 0);
  if (!suspect) return undefined;
  const [name, strategies] = suspect;
  const hasOpenControl = questions.some(
    ({ id, withdrawn }, questionIndex) =>
      !withdrawn &&
      !listAnswers(name).some(({ question }) => question === id) &&
      isControlQuestion(state, questionIndex, strategies),
  );
  return hasOpenControl ? undefined : strategies;
}

/** A person with `MAX_UNSURE_ANSWERS` "unsure" answers gets no more questions about the utterance. */
export function hasReachedUnsureLimit(personAnswers: AnswerRecord[]): boolean {
  return personAnswers.filter(({ choice }) => choice === UNSURE_CHOICE).length >= MAX_UNSURE_ANSWERS;
}

/**
 * Returns true if the quorum is not met, and a person who could confirm with one more answer has already answered every
 * distinguishing question, or a control question is missing.
 */
export function needsQuestionForQuorum(state: PosteriorState, quorum: QuorumState): boolean {
  const { hasQuorum, rival, confirmingAnnotators, dissentingAnnotators } = quorum;
  if (hasQuorum) return false;
  if (findUncontrolledStrategies(state, quorum) !== undefined) return true;
  const { snapshot } = state;
  const distinguishingQuestions = snapshot.questions.filter(
    ({ withdrawn }, questionIndex) => !withdrawn && distinguishesRival(state, rival, questionIndex),
  );
  const answersSinceReopen = snapshot.answers.filter(({ id }) => id > snapshot.utterance.reopenedAfterAnswer);
  const undecidedAnnotators = [...Map.groupBy(answersSinceReopen, ({ person }) => person)].filter(
    ([person, personAnswers]) =>
      person !== ANONYMOUS_ASKER &&
      !confirmingAnnotators.has(person) &&
      !dissentingAnnotators.has(person) &&
      !hasReachedUnsureLimit(personAnswers),
  );
  return undecidedAnnotators.some(([, personAnswers]) =>
    distinguishingQuestions.every(({ id }) => personAnswers.some(({ question }) => question === id)),
  );
}

/**
 * The author of answers that a request states, if its asker is unknown. It could be anybody, so it never counts towards
 * a quorum.
 */
export const ANONYMOUS_ASKER = "(the request)";
