// The solver cannot put an aggregate or a window's value on a bound, as in `HAVING max(at) - min(at) > 90`. But an
// output jumps where such a value crosses its bound, and programs with another bound differ next to that jump.

import { getAt, memoizeByObject, sumBy, unique } from "../../../collections.js";
import type { Cell } from "../../scene.js";
import { asOperationNode } from "../ast/traversal.js";
import type { ExampleDatabase, Row } from "../execution/executor.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import type { QueryRunner } from "../execution/query-runner.js";
import type { ColumnLayout } from "../execution/schema-layout.js";
import type { RowGenerator } from "../generation/row-generator.js";
import { toStorableCells } from "../solver/cell-values.js";
import { DAY_MS, HOUR_MS, roundFloatError, toDate } from "../solver/values.js";
import { parseDate } from "../types/date-formats.js";
import { rankDatabasesByScore, type ScoredDatabase, type SearchObjective } from "./hill-climber.js";

/** The values of a column as positions on a line. */
interface ValueAxis {
  /** NaN for a cell that has no position. */
  toPosition(cell: Cell): number;
  toCell(position: number): Cell | undefined;
  /** Positions to move a cell to from `position`, in each direction, the farthest first. */
  listEndpoints(position: number): [number[], number[]];
  /** Descending. A midpoint is a multiple of the largest unit that has one, since bounds are mostly round. */
  units: number[];
}

/** The database with one cell at `position`. */
interface AxisPoint extends ScoredDatabase {
  position: number;
}

const DATE_OFFSET_DAYS = [800, 100, 10, 1];
/** The distance between two outputs for each row that only one has. A changed cell counts at most 1. */
const ROW_DISTANCE = 10;

/** Returns the inputs of each comparison of `program` that reads a value computed from several rows. */
export const listBoundedColumns = memoizeByObject(({ analysis, inputColumns }: CompiledProgram): ColumnLayout[] => {
  const { names, lineage, functions } = analysis;
  const combinedInputs = names.expressions
    .filter((node) => node.kind === "call" && (node.window || functions.getSemantics(node).kind === "aggregate"))
    .flatMap((node) => (lineage.get(node).isCount ? [] : lineage.get(node).inputs));
  const inputs = names.expressions.flatMap((node) => {
    const operands = asOperationNode(node, "<", "<=", ">", ">=", "between", "not between")?.operands ?? [];
    const lineages = operands.map((operand) => lineage.get(operand)).filter(({ isCount }) => !isCount);
    const isCombined = lineages.some(
      ({ inputs, origins: [origin] }) =>
        origin?.transforms.length !== 0 && inputs.some((input) => combinedInputs.includes(input)),
    );
    return isCombined ? lineages.flatMap((operandLineage) => operandLineage.inputs) : [];
  });
  return inputColumns.filter(
    (columnLayout) =>
      !columnLayout.foreignKey &&
      createValueAxis(columnLayout) &&
      inputs.some(
        ({ table, column }) => table === columnLayout.tableLayout.table.name && column === columnLayout.column.name,
      ),
  );
});

/**
 * Moves one cell of `start` at a time to where the first program's output jumps. Returns the first database that
 * reaches the objective's goal. After `maxRunCount` runs, no further bisection starts.
 */
export async function bisectBoundedCells(
  runner: QueryRunner,
  objective: SearchObjective,
  start: ScoredDatabase,
  generator: RowGenerator,
  maxRunCount: number,
): Promise<ScoredDatabase | undefined> {
  const { programs, goalScore = Number.POSITIVE_INFINITY } = objective;
  const cells = unique(programs.flatMap(listBoundedColumns)).flatMap((column) =>
    getRows(start.database, column).map((row, rowIndex) => ({ column, rowIndex, cell: getAt(row, column.index) })),
  );
  let runCount = 0;
  for (const { column, rowIndex, cell } of generator.random.shuffle(cells)) {
    const axis = createValueAxis(column) as ValueAxis;
    const origin = { ...start, position: axis.toPosition(cell) };
    const moveCell = async (position: number): Promise<AxisPoint | undefined> => {
      const movedCell = axis.toCell(position);
      const draft = generator.createDraft(start.database);
      if (movedCell === undefined || !draft.updateRow(column.tableLayout, rowIndex, new Map([[column, movedCell]])))
        return undefined;
      runCount++;
      const [scored] = await rankDatabasesByScore(runner, objective, [draft]);
      return scored && { ...scored, position };
    };
    if (Number.isNaN(origin.position)) continue;
    // The gap between two rows is large at both far ends, and zero at the other row's value.
    const otherPositions = getRows(start.database, column)
      .map((row) => axis.toPosition(getAt(row, column.index)))
      .filter((position) => Math.abs(position - origin.position) > 0);
    for (const endpoints of [generator.random.shuffle(otherPositions), ...axis.listEndpoints(origin.position)]) {
      if (runCount >= maxRunCount) return undefined;
      let [near, far]: (AxisPoint | undefined)[] = [origin];
      for (const position of endpoints) far ??= await moveCell(position);
      while (near && far && Math.max(near.score, far.score) < goalScore && computeOutputDistance(near, far) > 0) {
        const position = findRoundMidpoint(near.position, far.position, axis.units);
        const middle: AxisPoint | undefined = position === undefined ? undefined : await moveCell(position);
        if (middle && computeOutputDistance(middle, far) > computeOutputDistance(near, middle)) near = middle;
        else far = middle;
      }
      const solution = [near, far].find((point) => point && point.score >= goalScore);
      if (solution) return solution;
    }
  }
  return undefined;
}

function getRows({ tables }: ExampleDatabase, { tableLayout }: ColumnLayout): readonly Row[] {
  return getAt(tables, tableLayout.index);
}

function createValueAxis(columnLayout: ColumnLayout): ValueAxis | undefined {
  const { holds, type, generated, array, dateFormat, least, magnitude = 1 } = columnLayout.column;
  if (generated || array) return undefined;
  if (holds === "date" && dateFormat)
    return {
      toPosition: (cell) => Number(toDate(String(cell)) ?? parseDate(String(cell), dateFormat)),
      toCell: (position) => toStorableCells([new Date(position)], columnLayout)[0],
      listEndpoints: (position) => [
        DATE_OFFSET_DAYS.map((days) => position + days * DAY_MS),
        DATE_OFFSET_DAYS.map((days) => position - days * DAY_MS),
      ],
      units: [DAY_MS, HOUR_MS, HOUR_MS / 60],
    };
  if (holds !== "number") return undefined;
  const minUnit = type === "integer" ? 1 : Math.min(1, magnitude) / 100;
  return {
    toPosition: (cell) => Number(cell ?? Number.NaN),
    toCell: (position) => toStorableCells([position], columnLayout)[0],
    listEndpoints: (position) => [
      [1000, 10, 1].map((factor) => position + factor * Math.max(magnitude, Math.abs(position))),
      [...(least === undefined ? [position - 100 * magnitude] : []), minUnit, position / 2],
    ],
    units: Array.from({ length: 12 }, (_, index) => minUnit * 10 ** (11 - index)),
  };
}

/** Undefined if no multiple of any of `units` lies strictly between `a` and `b`. */
function findRoundMidpoint(a: number, b: number, units: number[]): number | undefined {
  return units
    .map((unit) => roundFloatError(unit * Math.round((a + b) / 2 / unit)))
    .find((midpoint) => (midpoint - a) * (b - midpoint) > 0);
}

/** Compares the first program's outputs. A total that follows the moved cell changes less than one that jumps. */
function computeOutputDistance(a: AxisPoint, b: AxisPoint): number {
  const [rowsA, rowsB] = [a, b].map(({ outcomes }) => outcomes[0]?.outputs[0]?.rows ?? []) as [Row[], Row[]];
  if (rowsA.length !== rowsB.length) return ROW_DISTANCE * Math.abs(rowsA.length - rowsB.length);
  return sumBy(rowsA, (row, rowIndex) =>
    sumBy(row, (cellA, index) => {
      const cellB = getAt(getAt(rowsB, rowIndex), index);
      if (cellA === cellB) return 0;
      const areNumbers = typeof cellA === "number" && typeof cellB === "number";
      return areNumbers ? Math.abs(cellA - cellB) / (Math.abs(cellA) + Math.abs(cellB)) : 1;
    }),
  );
}
