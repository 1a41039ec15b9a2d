/**
 * Regular expression source for currency symbols and codes. With all of ISO 4217, "TOP 10" and "PHP 8" would parse as
 * amounts.
 */
export const CURRENCY_PATTERN =
  "(?:R|US|CA?|AU?|NZ|HK|MX)[$]|[$€£¥₹₩₽₺₪₫₴₦฿]|zł|Kč|kr\\.?|Rs\\.?|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|KRW";

/** The markers that spreadsheets and exports write for a missing number or date. */
export const MISSING_VALUE_PATTERN: RegExp = /^(n\/?a|nan|null|none|nil|(?:[$€£] *)?-+|—|–|\?|\\N|#[A-Z/0]+[!?]?)$/i;

/** A cell that is only a word for "total". */
export const TOTAL_LABEL_PATTERN: RegExp =
  /^((grand |sub[- ]?)?total[es]?|sum|summe|gesamt(summe|ergebnis)?|totaal|total g[eé]n[eé]ral|итого|[合总總][计計]):?$/i;

const FORMULA_START = "'*\\s*[-=+@＝＋－＠]|'*[\\t\\r]";
const UNESCAPED_FORMULA = new RegExp(`^(?=${FORMULA_START})`);
const ESCAPED_FORMULA = new RegExp(`^'(?=${FORMULA_START})`);
const VALUE_PATTERN = new RegExp(
  `^(${CURRENCY_PATTERN})?[^\\p{L}\\d]*\\d\\P{L}*(${CURRENCY_PATTERN})?$|^\\d{4}-\\d\\d-\\d\\d|\\w@[\\w-]+\\.|^https?://|^(true|false)$`,
  "iu",
);

/** Whether `cell` is a number, a numeric date or code, an email address, a URL or a boolean. */
export function isDataValueCell(cell: string): boolean {
  return VALUE_PATTERN.test(cell);
}

/**
 * Prefixes an apostrophe if a spreadsheet could evaluate `cell`. A cell that already has that prefix gets another, so
 * that `unescapeSpreadsheetFormula` is the exact inverse.
 */
export function escapeSpreadsheetFormula(cell: string): string {
  return cell.replace(UNESCAPED_FORMULA, "'");
}

export function unescapeSpreadsheetFormula(cell: string): string {
  return cell.replace(ESCAPED_FORMULA, "");
}
