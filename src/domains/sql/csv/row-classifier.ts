import {
  CURRENCY_PATTERN,
  isDataValueCell,
  MISSING_VALUE_PATTERN,
  TOTAL_LABEL_PATTERN,
} from "../../../csv/cell-patterns.js";
import { type CsvRow, countFilledCells, isAnnotationRow } from "../../../csv/rows.js";
import type { CsvColumnTypeDetector } from "./column-type-detector.js";

/** A "total" cannot be data. A "possible total" or "possible note" fits two readings, so the owner must choose. */
export type RowKind = "data" | "total" | "possible total" | "possible note";

interface SumSnapshot {
  rowCount: number;
  sums: ReturnType<CsvColumnTypeDetector["getSums"]>[];
}

/** The word in "East Total" or "Total for East". */
const TOTAL_AFFIX = /\s(sub[- ]?)?totals?:?$|^(sub[- ]?)?totals?(:| for| of)?\s/i;
/** Labels of a row that is data unless its numbers are the sums, or the means, of the others. */
const SUMMARY_LABEL = /^(?:all(?: \w+)?|overall|combined|alle|insgesamt|(?<mean>average|mean|avg)):?$/i;
const NOTE_START = /^(\*|©|(sources?|notes?|generated|exported|printed|page|end of)\b)/i;
const CURRENCY = new RegExp(`^(${CURRENCY_PATTERN})$`);
/** Smaller sums, such as the ranks 1, 2 and 3, match by chance. */
const MIN_CONCLUSIVE_SUM = 10;
/** How many earlier totals can be the start of the group that a total sums. */
const MAX_GROUP_STARTS = 100;

/** Distinguishes data rows from totals and notes. Pass it each row before `detectors` get that row's cells. */
export class CsvRowClassifier {
  /** The number of rows that `detectors` have been given. */
  #rowCount = 0;
  #previousCells: string[] = [];
  readonly #groupStarts: SumSnapshot[] = [{ rowCount: 0, sums: [] }];

  constructor(private readonly detectors: CsvColumnTypeDetector[]) {}

  /** Gives a data row's cells to the detectors. */
  addDataRow({ cells, line }: CsvRow): void {
    for (const [index, detector] of this.detectors.entries()) detector.addCell(cells[index] ?? "", line);
    this.#previousCells = cells;
    this.#rowCount++;
  }

  classify(row: CsvRow): RowKind {
    const { cells } = row;
    const width = this.detectors.length;
    // Google Analytics writes the label after the last column.
    if (cells.length > width && TOTAL_LABEL_PATTERN.test(cells[width] ?? "") && cells[0] === "") return "total";
    if (width > 1 && this.#isSummary(cells)) return "possible total";
    const label = cells.find((cell) => TOTAL_LABEL_PATTERN.test(cell) || TOTAL_AFFIX.test(cell));
    if (width === 1 || (label === undefined && cells[0] && cells[1])) return "data";
    const kind = this.#classifyTotal(cells, label);
    if (kind === "data") return this.#isPossibleNote(row) ? "possible note" : kind;
    if (this.#groupStarts.push(this.#takeSnapshot()) > MAX_GROUP_STARTS) this.#groupStarts.splice(1, 1);
    return kind;
  }

  #isSummary(cells: string[]): boolean {
    const groups = SUMMARY_LABEL.exec(cells[0] ?? "")?.groups;
    if (!groups) return false;
    const now = this.#takeSnapshot();
    const divisor = groups.mean ? now.rowCount : 1;
    const sums = now.sums.map((byFormat) => new Map(byFormat.entries().map(([parse, sum]) => [parse, sum / divisor])));
    const { isConclusive, mismatchCount } = compareRowWithColumnSums(
      cells,
      { rowCount: 0, sums: [] },
      { ...now, sums },
    );
    return isConclusive && mismatchCount === 0;
  }

  #classifyTotal(cells: string[], label: string | undefined): RowKind {
    const hasOtherWords = cells.some(
      (cell) =>
        cell && cell !== label && !isDataValueCell(cell) && !MISSING_VALUE_PATTERN.test(cell) && !CURRENCY.test(cell),
    );
    if (label === undefined && (hasOtherWords || cells[0])) return "data";
    const now = this.#takeSnapshot();
    const comparisons = this.#groupStarts.map((start) => compareRowWithColumnSums(cells, start, now));
    const isSum = comparisons.some(({ isConclusive, mismatchCount }) => isConclusive && mismatchCount === 0);
    if (label === undefined) return isSum ? "possible total" : "data";
    const namesGroup = TOTAL_LABEL_PATTERN.test(label) || this.#previousCells.includes(label.replace(TOTAL_AFFIX, ""));
    // Once a file has subtotals, a group may consist of one row.
    const isSumOfSmallGroup = this.#groupStarts.length > 1 && namesGroup && comparisons.at(-1)?.mismatchCount === 0;
    if (!hasOtherWords && (isSum || isSumOfSmallGroup)) return "total";
    const isPartlySum = comparisons.some(({ isConclusive }) => isConclusive);
    return isPartlySum || (namesGroup && !hasOtherWords) ? "possible total" : "data";
  }

  /** Whether `row` may be a heading, a footnote, or the continuation of the previous row's text. */
  #isPossibleNote(row: CsvRow): boolean {
    const { cells } = row;
    const hasValues = cells.some(isDataValueCell);
    if (cells[0] === "") {
      const lacksFields =
        cells.length < this.detectors.length || (!hasValues && this.#previousCells.some(isDataValueCell));
      return lacksFields && Boolean(this.#previousCells[0]);
    }
    const looksLikeNote = cells.length === 1 || isAnnotationRow(row) || NOTE_START.test(cells[0] ?? "");
    return !hasValues && countFilledCells(row) === 1 && looksLikeNote;
  }

  #takeSnapshot(): SumSnapshot {
    return { rowCount: this.#rowCount, sums: this.detectors.map((detector) => detector.getSums()) };
  }
}

/** Compares each number in `cells` with the sum of its column between `start` and `end`. */
function compareRowWithColumnSums(
  cells: string[],
  start: SumSnapshot,
  end: SumSnapshot,
): { isConclusive: boolean; mismatchCount: number } {
  const rowCount = end.rowCount - start.rowCount;
  let isConclusive = false;
  let mismatchCount = Number(rowCount === 0);
  for (const [index, sums] of end.sums.entries()) {
    const pairs = [...sums].flatMap(([parse, sum]) => {
      const value = parse(cells[index] ?? "");
      return typeof value === "number" ? { value, sum: sum - (start.sums[index]?.get(parse) ?? 0) } : [];
    });
    // Spreadsheets display rounded values but sum the exact ones.
    const match = pairs.find(({ value, sum }) => Math.abs(value - sum) <= 0.01 * Math.sqrt(rowCount));
    if (match) isConclusive ||= rowCount > 1 && Math.abs(match.value) >= MIN_CONCLUSIVE_SUM;
    else if (pairs.length > 0) mismatchCount++;
  }
  return { isConclusive, mismatchCount };
}
