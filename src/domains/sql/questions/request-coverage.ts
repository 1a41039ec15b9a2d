import { unique } from "../../../collections.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import { getStem, splitIntoSingularWords } from "../profiling/name-heuristics.js";

/** Shorter words, such as "id", "is" and "at", name nothing. */
const MIN_STEM_LENGTH = 4;
/** It asks for a count, and does not name a column such as `phone_number`. */
const COUNT_PHRASE = /\bnumbers? of\b/gi;
/** The words by which a request asks for an aggregate, which may also be the name of an unrelated column. */
const WORDS_BY_OPERATION: Record<string, string> = { avg: "average", sum: "total", min: "minimum", max: "maximum" };
/** An edit toward the request's words corrects a query far more often than one away from them. */
const COVERAGE_FACTOR = 3;

/** Returns the stems of the words and numbers of `request` that occur in a table, column, constant or aggregate of `program`. */
export function listCoveredWords(request: string, { tables, columns, facts }: CompiledProgram): string[] {
  const names = [
    ...tables.map(({ table }) => table.name),
    ...columns.map(({ column }) => column.name),
    ...facts.constants.map(String),
    ...facts.operations.flatMap((operation) => WORDS_BY_OPERATION[operation] ?? []),
  ];
  const nameStems = new Set(names.flatMap(splitIntoSingularWords).map(getStem));
  return unique(splitIntoSingularWords(request.replace(COUNT_PHRASE, "")).map(getStem)).filter(
    (stem) => (stem.length >= MIN_STEM_LENGTH || Number(stem) > 1) && nameStems.has(stem),
  );
}

/** Returns the factor on the weight of `variant`: above 1 if it covers more words of `request` than `parent` does. */
export function computeCoverageFactor(request: string, parent: CompiledProgram, variant: CompiledProgram): number {
  const change = listCoveredWords(request, variant).length - listCoveredWords(request, parent).length;
  return COVERAGE_FACTOR ** Math.sign(change);
}
