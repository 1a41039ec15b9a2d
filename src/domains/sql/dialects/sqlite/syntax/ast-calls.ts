import type * as Syntax from "sqlite3-parser";
import { UserError } from "../../../../../errors.js";
import type { CallNode, FrameBound, Span, WindowNode } from "../../../ast/nodes.js";
import type { SqliteBuildContext } from "./build-context.js";
import { getSpan } from "./tokenizer.js";

const FRAME_UNITS = { Rows: "rows", Range: "range", Groups: "groups" } as const;
const FRAME_EXCLUSIONS = { NoOthers: undefined, CurrentRow: "current row", Group: "group", Ties: "ties" } as const;
const FRAME_DIRECTIONS = {
  UnboundedPrecedingFrameBound: "preceding",
  PrecedingFrameBound: "preceding",
  CurrentRowFrameBound: "current row",
  FollowingFrameBound: "following",
  UnboundedFollowingFrameBound: "following",
} as const;

export function buildSqliteCallNode(
  node: Syntax.FunctionCallExpr | Syntax.FunctionCallStarExpr,
  builder: SqliteBuildContext,
): CallNode {
  const { args, distinctness, orderBy }: Partial<Syntax.FunctionCallExpr> =
    node.type === "FunctionCallExpr" ? node : {};
  if (orderBy?.type === "WithinGroupFunctionCallOrder") throw new UserError("SQLite does not support WITHIN GROUP.");
  const { filterClause, overClause } = node.filterOver ?? {};
  const { start, end } = getSpan(node);
  return {
    kind: "call",
    start,
    end,
    name: node.name.name.toLowerCase(),
    distinct: distinctness === "Distinct",
    operands: builder.buildExpressions(args),
    orderBy: builder.buildSortKeys(orderBy?.columns),
    filter: filterClause && builder.buildExpression(filterClause),
    window:
      overClause &&
      buildSqliteWindowNode(
        overClause.type === "WindowOver" ? overClause.window : { base: overClause.name },
        getSpan(overClause),
        builder,
      ),
  };
}

export function buildSqliteWindowNode(
  { base, partitionBy, orderBy, frameClause }: Partial<Syntax.Window>,
  span: Span,
  builder: SqliteBuildContext,
): WindowNode {
  const buildBound = (bound: Syntax.FrameBound | undefined): FrameBound => ({
    direction: bound ? FRAME_DIRECTIONS[bound.type] : "current row",
    offset: bound && "expr" in bound ? builder.buildExpression(bound.expr) : undefined,
  });
  return {
    kind: "window",
    ...span,
    base: base?.text,
    partitionBy: builder.buildExpressions(partitionBy),
    orderBy: builder.buildSortKeys(orderBy),
    frame: frameClause && {
      kind: "frame",
      ...getSpan(frameClause),
      unit: FRAME_UNITS[frameClause.mode],
      lower: buildBound(frameClause.start),
      upper: buildBound(frameClause.end),
      exclude: frameClause.exclude && FRAME_EXCLUSIONS[frameClause.exclude],
    },
  };
}
