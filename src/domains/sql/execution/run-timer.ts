import { getCpuTimeMs } from "../../../sandbox/cpu-time.js";
import {
  beginWatchedRun,
  computeProgramId,
  endWatchedRun,
  ResourceLimitError,
} from "../../../sandbox/resource-limits.js";

export interface RunLimits {
  /** The time limit for a single run. */
  timeoutMs: number;
  /** A run whose wall-clock time exceeds this counts as slow. */
  slowThresholdMs: number;
  /** The limit on the total CPU time of slow runs. */
  slowTotalMs: number;
}

/**
 * Enforces `RunLimits` for one query. A search runs a query hundreds of times, so one that stays just under `timeoutMs`
 * on every run must be stopped too.
 */
export class RunTimer {
  readonly #ticket: number;
  #slowTotalMs = 0;
  /** Reading CPU time is more expensive than reading the clock, so it is measured only after one slow run. */
  #wasSlow = false;
  #startMs = 0;
  #cpuStartMs?: number;

  constructor(
    program: string,
    private readonly limits: RunLimits,
  ) {
    this.#ticket = computeProgramId(program);
  }

  /**
   * Calls `callback` under the watchdog. Once `slowTotalMs` is exceeded, throws a resource limit error without calling
   * it.
   */
  run<Result>(callback: () => Result): Result {
    this.#beginRun();
    try {
      return callback();
    } finally {
      this.#endRun();
    }
  }

  /** Like `run`, for an engine that works in another thread. Runs must not overlap. */
  async runAsync<Result>(callback: () => Promise<Result>): Promise<Result> {
    this.#beginRun();
    try {
      return await callback();
    } finally {
      this.#endRun();
    }
  }

  #beginRun(): void {
    if (this.#slowTotalMs > this.limits.slowTotalMs) throw new ResourceLimitError("time");
    beginWatchedRun(this.#ticket, this.limits.timeoutMs);
    this.#startMs = performance.now();
    this.#cpuStartMs = this.#wasSlow ? getCpuTimeMs() : undefined;
  }

  #endRun(): void {
    endWatchedRun();
    if (performance.now() - this.#startMs <= this.limits.slowThresholdMs) return;
    this.#wasSlow = true;
    if (this.#cpuStartMs !== undefined) this.#slowTotalMs += getCpuTimeMs() - this.#cpuStartMs;
  }
}
