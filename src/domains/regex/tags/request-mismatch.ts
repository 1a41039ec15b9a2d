import { extractIntegers } from "../../number-extraction.js";
import { getRegexChildNodes, isLiteralCharacter, isLiteralWord, type PatternNode } from "../ast.js";

const QUOTED_WORD = /["'`“‘]([\p{L}\p{N}]{1,12})[.,]?["'`”’]/gu;

/** Appends the literal words of `tree` to `words`, and its finite repeat bounds above one to `counts`. */
function collectLiteralsAndRepeatBounds(tree: PatternNode, words: string[], counts: number[]): void {
  const getFirstCharacter = (node: PatternNode): string =>
    "set" in node ? String.fromCharCode(node.set.ranges[0]?.min ?? 0) : "";
  if (isLiteralCharacter(tree)) words.push(getFirstCharacter(tree));
  else if (isLiteralWord(tree)) words.push(getRegexChildNodes(tree).map(getFirstCharacter).join(""));
  else for (const child of getRegexChildNodes(tree)) collectLiteralsAndRepeatBounds(child, words, counts);
  if (tree.kind === "repeat") counts.push(...[tree.min, tree.max].filter((count) => count > 1 && count < Infinity));
}

/**
 * Returns a function that tags, for the learned prior, how a pattern differs from the numbers and words in `request`.
 */
export function createMismatchTagger(request: string): (tree: PatternNode) => string[] {
  const tokens: string[] = request.toLowerCase().match(/\d+|\p{L}+/gu) ?? [];
  const numerals = new Set(tokens.filter((token) => /^\d/.test(token)).map(Number));
  const requestNumbers = extractIntegers(request);
  const quotedWords = [...request.matchAll(QUOTED_WORD)].map(([, word = ""]) => word.toLowerCase());
  return (tree) => {
    const [literalWords, counts]: [string[], number[]] = [[], []];
    collectLiteralsAndRepeatBounds(tree, literalWords, counts);
    const words = literalWords.map((word) => word.toLowerCase());
    const isNumberUsed = (number: number): boolean =>
      number < 2 || counts.includes(number) || words.includes(`${number}`);
    const mismatches = {
      "unasked-word": words.some((word) => /^\p{L}+$/u.test(word) && !tokens.includes(word)),
      "unasked-count": counts.some((count) => !requestNumbers.has(count)),
      "quoted-word-missing": quotedWords.some((word) => !words.includes(word)),
      "number-missing": ![...numerals].every(isNumberUsed),
    };
    return Object.entries(mismatches).flatMap(([tag, applies]) => (applies ? tag : []));
  };
}
