// Date functions in DuckDB's terms. A unit is a name that DuckDB knows, with weeks that start on Monday.
import { quoteSqlString } from "../../../catalog/sql-tokenizer.js";
import { createCast, createGuardedCast, hasFamily, TYPES, throwUnsupported, type Value } from "./values.js";

export const CALENDAR_UNITS: string[] = ["year", "quarter", "month", "week", "day"];
export const CLOCK_UNITS: string[] = ["hour", "minute", "second", "millisecond", "microsecond"];
/** Text that starts with an ISO 8601 date. DuckDB also accepts slashes, and words such as "epoch". */
const ISO_TIMESTAMP_PATTERN = String.raw`\s*\d{4}-\d\d?-\d\d?([ T].*)?`;

/** A date stays one unless `unit` is shorter than a day. */
export function addDateUnits(date: Value, unit: string, count: string): Value {
  const type = hasFamily(date, "date") && CLOCK_UNITS.includes(unit) ? TYPES.datetime : date.type;
  return createCast(
    `${date.sql} + to_${unit}s(CAST(${count} AS ${CLOCK_UNITS.includes(unit) ? "BIGINT" : "INTEGER"}))`,
    type,
  );
}

/** A week starts `dayOffset` days after Monday. */
export function truncateDate(date: Value, unit: string, dayOffset = 0): Value {
  if (dayOffset === 0) return createCast(`date_trunc('${unit}', ${date.sql})`, date.type);
  return createCast(`date_trunc('week', ${date.sql} - to_days(${dayOffset})) + to_days(${dayOffset})`, date.type);
}

/** Counts the boundaries of `unit` from `start` to `end`. */
export function countBoundaries(start: Value, end: Value, unit: string, dayOffset = 0): Value {
  const operands = [start, end].map((date) => truncateDate(createCast(date.sql, TYPES.datetime), unit, dayOffset).sql);
  const sql = unit === "week" ? `(date_diff('day', ${operands}) // 7)` : `date_diff('${unit}', ${operands})`;
  return { sql, type: TYPES.integer };
}

/** Converts an instant in UTC to the local time of `zone`. */
export function buildUtcToLocalSql(timestamp: string, zone: string): string {
  return `timezone(${zone}, CAST(${timestamp} AS TIMESTAMPTZ))`;
}

/** Converts a local time in `zone` to UTC. */
export function formatUtcTime(localTime: string, zone: string): string {
  return `CAST(timezone(${zone}, CAST(${localTime} AS TIMESTAMP)) AS TIMESTAMP)`;
}

/** Returns the text of a time zone. DuckDB reads an offset such as "+05" differently, so only names are admitted. */
export function getZoneName({ literal, sql }: Value): string {
  return /^(UTC|[A-Z][a-z]+\/[A-Za-z_/-]+)$/.test(`${literal}`)
    ? sql
    : throwUnsupported("A time zone that is not a literal name");
}

/**
 * Translates a literal format to DuckDB's `strftime`. `pattern` matches each element, and anything else that needs a
 * translation. `getElement` returns undefined for one that is not admitted.
 */
export function translateFormat(
  { literal }: Value,
  pattern: RegExp,
  getElement: (text: string) => string | undefined,
): string {
  if (typeof literal !== "string") throwUnsupported("A date format that is not a literal");
  return quoteSqlString(
    literal.replace(pattern, (text) => getElement(text) ?? throwUnsupported(`The format element ${text}`)),
  );
}

/** Parses `text` by `format`, which is from `translateFormat`. DuckDB would take 1900 for a missing year. */
export function formatDateParsing(text: string, format: string, isTry = false): string {
  const operands = /%y/i.test(format) ? [text, format] : [`'1970 ' || ${text}`, `'%Y ' || ${format}`];
  return `${isTry ? "try_" : ""}strptime(${operands})`;
}

/** Parses ISO 8601 text to a TIMESTAMP. An offset is applied if `hasZone`, and otherwise ignored. */
export function formatIsoParsing(text: string, hasZone: boolean, isTry: boolean): string {
  // DuckDB accepts no space before an offset.
  const operand = String.raw`regexp_replace(${text}, ' ([-+][\d:]+)\z', '\1')`;
  const type = { kind: "scalar", name: hasZone ? "TIMESTAMPTZ" : "TIMESTAMP" } as const;
  return `CAST(${createGuardedCast(operand, ISO_TIMESTAMP_PATTERN, type, isTry).sql} AS TIMESTAMP)`;
}
