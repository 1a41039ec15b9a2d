import { type Span as ParserSpan, tokenize, tokenName } from "sqlite3-parser";
import type { Span } from "../../../ast/nodes.js";
import { TokenList } from "../../../ast/token-list.js";

/** Returns the span of one of the parser's tokens or nodes. */
export function getSpan({ span }: { span: ParserSpan }): Span {
  return { start: span.offset, end: span.offset + span.length };
}

export function createTokenList(sql: string): TokenList {
  const tokens = Array.from(tokenize(sql), (token) => {
    const { start, end } = getSpan(token);
    return { start, end, word: tokenName(token.type) === "ID" ? "" : token.text.toLowerCase() };
  });
  return new TokenList(sql, tokens);
}
