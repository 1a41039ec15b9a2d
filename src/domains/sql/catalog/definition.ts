import type { Cell } from "../../scene.js";
import type { ColumnSchema, ForeignKey, SourceOrigin, TableSchema, ViewSchema } from "./catalog.js";
import type { SourceSettings } from "./settings.js";

/** A SQL source as stored in `Source.definition`. It contains no values from private columns. */
export interface SqlDefinition {
  /** A name in the dialect registry. */
  dialect: string;
  origin: SourceOrigin;
  /** False for a schema without rows. */
  hasData: boolean;
  /** To create an empty copy of the database, run `preamble`, then each table's `ddl`, then each view's `ddl`. */
  preamble: string[];
  tables: TableDefinition[];
  views: ViewSchema[];
  /** The owner's settings at the time the source was last read. */
  settings: SourceSettings;
  /** Warnings from reading the source. See `Catalog.warnings`. */
  remarks: string[];
}

export interface TableDefinition extends TableSchema<ColumnDefinition> {
  /**
   * Undeclared constraints that realistic examples satisfy. Violate one only when nothing else distinguishes the
   * candidates.
   */
  rules: DataRule[];
  /**
   * A few real rows, present only when every column is shared. Their parent rows, if sampled, are in the parent table's
   * `rows`.
   */
  rows: Cell[][];
}

export interface ColumnDefinition extends ColumnSchema, ColumnProfile {
  /** Whether stored values may appear in cards and prompts. */
  shared: boolean;
  /** The top-level members of a private JSON column that results may show. Their values are not stored. */
  sharedMembers?: string[];
  /**
   * The value pool for examples, most realistic first. It is non-empty, distinct and without NULL. Values have the
   * stored type and format, so numbers stored as text are strings. A foreign key column has its parent column's values,
   * converted to its own type.
   */
  values: Cell[];
  /** True when `values` were copied from the source, or rounded from its numbers. */
  copied: boolean;
  /** The sample's distinct values, most frequent first, up to a limit. Present only for shared text columns. */
  stored?: string[];
  /** The values that few sampled rows have, rarest first. Present only for a shared flag or category with enough rows. */
  rareValues?: Cell[];
  /** True for the column that holds the display name of each row. */
  label?: boolean;
}

/** The only information kept about a private column's values. It is too coarse to reveal any one value. */
export interface ColumnProfile {
  /** The semantic type, regardless of the declared type: for example, "number" for text that contains numbers. */
  holds: "key" | "number" | "date" | "flag" | "category" | "text" | "opaque";
  storedAs: "number" | "text" | "boolean";
  /** Whether the sample contains NULL in this column. Without rows, whether the schema allows NULL. */
  hasNulls: boolean;
  /** Set if the sample is large enough to tell that most rows have no value. */
  isMostlyNull?: boolean;
  /** The smallest realistic value, such as 0 for an age. */
  least?: number;
  /** The largest power of ten that does not exceed the median absolute value. */
  magnitude?: number;
  fractions?: boolean;
  years?: boolean;
  /** The date format, in the tokens of `formatDate`. */
  dateFormat?: string;
  /** The stored representations of true and false, in that order. */
  flags?: Cell[];
  /** Set for a text column that holds JSON. */
  documents?: "objects" | "arrays";
  /** The pattern that most codes match: "A" for an uppercase letter, "a" for a lowercase letter, "9" for a digit. */
  mask?: string;
}

export type DataRule =
  /** `hasOrphans` is set once a check has found rows without a parent. Most rows in examples still get one. */
  | ({ kind: "reference"; hasOrphans?: boolean } & ForeignKey)
  | { kind: "unique"; column: string }
  | { kind: "filled"; column: string }
  /** A functional dependency: rows that are equal in `column` are equal in `dependent`. */
  | { kind: "determines"; column: string; dependent: string }
  /** `low` is at most `high` in every row. The columns' `values` can be compared with `<=`. */
  | { kind: "ordered"; low: string; high: string }
  /** The date `column` is not before `parentColumn` in the row of `parent` that the column `via` references. */
  | { kind: "follows"; column: string; via: string; parent: string; parentColumn: string }
  /** The date `column` is never in the future. */
  | { kind: "past"; column: string }
  | { kind: "range"; column: string; min: number; max?: number }
  | { kind: "sum"; total: string; added: string[]; subtracted: string[] }
  | StatusRule
  /** `age` equals `year` minus the year of `birth`, which holds a year or a date. */
  | { kind: "age"; age: string; birth: string; year: number };

/** `column` is filled when `status` is one of `values`, or else blank or zero unless it is. */
export interface StatusRule {
  kind: "status";
  column: string;
  state: "filled" | "blank" | "zero";
  status: string;
  /** In lowercase, with 1 and 0 for true and false. Each is shared, or written in the schema or by an owner. */
  values: string[];
}

/** Returns `rule` in a form that may outlast the sharing of a column: statuses are replaced by ellipses. */
export function maskRuleValues(rule: DataRule): DataRule {
  return rule.kind === "status" ? { ...rule, values: rule.values.map(() => "…") } : rule;
}

/** Returns "table.column", which identifies a column throughout the product. */
export function getColumnId(table: { name: string }, column: { name: string }): string {
  return `${table.name}.${column.name}`;
}

/** Returns a table's declared foreign keys, followed by its inferred ones. */
export function getForeignKeys(table: Pick<TableDefinition, "foreignKeys" | "rules">): ForeignKey[] {
  return [...table.foreignKeys, ...table.rules.filter((rule) => rule.kind === "reference")];
}

/** Whether the schema declares a single-column primary key or unique key on `column`. */
export function isDeclaredUnique(table: TableSchema, column: string): boolean {
  return [table.primaryKey, ...table.uniques].some((key) => key.length === 1 && key[0] === column);
}

/** Returns the patterns of `settings.share` for the shared columns and JSON members of `table`. */
export function listSharedIds(table: TableDefinition): string[] {
  return table.columns.flatMap((column) => {
    const id = getColumnId(table, column);
    return column.shared ? id : (column.sharedMembers ?? []).map((member) => `${id}.${member}`);
  });
}
