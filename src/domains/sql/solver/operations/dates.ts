import { memoizeByText } from "../../../../collections.js";
import type { DatePart } from "../../ast/functions.js";
import { formatDate, parseDate } from "../../types/date-formats.js";
import { addMilliseconds, DAY_MS, HOUR_MS, type Operation, toDate, toNumber, toText, type Value } from "../values.js";

const MONTHS_PER_UNIT: Record<string, number> = { month: 1, quarter: 3, year: 12 };
const UNIT_MS: Record<string, number> = { second: 1000, minute: 60_000, hour: HOUR_MS, day: DAY_MS, week: 7 * DAY_MS };
const DAYS_PER_YEAR = 365.25;
const FIRST_MONDAY_MS = 4 * DAY_MS;
const UNIX_EPOCH_JULIAN_DAY = 2_440_587.5;

/** A calendar duration. The length of a month depends on the date that it is added to. */
export interface Duration {
  months: number;
  days: number;
}

/** Parses text such as `1 year 2 mons`, `-3 days` or `01:30:00`. Returns undefined if it has no known unit. */
export function parseSqlInterval(text: string): Duration | undefined {
  const units = [...Object.keys(MONTHS_PER_UNIT), ...Object.keys(UNIT_MS)];
  let duration: Duration | undefined;
  const expandedText = text.replace(/(-?)(\d+):(\d\d)(?::(\d\d))?/, "$1$2 hour $1$3 minute $10$4 second");
  for (const [, amount, name = ""] of expandedText.toLowerCase().matchAll(/([-+]?[\d.]+) *([a-z]+?)s?\b/g)) {
    const unit = units.findLast((fullName) => fullName.startsWith(name));
    if (!unit) return undefined;
    duration = {
      months: (duration?.months ?? 0) + Number(amount) * (MONTHS_PER_UNIT[unit] ?? 0),
      days: (duration?.days ?? 0) + (Number(amount) * (UNIT_MS[unit] ?? 0)) / DAY_MS,
    };
  }
  return duration;
}

export function durationToDays({ months, days }: Duration): number {
  return days + Math.round((months * DAYS_PER_YEAR) / 12);
}

export function isDateUnit(unit: string): boolean {
  return Object.hasOwn(MONTHS_PER_UNIT, unit) || Object.hasOwn(UNIT_MS, unit);
}

/** A day that the resulting month lacks becomes its last day. */
function addMonths(date: Date, months: number): Date {
  const result = new Date(date);
  result.setUTCMonth(date.getUTCMonth() + months);
  if (result.getUTCDate() !== date.getUTCDate()) result.setUTCDate(0);
  return result;
}

function addDateUnits(date: Date, unit: string, count: number): Date {
  const months = MONTHS_PER_UNIT[unit];
  return months ? addMonths(date, months * count) : addMilliseconds(date, (UNIT_MS[unit] ?? 0) * count);
}

function truncateDate(date: Date, unit: string): Date {
  const [months, unitMs = 1] = [MONTHS_PER_UNIT[unit], UNIT_MS[unit]];
  if (months) return new Date(Date.UTC(date.getUTCFullYear(), date.getUTCMonth() - (date.getUTCMonth() % months)));
  return new Date(Math.floor((+date - FIRST_MONDAY_MS) / unitMs) * unitMs + FIRST_MONDAY_MS);
}

/** Returns the first and the last half hour of the period of `date`, its start, and the half hour before it. */
function listPeriodBoundaryDates(date: Date, unit: string): Date[] {
  const start = truncateDate(date, unit);
  return [
    addMilliseconds(start, HOUR_MS / 2),
    addMilliseconds(addDateUnits(start, unit, 1), -HOUR_MS / 2),
    start,
    addMilliseconds(start, -HOUR_MS / 2),
  ];
}

/** An ISO week belongs to the year of its Thursday. */
function getIsoWeekThursday(date: Date): Date {
  return addDateUnits(truncateDate(date, "week"), "day", 3);
}

function getDayOfYear(date: Date): number {
  return Math.floor((+date - +truncateDate(date, "year")) / DAY_MS) + 1;
}

/** How to read each numeric part, the unit in which it counts, and the period whose edges are its edge cases. */
const NUMERIC_PARTS: Partial<Record<DatePart, [get: (date: Date) => number, unit: string, period: string]>> = {
  year: [(date) => date.getUTCFullYear(), "year", "year"],
  "iso-year": [(date) => getIsoWeekThursday(date).getUTCFullYear(), "year", "year"],
  quarter: [(date) => Math.floor(date.getUTCMonth() / 3) + 1, "quarter", "quarter"],
  month: [(date) => date.getUTCMonth() + 1, "month", "month"],
  "iso-week": [(date) => Math.ceil(getDayOfYear(getIsoWeekThursday(date)) / 7), "week", "year"],
  day: [(date) => date.getUTCDate(), "day", "day"],
  hour: [(date) => date.getUTCHours(), "hour", "hour"],
  minute: [(date) => date.getUTCMinutes(), "minute", "hour"],
  second: [(date) => date.getUTCSeconds(), "second", "hour"],
  epoch: [(date) => +date / 1000, "second", "day"],
  "day-of-year": [getDayOfYear, "day", "year"],
  "day-of-week": [(date) => date.getUTCDay(), "day", "week"],
  "iso-day-of-week": [(date) => date.getUTCDay() || 7, "day", "week"],
};
/** The position of each textual part in an ISO 8601 date. */
const TEXT_PARTS: Partial<Record<DatePart, [start: number, end: number, period: string]>> = {
  "year-month": [0, 7, "month"],
  "month-day": [5, 10, "day"],
  "year-month-day": [0, 10, "day"],
};

function getDatePart(date: Date, part: DatePart): Value {
  const [start, end] = TEXT_PARTS[part] ?? [];
  return NUMERIC_PARTS[part]?.[0](date) ?? date.toISOString().slice(start, end);
}

function setDatePart(date: Date, part: DatePart, value: Value): Date | null {
  const [getPart, unit = ""] = NUMERIC_PARTS[part] ?? [];
  if (getPart) return addDateUnits(date, unit, toNumber(value) - getPart(date));
  const [start, end] = TEXT_PARTS[part] ?? [];
  return toDate(date.toISOString().slice(0, start) + toText(value) + date.toISOString().slice(end));
}

/** Returns NaN for an unknown zone. */
function getZoneOffsetMs(date: Date, zone: Value | undefined): number {
  return computeZoneOffsetMs(`${+date} ${toText(zone)}`);
}

const computeZoneOffsetMs = memoizeByText((instantAndZone): number => {
  const [epochMs, ...zoneWords] = instantAndZone.split(" ");
  try {
    return (
      Temporal.Instant.fromEpochMilliseconds(Number(epochMs)).toZonedDateTimeISO(zoneWords.join(" "))
        .offsetNanoseconds / 1e6
    );
  } catch {
    return Number.NaN;
  }
});

/** `direction` is 1 from UTC to the local time of `zone`, and -1 back. */
function shiftDateByTimeZone(date: Date, zone: Value | undefined, direction: number): Date {
  const estimate = direction > 0 ? date : addMilliseconds(date, -getZoneOffsetMs(date, zone));
  return addMilliseconds(date, direction * getZoneOffsetMs(estimate, zone));
}

/** Wraps a function of a date and one constant, so that it accepts ISO 8601 text and ignores any other operand. */
function wrapWithDateCoercion<Result>(fallback: Result, compute: (date: Date, parameter: Value) => Result) {
  return (value: Value | undefined, [, parameter = null]: Value[]): Result => {
    const date = toDate(value);
    return date ? compute(date, parameter) : fallback;
  };
}

/** Creates an operation from a date and one constant to a date. */
function createDateOperation(
  evaluate: (date: Date, parameter: Value) => Date,
  invert: (result: Date, parameter: Value) => Date[],
): Operation {
  const [evaluateValue, invertValue] = [wrapWithDateCoercion<Value>(null, evaluate), wrapWithDateCoercion([], invert)];
  return {
    evaluate: (operands) => evaluateValue(operands[0], operands),
    invert: (result, index, operands) => (index === 0 ? invertValue(result, operands) : []),
  };
}

function createTimeZoneShiftOperation(direction: number): Operation {
  return createDateOperation(
    (date, zone) => shiftDateByTimeZone(date, zone, direction),
    (result, zone) => [shiftDateByTimeZone(result, zone, -direction)],
  );
}

const listTruncationEdges = (date: Date, unit: Value): Date[] => listPeriodBoundaryDates(date, toText(unit));
const listPartEdges = (date: Date, part: Value): Date[] =>
  listPeriodBoundaryDates(date, (NUMERIC_PARTS[part as DatePart] ?? TEXT_PARTS[part as DatePart])?.[2] ?? "day");

export const DATE_OPERATIONS = {
  "to-timestamp": { evaluate: ([value]) => toDate(value), invert: (result) => [toDate(result) ?? result] },
  "parse-date": {
    // `parseDate` ignores the time of day, which the format may require.
    evaluate: ([text, format]) =>
      toText(format).includes(":") === toText(text).includes(":")
        ? (parseDate(toText(text), toText(format)) ?? null)
        : null,
    invert: (result, index, [, format]) =>
      createDateResultInverter((date) => formatDate(date, toText(format)))(index === 0 ? result : null),
  },
  "add-months": createDateOperation(
    (date, months) => addMonths(date, toNumber(months)),
    (result, months) => [addMonths(result, -toNumber(months))],
  ),
  "date-truncate": {
    ...createDateOperation((date, unit) => truncateDate(date, toText(unit)), listTruncationEdges),
    listEdgeCases: wrapWithDateCoercion([], listTruncationEdges),
  },
  "date-part": {
    evaluate([value, part]) {
      const date = toDate(value);
      return date && getDatePart(date, part as DatePart);
    },
    invert(result, _, [value, part = null]) {
      const date = setDatePart(toDate(value) ?? new Date(0), part as DatePart, result);
      return date && !Number.isNaN(+date) ? [date, ...listPartEdges(date, part)] : [];
    },
    listEdgeCases: wrapWithDateCoercion([], listPartEdges),
  },
  "to-local-time": createTimeZoneShiftOperation(1),
  "from-local-time": createTimeZoneShiftOperation(-1),
  "from-epoch": {
    evaluate: ([seconds]) => new Date(1000 * toNumber(seconds)),
    invert: createDateResultInverter((date) => +date / 1000),
  },
  "julian-day": {
    evaluate: ([value]) => +(toDate(value) ?? Number.NaN) / DAY_MS + UNIX_EPOCH_JULIAN_DAY,
    invert: (result) => [new Date(60_000 * Math.round(((toNumber(result) - UNIX_EPOCH_JULIAN_DAY) * DAY_MS) / 60_000))],
  },
} satisfies Record<string, Operation>;

function createDateResultInverter(convert: (date: Date) => Value): (result: Value) => Value[] {
  return (result) => {
    const date = toDate(result);
    return date ? [convert(date)] : [];
  };
}
