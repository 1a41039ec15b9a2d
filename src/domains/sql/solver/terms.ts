import { getAt, sumBy, unique } from "../../../collections.js";
import type { ColumnLayout, TableLayout } from "../execution/schema-layout.js";
import { ARITHMETIC_OPERATIONS } from "./operations/arithmetic.js";
import { DATE_OPERATIONS } from "./operations/dates.js";
import { JSON_OPERATIONS } from "./operations/json.js";
import { LOGIC_OPERATIONS } from "./operations/logic.js";
import { RANGE_OPERATIONS } from "./operations/ranges.js";
import { TEXT_OPERATIONS } from "./operations/text.js";
import { TIME_OPERATIONS } from "./operations/times.js";
import { type Operation, replaceInvalidValueWithNull, type Value } from "./values.js";

const OPERATIONS = {
  ...LOGIC_OPERATIONS,
  ...ARITHMETIC_OPERATIONS,
  ...DATE_OPERATIONS,
  ...TIME_OPERATIONS,
  ...TEXT_OPERATIONS,
  ...JSON_OPERATIONS,
  ...RANGE_OPERATIONS,
};
export type OperationName = keyof typeof OPERATIONS;

/** One unknown row of a table. A query has one for each time that it reads the table. */
export interface RowVariable {
  table: TableLayout;
  /** One variable for each column, in schema order. */
  cells: CellTerm[];
}

/** A scalar expression over the cells of unknown rows, without dialect, scopes or aggregation. */
export type Term = CellTerm | ConstantTerm | ApplicationTerm;

interface TermProperties {
  /** Equal for terms of the same structure, including those of different queries. */
  key: string;
  /** The cells that it reads. */
  cells: readonly CellTerm[];
  nodeCount: number;
}

export interface CellTerm extends TermProperties {
  kind: "cell";
  row: RowVariable;
  columnLayout: ColumnLayout;
}

export interface ConstantTerm extends TermProperties {
  kind: "constant";
  value: Value;
}

export interface ApplicationTerm extends TermProperties {
  kind: "application";
  name: OperationName;
  operation: Operation;
  operands: readonly Term[];
}

/** Undefined stands for an expression that the solver cannot compute. */
export type OptionalTerm = Term | undefined;

/** A cell that it lacks is NULL. */
export type Assignment = Map<CellTerm, Value>;

/** Without a limit, each CTE in a chain could double the size of a term. */
const MAX_TERM_NODES = 1_500;

const rowVariables = new WeakMap<TableLayout, RowVariable[]>();

/** Returns the same object for the same arguments, so that the terms of different queries share their variables. */
export function getRowVariable(table: TableLayout, occurrence: number): RowVariable {
  const rows = rowVariables.getOrInsert(table, []);
  let row = rows[occurrence];
  if (!row) {
    row = rows[occurrence] = { table, cells: [] };
    for (const columnLayout of table.columns) {
      const cells: CellTerm[] = [];
      const key = `${table.index}#${occurrence}.${columnLayout.index}`;
      cells.push({ kind: "cell", row, columnLayout, key, cells, nodeCount: 1 });
      row.cells.push(...cells);
    }
  }
  return row;
}

export function createConstantTerm(value: Value): ConstantTerm {
  return { kind: "constant", value, key: JSON.stringify(value), cells: [], nodeCount: 1 };
}

/** An operand that is not a term is a constant. An application to constants is evaluated at once. */
export function createApplicationTerm(name: OperationName, ...operandsOrValues: (Term | Value)[]): Term {
  const operands = operandsOrValues.map((operand) => (isTerm(operand) ? operand : createConstantTerm(operand)));
  const [choice, bound] = [asApplicationTerm(operands[0], "if"), operands[1]];
  const operation: Operation = OPERATIONS[name];
  if (choice && bound?.kind === "constant" && operation.isComparison) {
    // With the comparison inside, the conditions of a CASE can be satisfied one by one.
    const [condition = null, ...results] = choice.operands;
    return createApplicationTerm(
      "if",
      condition,
      ...results.map((result) => createApplicationTerm(name, result, bound)),
    );
  }
  const operandKeys = operands.map(({ key }) => key);
  const term: ApplicationTerm = {
    kind: "application",
    name,
    operation,
    operands,
    key: `${name}(${name === "=" ? operandKeys.sort() : operandKeys})`,
    cells: operands.reduce<readonly CellTerm[]>(
      (cells, operand) => (cells.length === 0 ? operand.cells : mergeCells(cells, operand.cells)),
      [],
    ),
    nodeCount: 1 + sumBy(operands, ({ nodeCount }) => nodeCount),
  };
  return term.cells.length > 0 ? term : createConstantTerm(evaluateTerm(term, new Map()));
}

function mergeCells(cells: readonly CellTerm[], otherCells: readonly CellTerm[]): readonly CellTerm[] {
  const newCells = otherCells.filter((cell) => !cells.includes(cell));
  return newCells.length > 0 ? cells.concat(newCells) : cells;
}

/** Like `createApplicationTerm`, but the result is undefined if an operand is, or if it is too large. */
export function tryCreateApplicationTerm(name: OperationName, ...operands: (OptionalTerm | Value)[]): OptionalTerm {
  const term = operands.every((operand) => operand !== undefined)
    ? createApplicationTerm(name, ...operands)
    : undefined;
  return term && term.nodeCount <= MAX_TERM_NODES ? term : undefined;
}

function isTerm(operand: Term | Value): operand is Term {
  return typeof operand === "object" && operand !== null && !(operand instanceof Date);
}

export function evaluateTerm(term: Term, assignment: Assignment): Value {
  if (term.kind === "constant") return term.value;
  if (term.kind === "cell") return assignment.get(term) ?? null;
  const { evaluate, acceptsNull, isDecisive } = term.operation;
  const operands: Value[] = [];
  for (const operand of term.operands) {
    const value = evaluateTerm(operand, assignment);
    if (value === null && !acceptsNull) return null;
    operands.push(value);
    if (isDecisive?.(value)) break;
  }
  return replaceInvalidValueWithNull(evaluate(operands));
}

/** Returns `term` if it is an application of one of `names`, and otherwise undefined. */
export function asApplicationTerm(term: Term | undefined, ...names: OperationName[]): ApplicationTerm | undefined {
  return term?.kind === "application" && names.includes(term.name) ? term : undefined;
}

/** Flattens nested applications of AND or OR into a list of their operands. */
export function flattenAndOrOperands(term: Term, name: "and" | "or"): Term[] {
  return asApplicationTerm(term, name)?.operands.flatMap((operand) => flattenAndOrOperands(operand, name)) ?? [term];
}

/** Returns `term` and all of its descendants in pre-order. */
export function collectSubterms(term: Term): Term[] {
  return term.kind === "application" ? [term, ...term.operands.flatMap(collectSubterms)] : [term];
}

export function getTermRowVariables(term: Term): RowVariable[] {
  return unique(term.cells.map(({ row }) => row));
}

/** Returns `term` with the cells of `replacement`, a row of the same table, in place of those of `row`. */
export function replaceRowVariable(term: Term, row: RowVariable, replacement: RowVariable): Term {
  if (term.kind === "cell" && term.row === row) return getAt(replacement.cells, term.columnLayout.index);
  if (term.kind !== "application") return term;
  return createApplicationTerm(
    term.name,
    ...term.operands.map((operand) => replaceRowVariable(operand, row, replacement)),
  );
}
