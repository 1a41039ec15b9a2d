import { createDateTime, expandYear, padNumber } from "./date-parsing.js";

type DateTime = Temporal.PlainDateTime;

const MONTH_NAMES = "January February March April May June July August September October November December".split(" ");
const DAY_NAMES = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");
const COMPOSITE_SPECIFIERS: Record<string, string> = { "%T": "%H:%i:%s", "%r": "%h:%i:%s %p" };

const FORMATTERS: Record<string, (value: DateTime) => string | number | undefined> = {
  Y: ({ year }) => padNumber(year, 4),
  y: ({ year }) => padNumber(year % 100),
  m: ({ month }) => padNumber(month),
  c: ({ month }) => month,
  M: ({ month }) => MONTH_NAMES[month - 1],
  b: ({ month }) => MONTH_NAMES[month - 1]?.slice(0, 3),
  d: ({ day }) => padNumber(day),
  e: ({ day }) => day,
  D: ({ day }) => day + ((Math.floor(day / 10) !== 1 && ["th", "st", "nd", "rd"][day % 10]) || "th"),
  j: ({ dayOfYear }) => padNumber(dayOfYear, 3),
  W: ({ dayOfWeek }) => DAY_NAMES[dayOfWeek - 1],
  a: ({ dayOfWeek }) => DAY_NAMES[dayOfWeek - 1]?.slice(0, 3),
  w: ({ dayOfWeek }) => dayOfWeek % 7,
  U: (value) => padNumber(getWeek(value, 0).week),
  u: (value) => padNumber(getWeek(value, 1).week),
  V: (value) => padNumber(getWeek(value, 2).week),
  v: (value) => padNumber(getWeek(value, 3).week),
  X: (value) => padNumber(getWeek(value, 2).year, 4),
  x: (value) => padNumber(getWeek(value, 3).year, 4),
  H: ({ hour }) => padNumber(hour),
  k: ({ hour }) => hour,
  h: ({ hour }) => padNumber(hour % 12 || 12),
  I: ({ hour }) => padNumber(hour % 12 || 12),
  l: ({ hour }) => hour % 12 || 12,
  p: ({ hour }) => (hour < 12 ? "AM" : "PM"),
  i: ({ minute }) => padNumber(minute),
  s: ({ second }) => padNumber(second),
  S: ({ second }) => padNumber(second),
  f: ({ millisecond, microsecond }) => padNumber(millisecond * 1000 + microsecond, 6),
};

/** Implements DATE_FORMAT. */
export function formatWithSpecifiers(value: DateTime, format: string): string {
  return expandSpecifiers(format).replace(/%(.)/g, (_, letter: string) => `${FORMATTERS[letter]?.(value) ?? letter}`);
}

/** Numbers a week in one of the eight modes of WEEK. */
export function getWeek(value: DateTime, mode: number): { year: number; week: number } {
  const [startsOnMonday, crossesYears] = [mode & 1, mode & 2];
  // Week 1 is the first with its first day in the year, or else the first with four days in it.
  const needsFourDays = Boolean(mode & 4) !== Boolean(startsOnMonday);
  const dayIndex = startsOnMonday ? value.dayOfWeek - 1 : value.dayOfWeek % 7;
  const offsetDays = (needsFourDays ? 3 : 0) - dayIndex;
  const { year, dayOfYear } = value.add({ days: offsetDays });
  return crossesYears
    ? { year, week: Math.ceil(dayOfYear / 7) }
    : { year: value.year, week: Math.ceil((value.dayOfYear + offsetDays) / 7) + 0 };
}

/** Returns which parts a format of STR_TO_DATE reads, or undefined if it has a specifier that is not implemented. */
export function classifyParsingFormat(format: string): "date" | "time" | "datetime" | undefined {
  const letters = [...expandSpecifiers(format).matchAll(/%(.)/g)].map(([, letter]) => letter).join("");
  if (/[^YymcMbdeHkhIlpisSf%]/.test(letters)) return undefined;
  return !/[YymcMbde]/.test(letters) ? "time" : /[HkhIlisSf]/.test(letters) ? "datetime" : "date";
}

/** Implements STR_TO_DATE. A format that reads only a time gives it on 1 January 2000. */
export function parseWithSpecifiers(text: string, format: string): DateTime | undefined {
  const day = classifyParsingFormat(format) === "time" ? 1 : 0;
  const fields = { year: day * 2000, month: day, day, hour: 0, minute: 0, second: 0 };
  let [rest, microsecond] = [text, 0];
  const readText = (pattern: RegExp): string | undefined => {
    const match = pattern.exec(rest)?.[0];
    rest = rest.slice(match?.length);
    return match;
  };
  for (const [element, letter = ""] of expandSpecifiers(format).matchAll(/%([^%])|%?\S/g)) {
    rest = rest.trimStart();
    if (rest === "") break;
    const pattern = "Mbp".includes(letter) ? /^[a-z]+/i : { Y: /^\d{1,4}/, f: /^\d{1,6}/ }[letter];
    const part = readText(letter ? (pattern ?? /^\d\d?/) : new RegExp(`^${RegExp.escape(element.slice(-1))}`));
    if (part === undefined) return undefined;
    if (letter === "") continue;
    if ("Yy".includes(letter)) fields.year = expandYear(part);
    else if ("mc".includes(letter)) fields.month = Number(part);
    else if ("Mb".includes(letter))
      fields.month =
        1 +
        MONTH_NAMES.findIndex(
          (name) => name.slice(0, letter === "b" ? 3 : undefined).toLowerCase() === part.toLowerCase(),
        );
    else if ("de".includes(letter)) fields.day = Number(part);
    else if ("Hk".includes(letter)) fields.hour = Number(part);
    else if ("hIl".includes(letter)) fields.hour = Number(part) % 12;
    else if (letter === "p") fields.hour += part.toUpperCase() === "PM" ? 12 : 0;
    else if (letter === "i") fields.minute = Number(part);
    else if (letter === "f") microsecond = Number(part.padEnd(6, "0"));
    else fields.second = Number(part);
  }
  return createDateTime(fields, microsecond);
}

function expandSpecifiers(format: string): string {
  return format.replace(/%./g, (specifier) => COMPOSITE_SPECIFIERS[specifier] ?? specifier);
}
