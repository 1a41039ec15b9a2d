import type { StatusReason } from "../../store/utterances/reasons.js";
import type { Status } from "../../store/utterances/status.js";
import type { Delay } from "../../store/utterances/validation.js";
import {
  computeQuestionScore,
  computeQuestionValues,
  hasReachedQuestionCap,
  NEW_ANNOTATOR,
} from "../assignment/scoring.js";
import type { Policy } from "../policy.js";
import { decodeBitSet } from "../posterior/choices.js";
import { listIndistinguishableRivals, type PosteriorState } from "../posterior/posterior-state.js";
import type { UtteranceSnapshot } from "../state/snapshot.js";
import { findUnmetRequirement, getMissingProgramReason } from "./conditions.js";
import {
  getPendingAskStep,
  getPendingInputStep,
  getPendingInspectStep,
  getPendingSearchStep,
  getPendingValidateStep,
  isSignificantRival,
  type PendingStep,
} from "./pending-steps.js";
import { getQuorumState } from "./quorum.js";

/** An utterance's status and its next step. */
export interface StatusDecision {
  status: Status;
  reason?: StatusReason;
  pendingStep?: PendingStep;
  /** Each question's score for a new annotator. Undefined if no question should be asked. */
  scores?: number[];
  capped?: boolean;
}

function computeQuestionScores(state: PosteriorState, policy: Policy): number[] {
  return computeQuestionValues(state, getQuorumState(state, policy), policy, NEW_ANNOTATOR).map(
    (value, questionIndex) => computeQuestionScore(state, policy, questionIndex, value),
  );
}

function getStuckReason(state: PosteriorState, policy: Policy): StatusReason {
  if (state.belief.missing > 0.5) return getMissingProgramReason(state);
  if (hasReachedQuestionCap(state, policy)) return { code: "question-limit" };
  const [tag] = decodeBitSet(state.pool.traits.mustCover, getQuorumState(state, policy).uncovered);
  if (state.votes.length === 0) return { code: "no-useful-question" };
  if (tag) return { code: "missing-coverage", tag };
  const hasRival = listIndistinguishableRivals(state).some((rival) => isSignificantRival(rival, policy));
  return { code: hasRival ? "unresolvable-rival" : "no-useful-question" };
}

/** Decides for an utterance that needs more answers. It is stuck if no question can be asked or searched for. */
function planQuestions(state: PosteriorState, policy: Policy): StatusDecision {
  const scores = computeQuestionScores(state, policy);
  const hasAskableQuestion = scores.some((score) => score > 0);
  const pendingStep =
    getPendingSearchStep(state, policy) ?? (hasAskableQuestion ? undefined : getPendingAskStep(state, policy));
  if (pendingStep || hasAskableQuestion) {
    const awaitsFirstQuestion =
      state.snapshot.utterance.status === "preparing" && state.votes.length === 0 && !hasAskableQuestion;
    return { status: awaitsFirstQuestion ? "preparing" : "open", pendingStep, scores };
  }
  return {
    status: "stuck",
    reason: getStuckReason(state, policy),
    pendingStep: getPendingInspectStep(state),
    capped: hasReachedQuestionCap(state, policy),
  };
}

function evaluateStopRule(state: PosteriorState, policy: Policy, hasNewEvidence: boolean): StatusDecision {
  const { status, program, approvedBy } = state.snapshot.utterance;
  const isSameLeader = state.leader.reported.program === program;
  if (approvedBy) {
    return isSameLeader
      ? { status: "verified", pendingStep: getPendingInspectStep(state) ?? getPendingValidateStep(state) }
      : { status: "failed", reason: { code: "approved-program-failed" } };
  }
  const isVerified = status === "verified" && isSameLeader;
  const requirement = findUnmetRequirement({
    state,
    policy,
    isVerified,
    isUnchallenged: isVerified && !hasNewEvidence,
  });
  switch (requirement?.needs) {
    case undefined:
      return { status: "verified" };
    case "owner":
      return {
        status: requirement.status,
        reason: requirement.reason,
        pendingStep: requirement.step ?? getPendingInspectStep(state),
      };
    case "answers":
      return planQuestions(state, policy);
    case "step":
      return isVerified
        ? { status: "verified", pendingStep: requirement.step }
        : { status: "open", pendingStep: requirement.step, scores: computeQuestionScores(state, policy) };
  }
}

/** With `hasNewEvidence`, a verified program must meet every condition again, with no allowance for refits. */
export function decideStatus(
  snapshot: UtteranceSnapshot,
  state: PosteriorState | undefined,
  policy: Policy,
  hasNewEvidence = false,
): StatusDecision {
  const { status, reason, discarded } = snapshot.utterance;
  // Only an owner or a change to the source moves an utterance out of these states.
  if (discarded || status === "failed" || status === "stale") return { status, reason: reason ?? undefined };
  return applyStepDelay(decideActiveStatus(snapshot, state, policy, hasNewEvidence), snapshot.progress.stepDelay);
}

/** A delayed step waits for its retry. The utterance is stuck meanwhile, unless it has an outcome or a question to ask. */
function applyStepDelay(decision: StatusDecision, delay: Delay | undefined): StatusDecision {
  if (!delay || !decision.pendingStep) return decision;
  const pendingStep = delay.retryAt === undefined ? decision.pendingStep : undefined;
  const dependsOnStep = ["preparing", "open"].includes(decision.status) && !decision.scores?.some((score) => score > 0);
  return dependsOnStep
    ? { status: "stuck", reason: { code: "step-delayed", cause: delay.cause }, pendingStep }
    : { ...decision, pendingStep };
}

function decideActiveStatus(
  snapshot: UtteranceSnapshot,
  state: PosteriorState | undefined,
  policy: Policy,
  hasNewEvidence: boolean,
): StatusDecision {
  const { status } = snapshot.utterance;
  const pendingStep = getPendingInputStep(snapshot);
  if (!state || (pendingStep && status === "preparing")) return { status: "preparing", pendingStep };
  const decision = evaluateStopRule(state, policy, hasNewEvidence);
  // Pending proposals may replace the leader, so an utterance is not newly verified until they are in the pool.
  if (pendingStep && decision.status === "verified" && status !== "verified" && !snapshot.utterance.approvedBy)
    return { status: "open", pendingStep };
  return { ...decision, pendingStep: pendingStep ?? decision.pendingStep };
}
