import { SourceUnavailableError, UserError } from "../../errors.js";
import { yieldToEventLoop } from "../../event-loop.js";
import { isLeaseHeld, type Lease, renewLease } from "../../store/leases.js";
import { insertQuestion } from "../../store/utterances/questions.js";
import type { Withdrawal } from "../../store/utterances/reasons.js";
import { updateUtterance, WORK_PRIORITY } from "../../store/utterances/utterances.js";
import type { EngineContext } from "../context.js";
import type { UtteranceSnapshot } from "../state/snapshot.js";
import type { DecidedEntry } from "../state/state-writer.js";
import { runInterpretStep, runSampleStep } from "../steps/model-calls.js";
import { findPoolFailure, runGatherProposalsStep } from "../steps/proposal-admission.js";
import { runInspectStep, runSearchStep } from "../steps/question-search.js";
import type { StepJob, StepResult } from "../steps/step.js";
import { runVariantGenerationStep, runWideVariantStep } from "../steps/variant-generation.js";
import { scheduleRetry } from "../validation/retries.js";
import { runValidateStep } from "../validation/validate-step.js";
import type { PendingStep } from "../verification/pending-steps.js";
import { decideStatus } from "../verification/status-decision.js";

const MAX_STEP_ATTEMPTS = 3;
/** Another process can revoke a lease, so a running step has to look. */
const LEASE_POLL_INTERVAL_MS = 250;

/** The steps whose results can count against a verified program. */
const EVIDENCE_BY_STEP: Partial<Record<PendingStep["kind"], Withdrawal>> = {
  gather: { cause: "new-candidates" },
  interpret: { cause: "explanation" },
};

function runStep(job: StepJob, step: PendingStep): Promise<StepResult> {
  switch (step.kind) {
    case "sample":
      return runSampleStep(job);
    case "gather":
      return runGatherProposalsStep(job);
    case "interpret":
      return runInterpretStep(job, step.explanation);
    case "vary":
      return runVariantGenerationStep(job, step.state, step.parents);
    case "widen":
      return runWideVariantStep(job, step.state, step.input);
    case "ask":
    case "check":
      return runSearchStep(job, step.state, step.kind);
    case "validate":
      return runValidateStep(job, step.state);
    case "inspect":
      return runInspectStep(job, step.state);
  }
}

function saveStepResult(
  { store, stateWriter }: EngineContext,
  { utterance, progress, questions }: UtteranceSnapshot,
  result: StepResult,
): void {
  const questionIds = (result.questions ?? []).map((content, offset) =>
    insertQuestion(store, utterance, questions.length + offset, content),
  );
  if (result.pool) stateWriter.replacePool(utterance.seq, result.pool);
  if (result.progress || progress.stepDelay)
    updateUtterance(store, utterance.seq, { progress: { ...progress, stepDelay: undefined, ...result.progress } });
  const failure = result.failure ?? (result.pool && findPoolFailure(result.pool));
  if (failure) updateUtterance(store, utterance.seq, { status: "failed", reason: failure });
  result.write?.(questionIds);
}

/**
 * An unavailable source delays the step. Any other `UserError` fails the utterance immediately, and any other error after
 * `MAX_STEP_ATTEMPTS` attempts.
 */
async function runStepWithRetries(
  context: EngineContext,
  step: PendingStep,
  snapshot: UtteranceSnapshot,
  lease: Lease,
): Promise<StepResult> {
  const { seq, source, work } = snapshot.utterance;
  const revocation = new AbortController();
  const signal = AbortSignal.any([context.closeSignal, revocation.signal]);
  const leasePoll = setInterval(() => {
    if (!signal.aborted && !isLeaseHeld(context.store, lease)) revocation.abort();
  }, LEASE_POLL_INTERVAL_MS).unref();
  using cleanup = new DisposableStack();
  cleanup.defer(() => clearInterval(leasePoll));
  for (let attempt = 1; ; attempt++) {
    try {
      const domain = context.domains.getDomain(source, seq, work === WORK_PRIORITY.bulk);
      return await runStep({ context, snapshot, signal, domain }, step);
    } catch (error) {
      if (signal.aborted) return {};
      if (error instanceof SourceUnavailableError)
        return { progress: { stepDelay: scheduleRetry(context, error.message, snapshot.progress.stepDelay) } };
      if (error instanceof UserError) return { failure: { code: "step-failed", message: error.message } };
      context.onError(error);
      if (attempt === MAX_STEP_ATTEMPTS) return { failure: { code: "internal-error" } };
    }
  }
}

/** Runs the utterance's steps until none is pending. Each step sees the answers that arrived during earlier steps. */
export async function runPendingSteps(context: EngineContext, seq: number, lease: Lease): Promise<void> {
  const initial = context.stateCache.getEntry(seq);
  let current: DecidedEntry | undefined = {
    ...initial,
    decision: decideStatus(initial.snapshot, initial.state, context.policy),
  };
  while (current) {
    const {
      snapshot,
      decision: { pendingStep },
    }: DecidedEntry = current;
    const result: StepResult = pendingStep ? await runStepWithRetries(context, pendingStep, snapshot, lease) : {};
    await yieldToEventLoop();
    if (context.closeSignal.aborted) return;
    current = context.store.derivedTransaction(() => {
      if (!renewLease(context.store, lease)) return undefined;
      saveStepResult(context, snapshot, result);
      const recomputed = context.stateWriter.recompute(seq, pendingStep && EVIDENCE_BY_STEP[pendingStep.kind]);
      return recomputed.decision.pendingStep ? recomputed : undefined;
    });
  }
}
