// Decisions about the shape of the result.

import { getAt, unique } from "../../../../collections.js";
import type { CallNode, ExpressionNode, SqlNode } from "../../ast/nodes.js";
import { createReplacementEdit } from "../../ast/text-edits.js";
import { getChildExpressions } from "../../ast/traversal.js";
import type { ClauseChanges } from "../../variants/clause-layout.js";
import type { SelectEditor } from "../../variants/select-editor.js";
import type { DecisionHandler } from "../decision.js";
import type { EditableQuery } from "../editable-query.js";
import { joinMissingTables } from "../lookup-joins.js";
import { PortableSql, toPortableSql } from "../portable-sql.js";

function findOutputSelectEditor({ editors }: EditableQuery): SelectEditor | undefined {
  return editors.find(({ isOutput }) => isOutput);
}

function formatNodesAsPortableSql(editor: SelectEditor, nodes: SqlNode[]): string | undefined {
  const texts = nodes.map((node) => toPortableSql(editor, [node], node));
  return texts.includes(undefined) ? undefined : texts.join(", ");
}

/** Lists the columns and aggregates of `node`. What is counted or totaled is left out, and so is formatting. */
function listColumnsAndAggregates(editor: SelectEditor, node: ExpressionNode): string[] {
  const { functions, names } = editor.analysis;
  const expression = names.resolveAlias(node);
  const column = editor.resolveColumn(expression);
  if (column) return [`${column.range.table?.name}.${column.name}`];
  const { kind, meaning = "function" } = functions.getSemantics(expression);
  const name = kind && expression.kind === "call" ? [expression.distinct ? `${meaning} distinct` : meaning] : [];
  if (functions.hasMeaning(expression, "count", "sum", "avg")) return name;
  return [...name, ...getChildExpressions(expression).flatMap((child) => listColumnsAndAggregates(editor, child))];
}

function getColumnAggregateSignature(editor: SelectEditor, node: ExpressionNode): string {
  return unique(listColumnsAndAggregates(editor, node)).sort().join(" ");
}

/** Rewrites clauses of the output SELECT with `sql`, after joining the tables that it reads. */
function rewriteOutputSelect(
  query: EditableQuery,
  sql: PortableSql,
  buildChanges: (text: string) => ClauseChanges,
): EditableQuery | undefined {
  const index = query.editors.findIndex(({ isOutput }) => isOutput);
  const joined = index >= 0 && sql.tables ? joinMissingTables(query, index, sql.tables) : undefined;
  const editor = joined?.editors[index];
  return editor && joined?.edit(editor.editClauses(buildChanges(sql.formatFor(editor))));
}

/** The output columns. */
export const outputHandler: DecisionHandler = {
  list(query) {
    const editor = findOutputSelectEditor(query);
    const value = editor && formatNodesAsPortableSql(editor, editor.select.items);
    if (!editor || value === undefined) return [];
    const signatures = editor.select.items.map(({ expression }) => getColumnAggregateSignature(editor, expression));
    return [{ subject: "", value, signature: signatures.sort().join(", ") }];
  },

  apply(query, { value }) {
    if (value === null) return undefined;
    return rewriteOutputSelect(query, new PortableSql(query.analysis, value), (text) => ({ items: [text] }));
  },
};

/** Which rows come first, and how many are returned. An order without a limit is presentation. */
export const orderHandler: DecisionHandler = {
  list(query) {
    const editor = findOutputSelectEditor(query);
    const { orderBy, limit } = query.analysis.query;
    const keys = editor && limit && formatNodesAsPortableSql(editor, orderBy);
    if (!editor || !limit || !keys) return [];
    const limitText = query.analysis.getText(limit);
    const signatures = orderBy.map(
      ({ expression, descending }) => `${getColumnAggregateSignature(editor, expression)} ${descending}`,
    );
    return [{ subject: "", value: `${keys} ${limitText}`, signature: `${signatures} ${limitText}` }];
  },

  apply(query, { value }) {
    if (value === null || !query.analysis.query.limit) return undefined;
    const sql = new PortableSql(query.analysis, value, "SELECT 1 ORDER BY ");
    return rewriteOutputSelect(query, sql, (text) => ({ orderBy: [text], limit: [] }));
  },
};

/** Whether repeated rows are returned once. */
export const distinctHandler: DecisionHandler = {
  list(query) {
    const editor = findOutputSelectEditor(query);
    return editor && !editor.isGrouped ? [{ subject: "", value: editor.select.distinct ? "DISTINCT" : null }] : [];
  },

  apply(query, { value }) {
    const editor = findOutputSelectEditor(query);
    return editor && query.edit(editor.editClauses({ distinct: value !== null }));
  },
};

function findRankingCalls({ editors, analysis }: EditableQuery): CallNode[] {
  return editors.flatMap(({ scope }) =>
    scope.expressions.filter((node): node is CallNode => analysis.functions.hasMeaning(node, "rank")),
  );
}

/** The function that ranks rows, which decides what happens to ties. */
export const tiesHandler: DecisionHandler = {
  list(query) {
    const names = unique(findRankingCalls(query).map(({ name }) => name));
    return names.length === 1 ? [{ subject: "", value: getAt(names, 0) }] : [];
  },

  apply(query, { value }) {
    const calls = findRankingCalls(query);
    if (calls.length === 0 || value === null) return undefined;
    return query.edit(
      calls.map(({ start, name }) => createReplacementEdit({ start, end: start + name.length }, value.toUpperCase())),
    );
  },
};
