import type { FunctionSemantics } from "../ast/functions.js";
import {
  applySqliteDateModifiers,
  buildDatePartTerm,
  buildTimestampTerm,
  buildTimeZoneShiftTerm,
} from "./date-terms.js";
import { isDateUnit } from "./operations/dates.js";
import { buildRangeCallTerm } from "./range-terms.js";
import { createConstantTerm, type OperationName, type OptionalTerm, tryCreateApplicationTerm } from "./terms.js";
import { toDate, toText } from "./values.js";

/** Functions whose arguments are the operands of an operation, and which have that name in every dialect. */
const OPERATIONS_BY_FUNCTION = new Map<string, OperationName>([
  ...(
    [
      "abs",
      "round",
      "floor",
      "ceil",
      "trunc",
      "lower",
      "upper",
      "replace",
      "if",
      "sign",
      "power",
      "lpad",
      "split",
    ] as const
  ).map((name) => [name, name] as const),
  ["ceiling", "ceil"],
  ["iif", "if"],
  ["mod", "%"],
  ["pow", "power"],
  ["octet_length", "length"],
  ["instr", "position"],
  ["strpos", "position"],
  ["position", "position"],
  ["split_part", "split-part"],
  ["parse_json", "parse-json"],
  ["json_typeof", "json-type"],
  ["jsonb_typeof", "json-type"],
  ["json_type", "json-type"],
  ["json_array_length", "json-array-length"],
  ["jsonb_array_length", "json-array-length"],
]);

/** Translates a call of a scalar function by its meaning or, if it has none, by its `name`. */
export function buildCallTerm(
  name: string,
  { meaning, datePart, readsClock, returns }: FunctionSemantics,
  operands: OptionalTerm[],
  today: string,
): OptionalTerm {
  const [first, second] = operands;
  // A format or a unit may precede the date, or follow it.
  const isFormatFirst = first?.kind === "constant" && !!second && !toDate(first.value);
  const [format, date] = isFormatFirst ? [first, second] : [second, first];
  if (datePart)
    return buildDatePartTerm(isFormatFirst ? applySqliteDateModifiers(operands.slice(1), today) : date, datePart);
  if (readsClock && operands.length === 0 && returns !== "time")
    return buildTimestampTerm(createConstantTerm("now"), returns === "date", today);
  switch (meaning ?? name) {
    case "coalesce":
    case "concat":
    case "array-length":
    case "length":
      return tryCreateApplicationTerm(meaning as OperationName, ...operands);
    case "substring":
      // Text in place of the start is a regular expression.
      return second?.kind === "constant" && typeof second.value === "string"
        ? undefined
        : tryCreateApplicationTerm("substring", ...operands);
    case "trim":
      return tryCreateApplicationTerm(name === "ltrim" || name === "rtrim" ? name : "trim", ...operands);
    case "sqrt":
      return tryCreateApplicationTerm("power", first, 0.5);
    case "time":
      return tryCreateApplicationTerm("time-of-day", second ? applySqliteDateModifiers(operands, today) : first);
    case "prefix":
      return tryCreateApplicationTerm("substring", first, 1, second);
    case "right":
      return tryCreateApplicationTerm("substring", first, tryCreateApplicationTerm("-", 0, second));
    case "starts_with":
      return tryCreateApplicationTerm("like", first, tryCreateApplicationTerm("concat", second, "%"));
    case "json_valid":
      return tryCreateApplicationTerm("<>", tryCreateApplicationTerm("json-type", first), "malformed");
    case "num_nulls":
    case "num_nonnulls":
      return operands
        .map((operand) =>
          tryCreateApplicationTerm("=", tryCreateApplicationTerm("is", operand, null), Number(name === "num_nulls")),
        )
        .reduce((a, b) => tryCreateApplicationTerm("+", a, b));
    case "nullif":
      return tryCreateApplicationTerm("if", tryCreateApplicationTerm("=", first, second), null, first);
    case "greatest":
    case "max":
    case "least":
    case "min": {
      const comparison = meaning === "max" || name === "greatest" ? ">=" : "<=";
      return operands.reduce((a, b) =>
        tryCreateApplicationTerm("if", tryCreateApplicationTerm(comparison, a, b), a, b),
      );
    }
    case "to-date":
      return buildTimestampTerm(applySqliteDateModifiers(operands, today), true, today);
    case "to-timestamp":
      return isNumericTerm(first) && !second
        ? tryCreateApplicationTerm("from-epoch", first)
        : applySqliteDateModifiers(operands, today);
    case "julianday":
      return tryCreateApplicationTerm("julian-day", applySqliteDateModifiers(operands, today));
    case "unixepoch":
      return buildDatePartTerm(applySqliteDateModifiers(operands, today), "epoch");
    case "date-truncate": {
      const unit = format?.kind === "constant" ? toText(format.value).toLowerCase() : "";
      return isDateUnit(unit) && operands.length === 2
        ? tryCreateApplicationTerm("date-truncate", date, unit)
        : undefined;
    }
    case "at-time-zone":
      return buildTimeZoneShiftTerm(date, format);
    case "date-difference":
      return returns === "interval"
        ? tryCreateApplicationTerm(
            "-",
            ...(second ? operands : [buildTimestampTerm(createConstantTerm("now"), true, today), first]),
          )
        : undefined;
    default: {
      const operationName = OPERATIONS_BY_FUNCTION.get(name);
      return (
        buildRangeCallTerm(name, operands) ?? (operationName && tryCreateApplicationTerm(operationName, ...operands))
      );
    }
  }
}

function isNumericTerm(term: OptionalTerm): boolean {
  if (term?.kind === "constant") return typeof term.value === "number";
  return !!term?.cells.every(({ columnLayout }) => columnLayout.column.storedAs === "number");
}
