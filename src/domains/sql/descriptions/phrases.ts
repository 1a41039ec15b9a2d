import pluralize from "pluralize";
import { unique } from "../../../collections.js";
import { fillPlaceholders, getTemplateEntry } from "../../../templates.js";
import { tableNameToDisplayWords } from "../../display-names.js";

type Section = "words" | "value" | "comparison" | "dateComparison" | "eventComparison" | "label" | "sentence";

/** Returns a phrase of templates/descriptions.yaml. */
export function formatPhrase(section: Section, key: string, values: Record<string, string> = {}): string {
  return fillPlaceholders(getTemplateEntry("descriptions.yaml", section, key), values);
}

/** Returns undefined if any of `values` is undefined, so that a phrase never describes only part of an expression. */
export function formatCompletePhrase(
  section: Section,
  key: string,
  values: Record<string, string | undefined>,
): string | undefined {
  const isComplete = Object.values(values).every((value) => value !== undefined);
  return isComplete ? formatPhrase(section, key, values as Record<string, string>) : undefined;
}

/** Joins the distinct `items` as "a, b and c". */
export function joinPhrases(items: string[], conjunction: "and" | "or" = "and"): string {
  const distinctItems = unique(items);
  const lastItem = distinctItems.pop() ?? "";
  if (distinctItems.length === 0) return lastItem;
  return `${distinctItems.join(", ")} ${formatPhrase("words", conjunction)} ${lastItem}`;
}

/** Returns undefined if `items` is empty or any item is undefined. */
export function joinCompletePhrases(items: (string | undefined)[], conjunction?: "and" | "or"): string | undefined {
  return items.length > 0 && items.every((item) => item !== undefined) ? joinPhrases(items, conjunction) : undefined;
}

/** Returns the plural noun for the rows of `tableName`. */
export function getPluralRowNoun(tableName: string | undefined): string {
  return tableName ? pluralize(tableNameToDisplayWords(tableName)) : formatPhrase("words", "rows");
}

/** Returns the noun for one row of `tableName`. */
export function getSingularRowNoun(tableName: string): string {
  return pluralize.singular(tableNameToDisplayWords(tableName));
}
