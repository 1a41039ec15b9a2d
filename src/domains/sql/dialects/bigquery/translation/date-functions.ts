import { castValue, coerceValue } from "../../duckdb/translation/conversions.js";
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
import type { FunctionDefinitions, Overload } from "../../duckdb/translation/signatures.js";
import {
  createCast,
  DATE_FAMILIES,
  getFamily,
  hasFamily,
  TYPES,
  throwUnsupported,
  type Value,
} from "../../duckdb/translation/values.js";
import type { Call } from "../../duckdb/translation/warehouse.js";

const NOW: Value = { sql: "current_localtimestamp()", type: TYPES.timestamp };
const WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const MICROSECONDS_PER_UNIT: Record<string, number> = {
  microsecond: 1,
  millisecond: 1e3,
  second: 1e6,
  minute: 6e7,
  hour: 3.6e9,
  day: 8.64e10,
};
/** `$` is the value. */
const DATE_PARTS = new Map([
  ...["year", "quarter", "month", "day", "dayofyear", "isoyear", "hour", "minute", "second"].map(
    (part) => [part, `${part}($)`] as const,
  ),
  ["dayofweek", "dayofweek($) + 1"],
  ["week", "strftime($, '%U')"],
  ["week(sunday)", "strftime($, '%U')"],
  ["week(monday)", "strftime($, '%W')"],
  ["isoweek", "week($)"],
]);
const FORMAT_ELEMENTS = new Map([
  ...[..."YymdHIMSpjbBaA%"].map((letter) => [`%${letter}`, `%${letter}`] as const),
  ["%F", "%Y-%m-%d"],
  ["%T", "%H:%M:%S"],
  ["%x", "%m/%d/%y"],
  ["%X", "%H:%M:%S"],
]);

export function extractDatePart(field: string, value: Value): Value {
  const isClockPart = CLOCK_UNITS.includes(field) || field === "date";
  const isAllowed = isClockPart ? hasFamily(value, "datetime", "timestamp") : hasFamily(value, ...DATE_FAMILIES);
  if (isAllowed && field === "date") return createCast(value.sql, TYPES.date);
  const template =
    (isAllowed && DATE_PARTS.get(field)) ||
    throwUnsupported(`EXTRACT(${field.toUpperCase()} FROM ${getFamily(value.type)})`);
  return createCast(
    template.replace("$", () => value.sql),
    TYPES.integer,
  );
}

/** Returns DuckDB's unit for `part`, and the day after Monday on which a week starts. */
function parseDatePart({ literal }: Value, date: Value): [unit: string, dayOffset: number] {
  const part = `${literal === "week" ? "week(sunday)" : literal === "isoweek" ? "week(monday)" : literal}`;
  const dayOffset = WEEKDAYS.findIndex((day) => part === `week(${day})`);
  if (dayOffset >= 0) return ["week", dayOffset];
  const isKnown =
    CALENDAR_UNITS.includes(part) || part === "isoyear" || (CLOCK_UNITS.includes(part) && !hasFamily(date, "date"));
  return isKnown ? [part, 0] : throwUnsupported(`The part ${part.toUpperCase()} of a ${getFamily(date.type)}`);
}

function translateAddition({ node }: Call, date: Value, { sql, unit = "" }: Value): Value {
  const units = { date: CALENDAR_UNITS, timestamp: ["day", ...CLOCK_UNITS] }[getFamily(date.type) as string] ?? [
    ...CALENDAR_UNITS,
    ...CLOCK_UNITS,
  ];
  if (!units.includes(unit))
    throwUnsupported(`${node.name.toUpperCase()} of ${unit.toUpperCase()} to a ${getFamily(date.type)}`);
  return addDateUnits(date, unit, node.name.endsWith("sub") ? `(-${sql})` : sql);
}

/** Between timestamps it counts whole units, and between dates or datetimes the boundaries. */
function translateDifference({ node, warehouse }: Call, end: Value, start: Value, part: Value): Value {
  const type = [end, start].find((value) => !hasFamily(value, "date") && value.literal === undefined)?.type ?? end.type;
  const [to, from] = [end, start].map((value) => coerceValue(value, type, warehouse)) as [Value, Value];
  if (!hasFamily(to, "timestamp")) {
    const [unit, dayOffset] = parseDatePart(part, to);
    return countBoundaries(from, to, unit, dayOffset);
  }
  const unitLength =
    MICROSECONDS_PER_UNIT[`${part.literal}`] ??
    throwUnsupported(`${node.name.toUpperCase()} of timestamps in ${part.literal}`);
  return createCast(`(epoch_us(${to.sql}) - epoch_us(${from.sql})) // ${unitLength}`, TYPES.integer);
}

function translateDateFormat(format: Value): string {
  return translateFormat(format, /%(E[\d*]?)?.?/g, (element) => FORMAT_ELEMENTS.get(element));
}

function convertToLocalTime(timestamp: Value, zone: Value): Value {
  return { sql: buildUtcToLocalSql(timestamp.sql, getZoneName(zone)), type: TYPES.datetime };
}

function truncateInTimeZone(_: Call, timestamp: Value, part: Value, zone: Value): Value {
  const start = truncateDate(convertToLocalTime(timestamp, zone), ...parseDatePart(part, timestamp));
  return { sql: formatUtcTime(start.sql, getZoneName(zone)), type: TYPES.timestamp };
}

/** Each family has these functions. They accept the other families too, and read a string literal as their own. */
function defineFamilyFunctions(family: "date" | "datetime" | "timestamp"): FunctionDefinitions {
  const date = [family, ...DATE_FAMILIES].join("|");
  const truncate: Overload = [`${date} text`, (_, value, part) => truncateDate(value, ...parseDatePart(part, value))];
  const format = (_: Call, pattern: Value, value: Value): Value => ({
    sql: `strftime(${value.sql}, ${translateDateFormat(pattern)})`,
    type: TYPES.text,
  });
  return {
    [`${family}_add ${family}_sub`]: [[`${date} interval`, translateAddition]],
    [`${family}_diff`]: [
      [
        `${date} ${date} text`,
        (call, end, start, part) => translateDifference(call, pickTyped(call, 0, end), pickTyped(call, 1, start), part),
      ],
    ],
    [`${family}_trunc`]: [truncate, ["timestamp text text", truncateInTimeZone]],
    [`format_${family}`]: [
      [`text ${date}`, format],
      ["text timestamp text", (call, pattern, value, zone) => format(call, pattern, convertToLocalTime(value, zone))],
    ],
    [`parse_${family}`]: [
      [
        "text text",
        (_, pattern, text) => createCast(formatDateParsing(text.sql, translateDateFormat(pattern)), TYPES[family]),
      ],
    ],
  };
}

/** Keeps a string literal as it is if the other date is not one, so that it takes that one's type. */
function pickTyped({ values }: Call, index: 0 | 1, converted: Value): Value {
  const original = values[index];
  return original?.literal !== undefined && values[1 - index]?.literal === undefined ? original : converted;
}

export const DATE_FUNCTIONS: FunctionDefinitions = {
  ...defineFamilyFunctions("date"),
  ...defineFamilyFunctions("datetime"),
  ...defineFamilyFunctions("timestamp"),
  current_date: [
    ["-> date", "today()"],
    ["text", (_, zone) => createCast(convertToLocalTime(NOW, zone).sql, TYPES.date)],
  ],
  current_datetime: [
    ["-> datetime", NOW.sql],
    ["text", (_, zone) => convertToLocalTime(NOW, zone)],
  ],
  date: [
    ["timestamp|date|datetime -> date", "$1"],
    ["text", ({ warehouse }, text) => createCast(castValue(text, TYPES.timestamp, false, warehouse).sql, TYPES.date)],
    ["timestamp text", (_, timestamp, zone) => createCast(convertToLocalTime(timestamp, zone).sql, TYPES.date)],
    ["integer integer integer -> date", "make_date($1, $2, $3)"],
  ],
  datetime: [
    ["datetime|date|timestamp -> datetime", "$1"],
    [`${"integer ".repeat(6)}-> datetime`, "make_timestamp($1, $2, $3, $4, $5, $6)"],
    ["timestamp text", (_, timestamp, zone) => convertToLocalTime(timestamp, zone)],
  ],
  timestamp: [
    ["text|date|datetime|timestamp", ({ warehouse }, value) => castValue(value, TYPES.timestamp, false, warehouse)],
    [
      "datetime text",
      (_, local, zone) => ({ sql: formatUtcTime(local.sql, getZoneName(zone)), type: TYPES.timestamp }),
    ],
  ],
  last_day: [
    ["date|datetime -> date", "last_day($1)"],
    [
      "date|datetime text",
      (_, value, part) => {
        const date = createCast(value.sql, TYPES.date);
        const [unit, dayOffset] = parseDatePart(part, date);
        if (unit === "day" || unit === "isoyear") throwUnsupported(`LAST_DAY of ${unit.toUpperCase()}`);
        return addDateUnits(addDateUnits(truncateDate(date, unit, dayOffset), unit, "1"), "day", "-1");
      },
    ],
  ],
  timestamp_seconds: [["integer -> timestamp", "make_timestamp($1 * 1000000)"]],
  timestamp_millis: [["integer -> timestamp", "make_timestamp($1 * 1000)"]],
  timestamp_micros: [["integer -> timestamp", "make_timestamp($1)"]],
  unix_seconds: [["timestamp -> integer", "floor(epoch($1))"]],
  unix_millis: [["timestamp -> integer", "floor(epoch_us($1) / 1000)"]],
  unix_micros: [["timestamp -> integer", "epoch_us($1)"]],
  date_from_unix_date: [["integer -> date", "DATE '1970-01-01' + to_days(CAST($1 AS INTEGER))"]],
  unix_date: [["date -> integer", "$1 - DATE '1970-01-01'"]],
  generate_date_array: ["date date", "date date interval"].map((parameters) => [
    parameters,
    (_, start, end, step) => {
      const unit = step?.unit ?? "day";
      if (unit !== "day" && unit !== "week") throwUnsupported(`GENERATE_DATE_ARRAY by ${unit.toUpperCase()}`);
      return createCast(`generate_series(${start.sql}, ${end.sql}, to_${unit}s(CAST(${step?.sql ?? 1} AS INTEGER)))`, {
        kind: "list",
        element: TYPES.date,
      });
    },
  ]),
};
