import type { Card, CardPart, TextSpan } from "../platform/card.js";
import { formatPhrase } from "./phrases.js";

type CardSizeCheck = (card: Card) => boolean;

/** Splits `card` into as few messages as possible, in order. The attachment goes on the last one. */
export function splitCard(card: Card, fitsInMessage: CardSizeCheck): Card[] {
  if (fitsInMessage(card)) return [card];
  // Every page is measured with the attachment, because the last page is not known in advance.
  const fitsInPage = (parts: CardPart[]): boolean => fitsInMessage({ ...card, parts });
  const pages: CardPart[][] = [];
  for (const part of card.parts.flatMap((unsplitPart) => splitCardPartToFit(unsplitPart, fitsInPage))) {
    const lastPage = pages.at(-1);
    if (lastPage && fitsInPage([...lastPage, part])) lastPage.push(part);
    else pages.push([part]);
  }
  return pages.map((parts, index) =>
    index === pages.length - 1 ? { ...card, parts } : { summary: card.summary, parts },
  );
}

function splitCardPartToFit(part: CardPart, fitsInPage: (parts: CardPart[]) => boolean): CardPart[] {
  const halves = fitsInPage([part]) ? undefined : splitCardPartInHalf(part);
  return halves ? halves.flatMap((half) => splitCardPartToFit(half, fitsInPage)) : [part];
}

function splitCardPartInHalf(part: CardPart): CardPart[] | undefined {
  if (part.kind === "buttons" || part.kind === "chart") return undefined;
  if (part.kind === "text") return splitTextSpansInHalf(part.spans)?.map((spans) => ({ kind: "text", spans }));
  const [first, second] = halveText(part.text) ?? [];
  if (first === undefined || second === undefined) return undefined;
  const continuation = part.kind === "code" ? { ...part, title: formatPhrase("table.rest") } : part;
  return [
    { ...part, text: first },
    { ...continuation, text: second },
  ];
}

function splitTextSpansInHalf(spans: TextSpan[]): TextSpan[][] | undefined {
  const middle = Math.floor(spans.length / 2);
  if (middle > 0) return [spans.slice(0, middle), spans.slice(middle)];
  return typeof spans[0] === "string" ? halveText(spans[0])?.map((half) => [half]) : undefined;
}

/** Splits near the middle: at a newline if possible, else at a space, else between two code points. */
function halveText(text: string): [string, string] | undefined {
  const middle = Math.floor(text.length / 2);
  for (const separator of ["\n", " "]) {
    const splitIndex = text.lastIndexOf(separator, middle);
    if (splitIndex > middle / 2 && splitIndex < text.length - 1)
      return [text.slice(0, splitIndex), text.slice(splitIndex + 1)];
  }
  const splitIndex = /[\udc00-\udfff]/.test(text.charAt(middle)) ? middle - 1 : middle;
  return splitIndex > 0 ? [text.slice(0, splitIndex), text.slice(splitIndex)] : undefined;
}
