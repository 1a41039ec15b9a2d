import { getAt, sumBy, unique } from "../../../../collections.js";
import type { ExpressionNode } from "../../ast/nodes.js";
import { createReplacementEdit, type TextEdit } from "../../ast/text-edits.js";
import { asOperationNode } from "../../ast/traversal.js";
import { addAliasRemovalEdits } from "../alias-edits.js";
import { computeColumnSimilarity, getLabelColumns } from "../similarity.js";
import type { VariantRule } from "../variant-rule.js";
import { findStringComparisons } from "./literals.js";

/** A card shows every column that a likely candidate reads. */
const MAX_STAR_COLUMNS = 12;

export const dropColumn: VariantRule = {
  kind: "drop-column",
  weight: 0.15,
  *proposeEdits(editor) {
    const { items } = editor.select;
    if (!editor.isOutput || items.length < 2) return;
    const getForm = (node: ExpressionNode): string => editor.analysis.getExpressionForm(node);
    const sortKeyForms = editor.query.orderBy.map((key) => getForm(key.expression));
    for (const [index, { expression }] of items.entries()) {
      // Queries often select their sort or key columns although these were not requested.
      const isSortOrKeyColumn =
        sortKeyForms.includes(getForm(expression)) || editor.resolveColumn(expression)?.holds === "key";
      yield {
        edits: editor.editClauses({ items: editor.clauses.items.toSpliced(index, 1) }),
        weightFactor: isSortOrKeyColumn ? 1 : 0.4 / items.length,
      };
      if (items.length > 2)
        yield {
          edits: editor.editClauses({ items: [getAt(editor.clauses.items, index)] }),
          weightFactor: index === 0 ? 0.1 : 0.02,
        };
    }
  },
};

export const addColumn: VariantRule = {
  kind: "add-column",
  weight: 0.03,
  *proposeEdits(editor) {
    const { select, query, analysis, clauses } = editor;
    if (!editor.isOutput || select.items.some((item) => item.expression.kind === "star")) return;
    const selectedForms = new Set(select.items.map((item) => analysis.getExpressionForm(item.expression)));
    const usedExpressions = [...select.groupBy, ...query.orderBy.map((key) => key.expression), ...editor.aggregates];
    for (const text of unique(
      usedExpressions
        .filter((node) => !selectedForms.has(analysis.getExpressionForm(node)))
        .map((node) => editor.getText(node)),
    )) {
      yield { edits: editor.editClauses({ items: [...clauses.items, text] }) };
    }
    if (editor.isGrouped && select.groupBy.length === 0) return;
    const unselectedColumns = editor.ranges.flatMap((range) => {
      const label = range.table && getLabelColumns(range.table)[0];
      return (range.table?.columns ?? [])
        .filter((column) => !selectedForms.has(analysis.getColumnForm(range, column.name)))
        .map((column) => ({
          text: editor.formatColumnReference(range, column.name),
          odds: column === label || editor.getKeyColumns(range).includes(column.name) ? 4 : 1,
        }));
    });
    const totalOdds = sumBy(unselectedColumns, ({ odds }) => odds);
    for (const { text, odds } of unselectedColumns)
      yield { edits: editor.editClauses({ items: [...clauses.items, text] }), weightFactor: (0.3 * odds) / totalOdds };
  },
};

/**
 * Substitutes another column of the same tables, either in every reference outside join conditions or in the select
 * list only.
 */
export const replaceColumn: VariantRule = {
  kind: "other-column",
  weight: 0.05,
  *proposeEdits(editor) {
    const joinColumns = new Set(editor.analysis.getColumnEqualities(editor.scope).flat());
    const columnReferences = editor.scope.expressions.filter(
      (node) => editor.analysis.names.getBinding(node)?.field && !joinColumns.has(node),
    );
    const replaceReferences = (nodes: ExpressionNode[], text: string): TextEdit[] =>
      addAliasRemovalEdits(
        editor,
        nodes.map((node) => createReplacementEdit(node, text)),
      );
    const lastItem = getAt(editor.select.items, editor.select.items.length - 1);
    for (const references of Map.groupBy(columnReferences, (node) =>
      editor.analysis.getExpressionForm(node),
    ).values()) {
      const column = editor.resolveColumn(references[0]);
      if (!column) continue;
      const selectedReferences = references.filter((node) => node.end <= lastItem.end);
      const isOnlySelected =
        editor.scope.role !== "values" &&
        selectedReferences.length === references.length &&
        editor.select.items.some((item) => item.expression === selectedReferences[0]);
      // A literal that the column holds is evidence for it against any shared column that lacks the literal.
      const storedLiterals = findStringComparisons(editor).filter(
        ({ left, text }) => references.includes(left) && column.stored?.includes(text),
      );
      const alternatives = editor.ranges.flatMap((range) =>
        (range.table?.columns ?? [])
          .filter((otherColumn) => range !== column.range || otherColumn.name !== column.name)
          .filter(({ stored }) => !stored || storedLiterals.every(({ text }) => stored.includes(text)))
          .map((otherColumn) => ({
            text: editor.formatColumnReference(range, otherColumn.name),
            odds: computeColumnSimilarity(column, otherColumn) || (isOnlySelected ? 0.3 : 0),
          })),
      );
      const totalOdds = sumBy(alternatives, ({ odds }) => odds) + 4;
      for (const { text, odds } of alternatives.filter((alternative) => alternative.odds > 0)) {
        yield { edits: replaceReferences(references, text), weightFactor: odds / totalOdds };
        if (selectedReferences.length > 0 && selectedReferences.length < references.length)
          yield { edits: replaceReferences(selectedReferences, text), weightFactor: (0.5 * odds) / totalOdds };
      }
    }
  },
};

/** `SELECT *` becomes only the label or key columns, and a column list becomes `*`. */
export const toggleSelectStar: VariantRule = {
  kind: "all-columns",
  weight: 0.02,
  *proposeEdits(editor) {
    if (!editor.isOutput || editor.isGrouped) return;
    if (editor.select.items.every((item) => item.expression.kind !== "star")) {
      if (sumBy(editor.ranges, ({ fields }) => fields.length) <= MAX_STAR_COLUMNS)
        yield { edits: editor.editClauses({ items: ["*"] }), weightFactor: editor.select.items.length > 2 ? 1 : 0.1 };
      return;
    }
    for (const range of editor.ranges) {
      const labels = range.table
        ? getLabelColumns(range.table)
            .slice(0, 2)
            .map((column) => [column.name])
        : [];
      for (const columns of [...labels, editor.getKeyColumns(range)]) {
        if (columns.length > 0)
          yield {
            edits: editor.editClauses({ items: columns.map((column) => editor.formatColumnReference(range, column)) }),
          };
      }
    }
  },
};

/** `first || ' ' || last` becomes two columns. */
export const splitConcatenation: VariantRule = {
  kind: "split-text",
  weight: 0.3,
  *proposeEdits(editor) {
    const flattenConcatenation = (node: ExpressionNode): ExpressionNode[] =>
      (node.kind === "call" && node.name === "concat" ? node : asOperationNode(node, "||"))?.operands.flatMap(
        flattenConcatenation,
      ) ?? [node];
    const items = editor.select.items.flatMap((item) => {
      const values = flattenConcatenation(item.expression).filter((operand) => operand.kind !== "literal");
      return values.length > 1 ? values.map((value) => editor.getText(value)) : editor.getText(item);
    });
    if (editor.isOutput && items.length > editor.select.items.length) yield { edits: editor.editClauses({ items }) };
  },
};
