import { getAt } from "../../../collections.js";
import type { Span } from "./nodes.js";

export interface QueryToken extends Span {
  /** The lower-cased keyword, or else the text. Empty for an identifier. */
  word: string;
}

/**
 * The tokens of syntactically valid SQL, without comments, addressed by index. They locate the keywords and parentheses
 * around a node, for AST builders and for text edits.
 */
export class TokenList<Token extends QueryToken = QueryToken> {
  /** Maps each bracket's index to the index of its matching bracket. */
  private readonly matchingBrackets = new Map<number, number>();

  constructor(
    readonly sql: string,
    private readonly tokens: Token[],
  ) {
    const openBrackets: number[] = [];
    for (const [index, { word }] of tokens.entries()) {
      if (word === "(" || word === "[") openBrackets.push(index);
      const openIndex = word === ")" || word === "]" ? openBrackets.pop() : undefined;
      if (openIndex !== undefined) this.matchingBrackets.set(index, openIndex).set(openIndex, index);
    }
  }

  getFirstIndex(span: Span): number {
    return this.searchIndex(({ start }) => start - span.start);
  }

  getLastIndex(span: Span): number {
    return this.searchIndex(({ end }) => end - span.end);
  }

  getToken(index: number): Token {
    return getAt(this.tokens, index);
  }

  getWord(index: number): string | undefined {
    return this.tokens[index]?.word;
  }

  /** Returns the index of the matching bracket if the token at `index` opens one, and otherwise `index`. */
  getClosingIndex(index: number): number {
    return Math.max(index, this.matchingBrackets.get(index) ?? index);
  }

  /** Returns the index of the last token of the dotted name that starts at `index`. */
  findNameEnd(index: number): number {
    return this.getWord(index + 1) === "." ? this.findNameEnd(index + 2) : index;
  }

  /**
   * Returns the first index from `index` whose token satisfies `predicate`, skipping bracketed tokens, or the token
   * count if there is none.
   */
  findNext(index: number, predicate: (token: Token) => boolean): number {
    let current = index;
    while (current < this.tokens.length && !predicate(this.getToken(current)))
      current = this.getClosingIndex(current) + 1;
    return current;
  }

  /** Returns the first index from `index` whose token is not in `words`. */
  skipWords(index: number, words: string[]): number {
    let current = index;
    while (words.includes(this.getWord(current) ?? "")) current++;
    return current;
  }

  /** Returns the nearest index before `index` whose token is `word`, skipping bracketed tokens. */
  findPrevious(index: number, word: string): number {
    let current = index - 1;
    while (current >= 0 && this.getWord(current) !== word)
      current = Math.min(current, this.matchingBrackets.get(current) ?? current) - 1;
    return current;
  }

  /** Returns the smallest span with balanced brackets that covers `parts`, which are token indexes or spans. */
  getSpan(...parts: (number | Span | undefined)[]): Span {
    let [first, last] = [this.tokens.length, -1];
    const includeIndex = (index = -1): void => {
      if (index < 0) return;
      first = Math.min(first, index);
      last = Math.max(last, index);
    };
    for (const part of parts) {
      includeIndex(typeof part === "object" ? this.getFirstIndex(part) : part);
      if (typeof part === "object") includeIndex(this.getLastIndex(part));
    }
    for (let index = first; index <= last; index = this.getClosingIndex(index) + 1) {
      first = Math.min(first, this.matchingBrackets.get(index) ?? first);
      last = Math.max(last, this.getClosingIndex(index));
    }
    return { start: this.getToken(first).start, end: this.getToken(last).end };
  }

  /**
   * Extends `span` over up to `maxPairs` pairs of enclosing parentheses. Do not use on a function's only argument,
   * whose parentheses belong to the call.
   */
  includeParentheses(span: Span, maxPairs = Number.POSITIVE_INFINITY): Span {
    const [before, after] = [this.getFirstIndex(span) - 1, this.getLastIndex(span) + 1];
    const isWrapped = maxPairs > 0 && this.getWord(before) === "(" && this.getClosingIndex(before) === after;
    return isWrapped
      ? this.includeParentheses(this.getSpan(before, after), maxPairs - 1)
      : { start: span.start, end: span.end };
  }

  /** Returns the index of the token for which the increasing function `compare` is 0, or -1. */
  protected searchIndex(compare: (token: Token) => number): number {
    let [low, high] = [0, this.tokens.length - 1];
    while (low <= high) {
      const middle = (low + high) >> 1;
      const order = compare(this.getToken(middle));
      if (order === 0) return middle;
      if (order < 0) low = middle + 1;
      else high = middle - 1;
    }
    return -1;
  }
}
