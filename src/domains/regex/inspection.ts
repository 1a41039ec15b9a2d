import type { ProgramInspection } from "../domain.js";
import { collectRegexNodes, type PatternNode } from "./ast.js";
import { getCachedRegexAutomata } from "./automata/automata.js";
import { getReachableStates } from "./automata/equivalence.js";
import { hasRegexTimedOut } from "./native-matcher.js";
import type { ParsedPattern } from "./notations/notation.js";
import { toAnchoredJavaScriptRegex } from "./notations/portable-pattern.js";
import { MAX_STRING_LENGTH } from "./string-sampler.js";

const UNPROVED_EQUIVALENCE_WARNING =
  "No automaton could be built for this pattern, so equivalence was not proved: it was compared with its rivals on sampled strings.";
const SLOW_PATTERN_WARNING = "JavaScript takes very long to run this pattern on some strings.";
const LARGE_COUNT_WARNING = `No string of more than ${MAX_STRING_LENGTH} characters was asked about, so higher counts went untested.`;

function hasLargeRepeatCount(node: PatternNode): boolean {
  return node.kind === "repeat" && (node.max === Infinity ? node.min : node.max) >= MAX_STRING_LENGTH;
}

export function inspectRegexPattern(pattern: ParsedPattern): ProgramInspection {
  const automata = getCachedRegexAutomata([pattern]);
  const start = automata.getStartState(pattern);
  const untested: string[] = [];
  if (!start || !automata.runWithBudget(() => getReachableStates(automata.terms, start)))
    untested.push(UNPROVED_EQUIVALENCE_WARNING);
  if (pattern.native && hasRegexTimedOut(pattern.native)) untested.push(SLOW_PATTERN_WARNING);
  if (collectRegexNodes(pattern.tree).some(hasLargeRepeatCount)) untested.push(LARGE_COUNT_WARNING);
  return { reads: [], untested, portable: toAnchoredJavaScriptRegex(pattern) };
}
