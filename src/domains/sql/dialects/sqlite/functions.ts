import { type DatePart, type FunctionSemantics, SqlFunctions } from "../../ast/functions.js";
import type { CallNode } from "../../ast/nodes.js";
import { getConstantValue } from "../../ast/traversal.js";

const STRFTIME_PARTS = new Map<unknown, DatePart>([
  ["%Y", "year"],
  ["%G", "iso-year"],
  ["%m", "month"],
  ["%V", "iso-week"],
  ["%d", "day"],
  ["%H", "hour"],
  ["%M", "minute"],
  ["%S", "second"],
  ["%s", "epoch"],
  ["%j", "day-of-year"],
  ["%w", "day-of-week"],
  ["%u", "iso-day-of-week"],
  ["%Y-%m", "year-month"],
  ["%m-%d", "month-day"],
  ["%Y-%m-%d", "year-month-day"],
  ["%F", "year-month-day"],
]);

export const sqliteFunctions = new SqlFunctions({
  // With several arguments these are scalar functions.
  "min max": ({ name, operands }) => ({
    kind: operands.length < 2 ? "aggregate" : undefined,
    meaning: name === "min" ? "min" : "max",
    returns: "common",
  }),
  total: { kind: "aggregate", meaning: "sum", returns: "real" },
  median: { kind: "aggregate", returns: "real" },
  "percentile percentile_cont percentile_disc": { kind: "aggregate", meaning: "percentile", returns: "real" },
  "group_concat string_agg": { kind: "aggregate", meaning: "string-aggregate", returns: "text", orderSensitive: true },
  "json_group_array json_group_object jsonb_group_array jsonb_group_object": {
    kind: "aggregate",
    returns: "json",
    orderSensitive: true,
  },
  ifnull: { meaning: "coalesce", returns: "common" },
  round: { meaning: "round", returns: "real" },
  "floor ceil ceiling trunc": { meaning: "round", returns: "first-argument" },
  pow: { returns: "real" },
  random: { returns: "integer", nondeterministic: true },
  randomblob: { returns: "blob", nondeterministic: true },
  instr: { meaning: "text-search", returns: "integer" },
  "printf format concat_ws": { returns: "text" },
  "json_extract jsonb_extract": { meaning: "json-scalar" },
  json_array_length: { returns: "integer" },
  "json_each json_tree jsonb_each jsonb_tree": (call) => ({
    columns: ["key", "value", "type", "atom", "id", "parent", "fullkey", "path"],
    elementColumn: 1,
    keyColumn: 0,
    approximation: call.operands.length > 1 ? { ...call, name: "json_extract" } : undefined,
  }),
  generate_series: { columns: ["value"], returns: "integer" },
  date: (call) => getDateCallSemantics(call, { meaning: "to-date", returns: "date" }),
  time: (call) => getDateCallSemantics(call, { returns: "time" }),
  datetime: (call) => getDateCallSemantics(call, { meaning: "to-timestamp", returns: "timestamp" }),
  julianday: (call) => getDateCallSemantics(call, { returns: "real" }),
  unixepoch: (call) => getDateCallSemantics(call, { returns: "integer" }),
  timediff: (call) => getDateCallSemantics(call, { meaning: "date-difference", returns: "text" }),
  strftime: (call) =>
    getDateCallSemantics(
      call,
      { returns: "text", datePart: STRFTIME_PARTS.get(getConstantValue(call.operands[0])) },
      1,
    ),
});

/** A date function reads the clock when it is given 'now', or has no time value at `timeIndex`. */
function getDateCallSemantics({ operands }: CallNode, semantics: FunctionSemantics, timeIndex = 0): FunctionSemantics {
  const hasNow = operands.some((operand) => `${getConstantValue(operand)}`.toLowerCase() === "now");
  return { ...semantics, readsClock: hasNow || operands.length === timeIndex };
}
