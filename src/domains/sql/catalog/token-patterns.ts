// Recognizes statements by their tokens, so that text in a comment, a string or a quoted name never counts as syntax.
//
// A pattern is a space-separated list of elements, such as "CREATE UNIQUE? INDEX|TABLE <name>". An element lists
// uppercase keywords or symbols, separated by "|", and is optional if it ends in "?". "<name>" matches any identifier,
// "<number>" any number, "<string>" any string, and "^" the start of a statement.
import type { SqlToken } from "./sql-tokenizer.js";

interface PatternElement {
  alternatives: Set<string>;
  isOptional: boolean;
}

const CLASS_BY_KIND: Partial<Record<SqlToken["kind"], string>> = {
  word: "<name>",
  quoted: "<name>",
  number: "<number>",
  string: "<string>",
};
const compiledPatterns = new Map<string, PatternElement[]>();

/** Returns the index after the match of `pattern` that begins at `start`, or undefined if there is none. */
export function matchTokenPattern(tokens: SqlToken[], pattern: string, start = 0): number | undefined {
  return matchTokenPatternElements(tokens, compiledPatterns.getOrInsertComputed(pattern, parseTokenPattern), start);
}

export function startsWithTokens(tokens: SqlToken[], ...patterns: string[]): boolean {
  return patterns.some((pattern) => matchTokenPattern(tokens, pattern) !== undefined);
}

export function containsTokens(tokens: SqlToken[], ...patterns: string[]): boolean {
  // Most patterns need a word that a long script lacks, so they are rejected without a scan.
  const present = new Set(["^", ...Object.values(CLASS_BY_KIND)]);
  for (const { upperCaseText } of tokens) present.add(upperCaseText);
  return patterns.some((pattern) => {
    const elements = compiledPatterns.getOrInsertComputed(pattern, parseTokenPattern);
    if (elements.some(({ alternatives, isOptional }) => !isOptional && alternatives.isDisjointFrom(present)))
      return false;
    return tokens.some((_, index) => matchTokenPatternElements(tokens, elements, index) !== undefined);
  });
}

/** Returns the parts of the dotted name that follows `pattern`, or undefined if `tokens` do not start with it. */
export function findNameAfterTokenPattern(tokens: SqlToken[], pattern: string): SqlToken[] | undefined {
  const start = matchTokenPattern(tokens, pattern);
  if (start === undefined) return undefined;
  let end = start;
  while (tokens[end + 1]?.text === ".") end += 2;
  return tokens.slice(start, end + 1).filter(({ text }) => text !== ".");
}

/** Returns the start of `sql` up to the first token after that name, which any statement on the same name can repeat. */
export function getTextThroughName(sql: string, tokens: SqlToken[], pattern: string): string {
  const lastPart = findNameAfterTokenPattern(tokens, pattern)?.at(-1);
  const nextToken = lastPart && tokens[tokens.indexOf(lastPart) + 1];
  return sql.slice(0, nextToken && nextToken.start + 1);
}

function matchTokenPatternElements(tokens: SqlToken[], elements: PatternElement[], start: number): number | undefined {
  let index = start;
  for (const { alternatives, isOptional } of elements) {
    const token = tokens[index];
    if (token && (alternatives.has(token.upperCaseText) || alternatives.has(CLASS_BY_KIND[token.kind] ?? ""))) index++;
    else if (!isOptional && !(alternatives.has("^") && (index === 0 || tokens[index - 1]?.text === ";")))
      return undefined;
  }
  return index;
}

function parseTokenPattern(pattern: string): PatternElement[] {
  return pattern.split(" ").map((element) => ({
    alternatives: new Set(element.replace(/\?$/, "").split("|")),
    isOptional: element.endsWith("?"),
  }));
}
