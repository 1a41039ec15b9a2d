// Portable SQL qualifies each column by the name of its base table, so that it means the same in any query.

import { unique } from "../../../collections.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { RangeVariable } from "../analysis/scope.js";
import type { ExpressionNode, Span, SqlNode } from "../ast/nodes.js";
import type { SqlSyntax } from "../ast/syntax.js";
import { applyTextEdits, createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import { collectExpressions, collectSqlNodes } from "../ast/traversal.js";
import type { TableDefinition } from "../catalog/definition.js";
import type { SelectEditor } from "../variants/select-editor.js";

export function formatPortableColumn({ quoteIdentifier }: SqlSyntax, table: TableDefinition, column: string): string {
  return `${quoteIdentifier(table.name)}.${quoteIdentifier(column)}`;
}

/** Returns the span of `node` with one pair of parentheses around it, unless they are those of a call. */
export function includeGroupingParentheses({ tokens, scope }: SelectEditor, node: ExpressionNode): Span {
  const span = tokens.includeParentheses(node, 1);
  const isCallSyntax = scope.expressions.some(
    (other) => other.kind === "call" && other.operands.includes(node) && other.end === span.end,
  );
  return isCallSyntax ? node : span;
}

/** Returns undefined unless `node` is a column of one of the base tables of this SELECT. */
export function toPortableColumn(editor: SelectEditor, node: ExpressionNode): string | undefined {
  const column = editor.resolveColumn(node);
  return column?.range.table && formatPortableColumn(editor.analysis.syntax, column.range.table, column.name);
}

/**
 * Returns the text of `span`, which consists of `roots`, as portable SQL. Returns undefined if it has a subquery or a
 * column that `formatColumn` does not know. `getColumn` may reduce an expression to a column inside it.
 */
export function toPortableSql(
  editor: SelectEditor,
  roots: SqlNode[],
  span: Span,
  getColumn: (node: ExpressionNode) => ExpressionNode = (node) => node,
  formatColumn: typeof toPortableColumn = toPortableColumn,
): string | undefined {
  const { names } = editor.analysis;
  const edits: TextEdit[] = [];
  let substitutedEnd = 0;
  for (const node of collectExpressions(roots).sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (node.start < substitutedEnd) continue;
    if (node.kind === "subquery" || node.kind === "star") return undefined;
    const reference = getColumn(node);
    const item = names.getBinding(reference)?.item;
    if (reference.kind !== "column" && !item) continue;
    const text =
      formatColumn(editor, reference) ??
      (item && toPortableSql(editor, [item.expression], editor.tokens.includeParentheses(item.expression)));
    if (text === undefined) return undefined;
    edits.push(
      createReplacementEdit(node.kind === "at-time-zone" ? includeGroupingParentheses(editor, node) : node, text),
    );
    substitutedEnd = node.end;
  }
  return applyTextEdits(editor.analysis.sql, edits, span);
}

/** Portable SQL that can be written in terms of another query's aliases. */
export class PortableSql {
  readonly columns: { span: Span; table: TableDefinition | undefined; name: string }[];

  /** `prefix` completes `text` to a statement. Throws a `UserError` if that does not parse. */
  constructor(
    { syntax, schema }: Pick<QueryAnalysis, "syntax" | "schema">,
    private readonly text: string,
    prefix = "SELECT ",
  ) {
    this.columns = collectSqlNodes(syntax.parseQuery(prefix + text)).flatMap((node) => {
      if (node.kind !== "column") return [];
      const span = { start: node.start - prefix.length, end: node.end - prefix.length };
      return { span, table: schema.findTable(node.qualifier ?? ""), name: node.name };
    });
  }

  /** Undefined if a column's table is not in the source. */
  get tables(): TableDefinition[] | undefined {
    const tables = unique(this.columns.map(({ table }) => table));
    return tables.every((table) => table !== undefined) ? tables : undefined;
  }

  format(formatColumn: (name: string, table: TableDefinition | undefined) => string): string {
    return applyTextEdits(
      this.text,
      this.columns.map(({ span, table, name }) => createReplacementEdit(span, formatColumn(name, table))),
    );
  }

  /** Formats it for a SELECT that reads each of its tables. A table that is read twice is taken from `preferredRange`. */
  formatFor(editor: SelectEditor, preferredRange?: RangeVariable): string {
    const ranges = preferredRange ? [preferredRange, ...editor.ranges] : editor.ranges;
    return this.format((name, table) =>
      editor.formatColumnReference(ranges.find((range) => range.table === table) as RangeVariable, name),
    );
  }
}
