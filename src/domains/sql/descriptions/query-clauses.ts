// Phrases for the clauses that both a query's sentence and an option's label mention.
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { RelationField, SelectScope } from "../analysis/scope.js";
import type { ExpressionNode, QueryNode } from "../ast/nodes.js";
import { asOperationNode, collectExpressions, getConjuncts, getConstantValue } from "../ast/traversal.js";
import type { ExpressionDescriber } from "./expression-describer.js";
import { describeAlias } from "./output-headers.js";
import { formatCompletePhrase, formatPhrase, getPluralRowNoun } from "./phrases.js";
import { findRowSourceTable, resolveDefiningExpression } from "./row-sources.js";

/** The keys of the phrases for ascending and for descending order. */
const ORDER_PHRASE_KEYS = {
  date: ["earliest", "latest"],
  text: ["alphabetical", "reverseAlphabetical"],
  other: ["ascending", "descending"],
} as const;

/** Returns the words of the alias under which `scope` outputs `value`, for a value that cannot be described. */
export function describeOutputName(
  analysis: QueryAnalysis,
  { select }: SelectScope,
  value: ExpressionNode | RelationField,
): string | undefined {
  const getForm = (reference: ExpressionNode | RelationField): unknown => {
    const definition = resolveDefiningExpression(analysis, reference);
    return "kind" in definition ? analysis.getText(definition) : definition;
  };
  const item = select.items.find(({ expression }) => getForm(expression) === getForm(value));
  return describeAlias(item?.alias ?? (item?.expression.kind === "column" ? item.expression.name : undefined));
}

export function describeGroupByKeys(
  analysis: QueryAnalysis,
  describer: ExpressionDescriber,
  scope: SelectScope,
): string[] {
  return scope.select.groupBy.map(
    (key) =>
      describer.describeValue(key) ?? describeOutputName(analysis, scope, key) ?? formatPhrase("sentence", "computed"),
  );
}

/** Describes the first sort key. A total that is among `knownValues` is only called "result". */
export function describeFirstSortKey(
  analysis: QueryAnalysis,
  describer: ExpressionDescriber,
  { orderBy: [key] }: QueryNode,
  knownValues: string[] = [],
): string | undefined {
  if (!key) return undefined;
  const isText = analysis.types.get(key.expression).type === "text";
  const keys = ORDER_PHRASE_KEYS[describer.isDate(key.expression) ? "date" : isText ? "text" : "other"];
  const value = describer.describeValue(key.expression);
  const definition = resolveDefiningExpression(analysis, key.expression);
  const isKnown =
    knownValues.includes(value ?? "") && "kind" in definition && analysis.functions.hasAggregate(definition);
  return formatCompletePhrase("label", keys[key.descending ? 1 : 0], {
    value: isKnown ? formatPhrase("words", "result") : value,
  });
}

export function describeLimit({ limit }: QueryNode): string | undefined {
  if (!limit) return undefined;
  const count = limit.offset || limit.withTies ? undefined : getConstantValue(limit.count);
  return count === undefined
    ? formatPhrase("sentence", "further")
    : formatPhrase("label", count === 1 ? "limitOne" : "limit", { count: String(count) });
}

/** Whether a SELECT, the first of `scopes`, or one that supplies its rows has a clause for which there is no phrase. */
export function hasUndescribedClause(scopes: SelectScope[]): boolean {
  return scopes.some(
    ({ select, query, ranges }, index) =>
      select.distinctOn.length > 0 ||
      (index > 0 && query.limit) ||
      ranges.some((range) => range.query && range.query.arms.length > 1),
  );
}

/** Returns each conversion of an `operand` to a time zone, which is named by its last component: "Los Angeles". */
export function listZoneConversions({
  names,
  functions,
}: QueryAnalysis): { node: ExpressionNode; operand: ExpressionNode; zone: string }[] {
  return names.expressions.flatMap((node) => {
    const callOperands = node.kind === "call" && functions.hasMeaning(node, "at-time-zone") ? node.operands : [];
    const conversion = functions.getZoneConversion(node) ?? functions.getSemantics(node).localTime;
    const [zoneNode, operand] = conversion ? [conversion.zone, conversion.operand] : callOperands;
    const zone = getConstantValue(zoneNode);
    return operand && zone ? { node, operand, zone: String(zone).replace(/.*\//, "").replaceAll("_", " ") } : [];
  });
}

/** Returns the LEFT JOINs that keep `rows` without `related` rows, because WHERE does not read the joined table. */
export function listEffectiveLeftJoins(
  analysis: QueryAnalysis,
  scopes: SelectScope[],
): { rows: string; related: string }[] {
  return scopes.flatMap(({ joins, ranges, select }) =>
    joins.flatMap(({ type }, index) => {
      const joinedRanges = ranges.slice(index + 1, index + 2);
      const isFiltered = getConjuncts(select.where).some((condition) =>
        (asOperationNode(condition, "or") ? [] : collectExpressions([condition])).some(
          (node) => analysis.names.getBinding(node)?.range === joinedRanges[0],
        ),
      );
      if (type !== "left" || isFiltered) return [];
      return {
        rows: getPluralRowNoun(findRowSourceTable(analysis, ranges.slice(0, index + 1))),
        related: getPluralRowNoun(findRowSourceTable(analysis, joinedRanges)),
      };
    }),
  );
}
