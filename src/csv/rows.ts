import type { Options } from "csv-parse";

export interface CsvRow {
  /** The 1-based line number on which the row starts. */
  line: number;
  /** Whitespace is kept only inside quotation marks. */
  cells: string[];
}

export const CSV_PARSE_OPTIONS: Options = {
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_column_count: true,
  relax_quotes: true,
  trim: true,
};

const LINE_BREAK = /\r\n?|\n/;

export function createLineNumberer(): (cells: string[]) => CsvRow {
  let nextLine = 1;
  return (cells) => {
    const line = nextLine++;
    for (const cell of cells) if (LINE_BREAK.test(cell)) nextLine += cell.split(LINE_BREAK).length - 1;
    return { line, cells };
  };
}

/** A Markdown code fence, psql's ruled line and row count, or the DOS end-of-file character. */
const DECORATION = /^(```\w*|-+(\+-+)+|\(\d+ rows?\)|\p{Cc})$/u;

/** Whether a row is empty or contains only a ruled line or other decoration. */
export function isEmptyRow({ cells }: CsvRow): boolean {
  return cells.every((cell) => /^([-=]{2,}|\s*)$/.test(cell) || (cells.length === 1 && DECORATION.test(cell)));
}

export function countFilledCells({ cells }: CsvRow): number {
  return cells.filter(Boolean).length;
}

/** Whether `row` is a comment, or a label and a value such as "Exported: 1 May". */
export function isAnnotationRow(row: CsvRow): boolean {
  const [first = "", second = ""] = row.cells;
  // "#" and "# of orders" are also column names.
  if (first.startsWith("#") && (countFilledCells(row) === 1 || /^#+ (?!of )/.test(first))) return true;
  if (countFilledCells(row) === 1) return /\p{L}:[ ,;\t]\S/u.test(first);
  return countFilledCells(row) === 2 && first.endsWith(":") && !second.endsWith(":");
}
