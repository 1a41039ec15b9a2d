import { UserError } from "../../../errors.js";
import type { SqlDialect } from "../dialect.js";
import { removePrivateStatuses } from "../profiling/rules/status-rules.js";
import { getViewFingerprint, maskPrivateLiterals } from "../synthetic-data/private-literals.js";
import { fillValuePools } from "../synthetic-data/value-pool.js";
import {
  type ColumnDefinition,
  getColumnId,
  listSharedIds,
  type SqlDefinition,
  type TableDefinition,
} from "./definition.js";
import { SchemaNameResolver } from "./name-resolver.js";

/**
 * Compares two definitions of a source. `changed` lists the tables, columns and views whose change can alter the
 * meaning of stored queries. `unshared` lists the columns whose values may no longer be shown.
 */
export function diffSourceDefinitions(
  before: SqlDefinition,
  after: SqlDefinition,
): { changed: string[]; unshared: string[] } {
  const changed: string[] = [];
  const unshared: string[] = [];
  const newTables = new Map(after.tables.map((table) => [table.name, table]));
  for (const oldTable of before.tables) {
    const newTable = newTables.get(oldTable.name);
    // A query that was verified under a key can change meaning when that key is changed or dropped.
    const hasSameKeys =
      newTable && serializeTableKeys(oldTable).every((key) => serializeTableKeys(newTable).includes(key));
    if (!hasSameKeys || before.dialect !== after.dialect) changed.push(oldTable.name);
    const newColumns = new Map(newTable?.columns.map((column) => [column.name, column]));
    for (const column of oldTable.columns) {
      const newColumn = newColumns.get(column.name);
      if (
        !newColumn ||
        serializeColumnType(newColumn) !== serializeColumnType(column) ||
        (column.notNull && !newColumn.notNull)
      )
        changed.push(getColumnId(oldTable, column));
      const losesMember = column.sharedMembers?.some((member) => !newColumn?.sharedMembers?.includes(member));
      if (
        ((column.shared || losesMember) && !newColumn?.shared) ||
        (column.copied && !column.shared && !newColumn?.copied)
      )
        unshared.push(getColumnId(oldTable, column));
    }
  }
  for (const view of before.views) {
    if (
      !after.views.some((other) => other.name === view.name && getViewFingerprint(other) === getViewFingerprint(view))
    )
      changed.push(view.name);
  }
  return { changed, unshared };
}

function serializeTableKeys({ primaryKey, uniques, foreignKeys }: TableDefinition): string[] {
  const references = foreignKeys.map(({ columns, parent, parentColumns }) => [columns, parent, parentColumns]);
  return [primaryKey, ...uniques, ...references].filter((key) => key.length > 0).map((key) => JSON.stringify(key));
}

function serializeColumnType({ type, array, collation, generated }: ColumnDefinition): string {
  return JSON.stringify([type, Boolean(array), collation, Boolean(generated)]);
}

/**
 * Returns a copy of `definition` without the values of the columns that match `patterns`. It does not read the data, so
 * it works when the data is unavailable.
 */
export function unshareColumns(
  dialect: SqlDialect,
  definition: SqlDefinition,
  patterns: "all" | string[],
): SqlDefinition {
  const updated = structuredClone(definition);
  const resolver = new SchemaNameResolver(updated.tables);
  const allColumns = updated.tables.flatMap((table) => table.columns);
  for (const pattern of patterns === "all" ? updated.tables.map(({ name }) => `${name}.*`) : patterns) {
    const { column, member } = resolver.findColumnMember(pattern) ?? {};
    if (column?.shared)
      throw new UserError(`All of the column ${column.name} is shared. Unshare the column, not "${pattern}".`);
    if (column && !column.sharedMembers?.includes(member as string))
      throw new UserError(`"${pattern}" is not shared. The name of a JSON member is case-sensitive.`);
    if (column) column.sharedMembers = column.sharedMembers?.filter((other) => other !== member);
    else
      for (const match of resolver.matchColumns(pattern))
        Object.assign(match, { shared: false, sharedMembers: undefined });
  }
  for (const column of allColumns.filter(({ shared }) => !shared))
    Object.assign(column, { values: [], copied: false, stored: undefined, rareValues: undefined });
  updated.settings.share = updated.tables.flatMap((table) => {
    if (table.columns.every((column) => column.shared)) return `${table.name}.*`;
    table.rows = [];
    return listSharedIds(table);
  });
  for (const table of updated.tables) table.rules = removePrivateStatuses(table, updated.settings.addRules);
  fillValuePools(dialect, updated.tables);
  return maskPrivateLiterals(updated);
}
