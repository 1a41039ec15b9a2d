// A query also guesses at stored text where it names a JSON member, searches a text, or tests a computed value.

import { isDeepStrictEqual } from "node:util";
import type { BaseColumn } from "../analysis/facts.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { ExpressionNode, LiteralNode } from "../ast/nodes.js";
import { stripOperatorNegation } from "../ast/operators.js";
import { applyTextEdits, createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import { collectExpressions, getChildExpressions, stripCasts } from "../ast/traversal.js";
import { resolveDefiningExpression } from "../descriptions/row-sources.js";
import { findLiteralComparisons, hasStoredWords, splitComparison } from "./literal-comparisons.js";

/** A condition on one column that some row satisfies if the data has the query's literal `text`. */
export interface TextProbe {
  column: BaseColumn;
  text: string;
  /** SQL on the column's table. */
  condition: string;
}

const MATCHING_OPERATORS = /^(glob|similar to|i?regexp|like|ilike|contains|intersects|has (any |every )?key)$/;
/** Limits the size of a condition, which could otherwise double with each CTE. */
const MAX_INLINING_DEPTH = 4;

/** Returns a probe for each text literal that `findLiteralComparisons` does not ground. */
export function findTextProbes(analysis: QueryAnalysis): TextProbe[] {
  const groundedLiterals = new Set(
    findLiteralComparisons(analysis).flatMap(({ column, literals }) =>
      hasStoredWords(analysis.dialect, analysis.schema.getColumnDefinition(column)) ? literals : [],
    ),
  );
  return analysis.names.expressions.flatMap((node) =>
    listTests(analysis, node).flatMap(({ literal, subject, formatCondition }) => {
      const text = String(literal.value);
      if (groundedLiterals.has(literal) || !/\p{L}/u.test(text)) return [];
      const inlined = inlineOnTable(analysis, subject);
      const [column, ...otherColumns] = inlined?.columns ?? [];
      // The query may compute the text itself, as `coalesce` or CASE can.
      const isComputed = inlined?.literals.some((other) => other !== literal && other.value === literal.value);
      return inlined && column && otherColumns.every((other) => isDeepStrictEqual(other, column)) && !isComputed
        ? { column, text, condition: formatCondition(inlined.sql) }
        : [];
    }),
  );
}

interface LiteralTest {
  literal: LiteralNode;
  subject: ExpressionNode;
  formatCondition(subjectSql: string): string;
}

/** Returns the tests of text that `node` makes, each in its positive form. */
function listTests(analysis: QueryAnalysis, node: ExpressionNode): LiteralTest[] {
  const asTextLiteral = (value: ExpressionNode): LiteralNode | [] => {
    const literal = stripCasts(value);
    return literal.kind === "literal" && literal.type === "text" ? literal : [];
  };
  const [operator, subject, ...values] = splitComparison(node) ?? [];
  if (operator === "=" && subject)
    return values.flatMap((value) =>
      [asTextLiteral(value)]
        .flat()
        .map((literal) => ({ literal, subject, formatCondition: (sql) => `(${sql}) = ${analysis.getText(value)}` })),
    );
  const [literal] = getChildExpressions(node).flatMap(asTextLiteral);
  const template = literal && findConditionTemplate(analysis, node);
  return template ? [{ literal, subject: node, formatCondition: (sql) => template.split("?").join(sql) }] : [];
}

function findConditionTemplate({ functions }: QueryAnalysis, node: ExpressionNode): string | undefined {
  const { meaning, returns } = functions.getSemantics(node);
  if (node.kind === "json-access" || meaning === "json-scalar" || meaning === "json-document") return "(?) IS NOT NULL";
  if (meaning === "text-search" && returns === "integer") return "(?) > 0";
  if (node.kind !== "operation") return undefined;
  const operator = stripOperatorNegation(node.operator);
  if (!MATCHING_OPERATORS.test(operator)) return undefined;
  return operator === node.operator ? "?" : "NOT (?)";
}

interface InlinedExpression {
  sql: string;
  columns: BaseColumn[];
  literals: LiteralNode[];
}

/** Rewrites `node` in terms of unqualified base columns. Undefined unless its value depends on one row alone. */
export function inlineOnTable(analysis: QueryAnalysis, node: ExpressionNode, depth = 0): InlinedExpression | undefined {
  const { functions, names, syntax } = analysis;
  const nodes = collectExpressions([node]);
  const isRowWise = (part: ExpressionNode): boolean =>
    part.kind !== "subquery" && !functions.getSemantics(part).kind && !functions.getSemantics(part).readsClock;
  if (depth > MAX_INLINING_DEPTH || !nodes.every(isRowWise)) return undefined;
  const inlined = { columns: [] as BaseColumn[], literals: nodes.filter((part) => part.kind === "literal") };
  const edits: TextEdit[] = [];
  for (const reference of nodes.filter(({ kind }) => kind === "column")) {
    const value = resolveDefiningExpression(analysis, reference);
    let inner: InlinedExpression | undefined;
    if (!("kind" in value))
      inner = value.baseColumn && {
        sql: syntax.quoteIdentifier(value.baseColumn.column),
        columns: [value.baseColumn],
        literals: [],
      };
    // A view's expression is in another text.
    else if (names.expressions.includes(value)) inner = inlineOnTable(analysis, value, depth + 1);
    if (!inner) return undefined;
    inlined.columns.push(...inner.columns);
    inlined.literals.push(...inner.literals);
    const span = { start: reference.start - node.start, end: reference.end - node.start };
    edits.push(createReplacementEdit(span, "kind" in value ? `(${inner.sql})` : inner.sql));
  }
  return { ...inlined, sql: applyTextEdits(analysis.getText(node), edits) };
}
