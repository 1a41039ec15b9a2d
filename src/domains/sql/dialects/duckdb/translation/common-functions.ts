// The functions that Snowflake and BigQuery define alike.
import { getAt } from "../../../../../collections.js";
import { getQuotientType } from "./arithmetic.js";
import { castValue, unifyComparedValues, unifyValues } from "./conversions.js";
import { type FunctionDefinitions, type Overload, throwUnsupportedCall } from "./signatures.js";
import {
  createCast,
  createDecimalType,
  formatChecked,
  getFamily,
  getScale,
  HUGE_INTEGER,
  hasFamily,
  NUMERIC_FAMILIES,
  TYPES,
  type Value,
} from "./values.js";
import type { Call } from "./warehouse.js";

const OUTSIDE_UNIT_RANGE = "The argument is not between -1 and 1";
const ORDERED = "text|integer|decimal|float|boolean|date|time|datetime|timestamp";

/** Defines DuckDB's aggregate `name` on floats. */
function defineStatistic(name: string, parameters = "float"): Overload[] {
  return [
    [
      parameters,
      (call, ...values) =>
        createCast(
          call.formatAggregate(
            name,
            values.map(({ sql }) => sql),
            // Snowflake ignores DISTINCT in some of these window functions.
            { refusesDistinct: !!call.node.window },
          ),
          TYPES.float,
        ),
    ],
  ];
}

function defineRanking(type: Value["type"], parameters = ""): Overload[] {
  return [
    [
      parameters,
      (call, ...values) =>
        createCast(
          call.formatAggregate(
            call.node.name,
            values.map(({ sql }) => sql),
            { isWindowOnly: true },
          ),
          type,
        ),
    ],
  ];
}

/** `lag` and `lead`. */
function translateRowOffset(call: Call, value: Value, offset?: Value, fallback?: Value): Value {
  const [unified = value, unifiedFallback] = unifyValues(fallback ? [value, fallback] : [value], call.warehouse);
  const operands = [unified, offset, unifiedFallback].flatMap((operand) => operand?.sql ?? []);
  return {
    sql: call.formatAggregate(call.node.name, operands, { isWindowOnly: true, takesNullTreatment: true }),
    type: unified.type,
  };
}

/** Defines `first_value`, `last_value` and `nth_value`. */
export function defineFrameValues(defaultFrame?: string): FunctionDefinitions {
  const translate = (call: Call, ...values: [Value, ...Value[]]): Value => ({
    sql: call.formatAggregate(
      call.node.name,
      values.map(({ sql }) => sql),
      { isWindowOnly: true, takesNullTreatment: true, defaultFrame },
    ),
    type: values[0].type,
  });
  return { "first_value last_value": [["any", translate]], nth_value: [["any integer", translate]] };
}

export function translateCoalesce(call: Call): Value {
  const values = unifyValues(call.values, call.warehouse);
  if (!values[0]) throwUnsupportedCall(call);
  return { sql: `coalesce(${values.map(({ sql }) => sql)})`, type: values[0].type };
}

export function translateIf({ warehouse }: Call, condition: Value, ...results: Value[]): Value {
  const [whenTrue, otherwise] = unifyValues(results, warehouse) as [Value, Value];
  return { sql: `(CASE WHEN ${condition.sql} THEN ${whenTrue.sql} ELSE ${otherwise.sql} END)`, type: whenTrue.type };
}

export const COMMON_FUNCTIONS: FunctionDefinitions = {
  count: [
    ["", (call) => createCast(call.formatAggregate("count", ["*"]), call.warehouse.integerType)],
    [
      "any",
      (call, value) => {
        // Snowflake does not count a JSON null. BigQuery has no example of it.
        const sql = hasFamily(value, "json") ? `nullif(CAST(${value.sql} AS VARCHAR), 'null')` : value.sql;
        return createCast(call.formatAggregate("count", [sql]), call.warehouse.integerType);
      },
    ],
  ],
  sum: [
    [
      "number",
      (call, value) =>
        createCast(
          call.formatAggregate("sum", [value.sql]),
          hasFamily(value, "decimal") ? createDecimalType(getScale(value.type)) : value.type,
        ),
    ],
  ],
  avg: [
    [
      "number",
      (call, value) => {
        const { warehouse, node } = call;
        const type = hasFamily(value, "float")
          ? value.type
          : (node.window && warehouse.getWindowAverageType?.(value.type)) ||
            getQuotientType(value.type, HUGE_INTEGER, warehouse);
        return createCast(call.formatAggregate("avg", [value.sql]), type);
      },
    ],
  ],
  "min max": [
    [
      ORDERED,
      (call, { sql, type }) =>
        hasFamily(getAt(call.values, 0), "json")
          ? throwUnsupportedCall(call)
          : { sql: call.formatAggregate(call.node.name, [sql]), type },
    ],
  ],
  // DuckDB's `any_value` skips NULL.
  any_value: [["any", (call, { sql, type }) => ({ sql: call.formatAggregate("first", [sql]), type })]],
  "stddev stddev_samp": defineStatistic("stddev_samp"),
  stddev_pop: defineStatistic("stddev_pop"),
  "variance var_samp": defineStatistic("var_samp"),
  var_pop: defineStatistic("var_pop"),
  covar_pop: defineStatistic("covar_pop", "float float"),
  covar_samp: defineStatistic("covar_samp", "float float"),
  "row_number rank dense_rank": defineRanking(TYPES.integer),
  "percent_rank cume_dist": defineRanking(TYPES.float),
  ntile: defineRanking(TYPES.integer, "integer"),
  "lag lead": ["any", "any integer", "any integer any"].map((parameters) => [parameters, translateRowOffset]),

  coalesce: translateCoalesce,
  ifnull: [["any any", translateCoalesce]],
  nullif: [
    [
      "any any",
      ({ warehouse, values }) => {
        const [a, b] = unifyComparedValues(values, false, warehouse) as [Value, Value];
        return { sql: `nullif(${a.sql}, ${b.sql})`, type: a.type };
      },
    ],
  ],
  // DuckDB's skip NULL.
  "greatest least": (call) => {
    const values = unifyComparedValues(call.values, true, call.warehouse);
    // Snowflake converts the other arguments to a first one that is not a number.
    const [first] = call.values;
    const isFirstConverted =
      first && values[0] && !hasFamily(first, "null", ...NUMERIC_FAMILIES, getFamily(values[0].type));
    if (!values[0] || isFirstConverted) throwUnsupportedCall(call);
    const isComplete = values.map(({ sql }) => `${sql} IS NOT NULL`).join(" AND ");
    return {
      sql: `(CASE WHEN ${isComplete} THEN ${call.node.name}(${values.map(({ sql }) => sql)}) END)`,
      type: values[0].type,
    };
  },

  abs: [["number -> first", "abs($1)"]],
  sign: [["number -> first", "sign($1)"]],
  sqrt: [["float -> float", formatChecked("sqrt($1)", "$1 < 0", "The square root of a negative number")]],
  ln: [["float -> float", formatChecked("ln($1)", "$1 <= 0", "The logarithm of a number that is not positive")]],
  "pow power": [
    [
      "float float -> float",
      formatChecked("pow($1, $2)", "($1 < 0 AND $2 <> floor($2)) OR ($1 = 0 AND $2 < 0)", "The power is undefined"),
    ],
  ],
  "exp sin cos tan atan": [["float", ({ node }, { sql, type }) => ({ sql: `${node.name}(${sql})`, type })]],
  asin: [["float -> float", formatChecked("asin($1)", "abs($1) > 1", OUTSIDE_UNIT_RANGE)]],
  acos: [["float -> float", formatChecked("acos($1)", "abs($1) > 1", OUTSIDE_UNIT_RANGE)]],
  atan2: [["float float -> float", "atan2($1, $2)"]],

  // DuckDB's `concat` skips NULL.
  concat: (call) => {
    const texts = call.values.map((value) => castValue(value, TYPES.text, false, call.warehouse).sql);
    return texts.length > 0 ? { sql: `(${texts.join(" || ")})`, type: TYPES.text } : throwUnsupportedCall(call);
  },
  lower: [["text -> text", "lower($1)"]],
  length: [["text -> integer", "length($1)"]],
  reverse: [["text -> text", "reverse($1)"]],
  current_date: [["-> date", "today()"]],
  current_timestamp: [["-> timestamp", "current_localtimestamp()"]],
};

/** Defines `trim`, `ltrim` and `rtrim`. `defaultCharacters` is DuckDB's text. */
export function defineTrims(defaultCharacters: string): FunctionDefinitions {
  const translate = ({ node }: Call, text: Value, characters?: Value): Value => ({
    sql: `${node.name}(${text.sql}, ${characters?.sql ?? defaultCharacters})`,
    type: TYPES.text,
  });
  return { "trim ltrim rtrim": ["text", "text text"].map((parameters) => [parameters, translate]) };
}

/** Defines `lpad` and `rpad`. `formatTemplate` adds the dialect's special cases to the template of DuckDB's call. */
export function definePaddings(formatTemplate: (call: string, padding: string) => string): FunctionDefinitions {
  const defineOverloads = (name: string): Overload[] => [
    ["text integer -> text", formatTemplate(`${name}($1, CAST($2 AS INTEGER), ' ')`, "' '")],
    ["text integer text -> text", formatTemplate(`${name}($1, CAST($2 AS INTEGER), $3)`, "$3")],
  ];
  return { lpad: defineOverloads("lpad"), rpad: defineOverloads("rpad") };
}
