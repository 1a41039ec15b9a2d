// Relates the fixed dates in a query to the periods that its request names.

import { getAt, unique } from "../../../collections.js";
import type { DateValidity } from "../../knowledge.js";
import { tokenizeRequest } from "../../request-tokens.js";
import type { LiteralNode } from "../ast/nodes.js";
import { createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import { quoteSqlString } from "../catalog/sql-tokenizer.js";
import type { EditableQuery } from "../decisions/editable-query.js";
import { listRequestDatePeriods, type Period } from "./request-periods.js";

/** Another time of day may be a time zone's offset, which changes with the season. */
const BOUNDARY_LITERAL = /^(\d{4}-\d\d-\d\d)((?:[ T](?:00:00(?::00)?|23:59:59(?:\.9+)?))?)$/;
/** A whole month or year, alone or as a LIKE pattern. */
const PREFIX_LITERAL = /^(\d{4}(?:-\d\d)?)(-?%|)$/;
const YEAR = /(?<!\d)(19|20)\d\d(?!\d)/;
/** A year, or one that starts a number such as 20250601, among digits, punctuation and at most three letters in a row. */
const DATE_LIKE = /^(?!.*\p{L}{4}).*?(?<!\d)((?:19|20)\d\d)(?:(?:0[1-9]|1[0-2])(?:[0-3]\d)?)?(?!\d)/u;
/** Seconds or milliseconds since 1970, from 2017 to 2039. */
const EPOCH = /^(1[5-9]|2[01])\d{8}(\d{3})?$/;
/** Any other year in a query is a sentinel, such as 1900-01-01, or a plain number. */
const PLAUSIBLE_YEAR_DISTANCE = { date: 100, number: 10 };
const SENTINEL_YEARS = [1970];
/** A date this near to the day of the request may be "today" or "this week", even if it starts a month. */
const NEAR_DAYS = 7;
/** An expired request is exported with this, and may be imported again. */
const STATED_DAY = /\(as of \d{4}-\d\d-\d\d\)/;

/** Returns `text` for `newPeriod`, or undefined unless it is a boundary of `period`, or its whole month or year. */
function moveDateLiteral(text: string, period: Period, newPeriod: Period = period): string | undefined {
  const [, date, time] = BOUNDARY_LITERAL.exec(text) ?? [];
  if (date) {
    const newDate = newPeriod.boundaries[period.boundaries.indexOf(date)];
    return newDate && `${newDate}${time}`;
  }
  const [, prefix = "", wildcard] = PREFIX_LITERAL.exec(text) ?? [];
  const findPrefix = ({ boundaries: [first = "", last = "", next = ""] }: Period): string | undefined => {
    const start = first.slice(0, prefix.length);
    const isWhole = first === `${start}-01-01`.slice(0, 10) && last.startsWith(start) && !next.startsWith(start);
    return isWhole ? start : undefined;
  };
  const newPrefix = prefix === findPrefix(period) ? findPrefix(newPeriod) : undefined;
  return newPrefix && `${newPrefix}${wildcard}`;
}

/**
 * Every date in the query must be a boundary of a period that the request names. Any other may have been computed from
 * the day on which it was asked.
 */
export function rebindDatePeriodLiterals(
  literals: LiteralNode[],
  oldPeriods: Period[],
  newPeriods: Period[],
): TextEdit[] | undefined {
  const unboundIndexes = new Set(
    oldPeriods.keys().filter((index) => {
      const [oldPeriod, newPeriod] = [getAt(oldPeriods, index), getAt(newPeriods, index)];
      // On one day, "last 30 days" and "last 9 days" differ by a number, which is bound as one.
      const isSameReading = oldPeriod.isRelative && oldPeriod.expiresOn === newPeriod.expiresOn;
      return !isSameReading && `${oldPeriod.boundaries}` !== `${newPeriod.boundaries}`;
    }),
  );
  const edits: TextEdit[] = [];
  for (const literal of literals.filter(({ value }) => YEAR.test(`${value}`))) {
    const text = `${literal.value}`;
    const newValues = oldPeriods.flatMap((period, index) => {
      const newPeriod = getAt(newPeriods, index);
      const newValue = moveDateLiteral(text, period, newPeriod);
      if (newValue) unboundIndexes.delete(index);
      return newValue ?? (text === `${period.year}` ? `${newPeriod.year}` : []);
    });
    const [newValue, ...otherValues] = unique(newValues);
    if (newValue === undefined || otherValues.length > 0) return undefined;
    edits.push(createReplacementEdit(literal, literal.type === "text" ? quoteSqlString(newValue) : newValue));
  }
  return unboundIndexes.size === 0 ? edits : undefined;
}

/** Returns the year of a literal that may have been computed from `day`. */
function findLiteralYear({ type, value }: LiteralNode, day: Temporal.PlainDate): number | undefined {
  const text = `${value}`;
  const year = EPOCH.test(text)
    ? new Date(Number(text.padEnd(13, "0"))).getUTCFullYear()
    : Number(DATE_LIKE.exec(text)?.[1]);
  const maxDistance = PLAUSIBLE_YEAR_DISTANCE[type === "text" ? "date" : "number"];
  return Math.abs(year - day.year) <= maxDistance && !SENTINEL_YEARS.includes(year) ? year : undefined;
}

/** Returns the years that a request spells, as in "2024", "FY24", "'24" or "3/1/24", in any language. */
function listStatedYears(request: string): number[] {
  return Array.from(
    request
      .replace(/(?<=\d),(?=\d{3})/g, "")
      .matchAll(/(?<!\d)(?:19|20)\d\d|(?<=['’]|fy ?|\d[/.]\d\d?[/.])\d\d(?!\d)/gi),
    ([year]) => Number(year.padStart(4, "20")),
  );
}

/** A date that no named period explains lasts for the month if it lies between two months, and otherwise for the day. */
function getUnexplainedDateExpiry(text: string, day: Temporal.PlainDate): string {
  const [, dateText] = BOUNDARY_LITERAL.exec(text) ?? [];
  const date = dateText && Temporal.PlainDate.from(dateText);
  const lastsForMonth = date
    ? [1, date.daysInMonth].includes(date.day) && Math.abs(date.since(day).days) > NEAR_DAYS
    : PREFIX_LITERAL.test(text);
  return `${lastsForMonth ? day.with({ day: 1 }).add({ months: 1 }) : day.add({ days: 1 })}`;
}

/** Returns when each literal that depends on `dayText` expires, and whether the request's periods explain them all. */
function listLiteralExpiries(
  query: EditableQuery,
  request: string,
  dayText: string,
): { expiries: string[]; isExplained: boolean } {
  const day = Temporal.PlainDate.from(dayText);
  const statedYears = listStatedYears(request);
  // The tokens of "May '25" have no year.
  const periods = listRequestDatePeriods(tokenizeRequest(request), dayText).map((period) =>
    period.isRelative || statedYears.length === 0 ? period : { ...period, expiresOn: undefined },
  );
  const relativeMonths = periods.flatMap(({ isRelative, boundaries }) =>
    isRelative ? Temporal.PlainDate.from(getAt(boundaries, 0)).month : [],
  );
  const expiries: string[] = [];
  let isExplained = true;
  for (const literal of query.literals) {
    const text = `${literal.value}`;
    const boundPeriods = periods.filter((period) => moveDateLiteral(text, period));
    expiries.push(...boundPeriods.flatMap(({ expiresOn }) => expiresOn ?? []));
    if (boundPeriods.length > 0) continue;
    const year = findLiteralYear(literal, day);
    // As in `strftime('%m', day) = '05'` for "last month". An integer 1 is more often a flag.
    const isMonthNumber = relativeMonths.includes(Number(text)) && text !== "1" && !query.analysis.facts.usesToday;
    const isToday = [-1, 0, 1].some((days) => text.startsWith(`${day.add({ days })}`));
    const mayBeStated = relativeMonths.length === 0 && !isToday;
    const isStated =
      request.includes(text) || (mayBeStated && statedYears.some((stated) => Math.abs(stated - (year ?? 0)) <= 1));
    if (isStated || (year === undefined && !isMonthNumber)) continue;
    isExplained = false;
    expiries.push(getUnexplainedDateExpiry(isMonthNumber ? `${day.year}` : text, day));
  }
  return { expiries, isExplained };
}

/**
 * Returns null if no date in `query` depends on when `request` is asked. The query is taken to have been written on the
 * first of `days` that explains all its dates, or else on the last.
 */
export function readDateValidity(query: EditableQuery, request: string, days: string[]): DateValidity | null {
  if (STATED_DAY.test(request)) return null;
  const readings = days.map((asOf) => {
    try {
      return { asOf, ...listLiteralExpiries(query, request, asOf) };
    } catch (error) {
      // The request or the query has a day that does not exist.
      if (error instanceof RangeError) return { asOf, expiries: [], isExplained: false };
      throw error;
    }
  });
  const { asOf, expiries } = readings.find(({ isExplained }) => isExplained) ?? getAt(readings, readings.length - 1);
  const [expiresOn] = expiries.toSorted();
  return expiresOn ? { asOf, expiresOn } : null;
}
