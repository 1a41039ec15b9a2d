import { getAt, unique } from "../../collections.js";
import type { EffortFeatures } from "../../inference/effort.js";
import type { QuestionContent, QuestionFit } from "../domain.js";
import type { Scene } from "../scene.js";
import { countRegexAtoms } from "./ast.js";
import type { PatternAutomata } from "./automata/automata.js";
import { isOneEditFromMatchBoundary } from "./automata/equivalence.js";
import { getHighestNumberString } from "./highest-number.js";
import { matchAndConfirmStrings, matchStringsAgainstRegexes, TIMEOUT_REASON } from "./matching.js";
import type { ParsedPattern } from "./notations/notation.js";
import { generateSingleEdits } from "./string-sampler.js";

export const COVERAGE_ACCEPTED = "an accepted string";
export const COVERAGE_HIGHEST = "the highest number that it accepts";
export const COVERAGE_REJECTED = "a rejected string that is nearly right";

/** The probability that a string far from a wrong pattern's language reveals the error. */
const FAR_MISS_STRENGTH = 0.03;
/** Shorter strings are easy to count, so they get no note about their length. */
const MIN_LENGTH_FOR_COUNT_NOTE = 7;

const WHITESPACE_SYMBOLS: Record<string, [symbol: string, name: string]> = {
  " ": ["␣", "a space"],
  "\t": ["⇥", "a tab"],
  "\n": ["↵", "a line break"],
  "\r": ["␍", "a carriage return"],
};

export function buildStringScene(text: string): Scene {
  const notes: string[] = [];
  const visibleText = text.replace(/[\p{C}\p{Z}\p{M}\p{Default_Ignorable_Code_Point}]/gu, (character) => {
    const code = `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
    const [symbol, name] = WHITESPACE_SYMBOLS[character] ?? [`⟨${code}⟩`, "one character that cannot be seen alone"];
    notes.push(`${symbol} stands for ${name}.`);
    return symbol;
  });
  const { length } = [...text];
  if (length === 0) notes.push("The text is empty: it has no characters at all.");
  if (length >= MIN_LENGTH_FOR_COUNT_NOTE) notes.push(`It has ${length} characters.`);
  return {
    prompt: "Should this be accepted?",
    text: visibleText || "(empty)",
    tables: [],
    notes: unique(notes),
    madeUp: true,
  };
}

export function getStringEffortFeatures(length: number): EffortFeatures {
  return { cells: length, lookups: 0, digits: 0, options: 2, optionCells: 0 };
}

export function buildStringQuestion(text: string): QuestionContent {
  const options = [
    { key: "yes", label: "Yes" },
    { key: "no", label: "No" },
  ];
  return {
    example: { string: text },
    scene: buildStringScene(text),
    options,
    reading: getStringEffortFeatures(text.length),
    copied: [],
  };
}

/** An accepted string exercises every node of a short pattern, but only one alternative of a long list. */
function computeAcceptedStringStrength({ tree }: ParsedPattern): number {
  return Math.min(0.3, 4 / countRegexAtoms(tree));
}

/** A near miss tests one boundary of one node, so it is weaker evidence for a larger pattern. */
function computeNearMissStrength({ tree }: ParsedPattern): number {
  return Math.min(0.25, Math.max(0.04, 0.5 / countRegexAtoms(tree)));
}

/** The fallback for `isOneEditFromMatchBoundary` when `pattern` has no automaton. */
function acceptsAnySingleEdit(automata: PatternAutomata, pattern: ParsedPattern, text: string): boolean {
  const characters = [...text];
  const replacements = unique([
    ...characters,
    ...automata.alphabet.letters.map((letter) => getAt(letter.characters, 0)),
  ]);
  const edits = generateSingleEdits(characters, replacements).map((edit) => edit.join(""));
  return getAt(matchStringsAgainstRegexes(automata, [pattern], edits), 0)?.includes(true) ?? false;
}

/** Returns one fit for each string and pattern, indexed in that order. A pattern that times out fits neither option. */
export function computeRegexQuestionFits(
  automata: PatternAutomata,
  patterns: ParsedPattern[],
  strings: string[],
): QuestionFit[][] {
  const matchResults = matchAndConfirmStrings(automata, patterns, strings);
  return strings.map((text, position) => {
    const word = automata.alphabet.encode(text);
    return patterns.map((pattern, index): QuestionFit => {
      const accepted = getAt(matchResults, index)?.[position];
      if (accepted === undefined) return { options: [], strength: 0, runaway: TIMEOUT_REASON };
      const start = automata.getStartState(pattern);
      if (accepted) {
        // A pattern that accepts every string has no rejected string to cover.
        const covers = start === automata.terms.matchAll ? [COVERAGE_ACCEPTED, COVERAGE_REJECTED] : [COVERAGE_ACCEPTED];
        if ((getHighestNumberString(pattern) ?? text) === text) covers.push(COVERAGE_HIGHEST);
        return { options: ["yes"], strength: computeAcceptedStringStrength(pattern), covers };
      }
      const isNearMiss =
        (start && automata.runWithBudget(() => isOneEditFromMatchBoundary(automata.terms, start, word))) ??
        acceptsAnySingleEdit(automata, pattern, text);
      return isNearMiss
        ? { options: ["no"], strength: computeNearMissStrength(pattern), covers: [COVERAGE_REJECTED] }
        : { options: ["no"], strength: FAR_MISS_STRENGTH };
    });
  });
}
