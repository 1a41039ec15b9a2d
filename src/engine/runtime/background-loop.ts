import { revokeOrphanedLeases } from "../../store/leases.js";
import type { EngineContext } from "../context.js";
import type { Learner } from "../learning/learner.js";
import { resumeSourceChecks } from "../validation/source-checks.js";
import type { Worker } from "./worker.js";

/** The store is polled because other processes add work to it without notifying this one. */
const POLL_INTERVAL_MS = 250;
const RECOMPUTE_INTERVAL_MS = 2_000;

/** Starts due jobs and refits until the engine closes. */
export function startBackgroundLoop(context: EngineContext, worker: Worker, learner: Learner): void {
  const { store, stateWriter, domains, closeSignal, onError } = context;
  // After an error, such as a full disk, nothing starts until the next poll. This prevents a busy loop.
  let isPaused = false;
  const pauseOnError = (error: unknown): void => {
    isPaused = true;
    if (!closeSignal.aborted) onError(error);
  };
  const startDueJobs = (): void => {
    if (isPaused || closeSignal.aborted) return;
    try {
      for (let job = worker.startNextJob(); job; job = worker.startNextJob()) job.then(startDueJobs, pauseOnError);
    } catch (error) {
      pauseOnError(error);
    }
  };
  const pollTimer = setInterval(() => {
    isPaused = false;
    try {
      revokeOrphanedLeases(store);
      domains.startDedicatedProcesses();
      learner.refitIfDue({ refitIfOld: true })?.catch(pauseOnError);
    } catch (error) {
      pauseOnError(error);
    }
    startDueJobs();
  }, POLL_INTERVAL_MS);
  const recomputeTimer = setInterval(
    () => Promise.all([stateWriter.recomputeDeferred(), resumeSourceChecks(context)]).catch(pauseOnError),
    RECOMPUTE_INTERVAL_MS,
  );
  stateWriter.events.on("change", startDueJobs);
  closeSignal.addEventListener("abort", () => {
    clearInterval(pollTimer);
    clearInterval(recomputeTimer);
  });
  context.proposer?.preload?.().catch(onError);
  startDueJobs();
}
