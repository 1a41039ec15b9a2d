// Other amounts of the table that a query totals: net of a refund or discount, or a sibling column.

import { asOperationNode } from "../../ast/traversal.js";
import type { ColumnDefinition, TableDefinition } from "../../catalog/definition.js";
import { toNamePhrase } from "../../profiling/name-heuristics.js";
import type { Decision } from "../decision.js";
import type { EditableQuery } from "../editable-query.js";
import { formatPortableColumn, PortableSql } from "../portable-sql.js";
import { type Alternative, createDecisionAlternative } from "./alternative.js";
import type { RequestWords } from "./request-words.js";

export const DEDUCTION_NAME =
  /\b(refund|refunded|discount|discounted|rebate|chargeback|credited|waived|coupon|voucher|adjustment|allowance|write ?off)\b/;
const AMOUNT_NAME =
  /\b(amount|subtotal|total|price|revenue|gross|net|sale|fare|fee|charge|billed|paid|cost|premium|payment|pay|salary|wage|spend|expense|income|commission|rent|cent|usd|eur|gbp)\b/;
const SUBTOTAL_NAME = /\b(subtotal|gross)\b/;
const TOTAL_NAME = /\btotal\b/;
const SURCHARGE_NAME = /\b(tax|vat|shipping|freight|tip|surcharge)\b/;
const RATE_NAME = /\b(rate|ratio|fraction)\b/;
const PERCENT_NAME = /\b(pct|percent|percentage)\b/;

const NON_MONETARY_NAME = /\b(number|no|score|rating|age|term|duration|weight|kg|mile|km|minute|second|month|click)\b/;
const UNIT_PRICE_NAME = /\b(price|rate|unit|each|per|hourly|daily|nightly)\b/;
/** Scales any amount, where a quantity scales only a price. */
const FACTOR_NAME = /\b(fte|probability|(fx|exchange|conversion) rate|rate to \w+)$/;
const QUANTITY_NAME = /\b(quantity|qty|unit|hour|day|night|seat|count)$/;

const ODDS = { net: 0.3, named: 0.3, multiplied: 0.3, siblingNet: 0.12, adjusted: 0.06, sibling: 0.04, remote: 0.005 };

function matchesColumnName({ name }: ColumnDefinition, pattern: RegExp): boolean {
  return pattern.test(toNamePhrase(name));
}

export function isAmountColumn(column: ColumnDefinition): boolean {
  return (
    matchesColumnName(column, AMOUNT_NAME) &&
    !matchesColumnName(column, DEDUCTION_NAME) &&
    !matchesColumnName(column, SURCHARGE_NAME)
  );
}

/** A measure, and the numeric columns of its table that it does and does not use. */
interface MeasureContext {
  value: string;
  /** Whether `value` needs parentheses to be multiplied. */
  isSum: boolean;
  used: ColumnDefinition[];
  unused: ColumnDefinition[];
  formatColumn(column: ColumnDefinition): string;
}

/** Another measure, its variant kind and its odds. */
type MeasureOption = [value: string, kind: string, odds: number];

/** A missing amount counts as zero. */
function formatAddend({ formatColumn }: MeasureContext, column: ColumnDefinition): string {
  return column.hasNulls && !column.notNull ? `COALESCE(${formatColumn(column)}, 0)` : formatColumn(column);
}

function isRateColumn(column: ColumnDefinition): boolean {
  return matchesColumnName(column, RATE_NAME) || (!!column.fractions && (column.magnitude ?? 1) < 1);
}

function formatNetAmount(measure: MeasureContext, deduction: ColumnDefinition): string {
  const { value, isSum } = measure;
  const deducted = formatAddend(measure, deduction);
  const factor = isSum ? `(${value})` : value;
  if (matchesColumnName(deduction, PERCENT_NAME)) return `${factor} * (1 - ${deducted} / 100.0)`;
  return isRateColumn(deduction) ? `${factor} * (1 - ${deducted})` : `${value} - ${deducted}`;
}

function* listSiblingAmounts(measure: MeasureContext, request: RequestWords): Generator<MeasureOption> {
  const { used, unused, formatColumn } = measure;
  const amount = used.find(isAmountColumn);
  if (!amount) return;
  const siblings = unused.filter(isAmountColumn);
  for (const sibling of siblings) yield [formatColumn(sibling), "other-amount", ODDS.sibling];
  for (const surcharge of unused.filter((column) => matchesColumnName(column, SURCHARGE_NAME))) {
    if (isRateColumn(surcharge) || matchesColumnName(surcharge, PERCENT_NAME)) continue;
    // A total includes its surcharges already.
    const operator = matchesColumnName(amount, TOTAL_NAME) ? "-" : "+";
    yield [`${measure.value} ${operator} ${formatAddend(measure, surcharge)}`, "other-amount", ODDS.sibling];
  }
  for (const deduction of [...used, ...unused].filter((column) => matchesColumnName(column, DEDUCTION_NAME))) {
    const isGross = request.findName("gross") || request.findName(deduction.name) === "included";
    if (used.includes(deduction)) {
      if (used.length === 2) yield [formatColumn(amount), "gross-amount", isGross ? ODDS.named : ODDS.sibling];
      continue;
    }
    // Beside a subtotal, a total has its discount deducted already.
    const subtotal = siblings.find((column) => matchesColumnName(column, SUBTOTAL_NAME));
    yield [formatNetAmount(measure, deduction), "net-amount", isGross || subtotal ? ODDS.sibling : ODDS.net];
    if (!subtotal) continue;
    const netSubtotal = formatNetAmount({ ...measure, value: formatColumn(subtotal), isSum: false }, deduction);
    yield [netSubtotal, "net-amount", isGross ? ODDS.sibling : ODDS.siblingNet];
  }
}

/** A sum of prices usually lacks its quantity, and any amount may lack a factor. A product of two columns has one already. */
function* listMultipliedAmounts({ value, used, unused, formatColumn }: MeasureContext): Generator<MeasureOption> {
  const [price] = used;
  if (!price || used.length > 1 || !isAmountColumn(price)) return;
  const odds = matchesColumnName(price, UNIT_PRICE_NAME) ? ODDS.multiplied : ODDS.remote;
  for (const column of unused) {
    const product = `${value} * ${formatColumn(column)}`;
    if (matchesColumnName(column, FACTOR_NAME)) yield [product, "other-amount", ODDS.multiplied];
    else if (matchesColumnName(column, QUANTITY_NAME) && !isAmountColumn(column)) yield [product, "other-amount", odds];
  }
}

/** No list has every business's word for what it deducts or adds, but that is a smaller amount in the same row. */
function* listAdjustedAmounts(measure: MeasureContext, { rules }: TableDefinition): Generator<MeasureOption> {
  const { value, used, unused } = measure;
  const amount = used.find(isAmountColumn);
  if (!amount) return;
  const isSmaller = ({ name, magnitude = Infinity }: ColumnDefinition): boolean =>
    magnitude < (amount.magnitude ?? 0) ||
    rules.some((rule) => rule.kind === "ordered" && rule.low === name && rule.high === amount.name);
  for (const column of unused) {
    if (
      column.years ||
      isRateColumn(column) ||
      [PERCENT_NAME, QUANTITY_NAME, FACTOR_NAME].some((name) => matchesColumnName(column, name))
    )
      continue;
    const odds = isSmaller(column) && !matchesColumnName(column, NON_MONETARY_NAME) ? ODDS.adjusted : ODDS.remote;
    for (const operator of ["-", "+"])
      yield [`${value} ${operator} ${formatAddend(measure, column)}`, "adjusted-amount", odds];
  }
}

export function findMeasureAlternatives(
  query: EditableQuery,
  decisions: Decision[],
  request: RequestWords,
): Alternative[] {
  const { schema, syntax, facts } = query.analysis;
  return decisions.flatMap(({ kind, subject, value }) => {
    const table = schema.findTable(subject);
    if (kind !== "measure" || !table || value === null) return [];
    const usedNames = new PortableSql(query.analysis, value).columns.map(({ name }) => name);
    const { used = [], unused = [] } = Object.groupBy(
      table.columns.filter(({ holds }) => holds === "number"),
      ({ name }) => (usedNames.includes(name) ? "used" : "unused"),
    );
    const formatColumn = ({ name }: ColumnDefinition): string => formatPortableColumn(syntax, table, name);
    const isSum = !!asOperationNode(syntax.parseExpression(value), "+", "-");
    const measure = { value, isSum, used, unused, formatColumn };
    const namedColumns = (used.some(({ name }) => request.findName(name)) ? [] : unused).filter(
      ({ name }) =>
        request.findName(name) === "required" &&
        !facts.columns.some((read) => read.table === subject && read.column === name),
    );
    return [
      ...namedColumns.map((column): MeasureOption => [formatColumn(column), "named-amount", ODDS.named]),
      ...listSiblingAmounts(measure, request),
      ...listMultipliedAmounts(measure),
      ...listAdjustedAmounts(measure, table),
    ].map(([amount, variantKind, odds]) =>
      createDecisionAlternative([{ kind, subject, value: amount }], [variantKind], odds),
    );
  });
}
