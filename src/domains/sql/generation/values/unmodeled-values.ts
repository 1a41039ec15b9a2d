// Guesses values for columns that pass through a function or an operator that the solver does not model.

import { getAt } from "../../../../collections.js";
import type { QueryAnalysis } from "../../analysis/query-analysis.js";
import type { ExpressionNode } from "../../ast/nodes.js";
import { getChildExpressions, getConstantValue } from "../../ast/traversal.js";
import type { ColumnLayout } from "../../execution/schema-layout.js";
import { DATE_OPERATIONS } from "../../solver/operations/dates.js";
import { addMilliseconds, cellToSolverValue, toDate, toText, type Value } from "../../solver/values.js";
import { generateMatchingStrings, parsePostgresRegExp } from "../../synthetic-data/regex-strings.js";
import type { QueryModel } from "../coverage/query-model.js";

/** Date formats and buckets differ at the edges of these periods, or within an hour. */
const EDGE_PARTS = ["year", "day-of-week"];
const MINUTE_OFFSETS = [0, 7, 20, 40];
const MATCHES_PER_PATTERN = 2;

export function listUnmodeledValues(analysis: QueryAnalysis, model: QueryModel, columnLayout: ColumnLayout): Value[] {
  const { column, tableLayout } = columnLayout;
  const nodes = model.unmodeledNodes.filter((node) =>
    analysis.lineage.readsColumn(node, tableLayout.table.name, column.name),
  );
  if (nodes.length === 0 || column.type === "json" || column.array) return [];
  const base = cellToSolverValue(getAt(column.values, 0));
  const texts = nodes.flatMap(listConstantOperands).filter((constant) => typeof constant === "string");
  const date = column.holds === "date" && toDate(base);
  if (date) {
    return [
      ...texts.flatMap((text) => toDate(text) ?? []),
      ...EDGE_PARTS.flatMap((part) => DATE_OPERATIONS["date-part"].listEdgeCases(date, [date, part])),
      ...MINUTE_OFFSETS.map((minutes) => addMilliseconds(date, minutes * 60_000)),
    ];
  }
  if (column.type === "other") return texts;
  // A second match tells the first from all, and a greedy pattern from one that stops at a separator.
  const listTexts = (match: string): string[] => [match, toText(base) + match, `${match}&${match} ${match}`];
  return column.type === "text" ? texts.flatMap(listPatternMatches).flatMap(listTexts) : [];
}

/** Includes the members of a row, as in `(a, b) OVERLAPS (c, d)`. */
function listConstantOperands(node: ExpressionNode): (string | number)[] {
  return getChildExpressions(node).flatMap(
    (operand) => getConstantValue(operand) ?? (operand.kind === "operation" ? listConstantOperands(operand) : []),
  );
}

/** A constant that is plain text matches itself. */
function listPatternMatches(pattern: string): string[] {
  const regExp = parsePostgresRegExp(pattern);
  return regExp ? generateMatchingStrings(regExp, MATCHES_PER_PATTERN) : [pattern];
}
