import { DECIMAL_TEXT } from "../../domains/cells.js";
import { formatDisplayDate, stripMinorCurrencyUnit } from "../../domains/display-names.js";
import type { Cell, CellFormat, Scene } from "../../domains/scene.js";
import { formatPhrase } from "../messages/phrases.js";
import { formatCell } from "./display-text.js";
import { isNumericColumn, type TextColumn } from "./grid-layout.js";
import { formatJsonDocument } from "./json-text.js";

/** A key that is longer than this, and has a digit and no space, is replaced by a short label. */
const MAX_KEY_LENGTH = 8;
const OPAQUE_KEY = /^\S*\d\S*$/;
const TIMESTAMP = /^(?<date>\d{4}-\d\d-\d\d)(?:[ T](?<time>\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(?<zone>Z|[+-][\d:]+)?)?$/;
const UTC_OFFSET = /^(?:Z|\+00(?::?00)?)$/;
const PLAIN_FORMAT: CellFormat = { kind: "plain" };
const numberFormats = new Map<number, Intl.NumberFormat>();

/** Formats are created on first use, because the first takes a tenth of a short command's time. */
function getNumberFormat(minimumFractionDigits = 0): Intl.NumberFormat {
  return numberFormats.getOrInsertComputed(
    minimumFractionDigits,
    () => new Intl.NumberFormat("en-US", { minimumFractionDigits, maximumFractionDigits: 100 }),
  );
}

/** Formats the cells of one card, so that a value reads the same in its tables and in its options. */
export class CellFormatter {
  readonly #keyLabels: Map<string, string>;

  constructor({ tables }: Pick<Scene, "tables">) {
    const longKeys = new Set<string>();
    const otherTexts = new Set<string>();
    for (const { columns, rows } of tables) {
      for (const [index, { format, matters }] of columns.entries()) {
        for (const text of rows.map((row) => String(row[index] ?? ""))) {
          if (isKeyFormat(format) && text.length > MAX_KEY_LENGTH && OPAQUE_KEY.test(text)) longKeys.add(text);
          else if (matters) otherTexts.add(text);
        }
      }
    }
    // Labels follow the keys' order, and a key that is displayed in full elsewhere keeps its text.
    const labeledKeys = [...longKeys.difference(otherTexts)].sort();
    this.#keyLabels = new Map(labeledKeys.map((key, index) => [key, `#${index + 1}`]));
  }

  /** Formats a column of an example's table. A year or zone that all of its dates share moves to `datePeriod`. */
  formatTableColumn(
    header: string,
    cells: Cell[],
    format: CellFormat = PLAIN_FORMAT,
  ): TextColumn & { datePeriod?: string } {
    const isCents = format.kind === "cents";
    const column = this.formatOutputColumn(header, cells, isCents ? { kind: "quantity" } : format);
    if (isCents) return column;
    const timestamps = cells.filter((cell) => cell !== null).map(parseTimestamp);
    if (!isDateFormat(format) || timestamps.length === 0 || timestamps.includes(undefined)) return column;
    const isUtc = format.kind === "timestamp" && timestamps.every((value) => UTC_OFFSET.test(value?.zone ?? ""));
    const years = new Set(timestamps.map((value) => value?.date.slice(0, 4)));
    const sharedParts = [...(years.size === 1 ? years : []), ...(isUtc ? ["UTC"] : [])].map((part) => ` ${part}`);
    return {
      ...column,
      datePeriod: sharedParts.join("").trim(),
      cells: column.cells.map((text) => sharedParts.reduce((rest, part) => rest.replace(part, ""), text)),
    };
  }

  /** Formats a column of an option. Each cell carries its own unit, because options share their headers. */
  formatOutputColumn(header: string, cells: Cell[], format: CellFormat = PLAIN_FORMAT): TextColumn {
    const isMoney = ["money", "cents", "converted-cents"].includes(format.kind);
    const values = format.kind === "converted-cents" ? cells.map(convertCentsToMajorUnit) : cells;
    // Beside 0.99, a 2 reads "2.00", so that the decimal points line up.
    const decimalCount = values.reduce<number>(
      (max, value) => Math.max(max, String(value).split(".")[1]?.length ?? 0),
      0,
    );
    const showsCents = isMoney ? decimalCount > 0 : decimalCount === 2;
    return {
      header: isMoney ? stripMinorCurrencyUnit(header) : header,
      cells: values.map((value) => this.#formatValue(value, format, showsCents)),
      numeric: format.kind !== "flag" && isNumericColumn(cells),
    };
  }

  #formatValue(cell: Cell, format: CellFormat, showsCents: boolean): string {
    const nullText = formatPhrase("table.null");
    if (cell === null) return nullText;
    const text = String(cell);
    const keyLabel = (typeof cell === "string" || isKeyFormat(format)) && this.#keyLabels.get(text);
    if (keyLabel) return keyLabel;
    const timestamp = isDateFormat(format) && parseTimestamp(cell);
    if (timestamp) return formatTimestamp(timestamp, format);
    const document = format.kind === "json" && formatJsonDocument(text);
    if (document) return formatCell(document);
    if (!DECIMAL_TEXT.test(text)) return text === nullText ? `"${text}"` : formatCell(cell);
    const number = text as Intl.StringNumericLiteral;
    switch (format.kind) {
      case "flag":
        return formatCell(text === "0" || text === "1" ? text === "1" : cell);
      case "quantity":
        return getNumberFormat(showsCents ? 2 : 0).format(number);
      case "cents":
        return formatPhrase(format.currency === "£" ? "table.pence" : "table.cents", {
          amount: getNumberFormat().format(number),
        });
      case "money":
      case "converted-cents":
        return getNumberFormat(showsCents ? 2 : 0)
          .format(number)
          .replace(/^-?/, (sign) => sign + (format.currency ?? ""));
      default:
        return text;
    }
  }
}

function isKeyFormat(format: CellFormat | undefined): boolean {
  return format?.kind === "key" || format?.kind === "join-key";
}

function isDateFormat({ kind }: CellFormat): boolean {
  return kind === "day" || kind === "timestamp" || kind === "computed-date";
}

/** Moves the decimal point in the text, which is exact. */
function convertCentsToMajorUnit(cell: Cell): Cell {
  const text = String(cell);
  if (!DECIMAL_TEXT.test(text)) return cell;
  return getNumberFormat()
    .format(`${text}e-2` as Intl.StringNumericLiteral)
    .replaceAll(",", "");
}

interface Timestamp {
  date: string;
  time?: string;
  zone?: string;
}

function parseTimestamp(cell: Cell): Timestamp | undefined {
  const timestamp = TIMESTAMP.exec(String(cell))?.groups as Timestamp | undefined;
  return timestamp && !Number.isNaN(Date.parse(timestamp.date.slice(0, 7))) ? timestamp : undefined;
}

/** Returns "1 Mar 2025", and after it any time that `kind` displays, such as "09:30 UTC". */
function formatTimestamp({ date, time, zone = "" }: Timestamp, { kind }: CellFormat): string {
  const day = formatDisplayDate(date);
  const shortTime = time?.replace(/(?<=:\d\d):00(?:\.0+)?$/, "");
  const isUtc = UTC_OFFSET.test(zone);
  const isPlainMidnight = shortTime === "00:00" && (isUtc || !zone);
  if (!shortTime || kind === "day" || (kind === "computed-date" && isPlainMidnight)) return day;
  return `${day} ${shortTime}${isUtc ? " UTC" : zone}`;
}
