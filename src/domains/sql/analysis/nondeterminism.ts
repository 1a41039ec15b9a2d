import type { CallNode, ExpressionNode, QueryNode, Span } from "../ast/nodes.js";
import { applyTextEdits, createInsertionEdit, createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import { asOperationNode, getChildExpressions, getConstantValue } from "../ast/traversal.js";
import type { ResolvedQuery } from "./resolved-query.js";
import { getSortKeys, type RangeVariable, type SelectScope } from "./scope.js";

/** Whether a SELECT aggregates, returning one row per group or a single row. */
export function isGroupedSelect({ select, expressions }: SelectScope, { functions }: ResolvedQuery): boolean {
  return (
    select.groupBy.length > 0 || select.having !== undefined || expressions.some((node) => functions.isAggregate(node))
  );
}

/**
 * Returns two rewrites of the query that break ties in ascending and in descending order. Reordering the stored rows is
 * not sufficient, because GROUP BY sorts. Empty if ties cannot affect the output.
 */
export function buildTieBreakQueries(analysis: ResolvedQuery): string[] {
  return ["", " DESC"].flatMap(
    (direction) => appendSortKeys(analysis, (columns) => columns.map((column) => column + direction)) ?? [],
  );
}

/**
 * Rewrites the query to break ties by `randomExpression`. A compound can only sort by its output columns, so its ORDER
 * BY is unchanged.
 */
export function buildRandomTieBreakQuery(analysis: ResolvedQuery, randomExpression: string): string | undefined {
  return appendSortKeys(analysis, (_, isCompound) => (isCompound ? [] : [randomExpression]));
}

/**
 * Appends the keys that `getTieBreakKeys` returns for the output columns, wherever the order of tied rows can affect the
 * output. Returns undefined if nothing is appended.
 */
function appendSortKeys(
  analysis: ResolvedQuery,
  getTieBreakKeys: (columns: string[], isCompound: boolean) => string[],
): string | undefined {
  const { sql, names, functions } = analysis;
  const edits: TextEdit[] = [];
  for (const [query, role] of names.queries) {
    const tiesAffectOutput = query.limit ? !query.limit.withTies && role !== "exists" : role === "output";
    const sortKeys = query.orderBy.map(({ expression }) => expression);
    if (tiesAffectOutput && areKeysUnique(findSingleScope(query, analysis), sortKeys, analysis)) continue;
    const positions = names.getOutputFields(query).map((_, index) => `${index + 1}`);
    const keys = tiesAffectOutput ? getTieBreakKeys(positions, query.arms.length > 1).join(", ") : "";
    const lastSortKey = query.orderBy.at(-1);
    if (keys && lastSortKey) edits.push(createInsertionEdit(lastSortKey.end, `, ${keys}`));
    else if (keys && query.limit) edits.push(createInsertionEdit(query.limit.start, `ORDER BY ${keys} `));
  }
  const tieFreeCalls = findTieFreeWindowCalls(analysis);
  for (const { select, expressions } of names.scopes) {
    const columns = select.items.flatMap(({ expression }) =>
      expression.kind === "column" ? analysis.getText(expression) : [],
    );
    const keys = getTieBreakKeys(columns, false);
    for (const node of keys.length > 0 ? expressions : []) {
      if (node.kind !== "call" || tieFreeCalls.has(node)) continue;
      const { kind, orderSensitive } = functions.getSemantics(node);
      if (kind === "window" && orderSensitive) edits.push(...appendWindowSortKeys(node, keys, analysis));
    }
  }
  return edits.length > 0 ? applyTextEdits(sql, edits) : undefined;
}

/** Returns the window calls whose PARTITION BY and ORDER BY leave no two rows tied. */
function findTieFreeWindowCalls(analysis: ResolvedQuery): Set<ExpressionNode> {
  const { names } = analysis;
  const isTieFree = (scope: SelectScope, node: ExpressionNode): boolean => {
    const { partitionBy = [], orderBy = [] } = names.getWindow(node) ?? {};
    return areKeysUnique(scope, [...partitionBy, ...orderBy.map(({ expression }) => expression)], analysis);
  };
  return new Set(names.scopes.flatMap((scope) => scope.expressions.filter((node) => isTieFree(scope, node))));
}

/**
 * Whether no two rows of `scope` agree on all of `keys`, because these include the keys of its GROUP BY, or of that of
 * the one subquery that it reads. May return false negatives.
 */
function areKeysUnique(scope: SelectScope | undefined, keys: ExpressionNode[], analysis: ResolvedQuery): boolean {
  if (!scope || keys.length === 0) return false;
  const { select, ranges } = scope;
  const { names, functions } = analysis;
  const keyForms = new Set(keys.map((key) => analysis.getExpressionForm(key)));
  // Another function may return a set, as `unnest` does, and so repeat a row.
  const mayRepeatRow = (node: ExpressionNode): boolean =>
    !functions.isAggregate(node) &&
    !keyForms.has(analysis.getExpressionForm(node)) &&
    ((node.kind === "call" && !names.getWindow(node) && !functions.hasMeaning(node, "round", "coalesce", "nullif")) ||
      getChildExpressions(node).some(mayRepeatRow));
  const outputNodes = [...select.items, ...getSortKeys(scope)].map(({ expression }) => expression);
  if (isGroupedSelect(scope, analysis)) {
    const isKey = (node: ExpressionNode): boolean =>
      node.kind !== "grouping-set" && keyForms.has(analysis.getExpressionForm(node));
    return select.groupBy.length > 0 && select.groupBy.every(isKey) && !outputNodes.some(mayRepeatRow);
  }
  const [range] = ranges;
  if (ranges.length !== 1 || !range?.query || range.isRecursive || outputNodes.some(mayRepeatRow)) return false;
  const innerKeys = keys.flatMap((key) => {
    const binding = names.getBinding(names.resolveAlias(key));
    return binding?.range === range ? binding.field.sources.filter((source) => "kind" in source) : [];
  });
  return areKeysUnique(findSingleScope(range.query, analysis), innerKeys, analysis);
}

/** Returns undefined if `query` is a compound or VALUES. */
function findSingleScope({ arms }: QueryNode, { names }: ResolvedQuery): SelectScope | undefined {
  return arms.length === 1 ? names.scopes.find(({ select }) => select === arms[0]) : undefined;
}

/** Other calls may share a named window and depend on its ties, so an inherited ORDER BY is copied into the call. */
function appendWindowSortKeys(call: CallNode, keys: string[], analysis: ResolvedQuery): TextEdit[] {
  const [own, resolved] = [call.window, analysis.names.getWindow(call)];
  if (!own || !resolved?.orderBy.length) return [];
  const lastOwnKey = own.orderBy.at(-1);
  if (lastOwnKey) return [createInsertionEdit(lastOwnKey.end, `, ${keys.join(", ")}`)];
  const getTexts = (nodes: Span[]): string[] => nodes.map((node) => analysis.getText(node));
  const partition = resolved.partitionBy.length > 0 ? `PARTITION BY ${getTexts(resolved.partitionBy).join(", ")} ` : "";
  const prefix = `OVER (${partition}ORDER BY ${[...getTexts(resolved.orderBy), ...keys].join(", ")} `;
  return own.frame
    ? [createReplacementEdit({ start: own.start, end: own.frame.start }, prefix)]
    : [createReplacementEdit(own, `${prefix}${resolved.frame ? analysis.getText(resolved.frame) : ""})`)];
}

/**
 * Whether the order of stored rows can affect the output in a way that `buildTieBreakQueries` does not expose. May
 * return false positives.
 */
export function isOrderSensitive(analysis: ResolvedQuery): boolean {
  const { names, functions } = analysis;
  const setOperands = new Set(
    names.expressions.map((node) =>
      node.kind === "quantified" ? node.collection : asOperationNode(node, "in", "not in", "exists")?.operands.at(-1),
    ),
  );
  const tieFreeCalls = findTieFreeWindowCalls(analysis);
  const dependsOnRowOrder = (node: ExpressionNode): boolean => {
    if (node.kind === "subquery") return !setOperands.has(node) && !returnsSingleRow(node.query, analysis);
    // An unresolved column in a query that prepares may be SQLite's rowid.
    if (node.kind === "column") return !names.getBinding(node);
    const { orderSensitive, nondeterministic } = functions.getSemantics(node);
    const dependsOnTies = orderSensitive || names.getWindow(node)?.frame?.unit === "rows";
    return nondeterministic || (dependsOnTies && !tieFreeCalls.has(node));
  };
  return (
    analysis.bareColumnCount > 0 ||
    names.expressions.some(dependsOnRowOrder) ||
    names.scopes.some((scope) => keepsArbitraryDuplicate(scope, analysis))
  );
}

/** DISTINCT ON keeps an arbitrary one of the rows that tie. So does DISTINCT, which shows in a sort key that it omits. */
function keepsArbitraryDuplicate({ select, query }: SelectScope, analysis: ResolvedQuery): boolean {
  if (!select.distinct) return select.distinctOn.length > 0;
  const selectedForms = select.items.map((item) => analysis.getExpressionForm(item.expression));
  return query.orderBy.some((key) => !selectedForms.includes(analysis.getExpressionForm(key.expression)));
}

function returnsSingleRow(query: QueryNode, analysis: ResolvedQuery): boolean {
  if (getConstantValue(query.limit?.count) === 1) return true;
  const scope = findSingleScope(query, analysis);
  return scope !== undefined && scope.select.groupBy.length === 0 && isGroupedSelect(scope, analysis);
}

/**
 * Returns the non-aggregated columns of a grouped SELECT that GROUP BY does not determine. SQLite takes their values
 * from an arbitrary row, and PostgreSQL rejects them.
 */
export function findBareColumns(scope: SelectScope, analysis: ResolvedQuery): ExpressionNode[] {
  if (!isGroupedSelect(scope, analysis)) return [];
  const { select } = scope;
  const { names, schema, functions } = analysis;
  const groupedForms = new Set(select.groupBy.flatMap(getGroupingKeys).map((key) => analysis.getExpressionForm(key)));
  for (const [left, right] of analysis.getColumnEqualities(scope)) {
    const forms = [analysis.getExpressionForm(left), analysis.getExpressionForm(right)];
    if (forms.some((form) => groupedForms.has(form))) for (const form of forms) groupedForms.add(form);
  }
  const isKeyGrouped = (range: RangeVariable): boolean => {
    const keyColumns = range.table ? schema.getKeyColumns(range.table) : [];
    return (
      keyColumns.length > 0 && keyColumns.every((column) => groupedForms.has(analysis.getColumnForm(range, column)))
    );
  };
  const findBareReferences = (node: ExpressionNode): ExpressionNode[] => {
    if (node.kind === "star") return scope.ranges.every(isKeyGrouped) ? [] : [node];
    if (functions.isAggregate(node) || groupedForms.has(analysis.getExpressionForm(node))) return [];
    const range = names.getBinding(node)?.range;
    if (range) return scope.ranges.includes(range) && !isKeyGrouped(range) ? [node] : [];
    return getChildExpressions(node).flatMap(findBareReferences);
  };
  return [
    ...[...select.items, ...getSortKeys(scope)].map((node) => node.expression),
    ...(select.having ? [select.having] : []),
  ].flatMap(findBareReferences);
}

/** Returns the keys inside ROLLUP, CUBE, GROUPING SETS and parenthesized lists; otherwise `node` itself. */
function getGroupingKeys(node: ExpressionNode): ExpressionNode[] {
  const elements = node.kind === "grouping-set" ? node.elements : asOperationNode(node, "row")?.operands;
  return elements?.flatMap(getGroupingKeys) ?? [node];
}
