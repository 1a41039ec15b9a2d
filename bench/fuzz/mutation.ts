import type { Random } from "../../src/random.js";

/** Words, single other characters, and the whitespace that follows each. */
const FRAGMENT = /(?:[\p{L}\p{N}_]+|.) */gsu;
const SPECIAL_FRAGMENTS = [
  ..."'\"`\\$;,.()[]{}*-/#@:\t\r\n\0\uFEFF\u2028é😀",
  "--",
  "/*",
  "*/",
  "$$",
  "```",
  "1e999",
  "-0",
];
/** Repeating a repetition would give megabytes, which take seconds to read even in linear time. */
const MAX_INPUT_CHARACTERS = 200_000;
const MAX_SPAN_LENGTH = 12;
/** Long repetitions expose quadratic scans and unbounded recursion. */
const REPETITION = { probability: 0.01, count: 3_000 };

/** Returns `text` after one to three edits, which take their material from `corpus`. */
export function mutateText(text: string, corpus: readonly string[], random: Random): string {
  const fragments = splitIntoFragments(text);
  for (let remainingEdits = 1 + random.nextInt(3); remainingEdits > 0; remainingEdits--) {
    const donor = random.nextBoolean(0.5) ? fragments : splitIntoFragments(random.pick(corpus));
    const start = random.nextInt(donor.length + 1);
    const span = donor.slice(start, start + 1 + random.nextInt(MAX_SPAN_LENGTH)).join("");
    const inserted = random.pick([span, span, donor[start] ?? "", random.pick(SPECIAL_FRAGMENTS), ""]);
    const repeatCount = random.nextBoolean(REPETITION.probability) ? REPETITION.count : 1;
    const deleteCount = random.pick([0, 1, 1, random.nextInt(MAX_SPAN_LENGTH)]);
    fragments.splice(random.nextInt(fragments.length + 1), deleteCount, inserted.repeat(repeatCount));
  }
  return fragments.join("").slice(0, MAX_INPUT_CHARACTERS);
}

/** Returns `text` with each long repetition written once, as «fragment»×count. */
export function abbreviateRepetitions(text: string): string {
  return text.replace(
    /(.{1,200}?)\1{99,}/gs,
    (run, fragment: string) => `«${fragment}»×${run.length / fragment.length}`,
  );
}

function splitIntoFragments(text: string): string[] {
  return text.match(FRAGMENT) ?? [];
}
