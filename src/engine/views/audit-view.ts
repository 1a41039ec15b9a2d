import { findAuditedProgram } from "../../store/utterances/proposals.js";
import type { EngineContext } from "../context.js";
import { findRefutingQuestion, getAgreedChoices } from "../posterior/agreement.js";
import {
  type CandidateGroup,
  findUnreportedAuditedCandidate,
  type PosteriorState,
} from "../posterior/posterior-state.js";
import { findCurrentInspection } from "../verification/step-inputs.js";
import type { UtteranceView } from "../views.js";

/** Returns the verdict on the program that was submitted for audit, or undefined if there is none. */
export function buildAuditView(
  { store }: EngineContext,
  state: PosteriorState,
  findRefutingQuestionId: (group: CandidateGroup) => string | undefined,
): UtteranceView["audit"] {
  const { snapshot, groups, leader } = state;
  const { utterance } = snapshot;
  const program = findAuditedProgram(store, utterance.seq);
  if (program === undefined) return undefined;
  const group = groups.find(({ members }) => members.some(({ candidate }) => candidate.audited));
  // A withdrawn example can no longer be shown, but its answers still count.
  const agreedSets = snapshot.questions.map((_, questionIndex) => getAgreedChoices(state, questionIndex));
  const isRuledOut = group && findRefutingQuestion(group, agreedSets) !== undefined;
  // An audited program that is in no group failed to run.
  if (!group || (isRuledOut && (utterance.status === "verified" || utterance.status === "stuck")))
    return { program, verdict: "refuted", question: group && findRefutingQuestionId(group) };

  const inspection = findCurrentInspection(state);
  const unreportedAudit = findUnreportedAuditedCandidate(state);
  if (utterance.status !== "verified" || (unreportedAudit && !inspection)) return { program, verdict: "undecided" };
  if (group === leader && !(unreportedAudit && (unreportedAudit.mergedFrom || inspection?.auditDiffers)))
    return { program, verdict: "confirmed" };
  // An approved utterance gets no more questions, so the owner's program is the reference.
  return { program, verdict: utterance.approvedBy ? "refuted" : "undecided" };
}
