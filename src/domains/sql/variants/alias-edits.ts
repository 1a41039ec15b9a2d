import { needsParentheses } from "../ast/operators.js";
import { applyTextEdits, createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import type { SelectEditor } from "./select-editor.js";

/**
 * Returns `edits` plus edits that remove the alias of each output item that they change and inline its references. A
 * stale alias, as in `MIN(age) AS oldest`, would be misleading.
 */
export function addAliasRemovalEdits(editor: SelectEditor, edits: TextEdit[]): TextEdit[] {
  const { names, sql } = editor.analysis;
  const aliasEdits = (editor.isOutput ? editor.select.items : []).flatMap((item) => {
    const itemEdits = edits.filter(({ span }) => span.start >= item.start && span.end <= item.end);
    if (item.alias === undefined || itemEdits.length === 0) return [];
    const expressionSpan = editor.tokens.includeParentheses(item.expression);
    const references = editor.aliasReferences.filter(
      (node) => node.kind === "column" && names.getBinding(node)?.item === item,
    );
    const text = applyTextEdits(sql, itemEdits, expressionSpan);
    const replacementText = needsParentheses(item.expression) ? `(${text})` : text;
    return [
      createReplacementEdit({ start: expressionSpan.end, end: item.end }, ""),
      ...references.map((node) => createReplacementEdit(node, replacementText)),
    ];
  });
  return [...edits, ...aliasEdits];
}
