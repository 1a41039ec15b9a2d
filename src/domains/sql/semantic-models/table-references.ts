import type { SqlNode, TableNode } from "../ast/nodes.js";
import type { SqlSyntax } from "../ast/syntax.js";
import { createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import { collectSqlNodes, getSqlChildNodes } from "../ast/traversal.js";

/** Omits the references to CTEs. `cteNames` has the normalized names of those that `node` can see. */
function listTableNodes(syntax: SqlSyntax, node: SqlNode, cteNames: string[]): TableNode[] {
  if (node.kind === "table")
    return node.schema === undefined && cteNames.includes(syntax.normalizeIdentifier(node.name)) ? [] : [node];
  const ctes = node.kind === "query" ? node.ctes : [];
  return getSqlChildNodes(node).flatMap((child) => {
    const seesEveryCte = child.kind !== "cte" || (node.kind === "query" && node.recursive);
    const visibleCtes = seesEveryCte ? ctes : ctes.slice(0, ctes.indexOf(child));
    return listTableNodes(syntax, child, [
      ...cteNames,
      ...visibleCtes.map(({ name }) => syntax.normalizeIdentifier(name)),
    ]);
  });
}

/**
 * Returns the edits that replace the name of each table or view in `sql` with the text that `getReplacement` gives for
 * it, if any. Columns can still be qualified by the old name. Throws a `UserError` if `sql` does not parse.
 */
export function buildTableReplacementEdits(
  syntax: SqlSyntax,
  sql: string,
  getReplacement: (table: TableNode) => string | undefined,
): TextEdit[] {
  const query = syntax.parseQuery(sql);
  const tokens = syntax.tokenize(sql);
  const nodes = collectSqlNodes(query);
  const qualifiedNodes = nodes.flatMap((node) => (node.kind === "column" || node.kind === "star" ? node : []));
  const tableEdits = listTableNodes(syntax, query, []).flatMap((table) => {
    const replacement = getReplacement(table);
    if (replacement === undefined) return [];
    const firstIndex = tokens.getFirstIndex(table) + Number(!!table.only);
    const span = tokens.getSpan(firstIndex, tokens.findNameEnd(firstIndex));
    const name = syntax.quoteIdentifier(table.name);
    const needsAlias = table.alias === undefined && replacement !== name && !replacement.endsWith(`.${name}`);
    return createReplacementEdit(span, needsAlias ? `${replacement} AS ${name}` : replacement);
  });
  // In "schema.table.column", the schema no longer applies.
  const columnEdits = qualifiedNodes.flatMap((node) => {
    if (node.schema === undefined) return [];
    const { start } = tokens.getToken(tokens.getLastIndex(node) - 2);
    return createReplacementEdit({ start: node.start, end: start }, "");
  });
  return [...tableEdits, ...columnEdits];
}
