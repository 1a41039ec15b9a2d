import { faker } from "@faker-js/faker/locale/en";
import { getAt, unique } from "../../../collections.js";
import { hashText } from "../../../hash.js";
import { Random } from "../../../random.js";
import { capitalize } from "../../display-names.js";
import type { ColumnSchema } from "../catalog/catalog.js";
import type { ColumnProfile } from "../catalog/definition.js";
import type { CheckBounds } from "../profiling/check-bounds.js";
import { generateMatchingStrings } from "./regex-strings.js";
import { findWordSource, type WordSource } from "./word-sources.js";

const UPPERCASE_LETTERS = [..."ABCDEFGHJKLMNPRSTUVWXYZ"];
const POOL_DRAW_COUNT = 300;
/** Short words are preferred because a phone screen fits about 40 characters across all columns. */
const SHORT_WORD_LENGTH = 6;
const MAX_NOUN_LENGTH = 12;

/**
 * Synthesizes realistic text for a column. Columns of the same kind get different words, so that readers can
 * distinguish them.
 */
export class TextSynthesizer {
  readonly #pools = new Map<WordSource, { words: string[]; usedCount: number }>();

  synthesize(
    column: ColumnSchema & ColumnProfile,
    phrase: string,
    entityName: string,
    bounds: CheckBounds,
    count: number,
  ): string[] {
    const random = new Random(hashText(`${entityName}.${phrase}`));
    const generateValues = (generate: (index: number) => string): string[] =>
      Array.from({ length: count }, (_, index) => generate(index));
    const { glob, like, regExp, minLength = 0 } = bounds;
    const maxLength = Math.min(bounds.maxLength ?? Infinity, column.length ?? Infinity);
    if (glob) return generateValues((index) => generateStringFromGlob(glob, index, random));

    const isAbbreviated = maxLength <= 3 || /^A+$/.test(column.mask ?? "");
    const wordSource =
      (isAbbreviated ? findWordSource(`${phrase} code`, entityName) : undefined) ?? findWordSource(phrase, entityName);
    const words = wordSource
      ? this.#takeWords(wordSource, count)
      : generateValues((index) => generatePlaceholder(phrase, entityName, index));
    const withinLength = words.filter((word) => word.length >= minLength && word.length <= maxLength);
    if (regExp) {
      const matching = withinLength.filter((word) => regExp.test(word));
      const found = matching.length >= 4 ? matching : generateMatchingStrings(regExp, count);
      if (found.length > 0) return found;
    }
    if (like && !(/^[%_]+@[%_.]+$/.test(like) && withinLength[0]?.includes("@"))) {
      return generateValues((index) =>
        like
          .replace("%", `${index + 1}`)
          .replaceAll("%", "")
          .replaceAll("_", () => random.pick(UPPERCASE_LETTERS)),
      );
    }
    if (/\b(gender|sex)$/.test(phrase) && (maxLength === 1 || column.mask === "A")) return ["F", "M"];
    // A realistic word is more readable than a code, unless the stored codes are short and contain digits.
    const shouldUseMask = column.mask && (!wordSource || (column.mask.includes("9") && column.mask.length <= 6));
    const isCode =
      !wordSource && (column.holds === "key" || /\b(code|sku|ref|abbreviation|abbrev|symbol)$/.test(phrase));
    if (!shouldUseMask && !isCode && withinLength.length >= Math.min(4, words.length)) return withinLength;
    const mask = column.mask ?? "AAA".padEnd(minLength, "9").slice(0, maxLength);
    return generateValues((index) => generateCodeFromMask(mask, index, random));
  }

  #takeWords(wordSource: WordSource, count: number): string[] {
    if (typeof wordSource !== "function") return [...wordSource];
    const pool = this.#pools.getOrInsertComputed(wordSource, () => ({
      words: generateWordPool(wordSource),
      usedCount: 0,
    }));
    const { words } = pool;
    const taken = Array.from({ length: Math.min(count, words.length) }, () =>
      getAt(words, pool.usedCount++ % words.length),
    );
    return orderByDistinctInitial(taken);
  }
}

/**
 * Draws `POOL_DRAW_COUNT` words and keeps the shortest quartile, plus any of at most `SHORT_WORD_LENGTH` characters.
 */
function generateWordPool(generateWord: Exclude<WordSource, readonly string[]>): string[] {
  faker.seed(1);
  const words = unique(Array.from({ length: POOL_DRAW_COUNT }, () => generateWord(faker)));
  const lengths = words.map((word) => word.length).sort((a, b) => a - b);
  const maxLength = Math.max(SHORT_WORD_LENGTH, getAt(lengths, Math.floor(lengths.length / 4)));
  return words.filter((word) => word.length > 1 && word.length <= maxLength);
}

/** Moves words with distinct initials to the front, because they are the easiest to distinguish. */
function orderByDistinctInitial(words: string[]): string[] {
  const isFirstWithInitial = (word: string): boolean => words.find((other) => other[0] === word[0]) === word;
  return [...words.filter(isFirstWithInitial), ...words.filter((word) => !isFirstWithInitial(word))];
}

/** Returns text such as "Type A" or "Type B", which is obviously synthetic and identifies its column. */
function generatePlaceholder(phrase: string, entityName: string, index: number): string {
  const topic = phrase.replace(/ of .*| ?\b(name|title|label|description|desc)$/, "") || entityName;
  const words = topic.split(" ").filter((word) => /\p{L}{2}/u.test(word));
  const noun = [words.slice(-2).join(" "), words.at(-1)].find((text) => text && text.length <= MAX_NOUN_LENGTH);
  return `${capitalize(noun ?? "item")} ${UPPERCASE_LETTERS[index % UPPERCASE_LETTERS.length]}`;
}

/**
 * Generates the code at `index` for `mask`. With two or more digits, the digits increment and the letters stay
 * constant.
 */
function generateCodeFromMask(mask: string, index: number, random: Random): string {
  const digitCount = mask.replace(/[^9]/g, "").length;
  const hasSerial = digitCount >= 2;
  const serial = [...(hasSerial ? String(10 ** (digitCount - 1) + index + 1) : String((index % 9) + 1))];
  let letterCount = 0;
  return mask.replace(/[Aa9]/g, (symbol) => {
    if (symbol === "9") return serial.shift() ?? "0";
    const letterIndex = letterCount++;
    const letter =
      hasSerial || letterIndex === 0
        ? getAt(UPPERCASE_LETTERS, (hasSerial ? letterIndex : index) % UPPERCASE_LETTERS.length)
        : random.pick(UPPERCASE_LETTERS);
    return symbol === "A" ? letter : letter.toLowerCase();
  });
}

function generateStringFromGlob(glob: string, index: number, random: Random): string {
  return glob.replace(/\[([^\]]+)\]|[*?]/g, (wildcard, characterClass?: string) => {
    if (!characterClass || characterClass.startsWith("^"))
      return wildcard === "*" ? String(index + 1) : random.pick(UPPERCASE_LETTERS);
    const [, first = characterClass, last = first] = /(.)-(.)/.exec(characterClass) ?? [];
    return String.fromCharCode(first.charCodeAt(0) + random.nextInt(last.charCodeAt(0) - first.charCodeAt(0) + 1));
  });
}
