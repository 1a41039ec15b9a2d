import { getAt } from "../../../collections.js";
import { isHighPrecisionNumberText } from "../../cells.js";
import type { Cell } from "../../scene.js";
import type { BaseColumn } from "../analysis/facts.js";
import type { ForeignKey } from "../catalog/catalog.js";
import type { ColumnDefinition, SqlDefinition, TableDefinition } from "../catalog/definition.js";
import { getNonCommentTokens, unquoteToken } from "../catalog/sql-tokenizer.js";
import { hashMaskedViews } from "../synthetic-data/private-literals.js";

export interface TableLayout {
  /** Its index in `ExampleDatabase.tables`. */
  index: number;
  table: TableDefinition;
  columns: ColumnLayout[];
  /** The primary key, if any, and then the other declared unique sets. */
  keys: ColumnLayout[][];
  /** From this table to its parents. */
  foreignKeys: ForeignKeyLayout[];
  /** From child tables to this one. */
  incomingForeignKeys: ForeignKeyLayout[];
  rules: ColumnPairRule[];
  /** Pairs of columns that reference the same parent table, and so seldom the same row. */
  sameParentColumnPairs: [ColumnLayout, ColumnLayout][];
}

export interface ColumnLayout {
  /** Its index in a row. */
  index: number;
  tableLayout: TableLayout;
  column: ColumnDefinition;
  nullable: boolean;
  /** Declared unique by itself. */
  isKey: boolean;
  /** Inferred from the data: `unique` means no duplicates, and `filled` means no NULLs. */
  unique: boolean;
  filled: boolean;
  foreignKey?: ForeignKeyLayout;
  /** For a generated column, the columns that its value may depend on. */
  computedFrom: ColumnLayout[];
  /** False when the source has no rows, in which case the column's format is a guess. */
  hasSampleData: boolean;
  /** Values of the declared type that contradict a format guessed from the name. Like a broken rule, a last resort. */
  atypicalValues: Cell[];
}

export interface ForeignKeyLayout {
  child: TableLayout;
  columns: ColumnLayout[];
  parent: TableLayout;
  parentColumns: ColumnLayout[];
  isDeclared: boolean;
}

/**
 * An inferred rule on two columns: `first` determines `second`, or is the age in `year` for the birth date `second`.
 * The other kinds of rule are terms: see `getRuleTerms`.
 */
export interface ColumnPairRule {
  kind: "determines" | "age";
  first: ColumnLayout;
  second: ColumnLayout;
  year: number;
}

/** A source's schema with every name resolved to an object, so that the search's inner loops need no lookups. */
export class SchemaLayout {
  readonly tables: TableLayout[];
  /** See `hashMaskedViews`. */
  readonly maskedViewsHash: number | undefined;
  readonly #tablesByName: Map<string, TableLayout>;

  constructor(definition: SqlDefinition) {
    this.tables = definition.tables.map((table, index) => buildTableLayout(table, index, definition.hasData));
    this.maskedViewsHash = hashMaskedViews(definition);
    this.#tablesByName = new Map(this.tables.map((table) => [table.table.name, table]));
    for (const child of this.tables) {
      for (const key of child.table.foreignKeys) this.#addForeignKey(child, key, true);
      for (const rule of child.table.rules) if (rule.kind === "reference") this.#addForeignKey(child, rule, false);
    }
  }

  findTable(name: string): TableLayout | undefined {
    return this.#tablesByName.get(name);
  }

  getColumn({ table, column }: BaseColumn): ColumnLayout {
    return getColumnByName(this.#tablesByName.get(table) as TableLayout, column);
  }

  #addForeignKey(child: TableLayout, key: ForeignKey, isDeclared: boolean): void {
    const parent = this.#tablesByName.get(key.parent) as TableLayout;
    const columns = key.columns.map((name) => getColumnByName(child, name));
    const parentColumns = key.parentColumns.map((name) => getColumnByName(parent, name));
    const foreignKey = { child, columns, parent, parentColumns, isDeclared };
    const sameParentColumns = child.foreignKeys
      .filter((other) => other.parent === parent)
      .map((other) => other.columns);
    for (const other of sameParentColumns)
      if (columns.length === 1 && other[0] !== columns[0])
        child.sameParentColumnPairs.push([getAt(columns, 0), getAt(other, 0)]);
    child.foreignKeys.push(foreignKey);
    parent.incomingForeignKeys.push(foreignKey);
    for (const column of columns) column.foreignKey ??= foreignKey;
  }
}

function buildTableLayout(table: TableDefinition, index: number, hasSampleData: boolean): TableLayout {
  const tableLayout: TableLayout = {
    index,
    table,
    columns: [],
    keys: [],
    foreignKeys: [],
    incomingForeignKeys: [],
    rules: [],
    sameParentColumnPairs: [],
  };
  const keys = [table.primaryKey, ...table.uniques].filter((key) => key.length > 0);
  tableLayout.columns = table.columns.map((column, columnIndex) => ({
    index: columnIndex,
    tableLayout,
    column,
    nullable: !column.notNull && !table.primaryKey.includes(column.name),
    isKey: keys.some((key) => key.length === 1 && key[0] === column.name),
    unique: false,
    filled: false,
    computedFrom: [],
    hasSampleData,
    atypicalValues: hasSampleData ? [] : getAtypicalValues(column),
  }));
  const generated = tableLayout.columns.filter(({ column }) => column.generated);
  const names =
    generated.length > 0 ? getNonCommentTokens(table.ddl.join()).map((token) => unquoteToken(token).toLowerCase()) : [];
  // One occurrence of a name is the column's own declaration.
  const referencedColumns = tableLayout.columns.filter(
    ({ column }) => names.indexOf(column.name.toLowerCase()) !== names.lastIndexOf(column.name.toLowerCase()),
  );
  for (const columnLayout of generated) columnLayout.computedFrom = referencedColumns;
  tableLayout.keys = keys.map((key) => key.map((name) => getColumnByName(tableLayout, name)));
  const addRule = (kind: ColumnPairRule["kind"], first: string, second: string, year = 0): number =>
    tableLayout.rules.push({
      kind,
      first: getColumnByName(tableLayout, first),
      second: getColumnByName(tableLayout, second),
      year,
    });
  for (const rule of table.rules) {
    if (rule.kind === "unique" || rule.kind === "filled") getColumnByName(tableLayout, rule.column)[rule.kind] = true;
    else if (rule.kind === "determines") addRule(rule.kind, rule.column, rule.dependent);
    else if (rule.kind === "age") addRule(rule.kind, rule.age, rule.birth, rule.year);
  }
  return tableLayout;
}

function getAtypicalValues({ type, holds, choices }: ColumnDefinition): Cell[] {
  if (choices) return [];
  if (type === "integer" && holds === "flag") return [2, 5];
  return type === "text" && (holds === "date" || holds === "number") ? ["None", "n/a"] : [];
}

export function getColumnByName({ columns }: TableLayout, name: string): ColumnLayout {
  return columns.find(({ column }) => column.name === name) as ColumnLayout;
}

/** Converts `value` to the type that the column stores. Returns undefined when the column cannot hold it. */
export function coerceToColumnType(value: Cell, { column }: ColumnLayout): Cell | undefined {
  if (value === null) return null;
  const firstValue = getAt(column.values, 0);
  const storedType =
    column.storedAs === "number" && isHighPrecisionNumberText(firstValue) ? "number" : typeof firstValue;
  if (storedType === "string") return String(value);
  if (storedType === "number" && isHighPrecisionNumberText(value))
    return column.type === "integer" && value.includes(".") ? undefined : value;
  const number = value === "" ? Number.NaN : Number(value);
  if (storedType === "boolean") return number === 0 || number === 1 ? number === 1 : undefined;
  return Number.isFinite(number) && (column.type !== "integer" || Number.isSafeInteger(number)) ? number : undefined;
}

/** Equality across columns, one of which may store numbers as text. */
export function areCellsEqual(a: Cell | undefined, b: Cell | undefined): boolean {
  return a === b || (typeof a !== typeof b && a !== null && b !== null && String(a) === String(b));
}
