import type { ResolvedForeignKey } from "../analysis/schema-index.js";
import type { RangeVariable } from "../analysis/scope.js";
import type { ExpressionNode } from "../ast/nodes.js";
import { asOperationNode } from "../ast/traversal.js";
import type { TableDefinition } from "../catalog/definition.js";
import type { SelectEditor } from "./select-editor.js";

interface ForeignKeyJoin {
  text: string;
  condition: string;
  range: RangeVariable;
  table: TableDefinition;
  foreignKey: ResolvedForeignKey;
  /** Whether the joined table is the parent, so that each row has at most one match. */
  isLookup: boolean;
}

/** Returns every join along a foreign key to a table that is not yet in the SELECT. */
export function findForeignKeyJoins(editor: SelectEditor): ForeignKeyJoin[] {
  const { schema } = editor.analysis;
  return editor.ranges.flatMap((range) =>
    schema.foreignKeys.flatMap((foreignKey) => {
      const isLookup = foreignKey.child === range.table;
      const table = isLookup ? foreignKey.parent : foreignKey.child;
      if (
        (!isLookup && foreignKey.parent !== range.table) ||
        editor.ranges.some((otherRange) => otherRange.table === table)
      )
        return [];
      const conditions = foreignKey.columnPairs.map((pair) => {
        const [existingColumn, joinedColumn] = isLookup ? pair : [pair[1], pair[0]];
        return `${editor.formatColumnReference(range, existingColumn, true)} = ${editor.formatTableColumn(table, joinedColumn)}`;
      });
      const condition = conditions.join(" AND ");
      return {
        text: `JOIN ${editor.formatTableName(table)} ON ${condition}`,
        condition,
        range,
        table,
        foreignKey,
        isLookup,
      };
    }),
  );
}

/**
 * Whether the condition `on` matches exactly one row of `range` for each row of the other relations, so that the join
 * neither drops nor duplicates rows.
 */
export function isRowPreservingLookup(
  editor: SelectEditor,
  range: RangeVariable,
  on: ExpressionNode | undefined,
): boolean {
  const columns = asOperationNode(on, "=")?.operands.map((operand) => editor.resolveColumn(operand)) ?? [];
  const keyColumn = columns.find((column) => column?.range === range);
  const referencingColumn = columns.find((column) => column?.range !== range);
  if (!keyColumn || !referencingColumn || (referencingColumn.hasNulls && !referencingColumn.notNull)) return false;
  return editor.analysis.schema.foreignKeys.some(
    ({ child, parent, columnPairs }) =>
      child === referencingColumn.range.table &&
      parent === range.table &&
      `${columnPairs}` === `${referencingColumn.name},${keyColumn.name}`,
  );
}
