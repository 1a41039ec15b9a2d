import { UserError } from "../../../../../errors.js";
import { type DataType, formatDataType } from "../engine/data-types.js";

/** A translated expression. */
export interface Value {
  /** DuckDB's text. It needs no parentheses as an operand. */
  sql: string;
  type: DataType;
  /** Set for a string or number literal. */
  literal?: string | number;
  /** Set for an interval, whose `sql` is the count of these. */
  unit?: string;
  /** Set for a timestamp in a named time zone, whose type is opaque: DuckDB's text of its local time. */
  localTime?: string;
}

/**
 * The scalar types, each with a name by which DuckDB knows it. `datetime` has no time zone, and `timestamp` is an instant
 * in UTC; DuckDB has both as TIMESTAMP. An `opaque` value, such as a GEOGRAPHY, can only be passed on.
 */
const SCALAR_NAMES = {
  null: "NULL",
  integer: "BIGINT",
  float: "DOUBLE",
  text: "VARCHAR",
  boolean: "BOOLEAN",
  date: "DATE",
  time: "TIME",
  datetime: "DATETIME",
  timestamp: "TIMESTAMP",
  interval: "INTERVAL",
  json: "JSON",
  blob: "BLOB",
  opaque: "TEXT",
} as const;

export type ScalarFamily = keyof typeof SCALAR_NAMES;
export type TypeFamily = ScalarFamily | "decimal" | "list" | "struct";

export const TYPES = Object.fromEntries(
  Object.entries(SCALAR_NAMES).map(([family, name]) => [family, { kind: "scalar", name }]),
) as Record<ScalarFamily, DataType & { kind: "scalar" }>;
/** Holds 38 digits. */
export const HUGE_INTEGER: DataType = { kind: "scalar", name: "HUGEINT" };
export const NUMERIC_FAMILIES: TypeFamily[] = ["integer", "decimal", "float"];
export const DATE_FAMILIES: TypeFamily[] = ["date", "datetime", "timestamp"];
/** An RE2 pattern for the text of a number. */
export const NUMBER_PATTERN: string = String.raw`\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*`;

const FAMILIES_BY_NAME = new Map(
  Object.entries(SCALAR_NAMES).map(([family, name]) => [`${name}`, family as TypeFamily]),
);

export function getFamily(type: DataType): TypeFamily {
  if (type.kind !== "scalar") return type.kind;
  return FAMILIES_BY_NAME.get(type.name) ?? (type.name === "HUGEINT" ? "integer" : "decimal");
}

export function hasFamily({ type }: Value, ...families: TypeFamily[]): boolean {
  return families.includes(getFamily(type));
}

export function createDecimalType(scale: number, precision = 38): DataType {
  return { kind: "scalar", name: `DECIMAL(${precision},${scale})` };
}

/** Returns 0 for a type that is not a decimal. */
export function getScale(type: DataType): number {
  return Number(type.kind === "scalar" ? (/,(\d+)\)$/.exec(type.name)?.[1] ?? 0) : 0);
}

export function isSameType(a: DataType, b: DataType): boolean {
  return formatDataType(a) === formatDataType(b);
}

/** Applies DuckDB's own cast, which may differ from the dialect's. */
export function createCast(sql: string, type: DataType, isTry = false): Value {
  return { sql: `${isTry ? "TRY_CAST" : "CAST"}(${sql} AS ${formatDataType(type)})`, type };
}

/** Casts `text` if it matches the RE2 `pattern`. Any other text fails, although DuckDB might accept it. */
export function createGuardedCast(text: string, pattern: string, type: DataType, isTry: boolean): Value {
  return createCast(
    `CASE WHEN regexp_full_match(${text}, '${pattern}') THEN ${text} ELSE 'invalid ' || ${text} END`,
    type,
    isTry,
  );
}

/** Returns `result`, but fails with `message` where `condition` holds. DuckDB would give an infinity or NaN. */
export function formatChecked(result: string, condition: string, message: string): string {
  return `(CASE WHEN ${condition} THEN error('${message}') ELSE ${result} END)`;
}

/** Refuses a query. `subject` names the function or construct. */
export function throwUnsupported(subject: string): never {
  throw new UserError(`${subject} is not supported: apel has no tested translation of it.`);
}
