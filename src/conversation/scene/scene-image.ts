import { createCanvas, type SKRSContext2D } from "@napi-rs/canvas";
import { getAt, sumBy } from "../../collections.js";
import type { Scene } from "../../domains/scene.js";
import { formatPhrase } from "../messages/phrases.js";
import { CellFormatter } from "./cell-formatter.js";
import { FONT_FAMILIES } from "./image-fonts.js";
import {
  addYearAndZoneToHeadings,
  buildCardTables,
  type CardColumn,
  type CardTable,
  findCardColumnsByName,
  findCardTableByName,
} from "./table-folding.js";

const FONT = { plain: `28px ${FONT_FAMILIES.plain}`, bold: `28px ${FONT_FAMILIES.bold}` };
const COLORS = { text: "#1d1c1d", header: "#eceff1", border: "#b8bec4", background: "#ffffff" };
const MARGIN = 28;
const PADDING = 16;
const LINE_HEIGHT = 36;
const TITLE_HEIGHT = 52;
const MAX_LINE_LENGTH = 28;
const GOLDEN_ANGLE = 137.508;

interface ImageCell {
  lines: string[];
  fill?: string;
}

interface ImageTableLayout {
  title: string;
  /** The first row is the header. */
  rows: ImageCell[][];
  widths: number[];
}

/** Renders the example's tables as a PNG. A foreign key and the key that it references have the same color. */
export function renderSceneImage(scene: Scene): Promise<Buffer> {
  const measuringContext = createCanvas(1, 1).getContext("2d");
  const tables = buildCardTables(scene, new CellFormatter(scene)).map(addYearAndZoneToHeadings);
  const fills = assignKeyColors(tables);
  const layouts = tables.map((table) => layOutImageTable(measuringContext, table, fills));
  const widths = layouts.map(({ title, widths }) =>
    Math.max(measureMaxWidth(measuringContext, [title], FONT.bold), sumBy(widths, Number)),
  );
  const height = MARGIN + sumBy(layouts, ({ rows }) => TITLE_HEIGHT + sumBy(rows, getRowHeight) + MARGIN);
  const canvas = createCanvas(Math.max(...widths) + 2 * MARGIN, height);
  const context = canvas.getContext("2d");
  context.fillStyle = COLORS.background;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.textBaseline = "middle";
  context.strokeStyle = COLORS.border;
  context.lineWidth = 2;
  let top = MARGIN;
  for (const layout of layouts) top = drawTable(context, layout, top) + MARGIN;
  return canvas.encode("png");
}

/** Returns, for each key column, the color of each row that references another or is referenced. */
export function assignKeyColors(tables: CardTable[]): Map<CardColumn, string[]> {
  const fills = new Map<CardColumn, string[]>();
  let colorCount = 0;
  for (const table of tables) {
    for (const link of table.links) {
      const childColumns = findCardColumnsByName(table, link.columns);
      const parentColumns = findCardColumnsByName(findCardTableByName(tables, link.parent), link.parentColumns);
      for (const [childRow, parentRow] of link.parentRows.entries()) {
        if (parentRow < 0) continue;
        const cells = [
          ...parentColumns.map((column) => ({ colors: fills.getOrInsert(column, []), row: parentRow })),
          ...childColumns.map((column) => ({ colors: fills.getOrInsert(column, []), row: childRow })),
        ];
        const color =
          cells.map(({ colors, row }) => colors[row]).find(Boolean) ??
          `hsl(${Math.round(45 + GOLDEN_ANGLE * colorCount++) % 360}, 85%, 78%)`;
        for (const { colors, row } of cells) colors[row] ??= color;
      }
    }
  }
  return fills;
}

function layOutImageTable(
  measuringContext: SKRSContext2D,
  { heading, columns, rowCount }: CardTable,
  fills: Map<CardColumn, string[]>,
): ImageTableLayout {
  const header = columns.map((column) => ({ lines: splitIntoLines(column.header), fill: COLORS.header }));
  const body = Array.from({ length: rowCount }, (_, row) =>
    columns.map((column) => ({ lines: splitIntoLines(getAt(column.cells, row)), fill: fills.get(column)?.[row] })),
  );
  const rows: ImageCell[][] = [header, ...body];
  const widths = columns.map((_, column) => {
    const cellWidths = rows.map((row, index) =>
      measureMaxWidth(measuringContext, getAt(row, column).lines, index ? FONT.plain : FONT.bold),
    );
    return Math.max(...cellWidths) + 2 * PADDING;
  });
  return { title: rowCount > 0 ? heading : formatPhrase("table.empty", { table: heading }), rows, widths };
}

function splitIntoLines(text: string): string[] {
  const linePattern = new RegExp(`.{1,${MAX_LINE_LENGTH}}(?: |$)|.{${MAX_LINE_LENGTH}}`, "gu");
  return text.match(linePattern) ?? [""];
}

function measureMaxWidth(measuringContext: SKRSContext2D, lines: string[], font: string): number {
  measuringContext.font = font;
  return Math.ceil(Math.max(...lines.map((line) => measuringContext.measureText(line).width)));
}

function getRowHeight(row: ImageCell[]): number {
  return LINE_HEIGHT * Math.max(...row.map(({ lines }) => lines.length)) + PADDING;
}

/** Returns the y coordinate of the table's bottom edge. */
function drawTable(context: SKRSContext2D, { title, rows, widths }: ImageTableLayout, startY: number): number {
  context.font = FONT.bold;
  context.fillStyle = COLORS.text;
  context.fillText(title, MARGIN, startY + LINE_HEIGHT / 2);
  let top = startY + TITLE_HEIGHT;
  for (const row of rows) {
    let left = MARGIN;
    for (const [column, { lines, fill = COLORS.background }] of row.entries()) {
      const width = getAt(widths, column);
      context.fillStyle = fill;
      context.fillRect(left, top, width, getRowHeight(row));
      context.strokeRect(left, top, width, getRowHeight(row));
      context.fillStyle = COLORS.text;
      for (const [index, line] of lines.entries()) {
        context.fillText(line, left + PADDING, top + PADDING / 2 + LINE_HEIGHT * (index + 0.5));
      }
      left += width;
    }
    context.font = FONT.plain;
    top += getRowHeight(row);
  }
  return top;
}
