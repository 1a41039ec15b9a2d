import { LRUCache } from "lru-cache";
import { unique } from "../../../collections.js";
import { addToLastDigit, isHighPrecisionNumberText } from "../../cells.js";
import type { Cell } from "../../scene.js";
import { type ColumnLayout, coerceToColumnType } from "../execution/schema-layout.js";
import { formatDate, ISO_DATE_FORMAT } from "../types/date-formats.js";
import { parseJsonOrText } from "./operations/json.js";
import {
  addMilliseconds,
  HOUR_MS,
  replaceInvalidValueWithNull,
  roundFloatError,
  toDate,
  toNumber,
  toText,
  type Value,
} from "./values.js";

/** The cells that a column can hold at and around one value. */
export interface AdjacentCells {
  /** The value itself, and round values on both sides of it. */
  round: Cell[];
  /** Closer values, for an interval that contains no round one. */
  close: Cell[];
  /** Values that contradict a format guessed from the schema alone, such as a time of day in a column of dates. */
  atypical: Cell[];
}

/** Half an hour and most of a day expose a bound at midnight, and a date in another time zone. */
const DATE_OFFSET_HOURS = [0, 0.5, -0.5, 15, -9, 33, -33, 24 * 14 + 10, -24 * 14 + 10, 24 * 40 + 14, -24 * 40 + 14];
const EPOCH_UNIT_MS: Record<string, number> = { X: 1000, x: 1 };
const PARTIAL_DATE = /^\d{4}(-\d\d)?$/;
const MAX_CACHED_VALUES = 100;

const caches = new WeakMap<ColumnLayout, LRUCache<string, AdjacentCells>>();

export function getAdjacentStorableValues(value: NonNullable<Value>, columnLayout: ColumnLayout): AdjacentCells {
  const cache = caches.getOrInsertComputed(columnLayout, () => new LRUCache({ max: MAX_CACHED_VALUES }));
  const key = value instanceof Date ? `date ${+value}` : `${typeof value} ${value}`;
  let cells = cache.get(key);
  if (!cells) {
    const [round = [], close = [], atypical = []] = listAdjacentValues(value, columnLayout).map((values) =>
      unique(toStorableCells(values, columnLayout)),
    );
    const rawCells =
      typeof value === "string" && columnLayout.column.type === "text" && !columnLayout.column.choices ? [value] : [];
    cells = {
      round,
      close,
      atypical: columnLayout.hasSampleData ? [] : [...atypical, ...rawCells, ...columnLayout.atypicalValues],
    };
    cache.set(key, cells);
  }
  return cells;
}

function listAdjacentValues(value: NonNullable<Value>, { column }: ColumnLayout): Value[][] {
  // A floating-point column loses the last digit, so the close values are a whole unit away.
  if (typeof value === "string" && isHighPrecisionNumberText(value))
    return [value, value.replace(/\..*/, "")].map((decimal) =>
      [0, 1, -1].map((units) => addToLastDigit(decimal, units)),
    );
  const epochUnitMs = EPOCH_UNIT_MS[column.dateFormat ?? ""];
  const isoText = typeof value === "string" && PARTIAL_DATE.test(value) ? `${value}-01-01`.slice(0, 10) : value;
  const date = epochUnitMs && typeof value === "number" ? new Date(value * epochUnitMs) : toDate(isoText);
  if (date && (column.holds === "date" || date === value || isoText === value)) {
    const dates = DATE_OFFSET_HOURS.map((hours) => addMilliseconds(date, hours * HOUR_MS));
    return [dates, [value], column.storedAs === "text" ? dates.map(toText) : []];
  }
  const number = toNumber(value);
  if (!Number.isFinite(number)) return [[value]];
  const { least: min = Number.NEGATIVE_INFINITY } = column;
  const width = typeof value === "string" && value.startsWith("0") ? value.length : 0;
  const toValues = (numbers: number[]): Value[] =>
    numbers
      .filter((other) => other >= min || number <= min)
      .map((other) => (width ? String(roundFloatError(other)).padStart(width, "0") : roundFloatError(other)));
  const isYear = number >= 1800 && number <= 2100 && column.values.some((other) => /^(18|19|20)\d\d/.test(`${other}`));
  const step = isYear ? 1 : getLastSignificantDigitUnit(number);
  const roundOffsets = [1, isYear || Math.abs(number) < 10 ? 2 : 5].flatMap((count) => [count * step, -count * step]);
  const closeNumbers = [Math.ceil(number) - 1, Math.floor(number) + 1, number - 0.5, number + 0.5];
  return [[value, ...toValues(roundOffsets.map((offset) => number + offset))], toValues(closeNumbers)];
}

/** Returns the unit of the last significant digit, and of the second digit at most: 100 for 3500 and for 3000. */
function getLastSignificantDigitUnit(number: number): number {
  const [integerDigits = "", decimals = ""] = String(Math.abs(number)).split(".");
  if (decimals) return 10 ** -decimals.length;
  return 10 ** Math.max(0, Math.min(/0*$/.exec(integerDigits)?.[0].length ?? 0, integerDigits.length - 2));
}

/** Converts `values` to the column's type and format, and drops those that it cannot hold. */
export function toStorableCells(values: Value[], columnLayout: ColumnLayout): Cell[] {
  return values.flatMap((value) => toStorableCell(value, columnLayout) ?? []);
}

function toStorableCell(value: Value, columnLayout: ColumnLayout): Cell | undefined {
  const { choices, length, holds, type, dateFormat, array, documents } = columnLayout.column;
  if (replaceInvalidValueWithNull(value) === null) return undefined;
  const formattedValue = value instanceof Date ? (dateFormat ? formatDate(value, dateFormat) : toText(value)) : value;
  const cell = coerceToColumnType(formattedValue, columnLayout);
  // For an array column, the constraints checked below describe its elements.
  if (cell === undefined || array) return cell;
  const text = String(cell);
  if (documents || type === "json") return typeof parseJsonOrText(text) === "object" ? cell : undefined;
  if (choices && !choices.some((choice) => String(choice) === text)) return undefined;
  if (length && type === "text" && text.length > length) return undefined;
  const isMalformedDate =
    holds === "date" &&
    dateFormat?.startsWith(ISO_DATE_FORMAT) &&
    !toDate(text.slice(0, 10)) &&
    (columnLayout.hasSampleData || text.includes("-") || PARTIAL_DATE.test(text));
  return isMalformedDate ? undefined : cell;
}
