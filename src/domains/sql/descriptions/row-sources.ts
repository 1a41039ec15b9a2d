import { unique } from "../../../collections.js";
import type { BaseColumn } from "../analysis/facts.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { RangeVariable, RelationField, SelectScope } from "../analysis/scope.js";
import type { ExpressionNode, JoinNode, QueryNode } from "../ast/nodes.js";
import { asOperationNode, collectExpressions, getConjuncts, stripCasts } from "../ast/traversal.js";

/** Returns the scope of `query` unless it is a compound or VALUES. */
export function findSelectScope(analysis: QueryAnalysis, query: QueryNode | undefined): SelectScope | undefined {
  const arm = query?.arms.length === 1 ? query.arms[0] : undefined;
  return arm?.kind === "query"
    ? findSelectScope(analysis, arm)
    : analysis.names.scopes.find(({ select }) => select === arm);
}

/** Returns `scope` and the scopes of the CTEs and derived tables that supply its rows, outermost first. */
export function listSupplyingScopes(analysis: QueryAnalysis, scope: SelectScope): SelectScope[] {
  const scopes = new Set([scope]);
  for (const { ranges } of scopes) {
    for (const { query } of ranges) {
      const innerScope = findSelectScope(analysis, query);
      if (innerScope) scopes.add(innerScope);
    }
  }
  return [...scopes];
}

/** Returns each LEFT JOIN of a table whose WHERE `condition` keeps only the rows without a match. */
export function listAntiJoins(
  { names, schema }: QueryAnalysis,
  { select, ranges, joins }: SelectScope,
): { condition: ExpressionNode; range: RangeVariable; join: JoinNode }[] {
  return getConjuncts(select.where).flatMap((condition) => {
    const { range, field } = names.getBinding(asOperationNode(condition, "is null")?.operands[0]) ?? {};
    const join = range && joins[ranges.indexOf(range) - 1];
    if (!range?.table || !field?.baseColumn || join?.type !== "left") return [];
    const isFilledIfMatched =
      schema.getColumnDefinition(field.baseColumn).notNull ||
      range.table.primaryKey.includes(field.baseColumn.column) ||
      collectExpressions([join.on]).some((node) => names.getBinding(node)?.field === field);
    return isFilledIfMatched ? { condition, range, join } : [];
  });
}

/** Returns the table or view whose rows `ranges` yield: among joined tables, one that no other references. */
export function findRowSourceTable(analysis: QueryAnalysis, ranges: RangeVariable[]): string | undefined {
  const innerRanges = ranges
    .flatMap(({ query }) => findSelectScope(analysis, query) ?? [])
    .flatMap((scope) => listSupplyingScopes(analysis, scope))
    .flatMap((scope) => scope.ranges);
  const antiJoins = analysis.names.scopes.flatMap((scope) => listAntiJoins(analysis, scope));
  const isAntiJoined = (range: RangeVariable): boolean => antiJoins.some((antiJoin) => antiJoin.range === range);
  const names = unique(
    [...ranges, ...innerRanges]
      .filter((range) => !isAntiJoined(range))
      .flatMap(({ table, viewQuery, relation }) =>
        viewQuery && relation.kind === "table" ? relation.name : (table?.name ?? []),
      ),
  );
  const isReferenced = (name: string): boolean =>
    analysis.schema.foreignKeys.some(
      ({ child, parent }) => parent.name === name && child.name !== name && names.includes(child.name),
    );
  return names.find((name) => !isReferenced(name)) ?? names[0];
}

/** Follows references through aliases, CTEs and derived tables to the expression or field that defines the value. */
export function resolveDefiningExpression(
  analysis: QueryAnalysis,
  value: ExpressionNode | RelationField,
): ExpressionNode | RelationField {
  const binding = "kind" in value ? analysis.names.getBinding(value) : undefined;
  const onlySource = !("kind" in value) && value.sources.length === 1 ? value.sources[0] : undefined;
  const target = binding?.field ?? binding?.item?.expression ?? onlySource;
  return target ? resolveDefiningExpression(analysis, target) : value;
}

/** Returns the base column if `node` is nothing but a reference to it. */
export function findBaseColumn(analysis: QueryAnalysis, node: ExpressionNode | undefined): BaseColumn | undefined {
  const value = node && resolveDefiningExpression(analysis, stripCasts(node));
  return value && !("kind" in value) ? value.baseColumn : undefined;
}
