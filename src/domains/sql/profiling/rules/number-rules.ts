// Infers the range of a number, and totals of other columns.

import { getAt, sumBy } from "../../../../collections.js";
import type { DataRule } from "../../catalog/definition.js";
import { type DraftColumn, isNonEmptyCell } from "../draft-table.js";
import { toNamePhrase } from "../name-heuristics.js";

/** The rounding error that a total may have. */
export const SUM_TOLERANCE = 0.011;
const MIN_ROWS_FOR_SIGN = 5;
const MIN_ROWS_FOR_RANGE = 20;
/** The number of combinations of signs is 3 to this power. */
const MAX_SUM_COLUMNS = 8;

const UNSIGNED_NAME = /\b(price|cost|fee|salary|count|age|weight|height|duration|distance|seat|capacity|rating)\b/;
const SIGNED_NAME = /\b(change|delta|diff|difference|adjustment|variance|net)\b/;

/** Conventional ranges, narrowest first. No other bound is inferred, because it would be a stored value. */
const RANGES_BY_NAME: [RegExp, { min: number; max?: number }[]][] = [
  [/\b(rating|star|score|csat|nps)$/, [5, 10, 100].flatMap((max) => [1, 0].map((min) => ({ min, max })))],
  [
    /\b(rate|ratio|share|fraction|probability|discount|percent|percentage|pct)$/,
    [1, 100].map((max) => ({ min: 0, max })),
  ],
  [/\b(quantity|qty|seat)$/, [{ min: 1 }]],
];

function isNumberColumn({ holds, storedAs, years }: DraftColumn): boolean {
  return holds === "number" && storedAs === "number" && !years;
}

export function inferRangeRules(columns: DraftColumn[]): DataRule[] {
  return columns.filter(isNumberColumn).flatMap((column): DataRule[] => {
    const [phrase, numbers] = [toNamePhrase(column.name), column.cells.filter(isNonEmptyCell).map(Number)];
    const isUnsignedName = UNSIGNED_NAME.test(phrase) && !SIGNED_NAME.test(phrase);
    const namedRanges = RANGES_BY_NAME.find(([pattern]) => pattern.test(phrase))?.[1] ?? [];
    const range = [
      ...(numbers.length >= MIN_ROWS_FOR_RANGE ? namedRanges : []),
      ...(numbers.length >= MIN_ROWS_FOR_SIGN || isUnsignedName ? [{ min: 0, max: undefined }] : []),
    ].find(({ min, max = Infinity }) => numbers.every((number) => number >= min && number <= max));
    return range ? [{ kind: "range", column: column.name, min: range.min, ...(range.max && { max: range.max }) }] : [];
  });
}

/** Infers at most one linear relation with coefficients of 1 and -1, and solves it for the largest column. */
export function inferSumRule(allColumns: DraftColumn[]): DataRule[] {
  const columns = allColumns
    .filter((column) => isNumberColumn(column) && !column.hasNulls && column.cells.some(Number))
    .slice(0, MAX_SUM_COLUMNS);
  if (columns.length < 3 || getAt(columns, 0).cells.length < MIN_ROWS_FOR_RANGE) return [];
  const numbers = columns.map(({ cells }) => cells.map(Number));
  for (let combination = 1; combination < 3 ** columns.length; combination++) {
    const signs = columns.map((_, index) => getAt([0, 1, -1], Math.floor(combination / 3 ** index) % 3));
    const isBalanced = getAt(numbers, 0).every(
      (_, row) => Math.abs(sumBy(signs, (sign, index) => sign * getAt(getAt(numbers, index), row))) <= SUM_TOLERANCE,
    );
    if (!isBalanced || signs.filter(Boolean).length < 3) continue;
    const [totalIndex = 0] = [...signs.keys()]
      .filter((index) => signs[index])
      .sort((a, b) => sumBy(getAt(numbers, b), Math.abs) - sumBy(getAt(numbers, a), Math.abs));
    const listNames = (sign: number): string[] =>
      columns.filter((_, index) => index !== totalIndex && signs[index] === sign).map(({ name }) => name);
    const totalSign = getAt(signs, totalIndex);
    const [added, subtracted] = [listNames(-totalSign), listNames(totalSign)];
    return added.length > 0 ? [{ kind: "sum", total: getAt(columns, totalIndex).name, added, subtracted }] : [];
  }
  return [];
}
