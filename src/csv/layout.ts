import { parse } from "csv-parse/sync";
import { maxBy } from "../collections.js";
import { UserError } from "../errors.js";
import {
  CSV_PARSE_OPTIONS,
  type CsvRow,
  countFilledCells,
  createLineNumberer,
  isAnnotationRow,
  isEmptyRow,
} from "./rows.js";

export interface CsvLayout {
  header: string[];
  /** Data starts after this line. */
  headerLine: number;
  separator: string;
}

export interface HeaderFinder {
  /** Returns the header, given a file's first non-empty rows. */
  find(rows: CsvRow[]): CsvRow | undefined;
  /** What to do if there is none. It must not quote a cell. */
  advice: string;
}

/** How much of the start of a file is used to detect its layout. */
export const LAYOUT_SAMPLE_LIMITS = { maxCharacters: 2 ** 18, maxRows: 60 };
const SEPARATORS = [",", ";", "\t", "|"];
/** Used for single-column files, in which a comma is part of the text. */
const NO_SEPARATOR = "\u001f";
/** A separator that is neither the punctuation of a sentence nor inside a number. */
const FIELD_BOUNDARY = /[\t|]|[,;][^ \d]|\D[,;]\d/;

export function detectCsvLayout(text: string, fileName: string, { find, advice }: HeaderFinder): CsvLayout {
  const head = text.slice(0, LAYOUT_SAMPLE_LIMITS.maxCharacters);
  const declaredSeparator = /^"?sep=(.)"?[\r\n]/i.exec(head)?.[1];
  const parseRows = (delimiter: string): CsvRow[] =>
    parse(head, { ...CSV_PARSE_OPTIONS, delimiter, to: LAYOUT_SAMPLE_LIMITS.maxRows, skip_records_with_error: true })
      .map(createLineNumberer())
      .filter((row) => !isEmptyRow(row) && !(declaredSeparator && row.line === 1));
  const separator =
    declaredSeparator ?? maxBy(SEPARATORS, (candidate) => scoreCsvDelimiter(parseRows(candidate))) ?? ",";
  const rows = parseRows(separator);
  if (!rows[0]) throw new UserError(`${fileName} is empty, or a quotation mark in its first row is never closed.`);

  const header = find(rows);
  if (!header || header.cells.length === 1) {
    const lines = parseRows(NO_SEPARATOR);
    const { line = 0, cells = [] } = find(lines) ?? {};
    const hasFields = lines.some((row) => row.line > line && FIELD_BOUNDARY.test(row.cells.join()));
    if (cells.length === 1 && !cells.join().includes(separator) && !hasFields)
      return { header: cells, headerLine: line, separator: NO_SEPARATOR };
  }
  if (!header) throw new UserError(`${fileName}, line ${rows[0].line}: ${advice}`);
  const usedWidth = Math.max(...rows.map(({ cells }) => cells.findLastIndex(Boolean) + 1));
  return { header: header.cells.slice(0, usedWidth), headerLine: header.line, separator };
}

/**
 * Scores the separator that produced `rows`. The correct one splits most rows into the same number of cells and splits
 * no quoted cell.
 */
function scoreCsvDelimiter(rows: CsvRow[]): number {
  const splitRows = rows.filter((row) => row.cells.length > 1 && !isAnnotationRow(row));
  const rowsByWidth = Map.groupBy(splitRows, ({ cells }) => cells.length);
  const [width = 0, typicalRows = []] = maxBy(rowsByWidth, ([cellCount, group]) => cellCount * group.length) ?? [];
  const brokenQuoteRows = splitRows.filter(({ cells }) =>
    cells.some((cell) => /^[^"]*[^"\d]"$|[,;\t|]"[^"]*$/.test(cell)),
  );
  return splitRows.length + typicalRows.length - brokenQuoteRows.length + width / (width + 1);
}

/**
 * Returns the row with the most expected names. A later row beats an equally wide one only if it follows an empty line
 * or has no other cell, because data can contain the names too.
 */
export function findExpectedHeader(rows: CsvRow[], isExpected: (cell: string) => boolean): CsvRow | undefined {
  const countExpected = ({ cells }: CsvRow): number => cells.filter(isExpected).length;
  const matchingRows = rows.filter((row) => countExpected(row) > 0 && !isAnnotationRow(row));
  const best = maxBy(matchingRows, countExpected);
  if (!best || !rows.some(({ line }) => line === best.line - 1) || countExpected(best) === countFilledCells(best))
    return best;
  return matchingRows.find((row) => countFilledCells(row) >= countFilledCells(best));
}
