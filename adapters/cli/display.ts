import { printLine, stripControlCodes } from "./output.js";

export const TERMINAL_WIDTH = Math.min(process.stdout.columns ?? 100, 120);

/** Prints `blocks` separated by empty lines, skipping falsy ones and stripping control codes. */
export function printParagraphs(...blocks: (string | false | undefined)[]): Promise<void> {
  return printLine(stripControlCodes(blocks.filter(Boolean).join("\n\n")));
}

export function indentText(text: string, spaces = 4): string {
  return text.replace(/^(?=.)/gm, " ".repeat(spaces));
}

export function collapseWhitespace(text: string): string {
  return text.replace(/\s+/g, " ");
}
