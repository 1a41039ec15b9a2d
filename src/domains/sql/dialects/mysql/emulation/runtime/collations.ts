// SQLite's drivers cannot define a collation, so text is compared through sort keys that are ordered byte by byte.
import { LRUCache } from "lru-cache";

/** The order of ASCII punctuation in the Unicode Collation Algorithm. All of it precedes digits and letters. */
const UCA_PUNCTUATION = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
/** Letters that do not decompose, with the letters that they equal when accents are ignored. */
const UCA_EXPANSIONS: Record<string, string> = { ß: "ss", œ: "oe", ς: "σ" };
const UCA_0900_EXPANSIONS: Record<string, string> = {
  ...UCA_EXPANSIONS,
  æ: "ae",
  ø: "o",
  đ: "d",
  ð: "d",
  ł: "l",
  ħ: "h",
};
/** In the default collation of latin1, these follow Z or equal Y. */
const SWEDISH_WEIGHTS: Record<string, string> = { Å: "[", Ä: "\\", Æ: "\\", Ö: "]", Ü: "Y" };
/** Separates the levels of a key, and is less than every weight. */
const LEVEL_SEPARATOR = "\x02";
const MIN_PUNCTUATION_WEIGHT = 3;
/** The one letter with a mark that is not a variant of its base letter. */
const SHORT_I = "й";

export interface Collation {
  /** Two strings are equal if their keys are, and sort as their keys do. */
  getKey(text: string): string;
  /** Returns the weight of one character, as LIKE and INSTR compare it. */
  getWeight(character: string): string;
  ignoresCase: boolean;
}

const collations = new Map<string, Collation>();

/** Rules for particular languages, such as those of utf8mb4_turkish_ci, are not applied. */
export function getCollation(name: string): Collation {
  return collations.getOrInsertComputed(name, createCollation);
}

function createCollation(name: string): Collation {
  const ignoresTrailingSpaces = name !== "binary" && !name.includes("_0900_");
  const levels = getWeightFunctions(name);
  const computeKey = (text: string): string => {
    const characters = [...text];
    while (ignoresTrailingSpaces && characters.at(-1) === " ") characters.pop();
    return levels.map((getWeight) => characters.map(getWeight).join("")).join(LEVEL_SEPARATOR);
  };
  const cache = new LRUCache<string, string>({
    maxSize: 1e6,
    sizeCalculation: (_, text) => text.length + 50,
    memoMethod: computeKey,
  });
  return {
    getKey: (text) => cache.memo(text),
    getWeight: (character) => levels.map((getWeight) => getWeight(character)).join(LEVEL_SEPARATOR),
    ignoresCase: name.endsWith("_ci"),
  };
}

/** Returns a function for each level of comparison: base letters, accents and case. */
function getWeightFunctions(name: string): ((character: string) => string)[] {
  const isUca = /_0900_|_unicode_|_uca/.test(name);
  if (name.endsWith("bin") || name === "binary" || (!isUca && name.endsWith("_cs"))) return [(character) => character];
  if (!isUca) {
    const overrides = name === "latin1_swedish_ci" ? SWEDISH_WEIGHTS : {};
    return [
      (character) => overrides[character.toUpperCase()] ?? [...removeAccents(character).toUpperCase()][0] ?? character,
    ];
  }
  const expansions = name.includes("_unicode_ci") ? UCA_EXPANSIONS : UCA_0900_EXPANSIONS;
  const getBaseWeight = (character: string): string => {
    const index = UCA_PUNCTUATION.indexOf(character);
    const base = removeAccents(character.toLowerCase());
    return index >= 0 ? String.fromCharCode(MIN_PUNCTUATION_WEIGHT + index) : (expansions[base] ?? base);
  };
  const getAccentWeight = (character: string): string => character.toLowerCase().normalize("NFD");
  const getCaseWeight = (character: string): string => (character === character.toLowerCase() ? "0" : "1");
  if (name.endsWith("_cs")) return [getBaseWeight, getAccentWeight, getCaseWeight];
  return name.endsWith("_as_ci") ? [getBaseWeight, getAccentWeight] : [getBaseWeight];
}

function removeAccents(character: string): string {
  return character.toLowerCase() === SHORT_I ? character : character.normalize("NFD").replace(/[\u0300-\u036f]/g, "");
}
