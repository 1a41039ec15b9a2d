import { getAt } from "../../../collections.js";
import type { Row } from "../execution/executor.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import { areCellsEqual, type ColumnLayout, type SchemaLayout } from "../execution/schema-layout.js";

/** Two columns of one table that make each row a directed edge, such as from an employee to a manager. */
export type RowEdge = [from: ColumnLayout, to: ColumnLayout];

/**
 * Returns the edges that must not form a cycle. Real hierarchies have none, and a recursive query that is correct on
 * the real data would not terminate on one. With `recursiveOnly`, returns only those that a recursive query may follow.
 */
export function findAcyclicEdges(
  layout: SchemaLayout,
  programs: readonly CompiledProgram[],
  recursiveOnly: boolean,
): RowEdge[] {
  const edges: RowEdge[] = [];
  for (const program of programs.filter((program) => !recursiveOnly || program.facts.usesRecursion)) {
    for (const table of program.tables) {
      for (const { parent, columns, parentColumns } of table.foreignKeys) {
        if (parent === table && getAt(columns, 0).nullable) edges.push([getAt(parentColumns, 0), getAt(columns, 0)]);
      }
      if (program.facts.usesRecursion) edges.push(...table.sameParentColumnPairs);
    }
    for (const pair of program.facts.usesRecursion ? program.facts.joins : []) {
      const edge = pair.map((column) => layout.getColumn(column)) as RowEdge;
      if (
        edge[0].tableLayout === edge[1].tableLayout &&
        edge.every(({ foreignKey }) => foreignKey?.parent !== edge[0].tableLayout)
      )
        edges.push(edge);
    }
  }
  return edges.filter(
    ([from, to], index) => edges.findIndex((other) => other[0] === from && other[1] === to) === index,
  );
}

/** Whether adding `row` to `otherRows` creates a cycle along the edge. */
export function createsCycle([from, to]: RowEdge, row: Row, otherRows: readonly Row[]): boolean {
  // Iterating a Set also visits the values added during the loop.
  const reached = new Set([row[to.index]]);
  for (const value of reached) {
    if (value === null) continue;
    if (areCellsEqual(value, row[from.index])) return true;
    for (const other of otherRows) if (areCellsEqual(other[from.index], value)) reached.add(other[to.index]);
  }
  return false;
}
