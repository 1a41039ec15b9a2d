import { isDeepStrictEqual } from "node:util";
import { getAt } from "../../../collections.js";
import { getToday } from "../../../today.js";
import type { Example } from "../../domain.js";
import type { Grid } from "../../scene.js";
import type { ExampleDatabase } from "../execution/executor.js";
import type { SchemaLayout } from "../execution/schema-layout.js";

/** Converts a database to the form that is stored and printed. Empty tables are omitted, and so is a date that no program reads. */
export function serializeExample(
  layout: SchemaLayout,
  { tables, today }: ExampleDatabase,
  usesToday: boolean,
): Example {
  const nonEmptyTables = layout.tables.filter(({ index }) => getAt(tables, index).length > 0);
  const grids = nonEmptyTables.map(({ table, index }) => [
    table.name,
    { columns: table.columns.map(({ name }) => name), rows: getAt(tables, index) },
  ]);
  return { database: Object.fromEntries(grids), ...(usesToday && { today }) };
}

/** Matches columns by name, because the source may have changed. A column that `example` lacks is NULL. */
export function deserializeExample(layout: SchemaLayout, example: Example): ExampleDatabase {
  const grids = new Map(Object.entries(example.database as Record<string, Grid>));
  const tables = layout.tables.map(({ table }) => {
    const grid = grids.get(table.name);
    const columnIndexes = grid ? table.columns.map(({ name }) => grid.columns.indexOf(name)) : [];
    return (grid?.rows ?? []).map((row) => columnIndexes.map((columnIndex) => row[columnIndex] ?? null));
  });
  return { tables, today: typeof example.today === "string" ? example.today : getToday() };
}

export function isSameExample(a: Example, b: Example): boolean {
  return isDeepStrictEqual(a.database, b.database);
}
