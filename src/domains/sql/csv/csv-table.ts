import { basename } from "node:path";
import { TOTAL_LABEL_PATTERN } from "../../../csv/cell-patterns.js";
import { detectHeaderRow } from "../../../csv/header-detection.js";
import { type CsvLayout, findExpectedHeader, type HeaderFinder } from "../../../csv/layout.js";
import { assertRowFitsHeader, readCsvLayout, streamCsvRows } from "../../../csv/reader.js";
import type { CsvRowSpool } from "../../../csv/row-spool.js";
import type { CsvRow } from "../../../csv/rows.js";
import { UserError } from "../../../errors.js";
import { SAMPLE_LIMITS } from "../catalog/catalog.js";
import { RandomSampler } from "../profiling/random-sampler.js";
import { stripSpreadsheetCellWrapper } from "./cell-parsers.js";
import { CsvColumnTypeDetector } from "./column-type-detector.js";
import { CSV_COLUMN_FORMATS, type CsvColumnSchema, type CsvTableSchema, type ReadAsSettings } from "./csv-settings.js";
import { CsvRowClassifier } from "./row-classifier.js";

const MAX_COLUMNS = 2_000;
/** The sample is larger than the profile needs, so that a guessed key is seldom wrong. */
const SAMPLED_CELL_COUNT = 100_000;
const ROW_CONFLICTS = {
  "possible total": { group: "totals", description: "a total of other rows" },
  "possible note": { group: "notes", description: "a note, a heading or the rest of the row above" },
};

export interface CsvTable extends CsvTableSchema {
  warnings: string[];
  /** Streams the parsed data rows: all of them if there is a `spool`, and otherwise a sample that is spread over the file. */
  scanRows(onRow: (values: (string | number | null)[]) => void): void;
}

/**
 * Checks every row of the file at `path`, and infers its column types. The keys of `readAs` are in lowercase. With
 * `storedColumns`, the table has exactly those columns, and the file is refused if it no longer fits them.
 */
export async function readCsvTable(
  path: string,
  name: string,
  readAs: ReadAsSettings,
  { storedColumns, spool }: { storedColumns?: CsvColumnSchema[]; spool?: CsvRowSpool } = {},
): Promise<CsvTable> {
  const fileName = basename(path);
  const getSetting = (suffix: string): ReadAsSettings[string] | undefined => readAs[(name + suffix).toLowerCase()];
  const layout = await readCsvLayout(path, createHeaderFinder(name, getSetting, storedColumns));
  if (layout.header.length > MAX_COLUMNS)
    throw new UserError(`${fileName} has ${layout.header.length} columns; the maximum is ${MAX_COLUMNS}.`);
  const columnNames = toColumnNames(layout.header);
  const detectors = columnNames.map((columnName) => {
    const stored = storedColumns?.find((column) => column.name === columnName);
    const setting = storedColumns && !stored ? "text" : getSetting(`.${columnName}`);
    const format = CSV_COLUMN_FORMATS.find((known) => known === setting);
    return new CsvColumnTypeDetector(name, columnName, format, stored);
  });
  const sampler = new RandomSampler<string[]>(
    Math.max(SAMPLE_LIMITS.maxRows + 1, SAMPLED_CELL_COUNT / columnNames.length),
  );
  const skippedLines = await classifyAndSampleCsvRows(
    path,
    layout,
    name,
    getSetting,
    new CsvRowClassifier(detectors),
    sampler,
    spool,
  );

  const fileFormats = new Set(detectors.flatMap((detector) => detector.unambiguousFormat ?? []));
  // In locales with a decimal comma, spreadsheets do not use the comma as the field separator.
  if (layout.separator === "," && !fileFormats.has("decimal-comma")) fileFormats.add("decimal-point");
  const columns = (storedColumns?.map((column) => column.name) ?? columnNames).map((columnName) => {
    const index = columnNames.indexOf(columnName);
    const detector = detectors[index];
    if (!detector)
      throw new UserError(`${fileName} no longer has the column "${columnName}". The source needs a refresh.`);
    return { index, ...detector.resolveColumn(fileName, fileFormats) };
  });
  const [firstSkippedLine] = skippedLines;
  return {
    name,
    columns: columns.map(({ schema }) => schema),
    warnings: [
      layout.headerLine > 1 && `${fileName}: lines above the header, on line ${layout.headerLine}, are skipped.`,
      firstSkippedLine &&
        `${fileName}: line ${firstSkippedLine} is a total or a note, and is skipped. Lines skipped in all: ${skippedLines.size}.`,
      ...columns.map(({ warning }) => warning),
    ].filter((warning) => typeof warning === "string"),
    scanRows(onRow) {
      const emitRow = (cells: string[]): void => onRow(columns.map(({ index, parse }) => parse(cells[index] ?? "")));
      if (spool) spool.scanRows(({ line, cells }) => skippedLines.has(line) || emitRow(cells));
      else sampler.takeItems().forEach(emitRow);
    },
  };
}

function createHeaderFinder(
  table: string,
  getSetting: (suffix: string) => string | undefined,
  storedColumns?: CsvColumnSchema[],
): HeaderFinder {
  const isStoredName = (cell: string): boolean =>
    storedColumns?.some(({ name }) => name === toColumnName(cell)) ?? false;
  return {
    find(rows) {
      const [first] = rows;
      const configured = rows.find(({ line }) => getSetting(`:${line}`) === "header");
      if (configured || !first) return configured;
      if (getSetting(`:${first.line}`) === "data") return { line: 0, cells: first.cells.map(() => "") };
      const remainingRows = rows.filter(({ line }) => getSetting(`:${line}`) !== "skip");
      return storedColumns ? findExpectedHeader(remainingRows, isStoredName) : detectHeaderRow(remainingRows);
    },
    advice: storedColumns
      ? "the header has changed since the source was last read. The source needs a refresh."
      : "it is unclear which line holds the column names, which reach chat and the model. " +
        `Add --read-as "${table}:LINE=header" with its number, or --read-as "${table}:LINE=data" with this number if the file has no header.`,
  };
}

/** Passes the data rows to `classifier` and `sampler`, and every row to `spool`. Returns the lines of the skipped rows. */
async function classifyAndSampleCsvRows(
  path: string,
  layout: CsvLayout,
  table: string,
  getSetting: (suffix: string) => string | undefined,
  classifier: CsvRowClassifier,
  sampler: RandomSampler<string[]>,
  spool?: CsvRowSpool,
): Promise<Set<number>> {
  const fileName = basename(path);
  const skippedLines = new Set<number>();
  const analyzeRow = (row: CsvRow): void => {
    const kind = classifier.classify(row);
    let role = kind === "data" ? kind : getSetting(`:${row.line}`);
    if (kind === "total") role ??= getSetting(":totals") ?? "skip";
    else if (kind !== "data") {
      const { group, description } = ROW_CONFLICTS[kind];
      role ??= getSetting(`:${group}`);
      if (!role) {
        throw new UserError(
          `${fileName}, line ${row.line}: the row may be data, or ${description}. ` +
            `Add --read-as "${table}:${row.line}=data" or --read-as "${table}:${row.line}=skip", ` +
            `with "${group}" in place of the number for all such rows.`,
        );
      }
    }
    if (role === "skip") return void skippedLines.add(row.line);
    assertRowFitsHeader(row, layout, fileName);
    classifier.addDataRow(row);
    sampler.add(() => row.cells);
  };
  let leadingTotal: CsvRow | undefined;
  let rowCount = 0;
  await streamCsvRows(path, layout, ({ line, cells }) => {
    const row = { line, cells: cells.map(stripSpreadsheetCellWrapper) };
    spool?.add(row);
    // A total directly under the header sums the rows below it, so it is classified last.
    if (rowCount++ === 0 && (cells[0] === "" || cells.some((cell) => TOTAL_LABEL_PATTERN.test(cell))))
      leadingTotal = row;
    else analyzeRow(row);
  });
  if (leadingTotal) analyzeRow(leadingTotal);
  return skippedLines;
}

function toColumnName(cell: string): string {
  return stripSpreadsheetCellWrapper(cell)
    .normalize("NFC")
    .replace(/[\s\p{Cc}]+/gu, " ");
}

/** Returns distinct, non-empty names. */
function toColumnNames(header: string[]): string[] {
  const usedNames = new Set<string>();
  return header.map((cell, index) => {
    const baseName = toColumnName(cell) || `column ${index + 1}`;
    let name = baseName;
    for (let suffix = 2; usedNames.has(name.toLowerCase()); suffix++) name = `${baseName} ${suffix}`;
    usedNames.add(name.toLowerCase());
    return name;
  });
}
