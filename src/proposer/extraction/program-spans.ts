import type { ModelReply } from "../model-types.js";
import { isProseLine } from "./prose.js";
import { findFencedBlocks, normalizeMarkdown, parseJsonStrings, stripReasoning } from "./reply-blocks.js";
import { findStatementSpans, type ProgramSpan } from "./statements.js";

type SpanFinder = (block: string, openers: string[]) => Iterable<ProgramSpan>;

const MAX_SPANS = 12;

/**
 * Returns the possible programs in `reply`, in order. `openers` are what a program can start with, if that is known:
 * keywords such as `SELECT`, or function calls such as `concat(`.
 */
export function findProgramSpans(reply: Pick<ModelReply, "text" | "truncated">, openers: string[]): ProgramSpan[] {
  const answer = stripReasoning(reply.text).replaceAll("\r\n", "\n");
  // Without openers, a program can itself start with ">".
  const text = openers.length > 0 ? normalizeMarkdown(answer) : answer;
  // A truncated program may still run, such as a query without its WHERE, so a truncated reply needs closed fences.
  const fencedBlocks = findFencedBlocks(text, { requireClosed: reply.truncated });
  if (fencedBlocks.length === 0 && reply.truncated) return [];
  if (openers.length === 0) return findRegexSpansInReply(fencedBlocks, text);

  const isCallNotation = openers.every((opener) => opener.endsWith("("));
  const findSpans = isCallNotation ? findFunctionCallSpans : findStatementSpans;
  const blocks = reply.truncated ? fencedBlocks.flatMap(unwrapNestedFencesAndJson) : unwrapNestedFencesAndJson(text);
  let spans = findSpansInBlocks(blocks, openers, findSpans);
  // The fences may hold only sample output.
  if (spans.length === 0 && !reply.truncated) spans = findSpansInBlocks([text], openers, findSpans);
  return spans.length === 0 && isCallNotation ? findRegexSpansInReply(fencedBlocks, text) : spans;
}

/** Returns the innermost texts of `block`, which may be JSON in a code fence, or a code fence in JSON. */
function unwrapNestedFencesAndJson(block: string): string[] {
  const jsonStrings = parseJsonStrings(block);
  const innerBlocks = jsonStrings ?? findFencedBlocks(block, { requireClosed: false });
  return innerBlocks.length > 0 ? innerBlocks.flatMap(unwrapNestedFencesAndJson) : [block];
}

function findSpansInBlocks(blocks: string[], openers: string[], findSpans: SpanFinder): ProgramSpan[] {
  const spans: ProgramSpan[] = [];
  let offset = 0;
  for (const block of blocks) {
    for (const { text, start, end } of findSpans(block, openers)) {
      if (spans.push({ text, start: offset + start, end: offset + end }) === MAX_SPANS) return spans;
    }
    offset += block.length;
  }
  return spans;
}

/** Yields the outermost calls in `block`. A parenthesis inside a `<...>` literal is not counted. */
function* findFunctionCallSpans(block: string, openers: string[]): Iterable<ProgramSpan> {
  const calls = openers.map((opener) => RegExp.escape(opener)).join("|");
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of block.matchAll(new RegExp(`<.[^>\\n]{0,1000}>|\\b(?:${calls})|[()]`, "g"))) {
    if (depth === 0 && !openers.includes(token)) continue;
    if (depth === 0) start = index;
    if (token.endsWith("(")) depth++;
    else if (token === ")" && --depth === 0) yield { text: block.slice(start, index + 1), start, end: index + 1 };
  }
  if (depth > 0) yield { text: block.slice(start).trim(), start, end: block.length };
}

/**
 * Nearly any text is a valid pattern, including sample strings and apologies, so only the most likely span is returned.
 */
function findRegexSpansInReply(blocks: string[], text: string): ProgramSpan[] {
  const block = blocks.find((candidateBlock) => /^regexp?\n/i.test(candidateBlock)) ?? blocks[0];
  const isBarePattern = !text.includes("\n") && !isProseLine(text) && !/\p{L} \p{L}+ \p{L}/u.test(text);
  const patternText =
    block?.replace(/^[\w-]* *\n(?=[\s\S]*\S)/, "") ?? /`([^`\n]+)`/.exec(text)?.[1] ?? (isBarePattern ? text : "");
  const program = patternText.replace(/^\n|\n$/g, "");
  return program === "" ? [] : [{ text: program, start: 0, end: program.length }];
}
