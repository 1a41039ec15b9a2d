import { describeLocalTime, type FunctionSemantics, SqlFunctions } from "../../ast/functions.js";
import { createCallNode, createLiteralNode, createOperationNode } from "../../ast/node-factories.js";
import type { CallNode } from "../../ast/nodes.js";
import { getConstantValue } from "../../ast/traversal.js";
import { getDatePartSemantics } from "../duckdb/functions.js";
import {
  approximateDifference,
  STATISTICAL_FUNCTIONS,
  toTimestampNode,
} from "../duckdb/warehouse/function-semantics.js";
import { DATE_PART_FUNCTIONS, normalizeDatePart } from "./date-parts.js";

const TEXT_DATE_PARTS = new Map<string, FunctionSemantics["datePart"]>([
  ["YYYY", "year"],
  ["YYYY-MM", "year-month"],
  ["YYYY-MM-DD", "year-month-day"],
]);

const EPOCH_UNITS_PER_SECOND = new Map<string | undefined, number>([
  ["epoch_ms", 1e3],
  ["epoch_us", 1e6],
]);

/** The semantics of the functions that are translated. */
export const snowflakeFunctions = new SqlFunctions(
  {
    ...STATISTICAL_FUNCTIONS,
    "median percentile_cont": { kind: "aggregate", meaning: "percentile", returns: "real" },
    any_value: { kind: "aggregate", returns: "first-argument", orderSensitive: true },
    array_agg: { kind: "aggregate", returns: "json", orderSensitive: true },
    listagg: { kind: "aggregate", meaning: "string-aggregate", returns: "text", orderSensitive: true },
    "ifnull nvl": { meaning: "coalesce", returns: "common" },
    "greatest least": { returns: "common" },
    iff: (call) => ({ approximation: { ...call, name: "if" } }),
    "round floor ceil trunc truncate": { meaning: "round", returns: "first-argument" },
    random: { returns: "integer", nondeterministic: true },
    div0: ({ operands }) => ({ returns: "real", approximation: createOperationNode("/", ...operands) }),
    mod: ({ operands }) => ({ returns: "first-argument", approximation: createOperationNode("%", ...operands) }),
    "to_number to_decimal to_numeric try_to_number try_to_decimal try_to_numeric to_double try_to_double": ({
      operands: [operand],
    }) => ({
      returns: "real",
      approximation: operand && {
        ...operand,
        kind: "cast",
        operand,
        type: { name: "double", type: "real", modifiers: [] },
      },
    }),
    len: { meaning: "length", returns: "integer" },
    left: { meaning: "prefix", returns: "text" },
    position: { meaning: "text-search", returns: "integer" },
    split_part: { meaning: "text-search", returns: "text" },
    startswith: (call) => ({ returns: "boolean", approximation: { ...call, name: "starts_with" } }),
    "regexp_like rlike": ({ operands }) => ({
      returns: "boolean",
      approximation: createOperationNode("regexp", operands[0], operands[1]),
    }),
    "to_char to_varchar": ({ operands: [operand, format] }) => ({
      returns: "text",
      datePart: TEXT_DATE_PARTS.get(`${getConstantValue(format)}`.toUpperCase()),
      approximation: format ? undefined : operand,
    }),
    "parse_json try_parse_json": (call) => ({
      returns: "json",
      approximation: call.name === "parse_json" ? undefined : { ...call, name: "parse_json" },
    }),
    array_size: (call) => ({ returns: "integer", approximation: { ...call, name: "json_array_length" } }),
    flatten: { columns: ["SEQ", "KEY", "PATH", "INDEX", "VALUE", "THIS"], elementColumn: 4, keyColumn: 1 },
    split_to_table: (call) => ({
      columns: ["SEQ", "INDEX", "VALUE"],
      elementColumn: 2,
      approximation: { ...call, name: "split" },
    }),
    "date to_date try_to_date": (call) => describeDateConversion(call, "date"),
    "to_timestamp to_timestamp_ntz to_timestamp_ltz try_to_timestamp try_to_timestamp_ntz": (call) =>
      describeDateConversion(call, "timestamp"),
    convert_timezone: describeZoneConversion,
    date_trunc: { meaning: "date-truncate" },
    date_part: (call) => {
      const [part, date] = call.operands;
      const unitsPerSecond = EPOCH_UNITS_PER_SECOND.get(normalizeDatePart(getConstantValue(part)));
      if (!unitsPerSecond || !date) return describeDatePart(getConstantValue(part));
      const seconds = createCallNode("date_part", [createLiteralNode("epoch_second"), date], call);
      return { returns: "integer", approximation: createOperationNode("*", seconds, unitsPerSecond) };
    },
    contains: (call) => ({
      returns: "boolean",
      approximation: createOperationNode(">", { ...call, name: "strpos" }, 0),
    }),
    [DATE_PART_FUNCTIONS]: ({ name }) => describeDatePart(name),
    "datediff timestampdiff": ({ operands: [unit, start, end] }) =>
      approximateDifference(start, end, normalizeDatePart(getConstantValue(unit))),
    "dateadd timestampadd": ({ operands: [unit, count, date] }) => {
      const units = [normalizeDatePart(getConstantValue(unit)) ?? ""];
      const operand = createLiteralNode(getConstantValue(count) ?? "");
      return {
        approximation: createOperationNode("+", toTimestampNode(date), {
          ...operand,
          kind: "interval",
          operand,
          units,
        }),
      };
    },
  },
  {
    describeExtract: ({ field }) => describeDatePart(field),
    describeCast: ({ operand, type }) =>
      type.type === "timestamp" && operand.kind === "call" && operand.name === "convert_timezone"
        ? describeZoneConversion(operand)
        : {},
  },
);

function describeZoneConversion({ operands }: CallNode): FunctionSemantics {
  return { returns: "timestamp", ...describeLocalTime(operands.at(-1), operands.at(-2), operands.at(-3)) };
}

function describeDatePart(part: unknown): FunctionSemantics {
  return { ...getDatePartSemantics(normalizeDatePart(part) ?? ""), returns: "integer" };
}

/** The second argument is a format, or the scale of a number of seconds. */
function describeDateConversion(call: CallNode, returns: "date" | "timestamp"): FunctionSemantics {
  const [operand, parameter] = [call.operands[0], getConstantValue(call.operands[1])];
  if (typeof parameter === "string") {
    const textFormat = parameter.toUpperCase().replace("HH24", "HH").replace("MI", "mm").replace("SS", "ss");
    return { returns, approximation: operand, textFormat };
  }
  const seconds = parameter === undefined ? undefined : createOperationNode("/", operand, 10 ** parameter);
  return {
    returns,
    meaning: `to-${returns}`,
    approximation: seconds && createCallNode("to_timestamp", [seconds], call),
  };
}
