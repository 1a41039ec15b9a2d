import { unique } from "../../../collections.js";
import { UserError } from "../../../errors.js";
import type { QueryAnalysis } from "../analysis/query-analysis.js";
import type { QueryAnalyzer } from "../analysis/query-analyzer.js";
import type { QueryNode } from "../ast/nodes.js";
import type { SqlSyntax } from "../ast/syntax.js";
import { applyTextEdits, createInsertionEdit, createReplacementEdit, type TextEdit } from "../ast/text-edits.js";
import { collectSqlNodes } from "../ast/traversal.js";
import type { Catalog, ViewSchema } from "../catalog/catalog.js";
import type { SqlGrammar } from "./grammar.js";
import { Parser } from "./parser.js";

export interface DeclaredView extends Omit<ViewSchema, "reads" | "sql"> {
  /** The schema in which its unqualified names are looked up first. */
  schema: string;
}

/**
 * Finds the query of each view and what it reads, and lists a view after those that it reads. A view is left out if it
 * cannot be parsed, or reads anything but `tables` and the other views. `allNames` includes the excluded relations.
 */
export function resolveViews(
  grammar: SqlGrammar,
  syntax: SqlSyntax,
  declaredViews: DeclaredView[],
  tables: { name: string }[],
  allNames: string[],
): Pick<Catalog, "views" | "warnings"> {
  const warnings: string[] = [];
  const namesByKey = new Map(allNames.map((name) => [syntax.normalizeIdentifier(name), name]));
  let pendingViews = declaredViews.flatMap((view) => {
    try {
      return readViewQuery(grammar, syntax, view, (name) => namesByKey.get(syntax.normalizeIdentifier(name)));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      warnings.push(`The view ${view.name} is left out. ${error.message}`);
      return [];
    }
  });
  const views: ViewSchema[] = [];
  const knownNames = new Set(tables.map(({ name }) => name));
  for (let previousCount = -1; previousCount < views.length;) {
    previousCount = views.length;
    views.push(...pendingViews.filter(({ reads }) => reads.every((name) => knownNames.has(name))));
    for (const { name } of views) knownNames.add(name);
    pendingViews = pendingViews.filter(({ name }) => !knownNames.has(name));
  }
  for (const { name, reads } of pendingViews)
    warnings.push(`The view ${name} is left out: it reads ${reads.find((read) => !knownNames.has(read))}.`);
  return { views, warnings };
}

/** Leaves out each view whose names do not resolve, and has `getColumnNames` name the columns that a view does not declare. */
export function nameViewColumns(
  analyzer: QueryAnalyzer,
  { views, warnings }: Pick<Catalog, "views" | "warnings">,
  getColumnNames: (analysis: QueryAnalysis) => string[],
): Pick<Catalog, "views" | "warnings"> {
  const newWarnings: string[] = [];
  const namedViews = views.flatMap((view) => {
    try {
      const analysis = analyzer.analyzeView(view);
      return view.columns.length > 0 ? view : { ...view, columns: getColumnNames(analysis) };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      newWarnings.push(error.message);
      return [];
    }
  });
  return { views: namedViews, warnings: [...warnings, ...newWarnings] };
}

function parseViewQuery(syntax: SqlSyntax, sql: string): QueryNode {
  try {
    return syntax.parseQuery(sql);
  } catch (error) {
    // The parser's message could quote a private literal.
    throw error instanceof UserError ? new UserError("It has unsupported syntax.") : error;
  }
}

function readViewQuery(
  grammar: SqlGrammar,
  syntax: SqlSyntax,
  { schema: viewSchema, ...view }: DeclaredView,
  findName: (name: string) => string | undefined,
): ViewSchema {
  const ddl = standardizeStrings(grammar, syntax, syntax.normalizeSql(view.ddl));
  const { tokenList } = new Parser(grammar, ddl);
  const asIndex = tokenList.findNext(0, ({ word }) => word === "as");
  if (tokenList.getWord(asIndex) === undefined) throw new UserError("It has no query.");
  const sql = syntax.normalizeSql(ddl.slice(tokenList.getToken(asIndex).end));
  const nodes = collectSqlNodes(parseViewQuery(syntax, sql));
  const cteNames = nodes.flatMap((node) => (node.kind === "cte" ? syntax.normalizeIdentifier(node.name) : []));
  const edits: TextEdit[] = [];
  const reads = nodes.flatMap((node) => {
    if (node.kind === "table-function" && node.call.kind === "call" && /^read_|_scan$/.test(node.call.name))
      throw new UserError(`It calls ${node.call.name}, which reads a file.`);
    if (node.kind !== "table") return [];
    const { schema, name, start } = node;
    if (schema === undefined && cteNames.includes(syntax.normalizeIdentifier(name))) return [];
    const qualifiedName = findName(`${schema ?? viewSchema}.${name}`);
    if (qualifiedName && schema === undefined)
      edits.push(createInsertionEdit(start, `${syntax.quoteIdentifier(viewSchema)}.`));
    return qualifiedName ?? findName(name) ?? name;
  });
  return { ...view, ddl, reads: unique(reads), sql: applyTextEdits(sql, edits) };
}

/**
 * Private literals in a view are masked by the standard lexer. In a dialect with backslash escapes, it would miss a string
 * in double quotes, and end one at an escaped quote.
 */
function standardizeStrings({ lexer, decodeString }: SqlGrammar, { quoteString }: SqlSyntax, sql: string): string {
  if (!quoteString) return sql;
  const hideQuotes = (text: string): string =>
    text.replace(/\\./g, (sequence) => (sequence === "\\'" ? "\\x27" : sequence));
  const strings = lexer.tokenize(sql).filter(({ kind }) => kind === "string");
  return applyTextEdits(
    sql,
    strings.map((token) => createReplacementEdit(token, hideQuotes(quoteString(decodeString(token.text))))),
  );
}
