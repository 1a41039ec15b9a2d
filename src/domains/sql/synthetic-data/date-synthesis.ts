import { getAt } from "../../../collections.js";
import { getCurrentYear, getToday } from "../../../today.js";
import type { CheckBounds } from "../profiling/check-bounds.js";
import { BIRTH_NAME_PATTERN } from "../profiling/name-heuristics.js";
import { formatDate } from "../types/date-formats.js";
import { listBirthYears } from "./number-synthesis.js";

/**
 * Some timestamps share a year, month or day, so that grouping by each affects results. Some are near midnight, so that
 * the time zone does too. Every day of the month is above 12, so it cannot be mistaken for a month.
 */
const DEFAULT_TIMESTAMPS: [yearsAgo: number, dayAndTime: string][] = [
  [1, "03-15T09:00"],
  [1, "06-20T14:00"],
  [2, "03-20T10:30"],
  [1, "03-25T16:00"],
  [2, "11-15T12:00"],
  [1, "01-20T02:00"],
  [3, "06-15T23:00"],
  [1, "03-15T15:30"],
  [1, "09-30T11:00"],
  [2, "07-25T13:00"],
  [1, "12-15T17:00"],
  [3, "10-20T20:00"],
  [2, "05-30T07:30"],
  [4, "04-15T19:00"],
  [1, "08-25T09:30"],
  [0, "02-20T21:00"],
];

const DAY_MS = 86_400_000;

export function synthesizeDates(phrase: string, format: string, { earliest, latest }: CheckBounds): string[] {
  const defaults = BIRTH_NAME_PATTERN.test(phrase) ? listBirthYears().map(createDateInYear) : listRecentDates();
  const from = earliest ? Date.parse(earliest) : -Infinity;
  const to = latest ? Date.parse(latest) : Infinity;
  const isAllowed = (date: Date): boolean => date.getTime() > from && date.getTime() < to;
  // If a CHECK excludes most of the default dates, the days just inside its bound are used instead.
  const nearBound = DEFAULT_TIMESTAMPS.map(
    (_, days) => new Date(earliest ? from + (days + 1) * DAY_MS : to - (days + 1) * DAY_MS),
  );
  const dates =
    [defaults, nearBound].map((list) => list.filter(isAllowed)).find((list) => list.length >= 4) ?? defaults;
  return dates.map((date) => formatDate(date, format));
}

/** Returns one formatted date for each of `years`. */
export function synthesizeDatesInYears(years: number[], format: string): string[] {
  return years.map((year, index) => formatDate(createDateInYear(year, index), format));
}

/** Returns the default timestamps that are before today. */
function listRecentDates(): Date[] {
  const [year, today] = [getCurrentYear(), new Date(getToday())];
  return DEFAULT_TIMESTAMPS.map(([yearsAgo], index) => createDateInYear(year - yearsAgo, index)).filter(
    (date) => date < today,
  );
}

function createDateInYear(year: number, index: number): Date {
  const [, dayAndTime] = getAt(DEFAULT_TIMESTAMPS, index % DEFAULT_TIMESTAMPS.length);
  const date = new Date(`1970-${dayAndTime}Z`);
  date.setUTCFullYear(year);
  return date;
}
