import { LRUCache } from "lru-cache";

/** The part of a `QueryTextCache` that belongs to one source. */
export interface CachePartition<Value> {
  get(sql: string): Value | undefined;
  set(sql: string, value: Value): void;
}

interface CacheEntry<Value> {
  value: Value;
  onEvict?: (value: Value) => void;
}

/**
 * An LRU cache keyed by SQL text, with one limit for all the sources of a process. With a limit for each, idle sources
 * would hold memory that the active one needs.
 */
export class QueryTextCache<Value> {
  readonly #entries: LRUCache<string, CacheEntry<Value>>;
  #partitionCount = 0;

  constructor({ maxEntries, maxCharacters }: { maxEntries: number; maxCharacters: number }) {
    this.#entries = new LRUCache({
      max: maxEntries,
      maxSize: maxCharacters,
      sizeCalculation: (_, key) => Math.min(key.length, maxCharacters),
      dispose: ({ value, onEvict }) => onEvict?.(value),
    });
  }

  createPartition(onEvict?: (value: Value) => void): CachePartition<Value> {
    const keyPrefix = `${this.#partitionCount++} `;
    return {
      get: (sql) => this.#entries.get(keyPrefix + sql)?.value,
      set: (sql, value) => void this.#entries.set(keyPrefix + sql, { value, onEvict }),
    };
  }
}
