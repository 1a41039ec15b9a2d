// Numbers and dates that the request names and the query does not use, in place of those that it does not name.

import { formatStringLiteral } from "../../ast/syntax.js";
import { createInsertionEdit, createReplacementEdit } from "../../ast/text-edits.js";
import { findNumberMismatches } from "../../equivalence/request-numbers.js";
import { DECISION_KINDS } from "../decision.js";
import type { EditableQuery } from "../editable-query.js";
import type { Alternative } from "./alternative.js";

const ODDS = 0.6;
const MAX_ALTERNATIVES = 6;
const MONTH_PATTERN =
  /\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b|\bmay(?= '?\d)|(?<=\b(?:in|of|for|to) )may\b/gi;
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const ISO_DATE = /\b\d{4}-\d\d-\d\d/g;
const DATE_LITERAL = /^(\d{4}-\d\d-\d\d)(.*)$/s;
const YEAR = /\b(19|20)\d\d\b/;
const NUMERAL = /[\d.]+/;

/** Returns the new text of a literal's value, or undefined to keep it. */
type LiteralChange = (value: string) => string | undefined;

/** A topic, and an edit on it. */
type Change = [string, Alternative["apply"]];

/** Returns the edit that applies `change` to every literal of a query. */
function createLiteralChangeEdit(change: LiteralChange): Alternative["apply"] {
  return (query) =>
    query.edit(
      query.literals.flatMap((node) => {
        const value = change(`${node.value}`);
        return value === undefined
          ? []
          : createReplacementEdit(
              node,
              node.type === "text" ? formatStringLiteral(query.analysis.syntax, value) : value,
            );
      }),
    );
}

function listNumberLiteralChanges({ analysis }: EditableQuery, request: string): Change[] {
  return findNumberMismatches(analysis, request.replace(ISO_DATE, "")).flatMap(({ number, constant }): Change[] => {
    if (!constant)
      return [["limit", (query) => query.edit([createInsertionEdit(query.analysis.query.end, ` LIMIT ${number}`)])]];
    if (YEAR.test(`${number}`) !== YEAR.test(`${constant.value}`)) return [];
    const used = `${constant.literal.value}`;
    return [
      [
        `number ${used}`,
        createLiteralChangeEdit((value) => (value === used ? value.replace(NUMERAL, `${number}`) : undefined)),
      ],
    ];
  });
}

function parseDate(value: string): Temporal.PlainDate | undefined {
  try {
    return Temporal.PlainDate.from(DATE_LITERAL.exec(value)?.[1] ?? "");
  } catch {
    return undefined;
  }
}

/** Moves every date of the query by the same number of months. The last day of a month stays the last. */
function createMonthShiftChange(months: number): LiteralChange {
  return (value) => {
    const date = parseDate(value);
    const shifted = date?.add({ months });
    const day = date?.day === date?.daysInMonth ? shifted?.daysInMonth : shifted?.day;
    return shifted && `${shifted.with({ day })}${DATE_LITERAL.exec(value)?.[2]}`;
  };
}

function listDateLiteralChanges(request: string, values: string[]): Change[] {
  const dates = values.flatMap((value) => parseDate(value) ?? []).sort(Temporal.PlainDate.compare);
  const [first] = dates;
  if (!first) return [];
  const requestedDates = request.match(ISO_DATE)?.flatMap((text) => parseDate(text) ?? []) ?? [];
  if (requestedDates.length > 0) {
    // An exclusive bound is one day from the date that it stands for.
    const lacks = (list: Temporal.PlainDate[]) => (date: Temporal.PlainDate) =>
      list.every((other) => Math.abs(date.until(other).days) > 1);
    return dates
      .filter(lacks(requestedDates))
      .flatMap((used) =>
        requestedDates
          .filter(lacks(dates))
          .map(
            (date): Change => [
              `date ${used}`,
              createLiteralChangeEdit((value) =>
                value.startsWith(`${used}`) ? value.replace(`${used}`, `${date}`) : undefined,
              ),
            ],
          ),
      );
  }
  const year = Number(YEAR.exec(request)?.[0] ?? first.year);
  const monthName = request.match(MONTH_PATTERN)?.[0];
  const month = monthName ? MONTHS.indexOf(monthName.slice(0, 3).toLowerCase()) + 1 : undefined;
  const isRequested = (date: Temporal.PlainDate): boolean => date.year === year && date.month === (month ?? date.month);
  // "After March" starts on the first of April, and "from March" may be written as after the last of February.
  const boundaries =
    dates.length === 1 ? [first.subtract({ days: 1 }), first.add({ days: 1 })] : [first.add({ days: 1 })];
  const lastDays = dates.slice(1).map((date) => date.subtract({ days: 1 }));
  if ([first, ...boundaries, ...lastDays].some(isRequested)) return [];
  return [
    [
      "dates",
      createLiteralChangeEdit(createMonthShiftChange(12 * (year - first.year) + (month ?? first.month) - first.month)),
    ],
  ];
}

export function findLiteralAlternatives(query: EditableQuery, request: string): Alternative[] {
  const values = query.literals.map(({ value }) => `${value}`);
  const changes = [...listNumberLiteralChanges(query, request), ...listDateLiteralChanges(request, values)].slice(
    0,
    MAX_ALTERNATIVES,
  );
  return changes.map(([topic, apply], index) => ({
    key: `${topic} ${index}`,
    kinds: ["named-literal"],
    odds: ODDS / changes.length,
    topics: [topic],
    stage: DECISION_KINDS.length,
    apply,
  }));
}
