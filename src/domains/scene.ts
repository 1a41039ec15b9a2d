/** A number that a double cannot hold exactly, such as a 64-bit integer, is a string of its digits. */
export type Cell = string | number | boolean | null;

export interface Grid {
  columns: string[];
  rows: Cell[][];
}

export const CELL_FORMAT_KINDS = [
  "plain",
  // An identifier. A long one is replaced by a short label. A `join-key` only links rows, so a card may omit it.
  ...(["key", "join-key"] as const),
  // The display name of its row, which can stand in for the row's key.
  "name",
  // 1 and 0 mean yes and no.
  "flag",
  "quantity",
  // An object or array is displayed without needless quotes.
  "json",
  // `cents` are displayed as stored, with their unit. `converted-cents` are displayed in the major unit, like `money`.
  ...(["money", "cents", "converted-cents"] as const),
  // Any time of day is hidden in a `day`, displayed in a `timestamp`, and displayed unless midnight in a `computed-date`.
  ...(["day", "timestamp", "computed-date"] as const),
] as const;

/** How a card displays the cells of one column. */
export interface CellFormat {
  kind: (typeof CELL_FORMAT_KINDS)[number];
  /** A symbol, such as "$". */
  currency?: string;
}

export interface SceneColumn {
  /** The name as spelled in the source. */
  name: string;
  description?: string;
  /** False for a column that only the "All columns" view shows. */
  matters: boolean;
  /** Absent means "plain". */
  format?: CellFormat;
}

/** A foreign key from this table to `parent`: `columns[i]` references `parentColumns[i]`. */
export interface SceneLink {
  columns: string[];
  parent: string;
  parentColumns: string[];
}

/** A table that is relevant to the request, with all of its rows and columns in the example. */
export interface SceneTable {
  name: string;
  description?: string;
  columns: SceneColumn[];
  rows: Cell[][];
  links: SceneLink[];
}

/** A platform-independent description of an example, from which cards are rendered. */
export interface Scene {
  /** The question text, if it is not the default "which output is right?". */
  prompt?: string;
  /** An example that is a single string, with invisible characters already replaced by visible ones. */
  text?: string;
  tables: SceneTable[];
  /** Facts needed to answer, such as today's date. */
  notes: string[];
  /** False if any value was copied from the source. */
  madeUp: boolean;
}

export interface Option {
  /** Never "none" or "unsure". */
  key: string;
  /** The button's text, if it differs from `key`. */
  label?: string;
  /** The option's reading in words, such as "leaves out refunded orders". All options have one, or none. */
  description?: string;
  /** Numbers are already rounded for display. */
  output?: Grid;
  /** One for each column of `output`. Absent means "plain". */
  formats?: CellFormat[];
  /** The most significant digits that `output` shows of a fraction. Absent means six. */
  precision?: number;
  /** Set only if options differ by row order: whether the rows must be in this order or may be in any. */
  order?: "this" | "any";
}

/** The keys of a question's options, in the order in which a card shows them. */
export const OPTION_KEYS = "ABCD";
