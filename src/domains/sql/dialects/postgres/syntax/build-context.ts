import type { Node, SelectStmt } from "libpg-query";
import type { ExpressionNode, QueryNode, SortKeyNode } from "../../../ast/nodes.js";
import type { DepthLimiter } from "../../../ast/syntax.js";
import type { PostgresTokenList } from "./tokenizer.js";

/** The part of `PostgresAstBuilder` through which the functions for each kind of node build their children. */
export interface PostgresBuildContext extends DepthLimiter {
  readonly tokens: PostgresTokenList;
  buildQuery(node: SelectStmt | undefined): QueryNode;
  buildExpression(node: Node): ExpressionNode;
  buildExpressions(nodes?: (Node | undefined)[]): ExpressionNode[];
  buildSortKeys(nodes?: Node[]): SortKeyNode[];
}
