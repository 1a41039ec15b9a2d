// Filters that decide which values of a category count.

import { unique } from "../../../../collections.js";
import type { ColumnDefinition } from "../../catalog/definition.js";
import { isCodedCategory } from "../../profiling/column-profile.js";
import { toNamePhrase } from "../../profiling/name-heuristics.js";
import { formatValueSetCondition, type ValueSet } from "../kinds/value-conditions.js";
import { type ColumnContext, type FilterOption, FILTER_ODDS as ODDS } from "./filter-option.js";

const TEST_VALUE = /^(internal|test|demo|sandbox|qa|bot)( (account|user))?$/;
/** Rows that were loaded, generated or given away, which many teams do not count as their business. */
const NON_BUSINESS_VALUE =
  /^(import|imported|migrated|migration|backfill|seed|system|synthetic|dummy|fake|placeholder|sample|training|comp|complimentary|adjustment|correction)$/;
/** Staff are left out of a table of outsiders, but not out of a table of workers. */
const STAFF_VALUE = /^(staff|employee)$/;
const OUTSIDER_NAME =
  /\b(customer|client|user|account|member|buyer|guest|subscriber|rider|player|order|booking|sale)\b/;
const STATUS_NAME = /\b(status|state|stage|outcome)( code)?$/;
const TYPE_NAME = /(type|kind|origin|^source|^class|^mode|purpose)$/;
/** Reports are broken down by these, and a rare value counts like any other. */
const DIMENSION_NAME =
  /\b(country|region|continent|city|county|district|province|nationality|language|currency|gender|sex|colou?r|size|name|industry|category|genre|priority|severity|reason|cause)( code)?$/;
/** A type with more values than this classifies rows. One with fewer may separate records that do not belong together. */
const MAX_RECORD_TYPES = 3;
const MAX_EXCLUDABLE_VALUES = 8;
const FAILED_VALUE =
  /\b(cancell?ed|void|voided|failed|declined|rejected|refunded|reversed|draft|deleted|duplicate|abandoned|uncollectible|fraud|spam|no show|denied|withdrawn|expired|rescheduled|aborted|bounced|superseded)\b/;
const SUCCESSFUL_VALUE = /^(paid|complete|completed|succeeded|success|successful|settled|captured|posted|active)$/;
/** States that some teams count along with a successful one. */
const BORDERLINE_VALUE = /\b(past due|overdue|trial|trialing|paused|partial|partially|shipped|delivered|fulfilled)\b/;
/** A comment that lists a column's values, such as "paid, open or void". */
const VALUE_LIST = /(?:^|: )((?:\w+, )+\w+,? or \w+|(?:\w+, ){2,}\w+|\w+ or \w+)\.?$/;

/** The values that the schema lists are known even if the column is private. */
function listDeclaredValues({ choices, description }: ColumnDefinition): string[] {
  if (choices) return choices.filter((choice) => typeof choice === "string");
  return VALUE_LIST.exec(description ?? "")?.[1]?.split(/,? or |, /) ?? [];
}

export function listKnownColumnValues(column: ColumnDefinition): string[] {
  if (column.storedAs !== "text" || (column.holds !== "category" && column.holds !== "text")) return [];
  return column.stored?.length ? column.stored : listDeclaredValues(column);
}

function listCategoryValues(column: ColumnDefinition, pattern?: RegExp): string[] {
  const values = column.holds === "category" ? listKnownColumnValues(column) : [];
  return pattern ? values.filter((value) => pattern.test(toNamePhrase(value))) : values;
}

/** Values that mean failure make a column a status, whatever its name. */
export function listFailureStatusValues(column: ColumnDefinition): string[] {
  return DIMENSION_NAME.test(toNamePhrase(column.name)) ? [] : listCategoryValues(column, FAILED_VALUE);
}

function isStatusColumn(column: ColumnDefinition): boolean {
  return STATUS_NAME.test(toNamePhrase(column.name)) || listFailureStatusValues(column).length > 0;
}

/** No list has every business's word for the rows that it does not count, but those rows are few. */
function listRareValues(column: ColumnDefinition): string[] {
  const isCategory = listCategoryValues(column).length > 0 && !DIMENSION_NAME.test(toNamePhrase(column.name));
  return isCategory ? (column.rareValues ?? []).map(String) : [];
}

function createValueSetOption(
  { syntax, reference }: ColumnContext,
  valueSet: ValueSet,
  kind: string,
  odds: number,
): FilterOption[] {
  return valueSet.values.length > 0
    ? [{ value: formatValueSetCondition(syntax, reference, valueSet), kind, odds }]
    : [];
}

function createExclusion(context: ColumnContext, values: string[], kind: string, odds: number): FilterOption[] {
  return createValueSetOption(context, { values, isExcluded: true }, kind, odds);
}

function createInclusion(context: ColumnContext, value: string, kind: string, odds: number): FilterOption[] {
  return createValueSetOption(context, { values: [value], isExcluded: false }, kind, odds);
}

/** For a category that the query does not filter. `isNearestStatus` is false if a nearer table has a status. */
export function* listCategoryFilters(context: ColumnContext, isNearestStatus: boolean): Generator<FilterOption> {
  const { table, column, request } = context;
  const staffValues = OUTSIDER_NAME.test(toNamePhrase(table.name)) ? listCategoryValues(column, STAFF_VALUE) : [];
  const testValues = [...listCategoryValues(column, TEST_VALUE), ...staffValues];
  yield* createExclusion(context, testValues, "skip-test-rows", ODDS.likely);
  yield* createExclusion(context, listCategoryValues(column, NON_BUSINESS_VALUE), "counted-types", ODDS.plausible);
  const failedValues = listFailureStatusValues(column);
  if (failedValues.length === 0) {
    const rareValues = listRareValues(column).filter((value) => !request.findValue(value));
    for (const value of rareValues) yield* createExclusion(context, [value], "skip-rare", ODDS.rare);
    yield* createExclusion(context, rareValues, "skip-rare", ODDS.possible);
  } else if (isNearestStatus) {
    yield* createExclusion(context, failedValues, "counted-statuses", ODDS.likely);
    for (const value of failedValues) yield* createExclusion(context, [value], "counted-statuses", ODDS.possible);
    const successfulValues = listCategoryValues(column, SUCCESSFUL_VALUE);
    const commonestValues = column.rareValues ? (column.stored?.slice(0, 1) ?? []) : [];
    for (const value of unique([...successfulValues, ...commonestValues]))
      if (!failedValues.includes(value)) yield* createInclusion(context, value, "counted-statuses", ODDS.plausible);
  }
}

/** For a status that the query compares with `testedValues` but does not filter: leaves out the other failures. */
export function listRateBaseFilters(context: ColumnContext, testedValues: unknown[]): FilterOption[] {
  const values = listFailureStatusValues(context.column).filter((value) => !testedValues.includes(value));
  return createExclusion(context, values, "counted-statuses", ODDS.plausible);
}

/** For a status or type that is stored as a number: keeps the commonest, or drops a rare one. */
export function* listCodeFilters({ column, reference }: ColumnContext): Generator<FilterOption> {
  if (!isCodedCategory(column) || !column.copied) return;
  // SQLite also stores text in such a column.
  const rareValues = column.rareValues?.filter((value) => typeof value === "number") ?? [];
  if (rareValues.length === 0) return;
  const commonValues = column.values
    .filter((value) => typeof value === "number" && !rareValues.includes(value))
    .slice(0, 1);
  for (const value of commonValues) yield { value: `${reference} = ${value}`, kind: "skip-rare", odds: ODDS.plausible };
  for (const value of rareValues) yield { value: `${reference} <> ${value}`, kind: "skip-rare", odds: ODDS.rare };
}

function isRecordTypeColumn({ holds, name, stored = [] }: ColumnDefinition): boolean {
  return (
    holds === "category" && stored.length > 1 && stored.length <= MAX_RECORD_TYPES && TYPE_NAME.test(toNamePhrase(name))
  );
}

/** For a table that mixes a few types of record, such as owners and deputies: keeps the commonest, or drops another. */
export function* listRecordTypeFilters(context: ColumnContext): Generator<FilterOption> {
  const { table, column } = context;
  if (!isRecordTypeColumn(column)) return;
  const [commonestValue = "", ...otherValues] = column.stored ?? [];
  const odds = ODDS.recordType / table.columns.filter(isRecordTypeColumn).length;
  yield* createInclusion(context, commonestValue, "counted-types", odds);
  for (const value of otherValues.length > 1 ? otherValues : [])
    yield* createExclusion(context, [value], "counted-types", odds / otherValues.length);
}

/** For a category that the query reads, so that a card has shown it: "None of these" may object to any of its values. */
export function listShownCategoryFilters(context: ColumnContext): FilterOption[] {
  const values = listCategoryValues(context.column);
  return values.length > MAX_EXCLUDABLE_VALUES
    ? []
    : values.flatMap((value) => createExclusion(context, [value], "counted-types", ODDS.remote));
}

/** For a category that the query filters by `valueSet`: one value more, or one less. */
export function* listValueSetChanges(context: ColumnContext, valueSet: ValueSet): Generator<FilterOption> {
  const { column, request } = context;
  const { isExcluded } = valueSet;
  const isStatus = isStatusColumn(column);
  // A request that names the values to keep has settled the others.
  const isOpen = isExcluded || (isStatus && !valueSet.values.some((value) => request.findValue(value)));
  if (!isStatus && !isOpen) return;
  const failedValues = listFailureStatusValues(column);
  const rareValues = listRareValues(column);
  for (const value of isStatus ? listCategoryValues(column) : rareValues) {
    const isListed = valueSet.values.includes(value);
    const values = isListed ? valueSet.values.filter((other) => other !== value) : [...valueSet.values, value];
    const wouldCount = isListed === isExcluded;
    const mention = request.findValue(value);
    const isPlausible = mention
      ? wouldCount === (mention !== "excluded")
      : !isListed && (isExcluded ? failedValues.includes(value) : BORDERLINE_VALUE.test(toNamePhrase(value)));
    const isDoubtful =
      isOpen && !mention && !isListed && (isExcluded ? rareValues.includes(value) : !failedValues.includes(value));
    const changed = { values, isExcluded };
    yield* createValueSetOption(context, changed, "counted-statuses", isPlausible ? ODDS.plausible : ODDS.possible);
    if (isDoubtful && column.rareValues) yield* createValueSetOption(context, changed, "skip-rare", ODDS.rare);
  }
}
