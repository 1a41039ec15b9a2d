import { memoizeByText } from "../../../collections.js";
import type { Cell } from "../../scene.js";

/** The value of a term. A boolean is 1 or 0, and an interval is a number of days. */
export type Value = string | number | Date | null;

/** A SQL function or operator, as the solver computes it. The database has the last word, so it may approximate. */
export interface Operation {
  /** Unless `acceptsNull` is set, it is called only if no operand is NULL. */
  evaluate(operands: Value[]): Value;
  /** Proposes values for `operands[index]` that make the operation return `result`. Some of them may not. */
  invert?(result: Value, index: number, operands: Value[]): Value[];
  /** Proposes values for the first operand, near `operand`, on which the operation differs from similar ones. */
  listEdgeCases?(operand: Value, operands: Value[]): Value[];
  acceptsNull?: boolean;
  /** Whether `operand` settles the result, so that `evaluate` needs none of the later ones. */
  isDecisive?(operand: Value): boolean;
  /** Whether `invert` returns a bound, followed by the values next to it. */
  isComparison?: boolean;
}

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

const ISO_TIMESTAMP = /^(\d{4})-(\d\d)-(\d\d)(?:[ T](\d\d):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(?:Z|([-+]\d\d):?(\d\d)?)?)?$/;

export function cellToSolverValue(cell: Cell): Value {
  return typeof cell === "boolean" ? Number(cell) : cell;
}

/** Returns NaN for a value that is not a number or a numeral. */
export function toNumber(value: Value | undefined): number {
  if (typeof value === "number") return value;
  return typeof value === "string" && value.trim() !== "" ? Number(value) : Number.NaN;
}

/** A date at midnight has no time part. */
export function toText(value: Value | undefined): string {
  if (!(value instanceof Date)) return String(value ?? "");
  return value
    .toISOString()
    .slice(0, +value % DAY_MS === 0 ? 10 : 19)
    .replace("T", " ");
}

/** Parses ISO 8601 text, in UTC unless it has an offset. Returns null for any other text and for a number. */
export function toDate(value: Value | undefined): Date | null {
  if (typeof value !== "string") return value instanceof Date ? value : null;
  return parseIsoTimestamp(value);
}

const parseIsoTimestamp = memoizeByText((text): Date | null => {
  const match = ISO_TIMESTAMP.exec(text);
  if (!match) return null;
  const [, year, month, day, hour = 0, minute = 0, second = 0, zoneHours = "0", zoneMinutes = 0] = match;
  const date = new Date(Date.UTC(Number(year), Number(month) - 1, Number(day)));
  if (date.getUTCMonth() !== Number(month) - 1 || Number(hour) > 23 || Number(minute) > 59) return null;
  const zoneOffset = 60 * Number(zoneHours) + (zoneHours.startsWith("-") ? -1 : 1) * Number(zoneMinutes);
  return addMilliseconds(date, (60 * Number(hour) + Number(minute) - zoneOffset) * 60_000 + 1000 * Number(second));
});

export function addMilliseconds(date: Date, milliseconds: number): Date {
  return new Date(+date + Math.round(milliseconds));
}

/** Returns null for NaN, for an infinity and for a date outside the years 1000 to 9999. */
export function replaceInvalidValueWithNull(value: Value): Value {
  if (value instanceof Date) return value.getUTCFullYear() >= 1000 && value.getUTCFullYear() <= 9999 ? value : null;
  return typeof value === "number" && !Number.isFinite(value) ? null : value;
}

/** Converts text to the other operand's type where possible. Otherwise text is the greater, as in SQLite. */
export function compareValues(a: Value | undefined, b: Value | undefined): number {
  if (typeof a === "string" && typeof b === "string") return a < b ? -1 : Number(a > b);
  const [dateA, dateB] = a instanceof Date || b instanceof Date ? [toDate(a), toDate(b)] : [];
  if (dateA && dateB) return +dateA - +dateB;
  if (dateA || dateB) return compareValues(toText(a), toText(b));
  const difference = toNumber(a) - toNumber(b);
  return Number.isNaN(difference) ? (typeof a === "string" ? 1 : -1) : difference;
}

export function isTrue(value: Value | undefined): boolean {
  return !!toNumber(value);
}

export function isFalse(value: Value | undefined): boolean {
  return value !== null && !isTrue(value);
}

/** Removes floating-point error, as in 3 × 0.1. */
export function roundFloatError(number: number): number {
  return Number.isInteger(number) ? number : Number(number.toPrecision(12));
}
