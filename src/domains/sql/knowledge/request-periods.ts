import { getAt } from "../../../collections.js";
import type { RequestToken } from "../../request-tokens.js";

/** A day, week, month, quarter or year that a request names. */
export interface Period {
  /** Its first day, its last day and the day after it, as YYYY-MM-DD. "Last 30 days" has those of both readings. */
  boundaries: string[];
  year: number;
  /** The request names no year, and does not show that it means the latest one, as in "Q3 last year" or the current month. */
  isYearUncertain?: boolean;
  /** It is counted from today, as "last month" is. */
  isRelative?: boolean;
  /** The first day on which the same words name another period. Undefined if they never do. */
  expiresOn?: string;
}

const MONTH_COUNTS = { month: 1, quarter: 3 };
const DAY_OF_MONTH = /^(0?[1-9]|[12]\d|3[01])(st|nd|rd|th)?$/;
/** A number after one of these counts rows. */
const RANKING_WORDS = ["top", "bottom", "first", "last", "best", "worst"];
/** Anywhere in a request, these can move a month to another year. */
const RELATIVE_YEAR_WORDS = ["year", "years", "yr", "fy", "ago"];
/** These do so directly before the month. */
const RELATIVE_MONTH_WORDS = ["this", "last", "next", "past", "previous", "prior", "coming", "upcoming"];

const DAY_OFFSETS = new Map(Object.entries({ yesterday: -1, today: 0, tomorrow: 1 }));
const PERIOD_OFFSETS = new Map(Object.entries({ last: -1, previous: -1, prior: -1, this: 0, current: 0, next: 1 }));
const UNIT_DURATIONS = new Map<string, Temporal.DurationLikeObject>(
  Object.entries({
    day: { days: 1 },
    week: { weeks: 1 },
    month: { months: 1 },
    quarter: { months: 3 },
    year: { years: 1 },
  }),
);
const TO_DATE_UNITS = new Map(Object.entries({ wtd: "week", mtd: "month", qtd: "quarter", ytd: "year" }));

/** Returns the token that gives the day of the month at `index`, as in "June 30", "30 June" or "30th of June". */
export function findDayOfMonthToken(tokens: RequestToken[], index: number): RequestToken | undefined {
  if (tokens[index]?.kind !== "month") return undefined;
  const precedingIndex = index - (tokens[index - 1]?.text === "of" ? 2 : 1);
  const isRankingSize = RANKING_WORDS.includes(tokens[precedingIndex - 1]?.text ?? "");
  return [isRankingSize ? undefined : tokens[precedingIndex], tokens[index + 1]].find(
    (token) => token && DAY_OF_MONTH.test(token.text),
  );
}

function createDatePeriod(start: Temporal.PlainDate, duration: Temporal.DurationLikeObject): Period {
  const end = start.add(duration);
  return { boundaries: [start, end.subtract({ days: 1 }), end].map(String), year: start.year };
}

function getUnitStart(day: Temporal.PlainDate, unit: string): Temporal.PlainDate {
  if (unit === "day") return day;
  if (unit === "week") return day.subtract({ days: day.dayOfWeek - 1 });
  const monthCount = unit === "year" ? 12 : unit === "quarter" ? 3 : 1;
  return day.with({ month: day.month - ((day.month - 1) % monthCount), day: 1 });
}

/** Returns the calendar `unit` that is `offset` (-1, 0 or 1) after the one that contains `today`. */
function createCalendarPeriod(today: Temporal.PlainDate, unit: string, offset: number): Period | undefined {
  const duration = UNIT_DURATIONS.get(unit);
  if (!duration) return undefined;
  const current = getUnitStart(today, unit);
  const start = offset < 0 ? current.subtract(duration) : offset > 0 ? current.add(duration) : current;
  return { ...createDatePeriod(start, duration), isRelative: true, expiresOn: `${current.add(duration)}` };
}

/** Returns the period that the words from `index` on name relative to `today`, such as "last month" or "past 30 days". */
function findRelativePeriod(tokens: RequestToken[], index: number, today: Temporal.PlainDate): Period | undefined {
  const [word = "", second = "", third = ""] = tokens.slice(index, index + 3).map(({ text }) => text);
  const dayOffset = DAY_OFFSETS.get(word);
  if (dayOffset !== undefined) return createCalendarPeriod(today, "day", dayOffset);
  if (TO_DATE_UNITS.has(word) || (second === "to" && third === "date"))
    return createCalendarPeriod(today, TO_DATE_UNITS.get(word) ?? word, 0);
  if (["last", "past"].includes(word) && /^[1-9]\d{0,3}$/.test(second) && third === "days") {
    const days = Number(second);
    const [excluding, including] = [days, days - 1].map((count) =>
      createDatePeriod(today.subtract({ days: count }), { days }),
    ) as [Period, Period];
    const boundaries = [...excluding.boundaries, ...including.boundaries];
    return { ...excluding, boundaries, isRelative: true, expiresOn: `${today.add({ days: 1 })}` };
  }
  const offset = PERIOD_OFFSETS.get(word);
  // "The last quarter of 2024" does not move.
  return offset === undefined || third === "of" ? undefined : createCalendarPeriod(today, second, offset);
}

/**
 * Reads the request as on `day`. A month or quarter takes the next year that the request names, or else is the latest
 * that has begun. Throws a `RangeError` for a day that does not exist.
 */
export function listRequestDatePeriods(tokens: RequestToken[], day: string): Period[] {
  const today = Temporal.PlainDate.from(day);
  const hasPartOfYear = tokens.some(({ kind }) => kind === "month" || kind === "quarter");
  return tokens.flatMap((token, index) => {
    if (token.kind === "day") return createDatePeriod(Temporal.PlainDate.from(token.text), { days: 1 });
    if (token.kind === "year")
      return hasPartOfYear ? [] : createDatePeriod(new Temporal.PlainDate(token.value, 1, 1), { years: 1 });
    if (token.kind !== "month" && token.kind !== "quarter") return findRelativePeriod(tokens, index, today) ?? [];
    const months = MONTH_COUNTS[token.kind];
    const month = (token.value - 1) * months + 1;
    const yearToken = tokens.slice(index).find(({ kind }) => kind === "year");
    const year = yearToken ? Number(yearToken.text) : today.year - Number(month > today.month);
    const dayToken = findDayOfMonthToken(tokens, index);
    const start = new Temporal.PlainDate(year, month, dayToken ? Number.parseInt(dayToken.text, 10) : 1);
    const period = createDatePeriod(start, dayToken ? { days: 1 } : { months });
    const isRelative =
      tokens.some(({ text }) => RELATIVE_YEAR_WORDS.includes(text)) ||
      RELATIVE_MONTH_WORDS.includes(tokens[index - 1]?.text ?? "");
    const hasEnded = getAt(period.boundaries, 1) < `${today}`;
    if (yearToken) return period;
    const expiresOn = `${new Temporal.PlainDate(year + 1, month, 1)}`;
    return { ...period, isYearUncertain: isRelative || !hasEnded, expiresOn };
  });
}

/**
 * Whether a query for `oldPeriods` serves `newPeriods` once its dates are replaced. It may cover "March and April" with
 * one range, so periods must stay in order, and adjacent ones must stay adjacent.
 */
export function canReplacePeriods(oldPeriods: Period[], newPeriods: Period[]): boolean {
  const getOrder = (a: Period, b: Period): number =>
    Temporal.PlainDate.compare(getAt(a.boundaries, 0), getAt(b.boundaries, 0));
  const isAdjacent = (a: Period, b: Period): boolean => a.boundaries[2] === b.boundaries[0];
  const pairs = oldPeriods.map((oldPeriod, index) => [oldPeriod, getAt(newPeriods, index)] as const);
  return pairs.every(
    ([oldA, newA]) =>
      (!oldA.isYearUncertain || `${oldA.boundaries}` === `${newA.boundaries}`) &&
      pairs.every(
        ([oldB, newB]) =>
          getOrder(oldA, oldB) === getOrder(newA, newB) && (!isAdjacent(oldA, oldB) || isAdjacent(newA, newB)),
      ),
  );
}
