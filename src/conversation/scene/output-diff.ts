import { getAt } from "../../collections.js";
import type { Cell, Grid } from "../../domains/scene.js";

/** Outputs that share at least this fraction of their cells are easily confused. */
const MIN_SHARED_CELL_FRACTION = 0.5;
/** Differences are obvious without marks in outputs with one row or fewer cells, or with unequal and smaller row counts. */
const MIN_CELLS = 3;
const MIN_ROWS_IF_UNEQUAL = 4;

function shouldDiffOutputGrids(a: Grid, b: Grid): boolean {
  const minRowCount = Math.min(a.rows.length, b.rows.length);
  if (a.columns.length !== b.columns.length) return false;
  return a.rows.length === b.rows.length
    ? minRowCount > 1 && minRowCount * a.columns.length >= MIN_CELLS
    : minRowCount >= MIN_ROWS_IF_UNEQUAL;
}

/**
 * Returns the cells, as "row,column", in which `output` differs from the similar outputs in `allOutputs`. A row with no
 * similar row is marked in its first column.
 */
export function findDifferingCells(output: Grid, allOutputs: Grid[]): Set<string> {
  const marks = new Set<string>();
  const width = output.columns.length;
  for (const other of allOutputs.filter((grid) => grid !== output && shouldDiffOutputGrids(output, grid))) {
    const remainingRows = [...other.rows];
    const unmatched = output.rows.flatMap((row, index) => (removeSimilarRow(remainingRows, row, 0) ? [] : index));
    let differingCount = 0;
    const differingKeys = unmatched.flatMap((index) => {
      const columns = removeSimilarRow(remainingRows, getAt(output.rows, index), Math.floor(width / 2));
      differingCount += columns?.length ?? width;
      return (columns ?? [0]).map((column) => `${index},${column}`);
    });
    const sharedCount = output.rows.length * width - differingCount;
    if (sharedCount >= MIN_SHARED_CELL_FRACTION * width * Math.max(output.rows.length, other.rows.length)) {
      for (const mark of differingKeys) marks.add(mark);
    }
  }
  // Marking every row of a column conveys no information.
  const isEveryRowMarked =
    output.rows.length > 1 &&
    output.columns.some((_, column) => output.rows.every((_, row) => marks.has(`${row},${column}`)));
  return isEveryRowMarked ? new Set() : marks;
}

/**
 * Removes the first of `rows` that differs from `row` in at most `maxDifferences` columns, and returns the indexes of
 * those columns.
 */
function removeSimilarRow(rows: Cell[][], row: Cell[], maxDifferences: number): number[] | undefined {
  for (const [index, other] of rows.entries()) {
    const columns = row.flatMap((cell, column) => (cell === other[column] ? [] : column));
    if (columns.length > maxDifferences) continue;
    rows.splice(index, 1);
    return columns;
  }
  return undefined;
}
