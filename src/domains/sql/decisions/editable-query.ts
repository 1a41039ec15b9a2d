import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { QueryAnalyzer } from "../analysis/query-analyzer.js";
import { isRecursiveCteScope } from "../analysis/scope.js";
import type { LiteralNode } from "../ast/nodes.js";
import { applyTextEdits, type TextEdit } from "../ast/text-edits.js";
import { collectSqlNodes } from "../ast/traversal.js";
import { createSelectEditors, type SelectEditor } from "../variants/select-editor.js";

/** An immutable query from which edited queries are derived. */
export class EditableQuery {
  readonly analysis: QueryAnalysis;
  #editors?: SelectEditor[];

  /** Throws a `UserError` unless `sql` is one SELECT on the analyzer's source. */
  constructor(
    private readonly analyzer: QueryAnalyzer,
    readonly sql: string,
  ) {
    this.analysis = analyzer.analyze(sql);
  }

  /** Omits the recursive arms of CTEs, which an edit could make non-terminating. */
  get editors(): SelectEditor[] {
    this.#editors ??= createSelectEditors(this.analysis).filter(({ scope }) => !isRecursiveCteScope(scope));
    return this.#editors;
  }

  /** The literals that are written in the text, apart from the positions in GROUP BY and ORDER BY. */
  get literals(): LiteralNode[] {
    const { query, names } = this.analysis;
    return collectSqlNodes(query).filter(
      (node): node is LiteralNode => node.kind === "literal" && node.end > node.start && !names.getBinding(node),
    );
  }

  /** Returns undefined if the result exceeds `LIMITS.programCharacters` or does not parse. */
  edit(edits: TextEdit[]): EditableQuery | undefined {
    if (edits.length === 0) return this;
    const analysis = this.analyzer.tryAnalyze(applyTextEdits(this.sql, edits));
    return analysis && new EditableQuery(this.analyzer, analysis.sql);
  }

  /** Edits one SELECT at a time, because the edits of nested SELECTs could overlap. They must not add or remove one. */
  editEachSelect(buildEdits: (editor: SelectEditor) => TextEdit[]): EditableQuery | undefined {
    return this.editors.reduce<EditableQuery | undefined>((query, _, index) => {
      const editor = query?.editors[index];
      return editor && query?.edit(buildEdits(editor));
    }, this);
  }
}
