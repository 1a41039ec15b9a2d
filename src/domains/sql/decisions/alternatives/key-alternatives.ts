// A model that cannot see a table's rows may guess a key, and write `country_id = 1` for "in France".

import { STORED_SPELLING_KIND } from "../../../domain.js";
import type { ExpressionNode } from "../../ast/nodes.js";
import { asOperationNode, getConstantValue } from "../../ast/traversal.js";
import type { TableDefinition } from "../../catalog/definition.js";
import { findForeignKeyJoins } from "../../variants/foreign-key-joins.js";
import type { SelectEditor } from "../../variants/select-editor.js";
import type { EditableQuery } from "../editable-query.js";
import { formatValueSetCondition } from "../kinds/value-conditions.js";
import { type Alternative, createTextEditAlternative } from "./alternative.js";
import { listKnownColumnValues } from "./category-filters.js";
import { MIN_NAMED_VALUE_LENGTH } from "./filter-alternatives.js";
import type { RequestWords } from "./request-words.js";

const ODDS = 0.6;

/** Returns each value of `table` that the request names, without padding, and its column. */
function listNamedValues(table: TableDefinition, request: RequestWords): { column: string; value: string }[] {
  return table.columns.flatMap((column) =>
    listKnownColumnValues(column)
      .filter((value) => value.length >= MIN_NAMED_VALUE_LENGTH && request.findValue(value))
      .map((value) => ({ column: column.name, value: value.trim() })),
  );
}

/** If `condition` compares a foreign key with a constant that the request lacks, lists the joins that replace it. */
function listParentLookups(
  editor: SelectEditor,
  condition: ExpressionNode,
  request: RequestWords,
): { join: string; filter: string }[] {
  const { operator, operands: [left, right] = [] } = asOperationNode(condition, "=", "<>") ?? {};
  const [key, constant] = [editor.resolveColumn(left), getConstantValue(right)];
  if (!key || constant === undefined || request.findValue(`${constant}`)) return [];
  return findForeignKeyJoins(editor)
    .filter(
      ({ isLookup, range, foreignKey }) =>
        isLookup && range === key.range && `${foreignKey.columnPairs.map(([name]) => name)}` === key.name,
    )
    .flatMap(({ text, table }) =>
      listNamedValues(table, request).map(({ column, value }) => ({
        join: text,
        filter: formatValueSetCondition(editor.analysis.syntax, editor.formatTableColumn(table, column), {
          values: [value],
          isExcluded: operator === "<>",
        }),
      })),
    );
}

/** Replaces a guessed foreign key value with a filter on the parent row that the request names. */
export function findKeyLookupAlternatives(query: EditableQuery, request: RequestWords): Alternative[] {
  return query.editors.flatMap((editor) =>
    editor.whereConditions.flatMap((condition, index) =>
      listParentLookups(editor, condition, request).map(({ join, filter }, _, lookups): Alternative => {
        const { from, where, ...clauses } = editor.qualifiedClauses;
        const edits = editor.editClauses({ ...clauses, from: [...from, join], where: where.with(index, filter) });
        return createTextEditAlternative(query, edits, ["named-parent", STORED_SPELLING_KIND], ODDS / lookups.length);
      }),
    ),
  );
}
