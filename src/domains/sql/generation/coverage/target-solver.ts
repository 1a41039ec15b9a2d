import { getAt, sumBy, unique } from "../../../../collections.js";
import type { Cell } from "../../../scene.js";
import type { Row } from "../../execution/executor.js";
import { areCellsEqual, type ColumnLayout } from "../../execution/schema-layout.js";
import { type Constraint, ConstraintSolver, REQUIRED, type SolverDomain } from "../../solver/constraint-solver.js";
import { solverValueToCell } from "../../solver/row-solver.js";
import { buildColumnOrderTerm, getJoinedDateOrderRules } from "../../solver/rule-terms.js";
import {
  type Assignment,
  type CellTerm,
  createApplicationTerm,
  evaluateTerm,
  getTermRowVariables,
  type RowVariable,
  type Term,
} from "../../solver/terms.js";
import { cellToSolverValue, compareValues, isTrue, type Value } from "../../solver/values.js";
import type { CellAssignments, DatabaseDraft } from "../database-draft.js";
import type { RowGenerator } from "../row-generator.js";
import { findUnusedValue } from "../row-templates.js";
import { type CoverageTarget, createHardConstraint, isJoinCondition } from "./coverage-targets.js";

/** The existing rows that row variables stand for. A variable that it lacks stands for a new row. */
type RowBindings = Map<RowVariable, Row>;

/** In each attempt, the probability that a variable is bound to an existing row that suits it. */
const REUSE_RATES = [1, 0.5, 0];
const REFERENCE_REUSE_RATE = 0.7;
const MAX_BINDING_STEPS = 40;
/** Beyond this many rows, amounts cannot both be simple and have distinct subset sums. */
const MAX_DISTINCT_SUM_ROWS = 6;

/** Adds the rows of coverage targets to a database, reusing existing rows where they suit. */
export class TargetSolver {
  constructor(private readonly generator: RowGenerator) {}

  /** Returns a copy of `base` in which `target` is covered by at least one new row, or undefined if none is found. */
  addTarget(base: DatabaseDraft, target: CoverageTarget): DatabaseDraft | undefined {
    const { hints, options } = this.generator;
    return hints.coverage.trySolve(target, options.relaxation, () => this.#solveTarget(base, target));
  }

  #solveTarget(base: DatabaseDraft, target: CoverageTarget): DatabaseDraft | undefined {
    const context = this.generator.hints.coverage.getContext(target);
    let reference: RowBindings | undefined;
    const getReference = (): RowBindings => (reference ??= this.#findOutputRows(base, target));
    const targetConstraints = target.buildConstraints(
      (term, descending) =>
        (descending === undefined ? undefined : findFirstSortedTermValue(base, term, descending)) ??
        evaluateTerm(term, rowBindingsToAssignment(term.cells, getReference())),
    );
    const constraints = [
      ...context.constraints,
      ...targetConstraints.filter(
        ({ term }) => term.cells.length > 0 && term.cells.every(({ row }) => context.rows.includes(row)),
      ),
    ];
    const rows = this.#sortParentsFirst(context.rows);
    for (const reuseRate of rows.length > 0 ? REUSE_RATES : []) {
      const newRows = target.newRows ?? [this.generator.random.pick(findUnreferencedRowVariables(rows))];
      const bindings: RowBindings = new Map();
      for (const [index, row] of rows.entries()) {
        const isNew = newRows.includes(row) || referencesNewRow(row, rows.slice(0, index), bindings, constraints);
        if (isNew || !this.generator.random.nextBoolean(reuseRate)) continue;
        const [existingRow] = this.#listSuitableRows(base, row, bindings, constraints, reference?.get(row));
        if (existingRow) bindings.set(row, existingRow);
      }
      const draft = this.#solveRows(
        base.copy(),
        rows.filter((row) => !bindings.has(row)),
        bindings,
        constraints,
      );
      if (draft) return draft;
      if (bindings.size === 0) break;
    }
    return undefined;
  }

  /** Returns existing rows that together reach the output of the target's program. Empty if there are none. */
  #findOutputRows(draft: DatabaseDraft, { model }: CoverageTarget): RowBindings {
    const { coverage } = this.generator.hints;
    const context = coverage.getOutputContext(model);
    const rows = this.#sortParentsFirst(context.rows);
    const bindings: RowBindings = new Map();
    let stepCount = 0;
    const bindFrom = (index: number): boolean => {
      const row = rows[index];
      if (!row) return true;
      for (const existingRow of this.#listSuitableRows(draft, row, bindings, context.constraints)) {
        if (++stepCount > MAX_BINDING_STEPS) break;
        bindings.set(row, existingRow);
        if (bindFrom(index + 1)) return true;
      }
      bindings.delete(row);
      return false;
    };
    bindFrom(0);
    return bindings;
  }

  /** Lists the existing rows that satisfy the required constraints on `row`, those that satisfy most others first. */
  #listSuitableRows(
    draft: DatabaseDraft,
    row: RowVariable,
    bindings: RowBindings,
    constraints: Constraint[],
    preferredRow?: Row,
  ): Row[] {
    const { random } = this.generator;
    const existingRows = draft.getRows(row.table);
    if (existingRows.length === 0) return [];
    const decidable = constraints.filter(
      ({ term: { cells } }) =>
        cells.some((cell) => cell.row === row) && cells.every((cell) => cell.row === row || bindings.has(cell.row)),
    );
    const cells = decidable.flatMap(({ term }) => term.cells);
    const trialBindings = new Map(bindings);
    return existingRows
      .map((existingRow) => {
        const assignment = rowBindingsToAssignment(cells, trialBindings.set(row, existingRow));
        const cost = sumBy(decidable, ({ term, weight }) => (isTrue(evaluateTerm(term, assignment)) ? 0 : weight));
        const isPreferred = existingRow === preferredRow && random.nextBoolean(REFERENCE_REUSE_RATE);
        return { existingRow, cost: cost + (isPreferred ? 0 : 0.01 * random.nextFloat()) };
      })
      .filter(({ cost }) => cost < REQUIRED)
      .sort((a, b) => a.cost - b.cost)
      .map(({ existingRow }) => existingRow);
  }

  /** Solves for the cells of `newRows`, and inserts them into `draft`. */
  #solveRows(
    draft: DatabaseDraft,
    newRows: RowVariable[],
    bindings: RowBindings,
    queryConstraints: Constraint[],
  ): DatabaseDraft | undefined {
    const { generator } = this;
    const { hints, options, random } = generator;
    const constraints = queryConstraints.filter(({ term }) => term.cells.some(({ row }) => !bindings.has(row)));
    const cells = unique([
      ...constraints.flatMap(({ term }) => term.cells),
      ...newRows.flatMap((row) => row.cells.filter(({ columnLayout }) => this.#isAmount(columnLayout))),
    ]);
    constraints.push(...constraints.flatMap((constraint) => equateSameRowCells(constraint, cells)));
    for (const row of newRows) {
      const { checks, rules } = hints.tableConstraints.getConditions(row);
      // One that also reads other cells is satisfied when the rest of the row is filled.
      for (const term of options.relaxation === "any" ? checks : [...checks, ...rules])
        if (term.cells.every((cell) => cells.includes(cell))) constraints.push(createHardConstraint(term));
    }
    if (options.relaxation !== "any")
      constraints.push(...constraints.flatMap((constraint) => buildJoinedDateConstraints(constraint, cells)));
    const assignment = rowBindingsToAssignment(cells, bindings);
    for (const cell of cells)
      if (!bindings.has(cell.row))
        assignment.set(cell, cellToSolverValue(this.#pickInitialValue(draft, cell, assignment)));
    const domain: SolverDomain = {
      includesAtypical: options.relaxation === "any",
      isMutable: ({ row }) => !bindings.has(row),
      isAllowed: ({ columnLayout }, value) => this.#isAllowed(draft, columnLayout, value),
    };
    if (!new ConstraintSolver(constraints, assignment, domain, random).solve()) return undefined;
    const original = draft.copy();
    for (const row of newRows) {
      const solvedCells: CellAssignments = new Map();
      for (const cell of cells.filter((other) => other.row === row)) {
        const value = solverValueToCell(assignment.get(cell) ?? null, cell.columnLayout);
        solvedCells.set(cell.columnLayout, hints.getPreferredSpelling(cell.columnLayout, value));
      }
      // Two variables with one key are one row.
      const rowIndex = findRowWithKey(draft, row, solvedCells);
      if (rowIndex >= original.getRows(row.table).length) draft.updateRow(row.table, rowIndex, solvedCells);
      else if (!generator.addRow(draft, row.table, solvedCells)) return undefined;
    }
    return draft.isInvalid ? undefined : draft;
  }

  #pickInitialValue(draft: DatabaseDraft, { columnLayout }: CellTerm, assignment: Assignment): Cell {
    const { isKey, unique: isUnique, foreignKey, index, tableLayout, column } = columnLayout;
    const rows = [...draft.getRows(tableLayout)];
    for (const [cell, value] of assignment)
      if (cell.columnLayout === columnLayout) rows.push(Object.assign([], { [index]: value }));
    if (isKey || isUnique) return findUnusedValue(columnLayout, rows) ?? getAt(column.values, 0);
    if (foreignKey) return this.generator.random.pick(rows)?.[index] ?? getAt(column.values, 0);
    const amount = this.#isAmount(columnLayout) ? findDistinctSumValue(columnLayout, rows) : undefined;
    return amount ?? this.generator.pickSimpleValue(columnLayout);
  }

  #isAllowed(draft: DatabaseDraft, columnLayout: ColumnLayout, value: Value): boolean {
    const { generator } = this;
    const usage = generator.hints.usages.get(columnLayout);
    if (value === null) return !!usage && generator.mayBeNull(usage);
    if (usage?.convertibleValues && columnLayout.column.values.includes(value as Cell)) return false;
    return (
      generator.mayHaveDuplicates(columnLayout) ||
      !draft.getRows(columnLayout.tableLayout).some((row) => row[columnLayout.index] === value)
    );
  }

  #isAmount(columnLayout: ColumnLayout): boolean {
    const { column, isKey, foreignKey } = columnLayout;
    const isAggregated = !!this.generator.hints.usages.get(columnLayout)?.isAggregated;
    return isAggregated && column.holds === "number" && !column.generated && !isKey && !foreignKey;
  }

  #sortParentsFirst(rows: RowVariable[]): RowVariable[] {
    const { tables } = this.generator.hints;
    return rows.toSorted((a, b) => tables.indexOf(a.table) - tables.indexOf(b.table));
  }
}

/** Returns the values of those of `cells` whose rows are bound. */
function rowBindingsToAssignment(cells: readonly CellTerm[], bindings: RowBindings): Assignment {
  const assignment: Assignment = new Map();
  for (const cell of cells) {
    const row = bindings.get(cell.row);
    if (row) assignment.set(cell, cellToSolverValue(getAt(row, cell.columnLayout.index)));
  }
  return assignment;
}

/** Returns the value of `term` that sorts first among existing rows. Undefined unless `term` reads one row. */
function findFirstSortedTermValue(draft: DatabaseDraft, term: Term, descending: boolean): Value | undefined {
  const [variable, ...otherVariables] = getTermRowVariables(term);
  if (!variable || otherVariables.length > 0) return undefined;
  return draft
    .getRows(variable.table)
    .flatMap((row) => evaluateTerm(term, rowBindingsToAssignment(term.cells, new Map([[variable, row]]))) ?? [])
    .sort(compareValues)
    .at(descending ? -1 : 0);
}

/** Returns those of `rows` whose tables no other's table references, or all of them if the references form a cycle. */
function findUnreferencedRowVariables(rows: RowVariable[]): RowVariable[] {
  const leaves = rows.filter(({ table }) =>
    table.incomingForeignKeys.every(({ child }) => child === table || rows.every((other) => other.table !== child)),
  );
  return leaves.length > 0 ? leaves : rows;
}

/** Whether `row` is joined to the key of a new row among `earlierRows`. No existing row can be. */
function referencesNewRow(
  row: RowVariable,
  earlierRows: RowVariable[],
  bindings: RowBindings,
  constraints: Constraint[],
): boolean {
  const isNewKey = ({ row: other, columnLayout }: CellTerm): boolean =>
    earlierRows.includes(other) && !bindings.has(other) && (columnLayout.isKey || columnLayout.unique);
  return constraints.some(
    ({ term, weight }) =>
      weight >= REQUIRED &&
      term.cells.some((cell) => cell.row === row) &&
      term.cells.some(isNewKey) &&
      isJoinCondition(term),
  );
}

/** If `constraint` equates the keys of two variables of one table, they are one row and must agree in `cells`. */
function equateSameRowCells({ term, weight }: Constraint, cells: CellTerm[]): Constraint[] {
  const [a, b] = term.cells;
  if (!a?.columnLayout.isKey || a.columnLayout !== b?.columnLayout || !isJoinCondition(term)) return [];
  return a.row.cells.flatMap((cell, index) => {
    const twin = getAt(b.row.cells, index);
    return cells.includes(cell) && cells.includes(twin)
      ? { term: createApplicationTerm("is", cell, twin), weight }
      : [];
  });
}

/** If `constraint` joins a child to its parent, those of their dates that are in `cells` must obey `follows` rules. */
function buildJoinedDateConstraints({ term, weight }: Constraint, cells: CellTerm[]): Constraint[] {
  if (weight < REQUIRED || !isJoinCondition(term)) return [];
  return term.cells.flatMap((reference) => {
    const parent = term.cells.find((cell) => cell !== reference)?.row;
    return getJoinedDateOrderRules(reference.row.table).flatMap((order) => {
      if (order.foreignKey.columns[0] !== reference.columnLayout || order.foreignKey.parent !== parent?.table)
        return [];
      const [low, high] = [getAt(parent.cells, order.low.index), getAt(reference.row.cells, order.high.index)];
      return cells.includes(low) && cells.includes(high)
        ? createHardConstraint(buildColumnOrderTerm(order, low, high))
        : [];
    });
  });
}

function findRowWithKey(draft: DatabaseDraft, { table }: RowVariable, cells: CellAssignments): number {
  return draft
    .getRows(table)
    .findIndex((row) =>
      table.keys.some((key) =>
        key.every((column) => row[column.index] !== null && areCellsEqual(row[column.index], cells.get(column))),
      ),
    );
}

/**
 * Returns a pool value with which every subset of the column's values has another sum, as with 1, 2 and 4. A total then
 * shows which rows it includes.
 */
function findDistinctSumValue({ index, column }: ColumnLayout, rows: readonly Row[]): Cell | undefined {
  if (rows.length === 0 || rows.length >= MAX_DISTINCT_SUM_ROWS) return undefined;
  const sums = rows.reduce<number[]>(
    (partialSums, row) => partialSums.flatMap((sum) => [sum, sum + Number(row[index])]),
    [0],
  );
  return column.values.find((value) => Number(value) > 0 && sums.every((sum) => !sums.includes(sum + Number(value))));
}
