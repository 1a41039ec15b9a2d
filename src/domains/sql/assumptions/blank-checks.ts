import { applyTextEdits, createReplacementEdit } from "../ast/text-edits.js";
import { findBlankUses } from "./blank-uses.js";
import { type ClaimChecker, hasRowWhere, quoteColumn } from "./claim-checker.js";
import type { ClaimOf } from "./claims.js";

/** If real rows have a blank that the query overlooks, the query that treats it otherwise becomes a rival. */
export const blanksChecker: ClaimChecker<ClaimOf<"blanks">> = {
  list: ({ table, definition }) =>
    definition.hasData ? table.columns.map(({ name }) => ({ kind: "blanks", table: table.name, column: name })) : [],
  isUsed: ({ column }, { blankSensitive }) => blankSensitive.has(column),
  describe: ({ table, column }) => `${table}.${column} has no blank that the query overlooks`,
  async check({ table, column }, context) {
    const { analysis } = context;
    const uses = (analysis ? findBlankUses(analysis) : []).filter(
      (use) => use.column.table === table && use.column.column === column,
    );
    if (!analysis || !uses[0]) return undefined;
    const isEmptyText = uses[0].overlooks === "empty-text";
    if (!(await hasRowWhere(context, `${quoteColumn(context, column)} ${isEmptyText ? "= ''" : "IS NULL"}`)))
      return undefined;
    const edits = uses.map(({ node, replacement }) => createReplacementEdit(node, replacement));
    return {
      finding: isEmptyText
        ? `Some rows of ${table}.${column} have empty text, which the query does not count as missing.`
        : `Some rows of ${table}.${column} are blank, and the query leaves them out.`,
      remedy: { kind: "rival", program: applyTextEdits(analysis.sql, edits) },
    };
  },
};
