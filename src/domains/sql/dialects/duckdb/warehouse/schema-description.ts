import { createUnprofiledAnalyzer } from "../../../analysis/query-analyzer.js";
import type { Catalog, TableSchema } from "../../../catalog/catalog.js";
import type { SqlLanguage } from "../../../dialect.js";
import { nameViewColumns, resolveViews } from "../../../parser/view-definitions.js";
import type { ScriptSchema } from "./script-schema.js";
import type { WarehouseDefinition } from "./warehouse-definition.js";

/** Returns the allowed tables of `schema`, and those of its allowed views that can be analyzed. */
export function describeSchema(
  { grammar, syntax }: WarehouseDefinition,
  language: SqlLanguage,
  schema: ScriptSchema,
  isAllowed: (name: string) => boolean,
): { tables: TableSchema[] } & Pick<Catalog, "views" | "warnings"> {
  const [allTables, allViews] = [schema.listTables(), [...schema.views.values()]];
  const tables = allTables.filter(({ name }) => isAllowed(name));
  const allNames = [...allTables, ...allViews].map(({ name }) => name);
  const resolved = resolveViews(
    grammar,
    syntax,
    allViews.filter(({ name }) => isAllowed(name)),
    tables,
    allNames,
  );
  const { views, warnings } = nameViewColumns(
    createUnprofiledAnalyzer(language, { tables, views: resolved.views }),
    resolved,
    ({ names, query }) => names.getOutputFields(query).map(({ name }) => name),
  );
  return { tables, views, warnings: [...schema.warnings, ...warnings] };
}
