import type { SourceOrigin } from "../catalog/catalog.js";
import type { SqlDefinition } from "../catalog/definition.js";
import { CSV_COLUMN_TYPES } from "./csv-settings.js";

/** Returns the origin to query. A CSV source that version 0.1.0 stored has its column types only in `tables`. */
export function getStoredOrigin({ origin, tables }: SqlDefinition): SourceOrigin {
  if (origin.format !== "csv" || "csvTables" in origin) return origin;
  const csvTables = tables.map((table) => ({
    name: table.name,
    columns: table.columns.map(({ name, declaredType }) => ({
      name,
      type: CSV_COLUMN_TYPES.find((type) => type === declaredType) ?? "TEXT",
    })),
  }));
  return { ...origin, csvTables };
}
