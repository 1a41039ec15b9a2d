import { getAt } from "../../../../collections.js";
import { getSortKeys } from "../../analysis/scope.js";
import type { ExpressionNode } from "../../ast/nodes.js";
import { createInsertionEdit, createReplacementEdit, type TextEdit } from "../../ast/text-edits.js";
import { asOperationNode, collectExpressions, getChildExpressions, getConstantValue } from "../../ast/traversal.js";
import { MoneyUnitInferrer } from "../../descriptions/money-units.js";
import { replaceWithFirstOperand } from "../call-edits.js";
import type { VariantRule } from "../variant-rule.js";

/** Integer division truncates: `1 / 2` is 0. */
export const useRealDivision: VariantRule = {
  kind: "real-division",
  weight: 0.3,
  *proposeEdits(editor) {
    const mayTruncate = (division: ExpressionNode): boolean =>
      ["integer", "other"].includes(editor.analysis.types.get(division).type);
    const edits = editor
      .findOperations("/")
      .filter(mayTruncate)
      .map(({ operands }) => createInsertionEdit(editor.tokens.includeParentheses(getAt(operands, 0)).end, " * 1.0"));
    if (edits.length > 0) yield { edits };
  },
};

/** Removes the casts and `.0` suffixes that make a division floating-point. */
export const useIntegerDivision: VariantRule = {
  kind: "whole-division",
  weight: 0.02,
  *proposeEdits(editor) {
    const buildIntegerEdits = (node: ExpressionNode): TextEdit[] => {
      if (node.kind === "cast" && node.type.type === "real") return [replaceWithFirstOperand(editor, node)];
      if (node.kind === "literal" && node.type === "real" && Number.isSafeInteger(node.value))
        return [createReplacementEdit(node, `${node.value}`)];
      return getChildExpressions(node).flatMap(buildIntegerEdits);
    };
    for (const edits of editor.findOperations("/").map(buildIntegerEdits)) if (edits.length > 0) yield { edits };
  },
};

export const dropRounding: VariantRule = {
  kind: "drop-rounding",
  weight: 0.1,
  *proposeEdits(editor) {
    const roundCalls = editor.select.items.flatMap(({ expression }) =>
      expression.kind === "call" && expression.name === "round" && expression.operands.length > 0 ? expression : [],
    );
    if (roundCalls.length > 0)
      yield { edits: roundCalls.map((call) => createReplacementEdit(call, editor.getText(getAt(call.operands, 0)))) };
  },
};

/** Switches between a fraction and a percentage. */
export const togglePercentage: VariantRule = {
  kind: "percentage",
  weight: 0.03,
  *proposeEdits(editor) {
    for (const { expression } of editor.isOutput ? editor.select.items : []) {
      const nodes = collectExpressions([expression]);
      if (!asOperationNode(expression, "*", "/") || !nodes.some((node) => asOperationNode(node, "/"))) continue;
      // Cents that are divided by 100 are the same amount in another unit.
      if (typeof new MoneyUnitInferrer(editor.analysis).get(expression) === "object") continue;
      const hundredLiteral = nodes.find((node) => node.kind === "literal" && node.value === 100);
      yield {
        edits: [
          hundredLiteral ? createReplacementEdit(hundredLiteral, "1.0") : createInsertionEdit(expression.end, " * 100"),
        ],
      };
    }
  },
};

/** Numbers stored as text sort '9' after '10'. This adds or removes a numeric cast. */
export const toggleNumericCast: VariantRule = {
  kind: "numbers-in-text",
  weight: 0.01,
  *proposeEdits(editor) {
    const isNumericTextColumn = (node: ExpressionNode | undefined): boolean => {
      const column = editor.resolveColumn(node);
      return column?.type === "text" && column.holds === "number";
    };
    const comparedNodes = [
      ...getSortKeys(editor.scope).map((key) => key.expression),
      ...editor.aggregates.flatMap((call) => (call.name === "min" || call.name === "max" ? call.operands : [])),
      ...editor.findOperations("<", "<=", ">", ">=", "between").map(({ operands }) => getAt(operands, 0)),
    ].filter(isNumericTextColumn);
    for (const { operands } of editor.findOperations("<", "<=", ">", ">=")) {
      const [left, bound] = [operands[0], getConstantValue(operands[1])];
      const isNumeral = typeof bound === "string" && /^\d+(\.\d+)?$/.test(bound);
      if (left?.kind === "json-access" && left.result !== "json" && isNumeral) comparedNodes.push(left);
    }
    if (comparedNodes.length > 0)
      yield {
        edits: comparedNodes.map((node) => createReplacementEdit(node, `CAST(${editor.getText(node)} AS REAL)`)),
      };
    const casts = editor.scope.expressions
      .filter((node) => node.kind === "cast")
      .filter(({ operand }) => isNumericTextColumn(operand));
    if (casts.length > 0) yield { edits: casts.map((cast) => replaceWithFirstOperand(editor, cast)), weightFactor: 5 };
  },
};
