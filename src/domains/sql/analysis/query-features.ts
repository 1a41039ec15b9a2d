import { sumBy, unique } from "../../../collections.js";
import type { CallNode, ExpressionNode } from "../ast/nodes.js";
import { ARITHMETIC_OPERATORS } from "../ast/operators.js";
import {
  asOperationNode,
  collectExpressions,
  collectSqlNodes,
  getConstantValue,
  stripCasts,
} from "../ast/traversal.js";
import type { RowCountThreshold } from "./facts.js";
import type { ResolvedQuery } from "./resolved-query.js";

const MIN_DEFENSIVE_LIMIT = 50;

/** Returns the structural tags that the learned prior uses as features. */
export function getQueryShapeTags({ names, functions }: ResolvedQuery): string[] {
  const { scopes, expressions } = names;
  const queries = [...names.queries.keys()];
  const tags = {
    join: scopes.some((scope) => scope.ranges.length > 1),
    "outer-join": scopes.some((scope) => scope.ranges.some((range) => range.isNullable)),
    distinct:
      scopes.some((scope) => scope.select.distinct) ||
      expressions.some((node) => node.kind === "call" && node.distinct),
    aggregate: expressions.some((node) => functions.isAggregate(node)),
    "group-by": scopes.some((scope) => scope.select.groupBy.length > 0),
    "limit-one": queries.some((query) => getConstantValue(query.limit?.count) === 1),
    subquery: queries.length > 1,
    compound: queries.some((query) => query.arms.length > 1),
    window: expressions.some((node) => node.kind === "call" && node.window),
  };
  return Object.entries(tags).flatMap(([tag, isPresent]) => (isPresent ? tag : []));
}

/** Whether the threshold is a large outermost LIMIT. Models often add one defensively although none was requested. */
export function isLikelyDefensiveLimit({ literal }: RowCountThreshold, { query }: ResolvedQuery): boolean {
  return !!literal && literal.start === query.limit?.count?.start && literal.value >= MIN_DEFENSIVE_LIMIT;
}

/**
 * Summarizes what a query computes, ignoring its joins and formatting. Queries with different signatures are seldom
 * equivalent.
 */
export function buildComputationSignature(analysis: ResolvedQuery): string {
  const { query, names, facts } = analysis;
  const sortKeys = collectSqlNodes(query).filter((node) => node.kind === "sort-key");
  const features = [
    ...names.expressions.flatMap((node) => getExpressionSignature(node) ?? []),
    `bounds ${names.expressions.filter((node) => asOperationNode(node, "<", ">")).length}`,
    `recursive ${facts.usesRecursion}`,
    // 0 and 1 are ignored, because EXISTS and counts use them as placeholders.
    ...facts.constants
      .filter((constant) => constant !== 0 && constant !== 1)
      .map((constant) => `'${constant}`.toLowerCase()),
    ...facts.thresholds
      .filter((threshold) => !isLikelyDefensiveLimit(threshold, analysis))
      .map(({ minRowCount }) => `#${minRowCount}`),
    ...sortKeys.map(({ descending }) => (descending ? "-" : "+")),
    ...(query.limit?.withTies ? ["with ties"] : []),
    ...listRepeatedExclusions(analysis),
  ];
  return unique(features).sort().join();
}

/** A query that scans a table twice may leave out the same rows once, or both times. */
function listRepeatedExclusions({ facts, names, schema }: ResolvedQuery): string[] {
  const flagColumns = names.expressions
    .flatMap((node) => names.getBinding(node)?.field?.baseColumn ?? [])
    .filter((column) => schema.getColumnDefinition(column).flags);
  const exclusions = [
    ...facts.predicates.filter(({ operator }) => operator === "<>"),
    ...[...flagColumns, ...facts.nullRequiredColumns].map((column) => ({ column, value: null })),
  ].map(({ column, value }) => `repeats ${column.table}.${column.column} ${value}`);
  return exclusions.filter((exclusion, index) => exclusions.indexOf(exclusion) < index);
}

function getExpressionSignature(node: ExpressionNode): string | undefined {
  switch (node.kind) {
    case "call":
      return node.operands[0]?.kind === "call" ? `${node.name} ${node.operands[0].name}` : node.name;
    case "extract":
    case "at-time-zone":
      return node.kind;
    case "interval":
      return `interval ${node.units}`;
    case "cast":
      return node.operand.kind === "literal" ? undefined : `cast ${node.type.name} ${node.type.modifiers}`;
    default:
      return asOperationNode(node, ...ARITHMETIC_OPERATORS)?.operator;
  }
}

/**
 * Scores the size of a query, with a penalty for bare columns, which make the output nondeterministic. Text length only
 * breaks ties.
 */
export function computeQueryComplexity(analysis: ResolvedQuery): number {
  const structureScore = sumBy(
    analysis.names.scopes,
    (scope) => 3 + 3 * scope.ranges.length + scope.expressions.length + Number(scope.select.distinct),
  );
  return structureScore + 4 * analysis.bareColumnCount + analysis.sql.length / 1000;
}

/**
 * Returns the minimum row count at which a frame size, `lag` or `lead` offset, `ntile` count or percentile affects the
 * result.
 */
export function getMinRowCountForCall(call: CallNode, { names, functions }: ResolvedQuery): number {
  const toNumber = (node: ExpressionNode | undefined): number => Number(getConstantValue(node)) || 0;
  const { meaning } = functions.getSemantics(call);
  if (meaning === "percentile") return getMinRowCountForFraction(toNumber(call.operands.at(-1)));
  if (meaning === "ntile") return toNumber(call.operands[0]) + 1;
  if (meaning === "row-offset") return toNumber(call.operands[1]) + 1;
  const frame = names.getWindow(call)?.frame;
  const offset =
    frame && frame.unit !== "range" ? Math.max(toNumber(frame.lower.offset), toNumber(frame.upper.offset)) : 0;
  return offset + 2;
}

/**
 * Returns the minimum row count at which a rate can equal `bound`: 50 for 0.02, or for 2 percent. Returns 0 if
 * `expression` is not a proportion of rows.
 */
export function getMinRowCountForRate(expression: ExpressionNode, bound: number, { functions }: ResolvedQuery): number {
  const isRowCount = (divisor: ExpressionNode | undefined): boolean => {
    const node = divisor && stripCasts(divisor);
    const isGuarded = node?.kind === "call" && functions.hasMeaning(node, "nullif");
    return isGuarded ? isRowCount(node.operands[0]) : functions.hasMeaning(node, "count");
  };
  const nodes = collectExpressions([expression]);
  if (!nodes.some((node) => functions.hasMeaning(node, "avg") || isRowCount(asOperationNode(node, "/")?.operands[1])))
    return 0;
  const isPercentage = nodes.some((node) => asOperationNode(node, "*")?.operands.map(getConstantValue).includes(100));
  return getMinRowCountForFraction(isPercentage ? bound / 100 : bound);
}

function getMinRowCountForFraction(fraction: number): number {
  return fraction > 0 && fraction < 1 ? Math.round(1 / Math.min(fraction, 1 - fraction)) : 0;
}
