import { getAt } from "../../../collections.js";
import { Random } from "../../../random.js";
import type { Cell } from "../../scene.js";
import type { Row } from "../execution/executor.js";
import { type ColumnLayout, coerceToColumnType } from "../execution/schema-layout.js";
import { ConstraintSolver, REQUIRED, type SolverDomain } from "./constraint-solver.js";
import { type Assignment, type CellTerm, evaluateTerm, type Term } from "./terms.js";
import { cellToSolverValue, isTrue, type Value } from "./values.js";

/** The changes to a row that are allowed. */
interface RowDomain {
  isMutable(column: ColumnLayout): boolean;
  mayBeNull(column: ColumnLayout): boolean;
}

/** Whether `term`, which reads one row variable, is true of `row`. */
export function isTermTrueForRow(term: Term, row: Row): boolean {
  return isTrue(evaluateTerm(term, rowToCellAssignment(term.cells, row)));
}

/** Changes `row` in place to make all of `terms` true. Returns false, and leaves it unchanged, if it cannot. */
export function solveRowConstraints(
  row: Cell[],
  terms: Term[],
  { isMutable, mayBeNull }: RowDomain,
  seed: number,
): boolean {
  if (terms.every((term) => isTermTrueForRow(term, row))) return true;
  const constraints = terms.map((term) => ({ term, weight: REQUIRED }));
  const assignment = rowToCellAssignment(
    terms.flatMap(({ cells }) => cells),
    row,
  );
  const domain: SolverDomain = {
    isMutable: ({ columnLayout }) => isMutable(columnLayout),
    isAllowed: ({ columnLayout }, value) => value !== null || mayBeNull(columnLayout),
  };
  if (!new ConstraintSolver(constraints, assignment, domain, new Random(seed)).solve()) return false;
  for (const [{ columnLayout }, value] of assignment)
    if (value !== cellToSolverValue(getAt(row, columnLayout.index)))
      row[columnLayout.index] = solverValueToCell(value, columnLayout);
  return true;
}

/** Converts a value that the solver assigned back to the cell that it came from. */
export function solverValueToCell(value: Value, columnLayout: ColumnLayout): Cell {
  return coerceToColumnType(value as Cell, columnLayout) ?? (value as Cell);
}

function rowToCellAssignment(cells: readonly CellTerm[], row: Row): Assignment {
  const assignment: Assignment = new Map();
  for (const cell of cells) assignment.set(cell, cellToSolverValue(getAt(row, cell.columnLayout.index)));
  return assignment;
}
