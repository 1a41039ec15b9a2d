import { formatWithSpecifiers, getWeek, parseWithSpecifiers } from "./date-formats.js";
import {
  createDateTime,
  formatDate,
  formatDateTime,
  formatTime,
  getSecondOfDay,
  parseDateTime,
} from "./date-parsing.js";
import { defineFunction, type RuntimeFunction, type RuntimeFunctionTable } from "./runtime-function.js";

type DateTime = Temporal.PlainDateTime;

const MONTHS_PER_UNIT: Record<string, number> = { year: 12, quarter: 3, month: 1 };
const SECONDS_PER_UNIT: Record<string, number> = { week: 604_800, day: 86_400, hour: 3_600, minute: 60, second: 1 };
export const INTERVAL_UNITS: string[] = Object.keys({ ...MONTHS_PER_UNIT, ...SECONDS_PER_UNIT });
const EPOCH = new Temporal.PlainDateTime(1970, 1, 1);
/** TO_DAYS('1970-01-01'). */
const EPOCH_DAY_NUMBER = 719_528;
const MAX_YEAR = 9999;

const defineDatePart = (getPart: (value: DateTime) => number): RuntimeFunction =>
  defineFunction("datetime -> integer", getPart);
const defineTimePart = (unitSeconds: number, modulus: number): RuntimeFunction =>
  defineFunction("time -> integer", (seconds: number) => Math.floor(Math.abs(seconds) / unitSeconds) % modulus);

export const DATE_FUNCTIONS: RuntimeFunctionTable = {
  year: defineDatePart(({ year }) => year),
  quarter: defineDatePart(({ month }) => Math.ceil(month / 3)),
  month: defineDatePart(({ month }) => month),
  "day dayofmonth": defineDatePart(({ day }) => day),
  dayofyear: defineDatePart(({ dayOfYear }) => dayOfYear),
  dayofweek: defineDatePart(({ dayOfWeek }) => (dayOfWeek % 7) + 1),
  weekday: defineDatePart(({ dayOfWeek }) => dayOfWeek - 1),
  weekofyear: defineDatePart((value) => getWeek(value, 3).week),
  to_days: defineDatePart((value) => countDays(EPOCH, value) + EPOCH_DAY_NUMBER),
  unix_timestamp: defineDatePart((value) => Math.max(0, Math.floor(countSeconds(EPOCH, value)))),
  _year_month: defineDatePart(({ year, month }) => year * 100 + month),
  hour: defineTimePart(3_600, Number.POSITIVE_INFINITY),
  minute: defineTimePart(60, 60),
  second: defineTimePart(1, 60),
  week: defineFunction("datetime integer? -> integer", (value: DateTime, mode = 0) => getWeek(value, mode).week),
  yearweek: defineFunction("datetime integer? -> integer", (value: DateTime, mode = 0) => {
    const { year, week } = getWeek(value, mode | 2);
    return year * 100 + week;
  }),
  dayname: defineFunction("datetime -> text", (value: DateTime) => formatWithSpecifiers(value, "%W")),
  monthname: defineFunction("datetime -> text", (value: DateTime) => formatWithSpecifiers(value, "%M")),
  date_format: defineFunction(
    "datetime text -> text",
    (value: DateTime, format: string) => formatWithSpecifiers(value, format) || null,
  ),
  date: defineFunction("datetime -> date", formatDate),
  timestamp: defineFunction("datetime -> datetime", formatDateTime),
  time: defineFunction("time -> time", formatTime),
  last_day: defineFunction("datetime -> date", (value: DateTime) => formatDate(value.with({ day: value.daysInMonth }))),
  makedate: defineFunction("integer integer -> date", (year: number, day: number) => {
    const start = day > 0 ? createDateTime({ year, month: 1, day: 1 }) : undefined;
    return start && addInterval(start, day - 1, "day")?.slice(0, 10);
  }),
  from_unixtime: defineFunction("number -> datetime", (seconds: number) =>
    seconds < 0 ? null : addInterval(EPOCH, seconds, "second"),
  ),
  convert_tz: defineFunction("datetime text text -> datetime", convertTimeZone),
  time_to_sec: defineFunction("time -> integer", Math.trunc),
  sec_to_time: defineFunction("number -> time", formatTime),
  datediff: defineFunction("datetime datetime -> integer", (end: DateTime, start: DateTime) => countDays(start, end)),
  timestampdiff: defineFunction("text datetime datetime -> integer", countUnits),
  period_diff: defineFunction(
    "integer integer -> integer",
    (a: number, b: number) => a - b - 88 * (Math.floor(a / 100) - Math.floor(b / 100)),
  ),
  _add_interval: defineFunction("datetime number text -> datetime", addInterval),
  // Text keeps its form: a date without a time stays one.
  _add_interval_to_text: defineFunction("text number text -> text", (text: string, amount: number, unit: string) => {
    const value = parseDateTime(text);
    return value && addInterval(value, amount, unit)?.slice(0, text.length <= 10 && !isTimeUnit(unit) ? 10 : undefined);
  }),
  _parse_with_format: defineFunction("text text -> datetime", (text: string, format: string) => {
    const value = parseWithSpecifiers(text, format);
    return value && formatDateTime(value);
  }),
  _seconds: defineFunction("time -> double", (seconds: number) => seconds),
  _seconds_between: defineFunction("datetime datetime -> double", countSeconds),
};

export function isTimeUnit(unit: string): boolean {
  return (SECONDS_PER_UNIT[unit] ?? Number.POSITIVE_INFINITY) < 86_400;
}

function addInterval(value: DateTime, amount: number, unit: string): string | undefined {
  const wholeAmount = Math.sign(amount) * Math.round(Math.abs(amount));
  const [months, seconds = 0] = [MONTHS_PER_UNIT[unit], SECONDS_PER_UNIT[unit]];
  try {
    const result = value.add(
      months
        ? { months: months * wholeAmount }
        : { microseconds: Math.round((unit === "second" ? amount : wholeAmount * seconds) * 1e6) },
    );
    return result.year >= 0 && result.year <= MAX_YEAR ? formatDateTime(result) : undefined;
  } catch {
    return undefined;
  }
}

/** An unknown zone gives NULL, and a time before 1970 is not converted. */
function convertTimeZone(value: DateTime, sourceZone: string, targetZone: string): string | undefined {
  const toZoneId = (zone: string): string => (/^system$/i.test(zone) ? "UTC" : zone.replace(/^([-+])(\d:)/, "$10$2"));
  try {
    const converted = value.toZonedDateTime(toZoneId(sourceZone)).withTimeZone(toZoneId(targetZone));
    return formatDateTime(converted.epochMilliseconds < 1000 ? value : converted.toPlainDateTime());
  } catch {
    return undefined;
  }
}

/** Counts whole units. A month is complete once its day and time have been reached. */
function countUnits(unit: string, start: DateTime, end: DateTime): number {
  const seconds = countSeconds(start, end);
  const months = MONTHS_PER_UNIT[unit];
  if (!months) return Math.trunc(seconds / (SECONDS_PER_UNIT[unit] ?? 1e-6));
  if (seconds < 0) return -countUnits(unit, end, start);
  const isShort = (end.day - start.day || getSecondOfDay(end) - getSecondOfDay(start)) < 0;
  return Math.trunc(((end.year - start.year) * 12 + end.month - start.month - Number(isShort)) / months);
}

function countDays(start: DateTime, end: DateTime): number {
  return start.toPlainDate().until(end.toPlainDate()).days;
}

function countSeconds(start: DateTime, end: DateTime): number {
  return countDays(start, end) * 86_400 + getSecondOfDay(end) - getSecondOfDay(start);
}
