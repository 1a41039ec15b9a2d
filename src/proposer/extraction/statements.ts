import { readStringLiteral, removeEscapes } from "./escapes.js";
import { isProseLine } from "./prose.js";
import { tokenizeStatement } from "./statement-tokens.js";

/** Text that may be a program. Only the domain can decide whether it is one. */
export interface ProgramSpan {
  text: string;
  /** The offset in the concatenation of the reply's blocks. Of overlapping spans, at most one is a program. */
  start: number;
  end: number;
}

const MAX_OPENER_MATCHES = 200;
/** Quotes, emphasis, a list marker or a blockquote marker directly before a statement. */
const OPENING_MARKUP = /(?:["'“‘*[]{1,4}|^\s*(?:[->]|\d+\)) )$/;
/** A model that completes text may go on to invent another request, and answer that too. */
const NEXT_REQUEST_LABEL = /^(?:Question|(?:The|An earlier) request):/gm;

/** Yields the statements in `block` that start with one of the keywords `openers`. */
export function findStatementSpans(block: string, openers: string[]): IteratorObject<ProgramSpan> {
  const starts = findStatementStarts(block, openers);
  const nextRequest = block.matchAll(NEXT_REQUEST_LABEL).find(({ index }) => index > (starts[0] ?? 0));
  return starts
    .values()
    .filter((start) => start < (nextRequest?.index ?? block.length))
    .map((start) => readStatement(block, start));
}

/** Skips openers inside a statement. Otherwise half of an invalid UNION would be accepted as the model's program. */
function findStatementStarts(block: string, openers: string[]): number[] {
  const keywords = openers.map((keyword) => RegExp.escape(keyword)).join("|");
  const opener = new RegExp(`(?:\\(\\s{0,20}){0,5}(?:\\b|(?<=\\\\n))(${keywords})\\b`, "gi");
  const starts: number[] = [];
  let inCode = false;
  for (const { index, 1: word = "" } of block.matchAll(opener).take(MAX_OPENER_MATCHES)) {
    const lineStart = block.lastIndexOf("\n", index) + 1;
    const rawLinePrefix = block.slice(lineStart, index);
    if (rawLinePrefix.includes("--")) continue;
    const linePrefix = rawLinePrefix.replace(OPENING_MARKUP, "");
    const looksLikeCode = linePrefix.trim() === "" || word === word.toUpperCase() || linePrefix !== rawLinePrefix;
    const precedingText = (block.slice(0, lineStart) + linePrefix).replace(/--.*/g, "").trimEnd().slice(-20);
    const followsDelimiter = /(?:[:：;.!]\**|<\w+>|\[SQL\])$/.test(precedingText) || linePrefix.endsWith("`");
    if (followsDelimiter || (looksLikeCode && !inCode)) starts.push(index);
    inCode ||= looksLikeCode;
  }
  return starts;
}

function readStatement(block: string, start: number): ProgramSpan {
  const literal = readStringLiteral(block, start - 1);
  const inlineCodeEnd = block[start - 1] === "`" ? block.indexOf("`", start) : -1;
  const encoded = cutAtStatementEnd(
    literal?.value ?? block.slice(start, inlineCodeEnd < 0 ? undefined : inlineCodeEnd),
  );
  // Removing escapes can reveal line breaks, and prose after them.
  const text = cutAtStatementEnd(removeEscapes(encoded)).trim();
  return { text: text.replace(/(?:\*\*)?\.?$/, ""), start, end: literal?.end ?? start + encoded.length };
}

/** Returns `text` up to its first terminator, label or line of prose outside quotes and comments. */
function cutAtStatementEnd(text: string): string {
  let depth = 0;
  for (const { kind, index } of tokenizeStatement(text)) {
    if (kind === "open") depth++;
    else if (kind === "close") depth--;
    const isEnd =
      kind === "terminator" ||
      depth < 0 ||
      (kind === "newline" && isProseLine(getLineAt(text, index + 1))) ||
      // In DuckDB, `name: value` is an item of a select list or a struct.
      (kind === "label" && depth === 0 && !/(?:,|\bselect|\bdistinct)$/i.test(text.slice(0, index).trimEnd()));
    if (isEnd) return text.slice(0, index);
  }
  return text;
}

function getLineAt(text: string, start: number): string {
  const end = text.indexOf("\n", start);
  return text.slice(start, end < 0 ? undefined : end).trim();
}
