// Edits of WHERE and ON that leave the rest of the SELECT as its author wrote it.

import type { RangeVariable } from "../analysis/scope.js";
import type { ExpressionNode, JoinNode } from "../ast/nodes.js";
import { createInsertionEdit, createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import { asOperationNode, getConjuncts } from "../ast/traversal.js";
import { getWhitespaceAfter } from "../variants/clause-layout.js";
import type { SelectEditor } from "../variants/select-editor.js";

function findLeftJoin({ scope }: SelectEditor, { relation }: RangeVariable): JoinNode | undefined {
  return scope.joins.find(({ type, right }) => type === "left" && right === relation);
}

/**
 * Returns the clauses whose conjuncts remove rows of `range`, starting with the one that takes new conditions. For the
 * nullable side of an outer join that is its ON, since a condition in WHERE would drop the rows that the join preserves.
 */
export function listFilteringClauses(editor: SelectEditor, range: RangeVariable): (ExpressionNode | undefined)[] {
  if (!range.isNullable)
    return [editor.select.where, ...editor.scope.joins.flatMap(({ type, on }) => (type === "inner" && on) || [])];
  const on = findLeftJoin(editor, range)?.on;
  return on ? [on] : [];
}

/** Returns " AND ", or the same on a new line if the clause has one condition on each line. */
function getConjunctSeparator({ tokens }: SelectEditor, clause: ExpressionNode): string {
  const [first, second] = getConjuncts(clause);
  return `${first && second ? getWhitespaceAfter(tokens, tokens.includeParentheses(first).end) : " "}AND `;
}

/** Returns no edits if `range` has no filtering clause. */
export function buildAddConditionEdits(editor: SelectEditor, range: RangeVariable, condition: string): TextEdit[] {
  const clauses = listFilteringClauses(editor, range);
  const [clause] = clauses;
  if (!clause) return clauses.length > 0 ? editor.editClauses({ where: [condition] }) : [];
  const { start, end } = editor.tokens.includeParentheses(clause);
  const parentheses =
    asOperationNode(clause, "or") && start === clause.start
      ? [createInsertionEdit(start, "("), createInsertionEdit(end, ")")]
      : [];
  return [...parentheses, createInsertionEdit(end, getConjunctSeparator(editor, clause) + condition)];
}

/** Removes the conjuncts `removed` from `clause`. `replacement`, if given, takes the position of the first. */
export function buildRemoveConditionEdits(
  editor: SelectEditor,
  clause: ExpressionNode,
  removed: ExpressionNode[],
  replacement?: string,
): TextEdit[] {
  const conditions = getConjuncts(clause).flatMap((node) => {
    if (!removed.includes(node)) return editor.getConditionText(node);
    return node === removed[0] ? (replacement ?? []) : [];
  });
  if (conditions.length === 0 && clause === editor.select.where) return editor.editClauses({ where: [] });
  return [createReplacementEdit(clause, conditions.join(getConjunctSeparator(editor, clause)) || "1 = 1")];
}
