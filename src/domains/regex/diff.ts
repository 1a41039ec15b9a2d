import { getAt } from "../../collections.js";
import type { ProgramDifference } from "../domain.js";
import type { Grid } from "../scene.js";
import { getCachedRegexAutomata } from "./automata/automata.js";
import { findShortestCounterexample } from "./automata/equivalence.js";
import { matchAndConfirmStrings, TIMEOUT_REASON } from "./matching.js";
import type { ParsedPattern } from "./notations/notation.js";
import { buildStringScene } from "./question.js";
import { sampleRegexTestStrings } from "./string-sampler.js";

const SAMPLE_COUNT = 4_000;

function buildOutputGrid(accepted: boolean): Grid {
  return { columns: ["verdict"], rows: [[accepted ? "accepted" : "rejected"]] };
}

/** Finds a shortest string that exactly one of `a` and `b` accepts. Without automata, only samples are searched. */
export function diffRegexPatterns(a: ParsedPattern, b: ParsedPattern): ProgramDifference {
  const automata = getCachedRegexAutomata([a, b]);
  const [left, right] = [automata.getStartState(a), automata.getStartState(b)];
  const word = left && right && automata.runWithBudget(() => findShortestCounterexample(automata.terms, left, right));
  if (word === "equal") return { verdict: "not-separated" };
  const strings = word
    ? [automata.alphabet.decode(word)]
    : sampleRegexTestStrings(automata.alphabet, [a, b], SAMPLE_COUNT);
  const [resultsA, resultsB] = matchAndConfirmStrings(automata, [a, b], strings);
  if (!resultsA || !resultsB) return { verdict: "invalid", error: TIMEOUT_REASON };
  const index = resultsA.findIndex((isAccepted, position) => isAccepted !== resultsB[position]);
  if (index < 0) return { verdict: "not-separated" };
  const text = getAt(strings, index);
  return {
    verdict: "different",
    example: { string: text },
    scene: buildStringScene(text),
    outputs: [buildOutputGrid(getAt(resultsA, index)), buildOutputGrid(getAt(resultsB, index))],
  };
}
