import { getAt } from "../../../collections.js";
import type { CallNode, CastNode } from "../ast/nodes.js";
import { needsParentheses } from "../ast/operators.js";
import { createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import type { SelectEditor } from "./select-editor.js";

/** Groups a SELECT's equivalent aggregate calls as `[firstCall, allOccurrences]`. Calls with FILTER are skipped. */
export function groupAggregateCalls(editor: SelectEditor): [CallNode, CallNode[]][] {
  const callsByForm = Map.groupBy(
    editor.aggregates.filter((call) => !call.filter),
    (call) => editor.analysis.getExpressionForm(call),
  );
  return [...callsByForm.values()].map((calls) => [getAt(calls, 0), calls]);
}

export function findCountStarCalls(editor: SelectEditor): CallNode[] {
  return editor.aggregates.filter((call) => call.name === "count" && call.operands.length === 0 && !call.filter);
}

export function replaceCalls(calls: CallNode[], text: string): TextEdit[] {
  return calls.map((call) => createReplacementEdit(call, text));
}

export function replaceWithFirstOperand(editor: SelectEditor, node: CallNode | CastNode): TextEdit {
  const operand = node.kind === "cast" ? node.operand : getAt(node.operands, 0);
  return createReplacementEdit(
    node,
    needsParentheses(operand) ? `(${editor.getText(operand)})` : editor.getText(operand),
  );
}

export function renameCall({ start, name }: CallNode, newName: string): TextEdit {
  return createReplacementEdit({ start, end: start + name.length }, newName.toUpperCase());
}
