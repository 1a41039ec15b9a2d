// Filters that no candidate need have raised: those that a team takes for granted, and those that the request names.

import { unique } from "../../../../collections.js";
import { STORED_SPELLING_KIND } from "../../../domain.js";
import type { BaseColumn } from "../../analysis/facts.js";
import type { ResolvedForeignKey } from "../../analysis/schema-index.js";
import { getColumnId, type TableDefinition } from "../../catalog/definition.js";
import { isCodedCategory } from "../../profiling/column-profile.js";
import { toNamePhrase } from "../../profiling/name-heuristics.js";
import type { Decision } from "../decision.js";
import type { EditableQuery } from "../editable-query.js";
import { buildScanFilterEdits } from "../kinds/filters.js";
import { formatValueSetCondition, parseValueSetCondition } from "../kinds/value-conditions.js";
import { findForeignKeyPaths, isMandatoryForeignKey } from "../lookup-joins.js";
import { formatPortableColumn, PortableSql } from "../portable-sql.js";
import { type Alternative, createDecisionAlternative } from "./alternative.js";
import {
  listCategoryFilters,
  listCodeFilters,
  listFailureStatusValues,
  listKnownColumnValues,
  listRateBaseFilters,
  listRecordTypeFilters,
  listShownCategoryFilters,
  listValueSetChanges,
} from "./category-filters.js";
import { type ColumnContext, type FilterOption, FILTER_ODDS as ODDS } from "./filter-option.js";
import type { Mention, RequestWords } from "./request-words.js";
import {
  getUsualStateValue,
  listNamedStateFilters,
  listPointInTimeFilters,
  listStateFilters,
} from "./state-filters.js";

const NEGATIVE_PLACEHOLDERS = [-1, -9, -99, -999, -9999];
const POSITIVE_MEASURE_NAME = /\b(weight|height|width|length|age|rating|salary|duration)\b/;
/** By the number of foreign keys between the table and one that the query reads. */
const DISTANCE_FACTORS = [1, 0.75, 0.6];
export const MIN_NAMED_VALUE_LENGTH = 3;

/** Returns the tables that the query reads, and their parents, each with its distance in foreign keys. */
function findQueriedAndParentTables({ editors, analysis }: EditableQuery): Map<TableDefinition, number> {
  const distances = new Map<TableDefinition, number>();
  // A query that compares a foreign key with a constant has chosen its parent row.
  const isOpen = (key: ResolvedForeignKey): boolean =>
    isMandatoryForeignKey(key) &&
    !analysis.facts.predicates.some(
      ({ column }) => column.table === key.child.name && column.column === key.columnPairs[0]?.[0],
    );
  for (const table of unique(editors.flatMap(({ ranges }) => ranges.flatMap((range) => range.table ?? [])))) {
    for (const [parent, path] of findForeignKeyPaths(analysis.schema, table))
      if (path.every(isOpen)) distances.set(parent, Math.min(path.length, distances.get(parent) ?? path.length));
  }
  return distances;
}

/** For a table in which some stored rows have no name, as placeholders and records of another type do. */
function* listUnnamedRowFilters({ column, reference }: ColumnContext): Generator<FilterOption> {
  if (column.label && column.hasNulls && column.stored)
    yield { value: `${reference} IS NOT NULL`, kind: "skip-unnamed", odds: ODDS.unnamed };
}

/** For an averaged column whose shared values include a placeholder: one negative number, or 0 for a weight or the like. */
function* listPlaceholderFilters({ table, column, reference }: ColumnContext): Generator<FilterOption> {
  const columnIndex = table.columns.indexOf(column);
  const values = [...(column.copied ? column.values : []), ...table.rows.map((row) => row[columnIndex])];
  const negativeValues = unique(values.filter((value) => typeof value === "number" && value < 0));
  if (negativeValues.length === 1 && NEGATIVE_PLACEHOLDERS.includes(Number(negativeValues[0])))
    yield { value: `${reference} >= 0`, kind: "skip-zeros", odds: ODDS.plausible };
  if (values.includes(0) && POSITIVE_MEASURE_NAME.test(toNamePhrase(column.name)))
    yield { value: `${reference} > 0`, kind: "skip-zeros", odds: ODDS.plausible };
}

/** For the values of an unfiltered column that the request names. */
function* listNamedValueFilters(
  { column, reference, request, syntax }: ColumnContext,
  isAccountedFor: (value: string) => boolean,
): Generator<FilterOption> {
  const isNamed = (value: string): boolean =>
    value.length >= MIN_NAMED_VALUE_LENGTH &&
    // Ordinary words occur among free text, so only a category's values may differ in case from the request.
    (column.holds === "category" || (request.text.includes(value) && value !== value.toLowerCase())) &&
    !isAccountedFor(value);
  const valuesByMention = Map.groupBy(listKnownColumnValues(column).filter(isNamed), (value) =>
    request.findValue(value),
  );
  for (const mention of ["required", "excluded"] satisfies Mention[]) {
    const values = valuesByMention.get(mention);
    const value = values && formatValueSetCondition(syntax, reference, { values, isExcluded: mention === "excluded" });
    if (value) yield { value, kind: "named-filter", odds: ODDS.plausible };
  }
}

/** For a column that the query filters by `condition`. */
function* listFilterChanges(context: ColumnContext, condition: string, query: EditableQuery): Generator<FilterOption> {
  const { column, request } = context;
  const valueSet = parseValueSetCondition(query.analysis.syntax.parseExpression(condition));
  if (valueSet) yield* listValueSetChanges(context, valueSet);
  // The query may have a code, such as 'NO', where the column and the request have the name.
  if (valueSet?.values.every((value) => !column.stored?.includes(value) && !request.findValue(value)))
    yield* listNamedValueFilters(context, () => false);
  const mentions = valueSet?.isExcluded
    ? valueSet.values.map((value) => request.findValue(value))
    : getUsualStateValue(column) === undefined
      ? []
      : [request.findName(column.name)];
  if (mentions.includes("included")) yield { value: null, kind: "named-filter", odds: ODDS.named };
}

export function findFilterAlternatives(
  query: EditableQuery,
  decisions: Decision[],
  request: RequestWords,
): Alternative[] {
  const { facts, syntax, schema } = query.analysis;
  const isReferenced = (table: TableDefinition): boolean => schema.foreignKeys.some(({ parent }) => parent === table);
  const toColumnIds = (columns: BaseColumn[]): Set<string> =>
    new Set(columns.map(({ table, column }) => `${table}.${column}`));
  const readColumns = toColumnIds(facts.columns);
  const testedColumns = toColumnIds(facts.predicates.map(({ column }) => column));
  const groupedColumns = toColumnIds(facts.groupedColumns);
  const averagedColumns = toColumnIds(facts.operations.includes("avg") ? facts.aggregatedColumns : []);
  const names = [...facts.constants, ...facts.tables, ...facts.columns.map(({ column }) => column)];
  const phrases = names.map((name) => ` ${toNamePhrase(`${name}`)} `);
  const isAccountedFor = (value: string): boolean =>
    phrases.some((phrase) => phrase.includes(` ${toNamePhrase(value)} `));
  const nearbyTables = [...findQueriedAndParentTables(query)];
  const readTables = nearbyTables.flatMap(([table, distance]) => (distance === 0 ? table : []));
  const subjectTables = readTables.filter(
    (table) =>
      !schema.foreignKeys.some(
        ({ child, parent }) => parent === table && child !== table && readTables.includes(child),
      ),
  );
  // An invoice's own status says whether it counts. An order line has none, so its order's does.
  const statusDistance = Math.min(
    ...nearbyTables.flatMap(([{ columns }, distance]) =>
      columns.some((column) => listFailureStatusValues(column).length > 0) ? distance : [],
    ),
  );
  return nearbyTables.flatMap(([table, distance]) =>
    table.columns.flatMap((column) => {
      const subject = getColumnId(table, column);
      const reference = formatPortableColumn(syntax, table, column.name);
      const context = { syntax, table, column, request, reference, isSubject: subjectTables.includes(table) };
      const condition = decisions.find((decision) => decision.kind === "filter" && decision.subject === subject)?.value;
      const options = condition ? [...listFilterChanges(context, condition, query)] : [];
      if (distance === 0) options.push(...listPointInTimeFilters(context, facts.predicates));
      if (!condition && distance === 0 && isReferenced(table)) options.push(...listUnnamedRowFilters(context));
      if (!condition && averagedColumns.has(subject)) options.push(...listPlaceholderFilters(context));
      if (!condition && readColumns.has(subject)) options.push(...listShownCategoryFilters(context));
      // A rate, such as that of cancellations, tests a status and may still leave some statuses out of its denominator.
      if (!condition && testedColumns.has(subject) && !groupedColumns.has(subject))
        options.push(...listRateBaseFilters(context, facts.constants));
      if (!condition && !readColumns.has(subject))
        options.push(
          ...listNamedStateFilters(context),
          ...listStateFilters(context),
          ...listCodeFilters(context),
          ...listCategoryFilters(context, distance === statusDistance),
          ...(distance === 0 ? listRecordTypeFilters(context) : []),
          ...listNamedValueFilters(context, isAccountedFor),
        );
      const mayHoldStoredValue = listKnownColumnValues(column) === column.stored || isCodedCategory(column);
      return options.map(({ value, kind, odds }) =>
        createDecisionAlternative(
          [{ kind: "filter", subject, value }],
          mayHoldStoredValue ? [kind, STORED_SPELLING_KIND] : [kind],
          odds * (DISTANCE_FACTORS[distance] ?? 0),
        ),
      );
    }),
  );
}

/** Repeats a filter that drops exceptional rows in the other scans of its table, such as a total's or a self-join's. */
export function findRepeatedFilterAlternatives(query: EditableQuery, decisions: Decision[]): Alternative[] {
  const { analysis, editors } = query;
  const scannedTables = editors.flatMap(({ ranges }) => ranges.flatMap(({ table }) => table ?? []));
  return decisions.flatMap(({ kind, subject, value }) => {
    const table = scannedTables.find(
      (other, index) => scannedTables.indexOf(other) < index && subject.startsWith(`${other.name}.`),
    );
    const column = table?.columns.find((other) => getColumnId(table, other) === subject);
    if (kind !== "filter" || !table || !column || value === null) return [];
    const isExclusion =
      getUsualStateValue(column) !== undefined ||
      listFailureStatusValues(column).length > 0 ||
      parseValueSetCondition(analysis.syntax.parseExpression(value))?.isExcluded;
    const condition = new PortableSql(analysis, value);
    const apply = (edited: EditableQuery): EditableQuery | undefined =>
      edited.edit(buildScanFilterEdits(edited, table, subject, condition));
    const alternative = createDecisionAlternative([{ kind, subject, value }], ["repeated-filter"], ODDS.plausible);
    return isExclusion ? { ...alternative, key: `repeated ${subject}`, apply } : [];
  });
}
