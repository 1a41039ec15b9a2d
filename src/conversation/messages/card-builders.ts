import type { Card, CardButton, CardPart, TextSpan } from "../platform/card.js";
import { formatPhrase, formatPhraseSpans, type PhraseValues } from "./phrases.js";

const MAX_BUTTONS_PER_ROW = 5;
const MAX_SUMMARY_LENGTH = 100;

export function createPhraseText(key: string, values?: PhraseValues): CardPart {
  return { kind: "text", spans: formatPhraseSpans(key, values) };
}

export function createTextPart(...spans: TextSpan[]): CardPart {
  return { kind: "text", spans };
}

export function createPhraseNotePart(key: string, values?: Record<string, string | number>): CardPart {
  return { kind: "note", text: formatPhrase(key, values) };
}

/** Joins the truthy `sentences` into one note. Returns an empty array if there are none. */
export function createOptionalNote(sentences: (string | false | undefined)[]): CardPart[] {
  const nonEmpty = sentences.filter(Boolean);
  return nonEmpty.length > 0 ? [{ kind: "note", text: nonEmpty.join(" ") }] : [];
}

export function createHeading(text: string): CardPart {
  return { kind: "heading", text };
}

export function createCodeBlock(text: string, title?: string): CardPart {
  return { kind: "code", title, text };
}

export function createButtonRows(buttons: (CardButton | false | undefined)[]): CardPart[] {
  const visibleButtons = buttons.filter((button): button is CardButton => Boolean(button));
  const rowCount = Math.ceil(visibleButtons.length / MAX_BUTTONS_PER_ROW);
  const buttonsPerRow = Math.ceil(visibleButtons.length / rowCount);
  return Array.from({ length: rowCount }, (_, rowIndex) => ({
    kind: "buttons",
    buttons: visibleButtons.slice(rowIndex * buttonsPerRow, (rowIndex + 1) * buttonsPerRow),
  }));
}

/**
 * Collapses whitespace and truncates to `maxLength` with an ellipsis. Use only for labels and lists, where the full
 * text is one click away.
 */
export function truncateText(text: string, maxLength: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length <= maxLength ? line : `${line.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function createCard(summary: string, parts: CardPart[]): Card {
  return { summary: truncateText(summary, MAX_SUMMARY_LENGTH), parts };
}

/** Creates a card that consists of the phrase `key`, followed by `extraParts`. */
export function createPhraseCard(key: string, values?: PhraseValues, ...extraParts: CardPart[]): Card {
  const spans = formatPhraseSpans(key, values);
  return createCard(spans.filter((span) => typeof span === "string").join(""), [
    createTextPart(...spans),
    ...extraParts,
  ]);
}

/** Formats `parts` as plain text, omitting buttons. */
export function formatCardPartsAsText(parts: CardPart[]): string {
  return parts
    .flatMap((part) => {
      if (part.kind === "buttons") return [];
      if (part.kind === "chart") return part.chart.title;
      if (part.kind === "text") return part.spans.map((span) => (typeof span === "string" ? span : span.user)).join("");
      if (part.kind !== "code") return part.text;
      return [...(part.title ? [part.title] : []), part.text.replace(/^(?=.)/gm, "  ")].join("\n");
    })
    .join("\n\n");
}
