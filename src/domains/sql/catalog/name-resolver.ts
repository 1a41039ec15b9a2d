import { unique } from "../../../collections.js";
import { UserError } from "../../../errors.js";
import type { ColumnSchema, TableSchema } from "./catalog.js";
import { getColumnId } from "./definition.js";

/** Resolves table and column names case-insensitively. The `get` methods throw a `UserError` for an unknown name. */
export class SchemaNameResolver<Table extends TableSchema> {
  readonly #tables = new Map<string, Table>();
  readonly #columns = new Map<string, [Table, Table["columns"][number]]>();

  constructor(tables: Table[]) {
    for (const table of tables) {
      // The exact spelling is indexed too, because PostgreSQL distinguishes "Name" from "name".
      for (const name of getNameLookupKeys(table.name, this.#tables)) this.#tables.set(name, table);
      for (const column of table.columns) {
        for (const id of getNameLookupKeys(getColumnId(table, column), this.#columns))
          this.#columns.set(id, [table, column]);
      }
    }
  }

  findTable(name: string): Table | undefined {
    return this.#tables.get(name) ?? this.#tables.get(name.toLowerCase());
  }

  findColumn(id: string): [Table, Table["columns"][number]] | undefined {
    return this.#columns.get(id) ?? this.#columns.get(id.toLowerCase());
  }

  getTable(name: string): Table {
    const table = this.findTable(name);
    if (table) return table;
    throw new UserError(
      `There is no table "${name}". The tables are ${formatNameList(unique(this.#tables.values()))}.`,
    );
  }

  getColumn(id: string): [Table, Table["columns"][number]] {
    const found = this.findColumn(id);
    if (found) return found;
    if (!id.includes(".")) throw new UserError(`Write "${id}" as TABLE.COLUMN.`);
    const table = this.getTable(id.slice(0, id.lastIndexOf(".")));
    throw new UserError(
      `There is no column "${id}". The columns of ${table.name} are ${formatNameList(table.columns)}.`,
    );
  }

  /** Splits "table.column.member" if that column exists and `pattern` itself names none. */
  findColumnMember(pattern: string): { column: Table["columns"][number]; member: string } | undefined {
    const dotIndex = pattern.lastIndexOf(".");
    const [, column] = this.findColumn(pattern.slice(0, dotIndex)) ?? [];
    const isOtherPattern = pattern.endsWith(".*") || this.findColumn(pattern);
    return column && !isOtherPattern ? { column, member: pattern.slice(dotIndex + 1) } : undefined;
  }

  /** Returns the columns that `pattern` matches: "table.column" or "table.*". */
  matchColumns(pattern: string): Table["columns"][number][] {
    return pattern.endsWith(".*") ? this.getTable(pattern.slice(0, -2)).columns : [this.getColumn(pattern)[1]];
  }
}

function getNameLookupKeys(name: string, existing: Map<string, unknown>): string[] {
  return existing.has(name.toLowerCase()) ? [name] : [name, name.toLowerCase()];
}

function formatNameList(items: Pick<ColumnSchema, "name">[]): string {
  const shown = items.slice(0, 20).map(({ name }) => name);
  return shown.join(", ") + (items.length > shown.length ? ` and ${items.length - shown.length} more` : "");
}
