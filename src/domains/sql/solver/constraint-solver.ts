import { getAt, maxBy, sumBy } from "../../../collections.js";
import type { Random } from "../../../random.js";
import type { Cell } from "../../scene.js";
import { getAdjacentStorableValues, toStorableCells } from "./cell-values.js";
import {
  type Assignment,
  asApplicationTerm,
  type CellTerm,
  collectSubterms,
  evaluateTerm,
  type Term,
} from "./terms.js";
import { generateTextProposals, isFormatCondition } from "./text-proposals.js";
import { cellToSolverValue, isFalse, isTrue, replaceInvalidValueWithNull, toText, type Value } from "./values.js";

/** A term that should be true. */
export interface Constraint {
  term: Term;
  /** `REQUIRED`, or at most 1 for a preference. */
  weight: number;
}

export const REQUIRED = 100;

/** The cells that the solver may change, and the values that it may give them. */
export interface SolverDomain {
  isMutable(cell: CellTerm): boolean;
  isAllowed(cell: CellTerm, value: Value): boolean;
  /** Whether to try `AdjacentCells.atypical` as a last resort. */
  includesAtypical?: boolean;
}

interface Move {
  cell: CellTerm;
  value: Value;
  /** The change in the weighted distance of all constraints. */
  costChange: number;
}

/** A value pool is sorted simplest first, so values are drawn from this many at its start. */
export const SIMPLE_VALUE_COUNT = 8;
/** The rest of a pool is sampled, for operations that have no inverse. */
const MAX_OTHER_POOL_VALUES = 16;
const MAX_MOVES_PER_CONSTRAINT = 4;
/** The distance of a constant from the other truth value. */
const UNREACHABLE = 20;
const MAX_VALUES_PER_CELL = 120;
/** The search of one cell ends after this many values that help a constraint, although each violates another. */
const MAX_CONFLICTING_VALUES = { required: 16, preferred: 3 };

/**
 * Satisfies constraints by min-conflicts search. For a violated constraint, the expected result is propagated down
 * through inverse operations to each of its cells. That gives the cell a small domain, of which the value that violates
 * the least weight is kept.
 */
export class ConstraintSolver {
  /** The number of moves made for each constraint. */
  readonly #moveCounts = new Map<Constraint, number>();
  readonly #constraintsByCell = new Map<CellTerm, Constraint[]>();

  constructor(
    private readonly constraints: readonly Constraint[],
    private readonly assignment: Assignment,
    private readonly domain: SolverDomain,
    private readonly random: Random,
  ) {}

  /** Changes `assignment` in place. Returns whether it satisfies every required constraint. */
  solve(): boolean {
    const violated = new Set(this.constraints.filter((constraint) => this.#getDistance(constraint) > 0));
    while (violated.size > 0) {
      const constraint = maxBy(violated, ({ weight }) => weight) as Constraint;
      const isRequired = constraint.weight >= REQUIRED;
      const moveCount = this.#moveCounts.getOrInsert(constraint, 0);
      const move = moveCount < MAX_MOVES_PER_CONSTRAINT ? this.#findBestMove(constraint) : undefined;
      if (!move && isRequired) return false;
      if (!move || (!isRequired && move.costChange >= 0)) {
        violated.delete(constraint);
        continue;
      }
      this.#moveCounts.set(constraint, moveCount + 1);
      this.assignment.set(move.cell, move.value);
      for (const affected of this.#getConstraintsOn(move.cell))
        if (this.#getDistance(affected) > 0) violated.add(affected);
        else violated.delete(affected);
    }
    return true;
  }

  /** Returns the cheapest move that brings `constraint` closer to being satisfied. */
  #findBestMove(constraint: Constraint): Move | undefined {
    const { assignment, domain } = this;
    const distance = this.#getDistance(constraint);
    const maxConflicts = MAX_CONFLICTING_VALUES[constraint.weight >= REQUIRED ? "required" : "preferred"];
    // A join is satisfied by changing the reference, so that keys stay in sequence.
    const cells = this.random
      .shuffle(constraint.term.cells.filter((cell) => domain.isMutable(cell)))
      .sort((a, b) => Number(isNonForeignKeyCell(a)) - Number(isNonForeignKeyCell(b)));
    let best: Move | undefined;
    for (const cell of cells) {
      const affected = this.#getConstraintsOn(cell);
      const computeCost = (): number => sumBy(affected, (other) => other.weight * this.#getDistance(other));
      const originalValue = assignment.get(cell) ?? null;
      const originalCost = computeCost();
      const triedValues = new Set([originalValue]);
      let conflictCount = 0;
      for (const proposal of this.#proposeCells(constraint, cell)) {
        const value = cellToSolverValue(proposal);
        if (triedValues.size > MAX_VALUES_PER_CELL || conflictCount >= maxConflicts) break;
        if (triedValues.has(value) || !triedValues.add(value) || !domain.isAllowed(cell, value)) continue;
        assignment.set(cell, value);
        const cost = this.#getDistance(constraint) < distance ? computeCost() : Number.POSITIVE_INFINITY;
        assignment.set(cell, originalValue);
        if (cost === 0) return { cell, value, costChange: -originalCost };
        if (cost < Number.POSITIVE_INFINITY) conflictCount++;
        const costChange = cost - originalCost;
        if (costChange < (best?.costChange ?? Number.POSITIVE_INFINITY)) best = { cell, value, costChange };
      }
    }
    return best;
  }

  /** Yields values for `cell` that may make `term` true, the most ordinary first. */
  *#proposeCells({ term, weight }: Constraint, cell: CellTerm): Iterable<Cell> {
    const { assignment, random } = this;
    const { values } = cell.columnLayout.column;
    if (isEqualityOnCell(term, cell)) {
      for (const value of solveCellForTermResult(term, 1, cell, assignment)) {
        const { round, close, atypical } = getAdjacentStorableValues(value, cell.columnLayout);
        yield* [...round.slice(0, 1), ...close.slice(0, 1), ...(this.domain.includesAtypical ? atypical : [])];
      }
      yield null;
      return;
    }
    yield* random.shuffle(values.slice(0, SIMPLE_VALUE_COUNT));
    const closeCells: Cell[] = [];
    for (const value of solveCellForTermResult(term, 1, cell, assignment)) {
      const { round, close, atypical } = getAdjacentStorableValues(value, cell.columnLayout);
      yield* random.shuffle(round);
      closeCells.push(...close, ...(this.domain.includesAtypical ? atypical : []));
    }
    const stride = Math.ceil(values.length / MAX_OTHER_POOL_VALUES);
    for (let index = SIMPLE_VALUE_COUNT; weight >= REQUIRED && index < values.length; index += stride)
      yield getAt(values, index);
    yield* closeCells;
    for (const value of generateEdgeCaseCellValues(term, cell, assignment))
      yield* getAdjacentStorableValues(value, cell.columnLayout).round;
    if (weight >= REQUIRED && cell.columnLayout.column.type === "text" && isFormatCondition(term, cell)) {
      const conditions = this.#getConstraintsOn(cell).map((constraint) => constraint.term);
      for (const text of generateTextProposals(conditions, toText(assignment.get(cell)), random))
        yield* toStorableCells([text], cell.columnLayout);
    }
    yield null;
  }

  #getConstraintsOn(cell: CellTerm): Constraint[] {
    return this.#constraintsByCell.getOrInsertComputed(cell, () =>
      this.constraints.filter(({ term }) => term.cells.includes(cell)),
    );
  }

  #getDistance({ term }: Constraint): number {
    return computeTruthValueDistance(term, true, this.assignment);
  }
}

/** Whether `term` equates `cell` with an operand that does not read it, so that only one value can satisfy it. */
function isEqualityOnCell(term: Term, cell: CellTerm): boolean {
  const operands = asApplicationTerm(term, "=", "is")?.operands ?? [];
  return operands.includes(cell) && operands.some(({ cells }) => !cells.includes(cell));
}

function isNonForeignKeyCell({ columnLayout }: CellTerm): boolean {
  return (columnLayout.isKey || columnLayout.unique) && !columnLayout.foreignKey;
}

/** Returns the least number of atomic conditions that must change for `term` to have the `expected` truth value. */
function computeTruthValueDistance(term: Term, expected: boolean, assignment: Assignment): number {
  const isExpected = expected ? isTrue : isFalse;
  if (term.kind === "application" && term.name === "not")
    return computeTruthValueDistance(getAt(term.operands, 0), !expected, assignment);
  if (term.kind === "application" && term.name === "if") {
    const [condition, whenTrue, whenFalse] = term.operands as [Term, Term, Term?];
    const computeArmDistance = (isTaken: boolean, arm: Term | undefined): number =>
      computeTruthValueDistance(condition, isTaken, assignment) +
      (arm ? computeTruthValueDistance(arm, expected, assignment) : UNREACHABLE);
    return isExpected(evaluateTerm(term, assignment))
      ? 0
      : Math.min(computeArmDistance(true, whenTrue), computeArmDistance(false, whenFalse));
  }
  if (term.kind === "constant") return isExpected(term.value) ? 0 : UNREACHABLE;
  if (term.kind !== "application" || (term.name !== "and" && term.name !== "or"))
    return Number(!isExpected(evaluateTerm(term, assignment)));
  if ((term.name === "and") === expected)
    return sumBy(term.operands, (operand) => computeTruthValueDistance(operand, expected, assignment));
  let minDistance = Number.POSITIVE_INFINITY;
  for (const operand of term.operands) {
    minDistance = Math.min(minDistance, computeTruthValueDistance(operand, expected, assignment));
    if (minDistance === 0) break;
  }
  return minDistance;
}

/** Yields values of `cell` at which `term` may have `result`, given the other cells of `assignment`. */
export function* solveCellForTermResult(
  term: Term,
  result: Value,
  cell: CellTerm,
  assignment: Assignment,
): Iterable<NonNullable<Value>> {
  if (result === null) return;
  if (term === cell) yield result;
  if (term.kind !== "application" || !term.operation.invert) return;
  const operandValues = term.operands.map((operand) => evaluateTerm(operand, assignment));
  for (const [index, operand] of term.operands.entries()) {
    if (!operand.cells.includes(cell)) continue;
    const values = term.operation.invert(result, index, operandValues);
    // A cell has its own adjacent values, so a comparison need only give it the bound.
    for (const value of operand === cell && term.operation.isComparison ? values.slice(0, 1) : values)
      yield* solveCellForTermResult(operand, replaceInvalidValueWithNull(value), cell, assignment);
  }
}

/** Yields values of `cell` that are edge cases of some operation in `term`, such as the last day of a month. */
export function* generateEdgeCaseCellValues(
  term: Term,
  cell: CellTerm,
  assignment: Assignment,
): Iterable<NonNullable<Value>> {
  for (const subterm of collectSubterms(term)) {
    if (subterm.kind !== "application" || !subterm.operation.listEdgeCases) continue;
    const operand = getAt(subterm.operands, 0);
    const operandValues = subterm.operands.map((other) => evaluateTerm(other, assignment));
    for (const value of operand.cells.includes(cell)
      ? subterm.operation.listEdgeCases(getAt(operandValues, 0), operandValues)
      : [])
      yield* solveCellForTermResult(operand, replaceInvalidValueWithNull(value), cell, assignment);
  }
}
