import type { FuncCall, Node, WindowDef } from "libpg-query";
import { getAt } from "../../../../../collections.js";
import { UserError } from "../../../../../errors.js";
import type { ExpressionNode, FrameBound, FrameNode, WindowNode } from "../../../ast/nodes.js";
import { getConstantValue } from "../../../ast/traversal.js";
import type { PostgresBuildContext } from "./build-context.js";
import { getStringNodeValues } from "./parser.js";
import type { PostgresTokenList } from "./tokenizer.js";

const FRAME_UNITS = ["rows", "range", "groups"];
/** The FRAMEOPTION flags of PostgreSQL's parsenodes.h. A flag for the upper bound is twice that for the lower one. */
const FRAME_FLAGS = { explicit: 0x1, preceding: 0x820, following: 0x2080 };
const EXCLUSION_FLAGS = [
  ["current row", 0x8000],
  ["group", 0x10000],
  ["ties", 0x20000],
] as const;

export function buildPostgresCallNode(node: FuncCall, builder: PostgresBuildContext): ExpressionNode {
  const { tokens } = builder;
  const names = getStringNodeValues(node.funcname);
  const name = (names.at(-1) ?? "").toLowerCase();
  const nodeIndex = tokens.getNodeIndex(node);
  if (nodeIndex < 0) throw new UserError("Write AT TIME ZONE in place of AT LOCAL.");
  const operands = builder.buildExpressions(node.args);
  // The parser represents these two forms as calls, with the zone or the field as the first argument.
  const isSpecialSyntax = node.funcformat === "COERCE_SQL_SYNTAX";
  if (isSpecialSyntax && name === "timezone")
    return {
      kind: "at-time-zone",
      ...tokens.getSpan(...operands),
      operand: getAt(operands, 1),
      zone: getAt(operands, 0),
    };
  if (isSpecialSyntax && name === "extract") {
    const field = `${getConstantValue(operands[0])}`.toLowerCase();
    return { kind: "extract", ...tokens.getSpan(nodeIndex, nodeIndex + 1), field, operand: getAt(operands, 1) };
  }
  const window = node.over && buildPostgresWindowNode(node.over, builder, true);
  const span = tokens.getSpan(nodeIndex, window ?? findCallEnd(node, tokens), ...operands);
  return {
    kind: "call",
    ...span,
    schema: names.at(-2) === "pg_catalog" ? undefined : names.at(-2),
    name,
    distinct: node.agg_distinct ?? false,
    operands: operands.map((operand) => (operand.start < 0 ? { ...operand, start: span.end, end: span.end } : operand)),
    variadic: node.func_variadic,
    orderBy: builder.buildSortKeys(node.agg_order),
    withinGroup: node.agg_within_group,
    filter: node.agg_filter && builder.buildExpression(node.agg_filter),
    window,
  };
}

/** Builds an OVER clause, or else a definition in a WINDOW clause. */
export function buildPostgresWindowNode(
  node: WindowDef,
  builder: PostgresBuildContext,
  isOverClause = false,
): WindowNode {
  const { tokens } = builder;
  // The location is that of the opening parenthesis, or of the name in `OVER w`.
  const nodeIndex = tokens.getNodeIndex(node);
  const partitionBy = builder.buildExpressions(node.partitionClause);
  const orderBy = builder.buildSortKeys(node.orderClause);
  const lastKey = orderBy.at(-1) ?? partitionBy.at(-1);
  const hasFrame = (node.frameOptions ?? 0) & FRAME_FLAGS.explicit;
  return {
    kind: "window",
    ...tokens.getSpan(nodeIndex - (isOverClause ? 1 : 2), nodeIndex),
    name: isOverClause ? undefined : node.name,
    base: node.refname ?? (isOverClause ? node.name : undefined),
    partitionBy,
    orderBy,
    frame: hasFrame
      ? buildWindowFrameNode(node, (lastKey ? tokens.getLastIndex(lastKey) : nodeIndex) + 1, builder)
      : undefined,
  };
}

function buildWindowFrameNode(node: WindowDef, searchIndex: number, builder: PostgresBuildContext): FrameNode {
  const { tokens } = builder;
  const { frameOptions = 0 } = node;
  const firstIndex = tokens.findNext(searchIndex, ({ word }) => FRAME_UNITS.includes(word));
  const buildBound = (flags: number, offset: Node | undefined): FrameBound => ({
    direction:
      flags & FRAME_FLAGS.preceding ? "preceding" : flags & FRAME_FLAGS.following ? "following" : "current row",
    offset: offset && builder.buildExpression(offset),
  });
  return {
    kind: "frame",
    ...tokens.getSpan(firstIndex, tokens.getClosingIndex(tokens.getNodeIndex(node)) - 1),
    unit: tokens.getWord(firstIndex) as FrameNode["unit"],
    lower: buildBound(frameOptions, node.startOffset),
    upper: buildBound(frameOptions >> 1, node.endOffset),
    exclude: EXCLUSION_FLAGS.find(([, flag]) => frameOptions & flag)?.[0],
  };
}

/** Returns the index of a token that ends a call without OVER, or of the parenthesis that opens its last part. */
function findCallEnd(node: FuncCall, tokens: PostgresTokenList): number {
  const nodeIndex = tokens.getNodeIndex(node);
  if (tokens.getWord(nodeIndex) === "is") return tokens.findNext(nodeIndex, ({ word }) => word === "normalized");
  const argumentsEnd = tokens.getClosingIndex(tokens.findNameEnd(nodeIndex) + 1);
  const withinGroupEnd = node.agg_within_group ? tokens.getClosingIndex(argumentsEnd + 3) : argumentsEnd;
  return node.agg_filter ? withinGroupEnd + 2 : withinGroupEnd;
}
