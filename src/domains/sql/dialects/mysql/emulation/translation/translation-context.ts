import { getAt } from "../../../../../../collections.js";
import type { QueryAnalysis } from "../../../../analysis/query-analysis.js";
import type { ColumnNode, ExpressionNode, QueryNode, SortKeyNode } from "../../../../ast/nodes.js";
import { getSortKey, type MysqlType, type TypedSql, throwUnsupported } from "./values.js";

/** A query in SQLite's SQL. Its columns are named by `getColumnName`, unless it was given names. */
export interface TranslatedQuery {
  sql: string;
  types: MysqlType[];
}

/** What the translation of one kind of node needs from the others. */
export interface TranslationContext {
  analysis: QueryAnalysis;
  translateExpression(node: ExpressionNode): TypedSql;
  translateColumn(node: ColumnNode): TypedSql;
  translateQuery(query: QueryNode): TranslatedQuery;
}

export function getColumnName(index: number): string {
  return `"#${index}"`;
}

/** Returns references to the columns of a translated query. */
export function getColumnValues({ types }: TranslatedQuery): TypedSql[] {
  return types.map((type, index) => ({ ...type, constant: undefined, sql: getColumnName(index) }));
}

/** Like `formatOrderBy`, but also orders spellings that the collation equates, so that tie-breaking keys reach each. */
export function formatTotalOrderBy(keys: SortKeyNode[], values: TypedSql[]): string {
  const spellings = values.flatMap(({ kind, sql }, index) =>
    kind === "text" ? `, ${sql}${keys[index]?.descending ? " DESC" : ""}` : [],
  );
  return formatOrderBy(keys, (_, index) => getAt(values, index)) + spellings.reverse().join("");
}

export function formatOrderBy(
  keys: SortKeyNode[],
  translateKey: (node: ExpressionNode, index: number) => TypedSql,
): string {
  const terms = keys.map(({ expression, descending, nulls }, index) =>
    nulls
      ? throwUnsupported("NULLS FIRST or LAST")
      : getSortKey(translateKey(expression, index)) + (descending ? " DESC" : ""),
  );
  return terms.length > 0 ? ` ORDER BY ${terms.join(", ")}` : "";
}
