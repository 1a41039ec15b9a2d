import { unique } from "../../../collections.js";
import type { Cell } from "../../scene.js";
import {
  type ColumnDefinition,
  getForeignKeys,
  isDeclaredUnique,
  type TableDefinition,
} from "../catalog/definition.js";
import type { SqlDialect } from "../dialect.js";
import { parseCheckBounds } from "../profiling/check-bounds.js";
import { synthesizeDatesInYears } from "./date-synthesis.js";
import { toStoredType, VALUE_POOL_SIZE, ValueSynthesizer } from "./value-synthesizer.js";

/** With fewer values, a filter on a category could never exclude a row, and other columns could not fill an example. */
const MIN_POOL_SIZE = { category: 2, other: 8 };

/**
 * Fills each column's `values` in place: synthesizes what was not copied, and gives foreign key columns their parents'
 * values.
 */
export function fillValuePools(dialect: SqlDialect, tables: TableDefinition[]): void {
  const synthesizer = new ValueSynthesizer(dialect.types);
  for (const table of tables) {
    const bounds = parseCheckBounds(dialect, table.checks);
    for (const column of table.columns) {
      const missingCount = getRequiredPoolSize(table, column) - column.values.length;
      if (missingCount <= 0) continue;
      const synthesized = synthesizer.synthesize(table.name, column, bounds.get(column.name.toLowerCase()) ?? {});
      const existing = new Set(column.values.map(toCaseInsensitiveCellKey));
      const newValues = synthesized.filter((value) => !existing.has(toCaseInsensitiveCellKey(value)));
      column.values = [...column.values, ...(column.copied ? newValues.slice(0, missingCount) : newValues)];
    }
    alignBirthValuesWithAges(table);
    removeOutOfRangeValues(table);
  }
  copyValuePoolsToForeignKeys(tables);
}

function getRequiredPoolSize(table: TableDefinition, column: ColumnDefinition): number {
  if (column.choices) return column.choices.length;
  if (column.holds === "key" || isDeclaredUnique(table, column.name)) return VALUE_POOL_SIZE.values;
  return column.holds === "category" || column.holds === "flag" ? MIN_POOL_SIZE.category : MIN_POOL_SIZE.other;
}

function toCaseInsensitiveCellKey(value: Cell): string {
  return String(value).trim().toLowerCase();
}

/** For each age rule, replaces the birth column's values with ones that match the age column's. */
function alignBirthValuesWithAges(table: TableDefinition): void {
  for (const rule of table.rules) {
    if (rule.kind !== "age") continue;
    const [age, birth] = [rule.age, rule.birth].map((name) => table.columns.find((column) => column.name === name));
    if (!age || !birth) continue;
    const years = age.values.map((value) => rule.year - Math.round(Number(value)));
    const births = birth.dateFormat ? synthesizeDatesInYears(years, birth.dateFormat) : years;
    birth.values = unique(births.map((value) => toStoredType(value, birth)));
    birth.copied = false;
  }
}

function removeOutOfRangeValues({ rules, columns }: TableDefinition): void {
  for (const rule of rules) {
    const column = rule.kind === "range" && columns.find(({ name }) => name === rule.column);
    if (!column) continue;
    const { min, max = Infinity } = rule;
    const values = column.values.filter((value) => Number(value) >= min && Number(value) <= max);
    const limits = [min, min + 1, max].filter((value) => value <= max && Number.isFinite(value));
    column.values = unique([
      ...values,
      ...(values.length < 2 ? limits.map((value) => toStoredType(value, column)) : []),
    ]);
  }
}

function copyValuePoolsToForeignKeys(tables: TableDefinition[]): void {
  const columns = new Map(
    tables.map((table) => [table.name, new Map(table.columns.map((column) => [column.name, column]))]),
  );
  const parents = new Map<ColumnDefinition, ColumnDefinition>();
  for (const table of tables) {
    for (const foreignKey of getForeignKeys(table)) {
      for (const [index, name] of foreignKey.columns.entries()) {
        const child = columns.get(table.name)?.get(name);
        const parent = columns.get(foreignKey.parent)?.get(foreignKey.parentColumns[index] ?? "");
        if (child && parent && !parents.has(child)) parents.set(child, parent);
      }
    }
  }
  for (const child of parents.keys()) {
    // Iterating a Set also visits items added during the loop, so this reaches the root, and terminates on a cycle of
    // foreign keys.
    const ancestors = new Set([child]);
    for (const column of ancestors) ancestors.add(parents.get(column) ?? column);
    const root = [...ancestors].at(-1) ?? child;
    child.values = unique(root.values.map((value) => toStoredType(value, child)));
    child.copied = root.copied;
  }
}
