// A lookup follows foreign keys from child to parent, so joining it never repeats a row.

import { getAt, unique } from "../../../collections.js";
import type { ResolvedForeignKey, SchemaIndex } from "../analysis/schema-index.js";
import type { RangeVariable } from "../analysis/scope.js";
import type { Span } from "../ast/nodes.js";
import { createInsertionEdit, createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import { asOperationNode } from "../ast/traversal.js";
import type { TableDefinition } from "../catalog/definition.js";
import { getEntityName } from "../profiling/name-heuristics.js";
import { getWhitespaceAfter } from "../variants/clause-layout.js";
import { isRowPreservingLookup } from "../variants/foreign-key-joins.js";
import type { SelectEditor } from "../variants/select-editor.js";
import { buildAddConditionEdits, buildRemoveConditionEdits } from "./condition-edits.js";
import type { EditableQuery } from "./editable-query.js";
import type { PortableSql } from "./portable-sql.js";

const MAX_PATH_LENGTH = 2;

export interface Lookup {
  editor: SelectEditor;
  /** The range in which `path` starts. */
  range: RangeVariable;
  path: ResolvedForeignKey[];
}

/** Whether every child row has a parent. */
export function isMandatoryForeignKey({ child, columnPairs }: ResolvedForeignKey): boolean {
  return columnPairs.every(([name]) =>
    child.columns.some((column) => column.name === name && (column.notNull || !column.hasNulls)),
  );
}

/** Returns the shortest path to each table that `table` references, and an empty one to itself. */
export function findForeignKeyPaths(
  schema: SchemaIndex,
  table: TableDefinition,
): Map<TableDefinition, ResolvedForeignKey[]> {
  const paths = new Map<TableDefinition, ResolvedForeignKey[]>([[table, []]]);
  for (const [child, path] of paths) {
    if (path.length === MAX_PATH_LENGTH) break;
    const foreignKeys = schema.foreignKeys.filter((foreignKey) => foreignKey.child === child);
    for (const foreignKey of unique([...foreignKeys.filter(isMandatoryForeignKey), ...foreignKeys]))
      paths.getOrInsert(foreignKey.parent, [...path, foreignKey]);
  }
  return paths;
}

/** Returns the lookups of `table` that have the shortest path, at most one for each of `editors`. */
export function findShortestLookupJoins(editors: SelectEditor[], table: TableDefinition): Lookup[] {
  const getCost = ({ range, path }: Lookup): number =>
    path.length + (path.every(isMandatoryForeignKey) ? 0 : MAX_PATH_LENGTH) + (range.isNullable ? 0.5 : 0);
  const lookups = editors.flatMap((editor) =>
    editor.ranges
      .flatMap((range): Lookup[] => {
        const path = range.table && findForeignKeyPaths(editor.analysis.schema, range.table).get(table);
        return path ? [{ editor, range, path }] : [];
      })
      .sort((a, b) => getCost(a) - getCost(b))
      .slice(0, 1),
  );
  const minCost = Math.min(...lookups.map(getCost));
  return lookups.filter((lookup) => getCost(lookup) === minCost);
}

/** Names each table of the path in the query's style: by an alias, unless the query has none. */
function assignLookupTableAliases({ editor, range, path }: Lookup): { relation: string; qualifier: string }[] {
  const { names, syntax } = editor.analysis;
  const usedNames = new Set(names.scopes.flatMap(({ ranges }) => ranges.map(({ name }) => name?.toLowerCase())));
  return path.map(({ parent }) => {
    const tableName = editor.formatTableName(parent);
    if (!range.relation.alias && !usedNames.has(parent.name.toLowerCase()))
      return { relation: tableName, qualifier: editor.formatTableQualifier(parent) };
    const initial = /[a-z]/.exec(getEntityName(parent.name))?.[0] ?? "t";
    let alias = initial;
    for (let suffix = 2; usedNames.has(alias); suffix++) alias = `${initial}${suffix}`;
    usedNames.add(alias);
    return { relation: `${tableName} ${alias}`, qualifier: syntax.quoteIdentifier(alias) };
  });
}

/** Returns each table of the path with the condition that links it to the previous one. */
function buildLookupJoinConditions(lookup: Lookup): { relation: string; qualifier: string; condition: string }[] {
  const { editor, range, path } = lookup;
  const { quoteIdentifier } = editor.analysis.syntax;
  return assignLookupTableAliases(lookup).map((table, index, tables) => {
    const childQualifier = tables[index - 1]?.qualifier ?? editor.formatRangeName(range);
    const equalities = getAt(path, index).columnPairs.map(
      ([child, parent]) =>
        `${table.qualifier}.${quoteIdentifier(parent)} = ${childQualifier}.${quoteIdentifier(child)}`,
    );
    return { ...table, condition: equalities.join(" AND ") };
  });
}

/** Qualifies every column and star, so that one more table makes none ambiguous. */
function qualifyColumns(editor: SelectEditor): TextEdit[] {
  const { ranges, scope, select, analysis } = editor;
  const references = unique([...scope.expressions, ...ranges.flatMap((range) => editor.findColumnReferences(range))]);
  const columnEdits = references.flatMap((node) => {
    const range = node.kind === "column" && node.qualifier === undefined && analysis.names.getBinding(node)?.range;
    return range && range.name !== undefined
      ? createInsertionEdit(node.start, `${editor.formatRangeName(range)}.`)
      : [];
  });
  const starEdits = select.items.flatMap(({ expression }) =>
    expression.kind === "star" && expression.qualifier === undefined && !expression.excluded
      ? createReplacementEdit(expression, ranges.map((range) => `${editor.formatRangeName(range)}.*`).join(", "))
      : [],
  );
  return [...columnEdits, ...starEdits];
}

/** A JOIN after a comma cannot read the tables before that comma, and an inner join would undo an outer one. */
function canAddLookupJoin({ editor, range }: Lookup): boolean {
  return !range.isNullable && editor.scope.joins.every(({ type }) => type !== "comma");
}

function buildJoinEdits({ editor }: Lookup, links: ReturnType<typeof buildLookupJoinConditions>): TextEdit[] {
  const from = editor.tokens.includeParentheses(editor.select.from as Span);
  const whitespace = getWhitespaceAfter(
    editor.tokens,
    editor.tokens.getToken(editor.tokens.getFirstIndex(from) - 2).end,
  );
  const joins = links.map(({ relation, condition }) => `${whitespace}JOIN ${relation} ON ${condition}`);
  return [...qualifyColumns(editor), createInsertionEdit(from.end, joins.join(""))];
}

/** Returns the edits that keep only the rows of the lookup's range whose parent satisfies `condition`. */
export function addLookupCondition(lookup: Lookup, condition: PortableSql): TextEdit[] {
  const { editor, range } = lookup;
  const links = buildLookupJoinConditions(lookup);
  const { qualifier } = getAt(links, links.length - 1);
  const text = condition.format((name) => `${qualifier}.${editor.analysis.syntax.quoteIdentifier(name)}`);
  if (canAddLookupJoin(lookup))
    return [...buildJoinEdits(lookup, links), ...buildAddConditionEdits(editor, range, text)];
  const semiJoin = links.reduceRight(
    (inner, link) => `EXISTS (SELECT 1 FROM ${link.relation} WHERE ${link.condition} AND ${inner})`,
    text,
  );
  return buildAddConditionEdits(editor, range, semiJoin);
}

/** Joins those of `tables` that the SELECT `query.editors[editorIndex]` does not read yet. */
export function joinMissingTables(
  query: EditableQuery,
  editorIndex: number,
  tables: TableDefinition[],
): EditableQuery | undefined {
  return tables.reduce<EditableQuery | undefined>((joined, table) => {
    const editor = joined?.editors[editorIndex];
    if (!editor || editor.ranges.some((range) => range.table === table)) return joined;
    const [lookup] = findShortestLookupJoins([editor], table);
    return lookup && canAddLookupJoin(lookup)
      ? joined?.edit(buildJoinEdits(lookup, buildLookupJoinConditions(lookup)))
      : undefined;
  }, query);
}

/** Removes the joins and semi-joins of `table` that no longer read or filter anything. */
export function removeUnusedLookupJoins(query: EditableQuery, table: TableDefinition): EditableQuery {
  const edits = query.editors
    .values()
    .map((editor) => removeUnusedJoin(editor, table) ?? removeUnusedSemiJoin(editor, table))
    .find((found) => found !== undefined);
  const edited = edits && query.edit(edits);
  return edited ? removeUnusedLookupJoins(edited, table) : query;
}

function removeUnusedJoin(editor: SelectEditor, table: TableDefinition): TextEdit[] | undefined {
  const join = editor.joinChain.find(({ on }, index) => {
    const range = getAt(editor.ranges, index + 1);
    return (
      range.table === table &&
      editor.findColumnReferences(range).length === 1 &&
      editor.select.items.every(({ expression }) => expression.kind !== "star") &&
      isRowPreservingLookup(editor, range, on)
    );
  });
  return join && [createReplacementEdit({ start: editor.tokens.includeParentheses(join.left).end, end: join.end }, "")];
}

function removeUnusedSemiJoin(editor: SelectEditor, table: TableDefinition): TextEdit[] | undefined {
  const semiJoin = editor.whereConditions.find((condition) => {
    const operands = asOperationNode(condition, "in", "exists")?.operands ?? [];
    const inner = editor.findSubqueryEditor(operands.at(-1));
    if (inner?.ranges.length !== 1 || inner.ranges[0]?.table !== table || inner.isGrouped || inner.query.limit)
      return false;
    const isIn = operands.length === 2;
    const link = isIn
      ? [operands[0], inner.select.where ? undefined : inner.select.items[0]?.expression]
      : (asOperationNode(inner.select.where, "=")?.operands ?? []);
    const [child, parent] = [editor, inner].map((side) => link.map((node) => side.resolveColumn(node)).find(Boolean));
    return editor.analysis.schema.foreignKeys.some(
      (foreignKey) =>
        foreignKey.child === child?.range.table &&
        foreignKey.parent === table &&
        `${foreignKey.columnPairs}` === `${child.name},${parent?.name}` &&
        isMandatoryForeignKey(foreignKey),
    );
  });
  return semiJoin && editor.select.where && buildRemoveConditionEdits(editor, editor.select.where, [semiJoin]);
}
