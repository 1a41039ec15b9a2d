import type { A_Const, A_Indirection, CaseExpr, ColumnRef, Node } from "libpg-query";
import { getAt } from "../../../../../collections.js";
import { UserError } from "../../../../../errors.js";
import { createCallNode, createNumericLiteral } from "../../../ast/node-factories.js";
import type { CaseArmNode, CaseNode, ExpressionNode, LiteralNode, Span } from "../../../ast/nodes.js";
import { buildPostgresCallNode } from "./ast-calls.js";
import { buildOperatorExpression, buildSubqueryExpression, createOperationNode } from "./ast-operators.js";
import { buildCastNode } from "./ast-types.js";
import type { PostgresBuildContext } from "./build-context.js";
import { getNodeBody, getStringNodeValues, toTaggedNode } from "./parser.js";
import type { PostgresTokenList } from "./tokenizer.js";

const IS_TEST_TERMINATORS = new Set(["null", "isnull", "notnull", "true", "false", "unknown"]);
const IS_TESTS = {
  IS_NULL: "is null",
  IS_NOT_NULL: "is not null",
  IS_UNKNOWN: "is null",
  IS_NOT_UNKNOWN: "is not null",
  IS_TRUE: "is true",
  IS_NOT_TRUE: "is not true",
  IS_FALSE: "is false",
  IS_NOT_FALSE: "is not false",
} as const;
const BOOLEAN_OPERATORS = { AND_EXPR: "and", OR_EXPR: "or", NOT_EXPR: "not" } as const;
const CLOCK_KEYWORDS = ["current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"];

export function buildExpressionNode(node: Node, builder: PostgresBuildContext): ExpressionNode {
  const { tokens } = builder;
  const { type, body } = toTaggedNode(node);
  const nodeIndex = tokens.getNodeIndex(body as { location?: number });
  /** Returns the span of the keywords and the brackets that follow them, as in `ARRAY[1, 2]`. */
  const getBracketedSpan = (): Span =>
    tokens.getSpan(
      nodeIndex,
      tokens.findNext(nodeIndex, ({ word }) => word === "(" || word === "["),
    );

  switch (type) {
    case "A_Const":
      return buildPostgresLiteralNode(body, tokens);
    case "ColumnRef":
      return buildColumnReference(body, tokens);
    case "A_Expr":
      return buildOperatorExpression(body, builder);
    case "SubLink":
      return buildSubqueryExpression(body, builder);
    case "FuncCall":
      return buildPostgresCallNode(body, builder);
    case "TypeCast":
      return buildCastNode(body, builder);
    case "CaseExpr":
      return buildPostgresCaseNode(body, builder);
    case "A_Indirection":
      return buildSubscriptOrFieldAccess(body, builder);
    case "BoolExpr": {
      const operands = builder.buildExpressions(body.args);
      const operator = BOOLEAN_OPERATORS[body.boolop ?? "AND_EXPR"];
      const [firstOperand] = operands;
      // The parser represents `a NOT IN (SELECT ...)` as a NOT around an IN.
      if (operator === "not" && firstOperand?.kind === "operation" && tokens.getFirstIndex(firstOperand) < nodeIndex)
        return { ...firstOperand, operator: "not in" };
      return createOperationNode(operator, operands, tokens, nodeIndex);
    }
    case "NullTest":
    case "BooleanTest": {
      const operator = IS_TESTS[(type === "NullTest" ? body.nulltesttype : body.booltesttype) ?? "IS_NULL"];
      const lastIndex = tokens.findNext(nodeIndex, ({ word }) => IS_TEST_TERMINATORS.has(word));
      return createOperationNode(operator, builder.buildExpressions([body.arg]), tokens, lastIndex);
    }
    case "CollateClause": {
      const operand = builder.buildExpression(body.arg as Node);
      const span = tokens.getSpan(operand, tokens.findNameEnd(nodeIndex + 1));
      return { kind: "collate", ...span, operand, collation: getStringNodeValues(body.collname).join(".") };
    }
    case "NamedArgExpr": {
      const operand = builder.buildExpression(body.arg as Node);
      return { kind: "named-argument", ...tokens.getSpan(nodeIndex, operand), name: body.name ?? "", operand };
    }
    case "RowExpr":
      return createOperationNode("row", builder.buildExpressions(body.args), tokens, getBracketedSpan());
    case "A_ArrayExpr":
      return createOperationNode("array", builder.buildExpressions(body.elements), tokens, getBracketedSpan());
    case "GroupingSet": {
      if (body.kind === "GROUPING_SET_EMPTY") return createOperationNode("row", [], tokens, nodeIndex);
      const setType =
        body.kind === "GROUPING_SET_ROLLUP" ? "rollup" : body.kind === "GROUPING_SET_CUBE" ? "cube" : "sets";
      const elements = builder.buildExpressions(body.content);
      return { kind: "grouping-set", ...getBracketedSpan(), type: setType, elements };
    }
    case "CoalesceExpr":
    case "MinMaxExpr":
    case "GroupingFunc":
      return createCallNode(`${tokens.getWord(nodeIndex)}`, builder.buildExpressions(body.args), getBracketedSpan());
    case "SQLValueFunction": {
      const name = `${tokens.getWord(nodeIndex)}`;
      if (!CLOCK_KEYWORDS.includes(name))
        throw new UserError(`${name.toUpperCase()} is not allowed: it tells of the session.`);
      if (tokens.getWord(nodeIndex + 1) !== "(") return createCallNode(name, [], tokens.getSpan(nodeIndex));
      const precision = createNumericLiteral(`${body.typmod ?? 0}`, tokens.getSpan(nodeIndex + 2));
      return createCallNode(name, [precision], getBracketedSpan());
    }
    case "ParamRef":
      throw new UserError(`The query has the parameter $${body.number}. Put a value in its place.`);
    default:
      throw new UserError(
        type.startsWith("Json")
          ? "SQL/JSON syntax is not supported. Use the json and jsonb functions and operators."
          : "XML syntax and DEFAULT are not supported.",
      );
  }
}

/** A constant that is not in the text gets a negative span, for the caller to replace. */
function buildPostgresLiteralNode(node: A_Const, tokens: PostgresTokenList): LiteralNode {
  const firstIndex = tokens.getNodeIndex(node);
  // The parser folds a minus sign, and any parentheses after it, into the number.
  const lastIndex = tokens.getWord(firstIndex) === "-" ? tokens.skipWords(firstIndex, ["-", "("]) : firstIndex;
  const span = firstIndex < 0 ? { start: -1, end: -1 } : tokens.getSpan(firstIndex, lastIndex);
  if (node.fval || node.ival) return createNumericLiteral(node.fval?.fval ?? `${node.ival?.ival ?? 0}`, span);
  if (node.sval) return { kind: "literal", ...span, type: "text", value: node.sval.sval ?? "" };
  if (node.bsval) return { kind: "literal", ...span, type: "blob", value: tokens.sql.slice(span.start, span.end) };
  if (node.boolval) return { kind: "literal", ...span, type: "boolean", value: node.boolval.boolval ?? false };
  return { kind: "literal", ...span, type: "null", value: null };
}

function buildColumnReference(node: ColumnRef, tokens: PostgresTokenList): ExpressionNode {
  const firstIndex = tokens.getNodeIndex(node);
  const span = tokens.getSpan(firstIndex, firstIndex + 2 * ((node.fields?.length ?? 1) - 1));
  const names = getStringNodeValues(node.fields);
  return getNodeBody(node.fields?.at(-1), "A_Star")
    ? { kind: "star", ...span, schema: names.at(-2), qualifier: names.at(-1) }
    : { kind: "column", ...span, schema: names.at(-3), qualifier: names.at(-2), name: names.at(-1) ?? "" };
}

function buildPostgresCaseNode(node: CaseExpr, builder: PostgresBuildContext): CaseNode {
  const { tokens } = builder;
  const arms = (node.args ?? []).map((wrapper): CaseArmNode => {
    const arm = getNodeBody(wrapper, "CaseWhen") ?? {};
    const [condition, result] = [
      builder.buildExpression(arm.expr as Node),
      builder.buildExpression(arm.result as Node),
    ];
    return { kind: "case-arm", ...tokens.getSpan(tokens.getNodeIndex(arm), result), condition, result };
  });
  const defaultResult = node.defresult && builder.buildExpression(node.defresult);
  const lastIndex = tokens.getLastIndex(defaultResult ?? getAt(arms, arms.length - 1));
  const endIndex = tokens.findNext(lastIndex + 1, ({ word }) => word === "end");
  const operand = node.arg && builder.buildExpression(node.arg);
  return { kind: "case", ...tokens.getSpan(tokens.getNodeIndex(node), endIndex), operand, arms, defaultResult };
}

/** Builds the first `stepCount` subscripts, slices and field accesses of a chain such as `(address).lines[1]`. */
function buildSubscriptOrFieldAccess(
  node: A_Indirection,
  builder: PostgresBuildContext,
  stepCount = node.indirection?.length ?? 0,
): ExpressionNode {
  const step = node.indirection?.[stepCount - 1];
  if (!step) return builder.buildExpression(node.arg as Node);
  const { tokens } = builder;
  const operand = builder.runNested(() => buildSubscriptOrFieldAccess(node, builder, stepCount - 1));
  const stepIndex = tokens.getLastIndex(tokens.includeParentheses(operand)) + 1;
  const indices = getNodeBody(step, "A_Indices");
  if (!indices)
    return {
      kind: "field-access",
      ...tokens.getSpan(operand, stepIndex + 1),
      operand,
      field: getStringNodeValues([step])[0],
    };
  const span = tokens.getSpan(operand, stepIndex);
  const [lower, upper] = [indices.lidx, indices.uidx].map((bound) => bound && builder.buildExpression(bound));
  return upper && !indices.is_slice
    ? { kind: "subscript", ...span, operand, index: upper }
    : { kind: "slice", ...span, operand, lower, upper };
}
