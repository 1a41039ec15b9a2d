import { getAt } from "../../collections.js";
import type { ProgramBehavior, RefusedProgram } from "../domain.js";
import type { AlphabetWord } from "./automata/alphabet.js";
import { getCachedRegexAutomata, type PatternAutomata } from "./automata/automata.js";
import { findShortestCounterexample } from "./automata/equivalence.js";
import type { RegexTerm } from "./automata/terms.js";
import { matchStringsAgainstRegexes, TIMEOUT_REASON } from "./matching.js";
import type { ParsedPattern } from "./notations/notation.js";
import { sampleRegexTestStrings } from "./string-sampler.js";
import { createMismatchTagger } from "./tags/request-mismatch.js";
import { getRegexShapeTags } from "./tags/shape-tags.js";

const SAMPLE_COUNT = 1_200;
const SKETCH_BITS = 30;
/** Equivalence is proved only up to U+FFFF. Beyond it, the pattern that reads an emoji as one character is right. */
const CODE_UNIT_PENALTY = 1_000;
const EMPTY_LANGUAGE_GROUP = -1;

/**
 * A leaf is a known language. An inner node is a word, with a branch for languages that reject it and one for the rest.
 */
type DecisionNode =
  { start: RegexTerm; group: number } | { word: AlphabetWord; branches: [DecisionNode, DecisionNode] };

/** Groups automata by language. A decision tree of distinguishing words leaves one equivalence check per automaton. */
class LanguageClassifier {
  readonly words: AlphabetWord[] = [];
  readonly #root: DecisionNode[];

  constructor(private readonly automata: PatternAutomata) {
    this.#root = [{ start: automata.terms.matchNone, group: EMPTY_LANGUAGE_GROUP }];
  }

  /** Returns the group of an equivalent automaton that was added earlier, or else adds `start` as `newGroup`. */
  findOrAddGroup(start: RegexTerm, newGroup: number): number {
    let [branches, branchIndex] = [this.#root, 0];
    let node = getAt(branches, branchIndex);
    while ("word" in node) {
      branches = node.branches;
      branchIndex = Number(this.automata.accepts(start, node.word));
      node = getAt(branches, branchIndex);
    }
    const word = findShortestCounterexample(this.automata.terms, start, node.start);
    if (word === "equal") return node.group;
    const newLeaf = { start, group: newGroup };
    branches[branchIndex] = { word, branches: this.automata.accepts(start, word) ? [node, newLeaf] : [newLeaf, node] };
    this.words.push(word);
    return newGroup;
  }
}

/**
 * Groups `patterns` by exact equivalence. A pattern without a usable automaton joins the group of a pattern that agrees
 * with it on every sampled string.
 */
export function groupEquivalentRegexes(
  patterns: ParsedPattern[],
  request: string,
): (ProgramBehavior | RefusedProgram)[] {
  const automata = getCachedRegexAutomata(patterns);
  const classifier = new LanguageClassifier(automata);
  const groups = patterns.map((pattern, index) => {
    const start = automata.getStartState(pattern);
    return start && automata.runWithBudget(() => classifier.findOrAddGroup(start, index));
  });
  const probes = classifier.words.slice(0, SKETCH_BITS).map((word) => automata.alphabet.decode(word));
  if (groups.includes(undefined)) probes.push(...groupRegexesBySampleStrings(automata, patterns, groups, probes));

  const getMismatchTags = createMismatchTagger(request);
  return matchStringsAgainstRegexes(automata, patterns, probes.slice(0, SKETCH_BITS)).map((matchResults, index) => {
    const group = groups[index];
    if (group === undefined || !matchResults) return { refusal: TIMEOUT_REASON };
    if (group === EMPTY_LANGUAGE_GROUP) return { refusal: "it matches no string at all" };
    const acceptedBits = matchResults.reduce((bits, isAccepted, bit) => bits | (Number(isAccepted) << bit), 0);
    const { program, tree, native } = getAt(patterns, index);
    return {
      group,
      sketch: [acceptedBits],
      complexity: program.length + (native && /[uv]/.test(native.flags) ? 0 : CODE_UNIT_PENALTY),
      shape: [...getRegexShapeTags(tree), ...getMismatchTags(tree)],
    };
  });
}

/** Fills the undefined entries of `groups`, except for patterns that time out. Returns the strings that were tested. */
function groupRegexesBySampleStrings(
  automata: PatternAutomata,
  patterns: ParsedPattern[],
  groups: (number | undefined)[],
  knownStrings: string[],
): string[] {
  const strings = [...knownStrings, ...sampleRegexTestStrings(automata.alphabet, patterns, SAMPLE_COUNT)];
  const signatures = matchStringsAgainstRegexes(automata, patterns, strings).map((matchResults) =>
    matchResults?.map(Number).join(""),
  );
  signatures.forEach((signature, index) => {
    if (groups[index] !== undefined || signature === undefined) return;
    // Two patterns that both reject every sample may still accept different strings.
    const isIndistinguishable = (other: string | undefined, position: number): boolean =>
      other === signature && groups[position] !== undefined && signature.includes("1");
    groups[index] = groups[signatures.findIndex(isIndistinguishable)] ?? index;
  });
  return strings;
}
