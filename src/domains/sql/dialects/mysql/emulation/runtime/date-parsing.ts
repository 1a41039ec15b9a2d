import { LRUCache } from "lru-cache";

const DELIMITED_DATE =
  /^\s*(\d{1,4})[^\w\s](\d\d?)[^\w\s](\d\d?)(?:(?:\s+|T)(\d\d?)(?:\W(\d\d?)(?:\W(\d\d?)(?:\.(\d+))?)?)?)?(?!\d)/;
const COMPACT_DATE = /^\s*(\d{4}(?=\d{4}(?:\d{6})?(?!\d))|\d\d)(\d\d)(\d\d?)(?:(\d\d)(\d\d)(\d\d)?(?:\.(\d+))?)?(?!\d)/;
const DELIMITED_TIME = /^\s*(-)?(?:(\d+) +)?(\d+):(\d\d?)(?::(\d\d?))?(\.\d+)?/;
const COMPACT_TIME = /^\s*(-)?(\d+)(\.\d+)?/;
/** 838:59:59. */
const MAX_TIME_SECONDS = 3_020_399;

const dateCache = new LRUCache<string, [Temporal.PlainDateTime | undefined]>({
  max: 5_000,
  memoMethod: (text) => {
    const [, year, ...parts] = DELIMITED_DATE.exec(text) ?? COMPACT_DATE.exec(text) ?? [];
    const [month = 0, day = 0, hour = 0, minute = 0, second = 0] = parts.map((part) => Number(part ?? 0));
    const microsecond = Number((parts[5] ?? "").padEnd(6, "0").slice(0, 6));
    return [
      year ? createDateTime({ year: expandYear(year), month, day, hour, minute, second }, microsecond) : undefined,
    ];
  },
});

/** Reads text as MySQL reads a DATETIME. Returns undefined if it is not a valid one. */
export function parseDateTime(text: string): Temporal.PlainDateTime | undefined {
  return dateCache.memo(text)[0];
}

export function createDateTime(
  fields: Temporal.DateTimeLikeObject,
  microsecond = 0,
): Temporal.PlainDateTime | undefined {
  try {
    const dateTime = Temporal.PlainDateTime.from(fields, { overflow: "reject" });
    return microsecond > 0 ? dateTime.add({ microseconds: microsecond }) : dateTime;
  } catch {
    return undefined;
  }
}

/** Two digits stand for a year from 1970 to 2069. */
export function expandYear(digits: string): number {
  const year = Number(digits);
  return digits.length > 2 ? year : year + (year < 70 ? 2000 : 1900);
}

/** Reads text as MySQL reads a TIME, and returns its seconds. Of a DATETIME, it reads the time of day. */
export function parseTimeSeconds(text: string): number | undefined {
  const dateTime = text.length >= 12 && !DELIMITED_TIME.test(text) ? parseDateTime(text) : undefined;
  if (dateTime) return getSecondOfDay(dateTime);
  const delimited = DELIMITED_TIME.exec(text)?.slice(1);
  const [compactSign, digits, compactFraction] = COMPACT_TIME.exec(text)?.slice(1) ?? [];
  if (!delimited && !digits) return undefined;
  const [sign, ...parts] = delimited ?? [
    compactSign,
    "",
    digits?.slice(0, -4),
    digits?.slice(-4, -2),
    digits?.slice(-2),
    compactFraction,
  ];
  const [days = 0, hours = 0, minutes = 0, seconds = 0, fraction = 0] = parts.map((part) => Number(part ?? 0));
  if (minutes > 59 || seconds > 59) return undefined;
  return (sign ? -1 : 1) * Math.min(MAX_TIME_SECONDS, ((days * 24 + hours) * 60 + minutes) * 60 + seconds + fraction);
}

export function getSecondOfDay({ hour, minute, second, millisecond, microsecond }: Temporal.PlainDateTime): number {
  return (hour * 60 + minute) * 60 + second + millisecond / 1e3 + microsecond / 1e6;
}

/** Omits the fraction of a second if it is zero, so that equal values have equal text. */
export function formatDateTime(dateTime: Temporal.PlainDateTime): string {
  return dateTime.toString().replace("T", " ");
}

export function formatDate(dateTime: Temporal.PlainDateTime): string {
  return dateTime.toPlainDate().toString();
}

export function formatTime(seconds: number): string {
  const microseconds = Math.round(Math.min(MAX_TIME_SECONDS, Math.abs(seconds)) * 1e6);
  const parts = [3600e6, 60e6, 1e6].map((unit, index) => Math.floor(microseconds / unit) % (index === 0 ? 1e3 : 60));
  const fraction = `.${padNumber(microseconds % 1e6, 6)}`.replace(/\.?0*$/, "");
  return `${seconds < 0 ? "-" : ""}${parts.map((part) => padNumber(part)).join(":")}${fraction}`;
}

export function padNumber(value: number | undefined, digitCount = 2): string {
  return String(value).padStart(digitCount, "0");
}
