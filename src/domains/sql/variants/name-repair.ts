// Repairs a query that does not prepare because it names an unknown table, or a column of another table.

import { maxBy } from "../../../collections.js";
import type { Variant } from "../../domain.js";
import type { QueryAnalyzer } from "../analysis/query-analyzer.js";
import type { ColumnNode, TableNode } from "../ast/nodes.js";
import { applyTextEdits, createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import { collectSqlNodes } from "../ast/traversal.js";
import type { TableDefinition } from "../catalog/definition.js";
import { EditableQuery } from "../decisions/editable-query.js";
import { splitIntoSingularWords, toNamePhrase } from "../profiling/name-heuristics.js";
import { findForeignKeyJoins } from "./foreign-key-joins.js";
import { formatTableName, type SelectEditor } from "./select-editor.js";
import { toLowercaseAlphanumeric } from "./similarity.js";

/** A variant kind. It keys the learned prior, so it must not change. */
const REPAIR_KIND = "resolve-column";
const MAX_EDITS = 8;
const MAX_REPAIRS = 4;
/** Without a similar name, a table needs two of two columns, three of four, and so on. */
const MIN_TABLE_SCORE = 0.6;

/** The known side of an equality whose other side is unresolved. */
type ComparedColumn = NonNullable<ReturnType<SelectEditor["resolveColumn"]>>;

/** Replaces each unknown table with one whose name differs only in number, or else that has most of its columns. */
function replaceUnknownTables({ dialect: { syntax }, schema }: QueryAnalyzer, sql: string): string {
  const nodes = collectSqlNodes(syntax.parseQuery(sql));
  const cteNames = nodes.flatMap((node) =>
    node.kind === "query" ? node.ctes.map(({ name }) => name.toLowerCase()) : [],
  );
  const isUnknown = ({ name, schema: schemaName }: TableNode): boolean =>
    !schemaName && !cteNames.includes(name.toLowerCase()) && !schema.findTable(name) && !schema.findView(name);
  const edits = nodes
    .filter((node) => node.kind === "table")
    .filter(isUnknown)
    .flatMap((relation) => {
      const alias = relation.alias ?? relation.name;
      const columnNames = new Set(
        nodes.flatMap((node) =>
          node.kind === "column" && (node.qualifier ?? alias).toLowerCase() === alias.toLowerCase()
            ? node.name.toLowerCase()
            : [],
        ),
      );
      const computeScore = ({ name, columns }: TableDefinition): number =>
        Number(toNamePhrase(name) === toNamePhrase(relation.name)) +
        columns.filter((column) => columnNames.has(column.name.toLowerCase())).length / (columnNames.size + 1);
      const table = maxBy(schema.tableDefinitions, computeScore);
      return table && computeScore(table) >= MIN_TABLE_SCORE
        ? createReplacementEdit(relation, `${formatTableName(syntax, table)} AS ${syntax.quoteIdentifier(alias)}`)
        : [];
    });
  return applyTextEdits(sql, edits);
}

/** In `a.id = b.unknown`, returns the columns of `b` that a foreign key pairs with `a.id`. */
function listForeignKeyPartners(editor: SelectEditor, { qualifier }: ColumnNode, compared: ComparedColumn): string[] {
  const range = editor.ranges.find(({ name }) => name?.toLowerCase() === qualifier?.toLowerCase());
  if (!range?.table) return [];
  return editor.analysis.schema.foreignKeys
    .flatMap(({ child, parent, columnPairs }) =>
      columnPairs.flatMap(([childColumn, parentColumn]) => [
        ...(child === range.table && parent === compared.range.table && parentColumn === compared.name
          ? [childColumn]
          : []),
        ...(parent === range.table && child === compared.range.table && childColumn === compared.name
          ? [parentColumn]
          : []),
      ]),
    )
    .map((name) => editor.formatColumnReference(range, name));
}

/** Returns the ways to bring a table that has the column of `node` one step nearer to it. */
function listColumnEdits(editor: SelectEditor, node: ColumnNode): TextEdit[][] {
  const hasName = ({ name }: { name: string }): boolean =>
    toLowercaseAlphanumeric(name) === toLowercaseAlphanumeric(node.name);
  const equality = editor.findOperations("=").find(({ operands }) => operands.includes(node));
  const compared = editor.resolveColumn(equality?.operands.find((operand) => operand !== node));
  const partners = compared ? listForeignKeyPartners(editor, node, compared) : [];
  // A join condition must not come to compare a table with itself.
  const namesakes = editor.ranges
    .filter((range) => range !== compared?.range)
    .flatMap((range) => range.fields.filter(hasName).map(({ name }) => editor.formatColumnReference(range, name)));
  const references = partners.length > 0 ? partners : namesakes;
  if (references.length > 0) return references.map((text) => [createReplacementEdit(node, text)]);

  const hasColumn = ({ columns }: TableDefinition): boolean => columns.some(hasName);
  const hasNeighborWithColumn = (table: TableDefinition): boolean =>
    editor.analysis.schema.foreignKeys.some(
      ({ child, parent }) => (child === table && hasColumn(parent)) || (parent === table && hasColumn(child)),
    );
  const joins = findForeignKeyJoins(editor);
  const isUseful = joins.some(({ table }) => hasColumn(table)) ? hasColumn : hasNeighborWithColumn;
  const clauses = editor.qualifiedClauses;
  const joinEdits = joins
    .filter(({ table }) => isUseful(table))
    .map(({ text }) => editor.editClauses({ ...clauses, from: [...clauses.from, text] }));
  return editor.analysis.schema.tableDefinitions.some(hasColumn)
    ? joinEdits
    : listSimilarColumns(editor, node).map((text) => [createReplacementEdit(node, text)]);
}

/** For a column that no table has: those that share the most words with it. A table's label counts as a "name". */
function listSimilarColumns(editor: SelectEditor, { name, qualifier }: ColumnNode): string[] {
  const words = new Set(splitIntoSingularWords(name));
  const columns = editor.ranges
    .filter((range) => !qualifier || range.name?.toLowerCase() === qualifier.toLowerCase())
    .flatMap((range) =>
      (range.table?.columns ?? []).map((column) => ({
        reference: editor.formatColumnReference(range, column.name),
        sharedWordCount: words.intersection(
          new Set([...splitIntoSingularWords(column.name), ...(column.label ? ["name"] : [])]),
        ).size,
      })),
    );
  const maxCount = Math.max(1, ...columns.map(({ sharedWordCount }) => sharedWordCount));
  return columns.flatMap(({ reference, sharedWordCount }) => (sharedWordCount === maxCount ? reference : []));
}

/** Returns the edits for the first unresolved column that has any. */
function findNextEdits({ editors, analysis }: EditableQuery): TextEdit[][] {
  for (const editor of editors) {
    for (const node of editor.scope.expressions) {
      const edits = node.kind === "column" && !analysis.names.getBinding(node) ? listColumnEdits(editor, node) : [];
      if (edits.length > 0) return edits;
    }
  }
  return [];
}

/**
 * Returns `sql` with its unknown tables replaced, and each unknown or ambiguous column taken from a table that has it,
 * which is joined along foreign keys if necessary. The weights sum to at most 1. The results may still fail to prepare
 * on the database. Throws a `UserError` if `sql` does not parse, or a table has no replacement.
 */
export function repairUnresolvedNames(analyzer: QueryAnalyzer, sql: string): Variant[] {
  let drafts = [{ query: new EditableQuery(analyzer, replaceUnknownTables(analyzer, sql)), weight: 1 }];
  for (let editCount = 0; editCount < MAX_EDITS; editCount++) {
    drafts = drafts
      .flatMap((draft) => {
        const edited = findNextEdits(draft.query).flatMap((edits) => draft.query.edit(edits) ?? []);
        return edited.length > 0
          ? edited.map((next) => ({ query: next, weight: draft.weight / edited.length }))
          : draft;
      })
      .sort((a, b) => b.weight - a.weight)
      .slice(0, MAX_REPAIRS);
  }
  return drafts
    .filter((draft) => draft.query.sql !== sql)
    .map((draft) => ({ program: draft.query.sql, kinds: [REPAIR_KIND], weight: draft.weight }));
}
