import type { DataType } from "../../duckdb/engine/data-types.js";
import { formatIsoParsing } from "../../duckdb/translation/dates.js";
import {
  createCast,
  createDecimalType,
  createGuardedCast,
  DATE_FAMILIES,
  formatChecked,
  getFamily,
  HUGE_INTEGER,
  NUMBER_PATTERN,
  NUMERIC_FAMILIES,
  TYPES,
  type Value,
} from "../../duckdb/translation/values.js";

/** A numeral below this is seconds since 1970. Each further factor of 1,000 makes it the next smaller unit. */
const MAX_EPOCH_SECONDS = 31_536_000_000n;

export function createNumberType(scale: number, precision?: number): DataType {
  return scale === 0 ? HUGE_INTEGER : createDecimalType(scale, precision);
}

export function castValue(value: Value, type: DataType, isTry: boolean): Value | undefined {
  const [{ sql }, from, to] = [value, getFamily(value.type), getFamily(type)];
  if (value.localTime && (to === "date" || to === "datetime")) return createCast(value.localTime, type);
  if (from === "json") {
    const text = createCast(`json_extract_string(${sql}, '$')`, TYPES.text);
    return to === "text" ? text : castValue(text, type, isTry);
  }
  if (to === "json")
    return ["text", "boolean", ...NUMERIC_FAMILIES].includes(from) ? { sql: `to_json(${sql})`, type } : undefined;
  if (to === "text" && from === "datetime") return createCast(`strftime(${sql}, '%Y-%m-%d %H:%M:%S.%g')`, type);
  if (to === "text")
    return ["integer", "decimal", "boolean", "date"].includes(from) ? createCast(sql, type) : undefined;
  if ((from === "boolean" && to === "integer") || (NUMERIC_FAMILIES.includes(from) && to === "boolean"))
    return createCast(sql, type);
  if ((from === "integer" || from === "decimal") && (to === "datetime" || to === "timestamp"))
    return convertEpoch(value, 0, type);
  if (from !== "text") return undefined;
  if (to === "float") return createGuardedCast(sql, `${NUMBER_PATTERN}|(?i)[-+]?inf(inity)?|nan`, type, isTry);
  if (NUMERIC_FAMILIES.includes(to)) return createGuardedCast(sql, NUMBER_PATTERN, type, isTry);
  if (to === "time") return createGuardedCast(sql, String.raw`\d\d?:\d\d(:[\d.]+)?`, type, isTry);
  const parsed =
    to === "boolean"
      ? `CASE WHEN lower(${sql}) IN ('true', 't', 'yes', 'y', 'on', '1') THEN true WHEN lower(${sql}) IN ('false', 'f', 'no', 'n', 'off', '0') THEN false END`
      : DATE_FAMILIES.includes(to) && formatDateDetection(value, to === "timestamp");
  if (!parsed) return undefined;
  return createCast(
    isTry ? parsed : `coalesce(${parsed}, ${formatChecked("NULL", `${sql} IS NOT NULL`, `The text is not a ${to}`)})`,
    type,
  );
}

/** `scale` is 0 for seconds, 3 for milliseconds, and so on. */
export function convertEpoch({ sql }: Value, scale: number, type: DataType): Value {
  return createCast(
    `make_timestamp(CAST(CAST(${sql} AS DECIMAL(38, 9)) * ${(10 ** (6 - scale)).toFixed(3)} AS BIGINT))`,
    type,
  );
}

/** The formats that AUTO detects. An offset counts only for a type with a time zone. Any other text gives NULL. */
function formatDateDetection({ sql, literal }: Value, hasZone: boolean): string {
  const iso = formatIsoParsing(sql, hasZone, true);
  if (/^\d{4}-/.test(`${literal}`)) return iso;
  const number = `TRY_CAST(${sql} AS BIGINT)`;
  const units = [`${number} * 1000000`, `${number} * 1000`, number].map(
    (microseconds, index) => `WHEN ${number} < ${MAX_EPOCH_SECONDS * 1000n ** BigInt(index)} THEN ${microseconds}`,
  );
  const epoch = `make_timestamp(CASE WHEN regexp_full_match(${sql}, '\\d+') THEN CASE ${units.join(" ")} ELSE ${number} // 1000 END END)`;
  return `coalesce(${iso}, try_strptime(${sql}, ['%d-%b-%Y', '%d-%B-%Y', '%m/%d/%Y', '%m/%d/%Y %H:%M:%S']), ${epoch})`;
}
