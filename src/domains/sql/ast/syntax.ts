import { UserError } from "../../../errors.js";
import { LIMITS } from "../../../limits.js";
import type { TableSchema, ViewSchema } from "../catalog/catalog.js";
import { quoteSqlString } from "../catalog/sql-tokenizer.js";
import type { ExpressionNode, QueryNode } from "./nodes.js";
import { createInsertionEdit, type TextEdit } from "./text-edits.js";
import type { TokenList } from "./token-list.js";
import { collectSqlNodes, getFirstSelect } from "./traversal.js";

/** A dialect's parser and identifier rules. It needs no database and executes nothing. */
export interface SqlSyntax {
  /** Removes comments, trailing semicolons and redundant whitespace, preserving the semantics. Never throws. */
  normalizeSql(sql: string): string;
  /** Throws a `UserError` unless `sql` is exactly one read-only SELECT within `LIMITS.nestingDepth`. */
  parseQuery(sql: string): QueryNode;
  /** Throws a `UserError` unless `sql` is exactly one expression, such as the condition of a CHECK. */
  parseExpression(sql: string): ExpressionNode;
  /** Takes only `sql` that parses. */
  tokenize(sql: string): TokenList;
  /**
   * Fixes a common mistake, given the database's `errorMessage` from preparing `sql`. Returns undefined if no fix
   * applies.
   */
  repairQuery(sql: string, errorMessage: string): string | undefined;
  /** Formats a table or column name for use in a query, quoting it only if necessary. */
  quoteIdentifier(name: string): string;
  /** Set if doubling its quotes is not enough to make `text` a literal. Call it through `formatStringLiteral`. */
  quoteString?(text: string): string;
  /**
   * Set if the dialect lacks AT TIME ZONE. Returns the local time of the expression `timestamp` in the literal `zone`.
   * Unless `isInstant`, the value has no time zone and is taken to be in UTC.
   */
  formatLocalTime?(timestamp: string, zone: string, isInstant: boolean): string;
  /** Two identifiers are the same if they normalize to the same string. Applies to both AST and schema identifiers. */
  normalizeIdentifier(name: string): string;
  /** The normalized name of the schema whose tables are known by their unqualified names. */
  defaultSchema: string;
  /** Whether NULL sorts after every value in ascending order. */
  nullsSortHigh: boolean;
  /** Whether a name in GROUP BY, HAVING and ORDER BY means a select item, even if a column has that name too. */
  aliasesHideColumns?: boolean;
  /** Whether a set operator without ALL must be followed by DISTINCT. */
  requiresSetQuantifier?: boolean;
  /** Whether a column is qualified by the name of its table without the schema. */
  omitsSchemaInColumns?: boolean;
  /**
   * Returns the view that a name stands for although the source has no such table, as a wildcard does. It need have
   * only the `readColumns`, which are in lower case, if they are given.
   */
  defineImplicitView?(name: string, tables: TableSchema[], readColumns?: Set<string>): ViewSchema | undefined;
}

const SELECT_PREFIX = "SELECT ";

export function formatStringLiteral({ quoteString = quoteSqlString }: SqlSyntax, text: string): string {
  return quoteString(text);
}

/** Implements `SqlSyntax.parseExpression` for a parser that accepts only statements. */
export function parseAsSelectItem(sql: string, parseQuery: SqlSyntax["parseQuery"]): ExpressionNode {
  const query = parseQuery(SELECT_PREFIX + sql);
  const select = getFirstSelect(query);
  const item = select?.items[0];
  if (item?.end !== query.end || item.alias !== undefined || select?.distinct || select?.distinctOn.length)
    throw new UserError(`Not a single expression: ${sql}`);
  for (const node of collectSqlNodes(item.expression)) {
    node.start -= SELECT_PREFIX.length;
    node.end -= SELECT_PREFIX.length;
  }
  return item.expression;
}

/** Limits the depth of a recursion over a query, so that the passes that follow cannot overflow the stack. */
export class DepthLimiter {
  private depth = 0;

  /** Runs `action` one level deeper. Throws a `UserError` beyond `LIMITS.nestingDepth`. */
  runNested<Result>(action: () => Result): Result {
    if (++this.depth > LIMITS.nestingDepth)
      throw new UserError(`The query is nested more than ${LIMITS.nestingDepth} levels deep.`);
    const result = action();
    this.depth--;
    return result;
  }
}

/** For `SqlSyntax.repairQuery`, in a dialect that requires an alias on each subquery of a FROM clause. */
export function buildSubqueryAliasEdits(root: QueryNode): TextEdit[] {
  return collectSqlNodes(root)
    .filter((node) => node.kind === "derived-table" && node.alias === undefined)
    .map(({ end }, index) => createInsertionEdit(end, ` AS subquery${index === 0 ? "" : index + 1}`));
}
