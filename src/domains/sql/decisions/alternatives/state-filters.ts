// Filters on a column that marks a few rows as exceptional: a flag, or a date or reference that most rows lack.

import type { Cell } from "../../../scene.js";
import type { ColumnPredicate } from "../../analysis/facts.js";
import { formatStringLiteral } from "../../ast/syntax.js";
import type { ColumnDefinition, TableDefinition } from "../../catalog/definition.js";
import { toNamePhrase } from "../../profiling/name-heuristics.js";
import { getAssumedHiddenColumnValue } from "../../questions/usual-values.js";
import { formatFlagEqualityCondition } from "../kinds/value-conditions.js";
import { listFailureStatusValues } from "./category-filters.js";
import { type ColumnContext, type FilterOption, FILTER_ODDS as ODDS } from "./filter-option.js";

const DELETED_STATE = /\b(deleted|deletion|archived|removed|void|voided|active|enabled)\b/;
const TEST_STATE = /\b(test|internal|demo|sandbox|fake|dummy|bot|spam|livemode|staff)\b/;
/** A flag that sets some rows apart, as opposed to one that records a property, such as `has_phone`. */
const MARKER_NAME = /^is\b|(\bflag|ed)$/;
/** A reference to the row that takes this one's place, such as `duplicate_of` or `merged_into_id`. */
const SUCCESSOR_NAME = /\b(of|into|by)( id)?$/;
/** The end of the period in which a row is current. Past versions may well outnumber the current ones. */
const END_DATE_NAME = /\b((valid|effective) (to|until)|termination|terminated|end|ended)( (at|on|date))?$/;

function isMarkerColumn({ holds, hasNulls, isMostlyNull, name }: ColumnDefinition): boolean {
  return holds === "date"
    ? isMostlyNull || (hasNulls && END_DATE_NAME.test(toNamePhrase(name)))
    : !!isMostlyNull && SUCCESSOR_NAME.test(toNamePhrase(name));
}

/**
 * Returns the value that all but the exceptional rows have, or undefined if `column` marks none. The name decides if it
 * is a known one, and otherwise the sample does.
 */
export function getUsualStateValue(column: ColumnDefinition): Cell | undefined {
  const { flags, rareValues, name } = column;
  const assumedValue = getAssumedHiddenColumnValue(column);
  if (assumedValue !== undefined) return assumedValue;
  if (!flags) return isMarkerColumn(column) ? null : undefined;
  if (rareValues?.length) return flags.find((flag) => !rareValues.includes(flag));
  return MARKER_NAME.test(toNamePhrase(name)) ? flags[1] : undefined;
}

/** For a flag, or a date such as `deleted_at`, that the request names and the query does not read. */
export function* listNamedStateFilters({ column, reference, request, syntax }: ColumnContext): Generator<FilterOption> {
  const mention = column.flags || getUsualStateValue(column) === null ? request.findName(column.name) : undefined;
  if (mention !== "required" && mention !== "excluded") return;
  const conditions = column.flags?.map((flag) => formatFlagEqualityCondition(syntax, reference, flag)) ?? [
    `${reference} IS NOT NULL`,
    `${reference} IS NULL`,
  ];
  const [named = null, opposite = null] = mention === "required" ? conditions : conditions.toReversed();
  yield { value: named, kind: "named-filter", odds: ODDS.named };
  yield { value: opposite, kind: "named-filter", odds: ODDS.possible };
}

/** A status such as "cancelled" says the same as the date of cancellation. */
function isImpliedByStatus({ rules }: TableDefinition, { name }: ColumnDefinition): boolean {
  return rules.some((rule) => rule.kind === "status" && rule.column === name && rule.state === "blank");
}

function rateStateFilter({ table, column, isSubject }: ColumnContext): Omit<FilterOption, "value"> {
  const assumedValue = getAssumedHiddenColumnValue(column);
  const phrase = toNamePhrase(assumedValue === undefined ? (column.description ?? "") : column.name);
  if (TEST_STATE.test(phrase)) return { kind: "skip-test-rows", odds: ODDS.likely };
  if (assumedValue !== undefined) {
    const isRedundant =
      assumedValue === null && table.columns.some((other) => listFailureStatusValues(other).length > 0);
    const odds = DELETED_STATE.test(phrase) ? ODDS.likely : isRedundant ? ODDS.possible : ODDS.plausible;
    return { kind: "skip-retired", odds };
  }
  if (isImpliedByStatus(table, column)) return { kind: "skip-flagged", odds: ODDS.remote };
  // A former employee is left out of a head count more often than out of last year's sales.
  if (column.rareValues?.length || !column.flags)
    return { kind: "skip-flagged", odds: isSubject ? ODDS.plausible : ODDS.rare };
  const flagCount = table.columns.filter(({ flags, name }) => flags && MARKER_NAME.test(toNamePhrase(name))).length;
  return { kind: "skip-flagged", odds: ODDS.unknownFlags / flagCount };
}

/**
 * For an end date whose start date the query bounds only from above: keeps the rows that were current on that day,
 * which include some that have ended since.
 */
export function* listPointInTimeFilters(
  { table, column, reference, syntax }: ColumnContext,
  predicates: ColumnPredicate[],
): Generator<FilterOption> {
  if (column.holds !== "date" || getUsualStateValue(column) !== null) return;
  const isStart = (name: string): boolean =>
    table.rules.some((rule) => rule.kind === "ordered" && rule.low === name && rule.high === column.name);
  const [bound, ...otherBounds] = predicates.filter(
    (predicate) =>
      predicate.column.table === table.name &&
      (isStart(predicate.column.column) || predicate.column.column === column.name),
  );
  if (!bound || otherBounds.length > 0 || !isStart(bound.column.column) || bound.transforms.length > 0) return;
  const operator = bound.operator === "<=" ? ">" : bound.operator === "<" ? ">=" : undefined;
  if (!operator || typeof bound.value !== "string") return;
  const value = `(${reference} IS NULL OR ${reference} ${operator} ${formatStringLiteral(syntax, bound.value)})`;
  yield { value, kind: "point-in-time", odds: ODDS.likely };
}

/** Leaves out the rows that an unread column marks as exceptional. */
export function* listStateFilters(context: ColumnContext): Generator<FilterOption> {
  const { column, reference, request, syntax } = context;
  const usualValue = getUsualStateValue(column);
  if (usualValue === undefined) return;
  const { kind, odds } = rateStateFilter(context);
  yield {
    value: formatFlagEqualityCondition(syntax, reference, usualValue),
    kind,
    odds: request.findName(column.name) === "included" ? Math.min(odds, ODDS.possible) : odds,
  };
}
