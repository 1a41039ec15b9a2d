import { toDisplayWords } from "../../display-names.js";
import type { BaseColumn } from "../analysis/facts.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { SelectScope } from "../analysis/scope.js";
import type { ExpressionNode } from "../ast/nodes.js";
import { asOperationNode, collectSqlNodes, getConjuncts, getConstantValue } from "../ast/traversal.js";
import { describeColumn, type ExpressionDescriber } from "./expression-describer.js";
import {
  findBaseColumn,
  findRowSourceTable,
  findSelectScope,
  listAntiJoins,
  listSupplyingScopes,
} from "./row-sources.js";

/** One condition on the rows that reach a query's output. `node` is that condition. */
export type RowFilter = { node: ExpressionNode } & (
  | /** `states` read as adjectives of the rows of `column`'s table, such as "active" or "internal". */
  { kind: "only" | "excludes"; column: BaseColumn; states: string[] }
  /** A semi-join or an anti-join with the table `related`. */
  | { kind: "related" | "unrelated"; table?: string; related?: string; filters: RowFilter[] }
  /** `clause` is undefined if the condition cannot be put into words. */
  | { kind: "condition"; clause?: string }
);

/** The values of such a column read as adjectives: "paid invoices". */
const STATE_COLUMN_WORDS = /(?:^| )(?:status|type|kind|segment|tier|stage)$/;
const STATE_VALUE = /^\p{L}[\p{L} _-]{2,}$/u;
const FLAG_WORDS = /^(?:is (?<state>.+)|(?<state>\w+ed|active|test|internal))(?: flag)?$/;
const EVENT_WORDS = /^(?<state>\w+ed|paid|sent) (?:at|on|date)$/;

/** Returns the filters of `scope` and of the scopes that supply its rows. Join conditions are omitted. */
export function listRowFilters(
  analysis: QueryAnalysis,
  describer: ExpressionDescriber,
  scope: SelectScope,
): RowFilter[] {
  const readFilters = (conditions: ExpressionNode[]): RowFilter[] =>
    conditions
      .filter((node) => !analysis.isJoinCondition(node))
      .map(
        (node): RowFilter =>
          parseStateFilter(analysis, node) ??
          parseSemiJoinFilter(analysis, describer, node) ?? {
            node,
            kind: "condition",
            clause: hasFilteredSubquery(analysis, node) ? undefined : describer.describeCondition(node),
          },
      );
  return listSupplyingScopes(analysis, scope).flatMap((supplier) => {
    const { select, joins, ranges } = supplier;
    const antiJoins = listAntiJoins(analysis, supplier);
    const otherJoins = joins.filter((join) => !antiJoins.some((antiJoin) => antiJoin.join === join));
    const conditions = [...otherJoins.map(({ on }) => on), select.where, select.having, select.qualify].flatMap(
      getConjuncts,
    );
    return [
      ...readFilters(conditions.filter((node) => !antiJoins.some(({ condition }) => condition === node))),
      ...antiJoins.map(
        ({ condition, range, join }): RowFilter => ({
          node: condition,
          kind: "unrelated",
          table: findRowSourceTable(analysis, ranges),
          related: range.table?.name,
          filters: readFilters(getConjuncts(join.on)),
        }),
      ),
    ];
  });
}

/** The phrase for a subquery's value omits the subquery's own conditions. */
export function hasFilteredSubquery(analysis: QueryAnalysis, expression: ExpressionNode): boolean {
  return collectSqlNodes(expression).some(
    (node) => node.kind === "select" && getConjuncts(node.where).some((inner) => !analysis.isJoinCondition(inner)),
  );
}

function parseStateFilter(analysis: QueryAnalysis, node: ExpressionNode, isNegated = false): RowFilter | undefined {
  const { operator, operands } = node.kind === "operation" ? node : { operator: "is true", operands: [node] };
  const [subject, ...others] = operands as [ExpressionNode, ...ExpressionNode[]];
  if (operator === "not") {
    const filter = parseStateFilter(analysis, subject, !isNegated);
    return filter && { ...filter, node };
  }
  const column = findBaseColumn(analysis, subject);
  if (!column) return undefined;
  const createFilter = (isRequired: boolean, states: (string | undefined)[]): RowFilter | undefined =>
    states.every((state) => state !== undefined)
      ? { node, kind: isRequired === isNegated ? "excludes" : "only", column, states }
      : undefined;
  const words = toDisplayWords(column.column);
  const values = others.map(getConstantValue);
  const isEquality = operator === "=" || operator === "in";
  if (operator === "is null" || operator === "is not null")
    return createFilter(operator === "is not null", [EVENT_WORDS.exec(words)?.groups?.state]);
  const flagState = FLAG_WORDS.exec(words)?.groups?.state;
  if (["is true", "is not false", "is false", "is not true"].includes(operator))
    return createFilter(operator === "is true" || operator === "is not false", [flagState]);
  if (!isEquality && operator !== "<>" && operator !== "not in") return undefined;
  const { flags = [] } = analysis.schema.getColumnDefinition(column);
  const flagIndex = flags.findIndex((flag) => values[0] === (typeof flag === "boolean" ? Number(flag) : flag));
  if (flagState && values.length === 1 && flagIndex >= 0)
    return createFilter(isEquality === (flagIndex === 0), [flagState]);
  if (!STATE_COLUMN_WORDS.test(describeColumn(column))) return undefined;
  return createFilter(
    isEquality,
    values.map((value) => (STATE_VALUE.test(String(value ?? "")) ? String(value).replaceAll("_", "-") : undefined)),
  );
}

function parseSemiJoinFilter(
  analysis: QueryAnalysis,
  describer: ExpressionDescriber,
  node: ExpressionNode,
): RowFilter | undefined {
  const negated = asOperationNode(node, "not")?.operands[0];
  const test = asOperationNode(negated ?? node, "exists", "in", "not in");
  const subquery = test?.operands.at(-1);
  const scope = subquery?.kind === "subquery" ? findSelectScope(analysis, subquery.query) : undefined;
  if (!test || !scope || scope.query.limit) return undefined;
  const table =
    findBaseColumn(analysis, test.operands[0])?.table ?? findRowSourceTable(analysis, scope.outer?.ranges ?? []);
  const related = findRowSourceTable(analysis, scope.ranges);
  // "Employees with employees" does not say how the rows are related.
  if (related === table) return undefined;
  return {
    node,
    kind: !negated === (test.operator === "not in") ? "unrelated" : "related",
    table,
    related,
    filters: listRowFilters(analysis, describer, scope),
  };
}

/**
 * Replaces each semi-join with a parent table by the parent's filters: every child has its parent, so
 * `account_id IN (SELECT id FROM accounts WHERE NOT is_internal)` reads as the same condition after a join does.
 */
export function flattenParentFilters({ schema }: QueryAnalysis, filters: RowFilter[]): RowFilter[] {
  const flattenFilter = (filter: RowFilter): RowFilter[] =>
    filter.kind === "related" &&
    schema.foreignKeys.some(({ child, parent }) => child.name === filter.table && parent.name === filter.related)
      ? filter.filters.flatMap(flattenFilter)
      : [filter];
  return filters.flatMap(flattenFilter);
}
