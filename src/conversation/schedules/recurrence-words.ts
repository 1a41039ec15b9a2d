// Converts between cron patterns and words such as "every Monday and Thursday at 9:30 Europe/Berlin".

import type { Recurrence } from "../../store/chat/schedules.js";
import { createUserError } from "../context/interaction-context.js";
import { formatList, formatPhrase } from "../messages/phrases.js";

/** Indexed as in cron. */
const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const WORKING_DAYS = "1-5";
const DEFAULT_HOUR = 9;
/** Later days are missing from some months. */
const MAX_DAY_OF_MONTH = 28;
const RECURRENCE =
  /^(?:(?:every|each|on) )?(?<days>.+?)(?: morning)?(?: at (?<hour>\d{1,2})(?:[:.](?<minute>[0-5]\d))? ?(?<meridiem>[ap]m)?)?(?: (?:in )?(?<timeZone>UTC|GMT|\w+(?:\/[\w+-]+)+))?(?:,? please)?[.!?]*$/i;

/** Returns the last three fields of a cron pattern, or undefined if `words` name no days. */
function parseDays(words: string): string | undefined {
  if (/^(?:day|daily|morning)$/.test(words)) return "* * *";
  if (/^(?:weekday|working day|business day)s?$/.test(words)) return `* * ${WORKING_DAYS}`;
  if (/^week(?:ly)?$/.test(words)) return "* * 1";
  const monthly = /^month(?:ly)?(?: on the (\d+)(?:st|nd|rd|th)?)?$/.exec(words);
  if (monthly) {
    const day = Number(monthly[1] ?? 1);
    if (day < 1 || day > MAX_DAY_OF_MONTH) throw createUserError("schedule.badDay", { day, most: MAX_DAY_OF_MONTH });
    return `${day} * *`;
  }
  const indexes = words
    .replace(/^week(?:ly)? on /, "")
    .split(/,? and |, ?/)
    .map((word) =>
      WEEKDAYS.findIndex((name) => [name, `${name}s`, name.slice(0, 3)].some((form) => form.toLowerCase() === word)),
    );
  return indexes.includes(-1) ? undefined : `* * ${[...new Set(indexes)].sort()}`;
}

function resolveTimeZone(name: string | undefined): string {
  try {
    return name === undefined ? Temporal.Now.timeZoneId() : Temporal.Now.zonedDateTimeISO(name).timeZoneId;
  } catch {
    throw createUserError("schedule.badTimeZone", { name: name ?? "" });
  }
}

/** The default time zone is that of this process. Throws a `UserError` unless all of `words` is understood. */
export function parseRecurrence(words: string): Recurrence {
  const {
    days = "",
    hour = DEFAULT_HOUR,
    minute = 0,
    meridiem,
    timeZone,
  } = RECURRENCE.exec(words.trim().replace(/\s+/g, " "))?.groups ?? {};
  const dayFields = parseDays(days.toLowerCase());
  const clockHour = Number(hour);
  if (!dayFields || clockHour > (meridiem ? 12 : 23)) throw createUserError("schedule.usage");
  const hourOfDay = meridiem ? (clockHour % 12) + (meridiem.toLowerCase() === "pm" ? 12 : 0) : clockHour;
  return { pattern: `${Number(minute)} ${hourOfDay} ${dayFields}`, timeZone: resolveTimeZone(timeZone) };
}

/** Takes only what `parseRecurrence` returns. */
export function formatRecurrence({ pattern, timeZone }: Recurrence): string {
  const [minute = "", hour = "", day = "", , weekdays = ""] = pattern.split(" ");
  const formatDays = (): string => {
    if (day !== "*") return formatPhrase("schedule.monthly", { day });
    if (weekdays === "*" || weekdays === WORKING_DAYS)
      return formatPhrase(weekdays === "*" ? "schedule.daily" : "schedule.weekdays");
    return formatPhrase("schedule.weekly", {
      days: formatList(weekdays.split(",").map((index) => WEEKDAYS[Number(index)] ?? "")),
    });
  };
  return formatPhrase("schedule.recurrence", {
    days: formatDays(),
    time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`,
    timeZone,
  });
}

export function formatRunDate(time: number, timeZone: string): string {
  return new Intl.DateTimeFormat("en-GB", { dateStyle: "full", timeZone }).format(time);
}
