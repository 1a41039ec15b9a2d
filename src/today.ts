import { memoizeByText } from "./collections.js";
import { UserError } from "./errors.js";

/** Returns the date, as YYYY-MM-DD, on which new examples are set: `APEL_TODAY`, or else the machine's current date. */
export function getToday(): string {
  const today = process.env.APEL_TODAY?.trim();
  if (!today) return Temporal.Now.plainDateISO().toString();
  if (!isIsoDate(today))
    throw new UserError(`APEL_TODAY is "${today}"; expected a date as YYYY-MM-DD, such as 2030-01-31.`);
  return today;
}

/** `Date` accepts other formats, and turns February 30 into a day in March. */
const isIsoDate = memoizeByText((text): boolean => new Date(text).toJSON()?.slice(0, 10) === text);

export function getCurrentYear(): number {
  return Number(getToday().slice(0, 4));
}
