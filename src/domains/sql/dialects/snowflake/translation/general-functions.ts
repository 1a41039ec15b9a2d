import { divideValues, translateArithmetic } from "../../duckdb/translation/arithmetic.js";
import {
  defineFrameValues,
  definePaddings,
  defineTrims,
  translateCoalesce,
  translateIf,
} from "../../duckdb/translation/common-functions.js";
import { castValue } from "../../duckdb/translation/conversions.js";
import { type FunctionDefinitions, type Overload, throwUnsupportedCall } from "../../duckdb/translation/signatures.js";
import {
  createCast,
  formatChecked,
  getScale,
  hasFamily,
  NUMERIC_FAMILIES,
  TYPES,
  type Value,
} from "../../duckdb/translation/values.js";
import type { Call } from "../../duckdb/translation/warehouse.js";
import { createNumberType } from "./casts.js";

/** Position 0 is the first character, and one before the start gives "". */
const START_POSITION = "CASE WHEN $2 = 0 THEN 1 WHEN $2 < -length($1) THEN length($1) + 1 ELSE $2 END";
const PERCENTILE_ADDED_SCALE = 3;

/** An exact number takes the scale that it is rounded to. */
function defineRounding(name: string, takesDigits: boolean): Overload[] {
  const translate = (call: Call, { sql, type }: Value, digits?: Value): Value => {
    const digitCount = digits ? Number(digits.literal) : 0;
    if (!Number.isInteger(digitCount)) throwUnsupportedCall(call);
    const isFloat = hasFamily({ sql, type }, "float");
    const rounded =
      isFloat || getScale(type) > 0 || digitCount < 0 ? `${name}(${sql}${digits ? `, ${digitCount}` : ""})` : sql;
    return createCast(rounded, isFloat ? type : createNumberType(Math.max(0, Math.min(getScale(type), digitCount))));
  };
  return (takesDigits ? ["number", "number integer"] : ["number"]).map((parameters) => [parameters, translate]);
}

function translateConversion(call: Call, value: Value, type: Value["type"]): Value {
  const isTry = call.node.name.startsWith("try_");
  return isTry && !hasFamily(value, "text")
    ? throwUnsupportedCall(call)
    : castValue(value, type, isTry, call.warehouse);
}

/** An empty separator does not split. */
export function formatSplit(text: Value, separator: Value): string {
  return `(CASE WHEN ${separator.sql} <> '' THEN string_split(${text.sql}, ${separator.sql}) WHEN ${text.sql} || ${separator.sql} IS NOT NULL THEN [${text.sql}] END)`;
}

function translateListAggregate(call: Call, text: Value, separator?: Value): Value {
  return createCast(
    `coalesce(${call.formatAggregate("string_agg", [text.sql, separator?.sql ?? "''"], { takesOrder: true })}, '')`,
    TYPES.text,
  );
}

function translatePercentile(call: Call, value: Value, fraction: string): Value {
  const options = { takesOrder: !!call.node.withinGroup, omitsOrder: true, refusesDistinct: true };
  return createCast(
    call.formatAggregate("quantile_cont", [`CAST(${value.sql} AS DOUBLE)`, fraction], options),
    hasFamily(value, "float") ? value.type : createNumberType(getScale(value.type) + PERCENTILE_ADDED_SCALE),
  );
}

/** The arguments after `pattern` are literals: the start position, the occurrence, the flags and the group. */
function translateRegexpSubstr(call: Call, text: Value, pattern: Value, ...options: Value[]): Value {
  const [position = 1, occurrence = 1, flags = "", group] = options.map(
    ({ literal }) => literal ?? throwUnsupportedCall(call),
  );
  if (!(Number(position) >= 1 && Number(occurrence) >= 1 && /^(e?[ci]?|[ci]e)$/.test(`${flags}`)))
    throwUnsupportedCall(call);
  const [subject, caseFlag] = [`substring(${text.sql}, ${position})`, `${flags}`.includes("i") ? "i" : "c"];
  const matches = `regexp_extract_all(${subject}, ${pattern.sql}, ${group ?? Number(`${flags}`.includes("e"))}, '${caseFlag}')`;
  return createCast(`list_extract(${matches}, ${occurrence})`, TYPES.text);
}

export const GENERAL_FUNCTIONS: FunctionDefinitions = {
  ...defineFrameValues("ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"),
  corr: [
    [
      "float float",
      (call, a, b) => createCast(`nullif(${call.formatAggregate("corr", [a.sql, b.sql])}, 'NaN')`, TYPES.float),
    ],
  ],
  median: [["number", (call, value) => translatePercentile(call, value, "0.5")]],
  percentile_cont: [
    [
      "number",
      (call, { literal }) => {
        const [key, ...otherKeys] = call.sortKeys;
        const isPlain = literal !== undefined && otherKeys.length === 0 && !call.node.orderBy[0]?.descending;
        return key && isPlain && hasFamily(key, ...NUMERIC_FAMILIES)
          ? translatePercentile(call, key, `${literal}`)
          : throwUnsupportedCall(call);
      },
    ],
  ],
  listagg: ["text", "text text"].map((parameters) => [parameters, translateListAggregate]),
  array_agg: [
    [
      "any",
      (call, { sql }) => ({
        sql: `coalesce(to_json(${call.formatAggregate("list", [sql], { takesOrder: true, filter: `${sql} IS NOT NULL` })}), '[]')`,
        type: TYPES.json,
      }),
    ],
  ],

  iff: [["boolean any any", translateIf]],
  nvl: [["any any", translateCoalesce]],
  zeroifnull: [["number -> first", "coalesce($1, 0)"]],
  random: [["-> integer", "(random() - 0.5) * 9e18"]],
  round: defineRounding("round", true),
  "trunc truncate": defineRounding("trunc", true),
  floor: defineRounding("floor", false),
  ceil: defineRounding("ceil", false),
  mod: [["number number", ({ warehouse }, a, b) => translateArithmetic("%", a, b, warehouse)]],
  div0: [
    [
      "number number",
      ({ warehouse }, a, b) => {
        const { sql, type } = divideValues(a, b, warehouse, (divisor) => `nullif(${divisor}, 0)`);
        return createCast(`CASE WHEN ${b.sql} = 0 AND ${a.sql} IS NOT NULL THEN 0 ELSE ${sql} END`, type);
      },
    ],
  ],
  log: [
    [
      "float float -> float",
      formatChecked("ln($2) / ln($1)", "$1 <= 0 OR $1 = 1 OR $2 <= 0", "The logarithm is undefined"),
    ],
  ],
  radians: [["float -> float", "radians($1)"]],
  pi: [["-> float", "pi()"]],
  "to_number to_decimal to_numeric try_to_number try_to_decimal try_to_numeric": [
    ["any", (call, value) => translateConversion(call, value, createNumberType(0))],
    [
      "any integer integer",
      (call, value, { literal: precision }, { literal: scale }) =>
        typeof precision === "number" && typeof scale === "number"
          ? translateConversion(call, value, createNumberType(scale, precision))
          : throwUnsupportedCall(call),
    ],
  ],
  "to_double try_to_double": [["any", (call, value) => translateConversion(call, value, TYPES.float)]],

  ...defineTrims("' '"),
  ...definePaddings(
    (call, padding) => `CASE WHEN ${padding} = '' THEN left($1, CASE WHEN $2 < 0 THEN 0 ELSE $2 END) ELSE ${call} END`,
  ),
  upper: [["text -> text", "upper(replace($1, 'ß', 'SS'))"]],
  len: [["text -> integer", "length($1)"]],
  "substr substring": [
    ["text integer -> text", `substring($1, ${START_POSITION})`],
    ["text integer integer -> text", `substring($1, ${START_POSITION}, CASE WHEN $3 < 0 THEN 0 ELSE $3 END)`],
  ],
  left: [["text integer -> text", `left($1, CASE WHEN $2 < 0 THEN 0 ELSE $2 END)`]],
  right: [["text integer -> text", `right($1, CASE WHEN $2 < 0 THEN 0 ELSE $2 END)`]],
  replace: [
    ["text text -> text", "replace($1, $2, '')"],
    ["text text text -> text", "replace($1, $2, $3)"],
  ],
  position: [["text text -> integer", "strpos($1, $2)"]],
  contains: [["text text -> boolean", "contains($1, $2)"]],
  startswith: [["text text -> boolean", "starts_with($1, $2)"]],
  endswith: [["text text -> boolean", "ends_with($1, $2)"]],
  split: [
    ["text text", (_, text, separator) => ({ sql: `to_json(${formatSplit(text, separator)})`, type: TYPES.json })],
  ],
  split_part: [
    [
      "text text integer",
      (_, text, separator, { sql: index }) =>
        createCast(
          `CASE WHEN ${text.sql} || ${separator.sql} || ${index} IS NOT NULL THEN coalesce(list_extract(${formatSplit(text, separator)}, ${index} + CAST(${index} = 0 AS BIGINT)), '') END`,
          TYPES.text,
        ),
    ],
  ],
  "regexp_like rlike": [
    ["text text -> boolean", "regexp_full_match($1, $2)"],
    [
      "text text text",
      (call, text, pattern, { literal }) =>
        literal === "i" || literal === "c"
          ? createCast(`regexp_full_match(${text.sql}, ${pattern.sql}, '${literal}')`, TYPES.boolean)
          : throwUnsupportedCall(call),
    ],
  ],
  regexp_replace: [
    ["text text -> text", "regexp_replace($1, $2, '', 'g')"],
    ["text text text -> text", "regexp_replace($1, $2, $3, 'g')"],
  ],
  regexp_substr: ["", "integer", "integer integer", "integer integer text", "integer integer text integer"].map(
    (options) => [`text text ${options}`, translateRegexpSubstr],
  ),

  parse_json: [["text -> json", "json(CAST(nullif(trim($1), '') AS JSON))"]],
  try_parse_json: [["text -> json", "json(TRY_CAST(nullif(trim($1), '') AS JSON))"]],
  to_variant: [["any", ({ warehouse }, value) => castValue(value, TYPES.json, false, warehouse)]],
  array_size: [["json -> integer", "CASE WHEN json_type($1) = 'ARRAY' THEN json_array_length($1) END"]],
  array_contains: [
    ["json json -> boolean", "CASE WHEN json_type($2) = 'ARRAY' THEN list_contains(json_extract($2, '$[*]'), $1) END"],
  ],
};
