import { getAt } from "../../collections.js";
import type { PatternAutomata } from "./automata/automata.js";
import { matchWithNativeRegExp } from "./native-matcher.js";
import type { ParsedPattern } from "./notations/notation.js";

/** Whether a pattern accepts each string of a list. Undefined if the pattern timed out. */
export type MatchResults = boolean[] | undefined;

export const TIMEOUT_REASON = "it ran past the deadline";

/**
 * A pattern with catastrophic backtracking has many such variants. After this many timeouts, the automata's results are
 * used.
 */
const MAX_CONFIRMATION_TIMEOUTS = 2;

/** Matches with the automaton where there is one, and otherwise with the native RegExp. */
export function matchStringsAgainstRegexes(
  automata: PatternAutomata,
  patterns: ParsedPattern[],
  strings: string[],
): MatchResults[] {
  const words = strings.map((text) => automata.alphabet.encode(text));
  const hasNoSurrogates = !strings.some((text) => /[\ud800-\udfff]/.test(text));
  const matchResults = patterns.map((pattern) => {
    const start = hasNoSurrogates || !pattern.native ? automata.getStartState(pattern) : undefined;
    return start && automata.runWithBudget(() => words.map((word) => automata.accepts(start, word)));
  });
  return overrideWithNativeResults(matchResults, patterns, strings, (index) => !matchResults[index], Infinity);
}

/** For strings that are shown to people: the native RegExp's result takes precedence wherever it is available. */
export function matchAndConfirmStrings(
  automata: PatternAutomata,
  patterns: ParsedPattern[],
  strings: string[],
): MatchResults[] {
  return overrideWithNativeResults(
    matchStringsAgainstRegexes(automata, patterns, strings),
    patterns,
    strings,
    () => true,
    MAX_CONFIRMATION_TIMEOUTS,
  );
}

function overrideWithNativeResults(
  matchResults: MatchResults[],
  patterns: ParsedPattern[],
  strings: string[],
  shouldOverride: (index: number) => boolean,
  maxTimeouts: number,
): MatchResults[] {
  const selected = patterns.flatMap(({ native }, index) =>
    native && shouldOverride(index) ? [{ native, index }] : [],
  );
  const nativePatterns = selected.map(({ native }) => native);
  matchWithNativeRegExp(nativePatterns, strings, maxTimeouts).forEach((result, position) => {
    if (result) matchResults[getAt(selected, position).index] = result;
  });
  return matchResults;
}
