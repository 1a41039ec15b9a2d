import {
  addMilliseconds,
  compareValues,
  DAY_MS,
  type Operation,
  toDate,
  toNumber,
  toText,
  type Value,
} from "../values.js";

const RANGE_TEXT = /^[[(]"?([^,"]*)"?, ?"?([^,"]*)"?[\])]$/;
/** In days for a range of dates. */
const DEFAULT_WIDTH = 30;

/** Returns the lower and upper bounds of a range's text, with null for one that it lacks. */
export function parseRangeBounds(value: Value | undefined): Value[] | undefined {
  return RANGE_TEXT.exec(toText(value))
    ?.slice(1)
    .map((bound) => (bound === "" ? null : (toDate(bound) ?? toNumber(bound))));
}

function formatRange(bounds: Value[]): string {
  return `[${bounds.map(toText)})`;
}

function shiftBound(bound: Value, offset: number): Value {
  const date = toDate(bound);
  return date ? addMilliseconds(date, offset * DAY_MS) : toNumber(bound) + offset;
}

/** A range includes its lower bound and excludes its upper one. */
export const RANGE_OPERATIONS = {
  range: { acceptsNull: true, evaluate: formatRange },
  /** The second operand is 0 for the lower bound and 1 for the upper. */
  "range-bound": {
    evaluate: ([range, side]) => parseRangeBounds(range)?.[toNumber(side)] ?? null,
    invert(result, _, [range, side]) {
      const bounds = parseRangeBounds(range) ?? [null, null];
      return [0, 1, -1].map((offset) => {
        const bound = shiftBound(result, offset);
        const [lower = null, upper = null] = bounds.with(toNumber(side), bound);
        if (lower === null || upper === null || compareValues(lower, upper) < 0) return formatRange([lower, upper]);
        return formatRange(
          side ? [shiftBound(bound, -DEFAULT_WIDTH), bound] : [bound, shiftBound(bound, DEFAULT_WIDTH)],
        );
      });
    },
  },
} satisfies Record<string, Operation>;
