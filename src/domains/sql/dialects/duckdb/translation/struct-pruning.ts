import type { QueryAnalysis } from "../../../analysis/query-analysis.js";
import type { SqlNode } from "../../../ast/nodes.js";
import { collectColumnNames, collectSqlNodes, getSqlChildNodes, listOwnColumnNames } from "../../../ast/traversal.js";
import type { DataType } from "../engine/data-types.js";
import type { TranslationContext } from "../execution/translator.js";

/** Returns `type`, which is that of the column or field `name`, without the struct fields that the query cannot read. */
export type TypePruner = (name: string, type: DataType) => DataType;

/** DuckDB takes a second to run a query on a struct with hundreds of fields, even on a few rows. */
export function createTypePruner(analysis: QueryAnalysis, context: TranslationContext): TypePruner {
  const nodes = collectNodesWithViews(analysis, context);
  // A star over a CTE or a subquery only passes on its select items.
  const hasStar = analysis.scopesWithViews.some(
    (scope) => scope.ranges.some(({ query }) => !query) && !collectColumnNames(scope.select, []),
  );
  if (hasStar) return (_, type) => type;
  const names = new Set(
    nodes.flatMap((node) => (node.kind === "field-access" ? getLastName(node) : listOwnColumnNames(node))),
  );
  /** The names whose values are used whole, rather than to reach a field or an element. */
  const wholeNames = new Set(
    nodes.flatMap((node) => {
      const isUnnest = node.kind === "call" && node.name === "unnest";
      if (node.kind === "field-access" || node.kind === "subscript" || isUnnest) return [];
      return node.kind === "join" ? listOwnColumnNames(node) : getSqlChildNodes(node).flatMap(getLastName);
    }),
  );
  for (const node of nodes)
    if (node.kind === "table-function" && wholeNames.has(node.alias?.toLowerCase() ?? ""))
      for (const name of getSqlChildNodes(node.call).flatMap(getLastName)) wholeNames.add(name);
  return function pruneType(name, type): DataType {
    if (type.kind === "scalar" || wholeNames.has(name.toLowerCase())) return type;
    if (type.kind === "list") return { kind: "list", element: pruneType(name, type.element) };
    // A struct needs at least one field.
    const fields = type.fields.filter((field, index) => index === 0 || names.has(field.name.toLowerCase()));
    return { kind: "struct", fields: fields.map((field) => ({ ...field, type: pruneType(field.name, field.type) })) };
  };
}

/** The view of a wildcard only passes its columns on. */
function collectNodesWithViews({ query, names }: QueryAnalysis, context: TranslationContext): SqlNode[] {
  const views = [...names.views].filter(({ hiddenColumn }) => hiddenColumn === undefined);
  return [
    ...collectSqlNodes(query),
    ...views.flatMap((view) => collectNodesWithViews(context.analyzeView(view), context)),
  ];
}

function getLastName(node: SqlNode): string[] {
  if (node.kind === "subscript") return getLastName(node.operand);
  const name = node.kind === "column" ? node.name : node.kind === "field-access" ? node.field : undefined;
  return name === undefined ? [] : [name.toLowerCase()];
}
