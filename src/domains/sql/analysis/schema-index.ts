import type { SqlSyntax } from "../ast/syntax.js";
import type { ForeignKey, ViewSchema } from "../catalog/catalog.js";
import {
  type ColumnDefinition,
  getForeignKeys,
  type SqlDefinition,
  type TableDefinition,
} from "../catalog/definition.js";
import type { BaseColumn } from "./facts.js";
import type { RelationField } from "./scope.js";

/** A foreign key, declared or inferred, between two known tables. */
export interface ResolvedForeignKey {
  child: TableDefinition;
  parent: TableDefinition;
  /** Each pair is `[childColumn, parentColumn]`. */
  columnPairs: [string, string][];
}

/** Looks up a source's tables, views and foreign keys, comparing identifiers by the dialect's rules. */
export class SchemaIndex {
  readonly foreignKeys: ResolvedForeignKey[];
  /** Whether any column has a collation other than the default. */
  readonly hasCollations: boolean;
  private readonly tables: Map<string, TableDefinition>;
  private readonly views: Map<string, ViewSchema>;
  private readonly implicitViews = new Map<string, ViewSchema>();
  private readonly fields = new Map<TableDefinition, RelationField[]>();
  private readonly columnDefinitions = new Map<BaseColumn, ColumnDefinition>();
  private tablesByColumn?: Map<string, { table: TableDefinition }[]>;

  constructor(
    definition: Pick<SqlDefinition, "tables" | "views">,
    private readonly normalizeIdentifier: (name: string) => string,
  ) {
    this.tables = new Map(definition.tables.map((table) => [normalizeIdentifier(table.name), table]));
    this.views = new Map(definition.views.map((view) => [normalizeIdentifier(view.name), view]));
    this.hasCollations = definition.tables.some(({ columns }) => columns.some((column) => column.collation));
    this.foreignKeys = definition.tables.flatMap((child) =>
      getForeignKeys(child).flatMap((key) => this.resolveForeignKey(child, key)),
    );
  }

  get tableDefinitions(): TableDefinition[] {
    return [...this.tables.values()];
  }

  findTable(name: string): TableDefinition | undefined {
    return this.tables.get(this.normalizeIdentifier(name));
  }

  findView(name: string): ViewSchema | undefined {
    return this.views.get(this.normalizeIdentifier(name));
  }

  /** Returns the same object for equal views, so that each is analyzed once. */
  findImplicitView(name: string, syntax: SqlSyntax, readColumns: Set<string> | undefined): ViewSchema | undefined {
    const view = syntax.defineImplicitView?.(name, this.tableDefinitions, readColumns);
    return view && this.implicitViews.getOrInsert(`${name} ${view.columns}`, view);
  }

  /** Returns the tables that have all of `columns`, which must be normalized identifiers. */
  findTablesWithColumns(columns: string[]): TableDefinition[] {
    this.tablesByColumn ??= Map.groupBy(
      [...this.tables.values()].flatMap((table) =>
        table.columns.map(({ name }) => ({ table, key: this.normalizeIdentifier(name) })),
      ),
      ({ key }) => key,
    );
    const [firstTables, ...otherTables] = columns.map(
      (key) => new Set(this.tablesByColumn?.get(key)?.map(({ table }) => table)),
    );
    return [...(firstTables ?? [])].filter((table) => otherTables.every((tables) => tables.has(table)));
  }

  /** Returns the same objects on every call, so base columns can be compared by identity and stored in sets. */
  getFields(table: TableDefinition): RelationField[] {
    return this.fields.getOrInsertComputed(table, () =>
      table.columns.map((column) => {
        const baseColumn = { table: table.name, column: column.name };
        this.columnDefinitions.set(baseColumn, column);
        return { name: column.name, baseColumn, sources: [] };
      }),
    );
  }

  getColumnDefinition(column: BaseColumn): ColumnDefinition {
    return this.columnDefinitions.get(column) as ColumnDefinition;
  }

  /**
   * Returns the columns that identify a row of `table`: its primary key, else its first unique constraint, else the
   * columns that a foreign key references.
   */
  getKeyColumns(table: TableDefinition): string[] {
    if (table.primaryKey.length > 0) return table.primaryKey;
    return (
      table.uniques[0] ??
      this.foreignKeys.find((foreignKey) => foreignKey.parent === table)?.columnPairs.map(([, column]) => column) ??
      []
    );
  }

  private resolveForeignKey(child: TableDefinition, key: ForeignKey): ResolvedForeignKey[] {
    const parent = this.findTable(key.parent);
    const columnPairs = key.columns.map((column, index): [string, string] => [
      column,
      key.parentColumns[index] ?? column,
    ]);
    return parent ? [{ child, parent, columnPairs }] : [];
  }
}
