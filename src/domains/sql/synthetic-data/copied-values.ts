import { getAt, unique } from "../../../collections.js";
import { hashText } from "../../../hash.js";
import { isHighPrecisionNumberText } from "../../cells.js";
import type { Cell } from "../../scene.js";
import { SAMPLE_LIMITS } from "../catalog/catalog.js";
import { type ColumnDefinition, getForeignKeys, type TableDefinition } from "../catalog/definition.js";
import { findRareValues } from "../profiling/column-profile.js";
import type { DraftColumn, DraftTable } from "../profiling/draft-table.js";
import { isKeyColumnName } from "../profiling/name-heuristics.js";
import { roundNumbers } from "./number-synthesis.js";
import { toStoredType, VALUE_POOL_SIZE } from "./value-synthesizer.js";

// Every stored value that reaches a definition passes through this file.

const MAX_STORED_VALUES = 300;
const ROWS_PER_TABLE = 20;
const PREFERRED_TEXT_LENGTH = 16;
const MAX_TEXT_LENGTH = 40;
/** A column that repeats at most this many numbers is treated as a scale, such as a grade, and is not rounded. */
const MAX_SCALE_VALUES = 8;

/** Returns the real values that `column` contributes to examples and prompts: none unless it is shared. */
export function copySharedValues(column: DraftColumn): Pick<ColumnDefinition, "values" | "stored" | "rareValues"> {
  if (!column.shared || column.type === "blob") return { values: [] };
  const groups = [...Map.groupBy(column.cells.filter(isUntruncatedNonNullCell), (cell) => cell).values()].sort(
    (a, b) => b.length - a.length,
  );
  const byFrequency = groups.map((cells) => getAt(cells, 0));
  const rareValues = findRareValues(column, groups, column.cells.length);
  const stored = byFrequency
    .filter((cell) => typeof cell === "string" && (column.storedAs === "text" || !isHighPrecisionNumberText(cell)))
    .map(String)
    .slice(0, MAX_STORED_VALUES);
  const hasText = stored.length > 0 && column.holds !== "opaque";
  const values = selectExampleValues(column, byFrequency).slice(
    0,
    column.holds === "key" ? VALUE_POOL_SIZE.keys : VALUE_POOL_SIZE.values,
  );
  return { values, ...(hasText && { stored }), ...(rareValues && { rareValues }) };
}

function selectExampleValues(column: DraftColumn, byFrequency: Cell[]): Cell[] {
  const isNumeric = column.magnitude !== undefined;
  // Surrogate key values carry no meaning, and the synthesized 1, 2, 3 are easier to read.
  if (column.holds === "key" && isNumeric && isKeyColumnName(column.name)) return [];
  if (column.holds === "number" && isNumeric) {
    const numbers = byFrequency
      .filter((cell) => cell !== "")
      .map(Number)
      .filter((number) => Math.abs(number) <= Number.MAX_SAFE_INTEGER);
    const hasFewValues = numbers.length <= Math.min(MAX_SCALE_VALUES, column.cells.length / 2);
    const isScale = hasFewValues && numbers.every((number) => String(number).length <= 4);
    const selected = column.years || isScale ? numbers : roundNumbers(numbers, MAX_SCALE_VALUES);
    const getNumberPenalty = (number: number): number => Number(number <= 0) + Number(!Number.isInteger(number)) / 2;
    return unique(
      selected.sort((a, b) => getNumberPenalty(a) - getNumberPenalty(b)).map((number) => toStoredType(number, column)),
    );
  }
  const getSortKey = (cell: Cell): number => {
    const text = String(cell);
    // The most frequent dates tend to be close together, so dates are shuffled by hash instead.
    return column.holds === "date" ? hashText(text) : Math.ceil(Math.max(0, text.length - PREFERRED_TEXT_LENGTH) / 8);
  };
  return byFrequency.filter((cell) => isShortPrintableText(String(cell))).sort((a, b) => getSortKey(a) - getSortKey(b));
}

/** Whether `text` is short and printable enough for a card. */
export function isShortPrintableText(text: string): boolean {
  return text.length <= MAX_TEXT_LENGTH && /^(?=.*\S)[^\p{Cc}\uFFFD]+$/u.test(text);
}

/** Returns false for NULL, and for text that was truncated during sampling. */
function isUntruncatedNonNullCell(cell: Cell): boolean {
  return cell !== null && String(cell).length < SAMPLE_LIMITS.maxCellLength;
}

/**
 * Returns a table's real rows, with each blob or truncated cell replaced by a value from the column's pool.
 */
export function repairTruncatedRows({ rows, columns }: TableDefinition): Cell[][] {
  const repairCell = (cell: Cell, index: number): Cell => {
    const { type, values } = getAt(columns, index);
    return cell === null || (type !== "blob" && isUntruncatedNonNullCell(cell)) ? cell : getAt(values, 0);
  };
  return rows.map((row) => row.map(repairCell));
}

/**
 * Selects real rows of the fully shared tables, together with the parent rows that they reference. Keyed by table name.
 */
export function selectSharedRows(tables: DraftTable[]): Map<string, Cell[][]> {
  const sharedTables = tables.filter((table) => table.columns.every((column) => column.shared));
  const selectedRows = new Map(sharedTables.map((table) => [table.name, new Set<Cell[]>()]));
  const byName = new Map(sharedTables.map((table) => [table.name, table]));
  const indexes = new Map<string, Map<string, Cell[]>>();
  const createKeyGetter = (table: DraftTable, names: string[]): ((row: Cell[]) => string) => {
    const columnIndexes = names.map((name) => table.columns.findIndex((column) => column.name === name));
    return (row) => columnIndexes.map((columnIndex) => row[columnIndex]).join("\0");
  };
  const findParentRows = (table: DraftTable, row: Cell[]): [DraftTable, Cell[] | undefined][] =>
    getForeignKeys(table).flatMap((foreignKey): [DraftTable, Cell[] | undefined][] => {
      const parent = byName.get(foreignKey.parent);
      const key = createKeyGetter(table, foreignKey.columns)(row);
      if (!parent || key === "") return [];
      const indexId = [foreignKey.parent, ...foreignKey.parentColumns].join("\0");
      if (!indexes.has(indexId)) {
        const getParentKey = createKeyGetter(parent, foreignKey.parentColumns);
        indexes.set(indexId, new Map(parent.sample.map((parentRow) => [getParentKey(parentRow), parentRow])));
      }
      return [[parent, indexes.get(indexId)?.get(key)]];
    });

  for (const table of sharedTables) {
    const countMissingParents = (row: Cell[]): number =>
      findParentRows(table, row).filter(([, parent]) => !parent).length;
    const ranked = table.sample
      .slice(0, 10 * ROWS_PER_TABLE)
      .map((row) => ({ row, missingParentCount: countMissingParents(row) }));
    const best = ranked.sort((a, b) => a.missingParentCount - b.missingParentCount).slice(0, ROWS_PER_TABLE);
    const queue = best.map(({ row }): [DraftTable, Cell[] | undefined] => [table, row]);
    for (const [rowTable, row] of queue) {
      const rows = selectedRows.get(rowTable.name);
      if (!row || !rows || rows.has(row)) continue;
      rows.add(row);
      queue.push(...findParentRows(rowTable, row));
    }
  }
  return new Map([...selectedRows].map(([name, rows]) => [name, [...rows]]));
}
