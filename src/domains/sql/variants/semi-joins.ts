import { getAt } from "../../../collections.js";
import { getSortKeys, type RangeVariable } from "../analysis/scope.js";
import { asOperationNode } from "../ast/traversal.js";
import type { SelectEditor } from "./select-editor.js";

/** The table whose rows a SELECT's output describes. */
export interface OutputTable {
  range: RangeVariable;
  /** The table's single key column, and a reference to it as the SELECT would write it. */
  keyColumn: string;
  keyReference: string;
}

/**
 * Returns undefined unless the select list and sort keys reference exactly one table, which has a single-column key.
 */
export function findOutputTable(editor: SelectEditor): OutputTable | undefined {
  const nodes = [...editor.select.items, ...getSortKeys(editor.scope)];
  const [range, ...otherRanges] = new Set(nodes.flatMap((node) => editor.findReferencedRanges(node)));
  const [keyColumn, ...otherKeyColumns] = range ? editor.getKeyColumns(range) : [];
  if (!range || keyColumn === undefined || otherRanges.length + otherKeyColumns.length > 0) return undefined;
  return { range, keyColumn, keyReference: editor.formatColumnReference(range, keyColumn) };
}

/** Returns, for each WHERE condition, whether it references no table other than the output table. */
export function getOutputTableConditionMask(editor: SelectEditor, { range }: OutputTable): boolean[] {
  return editor.whereConditions.map((condition) =>
    editor.findReferencedRanges(condition).every((referencedRange) => referencedRange === range),
  );
}

/**
 * Builds a subquery that returns the keys of the `outputTable` rows that the SELECT matches under the conditions
 * `where`. If `outputTable` is used only in the join, the subquery omits it and selects the other table's foreign key.
 */
export function buildKeySubquery(editor: SelectEditor, outputTable: OutputTable, where: string[]): string {
  const baseClauses = { distinct: false, where, orderBy: [], limit: [] };
  const [equality, ...otherEqualities] = editor.analysis.getColumnEqualities(editor.scope);
  const joinColumns = (equality ?? []).map((operand) => editor.resolveColumn(operand));
  const joinsOnKey = joinColumns.some(
    (column) => column?.range === outputTable.range && column.name === outputTable.keyColumn,
  );
  const otherColumn = joinColumns.find((column) => column?.range !== outputTable.range);
  const isUsedOnlyInJoin =
    editor.ranges.length === 2 &&
    !editor.isGrouped &&
    otherEqualities.length === 0 &&
    editor.joinChain[0]?.type === "inner" &&
    asOperationNode(editor.joinChain[0].on, "=") &&
    editor.whereConditions.every(
      (condition, index) =>
        !editor.findReferencedRanges(condition).includes(outputTable.range) ||
        !where.includes(getAt(editor.clauses.where, index)),
    );
  // A NULL in the list would make NOT IN reject every row.
  if (!isUsedOnlyInJoin || !joinsOnKey || !otherColumn?.notNull) {
    return `(${editor.formatWithChanges({ ...baseClauses, items: [outputTable.keyReference] })})`;
  }
  return `(${editor.formatWithChanges({ ...baseClauses, items: [editor.formatColumnReference(otherColumn.range, otherColumn.name)], from: [editor.getText(otherColumn.range.relation)] })})`;
}
