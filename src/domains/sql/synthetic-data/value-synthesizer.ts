import { unique } from "../../../collections.js";
import { parseNumericCell } from "../../cells.js";
import type { Cell } from "../../scene.js";
import type { ColumnSchema } from "../catalog/catalog.js";
import type { ColumnProfile } from "../catalog/definition.js";
import type { SqlTypes } from "../dialect.js";
import { type CheckBounds, satisfiesCheckBounds } from "../profiling/check-bounds.js";
import { DATE_FORMATS_BY_TYPE } from "../profiling/column-profile.js";
import { getEntityName, isDateName, toNamePhrase } from "../profiling/name-heuristics.js";
import { ISO_DATE_FORMAT } from "../types/date-formats.js";
import { synthesizeDates } from "./date-synthesis.js";
import { synthesizeNumbers } from "./number-synthesis.js";
import { TextSynthesizer } from "./text-synthesizer.js";

type ProfiledColumn = ColumnSchema & ColumnProfile;

export const VALUE_POOL_SIZE = { values: 16, keys: 30 } as const;

/** Arrays have one to four elements, so that their length can affect results. */
function synthesizeJson(n: number, isArray: boolean): string {
  const letters = Array.from({ length: 1 + ((n - 1) % 4) }, (_, index) =>
    String.fromCharCode(97 + ((n + index - 1) % 26)),
  );
  return JSON.stringify(isArray ? letters : { n });
}

/** Synthesizes values from a column's name, profile and CHECK bounds. It never reads a stored value. */
export class ValueSynthesizer {
  readonly #textSynthesizer = new TextSynthesizer();

  constructor(private readonly types: SqlTypes) {}

  synthesize(table: string, column: ProfiledColumn, checkBounds: CheckBounds): Cell[] {
    if (column.array) return this.#synthesizeArrays(table, column);
    const bounds = applyPrecisionLimit(column, checkBounds);
    const values = unique(
      this.#generateValues(table, column, bounds).map((value) => toStoredType(applyLetterCase(value, bounds), column)),
    );
    const allowed = values.filter((value) => satisfiesCheckBounds(value, bounds));
    return allowed.length > 0 ? allowed : values;
  }

  #generateValues(table: string, column: ProfiledColumn, bounds: CheckBounds): Cell[] {
    const phrase = toNamePhrase(column.name);
    const count = column.holds === "key" ? VALUE_POOL_SIZE.keys : VALUE_POOL_SIZE.values;
    const sequence = Array.from({ length: count }, (_, index) => index + 1);
    if (column.choices) return column.choices;
    if (column.flags) return column.flags;
    if (column.dateFormat) return synthesizeDates(phrase, column.dateFormat, bounds);
    const listedValues =
      column.holds === "category" && column.storedAs === "text" && parseValueList(column.description);
    if (listedValues) return listedValues;
    // The stored dates have no format that is recognized.
    if (column.holds === "text" && !column.mask && isDateName(column.name))
      return synthesizeDates(phrase, ISO_DATE_FORMAT, bounds);
    if (column.documents || column.type === "json")
      return sequence.map((n) => synthesizeJson(n, column.documents === "arrays"));
    if (column.type === "uuid") return sequence.map((n) => `00000000-0000-4000-8000-${String(n).padStart(12, "0")}`);
    if (column.holds === "opaque" || column.type === "blob")
      return sequence.map((n) => this.types.synthesizeLiteral?.(column.declaredType, n) ?? `data${n}`);
    if (column.storedAs === "text" && column.holds !== "number" && column.magnitude === undefined) {
      const texts = this.#textSynthesizer.synthesize(column, phrase, getEntityName(table), bounds, count);
      return bounds.glob || bounds.like || bounds.regExp ? texts : texts.map(addLeadingZero);
    }
    if (column.holds === "key" && /\b(phone|telephone|mobile|fax)\b/.test(phrase)) {
      return sequence.map((n) => 5550100 + n);
    }
    if (column.holds === "key") return sequence.map((n) => n + Math.max(0, Math.ceil(bounds.min ?? 0) - 1));
    return synthesizeNumbers(phrase, column, bounds);
  }

  #synthesizeArrays(table: string, column: ProfiledColumn): string[] {
    const isNumeric = column.type === "integer" || column.type === "real";
    const element: ProfiledColumn = {
      ...column,
      array: false,
      holds: isNumeric ? "number" : column.type === "text" ? "text" : "opaque",
      least: 0,
      flags: column.type === "boolean" ? ["t", "f"] : undefined,
      dateFormat: DATE_FORMATS_BY_TYPE[column.type],
    };
    const items = this.synthesize(table, element, {}).map(String);
    const arrays = items.map((_, index) => items.slice(index >> 1, (index >> 1) + 1 + (index % 2)));
    return unique([...arrays, []].flatMap((elements) => this.types.formatArray?.(elements) ?? []));
  }
}

/** Returns the values that a column's description lists, as in "One of: open, paid or void". */
function parseValueList(description = ""): string[] | undefined {
  const items = description.replace(/^.*(:|\bone of\b)|\.$/gi, "").split(/,\s*or |, ?| or |\|/);
  const values = items.map((item) => item.trim().replace(/^(['"`])(.*)\1$/, "$2"));
  return values.length >= 3 && values.every((value) => /^[\w-]+$/.test(value)) ? values : undefined;
}

/** Starts every third digit code with a zero, which a query loses if it treats the code as a number. */
function addLeadingZero(text: string, index: number): string {
  return index % 3 === 1 && /^\d{3,}$/.test(text) ? `0${text.slice(1)}` : text;
}

/** Adds the upper bound that a type such as NUMERIC(4, 2) implies. */
function applyPrecisionLimit({ storedAs, length }: ProfiledColumn, bounds: CheckBounds): CheckBounds {
  if (storedAs !== "number" || length === undefined) return bounds;
  const limit = 10 ** length;
  return {
    ...bounds,
    max: Math.min(bounds.max ?? limit, limit),
    excluded: [...(bounds.excluded ?? []), limit],
  };
}

function applyLetterCase(value: Cell, { letterCase }: CheckBounds): Cell {
  if (typeof value !== "string" || !letterCase) return value;
  return letterCase === "upper" ? value.toUpperCase() : value.toLowerCase();
}

/** Converts `value` to the column's storage type. */
export function toStoredType(value: Cell, { storedAs }: ColumnProfile): Cell {
  if (storedAs === "text") return String(value);
  return storedAs === "number" && value !== "" && Number.isFinite(Number(value))
    ? typeof value === "string"
      ? parseNumericCell(value)
      : Number(value)
    : value;
}
