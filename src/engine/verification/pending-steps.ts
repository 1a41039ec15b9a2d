import { sumBy } from "../../collections.js";
import { STORED_SPELLING_KIND } from "../../domains/domain.js";
import type { ExplanationRecord } from "../../store/utterances/explanations.js";
import type { WideningInput } from "../../store/utterances/progress.js";
import { hasReachedQuestionCap } from "../assignment/scoring.js";
import { isRewordingRejected } from "../knowledge/rewording-state.js";
import type { Policy } from "../policy.js";
import { getVotesSinceReopen } from "../posterior/agreement.js";
import { NONE_CHOICE } from "../posterior/choices.js";
import { type CandidateGroup, listIndistinguishableRivals, type PosteriorState } from "../posterior/posterior-state.js";
import type { UtteranceSnapshot } from "../state/snapshot.js";
import { findLeaderValidation, isValidationRetryDue } from "../validation/validation-state.js";
import { getQuorumState, needsQuestionForQuorum } from "./quorum.js";
import {
  countSearchAttempts,
  findCurrentInspection,
  findWideVariantEvidence,
  getSearchInput,
  hasStepRunOnInput,
} from "./step-inputs.js";

/** A background step and its arguments. `runStep` in runtime/step-runner.ts has one case for each `kind`. */
export type PendingStep =
  | { kind: "sample" }
  | { kind: "gather" }
  | { kind: "interpret"; explanation: ExplanationRecord }
  | { kind: "vary"; state: PosteriorState; parents: CandidateGroup[] }
  | { kind: "widen"; state: PosteriorState; input: WideningInput }
  | { kind: "ask" | "check" | "inspect" | "validate"; state: PosteriorState };

const MAX_INITIAL_PARENTS = 3;
const MIN_INITIAL_PARENT_PROBABILITY = 0.1;
const MIN_LATER_PARENT_PROBABILITY = 0.5;
const MAX_PARENT_EDITS = 7;
export const MAX_WIDENINGS = 4;
const GIVE_UP_MISSING_MASS = 0.98;
/** A variant fits "None of these" by matching no option, so unlikely ones can outlast any number of such answers. */
const MAX_SUCCESSIVE_NONE_QUESTIONS = 6;

/** Returns the next step that processes new input. These steps precede all others, and need no posterior. */
export function getPendingInputStep(snapshot: UtteranceSnapshot): PendingStep | undefined {
  const { progress, storedPool, lastBatchId, explanations } = snapshot;
  if (progress.needsSamples) return { kind: "sample" };
  if (
    !storedPool ||
    storedPool.pool.lastBatchId < lastBatchId ||
    storedPool.pool.hasOutdatedFits ||
    isRewordingRejected(snapshot)
  )
    return { kind: "gather" };
  const explanation = explanations.find(({ unread }) => unread);
  return explanation && { kind: "interpret", explanation };
}

export function getPendingInspectStep(state: PosteriorState): PendingStep | undefined {
  return findCurrentInspection(state) ? undefined : { kind: "inspect", state };
}

/** Returns the "validate" step if the leader has never been validated, or if a failed attempt is due to be repeated. */
export function getPendingValidateStep(state: PosteriorState): PendingStep | undefined {
  const validation = findLeaderValidation(state);
  return !validation || isValidationRetryDue(validation) ? { kind: "validate", state } : undefined;
}

/**
 * Initially selects the most probable groups. Later it selects the leader, if that has a clear lead and no variants
 * yet.
 */
function selectGroupsToVary({ groups, leader, pool }: PosteriorState): CandidateGroup[] {
  if (!pool.candidates.some(({ variantReach }) => variantReach)) {
    return groups
      .slice(0, MAX_INITIAL_PARENTS)
      .filter((group) => group === leader || group.probability >= MIN_INITIAL_PARENT_PROBABILITY);
  }
  const editCount = leader.reported.kinds.filter((kind) => kind !== STORED_SPELLING_KIND).length;
  const isEligible = leader.probability >= MIN_LATER_PARENT_PROBABILITY && editCount <= MAX_PARENT_EDITS;
  return isEligible && !leader.members.some(({ candidate }) => candidate.variantReach) ? [leader] : [];
}

function canGenerateWideVariants({ snapshot }: PosteriorState): boolean {
  return (snapshot.progress.wideningCount ?? 0) < MAX_WIDENINGS;
}

function areLastQuestionsAnsweredNone(state: PosteriorState): boolean {
  const votesByQuestion = [...Map.groupBy(getVotesSinceReopen(state), ({ questionIndex }) => questionIndex).values()];
  const lastOtherIndex = votesByQuestion.findLastIndex((votes) =>
    votes.some(({ answer }) => answer.choice !== NONE_CHOICE),
  );
  return votesByQuestion.length - 1 - lastOtherIndex >= MAX_SUCCESSIVE_NONE_QUESTIONS;
}

/** Returns true if the correct program is still missing after `MAX_WIDENINGS`, so more questions cannot help. */
export function isCorrectProgramUnreachable(state: PosteriorState): boolean {
  const { missing } = state.belief;
  // An explanation or an owner may have added it since.
  const isProposalLikely = missing < 0.5 && state.leader.reported.kinds.length === 0;
  return (
    !canGenerateWideVariants(state) &&
    (missing > GIVE_UP_MISSING_MASS || (!isProposalLikely && areLastQuestionsAnsweredNone(state)))
  );
}

/** Limits stored questions to this multiple of `maxQuestions`. Searches also store questions that are never asked. */
const STORED_QUESTION_LIMIT_FACTOR = 3;

/** A search is randomized, so one that finds no useful question is repeated before the utterance becomes stuck. */
const MAX_SEARCH_ATTEMPTS = 3;

function canSearchForQuestion(
  state: PosteriorState,
  policy: Policy,
  maxAttempts: number = MAX_SEARCH_ATTEMPTS,
): boolean {
  const { questions, utterance } = state.snapshot;
  const isAtQuestionLimit =
    utterance.reopenedAfterAnswer === 0 && questions.length >= STORED_QUESTION_LIMIT_FACTOR * policy.maxQuestions;
  return !isAtQuestionLimit && countSearchAttempts(state) < maxAttempts;
}

export function getPendingAskStep(
  state: PosteriorState,
  policy: Policy,
  maxAttempts?: number,
): PendingStep | undefined {
  return !hasReachedQuestionCap(state, policy) && canSearchForQuestion(state, policy, maxAttempts)
    ? { kind: "ask", state }
    : undefined;
}

/** Returns true if the group is too probable to ignore and contains a proposed program, not only generated variants. */
export function isSignificantRival({ members, probability }: CandidateGroup, policy: Policy): boolean {
  return probability > 1 - policy.confidence && members.some(({ candidate }) => candidate.kinds.length === 0);
}

/** A check that finds a question also counts as a search attempt. */
function hasLastCheckFoundNothing(state: PosteriorState): boolean {
  return (
    hasStepRunOnInput(state.snapshot.progress.lastCheck, getSearchInput(state)) && countSearchAttempts(state) === 0
  );
}

/**
 * Returns true if no question distinguishes a significant rival from the leader, so no answer can choose between them.
 */
export function hasUnresolvableRival(state: PosteriorState, policy: Policy): boolean {
  const [rival] = listIndistinguishableRivals(state);
  return (
    !!rival &&
    isSignificantRival(rival, policy) &&
    hasLastCheckFoundNothing(state) &&
    getQuorumState(state, policy).uncovered === 0
  );
}

/** Returns the next step that could improve the candidates or find a better question. */
export function getPendingSearchStep(state: PosteriorState, policy: Policy): PendingStep | undefined {
  const { snapshot, leader, votes } = state;
  const { progress } = snapshot;
  if (policy.variants) {
    const parents = selectGroupsToVary(state);
    if (parents.length > 0) return { kind: "vary", state, parents };
    const input = canGenerateWideVariants(state) ? findWideVariantEvidence(state) : undefined;
    if (input && !hasStepRunOnInput(progress.lastWidening, input)) return { kind: "widen", state, input };
  }
  const leaderEquivalentMass = sumBy([leader, ...listIndistinguishableRivals(state)], ({ probability }) => probability);
  const quorum = getQuorumState(state, policy);
  const { uncovered } = quorum;
  const isCoverageUnreachable = uncovered !== 0 && !canSearchForQuestion(state, policy);
  if (policy.lastCheck && leaderEquivalentMass >= policy.confidence && votes.length > 0 && !isCoverageUnreachable) {
    if (!hasStepRunOnInput(progress.lastCheck, getSearchInput(state))) return { kind: "check", state };
    if (leader.probability >= policy.confidence && uncovered === 0) {
      // Only a confirming annotator can still be missing. A small team may have nobody new, and needs a new question.
      return needsQuestionForQuorum(state, quorum) ? getPendingAskStep(state, policy) : undefined;
    }
  }
  return getPendingAskStep(state, policy, 1);
}
