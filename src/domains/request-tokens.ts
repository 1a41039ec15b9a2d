// Splits a request into the words that must stay the same and the values that may change.

import { getAt } from "../collections.js";

/** Matches words, numbers, dates and symbols. Other punctuation is kept in a token's `prefix` and `suffix`. */
const TOKEN =
  /\d{4}-\d\d-\d\d|(?<![\p{L}\p{N}])-?\d+(?:,\d{3})*(?:\.\d+)?(?![\p{L}\p{N}])|[\p{L}\p{M}\p{N}]+(?:-(?![\p{L}\p{N}]))?|!=|[\p{S}%/&#@]/gu;
export const MONTH_NAMES =
  "january february march april may june july august september october november december".split(" ");

/** An apostrophe within a word is no quotation mark. */
const QUOTATION_MARK = /(?!(?<=\p{L})['’]\p{L})[\p{Quotation_Mark}`]/gu;
/** Any other capitalization may carry meaning: "US" and "us", "5M" and "5m". */
const CASE_INSENSITIVE_WORD = /^(\P{Lu}*|\p{Lu}\p{Ll}+|\p{Lu}{3,})$/u;

type ClassifiedText = { text: string } & (
  | { kind: "word" | "day" }
  | { kind: "number" | "year" | "month" | "quarter"; value: number }
);

export type RequestToken = ClassifiedText & {
  /** `text` in its original case. */
  spelling: string;
  /** The whitespace and punctuation on each side of the token. */
  prefix: string;
  suffix: string;
  isQuoted: boolean;
};

function classifyRequestToken(text: string): ClassifiedText {
  if (/^\d{4}-\d\d-\d\d$/.test(text)) return { kind: "day", text };
  if (/^(19|20)\d\d$/.test(text)) return { kind: "year", text, value: Number(text) };
  // A longer numeral would lose digits as a double, so it has to stay the same. So does "1.500", which may be 1500.
  if (/^-?[\d,.]{1,15}(?<![1-9]\d*\.\d{3})$/.test(text))
    return { kind: "number", text, value: Number(text.replaceAll(",", "")) };
  if (/^q[1-4]$/.test(text)) return { kind: "quarter", text, value: Number(getAt(text, 1)) };
  const monthIndex = MONTH_NAMES.findIndex((name) => name === text || name.slice(0, 3) === text);
  return monthIndex < 0 ? { kind: "word", text } : { kind: "month", text, value: monthIndex + 1 };
}

/** Quotation marks cannot be paired reliably, so everything between the first and the last counts as quoted. */
function findQuotedRange(text: string): [start: number, end: number] {
  const [start = text.length, ...laterQuotes] = text.matchAll(QUOTATION_MARK).map(({ index }) => index);
  return [start, laterQuotes.at(-1) ?? text.length];
}

/** Collapses each run of whitespace, except in quoted text, where it is part of a value. */
export function normalizeRequestWhitespace(request: string): string {
  const text = request.trim();
  const [quoteStart, quoteEnd] = findQuotedRange(text);
  return text.replace(/\s+/g, (run, offset) => (offset > quoteStart && offset < quoteEnd ? run : " "));
}

export function tokenizeRequest(request: string): RequestToken[] {
  const text = request.normalize("NFC").trim();
  const matches = [...text.matchAll(TOKEN)];
  const separators = text.split(TOKEN);
  const [quoteStart, quoteEnd] = findQuotedRange(text);
  return matches.map(({ 0: spelling, index: offset }, index) => ({
    ...classifyRequestToken(spelling.toLowerCase()),
    spelling,
    prefix: getAt(separators, index),
    suffix: getAt(separators, index + 1),
    isQuoted: offset >= quoteStart && offset <= quoteEnd,
  }));
}

function normalizeSeparator(separator: string, isLast: boolean): string {
  if (isLast && /^[.?!]$/.test(separator)) return "";
  return separator.match(QUOTATION_MARK) ? separator : separator.replaceAll(/\s+/g, " ");
}

/**
 * Whether two requests differ only in numbers, dates, the amount of whitespace, a final ".", "?" or "!", and the case of
 * ordinary words. A token that is quoted, or that occurs in one of `fixedTexts`, must be identical.
 */
export function hasSameWording(oldTokens: RequestToken[], newTokens: RequestToken[], fixedTexts: string[]): boolean {
  if (oldTokens.length === 0 || formatRequestShape(oldTokens) !== formatRequestShape(newTokens)) return false;
  return oldTokens.every((oldToken, index) => {
    const newToken = getAt(newTokens, index);
    if (index === 0 && oldToken.prefix !== newToken.prefix) return false;
    if (oldToken.isQuoted || fixedTexts.some((text) => text.toLowerCase().includes(oldToken.text)))
      return oldToken.spelling === newToken.spelling && oldToken.suffix === newToken.suffix;
    const isLast = index === oldTokens.length - 1;
    return (
      normalizeSeparator(oldToken.suffix, isLast) === normalizeSeparator(newToken.suffix, isLast) &&
      (oldToken.kind !== "word" ||
        oldToken.spelling === newToken.spelling ||
        [oldToken, newToken].every(({ spelling }) => CASE_INSENSITIVE_WORD.test(spelling)))
    );
  });
}

/** A lookup key: equal for requests that differ only in case, punctuation, numbers and dates. `hasSameWording` is stricter. */
export function formatRequestShape(tokens: ClassifiedText[]): string {
  return tokens.map(({ kind, text }) => (kind === "word" ? text : `{${kind}}`)).join(" ");
}
