// The canonical text of conditions that compare one column with constants.

import { unique } from "../../../../collections.js";
import type { Cell } from "../../../scene.js";
import type { ExpressionNode } from "../../ast/nodes.js";
import { formatStringLiteral, type SqlSyntax } from "../../ast/syntax.js";
import { asOperationNode } from "../../ast/traversal.js";
import type { ColumnDefinition } from "../../catalog/definition.js";

/** `column IN (values)`, or `NOT IN` if `isExcluded`. */
export interface ValueSet {
  values: string[];
  isExcluded: boolean;
}

/** Returns undefined unless `node` compares a column with text literals by `=`, `<>`, IN or NOT IN. */
export function parseValueSetCondition(node: ExpressionNode): ValueSet | undefined {
  const { operator, operands: [column, ...literals] = [] } = asOperationNode(node, "=", "<>", "in", "not in") ?? {};
  const values = literals.flatMap((item) => (item.kind === "literal" && item.type === "text" ? `${item.value}` : []));
  return column?.kind === "column" && values.length > 0 && values.length === literals.length
    ? { values, isExcluded: operator === "<>" || operator === "not in" }
    : undefined;
}

export function formatValueSetCondition(
  syntax: SqlSyntax,
  reference: string,
  { values, isExcluded }: ValueSet,
): string {
  const literals = unique(values)
    .sort()
    .map((value) => formatStringLiteral(syntax, value));
  if (literals.length === 1) return `${reference} ${isExcluded ? "<>" : "="} ${literals[0]}`;
  return `${reference} ${isExcluded ? "NOT IN" : "IN"} (${literals.join(", ")})`;
}

/** Formats the condition that a flag, or a nullable column, holds `value`. */
export function formatFlagEqualityCondition(syntax: SqlSyntax, reference: string, value: Cell): string {
  if (value === null) return `${reference} IS NULL`;
  if (typeof value === "boolean") return value ? reference : `NOT ${reference}`;
  return `${reference} = ${typeof value === "string" ? formatStringLiteral(syntax, value) : value}`;
}

/** Returns the value that `node` requires of the flag `column`, however the test is spelled. */
export function extractRequiredFlagValue(node: ExpressionNode, column: ColumnDefinition): Cell | undefined {
  const [trueValue, falseValue] = column.flags ?? [];
  if (typeof trueValue === "string") return undefined;
  const isTrue = parseBooleanColumnTest(node, column.notNull);
  return isTrue === undefined ? undefined : isTrue ? trueValue : falseValue;
}

function parseBooleanColumnTest(node: ExpressionNode, isNotNull: boolean): boolean | undefined {
  if (node.kind === "column") return true;
  if (node.kind !== "operation" || node.operands[0]?.kind !== "column") return undefined;
  const { operator, operands } = node;
  if (operator === "is true") return true;
  if (operator === "not" || operator === "is false") return false;
  if (operator === "is not true" || operator === "is not false")
    return isNotNull ? operator === "is not false" : undefined;
  const value = operands[1]?.kind === "literal" ? operands[1].value : undefined;
  if (value !== 0 && value !== 1 && typeof value !== "boolean") return undefined;
  return operator === "=" ? !!value : operator === "<>" ? !value : undefined;
}
