import { getUtteranceLeaseName, revokeLease } from "../../store/leases.js";
import { deleteCandidatePool } from "../../store/utterances/pools.js";
import type { StepProgress } from "../../store/utterances/progress.js";
import { getLastBatchId } from "../../store/utterances/proposals.js";
import type { Withdrawal } from "../../store/utterances/reasons.js";
import {
  clearStepDelay,
  listUtterances,
  readUtteranceStepProgress,
  type UtteranceRecord,
  type UtteranceUpdate,
  updateUtterance,
} from "../../store/utterances/utterances.js";
import { listUtterancesCappedBelow } from "../../store/work-queue.js";
import type { EngineContext } from "../context.js";

/**
 * Applies `update` from outside the utterance's steps, and revokes its lease so that a running step's outdated result
 * is discarded. Call within a transaction.
 */
export function applyExternalUpdate({ store, stateWriter }: EngineContext, seq: number, update: UtteranceUpdate): void {
  revokeLease(store, getUtteranceLeaseName(seq));
  updateUtterance(store, seq, update);
  clearStepDelay(store, seq);
  stateWriter.recompute(seq);
}

/** Returns the update that ends the verification of `utterance` for `cause`. It is empty for any other status. */
export function buildWithdrawalUpdate({ status }: UtteranceRecord, cause: Withdrawal["cause"]): UtteranceUpdate {
  return status === "verified" ? { status: "open", withdrawal: { cause } } : {};
}

/** Deletes the pool so that the candidates are admitted again. Questions and answers are kept and replayed on them. */
export function resetCandidatePool(context: EngineContext, { seq }: UtteranceRecord, resample = false): void {
  const { hasStatedExamples, needsSamples } = readUtteranceStepProgress(context.store, seq);
  const initialProgress: StepProgress = {
    hasStatedExamples,
    needsSamples: resample || needsSamples || getLastBatchId(context.store, seq) === 0,
  };
  deleteCandidatePool(context.store, seq);
  applyExternalUpdate(context, seq, {
    status: "preparing",
    reason: null,
    program: null,
    confidence: 0,
    approvedBy: null,
    progress: initialProgress,
  });
}

/** Resumes utterances that an earlier run stopped because it had no language model or a lower `maxQuestions`. */
export function resumeBlockedUtterances(context: EngineContext): void {
  const { store, stateWriter, policy, proposer } = context;
  const cappedUtterances = listUtterancesCappedBelow(store, policy.maxQuestions);
  const failedWithoutModel = proposer
    ? listUtterances(store, { statuses: ["failed"] }).filter(({ reason }) => reason?.code === "no-model")
    : [];
  for (const seq of cappedUtterances) store.derivedTransaction(() => stateWriter.recompute(seq));
  for (const utterance of failedWithoutModel) store.derivedTransaction(() => resetCandidatePool(context, utterance));
}
