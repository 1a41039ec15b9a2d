import { UserError } from "../../../errors.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { QueryAnalyzer } from "../analysis/query-analyzer.js";
import type { CallNode, SqlNode } from "../ast/nodes.js";
import type { SqlSyntax } from "../ast/syntax.js";
import { applyTextEdits, createInsertionEdit, createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import { collectSqlNodes, getSqlChildNodes } from "../ast/traversal.js";
import type { ViewSchema } from "../catalog/catalog.js";
import type { TableDefinition } from "../catalog/definition.js";

const CTE_PREFIX = "apel_example_";

export interface ShadowFormatter {
  /** Returns the query that replaces `table`. */
  formatTable(table: TableDefinition): string;
  /** Returns the text that replaces a call which reads the clock, or undefined to keep the call. */
  formatClockCall(call: CallNode): string | undefined;
}

/**
 * Rewrites `sql` to read a CTE in place of each table and view. Throws a `UserError` unless the result, parsed again,
 * reads nothing but its own CTEs.
 */
export function shadowTables(analyzer: QueryAnalyzer, sql: string, formatter: ShadowFormatter): string {
  const { syntax } = analyzer.dialect;
  const ctes = new Map<
    TableDefinition | ViewSchema,
    { name: string; columnList: string; body: TableDefinition | string }
  >();
  const getCteName = (relation: TableDefinition | ViewSchema): string => {
    const known = ctes.get(relation);
    if (known) return known.name;
    const view = "reads" in relation ? relation : undefined;
    const viewAnalysis = view && analyzer.analyzeView(view);
    const body = viewAnalysis
      ? applyTextEdits(viewAnalysis.sql, getEdits(viewAnalysis))
      : (relation as TableDefinition);
    const name = CTE_PREFIX + ctes.size;
    ctes.set(relation, { name, columnList: view && viewAnalysis ? formatColumnList(view, viewAnalysis) : "", body });
    return name;
  };
  const getEdits = (analysis: QueryAnalysis): TextEdit[] => [
    ...replaceRelations(analysis, getCteName),
    ...replaceExpressions(analysis, formatter),
    ...excludeHiddenColumns(analysis),
  ];

  const analysis = analyzer.analyze(sql);
  const edits = getEdits(analysis);
  const buildQuery = (formatTable: ShadowFormatter["formatTable"]): string => {
    const definitions = [...ctes.values()]
      .map(
        ({ name, columnList, body }) =>
          `${name}${columnList} AS (${typeof body === "string" ? body : formatTable(body)})`,
      )
      .join(", ");
    const [firstCte] = analysis.query.ctes;
    const insertion = firstCte
      ? createInsertionEdit(firstCte.start, `${definitions}, `)
      : createInsertionEdit(analysis.query.start, `WITH ${definitions} `);
    return applyTextEdits(sql, definitions ? [insertion, ...edits] : edits);
  };
  assertReadsOnlyCtes(
    syntax,
    buildQuery(() => "SELECT 1"),
  );
  return buildQuery(formatter.formatTable);
}

/** Throws a `UserError` unless each table in `sql` is a CTE in scope, spelled exactly, and no call is qualified. */
export function assertReadsOnlyCtes(syntax: SqlSyntax, sql: string): void {
  const visitNode = (node: SqlNode, cteNames: string[]): void => {
    const isQualified = (node.kind === "table" || node.kind === "call") && node.schema !== undefined;
    if (isQualified || (node.kind === "table" && !cteNames.includes(node.name)))
      throw new UserError(`It is not run on an example, because ${node.name} could read real rows.`);
    const ctes = node.kind === "query" ? node.ctes.map(({ name }) => name) : [];
    for (const child of getSqlChildNodes(node)) {
      const visibleCount =
        node.kind === "query" && child.kind === "cte" ? node.ctes.indexOf(child) + Number(node.recursive) : ctes.length;
      visitNode(child, [...cteNames, ...ctes.slice(0, visibleCount)]);
    }
  };
  visitNode(syntax.parseQuery(sql), []);
}

/** Returns no list if the query itself names the columns, since BigQuery has none. */
function formatColumnList({ columns }: ViewSchema, { names, query, syntax }: QueryAnalysis): string {
  const isNamed = names.getOutputFields(query).every(({ name }, index) => name === columns[index]);
  return isNamed ? "" : ` (${columns.map(syntax.quoteIdentifier).join(", ")})`;
}

/** A star leaves out the hidden column of a view, but would include that of its CTE. */
function excludeHiddenColumns({ names, syntax }: QueryAnalysis): TextEdit[] {
  return names.scopes.flatMap(({ select, ranges }) =>
    select.items.flatMap(({ expression: star }) => {
      if (star.kind !== "star") return [];
      const isCovered = (name = ""): boolean =>
        syntax.normalizeIdentifier(star.qualifier ?? name) === syntax.normalizeIdentifier(name);
      const column = ranges.find(({ name, view }) => view?.hiddenColumn && isCovered(name))?.view?.hiddenColumn;
      if (!column) return [];
      return star.excluded
        ? createInsertionEdit(star.end - 1, `, ${column}`)
        : createInsertionEdit(star.end, ` EXCEPT (${column})`);
    }),
  );
}

function replaceRelations(
  analysis: QueryAnalysis,
  getCteName: (relation: TableDefinition | ViewSchema) => string,
): TextEdit[] {
  const { names, query, syntax } = analysis;
  const ctes = collectSqlNodes(query).filter((node) => node.kind === "cte");
  return names.scopes
    .flatMap(({ ranges }) => ranges)
    .flatMap(({ relation, table, view, query: cteQuery }) => {
      if (relation.kind !== "table") return [];
      const source = table ?? view;
      const name = source
        ? getCteName(source)
        : syntax.quoteIdentifier(ctes.find((cte) => cte.query === cteQuery)?.name ?? "");
      const columns = relation.columns ? ` (${relation.columns.map(syntax.quoteIdentifier).join(", ")})` : "";
      return createReplacementEdit(
        relation,
        `${name} AS ${syntax.quoteIdentifier(relation.alias ?? relation.name)}${columns}`,
      );
    });
}

/** Fixes the clock, and removes the schema from column references, since a CTE has none. */
function replaceExpressions(analysis: QueryAnalysis, formatter: ShadowFormatter): TextEdit[] {
  const { names, functions, syntax } = analysis;
  return names.expressions.flatMap((node) => {
    if (node.kind === "call" && functions.getSemantics(node).readsClock) {
      const constant = formatter.formatClockCall(node);
      return constant === undefined ? [] : createReplacementEdit(node, constant);
    }
    if (node.kind !== "column" || node.schema === undefined || node.qualifier === undefined) return [];
    const relation = names.getBinding(node)?.range?.relation;
    const namesSchema =
      relation?.kind === "table" &&
      relation.alias === undefined &&
      relation.schema === node.schema &&
      relation.name === node.qualifier;
    return namesSchema
      ? createReplacementEdit(node, [node.qualifier, node.name].map(syntax.quoteIdentifier).join("."))
      : [];
  });
}
