import { UserError } from "../../../../../errors.js";
import { findClosingParenthesis, type SqlToken, splitTokens } from "../../../catalog/sql-tokenizer.js";
import { matchTokenPattern } from "../../../catalog/token-patterns.js";
import { formatTokens, getTokenValue } from "./script-tokenizer.js";

/** Reads the tokens of a DDL statement from left to right. Patterns are those of `token-patterns.ts`. */
export class TokenReader {
  #index = 0;

  constructor(private readonly tokens: SqlToken[]) {}

  get isAtEnd(): boolean {
    return this.#index >= this.tokens.length;
  }

  startsWith(pattern: string): boolean {
    return matchTokenPattern(this.tokens, pattern, this.#index) !== undefined;
  }

  /** Consumes `pattern` if it comes next. */
  accept(pattern: string): boolean {
    const end = matchTokenPattern(this.tokens, pattern, this.#index);
    this.#index = end ?? this.#index;
    return end !== undefined;
  }

  /** Consumes tokens through the next match of `pattern` outside parentheses. Returns false if there is none. */
  skipThrough(pattern: string): boolean {
    while (!this.isAtEnd) {
      if (this.accept(pattern)) return true;
      this.readElement();
    }
    return false;
  }

  /** Consumes one token, or a pair of parentheses with their contents. */
  readElement(): SqlToken[] {
    const start = this.#index;
    this.#index = 1 + (this.startsWith("(") ? findClosingParenthesis(this.tokens, start) : start);
    return this.tokens.slice(start, this.#index);
  }

  /** Reads a name or a string. Of a dotted name, it returns the last part. */
  readName(): string {
    if (!this.startsWith("<name>|<string>")) throw new UserError("A name is missing.");
    const name = getTokenValue(this.tokens[this.#index++]);
    return this.accept(".") ? this.readName() : name;
  }

  /** Returns the SQL between the next pair of parentheses. */
  readParenthesizedSql(): string {
    return formatTokens(this.#readParenthesized());
  }

  /** Returns a reader for each comma-separated item between the next pair of parentheses. */
  readList(): TokenReader[] {
    return new TokenReader(this.#readParenthesized()).readRemainingList();
  }

  readNameList(): string[] {
    return this.readList().map((item) => item.readName());
  }

  readRemainingList(): TokenReader[] {
    return splitTokens(this.readRemainingTokens(), ({ text }) => text === ",")
      .filter((item) => item.length > 0)
      .map((item) => new TokenReader(item));
  }

  readRemainingTokens(): SqlToken[] {
    const tokens = this.tokens.slice(this.#index);
    this.#index = this.tokens.length;
    return tokens;
  }

  #readParenthesized(): SqlToken[] {
    const isOpened = this.startsWith("(");
    const tokens = this.readElement();
    if (!isOpened || this.#index > this.tokens.length) throw new UserError("A parenthesis is missing.");
    return tokens.slice(1, -1);
  }
}
