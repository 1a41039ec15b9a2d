import type { AssumptionCheck, AssumptionReport } from "../../domains/assumptions.js";
import type { Domain } from "../../domains/domain.js";
import { getErrorMessage } from "../../errors.js";
import { clearStepDelay, readUtteranceStepProgress, updateUtterance } from "../../store/utterances/utterances.js";
import { type Delay, listDelayedUtterances } from "../../store/utterances/validation.js";
import type { EngineContext } from "../context.js";

/** Each query gets longer after each failed attempt, in case it failed by timing out. */
const QUERY_TIMEOUT_MS = { first: 20_000, increment: 10_000, max: 50_000 };
const RETRY_DELAY_MS = { first: 30_000, max: 30 * 60_000 };
/** How often a running engine looks for retries that are due. */
const RETRY_POLL_INTERVAL_MS = 15_000;

/** Checks assumptions after `attemptCount` failed attempts. If the whole call fails, every result is unavailable. */
export async function checkAssumptions(
  { closeSignal }: EngineContext,
  domain: Domain,
  checks: AssumptionCheck[],
  attemptCount = 0,
): Promise<AssumptionReport> {
  if (checks.every(({ assumptions }) => assumptions.length === 0))
    return { results: checks.map(() => ({ failures: [] })) };
  const { first, increment, max } = QUERY_TIMEOUT_MS;
  try {
    return await domain.checkAssumptions(checks, Math.min(max, first + increment * attemptCount));
  } catch (error) {
    if (closeSignal.aborted) throw error;
    return { results: checks.map(() => ({ failures: [], unavailable: getErrorMessage(error) })) };
  }
}

/** Returns the delay after `previous`, with exponential backoff, or undefined if there is no `cause`. */
export function scheduleRetry(
  { clock }: EngineContext,
  cause: string | undefined,
  previous?: Delay,
): Delay | undefined {
  if (cause === undefined) return undefined;
  const attemptCount = previous?.attemptCount ?? 0;
  const delayMs = Math.min(RETRY_DELAY_MS.max, RETRY_DELAY_MS.first * 2 ** attemptCount);
  return { cause, attemptCount: attemptCount + 1, retryAt: clock() + delayMs };
}

/** Retries every delayed validation and step now, and each one again when it is due, until the engine closes. */
export function startRetries(context: EngineContext): void {
  resumeDelayedUtterances(context, Number.MAX_SAFE_INTEGER);
  const timer = setInterval(() => {
    try {
      resumeDelayedUtterances(context, context.clock());
    } catch (error) {
      context.onError(error);
    }
  }, RETRY_POLL_INTERVAL_MS).unref();
  context.closeSignal.addEventListener("abort", () => clearInterval(timer));
}

/** Makes the delayed steps pending again where a retry is scheduled for `time` or earlier. */
function resumeDelayedUtterances({ store, stateWriter }: EngineContext, time: number): void {
  for (const seq of listDelayedUtterances(store, time)) {
    store.derivedTransaction(() => {
      const progress = readUtteranceStepProgress(store, seq);
      delete progress.lastValidation?.delay?.retryAt;
      delete progress.stepDelay?.retryAt;
      updateUtterance(store, seq, { progress });
      if (stateWriter.recompute(seq).decision.pendingStep) return;
      // Answers have made the delayed step unnecessary.
      clearStepDelay(store, seq);
      stateWriter.recompute(seq);
    });
  }
}
