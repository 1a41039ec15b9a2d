import { DECIMAL_TEXT, parseNumericCell } from "../../cells.js";
import type { Cell } from "../../scene.js";

/** A fraction that ends within this many significant digits is shown whole. See `Option.precision`. */
export const DISPLAY_PRECISION = 12;
/** Any other fraction, such as a third, is rounded to this many significant digits, but never to less than cents. */
const ROUNDED_DIGITS = 6;
const MIN_DECIMALS = 2;
/** The relative error that floating-point arithmetic leaves in a sum of a few rows. */
const FLOAT_TOLERANCE = 1e-14;

let longNumberFormat: Intl.NumberFormat | undefined;

/** Returns `cell` as a card shows it. Only digits that depend on how an engine divides or adds are dropped. */
export function roundForDisplay(cell: Cell): Cell {
  if (typeof cell === "number") return roundNumberForDisplay(cell);
  const isLongFraction =
    typeof cell === "string" && cell.length > DISPLAY_PRECISION && DECIMAL_TEXT.test(cell) && cell.includes(".");
  if (!isLongFraction) return cell;
  if (Math.abs(Number(cell)) < 10 ** DISPLAY_PRECISION) return roundNumberForDisplay(Number(cell));
  // `Intl.NumberFormat` rounds decimal text without converting it to a double.
  longNumberFormat ??= new Intl.NumberFormat("en", { maximumFractionDigits: MIN_DECIMALS, useGrouping: false });
  return parseNumericCell(longNumberFormat.format(cell as Intl.StringNumericLiteral));
}

/** Rounds `cell` as it was rounded in options that have no `precision`: to six significant digits or an integer. */
export function roundToSixDigits(cell: Cell): Cell {
  const number = typeof cell === "string" && DECIMAL_TEXT.test(cell) ? Number(cell) : cell;
  if (typeof number !== "number" || Number.isInteger(number)) return number;
  return Math.abs(number) >= 1e5 ? Math.round(number) : Number(number.toPrecision(ROUNDED_DIGITS));
}

function roundNumberForDisplay(value: number): number {
  if (Number.isInteger(value * 4)) return value;
  const magnitude = Math.abs(value);
  const whole = Number(value.toPrecision(DISPLAY_PRECISION));
  const keepsCents = magnitude < 10 ** (DISPLAY_PRECISION - MIN_DECIMALS);
  if (keepsCents && Math.abs(whole - value) <= magnitude * FLOAT_TOLERANCE) return whole;
  return Number(
    magnitude < 10 ** (ROUNDED_DIGITS - MIN_DECIMALS) ? value.toPrecision(ROUNDED_DIGITS) : value.toFixed(MIN_DECIMALS),
  );
}
