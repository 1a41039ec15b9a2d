import { UserError } from "../../../../errors.js";
import { formatStringLiteral, type SqlSyntax } from "../../ast/syntax.js";
import type { TableSchema, ViewSchema } from "../../catalog/catalog.js";

const SUFFIX_COLUMN = "_TABLE_SUFFIX";
const MAX_MATCHING_TABLES = 100;

/** Returns the view that a name such as `logs.events_*` stands for. It has the columns of the last matching table. */
export function defineWildcardView(
  name: string,
  tables: TableSchema[],
  readColumns: Set<string> | undefined,
  syntax: SqlSyntax,
): ViewSchema | undefined {
  const prefix = name.slice(0, -1);
  const matches = name.endsWith("*") ? tables.filter((table) => table.name.startsWith(prefix)) : [];
  if (matches.length > MAX_MATCHING_TABLES)
    throw new UserError(
      `${name} matches ${matches.length} tables; the maximum is ${MAX_MATCHING_TABLES}. List fewer in the source's \`tables\` setting.`,
    );
  const columns = matches
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .at(-1)
    ?.columns.filter((column, index) => index === 0 || (readColumns?.has(column.name.toLowerCase()) ?? true));
  if (!columns) return undefined;
  const selects = matches.map((table) => {
    const types = new Map(
      table.columns.map((column) => [syntax.normalizeIdentifier(column.name), column.declaredType]),
    );
    const items = columns.map((column) => {
      const [type, reference] = [
        types.get(syntax.normalizeIdentifier(column.name)),
        syntax.quoteIdentifier(column.name),
      ];
      if (type === undefined) return `NULL AS ${reference}`;
      return type === column.declaredType
        ? reference
        : `SAFE_CAST(${reference} AS ${column.declaredType}) AS ${reference}`;
    });
    return `SELECT ${items.join(", ")}, ${formatStringLiteral(syntax, table.name.slice(prefix.length))} AS ${SUFFIX_COLUMN} FROM ${table.sqlName}`;
  });
  const reads = matches.map((table) => table.name);
  return {
    name,
    columns: [...columns.map((column) => column.name), SUFFIX_COLUMN],
    hiddenColumn: SUFFIX_COLUMN,
    reads,
    sql: selects.join(" UNION ALL "),
    ddl: "",
  };
}
