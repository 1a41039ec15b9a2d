import { UserError } from "../../../../../errors.js";
import type { QueryAnalysis } from "../../../analysis/query-analysis.js";
import type { CallNode, ExpressionNode, FromNode, TableFunctionNode } from "../../../ast/nodes.js";
import { collectSqlNodes, getConstantValue } from "../../../ast/traversal.js";
import { getTypeModifiers, quoteSqlString } from "../../../catalog/sql-tokenizer.js";
import type { DataType } from "../../duckdb/engine/data-types.js";
import { COMMON_FUNCTIONS } from "../../duckdb/translation/common-functions.js";
import { castValue as castAnyValue, coerceValue } from "../../duckdb/translation/conversions.js";
import { addDateUnits } from "../../duckdb/translation/dates.js";
import type { Field, Relation } from "../../duckdb/translation/scope.js";
import { createFunctionTable } from "../../duckdb/translation/signatures.js";
import {
  createCast,
  DATE_FAMILIES,
  getFamily,
  getScale,
  HUGE_INTEGER,
  hasFamily,
  NUMERIC_FAMILIES,
  TYPES,
  throwUnsupported,
  type Value,
} from "../../duckdb/translation/values.js";
import type { Warehouse } from "../../duckdb/translation/warehouse.js";
import { castValue, createNumberType } from "./casts.js";
import { DATE_FUNCTIONS, extractDatePart, parseDateUnit } from "./date-functions.js";
import { formatSplit, GENERAL_FUNCTIONS } from "./general-functions.js";

/** A product or a quotient has at most this scale, unless an operand has a greater one. */
const SCALE_LIMIT = 12;
const ADDED_QUOTIENT_SCALE = 6;
const ADDED_WINDOW_AVERAGE_SCALE = 3;
const TYPE_PATTERNS: [RegExp, DataType][] = [
  [/^((big|small|tiny|byte)?int|integer)$/, HUGE_INTEGER],
  [/^(float[48]?|double( precision)?|real)$/, TYPES.float],
  [/^(n?varchar2?|string|text|(n?char|character) varying|n?char|character)$/, TYPES.text],
  [/^boolean$/, TYPES.boolean],
  [/^(var)?binary$/, TYPES.blob],
  [/^date$/, TYPES.date],
  [/^time$/, TYPES.time],
  [/^(datetime|timestamp(_?ntz| without time zone)?)$/, TYPES.datetime],
  [/^timestamp(_?l?tz| with (local )?time zone)$/, TYPES.timestamp],
  [/^(variant|object|array)$/, TYPES.json],
];

export const snowflakeWarehouse: Warehouse = {
  functions: createFunctionTable(COMMON_FUNCTIONS, GENERAL_FUNCTIONS, DATE_FUNCTIONS),
  randomExpression: "RANDOM()",
  integerType: HUGE_INTEGER,
  hasLikeEscape: false,
  hasLateralAliases: true,
  parseScalarType(text) {
    const name = text.toLowerCase().replace(/\s*\([\d\s,]*\)/, "");
    if (!/^(number|decimal|dec|numeric)$/.test(name)) return TYPE_PATTERNS.find(([pattern]) => pattern.test(name))?.[1];
    const [precision, scale = 0] = getTypeModifiers(text);
    return createNumberType(scale, precision);
  },
  getRealLiteralType: (text) => (text.includes("e") ? TYPES.float : createNumberType(text.split(".")[1]?.length ?? 0)),
  getProductType(operator, a, b) {
    const [left, right] = [getScale(a), getScale(b)];
    return createNumberType(
      operator === "*"
        ? Math.min(left + right, Math.max(left, right, SCALE_LIMIT))
        : Math.max(left, Math.min(left + ADDED_QUOTIENT_SCALE, SCALE_LIMIT)),
    );
  },
  getWindowAverageType: (type) => createNumberType(getScale(type) + ADDED_WINDOW_AVERAGE_SCALE),
  castValue(value, type, isTry) {
    if (isTry && !hasFamily(value, "text"))
      throw new UserError(`TRY_CAST takes text, and not a ${getFamily(value.type)} value.`);
    return castValue(value, type, isTry);
  },
  convertImplicitly(value, type) {
    const [from, to] = [getFamily(value.type), getFamily(type)];
    const needsCast =
      (NUMERIC_FAMILIES.includes(from) && DATE_FAMILIES.includes(to)) ||
      from === "opaque" ||
      to === "json" ||
      (from === "boolean" && to !== "text");
    if (needsCast) return undefined;
    const isWithinGroup = [NUMERIC_FAMILIES, DATE_FAMILIES].some(
      (families) => families.includes(from) && families.includes(to),
    );
    return isWithinGroup ? castAnyValue(value, type, false, snowflakeWarehouse) : castValue(value, type, false);
  },
  extractDatePart,
  translateDateOperator(operator, date, operand) {
    if (operand.unit) return addDateUnits(date, parseDateUnit(operand.unit), `(${operator}${operand.sql})`);
    const isDifference = operator === "-" && hasFamily(date, "date") && hasFamily(operand, "date");
    return isDifference ? createCast(`${date.sql} - ${operand.sql}`, HUGE_INTEGER) : undefined;
  },
  createArray: () => throwUnsupported("An array constant"),
  translateAccess(node, translate) {
    const [document, key] = [translate(node.operand), translate(node.kind === "subscript" ? node.index : node.path)];
    if (!hasFamily(document, "json"))
      throw new UserError(`A path reads a ${getFamily(document.type)} value. Use PARSE_JSON.`);
    const isIndex = hasFamily(key, "integer") && Number(key.literal) >= 0;
    if (!isIndex && !(hasFamily(key, "text") && /^[^"\\]+$/.test(`${key.literal ?? ""}`)))
      throwUnsupported("A path step that is not a plain literal");
    const path = quoteSqlString(isIndex ? `$[${key.literal}]` : `$."${key.literal}"`);
    return { sql: `json_extract(${document.sql}, ${path})`, type: TYPES.json };
  },
  nameOutput: (text) => text.toUpperCase(),
  translateTableFunction,
  assertValidSyntax,
};

function translateTableFunction(
  node: TableFunctionNode,
  alias: string,
  translate: (node: ExpressionNode) => Value,
): Relation {
  const { name, operands } = node.call as CallNode;
  if (node.columns || node.withOrdinality) throwUnsupported("Renaming the columns of a table function");
  const createField = (column: string, type?: DataType): Field => ({
    name: column,
    get value() {
      return type
        ? { sql: `${alias}."${column}"`, type }
        : throwUnsupported(`The column ${column} of ${name.toUpperCase()}`);
    },
  });
  if (name === "split_to_table" && operands.length === 2) {
    const parts = formatSplit(
      ...(operands.map((operand) => coerceValue(translate(operand), TYPES.text, snowflakeWarehouse)) as [Value, Value]),
    );
    return {
      sql: `LATERAL (SELECT unnest(${parts}) AS "VALUE", generate_subscripts(${parts}, 1) AS "INDEX") AS ${alias}`,
      fields: [createField("SEQ"), createField("INDEX", TYPES.integer), createField("VALUE", TYPES.text)],
    };
  }
  if (name !== "flatten") throwUnsupported(`The table function ${name.toUpperCase()}`);
  const parameters = new Map(
    operands.map((operand, index) =>
      operand.kind === "named-argument"
        ? [operand.name, operand.operand]
        : [index === 0 ? "input" : `${index + 1}`, operand],
    ),
  );
  const [inputNode, outerNode] = [parameters.get("input"), parameters.get("outer")];
  const otherName = parameters
    .keys()
    .find(
      (key) => key !== "input" && !(key === "outer" && outerNode?.kind === "literal" && outerNode.type === "boolean"),
    );
  if (otherName) throwUnsupported(`The argument ${otherName.toUpperCase()} of FLATTEN`);
  const input = inputNode && translate(inputNode);
  if (!input || !hasFamily(input, "json"))
    throw new UserError("The input of FLATTEN must be a VARIANT, an OBJECT or an ARRAY.");
  // Several lists are unnested side by side, and the shorter ones are padded with NULL.
  const columns = [
    `unnest(json_keys(${input.sql})) AS "KEY"`,
    `unnest(range(CAST(json_array_length(${input.sql}) AS BIGINT))) AS "INDEX"`,
    `unnest(list_concat(json_extract(${input.sql}, '$[*]'), json_extract(${input.sql}, '$.*'))) AS "VALUE"`,
    ...(isOuterFlatten(node) ? ["unnest([1])"] : []),
  ];
  const fields = [
    createField("SEQ"),
    createField("KEY", TYPES.text),
    createField("PATH"),
    createField("INDEX", TYPES.integer),
    createField("VALUE", TYPES.json),
    createField("THIS"),
  ];
  return { sql: `LATERAL (SELECT ${columns}) AS ${alias}`, fields };
}

function isOuterFlatten(node: FromNode): boolean {
  const operands = node.kind === "table-function" && node.call.kind === "call" ? node.call.operands : [];
  return operands.some(
    (operand) =>
      operand.kind === "named-argument" && operand.name === "outer" && getConstantValue(operand.operand) === 1,
  );
}

function assertValidSyntax({ query }: QueryAnalysis): void {
  for (const node of collectSqlNodes(query)) {
    const isLateral =
      node.kind === "join" &&
      (node.right.kind === "table-function" || (node.right.kind === "derived-table" && node.right.lateral));
    // An outer FLATTEN keeps every row, so the type of its join makes no difference.
    const keepsEveryRow = isLateral && node.type === "left" && !node.on && isOuterFlatten(node.right);
    if (isLateral && ["left", "right", "full"].includes(node.type) && !keepsEveryRow)
      throwUnsupported("An outer join to a lateral relation");
    if (node.kind === "select" && node.windows.length > 0) throw new UserError("Snowflake has no WINDOW clause.");
    if (node.kind === "call" && node.orderBy.length > 0 && !node.withinGroup)
      throw new UserError("Snowflake sorts an aggregate only by WITHIN GROUP.");
    if (node.kind === "interval" && !(node.operand.kind === "literal" && node.operand.type === "text"))
      throw new UserError("In Snowflake, INTERVAL is followed by a string.");
  }
}
