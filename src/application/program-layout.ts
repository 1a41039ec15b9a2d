import { layOutQuery } from "../domains/sql/query-layout.js";
import type { Scope } from "./access/scope.js";

/** Returns `program` as it is displayed. Only SQL is laid out, because every space in a pattern matters. */
export function layOutProgram(scope: Scope, source: string, program: string): string {
  const kind = scope.findSource(source)?.kind;
  return kind === undefined || kind === "regex" ? program : layOutQuery(program);
}
