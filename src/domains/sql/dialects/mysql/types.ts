import type { ColumnType } from "../../catalog/catalog.js";
import { getTypeModifiers } from "../../catalog/sql-tokenizer.js";
import type { SqlTypes } from "../../dialect.js";

const TYPE_PATTERNS: [ColumnType, RegExp][] = [
  ["integer", /^((tiny|small|medium|big)?int|integer|serial|year|bit|signed|unsigned)$/],
  ["real", /^(decimal|dec|numeric|fixed|float|double|real)$/],
  ["text", /^(n?(var)?char|character|(tiny|medium|long)?text|enum|set)$/],
  ["boolean", /^bool(ean)?$/],
  ["date", /^date$/],
  ["time", /^time$/],
  ["timestamp", /^(datetime|timestamp)$/],
  ["json", /^json$/],
  ["blob", /^((var)?binary|(tiny|medium|long)?blob)$/],
  ["other", /^(geom(etry)?(collection)?|(multi)?(point|linestring|polygon)|vector)$/],
];
const INTEGER_BITS: Record<string, number> = { tinyint: 8, smallint: 16, mediumint: 24, int: 32, integer: 32 };
export const DEFAULT_COLLATION = "utf8mb4_0900_ai_ci";
/** The default collation of any other character set ends in "_general_ci". */
const CHARSET_COLLATIONS: Record<string, string> = {
  utf8mb4: DEFAULT_COLLATION,
  latin1: "latin1_swedish_ci",
  binary: "binary",
};

export const mysqlTypes: SqlTypes = {
  textTypeName: "CHAR",
  plainTimestampIsInstant: true,
  getColumnType: (typeName) => TYPE_PATTERNS.find(([, pattern]) => pattern.test(getBaseTypeName(typeName)))?.[0],
};

/** Returns "int" for "INT(11) UNSIGNED". */
export function getBaseTypeName(declaredType: string): string {
  return declaredType.toLowerCase().split(/[ (]/, 1)[0] ?? "";
}

/** Returns the inclusive bounds of an integer type. */
export function getIntegerRange(declaredType: string): [bigint, bigint] {
  const name = getBaseTypeName(declaredType);
  if (name === "year") return [1901n, 2155n];
  const bits = BigInt(name === "bit" ? (getTypeModifiers(declaredType)[0] ?? 1) : (INTEGER_BITS[name] ?? 64));
  return name === "bit" || isUnsignedType(declaredType)
    ? [0n, 2n ** bits - 1n]
    : [-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n];
}

export function isUnsignedType(declaredType: string): boolean {
  return declaredType.endsWith(" unsigned");
}

/** Returns the number of decimals of an exact numeric type, or undefined for a floating-point type. */
export function getDecimalScale(declaredType: string): number | undefined {
  return ["float", "double", "real"].includes(getBaseTypeName(declaredType))
    ? undefined
    : (getTypeModifiers(declaredType)[1] ?? 0);
}

export function getCharsetCollation(charset: string): string {
  return CHARSET_COLLATIONS[charset.toLowerCase()] ?? `${charset.toLowerCase()}_general_ci`;
}
