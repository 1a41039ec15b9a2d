import { CURRENCY_PATTERN, unescapeSpreadsheetFormula } from "../../../csv/cell-patterns.js";
import {
  DATE_FORMATS,
  formatDate,
  ISO_DATE_FORMAT,
  ISO_TIMESTAMP_FORMAT,
  parseDate,
  splitDateAndTime,
} from "../types/date-formats.js";

// Each parser reads a cell in one format, and returns undefined when the cell is not in that format.

const UNIT_AFFIX = new RegExp(`^(${CURRENCY_PATTERN})\\s*|\\s*(${CURRENCY_PATTERN}|%)$`);
const ANY_UNIT = new RegExp(`${CURRENCY_PATTERN}|%`);
const NUMBER_PATTERNS = {
  ".": /^(\d+|[1-9]\d{0,2}([, ']\d{3})+|[1-9]\d?(,\d\d)+,\d{3}|(?=\.\d))(\.\d+)?(e[-+]?\d+)?$/i,
  ",": /^(\d+|[1-9]\d{0,2}([. ']\d{3})+)(,\d+)?(e[-+]?\d+)?$/i,
};
const PLAIN_NUMBER = /^-?[1-9]\d{0,14}(\.\d{1,2})?$/;

/** Removes padding, and the wrappers with which exports stop a spreadsheet from converting a cell: ="007" and '-5. */
export function stripSpreadsheetCellWrapper(cell: string): string {
  const text = cell.trim();
  if (text[0] === "=") return /^="([^"]*)"$/.exec(text)?.[1] ?? text;
  return text[0] === "'" ? unescapeSpreadsheetFormula(text).replace(/^'(?=[\d.,]+$)/, "") : text;
}

/** Returns the currency or percent sign in `text`. */
export function findCurrencyOrPercentSign(text: string): string | undefined {
  return ANY_UNIT.exec(text)?.[0];
}

export function parseNumberCell(text: string, decimalMark: "." | ","): number | undefined {
  if (PLAIN_NUMBER.test(text)) return decimalMark === "." || !text.includes(".") ? Number(text) : undefined;
  if (text.length > 40) return undefined;
  const signed = text
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace("−", "-")
    .replace("’", "'")
    .replace(UNIT_AFFIX, "");
  const negativeMatch = /^\((.+)\)$|^-(.+)$|^(.+)-$/.exec(signed);
  const digits = (
    negativeMatch ? (negativeMatch[1] ?? negativeMatch[2] ?? negativeMatch[3] ?? "") : signed.replace(/^\+/, "")
  ).replace(UNIT_AFFIX, "");
  if (!NUMBER_PATTERNS[decimalMark].test(digits)) return undefined;
  const number = Number(digits.replace(decimalMark === "." ? /[, ']/g : /[. ']/g, "").replace(",", "."));
  return Number.isFinite(number) ? number * (negativeMatch && number ? -1 : 1) : undefined;
}

/** Parses a spreadsheet serial date, a day count in which 1 January 1970 is 25569. */
export function parseSerialDateCell(text: string): string | undefined {
  if (!/^\d{3,5}(\.\d+)?$/.test(text)) return undefined;
  const seconds = Math.round((Number(text) - 25_569) * 86_400);
  return formatDate(new Date(seconds * 1000), text.includes(".") ? ISO_TIMESTAMP_FORMAT : ISO_DATE_FORMAT);
}

export function parseBooleanCell(text: string): number | undefined {
  return /^(true|false)$/i.test(text) ? Number(text.length === 4) : undefined;
}

// Dates with dots are always day-first. With a two-digit year they could be version numbers, so that form is excluded.
const CSV_DATE_FORMATS = [...DATE_FORMATS, "YYYY.M.D"].filter((format) => !/^MM?\.|^D\.M\.YY$/.test(format));
const FORMATS_BY_FIELD_ORDER = {
  day: CSV_DATE_FORMATS.filter((format) => !/^MM?\W/.test(format)),
  month: CSV_DATE_FORMATS.filter((format) => !/^DD?[-/]MM?\W/.test(format)),
};
const DATE_PATTERN = /^(\d{1,4}([-/. ])\w{1,9}\2\d{1,4}|[a-z]{3,9} \d\d?,? \d{4})$/i;
/** Day.js is slow, and a column repeats its dates. "" stands for text that is not a date. */
const dateCaches = { day: new Map<string, string>(), month: new Map<string, string>() };
const MAX_CACHED_DATES = 20_000;

function toIsoDate(text: string, fieldOrder: "day" | "month"): string {
  const day = normalizeDateText(text)
    .toLowerCase()
    .replace(/[a-z]/, (initial) => initial.toUpperCase());
  if (!DATE_PATTERN.test(day)) return "";
  const format = FORMATS_BY_FIELD_ORDER[fieldOrder].find((candidate) => parseDate(day, candidate));
  const date = format && parseDate(day, format);
  return date ? formatDate(date, ISO_DATE_FORMAT) : "";
}

const WEEKDAY = /^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /i;

/** Removes the weekday, the ordinal suffix, the period after a month, and the extra marks in "2024. 04. 19.". */
function normalizeDateText(day: string): string {
  return day
    .replace(/^(\d{4}) ?[年년] ?(\d+) ?[月월] ?(\d+) ?[日일]$/, "$1.$2.$3")
    .replace(/^(\d+)\. ?(\d+)\. ?(\d+)\.?$/, "$1.$2.$3")
    .replace(/(,|,? at)$/, "")
    .replace(WEEKDAY, "")
    .replace(/(?<=\b\d\d?)(st|nd|rd|th)( of)?\b/i, "")
    .replace(/\bsept\b/i, "Sep")
    .replace(/(?<=[a-z])[.,] /i, " ");
}

export function hasShortYear(date: string): boolean {
  return !/\d{4}/.test(splitDateAndTime(date).datePart);
}

/** Returns the date in ISO 8601 form, which SQLite's date functions require. */
export function parseDateCell(text: string, fieldOrder: "day" | "month"): string | undefined {
  if (text.length > 60) return undefined;
  const { datePart, timePart } = text.includes(":") ? splitDateAndTime(text) : { datePart: text, timePart: "" };
  const cache = dateCaches[fieldOrder];
  if (cache.size >= MAX_CACHED_DATES) cache.clear();
  const iso = cache.getOrInsertComputed(datePart, () => toIsoDate(datePart, fieldOrder));
  if (!iso || !timePart) return iso || undefined;
  const [, hours = "", minutes, seconds = ":00", meridiem, zone = ""] =
    /(\d+)(:\d\d)(:[\d.]+)? ?([ap]m)? ?(.*)/i.exec(timePart) ?? [];
  const hour = meridiem ? (Number(hours) % 12) + (/p/i.test(meridiem) ? 12 : 0) : Number(hours);
  const offset = zone
    .replace("UTC", "Z")
    .replace(/^([-+]\d\d):?(\d\d)?$/, (_, offsetHours, offsetMinutes = "00") => `${offsetHours}:${offsetMinutes}`);
  return `${iso} ${String(hour).padStart(2, "0")}${minutes}${seconds}${offset}`;
}
