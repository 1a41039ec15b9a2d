import { getAt } from "../../../../collections.js";
import type { ComparisonOperator, ExpressionNode, Operator } from "../../ast/nodes.js";
import { createReplacementEdit } from "../../ast/text-edits.js";
import { asOperationNode, getConjuncts, getConstantValue } from "../../ast/traversal.js";
import { replaceOperator } from "../clause-layout.js";
import type { SelectEditor } from "../select-editor.js";
import { buildKeySubquery, findOutputTable, getOutputTableConditionMask } from "../semi-joins.js";
import type { EditProposal, VariantRule } from "../variant-rule.js";

const MS_PER_DAY = 86_400_000;

/** Switches between exclusive and inclusive bounds: "more than 5" and "5 or more". */
export const toggleBoundInclusivity: VariantRule = {
  kind: "other-bound",
  weight: 0.04,
  *proposeEdits(editor) {
    yield* proposeOperatorReplacements(editor, { "<": ["<="], "<=": ["<"], ">": [">="], ">=": [">"] });
    for (const between of editor.findOperations("between")) {
      const [value, low, high] = between.operands.map((operand) => editor.getOperandText(operand));
      const isWhereCondition = editor.whereConditions.includes(between);
      for (const lowerOperator of [">", ">="]) {
        const text = `${value} ${lowerOperator} ${low} AND ${value} < ${high}`;
        yield { edits: [createReplacementEdit(between, isWhereCondition ? text : `(${text})`)], weightFactor: 0.3 };
      }
    }
  },
};

/** On a timestamp column, `<= '2024-12-31'` ends at the start of that day. This includes the whole day. */
export const includeWholeEndDate: VariantRule = {
  kind: "whole-last-day",
  weight: 0.4,
  *proposeEdits(editor) {
    for (const [index, condition] of editor.whereConditions.entries()) {
      const [left, ...bounds] = asOperationNode(condition, "<=", "between", "=")?.operands ?? [];
      const day = `${getConstantValue(bounds.at(-1))}`;
      const nextDay = /^\d{4}-\d\d-\d\d$/.test(day)
        ? new Date(Date.parse(day) + MS_PER_DAY).toJSON()?.slice(0, 10)
        : undefined;
      if (!left || !nextDay || !hasTimeOfDay(editor, left)) continue;
      const lowerBoundConditions = asOperationNode(condition, "<=")
        ? []
        : [`${editor.getText(left)} >= ${editor.getOperandText(getAt(bounds, 0))}`];
      yield {
        edits: editor.editClauses({
          where: editor.clauses.where.toSpliced(
            index,
            1,
            ...lowerBoundConditions,
            `${editor.getText(left)} < '${nextDay}'`,
          ),
        }),
      };
    }
  },
};

export const changeComparisonOperator: VariantRule = {
  kind: "other-comparison",
  weight: 0.01,
  proposeEdits: (editor) =>
    proposeOperatorReplacements(editor, {
      "<": [">"],
      ">": ["<"],
      "<=": [">=", "="],
      ">=": ["<=", "="],
      "=": [">="],
      "<>": ["="],
    }),
};

export const dropFilter: VariantRule = {
  kind: "drop-filter",
  weight: 0.015,
  *proposeEdits(editor) {
    for (const clause of ["where", "having"] as const) {
      for (const [index, condition] of getConjuncts(editor.select[clause]).entries()) {
        if (editor.analysis.isJoinCondition(condition)) continue;
        const weightFactor = asOperationNode(condition, "is not null") ? 5 : 1;
        yield { edits: editor.editClauses({ [clause]: editor.clauses[clause].toSpliced(index, 1) }), weightFactor };
        const alternatives =
          asOperationNode(condition, "or")?.operands.map((operand) => editor.getOperandText(operand)) ?? [];
        for (const droppedIndex of alternatives.keys()) {
          const remainingOperands = alternatives.toSpliced(droppedIndex, 1);
          const text =
            remainingOperands.length > 1 ? `(${remainingOperands.join(" OR ")})` : getAt(remainingOperands, 0);
          yield {
            edits: editor.editClauses({ [clause]: editor.clauses[clause].with(index, text) }),
            weightFactor: 0.3,
          };
        }
      }
    }
  },
};

export const swapAndOr: VariantRule = {
  kind: "and-for-or",
  weight: 0.01,
  *proposeEdits(editor) {
    for (const clause of ["where", "having"] as const) {
      const conditions = getConjuncts(editor.select[clause]);
      const texts = editor.clauses[clause];
      for (const [index, condition] of conditions.entries()) {
        const alternatives = asOperationNode(condition, "or")?.operands.map((operand) =>
          editor.getOperandText(operand),
        );
        if (alternatives) yield { edits: editor.editClauses({ [clause]: texts.toSpliced(index, 1, ...alternatives) }) };
        const nextCondition = conditions[index + 1];
        if (
          !nextCondition ||
          editor.analysis.isJoinCondition(condition) ||
          editor.analysis.isJoinCondition(nextCondition)
        )
          continue;
        const disjunction = `${texts[index]} OR ${texts[index + 1]}`;
        yield {
          edits: editor.editClauses({
            [clause]: texts.toSpliced(index, 2, texts.length > 2 ? `(${disjunction})` : disjunction),
          }),
        };
      }
    }
  },
};

/** Switches between `a OR b AND c` and `(a OR b) AND c`. */
export const regroupConditions: VariantRule = {
  kind: "regroup",
  weight: 0.2,
  *proposeEdits(editor) {
    const joinOperands = (nodes: ExpressionNode[], operator: string): string =>
      nodes.map((node) => editor.getOperandText(node)).join(` ${operator} `);
    for (const operation of editor.findOperations("and", "or")) {
      const [outerOperator, innerOperator] = operation.operator === "or" ? ["OR", "AND"] : ["AND", "OR"];
      for (const index of new Set([0, operation.operands.length - 1])) {
        const innerOperands = asOperationNode(
          operation.operands[index],
          operation.operator === "or" ? "and" : "or",
        )?.operands;
        if (!innerOperands) continue;
        const remainingOperands = operation.operands.toSpliced(index, 1);
        const regrouped =
          index === 0
            ? `${joinOperands(innerOperands.slice(0, -1), innerOperator)} ${innerOperator} (${joinOperands([...innerOperands.slice(-1), ...remainingOperands], outerOperator)})`
            : `(${joinOperands([...remainingOperands, ...innerOperands.slice(0, 1)], outerOperator)}) ${innerOperator} ${joinOperands(innerOperands.slice(1), innerOperator)}`;
        yield {
          edits: [createReplacementEdit(operation, regrouped)],
          weightFactor: operation.operator === "or" ? 1 : 0.1,
        };
      }
    }
  },
};

/** `pet <> 'cat'` matches owners of any other pet. The variant matches owners who have no cat. */
export const convertInequalityToAntiJoin: VariantRule = {
  kind: "none-at-all",
  weight: 0.05,
  *proposeEdits(editor) {
    const outputTable =
      editor.isOutput && !editor.isGrouped && editor.ranges.length > 1 ? findOutputTable(editor) : undefined;
    if (!outputTable) return;
    const outputTableMask = getOutputTableConditionMask(editor, outputTable);
    const { where } = editor.clauses;
    for (const [index, condition] of editor.whereConditions.entries()) {
      const operands = asOperationNode(condition, "<>")?.operands;
      if (!operands || outputTableMask[index] || editor.findReferencedRanges(condition).includes(outputTable.range))
        continue;
      const invertedConditions = where.with(
        index,
        operands.map((operand) => editor.getOperandText(operand)).join(" = "),
      );
      const keySubquery = buildKeySubquery(
        editor,
        outputTable,
        invertedConditions.filter((_, conditionIndex) => !outputTableMask[conditionIndex]),
      );
      const keptConditions = where.filter((_, conditionIndex) => outputTableMask[conditionIndex]);
      yield {
        edits: editor.editClauses({
          from: [editor.getText(outputTable.range.relation)],
          where: [...keptConditions, `${outputTable.keyReference} NOT IN ${keySubquery}`],
        }),
      };
    }
  },
};

function* proposeOperatorReplacements(
  editor: SelectEditor,
  replacements: Partial<Record<Operator, ComparisonOperator[]>>,
): Iterable<EditProposal> {
  for (const comparison of editor.findOperations(...(Object.keys(replacements) as Operator[]))) {
    const [left, right] = comparison.operands;
    if (!left || !right || editor.analysis.isJoinCondition(comparison)) continue;
    for (const operator of replacements[comparison.operator] ?? []) {
      const isNonNumericOrdering =
        operator === ">=" &&
        comparison.operator === "=" &&
        !(right.kind === "literal" && typeof right.value === "number");
      if (!isNonNumericOrdering) yield { edits: [replaceOperator(editor.tokens, left, right, operator)] };
    }
  }
}

/** Whether `node` is a reference to a timestamp, also through a subquery, CTE or view. */
function hasTimeOfDay(editor: SelectEditor, node: ExpressionNode): boolean {
  const isTimestampColumn = node.kind === "column" && editor.analysis.types.get(node).type === "timestamp";
  return isTimestampColumn || !!editor.resolveColumn(node)?.dateFormat?.includes("H");
}
