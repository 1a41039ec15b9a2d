import { CharBase, type CharSet } from "refa";
import { getAt } from "../../../collections.js";
import { type DisplayCharacters, getDisplayCharacters, SURROGATES } from "../character-sets.js";

/** A string as automaton input: one index into `Alphabet.letters` for each character. */
export type AlphabetWord = number[];

/**
 * The minimal alphabet for a list of character sets. Each letter is a class of characters that no set distinguishes.
 */
export class Alphabet {
  /** Sorted by readability, so that a traversal in this order finds the most readable string first. */
  readonly letters: (DisplayCharacters & { set: CharSet })[];
  readonly #letterByCode = new Map<number, number>();

  constructor(sets: CharSet[]) {
    const getSingletonRank = (set: CharSet): number => Number(set.size === 1);
    this.letters = new CharBase(sets).sets
      .map((set) => set.without(SURROGATES))
      .filter((set) => !set.isEmpty)
      .map((set) => ({ set, ...getDisplayCharacters(set) }))
      .sort(
        (a, b) =>
          Number(a.isUnusual) - Number(b.isUnusual) ||
          getSingletonRank(a.set) - getSingletonRank(b.set) ||
          a.rank - b.rank,
      );
  }

  /** Converts `text` to letters. Each half of a surrogate pair is encoded as U+FFFD. */
  encode(text: string): AlphabetWord {
    return Array.from({ length: text.length }, (_, index) => {
      const code = SURROGATES.has(text.charCodeAt(index)) ? 0xfffd : text.charCodeAt(index);
      return this.#letterByCode.getOrInsertComputed(code, () => this.letters.findIndex(({ set }) => set.has(code)));
    });
  }

  /** Converts `word` to text. Cycles through each letter's characters, since AB123 is easier to count than AA111. */
  decode(word: AlphabetWord): string {
    const useCounts = this.letters.map(() => 0);
    const decodeLetter = (letter: number): string => {
      const { characters } = getAt(this.letters, letter);
      useCounts[letter] = getAt(useCounts, letter) + 1;
      return getAt(characters, (getAt(useCounts, letter) - 1) % characters.length);
    };
    return word.map(decodeLetter).join("");
  }
}
