// Ways to spare the reader a lookup by key. Each returns tables that say exactly what its input says.

import { getAt, unique } from "../../collections.js";
import { isStateColumnName, uncapitalize } from "../../domains/display-names.js";
import type { Cell, CellFormat, Scene, SceneColumn, SceneTable } from "../../domains/scene.js";
import { formatPhrase } from "../messages/phrases.js";
import type { CellFormatter } from "./cell-formatter.js";
import { formatColumnHeadings, formatRowNoun, formatTableHeading, humanizeName } from "./display-text.js";
import type { TextColumn } from "./grid-layout.js";

export interface CardColumn extends TextColumn {
  /** The source's name for it, unless it was folded in from a parent table. */
  name?: string;
  format?: CellFormat;
  description?: string;
  /** What its dates share and omit, such as "2025 UTC". Absent unless it holds dates. */
  datePeriod?: string;
  /** Whether its header reads as an adjective, such as "Internal" or "Deleted". */
  isState?: boolean;
  /** Set if it was folded in: what the child calls the parent's row, and the column as the parent has it. */
  origin?: { role: string; column: CardColumn };
}

/** A visible foreign key. `parentRows[i]` is the index of the row that row `i` references, or -1. */
export interface CardLink {
  columns: string[];
  parent: string;
  parentColumns: string[];
  parentRows: number[];
  /** Whether some row references a parent row that does not exist. */
  hasOrphans: boolean;
  /** Whether the child shows the parent's names in place of its keys. */
  isByName?: boolean;
}

export interface CardTable {
  name: string;
  heading: string;
  description?: string;
  rowCount: number;
  columns: CardColumn[];
  links: CardLink[];
}

/** Returns the scene's tables as text, with the columns that matter or with all. */
export function buildCardTables(scene: Scene, formatter: CellFormatter, showsAllColumns = false): CardTable[] {
  const headings = scene.tables.map(({ name }) => formatTableHeading(name));
  return scene.tables.map((table, tableIndex) => {
    const matteringColumns = table.columns.filter(({ matters }) => matters || showsAllColumns);
    const columns = matteringColumns.length > 0 ? matteringColumns : table.columns.slice(0, 1);
    const headers = formatColumnHeadings(columns.map(({ name }) => name));
    const heading = getAt(headings, tableIndex);
    return {
      name: table.name,
      heading: headings.indexOf(heading) === headings.lastIndexOf(heading) ? heading : humanizeName(table.name),
      description: table.description,
      rowCount: table.rows.length,
      columns: columns.map((column, index) => {
        const cells = table.rows.map((row) => row[table.columns.indexOf(column)] ?? null);
        const header = shortenKeyHeader(table, column, getAt(headers, index), headers);
        const isState = isStateColumnName(column.name);
        return { ...column, ...formatter.formatTableColumn(header, cells, column.format), isState };
      }),
      links: table.links.flatMap((link) => {
        const parent = scene.tables.find(({ name }) => name === link.parent);
        if (!parent || !link.columns.every((name) => columns.some((column) => column.name === name))) return [];
        const parentKeys = parent.rows.map((row) => computeRowKey(parent, row, link.parentColumns));
        const keys = table.rows.map((row) => computeRowKey(table, row, link.columns));
        const parentRows = keys.map((key) => (key === undefined ? -1 : parentKeys.indexOf(key)));
        return { ...link, parentRows, hasOrphans: keys.some((key) => key && !parentKeys.includes(key)) };
      }),
    };
  });
}

/** A key is "ID" in its own table, and "Customer" in a table that references it. */
function shortenKeyHeader(table: SceneTable, { name }: SceneColumn, header: string, allHeaders: string[]): string {
  const isReference = table.links.some(({ columns }) => columns.includes(name));
  const shortHeader = isReference
    ? header.replace(/ ID$/, "")
    : header === `${formatRowNoun(table.name)} ID`
      ? "ID"
      : header;
  return allHeaders.includes(shortHeader) ? header : shortHeader;
}

/** States the year and zone that dates omit: in the heading if all columns agree, and otherwise in each header. */
export function addYearAndZoneToHeadings(table: CardTable): CardTable {
  const [period, ...otherPeriods] = unique(table.columns.flatMap(({ datePeriod }) => datePeriod ?? []));
  if (period && otherPeriods.length === 0)
    return { ...table, heading: formatPhrase("table.datesIn", { table: table.heading, period }) };
  const columns = table.columns.map((column) =>
    column.datePeriod ? { ...column, header: `${column.header} (${column.datePeriod})` } : column,
  );
  return { ...table, columns };
}

/** Returns a comparison key for the `columnNames` of `row`, or undefined if any value is NULL and cannot match. */
function computeRowKey(table: SceneTable, row: Cell[], columnNames: string[]): string | undefined {
  const cells = columnNames.map((name) => row[table.columns.findIndex((column) => column.name === name)] ?? null);
  return cells.includes(null) ? undefined : JSON.stringify(cells.map(String));
}

export function findCardTableByName(tables: CardTable[], name: string): CardTable {
  return tables.find((table) => table.name === name) as CardTable;
}

export function findCardColumnsByName({ columns }: CardTable, names: string[]): CardColumn[] {
  return columns.filter(({ name }) => name !== undefined && names.includes(name));
}

function listIncomingForeignKeyLinks(tables: CardTable[], parent: CardTable): { child: CardTable; link: CardLink }[] {
  return tables.flatMap((child) =>
    child.links.filter((link) => link.parent === parent.name).map((link) => ({ child, link })),
  );
}

function isJoinKey({ format }: CardColumn): boolean {
  return format?.kind === "join-key";
}

function hasDistinctRows(columns: CardColumn[], rowCount: number): boolean {
  const rows = Array.from({ length: rowCount }, (_, row) => JSON.stringify(columns.map(({ cells }) => cells[row])));
  return columns.length > 0 && new Set(rows).size === rowCount;
}

export function hasNamesakes({ columns, rowCount }: CardTable): boolean {
  const names = columns.filter(({ name, format }) => name !== undefined && format?.kind === "name");
  return names.length > 0 && !hasDistinctRows(names, rowCount);
}

/** Returns what the child calls its parent: "Owner" for `owner_id`. */
function getForeignKeyRoleName({ columns, parent }: CardLink): string {
  const role = columns.length === 1 ? humanizeName(getAt(columns, 0)).replace(/ ?ID$/, "") : "";
  return role || formatRowNoun(parent);
}

/** Returns `column` of the parent with one cell for each row of the child. */
function mapParentColumnToChildRows(column: CardColumn, link: CardLink): CardColumn {
  const role = getForeignKeyRoleName(link);
  const isSelfExplanatory = column.header.toLowerCase().startsWith(role.toLowerCase());
  const qualifiedHeader = `${role} ${uncapitalize(column.header)}`;
  return {
    ...column,
    name: undefined,
    origin: { role, column },
    header: isSelfExplanatory ? column.header : qualifiedHeader,
    cells: link.parentRows.map((row) => column.cells[row] ?? formatPhrase("table.null")),
  };
}

/** Returns the column whose cells name the rows of `table` unambiguously. */
function findNameColumn(table: CardTable): CardColumn | undefined {
  return table.columns.find(
    (column) =>
      column.name !== undefined &&
      column.format?.kind === "name" &&
      hasDistinctRows([column], table.rowCount) &&
      !column.cells.includes(formatPhrase("table.null")),
  );
}

/** Adds the columns of `link`'s parent, other than its key, to each row of `child`. */
export function addParentColumns(child: CardTable, link: CardLink, parent: CardTable): CardTable {
  const keyColumns = findCardColumnsByName(parent, link.parentColumns);
  const columns = parent.columns.filter((column) => !keyColumns.includes(column));
  return {
    ...child,
    columns: [...child.columns, ...columns.map((column) => mapParentColumnToChildRows(column, link))],
  };
}

/** Replaces each table by columns of its only child, if the child references all of its rows. */
export function foldParentTables(tables: CardTable[]): CardTable[] {
  for (const parent of tables) {
    const [incoming, ...otherIncoming] = listIncomingForeignKeyLinks(tables, parent);
    if (!incoming || otherIncoming.length > 0 || parent.links.length > 0 || parent.rowCount === 0) continue;
    const { child, link } = incoming;
    if (link.parentRows.includes(-1) || new Set(link.parentRows).size < parent.rowCount) continue;
    // A table of nothing but keys still says which rows exist.
    if (parent.columns.length <= link.parentColumns.length) continue;
    const links = child.links.filter((other) => other !== link);
    // The key also tells which rows share a parent, unless a name does or none do.
    const isKeyRedundant = findNameColumn(parent) || (child.rowCount === parent.rowCount && !hasNamesakes(parent));
    const keyColumns = findCardColumnsByName(child, link.columns).filter(
      ({ name = "" }) => !links.some(({ columns }) => columns.includes(name)),
    );
    const canOmitKey =
      isKeyRedundant &&
      [...keyColumns, ...findCardColumnsByName(parent, link.parentColumns)].every(isJoinKey) &&
      listIncomingForeignKeyLinks(tables, child).every(
        (other) => !other.link.parentColumns.some((name) => link.columns.includes(name)),
      );
    const { columns } = addParentColumns(child, link, parent);
    const folded = {
      ...child,
      description: [child.description, parent.description && `${parent.heading}: ${parent.description}`]
        .filter(Boolean)
        .join(". "),
      columns: columns.filter((column) => !canOmitKey || !keyColumns.includes(column)),
      links,
    };
    return foldParentTables(tables.flatMap((table) => (table === parent ? [] : table === child ? folded : table)));
  }
  return tables;
}

/** Refers to a parent's rows by their names, in place of keys that only serve the reference. */
export function replaceKeysWithNames(tables: CardTable[]): CardTable[] {
  for (const parent of tables) {
    const incoming = listIncomingForeignKeyLinks(tables, parent);
    const nameColumn = findNameColumn(parent);
    const isReplaceable = ({ child, link }: (typeof incoming)[number]): boolean =>
      link.columns.length === 1 &&
      !link.hasOrphans &&
      child.links.every((other) => other === link || !other.columns.includes(getAt(link.columns, 0))) &&
      listIncomingForeignKeyLinks(tables, child).every(
        (other) => !other.link.parentColumns.includes(getAt(link.columns, 0)),
      ) &&
      [...findCardColumnsByName(child, link.columns), ...findCardColumnsByName(parent, link.parentColumns)].every(
        isJoinKey,
      );
    if (!nameColumn || incoming.length === 0 || !incoming.every(isReplaceable)) continue;
    const replaceInTable = (table: CardTable): CardTable => {
      const links = table.links.filter((link) => link.parent === parent.name);
      return {
        ...table,
        columns: table.columns.map((column) => {
          const link = links.find(({ columns }) => columns[0] === column.name);
          if (!link) return column;
          return {
            name: column.name,
            header: getForeignKeyRoleName(link),
            cells: mapParentColumnToChildRows(nameColumn, link).cells,
            numeric: false,
          };
        }),
        links: table.links.map((link) =>
          links.includes(link) ? { ...link, parentColumns: [nameColumn.name as string], isByName: true } : link,
        ),
      };
    };
    return replaceKeysWithNames(tables.map(replaceInTable));
  }
  return tables;
}

/** Omits each key that nothing references, if the rows can be told apart without it. */
export function omitUnusedKeys(tables: CardTable[], scene: Scene): CardTable[] {
  return tables.map((table) => {
    const usedNames = [
      // Even a link that has been folded away, whose key remains only where it is needed.
      ...(scene.tables.find(({ name }) => name === table.name)?.links ?? []).flatMap(({ columns }) => columns),
      ...listIncomingForeignKeyLinks(tables, table).flatMap(({ link }) => link.parentColumns),
    ];
    const columns = table.columns.filter(
      (column) => !isJoinKey(column) || column.name === undefined || usedNames.includes(column.name),
    );
    // Two rows with one name may be one person twice, or two people.
    return hasDistinctRows(columns, table.rowCount) && !hasNamesakes(table) ? { ...table, columns } : table;
  });
}
