import { setImmediate } from "node:timers/promises";
import { awaitUrgentTask } from "../../event-loop.js";
import type { Store } from "../store.js";

/** A larger batch would delay the acknowledgement of its first task. */
const MAX_BATCH_SIZE = 16;

interface QueuedTask<Result> extends PromiseWithResolvers<Result> {
  run(): Result;
}

/** Runs the tasks that arrive together in one transaction. They share one fsync, which does not block the event loop. */
export class GroupCommitter<Result> {
  readonly #queue: QueuedTask<Result>[] = [];
  #isDraining = false;

  constructor(private readonly store: Store) {}

  /**
   * Resolves once the writes of `run` are on disk. `run` must make its own transactions, and be safe to repeat: if its
   * batch fails, it runs again alone.
   */
  enqueue(run: () => Result): Promise<Result> {
    const task = { run, ...Promise.withResolvers<Result>() };
    this.#queue.push(task);
    if (!this.#isDraining) void this.#drainQueue();
    return task.promise;
  }

  async #drainQueue(): Promise<void> {
    this.#isDraining = true;
    while (this.#queue.length > 0)
      await awaitUrgentTask(setImmediate().then(() => this.#runBatch(this.#queue.splice(0, MAX_BATCH_SIZE))));
    this.#isDraining = false;
  }

  async #runBatch(batch: QueuedTask<Result>[]): Promise<void> {
    let completed: { task: QueuedTask<Result>; result: Result }[];
    try {
      completed = this.store.derivedTransaction(() => batch.map((task) => ({ task, result: task.run() })));
    } catch {
      // Alone, each task reports its own error.
      for (const { run, resolve } of batch) resolve(Promise.try(run));
      return;
    }
    const synced = this.store.syncToDisk();
    for (const { task, result } of completed) task.resolve(synced.then(() => result));
    await Promise.allSettled([synced]);
  }
}
