import { getAt } from "../../../../../../collections.js";
import type { CallNode, FrameBound } from "../../../../ast/nodes.js";
import { QUOTIENT_EXTRA_SCALE } from "./operations.js";
import { formatOrderBy, type TranslationContext } from "./translation-context.js";
import {
  callRuntime,
  convertToType,
  createInteger,
  createNumber,
  getCommonType,
  getGroupKey,
  getNumericType,
  getSortKey,
  getTextType,
  selectExtreme,
  type TypedSql,
  throwUnsupported,
  toNumber,
  toText,
  withSql,
} from "./values.js";

/** Translates a call of an aggregate or a window function. */
export function translateAggregate(context: TranslationContext, call: CallNode): TypedSql {
  const { name, operands, distinct } = call;
  if (name === "group_concat") return translateGroupConcat(context, call);
  if (call.orderBy.length > 0 || (distinct && call.window)) throwUnsupported(`This form of ${name.toUpperCase()}`);
  const values = operands.map((operand) => context.translateExpression(operand));
  const window = formatWindow(context, call);
  const buildCall = (args: string, sqliteName = name): string =>
    `${sqliteName}(${distinct ? "DISTINCT " : ""}${args})${window}`;
  const getOnlyValue = (): TypedSql =>
    values.length === 1 ? getAt(values, 0) : throwUnsupported(`${name.toUpperCase()} with ${values.length} arguments`);
  switch (name) {
    case "count":
      if (distinct) return createInteger(buildCall(formatDistinctKey(values)));
      return createInteger(buildCall(values.length === 0 ? "*" : getOnlyValue().sql));
    case "sum": {
      const value = toNumber(getOnlyValue());
      return createNumber(getNumericType([value]), buildCall(value.sql));
    }
    case "avg": {
      const { kind, scale = 0, sql } = toNumber(getOnlyValue());
      if (kind === "double") return { kind, sql: buildCall(sql) };
      return { kind: "decimal", scale: scale + QUOTIENT_EXTRA_SCALE, isInexact: true, sql: buildCall(sql) };
    }
    case "min":
    case "max":
      return selectExtreme(getOnlyValue(), [getOnlyValue().sql], buildCall);
    case "std":
    case "stddev":
    case "stddev_pop":
    case "stddev_samp":
    case "variance":
    case "var_pop":
    case "var_samp": {
      const number = `CAST(${toNumber(getOnlyValue()).sql} AS REAL)`;
      const [count, sum] = [buildCall(number, "count"), buildCall(number, "sum")];
      const deviations = `max(0, ${buildCall(`${number} * ${number}`, "sum")} - ${sum} * ${sum} / ${count})`;
      const variance = `(${deviations} / (${count} - ${Number(name.endsWith("samp"))}))`;
      return { kind: "double", sql: name.startsWith("std") ? `sqrt${variance}` : variance };
    }
    case "row_number":
    case "rank":
    case "dense_rank":
    case "ntile":
    case "percent_rank":
    case "cume_dist":
      return {
        kind: name === "percent_rank" || name === "cume_dist" ? "double" : "integer",
        isUnsigned: true,
        sql: buildCall(`${values.map(({ sql }) => sql)}`),
      };
    case "lag":
    case "lead":
    case "first_value":
    case "last_value":
    case "nth_value": {
      // The second argument is an offset.
      const type = getCommonType(values.toSpliced(1, 1));
      return withSql(
        type,
        buildCall(`${values.map((value, index) => (index === 1 ? value.sql : convertToType(value, type)))}`),
      );
    }
    default:
      return throwUnsupported(`The function ${name.toUpperCase()}`);
  }
}

function translateGroupConcat(
  context: TranslationContext,
  { operands, distinct, orderBy, window }: CallNode,
): TypedSql {
  if (window) throwUnsupported("GROUP_CONCAT with OVER");
  const values = operands.flatMap((operand) =>
    operand.kind === "named-argument" ? [] : context.translateExpression(operand),
  );
  const separator = operands.find((operand) => operand.kind === "named-argument")?.operand;
  const args = [
    values.map(toText).join(" || "),
    separator ? context.translateExpression(separator).sql : "','",
    ...(distinct ? [formatDistinctKey(values)] : []),
  ];
  // Removing duplicates also sorts.
  const order =
    formatOrderBy(orderBy, (key) => context.translateExpression(key)) ||
    (distinct ? ` ORDER BY ${values.map(getSortKey)}` : "");
  return withSql(getTextType(values), callRuntime("group_concat", args.join(", ") + order));
}

/** The key is NULL if any of `values` is. */
function formatDistinctKey(values: TypedSql[]): string {
  return values.map(getGroupKey).join(" || char(1) || ");
}

function formatWindow(context: TranslationContext, call: CallNode): string {
  const window = context.analysis.names.getWindow(call);
  if (!window) return "";
  const { partitionBy, orderBy, frame } = window;
  if (frame?.unit === "groups" || frame?.exclude) throwUnsupported("A frame with GROUPS or EXCLUDE");
  const formatBound = ({ direction, offset }: FrameBound): string =>
    direction === "current row"
      ? direction
      : `${offset ? context.translateExpression(offset).sql : "UNBOUNDED"} ${direction}`;
  const keys = partitionBy.map((key) => getGroupKey(context.translateExpression(key)));
  return [
    ` OVER (${keys.length > 0 ? `PARTITION BY ${keys}` : ""}`,
    formatOrderBy(orderBy, (key) => context.translateExpression(key)),
    frame ? ` ${frame.unit} BETWEEN ${formatBound(frame.lower)} AND ${formatBound(frame.upper)})` : ")",
  ].join("");
}
