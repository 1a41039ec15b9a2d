import { createRequire } from "node:module";

const PRINTABLE_ASCII = /^[ -~]*$/;
const requireModule = createRequire(import.meta.url);

/** Returns the columns that `text` takes in a fixed-width font. Loading the library takes a tenth of a short command. */
export function getTextWidth(text: string): number {
  if (PRINTABLE_ASCII.test(text)) return text.length;
  return (requireModule("string-width") as typeof import("string-width")).default(text);
}
