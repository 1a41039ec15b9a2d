import type { Cell } from "../../scene.js";
import type { CsvTableSchema, ReadAsSettings } from "../csv/csv-settings.js";

/**
 * A database's schema and sampled rows, in dialect-independent form. It contains real values, so it is never stored or
 * shown.
 */
export interface Catalog {
  tables: SampledTable[];
  views: ViewSchema[];
  /** DDL that precedes the tables in an empty copy of the database: schemas, enums, domains and similar objects. */
  preamble: string[];
  csvTables?: CsvTableSchema[];
  /** Messages for the source's owner, such as an object that was skipped. They contain no stored values. */
  warnings: string[];
}

/** Bounds on sampling, so that the cost of reading a table does not depend on its size. */
export const SAMPLE_LIMITS = { maxRows: 1_000, maxTotalCells: 400_000, maxCellLength: 200 } as const;

/**
 * Returns the number of rows to sample per table, so that the whole sample stays within `SAMPLE_LIMITS.maxTotalCells`.
 */
export function getSampleRowLimit(totalColumnCount: number): number {
  return Math.max(
    30,
    Math.min(SAMPLE_LIMITS.maxRows, Math.floor(SAMPLE_LIMITS.maxTotalCells / Math.max(1, totalColumnCount))),
  );
}

/** Shortens the text and the blobs of `rows`, as `SampledTable.sample` requires. */
export function truncateSample(rows: Cell[][], columns: ColumnSchema[]): Cell[][] {
  const maxLengths = columns.map(({ type }) => (type === "blob" ? 0 : SAMPLE_LIMITS.maxCellLength));
  return rows.map((row) =>
    row.map((cell, index) => (typeof cell === "string" ? cell.slice(0, maxLengths[index]) : cell)),
  );
}

export interface SampledTable extends TableSchema {
  /**
   * Each row has one cell per column, including generated columns. Numbers stay numbers. Any other value is the text
   * that the dialect parses back to that value, truncated to `SAMPLE_LIMITS.maxCellLength`. A non-NULL blob is "".
   */
  sample: Cell[][];
  /** True when `sample` contains every row of the table. */
  complete: boolean;
  /** Foreign keys that the schema declares, but that stored rows may violate. */
  unenforcedForeignKeys?: ForeignKey[];
}

export interface TableSchema<Column extends ColumnSchema = ColumnSchema> {
  /** Unquoted, and unique in the source: "schema.table" for a table outside the default schema. */
  name: string;
  /** Quoted and qualified, for use in SQL statements. */
  sqlName: string;
  description?: string;
  columns: Column[];
  primaryKey: string[];
  /** True when the primary key was inferred, as for a CSV file, and false when an owner set it. */
  keyGuessed?: boolean;
  /** True when row-level security may hide rows from the database user. */
  hasRowSecurity?: boolean;
  /** Unique keys other than the primary key. Partial and expression indexes appear only in `ddl`. */
  uniques: string[][];
  foreignKeys: ForeignKey[];
  /** The expression of each CHECK constraint. */
  checks: string[];
  /**
   * Statements that create an empty copy with its CHECK constraints and unique indexes. Tables can be created in any
   * order.
   */
  ddl: string[];
}

export type ColumnType =
  | "integer"
  | "real"
  | "text"
  | "boolean"
  | "date"
  | "time"
  | "timestamp"
  | "interval"
  | "uuid"
  | "json"
  | "blob"
  | "other";

export interface ColumnSchema {
  name: string;
  /** As declared, such as "VARCHAR(20)". */
  declaredType: string;
  /** For an array, the type of its elements. */
  type: ColumnType;
  array?: boolean;
  notNull: boolean;
  /** Computed by the database, so never inserted. */
  generated?: boolean;
  /** In lowercase. Absent for the default collation. */
  collation?: string;
  /** Set if only the application that made the database has the collation. Text is then compared byte by byte. */
  hasUnknownCollation?: boolean;
  /** The only values that the schema allows, from an enum or a `CHECK (column IN (...))`. */
  choices?: Cell[];
  /** The maximum character count or, for a numeric type, the maximum number of digits before the decimal point. */
  length?: number;
  description?: string;
}

/** `columns[i]` references `parentColumns[i]`. Names use the spelling of their table's declaration. */
export interface ForeignKey {
  columns: string[];
  parent: string;
  parentColumns: string[];
  /** True for a key from the `addRules` setting, which the database does not enforce. */
  addedByOwner?: boolean;
}

export interface ViewSchema {
  name: string;
  description?: string;
  columns: string[];
  /** Names of the tables and views that it reads directly. */
  reads: string[];
  /** One of `columns` that a star leaves out. */
  hiddenColumn?: string;
  /** The view's SELECT statement. */
  sql?: string;
  /** The CREATE VIEW statement. A view is listed after the views that it reads. */
  ddl: string;
  /** Set if `sql` and `ddl` have had their private literals masked: the hash of the original `ddl`. */
  fingerprint?: number;
}

/** The location of a source's real data. `format` is a key of its dialect's `formats`. It never contains a password. */
export type SourceOrigin = FileOrigin | { format: string; url: string };

export interface FileOrigin {
  format: string;
  path: string;
  /** Only for CSV. */
  readAs?: ReadAsSettings;
  /** Only for a stored CSV source. Later reads must fit these types. */
  csvTables?: CsvTableSchema[];
}

export interface CacheableOrigin extends FileOrigin {
  /** Where a connector may keep a loaded copy of a large file. It is not stored with the source. */
  cacheDirectory?: string;
}

/** Returns a predicate that tests whether `allowList` includes a table or view. An empty list includes all. */
export function createAllowListFilter(allowList: string[]): (name: string) => boolean {
  const allowed = new Set(allowList.map((name) => name.toLowerCase()));
  return (name) => allowed.size === 0 || allowed.has(name.toLowerCase());
}
