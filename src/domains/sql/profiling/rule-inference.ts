import { getAt, maxBy, sumBy } from "../../../collections.js";
import { getCurrentYear } from "../../../today.js";
import type { Cell } from "../../scene.js";
import { type DataRule, isDeclaredUnique } from "../catalog/definition.js";
import { parseDate } from "../types/date-formats.js";
import { type DraftColumn, type DraftTable, getDistinctTexts, getNonEmptyPairs } from "./draft-table.js";
import { BIRTH_NAME_PATTERN, getEntityName, toNamePhrase } from "./name-heuristics.js";
import { inferRangeRules, inferSumRule } from "./rules/number-rules.js";
import { inferColumnOrderRules, inferPastDateRules } from "./rules/order-rules.js";
import { inferStatusRules } from "./rules/status-rules.js";

/** A smaller sample is not evidence for a rule. */
const MIN_ROWS = 5;
/** In a smaller sample all values can be distinct by chance, such as the towns of a few people. */
const MIN_ROWS_FOR_UNIQUE = 30;
/** A dependency between two columns is accepted only if its probability under chance is at most this. */
const MAX_CHANCE_PROBABILITY = 1e-6;
/** The number of column pairs grows quadratically, so only the first columns of a wide table are compared. */
const MAX_COMPARED_COLUMNS = 40;

/** Infers the undeclared single-table rules that the sample of `table` satisfies. */
export function inferTableRules(table: DraftTable, foreignKeyColumns: Set<string>): DataRule[] {
  const columns = table.columns.filter((column) => !column.generated);
  const compared = columns.filter((column) => column.holds !== "opaque").slice(0, MAX_COMPARED_COLUMNS);
  const toColumnRules = (columns: DraftColumn[], kind: "unique" | "filled"): DataRule[] =>
    columns.map(({ name }) => ({ kind, column: name }));
  return [
    ...toColumnRules(
      columns.filter(
        (column) =>
          !isDeclaredUnique(table, column.name) &&
          isInferredUnique(column, getEntityName(table.name), foreignKeyColumns),
      ),
      "unique",
    ),
    ...toColumnRules(
      columns.filter((column) => isInferredNotNull(table, column)),
      "filled",
    ),
    ...inferFunctionalDependencies(compared),
    ...inferColumnOrderRules(compared),
    ...inferPastDateRules(columns),
    ...inferRangeRules(columns),
    ...inferSumRule(compared),
    ...inferStatusRules(compared, foreignKeyColumns),
    ...inferAgeRule(compared),
  ];
}

/** Only text and key columns qualify. Numbers and dates are distinct by chance, and ties between them are realistic. */
function isInferredUnique(column: DraftColumn, entityName: string, foreignKeyColumns: Set<string>): boolean {
  if (column.holds !== "text" && column.holds !== "key") return false;
  const nonNullCount = column.cells.filter((cell) => cell !== null).length;
  if (getDistinctTexts(column).size < nonNullCount) return false;
  const phrase = toNamePhrase(column.name);
  const isIdentifierName =
    [entityName, "id", `${entityName} id`].includes(phrase) || /(name|title|e ?mail( address)?)$/.test(phrase);
  return nonNullCount >= MIN_ROWS_FOR_UNIQUE || (isIdentifierName && !foreignKeyColumns.has(column.name));
}

function isInferredNotNull(table: DraftTable, column: DraftColumn): boolean {
  const isDeclaredNotNull = column.notNull || table.primaryKey.includes(column.name);
  return !isDeclaredNotNull && !column.hasNulls && column.cells.length >= MIN_ROWS;
}

/**
 * Among columns that determine each other, the first is the representative: the others get only a rule that points to
 * it.
 */
function inferFunctionalDependencies(columns: DraftColumn[]): DataRule[] {
  const distributions = new Map(columns.map((column) => [column, computeValueDistribution(column)]));
  const dependents = new Map(
    columns.map((a) => [a, columns.filter((b) => a !== b && hasFunctionalDependency(a, b, distributions))]),
  );
  return [...dependents].flatMap(([column, determined]) => {
    const equivalent = determined.find(
      (other) => columns.indexOf(other) < columns.indexOf(column) && dependents.get(other)?.includes(column),
    );
    return (equivalent ? [equivalent] : determined).map(
      ({ name }): DataRule => ({ kind: "determines", column: column.name, dependent: name }),
    );
  });
}

interface ValueDistribution {
  /** Rows that repeat an earlier row's value. */
  duplicateRowCount: number;
  repeatedValueCount: number;
  /** The fraction of rows that have the most frequent value. */
  modeFraction: number;
}

function computeValueDistribution({ cells }: DraftColumn): ValueDistribution {
  const groups = Map.groupBy(cells, (cell) => cell);
  const modeFraction = (maxBy(groups.values(), (group) => group.length)?.length ?? 0) / Math.max(1, cells.length);
  groups.delete(null);
  const duplicateRowCount = sumBy(groups.values(), (group) => group.length - 1);
  return {
    duplicateRowCount,
    repeatedValueCount: sumBy(groups.values(), (group) => Number(group.length > 1)),
    modeFraction,
  };
}

function hasFunctionalDependency(
  column: DraftColumn,
  dependent: DraftColumn,
  distributions: Map<DraftColumn, ValueDistribution>,
): boolean {
  const { duplicateRowCount = 0, repeatedValueCount = 0 } = distributions.get(column) ?? {};
  const { modeFraction = 1 } = distributions.get(dependent) ?? {};
  if (column.holds === "date" || column.fractions || repeatedValueCount < 3 || modeFraction > 0.9) return false;
  if (modeFraction ** duplicateRowCount > MAX_CHANCE_PROBABILITY) return false;
  const seen = new Map<Cell, Cell>();
  return column.cells.every((cell, rowIndex) => {
    if (!seen.has(cell)) seen.set(cell, getAt(dependent.cells, rowIndex));
    return cell === null || seen.get(cell) === dependent.cells[rowIndex];
  });
}

function inferAgeRule(columns: DraftColumn[]): DataRule[] {
  const age = columns.find(({ name, holds }) => holds === "number" && /\bage$/.test(toNamePhrase(name)));
  const birth = columns.find(
    (column) =>
      (column.years || column.dateFormat?.includes("YYYY")) && BIRTH_NAME_PATTERN.test(toNamePhrase(column.name)),
  );
  if (!age || !birth) return [];
  const pairs = getNonEmptyPairs(age, birth);
  const years = computeReferenceYears(pairs, birth.dateFormat);
  const year = years.length > 0 ? getAt(Float64Array.from(years).sort(), years.length >> 1) : getCurrentYear();
  return fitsAgeRule(pairs, year, birth.dateFormat) ? [{ kind: "age", age: age.name, birth: birth.name, year }] : [];
}

/** Whether most `[age, birth]` pairs give the age in `year`. It is off by one if the birthday is later in the year. */
export function fitsAgeRule(pairs: Cell[][], year: number, dateFormat?: string): boolean {
  const years = computeReferenceYears(pairs, dateFormat);
  return years.filter((other) => Math.abs(other - year) <= 1).length >= 0.9 * years.length;
}

function computeReferenceYears(pairs: Cell[][], dateFormat?: string): number[] {
  return pairs.map(([age, birth = null]) => Number(age) + extractYear(birth, dateFormat));
}

function extractYear(cell: Cell, dateFormat?: string): number {
  return dateFormat ? (parseDate(String(cell), dateFormat)?.getUTCFullYear() ?? Number.NaN) : Number(cell);
}
