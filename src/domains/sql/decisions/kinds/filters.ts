import { getAt, unique } from "../../../../collections.js";
import type { RangeVariable } from "../../analysis/scope.js";
import type { ExpressionNode } from "../../ast/nodes.js";
import type { TextEdit } from "../../ast/text-edits.js";
import { asOperationNode, collectExpressions, getConjuncts } from "../../ast/traversal.js";
import { getColumnId, type TableDefinition } from "../../catalog/definition.js";
import type { SelectEditor } from "../../variants/select-editor.js";
import { buildAddConditionEdits, buildRemoveConditionEdits, listFilteringClauses } from "../condition-edits.js";
import type { DecisionHandler } from "../decision.js";
import type { EditableQuery } from "../editable-query.js";
import { addLookupCondition, findShortestLookupJoins, removeUnusedLookupJoins } from "../lookup-joins.js";
import { formatPortableColumn, PortableSql, toPortableSql } from "../portable-sql.js";
import { stripTimeZones } from "./calendar-uses.js";
import {
  extractRequiredFlagValue,
  formatFlagEqualityCondition,
  formatValueSetCondition,
  parseValueSetCondition,
} from "./value-conditions.js";

/** The conjuncts of one clause that read the same columns of one range, and nothing else. */
interface Filter {
  range: RangeVariable;
  table: TableDefinition;
  clause: ExpressionNode;
  conditions: ExpressionNode[];
  subject: string;
  value: string;
  signature: string;
}

const filterCache = new WeakMap<SelectEditor, Filter[]>();

function findSelectRowFilters(editor: SelectEditor): Filter[] {
  return filterCache.getOrInsertComputed(editor, () =>
    editor.ranges.flatMap((range) =>
      listFilteringClauses(editor, range).flatMap((clause) =>
        clause ? extractFiltersFromClause(editor, range, clause) : [],
      ),
    ),
  );
}

function extractFiltersFromClause(editor: SelectEditor, range: RangeVariable, clause: ExpressionNode): Filter[] {
  const { table } = range;
  if (!table) return [];
  const conjuncts = getConjuncts(clause).flatMap((node) => parseFilterCondition(editor, range, table, node) ?? []);
  return [...Map.groupBy(conjuncts, ({ subject }) => subject)].map(([subject, members]) => {
    const texts = members.map(({ text }) => text);
    return {
      range,
      table,
      clause,
      subject,
      conditions: members.map(({ node }) => node),
      value: texts.join(" AND "),
      signature: texts.toSorted().join(" AND "),
    };
  });
}

function parseFilterCondition(
  editor: SelectEditor,
  range: RangeVariable,
  table: TableDefinition,
  node: ExpressionNode,
): { node: ExpressionNode; subject: string; text: string } | undefined {
  const columns = collectExpressions([node]).flatMap((part) =>
    part.kind === "column" ? [editor.resolveColumn(part)] : [],
  );
  if (columns.length === 0 || !columns.every((column) => column?.range === range && !!column)) return undefined;
  const column = getAt(columns, 0) as NonNullable<(typeof columns)[number]>;
  const { syntax } = editor.analysis;
  const reference = formatPortableColumn(syntax, table, column.name);
  const valueSet = parseValueSetCondition(node);
  const flagValue = extractRequiredFlagValue(node, column);
  const text = valueSet
    ? formatValueSetCondition(syntax, reference, valueSet)
    : flagValue !== undefined
      ? formatFlagEqualityCondition(syntax, reference, flagValue)
      : toPortableSql(editor, [node], node, (part) => stripTimeZones(editor.analysis, part));
  if (text === undefined) return undefined;
  const subject = unique(columns.flatMap((other) => (other ? getColumnId(table, other) : []))).sort();
  return { node, subject: subject.join(", "), text: asOperationNode(node, "or") ? `(${text})` : text };
}

/** Replaces the filters on `subject` with `condition`, or removes them if that is undefined. */
function replaceFilters(query: EditableQuery, subject: string, condition?: PortableSql): EditableQuery | undefined {
  return query.editEachSelect((editor) => {
    const filters = findSelectRowFilters(editor).filter((filter) => filter.subject === subject);
    return [...Map.groupBy(filters, ({ clause }) => clause)].flatMap(([clause, members]) => {
      const replacement = condition && members.map(({ range }) => condition.formatFor(editor, range)).join(" AND ");
      return buildRemoveConditionEdits(
        editor,
        clause,
        members.flatMap(({ conditions }) => conditions),
        replacement,
      );
    });
  });
}

/** Adds `condition` to each range of `table` that has no filter on `subject` yet. */
export function buildScanFilterEdits(
  query: EditableQuery,
  table: TableDefinition,
  subject: string,
  condition: PortableSql,
): TextEdit[] {
  return query.editors.flatMap((editor) => {
    const isFiltered = (range: RangeVariable): boolean =>
      findSelectRowFilters(editor).some((filter) => filter.range === range && filter.subject === subject);
    const ranges = editor.ranges.filter((range) => range.table === table && !isFiltered(range));
    return [...Map.groupBy(ranges, (range) => range.isNullable && range).values()].flatMap((members) =>
      buildAddConditionEdits(
        editor,
        getAt(members, 0),
        members.map((range) => condition.formatFor(editor, range)).join(" AND "),
      ),
    );
  });
}

/** Filters every range of `table`. If there is none, the rows that reference `table` are filtered through a join. */
function addFilter(
  query: EditableQuery,
  table: TableDefinition,
  subject: string,
  condition: PortableSql,
): EditableQuery | undefined {
  const isRead = query.editors.some(({ ranges }) => ranges.some((range) => range.table === table));
  const edits = isRead
    ? buildScanFilterEdits(query, table, subject, condition)
    : findShortestLookupJoins(query.editors, table).flatMap((lookup) => addLookupCondition(lookup, condition));
  return edits.length > 0 ? query.edit(edits) : undefined;
}

/** Which rows of a table count. Columns that a query filters in two different ways make no decision. */
export const filterHandler: DecisionHandler = {
  list({ editors }) {
    return [...Map.groupBy(editors.flatMap(findSelectRowFilters), ({ subject }) => subject)].flatMap(
      ([subject, filters]) => {
        const { value, signature } = getAt(filters, 0);
        return filters.every((filter) => filter.signature === signature) ? { subject, value, signature } : [];
      },
    );
  },

  apply(query, { subject, value }) {
    const filters = query.editors.flatMap(findSelectRowFilters).filter((filter) => filter.subject === subject);
    const [existing] = filters;
    if (filters.some((filter) => filter.signature !== existing?.signature)) return undefined;
    if (value === null) {
      const edited = replaceFilters(query, subject);
      return edited && existing ? removeUnusedLookupJoins(edited, existing.table) : edited;
    }
    const condition = new PortableSql(query.analysis, value);
    const [table, ...otherTables] = condition.tables ?? [];
    if (!table || otherTables.length > 0) return undefined;
    return existing ? replaceFilters(query, subject, condition) : addFilter(query, table, subject, condition);
  },
};
