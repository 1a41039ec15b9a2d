import { createReadStream } from "node:fs";
import { basename } from "node:path";
import { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { CsvError, parse as parseStream } from "csv-parse";
import { parse } from "csv-parse/sync";
import { UserError } from "../errors.js";
import { createTextDecoder, decodeText } from "../text-decoding.js";
import { type CsvLayout, detectCsvLayout, type HeaderFinder, LAYOUT_SAMPLE_LIMITS } from "./layout.js";
import { CSV_PARSE_OPTIONS, type CsvRow, createLineNumberer, isEmptyRow } from "./rows.js";

// Reads hand-edited and exported CSV: any common separator, a title above the header, empty rows and empty columns.

/** Parses a whole file in memory. `checkRowCount` is called after each row and may throw to abort. */
export function readCsv(
  bytes: Uint8Array,
  fileName: string,
  headerFinder: HeaderFinder,
  checkRowCount: (rowCount: number) => void,
): CsvLayout & { rows: CsvRow[] } {
  const text = decodeText(bytes, fileName);
  const layout = detectCsvLayout(text, fileName, headerFinder);
  const rows: CsvRow[] = [];
  const handleRecord = createCsvRecordHandler(layout, (row) => {
    assertRowFitsHeader(row, layout, fileName);
    checkRowCount(rows.push(row));
  });
  try {
    parse(text, {
      ...CSV_PARSE_OPTIONS,
      delimiter: layout.separator,
      on_record: (record) => void handleRecord(record),
    });
  } catch (error) {
    throw translateCsvParseError(error, fileName);
  }
  return { ...layout, rows };
}

export async function readCsvLayout(path: string, headerFinder: HeaderFinder): Promise<CsvLayout> {
  for await (const chunk of readTextChunks(path)) return detectCsvLayout(chunk, basename(path), headerFinder);
  return detectCsvLayout("", basename(path), headerFinder);
}

/** Streams a file of any size row by row. A row may have any number of cells. `onRow` returns false to stop. */
export async function streamCsvRows(path: string, layout: CsvLayout, onRow: (row: CsvRow) => unknown): Promise<void> {
  const handleRecord = createCsvRecordHandler(layout, onRow);
  const stop = new Error("onRow returned false");
  // A synchronous sink avoids a promise per row.
  const sink = new Writable({
    objectMode: true,
    write(record, _, done) {
      try {
        done(handleRecord(record) === false ? stop : null);
      } catch (error) {
        done(error as Error);
      }
    },
  });
  try {
    await pipeline(readTextChunks(path), parseStream({ ...CSV_PARSE_OPTIONS, delimiter: layout.separator }), sink);
  } catch (error) {
    if (error !== stop) throw translateCsvParseError(error, basename(path));
  }
}

export function assertRowFitsHeader({ line, cells }: CsvRow, { header }: CsvLayout, fileName: string): void {
  if (cells.findLastIndex(Boolean) < header.length) return;
  throw new UserError(
    `${fileName}, line ${line}: the row has more cells than the header's ${header.length}. ` +
      "Name every column, and put quotation marks around a cell that holds the separator.",
  );
}

async function* readTextChunks(path: string): AsyncGenerator<string> {
  const decode = createTextDecoder(basename(path));
  for await (const chunk of createReadStream(path, { highWaterMark: LAYOUT_SAMPLE_LIMITS.maxCharacters }))
    yield decode(chunk);
  yield decode();
}

/** Replaces a `CsvError` with a `UserError`, because the parser's messages quote the cell, which may be private. */
function translateCsvParseError(error: unknown, fileName: string): unknown {
  if (!(error instanceof CsvError)) return error;
  if (error.code === "CSV_QUOTE_NOT_CLOSED") {
    return new UserError(`${fileName}: a quotation mark in row ${Number(error.records) + 1} is never closed.`);
  }
  return new UserError(
    `${fileName}, line ${error.lines}: text follows a closing quotation mark. Double the marks in a cell.`,
  );
}

function createCsvRecordHandler(
  { header, headerLine }: CsvLayout,
  onRow: (row: CsvRow) => unknown,
): (record: string[]) => unknown {
  const toNumberedRow = createLineNumberer();
  return (record) => {
    const row = toNumberedRow(record);
    // Concatenated exports repeat their header.
    const isRepeatedHeader = header.length > 1 && header.every((name, index) => name === record[index]);
    return row.line <= headerLine || isRepeatedHeader || isEmptyRow(row) || onRow(row);
  };
}
