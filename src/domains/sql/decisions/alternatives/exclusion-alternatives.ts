// Unread tables that list exceptional rows of another table, as `chargebacks` does for `sales`, or amounts to deduct.

import type { ResolvedForeignKey } from "../../analysis/schema-index.js";
import type { RangeVariable } from "../../analysis/scope.js";
import type { TextEdit } from "../../ast/text-edits.js";
import { toNamePhrase } from "../../profiling/name-heuristics.js";
import type { SelectEditor } from "../../variants/select-editor.js";
import { buildAddConditionEdits } from "../condition-edits.js";
import type { EditableQuery } from "../editable-query.js";
import { buildMeasureEdit, findMeasuresByTable } from "../kinds/measures.js";
import { type Alternative, createTextEditAlternative } from "./alternative.js";
import { DEDUCTION_NAME, isAmountColumn } from "./measure-alternatives.js";
import type { RequestWords } from "./request-words.js";

const EXCLUSION_TABLE_NAME =
  /\b(chargeback|reversal|void|voided|cancell?ation|fraud|exclusion|excluded|(block|black|deny) ?list|banned|deleted|suppression)s?\b/;
const ODDS = { listed: 0.1, deducted: 0.2 };

/** Formats FROM and WHERE of a subquery on the child rows of the current row of `range`. */
function formatChildRows(
  editor: SelectEditor,
  range: RangeVariable,
  { child, columnPairs }: ResolvedForeignKey,
): string {
  const equalities = columnPairs.map(
    ([childColumn, parentColumn]) =>
      `${editor.formatTableColumn(child, childColumn)} = ${editor.formatColumnReference(range, parentColumn, true)}`,
  );
  return `FROM ${editor.formatTableName(child)} WHERE ${equalities.join(" AND ")}`;
}

function buildAntiJoinEdits(editor: SelectEditor, foreignKey: ResolvedForeignKey): TextEdit[] {
  const range = editor.ranges.find(({ table }) => table === foreignKey.parent);
  return range
    ? buildAddConditionEdits(editor, range, `NOT EXISTS (SELECT 1 ${formatChildRows(editor, range, foreignKey)})`)
    : [];
}

function listUnreadChildKeys({ analysis: { facts, schema } }: EditableQuery): ResolvedForeignKey[] {
  return schema.foreignKeys.filter(
    ({ child, parent }) => !facts.tables.includes(child.name) && facts.tables.includes(parent.name),
  );
}

/** Deducts from a total the amounts of a table such as `refunds`, unless the request asks for the gross amount. */
export function findDeductionAlternatives(query: EditableQuery, request: RequestWords): Alternative[] {
  return listUnreadChildKeys(query).flatMap((foreignKey) => {
    const { child, parent } = foreignKey;
    if (!DEDUCTION_NAME.test(toNamePhrase(child.name))) return [];
    if (request.findName("gross") || request.findName(child.name) === "included") return [];
    const deduction = child.columns.find(
      (column) =>
        column.holds === "number" && (isAmountColumn(column) || DEDUCTION_NAME.test(toNamePhrase(column.name))),
    );
    const measures = findMeasuresByTable(query).get(parent.name) ?? [];
    if (!deduction || measures.length === 0 || measures.some(({ aggregateName }) => aggregateName)) return [];
    const edits = measures.map((measure) => {
      const { editor, range, node } = measure;
      const total = `SELECT SUM(${editor.formatTableColumn(child, deduction.name)}) ${formatChildRows(editor, range, foreignKey)}`;
      return buildMeasureEdit(measure, `${editor.getText(node)} - COALESCE((${total}), 0)`, true);
    });
    return createTextEditAlternative(query, edits, ["net-amount"], ODDS.deducted);
  });
}

/** Leaves out the rows that an unread table references, if its name or the request marks them as exceptional. */
export function findExclusionAlternatives(query: EditableQuery, request: RequestWords): Alternative[] {
  return listUnreadChildKeys(query).flatMap((foreignKey) => {
    const { child } = foreignKey;
    const mention = request.findName(child.name);
    if (mention ? mention !== "excluded" : !EXCLUSION_TABLE_NAME.test(toNamePhrase(child.name))) return [];
    const edits = query.editors.flatMap((editor) => buildAntiJoinEdits(editor, foreignKey));
    return edits.length > 0 ? createTextEditAlternative(query, edits, ["skip-listed"], ODDS.listed) : [];
  });
}
