import type { Logger } from "pino";
import type { AdapterHost } from "../../platform.js";

/** Tracks pending tasks, and the signal or fatal error that stops the bot. */
export class Supervisor implements AdapterHost {
  /** Resolves on the first signal or fatal error. */
  readonly stopRequested: Promise<void>;
  fatalError?: Error;
  #requestStop = (): void => {};
  readonly #pendingTasks = new Set<Promise<unknown>>();

  constructor(readonly log: Logger) {
    this.stopRequested = new Promise((resolve) => {
      this.#requestStop = resolve;
    });
    // `once` restores the default handler, so that a second signal terminates the process immediately.
    process.once("SIGTERM", this.#requestStop).once("SIGINT", this.#requestStop);
    process.on("unhandledRejection", (error) => this.fail(error instanceof Error ? error : new Error(String(error))));
  }

  trackTask(task: Promise<unknown>): void {
    const tracked = task
      .catch((err) => this.log.error({ err }, "An event could not be answered"))
      .finally(() => this.#pendingTasks.delete(tracked));
    this.#pendingTasks.add(tracked);
  }

  fail(error: Error): void {
    this.fatalError ??= error;
    this.#requestStop();
  }

  async waitUntilIdle(): Promise<void> {
    while (this.#pendingTasks.size > 0) await Promise.all(this.#pendingTasks);
  }
}
