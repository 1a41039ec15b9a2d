import { type DatePart, describeLocalTime, SqlFunctions } from "../../ast/functions.js";
import { getConstantValue } from "../../ast/traversal.js";

const DATE_PARTS = new Map<unknown, DatePart>([
  ...(["year", "quarter", "month", "day", "hour", "minute", "second"] as const).map((part) => [part, part] as const),
  ["dayofmonth", "day"],
  ["dayofyear", "day-of-year"],
  ["weekofyear", "iso-week"],
]);
const FORMAT_PARTS = new Map<unknown, DatePart>([
  ["%Y", "year"],
  ["%x", "iso-year"],
  ["%m", "month"],
  ["%v", "iso-week"],
  ["%d", "day"],
  ["%H", "hour"],
  ["%i", "minute"],
  ["%s", "second"],
  ["%j", "day-of-year"],
  ["%w", "day-of-week"],
  ["%Y-%m", "year-month"],
  ["%m-%d", "month-day"],
  ["%Y-%m-%d", "year-month-day"],
]);

export const mysqlFunctions = new SqlFunctions(
  {
    "std stddev stddev_pop stddev_samp variance var_pop var_samp": { kind: "aggregate", returns: "real" },
    "bit_and bit_or bit_xor": { kind: "aggregate", returns: "integer" },
    any_value: { returns: "first-argument", orderSensitive: true },
    group_concat: { kind: "aggregate", meaning: "string-aggregate", returns: "text", orderSensitive: true },
    "json_arrayagg json_objectagg": { kind: "aggregate", returns: "json", orderSensitive: true },
    ifnull: { meaning: "coalesce", returns: "common" },
    "greatest least": { returns: "common" },
    "round truncate": { meaning: "round", returns: "first-argument" },
    "floor ceil ceiling": { meaning: "round", returns: "integer" },
    "pow log2": { returns: "real" },
    rand: { returns: "real", nondeterministic: true },
    "lcase ucase": { meaning: "change-case", returns: "text" },
    "char_length character_length": { meaning: "length", returns: "integer" },
    mid: { meaning: "substring", returns: "text" },
    left: { meaning: "prefix", returns: "text" },
    "instr position": { meaning: "text-search", returns: "integer" },
    substring_index: { meaning: "text-search", returns: "text" },
    "right concat_ws lpad rpad format dayname monthname": { returns: "text" },
    json_extract: { meaning: "json-document", returns: "json" },
    date: { meaning: "to-date", returns: "date" },
    "last_day str_to_date": { returns: "date" },
    [[...DATE_PARTS.keys()].join(" ")]: ({ name }) => ({ returns: "integer", datePart: DATE_PARTS.get(name) }),
    date_format: ({ operands }) => ({ returns: "text", datePart: FORMAT_PARTS.get(getConstantValue(operands[1])) }),
    "datediff timestampdiff": { meaning: "date-difference", returns: "integer" },
    "date_add date_sub adddate subdate": { returns: "first-argument" },
    unix_timestamp: ({ operands }) =>
      operands.length > 0 ? { returns: "integer", datePart: "epoch" } : { returns: "integer", readsClock: true },
    convert_tz: ({ operands: [operand, sourceZone, zone] }) => ({
      returns: "timestamp",
      ...describeLocalTime(operand, zone, sourceZone),
    }),
    from_unixtime: { meaning: "to-timestamp", returns: "timestamp" },
    "curdate utc_date": { returns: "date", readsClock: true },
    "curtime utc_time": { returns: "time", readsClock: true },
    "now localtime localtimestamp utc_timestamp": { returns: "timestamp", readsClock: true },
  },
  { describeExtract: ({ field }) => ({ returns: "integer", datePart: DATE_PARTS.get(field) }) },
);
