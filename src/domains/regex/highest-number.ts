import { getAt } from "../../collections.js";
import { Random } from "../../random.js";
import { collectRegexNodes, getRegexChildNodes, type PatternNode } from "./ast.js";
import { getCachedRegexAutomata } from "./automata/automata.js";
import { matchStringsAgainstRegexes } from "./matching.js";
import type { ParsedPattern } from "./notations/notation.js";
import { MAX_STRING_LENGTH, StringSampler } from "./string-sampler.js";

const [CHAR_CODE_ZERO, CHAR_CODE_NINE] = [0x30, 0x39];
const SAMPLE_COUNT = 5;
const highestStringCache = new WeakMap<ParsedPattern, string | undefined>();

/**
 * Returns an accepted string with every digit at its maximum, if `pattern` bounds a number digit by digit. This exposes
 * wrong bounds: `[0-2]\d` looks correct for the hours of a day, but accepts 29.
 */
export function getHighestNumberString(pattern: ParsedPattern): string | undefined {
  if (!highestStringCache.has(pattern))
    highestStringCache.set(pattern, hasDigitwiseBound(pattern.tree) ? sampleHighestNumberString(pattern) : undefined);
  return highestStringCache.get(pattern);
}

function sampleHighestNumberString(pattern: ParsedPattern): string | undefined {
  const automata = getCachedRegexAutomata([pattern]);
  const sampler = new StringSampler(automata.alphabet, new Random(1));
  const strings = Array.from({ length: SAMPLE_COUNT }, () =>
    sampler.sample(maximizeDigits(pattern.tree), MAX_STRING_LENGTH),
  );
  const matchResults = getAt(matchStringsAgainstRegexes(automata, [pattern], strings), 0);
  return strings.find((_, index) => matchResults?.[index]);
}

/** Returns undefined unless `tree` is a class of two or more digits, or a repetition of one. */
function getMaxDigitCode(tree: PatternNode | undefined): number | undefined {
  if (tree?.kind === "repeat") return getMaxDigitCode(tree.children[0]);
  if (tree?.kind !== "character" || tree.set.size < 2) return undefined;
  const { ranges } = tree.set;
  return ranges.every(({ min, max }) => min >= CHAR_CODE_ZERO && max <= CHAR_CODE_NINE)
    ? ranges.at(-1)?.max
    : undefined;
}

function hasDigitwiseBound(tree: PatternNode): boolean {
  return collectRegexNodes(tree).some(
    (node) =>
      node.kind === "sequence" &&
      node.children.some(
        (child, index) =>
          (getMaxDigitCode(child) ?? CHAR_CODE_NINE) < CHAR_CODE_NINE && getMaxDigitCode(node.children[index + 1]),
      ),
  );
}

function maximizeDigits(tree: PatternNode): PatternNode {
  const maxDigitCode = tree.kind === "character" && getMaxDigitCode(tree);
  if (maxDigitCode) return { kind: "opaque", text: "", example: String.fromCharCode(maxDigitCode) };
  if (!("children" in tree)) return tree;
  const boundedBranches = tree.kind === "either" ? tree.children.filter(hasDigitwiseBound) : [];
  const children = (boundedBranches.length > 0 ? boundedBranches : getRegexChildNodes(tree)).map(maximizeDigits);
  return { ...tree, children, ...(tree.kind === "repeat" && { min: Math.max(1, tree.min) }) } as PatternNode;
}
