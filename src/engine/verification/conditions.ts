// The conditions for "verified". To add one, write a `VerificationCondition` and list it in `VERIFICATION_CONDITIONS`.

import { CONTRADICTS_REQUEST_SHAPE } from "../../domains/domain.js";
import type { StatusReason } from "../../store/utterances/reasons.js";
import type { Policy } from "../policy.js";
import { NONE_CHOICE } from "../posterior/choices.js";
import {
  agreesWithGroup,
  type CandidateGroup,
  inheritsEvidence,
  type PosteriorState,
} from "../posterior/posterior-state.js";
import { findLeaderValidation, getValidationInput } from "../validation/validation-state.js";
import { findDisputedRival } from "./dispute.js";
import {
  getPendingInspectStep,
  getPendingSearchStep,
  getPendingValidateStep,
  hasUnresolvableRival,
  isCorrectProgramUnreachable,
  type PendingStep,
} from "./pending-steps.js";
import { getQuorumState } from "./quorum.js";
import { hasStepRunOnInput } from "./step-inputs.js";

/**
 * Hysteresis: without new evidence against it, a verified program may have this multiple of the error probability that
 * verifying allows. Otherwise each refit would withdraw the programs that are just above the threshold.
 */
const RETENTION_ERROR_FACTOR = 3;

export interface ConditionContext {
  state: PosteriorState;
  policy: Policy;
  /** True if the leader is the program that is verified already. */
  isVerified: boolean;
  /** True if `isVerified`, and the change being evaluated is no new evidence against the leader. */
  isUnchallenged: boolean;
}

/** What must happen before the leader can be verified. */
export type Requirement =
  /** The status does not change while `step` runs. */
  | { needs: "owner"; status: "disputed" | "stuck"; reason: StatusReason; step?: PendingStep }
  | { needs: "answers" }
  /** An utterance that is verified already stays so while `step` runs. */
  | { needs: "step"; step: PendingStep };

/** Returns undefined if the condition holds. */
type VerificationCondition = (context: ConditionContext) => Requirement | undefined;

/** In order of precedence: the first condition that does not hold determines the status. */
const VERIFICATION_CONDITIONS: VerificationCondition[] = [
  requireNoDispute,
  requireReachableProgram,
  requireResolvableRivals,
  requireConfidence,
  requireQuorum,
  requireCoverage,
  requireFinishedSearches,
  requireAgreementWithRequest,
  requireValidAssumptions,
  requireInspection,
];

/** A template's answers stand for the others. The new values have yet to be checked against the data. */
const INHERITANCE_CONDITIONS: VerificationCondition[] = [requireValidAssumptions, requireInspection];

export function findUnmetRequirement(context: ConditionContext): Requirement | undefined {
  return (inheritsEvidence(context.state.pool) ? INHERITANCE_CONDITIONS : VERIFICATION_CONDITIONS)
    .values()
    .map((condition) => condition(context))
    .find((requirement) => requirement !== undefined);
}

export function getMissingProgramReason({ votes, leader }: PosteriorState): StatusReason {
  const fitsEveryAnswer = votes.every((vote) => vote.answer.choice !== NONE_CHOICE && agreesWithGroup(vote, leader));
  return { code: fitsEveryAnswer ? "far-from-proposals" : "no-fitting-candidate" };
}

function getRequiredConfidence({ policy, isUnchallenged }: ConditionContext): number {
  return isUnchallenged ? Math.max(0.5, 1 - RETENTION_ERROR_FACTOR * (1 - policy.confidence)) : policy.confidence;
}

function requireNoDispute({ state }: ConditionContext): Requirement | undefined {
  return findDisputedRival(state) && { needs: "owner", status: "disputed", reason: { code: "disputed" } };
}

function requireReachableProgram({ state }: ConditionContext): Requirement | undefined {
  return isCorrectProgramUnreachable(state)
    ? { needs: "owner", status: "stuck", reason: getMissingProgramReason(state) }
    : undefined;
}

function requireResolvableRivals(context: ConditionContext): Requirement | undefined {
  return hasUnresolvableRival(context.state, { ...context.policy, confidence: getRequiredConfidence(context) })
    ? { needs: "owner", status: "stuck", reason: { code: "unresolvable-rival" } }
    : undefined;
}

function requireConfidence(context: ConditionContext): Requirement | undefined {
  return context.state.leader.probability >= getRequiredConfidence(context) ? undefined : { needs: "answers" };
}

/** A refit can change which rival is the strongest, and so who confirms. That alone withdraws no verification. */
function requireQuorum({ state, policy, isUnchallenged }: ConditionContext): Requirement | undefined {
  return isUnchallenged || getQuorumState(state, policy).hasQuorum ? undefined : { needs: "answers" };
}

function requireCoverage({ state, policy }: ConditionContext): Requirement | undefined {
  return getQuorumState(state, policy).uncovered === 0 ? undefined : { needs: "answers" };
}

/** Variants and the last check may still produce a rival. A further ordinary question is unnecessary. */
function requireFinishedSearches({ state, policy, isVerified }: ConditionContext): Requirement | undefined {
  const step = isVerified ? undefined : getPendingSearchStep(state, policy);
  return step && step.kind !== "ask" ? { needs: "step", step } : undefined;
}

/** A verified program's assumptions are checked again when its source is refreshed, by `revalidateSource`. */
function requireValidAssumptions({ state, isVerified }: ConditionContext): Requirement | undefined {
  const validation = findLeaderValidation(state);
  const step = getPendingValidateStep(state);
  if (isVerified) return validation && step && { needs: "step", step };
  if (!validation || !hasStepRunOnInput(validation, getValidationInput(state)))
    return { needs: "step", step: { kind: "validate", state } };
  const { isBlocked, findings, delay } = validation;
  const reason: StatusReason | undefined = isBlocked
    ? { code: "assumption-failed", finding: findings[0] ?? "" }
    : delay && { code: "source-unavailable", cause: delay.cause };
  return reason && { needs: "owner", status: "stuck", reason, step };
}

/** Only answers can overrule the request's words: they must have excluded a likelier program that follows those. */
function requireAgreementWithRequest({
  state: { groups, leader, snapshot },
}: ConditionContext): Requirement | undefined {
  const contradictsRequest = ({ reported }: CandidateGroup): boolean =>
    reported.shape.includes(CONTRADICTS_REQUEST_SHAPE);
  // A reader who overlooks "read 20 as 2" rules out the request's number by mistake, so a scaled card cannot overrule it.
  const isOverruledByAnswers =
    groups.some((group) => !contradictsRequest(group) && group.prior > leader.prior) &&
    !snapshot.questions.some(({ content }) => content.altersRequest);
  return !contradictsRequest(leader) || isOverruledByAnswers
    ? undefined
    : { needs: "owner", status: "stuck", reason: { code: "contradicts-request" } };
}

function requireInspection({ state }: ConditionContext): Requirement | undefined {
  const step = getPendingInspectStep(state);
  return step && { needs: "step", step };
}
