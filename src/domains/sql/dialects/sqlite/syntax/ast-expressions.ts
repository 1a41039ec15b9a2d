import type * as Syntax from "sqlite3-parser";
import { UserError } from "../../../../../errors.js";
import { createCallNode, createNumericLiteral } from "../../../ast/node-factories.js";
import type {
  CaseNode,
  ExpressionNode,
  LiteralNode,
  NegatableOperator,
  OperationNode,
  Operator,
  SubqueryNode,
  TypeName,
} from "../../../ast/nodes.js";
import { getConstantValue } from "../../../ast/traversal.js";
import { buildSqliteCallNode } from "./ast-calls.js";
import type { SqliteBuildContext } from "./build-context.js";
import { getSpan } from "./tokenizer.js";

type ParserOperator = Exclude<Syntax.Operator | Syntax.UnaryOperator, "ArrowRight" | "ArrowRightShift">;

const OPERATORS: Record<ParserOperator, Operator> = {
  Add: "+",
  And: "and",
  BitwiseAnd: "operator(&)",
  BitwiseNot: "operator(~)",
  BitwiseOr: "operator(|)",
  Concat: "||",
  Divide: "/",
  Equals: "=",
  Greater: ">",
  GreaterEquals: ">=",
  Is: "is",
  IsNot: "is not",
  LeftShift: "operator(<<)",
  Less: "<",
  LessEquals: "<=",
  Modulus: "%",
  Multiply: "*",
  Negative: "unary -",
  Not: "not",
  NotEquals: "<>",
  Or: "or",
  Positive: "unary +",
  RightShift: "operator(>>)",
  Subtract: "-",
};
const PATTERN_OPERATORS = { Like: "like", Glob: "glob", Regexp: "regexp" } as const;
/** The first entry with a substring of a type's name gives its affinity. NUMERIC, the default, has no fixed type. */
const CAST_AFFINITIES = [
  ["integer", ["int"]],
  ["text", ["char", "clob", "text"]],
  ["blob", ["blob"]],
  ["real", ["real", "floa", "doub"]],
] as const;

export function buildExpressionNode(node: Syntax.Expr, builder: SqliteBuildContext): ExpressionNode {
  const span = getSpan(node);
  const { start, end } = span;
  const getText = (): string => builder.sql.slice(start, end).toLowerCase();
  const createLiteral = (type: LiteralNode["type"], value: LiteralNode["value"]): LiteralNode => ({
    kind: "literal",
    start,
    end,
    type,
    value,
  });
  const createOperation = (
    operator: Operator,
    operands: readonly (Syntax.Expr | Syntax.Select | undefined)[],
  ): OperationNode => ({
    kind: "operation",
    start,
    end,
    operator: "not" in node && node.not ? `not ${operator as NegatableOperator}` : operator,
    operands: operands
      .filter((operand) => operand !== undefined)
      .map((operand) =>
        operand.type === "Select" ? buildSubquery(operand, builder) : builder.buildExpression(operand),
      ),
  });

  switch (node.type) {
    case "Id": {
      const text = getText();
      return text === "true" || text === "false"
        ? createLiteral("boolean", text === "true")
        : { kind: "column", start, end, name: node.name };
    }
    case "NameExpr":
      return { kind: "column", start, end, name: node.name.text };
    case "QualifiedExpr":
      return {
        kind: "column",
        start,
        end,
        schema: node.schema?.text,
        qualifier: node.table.text,
        name: node.column.text,
      };
    case "NumericLiteral":
      return createNumericLiteral(node.value, span);
    case "StringLiteral":
    case "KeywordLiteral":
      return createLiteral("text", node.value);
    case "NullLiteral":
      return createLiteral("null", null);
    case "BlobLiteral":
      return createLiteral("blob", getText());
    case "CurrentDateLiteral":
    case "CurrentTimeLiteral":
    case "CurrentTimestampLiteral":
      return createCallNode(getText(), [], span);
    case "FunctionCallExpr":
    case "FunctionCallStarExpr":
      return buildSqliteCallNode(node, builder);
    case "SubqueryExpr":
      return buildSubquery(node.select, builder);
    case "ParenthesizedExpr":
      return node.exprs.length === 1 && node.exprs[0]
        ? builder.buildExpression(node.exprs[0])
        : createOperation("row", node.exprs);
    case "UnaryExpr":
      return node.op === "Negative" && node.expr.type === "NumericLiteral"
        ? createNumericLiteral(`-${node.expr.value}`, span)
        : createOperation(OPERATORS[node.op], [node.expr]);
    case "BinaryExpr": {
      if (node.op === "ArrowRight" || node.op === "ArrowRightShift") {
        const [operand, path] = [builder.buildExpression(node.left), builder.buildExpression(node.right)];
        const result = node.op === "ArrowRight" ? "json" : "scalar";
        return { kind: "json-access", start, end, operand, path, pathFormat: "jsonpath", result };
      }
      const operands = node.op === "And" || node.op === "Or" ? flattenBinaryChain(node) : [node.left, node.right];
      return toUnaryIsOperation(createOperation(OPERATORS[node.op], operands));
    }
    case "IsNullExpr":
      return createOperation("is null", [node.expr]);
    case "NotNullExpr":
      return createOperation("is not null", [node.expr]);
    case "BetweenExpr":
      return createOperation("between", [node.lhs, node.start, node.end]);
    case "LikeExpr":
      if (node.op === "Match") throw new UserError("MATCH is not supported, because it needs a full-text table.");
      return createOperation(PATTERN_OPERATORS[node.op], [node.lhs, node.rhs, node.escape]);
    case "InListExpr":
      return createOperation("in", [node.lhs, ...(node.rhs ?? [])]);
    case "InSelectExpr":
      return createOperation("in", [node.lhs, node.rhs]);
    case "ExistsExpr":
      return createOperation("exists", [node.select]);
    case "CastExpr": {
      const type = buildTypeName(node.typeName, builder);
      return { kind: "cast", start, end, operand: builder.buildExpression(node.expr), type };
    }
    case "CollateExpr": {
      const collation = node.collation.toLowerCase();
      return { kind: "collate", start, end, operand: builder.buildExpression(node.expr), collation };
    }
    case "CaseExpr":
      return buildSqliteCaseNode(node, builder);
    case "InTableExpr":
      throw new UserError(
        `Write IN (SELECT ... FROM ${node.rhs.objName.text}) in place of IN ${node.rhs.objName.text}.`,
      );
    case "VariableExpr":
      throw new UserError(`The query has the parameter ${node.name}. Put a value in its place.`);
    case "RaiseExpr":
      throw new UserError("RAISE is not allowed.");
  }
}

function buildSubquery(node: Syntax.Select, builder: SqliteBuildContext): SubqueryNode {
  const query = builder.buildQuery(node);
  return { kind: "subquery", ...builder.tokens.includeParentheses(query, 1), query };
}

/** Returns the operands of `a OR b OR c` as one list, so that a long chain does not count as deep nesting. */
function flattenBinaryChain(node: Syntax.BinaryExpr): Syntax.Expr[] {
  const operands: Syntax.Expr[] = [];
  let current: Syntax.Expr = node;
  for (; current.type === "BinaryExpr" && current.op === node.op; current = current.left) operands.push(current.right);
  return [current, ...operands.reverse()];
}

/** The parser represents IS NULL, IS TRUE and IS FALSE as the binary operator IS. Any other `node` is unchanged. */
function toUnaryIsOperation(node: OperationNode): OperationNode {
  const { operator, operands } = node;
  const right = operands[1];
  if ((operator !== "is" && operator !== "is not") || right?.kind !== "literal") return node;
  return right.value === null || typeof right.value === "boolean"
    ? { ...node, operator: `${operator} ${right.value}`, operands: operands.slice(0, 1) }
    : node;
}

function buildTypeName(node: Syntax.Type | undefined, builder: SqliteBuildContext): TypeName {
  const name = node?.name.toLowerCase() ?? "";
  const size = node?.size;
  const sizes = size && (size.type === "MaxSizeTypeSize" ? [size.size] : [size.size1, size.size2]);
  return {
    name,
    modifiers: builder.buildExpressions(sizes).flatMap((modifier) => getConstantValue(modifier) ?? []),
    type: CAST_AFFINITIES.find(([, parts]) => parts.some((part) => name.includes(part)))?.[0] ?? "other",
  };
}

function buildSqliteCaseNode(node: Syntax.CaseExpr, builder: SqliteBuildContext): CaseNode {
  const { tokens } = builder;
  return {
    kind: "case",
    ...getSpan(node),
    operand: node.base && builder.buildExpression(node.base),
    arms: node.whenThenPairs.map((pair) => ({
      kind: "case-arm",
      ...tokens.getSpan(tokens.getFirstIndex(getSpan(pair.when)) - 1, getSpan(pair.then)),
      condition: builder.buildExpression(pair.when),
      result: builder.buildExpression(pair.then),
    })),
    defaultResult: node.elseExpr && builder.buildExpression(node.elseExpr),
  };
}
