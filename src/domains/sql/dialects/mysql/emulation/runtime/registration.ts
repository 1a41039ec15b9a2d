import type { Database as Connection } from "better-sqlite3";
import { getCollation } from "./collations.js";
import { DATE_FUNCTIONS } from "./date-functions.js";
import { parseDateTime, parseTimeSeconds } from "./date-parsing.js";
import { NUMBER_FUNCTIONS } from "./number-functions.js";
import type { ParameterKind, RuntimeFunction } from "./runtime-function.js";
import { TEXT_FUNCTIONS } from "./text-functions.js";

/** Precedes the name of each runtime function in SQLite. */
export const RUNTIME_PREFIX = "mysql_";

export const RUNTIME_FUNCTIONS: ReadonlyMap<string, RuntimeFunction> = new Map(
  Object.entries({ ...TEXT_FUNCTIONS, ...NUMBER_FUNCTIONS, ...DATE_FUNCTIONS }).flatMap(([names, entry]) =>
    names.split(" ").map((name) => [name, entry] as const),
  ),
);

const ARGUMENT_PARSERS: Partial<Record<ParameterKind, (text: string) => unknown>> = {
  datetime: parseDateTime,
  time: parseTimeSeconds,
  collation: getCollation,
};

interface Concatenation {
  texts: Map<unknown, string>;
  separator: string;
}

/** Defines the functions that translated queries call. */
export function registerMysqlFunctions(connection: Connection): void {
  for (const [name, { parameters, returns, run }] of RUNTIME_FUNCTIONS) {
    const parsers = parameters.map((kind) => ARGUMENT_PARSERS[kind]);
    connection.function(RUNTIME_PREFIX + name, { deterministic: true, varargs: true }, (...args: unknown[]) => {
      for (const [index, value] of args.entries()) {
        const parse = parsers[index];
        args[index] = parse && value !== null ? parse(String(value)) : value;
        if (args[index] === null || args[index] === undefined) return null;
      }
      const result = run(...(args as never[])) ?? null;
      if (result === null || (typeof result === "number" && !Number.isFinite(result))) return null;
      return returns === "integer" ? BigInt(result) : result;
    });
  }
  // SQLite's own function cannot combine DISTINCT with a separator or a collation.
  connection.aggregate<Concatenation>(`${RUNTIME_PREFIX}group_concat`, {
    varargs: true,
    start: () => ({ texts: new Map(), separator: "" }),
    step(state, ...args: unknown[]) {
      const [text, separator, distinctKey = state.texts.size] = args as [string | null, string, unknown];
      if (text !== null) state.texts.getOrInsert(distinctKey, text);
      state.separator = separator;
    },
    result: ({ texts, separator }) => (texts.size > 0 ? [...texts.values()].join(separator) : null),
  });
}
