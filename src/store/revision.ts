import { randomInt } from "node:crypto";

/** Returns a row version for cache validation. It is random because a counter would repeat after a rollback. */
export function generateRowRevision(): number {
  return randomInt(1, 2 ** 47);
}
