// Decisions that choose one column for a role.

import { unique } from "../../../../collections.js";
import type { ExpressionNode } from "../../ast/nodes.js";
import { createReplacementEdit } from "../../ast/text-edits.js";
import type { SelectEditor } from "../../variants/select-editor.js";
import type { DecisionHandler } from "../decision.js";
import type { EditableQuery } from "../editable-query.js";
import { joinMissingTables } from "../lookup-joins.js";
import { PortableSql, toPortableColumn } from "../portable-sql.js";
import { findCalendarOperands, stripTimeZones } from "./calendar-uses.js";

/** A query makes the decision if `findReferences` gives one and the same column in all its SELECTs. */
function createColumnDecisionHandler(findReferences: (editor: SelectEditor) => ExpressionNode[]): DecisionHandler {
  const findColumn = ({ editors }: EditableQuery): string | undefined => {
    const columns = unique(
      editors.flatMap((editor) => findReferences(editor).map((node) => toPortableColumn(editor, node))),
    );
    return columns.length === 1 ? columns[0] : undefined;
  };
  return {
    list(query) {
      const value = findColumn(query);
      return value === undefined ? [] : [{ subject: "", value }];
    },

    apply(query, { value }) {
      const oldColumn = findColumn(query);
      if (oldColumn === undefined || value === null) return undefined;
      const column = new PortableSql(query.analysis, value);
      const { tables } = column;
      const joined = query.editors.reduce<EditableQuery | undefined>(
        (edited, editor, index) =>
          findReferences(editor).length > 0 ? edited && tables && joinMissingTables(edited, index, tables) : edited,
        query,
      );
      return joined?.editEachSelect((editor) =>
        (findReferences(editor).length > 0 ? editor.scope.expressions : [])
          .filter((node) => !editor.aliasReferences.includes(node) && toPortableColumn(editor, node) === oldColumn)
          .map((node) => createReplacementEdit(node, column.formatFor(editor, editor.resolveColumn(node)?.range))),
      );
    },
  };
}

/** The column by which rows are grouped. Keys are left out, since they also join tables. */
export const groupingHandler: DecisionHandler = createColumnDecisionHandler((editor) =>
  editor.select.groupBy.filter((key) => editor.resolveColumn(key)?.holds !== "key"),
);

/** The column that assigns a row to a period. */
export const dateColumnHandler: DecisionHandler = createColumnDecisionHandler((editor) =>
  findCalendarOperands(editor)
    .map((node) => stripTimeZones(editor.analysis, node))
    .filter((node) => editor.resolveColumn(node)?.holds === "date"),
);
