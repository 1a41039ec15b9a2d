import pluralize from "pluralize";
import {
  capitalize,
  columnNameToDisplayWords,
  tableNameToDisplayWords,
  toDisplayWords,
} from "../../domains/display-names.js";
import type { Cell } from "../../domains/scene.js";
import { formatPhrase } from "../messages/phrases.js";

const INVISIBLE_CHARACTERS = /[\p{Cc}\p{Zl}\p{Zp}\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]/gu;

/** Escapes control and zero-width characters, which would break a table's layout or be invisible. */
function escapeInvisibleCharacters(text: string): string {
  return text.replace(INVISIBLE_CHARACTERS, (character) => {
    if (character === "\n") return "\\n";
    if (character === "\t") return "\\t";
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

/** Formats a table or column name: `customer_id`, `CustomerID` and `CUSTOMER_ID` all become "Customer ID". */
export function humanizeName(name: string, toWords: (name: string) => string = toDisplayWords): string {
  return escapeInvisibleCharacters(capitalize(toWords(name))) || `"${escapeInvisibleCharacters(name)}"`;
}

/** Humanizes column `names`. Distinct names that would get the same label keep their original spelling. */
export function humanizeColumnNames(names: string[], toWords?: (name: string) => string): string[] {
  const labels = names.map((name) => humanizeName(name, toWords));
  const hasCollision = (name: string, index: number): boolean =>
    names.some((other, otherIndex) => other !== name && labels[otherIndex] === labels[index]);
  return names.map((name, index) =>
    hasCollision(name, index) ? escapeInvisibleCharacters(name) : (labels[index] ?? name),
  );
}

/** Returns the shorter headers that a card uses: `is_internal` becomes "Internal". */
export function formatColumnHeadings(names: string[]): string[] {
  return humanizeColumnNames(names, columnNameToDisplayWords);
}

export function formatTableHeading(name: string): string {
  return humanizeName(name, tableNameToDisplayWords);
}

/** Returns the noun for one row of a table, such as "Category". */
export function formatRowNoun(tableName: string): string {
  return pluralize.singular(formatTableHeading(tableName));
}

/** NULL is displayed as an empty cell, so text that is empty or has leading or trailing whitespace is quoted. */
export function formatCell(cell: Cell): string {
  if (cell === null) return "";
  if (typeof cell === "boolean") return formatPhrase(cell ? "words.yes" : "words.no");
  const text = escapeInvisibleCharacters(String(cell));
  return text === "" || text !== text.trim() ? `"${text}"` : text;
}
