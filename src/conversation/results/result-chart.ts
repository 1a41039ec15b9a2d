import { getAt, unique } from "../../collections.js";
import type { Cell } from "../../domains/scene.js";
import { truncateText } from "../messages/card-builders.js";
import { formatList, formatPhrase } from "../messages/phrases.js";
import { CHART_LIMITS, type Chart } from "../platform/card.js";
import { type DisplayColumn, formatResultCells } from "./result-columns.js";

const MIN_POINTS = 3;
const MAX_SERIES = 6;

/** The points of a chart, before any are left out. Each series has one value for each of `keys`. */
interface ChartData {
  axis: DisplayColumn;
  keys: Cell[];
  series: Chart["series"];
}

/** Returns a line chart for amounts over time, and a bar chart for amounts by label. `cut` means that rows are missing. */
export function buildResultChart(columns: DisplayColumn[], cut: boolean): Chart | undefined {
  const measures = columns
    .filter(({ isMeasure }) => isMeasure)
    .toSorted((a, b) => Number(isRank(a)) - Number(isRank(b)));
  const labels = columns.filter(({ isMeasure }) => !isMeasure);
  const isTimeSeries = labels.some(({ kind }) => kind === "date");
  const rankingMeasure = isTimeSeries ? undefined : measures.find(({ cells }) => getSortOrder(cells.map(Number)));
  const measure = rankingMeasure ?? measures[0];
  const data = measure && (pivotByPeriod(labels, measure) ?? selectPoints(labels, measure));
  if (!measure || !data || data.keys.length < MIN_POINTS) return undefined;

  const { axis, keys, series } = data;
  const timeOrder = axis.kind === "date" ? getSortOrder(keys) : undefined;
  const isPartial = keys.length > CHART_LIMITS.points;
  if (isPartial && !rankingMeasure && (!timeOrder || (cut && timeOrder === "ascending"))) return undefined;
  const ordered = timeOrder === "descending" ? [...keys.keys()].reverse() : [...keys.keys()];
  const indexes = timeOrder ? ordered.slice(-CHART_LIMITS.points) : ordered.slice(0, CHART_LIMITS.points);
  const title = formatPhrase(isPartial ? (timeOrder ? "result.chartLatest" : "result.chartFirst") : "result.chart", {
    measure: measure.header,
    labels: formatList(unique([axis, ...(series.length > 1 ? labels : [])]).map(({ header }) => header)),
    count: indexes.length,
  });
  const names = toDistinctLabels(series.map(({ name }) => name));
  return {
    kind: timeOrder ? "line" : "bar",
    title: truncateText(title, CHART_LIMITS.titleCharacters),
    unit: measure.unit,
    labels: toDistinctLabels(
      formatResultCells(
        axis,
        indexes.map((index) => keys[index] ?? null),
      ),
    ),
    series: series.map(({ values }, seriesIndex) => ({
      name: getAt(names, seriesIndex),
      values: indexes.map((index) => getAt(values, index)),
    })),
  };
}

/** Plots `measure` against a column that has a different value in each row. Rows without an amount are left out. */
function selectPoints(labels: DisplayColumn[], measure: DisplayColumn): ChartData | undefined {
  const distinct = labels.filter(({ cells }) => new Set(cells).size === cells.length);
  // A name is a better label than an id.
  const axis = distinct.find(({ cells }) => typeof cells[0] === "string") ?? distinct[0];
  const hasAmount = (_: unknown, row: number): boolean => measure.cells[row] !== null;
  if (!axis) return undefined;
  const values = measure.cells.filter(hasAmount).map(Number);
  return { axis, keys: axis.cells.filter(hasAmount), series: [{ name: measure.header, values }] };
}

/** Makes one series for each value of the label beside a period, if every one has an amount in every period. */
function pivotByPeriod(labels: DisplayColumn[], measure: DisplayColumn): ChartData | undefined {
  const [axis, group] = labels[0]?.kind === "date" ? labels : labels.toReversed();
  if (labels.length !== 2 || axis?.kind !== "date" || !group) return undefined;
  const [keys, names] = [unique(axis.cells), unique(group.cells)];
  const amounts = new Map(
    measure.cells.map((cell, row) => [JSON.stringify([axis.cells[row], group.cells[row]]), cell]),
  );
  const isComplete = amounts.size === measure.cells.length && amounts.size === keys.length * names.length;
  if (!isComplete || names.length > MAX_SERIES || measure.cells.includes(null)) return undefined;
  const series = formatResultCells(group, names).map((name, index) => ({
    name,
    values: keys.map((key) => Number(amounts.get(JSON.stringify([key, names[index]])))),
  }));
  return { axis, keys, series };
}

/** Whether `column` only numbers the rows, so that any other amount is a better one to plot. */
function isRank({ cells }: DisplayColumn): boolean {
  return cells.every(
    (cell, row) => cell === row + 1 || (row > 0 && [0, 1].includes(Number(cell) - Number(cells[row - 1]))),
  );
}

function getSortOrder(cells: Cell[]): "ascending" | "descending" | undefined {
  const isSorted = (items: Cell[]): boolean =>
    items.every((cell, index) => cell !== null && (index === 0 || (items[index - 1] ?? cell) <= cell));
  return isSorted(cells) ? "ascending" : isSorted(cells.toReversed()) ? "descending" : undefined;
}

/** Shortens `texts` to the limit for labels, and numbers them if that makes any two equal. */
function toDistinctLabels(texts: string[]): string[] {
  const labels = texts.map((text) => truncateText(text, CHART_LIMITS.labelCharacters));
  if (new Set(labels).size === labels.length) return labels;
  return texts.map((text, index) => truncateText(`${index + 1}. ${text}`, CHART_LIMITS.labelCharacters));
}
