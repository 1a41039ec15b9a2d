// A cell holds a number as a `number` if a double preserves its digits, and otherwise as decimal text: a "long number".
// Text survives JSON, so 64-bit integers and long decimals stay exact in the sandbox channel, the store and exports.
import type { Cell } from "./scene.js";

/** A number as a database prints it: no plus sign, exponent or leading zero, so that "01234" is not one. */
export const DECIMAL_TEXT: RegExp = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
/** A double preserves every decimal of up to this many digits. */
const DOUBLE_DIGITS = 15;

/** Converts the text of a number to a cell without losing digits. NaN and infinities, which JSON lacks, stay text. */
export function parseNumericCell(text: string): number | string {
  const number = Number(text);
  if (!Number.isFinite(number)) return text;
  if (text.length <= DOUBLE_DIGITS || !DECIMAL_TEXT.test(text)) return number;
  const trimmed = text.includes(".") ? text.replace(/\.?0*$/, "") : text;
  const getDigits = (decimal: string): string => decimal.replace(/e.*|\D/g, "").replace(/^0+/, "");
  const isPreserved = Math.abs(number) <= Number.MAX_SAFE_INTEGER && getDigits(String(number)) === getDigits(trimmed);
  return isPreserved ? number : trimmed;
}

/** Whether `cell` is decimal text that a `number` cannot hold. */
export function isHighPrecisionNumberText(cell: Cell | undefined): cell is `${number}` {
  return (
    typeof cell === "string" &&
    cell.length > DOUBLE_DIGITS &&
    DECIMAL_TEXT.test(cell) &&
    typeof parseNumericCell(cell) === "string"
  );
}

/** Adds `units` to the last digit of `decimal`, exactly: 1 added to "1.99" gives 2. */
export function addToLastDigit(decimal: string, units: number): number | string {
  const scale = decimal.split(".")[1]?.length ?? 0;
  const sum = BigInt(decimal.replace(".", "")) + BigInt(units);
  const digits = String(sum < 0 ? -sum : sum).padStart(scale + 1, "0");
  const unsigned = scale > 0 ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits;
  return parseNumericCell(sum < 0 ? `-${unsigned}` : unsigned);
}
