// Columns that the query does not read, and that the request names or could mean.

import { unique } from "../../../../collections.js";
import type { ExpressionNode } from "../../ast/nodes.js";
import { createInsertionEdit, createReplacementEdit, type TextEdit } from "../../ast/text-edits.js";
import type { ColumnDefinition } from "../../catalog/definition.js";
import { splitIntoSingularWords, toNamePhrase } from "../../profiling/name-heuristics.js";
import { addAliasRemovalEdits } from "../../variants/alias-edits.js";
import { findCountStarCalls, replaceCalls } from "../../variants/call-edits.js";
import type { SelectEditor } from "../../variants/select-editor.js";
import { computeColumnSimilarity } from "../../variants/similarity.js";
import type { Decision, DecisionKind } from "../decision.js";
import type { EditableQuery } from "../editable-query.js";
import { formatPortableColumn, PortableSql } from "../portable-sql.js";
import { type Alternative, createDecisionAlternative, createTextEditAlternative } from "./alternative.js";
import { RequestWords } from "./request-words.js";

const QUANTITY_NAME = /\b(quantity|qty|unit)$/;
const ITEM_WORDS = ["item", "unit", "piece", "sold", "quantity"];
const ODDS = { added: 0.1, replaced: 0.15, totaled: 0.15, sibling: 0.06 };
/** Dates that describe a person or the record itself, and not an event that is reported. */
const NON_EVENT_DATE_NAME = /\b(birth|born|dob|birthday|birthdate|updated|modified|loaded|synced|ingested)\b/;

/**
 * Adds each such column to the output, puts it in place of a similar one that the request does not name, or sums it in
 * place of a row count.
 */
export function findColumnAlternatives(query: EditableQuery, request: RequestWords): Alternative[] {
  const editor = query.editors.find(({ isOutput }) => isOutput);
  const items = editor?.select.items ?? [];
  if (!editor || items.some(({ expression }) => expression.kind === "star")) return [];
  const { tables, columns } = query.analysis.facts;
  const readNames = new RequestWords([...tables, ...columns.map(({ column }) => column)].join(" "));
  const namedColumns = editor.ranges.flatMap((range) =>
    (range.table?.columns ?? [])
      .filter(
        ({ name, holds }) => holds !== "flag" && request.findName(name) === "required" && !readNames.findName(name),
      )
      .map((column) => ({ column, reference: editor.formatColumnReference(range, column.name) })),
  );
  return namedColumns.flatMap(({ column, reference }) => {
    const createAlternative = (edits: TextEdit[], odds: number): Alternative =>
      createTextEditAlternative(query, edits, ["named-column"], odds / namedColumns.length);
    const replacements = items.flatMap(({ expression }) => {
      const selected = editor.resolveColumn(expression);
      if (!selected || request.findName(selected.name) || computeColumnSimilarity(selected, column) === 0) return [];
      return createAlternative(replaceOutputColumn(editor, expression, reference), ODDS.replaced);
    });
    const totalEdits = column.holds === "number" && !column.years ? buildCountToSumEdits(editor, reference) : [];
    return [
      ...replacements,
      ...(totalEdits.length > 0 ? [createAlternative(totalEdits, ODDS.totaled)] : []),
      createAlternative([createInsertionEdit(items.at(-1)?.end ?? 0, `, ${reference}`)], ODDS.added),
    ];
  });
}

/** Sums a quantity in place of a row count, if the request asks how many items there are. */
export function findQuantityAlternatives(query: EditableQuery, request: RequestWords): Alternative[] {
  const editor = query.editors.find(({ isOutput }) => isOutput);
  if (!editor || !ITEM_WORDS.some((word) => request.findName(word))) return [];
  return editor.ranges.flatMap((range) =>
    (range.table?.columns ?? [])
      .filter(({ name, holds }) => holds === "number" && QUANTITY_NAME.test(toNamePhrase(name)))
      .map(({ name }) => buildCountToSumEdits(editor, editor.formatColumnReference(range, name)))
      .filter((edits) => edits.length > 0)
      .map((edits) => createTextEditAlternative(query, edits, ["other-amount"], ODDS.totaled)),
  );
}

/** Whether `other` could take the role of `column`: another event's date, or the same attribute of something else. */
function isSiblingColumn(kind: DecisionKind, column: ColumnDefinition, other: ColumnDefinition): boolean {
  if (other === column || other.holds !== column.holds || other.isMostlyNull) return false;
  if (kind === "date-column") return ![column, other].some(({ name }) => NON_EVENT_DATE_NAME.test(toNamePhrase(name)));
  const [noun, otherNoun] = [column, other].map(({ name }) => splitIntoSingularWords(name).at(-1));
  return column.holds === "category" && noun === otherNoun && !column.label && !other.label;
}

/**
 * Assigns rows to periods by another date of the same table, or groups them by a like-named category of that table or a
 * parent, unless the request names the query's own column more exactly.
 */
export function findSiblingColumnAlternatives(
  query: EditableQuery,
  decisions: Decision[],
  request: RequestWords,
): Alternative[] {
  const { schema, syntax } = query.analysis;
  return decisions.flatMap(({ kind, subject, value }) => {
    if ((kind !== "date-column" && kind !== "grouping") || value === null) return [];
    const [{ table, name } = {}] = new PortableSql(query.analysis, value).columns;
    const column = table?.columns.find((other) => other.name === name);
    if (!table || !column) return [];
    const parents = schema.foreignKeys.flatMap(({ child, parent }) =>
      child === table && kind === "grouping" ? parent : [],
    );
    return unique([table, ...parents]).flatMap((otherTable) =>
      otherTable.columns
        .filter(
          (other) =>
            isSiblingColumn(kind, column, other) && (!request.findName(column.name) || request.findName(other.name)),
        )
        .map((other) => ({ kind, subject, value: formatPortableColumn(syntax, otherTable, other.name) }))
        .map((decision) => createDecisionAlternative([decision], ["sibling-column"], ODDS.sibling)),
    );
  });
}

function buildCountToSumEdits(editor: SelectEditor, reference: string): TextEdit[] {
  const countCalls = findCountStarCalls(editor);
  return countCalls.length > 0 ? addAliasRemovalEdits(editor, replaceCalls(countCalls, `SUM(${reference})`)) : [];
}

/** Also replaces the column in GROUP BY. */
function replaceOutputColumn(editor: SelectEditor, expression: ExpressionNode, reference: string): TextEdit[] {
  const { analysis, select, aliasReferences } = editor;
  const keys = select.groupBy.filter(
    (key) =>
      !aliasReferences.includes(key) && analysis.getExpressionForm(key) === analysis.getExpressionForm(expression),
  );
  return addAliasRemovalEdits(
    editor,
    [expression, ...keys].map((node) => createReplacementEdit(node, reference)),
  );
}
