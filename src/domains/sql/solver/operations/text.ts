import { LRUCache } from "lru-cache";
import { createLinearTimeRegexMatcher, generateMatchingStrings } from "../../synthetic-data/regex-strings.js";
import { isTrue, type Operation, toNumber, toText, type Value } from "../values.js";

const MAX_TEXT_LENGTH = 120;
/** Where a fragment may start in an ISO 8601 date: at the year, and at or before the month or the day. */
const DATE_OFFSETS = [0, 4, 5, 7, 8];

/** Matches segment by segment, because a regular expression would backtrack on a pattern with many wildcards. */
function matchesLikePattern(text: string, pattern: string): boolean {
  const matchesAt = (segment: string, start: number): boolean =>
    start + segment.length <= text.length &&
    segment.split("").every((letter, offset) => letter === "_" || letter === text[start + offset]);
  let cursor = 0;
  return pattern.split("%").every((segment, index, segments) => {
    const isLast = index === segments.length - 1;
    let start = isLast && index > 0 ? Math.max(cursor, text.length - segment.length) : cursor;
    while (index > 0 && !isLast && start < text.length && !matchesAt(segment, start)) start++;
    cursor = start + segment.length;
    return matchesAt(segment, start) && (!isLast || cursor === text.length);
  });
}

/** Returns texts that resemble `base` and have `fragment` at their start, at their end or within. */
function generateTextsContaining(fragment: string, base: string): string[] {
  if (/^\d/.test(base)) {
    const starts = [...DATE_OFFSETS, base.length - fragment.length].filter((start) => start >= 0);
    return [...starts.map((start) => spliceText(base, start, fragment)), fragment, `${fragment}1`, `1${fragment}`];
  }
  const [word = ""] = base.split(" ");
  // One or two letters are embedded in a word; longer text becomes a separate word.
  if (fragment.length <= 2) return [fragment + word.slice(1), word + fragment, base + fragment + word.at(-1), fragment];
  return [fragment, `${fragment} ${word}`.trim(), `${word} ${fragment}`.trim(), `${base} ${fragment}`.trim()];
}

function spliceText(base: string, start: number, text: string, length = text.length): string {
  return base.padEnd(start, base || "a").slice(0, start) + text + base.slice(start + length);
}

function resizeText(base: Value | undefined, length: number): Value[] {
  if (!(length >= 0 && length <= MAX_TEXT_LENGTH)) return [];
  return ["".padEnd(length, `${toText(base) || "a"} `).replace(/ $/, ".")];
}

/** SQL counts from 1, and a negative `start` counts from the end. */
function getSubstringStartIndex(text: string, start: Value | undefined): number {
  return Math.max(0, toNumber(start) < 0 ? text.length + toNumber(start) : toNumber(start) - 1);
}

const listCaseVariants = (value: Value): Value[] => [toText(value).toLowerCase(), toText(value).toUpperCase()];

function createLetterCaseOperation(convert: (text: string) => string): Operation {
  return {
    evaluate: ([text]) => convert(toText(text)),
    invert: (result) => [result, toText(result).slice(0, 1).toUpperCase() + toText(result).slice(1).toLowerCase()],
    listEdgeCases: listCaseVariants,
  };
}

/** The second operand has the characters to remove. */
function createTrimOperation({ start, end }: { start: boolean; end: boolean }): Operation {
  return {
    evaluate([text, characters = " "]) {
      const isKept = toText(text)
        .split("")
        .map((character) => !toText(characters).includes(character));
      return isKept.includes(true)
        ? toText(text).slice(start ? isKept.indexOf(true) : 0, end ? isKept.lastIndexOf(true) + 1 : undefined)
        : "";
    },
    invert(result, _, [, characters = " "]) {
      const padding = toText(characters).charAt(0);
      return [result, end ? toText(result) + padding : padding + toText(result)];
    },
  };
}

const listTextsContaining = (value: Value, [, fragment]: Value[]): Value[] =>
  generateTextsContaining(toText(fragment), toText(value));

/** Keyed by the flags, a slash and the source. */
const regExpCache = new LRUCache<string, { matches?: (text: string) => boolean; matchingTexts: string[] }>({
  max: 100,
  memoMethod(key) {
    const regExp = new RegExp(key.slice(key.indexOf("/") + 1), key.slice(0, key.indexOf("/")));
    return { matches: createLinearTimeRegexMatcher(regExp), matchingTexts: generateMatchingStrings(regExp, 8) };
  },
});

export const TEXT_OPERATIONS = {
  like: {
    evaluate: ([text, pattern]) => Number(matchesLikePattern(toText(text), toText(pattern))),
    invert(_, index, [text, pattern]) {
      const base = toText(text);
      const segments = toText(pattern).split("%").filter(Boolean);
      const fragment = segments.join(" ").replaceAll("_", /\d/.test(base) ? "1" : "a");
      return index === 0 ? generateTextsContaining(fragment, base) : [];
    },
  },
  regexp: {
    evaluate: ([text, key]) => Number(regExpCache.memo(toText(key)).matches?.(toText(text))),
    invert(result, _, [, key]) {
      const { matchingTexts } = regExpCache.memo(toText(key));
      // The longer texts tell whether the pattern is anchored.
      const longerTexts = matchingTexts.slice(0, 1).flatMap((text) => [`${text}s`, `a${text}`]);
      const otherCases = toText(key).startsWith("i") ? matchingTexts.slice(0, 1).flatMap(listCaseVariants) : [];
      return isTrue(result) ? [...matchingTexts, ...longerTexts, ...otherCases] : [];
    },
  },
  lower: createLetterCaseOperation((text) => text.toLowerCase()),
  /** For a rule that ignores case. Inverting `lower` would satisfy the rule with a spelling that no row has. */
  foldCase: { evaluate: ([text]) => toText(text).toLowerCase(), invert: (result) => [result] },
  upper: createLetterCaseOperation((text) => text.toUpperCase()),
  trim: createTrimOperation({ start: true, end: true }),
  ltrim: createTrimOperation({ start: true, end: false }),
  rtrim: createTrimOperation({ start: false, end: true }),
  lpad: {
    evaluate([text, length, padding = " "]) {
      const width = Math.min(toNumber(length), MAX_TEXT_LENGTH);
      return toText(text).padStart(width, toText(padding)).slice(0, width);
    },
    invert: (result, index) => (index === 0 ? [toNumber(result), result] : []),
  },
  "to-text": { evaluate: ([value]) => toText(value), invert: (result) => [result] },
  length: {
    evaluate: ([text]) => toText(text).length,
    invert: (result, _, [text]) => resizeText(text, toNumber(result)),
  },
  substring: {
    evaluate([value, start, length = Number.POSITIVE_INFINITY]) {
      const startIndex = getSubstringStartIndex(toText(value), start);
      return toText(value).slice(startIndex, startIndex + toNumber(length));
    },
    invert(result, index, [value, start, length = Number.POSITIVE_INFINITY]) {
      const startIndex = getSubstringStartIndex(toText(value), start);
      if (index > 0 || !(startIndex <= MAX_TEXT_LENGTH)) return [];
      return [spliceText(toText(value), startIndex, toText(result), toNumber(length))];
    },
    listEdgeCases: (value, [, start, length = 0]) => resizeText(value, toNumber(start) + toNumber(length) + 2),
  },
  concat: {
    evaluate: (operands) => operands.map(toText).join(""),
    invert(result, index, operands) {
      const [prefix, suffix] = [operands.slice(0, index), operands.slice(index + 1)].map((part) =>
        part.map(toText).join(""),
      );
      return [toText(result).slice(prefix?.length, toText(result).length - (suffix?.length ?? 0))];
    },
  },
  position: {
    evaluate: ([text, fragment]) => toText(text).indexOf(toText(fragment)) + 1,
    invert(result, index, operands) {
      const [text = null, fragment] = operands;
      if (index > 0 || !(toNumber(result) >= 1 && toNumber(result) <= MAX_TEXT_LENGTH)) return [];
      return [...listTextsContaining(text, operands), spliceText(toText(text), toNumber(result) - 1, toText(fragment))];
    },
    listEdgeCases: listTextsContaining,
  },
  replace: {
    evaluate: ([text, fragment, replacement]) => toText(text).split(toText(fragment)).join(toText(replacement)),
    invert: (result, index) => (index === 0 ? [result] : []),
    listEdgeCases: listTextsContaining,
  },
  "split-part": {
    evaluate: ([text, separator, position]) => toText(text).split(toText(separator))[toNumber(position) - 1] ?? "",
    invert(result, index, [text, separator, position]) {
      const parts = toText(text).split(toText(separator));
      if (index > 0 || !(toNumber(position) >= 1 && toNumber(position) <= MAX_TEXT_LENGTH)) return [];
      parts[toNumber(position) - 1] = toText(result);
      const joined = Array.from(parts, (part) => part ?? "a").join(toText(separator));
      // The longer text tells the part from the whole.
      return [joined, `${joined}${toText(separator)}a`];
    },
    listEdgeCases: listTextsContaining,
  },
} satisfies Record<string, Operation>;
