import { z } from "zod";
import type { Store } from "../store.js";

/** Why the source could not be queried. Without `retryAt`, the next attempt is due. */
export const delaySchema = z.object({ cause: z.string(), attemptCount: z.number(), retryAt: z.number().optional() });
export type Delay = z.infer<typeof delaySchema>;

/** The last check of the leader's assumptions on the real data. A change to this schema changes the store's format. */
export const validationSchema = z.object({
  input: z.object({ programHash: z.number(), lastAnswerId: z.number() }),
  /** Those that held or, if `delay` is set, are still to be checked. */
  assumptions: z.array(z.object({ description: z.string(), claim: z.unknown() })),
  /** One sentence for each assumption that is false. */
  findings: z.array(z.string()),
  /** True if the first of `findings` prevents verification. */
  isBlocked: z.boolean(),
  /** Set if the real data could not be queried. */
  delay: delaySchema.optional(),
});
export type Validation = z.infer<typeof validationSchema>;

/** Returns the utterances whose delayed validation or step is scheduled for `time` or earlier. */
export function listDelayedUtterances(store: Store, time: number): number[] {
  const sql = `SELECT seq FROM utterances WHERE status IN ('open', 'stuck', 'disputed', 'verified') AND NOT discarded
    AND instr(progress, '"retryAt"')
    AND (progress ->> '$.lastValidation.delay.retryAt' <= @time OR progress ->> '$.stepDelay.retryAt' <= @time)`;
  return store.all<{ seq: number }>(sql, { time }).map(({ seq }) => seq);
}
