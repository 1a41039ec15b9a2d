// A notation for the translation of a function: its parameters, its result and DuckDB's text.
import { getAt } from "../../../../../collections.js";
import { coerceToNumber, tryCoerce } from "./conversions.js";
import {
  createCast,
  getFamily,
  hasFamily,
  NUMERIC_FAMILIES,
  type ScalarFamily,
  TYPES,
  throwUnsupported,
  type Value,
} from "./values.js";
import type { Call, FunctionTranslator } from "./warehouse.js";

/** Returns the result from the converted arguments. */
type Implementation = (call: Call, ...values: [Value, Value, Value, Value]) => Value;

/**
 * One overload: `"text integer -> text"` with a template such as `"left($1, $2)"`, or `"text integer"` with a function.
 * A parameter is a scalar family, `number`, `list` or `any`, or alternatives separated by `|`, of which the first is the
 * target of an implicit conversion. The result `first` is the type of the first argument.
 */
export type Overload = [signature: string, implementation: string | Implementation];

/** Keyed by function names, separated by spaces. */
export type FunctionDefinitions = Record<string, FunctionTranslator | Overload[]>;

export function createFunctionTable(...definitions: FunctionDefinitions[]): Map<string, FunctionTranslator> {
  return new Map(
    definitions
      .flatMap((definition) => Object.entries(definition))
      .flatMap(([names, entry]) =>
        names.split(" ").map((name) => [name, Array.isArray(entry) ? selectOverload(entry) : entry] as const),
      ),
  );
}

/** The first overload that accepts the arguments as they are is chosen, or else the first that can convert them. */
function selectOverload(overloads: Overload[]): FunctionTranslator {
  return (call) => {
    for (const isExact of [true, false])
      for (const [signature, implementation] of overloads) {
        const [parameterText = "", result] = signature.split("->").map((part) => part.trim());
        const parameters = parameterText.split(" ").filter(Boolean);
        if (parameters.length !== call.values.length) continue;
        const values = call.values.flatMap(
          (value, index) => convertArgument(value, getAt(parameters, index), isExact, call) ?? [],
        );
        if (values.length < parameters.length) continue;
        if (typeof implementation !== "string")
          return implementation(call, ...(values as [Value, Value, Value, Value]));
        const sql = implementation.replace(/\$(\d)/g, (_, number) => getAt(values, number - 1).sql);
        return createCast(sql, result === "first" ? getAt(values, 0).type : TYPES[result as ScalarFamily]);
      }
    return throwUnsupportedCall(call);
  };
}

export function throwUnsupportedCall({ node, values }: Call): never {
  return throwUnsupported(`${node.name.toUpperCase()}(${values.map(({ type }) => getFamily(type)).join(", ")})`);
}

function convertArgument(value: Value, parameter: string, isExact: boolean, { warehouse }: Call): Value | undefined {
  const families = parameter === "number" ? NUMERIC_FAMILIES : (parameter.split("|") as ScalarFamily[]);
  // DuckDB's functions take no HUGEINT as a position or a count.
  if (parameter === "integer" && hasFamily(value, "integer"))
    return { ...createCast(value.sql, TYPES.integer), literal: value.literal };
  if (parameter === "any" || hasFamily(value, ...families)) return value;
  if (isExact || parameter === "list") return undefined;
  if (parameter === "number") return tryCoerce(value, TYPES.float, warehouse) && coerceToNumber(value, warehouse);
  return tryCoerce(value, TYPES[getAt(families, 0) as ScalarFamily], warehouse);
}
