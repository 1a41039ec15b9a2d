import { getAt } from "../../../../../../collections.js";
import { UserError } from "../../../../../../errors.js";
import type { CallNode, ExpressionNode } from "../../../../ast/nodes.js";
import { classifyParsingFormat } from "../runtime/date-formats.js";
import { INTERVAL_UNITS } from "../runtime/date-functions.js";
import { RUNTIME_FUNCTIONS } from "../runtime/registration.js";
import type { ParameterKind } from "../runtime/runtime-function.js";
import { translateAggregate } from "./aggregates.js";
import { addInterval, compareRows, translateArithmetic } from "./operations.js";
import type { TranslationContext } from "./translation-context.js";
import {
  callRuntime,
  convertToType,
  createInteger,
  formatCollation,
  getCommonType,
  getTextType,
  isDate,
  isNumeric,
  selectExtreme,
  type TypedSql,
  throwUnsupported,
  toDateText,
  toInteger,
  toNumber,
  toText,
  withSql,
} from "./values.js";

/** The least and the greatest number of arguments, and the translation. */
type CallRule = [number, number, (values: TypedSql[], name: string) => TypedSql];

const ANY_COUNT = Number.POSITIVE_INFINITY;
const NOW: TypedSql = { kind: "datetime", sql: "current_timestamp" };
const ARGUMENT_CONVERTERS: Record<ParameterKind, (value: TypedSql) => string> = {
  text: toText,
  number: (value) => toNumber(value).sql,
  integer: toInteger,
  datetime: toDateText,
  time: (value) => (value.kind === "date" ? convertToType(value, NOW) : toText(value)),
  collation: (value) => formatCollation([value]),
};

/** The functions whose translation depends on the types of their arguments, or that accept NULL. */
const CALL_RULES = new Map(
  Object.entries({
    "now current_timestamp localtime localtimestamp utc_timestamp": [0, 0, () => NOW],
    "curdate current_date utc_date": [0, 0, () => ({ kind: "date", sql: "current_date" })],
    "curtime current_time utc_time": [0, 0, () => ({ kind: "time", sql: "current_time" })],
    year: [1, 1, (values) => ({ ...callFunction("year", values), isUnsigned: true })],
    unix_timestamp: [0, 1, ([value = NOW]) => callFunction("unix_timestamp", [value])],
    from_unixtime: [1, 2, translateFromUnixTime],
    str_to_date: [2, 2, translateStringToDate],
    timediff: [2, 2, translateTimeDifference],
    rand: [0, 0, () => ({ kind: "double", sql: "((random() & 4294967295) / 4294967296.0)" })],
    pi: [0, 0, () => ({ kind: "double", sql: "pi()" })],
    any_value: [1, 1, (values) => getAt(values, 0)],
    isnull: [1, 1, ([value]) => createInteger(`(${value?.sql} IS NULL)`)],
    coalesce: [1, ANY_COUNT, translateCoalesce],
    ifnull: [2, 2, translateCoalesce],
    if: [
      3,
      3,
      ([condition, ...results]) =>
        selectResult(results, (sqls) => `iif(${condition && toNumber(condition).sql}, ${sqls})`),
    ],
    nullif: [
      2,
      2,
      (values) =>
        withSql(
          getAt(values, 0),
          `iif(${compareRows(values.slice(0, 1), "=", values.slice(1))}, NULL, ${values[0]?.sql})`,
        ),
    ],
    "greatest least": [2, ANY_COUNT, translateExtreme],
    field: [2, ANY_COUNT, translateField],
    abs: [1, 1, (values) => mapNumber(values, (value) => withSql(value, `abs(${value.sql})`))],
    "floor ceil ceiling": [
      1,
      1,
      (values, name) => mapNumber(values, ({ sql }) => createInteger(`CAST(${name}(${sql}) AS INTEGER)`)),
    ],
    round: [1, 2, translateRounding],
    truncate: [2, 2, translateRounding],
    mod: [2, 2, (values) => translateArithmetic("%", values)],
    concat: [1, ANY_COUNT, (values) => withSql(getTextType(values), `(${values.map(toText).join(" || ")})`)],
    concat_ws: [2, ANY_COUNT, (values) => withSql(getTextType(values), `concat_ws(${values.map(toText)})`)],
    json_extract: [2, 2, (values) => extractJson(getAt(values, 0), getAt(values, 1))],
    json_unquote: [1, 1, (values) => unquoteJson(getAt(values, 0))],
    json_valid: [1, 1, (values) => createInteger(`json_valid(${values.map(toText)})`)],
  } satisfies Record<string, CallRule>).flatMap(([names, rule]) =>
    names.split(" ").map((name): [string, CallRule] => [name, rule]),
  ),
);
/** Whether each function that takes an INTERVAL subtracts it. */
const INTERVAL_FUNCTIONS = new Map([
  ["date_add", false],
  ["adddate", false],
  ["date_sub", true],
  ["subdate", true],
]);

export function isTranslatedScalarFunction(name: string): boolean {
  return (
    CALL_RULES.has(name) ||
    INTERVAL_FUNCTIONS.has(name) ||
    name === "timestampadd" ||
    (RUNTIME_FUNCTIONS.has(name) && !name.startsWith("_"))
  );
}

export function translateCall(context: TranslationContext, call: CallNode): TypedSql {
  const { name, operands } = call;
  if (call.schema !== undefined) throwUnsupported(`The stored function ${call.schema}.${name}`);
  if (call.filter || call.withinGroup || call.ignoreNulls) throwUnsupported("FILTER, WITHIN GROUP or IGNORE NULLS");
  if (call.window || context.analysis.functions.isAggregate(call)) return translateAggregate(context, call);
  if (!isTranslatedScalarFunction(name)) throwUnsupported(`The function ${name.toUpperCase()}`);
  const isSubtracted = INTERVAL_FUNCTIONS.get(name);
  if (isSubtracted !== undefined) {
    assertArgumentCount(name, operands.length, 2, 2);
    if (name.includes("_") && operands[1]?.kind !== "interval")
      throwUnsupported(`${name.toUpperCase()} without INTERVAL`);
    return addInterval(context, getAt(operands, 0), getAt(operands, 1), isSubtracted);
  }
  const values = operands.map((operand) => context.translateExpression(operand));
  if (name === "timestampadd" || name === "timestampdiff") {
    assertArgumentCount(name, operands.length, 3, 3);
    const unit = `${values[0]?.constant}`;
    if (!INTERVAL_UNITS.includes(unit)) throwUnsupported(`The unit ${unit.toUpperCase()}`);
    const operand = getAt(operands, 1);
    const interval: ExpressionNode = {
      kind: "interval",
      operand,
      units: [unit],
      start: operand.start,
      end: operand.end,
    };
    if (name === "timestampadd") return addInterval(context, getAt(operands, 2), interval, false);
  }
  const rule = CALL_RULES.get(name);
  if (!rule) return callFunction(name, values);
  assertArgumentCount(name, values.length, rule[0], rule[1]);
  return rule[2](values, name);
}

/** Calls a runtime function, converting each argument to its parameter's kind. */
export function callFunction(name: string, values: TypedSql[]): TypedSql {
  const { parameters, optionalCount, returns } =
    RUNTIME_FUNCTIONS.get(name) ?? throwUnsupported(`The function ${name.toUpperCase()}`);
  const takesCollation = parameters[0] === "collation";
  const maxCount = parameters.length - Number(takesCollation);
  assertArgumentCount(name, values.length, maxCount - optionalCount, maxCount);
  const textType = getTextType(values);
  const args = (takesCollation ? [withSql(textType, ""), ...values] : values).map((value, index) =>
    ARGUMENT_CONVERTERS[getAt(parameters, index)](value),
  );
  return withSql(returns === "text" ? textType : { kind: returns }, callRuntime(name, ...args));
}

export function extractJson(document: TypedSql, path: TypedSql): TypedSql {
  if (!/^\$(\.\w+|\."[^"]*"|\[\d+\])*$/.test(`${path.constant}`))
    throwUnsupported("A JSON path other than constant keys and indexes");
  return { kind: "json", sql: callRuntime("_format_json", `${document.sql} -> ${path.sql}`) };
}

export function unquoteJson(value: TypedSql): TypedSql {
  return { ...callFunction("json_unquote", [value]), collation: "utf8mb4_bin" };
}

/** Converts `results` to their common type, and passes them to `buildSql`. */
export function selectResult(results: TypedSql[], buildSql: (sqls: string[]) => string): TypedSql {
  const type = getCommonType(results);
  return withSql(type, buildSql(results.map((result) => convertToType(result, type))));
}

function assertArgumentCount(name: string, count: number, minCount: number, maxCount: number): void {
  if (count < minCount || count > maxCount)
    throw new UserError(`${name.toUpperCase()} with ${count} arguments is not supported.`);
}

function mapNumber(values: TypedSql[], translate: (value: TypedSql) => TypedSql): TypedSql {
  return translate(toNumber(getAt(values, 0)));
}

function translateCoalesce(values: TypedSql[]): TypedSql {
  return selectResult(values, (sqls) => `coalesce(${sqls}, NULL)`);
}

function translateExtreme(values: TypedSql[], name: string): TypedSql {
  const dateKind = values.find(isDate)?.kind;
  const operands = values.map((value) =>
    dateKind && !isDate(value) ? callFunction(dateKind === "date" ? "date" : "timestamp", [value]) : value,
  );
  const type = getCommonType(operands);
  if (type.kind === "text" && values.some(isNumeric)) throwUnsupported(`${name.toUpperCase()} of numbers and text`);
  const sqls = operands.map((operand) => convertToType(operand, type));
  return selectExtreme(type, sqls, (args) => `${name === "least" ? "min" : "max"}(${args})`);
}

function translateField(values: TypedSql[]): TypedSql {
  const arms = values
    .slice(1)
    .map((member, index) => `WHEN ${compareRows(values.slice(0, 1), "=", [member])} THEN ${index + 1}`);
  return createInteger(`CASE ${arms.join(" ")} ELSE 0 END`);
}

function translateRounding(values: TypedSql[], name: string): TypedSql {
  const value = toNumber(getAt(values, 0));
  const digits = values[1] ?? { ...createInteger("0"), constant: 0 };
  const scale = Number(digits.constant ?? Number.NaN);
  if (value.kind === "integer" && scale >= 0) return value;
  const runtimeName = name === "truncate" ? "_truncate" : value.kind === "double" ? "_round_double" : "_round_decimal";
  const { sql } = callFunction(runtimeName, [value, digits]);
  if (value.kind !== "decimal")
    return { kind: value.kind, sql: value.kind === "integer" ? `CAST(${sql} AS INTEGER)` : sql };
  return {
    kind: "decimal",
    scale: Number.isNaN(scale) ? value.scale : Math.max(0, Math.min(scale, value.scale ?? 0)),
    sql,
  };
}

function translateFromUnixTime(values: TypedSql[]): TypedSql {
  const dateTime = callFunction("from_unixtime", values.slice(0, 1));
  return values[1] ? callFunction("date_format", [dateTime, values[1]]) : dateTime;
}

function translateStringToDate(values: TypedSql[]): TypedSql {
  const format = values[1]?.constant;
  const kind = typeof format === "string" ? classifyParsingFormat(format) : undefined;
  const dateTime = callFunction("_parse_with_format", values);
  return kind === "datetime"
    ? dateTime
    : callFunction(kind ?? throwUnsupported("This format of STR_TO_DATE"), [dateTime]);
}

function translateTimeDifference(values: TypedSql[]): TypedSql {
  const seconds = values.some(isDate)
    ? callFunction("_seconds_between", values.toReversed())
    : translateArithmetic(
        "-",
        values.map((value) => callFunction("_seconds", [value])),
      );
  return callFunction("sec_to_time", [seconds]);
}
