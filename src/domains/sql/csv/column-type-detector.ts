import { maxBy } from "../../../collections.js";
import { MISSING_VALUE_PATTERN } from "../../../csv/cell-patterns.js";
import { UserError } from "../../../errors.js";
import {
  BIRTH_NAME_PATTERN,
  isDateName,
  isKeyColumnName,
  isNumericCodeColumnName,
  toNamePhrase,
} from "../profiling/name-heuristics.js";
import {
  findCurrencyOrPercentSign,
  hasShortYear,
  parseBooleanCell,
  parseDateCell,
  parseNumberCell,
  parseSerialDateCell,
} from "./cell-parsers.js";
import type { CsvColumnFormat, CsvColumnSchema } from "./csv-settings.js";

interface CellFormat {
  format?: CsvColumnFormat;
  kind: keyof typeof TYPES_BY_KIND;
  parse(text: string): string | number | undefined;
}

interface FormatCandidate extends CellFormat {
  failureCount: number;
  firstFailureLine?: number;
  /** The first line on which a number has a fraction, or a date has a time. */
  firstWideLine?: number;
  sum: number;
}

export interface CsvColumn {
  schema: CsvColumnSchema;
  parse(text: string): string | number | null;
  warning?: string;
}

/** The narrow and the wide type of each kind. */
const TYPES_BY_KIND = {
  numbers: ["INTEGER", "REAL"],
  dates: ["DATE", "DATETIME"],
  flags: ["BOOLEAN", "BOOLEAN"],
} as const;
const CELL_FORMATS: CellFormat[] = [
  { format: "decimal-point", kind: "numbers", parse: (text) => parseNumberCell(text, ".") },
  { format: "decimal-comma", kind: "numbers", parse: (text) => parseNumberCell(text, ",") },
  { format: "day-first", kind: "dates", parse: (text) => parseDateCell(text, "day") },
  { format: "month-first", kind: "dates", parse: (text) => parseDateCell(text, "month") },
  { format: "date-serial", kind: "dates", parse: parseSerialDateCell },
  { kind: "flags", parse: parseBooleanCell },
];
/** Cells that lose information as numbers: a leading zero, a phone number, 16 or more digits, or a code like CAD101. */
const CODE = /^(0\d+([.,]\d+)?|\+\d{7,}|\d{16,}|[A-Z]{3}\d+)$/;
/** A number with a footnote mark, a qualifier, a sign or a unit, such as "950*", "<5", "12 [1]", "4.00 DR" or "10 kg". */
const MARKED_NUMBER =
  /^([<>≤≥~≈*]=? ?[-$€£]*[\d.,]+%?|[-$€£]*[\d.,]+%? ?([*†‡¹²³+]+|[[(][a-z\d.]{1,4}[\])]|[CD][Rr]|[kKM]|bn|[km]?g|lbs?|[kcm]m|ml|ms|min|[kKMG]B|kWh))$/;
/** How database exports write NULL. Other marks, such as "NA" or "None", can be words. */
const NULL_MARKER = /^(NULL|null|\\N)$/;
/** Programs write an exponent with a sign or a fraction, so "1E5" may be a code. */
const BARE_EXPONENT = /^\d+e\d+$/i;
const SECTION_NUMBER = /^\d{1,3}\.[1-9]0?$/;
const SECTION_NAME = /version|release|section|chapter|clause/i;
/** Formats that fail on 90% of the cells are discarded after every this many cells. */
const PRUNE_INTERVAL = 1_000;
/** A two-digit year that parses to more than this many years in the future could also be in the previous century. */
const MAX_YEARS_AHEAD = 15;

/**
 * Infers the type of a CSV column from all of its cells, and refuses a column that fits two readings. Its errors and
 * warnings never quote a cell.
 */
export class CsvColumnTypeDetector {
  #candidates: FormatCandidate[];
  #cellCount = 0;
  #markedNumberCount = 0;
  #couldBeSerialDates: boolean;
  /** The first line with each finding. */
  readonly #lines: Partial<Record<"cell" | "missing" | "twoValues" | "code" | "century", number>> = {};
  readonly #linesByUnit = new Map<string, number>();
  readonly #sectionNumbers = new Set<string>();
  readonly #isBirthDate: boolean;
  readonly #currentYear = new Date().getFullYear();

  /** `configuredFormat` is the owner's setting. With `stored`, the column must still be of that type and unit. */
  constructor(
    private readonly table: string,
    private readonly name: string,
    private readonly configuredFormat?: CsvColumnFormat,
    private readonly stored?: CsvColumnSchema,
  ) {
    const fixedFormat = configuredFormat ?? stored?.format;
    this.#candidates = CELL_FORMATS.filter(({ format, kind }) => {
      if (fixedFormat) return format === fixedFormat;
      const fitsColumn = stored
        ? TYPES_BY_KIND[kind].some((type) => type === stored.type)
        : !isNumericCodeColumnName(name);
      return fitsColumn && format !== "date-serial";
    }).map((format) => ({ ...format, failureCount: 0, sum: 0 }));
    this.#isBirthDate = BIRTH_NAME_PATTERN.test(toNamePhrase(name));
    this.#couldBeSerialDates = !stored && (isDateName(name) || /(ed|due|day|start|end)$/i.test(name));
  }

  addCell(text: string, line: number): void {
    if (text === "" || this.#candidates.length === 0) return;
    if (MISSING_VALUE_PATTERN.test(text)) {
      this.#lines.missing ??= line;
      return;
    }
    this.#cellCount++;
    this.#lines.cell ??= line;
    this.#couldBeSerialDates &&= /^4\d{4}([.,]|$)/.test(text);
    let previousValue: string | number | undefined;
    for (const candidate of this.#candidates) {
      const value = candidate.parse(text);
      if (value === undefined) {
        candidate.failureCount++;
        candidate.firstFailureLine ??= line;
        continue;
      }
      if (typeof value === "number") candidate.sum += value;
      if (typeof value === "number" ? !Number.isSafeInteger(value) : value.length > 10)
        candidate.firstWideLine ??= line;
      if ((previousValue ?? value) !== value) this.#lines.twoValues ??= line;
      if (!this.#isBirthDate && this.#isShortYearInFuture(text, value, MAX_YEARS_AHEAD)) this.#lines.century ??= line;
      previousValue = value;
    }
    if (previousValue === undefined && MARKED_NUMBER.test(text)) this.#markedNumberCount++;
    if (typeof previousValue === "number") this.#addNumber(text, previousValue, line);
    if (this.configuredFormat || this.stored) return;
    if (this.#cellCount % PRUNE_INTERVAL === 0)
      this.#candidates = this.#candidates.filter((candidate) => this.#countFits(candidate) > 0.1 * this.#cellCount);
  }

  #addNumber(text: string, value: number, line: number): void {
    // Zero is the same in every unit.
    if (value !== 0) this.#linesByUnit.getOrInsert(findCurrencyOrPercentSign(text) ?? "", line);
    if (this.configuredFormat) return;
    const isCode = CODE.test(text);
    if (isCode || BARE_EXPONENT.test(text) || this.#isSectionNumber(text)) this.#lines.code ??= line;
    if (isCode && !this.stored) this.#candidates = [];
  }

  /** The sum of the cells so far, in each number format that the column may still have. */
  getSums(): Map<CellFormat["parse"], number> {
    return new Map(this.#candidates.filter(({ kind }) => kind === "numbers").map(({ parse, sum }) => [parse, sum]));
  }

  /** The only format that parses every cell, if there is exactly one. It is evidence for the file's other columns. */
  get unambiguousFormat(): CsvColumnFormat | undefined {
    const [only, other] = this.#candidates.filter(({ failureCount }) => failureCount === 0);
    return this.#cellCount > 0 && !other ? only?.format : undefined;
  }

  /** Returns the column's type and parser. `fileFormats`, those of the file's other columns, breaks a tie. */
  resolveColumn(fileName: string, fileFormats: Set<CsvColumnFormat | undefined>): CsvColumn {
    const { name, stored } = this;
    const best = maxBy(
      this.#candidates,
      ({ failureCount, format }) => Number(fileFormats.has(format)) / 2 - failureCount,
    );
    if (!best || (!stored && !this.configuredFormat && this.#isText(best)))
      return {
        schema: { name, type: "TEXT" },
        parse: (text) => (!this.configuredFormat && NULL_MARKER.test(text) ? null : text.normalize("NFC") || null),
      };

    const unit = this.#linesByUnit.keys().find(Boolean) ?? (this.#linesByUnit.size > 0 ? "" : undefined);
    const { line, cause, formats } = this.#findConflicts(best, fileFormats).find((conflict) => conflict.line) ?? {};
    if (line) {
      const options = formats?.map((format) => `--read-as "${this.table}.${name}=${format}"`).join(" or ");
      const advice = stored
        ? `It was ${stored.type} when the source was last read. Correct the file, or refresh the source.`
        : `Correct the file, or add ${options}.`;
      throw new UserError(`${fileName}, line ${line}: the column "${name}" ${cause}. ${advice}`);
    }
    const format = this.#lines.twoValues ? best.format : this.unambiguousFormat;
    return {
      schema: stored ?? { name, type: TYPES_BY_KIND[best.kind][best.firstWideLine ? 1 : 0], format, unit },
      parse: (text) => {
        const value = best.parse(text) ?? null;
        return this.#isBirthDate && this.#isShortYearInFuture(text, value, 0) ? `19${String(value).slice(2)}` : value;
      },
      warning: this.#lines.missing
        ? `In ${this.table}.${name}, marks such as "n/a" are read as blank (line ${this.#lines.missing}).`
        : undefined,
    };
  }

  /** Lists each way in which the column could fit a second reading. `line` is set for those that apply. */
  #findConflicts(
    best: FormatCandidate,
    fileFormats: Set<CsvColumnFormat | undefined>,
  ): { line?: number | false; cause: string; formats: (CsvColumnFormat | undefined)[] }[] {
    const { kind, format } = best;
    const rival = this.#candidates.find((candidate) => candidate !== best && candidate.failureCount === 0);
    const isTied = rival !== undefined && fileFormats.has(rival.format) === fileFormats.has(format);
    const storedUnit = this.stored?.unit;
    const lineByUnit = new Map([...(storedUnit === undefined ? [] : [[storedUnit, 0] as const]), ...this.#linesByUnit]);
    // Accounting formats put the currency on only some rows, but 0.2 beside 15% could be 0.2% or 20%.
    const unitLines = [...lineByUnit].filter(([unit]) => unit !== "" || lineByUnit.has("%"));
    const [narrowType, wideType] = TYPES_BY_KIND[kind];
    return [
      { line: best.firstFailureLine, cause: `holds ${kind}, but this cell is not one`, formats: ["text"] },
      { line: unitLines[1]?.[1], cause: "mixes units", formats: ["text"] },
      { line: this.#lines.code, cause: "may hold codes or numbers", formats: ["text", format] },
      { line: isTied && this.#lines.twoValues, cause: "can be read in two ways", formats: [format, rival?.format] },
      {
        line: this.#couldBeSerialDates && !this.configuredFormat && this.#lines.cell,
        cause: "may hold numbers or a spreadsheet's dates",
        formats: [format, "date-serial"],
      },
      {
        line: this.#lines.century,
        cause: "has a year that could be in either century, and needs four digits",
        formats: ["text"],
      },
      { line: this.stored?.type === narrowType && best.firstWideLine, cause: `is now ${wideType}`, formats: [] },
    ];
  }

  /** A column in which at least half of the cells fit `best` is not text, unless it is an identifier or a flag. */
  #isText(best: FormatCandidate): boolean {
    const isFreeForm = isKeyColumnName(this.name) || best.kind === "flags";
    // A single failure in the first cell indicates a row of units.
    const hasUnitRow = best.failureCount === 1 && best.firstFailureLine === this.#lines.cell;
    if (this.#cellCount === 0 || (isFreeForm && best.failureCount > 0 && !hasUnitRow)) return true;
    return this.#countFits(best) < this.#cellCount / 2;
  }

  #countFits({ kind, failureCount }: FormatCandidate): number {
    return this.#cellCount - failureCount + (kind === "numbers" ? this.#markedNumberCount : 0);
  }

  /** Whether `text` looks like section 1.10: it has a trailing zero, beside 1.1, after 1.9 or in a column named for sections. */
  #isSectionNumber(text: string): boolean {
    if (!SECTION_NUMBER.test(text)) return false;
    this.#sectionNumbers.add(text);
    if (!text.endsWith("0")) return this.#sectionNumbers.has(`${text}0`);
    const followsNinth = text.endsWith(".10") && this.#sectionNumbers.has(text.replace(".10", ".9"));
    return followsNinth || this.#sectionNumbers.has(text.slice(0, -1)) || SECTION_NAME.test(this.name);
  }

  /** Whether `text` has a two-digit year that was parsed as more than `years` years in the future. */
  #isShortYearInFuture(text: string, value: string | number | null, years: number): boolean {
    if (typeof value !== "string" || this.configuredFormat === "date-serial") return false;
    return text !== value && Number.parseInt(value, 10) > this.#currentYear + years && hasShortYear(text);
  }
}
