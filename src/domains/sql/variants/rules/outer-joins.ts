import { getAt } from "../../../../collections.js";
import type { RangeVariable } from "../../analysis/scope.js";
import type { Span } from "../../ast/nodes.js";
import { asOperationNode, getConjuncts } from "../../ast/traversal.js";
import { findCountStarCalls, replaceCalls } from "../call-edits.js";
import { replaceOperator, type SelectClauses } from "../clause-layout.js";
import { isRowPreservingLookup } from "../foreign-key-joins.js";
import type { SelectEditor } from "../select-editor.js";
import type { VariantRule } from "../variant-rule.js";

/** Keeps unmatched rows, such as customers without orders, with a count of 0. */
export const convertToOuterJoin: VariantRule = {
  kind: "outer-join",
  weight: 0.2,
  *proposeEdits(editor) {
    const { ranges, joinChain, select, query } = editor;
    if (joinChain.length === 0 || !joinChain.every(({ type, on }) => type === "inner" && on)) return;
    if (editor.scope.role === "values" || editor.scope.role === "exists") return;
    const selectedRanges = (
      editor.isGrouped ? select.items.filter((item) => editor.resolveColumn(item.expression)) : select.items
    ).flatMap((item) => editor.findReferencedRanges(item));
    const joinOrders = joinChain.length === 1 ? [ranges, ranges.toReversed()] : [ranges];
    for (const [preservedRange, ...nullableRanges] of joinOrders) {
      if (!preservedRange || !selectedRanges.includes(preservedRange)) continue;
      if (nullableRanges.every((range) => joinChain.some(({ on }) => isRowPreservingLookup(editor, range, on))))
        continue;
      const referencesNullableRange = (span: Span): boolean =>
        editor.findReferencedRanges(span).some((range) => range !== preservedRange);
      const movedConditions = editor.clauses.where.filter((_, index) =>
        referencesNullableRange(getAt(editor.whereConditions, index)),
      );
      // A WHERE condition on the nullable side would drop the unmatched rows again, and only a grouped query can move
      // it to ON.
      if (movedConditions.length > 0 && (!editor.isGrouped || nullableRanges.length > 1)) continue;
      const conditions = joinChain.map(({ on }) => getConjuncts(on).map((node) => editor.getConditionText(node)));
      const from = nullableRanges.map(
        (range, index) =>
          `LEFT JOIN ${editor.getText(range.relation)} ON ${[...getAt(conditions, index), ...movedConditions].join(" AND ")}`,
      );
      const edits = editor.editClauses({
        ...replaceCountStarInClauses(
          editor,
          false,
          findOuterJoinMatchColumn(editor, getAt(nullableRanges, nullableRanges.length - 1)),
        ),
        from: [editor.getText(preservedRange.relation), ...from],
        where: editor.clauses.where.filter((condition) => !movedConditions.includes(condition)),
      });
      const selectsTopRows = query.limit && query.orderBy[0]?.descending;
      yield { edits, weightFactor: selectsTopRows ? 0.02 : editor.isGrouped && !select.having ? 1 : 0.1 };
    }
  },
};

export const convertToInnerJoin: VariantRule = {
  kind: "inner-join",
  weight: 0.3,
  *proposeEdits(editor) {
    const edits = editor.scope.joins
      .filter(({ type }) => type === "left" || type === "right" || type === "full")
      .map(({ left, right, natural }) =>
        replaceOperator(editor.tokens, left, right, natural ? "NATURAL JOIN" : "JOIN"),
      );
    const isAntiJoin = editor.whereConditions.some((condition) => asOperationNode(condition, "is null"));
    if (edits.length > 0 && !isAntiJoin) yield { edits };
  },
};

/** After an outer join, `count(*)` returns 1 for a customer without orders. */
export const countMatchedRows: VariantRule = {
  kind: "count-matches",
  weight: 0.3,
  *proposeEdits(editor) {
    const nullableRange = editor.ranges.findLast((range) => range.isNullable);
    const column = nullableRange && findOuterJoinMatchColumn(editor, nullableRange);
    const edits = column ? replaceCalls(findCountStarCalls(editor), `COUNT(${column})`) : [];
    if (edits.length > 0) yield { edits };
  },
};

/** Adds the customers without orders to `SELECT customer_id, count(*) FROM orders GROUP BY customer_id`. */
export const includeEmptyGroups: VariantRule = {
  kind: "empty-groups",
  weight: 0.1,
  *proposeEdits(editor) {
    const [key, ...otherKeys] = editor.select.groupBy;
    const column = editor.resolveColumn(key);
    if (
      !editor.isOutput ||
      !key ||
      !column ||
      otherKeys.length > 0 ||
      editor.ranges.length > 1 ||
      editor.aggregates.length === 0
    )
      return;
    if (editor.query.limit && editor.query.orderBy[0]?.descending) return;
    for (const { child, parent, columnPairs } of editor.analysis.schema.foreignKeys) {
      const [childColumn, parentColumn] = getAt(columnPairs, 0);
      if (child !== column.range.table || child === parent || columnPairs.length > 1 || childColumn !== column.name)
        continue;
      const childReference = editor.formatColumnReference(column.range, childColumn, true);
      const parentKey = editor.formatTableColumn(parent, parentColumn);
      const { qualifiedClauses } = editor;
      const isGroupKeyItem = (index: number): boolean =>
        editor.resolveColumn(getAt(editor.select.items, index).expression)?.name === childColumn;
      const countingClauses = replaceCountStarInClauses(editor, true, childReference);
      yield {
        edits: editor.editClauses({
          ...countingClauses,
          items: countingClauses.items.map((item, index) => (isGroupKeyItem(index) ? parentKey : item)),
          from: [
            editor.formatTableName(parent),
            `LEFT JOIN ${qualifiedClauses.from[0]} ON ${[`${childReference} = ${parentKey}`, ...qualifiedClauses.where].join(" AND ")}`,
          ],
          where: [],
          groupBy: [parentKey],
        }),
        weightFactor: editor.select.having ? 0.1 : 1,
      };
    }
  },
};

/** Returns a column of `range` that an ON condition compares, which is NULL exactly when no row matched. */
function findOuterJoinMatchColumn(editor: SelectEditor, range: RangeVariable): string | undefined {
  const [reference] = editor.scope.joins.flatMap(({ on }) => (on ? editor.findColumnReferences(range, on) : []));
  return reference && editor.getText(reference, true);
}

/** Returns the clauses that can contain `count(*)`, with each occurrence counting `column` instead. */
function replaceCountStarInClauses(
  editor: SelectEditor,
  qualify: boolean,
  column = "*",
): Pick<SelectClauses, "items" | "having" | "windows" | "orderBy"> {
  const substitutions = new Map(findCountStarCalls(editor).map((call) => [call, `COUNT(${column})`]));
  const { items, having, windows, orderBy } = editor.readClauses(qualify, substitutions);
  return { items, having, windows, orderBy };
}
