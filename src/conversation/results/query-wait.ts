import { setTimeout as sleep } from "node:timers/promises";

/** How long a private card waits for a result that is not its main content. It cannot be updated later. */
const MAX_WAIT_MS = 5_000;

/** Returns the value of `query`, or undefined if it takes longer than `timeoutMs`. The query is not canceled. */
export function waitForQuery<Value>(
  query: Promise<Value>,
  timeoutMs: number = MAX_WAIT_MS,
): Promise<Value | undefined> {
  return Promise.race([query, sleep(timeoutMs, undefined, { ref: false })]);
}
