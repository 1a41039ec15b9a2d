import { setImmediate } from "node:timers/promises";

let lastTurn: Promise<void> = Promise.resolve();
let urgentTask: Promise<void> | undefined;

/**
 * Await this before each unit of background work. Each caller resumes in its own turn of the event loop, so a click's
 * acknowledgement waits for at most one unit, however many are queued.
 */
export function yieldToEventLoop(): Promise<void> {
  lastTurn = lastTurn.then(async () => {
    await setImmediate();
    // Only one task is waited for, so that a stream of them cannot starve the background work.
    if (urgentTask) await urgentTask.then(() => setImmediate());
  });
  return lastTurn;
}

/** Holds back background work until `task`, which spans several turns and must not reject, has resolved. */
export async function awaitUrgentTask(task: Promise<void>): Promise<void> {
  urgentTask = task;
  await task;
  if (urgentTask === task) urgentTask = undefined;
}
