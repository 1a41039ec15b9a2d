const WORDS_UNDER_20 = (
  "zero one two three four five six seven eight nine ten " +
  "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
).split(" ");
const TENS_WORDS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const SCALE_VALUES = new Map(Object.entries({ dozen: 12, hundred: 100, thousand: 1e3, k: 1e3, million: 1e6 }));

const DIGITS_PATTERN = String.raw`\d{1,3}(?:[,.'’\u00a0\u202f]\d{3})+(?!\d)|\d+`;
const UNDER_100_PATTERN = `(?:${TENS_WORDS.join("|")})(?:[- ](?:${WORDS_UNDER_20.slice(1, 10).join("|")})\\b)?|${WORDS_UNDER_20.join("|")}`;
const SCALE_PATTERN = "(?:dozen|hundred|thousand|million)\\b";
const SCALED_NUMBER_PATTERN = `${SCALE_PATTERN}(?:[- ](?:and )?(?:${UNDER_100_PATTERN})\\b)?`;
const NUMBER_REGEX = new RegExp(
  `(?:${DIGITS_PATTERN})(?:k\\b| ${SCALE_PATTERN})?|(?<!\\p{L})(?:(?:${UNDER_100_PATTERN})(?!\\p{L})|${SCALED_NUMBER_PATTERN})(?:[- ]${SCALED_NUMBER_PATTERN})*`,
  "gu",
);

/**
 * Returns the integers in `text`, written in digits or English words. "Twenty-five" and "1,500" are one number each.
 */
export function extractIntegers(text: string): Set<number> {
  return new Set(text.toLowerCase().match(NUMBER_REGEX)?.map(parseNumberPhrase));
}

function parseNumberPhrase(phrase: string): number {
  let [thousands, remainder] = [0, 0];
  for (const token of phrase.replace(/(?<=\d)\D(?=\d)/g, "").match(/\d+|[a-z]+/g) ?? []) {
    const scale = SCALE_VALUES.get(token) ?? 0;
    if (scale >= 1e3) [thousands, remainder] = [thousands + (remainder || 1) * scale, 0];
    else if (scale) remainder = (remainder || 1) * scale;
    else if (TENS_WORDS.includes(token)) remainder += 20 + 10 * TENS_WORDS.indexOf(token);
    else if (token !== "and")
      remainder += WORDS_UNDER_20.includes(token) ? WORDS_UNDER_20.indexOf(token) : Number(token);
  }
  return thousands + remainder;
}
