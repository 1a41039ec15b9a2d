import { getAt, maxBy, unique } from "../../collections.js";
import type { Grid, Option, Scene } from "../../domains/scene.js";
import { createCodeBlock, createOptionalNote, createTextPart } from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { CardPart } from "../platform/card.js";
import { CellFormatter } from "./cell-formatter.js";
import { formatColumnHeadings } from "./display-text.js";
import { DIFF_MARKER, layOutColumns, layOutRows, PHONE_WIDTH, type TextColumn } from "./grid-layout.js";
import { findDifferingCells } from "./output-diff.js";

interface FormattedOption {
  option: Option;
  rowCount: number;
  columns: TextColumn[];
  hasMarks: boolean;
}

const ORDER_PHRASE_KEYS = { this: "option.thisOrder", any: "option.anyOrder" };

/** Renders the options that have an output. Headers that they share are stated once. */
export function createOptionParts(
  options: Option[],
  scene: Pick<Scene, "tables"> = { tables: [] },
  width: number = PHONE_WIDTH,
): CardPart[] {
  const formatted = formatAnswerOptions(options, scene);
  const nonEmpty = formatted.filter(({ rowCount }) => rowCount > 0);
  const headers = findSharedHeaders(nonEmpty);
  const bodies = formatted.map((formattedOption) => formatOptionRows(formattedOption, width));
  const statesHeadersOnce = headers && !bodies.includes(undefined);
  const isSingleValue = nonEmpty.every(({ rowCount, columns }) => rowCount === 1 && columns.length === 1);
  return [
    ...createOptionalNote([
      statesHeadersOnce && headers.length > 1 && formatPhrase("option.columns", { headers: headers.join(", ") }),
    ]),
    ...formatted.map(({ option, rowCount, columns }, index) => {
      if (rowCount === 0 || isSingleValue)
        return createSingleValueOptionPart(option, rowCount > 0 ? columns[0] : undefined, !headers);
      // A label says what an option's only column is.
      const body = statesHeadersOnce || (option.description && columns.length === 1) ? bodies[index] : undefined;
      return body === undefined
        ? createCodeBlock(layOutColumns(columns, { width, compact: true }), formatOptionTitle(option))
        : createCodeBlock(body, hasOptionTitle(option) ? formatOptionTitle(option) : undefined);
    }),
    ...createOptionalNote([
      formatted.some(({ hasMarks }) => hasMarks) && formatPhrase("option.marks", { mark: DIFF_MARKER }),
    ]),
  ];
}

/** Renders an option that has one value, or none. A header explains text, but adds nothing to a lone number. */
function createSingleValueOptionPart(option: Option, column: TextColumn | undefined, headersDiffer: boolean): CardPart {
  const description = option.description ?? (headersDiffer && column && !column.numeric ? column.header : "");
  const values = {
    name: option.label ?? option.key,
    value: column?.cells[0] ?? formatPhrase("table.noResults"),
    description,
  };
  return createTextPart(formatPhrase(description ? "option.describedValue" : "option.value", values));
}

/** Lays out an option's rows without headers. An option without a title has its key beside its first row. */
function formatOptionRows({ option, columns, rowCount }: FormattedOption, width: number): string | undefined {
  if (rowCount === 0) return "";
  const prefix = hasOptionTitle(option) ? "" : formatPhrase("option.value", { name: option.key, value: "" });
  const rows = layOutRows(columns, width - prefix.length);
  return rows && prefix + rows.replaceAll("\n", `\n${" ".repeat(prefix.length)}`);
}

function hasOptionTitle({ description, order, label }: Option): boolean {
  return Boolean(description ?? order ?? label);
}

function formatAnswerOptions(options: Option[], scene: Pick<Scene, "tables">): FormattedOption[] {
  const formatted = formatOptionsWithFormatter(options, new CellFormatter(scene));
  const texts = formatted.map(({ option, columns }) =>
    JSON.stringify([option.order, columns.map(({ cells }) => cells)]),
  );
  if (unique(texts).length === texts.length) return formatted;
  // Formatting has hidden a difference, so the options show their stored values.
  const unformattedOptions = options.map((option) => ({ ...option, formats: undefined }));
  return formatOptionsWithFormatter(unformattedOptions, new CellFormatter({ tables: [] }));
}

function formatOptionsWithFormatter(options: Option[], formatter: CellFormatter): FormattedOption[] {
  const outputs = options.flatMap((option): Grid | [] => option.output ?? []);
  return options.flatMap((option) => {
    const { output, formats, description } = option;
    if (!output) return [];
    // A label already says how its option differs.
    const marks = description ? new Set() : findDifferingCells(output, outputs);
    const columns = formatColumnHeadings(output.columns).map((header, index) => {
      const cells = output.rows.map((row) => row[index] ?? null);
      const markedRows = output.rows.map((_, row) => marks.has(`${row},${index}`));
      return { ...formatter.formatOutputColumn(header, cells, formats?.[index]), markedRows };
    });
    return { option, rowCount: output.rows.length, columns, hasMarks: marks.size > 0 };
  });
}

/**
 * Returns the headers of the widest options, if the others only lack the last ones. Where the labels say how numbers
 * differ, their header is a neutral word.
 */
function findSharedHeaders(options: FormattedOption[]): string[] | undefined {
  const widest = maxBy(options, ({ columns }) => columns.length);
  const fullOptions = options.filter(({ columns }) => columns.length === widest?.columns.length);
  const headers = widest?.columns.map((column, index) => {
    const columns = fullOptions.map((option) => getAt(option.columns, index));
    if (columns.every(({ header }) => header === column.header)) return column.header;
    const isExplained = widest.option.description && columns.every(({ numeric }) => numeric);
    return isExplained ? formatPhrase("option.result") : undefined;
  });
  const isPrefix = (option: FormattedOption): boolean =>
    fullOptions.includes(option) || option.columns.every(({ header }, index) => header === headers?.[index]);
  return headers?.every((header) => header !== undefined) && options.every(isPrefix) ? headers : undefined;
}

function formatOptionTitle({ key, label, order, description }: Option): string {
  const name = order ? formatPhrase(ORDER_PHRASE_KEYS[order], { name: label ?? key }) : (label ?? key);
  return description ? formatPhrase("option.described", { name, description }) : name;
}
