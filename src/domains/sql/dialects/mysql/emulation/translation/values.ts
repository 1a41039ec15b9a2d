// MySQL's implicit conversions, on expressions that have been translated to SQLite.
import { maxBy } from "../../../../../../collections.js";
import { UserError } from "../../../../../../errors.js";
import type { ColumnSchema } from "../../../../catalog/catalog.js";
import { quoteSqlString } from "../../../../catalog/sql-tokenizer.js";
import { DEFAULT_COLLATION, getBaseTypeName, getDecimalScale, isUnsignedType } from "../../types.js";
import { parseDateTime } from "../runtime/date-parsing.js";
import { RUNTIME_PREFIX } from "../runtime/registration.js";
import type { ValueKind } from "../runtime/runtime-function.js";

export interface MysqlType {
  kind: ValueKind;
  /** The number of decimals that a decimal is printed with. */
  scale?: number;
  /** Set for a quotient, which keeps more decimals than `scale`. */
  isInexact?: boolean;
  /** Set for an integer from which a subtraction fails if its result is negative. */
  isUnsigned?: boolean;
  /** Set for a FLOAT column, which does not equal the decimal that it is printed as. */
  isSinglePrecision?: boolean;
  /** Absent for a literal, which takes the collation of what it is compared with. */
  collation?: string;
  isExplicitCollation?: boolean;
  /** The members of an ENUM, in the order in which it sorts. */
  members?: string[];
}

/** An expression in SQLite's SQL that can be an operand without further parentheses, and its type in MySQL. */
export interface TypedSql extends MysqlType {
  sql: string;
  /** Set for a literal. */
  constant?: string | number;
}

const NUMERIC_KINDS: ValueKind[] = ["integer", "decimal", "double"];

export function throwUnsupported(construct: string): never {
  throw new UserError(`${construct} is not supported.`);
}

export function callRuntime(name: string, ...args: (string | number)[]): string {
  return `${RUNTIME_PREFIX}${name}(${args.join(", ")})`;
}

/** Returns a value of the same type as `type`. */
export function withSql(type: MysqlType, sql: string): TypedSql {
  return { ...type, sql, constant: undefined };
}

export function createInteger(sql: string): TypedSql {
  return { kind: "integer", sql };
}

export function getColumnType({ type, declaredType, collation, choices }: ColumnSchema): MysqlType {
  const typeName = getBaseTypeName(declaredType);
  switch (type) {
    case "boolean":
      return { kind: "integer" };
    case "real": {
      const scale = getDecimalScale(declaredType);
      return scale === undefined
        ? { kind: "double", isSinglePrecision: typeName === "float" }
        : { kind: "decimal", scale };
    }
    case "timestamp":
      return { kind: "datetime" };
    case "integer":
      return { kind: type, isUnsigned: isUnsignedType(declaredType) };
    case "date":
    case "time":
    case "json":
      return { kind: type };
    case "text":
      return {
        kind: "text",
        collation: collation ?? DEFAULT_COLLATION,
        members: typeName === "enum" ? choices?.map(String) : undefined,
      };
    default:
      return { kind: "text", collation: "binary" };
  }
}

export function isNumeric({ kind }: MysqlType): boolean {
  return NUMERIC_KINDS.includes(kind);
}

export function isDate({ kind }: MysqlType): boolean {
  return kind === "date" || kind === "datetime";
}

/** Returns the type of text that is made of `values`. COLLATE prevails over a column, and a binary collation over others. */
export function getTextType(values: MysqlType[]): MysqlType {
  const { collation, isExplicitCollation } =
    maxBy(
      values.filter((value) => value.collation),
      (value) => 2 * Number(value.isExplicitCollation ?? false) + Number(value.collation?.includes("bin")),
    ) ?? {};
  return { kind: "text", collation, isExplicitCollation };
}

export function formatCollation(values: MysqlType[]): string {
  return quoteSqlString(getTextType(values).collation ?? DEFAULT_COLLATION);
}

export function toText({ kind, sql, scale = 0 }: TypedSql): string {
  if (kind === "integer") return `CAST(CAST(${sql} AS INTEGER) AS TEXT)`;
  if (kind === "decimal") return callRuntime("_format_decimal", sql, scale);
  return kind === "double" ? callRuntime("_format_double", sql) : sql;
}

/** Text is read as far as it is a number, a date is its digits, and an ENUM is its position. */
export function toNumber(value: TypedSql): TypedSql {
  if (isNumeric(value) || value.kind === "null") return value;
  if (value.members) return { kind: "double", sql: getSortKey(value) };
  if (value.kind === "text" || value.kind === "json")
    return { kind: "double", sql: `CAST(${value.kind === "json" ? `${value.sql} ->> '$'` : value.sql} AS NUMERIC)` };
  const separators = value.kind === "time" ? [":"] : ["-", " ", ":"];
  const digits = separators.reduce((sql, separator) => `replace(${sql}, '${separator}', '')`, value.sql);
  return createInteger(`CAST(${digits} AS NUMERIC)`);
}

export function toInteger(value: TypedSql): string {
  if (value.kind === "integer") return value.sql;
  if (value.kind === "text" && !value.members) return `CAST(${value.sql} AS INTEGER)`;
  return `CAST(${callRuntime(value.kind === "double" ? "_round_double" : "_round_decimal", toNumber(value).sql, 0)} AS INTEGER)`;
}

/** Returns text that the runtime reads as a date. A time is on the current date. */
export function toDateText(value: TypedSql): string {
  if (value.kind === "time") return `(current_date || ' ' || ${value.sql})`;
  return isNumeric(value) ? toText(createInteger(value.sql)) : value.sql;
}

/** Returns the type of arithmetic on numeric `values`, given the scale of a decimal result. */
export function getNumericType(
  values: MysqlType[],
  scale: number = Math.max(...values.map((value) => value.scale ?? 0)),
): MysqlType {
  const kind = NUMERIC_KINDS.findLast((numericKind) => values.some((value) => value.kind === numericKind)) ?? "integer";
  return kind === "decimal" ? { kind, scale, isInexact: values.some((value) => value.isInexact) } : { kind };
}

/** Decimals are held as doubles, so an exact result is rounded to remove the binary error. */
export function createNumber(type: MysqlType, sql: string): TypedSql {
  return withSql(
    type,
    type.kind === "decimal" && !type.isInexact ? callRuntime("_round_decimal", sql, type.scale ?? 0) : sql,
  );
}

/** Returns the type of a CASE or a UNION whose branches have `types`. */
export function getCommonType(types: MysqlType[]): MysqlType {
  const known = types.filter(({ kind }) => kind !== "null");
  const [first = { kind: "null" }] = known;
  if (known.length > 0 && known.every(isNumeric)) return getNumericType(known);
  if (first.kind !== "text" && known.every(({ kind }) => kind === first.kind)) return { kind: first.kind };
  return known.every(isDate) ? { kind: "datetime" } : getTextType(known);
}

/** `type` is a result of `getCommonType`. */
export function convertToType(value: TypedSql, { kind }: MysqlType): string {
  if (kind === "datetime" && value.kind === "date") return `(${value.sql} || ' 00:00:00')`;
  return kind === "text" ? toText(value) : value.sql;
}

/** Returns a function that converts each of `values` so that SQLite compares them with each other as MySQL does. */
export function createComparisonConverter(values: TypedSql[]): (value: TypedSql) => string {
  const known = values.filter(({ kind }) => kind !== "null");
  if (known.some(({ kind }) => kind === "json"))
    return ({ kind, sql }) => (kind === "json" ? `coalesce(${sql} ->> '$', ${sql})` : sql);
  if (known.every(({ kind }) => kind === "text")) {
    const collation = formatCollation(known);
    return ({ sql }) => callRuntime("_key", collation, sql);
  }
  const isDateOperand = (value: TypedSql): boolean => !isNumeric(value) || !!parseDateTime(`${value.constant}`);
  if (known.some(isDate) && known.every(isDateOperand)) {
    if (known.every(({ kind }) => kind === known[0]?.kind)) return ({ sql }) => sql;
    // Text that is not a date compares as the zero date.
    return (value) =>
      isDate(value)
        ? convertToType(value, { kind: "datetime" })
        : `coalesce(${callRuntime("timestamp", toDateText(value))}, substr(${value.sql}, 1, 0))`;
  }
  if (known.some(({ kind }) => kind === "time") && !known.some(isNumeric))
    return ({ sql }) => callRuntime("_seconds", sql);
  return (value) => (value.isSinglePrecision ? callRuntime("_to_single", value.sql) : toNumber(value).sql);
}

/** Returns an expression that is equal for values that GROUP BY and DISTINCT merge. */
export function getGroupKey(value: TypedSql): string {
  return value.kind === "text" ? callRuntime("_key", formatCollation([value]), value.sql) : value.sql;
}

export function getSortKey(value: TypedSql): string {
  if (!value.members) return createComparisonConverter([value])(value);
  return `CASE ${value.sql} ${value.members.map((member, index) => `WHEN ${quoteSqlString(member)} THEN ${index + 1}`).join(" ")} END`;
}

/** Applies `min` or `max`, as an aggregate or a scalar, in the order of a text's collation. */
export function selectExtreme(type: MysqlType, sqls: string[], buildCall: (args: string) => string): TypedSql {
  if (type.kind !== "text") return withSql(type, buildCall(sqls.join(", ")));
  const extreme = buildCall(sqls.map((sql) => callRuntime("_attach_key", formatCollation([type]), sql)).join(", "));
  return withSql(getTextType([type]), callRuntime("_detach_key", extreme));
}
