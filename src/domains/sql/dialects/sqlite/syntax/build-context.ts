import type * as Syntax from "sqlite3-parser";
import type { ExpressionNode, QueryNode, SortKeyNode } from "../../../ast/nodes.js";
import type { DepthLimiter } from "../../../ast/syntax.js";
import type { TokenList } from "../../../ast/token-list.js";

/** The part of `SqliteAstBuilder` through which the functions for each kind of node build their children. */
export interface SqliteBuildContext extends DepthLimiter {
  readonly sql: string;
  readonly tokens: TokenList;
  buildQuery(node: Syntax.Select): QueryNode;
  buildExpression(node: Syntax.Expr): ExpressionNode;
  buildExpressions(nodes?: readonly Syntax.Expr[]): ExpressionNode[];
  buildSortKeys(nodes?: readonly Syntax.SortedColumn[]): SortKeyNode[];
}
