import type { SortKeyNode } from "../../ast/nodes.js";
import { ARITHMETIC_OPERATORS, needsParentheses } from "../../ast/operators.js";
import type { TextEdit } from "../../ast/text-edits.js";
import { asOperationNode, collectExpressions, getConjuncts, getConstantValue } from "../../ast/traversal.js";
import { renameCall } from "../call-edits.js";
import { type ClauseChanges, replaceOperator } from "../clause-layout.js";
import type { SelectEditor } from "../select-editor.js";
import type { VariantRule } from "../variant-rule.js";

const RANKING_FUNCTIONS = ["row_number", "rank", "dense_rank"];

/** `ORDER BY age DESC LIMIT 1` becomes `WHERE age = (SELECT MAX(age) ...)`. */
export const includeAllTies: VariantRule = {
  kind: "all-ties",
  weight: 0.2,
  *proposeEdits(editor) {
    const sortKey = findTopRowSortKey(editor);
    const outerEdits = sortKey && buildEqualsToInEdits(editor);
    if (!sortKey || !outerEdits) return;
    const { clauses } = editor;
    const sortExpression = editor.analysis.names.resolveAlias(sortKey.expression);
    if (collectExpressions([sortExpression]).some((node) => node.kind === "call" && node.window)) return;
    const selectsOnlySortKey = editor.select.items.every(
      (item) =>
        editor.analysis.getExpressionForm(item.expression) === editor.analysis.getExpressionForm(sortExpression),
    );
    if (selectsOnlySortKey) return;
    const value = editor.getText(sortExpression);
    const left =
      needsParentheses(sortExpression) && !asOperationNode(sortExpression, ...ARITHMETIC_OPERATORS)
        ? `(${value})`
        : value;
    const withoutLimit = { orderBy: [], limit: [] };

    if (editor.isGrouped) {
      if (clauses.groupBy.length === 0) return;
      const extremumQuery = editor.formatWithChanges({
        distinct: false,
        items: [value],
        orderBy: clauses.orderBy.slice(0, 1),
      });
      yield {
        edits: [
          ...outerEdits,
          ...editor.editClauses({ ...withoutLimit, having: [...clauses.having, `${left} = (${extremumQuery})`] }),
        ],
      };
      return;
    }
    const extremumCall = `${sortKey.descending ? "MAX" : "MIN"}(${value})`;
    const buildEqualityEdits = (extremumQuery: string, changes: ClauseChanges = {}): TextEdit[] => [
      ...outerEdits,
      ...editor.editClauses({ ...withoutLimit, ...changes, where: [...clauses.where, `${left} = (${extremumQuery})`] }),
    ];
    const extremumQuery = editor.formatWithChanges({ ...withoutLimit, distinct: false, items: [extremumCall] });
    yield { edits: buildEqualityEdits(extremumQuery) };
    // Tied rows of a join may show one value, which LIMIT 1 and all ties without repeats both return once.
    if (editor.isOutput && editor.ranges.length > 1 && !editor.select.distinct)
      yield { edits: buildEqualityEdits(extremumQuery, { distinct: true }), weightFactor: 0.6 };
    const range = editor.resolveColumn(sortExpression)?.range;
    if (range && editor.ranges.length > 1) {
      yield {
        edits: buildEqualityEdits(`SELECT ${extremumCall} FROM ${editor.getText(range.relation)}`),
        weightFactor: clauses.where.length > 0 ? 0.1 : 0.5,
      };
    }
  },
};

/** `WHERE age = (SELECT MAX(age) ...)` becomes `ORDER BY age DESC LIMIT 1`. */
export const limitToOneTiedRow: VariantRule = {
  kind: "one-of-ties",
  weight: 0.3,
  *proposeEdits(editor) {
    if (!editor.isStandalone || editor.query.limit) return;
    const clause = editor.isGrouped ? "having" : "where";
    for (const [index, condition] of getConjuncts(editor.select[clause]).entries()) {
      const [left, extremumQuery] = asOperationNode(condition, "=", "in")?.operands ?? [];
      const descending = selectsMaximum(editor.findSubqueryEditor(extremumQuery));
      if (!left || descending === undefined) continue;
      const orderBy = [`${editor.getText(left)}${descending ? " DESC" : ""}`];
      yield {
        edits: editor.editClauses({
          [clause]: editor.clauses[clause].toSpliced(index, 1),
          orderBy,
          limit: ["LIMIT 1"],
        }),
      };
    }
  },
};

/** `SELECT name, MAX(age)` becomes `SELECT name, age ... ORDER BY age DESC LIMIT 1`. */
export const convertMinMaxToTopRow: VariantRule = {
  kind: "top-row",
  weight: 0.3,
  *proposeEdits(editor) {
    const [call, ...otherCalls] = editor.aggregates;
    const index = editor.select.items.findIndex((item) => item.expression === call);
    const operand = call?.operands[0];
    if (!operand || !editor.analysis.functions.hasMeaning(call, "min", "max") || otherCalls.length > 0) return;
    if (!editor.isOutput || index < 0 || editor.select.items.length < 2) return;
    const value = editor.getText(operand);
    const topRowClauses = {
      groupBy: [],
      orderBy: [`${value}${call.name === "max" ? " DESC" : ""}`],
      limit: ["LIMIT 1"],
    };
    yield {
      edits: editor.editClauses({ ...topRowClauses, items: editor.clauses.items.with(index, value) }),
      weightFactor: 0.3,
    };
    yield {
      edits: editor.editClauses({ ...topRowClauses, items: editor.clauses.items.toSpliced(index, 1) }),
      weightFactor: 0.3,
    };
  },
};

/** `id = (SELECT id ... WHERE name = 'Ann')` matches one row named Ann; IN matches all of them. */
export const convertEqualsToIn: VariantRule = {
  kind: "every-match",
  weight: 0.3,
  *proposeEdits(editor) {
    const returnsSingleRow = editor.query.limit || (editor.isGrouped && editor.select.groupBy.length === 0);
    const edits = editor.isStandalone && !returnsSingleRow ? buildEqualsToInEdits(editor) : undefined;
    if (edits?.length) yield { edits };
  },
};

/** `row_number` keeps one of the tied rows, `rank` keeps all of them, and `dense_rank` leaves no gap after them. */
export const changeRankingFunction: VariantRule = {
  kind: "other-ranking",
  weight: 0.3,
  *proposeEdits({ scope }) {
    for (const node of scope.expressions) {
      if (node.kind !== "call" || !RANKING_FUNCTIONS.includes(node.name)) continue;
      for (const newName of RANKING_FUNCTIONS.filter((ranking) => ranking !== node.name)) {
        yield { edits: [renameCall(node, newName)], weightFactor: newName === "dense_rank" ? 0.3 : 1 };
      }
    }
  },
};

/** Returns the first sort key of a standalone SELECT with LIMIT 1 and without OFFSET or WITH TIES. */
function findTopRowSortKey({ isStandalone, query }: SelectEditor): SortKeyNode | undefined {
  return isStandalone && getConstantValue(query.limit?.count) === 1 && !query.limit?.offset && !query.limit?.withTies
    ? query.orderBy[0]
    : undefined;
}

/** Returns true if the subquery selects its maximum value, false if its minimum, and otherwise undefined. */
function selectsMaximum(editor: SelectEditor | undefined): boolean | undefined {
  const item = editor?.select.items[0]?.expression;
  if (!editor || !item) return undefined;
  const sortKey = findTopRowSortKey(editor);
  if (sortKey)
    return editor.analysis.getExpressionForm(sortKey.expression) === editor.analysis.getExpressionForm(item)
      ? sortKey.descending
      : undefined;
  const { functions } = editor.analysis;
  return functions.hasAggregate(item) && functions.hasMeaning(item, "min", "max")
    ? functions.hasMeaning(item, "max")
    : undefined;
}

/**
 * Returns the edits to the enclosing query that allow this SELECT to return several rows: a preceding `=` becomes IN.
 * Returns undefined if the context requires a single row.
 */
export function buildEqualsToInEdits(editor: SelectEditor): TextEdit[] | undefined {
  if (editor.scope.role !== "values") return [];
  for (const node of editor.scope.outer?.expressions ?? []) {
    const operation = asOperationNode(node, "=", "<>", "in", "not in");
    const [left, right] = operation?.operands ?? [];
    if (!operation || !left || right?.kind !== "subquery" || right.query !== editor.query) continue;
    if (operation.operator.endsWith("in")) return [];
    return [replaceOperator(editor.tokens, left, right, operation.operator === "=" ? "IN" : "NOT IN")];
  }
  return undefined;
}
