import {
  DuckDBArrayValue,
  DuckDBDecimalValue,
  DuckDBListValue,
  type DuckDBMaterializedResult,
  DuckDBStructValue,
  DuckDBTimestampTZValue,
  DuckDBTimestampValue,
  DuckDBTypeId,
  type DuckDBValue,
} from "@duckdb/node-api";
import { parseNumericCell } from "../../../../cells.js";
import type { Cell } from "../../../../scene.js";

/** A list or a struct becomes JSON text. */
export function toCell(value: DuckDBValue): Cell {
  const converted = toJsonValue(value);
  return typeof converted === "object" && converted !== null ? JSON.stringify(converted) : converted;
}

function toJsonValue(value: DuckDBValue): Cell | object {
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  if (typeof value === "bigint" || value instanceof DuckDBDecimalValue) return parseNumericCell(value.toString());
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof DuckDBListValue || value instanceof DuckDBArrayValue) return value.items.map(toJsonValue);
  if (value instanceof DuckDBStructValue) {
    const members = Object.entries(value.entries).filter(([, member]) => member !== null);
    return Object.fromEntries(members.map(([name, member]) => [name, toJsonValue(member)]));
  }
  // The driver would print it in the zone of this process.
  if (value instanceof DuckDBTimestampTZValue && value.isFinite) return `${new DuckDBTimestampValue(value.micros)}+00`;
  return value.toString();
}

/** Like `toCell`, but gives a FLOAT the fewest digits that identify it: 0.1, and not 0.10000000149. */
export function toStoredCell(value: DuckDBValue, typeId: DuckDBTypeId): Cell {
  if (typeId !== DuckDBTypeId.FLOAT || typeof value !== "number") return toCell(value);
  const roundings = [6, 7, 8].map((digitCount) => Number(value.toPrecision(digitCount)));
  return toCell(roundings.find((rounded) => Math.fround(rounded) === value) ?? value);
}

/** Reads all rows, and frees `result`. */
export function readRows(result: DuckDBMaterializedResult, convert: typeof toStoredCell = toCell): Cell[][] {
  using _ = result;
  const rows: Cell[][] = [];
  const typeIds = Array.from({ length: result.columnCount }, (_, index) => result.columnTypeId(index));
  for (let chunkIndex = 0; chunkIndex < result.chunkCount; chunkIndex++) {
    const chunk = result.getChunk(chunkIndex);
    const vectors = typeIds.map((_, index) => chunk.getColumnVector(index));
    for (let rowIndex = 0, { rowCount } = chunk; rowIndex < rowCount; rowIndex++)
      rows.push(vectors.map((vector, index) => convert(vector.getItem(rowIndex), typeIds[index] as DuckDBTypeId)));
  }
  return rows;
}
