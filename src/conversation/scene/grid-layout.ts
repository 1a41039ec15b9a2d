import { getAt, maxBy, sumBy } from "../../collections.js";
import { isHighPrecisionNumberText } from "../../domains/cells.js";
import type { Cell, Grid } from "../../domains/scene.js";
import { formatPhrase } from "../messages/phrases.js";
import { formatCell, humanizeColumnNames } from "./display-text.js";
import { getTextWidth } from "./text-width.js";

/**
 * In characters. Slack and Discord do not document where fixed-width text wraps on a phone; bot authors report 28 to
 * 40.
 */
export const PHONE_WIDTH = 34;
export const DIFF_MARKER = "*";
const MAX_HEADER_LINES = 3;
const MAX_REPEATED_KEY_WIDTH = 8;
/** In order of preference. */
const SEPARATORS = [" | ", "|"];

export interface GridStyle {
  width?: number;
  /** For a card: a one-line header has no rule below it, and a wide table may be transposed. */
  compact?: boolean;
}

/** One column of a table, with its header and cells as they are displayed. */
export interface TextColumn {
  header: string;
  cells: string[];
  numeric: boolean;
  /** Selects the cells to prefix with `DIFF_MARKER`. */
  markedRows?: boolean[];
}

type MeasuredColumn = TextColumn & { cellWidth: number };
/** Returns undefined if `columns` do not fit. */
type TableLayoutFunction = (columns: MeasuredColumn[]) => string[] | undefined;

/** Formats the stored values of `grid` as fixed-width text. */
export function formatGrid(grid: Grid, style: GridStyle = {}): string {
  if (grid.rows.length === 0) return formatPhrase("table.noResults");
  const columns = humanizeColumnNames(grid.columns).map((header, column): TextColumn => {
    const cells = grid.rows.map((row) =>
      // A row of only NULLs would otherwise be an empty line.
      column === 0 && row.every((cell) => cell === null)
        ? formatPhrase("table.blank")
        : formatCell(row[column] ?? null),
    );
    return { header, cells, numeric: isNumericColumn(grid.rows.map((row) => row[column] ?? null)) };
  });
  return layOutColumns(columns, style);
}

export function isNumericColumn(cells: Cell[]): boolean {
  return cells.every((cell) => cell === null || typeof cell === "number" || isHighPrecisionNumberText(cell));
}

/**
 * Lays out a table that has rows. If it exceeds `width` even without padding, it is split by columns, transposed or
 * stacked, whichever takes the fewest lines.
 */
export function layOutColumns(textColumns: TextColumn[], { width = PHONE_WIDTH, compact }: GridStyle): string {
  const columns = textColumns.map(measureColumn);
  const layOutFittingTable: TableLayoutFunction = (tableColumns) => {
    const [padded, unpadded] = SEPARATORS.map((separator) => layOutTable(tableColumns, width, separator, compact));
    // A header on one line is easier to read than a wrapped one with padding.
    const avoidsWrapping = compact && unpadded && unpadded.length + 1 < (padded?.length ?? 0);
    return avoidsWrapping ? unpadded : (padded ?? unpadded);
  };
  const singleTable = layOutFittingTable(columns);
  if (singleTable) return singleTable.join("\n");
  const layouts = [
    layOutStackedRows(columns, width),
    compact ? layOutTransposedTable(columns, width) : undefined,
    layOutSplitTables(compact ? addRowNumberColumn(columns) : columns, layOutFittingTable),
  ].filter((lines) => lines !== undefined);
  return (maxBy(layouts, (lines) => -lines.length) ?? []).join("\n");
}

/** Lays out the cells of `columns` without headers. Returns undefined if they exceed `width`. */
export function layOutRows(columns: TextColumn[], width: number): string | undefined {
  const measured = columns.map(measureColumn);
  return alignWithinWidth(transposeColumnsToRows(measured), measured, width)?.join("\n");
}

function alignWithinWidth(
  rows: string[][],
  columns: Pick<TextColumn, "numeric">[],
  width: number,
): string[] | undefined {
  return SEPARATORS.map((separator) => alignRows(rows, columns, separator)).find(
    (lines) => getMaxLineWidth(lines) <= width,
  );
}

function measureColumn(column: TextColumn): MeasuredColumn {
  const margin = column.markedRows?.includes(true) ? " ".repeat(DIFF_MARKER.length + 1) : "";
  const cells = column.cells.map((cell, row) =>
    `${column.markedRows?.[row] ? `${DIFF_MARKER} ` : margin}${cell}`.trimEnd(),
  );
  return { ...column, cells, cellWidth: getMaxLineWidth(cells) };
}

function transposeColumnsToRows(columns: TextColumn[]): string[][] {
  return getAt(columns, 0).cells.map((_, row) => columns.map((column) => getAt(column.cells, row)));
}

function getMaxLineWidth(lines: string[]): number {
  return lines.reduce((maxWidth, line) => Math.max(maxWidth, getTextWidth(line)), 1);
}

/** Breaks only at spaces, so a long word may exceed `width`. */
export function wrapText(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const lastLine = lines.at(-1);
    if (lastLine !== undefined && getTextWidth(`${lastLine} ${word}`) <= width)
      lines[lines.length - 1] = `${lastLine} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** Wraps the widest headers until the columns fit in `availableWidth`. Returns undefined if they cannot. */
function wrapHeaders(columns: MeasuredColumn[], availableWidth: number): string[][] | undefined {
  if (sumBy(columns, (column) => column.cellWidth) > availableWidth) return undefined;
  for (
    let maxWidth = Math.min(availableWidth, getMaxLineWidth(columns.map((column) => column.header)));
    maxWidth > 0;
    maxWidth--
  ) {
    const headers = columns.map((column) => wrapText(column.header, Math.max(maxWidth, column.cellWidth)));
    if (headers.some((lines) => lines.length > MAX_HEADER_LINES)) return undefined;
    const requiredWidth = sumBy(columns, (column, index) =>
      Math.max(column.cellWidth, getMaxLineWidth(getAt(headers, index))),
    );
    if (requiredWidth <= availableWidth) return headers;
  }
  return undefined;
}

function alignRows(rows: string[][], columns: Pick<TextColumn, "numeric">[], separator: string): string[] {
  const widths = columns.map((_, column) => getMaxLineWidth(rows.map((row) => getAt(row, column))));
  const padCell = (cell: string, column: number): string => {
    const padding = " ".repeat(getAt(widths, column) - getTextWidth(cell));
    return getAt(columns, column).numeric && columns.length > 1 ? padding + cell : cell + padding;
  };
  return rows.map((row) => row.map(padCell).join(separator).trimEnd());
}

function layOutTable(
  columns: MeasuredColumn[],
  width: number,
  separator: string,
  compact = false,
): string[] | undefined {
  const headers = wrapHeaders(columns, width - separator.length * (columns.length - 1));
  if (!headers) return undefined;
  const headerHeight = Math.max(...headers.map((lines) => lines.length));
  const headerRows = Array.from({ length: headerHeight }, (_, line) =>
    headers.map((lines) => lines.at(line - headerHeight) ?? ""),
  );
  const lines = alignRows([...headerRows, ...transposeColumnsToRows(columns)], columns, separator);
  const dashes = columns.map(({ cells }, index) => "-".repeat(getMaxLineWidth([...getAt(headers, index), ...cells])));
  if (!compact || headerHeight > 1 || columns.length === 1)
    lines.splice(headerHeight, 0, dashes.join(separator.replace("|", "+").replaceAll(" ", "-")));
  return lines;
}

/** Gives each column a line, and each row a column. */
function layOutTransposedTable(columns: MeasuredColumn[], width: number): string[] | undefined {
  const rows = columns.map(({ header, cells }) => [`${header}:`, ...cells]);
  const alignment = getAt(rows, 0).map(() => ({ numeric: false }));
  return alignWithinWidth(rows, alignment, width);
}

/** Numbers the rows, unless the first column is short and identifies them. */
function addRowNumberColumn(columns: MeasuredColumn[]): MeasuredColumn[] {
  const { cells, cellWidth } = getAt(columns, 0);
  if (new Set(cells).size === cells.length && cellWidth <= MAX_REPEATED_KEY_WIDTH) return columns;
  return [measureColumn({ header: "#", cells: cells.map((_, row) => String(row + 1)), numeric: true }), ...columns];
}

/** Splits the columns into several tables that each repeat the first column, whose cells must be unique. */
function layOutSplitTables(columns: MeasuredColumn[], layOutPart: TableLayoutFunction): string[] | undefined {
  const [keyColumn, ...otherColumns] = columns;
  if (!keyColumn || otherColumns.length === 0 || new Set(keyColumn.cells).size < keyColumn.cells.length)
    return undefined;
  const tables: string[][] = [];
  let group: MeasuredColumn[] = [];
  for (const column of otherColumns) {
    const extendedTable = group.length > 0 && layOutPart([keyColumn, ...group, column]);
    const table = extendedTable || layOutPart([keyColumn, column]);
    if (!table) return undefined;
    if (extendedTable) tables.pop();
    tables.push(table);
    group = extendedTable ? [...group, column] : [column];
  }
  return tables.flatMap((table, index) => (index === 0 ? table : ["", formatPhrase("table.continued"), ...table]));
}

function layOutStackedRows(columns: MeasuredColumn[], width: number): string[] {
  return getAt(columns, 0).cells.flatMap((_, row) => [
    ...(row === 0 ? [] : [""]),
    ...columns.flatMap(({ header, cells }) => {
      const cell = getAt(cells, row).trim() || formatPhrase("table.blank");
      const line = `${header}: ${cell}`;
      return getTextWidth(line) <= width
        ? line
        : [`${header}:`, ...wrapText(cell, width - 2).map((part) => `  ${part}`)];
    }),
  ]);
}
