import { getStem, splitIntoSingularWords } from "../../profiling/name-heuristics.js";

/** Words of a column's name that a request would not repeat. */
const FILLER_WORDS = new Set(["is", "has", "was", "at", "on", "flag", "yn", "date", "cent", "usd", "eur", "gbp"]);
const NEGATIONS = new Set(
  ["not", "no", "non", "never", "without", "except", "excluding", "ignoring", "out", "minus", "apart", "t"].map(
    getStem,
  ),
);
const INCLUSIONS = new Set(["including", "incl", "even", "plus", "before", "regardless"].map(getStem));
const TRAILING_INCLUSIONS = new Set(["too", "well"]);
/** How many words around a phrase can negate or include it. */
const MAX_CUE_DISTANCE = 4;

/** How a request mentions something: as what it wants, as what it leaves out, or as what must not be left out. */
export type Mention = "required" | "excluded" | "included";

/** Finds names and values in the text of a request, whatever their case, number or tense. */
export class RequestWords {
  readonly #stems: string[];

  constructor(readonly text: string) {
    this.#stems = splitIntoSingularWords(text).map(getStem);
  }

  findName(name: string): Mention | undefined {
    return this.#findWords(splitIntoSingularWords(name).filter((word) => !FILLER_WORDS.has(word)));
  }

  findValue(value: string): Mention | undefined {
    return this.#findWords(splitIntoSingularWords(value));
  }

  #findWords(words: readonly string[]): Mention | undefined {
    const stems = words.map(getStem);
    const start = this.#stems.findIndex((_, index) =>
      stems.every((stem, offset) => this.#stems[index + offset] === stem),
    );
    if (start < 0 || stems.length === 0) return undefined;
    const precedingStems = new Set(this.#stems.slice(Math.max(0, start - MAX_CUE_DISTANCE), start));
    const end = start + stems.length;
    if (this.#stems.slice(end, end + MAX_CUE_DISTANCE).some((stem) => TRAILING_INCLUSIONS.has(stem))) return "included";
    if (!precedingStems.isDisjointFrom(NEGATIONS)) return "excluded";
    return precedingStems.isDisjointFrom(INCLUSIONS) ? "required" : "included";
  }
}
