import { addMilliseconds, DAY_MS, HOUR_MS, type Operation, toDate, toNumber, toText, type Value } from "../values.js";
import { durationToDays, parseSqlInterval } from "./dates.js";

const TIME_TEXT = /^\d\d:\d\d(:\d\d)?$/;
const NEARBY_OFFSETS_MS = [0, HOUR_MS / 2, -HOUR_MS / 2];

/** Returns the milliseconds since midnight of a timestamp or a time. */
function getTimeOfDayMs(value: Value | undefined): number {
  return +(toDate(TIME_TEXT.test(toText(value)) ? `1970-01-01 ${value}` : value) ?? Number.NaN) % DAY_MS;
}

/** `milliseconds` may exceed a day. */
function formatClockTime(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  return [seconds / 3600, (seconds / 60) % 60, seconds % 60]
    .map((part) => String(Math.floor(part)).padStart(2, "0"))
    .join(":");
}

function formatInterval(milliseconds: number): string {
  return milliseconds > 0 && milliseconds % DAY_MS === 0
    ? `${milliseconds / DAY_MS} days`
    : formatClockTime(milliseconds);
}

export const TIME_OPERATIONS = {
  "time-of-day": {
    evaluate([value]) {
      const milliseconds = getTimeOfDayMs(value);
      return milliseconds >= 0 ? formatClockTime(milliseconds) : null;
    },
    invert(result, _, [value]) {
      const date = toDate(value);
      return NEARBY_OFFSETS_MS.map((offset) => getTimeOfDayMs(result) + offset)
        .filter((milliseconds) => milliseconds >= 0 && milliseconds < DAY_MS)
        .map((milliseconds) =>
          date ? addMilliseconds(date, milliseconds - getTimeOfDayMs(date)) : formatClockTime(milliseconds),
        );
    },
  },
  /** Of a cell that holds an interval. */
  "interval-days": {
    evaluate([text]) {
      const duration = parseSqlInterval(toText(text));
      return duration ? durationToDays(duration) : null;
    },
    invert: (days) =>
      [1, 2, 0.5]
        .map((factor) => Math.round(factor * toNumber(days) * DAY_MS))
        .flatMap((milliseconds) => (milliseconds >= 0 ? formatInterval(milliseconds) : [])),
  },
} satisfies Record<string, Operation>;
