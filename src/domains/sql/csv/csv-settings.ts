export const CSV_FILE_PATTERN: RegExp = /\.(csv|tsv)$/i;

export const CSV_COLUMN_FORMATS = [
  "text",
  "decimal-point",
  "decimal-comma",
  "day-first",
  "month-first",
  "date-serial",
] as const;
export type CsvColumnFormat = (typeof CSV_COLUMN_FORMATS)[number];

/** The values of the `readAs` setting: formats for "TABLE.COLUMN", and roles for "TABLE:LINE". */
export const READ_AS_VALUES = [...CSV_COLUMN_FORMATS, "header", "data", "skip"] as const;
export type ReadAsSettings = Record<string, (typeof READ_AS_VALUES)[number]>;

export const CSV_COLUMN_TYPES = ["INTEGER", "REAL", "BOOLEAN", "DATE", "DATETIME", "TEXT"] as const;

/** How a column was read when its source was added or refreshed. */
export interface CsvColumnSchema {
  name: string;
  type: (typeof CSV_COLUMN_TYPES)[number];
  /** Absent if several formats gave the same values. */
  format?: CsvColumnFormat;
  /** The currency or percent sign in its cells, "" for none, or absent if unknown. */
  unit?: string;
}

export interface CsvTableSchema {
  name: string;
  columns: CsvColumnSchema[];
}
