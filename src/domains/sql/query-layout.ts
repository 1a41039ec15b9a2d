import { TokenList } from "./ast/token-list.js";
import { type SqlToken, tokenizeSql } from "./catalog/sql-tokenizer.js";

/** A query or subquery of up to this many characters stays on one line. */
const MAX_INLINE_LENGTH = 80;
const INDENT = "  ";
const CLAUSE_WORDS = [
  "select",
  "from",
  "where",
  "having",
  "window",
  "qualify",
  "limit",
  "union",
  "intersect",
  "except",
];
const JOIN_WORDS = ["natural", "inner", "left", "right", "full", "cross", "outer", "join"];

/** Returns a query with one clause or condition on each line. Only the space between its tokens changes. */
export function layOutQuery(sql: string): string {
  const lexed = [...tokenizeSql(sql)];
  if (sql.length <= MAX_INLINE_LENGTH || lexed.some(mayStartDialectQuoting)) return sql;
  const tokens = new TokenList(
    sql,
    lexed.map(({ text, start }) => ({ word: text.toLowerCase(), start, end: start + text.length })),
  );
  const indents = new Map<number, string>();
  addLineBreaks(tokens, 0, "", indents);
  let text = "";
  let offset = 0;
  for (const [index, indent] of [...indents].sort(([a], [b]) => a - b)) {
    text += `${sql.slice(offset, tokens.getToken(index - 1).end)}\n${indent}`;
    offset = tokens.getToken(index).start;
  }
  return text + sql.slice(offset);
}

/** The tokenizer knows no backslash escapes, dollar quotes or triple quotes, and could take their text for keywords. */
function mayStartDialectQuoting({ kind, text }: SqlToken): boolean {
  if (kind === "comment") return true;
  return kind === "word"
    ? text.startsWith("$")
    : text.includes("\\") || text.startsWith("'''") || text.startsWith('"""');
}

/** Adds the tokens that start a line to `indents`, for the query from token `first` to its closing parenthesis. */
function addLineBreaks(tokens: TokenList, first: number, indent: string, indents: Map<number, string>): void {
  let clause = "";
  let caseDepth = 0;
  let isInBetween = false;
  for (
    let index = first;
    ![undefined, ")"].includes(tokens.getWord(index));
    index = tokens.getClosingIndex(index) + 1
  ) {
    const word = tokens.getWord(index) ?? "";
    if (startsClause(tokens, index)) {
      clause = word;
      if (index > first) indents.set(index, indent);
    } else if (word === "and" && isInBetween) isInBetween = false;
    else if ((word === "and" || word === "or") && caseDepth === 0 && clause !== "select")
      indents.set(index, indent + INDENT);
    else if (word === "between") isInBetween = true;
    else if (word === "case" || word === "end") caseDepth += word === "case" ? 1 : -1;
    else if (word === "(" && isLongSubquery(tokens, index)) {
      indents.set(index + 1, indent + INDENT).set(tokens.getClosingIndex(index), indent);
      addLineBreaks(tokens, index + 1, indent + INDENT, indents);
    }
  }
}

function startsClause(tokens: TokenList, index: number): boolean {
  const [previous = "", word = "", next] = [-1, 0, 1].map((offset) => tokens.getWord(index + offset));
  if ([".", ":", "@"].includes(previous) || (word === "from" && previous === "distinct")) return false;
  if (word === "group" || word === "order") return next === "by";
  if (!JOIN_WORDS.includes(word)) return CLAUSE_WORDS.includes(word);
  return !JOIN_WORDS.includes(previous) && tokens.getWord(tokens.skipWords(index, JOIN_WORDS) - 1) === "join";
}

function isLongSubquery(tokens: TokenList, index: number): boolean {
  const length = tokens.getToken(tokens.getClosingIndex(index)).start - tokens.getToken(index).end;
  return ["select", "with"].includes(tokens.getWord(index + 1) ?? "") && length > MAX_INLINE_LENGTH;
}
