import pluralize from "pluralize";
import { maxBy, sumBy, unique } from "../../collections.js";
import { tableNameToDisplayWords } from "../../domains/display-names.js";
import type { Scene } from "../../domains/scene.js";
import { createCodeBlock, createOptionalNote, formatCardPartsAsText } from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { CardPart } from "../platform/card.js";
import { CellFormatter } from "./cell-formatter.js";
import { describeConstantColumns } from "./constant-columns.js";
import { formatRowNoun } from "./display-text.js";
import { layOutColumns, PHONE_WIDTH } from "./grid-layout.js";
import {
  addParentColumns,
  addYearAndZoneToHeadings,
  buildCardTables,
  type CardColumn,
  type CardTable,
  findCardColumnsByName,
  findCardTableByName,
  foldParentTables,
  hasNamesakes,
  omitUnusedKeys,
  replaceKeysWithNames,
} from "./table-folding.js";

/** `needed`: only the relevant columns. `all`: every column. `merged`: parent columns joined into child tables. */
export type TableView = "needed" | "all" | "merged";

const MAX_MERGE_DEPTH = 3;
const MINOR_UNIT_MENTION = /,? ?\(?\b(?:in )?(?:(?:US|USD|euro|EUR) )?(?:cents|pence)\b\)?/gi;
/** Looking rows up in another table takes about as long as reading this many lines. */
const LINES_PER_LINK = { byName: 1, byKey: 2.5 };
/** A sentence about all rows takes longer to apply than a column does, so it must save more lines than this. */
const MIN_LINES_SAVED_BY_SENTENCE = 1;

/** Renders the example's tables. The `needed` view takes the arrangement that is quickest to read. */
export function createTableParts(scene: Scene, view: TableView, width: number = PHONE_WIDTH): CardPart[] {
  const tables = buildCardTables(scene, new CellFormatter(scene), view === "all");
  const renderTables = (arrangement: CardTable[]): CardPart[] => [
    ...arrangement
      .filter(({ rowCount }) => rowCount > 0)
      .flatMap((table) => {
        const notes =
          view === "merged" ? describeRowsHiddenByMerge(tables, table) : describeForeignKeyLinks(arrangement, table);
        return renderTable(addYearAndZoneToHeadings(table), notes, view, width);
      }),
    ...createOptionalNote([
      ...arrangement.map(({ rowCount, heading }) => rowCount === 0 && formatPhrase("table.empty", { table: heading })),
      ...tables.filter(hasKeyedNamesakes).map(describeNamesakes),
    ]),
  ];
  if (view === "all") return renderTables(tables);
  if (view === "merged") return renderTables(tables.map((table) => mergeParentColumns(tables, table)));
  const arrangements = unique(
    unique([foldParentTables(tables), tables]).flatMap((arrangement) => [
      replaceKeysWithNames(arrangement),
      arrangement,
    ]),
  ).map((arrangement) => ({
    parts: renderTables(omitUnusedKeys(arrangement, scene)),
    linkCost: sumBy(
      arrangement.flatMap(({ links }) => links),
      ({ isByName }) => LINES_PER_LINK[isByName ? "byName" : "byKey"],
    ),
  }));
  return maxBy(arrangements, ({ parts, linkCost }) => -countRenderedCardLines(parts, width) - linkCost)?.parts ?? [];
}

export function hasHiddenColumns(scene: Scene): boolean {
  return scene.tables.some(({ columns }) => columns.length > 1 && columns.some(({ matters }) => !matters));
}

export function canMergeTables(scene: Scene): boolean {
  const tables = buildCardTables(scene, new CellFormatter(scene));
  return foldParentTables(tables).some(
    (table) =>
      table.links.length > 0 &&
      mergeParentColumns(tables, findCardTableByName(tables, table.name)).columns.length >
        findCardTableByName(tables, table.name).columns.length,
  );
}

export function toSentence(text: string): string {
  const trimmed = text.trim();
  return /[.!?。]$/.test(trimmed) ? trimmed : `${trimmed}.`;
}

/** Counts the lines of `parts` on a screen that fits a table of `width` characters. */
function countRenderedCardLines(parts: CardPart[], width: number): number {
  return sumBy(formatCardPartsAsText(parts).split("\n"), ({ length }) => Math.ceil(length / (width + 2)));
}

function renderTable(table: CardTable, linkNotes: string[], view: TableView, width: number): CardPart[] {
  const notes = [
    ...(table.description ? [toSentence(table.description)] : []),
    ...table.columns.flatMap((column) => {
      const description = getUsefulDescription(column, view);
      return description ? `${column.header.replace(/ \(.*/, "")}: ${toSentence(description)}` : [];
    }),
    ...linkNotes,
  ];
  const renderColumns = (columns: CardColumn[], ...leadingNotes: string[]): CardPart[] => [
    createCodeBlock(layOutColumns(columns, { width, compact: true }), table.heading),
    ...createOptionalNote([...leadingNotes, ...notes]),
  ];
  const parts = renderColumns(table.columns);
  const varyingColumns = table.columns.filter(({ cells }) => new Set(cells).size > 1);
  const constantColumns = table.columns.filter((column) => !varyingColumns.includes(column));
  if (view !== "needed" || varyingColumns.length === 0 || constantColumns.length === 0) return parts;
  const narrowParts = renderColumns(varyingColumns, describeConstantColumns(constantColumns));
  return countRenderedCardLines(narrowParts, width) + MIN_LINES_SAVED_BY_SENTENCE < countRenderedCardLines(parts, width)
    ? narrowParts
    : parts;
}

/** Omits a description that only lists the column's values, and the mention of a unit that the card has converted. */
function getUsefulDescription({ description = "", cells, format }: CardColumn, view: TableView): string {
  const items = description.split(/\s*(?:,|\bor\b)\s*/).filter(Boolean);
  const isValueList = items.every((item) => !item.includes(" ")) && cells.some((cell) => items.includes(cell));
  if (isValueList && view !== "all") return "";
  return format?.kind === "converted-cents" ? description.replace(MINOR_UNIT_MENTION, "") : description;
}

/** In a table without a key, such as one of events, a repeated name is no coincidence. */
function hasKeyedNamesakes(table: CardTable): boolean {
  return hasNamesakes(table) && table.columns.some(({ header }) => header === "ID");
}

/** Without this note, a reader takes namesakes for one row that is listed twice. */
function describeNamesakes({ name }: CardTable): string {
  return formatPhrase("table.namesakes", { rows: pluralize(tableNameToDisplayWords(name)) });
}

/** Describes what each foreign key references, unless that is evident from the column name. */
function describeForeignKeyLinks(tables: CardTable[], table: CardTable): string[] {
  return table.links.flatMap((link) => {
    const parent = findCardTableByName(tables, link.parent);
    const [column = "", target = ""] = [
      findCardColumnsByName(table, link.columns),
      findCardColumnsByName(parent, link.parentColumns),
    ].map((columns) => columns.map(({ header }) => header).join(", "));
    const isObvious =
      parent !== table &&
      (column === target || column.toLowerCase().startsWith(formatRowNoun(parent.name).toLowerCase()));
    return isObvious || link.isByName ? [] : formatPhrase("table.link", { column, target, table: parent.heading });
  });
}

function mergeParentColumns(tables: CardTable[], table: CardTable, path: CardTable[] = [table]): CardTable {
  if (path.length > MAX_MERGE_DEPTH) return table;
  return table.links.reduce((merged, link) => {
    const parent = findCardTableByName(tables, link.parent);
    const mergedParent = path.includes(parent) ? parent : mergeParentColumns(tables, parent, [...path, parent]);
    return addParentColumns(merged, link, mergedParent);
  }, table);
}

function describeRowsHiddenByMerge(tables: CardTable[], table: CardTable): string[] {
  return table.links.flatMap((link) => {
    const parent = findCardTableByName(tables, link.parent);
    const count = parent.rowCount - new Set(link.parentRows.filter((row) => row >= 0)).size;
    if (count === 0 || parent.name === table.name) return [];
    return formatPhrase("table.hiddenByMerging", { count, parent: parent.heading, child: table.heading });
  });
}
