import { Cron } from "croner";
import type { Recurrence } from "../../store/chat/schedules.js";

/** Returns the first time of `recurrence` after `time`. Both are milliseconds since the epoch. */
export function getNextRunTime({ pattern, timeZone }: Recurrence, time: number): number {
  // Without a function, a `Cron` starts no timer.
  const nextRun = new Cron(pattern, { timezone: timeZone }).nextRun(new Date(time));
  if (!nextRun) throw new Error(`The cron pattern "${pattern}" has no time after ${time}.`);
  return nextRun.getTime();
}
