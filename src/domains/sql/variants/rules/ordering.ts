import { unique } from "../../../../collections.js";
import { createReplacementEdit } from "../../ast/text-edits.js";
import type { VariantRule } from "../variant-rule.js";
import { buildEqualsToInEdits } from "./ties.js";

/** Reverses one sort key of the query, of a window or of an aggregate. */
export const reverseSortOrder: VariantRule = {
  kind: "reverse-order",
  weight: 0.01,
  *proposeEdits({ query, select, scope, analysis, tokens }) {
    const callKeys = scope.expressions.flatMap((node) =>
      node.kind === "call" ? [...node.orderBy, ...(analysis.names.getWindow(node)?.orderBy ?? [])] : [],
    );
    for (const { expression, descending, nulls, end } of unique([
      ...(query.arms[0] === select ? query.orderBy : []),
      ...callKeys,
    ])) {
      const modifiers = `${descending ? "" : " DESC"}${nulls ? ` NULLS ${nulls.toUpperCase()}` : ""}`;
      yield { edits: [createReplacementEdit({ start: tokens.includeParentheses(expression).end, end }, modifiers)] };
    }
  },
};

export const dropLimit: VariantRule = {
  kind: "drop-limit",
  weight: 0.005,
  *proposeEdits(editor) {
    const outerEdits = editor.clauses.limit.length > 0 && buildEqualsToInEdits(editor);
    if (outerEdits) yield { edits: [...outerEdits, ...editor.editClauses({ limit: [] })] };
  },
};

export const addLimit: VariantRule = {
  kind: "add-limit",
  weight: 0.03,
  *proposeEdits(editor) {
    if (editor.isOutput && editor.query.orderBy.length > 0 && !editor.query.limit)
      yield { edits: editor.editClauses({ limit: ["LIMIT 1"] }) };
  },
};
