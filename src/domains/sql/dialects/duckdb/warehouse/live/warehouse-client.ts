import PQueue from "p-queue";
import type { Cell } from "../../../../../scene.js";
import type { QueryLimits, SourceOutput } from "../../../../../source-data.js";
import type { ColumnSchema, SampledTable, TableSchema } from "../../../../catalog/catalog.js";

const MAX_CONCURRENT_REQUESTS = 8;
const TIMEOUT_MESSAGE = "it ran past the deadline";
/** How much longer than the warehouse's own limit a client waits before it cancels a query. */
export const CANCELLATION_MARGIN_MS = 5_000;

export type TableSample = Pick<SampledTable, "sample" | "complete" | "hasRowSecurity">;

/** A connection to Snowflake or BigQuery. A failed query is a `WarehouseError`, and any other failure a `UserError`. */
export interface WarehouseClient {
  /** Returns DDL for the tables and views. It may omit those that `isAllowed` rejects by their names' parts. */
  readDdl(isAllowed: (nameParts: string[]) => boolean, warnings: string[]): Promise<string[]>;
  /** Takes a table of the last `readDdl`. */
  sampleTable(table: TableSchema, maxRows: number): Promise<TableSample>;
  runQuery(sql: string, limits: QueryLimits): Promise<SourceOutput>;
  /** Runs a query that must read no table. */
  runExampleQuery(sql: string, limits: QueryLimits): Promise<SourceOutput>;
  /** Returns a constant expression with the type of `column`. */
  formatCell(cell: Cell, column: ColumnSchema): string;
  /** The type of each function that reads the clock. */
  readonly clockTypes: Record<string, string>;
}

export class WarehouseError extends Error {
  /**
   * `message` is the warehouse's own, and can quote stored values. `description` cannot. `isInvalid` is true if the query
   * would fail on any rows.
   */
  constructor(
    message: string,
    readonly description: string,
    readonly isInvalid = false,
  ) {
    super(message);
  }
}

export class WarehouseTimeoutError extends WarehouseError {
  constructor() {
    super(TIMEOUT_MESSAGE, TIMEOUT_MESSAGE);
  }
}

/** Like `Promise.all` over `items`, with a few requests at a time. After a failure, it starts no more. */
export function mapConcurrently<Item, Result>(
  items: Item[],
  callback: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const queue = new PQueue({ concurrency: MAX_CONCURRENT_REQUESTS });
  return queue.addAll(items.map((item) => () => callback(item))).finally(() => queue.clear());
}

/** Formats a time since 1970 as the translation does: without an offset, and with a fraction only if it has one. */
export function formatEpochTime(nanoseconds: bigint, timeZone = "UTC"): string {
  return new Temporal.ZonedDateTime(nanoseconds, timeZone).toPlainDateTime().toString().replace("T", " ");
}

/** Removes the whitespace from a JSON document, and keeps every digit of its numbers. */
export function compactJson(text: string): string {
  return text.replace(/("(?:[^"\\]|\\.)*")|\s+/g, "$1");
}
