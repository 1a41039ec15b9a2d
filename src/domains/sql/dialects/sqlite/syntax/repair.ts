import type { ExpressionNode, Operator, QueryNode } from "../../../ast/nodes.js";
import { isComparisonOperator, stripOperatorNegation } from "../../../ast/operators.js";
import { applyTextEdits } from "../../../ast/text-edits.js";
import { collectSqlNodes } from "../../../ast/traversal.js";
import { quoteSqlString } from "../../../catalog/sql-tokenizer.js";

const MISQUOTED_STRING_ERROR = /^no such column: "(.*)" - should this be a string literal/s;
const VALUE_TESTS: Operator[] = ["is", "is not", "like", "glob", "between", "in"];

/**
 * Rewrites `city = "Paris"` with single quotes. Models write this form, and older SQLite builds read it as a string.
 * Only the right-hand operands of comparisons are rewritten: in `SELECT "Name"`, an unknown column is an error and must
 * not become a constant.
 */
export function repairQuery(
  sql: string,
  errorMessage: string,
  parseQuery: (sql: string) => QueryNode,
): string | undefined {
  const text = MISQUOTED_STRING_ERROR.exec(errorMessage)?.[1];
  if (text === undefined) return undefined;
  const isMisquoted = (operand: ExpressionNode): boolean =>
    operand.kind === "column" && operand.qualifier === undefined && operand.name === text && sql[operand.start] === '"';
  const misquoted = collectSqlNodes(parseQuery(sql))
    .flatMap((node) =>
      node.kind === "operation" &&
      (isComparisonOperator(node.operator) || VALUE_TESTS.includes(stripOperatorNegation(node.operator)))
        ? node.operands.slice(1)
        : [],
    )
    .filter(isMisquoted);
  if (misquoted.length === 0) return undefined;
  return applyTextEdits(
    sql,
    misquoted.map((span) => ({ span, text: quoteSqlString(text) })),
  );
}
