import { UserError } from "../../../errors.js";
import type { Span } from "../ast/nodes.js";
import { DepthLimiter } from "../ast/syntax.js";
import { TokenList } from "../ast/token-list.js";
import type { LexedToken } from "./lexer.js";

/** A position in a list of tokens. Words are compared in lower case. */
export class TokenCursor extends DepthLimiter {
  index = 0;
  readonly tokenList: TokenList<LexedToken>;

  constructor(
    readonly sql: string,
    private readonly tokens: LexedToken[],
  ) {
    super();
    this.tokenList = new TokenList(sql, tokens);
  }

  /** The position in `sql` of the next token. */
  get position(): number {
    return this.peekToken()?.start ?? this.sql.length;
  }

  peekToken(offset = 0): LexedToken | undefined {
    return this.tokens[this.index + offset];
  }

  /** Returns "" for a quoted name and at the end of the text. */
  peekWord(offset = 0): string {
    return this.peekToken(offset)?.word ?? "";
  }

  /** Whether the next tokens are `words`, in that order. */
  isAt(...words: string[]): boolean {
    return words.every((word, offset) => this.peekWord(offset) === word);
  }

  readToken(): LexedToken {
    const token = this.peekToken() ?? this.throwSyntaxError();
    this.index++;
    return token;
  }

  /** Consumes `words` if they are the next tokens. */
  acceptWords(...words: string[]): boolean {
    const isMatch = this.isAt(...words);
    if (isMatch) this.index += words.length;
    return isMatch;
  }

  /** Consumes and returns the next token's word if it is one of `words`. */
  acceptOneOf<const Word extends string>(...words: Word[]): Word | undefined {
    return words.find((word) => this.acceptWords(word));
  }

  expectWords(...words: string[]): void {
    for (const word of words) if (!this.acceptWords(word)) this.throwSyntaxError();
  }

  /** Parses one or more comma-separated elements. */
  parseList<Element>(parseElement: () => Element): Element[] {
    const elements = [parseElement()];
    while (this.acceptWords(",")) elements.push(parseElement());
    return elements;
  }

  parseParenthesized<Result>(parseContents: () => Result): Result {
    this.expectWords("(");
    const result = this.runNested(parseContents);
    this.expectWords(")");
    return result;
  }

  /** Returns the span from the position `start` to the end of the last consumed token. */
  getSpanFrom(start: number): Span {
    return { start, end: this.peekToken(-1)?.end ?? start };
  }

  /** Whether a query starts `offset` tokens ahead, as opposed to an expression or a join that starts with a subquery. */
  isAtQuery(offset = 0): boolean {
    const word = this.peekWord(offset);
    if (word !== "(") return word === "select" || word === "with" || word === "values";
    const nextWord = this.tokenList.getWord(this.tokenList.getClosingIndex(this.index + offset) + 1) ?? ")";
    return QUERY_CONTINUATIONS.includes(nextWord) && this.runNested(() => this.isAtQuery(offset + 1));
  }

  throwSyntaxError(): never {
    const token = this.peekToken();
    if (!token) throw new UserError("Syntax error: the text ends too early.");
    const name = token.kind === "string" ? "a string" : `"${token.text.slice(0, 60)}"`;
    throw new UserError(`Invalid or unsupported syntax at ${name} (character ${token.start + 1}).`);
  }
}

const QUERY_CONTINUATIONS = [")", "union", "intersect", "except", "minus", "order", "limit"];
