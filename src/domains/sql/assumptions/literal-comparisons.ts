import { unique } from "../../../collections.js";
import type { BaseColumn, Transform } from "../analysis/facts.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { ExpressionNode, LiteralNode } from "../ast/nodes.js";
import { stripOperatorNegation } from "../ast/operators.js";
import { formatStringLiteral } from "../ast/syntax.js";
import { applyTextEdits, createInsertionEdit, createReplacementEdit } from "../ast/text-edits.js";
import { asOperationNode, stripCasts } from "../ast/traversal.js";
import type { ColumnDefinition } from "../catalog/definition.js";
import { findBaseColumn } from "../descriptions/row-sources.js";
import type { SqlLanguage } from "../dialect.js";

/** Functions after which a value is still recognizably the stored one. */
const SPELLING_TRANSFORMS: Transform["name"][] = ["change-case", "trim", "collate", "coalesce", "cast"];

/** The differences between a literal and a stored value that a comparison ignores. */
export interface Tolerance {
  ignoresCase: boolean;
  ignoresPadding: boolean;
}

/** A test of a column's value against literals: `=`, `<>`, IS, IN, LIKE, their negations, or a simple CASE. */
export interface LiteralComparison extends Tolerance {
  column: BaseColumn;
  operand: ExpressionNode;
  literals: LiteralNode[];
  isPattern: boolean;
  /** Whether the operand is also compared with something other than `literals`. */
  hasOtherOperands: boolean;
}

/** Whether the column holds text that its type does not enumerate, so that a query can misspell it. */
export function hasStoredWords({ capabilities }: SqlLanguage, column: ColumnDefinition): boolean {
  const { type, holds, storedAs, choices, documents } = column;
  const holdsWords = storedAs === "text" && ["category", "flag", "text", "key"].includes(holds) && !documents;
  return holdsWords && !choices && (type === "text" || !capabilities.enforcesColumnTypes);
}

export function findLiteralComparisons(analysis: QueryAnalysis): LiteralComparison[] {
  return [...analysis.names.expressions].flatMap((node) => {
    const [operator, operand, ...values] = splitComparison(node) ?? [];
    const literals = values
      .map(stripCasts)
      .flatMap((value) => (value.kind === "literal" && ["text", "integer"].includes(value.type) ? value : []));
    if (!operator || !operand || literals.length === 0) return [];
    return analysis.lineage
      .get(operand)
      .origins.filter(({ transforms }) => transforms.every(({ name }) => SPELLING_TRANSFORMS.includes(name)))
      .map(({ column, transforms }) => ({
        column,
        operand,
        isPattern: operator !== "=",
        // The default of `coalesce` need not be stored.
        literals: literals.filter(
          ({ value }) => !transforms.some(({ constants }) => constants.some((other) => other === value)),
        ),
        hasOtherOperands: literals.length < values.length,
        ignoresCase:
          operator === "ilike" || transforms.some(({ name }) => name === "change-case" || name === "collate"),
        ignoresPadding: transforms.some(({ name }) => name === "trim"),
      }));
  });
}

export function splitComparison(node: ExpressionNode): ["=" | "like" | "ilike", ...ExpressionNode[]] | undefined {
  if (node.kind === "case") return node.operand && ["=", node.operand, ...node.arms.map(({ condition }) => condition)];
  if (node.kind !== "operation") return undefined;
  const [operator, operands] = [stripOperatorNegation(node.operator), node.operands];
  if (operator === "like" || operator === "ilike") return operands.length === 2 ? [operator, ...operands] : undefined;
  if (operator === "in") return ["=", ...operands];
  if (!asOperationNode(node, "=", "<>", "is", "is not")) return undefined;
  return ["=", ...(operands[0]?.kind === "literal" ? operands.toReversed() : operands)];
}

/** Returns SQL for the value of the expression `sql` without the differences that `tolerance` ignores. */
export function wrapInNormalizingFunctions(sql: string, { ignoresCase, ignoresPadding }: Tolerance): string {
  const trimmed = ignoresPadding ? `trim(${sql})` : sql;
  return ignoresCase ? `lower(${trimmed})` : trimmed;
}

/** Returns the query with each of the comparisons changed to also ignore the differences in its tolerance. */
export function relaxLiteralComparisons(analysis: QueryAnalysis, changes: [LiteralComparison, Tolerance][]): string {
  const edits = [...Map.groupBy(changes, ([{ operand }]) => operand)].flatMap(([operand, entries]) => {
    const tolerance = {
      ignoresCase: entries.some(([, { ignoresCase }]) => ignoresCase),
      ignoresPadding: entries.some(([, { ignoresPadding }]) => ignoresPadding),
    };
    const [prefix = "", suffix = ""] = wrapInNormalizingFunctions("?", tolerance).split("?");
    const literals = unique(entries.flatMap(([comparison]) => comparison.literals));
    return [
      createInsertionEdit(operand.start, prefix),
      createInsertionEdit(operand.end, suffix),
      ...literals.map((literal) =>
        createReplacementEdit(literal, formatNormalizedLiteralSql(analysis, String(literal.value), tolerance)),
      ),
    ];
  });
  return applyTextEdits(analysis.sql, edits);
}

/** Dialects differ in which letters `lower` changes beyond ASCII, so the database converts any other text. */
function formatNormalizedLiteralSql({ syntax }: QueryAnalysis, text: string, tolerance: Tolerance): string {
  if (!/^\p{ASCII}*$/u.test(text)) return wrapInNormalizingFunctions(formatStringLiteral(syntax, text), tolerance);
  const trimmed = tolerance.ignoresPadding ? text.trim() : text;
  return formatStringLiteral(syntax, tolerance.ignoresCase ? trimmed.toLowerCase() : trimmed);
}

/** Returns the references to a column in `count(DISTINCT column)`, which compares its values with each other. */
export function findDistinctCounts(analysis: QueryAnalysis): { node: ExpressionNode; column: BaseColumn }[] {
  return analysis.names.expressions.flatMap((call) => {
    const isCount = call.kind === "call" && call.distinct && analysis.functions.hasMeaning(call, "count");
    return (isCount ? call.operands : []).flatMap((node) => {
      const column = node.kind === "column" && findBaseColumn(analysis, node);
      return column ? { node, column } : [];
    });
  });
}
