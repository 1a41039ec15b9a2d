import { setTimeout as sleep } from "node:timers/promises";
import {
  getUtteranceLeaseName,
  LEASE_DURATION_MS,
  type Lease,
  releaseLease,
  renewLease,
  revokeOrphanedLeases,
  tryAcquireLease,
} from "../../store/leases.js";
import { WORK_PRIORITY } from "../../store/utterances/utterances.js";
import { countDueUtterances, findNextDueUtterance, type UtteranceScope } from "../../store/work-queue.js";
import type { EngineContext } from "../context.js";
import { runPendingSteps } from "./step-runner.js";

/** Bulk jobs have a low limit, so that a slow model or a long import never delays an interactive follow-up. */
const MAX_CONCURRENT_JOBS = { bulk: 2, total: 12 };
const OTHER_PROCESS_POLL_MS = 50;

/** Runs the jobs for which this process acquires a lease. */
export class Worker {
  readonly #runningJobs = new Map<Lease, Promise<void>>();
  #bulkJobCount = 0;

  constructor(private readonly context: EngineContext) {}

  /**
   * Starts the highest-priority due job in `scope`. Returns undefined if there is none or the concurrency limit is
   * reached.
   */
  startNextJob(scope: UtteranceScope = {}): Promise<void> | undefined {
    const { store, closeSignal } = this.context;
    const isSingleUtterance = scope.utterance !== undefined;
    if (closeSignal.aborted || (!isSingleUtterance && this.#runningJobs.size >= MAX_CONCURRENT_JOBS.total))
      return undefined;
    const minPriority =
      isSingleUtterance || this.#bulkJobCount < MAX_CONCURRENT_JOBS.bulk
        ? WORK_PRIORITY.bulk
        : WORK_PRIORITY.interactive;
    const utterance = findNextDueUtterance(store, scope, minPriority);
    const job =
      utterance &&
      this.runWithLease(getUtteranceLeaseName(utterance.seq), (lease) =>
        runPendingSteps(this.context, utterance.seq, lease),
      );
    if (!job || utterance.work !== WORK_PRIORITY.bulk) return job;
    this.#bulkJobCount++;
    return job.finally(() => this.#bulkJobCount--);
  }

  /** Runs one job in `scope`, or waits briefly for the lease holder. Returns false if no work is pending. */
  async runOrAwaitJob(scope: UtteranceScope): Promise<boolean> {
    const { store, closeSignal } = this.context;
    if (closeSignal.aborted || countDueUtterances(store, scope, 1) === 0) return false;
    await (this.startNextJob(scope) ?? this.#waitForProgress());
    return true;
  }

  /** Runs `task` while holding and renewing the lease `name`. Returns undefined if the lease is already held. */
  runWithLease(name: string, task: (lease: Lease) => Promise<void>): Promise<void> | undefined {
    const { store, onError } = this.context;
    const lease = store.derivedTransaction(() => tryAcquireLease(store, name));
    if (!lease) return undefined;
    const updateLease = (action: typeof releaseLease): void => {
      try {
        store.derivedTransaction(() => action(store, lease));
      } catch (error) {
        // The lease expires on its own in this case.
        onError(error);
      }
    };
    const renewalTimer = setInterval(() => updateLease(renewLease), LEASE_DURATION_MS / 3).unref();
    const job = task(lease).finally(() => {
      clearInterval(renewalTimer);
      updateLease(releaseLease);
      this.#runningJobs.delete(lease);
    });
    this.#runningJobs.set(
      lease,
      job.catch(() => {}),
    );
    return job;
  }

  async #waitForProgress(): Promise<void> {
    if (this.#runningJobs.size === 0) revokeOrphanedLeases(this.context.store);
    await Promise.race([...this.#runningJobs.values(), sleep(OTHER_PROCESS_POLL_MS)]);
  }

  async waitUntilIdle(): Promise<void> {
    await Promise.all(this.#runningJobs.values());
  }
}
