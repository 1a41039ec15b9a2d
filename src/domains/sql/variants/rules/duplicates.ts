import { getAt } from "../../../../collections.js";
import type { RangeVariable } from "../../analysis/scope.js";
import { asOperationNode } from "../../ast/traversal.js";
import { findCountStarCalls, groupAggregateCalls, replaceCalls } from "../call-edits.js";
import type { SelectEditor } from "../select-editor.js";
import { buildKeySubquery, findOutputTable, getOutputTableConditionMask } from "../semi-joins.js";
import type { VariantRule } from "../variant-rule.js";
import { replaceSetOperator } from "./compounds.js";

export const addDistinct: VariantRule = {
  kind: "add-distinct",
  weight: 0.2,
  *proposeEdits(editor) {
    if (
      !editor.select.distinct &&
      editor.select.distinctOn.length === 0 &&
      canDuplicatesAffectOutput(editor) &&
      !editor.ranges.every((range) => editor.selectsKeyColumns(range))
    )
      yield {
        edits: editor.editClauses({ distinct: true }),
        weightFactor: editor.isGrouped || editor.query.limit ? 0.015 : editor.ranges.length > 1 ? 1 : 0.2,
      };
  },
};

export const dropDistinct: VariantRule = {
  kind: "drop-distinct",
  weight: 0.25,
  *proposeEdits(editor) {
    const { distinct, distinctOn } = editor.select;
    if (distinctOn.length > 0 || (distinct && canDuplicatesAffectOutput(editor)))
      yield { edits: editor.editClauses({ distinct: false }) };
  },
};

/** Switches between `count(city)` and `count(DISTINCT city)`. */
export const toggleDistinctAggregate: VariantRule = {
  kind: "count-distinct",
  weight: 0.15,
  *proposeEdits(editor) {
    for (const [{ name, distinct, operands }, occurrences] of groupAggregateCalls(editor)) {
      const [operand, ...otherOperands] = operands;
      if (!operand || otherOperands.length > 0 || operand.kind === "literal" || (name !== "count" && !distinct))
        continue;
      yield {
        edits: replaceCalls(
          occurrences,
          `${name.toUpperCase()}(${distinct ? "" : "DISTINCT "}${editor.getText(operand)})`,
        ),
      };
    }
  },
};

/** `count(*)` becomes a distinct count of a primary or foreign key. */
export const countDistinctKeys: VariantRule = {
  kind: "count-things",
  weight: 0.04,
  *proposeEdits(editor) {
    const countStarCalls = findCountStarCalls(editor);
    if (countStarCalls.length === 0) return;
    const { foreignKeys } = editor.analysis.schema;
    const keyReferences = editor.ranges.flatMap((range) => {
      const keyColumns =
        editor.ranges.length > 1 && editor.getKeyColumns(range).length === 1 ? editor.getKeyColumns(range) : [];
      const foreignKeyColumns = foreignKeys.flatMap((foreignKey) =>
        foreignKey.child === range.table && foreignKey.columnPairs.length === 1
          ? getAt(foreignKey.columnPairs, 0)[0]
          : [],
      );
      return [...keyColumns, ...foreignKeyColumns].map((column) => editor.formatColumnReference(range, column));
    });
    for (const keyReference of keyReferences)
      yield {
        edits: replaceCalls(countStarCalls, `COUNT(DISTINCT ${keyReference})`),
        weightFactor: 1 / Math.sqrt(keyReferences.length),
      };
  },
};

export const toggleUnionAll: VariantRule = {
  kind: "union-all",
  weight: 0.05,
  *proposeEdits(editor) {
    const index = editor.query.arms.indexOf(editor.select);
    const operator = editor.query.operators[index];
    if (operator?.startsWith("union"))
      yield { edits: [replaceSetOperator(editor, operator === "union" ? "UNION ALL" : "UNION")] };
  },
};

/**
 * A join repeats a customer for each order. IN returns each customer once, without merging customers who have the same
 * name.
 */
export const convertJoinToSemiJoin: VariantRule = {
  kind: "once-per-key",
  weight: 0.1,
  *proposeEdits(editor) {
    const { select, query, clauses } = editor;
    if (!editor.isOutput || select.groupBy.length > 0 || query.limit || editor.ranges.length < 2) return;
    const outputTable = findOutputTable(editor);
    if (!outputTable || !isDuplicatedByJoin(editor, outputTable.range)) return;
    const outputTableMask = getOutputTableConditionMask(editor, outputTable);
    const keySubquery = buildKeySubquery(
      editor,
      outputTable,
      clauses.where.filter((_, index) => !outputTableMask[index]),
    );
    const where = [
      ...clauses.where.filter((_, index) => outputTableMask[index]),
      `${outputTable.keyReference} IN ${keySubquery}`,
    ];
    yield { edits: editor.editClauses({ distinct: false, from: [editor.getText(outputTable.range.relation)], where }) };
  },
};

/** `id IN (SELECT ...)` becomes a join, which returns one row per match. */
export const convertSemiJoinToJoin: VariantRule = {
  kind: "once-per-match",
  weight: 0.15,
  *proposeEdits(editor) {
    for (const [index, condition] of editor.whereConditions.entries()) {
      const [left, subquery] = asOperationNode(condition, "in")?.operands ?? [];
      const subqueryEditor = editor.findSubqueryEditor(subquery);
      const [item] = subqueryEditor?.select.items ?? [];
      if (
        !left ||
        !subqueryEditor ||
        !item ||
        subqueryEditor.isGrouped ||
        subqueryEditor.query.limit ||
        subqueryEditor.select.distinctOn.length > 0 ||
        subqueryEditor.query.ctes.length > 0 ||
        subqueryEditor.ranges.length !== 1
      )
        continue;
      const name = subqueryEditor.formatRangeName(getAt(subqueryEditor.ranges, 0)).toLowerCase();
      if (editor.ranges.some((range) => editor.formatRangeName(range).toLowerCase() === name)) continue;
      const [outerClauses, innerClauses] = [editor.qualifiedClauses, subqueryEditor.qualifiedClauses];
      const join = `JOIN ${innerClauses.from[0]} ON ${editor.getText(left, true)} = ${subqueryEditor.getText(item.expression, true)}`;
      yield {
        edits: editor.editClauses({
          ...outerClauses,
          from: [...outerClauses.from, join],
          where: outerClauses.where.toSpliced(index, 1, ...innerClauses.where),
        }),
      };
    }
  },
};

function canDuplicatesAffectOutput({ scope, query, select, isGrouped }: SelectEditor): boolean {
  const returnsSingleRow = isGrouped && select.groupBy.length === 0;
  return (
    !returnsSingleRow &&
    (scope.role === "output" || scope.role === "table") &&
    query.operators.every((operator) => operator === "union all")
  );
}

/** Whether a join can match a row of `range`, directly or through another table, with several rows. */
function isDuplicatedByJoin(editor: SelectEditor, range: RangeVariable): boolean {
  const rangesJoinedOnKey = editor.analysis
    .getColumnEqualities(editor.scope)
    .flat()
    .flatMap((node) => {
      const column = editor.resolveColumn(node);
      return column && `${editor.getKeyColumns(column.range)}` === column.name ? column.range : [];
    });
  return (
    rangesJoinedOnKey.includes(range) ||
    editor.ranges.some((otherRange) => otherRange !== range && !rangesJoinedOnKey.includes(otherRange))
  );
}
