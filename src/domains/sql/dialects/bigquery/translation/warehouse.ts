import { getAt } from "../../../../../collections.js";
import { UserError } from "../../../../../errors.js";
import type { QueryAnalysis } from "../../../analysis/query-analysis.js";
import type { CallNode } from "../../../ast/nodes.js";
import { collectSqlNodes } from "../../../ast/traversal.js";
import { getTypeModifiers, quoteSqlIdentifier } from "../../../catalog/sql-tokenizer.js";
import type { DataType } from "../../duckdb/engine/data-types.js";
import { COMMON_FUNCTIONS } from "../../duckdb/translation/common-functions.js";
import { castValue as castAnyValue, coerceValue, unifyValues } from "../../duckdb/translation/conversions.js";
import { addDateUnits, CALENDAR_UNITS, CLOCK_UNITS } from "../../duckdb/translation/dates.js";
import type { Field } from "../../duckdb/translation/scope.js";
import { createFunctionTable } from "../../duckdb/translation/signatures.js";
import {
  createCast,
  createDecimalType,
  formatChecked,
  getFamily,
  hasFamily,
  TYPES,
  type TypeFamily,
  throwUnsupported,
} from "../../duckdb/translation/values.js";
import type { Warehouse } from "../../duckdb/translation/warehouse.js";
import { castValue } from "./casts.js";
import { DATE_FUNCTIONS, extractDatePart } from "./date-functions.js";
import { GENERAL_FUNCTIONS } from "./general-functions.js";

const NUMERIC = createDecimalType(9);
const TYPE_PATTERNS: [RegExp, DataType][] = [
  [/^(int64|int|smallint|integer|bigint|tinyint|byteint)$/, TYPES.integer],
  [/^float64$/, TYPES.float],
  [/^string$/, TYPES.text],
  [/^bool(ean)?$/, TYPES.boolean],
  [/^bytes$/, TYPES.blob],
  ...(["date", "time", "datetime", "timestamp", "json"] as const).map((name): [RegExp, DataType] => [
    new RegExp(`^${name}$`),
    TYPES[name],
  ]),
];
/** What a literal of each family converts to without a cast. */
const LITERAL_TARGETS: Partial<Record<TypeFamily, TypeFamily[]>> = {
  text: ["date", "time", "datetime", "timestamp"],
  float: ["decimal"],
};
/** Each matches the words of two adjacent tokens. */
const FOREIGN_SYNTAX = [
  /^:: /,
  /^(union|intersect) (?!all|distinct)/,
  /^except select$/,
  /^(=|<>|!=|<|<=|>|>=) (any|some|all)$/,
  /^(try_cast|values) \($/,
  /^(fetch|lateral|exclude|within) /,
  /^(minus select|as materialized|as not|with rollup)$/,
];

export const bigqueryWarehouse: Warehouse = {
  functions: createFunctionTable(COMMON_FUNCTIONS, GENERAL_FUNCTIONS, DATE_FUNCTIONS),
  randomExpression: "RAND()",
  integerType: TYPES.integer,
  hasLikeEscape: true,
  hasLateralAliases: false,
  parseScalarType(text) {
    const name = text.toLowerCase().replace(/\s*\(.*/s, "");
    if (name !== "numeric" && name !== "decimal") return TYPE_PATTERNS.find(([pattern]) => pattern.test(name))?.[1];
    const [precision, scale = 0] = getTypeModifiers(text);
    return precision === undefined ? NUMERIC : createDecimalType(scale, precision);
  },
  getRealLiteralType: () => TYPES.float,
  getProductType: (_, a, b) => ([a, b].some((type) => getFamily(type) === "decimal") ? NUMERIC : TYPES.float),
  castValue,
  convertImplicitly(value, type) {
    if (value.literal === undefined || !LITERAL_TARGETS[getFamily(value.type)]?.includes(getFamily(type)))
      return undefined;
    return castAnyValue(value, type, false, bigqueryWarehouse);
  },
  extractDatePart,
  translateDateOperator(operator, date, { sql, unit = "" }) {
    const units = hasFamily(date, "timestamp") ? ["day", ...CLOCK_UNITS] : [...CALENDAR_UNITS, ...CLOCK_UNITS];
    const start = hasFamily(date, "date") ? createCast(date.sql, TYPES.datetime) : date;
    return units.includes(unit) ? addDateUnits(start, unit, `(${operator}${sql})`) : undefined;
  },
  createArray(elements) {
    const values = unifyValues(elements, bigqueryWarehouse);
    const element = values[0] && !hasFamily(values[0], "null") ? values[0].type : TYPES.integer;
    return createCast(`[${values.map(({ sql }) => sql)}]`, { kind: "list", element });
  },
  translateAccess(node, translate) {
    const list = translate(node.operand);
    if (node.kind !== "subscript" || list.type.kind !== "list")
      throwUnsupported(`A subscript of a ${getFamily(list.type)} value`);
    const [, safe, base] = (node.index.kind === "call" && /^(safe_)?(offset|ordinal)$/.exec(node.index.name)) || [];
    const index = coerceValue(
      translate(base ? getAt((node.index as CallNode).operands, 0) : node.index),
      TYPES.integer,
      bigqueryWarehouse,
    );
    const position = base === "ordinal" ? index.sql : `(${index.sql} + 1)`;
    const element = `list_extract(${list.sql}, CASE WHEN ${position} > 0 THEN ${position} END)`;
    const sql = safe
      ? element
      : formatChecked(element, `${position} NOT BETWEEN 1 AND len(${list.sql})`, "Array index is out of bounds");
    return { sql, type: list.type.element };
  },
  nameOutput: (_, index) => `f${index}_`,
  translateTableFunction({ call, alias, columns }, sqlAlias, translate) {
    const { name, operands } = call as CallNode;
    const list =
      name === "unnest" && operands.length === 1
        ? translate(getAt(operands, 0))
        : throwUnsupported(`The table function ${name.toUpperCase()}`);
    if (list.type.kind !== "list") throwUnsupported(`UNNEST of a ${getFamily(list.type)} value`);
    const element = { sql: `${sqlAlias}.element`, type: list.type.element };
    const fields: Field[] =
      element.type.kind === "struct"
        ? element.type.fields.map((field) => ({
            name: field.name,
            value: { sql: `(${element.sql}).${quoteSqlIdentifier(field.name)}`, type: field.type },
          }))
        : [{ name: alias, value: element }];
    if (columns) fields.push({ name: columns[1], value: { sql: `${sqlAlias}.position`, type: TYPES.integer } });
    const position = columns ? `, unnest(range(len(${list.sql}))) AS position` : "";
    return { sql: `LATERAL (SELECT unnest(${list.sql}) AS element${position}) AS ${sqlAlias}`, fields, element };
  },
  assertValidSyntax,
};

function assertValidSyntax({ sql, syntax, query }: QueryAnalysis): void {
  const tokens = syntax.tokenize(sql);
  for (let index = 0; tokens.getWord(index + 1) !== undefined; index++) {
    const words = `${tokens.getWord(index)} ${tokens.getWord(index + 1)}`;
    if (FOREIGN_SYNTAX.some((pattern) => pattern.test(words)))
      throw new UserError(`BigQuery has no syntax "${words.toUpperCase().trim()}".`);
  }
  for (const node of collectSqlNodes(query)) {
    if (
      (node.kind === "cte" && node.columns.length > 0) ||
      ((node.kind === "table" || node.kind === "derived-table") && node.columns)
    )
      throw new UserError("BigQuery has no list of column names after the name of a CTE or an alias.");
    if (node.kind === "query" && new Set(node.operators).size > 1)
      throw new UserError("BigQuery needs parentheses between different set operators.");
  }
}
