import { styleText } from "node:util";
import { formatCardPartsAsText } from "../../src/conversation/messages/card-builders.js";
import type { Card, CardButton, CardPart } from "../../src/conversation/platform/card.js";
import { wrapText } from "../../src/conversation/scene/grid-layout.js";
import { stripControlCodes } from "../cli/output.js";
import { drawTextChart } from "./chart.js";

export interface TerminalRenderOptions {
  useColor: boolean;
  /** The terminal width. Undefined if the output is not a terminal. */
  columns?: number;
  /** Returns the key that the user types to press `button`. */
  getButtonKey(button: CardButton): string;
}

/** Renders a card as text. Control codes are stripped, so that user text cannot control the terminal. */
export function renderCard({ parts }: Card, options: TerminalRenderOptions): string {
  const lines = parts.flatMap((part, index) => {
    const previousPart = parts[index - 1];
    const omitSeparator =
      !previousPart || part.kind === "note" || (part.kind === previousPart.kind && part.kind !== "code");
    return [...(omitSeparator ? [] : [""]), renderCardPartAsText(part, options)];
  });
  return `${lines.join("\n")}\n`;
}

/** Strips control codes and word-wraps `text` to `columns`. Not used for code, which must be copyable unchanged. */
export function sanitizeAndWrapText(text: string, columns?: number): string {
  const lines = stripControlCodes(text).split("\n");
  return lines.flatMap((line) => (columns ? wrapText(line, columns) : line)).join("\n");
}

function renderCardPartAsText(part: CardPart, { useColor, columns, getButtonKey }: TerminalRenderOptions): string {
  const applyStyle = (style: "bold" | "dim" | "cyan", text: string): string =>
    useColor
      ? styleText(style, sanitizeAndWrapText(text, columns), { validateStream: false })
      : sanitizeAndWrapText(text, columns);
  switch (part.kind) {
    case "heading":
      return applyStyle("bold", part.text);
    case "note":
      return applyStyle("dim", part.text);
    case "text":
      return sanitizeAndWrapText(formatCardPartsAsText([part]), columns);
    case "chart":
      return renderCardPartAsText(
        { kind: "code", title: part.chart.title, text: drawTextChart(part.chart) },
        { useColor, columns, getButtonKey },
      );
    case "code":
      return `${part.title ? `${applyStyle("bold", part.title)}\n` : ""}${stripControlCodes(part.text).replace(/^/gm, "    ")}`;
    case "buttons":
      return part.buttons
        .map((button) => {
          const key = getButtonKey(button);
          return `${applyStyle("cyan", `[${key}]`)}${key === button.label ? "" : ` ${stripControlCodes(button.label)}`}`;
        })
        .join("  ");
  }
}
