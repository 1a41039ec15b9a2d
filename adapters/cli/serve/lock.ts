import { mkdirSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { UserError } from "../../../src/errors.js";

/**
 * Takes an exclusive lock on `home`, because two bots would both send its outbox. Returns the function that releases
 * it. SQLite uses an operating system lock, which is released on any exit, so a killed bot never blocks the next one.
 */
export function lockHome(home: string): () => void {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const lock = new Database(join(home, "serve.lock"), { timeout: 0 });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    if (!(error instanceof Database.SqliteError) || error.code !== "SQLITE_BUSY") throw error;
    throw new UserError(`Another apel serve is running on ${home}. Stop it first, or give this one another --home.`);
  }
  return () => lock.close();
}
