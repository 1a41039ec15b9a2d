import { type DatePart, type FunctionSemantics, SqlFunctions } from "../../ast/functions.js";
import { createOperationNode } from "../../ast/node-factories.js";
import { getConstantValue } from "../../ast/traversal.js";

const EXTRACT_FIELDS = new Map<string, DatePart>([
  ...(["year", "quarter", "month", "day", "hour", "minute", "second", "epoch"] as const).map(
    (part) => [part, part] as const,
  ),
  ["isoyear", "iso-year"],
  ["week", "iso-week"],
  ["doy", "day-of-year"],
  ["dow", "day-of-week"],
  ["isodow", "iso-day-of-week"],
]);
const TO_CHAR_FORMATS = new Map<string, DatePart>([
  ["yyyy", "year"],
  ["iyyy", "iso-year"],
  ["q", "quarter"],
  ["mm", "month"],
  ["iw", "iso-week"],
  ["dd", "day"],
  ["hh24", "hour"],
  ["id", "iso-day-of-week"],
  ["yyyy-mm", "year-month"],
  ["mm-dd", "month-day"],
  ["yyyy-mm-dd", "year-month-day"],
]);
/** The formats whose tokens `formatDate` shares. */
const NUMERIC_DATE_FORMAT = /^(YYYY|MM|DD|[-/. ])+$/;
const CLOCK_STRINGS = ["now", "today", "tomorrow", "yesterday"];

export const postgresFunctions = new SqlFunctions(
  {
    [`stddev stddev_pop stddev_samp variance var_pop var_samp corr covar_pop covar_samp regr_avgx regr_avgy
      regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy`]: { kind: "aggregate", returns: "real" },
    "regr_count bit_and bit_or bit_xor": { kind: "aggregate", returns: "integer" },
    "bool_and bool_or every": { kind: "aggregate", returns: "boolean" },
    percentile_cont: { kind: "aggregate", meaning: "percentile", returns: "real" },
    percentile_disc: { kind: "aggregate", meaning: "percentile" },
    "mode range_agg range_intersect_agg": { kind: "aggregate" },
    any_value: { kind: "aggregate", returns: "first-argument", orderSensitive: true },
    string_agg: { kind: "aggregate", meaning: "string-aggregate", returns: "text", orderSensitive: true },
    "array_agg xmlagg": { kind: "aggregate", orderSensitive: true },
    [`json_agg json_agg_strict json_object_agg json_object_agg_strict json_object_agg_unique
      json_object_agg_unique_strict jsonb_agg jsonb_agg_strict jsonb_object_agg jsonb_object_agg_strict
      jsonb_object_agg_unique jsonb_object_agg_unique_strict`]: {
      kind: "aggregate",
      returns: "json",
      orderSensitive: true,
    },
    "greatest least": { returns: "common" },
    // These have no overload for integers.
    "round floor ceil ceiling trunc": { meaning: "round", returns: "real" },
    pow: { returns: "real" },
    "random random_normal": { returns: "real", nondeterministic: true },
    btrim: { meaning: "trim", returns: "text" },
    "char_length character_length": { meaning: "length", returns: "integer" },
    left: { meaning: "prefix", returns: "text" },
    "strpos position": { meaning: "text-search", returns: "integer" },
    split_part: { meaning: "text-search", returns: "text" },
    regexp_like: ({ operands: [text, pattern, flags] }) => ({
      returns: "boolean",
      approximation: createOperationNode(flags ? "iregexp" : "regexp", text, pattern),
    }),
    "right initcap format concat_ws": { returns: "text" },
    "cardinality array_length": { meaning: "array-length", returns: "integer" },
    "json_extract_path_text jsonb_extract_path_text": { meaning: "json-scalar", returns: "text" },
    "json_extract_path jsonb_extract_path": { meaning: "json-document", returns: "json" },
    "json_each json_each_text jsonb_each jsonb_each_text": { columns: ["key", "value"] },
    "json_array_elements jsonb_array_elements": { columns: ["value"], returns: "json", elementColumn: 0 },
    "json_array_elements_text jsonb_array_elements_text": { columns: ["value"], returns: "text", elementColumn: 0 },
    unnest: ({ name, operands }) => ({ columns: operands.length > 1 ? operands.map(() => name) : undefined }),
    // A series of dates is one of timestamps.
    generate_series: ({ operands }) => ({ returns: operands.length === 2 ? "first-argument" : undefined }),
    "now localtimestamp clock_timestamp statement_timestamp transaction_timestamp": {
      returns: "timestamp",
      readsClock: true,
    },
    localtime: { returns: "time", readsClock: true },
    timeofday: { returns: "text", readsClock: true },
    age: ({ operands }) => ({ meaning: "date-difference", returns: "interval", readsClock: operands.length === 1 }),
    date: { meaning: "to-date", returns: "date" },
    make_date: { returns: "date" },
    to_date: ({ operands: [text, format] }) => {
      const textFormat = `${getConstantValue(format)}`.toUpperCase();
      return NUMERIC_DATE_FORMAT.test(textFormat)
        ? { returns: "date", approximation: text, textFormat }
        : { returns: "date" };
    },
    to_timestamp: { meaning: "to-timestamp", returns: "timestamp" },
    date_trunc: { meaning: "date-truncate", returns: "timestamp" },
    timezone: { meaning: "at-time-zone", returns: "timestamp" },
    date_part: ({ operands }) => getExtractFieldSemantics(`${getConstantValue(operands[0])}`.toLowerCase()),
    to_char: ({ operands }) => ({
      returns: "text",
      datePart: TO_CHAR_FORMATS.get(`${getConstantValue(operands[1])}`.toLowerCase()),
    }),
  },
  {
    describeExtract: ({ field }) => getExtractFieldSemantics(field),
    describeCast: ({ operand, type }) => ({
      readsClock: type.type !== "text" && CLOCK_STRINGS.includes(`${getConstantValue(operand)}`.toLowerCase()),
    }),
  },
);

function getExtractFieldSemantics(field: string): FunctionSemantics {
  return { returns: "real", datePart: EXTRACT_FIELDS.get(field) };
}
