// Comparisons and aggregates that prepare, but whose operands the schema shows to be mistaken.

import { sumBy } from "../../../collections.js";
import type { BaseColumn } from "../analysis/facts.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { SchemaIndex } from "../analysis/schema-index.js";
import { findLiteralComparisons } from "../assumptions/literal-comparisons.js";
import type { ExpressionNode } from "../ast/nodes.js";
import { asOperationNode } from "../ast/traversal.js";
import type { ColumnDefinition } from "../catalog/definition.js";

/** Returns the base column whose values `node` returns unchanged, also through a subquery. */
function findUnchangedColumn({ lineage }: QueryAnalysis, node: ExpressionNode | undefined): BaseColumn | undefined {
  const [origin, ...otherOrigins] = node ? lineage.get(node).origins : [];
  return origin?.transforms.length === 0 && otherOrigins.length === 0 ? origin.column : undefined;
}

/** Returns the ids of `column` and of every column that it references, directly or not. Empty if it is no key. */
function listReferencedKeys(schema: SchemaIndex, { table, column }: BaseColumn): Set<string> {
  const keyIds = new Set([`${table}.${column}`]);
  for (const keyId of keyIds) {
    for (const { child, parent, columnPairs } of schema.foreignKeys)
      for (const [childColumn, parentColumn] of columnPairs)
        if (`${child.name}.${childColumn}` === keyId) keyIds.add(`${parent.name}.${parentColumn}`);
  }
  const isReferenced = schema.foreignKeys.some(
    ({ parent, columnPairs }) => parent.name === table && columnPairs.some(([, name]) => name === column),
  );
  return keyIds.size > 1 || isReferenced ? keyIds : new Set();
}

function holdsWords({ holds, storedAs }: ColumnDefinition): boolean {
  return storedAs === "text" && (holds === "text" || holds === "category");
}

function areColumnsUnrelated(schema: SchemaIndex, left: BaseColumn, right: BaseColumn): boolean {
  const [leftKeys, rightKeys] = [listReferencedKeys(schema, left), listReferencedKeys(schema, right)];
  if (!leftKeys.isDisjointFrom(rightKeys)) return false;
  // Equal names suggest a reference that is neither declared nor inferred.
  if (leftKeys.size > 0 && rightKeys.size > 0 && left.column !== right.column) return true;
  const definitions = [left, right].map((column) => schema.getColumnDefinition(column));
  return definitions.some(holdsWords) && definitions.some(({ storedAs }) => storedAs === "number");
}

/** Counts the matches, by `=` or IN, of the keys of different entities, or of numbers with words. */
export function countUnrelatedMatches(analysis: QueryAnalysis): number {
  return sumBy(analysis.names.expressions, (node) => {
    const operands = asOperationNode(node, "=", "in", "not in")?.operands ?? [];
    const [left, right] = [findUnchangedColumn(analysis, operands[0]), findUnchangedColumn(analysis, operands[1])];
    return Number(!!left && !!right && areColumnsUnrelated(analysis.schema, left, right));
  });
}

/** Counts the literals that are words for a column of numbers, or that a shared column holds only in another case. */
export function countUnmatchableLiterals(analysis: QueryAnalysis): number {
  return sumBy(findLiteralComparisons(analysis), ({ column, operand, literals, isPattern, ignoresCase }) => {
    const { storedAs, holds, collation, stored = [] } = analysis.schema.getColumnDefinition(column);
    if (isPattern || ignoresCase || operand.kind !== "column") return 0;
    const isUnmatchable = (text: string): boolean =>
      storedAs === "number"
        ? (holds === "key" || holds === "number") && Number.isNaN(Number(text))
        : !collation && !stored.includes(text) && stored.some((value) => value.toLowerCase() === text.toLowerCase());
    return literals.filter(({ value }) => isUnmatchable(`${value}`)).length;
  });
}

/** Counts the sums and averages of words or dates. */
export function countNonNumericTotals(analysis: QueryAnalysis): number {
  return sumBy(analysis.names.expressions, (node) => {
    const isTotal = node.kind === "call" && analysis.functions.hasMeaning(node, "sum", "avg");
    const column = isTotal ? findUnchangedColumn(analysis, node.operands[0]) : undefined;
    const definition = column && analysis.schema.getColumnDefinition(column);
    return Number(!!definition && (holdsWords(definition) || definition.holds === "date"));
  });
}

/** Counts subqueries such as `id IN (SELECT id FROM t)` where `t` has no `id`, so that the outer one is selected. */
export function countSelectedOuterColumns({ names }: QueryAnalysis): number {
  return sumBy(names.scopes, ({ role, ranges, select: { items } }) => {
    const range = role === "values" && ranges.length > 0 ? names.getBinding(items[0]?.expression)?.range : undefined;
    return Number(!!range && !ranges.includes(range));
  });
}
