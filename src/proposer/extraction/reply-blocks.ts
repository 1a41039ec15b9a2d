import type { z } from "zod";

const REASONING_TAG = "(?:think|thinking|reasoning|thought)";
const REASONING_END = new RegExp(`</${REASONING_TAG}>|\\[/THINK\\]|<\\|channel\\|>final<\\|message\\|>`, "i");
const REASONING_START = new RegExp(`<${REASONING_TAG}>|\\[THINK\\]`, "i");
/** Three backticks, unless they are inside a string literal. */
const FENCE_DELIMITER = /```(?!(?<=[\s(=]'[^'\n]{0,200})[^'\n]{0,200}'(?!\w))/.source;
const FENCE = new RegExp(`${FENCE_DELIMITER}([\\s\\S]*?)(${FENCE_DELIMITER}|$)`, "g");

/** Some servers omit the opening tag, so everything up to the last closing tag is removed. */
export function stripReasoning(text: string): string {
  const answer = text.split(REASONING_END).at(-1) ?? "";
  return (answer.split(REASONING_START)[0] ?? "").trim();
}

/** Rewrites the other ways in which Markdown sets code apart: a fence of tildes, and a block quote. */
export function normalizeMarkdown(text: string): string {
  return text
    .replace(/^~~~(?=\w*\s*$)/gm, "```")
    .replace(/(?<=^|\n\n|:\n)(?:>(?: .*)?(?:\n|$))+/g, (quote) => quote.replace(/^> ?/gm, ""));
}

/** Returns the bodies of the code fences in `text`, each with its language label. */
export function findFencedBlocks(text: string, { requireClosed }: { requireClosed: boolean }): string[] {
  return text
    .matchAll(FENCE)
    .filter(([, body, closingDelimiter]) => body?.trim() && (closingDelimiter || !requireClosed))
    .map(([, body = ""]) => body)
    .toArray();
}

/** Returns the string values of `block` at any depth, or undefined if `block` is not JSON. */
export function parseJsonStrings(block: string): string[] | undefined {
  const strings: string[] = [];
  try {
    JSON.parse(block.replace(/^json\b/i, ""), (_, value) => {
      if (typeof value === "string") strings.push(value);
    });
    return strings;
  } catch {
    return undefined;
  }
}

/** Returns the last JSON object in `reply` that has no nested object and matches `schema`. */
export function findLastJsonObject<Value>(reply: string, schema: z.ZodType<Value>): Value | undefined {
  const tryParse = (text: string): Value | undefined => {
    try {
      return schema.parse(JSON.parse(text));
    } catch {
      return undefined;
    }
  };
  return (stripReasoning(reply).match(/\{[^{}]*\}/g) ?? []).map(tryParse).findLast(Boolean);
}
