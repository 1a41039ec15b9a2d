import { memoizeByText } from "../../../collections.js";
import type { ColumnDefinition, TableDefinition } from "../catalog/definition.js";
import { splitIntoSingularWords } from "../profiling/name-heuristics.js";

const MAX_SPELLINGS = 3;

/** Returns the words of a text, in lower case, singular and without accents. */
const splitIntoPlainWords = memoizeByText((text) =>
  splitIntoSingularWords(text.normalize("NFD").replace(/[\u0300-\u036f]/g, "")),
);

const normalizedValueCache = new WeakMap<ColumnDefinition, Set<string>>();

/** Returns the columns by which a person would identify a row of `table`, most likely first. */
export function getLabelColumns(table: TableDefinition): ColumnDefinition[] {
  const getLabelScore = (column: ColumnDefinition): number =>
    column.label ? 2 : Number(/name|title|description/i.test(column.name));
  return table.columns
    .filter((column) => column.holds === "text" || column.holds === "category")
    .sort((a, b) => getLabelScore(b) - getLabelScore(a));
}

/**
 * Returns the relative odds that one column was confused with the other: 0 for different value kinds and unrelated
 * names, and higher for each word that the names share.
 */
export function computeColumnSimilarity(a: ColumnDefinition, b: ColumnDefinition): number {
  const getValueKind = ({ holds, type }: ColumnDefinition): string =>
    holds === "category" || (holds === "key" && type === "text") ? "text" : holds;
  const nameWords = splitIntoPlainWords(a.name);
  const sharedWordCount = splitIntoPlainWords(b.name).filter((word) => nameWords.includes(word)).length;
  return getValueKind(a) === getValueKind(b) ? 1 + 4 * sharedWordCount : sharedWordCount;
}

/**
 * Returns the stored values that `text` may be a misspelling of, with a similarity of up to 1. Empty if `text` is
 * stored exactly or the column is not shared.
 */
export function findStoredSpellings(
  text: string,
  { shared, stored = [] }: ColumnDefinition,
): { value: string; similarity: number }[] {
  const requestedWords = splitIntoPlainWords(text);
  if (!shared || requestedWords.length === 0 || stored.includes(text)) return [];
  return stored
    .map((value) => ({ value, similarity: computeSpellingSimilarity(requestedWords, splitIntoPlainWords(value)) }))
    .filter(({ similarity }) => similarity > 0)
    .sort((a, b) => b.similarity - a.similarity)
    .slice(0, MAX_SPELLINGS);
}

/** Returns the shared columns of `table` that contain `text`, ignoring case, whitespace and punctuation. */
export function findColumnsContaining(text: string, table: TableDefinition | undefined): ColumnDefinition[] {
  const normalizedText = toLowercaseAlphanumeric(text);
  return (table?.columns ?? []).filter((column) => {
    if (!column.shared || !column.stored || normalizedText === "") return false;
    const normalizedValues = normalizedValueCache.get(column) ?? new Set(column.stored.map(toLowercaseAlphanumeric));
    normalizedValueCache.set(column, normalizedValues);
    return normalizedValues.has(normalizedText);
  });
}

export function toLowercaseAlphanumeric(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

function computeSpellingSimilarity(requestedWords: readonly string[], storedWords: readonly string[]): number {
  const [requestedText, storedText] = [requestedWords.join(""), storedWords.join("")];
  if (requestedText === storedText) return 1;
  if (storedText === "" || /\d/.test(requestedText + storedText)) return 0;
  const [shorter, longer] =
    requestedText.length < storedText.length ? [requestedText, storedText] : [storedText, requestedText];
  // A common prefix: "French" for "France", "F" for "female".
  const mismatchIndex = [...shorter].findIndex((letter, index) => letter !== longer[index]);
  if (mismatchIndex < 0) return longer.length - shorter.length <= 2 ? 0.5 : 0.1;
  if (mismatchIndex >= 4 && mismatchIndex >= longer.length - 3) return 0.1;
  const getInitials = (words: readonly string[]): string =>
    words.length > 1 ? words.map((word) => word[0]).join("") : "";
  if (getInitials(requestedWords) === storedText || getInitials(storedWords) === requestedText) return 0.3;
  return requestedWords.every((word) => storedWords.includes(word)) ||
    storedWords.every((word) => requestedWords.includes(word))
    ? 0.1
    : 0;
}
