import { getAt, maxBy, sumBy, unique } from "../../../collections.js";
import type { PatternAutomata } from "../automata/automata.js";
import { findShortestCounterexample } from "../automata/equivalence.js";
import { matchStringsAgainstRegexes } from "../matching.js";
import type { ParsedPattern } from "../notations/notation.js";
import { generateSingleEdits, MAX_STRING_LENGTH, sampleRegexTestStrings } from "../string-sampler.js";
import type { StringObjective } from "./objective.js";
import { searchProductAutomaton } from "./product-search.js";

const SAMPLE_COUNT = 1_200;

export interface WeightedPattern {
  pattern: ParsedPattern;
  weight: number;
}

/**
 * Finds unasked strings on which `rivals` disagree: the best that the first rival accepts, and the best that it
 * rejects.
 */
export class DistinguishingStringFinder {
  constructor(
    private readonly automata: PatternAutomata,
    private readonly rivals: WeightedPattern[],
    private readonly asked: string[],
    private readonly seed: number,
  ) {}

  /** Searches the product automaton, and also samples if some rival has no automaton. */
  findBestStrings(objective: StringObjective): string[] {
    const { automata, rivals } = this;
    const { alphabet } = automata;
    const rivalsWithAutomata = rivals.flatMap(({ pattern, weight }) => {
      const start = automata.getStartState(pattern);
      return start ? [{ start, weight }] : [];
    });
    const asked = this.asked.map((text) => alphabet.encode(text));
    const exactStrings =
      rivalsWithAutomata.length > 1
        ? searchProductAutomaton(automata, rivalsWithAutomata, objective, asked).map((word) => alphabet.decode(word))
        : [];
    return rivalsWithAutomata.length === rivals.length ? exactStrings : this.findBySampling(objective, exactStrings);
  }

  /** Returns the best of the strings that are one edit away from a string that the first rival accepts. */
  findNearMisses(objective: StringObjective): string[] {
    const { automata, rivals } = this;
    const { alphabet, terms } = automata;
    const commonLetters = alphabet.letters.flatMap(({ isUnusual, set }, letter) =>
      isUnusual || set.size === 1 ? [] : letter,
    );
    const start = automata.getStartState(getAt(rivals, 0).pattern);
    const words =
      start &&
      automata.runWithBudget(() => {
        const shortest = findShortestCounterexample(terms, start, terms.matchNone);
        const acceptedWords = this.asked
          .map((text) => alphabet.encode(text))
          .filter((word) => automata.accepts(start, word));
        const baseWords = [...(shortest === "equal" ? [] : [shortest]), ...acceptedWords.slice(-1)].filter(
          ({ length }) => length < MAX_STRING_LENGTH,
        );
        return baseWords
          .flatMap((word) => generateSingleEdits(word, commonLetters))
          .filter((word) => !automata.accepts(start, word));
      });
    return this.#selectBestStrings(objective, unique(words?.map((word) => alphabet.decode(word)) ?? []));
  }

  /** Returns the best of `knownStrings` and the sampled strings, best first. */
  findBySampling(objective: StringObjective, knownStrings: string[] = []): string[] {
    const patterns = this.rivals.map(({ pattern }) => pattern);
    return this.#selectBestStrings(objective, [
      ...knownStrings,
      ...sampleRegexTestStrings(this.automata.alphabet, patterns, SAMPLE_COUNT, this.seed),
    ]);
  }

  #selectBestStrings(objective: StringObjective, candidateStrings: string[]): string[] {
    const { automata, rivals } = this;
    const patterns = rivals.map(({ pattern }) => pattern);
    const strings = candidateStrings.filter((text) => !this.asked.includes(text));
    const matchResults = matchStringsAgainstRegexes(automata, patterns, strings);
    const totalWeight = sumBy(rivals, ({ weight }) => weight);
    const scored = strings.map((text, position) => {
      const acceptingWeight = sumBy(rivals, ({ weight }, index) => (matchResults[index]?.[position] ? weight : 0));
      const accepted = matchResults[0]?.[position] ?? false;
      return { text, accepted, score: objective.scoreString(text, acceptingWeight / totalWeight, accepted) };
    });
    return [...Map.groupBy(scored, ({ accepted }) => accepted).values()]
      .flatMap((group) => maxBy(group, ({ score }) => score) ?? [])
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .map(({ text }) => text);
  }
}
