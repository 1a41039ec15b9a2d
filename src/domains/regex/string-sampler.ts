// Samples strings in and near a pattern's language, for patterns that have no automaton.
import { getAt, unique } from "../../collections.js";
import { hashText } from "../../hash.js";
import { Random } from "../../random.js";
import type { PatternNode } from "./ast.js";
import type { Alphabet } from "./automata/alphabet.js";
import type { ParsedPattern } from "./notations/notation.js";

/** The maximum length of a question's string. */
export const MAX_STRING_LENGTH = 300;

export class StringSampler {
  readonly #captures = new Map<PatternNode, string>();

  constructor(
    private readonly alphabet: Alphabet,
    private readonly random: Random,
  ) {}

  /** Ignores lookarounds and negations, so `tree` is likely but not certain to accept the result. */
  sample(tree: PatternNode, maxLength: number): string {
    if (maxLength <= 0) return "";
    switch (tree.kind) {
      case "character":
        return this.#sampleCharacter(this.alphabet.letters.filter(({ set }) => !set.isDisjointWith(tree.set)));
      case "sequence":
        return tree.children.reduce((text, child) => text + this.sample(child, maxLength - text.length), "");
      case "either":
      case "both":
        return this.sample(this.random.pick(tree.children), maxLength);
      case "repeat": {
        const useMaxCount = tree.max <= maxLength && this.random.nextBoolean(0.25);
        const count = useMaxCount ? tree.max : Math.min(tree.max, tree.min + this.random.nextInt(3), maxLength);
        let text = "";
        for (let repetition = 0; repetition < count; repetition++) {
          const fragment = this.sample(tree.children[0], maxLength - text.length);
          if (fragment === "") break;
          text += fragment;
        }
        return text;
      }
      case "group":
        this.#captures.set(tree, this.sample(tree.children[0], maxLength));
        return this.#captures.get(tree) ?? "";
      case "backreference":
        return (tree.group && this.#captures.get(tree.group)) ?? "";
      case "placed": {
        const samplePadding = (isAllowed: boolean): string =>
          isAllowed && this.random.nextBoolean(0.5) ? this.#sampleCharacter() : "";
        return (
          samplePadding(tree.position !== "startwith") +
          this.sample(tree.children[0], maxLength) +
          samplePadding(tree.position !== "endwith")
        );
      }
      case "not":
        return this.#sampleCharacter();
      case "opaque":
        return tree.example;
      default:
        return "";
    }
  }

  /** Inserts, deletes, substitutes or duplicates one character. */
  applyRandomEdit(text: string): string {
    const characters = [...text];
    const position = this.random.nextInt(characters.length + 1);
    const inserted = this.random.pick([
      "",
      this.#sampleCharacter(),
      this.#sampleCharacter(),
      characters[position - 1] ?? "",
    ]);
    characters.splice(position, inserted === "" ? 1 : this.random.nextInt(2), inserted);
    return characters.join("");
  }

  #sampleCharacter(letters = this.alphabet.letters): string {
    const commonLetters = letters.filter(({ isUnusual }) => !isUnusual);
    const choices = commonLetters.length > 0 && this.random.nextBoolean(0.9) ? commonLetters : letters;
    if (choices.length === 0) return "";
    const { characters } = this.random.pick(choices);
    return getAt(characters, this.random.nextInt(Math.min(3, characters.length)));
  }
}

/** Only this many items at each end of a string are edited. */
const EDIT_WINDOW_LENGTH = 12;

/**
 * Returns `items` with one item deleted, duplicated or substituted from `replacements`, or with one replacement
 * appended.
 */
export function generateSingleEdits<Item>(items: Item[], replacements: Item[]): Item[][] {
  const innerEdits = items.flatMap((item, index) =>
    index >= EDIT_WINDOW_LENGTH && index < items.length - EDIT_WINDOW_LENGTH
      ? []
      : [
          items.toSpliced(index, 1),
          items.toSpliced(index, 0, item),
          ...replacements.map((replacement) => items.with(index, replacement)),
        ],
  );
  return [...innerEdits, ...replacements.map((replacement) => [...items, replacement])];
}

/**
 * Returns about `count` strings, shortest first. Half are sampled from `patterns`, and half are single edits of those.
 */
export function sampleRegexTestStrings(
  alphabet: Alphabet,
  patterns: ParsedPattern[],
  count: number,
  seed = 0,
): string[] {
  const strings = patterns.flatMap(({ program, tree }) => {
    const sampler = new StringSampler(alphabet, new Random(hashText(program) + seed));
    return Array.from({ length: Math.ceil(count / patterns.length / 2) }, () =>
      sampler.sample(tree, MAX_STRING_LENGTH),
    ).flatMap((text) => [text, sampler.applyRandomEdit(text)]);
  });
  return unique(["", ...strings])
    .filter((text) => text.length <= MAX_STRING_LENGTH && !/\p{Surrogate}/u.test(text))
    .sort((a, b) => a.length - b.length);
}
