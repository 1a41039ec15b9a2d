import leven from "leven";
import { splitIntoSingularWords } from "../profiling/name-heuristics.js";

/** One edit is tolerated per this many characters, up to `MAX_EDITS`. Shorter words differ by one letter by chance. */
const CHARACTERS_PER_EDIT = 4;
const MIN_LENGTH_FOR_EDITS = 5;
const MAX_EDITS = 2;

/**
 * Whether two texts differ only in case, accents, punctuation, plurals or a typing error. Texts with different numbers
 * name different things.
 */
export function isNearSpelling(a: string, b: string): boolean {
  const [first = "", second = ""] = [a, b].map((text) =>
    splitIntoSingularWords(text.normalize("NFD").replace(/\p{M}/gu, "")).join(""),
  );
  if (first === second) return true;
  const length = Math.min(first.length, second.length);
  if (length < MIN_LENGTH_FOR_EDITS || first.replace(/\D/g, "") !== second.replace(/\D/g, "")) return false;
  return leven(first, second) <= Math.min(MAX_EDITS, Math.floor(length / CHARACTERS_PER_EDIT));
}

/** An abbreviation has at most this many letters, and a word that is cut short at least this many. */
const ABBREVIATION_LENGTH = 4;

function isAbbreviation(short: string, long: string): boolean {
  const pattern = new RegExp(`^${[...short].map(RegExp.escape).join(".*")}`);
  return short.length <= ABBREVIATION_LENGTH && long.length >= 2 * short.length && pattern.test(long);
}

/**
 * Whether one of `values` may be `text` in a longer or shorter form: "F" and "Female", "UK" and "United Kingdom", or
 * "Acme" and "Acme Inc". A code is no abbreviation in a column that has both codes and words.
 */
export function hasOtherLengthForm(text: string, values: string[]): boolean {
  const toLetters = (original: string): string => splitIntoSingularWords(original).join("");
  const [letters, valueLetters] = [toLetters(text), values.map(toLetters)];
  const isCode = (word: string): boolean => word.length <= ABBREVIATION_LENGTH;
  const hasOwnKind = valueLetters.some((value) => isCode(value) === isCode(letters));
  return valueLetters.some((value) => {
    const [short, long] = value.length < letters.length ? [value, letters] : [letters, value];
    if (!/\p{L}/u.test(short) || short.replace(/\D/g, "") !== long.replace(/\D/g, "")) return false;
    return (
      (short.length >= ABBREVIATION_LENGTH && long.startsWith(short)) || (!hasOwnKind && isAbbreviation(short, long))
    );
  });
}

/** Whether two different texts are one word: apart from punctuation and accents, in its British and American spellings. */
export function isSameWord(a: string, b: string): boolean {
  const [first = "", second = ""] = [a, b].map((text) =>
    text
      .normalize("NFD")
      .toLowerCase()
      .replace(/\p{M}|(?<=\p{L})[ _-](?=\p{L})/gu, "")
      .replace(/ll(?=ed|ing)/g, "l")
      .replace(/is(?=ed|ing|ation)/g, "iz"),
  );
  return first === second && a.trim().toLowerCase() !== b.trim().toLowerCase();
}
