import { getAt } from "../../../../../../collections.js";
import { UserError } from "../../../../../../errors.js";
import type { CaseNode, CastNode, ExpressionNode, LiteralNode, SubqueryNode } from "../../../../ast/nodes.js";
import { getConstantValue } from "../../../../ast/traversal.js";
import { quoteSqlString } from "../../../../catalog/sql-tokenizer.js";
import { DEFAULT_COLLATION } from "../../types.js";
import { callFunction, extractJson, selectResult, translateCall, unquoteJson } from "./calls.js";
import { compareRows, translateOperation, translateQuantified } from "./operations.js";
import { getColumnName, type TranslationContext } from "./translation-context.js";
import {
  callRuntime,
  createInteger,
  type TypedSql,
  throwUnsupported,
  toInteger,
  toNumber,
  toText,
  withSql,
} from "./values.js";

const EXTRACT_FIELDS = ["year", "quarter", "month", "week", "day", "hour", "minute", "second"];
const DEFAULT_DECIMAL_PRECISION = 10;

export function translateExpressionNode(context: TranslationContext, node: ExpressionNode): TypedSql {
  switch (node.kind) {
    case "column":
      return context.translateColumn(node);
    case "literal":
      return translateLiteral(node, context.analysis.getText(node));
    case "operation":
      return translateOperation(context, node);
    case "quantified":
      return translateQuantified(context, node);
    case "call":
      return translateCall(context, node);
    case "case":
      return translateCase(context, node);
    case "cast":
      return translateCast(node, context.translateExpression(node.operand));
    case "subquery":
      return translateScalarSubquery(context, node);
    case "collate":
      return {
        kind: "text",
        sql: toText(context.translateExpression(node.operand)),
        collation: node.collation,
        isExplicitCollation: true,
      };
    case "extract":
      if (node.field !== "year_month" && !EXTRACT_FIELDS.includes(node.field))
        throwUnsupported(`EXTRACT of ${node.field.toUpperCase()}`);
      return callFunction(node.field === "year_month" ? "_year_month" : node.field, [
        context.translateExpression(node.operand),
      ]);
    case "json-access": {
      const element = extractJson(context.translateExpression(node.operand), context.translateExpression(node.path));
      return node.result === "json" ? element : unquoteJson(element);
    }
    default:
      return throwUnsupported(`The expression ${context.analysis.getText(node)}`);
  }
}

function translateLiteral({ type, value }: LiteralNode, text: string): TypedSql {
  if (value === null) return { kind: "null", sql: "NULL" };
  if (type === "text") return { kind: "text", sql: quoteSqlString(`${value}`), constant: `${value}` };
  if (type === "blob" || text.includes("0x")) throwUnsupported("A hexadecimal or bit literal");
  const constant = typeof value === "boolean" ? Number(value) : value;
  // SQLite takes a bare integer in ORDER BY or GROUP BY for a position.
  if (type !== "real") return { kind: "integer", sql: `(${constant} + 0)`, constant };
  const sql = `(${text})`;
  return /e/i.test(text)
    ? { kind: "double", sql, constant }
    : { kind: "decimal", scale: text.split(".")[1]?.length, sql, constant };
}

function translateCase(context: TranslationContext, { operand, arms, defaultResult }: CaseNode): TypedSql {
  const tested = operand && context.translateExpression(operand);
  const conditions = arms.map(({ condition }) => {
    const value = context.translateExpression(condition);
    return tested ? compareRows([tested], "=", [value]) : toNumber(value).sql;
  });
  const results = [...arms.map(({ result }) => result), ...(defaultResult ? [defaultResult] : [])];
  return selectResult(
    results.map((result) => context.translateExpression(result)),
    (sqls) =>
      `CASE ${sqls.map((sql, index) => (conditions[index] ? `WHEN ${conditions[index]} THEN ${sql}` : `ELSE ${sql}`)).join(" ")} END`,
  );
}

function translateCast({ type: { name, modifiers, array }, isTry }: CastNode, value: TypedSql): TypedSql {
  const [size, scale = 0] = modifiers.map(Number);
  switch (array || isTry ? "" : name) {
    case "signed":
      return createInteger(toInteger(value));
    case "unsigned":
      return createInteger(
        `iif(${toInteger(value)} < 0, ${toInteger(value)} + 18446744073709551616.0, ${toInteger(value)})`,
      );
    case "double":
    case "double precision":
    case "real":
    case "float":
      return { kind: "double", sql: `CAST(${toNumber(value).sql} AS REAL)` };
    case "decimal":
    case "dec": {
      const max = 10 ** ((size ?? DEFAULT_DECIMAL_PRECISION) - scale) - 10 ** -scale;
      return {
        kind: "decimal",
        scale,
        sql: callRuntime("_round_decimal", `max(-${max}, min(${max}, ${toNumber(value).sql}))`, scale),
      };
    }
    case "char":
    case "character":
    case "nchar":
    case "binary": {
      const sql = size === undefined ? toText(value) : `substr(${toText(value)}, 1, ${size})`;
      return { kind: "text", collation: name === "binary" ? name : DEFAULT_COLLATION, sql };
    }
    case "date":
    case "time":
      return callFunction(name, [value]);
    case "datetime":
      return callFunction("timestamp", [value]);
    default:
      // A literal such as TIMESTAMP '2024-01-31 12:00' is a cast too.
      return name === "timestamp" && value.constant
        ? callFunction(name, [value])
        : throwUnsupported(`A cast to ${name.toUpperCase()}`);
  }
}

/** SQLite would take the first of several rows. */
function translateScalarSubquery(context: TranslationContext, { query }: SubqueryNode): TypedSql {
  const { sql, types } = context.translateQuery(query);
  if (types.length > 1) throw new UserError("Operand should contain 1 column(s)");
  const checkedSql = `SELECT iif(${callRuntime("_assert_single_row", "count(*)")}, max(${getColumnName(0)}), NULL) FROM (${sql})`;
  return withSql(getAt(types, 0), `(${getConstantValue(query.limit?.count) === 1 ? sql : checkedSql})`);
}
