import { getAt } from "../../../../collections.js";
import { STORED_SPELLING_KIND } from "../../../domain.js";
import type { ExpressionNode, LiteralNode } from "../../ast/nodes.js";
import { formatStringLiteral } from "../../ast/syntax.js";
import { createReplacementEdit } from "../../ast/text-edits.js";
import { replaceOperator } from "../clause-layout.js";
import { findForeignKeyJoins } from "../foreign-key-joins.js";
import type { SelectEditor } from "../select-editor.js";
import { findColumnsContaining, findStoredSpellings } from "../similarity.js";
import type { EditProposal, VariantRule } from "../variant-rule.js";

/**
 * `'france'` becomes `'France'`. `stored` contains values of shared columns only, so no private value can be revealed.
 */
export const useStoredSpelling: VariantRule = {
  kind: STORED_SPELLING_KIND,
  weight: 0.3,
  *proposeEdits(editor) {
    const { lineage, schema } = editor.analysis;
    const misspelledLiterals = findStringComparisons(editor).flatMap(({ left, literal, text }) => {
      const origin = lineage.get(left).origins.find(({ transforms }) => transforms.length === 0);
      const spellings = origin ? findStoredSpellings(text, schema.getColumnDefinition(origin.column)) : [];
      return spellings.length > 0 ? { literal, spellings } : [];
    });
    // A query that misspells one value tends to misspell all of them, so they are corrected together.
    for (const rank of [0, 1, 2]) {
      if (!misspelledLiterals.some(({ spellings }) => rank < spellings.length)) return;
      const corrections = misspelledLiterals.map(({ literal, spellings }) => ({
        literal,
        ...(spellings[rank] ?? getAt(spellings, 0)),
      }));
      const edits = corrections.map(({ literal, value }) =>
        createReplacementEdit(literal, formatStringLiteral(editor.analysis.syntax, value)),
      );
      yield { edits, weightFactor: Math.min(...corrections.map(({ similarity }) => similarity)) };
    }
  },
};

/** Compares the column that contains the value: `country = 'Europe'` becomes `continent = 'Europe'`. */
export const useColumnContainingValue: VariantRule = {
  kind: "column-of-value",
  weight: 0.3,
  *proposeEdits(editor) {
    for (const { left, text } of findStringComparisons(editor)) {
      const comparedColumn = editor.resolveColumn(left);
      if (
        !comparedColumn ||
        findColumnsContaining(text, comparedColumn.range.table).some(({ name }) => name === comparedColumn.name)
      )
        continue;
      for (const range of editor.ranges) {
        for (const { name } of findColumnsContaining(text, range.table))
          yield { edits: [createReplacementEdit(left, editor.formatColumnReference(range, name))] };
      }
      const isInWhere = editor.whereConditions.some((condition) => condition.start === left.start);
      for (const join of isInWhere ? findForeignKeyJoins(editor) : []) {
        for (const { name } of join.isLookup ? findColumnsContaining(text, join.table) : []) {
          const clauses = editor.readClauses(true, new Map([[left, editor.formatTableColumn(join.table, name)]]));
          const edits = editor.editClauses({ ...clauses, from: [...clauses.from, join.text] });
          yield { edits, weightFactor: getAt(join.foreignKey.columnPairs, 0)[0] === comparedColumn.name ? 1 : 0.2 };
        }
      }
    }
  },
};

/** Switches between exact, substring and prefix matching. */
export const toggleSubstringMatch: VariantRule = {
  kind: "whole-or-part",
  weight: 0.04,
  *proposeEdits(editor) {
    for (const { operator, operands } of editor.findOperations("=", "like")) {
      const [left, literal] = operands;
      if (!left || literal?.kind !== "literal" || literal.type !== "text" || operands.length > 2) continue;
      const substring = String(literal.value).replace(/^%|%$/g, "");
      if (/[%_]/.test(substring) || substring === "" || editor.resolveColumn(left)?.type !== "text") continue;
      const createProposal = (newOperator: string, value: string): EditProposal => ({
        edits: [
          replaceOperator(editor.tokens, left, literal, newOperator),
          createReplacementEdit(literal, formatStringLiteral(editor.analysis.syntax, value)),
        ],
      });
      if (operator === "like") yield createProposal("=", substring);
      yield { ...createProposal("LIKE", `%${substring}%`), weightFactor: operator === "like" ? 1 : 0.2 };
      if (operator === "like") yield { ...createProposal("LIKE", `${substring}%`), weightFactor: 0.2 };
    }
  },
};

/** Returns each comparison of an expression with a string literal by `=`, `<>`, IN or NOT IN. */
export function findStringComparisons(
  editor: SelectEditor,
): { left: ExpressionNode; literal: LiteralNode; text: string }[] {
  return editor
    .findOperations("=", "<>", "in", "not in")
    .flatMap(({ operands: [left, ...values] }) =>
      values.flatMap((literal) =>
        left && literal.kind === "literal" && literal.type === "text"
          ? { left, literal, text: String(literal.value) }
          : [],
      ),
    );
}
