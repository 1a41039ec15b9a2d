import { getAt, maxBy, unique } from "../../../collections.js";
import { isHighPrecisionNumberText } from "../../cells.js";
import type { Cell } from "../../scene.js";
import type { ColumnSchema, ColumnType } from "../catalog/catalog.js";
import type { ColumnProfile } from "../catalog/definition.js";
import type { DialectCapabilities } from "../dialect.js";
import { detectDateFormat, ISO_DATE_FORMAT, ISO_TIMESTAMP_FORMAT, parseDate } from "../types/date-formats.js";
import {
  isCategoryName,
  isDateName,
  isKeyColumnName,
  isNumericCodeColumnName,
  toNamePhrase,
} from "./name-heuristics.js";

type ValueProfile = Omit<ColumnProfile, "hasNulls">;

const OPAQUE_TYPES: ColumnType[] = ["blob", "json", "interval", "uuid"];
export const DATE_FORMATS_BY_TYPE: Partial<Record<ColumnType, string>> = {
  date: ISO_DATE_FORMAT,
  timestamp: ISO_TIMESTAMP_FORMAT,
  time: "HH:mm:ss",
};
const TEXT_FLAG_PAIRS = ["1 0", "t f", "y n", "yes no", "true false"].flatMap((pair) =>
  unique([pair, pair.toUpperCase(), pair.replace(/\b\w/g, (initial) => initial.toUpperCase())]),
);
const FLAG_PAIRS: Cell[][] = [[1, 0], [true, false], ...TEXT_FLAG_PAIRS.map((pair) => pair.split(" "))];
const FLAG_NAME = /^(is|has|can|was)\b|\b(flag|yn|active|enabled|deleted)$/;
const YEAR_NAME = /\b(year|yr)\b(?!.*\b(of|experience|old|count|total|amount)\b)/;
const EPOCH_NAME = /\b(ts|epoch|unix(time)?|seen|expires|since|until|start(ed)?|end(ed)?)( (ms|s|utc))?$/;
const NUMERAL = /^-?(0|[1-9]\d{0,14})(\.\d+)?$/;
const NON_FINITE_NUMBER = /^(NaN|-?Infinity)$/;
const MAX_MASK_LENGTH = 14;
/** With fewer rows, a sample does not tell which values are rare. */
const MIN_FREQUENCY_ROWS = 20;
/** A rare value is at most this fraction as frequent as the commonest. */
const MAX_RARE_RATIO = 0.45;
const MAX_RANKED_CATEGORIES = 10;

/** Profiles a column from its sampled `cells`, or from its name and declared type if the sample has no values. */
export function profileColumn(
  column: ColumnSchema,
  cells: Cell[],
  isKey: boolean,
  capabilities: DialectCapabilities,
): ColumnProfile {
  const nonNull = cells.filter((cell) => cell !== null);
  const nonEmpty = nonNull.flatMap((cell) => (cell === "" ? [] : (toProfiledValue(cell, column) ?? [])));
  const hasNulls = !column.notNull && (cells.length === 0 || nonNull.length < cells.length);
  const profile =
    nonEmpty.length > 0 ? profileFromSample(column, nonEmpty, capabilities) : profileFromSchema(column, capabilities);
  const isNumericCode = profile.holds === "number" && !profile.fractions && isNumericCodeColumnName(column.name);
  const holdsKey =
    (isKey || isNumericCode || isKeyColumnName(column.name)) &&
    !["date", "flag"].includes(profile.holds) &&
    !profile.years;
  const isMostlyNull = cells.length >= MIN_FREQUENCY_ROWS && nonNull.length > 0 && nonNull.length < cells.length / 2;
  return {
    ...profile,
    hasNulls,
    ...(isMostlyNull && { isMostlyNull }),
    ...(holdsKey && !column.choices && { holds: "key" }),
  };
}

/** Whether the column holds a status or a type as a number. */
export function isCodedCategory({ name, storedAs, flags }: ColumnSchema & ColumnProfile): boolean {
  return (
    storedAs === "number" && !flags && /\b(status|state|stage|outcome|type|kind)( code)?$/.test(toNamePhrase(name))
  );
}

/**
 * Returns the values of a flag or category that few of `rowCount` rows have, rarest first, or undefined if the sample
 * cannot tell. `groups` holds the cells of each value, most frequent first.
 */
export function findRareValues(
  column: ColumnSchema & ColumnProfile,
  groups: Cell[][],
  rowCount: number,
): Cell[] | undefined {
  const hasFewValues = column.holds === "flag" || column.holds === "category" || isCodedCategory(column);
  if (!hasFewValues || rowCount < MIN_FREQUENCY_ROWS) return undefined;
  const [commonest = [], ...others] = groups.length <= MAX_RANKED_CATEGORIES ? groups : [];
  const maxCount = MAX_RARE_RATIO * commonest.length;
  return others.flatMap((cells) => (cells.length <= maxCount ? getAt(cells, 0) : [])).reverse();
}

/** In a numeric column, a long number counts as a number, and NaN and infinities are ignored. */
function toProfiledValue(cell: Cell, { type, array }: ColumnSchema): Cell | undefined {
  if (typeof cell !== "string" || array || !["integer", "real", "other"].includes(type)) return cell;
  return isHighPrecisionNumberText(cell) ? Number(cell) : NON_FINITE_NUMBER.test(cell) ? undefined : cell;
}

/** Where types are enforced, an unrecognized type accepts only its own literal syntax. */
function isOpaqueColumnType(column: ColumnSchema, capabilities: DialectCapabilities): boolean {
  const isUnknownType = capabilities.enforcesColumnTypes && column.type === "other" && !column.choices;
  return isUnknownType || Boolean(column.array) || OPAQUE_TYPES.includes(column.type);
}

/**
 * A name only chooses what examples usually hold, such as dates for `created_at TEXT`. The search can still use other
 * values of the declared type: see `ColumnLayout.atypicalValues`.
 */
function profileFromSchema(column: ColumnSchema, capabilities: DialectCapabilities): ValueProfile {
  const { type, name, choices } = column;
  const phrase = toNamePhrase(name);
  if (isOpaqueColumnType(column, capabilities)) return { holds: "opaque", storedAs: "text" };
  if (type === "boolean" && capabilities.hasBooleanType)
    return { holds: "flag", storedAs: "boolean", flags: [true, false] };
  if (choices) return { holds: "category", storedAs: typeof choices[0] === "number" ? "number" : "text" };
  if (type === "boolean" || (type === "integer" && FLAG_NAME.test(phrase))) {
    return { holds: "flag", storedAs: "number", flags: [1, 0] };
  }
  const years =
    YEAR_NAME.test(phrase) && !(type in DATE_FORMATS_BY_TYPE) && (type !== "text" || /\b(year|yr)$/.test(phrase));
  if (type === "integer" || type === "real" || years) {
    const storedAs = type === "text" ? "text" : "number";
    return { holds: "number", storedAs, least: 0, fractions: type === "real" && !years, years };
  }
  const dateFormat =
    DATE_FORMATS_BY_TYPE[type] ??
    (isDateName(name) ? ISO_DATE_FORMAT : /\btime$/.test(phrase) ? DATE_FORMATS_BY_TYPE.time : undefined);
  if (dateFormat) return { holds: "date", storedAs: "text", dateFormat };
  if (type === "other" && isKeyColumnName(name)) return { holds: "key", storedAs: "number" };
  return { holds: isCategoryName(name) ? "category" : "text", storedAs: "text" };
}

function profileFromSample(column: ColumnSchema, cells: Cell[], capabilities: DialectCapabilities): ValueProfile {
  if (isOpaqueColumnType(column, capabilities) || column.choices) return profileFromSchema(column, capabilities);
  const distinct = unique(cells);
  const phrase = toNamePhrase(column.name);
  const majorityTypeCells = maxBy(Map.groupBy(cells, (cell) => typeof cell).values(), (group) => group.length) ?? [];
  const storedAs =
    typeof majorityTypeCells[0] === "string" ? "text" : typeof majorityTypeCells[0] === "number" ? "number" : "boolean";

  const flags = FLAG_PAIRS.find((pair) => distinct.every((cell) => pair.includes(cell)));
  const hasFlagEvidence =
    column.type === "boolean" || FLAG_NAME.test(phrase) || (distinct.length === 2 && cells.length > 5);
  if (flags && hasFlagEvidence) return { holds: "flag", storedAs, flags };

  const texts = unique(majorityTypeCells).map(String);
  const numerals = majorityTypeCells.filter((cell) => typeof cell === "number" || NUMERAL.test(String(cell)));
  const isCode = isNumericCodeColumnName(column.name) || texts.some((text) => /^0\d+$/.test(text));
  if (storedAs === "number" || (!isCode && numerals.length >= 0.9 * majorityTypeCells.length)) {
    return { storedAs, ...inferNumericColumnProfile(column, numerals.map(Number)) };
  }
  const dateFormat =
    detectDateFormat(texts, isDateName(column.name) ? 0.3 : 0.7) ??
    (capabilities.enforcesColumnTypes ? DATE_FORMATS_BY_TYPE[column.type] : undefined);
  if (dateFormat) return { holds: "date", storedAs, dateFormat };
  const documents = detectJsonKind(texts);
  if (documents) return { holds: "text", storedAs, documents };
  const isLowCardinality = distinct.length <= 25 && distinct.length <= cells.length / 2;
  const isShort = texts.every((text) => text.length <= 40);
  return {
    holds: isShort && (isLowCardinality || isCategoryName(column.name)) ? "category" : "text",
    storedAs,
    mask: detectCodeFormatMask(texts),
  };
}

function inferNumericColumnProfile(column: ColumnSchema, numbers: number[]): Omit<ValueProfile, "storedAs"> {
  const absoluteValues = numbers.map(Math.abs).filter(Boolean);
  const median = getAt(
    Float64Array.from(absoluteValues.length > 0 ? absoluteValues : [1]).sort(),
    absoluteValues.length >> 1,
  );
  const magnitude = 10 ** Math.floor(Math.log10(median));
  const fractions = !numbers.every(Number.isInteger);
  const phrase = toNamePhrase(column.name);
  const isTimeName = /\b(time|month)$/.test(phrase) || (magnitude >= 1e9 && EPOCH_NAME.test(phrase));
  if (!fractions && (isDateName(column.name) || column.type in DATE_FORMATS_BY_TYPE || isTimeName)) {
    const dateFormat = { 100000: "YYYYMM", 10000000: "YYYYMMDD", 1000000000: "X", 1000000000000: "x" }[magnitude];
    if (dateFormat && parseDate(String(median), dateFormat)) return { holds: "date", dateFormat };
  }
  const isInYearRange = numbers.length >= 5 && numbers.every((number) => number >= 1900 && number <= 2100);
  const years =
    !fractions && magnitude === 1000 && (YEAR_NAME.test(phrase) || (isInYearRange && !isKeyColumnName(column.name)));
  const least = numbers.some((number) => number < 0) ? undefined : 0;
  return { holds: "number", magnitude, fractions, years, least };
}

function detectJsonKind(texts: string[]): ColumnProfile["documents"] {
  const getMatchFraction = (pattern: RegExp): number =>
    texts.filter((text) => pattern.test(text.trim())).length / texts.length;
  if (getMatchFraction(/^\{\s*(".*)?\}$/s) >= 0.9) return "objects";
  return getMatchFraction(/^\[\s*(["{\d].*)?\]$/s) >= 0.9 ? "arrays" : undefined;
}

/** Only codes get a mask. The mask of an ordinary word would reveal its length and nothing useful. */
function detectCodeFormatMask(texts: string[]): string | undefined {
  const codes = texts.map((text) => text.trim()).filter((text) => /^[A-Z]+$|^(?=.*\d)[\w\-./+() ]+$/.test(text));
  const masks = codes.map((code) => code.replace(/[a-z]/g, "a").replace(/[A-Z]/g, "A").replace(/\d/g, "9"));
  const largestGroup = maxBy(Map.groupBy(masks, (mask) => mask).values(), (group) => group.length) ?? [];
  const [mask = ""] = largestGroup;
  const isDominant = codes.length >= 0.8 * texts.length && largestGroup.length >= 0.3 * texts.length;
  return isDominant && mask.length <= MAX_MASK_LENGTH && !/aaaa|^A{5,}$/.test(mask) ? mask : undefined;
}
