import { type DatePart, describeLocalTime, type FunctionSemantics, SqlFunctions } from "../../ast/functions.js";
import { createCallNode, createOperationNode } from "../../ast/node-factories.js";
import type { CallNode, ExtractNode } from "../../ast/nodes.js";
import { getConstantValue } from "../../ast/traversal.js";
import { STRFTIME_PARTS } from "../duckdb/functions.js";
import { approximateDifference, STATISTICAL_FUNCTIONS } from "../duckdb/warehouse/function-semantics.js";

/** A field that only approximations have. BigQuery counts from 1 on Sunday. */
const ZERO_BASED_WEEKDAY = "dayofweek - 1";
const DATE_PARTS = new Map<string, DatePart>([
  ...(["year", "quarter", "month", "day", "hour", "minute", "second"] as const).map((part) => [part, part] as const),
  [ZERO_BASED_WEEKDAY, "day-of-week"],
  ["isoyear", "iso-year"],
  ["isoweek", "iso-week"],
  ["dayofyear", "day-of-year"],
]);
const FORMAT_TOKENS: Record<string, string> = {
  Y: "YYYY",
  m: "MM",
  d: "DD",
  H: "HH",
  M: "mm",
  S: "ss",
  F: "YYYY-MM-DD",
  T: "HH:mm:ss",
};

/** The semantics of the functions that are translated. */
export const bigqueryFunctions = new SqlFunctions(
  {
    ...STATISTICAL_FUNCTIONS,
    countif: { kind: "aggregate", returns: "integer" },
    "logical_and logical_or": { kind: "aggregate", returns: "boolean" },
    "any_value max_by min_by": { kind: "aggregate", returns: "first-argument", orderSensitive: true },
    array_agg: { kind: "aggregate", orderSensitive: true },
    string_agg: { kind: "aggregate", meaning: "string-aggregate", returns: "text", orderSensitive: true },
    percentile_cont: { kind: "window", meaning: "percentile", returns: "real" },
    percentile_disc: { kind: "window", meaning: "percentile", returns: "first-argument" },
    ifnull: { meaning: "coalesce", returns: "common" },
    "greatest least": { returns: "common" },
    "round floor ceil ceiling trunc": { meaning: "round", returns: "real" },
    rand: { returns: "real", nondeterministic: true },
    safe_divide: ({ operands }) => ({ returns: "real", approximation: createOperationNode("/", ...operands) }),
    mod: ({ operands }) => ({ returns: "integer", approximation: createOperationNode("%", ...operands) }),
    "char_length character_length": { meaning: "length", returns: "integer" },
    left: { meaning: "prefix", returns: "text" },
    strpos: { meaning: "text-search", returns: "integer" },
    regexp_contains: ({ operands }) => ({
      returns: "boolean",
      approximation: createOperationNode("regexp", ...operands),
    }),
    "json_value json_extract_scalar": { meaning: "json-scalar", returns: "text" },
    unnest: { elementColumn: 0 },
    "offset safe_offset": ({ operands }) => ({ approximation: createOperationNode("+", operands[0], 1) }),
    "ordinal safe_ordinal": ({ operands }) => ({ approximation: operands[0] }),
    current_datetime: { returns: "timestamp", readsClock: true },
    date: ({ operands }) => ({
      meaning: "to-date",
      returns: "date",
      ...(operands.length === 2 && describeLocalTime(operands[0], operands[1])),
    }),
    datetime: ({ operands: [operand, zone] }) => {
      const isConverted = operand?.kind === "call" && operand.name === "timestamp" && operand.operands.length === 1;
      return {
        returns: "timestamp",
        ...(zone ? describeLocalTime(isConverted ? operand.operands[0] : operand, zone) : { meaning: "to-timestamp" }),
      };
    },
    "timestamp timestamp_seconds": { meaning: "to-timestamp", returns: "timestamp" },
    timestamp_millis: (call) => describeFromEpoch(call, 1e3),
    timestamp_micros: (call) => describeFromEpoch(call, 1e6),
    unix_seconds: { datePart: "epoch", returns: "integer" },
    unix_millis: (call) => describeToEpoch(call, 1e3),
    unix_micros: (call) => describeToEpoch(call, 1e6),
    "date_trunc datetime_trunc timestamp_trunc": ({ operands }) => ({
      meaning: "date-truncate",
      returns: "first-argument",
      ...describeLocalTime(operands[0], operands[2]),
    }),
    "date_add datetime_add timestamp_add": ({ operands }) => ({
      returns: "first-argument",
      approximation: createOperationNode("+", ...operands),
    }),
    "date_sub datetime_sub timestamp_sub": ({ operands }) => ({
      returns: "first-argument",
      approximation: createOperationNode("-", ...operands),
    }),
    "date_diff datetime_diff timestamp_diff": ({ operands: [end, start, unit] }) =>
      approximateDifference(start, end, getConstantValue(unit)),
    "format_date format_datetime format_timestamp": ({ operands: [format, operand, zone] }) => {
      const datePart = STRFTIME_PARTS.get(getConstantValue(format));
      return { returns: "text", datePart, ...(datePart && describeLocalTime(operand, zone)) };
    },
    "parse_date parse_datetime parse_timestamp": ({ name, operands: [format, text] }) => ({
      returns: name === "parse_date" ? "date" : "timestamp",
      approximation: text,
      textFormat: `${getConstantValue(format)}`.replace(/%(.)/g, (element, letter) => FORMAT_TOKENS[letter] ?? element),
    }),
  },
  { describeExtract },
);

function describeExtract(node: ExtractNode): FunctionSemantics {
  if (node.field === "date") return { returns: "date", datePart: "year-month-day" };
  const approximation =
    node.field === "dayofweek" ? createOperationNode("+", { ...node, field: ZERO_BASED_WEEKDAY }, 1) : undefined;
  return { returns: "integer", datePart: DATE_PARTS.get(node.field), approximation };
}

function describeFromEpoch(call: CallNode, unitsPerSecond: number): FunctionSemantics {
  const seconds = createOperationNode("/", call.operands[0], unitsPerSecond);
  return { returns: "timestamp", approximation: seconds && createCallNode("timestamp_seconds", [seconds], call) };
}

function describeToEpoch(call: CallNode, unitsPerSecond: number): FunctionSemantics {
  return {
    returns: "integer",
    approximation: createOperationNode("*", createCallNode("unix_seconds", call.operands, call), unitsPerSecond),
  };
}
