import { DECIMAL_TEXT } from "../../domains/cells.js";
import { formatDisplayDate, stripMinorCurrencyUnit } from "../../domains/display-names.js";
import type { Cell } from "../../domains/scene.js";
import type { QueryResult, ResultFormat } from "../../domains/source-data.js";
import { CellFormatter } from "../scene/cell-formatter.js";
import { humanizeColumnNames } from "../scene/display-text.js";

const MEASURE_KINDS: ResultFormat["kind"][] = ["quantity", "money", "percent", "fraction"];
const YEAR_MONTH = /^\d{4}-(?:0[1-9]|1[0-2])$/;
const EXACT_FORMAT = new Intl.NumberFormat("en-US", { maximumFractionDigits: 100, useGrouping: false });

/** One column of a result, in the unit in which it is displayed: dollars for cents, and 12.5 for 12.5%. */
export interface DisplayColumn {
  header: string;
  kind: ResultFormat["kind"];
  /** Whether it holds amounts, rather than labels. */
  isMeasure: boolean;
  unit: { prefix: string; suffix: string };
  cells: Cell[];
}

export function toDisplayColumns({ columns, rows }: QueryResult): DisplayColumn[] {
  const headers = humanizeColumnNames(columns.map(({ header }) => header));
  return columns.map(({ format }, index) => {
    const { kind } = format;
    const header = headers[index] ?? "";
    const exponent = kind === "fraction" ? 2 : kind === "money" && format.isInCents ? -2 : 0;
    return {
      header: kind === "money" ? stripMinorCurrencyUnit(header) : header,
      kind,
      isMeasure: MEASURE_KINDS.includes(kind),
      unit: {
        prefix: kind === "money" ? (format.currency ?? "") : "",
        suffix: kind === "percent" || kind === "fraction" ? "%" : "",
      },
      cells: rows.map((row) => shiftDecimalPoint(row[index] ?? null, exponent)),
    };
  });
}

/** Formats `cells`, which are some of those of `column`. Amounts get one number of decimals, so that they align. */
export function formatResultCells({ header, kind, isMeasure, unit }: DisplayColumn, cells: Cell[]): string[] {
  const cardKind = kind === "date" ? "computed-date" : kind === "flag" ? "flag" : "plain";
  const texts = new CellFormatter({ tables: [] }).formatOutputColumn(header, cells, { kind: cardKind }).cells;
  if (kind === "date") return texts.map((text) => (YEAR_MONTH.test(text) ? formatDisplayDate(text) : text));
  if (!isMeasure) return texts;
  const decimalCount = cells.every((cell) => Number.isInteger(Number(cell))) ? 0 : unit.suffix ? 1 : 2;
  const fixed = new Intl.NumberFormat("en-US", {
    minimumFractionDigits: decimalCount,
    maximumFractionDigits: decimalCount,
  });
  const small = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2 });
  return texts.map((text, index) => {
    const cell = cells[index] ?? null;
    if (cell === null) return text;
    // A small amount must not be displayed as zero.
    const format = Number(cell) !== 0 && Math.abs(Number(cell)) < 10 ** -decimalCount ? small : fixed;
    return format.format(cell as number).replace(/^-?/, (sign) => sign + unit.prefix) + unit.suffix;
  });
}

/** Multiplies `cell` by a power of ten in its decimal text, which is exact. */
function shiftDecimalPoint(cell: Cell, exponent: number): Cell {
  if (exponent === 0 || cell === null) return cell;
  if (!DECIMAL_TEXT.test(String(cell))) return Number(cell) * 10 ** exponent;
  const shifted = EXACT_FORMAT.format(`${cell}e${exponent}` as Intl.StringNumericLiteral);
  return typeof cell === "number" ? Number(shifted) : shifted;
}
