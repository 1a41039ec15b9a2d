import { UserError } from "../../../../../errors.js";
import type { QueryAnalysis } from "../../../analysis/query-analysis.js";
import type { RangeVariable, SelectScope } from "../../../analysis/scope.js";
import type { CallNode, ColumnNode, StarNode, TableNode } from "../../../ast/nodes.js";
import { applyTextEdits, createInsertionEdit, createReplacementEdit, type TextEdit } from "../../../ast/text-edits.js";
import { collectExpressions, collectSqlNodes } from "../../../ast/traversal.js";
import { quoteSqlIdentifier } from "../../../catalog/sql-tokenizer.js";
import { createWordSet } from "../../../parser/lexer.js";
import { parseDuckDbType } from "../types.js";
import type { QueryTranslator, TranslationContext } from "./translator.js";

const TABLE_FUNCTIONS = createWordSet("range generate_series unnest json_each json_tree");
/** These have side effects, report on the engine, or give another result on each run. */
export const FORBIDDEN_FUNCTION_PATTERN: RegExp =
  /^(pg_|duckdb_|has_|txid_|uuid(v\d)?$|json_(de|execute_)?serialize|current_(?!date|time|local))|^(nextval|currval|setval|setseed|sleep_ms|write_log|getvariable|getenv|stats|vector_type|version|in_search_path|get_block_size|format_type|user|session_user|gen_random_uuid|error)$/;

/** Leaves a query as it is, except for the tables and views that it reads. */
export const nativeTranslator: QueryTranslator = {
  randomExpression: "random()",
  getStorageType: ({ declaredType }) => parseDuckDbType(declaredType),
  translateQuery,
  translateTableExpression: (sql) => sql,
};

function translateQuery(analysis: QueryAnalysis, context: TranslationContext): string {
  const { names, query, sql } = analysis;
  const ranges = names.scopes.flatMap((scope) => scope.ranges);
  const edits = collectSqlNodes(query).flatMap((node): TextEdit | [] => {
    if (node.kind === "table-function" && !TABLE_FUNCTIONS.has((node.call as CallNode).name))
      throw new UserError(`The table function ${(node.call as CallNode).name} is not allowed.`);
    if (node.kind === "call") assertCallAllowed(node);
    if (node.kind === "column" && !names.getBinding(node) && names.expressions.includes(node))
      assertNameAllowed(node, ranges);
    if (node.kind === "star") assertStarAllowed(node, names.scopes);
    // A table becomes a subquery, which has no schema.
    if (node.kind === "column" && node.schema !== undefined && names.getBinding(node))
      return createReplacementEdit(node, [node.qualifier ?? "", node.name].map(quoteSqlIdentifier).join("."));
    // DuckDB would name the column after the rewritten subquery.
    const hasSubquery =
      node.kind === "select-item" && collectExpressions([node]).some(({ kind }) => kind === "subquery");
    if (hasSubquery && node.alias === undefined)
      return createInsertionEdit(node.end, ` AS ${quoteSqlIdentifier(analysis.getText(node))}`);
    const range = node.kind === "table" && ranges.find(({ relation, query }) => relation === node && !query);
    return range ? createReplacementEdit(node, formatRelation(node, range, context)) : [];
  });
  return applyTextEdits(sql, edits);
}

function formatRelation(
  { catalog, name, alias = name }: TableNode,
  { table, fields, view, relation }: RangeVariable,
  context: TranslationContext,
): string {
  if (catalog !== undefined) throw new UserError(`Write the table ${name} without the database name ${catalog}.`);
  const source = table ? context.formatTable(table) : view && `(${translateQuery(context.analyzeView(view), context)})`;
  const columns = view ? fields.map((field) => field.name) : relation.columns;
  return `${source} AS ${quoteSqlIdentifier(alias)}${columns ? `(${columns.map(quoteSqlIdentifier)})` : ""}`;
}

function assertCallAllowed({ schema, name, operands }: CallNode): void {
  if (FORBIDDEN_FUNCTION_PATTERN.test(name))
    throw new UserError(`The function ${name} is not allowed, because it does more than compute.`);
  if (schema !== undefined)
    throw new UserError(`${schema}.${name}(...) is not supported. Call ${name} with all its arguments in parentheses.`);
  if (name === "columns" || name === "unpack") throw new UserError(`${name.toUpperCase()} is not supported.`);
  if (name === "age" && operands.length === 1) throw new UserError("Call age with current_date as its first argument.");
}

/** A name that is no column may be a function without parentheses, or a whole row, whose columns no pass would see. */
function assertNameAllowed({ name }: ColumnNode, ranges: RangeVariable[]): void {
  const lowerCaseName = name.toLowerCase();
  if (/^(current_(catalog|role|schema|user)|(session_)?user)$/.test(lowerCaseName))
    throw new UserError(`${name} is not allowed, because it does more than compute.`);
  if (ranges.some((range) => range.name?.toLowerCase() === lowerCaseName))
    throw new UserError(`${name} is a table and not a column. A whole row is not supported as a value.`);
}

/** Name resolution expands only a select item that is the star of FROM or of one of its relations. */
function assertStarAllowed(star: StarNode, scopes: SelectScope[]): void {
  const scope = scopes.find(({ select }) => select.items.some(({ expression }) => expression === star));
  const qualifier = star.qualifier?.toLowerCase();
  if (!scope?.ranges.some(({ name }) => qualifier === undefined || name?.toLowerCase() === qualifier))
    throw new UserError("A star is supported only as a select item, for the columns of a table.");
}
