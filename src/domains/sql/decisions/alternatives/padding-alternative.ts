import { findLiteralComparisons, relaxLiteralComparisons } from "../../assumptions/literal-comparisons.js";
import { createReplacementEdit } from "../../ast/text-edits.js";
import { DECISION_KINDS } from "../decision.js";
import type { EditableQuery } from "../editable-query.js";
import type { Alternative } from "./alternative.js";

/** Applies `trim` to each shared column that holds the text it is compared with only with spaces around it. */
function trimPaddedColumns(query: EditableQuery): EditableQuery | undefined {
  const { analysis, sql } = query;
  const comparisons = findLiteralComparisons(analysis).filter(({ column, literals, isPattern, ignoresPadding }) => {
    const { stored = [] } = analysis.schema.getColumnDefinition(column);
    const isPadded = (text: string): boolean => !stored.includes(text) && stored.some((value) => value.trim() === text);
    return !isPattern && !ignoresPadding && literals.some(({ value }) => isPadded(`${value}`));
  });
  if (comparisons.length === 0) return undefined;
  const trimmedSql = relaxLiteralComparisons(
    analysis,
    comparisons.map((comparison) => [comparison, { ignoresCase: false, ignoresPadding: true }]),
  );
  return query.edit([createReplacementEdit({ start: 0, end: sql.length }, trimmedSql)]);
}

/** The check on the real data would raise the same rival, but only after the other questions. */
export const PADDING_ALTERNATIVE: Alternative = {
  key: "padding",
  kinds: ["ignore-padding"],
  odds: 0.4,
  topics: ["padding"],
  stage: DECISION_KINDS.length,
  apply: trimPaddedColumns,
};
