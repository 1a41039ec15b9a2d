import { OUTPUT_CLAUSE_PREFIX } from "../../comparison.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { FromNode, Span, SqlNode } from "../ast/nodes.js";
import { collectSqlNodes, getConjuncts } from "../ast/traversal.js";

/**
 * Returns the clauses of every SELECT in the query, with one for each output column, join and condition. Whitespace
 * between tokens is collapsed, and a nested query appears as "…", since it has clauses of its own.
 */
export function listQueryClauses({ sql, syntax, query: root }: QueryAnalysis): string[] {
  const tokens = syntax.tokenize(sql);
  const nodes = collectSqlNodes(root);
  const nestedQueries = nodes.filter((node) => node.kind === "query" && node !== root);
  const contains = (outer: Span, inner: Span): boolean => outer.start <= inner.start && inner.end <= outer.end;

  const formatSpan = (span: Span): string => {
    let text = "";
    let end = span.start;
    for (let index = tokens.getFirstIndex(span); index <= tokens.getLastIndex(span); index++) {
      const token = tokens.getToken(index);
      if (token.start < end) continue;
      const nested = nestedQueries.find((query) => query.start === token.start && contains(span, query));
      text += `${token.start > end ? " " : ""}${nested ? "…" : sql.slice(token.start, token.end)}`;
      end = (nested ?? token).end;
    }
    return text;
  };
  const formatClauses = (keyword: string, spans: Span[]): string[] =>
    spans.map((span) => `${keyword} ${formatSpan(span)}`);
  const formatList = (keyword: string, spans: Span[]): string[] =>
    spans.length > 0 ? [`${keyword} ${spans.map(formatSpan).join(", ")}`] : [];
  const listFromClauses = (node: FromNode): string[] => {
    if (node.kind !== "join") return formatClauses("FROM", [node]);
    if (node.type === "comma") return [node.left, node.right].flatMap(listFromClauses);
    const start = tokens.getToken(tokens.getLastIndex(tokens.includeParentheses(node.left)) + 1).start;
    return [...listFromClauses(node.left), formatSpan({ start, end: node.end })];
  };
  const listNodeClauses = (node: SqlNode): string[] => {
    if (node.kind === "values" || node.kind === "limit") return [formatSpan(node)];
    if (node.kind === "query")
      return [...node.operators.map((name) => name.toUpperCase()), ...formatList("ORDER BY", node.orderBy)];
    if (node.kind !== "select") return [];
    return [
      ...formatList("DISTINCT ON", node.distinctOn),
      ...formatClauses(OUTPUT_CLAUSE_PREFIX + (node.distinct ? " DISTINCT" : ""), node.items),
      ...(node.from ? listFromClauses(node.from) : []),
      ...formatClauses("WHERE", getConjuncts(node.where)),
      ...formatList("GROUP BY", node.groupBy),
      ...formatClauses("HAVING", getConjuncts(node.having)),
      ...formatClauses("WINDOW", node.windows),
    ];
  };
  return nodes.flatMap(listNodeClauses);
}
