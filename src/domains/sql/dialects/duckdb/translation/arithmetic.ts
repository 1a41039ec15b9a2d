import type { DataType } from "../engine/data-types.js";
import { coerceToNumber, unifyValues } from "./conversions.js";
import { addDateUnits } from "./dates.js";
import {
  createCast,
  createDecimalType,
  DATE_FAMILIES,
  formatChecked,
  getScale,
  hasFamily,
  TYPES,
  throwUnsupported,
  type Value,
} from "./values.js";
import type { Warehouse } from "./warehouse.js";

export type ArithmeticOperator = "+" | "-" | "*" | "/" | "%";

export function translateArithmetic(
  operator: ArithmeticOperator,
  left: Value,
  right: Value,
  warehouse: Warehouse,
): Value {
  if ([left, right].some((value) => hasFamily(value, ...DATE_FAMILIES, "interval")))
    return translateDateArithmetic(operator, left, right, warehouse);
  const numbers = [left, right].map((value) => coerceToNumber(value, warehouse)) as [Value, Value];
  const [a, b] = unifyValues(numbers, warehouse) as [Value, Value];
  if (operator === "/")
    return divideValues(...numbers, warehouse, (divisor) =>
      formatChecked(divisor, `${divisor} = 0 AND ${a.sql} IS NOT NULL`, "Division by zero"),
    );
  if (operator === "%")
    return {
      sql: formatChecked(`${a.sql} % ${b.sql}`, `${b.sql} = 0 AND ${a.sql} IS NOT NULL`, "Division by zero"),
      type: a.type,
    };
  if (operator !== "*" || !hasFamily(a, "decimal")) return { sql: `(${a.sql} ${operator} ${b.sql})`, type: a.type };
  // Each factor keeps its own scale, so that the product's digits fit.
  const factors = numbers.map(
    (value) => createCast(value.sql, hasFamily(value, "float") ? a.type : createDecimalType(getScale(value.type))).sql,
  );
  return createCast(factors.join(" * "), warehouse.getProductType("*", numbers[0].type, numbers[1].type));
}

/** `guardDivisor` returns the text of the divisor, with what is to happen if it is zero. */
export function divideValues(
  left: Value,
  right: Value,
  warehouse: Warehouse,
  guardDivisor: (sql: string) => string,
): Value {
  const isFloat = unifyValues([left, right], warehouse).some((value) => hasFamily(value, "float"));
  const type = isFloat ? TYPES.float : getQuotientType(left.type, right.type, warehouse);
  const divisor = Number(right.literal) ? right.sql : guardDivisor(right.sql);
  return createCast(`CAST(${left.sql} AS DOUBLE) / CAST(${divisor} AS DOUBLE)`, type);
}

function translateDateArithmetic(operator: ArithmeticOperator, left: Value, right: Value, warehouse: Warehouse): Value {
  const [date, amount] = operator === "+" && !hasFamily(left, ...DATE_FAMILIES) ? [right, left] : [left, right];
  const sign = operator === "-" ? "-" : "";
  if ((operator === "+" || operator === "-") && hasFamily(date, ...DATE_FAMILIES)) {
    if (hasFamily(date, "date") && hasFamily(amount, "integer"))
      return addDateUnits(date, "day", `(${sign}${amount.sql})`);
    const result = warehouse.translateDateOperator(operator, date, amount);
    if (result) return result;
  }
  return throwUnsupported(`The operator ${operator} on these dates or intervals`);
}

/** Returns the type of `a / b`, where neither is a float. */
export function getQuotientType(a: DataType, b: DataType, warehouse: Warehouse): DataType {
  const type = warehouse.getProductType("/", a, b);
  return type.kind === "scalar" && getScale(type) > 0 ? { ...type, isQuotient: true } : type;
}

/**
 * Returns the text of an output column. A quotient that fills its scale, such as 13.333333, would pass for an exact
 * number and differ from the same quotient of floats, so it is rounded as a card rounds that.
 */
export function formatOutputValue({ sql, type }: Value): string {
  if (type.kind !== "scalar" || !type.isQuotient) return sql;
  const rounded = `round(CAST(${sql} AS DOUBLE), CAST(greatest(2, 5 - floor(log10(abs(${sql})))) AS INTEGER))`;
  return `CASE WHEN ${sql} = round(${sql}, ${getScale(type) - 1}) THEN ${sql} ELSE CAST(${rounded} AS ${type.name}) END`;
}
