import type { AssumptionCheck, AssumptionReport } from "./assumptions.js";
import type { Cell, Grid } from "./scene.js";

/** Limits on each query on the real data. */
export interface QueryLimits {
  maxRows: number;
  timeoutMs: number;
}

export const DEFAULT_QUERY_TIMEOUT_MS = 30_000;
/** How much longer than a query's timeout a client waits for the server, which enforces that timeout, to respond. */
export const RESPONSE_MARGIN_MS = 10_000;

export function describeResponseTimeout(timeoutMs: number): string {
  return `no response came within ${Math.round(timeoutMs / 1000)} s`;
}

/** A statistic of fewer private values is private. With two, each person behind them could work out the other's. */
export const MIN_GROUP_ROWS = 3;

export interface SourceOutput extends Grid {
  /** True if the output was truncated to `maxRows`. */
  cut: boolean;
}

export type ResultFormat =
  /** A `percent` is stored as 12.5 and a `fraction` as 0.125. Both are displayed as 12.5%. */
  | { kind: "plain" | "flag" | "date" | "quantity" | "percent" | "fraction" }
  /** `currency` is a symbol, such as "$". */
  | { kind: "money"; isInCents: boolean; currency?: string };

/** Whether `rows` are what a query returns when its filter matches nothing. */
export function isEmptyResult(rows: Cell[][]): boolean {
  return rows.length <= 1 && rows.flat().every((cell) => cell === null || Number(cell) === 0);
}

export interface ResultColumn {
  header: string;
  format: ResultFormat;
  /** Whether its cells may reveal values of a private column, rather than a number computed from many rows. */
  isPrivate: boolean;
  /** The rows in which it is a statistic of fewer than `MIN_GROUP_ROWS` private values. */
  smallGroupRows?: number[];
}

/** A program's output on the real data, with what is needed to display it. */
export interface QueryResult {
  columns: ResultColumn[];
  rows: Cell[][];
  /** True if there are more rows than these. */
  cut: boolean;
  /** For an empty or zero result, one sentence for each text in the program that the data does not spell that way. */
  unmatchedTexts?: string[];
}

/**
 * Reads a source's real data, in processes that no search uses. Every program must have passed `Domain.admit`, as those
 * of a candidate pool have, so that it cannot call a function that exists only on the server.
 */
export interface SourceData {
  /** Returns the raw output of each program. Throws a `UserError` if the source has no data. */
  runPrograms(programs: string[], limits: QueryLimits): Promise<(SourceOutput | { refusal: string })[]>;
  /** Like `runPrograms`, but describes the columns, and truncates a result that is too large for chat. */
  queryResults(programs: string[], limits: QueryLimits): Promise<(QueryResult | { refusal: string })[]>;
  /** Checks assumptions, with read-only queries that may each take `timeoutMs`. */
  checkAssumptions(checks: AssumptionCheck[], timeoutMs: number): Promise<AssumptionReport>;
}
