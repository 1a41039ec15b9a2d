import pluralize from "pluralize";
import { memoizeByText } from "../../../collections.js";

export const BIRTH_NAME_PATTERN: RegExp = /\b(birth|born|dob|birthday|birthdate)\b/;

const DATE_WORD = /\b(date|dob|birthday|birthdate|datetime|timestamp|created|updated|modified|deadline)$|^date\b/;
/** "at" follows many nouns that name a time. "on" names a date only after an event: "shipped on", but not "add on". */
const EVENT_WITH_PREPOSITION =
  /\w at$|(ed|\b(born|paid|sent|sold|due|held|built|made|won|lost|seen|done|left|bought|taken|given|written|start|end|expire|renew|close|effective)) on$/;
const STATE_WITH_PREPOSITION =
  /\b(based|blocked|depended|employed|hosted|located|situated|stationed|work|live) (at|on)$/;

const singularize = memoizeByText((word) => (word.length > 3 || word === "ids" ? pluralize.singular(word) : word));

/** Splits a name or sentence into lowercase singular words: "OrderDetails" becomes "order", "detail". */
export const splitIntoSingularWords = memoizeByText((text): readonly string[] => {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, "$1$3 $2$4");
  return (spaced.toLowerCase().match(/[\p{L}\p{M}]+|\p{N}+/gu) ?? []).map(singularize);
});

/** Gives "refund", "refunded" and "refunding" one stem, and likewise "cancelled" and "cancellation". */
export const getStem = memoizeByText((word) =>
  word.replace(/(?<=.{4})(ation|ment|ing|ed|e)$/, "").replace(/(?<=.{3})(.)\1$/, "$1"),
);

/** Normalizes `name` to space-separated words, the form that name patterns are matched against. */
export function toNamePhrase(name: string): string {
  return splitIntoSingularWords(name).join(" ");
}

/** Returns the noun for one row of `table`, without its schema or a prefix such as "tbl". */
export function getEntityName(table: string): string {
  return toNamePhrase(table.slice(table.lastIndexOf(".") + 1)).replace(/^(tbl|dim|fact|stg) /, "");
}

/** Whether `name` suggests an identifier column. */
export function isKeyColumnName(name: string): boolean {
  return /\b(id|uid|uuid|guid|key|pk)$|^id\b/.test(toNamePhrase(name));
}

/** Whether `name` suggests a column that tells people apart, although its values need not be unique. */
export function isPersonIdentifierName(name: string): boolean {
  return /\b((first|last|given|family|sur|full|user) ?name|e ?mail( address)?|phone( number)?)$/.test(
    toNamePhrase(name),
  );
}

/** Whether `name` suggests a date or timestamp. */
export function isCategoryName(name: string): boolean {
  return /\b(status|stage|outcome|type|kind|category|gender|sex|tier|segment|role|priority|currency|channel)$/.test(
    toNamePhrase(name),
  );
}

export function isDateName(name: string): boolean {
  const phrase = toNamePhrase(name);
  return DATE_WORD.test(phrase) || (EVENT_WITH_PREPOSITION.test(phrase) && !STATE_WITH_PREPOSITION.test(phrase));
}

/** Whether `name` suggests digits that are not a quantity, such as a ZIP code. */
export function isNumericCodeColumnName(name: string): boolean {
  return /\b(zip|zipcode|postcode|phone|telephone|mobile|fax|ssn|isbn|iban|barcode|code|pin)( number| no)?$/.test(
    toNamePhrase(name),
  );
}
