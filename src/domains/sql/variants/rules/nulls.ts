import { createInsertionEdit, createReplacementEdit } from "../../ast/text-edits.js";
import { asOperationNode, getConstantValue } from "../../ast/traversal.js";
import type { VariantRule } from "../variant-rule.js";

/** NULL sorts before every value in one direction, so it can displace a real value from the rows that LIMIT keeps. */
export const excludeNullSortKeys: VariantRule = {
  kind: "skip-blanks",
  weight: 0.15,
  *proposeEdits(editor) {
    const sortKey = editor.isStandalone && editor.query.limit ? editor.query.orderBy[0] : undefined;
    if (!sortKey || sortKey.nulls || sortKey.descending !== editor.analysis.syntax.nullsSortHigh) return;
    const sortExpression = editor.analysis.names.resolveAlias(sortKey.expression);
    const { inputs, isCount } = editor.analysis.lineage.get(sortExpression);
    const hasOuterJoin = editor.ranges.some((range) => range.isNullable);
    if (
      isCount ||
      !(hasOuterJoin || inputs.some((column) => editor.analysis.schema.getColumnDefinition(column).hasNulls))
    )
      return;
    if (editor.isGrouped || !editor.resolveColumn(sortExpression)) {
      const edit = editor.analysis.dialect.capabilities.lacksNullsLast
        ? createInsertionEdit(sortKey.start, `(${editor.getText(sortExpression)}) IS NULL, `)
        : createInsertionEdit(sortKey.end, " NULLS LAST");
      yield { edits: [edit] };
      return;
    }
    const condition = `${editor.getText(sortExpression)} IS NOT NULL`;
    if (!editor.clauses.where.includes(condition))
      yield { edits: editor.editClauses({ where: [...editor.clauses.where, condition] }) };
  },
};

/** A NULL in the list makes NOT IN reject every row. */
export const excludeNullsFromNotIn: VariantRule = {
  kind: "not-in-blanks",
  weight: 0.05,
  *proposeEdits(editor) {
    const negatedInOperations = editor
      .findOperations("not")
      .flatMap(({ operands }) => asOperationNode(operands[0], "in") ?? []);
    for (const { operands } of [...editor.findOperations("not in"), ...negatedInOperations]) {
      const subqueryEditor = editor.findSubqueryEditor(operands[1]);
      const item = subqueryEditor?.select.items[0]?.expression;
      if (!subqueryEditor || !item || !subqueryEditor.resolveColumn(item)?.hasNulls) continue;
      const condition = `${subqueryEditor.getText(item)} IS NOT NULL`;
      if (!subqueryEditor.clauses.where.includes(condition))
        yield { edits: subqueryEditor.editClauses({ where: [...subqueryEditor.clauses.where, condition] }) };
    }
  },
};

/** `status <> 'refunded'` excludes rows whose `status` is NULL. This includes them. */
export const includeNullRows: VariantRule = {
  kind: "keep-blanks",
  weight: 0.15,
  *proposeEdits(editor) {
    for (const [index, condition] of editor.whereConditions.entries()) {
      const [left, value] = asOperationNode(condition, "<>", "not in", "not like")?.operands ?? [];
      if (!left || getConstantValue(value) === undefined || !editor.resolveColumn(left)?.hasNulls) continue;
      const nullSafeCondition = `(${editor.getText(condition)} OR ${editor.getText(left)} IS NULL)`;
      yield { edits: editor.editClauses({ where: editor.clauses.where.with(index, nullSafeCondition) }) };
    }
  },
};

/** After an outer join, the sum for an unmatched row is NULL, where users expect 0. */
export const coalesceSumToZero: VariantRule = {
  kind: "zero-for-blank",
  weight: 0.3,
  *proposeEdits(editor) {
    if (!editor.ranges.some((range) => range.isNullable)) return;
    const sumCalls = editor.select.items
      .map((item) => item.expression)
      .filter((node) => node.kind === "call" && node.name === "sum");
    if (sumCalls.length > 0)
      yield { edits: sumCalls.map((node) => createReplacementEdit(node, `COALESCE(${editor.getText(node)}, 0)`)) };
  },
};
