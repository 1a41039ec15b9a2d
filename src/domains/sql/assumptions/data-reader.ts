import { setImmediate } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { getAt } from "../../../collections.js";
import { UserError } from "../../../errors.js";
import { isRefusedProgram, type RefusedProgram, type SourceOutput } from "../../domain.js";
import type { SqlDefinition } from "../catalog/definition.js";
import type { SourceConnector } from "../dialect.js";
import { readFileVersion } from "../real-data/file-version.js";

/** The most rows that one query returns. */
export const MAX_ROWS = 1_000;
const MAX_CACHED_ROWS = 50_000;
/**
 * A server does not say when its data changes. Fast queries are repeated every time. The results of slow ones are kept
 * for a multiple of the time that they took, which bounds the load on the server.
 */
const SERVER_CACHE = { minDurationMs: 1_000, durationFactor: 10 };

type QueryResult = SourceOutput | RefusedProgram;

/**
 * Runs queries on a source's real data. Concurrent queries share one connection, and results are cached in memory until
 * the data may have changed. Results can contain private values, which must not leave the checks.
 */
export class DataReader {
  readonly #cache = new LRUCache<string, QueryResult>({
    maxSize: MAX_CACHED_ROWS,
    sizeCalculation: (result) => 1 + (isRefusedProgram(result) ? 0 : result.rows.length),
  });
  #batch?: { queries: Set<string>; results: Promise<Map<string, QueryResult>> };
  #fileVersion?: string;
  #timeoutMs = 0;

  constructor(
    private readonly definition: Pick<SqlDefinition, "origin" | "hasData">,
    private readonly connector: SourceConnector,
  ) {}

  /**
   * Call this before each round of checks. Returns true if the source is a small file with an empty cache, in which
   * case every query that later rounds may need is worth running now.
   */
  beginRound(timeoutMs: number): boolean {
    const { origin, hasData } = this.definition;
    this.#timeoutMs = timeoutMs;
    if (!hasData || "url" in origin) return false;
    const { version, isSmall } = readFileVersion(origin.path);
    if (version !== this.#fileVersion) this.#cache.clear();
    this.#fileVersion = version;
    return this.#cache.size === 0 && isSmall;
  }

  /** Throws a `UserError` if the source cannot be reached or the query fails. A source without rows returns none. */
  async runQuery(sql: string): Promise<SourceOutput> {
    if (!this.definition.hasData) return { columns: [], rows: [], cut: false };
    const result = this.#cache.get(sql) ?? ((await this.#addToBatch(sql)).get(sql) as QueryResult);
    if (isRefusedProgram(result)) throw new UserError(result.refusal);
    return result;
  }

  /** Counts the rows of the query `sql`. The database stops at `limit`, and sends only the count. */
  async countRows(sql: string, limit: number): Promise<number> {
    const { rows } = await this.runQuery(`SELECT count(*) FROM (${sql} LIMIT ${limit}) AS found`);
    return Number(rows[0]?.[0] ?? 0);
  }

  async hasRows(sql: string): Promise<boolean> {
    return (await this.countRows(sql, 1)) > 0;
  }

  #addToBatch(sql: string): Promise<Map<string, QueryResult>> {
    const queries = this.#batch?.queries ?? new Set();
    this.#batch ??= { queries, results: setImmediate().then(() => this.#runBatch([...queries])) };
    queries.add(sql);
    return this.#batch.results;
  }

  async #runBatch(queries: string[]): Promise<Map<string, QueryResult>> {
    this.#batch = undefined;
    const startTime = performance.now();
    const results = await this.connector.runQueries(queries, { maxRows: MAX_ROWS, timeoutMs: this.#timeoutMs });
    const durationMs = Math.ceil(performance.now() - startTime);
    const resultsByQuery = new Map(queries.map((sql, index): [string, QueryResult] => [sql, getAt(results, index)]));
    for (const [sql, result] of resultsByQuery) {
      if (this.#fileVersion !== undefined && !isRefusedProgram(result)) this.#cache.set(sql, result);
      else if (durationMs >= SERVER_CACHE.minDurationMs)
        this.#cache.set(sql, result, { ttl: SERVER_CACHE.durationFactor * durationMs });
    }
    return resultsByQuery;
  }
}
