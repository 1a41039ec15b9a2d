import { loadModule, scanSync } from "libpg-query";
import { LRUCache } from "lru-cache";
import { type QueryToken, TokenList } from "../../../ast/token-list.js";

await loadModule();

/** A keyword after AS or a dot counts as an identifier. */
export interface PostgresToken extends QueryToken {
  text: string;
  kind: "name" | "keyword" | "reserved" | "string" | "number" | "sign";
  /** The byte offset, which is how PostgreSQL's parse tree reports positions. */
  location: number;
}

const MAX_CACHED_CHARACTERS = 50_000;
const TOKEN_KINDS: Record<string, PostgresToken["kind"]> = {
  IDENT: "name",
  SCONST: "string",
  ICONST: "number",
  FCONST: "number",
};

/** Caches a function of SQL text. A batch of queries is normalized, analyzed and compiled in turn, each from its text. */
export function memoizeByQueryText<Result extends object>(compute: (sql: string) => Result): (sql: string) => Result {
  const cache = new LRUCache<string, Result>({
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: (_, sql) => sql.length + 1,
    memoMethod: compute,
  });
  return (sql) => cache.memo(sql);
}

/** Returns the tokens of `sql`, without comments. Throws on a lexical error, such as an unterminated string. */
export const tokenizePostgresSql = memoizeByQueryText(scanTokens);

function scanTokens(sql: string): PostgresToken[] {
  if (sql.trim() === "") return [];
  const bytes = Buffer.from(sql);
  let [byteOffset, characterOffset] = [0, 0];
  const toCharacterOffset = (location: number): number => {
    if (bytes.length === sql.length) return location;
    characterOffset += bytes.toString("utf8", byteOffset, location).length;
    byteOffset = location;
    return characterOffset;
  };
  const tokens: PostgresToken[] = [];
  for (const token of scanSync(sql).tokens) {
    if (token.tokenName.endsWith("_COMMENT")) continue;
    const [start, end] = [toCharacterOffset(token.start), toCharacterOffset(token.end)];
    const text = sql.slice(start, end);
    const previousWord = tokens.at(-1)?.word;
    let kind = TOKEN_KINDS[token.tokenName] ?? "sign";
    if (token.keywordKind > 0) kind = /^(RESERVED|TYPE_FUNC)/.test(token.keywordName) ? "reserved" : "keyword";
    if (token.keywordKind > 0 && (previousWord === "." || previousWord === "as")) kind = "name";
    const word = kind === "keyword" || kind === "reserved" ? text.toLowerCase() : text;
    tokens.push({ start, end, text, kind, word: kind === "name" ? "" : word, location: token.start });
  }
  return tokens;
}

/** PostgreSQL's parse tree gives one location inside each node but not its extent, so spans come from the tokens. */
export class PostgresTokenList extends TokenList<PostgresToken> {
  constructor(sql: string) {
    super(sql, tokenizePostgresSql(sql));
  }

  /** Returns the index of the token at a node's `location`, or -1. The parse tree omits a `location` of zero. */
  getNodeIndex({ location = 0 }: { location?: number }): number {
    return this.searchIndex((token) => token.location - location);
  }
}
