import { castValue } from "../../duckdb/translation/conversions.js";
import {
  addDateUnits,
  buildUtcToLocalSql,
  CALENDAR_UNITS,
  CLOCK_UNITS,
  countBoundaries,
  formatDateParsing,
  formatUtcTime,
  getZoneName,
  translateFormat,
  truncateDate,
} from "../../duckdb/translation/dates.js";
import { type FunctionDefinitions, type Overload, throwUnsupportedCall } from "../../duckdb/translation/signatures.js";
import {
  createCast,
  DATE_FAMILIES,
  getFamily,
  HUGE_INTEGER,
  hasFamily,
  TYPES,
  throwUnsupported,
  type Value,
} from "../../duckdb/translation/values.js";
import type { Call } from "../../duckdb/translation/warehouse.js";
import { DATE_PART_FUNCTIONS, normalizeDatePart } from "../date-parts.js";
import { convertEpoch } from "./casts.js";

/** Text is read as a timestamp without a zone. */
const DATE = "datetime|date|timestamp";
const FORMAT_ELEMENTS = new Map(
  Object.entries({
    YYYY: "%Y",
    MMMM: "%B",
    MON: "%b",
    MM: "%m",
    DD: "%d",
    DY: "%a",
    HH24: "%H",
    HH12: "%I",
    MI: "%M",
    SS: "%S",
    AM: "%p",
    PM: "%p",
  }),
);
const FORMAT_PATTERN = new RegExp(`${[...FORMAT_ELEMENTS.keys()].join("|")}|[a-z%"]+`, "gi");

export function parseDateUnit(part: unknown): string {
  const unit = normalizeDatePart(part) ?? "";
  return [...CALENDAR_UNITS, ...CLOCK_UNITS].includes(unit)
    ? unit
    : throwUnsupported(`The date part ${`${part}`.toUpperCase()}`);
}

export function extractDatePart(field: unknown, value: Value): Value {
  const part = normalizeDatePart(field);
  const families = part && CLOCK_UNITS.includes(part) ? (["datetime", "timestamp", "time"] as const) : DATE_FAMILIES;
  if (!part || /^(milli|micro)/.test(part) || !hasFamily(value, ...families))
    throwUnsupported(`The part ${`${field}`.toUpperCase()} of a ${getFamily(value.type)} value`);
  return createCast(part === "epoch" ? `floor(epoch(${value.sql}))` : `${part}(${value.sql})`, HUGE_INTEGER);
}

function translateDateFormat(format: Value): string {
  return translateFormat(format, FORMAT_PATTERN, (element) => FORMAT_ELEMENTS.get(element.toUpperCase()));
}

/** Defines TO_DATE, TO_TIMESTAMP and their TRY_ forms. */
function defineConversion(type: Value["type"]): Overload[] {
  const isTry = ({ node }: Call): boolean => node.name.startsWith("try_");
  return [
    [
      "any",
      (call, value) =>
        isTry(call) && !hasFamily(value, "text")
          ? throwUnsupportedCall(call)
          : castValue(value, type, isTry(call), call.warehouse),
    ],
    [
      "text text",
      (call, text, format) =>
        hasFamily(call.values[0] as Value, "text")
          ? createCast(formatDateParsing(text.sql, translateDateFormat(format), isTry(call)), type)
          : throwUnsupportedCall(call),
    ],
    [
      "integer|decimal integer",
      (call, number, { literal }) =>
        type !== TYPES.date && !isTry(call) && [0, 3, 6, 9].includes(literal as number)
          ? convertEpoch(number, Number(literal), type)
          : throwUnsupportedCall(call),
    ],
  ];
}

export const DATE_FUNCTIONS: FunctionDefinitions = {
  "date to_date try_to_date": defineConversion(TYPES.date),
  "to_timestamp to_timestamp_ntz try_to_timestamp try_to_timestamp_ntz": defineConversion(TYPES.datetime),
  to_timestamp_ltz: defineConversion(TYPES.timestamp),
  "to_char to_varchar": [
    ["any", ({ warehouse }, value) => castValue(value, TYPES.text, false, warehouse)],
    [
      "any text",
      (call, date, format) =>
        hasFamily(date, ...DATE_FAMILIES)
          ? createCast(`strftime(${date.sql}, ${translateDateFormat(format)})`, TYPES.text)
          : throwUnsupportedCall(call),
    ],
  ],
  date_part: [["text any", (_, part, date) => extractDatePart(part.literal, date)]],
  [DATE_PART_FUNCTIONS]: [["any", ({ node }, date) => extractDatePart(node.name, date)]],
  date_trunc: [
    [
      "text any",
      (call, part, date) =>
        hasFamily(date, ...DATE_FAMILIES)
          ? truncateDate(date, parseDateUnit(part.literal))
          : throwUnsupportedCall(call),
    ],
  ],
  "dateadd timestampadd": [
    [`text integer ${DATE}`, (_, part, count, date) => addDateUnits(date, parseDateUnit(part.literal), count.sql)],
  ],
  "datediff timestampdiff": [
    [`text ${DATE} ${DATE}`, (_, part, start, end) => countBoundaries(start, end, parseDateUnit(part.literal))],
  ],
  last_day: [[`${DATE} -> date`, "last_day($1)"]],
  dayname: [[`${DATE} -> text`, "strftime($1, '%a')"]],
  monthname: [[`${DATE} -> text`, "strftime($1, '%b')"]],
  // A month or a day out of range carries over.
  date_from_parts: [
    [
      "integer integer integer -> date",
      "make_date($1, 1, 1) + to_months(CAST($2 - 1 AS INTEGER)) + to_days(CAST($3 - 1 AS INTEGER))",
    ],
  ],
  convert_timezone: [
    // The result keeps its time zone, which no other value does, so it can only be cast to a local time or a date.
    [
      "text timestamp|datetime|date",
      (_, zone, { sql }) => ({
        ...createCast(sql, TYPES.opaque),
        localTime: buildUtcToLocalSql(sql, getZoneName(zone)),
      }),
    ],
    [
      "text text datetime",
      (_, source, target, local) => ({
        sql: buildUtcToLocalSql(formatUtcTime(local.sql, getZoneName(source)), getZoneName(target)),
        type: TYPES.datetime,
      }),
    ],
  ],
};
