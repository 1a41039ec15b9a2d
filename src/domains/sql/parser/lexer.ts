import { getAt } from "../../../collections.js";
import { UserError } from "../../../errors.js";
import type { QueryToken } from "../ast/token-list.js";

const TOKEN_KINDS = ["comment", "string", "quoted", "number", "word", "symbol"] as const;

export interface LexedToken extends QueryToken {
  kind: (typeof TOKEN_KINDS)[number];
  text: string;
}

/** The source of a regular expression, without capturing groups, for each kind of token. */
export type TokenPatterns = Record<LexedToken["kind"], string>;

/** Leaves out the characters that an engine may read as a space. */
const NON_ASCII_LETTERS = String.raw`\u00a1-\u167f\u1681-\u1fff\u2070-\u2fff\u3001-\ufefe\uff00-\uffff`;

export const STANDARD_TOKEN_PATTERNS: TokenPatterns = {
  comment: String.raw`--[^\n\r]*|/\*[^]*?\*/`,
  string: "(?:'[^']*')+",
  quoted: '(?:"[^"]*")+',
  number: String.raw`0[xX][\da-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`,
  word: `[A-Za-z_${NON_ASCII_LETTERS}][\\w$${NON_ASCII_LETTERS}]*`,
  symbol: String.raw`::|=>|[<>!]=|<>|\|\|`,
};

/** Splits SQL into tokens by a dialect's patterns. Any other character that is not a space or a quote is a symbol. */
export class Lexer {
  readonly #pattern: RegExp;

  constructor(patterns: TokenPatterns) {
    const groups = TOKEN_KINDS.map((kind) => `(${patterns[kind]}${kind === "symbol" ? "|\\S" : ""})`);
    this.#pattern = new RegExp(groups.join("|"), "g");
  }

  /** Returns the tokens that are not comments. Throws a `UserError` if a quote is not closed. */
  tokenize(sql: string): LexedToken[] {
    return [...this.iterateTokens(sql)];
  }

  *iterateTokens(sql: string): Generator<LexedToken> {
    let previousWord = "";
    for (const match of sql.matchAll(this.#pattern)) {
      const [text, kind] = [match[0], getAt(TOKEN_KINDS, match.indexOf(match[0], 1) - 1)];
      if (kind === "comment") continue;
      if (kind === "symbol" && "'\"`".includes(text))
        throw new UserError(`The quote ${text} at character ${match.index + 1} is not closed.`);
      const isName = kind === "quoted" || (kind === "word" && previousWord === ".");
      const word = isName ? "" : kind === "word" ? text.toLowerCase() : text;
      previousWord = word;
      yield { kind, text, word, start: match.index, end: match.index + text.length };
    }
  }
}

/** Removes the quotes around `text`, and undoubles those inside it. */
export function removeQuotes(text: string): string {
  const quote = text.charAt(0);
  return text.slice(1, -1).replaceAll(quote + quote, quote);
}

/** Returns the set of the whitespace-separated `words`. */
export function createWordSet(words: string): Set<string> {
  return new Set(words.trim().split(/\s+/));
}
