import { getAt } from "../../../../collections.js";
import type { Span } from "../../ast/nodes.js";
import { createReplacementEdit, type TextEdit } from "../../ast/text-edits.js";
import { asOperationNode } from "../../ast/traversal.js";
import { replaceOperator } from "../clause-layout.js";
import type { SelectEditor } from "../select-editor.js";
import { buildKeySubquery, findOutputTable } from "../semi-joins.js";
import type { EditProposal, VariantRule } from "../variant-rule.js";

/** EXCEPT on names drops a customer if another with the same name has an order. The variant compares keys instead. */
export const convertCompoundToKeyFilter: VariantRule = {
  kind: "compound-by-key",
  weight: 0.2,
  *proposeEdits(editor) {
    const secondArm = findSecondSetOperand(editor);
    const [firstTable, secondTable] = [editor, secondArm].map((arm) => arm && findOutputTable(arm));
    if (
      !secondArm ||
      !firstTable ||
      !secondTable ||
      firstTable.range.table !== secondTable.range.table ||
      editor.scope.role !== "output"
    )
      return;
    if (
      editor.selectsKeyColumns(firstTable.range) ||
      editor.select.items.some((item) => !editor.resolveColumn(item.expression))
    )
      return;
    const operator = getAt(editor.query.operators, 0);
    const isSingleTableSelect = editor.ranges.length === 1 && !editor.isGrouped;
    const firstConditions = isSingleTableSelect
      ? editor.clauses.where
      : [`${firstTable.keyReference} IN ${buildKeySubquery(editor, firstTable, editor.clauses.where)}`];
    const secondCondition = `${firstTable.keyReference} ${operator === "except" ? "NOT IN" : "IN"} ${buildKeySubquery(secondArm, secondTable, secondArm.clauses.where)}`;
    if (operator === "union" && firstConditions.length === 0) return;
    const where =
      operator === "union"
        ? [`${firstConditions.join(" AND ")} OR ${secondCondition}`]
        : [...firstConditions, secondCondition];
    const text = editor.formatWithChanges({
      distinct: false,
      from: [editor.getText(firstTable.range.relation)],
      where,
      groupBy: [],
      having: [],
    });
    yield {
      edits: [createReplacementEdit({ start: editor.select.start, end: secondArm.select.end }, text)],
      weightFactor: operator === "union" ? 0.3 : 1,
    };
  },
};

/**
 * `id NOT IN (...)` or an anti-join becomes EXCEPT, and a second IN becomes INTERSECT, so that rows with equal output
 * values count as one.
 */
export const convertSubqueryFilterToCompound: VariantRule = {
  kind: "compound-by-name",
  weight: 0.2,
  *proposeEdits(editor) {
    if (!editor.isOutput || editor.isGrouped || editor.query.orderBy.length > 0 || editor.query.limit) return;
    yield* proposeExceptForAntiJoin(editor);
    const { where } = editor.clauses;
    const subqueryPredicates = editor.whereConditions.map((condition) => {
      const negatedOperand = asOperationNode(condition, "not")?.operands[0];
      const predicate = asOperationNode(negatedOperand ?? condition, "in", "not in", "exists");
      if (predicate?.operands.at(-1)?.kind !== "subquery") return undefined;
      const positiveCondition =
        predicate.operator === "not in"
          ? predicate.operands.map((operand) => editor.getOperandText(operand)).join(" IN ")
          : editor.getText(predicate);
      return { excludes: !!negatedOperand !== (predicate.operator === "not in"), positive: positiveCondition };
    });
    const index = subqueryPredicates.findLastIndex((predicate) => predicate !== undefined);
    const predicate = subqueryPredicates[index];
    if (!predicate || (!predicate.excludes && subqueryPredicates.filter(Boolean).length < 2)) return;
    const arms = [where.toSpliced(index, 1), [predicate.positive]].map((conditions) =>
      editor.formatWithChanges({ distinct: false, where: conditions }),
    );
    yield {
      edits: [
        createReplacementEdit(
          editor.select,
          arms.join(` ${editor.formatSetOperator(predicate.excludes ? "EXCEPT" : "INTERSECT")} `),
        ),
      ],
    };
  },
};

/** For `a LEFT JOIN b ON ... WHERE b.id IS NULL`, where nothing else reads `b`. */
function* proposeExceptForAntiJoin(editor: SelectEditor): Iterable<EditProposal> {
  const { ranges, joinChain, clauses, select } = editor;
  const [{ type, on } = {}, ...otherJoins] = joinChain;
  const joinedRange = ranges[1];
  if (!joinedRange || type !== "left" || !on || otherJoins.length > 0) return;
  const readsJoinedRange = (span: Span): boolean => editor.findReferencedRanges(span).includes(joinedRange);
  const [nullTest, ...otherTests] = editor.whereConditions.filter(readsJoinedRange);
  if (!nullTest || !asOperationNode(nullTest, "is null") || otherTests.length > 0) return;
  if (select.items.some((item) => item.expression.kind === "star" || readsJoinedRange(item))) return;
  const where = clauses.where.toSpliced(editor.whereConditions.indexOf(nullTest), 1);
  const from = clauses.from.slice(0, 1);
  const innerJoin = `JOIN ${editor.getText(joinedRange.relation)} ON ${editor.getText(on)}`;
  const arms = [
    editor.formatWithChanges({ distinct: false, from, where }),
    editor.formatWithChanges({ distinct: false, from: [...from, innerJoin], where: [] }),
  ];
  yield { edits: [createReplacementEdit(select, arms.join(` ${editor.formatSetOperator("EXCEPT")} `))] };
}

export const changeSetOperator: VariantRule = {
  kind: "other-set-operator",
  weight: 0.02,
  *proposeEdits(editor) {
    const operator = editor.query.operators[editor.query.arms.indexOf(editor.select)];
    for (const newOperator of operator ? ["union", "intersect", "except"] : []) {
      if (newOperator !== operator)
        yield {
          edits: [replaceSetOperator(editor, newOperator.toUpperCase())],
          weightFactor: newOperator === "except" ? 0.3 : 1,
        };
    }
  },
};

/**
 * INTERSECT allows different rows to satisfy the two conditions. The variant requires one row to satisfy both, or
 * either for UNION.
 */
export const mergeCompoundConditions: VariantRule = {
  kind: "same-row",
  weight: 0.05,
  *proposeEdits(editor) {
    const secondArm = findSecondSetOperand(editor);
    const operator = editor.query.operators[0];
    if (
      !secondArm ||
      editor.isGrouped ||
      secondArm.isGrouped ||
      `${editor.clauses.from}` !== `${secondArm.clauses.from}`
    )
      return;
    const [firstConditions, secondConditions] = [editor.clauses.where, secondArm.clauses.where];
    if (secondConditions.length === 0 || (operator === "union" && firstConditions.length === 0)) return;
    const secondCondition = secondConditions.join(" AND ");
    const where =
      operator === "union"
        ? [`${firstConditions.join(" AND ")} OR ${secondCondition}`]
        : [...firstConditions, operator === "except" ? `NOT (${secondCondition})` : secondCondition];
    for (const distinct of [false, true]) {
      if (!distinct || operator !== "union")
        yield {
          edits: [
            createReplacementEdit(
              { start: editor.select.start, end: secondArm.select.end },
              editor.formatWithChanges({ distinct, where }),
            ),
          ],
        };
    }
  },
};

/** `year = 2014 OR year = 2015` becomes an INTERSECT, which requires a row for each year. */
export const splitConditionsIntoIntersect: VariantRule = {
  kind: "separate-rows",
  weight: 0.06,
  *proposeEdits(editor) {
    if (!editor.isOutput || editor.isGrouped || editor.query.orderBy.length > 0 || editor.query.limit) return;
    const { where } = editor.clauses;
    const buildIntersectEdits = (armConditions: string[][]): TextEdit[] => [
      createReplacementEdit(
        editor.select,
        armConditions
          .map((conditions) => editor.formatWithChanges({ distinct: false, where: conditions }))
          .join(` ${editor.formatSetOperator("INTERSECT")} `),
      ),
    ];
    if (where.length === 2)
      yield { edits: buildIntersectEdits(where.map((condition) => [condition])), weightFactor: 0.3 };
    for (const [index, condition] of editor.whereConditions.entries()) {
      const [left, ...values] =
        asOperationNode(condition, "in")?.operands.map((operand) => editor.getText(operand)) ?? [];
      const alternatives =
        asOperationNode(condition, "or")?.operands.map((operand) => editor.getText(operand)) ??
        values.map((value) => `${left} = ${value}`);
      if (alternatives.length === 2)
        yield { edits: buildIntersectEdits(alternatives.map((alternative) => where.with(index, alternative))) };
    }
  },
};

/** Replaces the set operator that follows the editor's SELECT. */
export function replaceSetOperator(editor: SelectEditor, operator: string): TextEdit {
  const { tokens, query, select } = editor;
  return replaceOperator(
    tokens,
    select,
    getAt(query.arms, query.arms.indexOf(select) + 1),
    editor.formatSetOperator(operator),
  );
}

/** Returns the second arm's editor if this SELECT is the first arm of a two-arm compound without ALL. */
function findSecondSetOperand({ query, select, allEditors }: SelectEditor): SelectEditor | undefined {
  const isFirstOfTwoArms = query.arms.length === 2 && query.arms[0] === select && !query.operators[0]?.endsWith("all");
  return isFirstOfTwoArms ? allEditors.find((editor) => editor.select === query.arms[1]) : undefined;
}
