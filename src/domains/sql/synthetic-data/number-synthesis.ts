import { unique } from "../../../collections.js";
import { getCurrentYear } from "../../../today.js";
import type { ColumnProfile } from "../catalog/definition.js";
import type { CheckBounds } from "../profiling/check-bounds.js";
import { BIRTH_NAME_PATTERN } from "../profiling/name-heuristics.js";

/**
 * Multipliers that are easy to add mentally. They vary in digit count, which exposes numbers that are sorted as text.
 */
const MULTIPLIERS = [2, 3, 1, 5, 4, 6, 10, 8, 7, 9, 12, 15, 20, 11, 25, 30];
const FRACTIONAL_MULTIPLIERS = [2, 3, 1, 5, 4, 2.5, 10, 6, 1.5, 8, 7, 3.5, 9, 12, 0.5, 15];
const AGES = [30, 20, 40, 25, 50, 35, 60, 45, 18, 55, 65, 70, 9, 22, 28, 33];
const RECENT_YEAR_OFFSETS = [3, 2, 4, 1, 5, 6, 7, 10, 9, 8, 15, 13, 11, 20, 25];

/** Values for columns whose name implies a fixed range. */
const VALUES_BY_NAME: [RegExp, number[]][] = [
  [/\bmonth$/, [3, 6, 1, 9, 12, 4, 5, 2, 7, 8, 10, 11]],
  [/\b(quarter|qtr)$/, [1, 2, 3, 4]],
  [/\b(weekday|day of week)$/, [1, 2, 3, 4, 5, 6]],
  [/\b(lat|latitude|lng|lon|longitude)$/, [10, 20, 40, 50, 30, -10, 45, -20, 60, 35.5, 5, -30]],
];

/** Typical magnitudes by column name, used when there are no rows to profile. */
const MAGNITUDES_BY_NAME: [RegExp, number][] = [
  [/\b(salary|income|budget|revenue|population|earning)\b/, 1000],
  [/\b(capacity|distance|balance|enrollment|view)\b/, 100],
  [/\b(price|cost|amount|total|fee|payment|weight|height|score|percent|percentage|duration|point|speed)\b/, 10],
];

export function synthesizeNumbers(phrase: string, profile: ColumnProfile, bounds: CheckBounds): number[] {
  const defaults = getDefaultNumbers(phrase, profile);
  const { max = Infinity, min = max > 0 && Number.isFinite(max) ? 0 : -Infinity } = bounds;
  if (defaults.filter((number) => number > min && number < max).length >= Math.min(8, defaults.length)) return defaults;
  // The CHECK excludes too many of the defaults, so step through its range instead.
  const span = Number.isFinite(max - min) ? max - min : Math.abs(bounds.min ?? max) || 10;
  const step = Math.max(10 ** Math.floor(Math.log10(span / 4)), profile.fractions ? 0 : 1) || 1;
  const start = Number.isFinite(min) ? Math.ceil(min / step) * step : max;
  const stepped = [...MULTIPLIERS, 0].map((count) => start + count * step * (Number.isFinite(min) ? 1 : -1));
  return unique([...stepped.map(removeFloatError), ...defaults]);
}

export function listBirthYears(): number[] {
  return subtractFromCurrentYear(AGES);
}

function subtractFromCurrentYear(offsets: number[]): number[] {
  const year = getCurrentYear();
  return offsets.map((offset) => year - offset);
}

function getDefaultNumbers(phrase: string, { magnitude, fractions, years, least }: ColumnProfile): number[] {
  if (years) return BIRTH_NAME_PATTERN.test(phrase) ? listBirthYears() : subtractFromCurrentYear(RECENT_YEAR_OFFSETS);
  if (/\bage$/.test(phrase) && (magnitude ?? 10) === 10) return AGES;
  const range = VALUES_BY_NAME.find(([pattern]) => pattern.test(phrase))?.[1];
  if (range && (magnitude ?? 1) <= 100) return range.filter((number) => fractions || Number.isInteger(number));
  const typicalMagnitude = magnitude ?? MAGNITUDES_BY_NAME.find(([pattern]) => pattern.test(phrase))?.[1] ?? 1;
  const isRatio = fractions && !/\b(price|cost|amount|fee|total)\b/.test(phrase);
  const unit = Math.min(Math.max(typicalMagnitude, isRatio ? 0.1 : 1), 1000);
  const numbers = (fractions && unit === 1 ? FRACTIONAL_MULTIPLIERS : MULTIPLIERS).map((multiplier) =>
    removeFloatError(multiplier * unit),
  );
  const inRange = unit < 1 || /\b(percent|percentage|pct)\b/.test(phrase) ? numbers.slice(0, 10) : numbers;
  const fractionalValues = fractions && unit > 1 ? [unit * 1.2 + 0.5] : [];
  const negativeValues = least === undefined ? [-unit, -2 * unit] : [];
  return [...inRange.slice(0, 8), ...fractionalValues, ...negativeValues, ...inRange.slice(8), 0];
}

/** Rounds `numbers` to as few significant digits as possible while at least `minDistinct` of them stay distinct. */
export function roundNumbers(numbers: number[], minDistinct: number): number[] {
  const rounded = [1, 2, 3].map((digits) => unique(numbers.map((number) => Number(number.toPrecision(digits)))));
  const levelIndex = rounded.findIndex((level) => level.length >= Math.min(minDistinct, numbers.length));
  return unique(levelIndex < 0 ? [...rounded.flat(), ...numbers] : rounded.slice(0, levelIndex + 1).flat());
}

/** Removes floating-point error, as in 3 × 0.1. */
function removeFloatError(number: number): number {
  return Number(number.toPrecision(12));
}
