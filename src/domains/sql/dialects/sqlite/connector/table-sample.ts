import type { Database, Statement } from "better-sqlite3";
import { SAMPLE_LIMITS, type SampledTable, type TableSchema } from "../../../catalog/catalog.js";
import { quoteSqlIdentifier } from "../../../catalog/sql-tokenizer.js";
import { toCells } from "../execution/cells.js";

/**
 * A large table is sampled in runs of this many consecutive rows, spread over the table, because old and new rows differ
 * (for example, only recent orders are unshipped). Single rows at even steps could all fall on one phase of a cycle.
 */
const RUN_LENGTH = 10;
const ROWID_NAMES = ["_rowid_", "rowid", "oid"];

type QueryRows = (sql: string, ...parameters: unknown[]) => unknown[][];

/** Reads a whole table of up to `maxRows` rows, or else a sample of at most that many. */
export function sampleTable(
  database: Database,
  table: TableSchema,
  hasRowid: boolean,
  maxRows: number,
): Pick<SampledTable, "sample" | "complete"> {
  const expressions = table.columns.map(({ name }) => {
    const column = quoteSqlIdentifier(name);
    const truncatedText = `substr(${column}, 1, ${SAMPLE_LIMITS.maxCellLength})`;
    return `CASE typeof(${column}) WHEN 'blob' THEN '' WHEN 'text' THEN ${truncatedText} ELSE ${column} END`;
  });
  const selectSql = `SELECT ${expressions.join(", ")} FROM ${table.sqlName}`;
  const statements = new Map<string, Statement<unknown[], unknown[]>>();
  const queryRows: QueryRows = (sql, ...parameters) =>
    statements
      .getOrInsertComputed(sql, () => database.prepare<unknown[], unknown[]>(sql).raw().safeIntegers())
      .all(...parameters);
  const complete = queryRows(`SELECT 1 FROM ${table.sqlName} LIMIT 1 OFFSET ${maxRows}`).length === 0;
  if (complete) return { sample: queryRows(selectSql).map(toCells), complete };

  const rowid = ROWID_NAMES.find(
    (alias) => hasRowid && table.columns.every(({ name }) => name.toLowerCase() !== alias),
  );
  const rowidSample = rowid ? sampleRowidRanges(queryRows, selectSql, table, rowid, maxRows) : [];
  // Most ranges are empty if the rowids are far from evenly spaced.
  const rows =
    rowidSample.length > 0.9 * maxRows
      ? rowidSample
      : sampleRowsByFullScan(queryRows, selectSql, table, rowid, maxRows);
  return { sample: rows.map(toCells), complete };
}

/** Reads the start of evenly spaced rowid ranges, and the end of the last. Its cost does not depend on the table's size. */
function sampleRowidRanges(
  queryRows: QueryRows,
  selectSql: string,
  { sqlName }: TableSchema,
  rowid: string,
  maxRows: number,
): unknown[][] {
  const [first = 0n, last = 0n] = ["min", "max"].map(
    (aggregate) => queryRows(`SELECT ${aggregate}(${rowid}) FROM ${sqlName}`)[0]?.[0] as bigint,
  );
  const runCount = Math.floor(maxRows / RUN_LENGTH);
  const getRangeStart = (index: number): bigint => first + ((last + 1n - first) * BigInt(index)) / BigInt(runCount);
  const readRun = (index: number, direction: "ASC" | "DESC"): unknown[][] =>
    queryRows(
      `${selectSql} WHERE ${rowid} BETWEEN ? AND ? ORDER BY ${rowid} ${direction} LIMIT ${RUN_LENGTH}`,
      getRangeStart(index),
      getRangeStart(index + 1) - 1n,
    );
  const runs = Array.from({ length: runCount - 1 }, (_, index) => readRun(index, "ASC"));
  return [...runs.flat(), ...readRun(runCount - 1, "DESC").reverse()];
}

/** Steps through the whole table once in the order of its key, without reading the rows that it skips. */
function sampleRowsByFullScan(
  queryRows: QueryRows,
  selectSql: string,
  { sqlName, primaryKey }: TableSchema,
  rowid: string | undefined,
  maxRows: number,
): unknown[][] {
  const key = rowid ? [rowid] : primaryKey.map(quoteSqlIdentifier);
  if (key.length === 0) return queryRows(`${selectSql} LIMIT ${maxRows}`);
  const runCount = Math.floor(maxRows / RUN_LENGTH);
  const rowCount = Number(queryRows(`SELECT count(*) FROM ${sqlName}`)[0]?.[0]);
  const step = Math.floor((rowCount - RUN_LENGTH) / (runCount - 1));
  const fromKeySql = `WHERE (${key}) >= (${key.map(() => "?")}) ORDER BY ${key}`;
  const rows: unknown[][] = [];
  let [start] = queryRows(`SELECT ${key} FROM ${sqlName} ORDER BY ${key} LIMIT 1`);
  for (let index = 0; start && index < runCount; index++) {
    rows.push(...queryRows(`${selectSql} ${fromKeySql} LIMIT ${RUN_LENGTH}`, ...start));
    [start] = queryRows(`SELECT ${key} FROM ${sqlName} ${fromKeySql} LIMIT 1 OFFSET ${step}`, ...start);
  }
  return rows;
}
