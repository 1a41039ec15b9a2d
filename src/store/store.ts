import { closeSync, fdatasync, openSync } from "node:fs";
import { promisify } from "node:util";
import Database from "better-sqlite3";
import { prepareHomeFiles, sleepSync } from "./home-files.js";
import { applyMigrations } from "./migrate.js";

const LOCK_TIMEOUT_MS = 30_000;
/** A checkpoint that waits for readers blocks writers, so it makes several attempts with a short timeout. */
const CHECKPOINT = { timeoutMs: 500, maxAttempts: 5 };
/** Longer than the 100 ms interval at which a process that waits for the write lock retries. */
const WRITE_LOCK_YIELD_MS = 120;

/** The SQLite database of a home. The bot and any number of commands may have it open at once. */
export class Store {
  readonly database: Database.Database;
  /** Whether opening the home changed its format. */
  readonly wasMigrated: boolean;
  readonly #statements = new Map<string, Database.Statement>();
  readonly #transaction: Database.Transaction<(callback: () => unknown) => unknown>;
  #walPath?: string;

  constructor(readonly home: string) {
    this.database = new Database(prepareHomeFiles(home), { timeout: LOCK_TIMEOUT_MS });
    try {
      this.database.pragma("journal_mode = WAL");
      // An acknowledged answer must survive a power failure, and erased text must be overwritten in the file.
      this.database.pragma("synchronous = FULL");
      // On macOS, a plain fsync leaves the data in the drive's cache.
      this.database.pragma("fullfsync = ON");
      this.database.pragma("secure_delete = ON");
      // The operating system caches the file too, so the library's default of 16 MB would duplicate those pages.
      this.database.pragma("cache_size = -4000");
      this.wasMigrated = applyMigrations(this.database);
    } catch (error) {
      this.database.close();
      throw error;
    }
    this.#transaction = this.database.transaction((callback) => callback());
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.#getPreparedStatement(sql).all(...parameters) as Row[];
  }

  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.#getPreparedStatement(sql).get(...parameters) as Row | undefined;
  }

  run(sql: string, ...parameters: unknown[]): Database.RunResult {
    return this.#getPreparedStatement(sql).run(...parameters);
  }

  /** Takes the write lock immediately, so that what `callback` reads is still valid when it writes. May be nested. */
  transaction<Result>(callback: () => Result): Result {
    return this.#transaction.immediate(callback) as Result;
  }

  /** Runs `callback` on a consistent view of the database, even while another process writes. */
  readTransaction<Result>(callback: () => Result): Result {
    return this.database.inTransaction ? callback() : (this.#transaction.deferred(callback) as Result);
  }

  /**
   * A transaction for data that can be recomputed. It skips fsync, so a power failure, but no crash, can lose it until
   * `syncToDisk` resolves.
   */
  derivedTransaction<Result>(callback: () => Result): Result {
    if (this.database.inTransaction) return this.transaction(callback);
    this.database.exec("PRAGMA synchronous = NORMAL");
    try {
      return this.transaction(callback);
    } finally {
      this.database.exec("PRAGMA synchronous = FULL");
    }
  }

  /**
   * Does in a background thread the fsync that `derivedTransaction` skips. A commit is in the WAL until a checkpoint,
   * which syncs by itself. SQLite holds no lock on the WAL, so closing a second descriptor releases none.
   */
  async syncToDisk(): Promise<void> {
    this.#walPath ??= `${this.get<{ file: string }>("SELECT file FROM pragma_database_list WHERE seq = 0")?.file}-wal`;
    const descriptor = openSync(this.#walPath, "r+");
    await promisify(fdatasync)(descriptor).finally(() => closeSync(descriptor));
  }

  /** Blocks between two transactions. SQLite's lock has no queue, so other processes would otherwise starve. */
  yieldWriteLock(): void {
    if (!this.database.inTransaction) sleepSync(WRITE_LOCK_YIELD_MS);
  }

  /**
   * Overwrites old page versions in the database file and its WAL. Returns false if another process still reads them.
   */
  purgeOldPages(): boolean {
    this.database.pragma(`busy_timeout = ${CHECKPOINT.timeoutMs}`);
    try {
      for (let attempt = 0; attempt < CHECKPOINT.maxAttempts; attempt++) {
        const busy = this.database.pragma("wal_checkpoint(TRUNCATE)", { simple: true });
        if (!busy) return true;
        this.yieldWriteLock();
      }
      return false;
    } finally {
      this.database.pragma(`busy_timeout = ${LOCK_TIMEOUT_MS}`);
    }
  }

  close(): void {
    this.database.close();
  }

  /** Queries write `LIMIT +?`, because a bare parameter there makes SQLite prepare the statement on every run. */
  #getPreparedStatement(sql: string): Database.Statement {
    return this.#statements.getOrInsertComputed(sql, () => this.database.prepare(sql));
  }
}
