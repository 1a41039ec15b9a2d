// Table and column names as people read them, for card headings and for descriptions of queries.

const ACRONYMS = new Set(
  `id uuid url api ip sku upc isbn utm utc vat usd eur gbp gdp gnp gpa mpg
  mrr arr acv aov arpu cac ltv gmv roi cogs nps csat sla dau mau cpc ctr`.split(/\s+/),
);
const TABLE_PREFIX = /^(?:tbl|dim|fct|fact|stg)_(?=.)/i;

/** Returns `name` as it reads within a sentence: `mrr_cents`, `MrrCents` and `MRR_CENTS` all become "MRR cents". */
export function toDisplayWords(name: string): string {
  const isUpperCase = !/\p{Ll}/u.test(name) && /\p{Lu}{4}|_/u.test(name);
  return name
    .replace(/(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, "$1$3 $2$4")
    .split(/[\s_]+/)
    .filter(Boolean)
    .map((word) => {
      if (ACRONYMS.has(word.toLowerCase())) return word.toUpperCase();
      return !isUpperCase && /^\p{Lu}{2}/u.test(word) ? word : word.toLowerCase();
    })
    .join(" ");
}

/** Omits the schema and a modeling prefix: `billing.fct_invoices` becomes "invoices". */
export function tableNameToDisplayWords(name: string): string {
  return toDisplayWords(name.slice(name.lastIndexOf(".") + 1).replace(TABLE_PREFIX, ""));
}

/** Omits the words that only state a type: `is_internal` becomes "internal", and `issued_at` becomes "issued". */
export function columnNameToDisplayWords(name: string): string {
  return toDisplayWords(name)
    .replace(/^is (?=.)/, "")
    .replace(/(?<=ed|paid|sent|due) (?:at|on)$/, "");
}

/** Whether `words`, from `columnNameToDisplayWords`, name an event by its participle, as "created" does. */
export function isEventPhrase(words: string): boolean {
  return /(?:^| )(?:\w+ed|paid|sent|due)$/.test(words);
}

/** Whether the column says if a row is in a state, so that its words read as an adjective: "internal", "deleted". */
export function isStateColumnName(name: string): boolean {
  return /^(?:is \w+|active|\w{3,}[^e]ed(?: at| on)?)$/.test(toDisplayWords(name));
}

/** Creating an `Intl.DateTimeFormat` would add tens of milliseconds to the start of every process. */
const MONTH_NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** Formats "2025-03-01" as "1 Mar 2025", and "2025-03" as "Mar 2025". */
export function formatDisplayDate(isoDate: string): string {
  const month = `${MONTH_NAMES[Number(isoDate.slice(5, 7)) - 1]} ${isoDate.slice(0, 4)}`;
  return isoDate.length > 7 ? `${Number(isoDate.slice(8))} ${month}` : month;
}

/** Omits a minor currency unit from `words`: "MRR cents" becomes "MRR". */
export function stripMinorCurrencyUnit(words: string): string {
  return words.replace(/ (?:in )?(?:cents|pence)$/, "");
}

/** Leaves an acronym as it is. */
export function uncapitalize(text: string): string {
  return text.replace(/^\p{Lu}(?=\p{Ll})/u, (letter) => letter.toLowerCase());
}

export function capitalize(text: string): string {
  return text.replace(/^./u, (first) => first.toUpperCase());
}
