import { haveSameResult, type ReadingResult, type RealResult } from "../../application/real-data.js";
import { getAt, maxBy } from "../../collections.js";
import { isRefusedProgram } from "../../domains/domain.js";
import { MIN_GROUP_ROWS } from "../../domains/source-data.js";
import { createCodeBlock, createHeading, createOptionalNote, truncateText } from "../messages/card-builders.js";
import { formatList, formatPhrase } from "../messages/phrases.js";
import type { CardPart, Chart } from "../platform/card.js";
import { humanizeColumnNames } from "../scene/display-text.js";
import { layOutColumns } from "../scene/grid-layout.js";
import { buildResultChart } from "./result-chart.js";
import { type DisplayColumn, formatResultCells, toDisplayColumns } from "./result-columns.js";

/** The row limit of a query whose result is displayed. */
export const MAX_DISPLAY_QUERY_ROWS = 1_000;
/** A result of up to `wholeRows` is displayed whole. Of a longer one, only `firstRows` are. */
const TABLE_LIMITS = { wholeRows: 20, firstRows: 10, columns: 6, cellCharacters: 60 };
const MAX_HEADLINE_VALUES = 3;
const TIME_FORMAT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });

/** A result as it is displayed. */
export interface ResultView {
  /** One line, such as "$244" or "12 rows". Absent if there is no result. */
  summary?: string;
  /** The answer itself, if it is short enough to need no table. */
  headline?: string;
  chart?: Chart;
  table?: string;
  notes: string[];
  /** Whether rows, columns or parts of cells were left out for lack of space. */
  isPartial?: boolean;
}

/** A zero that may come from a misspelled filter is not shown without saying so. */
export function buildResultView(result: RealResult): ResultView {
  const view = layOutResult(result);
  const { unmatchedTexts } = result;
  return unmatchedTexts ? { ...view, headline: [view.headline ?? [], unmatchedTexts].flat().join("\n") } : view;
}

function formatHiddenNotes({ hidden }: RealResult): string[] {
  const entries = [
    [`result.hidden-${hidden?.cause ?? "level"}`, hidden?.headers],
    ["result.hidden-small", hidden?.smallGroupHeaders],
  ] as const;
  return entries.flatMap(([key, headers]) =>
    headers?.length
      ? formatPhrase(key, { columns: formatList(humanizeColumnNames(headers)), count: MIN_GROUP_ROWS })
      : [],
  );
}

function layOutResult(result: RealResult): ResultView {
  const { rows, cut } = result;
  const columns = toDisplayColumns(result);
  const rowCount = formatRowCount(result);
  const hiddenNotes = formatHiddenNotes(result);
  if (rows.length === 0) return { summary: rowCount, headline: rowCount, notes: [] };
  if (columns.length === 0) return { summary: rowCount, headline: rowCount, notes: hiddenNotes };

  const shownRowCount = rows.length > TABLE_LIMITS.wholeRows ? TABLE_LIMITS.firstRows : rows.length;
  const wholeTexts = columns
    .slice(0, TABLE_LIMITS.columns)
    .map((column) => formatResultCells(column, column.cells.slice(0, shownRowCount)));
  const isTooLong = (text: string): boolean => text.length > TABLE_LIMITS.cellCharacters;
  const shown = wholeTexts.map((texts, index) => ({
    header: getAt(columns, index).header,
    numeric: getAt(columns, index).isMeasure,
    cells: texts.map((text) => (isTooLong(text) ? truncateText(text, TABLE_LIMITS.cellCharacters) : text)),
  }));
  const omitsRows = cut || shownRowCount < rows.length;
  const notes = [
    ...(omitsRows ? [formatPhrase("result.firstRows", { count: shownRowCount, total: rowCount })] : []),
    ...(shown.length < columns.length
      ? [formatPhrase("result.firstColumns", { count: shown.length, total: columns.length })]
      : []),
    ...hiddenNotes,
  ];
  const isPartial = omitsRows || shown.length < columns.length || wholeTexts.flat().some(isTooLong);
  if (rows.length > 1 || cut || columns.length > MAX_HEADLINE_VALUES)
    return {
      summary: rowCount,
      chart: buildResultChart(columns, cut),
      table: layOutColumns(shown, {}),
      notes,
      isPartial,
    };
  return {
    summary: shown.map(({ cells }) => cells[0]).join(", "),
    headline: shown
      .map(({ header, cells }) => formatPhrase("result.value", { header, value: getAt(cells, 0) }))
      .join("\n"),
    notes,
    isPartial,
  };
}

/** Returns what the leading `readings` of an open request give: their range if each is one amount, or else the first. */
export function buildProvisionalView(readings: ReadingResult[]): ResultView {
  const results = readings.flatMap(({ result }) => (isRefusedProgram(result) ? [] : result));
  const [best] = results;
  if (!best || best !== readings[0]?.result) return { notes: [] };
  const { chart, isPartial, ...view } = buildResultView(best);
  if (readings.length === 1) return view;
  if (haveSameResult(readings)) return { ...view, notes: [...view.notes, formatPhrase("result.readingsAgree")] };
  const range = results.length === readings.length && formatRange(results);
  if (!range) return { ...view, notes: [...view.notes, formatPhrase("result.readingsDiffer")] };
  return { summary: range, headline: range, notes: [formatPhrase("result.range", { count: results.length })] };
}

/** Adds the time of the query, `queriedAt`, because a posted result does not change when the data does. */
export function addQueryTime(view: ResultView, queriedAt: number): ResultView {
  return { ...view, notes: [...view.notes, formatPhrase("result.asOf", { time: TIME_FORMAT.format(queriedAt) })] };
}

export function createResultViewParts({ headline, chart, table, notes }: ResultView, ...lead: CardPart[]): CardPart[] {
  return [
    ...(headline ? [createHeading(headline)] : []),
    ...lead,
    ...(chart ? [{ kind: "chart", chart } as const] : []),
    ...(table ? [createCodeBlock(table)] : []),
    ...createOptionalNote(notes),
  ];
}

export function createResultParts(result: RealResult): CardPart[] {
  return createResultViewParts(buildResultView(result));
}

function formatRowCount({ rows, cut }: RealResult): string {
  if (rows.length === 0 && !cut) return formatPhrase("table.noResults");
  return formatPhrase(cut ? "result.moreRows" : "result.rows", {
    count: rows.length,
    number: rows.length.toLocaleString("en-US"),
  });
}

/** Undefined unless every result is one amount, in one unit, and two differ as displayed. */
function formatRange(results: RealResult[]): string | undefined {
  const amounts = results.map(toDisplayColumns).map((columns) => (columns.length === 1 ? columns[0] : undefined));
  const isComparable = (column: DisplayColumn | undefined): column is DisplayColumn =>
    !!column?.isMeasure && column.cells.length === 1 && column.unit.suffix === amounts[0]?.unit.suffix;
  if (!amounts.every(isComparable)) return undefined;
  const cells = amounts.flatMap(({ cells }) => cells).filter((cell) => cell !== null);
  const bounds = [-1, 1].map((sign) => maxBy(cells, (cell) => sign * Number(cell)) ?? null);
  const [low = "", high = ""] = formatResultCells(getAt(amounts, 0), bounds);
  return low === high ? undefined : formatPhrase("result.between", { low, high });
}
