import { UserError } from "../../../../../errors.js";
import { type DataType, parseDataType } from "../engine/data-types.js";
import {
  createCast,
  createDecimalType,
  DATE_FAMILIES,
  getFamily,
  getScale,
  HUGE_INTEGER,
  hasFamily,
  isSameType,
  NUMERIC_FAMILIES,
  TYPES,
  type TypeFamily,
  throwUnsupported,
  type Value,
} from "./values.js";
import type { Warehouse } from "./warehouse.js";

/** Where values of several families meet, the last one in this list is the target. */
const PRECEDENCE: TypeFamily[] = ["null", "json", "text", ...NUMERIC_FAMILIES, ...DATE_FAMILIES, "time", "boolean"];
/** Text that meets an exact number is read with at least this scale. */
const TEXT_SCALE = 5;

/** Parses a declared type. `getFallback` gives the name for a scalar type that the dialect does not know. */
export function parseWarehouseType(
  text: string,
  warehouse: Warehouse,
  getFallback: (text: string) => string,
): DataType {
  return parseDataType(text, (scalarText) => {
    const type = warehouse.parseScalarType(scalarText);
    return type?.kind === "scalar" ? type.name : getFallback(scalarText);
  });
}

/** Converts `value` as the dialect does without a cast. Returns undefined if it does not. */
export function tryCoerce(value: Value, type: DataType, warehouse: Warehouse): Value | undefined {
  const [from, to] = [getFamily(value.type), getFamily(type)];
  if (isSameType(value.type, type)) return value;
  const isWidening =
    from === "null" ||
    (NUMERIC_FAMILIES.includes(from) && NUMERIC_FAMILIES.indexOf(to) >= NUMERIC_FAMILIES.indexOf(from)) ||
    (from === "date" && to === "datetime");
  return isWidening ? createCast(value.sql, type) : warehouse.convertImplicitly(value, type);
}

export function coerceValue(value: Value, type: DataType, warehouse: Warehouse): Value {
  const result = tryCoerce(value, type, warehouse);
  if (result) return result;
  throw new UserError(`A ${getFamily(value.type)} value is used as ${getFamily(type)}. Add a CAST.`);
}

export function castValue(value: Value, type: DataType, isTry: boolean, warehouse: Warehouse): Value {
  const [from, to] = [getFamily(value.type), getFamily(type)];
  if (isSameType(value.type, type)) return { sql: value.sql, type };
  if (from === "null") return createCast(value.sql, type);
  if (from === "float" && to === "decimal" && value.literal !== undefined)
    return createCast(`'${value.literal}'`, type, isTry);
  // DuckDB's cast would round a tie to even.
  if (from === "float" && to === "integer") return createCast(`round(${value.sql})`, type, isTry);
  if ([NUMERIC_FAMILIES, DATE_FAMILIES].some((families) => families.includes(from) && families.includes(to)))
    return createCast(value.sql, type, isTry);
  return warehouse.castValue(value, type, isTry) ?? throwUnsupported(`A cast from ${from} to ${to}`);
}

/** Converts `values` to their common type. */
export function unifyValues(values: Value[], warehouse: Warehouse): Value[] {
  const type = findCommonType(values);
  return values.map((value) => coerceValue(value, type, warehouse));
}

function findCommonType(values: Value[]): DataType {
  const getRank = ({ type }: Value): number => PRECEDENCE.indexOf(getFamily(type)) + 1 || PRECEDENCE.length + 1;
  // A literal with a fraction takes the exact type of the other values.
  const hasDecimal = values.some((value) => hasFamily(value, "decimal"));
  const typedValues = values.filter(
    (value) => !(hasDecimal && hasFamily(value, "float") && value.literal !== undefined),
  );
  const { type = TYPES.null } = typedValues.toSorted((a, b) => getRank(b) - getRank(a))[0] ?? {};
  const family = getFamily(type);
  if (family !== "integer" && family !== "decimal") return type;
  const getNeededScale = (value: Value): number => {
    if (!hasFamily(value, "text", "json")) return getScale(value.type);
    return value.literal === undefined ? TEXT_SCALE : (`${value.literal}`.split(".")[1]?.length ?? 0);
  };
  const scale = Math.max(...values.map(getNeededScale));
  if (scale > 0 || family === "decimal") return createDecimalType(scale);
  return values.some((value) => isSameType(value.type, HUGE_INTEGER)) ? HUGE_INTEGER : type;
}

/** Converts the operands of a comparison. JSON documents can only be tested for equality. */
export function unifyComparedValues(values: Value[], isOrdered: boolean, warehouse: Warehouse): Value[] {
  const unified = unifyValues(values, warehouse);
  const unordered = unified.find(
    (value) => hasFamily(value, "list", "struct", "opaque", "interval") || (isOrdered && hasFamily(value, "json")),
  );
  return unordered ? throwUnsupported(`A comparison of ${getFamily(unordered.type)} values`) : unified;
}

/** Returns a number as it is, and converts any other value to a float. */
export function coerceToNumber(value: Value, warehouse: Warehouse): Value {
  if (hasFamily(value, ...NUMERIC_FAMILIES)) return value;
  return coerceValue(value, hasFamily(value, "null") ? warehouse.integerType : TYPES.float, warehouse);
}
