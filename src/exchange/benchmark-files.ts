import type { ColumnType } from "../domains/sql/catalog/catalog.js";
import { getColumnId, getForeignKeys, type SqlDefinition } from "../domains/sql/catalog/definition.js";
import { UserError } from "../errors.js";
import { SQL_TOKEN, type SqlPair } from "./sql-pairs.js";

const BIRD_DIFFICULTIES = ["simple", "moderate", "challenging"];
const SPIDER_COLUMN_TYPES: Partial<Record<ColumnType, string>> = {
  integer: "number",
  real: "number",
  text: "text",
  boolean: "boolean",
  date: "time",
  time: "time",
  timestamp: "time",
};

/** Returns a line of the gold file that Spider's and BIRD's evaluators read: the query, a tab and the source. */
export function formatGoldLine({ id, source, sql }: SqlPair): string {
  const line = sql.replace(new RegExp(`${SQL_TOKEN.source}|\\s+`, "gu"), (token) => (token.trim() ? token : " "));
  if (/[\t\r\n]/.test(line))
    throw new UserError(`The query of ${id} has a tab or a line break inside quotes, which a gold file cannot hold.`);
  return `${line}\t${source}\n`;
}

/**
 * Returns each pair's `difficulty`: the third of `pairs` that it falls in by token count. BIRD's evaluator divides by the
 * size of each level, so none may be empty.
 */
export function rateQueryDifficulties(pairs: SqlPair[]): Map<SqlPair, string | undefined> {
  const ranked = pairs
    .map((pair) => ({ pair, tokenCount: pair.sql.match(SQL_TOKEN)?.length ?? 0 }))
    .sort((a, b) => a.tokenCount - b.tokenCount);
  return new Map(
    ranked.map(({ pair }, rank) => [
      pair,
      BIRD_DIFFICULTIES[Math.floor((rank * BIRD_DIFFICULTIES.length) / pairs.length)],
    ]),
  );
}

/** Returns the entry of Spider's tables.json for the source `name`. Keys are indexes into the list of all columns. */
export function toSpiderSchema(name: string, { tables }: SqlDefinition): object {
  const columns = [
    { tableIndex: -1, id: "*", name: "*", type: "text" },
    ...tables.flatMap((table, tableIndex) =>
      table.columns.map((column) => ({
        tableIndex,
        id: getColumnId(table, column),
        name: column.name,
        type: SPIDER_COLUMN_TYPES[column.type] ?? "others",
      })),
    ),
  ];
  const indexById = new Map(columns.map(({ id }, index) => [id, index]));
  const getColumnIndex = (table: string, column = ""): number | undefined =>
    indexById.get(getColumnId({ name: table }, { name: column }));
  const toWords = (identifier: string): string => identifier.replaceAll("_", " ").toLowerCase();
  return {
    db_id: name,
    table_names_original: tables.map((table) => table.name),
    table_names: tables.map((table) => toWords(table.name)),
    column_names_original: columns.map((column) => [column.tableIndex, column.name]),
    column_names: columns.map((column) => [column.tableIndex, toWords(column.name)]),
    column_types: columns.map(({ type }) => type),
    primary_keys: tables.flatMap((table) => table.primaryKey.flatMap((key) => getColumnIndex(table.name, key) ?? [])),
    foreign_keys: tables
      .flatMap((table) =>
        getForeignKeys(table).flatMap(({ columns: childColumns, parent, parentColumns }) =>
          childColumns.map((column, index) => [
            getColumnIndex(table.name, column),
            getColumnIndex(parent, parentColumns[index]),
          ]),
        ),
      )
      .filter((indexes) => !indexes.includes(undefined)),
  };
}
