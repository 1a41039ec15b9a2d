import { type DatePart, type FunctionSemantics, SqlFunctions } from "../../ast/functions.js";
import { createLiteralNode, createOperationNode } from "../../ast/node-factories.js";
import { getConstantValue } from "../../ast/traversal.js";

/** Each is also the name of a function that extracts it. */
const DATE_PARTS = new Map<string, DatePart>([
  ...(["year", "quarter", "month", "day", "hour", "minute", "second", "epoch"] as const).map(
    (part) => [part, part] as const,
  ),
  ["isoyear", "iso-year"],
  ["week", "iso-week"],
  ["dayofmonth", "day"],
  ["dayofyear", "day-of-year"],
  ["dayofweek", "day-of-week"],
  ["isodow", "iso-day-of-week"],
]);
const DATE_PART_ABBREVIATIONS: Record<string, string> = { doy: "dayofyear", dow: "dayofweek" };

/** The `strftime` formats that print one `DatePart`. */
export const STRFTIME_PARTS: ReadonlyMap<unknown, DatePart> = new Map([
  ["%Y", "year"],
  ["%m", "month"],
  ["%d", "day"],
  ["%H", "hour"],
  ["%Y-%m", "year-month"],
  ["%m-%d", "month-day"],
  ["%Y-%m-%d", "year-month-day"],
] as const);

export const duckdbFunctions = new SqlFunctions(
  {
    [`stddev stddev_pop stddev_samp variance var_pop var_samp corr covar_pop covar_samp regr_avgx regr_avgy
      regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy entropy kurtosis kurtosis_pop skewness sem mad product
      geomean geometric_mean wavg weighted_avg`]: { kind: "aggregate", returns: "real" },
    "mean favg decimal_average": { kind: "aggregate", meaning: "avg", returns: "real" },
    "fsum kahan_sum sumkahan sum_no_overflow": { kind: "aggregate", meaning: "sum", returns: "first-argument" },
    count_star: { kind: "aggregate", meaning: "count", returns: "integer" },
    "count_if countif regr_count approx_count_distinct bit_and bit_or bit_xor": {
      kind: "aggregate",
      returns: "integer",
    },
    "bool_and bool_or": { kind: "aggregate", returns: "boolean" },
    "median quantile_cont percentile_cont": { kind: "aggregate", meaning: "percentile", returns: "real" },
    "quantile quantile_disc percentile_disc approx_quantile reservoir_quantile": {
      kind: "aggregate",
      meaning: "percentile",
    },
    "histogram histogram_exact bitstring_agg combine_aggr": { kind: "aggregate" },
    [`any_value arbitrary first last mode arg_max arg_min argmax argmin max_by min_by arg_max_null arg_min_null
      arg_max_nulls_last arg_min_nulls_last`]: { kind: "aggregate", returns: "first-argument", orderSensitive: true },
    "string_agg group_concat listagg": {
      kind: "aggregate",
      meaning: "string-aggregate",
      returns: "text",
      orderSensitive: true,
    },
    "list array_agg approx_top_k lttb variant_group_object json_group_array json_group_object json_group_structure": {
      kind: "aggregate",
      orderSensitive: true,
    },
    rank_dense: { kind: "window", meaning: "rank", returns: "integer" },
    fill: { kind: "window", returns: "first-argument", orderSensitive: true },
    ifnull: { meaning: "coalesce", returns: "common" },
    "greatest least": { returns: "common" },
    "round floor ceil ceiling trunc": { meaning: "round", returns: "first-argument" },
    pow: { returns: "real" },
    random: { returns: "real", nondeterministic: true },
    "len char_length character_length": { meaning: "length", returns: "integer" },
    left: { meaning: "prefix", returns: "text" },
    "strpos instr position": { meaning: "text-search", returns: "integer" },
    split_part: { meaning: "text-search", returns: "text" },
    "right format printf concat_ws lpad rpad regexp_replace dayname monthname": { returns: "text" },
    starts_with: { returns: "boolean" },
    regexp_matches: ({ operands }) => ({
      returns: "boolean",
      approximation: createOperationNode("regexp", operands[0], operands[1]),
    }),
    "list_contains array_contains": ({ operands: [list, element] }) => ({
      returns: "boolean",
      approximation: createOperationNode(
        "=",
        list && { ...list, kind: "subscript", operand: list, index: createLiteralNode(1) },
        element,
      ),
    }),
    unnest: { elementColumn: 0 },
    json_extract_string: { meaning: "json-scalar", returns: "text" },
    json_extract: { meaning: "json-document", returns: "json" },
    "json_each json_tree": { columns: ["key", "value", "type", "atom", "id", "parent", "fullkey", "path"] },
    "now get_current_timestamp transaction_timestamp localtimestamp current_localtimestamp": {
      returns: "timestamp",
      readsClock: true,
    },
    today: { returns: "date", readsClock: true },
    "localtime current_localtime get_current_time": { returns: "time", readsClock: true },
    ago: { returns: "timestamp", readsClock: true },
    age: { meaning: "date-difference", returns: "interval" },
    "date_diff datediff date_sub datesub": { meaning: "date-difference", returns: "integer" },
    date: { meaning: "to-date", returns: "date" },
    "make_date last_day": { returns: "date" },
    to_timestamp: { meaning: "to-timestamp", returns: "timestamp" },
    "strptime try_strptime make_timestamp time_bucket": { returns: "timestamp" },
    "date_trunc datetrunc": { meaning: "date-truncate", returns: "timestamp" },
    timezone: { meaning: "at-time-zone", returns: "timestamp" },
    "date_part datepart": ({ operands }) => getDatePartSemantics(`${getConstantValue(operands[0])}`.toLowerCase()),
    [[...DATE_PARTS.keys()].join(" ")]: ({ name }) => getDatePartSemantics(name),
    strftime: ({ operands }) => ({
      returns: "text",
      datePart: operands.map((operand) => STRFTIME_PARTS.get(getConstantValue(operand))).find(Boolean),
    }),
  },
  { describeExtract: ({ field }) => getDatePartSemantics(field) },
);

export function getDatePartSemantics(field: string): FunctionSemantics {
  const datePart = DATE_PARTS.get(DATE_PART_ABBREVIATIONS[field] ?? field);
  return { returns: datePart === "epoch" ? "real" : "integer", datePart };
}
