import { getTemplateEntry } from "../../templates.js";
import type { TextSpan } from "../platform/card.js";

export type PhraseValues = Record<string, string | number | TextSpan[]>;
type Phrase = string | { one: string; other: string };

function getWordingTemplate(key: string, values: PhraseValues): string {
  const [section = "", name = ""] = key.split(".");
  const phrase = getTemplateEntry<Phrase>("wording.yaml", section, name);
  if (typeof phrase === "string") return phrase;
  return values.count === 1 ? phrase.one : phrase.other;
}

/**
 * Returns the phrase `key` from templates/wording.yaml with its `{placeholders}` substituted. `values` are not expanded
 * recursively, so user text is preserved.
 */
export function formatPhraseSpans(key: string, values: PhraseValues = {}): TextSpan[] {
  const spans: TextSpan[] = [];
  const segments = getWordingTemplate(key, values)
    .split(/\{(\w+)\}/)
    .flatMap<TextSpan | number>((segment, index) => (index % 2 === 0 ? segment : (values[segment] ?? `{${segment}}`)));
  for (const segment of segments) {
    const lastSpan = spans.at(-1);
    if (typeof segment === "object") spans.push(segment);
    else if (typeof lastSpan === "string") spans[spans.length - 1] = lastSpan + segment;
    else if (segment !== "") spans.push(String(segment));
  }
  return spans;
}

export function formatPhrase(key: string, values: Record<string, string | number> = {}): string {
  return formatPhraseSpans(key, values).join("");
}

/** Joins `items` as "a, b and c". */
export function formatListSpans(items: TextSpan[]): TextSpan[] {
  const conjunction = ` ${formatPhrase("words.and")} `;
  return items.flatMap((item, index) =>
    index === 0 ? [item] : [index === items.length - 1 ? conjunction : ", ", item],
  );
}

export function formatList(items: string[]): string {
  return formatListSpans(items).join("");
}
