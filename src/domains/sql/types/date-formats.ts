import dayjs from "dayjs";
import advancedFormat from "dayjs/plugin/advancedFormat.js";
import customParseFormat from "dayjs/plugin/customParseFormat.js";
import utc from "dayjs/plugin/utc.js";

for (const plugin of [advancedFormat, customParseFormat, utc]) dayjs.extend(plugin);

export const ISO_DATE_FORMAT = "YYYY-MM-DD";
export const ISO_DATE_PREFIX: RegExp = /^\d{4}-\d\d-\d\d/;
export const ISO_TIMESTAMP_FORMAT = "YYYY-MM-DD HH:mm:ss";

/** Date formats in Day.js tokens, ordered so that the more common of two matching formats comes first. */
export const DATE_FORMATS: readonly string[] = [
  ISO_DATE_FORMAT,
  "YYYY/MM/DD",
  "YYYY/M/D",
  "YYYY-M-D",
  "YYYY.MM.DD",
  ...["/", "-", "."].flatMap((separator) =>
    ["MM DD", "M D", "DD MM", "D M"].flatMap((start) =>
      ["YYYY", "YY"].map((year) => `${start} ${year}`.replaceAll(" ", separator)),
    ),
  ),
  ...["MMMM", "MMM"].flatMap((month) =>
    ["D", "DD"].flatMap((day) => [
      `${day} ${month} YYYY`,
      `${month} ${day}, YYYY`,
      `${month} ${day} YYYY`,
      `${month} ${day},YYYY`,
      `${month}${day},YYYY`,
      `${day}-${month}-YYYY`,
      `${day}-${month}-YY`,
    ]),
  ),
];
const PARTIAL_DATE_FORMATS = ["YYYY-MM", "MMMM YYYY", "MMM YYYY", "D MMMM", "D MMM", "MMMM D", "MMM D"];
const TIME_SUFFIX = /(^|[ T])(\d\d?):\d\d(:\d\d)?(\.\d+)?( ?[AaPp][Mm])?( ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?))?$/;
const DATE_LIKE = /^(?=.*\d)(?=.*[-/., ])[\w\-/., ]{5,20}$/;
const MONTH_NAME = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*";
const MAX_SAMPLES = 12;

interface DateMatcher {
  dateFormat: string;
  pattern: RegExp;
}

const matcherCache = new Map<string, DateMatcher>();

/** `format` uses Day.js tokens; "X" and "x" are Unix time in seconds and in milliseconds. */
export function formatDate(date: Date, format: string): string {
  return dayjs.utc(date).format(format);
}

/**
 * Parses `text` in `format` to midnight UTC of its date, ignoring any time of day. Unix times are converted exactly.
 */
export function parseDate(text: string, format: string): Date | undefined {
  if (format === "X" || format === "x") return new Date(Number(text) * (format === "X" ? 1000 : 1));
  const { dateFormat, pattern } = getDateMatcher(format);
  const { datePart } = splitDateAndTime(text);
  const date = pattern.test(datePart) ? dayjs.utc(datePart, dateFormat, true) : undefined;
  return date?.isValid() ? date.toDate() : undefined;
}

/**
 * Returns a cached regular expression that pre-filters text for `format`. Day.js takes about 30 µs to reject a string,
 * and a wide schema tries every format on thousands of strings.
 */
function getDateMatcher(format: string): DateMatcher {
  const cached = matcherCache.get(format);
  if (cached) return cached;
  const dateFormat = getDatePartFormat(format);
  const patternSource = dateFormat.replace(/M{3,4}|[YMD]+|\./g, (token) => {
    if (token === ".") return "\\.";
    return token.startsWith("MMM") ? MONTH_NAME : `\\d{${token.length},${Math.max(2, token.length)}}`;
  });
  const matcher = { dateFormat, pattern: new RegExp(`^${patternSource}$`) };
  matcherCache.set(format, matcher);
  return matcher;
}

/** Returns `format` without its time of day. */
export function getDatePartFormat(format: string): string {
  return format.replace(/(\[|( |^)[Hh]).*/, "");
}

export function splitDateAndTime(text: string): { datePart: string; timePart: string } {
  const start = TIME_SUFFIX.exec(text)?.index ?? text.length;
  return { datePart: text.slice(0, start), timePart: text.slice(start) };
}

/** Returns the date or time format that more than `minFraction` of a sample of `texts` matches, if any. */
export function detectDateFormat(texts: string[], minFraction: number): string | undefined {
  const step = Math.ceil(texts.length / MAX_SAMPLES);
  const samples = texts.filter((_, index) => index % step === 0).map(splitDateAndTime);
  const holdsForEnough = (predicate: (sample: { datePart: string; timePart: string }) => unknown): boolean =>
    samples.filter(predicate).length > minFraction * samples.length;
  const timeParts = samples.map((sample) => sample.timePart).filter(Boolean);
  const [firstTime = ""] = holdsForEnough((sample) => sample.timePart) ? timeParts : [];
  // If every time is midnight, it is kept as a literal, because comparisons with a plain date depend on it.
  const timeFormat =
    firstTime && (timeParts.some((text) => /[1-9]/.test(text)) ? detectTimeFormat(firstTime) : `[${firstTime}]`);
  if (timeFormat && holdsForEnough((sample) => !sample.datePart)) return timeFormat;
  if (!holdsForEnough((sample) => DATE_LIKE.test(sample.datePart))) return undefined;
  const formats = [...DATE_FORMATS, ...PARTIAL_DATE_FORMATS];
  const dateFormat =
    formats.find((format) => samples.every((sample) => parseDate(sample.datePart, format))) ??
    formats.find((format) => holdsForEnough((sample) => parseDate(sample.datePart, format)));
  return dateFormat && dateFormat + timeFormat;
}

/** Fractional seconds become zeros and the offset becomes UTC, so that the format reveals nothing about the value. */
function detectTimeFormat(timePart: string): string {
  const [, separator = "", hour = "", seconds, fraction = "", meridiemText, zone = ""] =
    TIME_SUFFIX.exec(timePart) ?? [];
  const hourToken = (meridiemText ? "h" : "H").repeat(hour.length);
  const suffix = fraction.replace(/\d/g, "0") + (meridiemText ? "" : zone.replace(/\d/g, "0").replace("-", "+"));
  const meridiemToken = meridiemText?.replace(/[AP]M/, "A").replace(/[ap]m/, "a") ?? "";
  return `${separator.replace("T", "[T]")}${hourToken}:mm${seconds ? ":ss" : ""}${suffix && `[${suffix}]`}${meridiemToken}`;
}

/** Whether text order equals chronological order for dates in `format`. */
export function sortsChronologically(format: string): boolean {
  return /^(YYYY\W?MM|HH:|[Xx]$)/.test(format);
}
