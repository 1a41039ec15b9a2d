import { LRUCache } from "lru-cache";
import { getAt, unique } from "../../../../collections.js";
import type { Cell } from "../../../scene.js";
import type { ColumnPredicate } from "../../analysis/facts.js";
import type { CompiledProgram } from "../../execution/program-cache.js";
import type { ColumnLayout, SchemaLayout } from "../../execution/schema-layout.js";
import { getAdjacentStorableValues, toStorableCells } from "../../solver/cell-values.js";
import { solveCellForTermResult } from "../../solver/constraint-solver.js";
import {
  asApplicationTerm,
  type CellTerm,
  createApplicationTerm,
  evaluateTerm,
  getRowVariable,
  type Term,
} from "../../solver/terms.js";
import { cellToSolverValue, isTrue } from "../../solver/values.js";
import type { QueryModel } from "../coverage/query-model.js";
import { buildArrayOrJsonValues } from "./container-values.js";

/** Column values that satisfy a condition on one column, and values at or just beyond its boundary. */
export interface PredicateValues {
  columnLayout: ColumnLayout;
  passingValues: Cell[];
  boundaryValues: Cell[];
}

/** Keyed so that the same condition has the same key in every program. */
export type PredicateValuesByKey = Map<string, PredicateValues>;

const MAX_STORED_MATCHES = 2;
const MAX_CACHED_PREDICATES = 32;

const solvedPredicates = new WeakMap<CellTerm, LRUCache<string, PredicateValues>>();
const cache = new WeakMap<QueryModel, PredicateValuesByKey>();

/** Returns the values that random rows need to pass, or just fail, each condition of `program` on one column. */
export function getPredicateValues(
  program: CompiledProgram,
  model: QueryModel,
  layout: SchemaLayout,
): PredicateValuesByKey {
  return cache.getOrInsertComputed(model, () => {
    const valuesByKey: PredicateValuesByKey = new Map();
    const visitCondition = (term: Term, isNegated: boolean): void => {
      const connective = asApplicationTerm(term, "and", "or", "not");
      for (const operand of connective?.operands ?? [])
        visitCondition(operand, isNegated !== (connective?.name === "not"));
      if (!connective && term.cells.length === 1)
        valuesByKey.set(`${isNegated} ${term.key}`, getSolvedPredicate(term, isNegated));
    };
    for (const condition of [...model.filters, ...model.branches]) visitCondition(condition, false);
    const solvedColumns = new Set(valuesByKey.values().map(({ columnLayout }) => columnLayout));
    for (const [key, predicate] of program.predicates) {
      const columnLayout = layout.getColumn(predicate.column);
      const values = guessPredicateValues(predicate, columnLayout, solvedColumns.has(columnLayout));
      if (values) valuesByKey.set(key, values);
    }
    return valuesByKey;
  });
}

/** Variants repeat most conditions of their parent, so each is solved once. */
function getSolvedPredicate(term: Term, isNegated: boolean): PredicateValues {
  const solvedByKey = solvedPredicates.getOrInsertComputed(
    getAt(term.cells, 0),
    () => new LRUCache({ max: MAX_CACHED_PREDICATES }),
  );
  const key = `${isNegated} ${term.key}`;
  const values = solvedByKey.get(key) ?? solvePredicate(term, isNegated);
  solvedByKey.set(key, values);
  return values;
}

/** `term` reads one cell. */
function solvePredicate(term: Term, isNegated: boolean): PredicateValues {
  const cell = getAt(term.cells, 0);
  const { columnLayout } = cell;
  const { values, stored = values, holds } = columnLayout.column;
  const passes = (value: Cell): boolean =>
    isTrue(evaluateTerm(term, new Map([[cell, cellToSolverValue(value)]]))) !== isNegated;
  const bounds = [...solveCellForTermResult(term, 1, cell, new Map([[cell, cellToSolverValue(getAt(values, 0))]]))];
  const exactCells = toStorableCells(bounds, columnLayout);
  const isEquality = !!asApplicationTerm(term, "=", "<>", "is");
  // `= 2014` may be confused with `>= 2014`, so numbers and dates get adjacent values. Keys and flags are not.
  const hasAdjacentValues = !isEquality || holds === "number" || holds === "date";
  const cells = unique([
    ...((holds === "text" || holds === "category") && !isNegated && !asApplicationTerm(term, "<>")
      ? stored.filter(passes).slice(0, MAX_STORED_MATCHES)
      : []),
    ...exactCells,
    ...(hasAdjacentValues ? bounds.flatMap((bound) => getAdjacentStorableValues(bound, columnLayout).round) : []),
    ...(holds === "flag" ? values : []),
  ]);
  const isOrdering = !!asApplicationTerm(term, "<", "<=", ">", ">=");
  return {
    columnLayout,
    passingValues: cells.filter(passes),
    boundaryValues: [...cells.filter((value) => !passes(value)), ...(isOrdering ? exactCells : [])],
  };
}

/** For what the solver does not model: arrays, sums of several rows, and unknown functions, which it ignores. */
function guessPredicateValues(
  predicate: ColumnPredicate,
  columnLayout: ColumnLayout,
  isSolved: boolean,
): PredicateValues | undefined {
  const { operator, value, transforms } = predicate;
  const containers = buildArrayOrJsonValues(value, predicate, columnLayout.column);
  if (containers && (!isSolved || columnLayout.column.array || transforms.at(-1)?.name !== "json-scalar"))
    return { columnLayout, passingValues: toStorableCells(containers, columnLayout), boundaryValues: [] };
  if (typeof value === "number" && transforms.some(({ name }) => name === "sum")) {
    // A sum must also be reached by rows that each fall short of it, or `max` would give the same result.
    const addends = toStorableCells([Math.ceil(value / 2), Math.ceil(value * 0.6)], columnLayout);
    return { columnLayout, passingValues: addends, boundaryValues: addends };
  }
  // A number that is computed from a date is no value for that date.
  const { holds, storedAs } = columnLayout.column;
  if (typeof value === "number" && transforms.length > 0 && holds === "date" && storedAs === "text") return undefined;
  const cell: CellTerm = getAt(getRowVariable(columnLayout.tableLayout, 0).cells, columnLayout.index);
  const term =
    operator === "glob"
      ? createApplicationTerm("like", cell, String(value).replaceAll("*", "%"))
      : createApplicationTerm(operator, cell, value);
  return isSolved ? undefined : getSolvedPredicate(term, false);
}
