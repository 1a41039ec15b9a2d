/** The types of MySQL's values. Dates and times are ISO text, and JSON is its text. */
export type ValueKind = "integer" | "decimal" | "double" | "text" | "date" | "datetime" | "time" | "json" | "null";

/**
 * What an argument is converted to. A datetime arrives as a `Temporal.PlainDateTime`, and a time as its seconds.
 * The translator supplies a collation, from the text arguments, and it arrives as a `Collation`.
 */
export type ParameterKind = "text" | "number" | "integer" | "datetime" | "time" | "collation";

/** A scalar function in JavaScript. It is not called if an argument is NULL or an invalid date: the result is NULL. */
export interface RuntimeFunction {
  parameters: ParameterKind[];
  /** The number of trailing parameters that a call may omit. */
  optionalCount: number;
  returns: ValueKind;
  run(...args: never[]): string | number | bigint | boolean | null | undefined;
}

/** `signature` is like "text integer integer? -> text". */
export function defineFunction(signature: string, run: RuntimeFunction["run"]): RuntimeFunction {
  const [parameterList = "", returns] = signature.split(" -> ");
  const parameters = parameterList.split(" ");
  return {
    parameters: parameters.map((parameter) => parameter.replace("?", "") as ParameterKind),
    optionalCount: parameters.filter((parameter) => parameter.endsWith("?")).length,
    returns: returns as ValueKind,
    run,
  };
}

/** Keyed by MySQL's names, separated by spaces. A name that starts with "_" is only for the translator. */
export type RuntimeFunctionTable = Record<string, RuntimeFunction>;
