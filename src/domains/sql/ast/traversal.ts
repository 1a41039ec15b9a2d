import { getAt } from "../../../collections.js";
import type { ExpressionNode, OperationNode, Operator, QueryNode, SelectNode, SqlNode } from "./nodes.js";

/** Returns the direct children of `node`. Every other traversal is built on this one. */
export function getSqlChildNodes(node: SqlNode): SqlNode[] {
  switch (node.kind) {
    case "column":
    case "star":
    case "literal":
    case "table":
      return [];
    case "query":
      return filterDefinedNodes(...node.ctes, ...node.arms, ...node.orderBy, node.limit);
    case "cte":
    case "derived-table":
    case "subquery":
      return [node.query];
    case "limit":
      return filterDefinedNodes(node.count, node.offset);
    case "select": {
      const { distinctOn, items, from, where, groupBy, having, windows, qualify } = node;
      return filterDefinedNodes(...distinctOn, ...items, from, where, ...groupBy, having, ...windows, qualify);
    }
    case "values":
      return node.rows.flat();
    case "select-item":
    case "sort-key":
      return [node.expression];
    case "join":
      return filterDefinedNodes(node.left, node.right, node.on);
    case "table-function":
      return [node.call];
    case "window":
      return filterDefinedNodes(...node.partitionBy, ...node.orderBy, node.frame);
    case "frame":
      return filterDefinedNodes(node.lower.offset, node.upper.offset);
    case "call":
      return filterDefinedNodes(...node.operands, ...node.orderBy, node.filter, node.window);
    case "operation":
      return node.operands;
    case "quantified":
      return [node.operand, node.collection];
    case "case":
      return filterDefinedNodes(node.operand, ...node.arms, node.defaultResult);
    case "case-arm":
      return [node.condition, node.result];
    case "named-argument":
    case "cast":
    case "interval":
    case "extract":
    case "collate":
    case "field-access":
      return [node.operand];
    case "at-time-zone":
      return [node.operand, node.zone];
    case "subscript":
      return [node.operand, node.index];
    case "slice":
      return filterDefinedNodes(node.operand, node.lower, node.upper);
    case "json-access":
      return [node.operand, node.path];
    case "grouping-set":
      return node.elements;
  }
}

function filterDefinedNodes(...nodes: (SqlNode | undefined)[]): SqlNode[] {
  return nodes.filter((node) => node !== undefined);
}

const STRUCTURAL_KINDS: Record<Exclude<SqlNode, ExpressionNode>["kind"], true> = {
  query: true,
  cte: true,
  limit: true,
  select: true,
  values: true,
  "select-item": true,
  join: true,
  table: true,
  "derived-table": true,
  "table-function": true,
  "sort-key": true,
  window: true,
  frame: true,
  "case-arm": true,
};

export function isExpression(node: SqlNode): node is ExpressionNode {
  return !(node.kind in STRUCTURAL_KINDS);
}

/** Appends `root` and all of its descendants to `collected` in pre-order, including those in nested queries. */
export function collectSqlNodes(root: SqlNode, collected: SqlNode[] = []): SqlNode[] {
  collected.push(root);
  for (const child of getSqlChildNodes(root)) collectSqlNodes(child, collected);
  return collected;
}

/**
 * Appends the expressions among `roots` and their descendants to `collected` in pre-order. Nested queries are skipped,
 * because their expressions belong to another scope.
 */
export function collectExpressions(roots: (SqlNode | undefined)[], collected: ExpressionNode[] = []): ExpressionNode[] {
  for (const node of roots) {
    if (!node || node.kind === "query") continue;
    if (isExpression(node)) collected.push(node);
    collectExpressions(getSqlChildNodes(node), collected);
  }
  return collected;
}

/** Returns the outermost expressions below `node`, outside nested queries. */
export function getChildExpressions(node: SqlNode): ExpressionNode[] {
  const expressions: ExpressionNode[] = [];
  for (const child of getSqlChildNodes(node)) {
    if (isExpression(child)) expressions.push(child);
    else if (child.kind !== "query") expressions.push(...getChildExpressions(child));
  }
  return expressions;
}

/** Returns `node` if it is an operation with one of `operators`, and otherwise undefined. */
export function asOperationNode(node: SqlNode | undefined, ...operators: Operator[]): OperationNode | undefined {
  return node?.kind === "operation" && operators.includes(node.operator) ? node : undefined;
}

/** Flattens nested AND operations into a list of conditions. */
export function getConjuncts(node: ExpressionNode | undefined): ExpressionNode[] {
  if (!node) return [];
  return asOperationNode(node, "and")?.operands.flatMap(getConjuncts) ?? [node];
}

/** Returns the SELECT that names the query's output columns, or undefined if the query starts with VALUES. */
export function getFirstSelect(query: QueryNode): SelectNode | undefined {
  const arm = getAt(query.arms, 0);
  return arm.kind === "query" ? getFirstSelect(arm) : arm.kind === "select" ? arm : undefined;
}

/** Returns the operand inside any casts. */
export function stripCasts(node: ExpressionNode): ExpressionNode {
  return node.kind === "cast" ? stripCasts(node.operand) : node;
}

/**
 * Returns the value of a literal or an interval, ignoring casts, with booleans as 1 and 0. Undefined for NULL, for a
 * blob and for any other expression.
 */
export function getConstantValue(node: ExpressionNode | undefined): string | number | undefined {
  if (node?.kind === "cast" || node?.kind === "interval") return getConstantValue(node.operand);
  if (node?.kind !== "literal" || node.value === null || node.type === "blob") return undefined;
  return typeof node.value === "boolean" ? Number(node.value) : node.value;
}

/**
 * Returns, in lower case, every name by which `select` and its `sortKeys` may read a column of FROM. Undefined if a star or
 * NATURAL may read others.
 */
export function collectColumnNames(select: SelectNode, sortKeys: SqlNode[]): Set<string> | undefined {
  const nodes = [select, ...sortKeys].flatMap((root) => collectSqlNodes(root));
  const readsAll = (node: SqlNode): boolean =>
    node.kind === "star"
      ? node.qualifier !== undefined || select.items.some(({ expression }) => expression === node)
      : node.kind === "join" && node.natural;
  return nodes.some(readsAll) ? undefined : new Set(nodes.flatMap(listOwnColumnNames));
}

/** Returns, in lower case, the names in `node` itself that may be a column's. */
export function listOwnColumnNames(node: SqlNode): string[] {
  const names =
    node.kind === "column" ? [node.schema, node.qualifier, node.name] : node.kind === "join" ? node.using : [];
  return names.flatMap((name) => name?.toLowerCase() ?? []);
}
