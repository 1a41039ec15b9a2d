import { divideValues } from "../../duckdb/translation/arithmetic.js";
import {
  defineFrameValues,
  definePaddings,
  defineTrims,
  translateIf,
} from "../../duckdb/translation/common-functions.js";
import { type FunctionDefinitions, type Overload, throwUnsupportedCall } from "../../duckdb/translation/signatures.js";
import {
  createCast,
  formatChecked,
  getFamily,
  hasFamily,
  TYPES,
  throwUnsupported,
  type Value,
} from "../../duckdb/translation/values.js";
import type { Call } from "../../duckdb/translation/warehouse.js";

/** The characters with Unicode's property White_Space. */
const WHITESPACE =
  "' \t\n\v\f\r\u0085\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000'";
/** Position 0, and one before the start, are the first character. */
const START_POSITION = "CASE WHEN $2 < 0 THEN greatest(length($1) + $2 + 1, 1) WHEN $2 = 0 THEN 1 ELSE $2 END";
const IS_ZERO_DIVISOR = "$2 = 0 AND $1 IS NOT NULL";
const NOT_POSITIVE = "The logarithm of a number that is not positive";

/** An integer is rounded as a float. */
function defineRounding(name: string, takesDigits: boolean): Overload[] {
  const translate = (_: Call, value: Value, digits?: Value): Value => {
    const { sql, type } = hasFamily(value, "integer") ? createCast(value.sql, TYPES.float) : value;
    return createCast(`${name}(${sql}${digits ? `, CAST(${digits.sql} AS INTEGER)` : ""})`, type);
  };
  return (takesDigits ? ["number", "number integer"] : ["number"]).map((parameters) => [parameters, translate]);
}

function translateStringAggregate(call: Call, text: Value, separator?: Value): Value {
  return {
    sql: call.formatAggregate("string_agg", [text.sql, separator?.sql ?? "','"], { takesOrder: true }),
    type: TYPES.text,
  };
}

/** Returns the group that the literal `pattern` extracts. A group that may not take part would give "" instead of NULL. */
function getExtractedGroup({ literal }: Value): number {
  const syntax =
    typeof literal === "string"
      ? literal.replace(/\\.|\[\^?\]?(\\.|[^\]])*\]/gs, "x")
      : throwUnsupported("REGEXP_EXTRACT of a pattern that is not a literal");
  const groupCount = syntax.match(/\((?!\?[^P<])/g)?.length ?? 0;
  const isOptional = groupCount > 0 && (/\)[?*{]/.test(syntax) || syntax.replace(/\([^()]*\)/g, "").includes("|"));
  return groupCount > 1 || isOptional
    ? throwUnsupported("REGEXP_EXTRACT with several groups, or an optional one,")
    : groupCount;
}

function translateJsonValue(_: Call, document: Value, path?: Value): Value {
  if (path && !/^\$(\.\w+|\[\d+\])*$/.test(`${path.literal}`))
    throwUnsupported("A JSON path other than plain keys and indexes");
  const operands = `TRY_CAST(${document.sql} AS JSON), ${path?.sql ?? "'$'"}`;
  return {
    sql: `(CASE WHEN json_type(${operands}) NOT IN ('OBJECT', 'ARRAY') THEN json_extract_string(${operands}) END)`,
    type: TYPES.text,
  };
}

export const GENERAL_FUNCTIONS: FunctionDefinitions = {
  ...defineFrameValues(),
  countif: [
    ["boolean", (call, { sql }) => createCast(call.formatAggregate("count", [`nullif(${sql}, false)`]), TYPES.integer)],
  ],
  logical_and: [["boolean", (call, { sql, type }) => ({ sql: call.formatAggregate("bool_and", [sql]), type })]],
  logical_or: [["boolean", (call, { sql, type }) => ({ sql: call.formatAggregate("bool_or", [sql]), type })]],
  // With one pair DuckDB gives NaN.
  corr: [
    [
      "float float",
      (call, a, b) =>
        createCast(
          `CASE WHEN ${call.formatAggregate("regr_count", [a.sql, b.sql])} > 1 THEN ${call.formatAggregate("corr", [a.sql, b.sql])} END`,
          TYPES.float,
        ),
    ],
  ],
  array_agg: [
    [
      "any",
      (call, { sql, type }) => {
        if (type.kind === "list") throwUnsupportedCall(call);
        const filter = call.node.ignoreNulls ? `${sql} IS NOT NULL` : undefined;
        return {
          sql: call.formatAggregate("list", [sql], { takesOrder: true, takesNullTreatment: true, filter }),
          type: { kind: "list", element: type },
        };
      },
    ],
  ],
  string_agg: ["text", "text text"].map((parameters) => [parameters, translateStringAggregate]),
  percentile_cont: [
    [
      "float float",
      (call, value, fraction) =>
        createCast(
          call.formatAggregate("quantile_cont", [value.sql, fraction.sql], { isWindowOnly: true }),
          TYPES.float,
        ),
    ],
  ],
  percentile_disc: [
    [
      "text|integer|decimal|float|date|datetime|timestamp float",
      (call, { sql, type }, fraction) => ({
        sql: call.formatAggregate("quantile_disc", [sql, fraction.sql], { isWindowOnly: true }),
        type,
      }),
    ],
  ],

  if: [["boolean any any", translateIf]],
  rand: [["-> float", "random()"]],
  round: defineRounding("round", true),
  trunc: defineRounding("trunc", true),
  floor: defineRounding("floor", false),
  "ceil ceiling": defineRounding("ceil", false),
  mod: [["integer integer -> integer", formatChecked("$1 % $2", IS_ZERO_DIVISOR, "Division by zero")]],
  div: [["integer integer -> integer", formatChecked("$1 // $2", IS_ZERO_DIVISOR, "Division by zero")]],
  safe_divide: [
    ["number number", ({ warehouse }, a, b) => divideValues(a, b, warehouse, (divisor) => `nullif(${divisor}, 0)`)],
  ],
  log: [
    ["float -> float", formatChecked("ln($1)", "$1 <= 0", NOT_POSITIVE)],
    ["float float -> float", formatChecked("ln($1) / ln($2)", "$1 <= 0 OR $2 <= 0 OR $2 = 1", NOT_POSITIVE)],
  ],
  log10: [["float -> float", formatChecked("log10($1)", "$1 <= 0", NOT_POSITIVE)]],

  ...defineTrims(WHITESPACE),
  ...definePaddings((call, padding) =>
    formatChecked(call, `$2 < 0 OR ${padding} = ''`, "The length is negative, or the padding is empty"),
  ),
  upper: [["text -> text", "upper($1)"]],
  "char_length character_length": [["text -> integer", "length($1)"]],
  "substr substring": [
    ["text integer -> text", `substring($1, ${START_POSITION})`],
    [
      "text integer integer -> text",
      formatChecked(`substring($1, ${START_POSITION}, $3)`, "$3 < 0", "The length is negative"),
    ],
  ],
  left: [["text integer -> text", formatChecked("left($1, $2)", "$2 < 0", "The length is negative")]],
  right: [["text integer -> text", formatChecked("right($1, $2)", "$2 < 0", "The length is negative")]],
  replace: [["text text text -> text", "replace($1, $2, $3)"]],
  repeat: [["text integer -> text", formatChecked("repeat($1, $2)", "$2 < 0", "The count is negative")]],
  strpos: [["text text -> integer", "strpos($1, $2)"]],
  starts_with: [["text text -> boolean", "starts_with($1, $2)"]],
  ends_with: [["text text -> boolean", "ends_with($1, $2)"]],
  split: ["text", "text text"].map((parameters) => [
    parameters,
    // DuckDB returns the whole text for a NULL delimiter.
    (_, text, delimiter = { sql: "','", type: TYPES.text }) =>
      createCast(`CASE WHEN ${delimiter.sql} IS NOT NULL THEN string_split(${text.sql}, ${delimiter.sql}) END`, {
        kind: "list",
        element: TYPES.text,
      }),
  ]),
  regexp_contains: [["text text -> boolean", "regexp_matches($1, $2)"]],
  regexp_replace: [["text text text -> text", "regexp_replace($1, $2, $3, 'g')"]],
  regexp_extract: [
    [
      "text text",
      (_, text, pattern) =>
        createCast(
          `CASE WHEN regexp_matches(${text.sql}, ${pattern.sql}) THEN regexp_extract(${text.sql}, ${pattern.sql}, ${getExtractedGroup(pattern)}) END`,
          TYPES.text,
        ),
    ],
  ],
  regexp_extract_all: [
    [
      "text text",
      (_, text, pattern) =>
        createCast(`regexp_extract_all(${text.sql}, ${pattern.sql}, ${getExtractedGroup(pattern)})`, {
          kind: "list",
          element: TYPES.text,
        }),
    ],
  ],
  "json_value json_extract_scalar": ["text|json", "text|json text"].map((parameters) => [
    parameters,
    translateJsonValue,
  ]),

  array_length: [["list -> integer", "len($1)"]],
  array_reverse: [["list -> first", "list_reverse($1)"]],
  array_to_string: [
    [
      "list text",
      (call, { sql, type }, separator) =>
        type.kind === "list" && getFamily(type.element) === "text"
          ? createCast(
              `CASE WHEN ${sql} IS NOT NULL THEN coalesce(array_to_string(${sql}, ${separator.sql}), '') END`,
              TYPES.text,
            )
          : throwUnsupportedCall(call),
    ],
  ],
  generate_array: ["integer integer", "integer integer integer"].map((parameters) => [
    parameters,
    (_, ...bounds) =>
      createCast(`generate_series(${bounds.map(({ sql }) => sql)})`, { kind: "list", element: TYPES.integer }),
  ]),
};
