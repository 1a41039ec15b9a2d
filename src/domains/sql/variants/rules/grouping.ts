import { unique } from "../../../../collections.js";
import type { SelectEditor } from "../select-editor.js";
import type { VariantRule } from "../variant-rule.js";

/** `GROUP BY name` merges rows that have the same name. Adding the key separates them. */
export const addKeyToGroupBy: VariantRule = {
  kind: "group-by-key",
  weight: 0.2,
  *proposeEdits(editor) {
    if (editor.ranges.length < 2) return;
    const { groupBy } = editor.clauses;
    for (const range of unique(editor.select.groupBy.flatMap((key) => editor.resolveColumn(key)?.range ?? []))) {
      const groupedColumns = editor.select.groupBy
        .map((key) => editor.resolveColumn(key))
        .filter((column) => column?.range === range);
      const missingKeyColumns = editor
        .getKeyColumns(range)
        .filter((name) => !groupedColumns.some((column) => column?.name === name));
      const isReferenced = editor.analysis.schema.foreignKeys.some((foreignKey) => foreignKey.parent === range.table);
      if (missingKeyColumns.length === 0 || !isReferenced || groupedColumns.some((column) => column?.holds === "key"))
        continue;
      yield {
        edits: editor.editClauses({
          groupBy: [...missingKeyColumns.map((name) => editor.formatColumnReference(range, name)), ...groupBy],
        }),
      };
    }
  },
};

/** Groups by the selected columns only, so that rows with equal output values are merged. */
export const groupBySelectedColumns: VariantRule = {
  kind: "group-by-name",
  weight: 0.2,
  *proposeEdits(editor) {
    const selectedItems = getNonAggregateItems(editor);
    if (editor.select.groupBy.length > 0 && selectedItems.length > 0)
      yield { edits: editor.editClauses({ groupBy: selectedItems }) };
  },
};

/** `SELECT city, count(*)` without GROUP BY returns one row, with an arbitrary city. */
export const addGrouping: VariantRule = {
  kind: "add-grouping",
  weight: 0.2,
  *proposeEdits(editor) {
    const selectedItems = getNonAggregateItems(editor);
    if (editor.isGrouped && editor.select.groupBy.length === 0 && selectedItems.length > 0)
      yield { edits: editor.editClauses({ groupBy: selectedItems }) };
  },
};

/** Returns one overall aggregate or, without aggregates, every row, instead of one row per group. */
export const dropGrouping: VariantRule = {
  kind: "drop-grouping",
  weight: 0.04,
  *proposeEdits(editor) {
    if (!editor.isStandalone || editor.select.groupBy.length === 0 || editor.select.having) return;
    const aggregateItems = editor.select.items
      .filter((item) => editor.analysis.functions.hasAggregate(item.expression))
      .map((item) => editor.getText(item));
    if (editor.aggregates.length === 0) yield { edits: editor.editClauses({ groupBy: [] }) };
    else if (editor.isOutput && aggregateItems.length > 0)
      yield {
        edits: editor.editClauses({ items: aggregateItems, groupBy: [], orderBy: [], limit: [] }),
        weightFactor: 0.3,
      };
  },
};

function getNonAggregateItems(editor: SelectEditor): string[] {
  return editor.select.items
    .map((item) => item.expression)
    .filter((node) => node.kind !== "literal" && node.kind !== "star" && !editor.analysis.functions.hasAggregate(node))
    .map((node) => editor.getText(node));
}
