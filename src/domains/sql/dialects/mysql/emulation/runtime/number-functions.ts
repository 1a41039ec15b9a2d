import { defineFunction, type RuntimeFunction, type RuntimeFunctionTable } from "./runtime-function.js";

/** The digits of a double that are free of binary rounding error. */
const EXACT_DIGITS = 15;

const defineMathFunction = (compute: (value: number) => number): RuntimeFunction =>
  defineFunction("number -> double", compute);

export const NUMBER_FUNCTIONS: RuntimeFunctionTable = {
  ...Object.fromEntries(
    (["sqrt", "exp", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan"] as const).map((name) => [
      name,
      defineMathFunction(Math[name]),
    ]),
  ),
  ln: defineMathFunction(Math.log),
  radians: defineMathFunction((degrees) => (degrees * Math.PI) / 180),
  degrees: defineMathFunction((radians) => (radians * 180) / Math.PI),
  log: defineFunction("number number? -> double", (first: number, second?: number) =>
    second === undefined ? Math.log(first) : first > 0 ? Math.log(second) / Math.log(first) : null,
  ),
  "pow power": defineFunction("number number -> double", Math.pow),
  atan2: defineFunction("number number -> double", Math.atan2),
  sign: defineFunction("number -> integer", Math.sign),
  format: defineFunction("number integer -> text", (value: number, scale: number) =>
    formatDecimal(value, scale).replace(/\d+/, (digits) => BigInt(digits).toLocaleString("en-US")),
  ),
  _round_decimal: defineFunction("number integer -> decimal", roundDecimal),
  // A tie goes to the even neighbor.
  _round_double: defineFunction("number integer -> double", (value: number, scale: number) =>
    applyAtScale(value, scale, (scaled) => (scaled % 1 === 0.5 ? 2 * Math.round(scaled / 2) : Math.round(scaled))),
  ),
  _truncate: defineFunction("number integer -> decimal", (value: number, scale: number) =>
    applyAtScale(value, scale, (scaled) => Math.floor(removeBinaryError(scaled))),
  ),
  _format_decimal: defineFunction("number integer -> text", formatDecimal),
  _format_double: defineFunction("number -> text", (value: number) =>
    (Math.abs(value) >= 10 ** EXACT_DIGITS ? value.toExponential() : String(value)).replace("e+", "e"),
  ),
  _to_single: defineMathFunction(Math.fround),
  _assert_unsigned: defineFunction("integer -> integer", (value: number) => {
    if (value < 0) throw new Error("BIGINT UNSIGNED value is out of range");
    return 0;
  }),
  _assert_single_row: defineFunction("integer -> integer", (rowCount: number) => {
    if (rowCount > 1) throw new Error("Subquery returns more than 1 row");
    return 1;
  }),
};

/** Rounds a tie away from zero, as MySQL does for exact numbers. */
export function roundDecimal(value: number, scale: number): number {
  return applyAtScale(value, scale, (scaled) => Math.round(removeBinaryError(scaled)));
}

function applyAtScale(value: number, scale: number, toInteger: (scaledMagnitude: number) => number): number {
  const factor = 10 ** Math.abs(scale);
  const scaled = scale < 0 ? Math.abs(value) / factor : Math.abs(value) * factor;
  if (scaled >= 10 ** EXACT_DIGITS) return value;
  return Math.sign(value) * (scale < 0 ? toInteger(scaled) * factor : toInteger(scaled) / factor) + 0;
}

function removeBinaryError(value: number): number {
  return Number.isInteger(value) ? value : Number(value.toPrecision(EXACT_DIGITS));
}

function formatDecimal(value: number, scale: number): string {
  const digitCount = Math.min(30, Math.max(0, scale));
  return roundDecimal(value, digitCount).toLocaleString("en-US", {
    useGrouping: false,
    minimumFractionDigits: digitCount,
    maximumFractionDigits: digitCount,
  });
}
