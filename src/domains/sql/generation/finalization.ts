import { getAt } from "../../../collections.js";
import type { ExampleDatabase, Row } from "../execution/executor.js";
import type { SchemaLayout, TableLayout } from "../execution/schema-layout.js";
import type { SearchContext } from "../search/search-context.js";
import { referencesRow } from "./row-constraints.js";

const compareNaturally = new Intl.Collator("en", { numeric: true }).compare;

/**
 * Prepares an example for storage: drops unreferenced rows outside `queriedTables`, sorts rows by key, and has the
 * executor validate the result. Returns null when it violates a declared constraint.
 */
export function finalizeExampleDatabase(
  { layout, runner }: SearchContext,
  database: ExampleDatabase,
  queriedTables: readonly TableLayout[],
): Promise<ExampleDatabase | null> {
  const tables = dropUnreferencedRows(layout, database, queriedTables);
  for (const { index, keys } of queriedTables) {
    const getSortKey = (row: Row): string => (keys[0] ?? []).map((column) => row[column.index]).join(" ");
    tables[index] = getAt(tables, index).toSorted((a, b) => compareNaturally(getSortKey(a), getSortKey(b)));
  }
  return runner.executor.materializeDatabase({ tables, today: database.today });
}

/** Returns the tables of `database` without the rows outside `queriedTables` that no foreign key references. */
export function dropUnreferencedRows(
  layout: SchemaLayout,
  database: ExampleDatabase,
  queriedTables: readonly TableLayout[],
): (readonly Row[])[] {
  const tables = [...database.tables];
  const unqueriedTables = layout.tables.filter(
    (table) => getAt(tables, table.index).length > 0 && !queriedTables.includes(table),
  );
  const isReferenced = (table: TableLayout, row: Row): boolean =>
    table.incomingForeignKeys.some((foreignKey) =>
      getAt(tables, foreignKey.child.index).some((child) => child !== row && referencesRow(child, foreignKey, row)),
    );
  for (let hasShrunk = true; hasShrunk;) {
    hasShrunk = false;
    for (const table of unqueriedTables) {
      const referencedRows = getAt(tables, table.index).filter((row) => isReferenced(table, row));
      hasShrunk ||= referencedRows.length < getAt(tables, table.index).length;
      tables[table.index] = referencedRows;
    }
  }
  return tables;
}
