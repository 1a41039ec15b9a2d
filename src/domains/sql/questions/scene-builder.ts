import { getAt } from "../../../collections.js";
import type { Grid, Scene, SceneTable } from "../../scene.js";
import { getColumnId } from "../catalog/definition.js";
import type { CellFormats } from "../descriptions/cell-formats.js";
import { buildOutputHeaders } from "../descriptions/output-headers.js";
import { roundForDisplay } from "../equivalence/display-rounding.js";
import type { ExampleDatabase, Row } from "../execution/executor.js";
import type { CompiledProgram } from "../execution/program-cache.js";
import type { ColumnLayout, SchemaLayout, TableLayout } from "../execution/schema-layout.js";

export type VisibleColumns = ReadonlyMap<TableLayout, readonly ColumnLayout[]>;

export function buildScene(
  layout: SchemaLayout,
  database: ExampleDatabase,
  visibleColumns: VisibleColumns,
  usesToday: boolean,
  formats?: CellFormats,
): Scene {
  const tables = [...visibleColumns].map(([{ table, index, columns, foreignKeys }, relevantColumns]): SceneTable => {
    const rows = getAt(database.tables, index);
    return {
      name: table.name,
      ...(table.description && { description: table.description }),
      columns: columns.map((columnLayout) => ({
        name: columnLayout.column.name,
        ...(columnLayout.column.description && { description: columnLayout.column.description }),
        matters: relevantColumns.includes(columnLayout),
        ...(formats && { format: formats.getColumnFormat(columnLayout) }),
      })),
      rows: rows.map((row) => [...row]),
      links: foreignKeys
        .filter(({ parent }) => visibleColumns.has(parent))
        .map((foreignKey) => ({
          columns: getColumnNames(foreignKey.columns),
          parent: foreignKey.parent.table.name,
          parentColumns: getColumnNames(foreignKey.parentColumns),
        })),
    };
  });
  return {
    tables,
    notes: usesToday ? [formatTodayNote(database.today)] : [],
    madeUp: listCopiedColumns(layout, database).length === 0,
  };
}

/** Also shows a table's key where two of its rows would otherwise look like duplicates. */
export function addDisambiguatingKeys(visibleColumns: VisibleColumns, { tables }: ExampleDatabase): VisibleColumns {
  return new Map(
    [...visibleColumns].map(([table, columns]) => {
      const rows = getAt(tables, table.index);
      const hasDuplicates = (columnLayouts: readonly ColumnLayout[]): boolean =>
        columnLayouts.length > 0 &&
        new Set(rows.map((row) => JSON.stringify(columnLayouts.map(({ index }) => row[index])))).size < rows.length;
      const isKeyVisible = table.keys.some((key) => key.every((columnLayout) => columns.includes(columnLayout)));
      const needsKey =
        !isKeyVisible && (hasDuplicates(columns) || hasDuplicates(columns.filter(({ column }) => column.label)));
      const fullKey = needsKey ? (table.keys[0] ?? []) : [];
      const distinguishingColumn = fullKey.find((columnLayout) => !hasDuplicates([columnLayout]));
      const key = distinguishingColumn ? [distinguishingColumn] : fullKey;
      return [
        table,
        table.columns.filter((columnLayout) => columns.includes(columnLayout) || key.includes(columnLayout)),
      ];
    }),
  );
}

/** Returns the ids of the columns whose real values the example may contain. */
export function listCopiedColumns(layout: SchemaLayout, { tables }: ExampleDatabase): string[] {
  return layout.tables
    .filter(({ index }) => getAt(tables, index).length > 0)
    .flatMap(({ table }) =>
      table.columns
        .filter(({ shared, copied, stored }) => shared && (copied || stored || table.rows.length > 0))
        .map((column) => getColumnId(table, column)),
    );
}

export function buildOutputGrid(program: CompiledProgram, rows: readonly Row[]): Grid {
  return {
    columns: buildOutputHeaders(program.analysis, program.query.columns),
    rows: rows.map((row) => row.map(roundForDisplay)),
  };
}

function getColumnNames(columnLayouts: ColumnLayout[]): string[] {
  return columnLayouts.map(({ column }) => column.name);
}

function formatTodayNote(today: string): string {
  const weekday = new Date(today).toLocaleDateString("en-GB", { weekday: "long", timeZone: "UTC" });
  return `Today is ${weekday}, ${today}.`;
}
