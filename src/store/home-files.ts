import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../errors.js";
import { hashText } from "../hash.js";

export const STORE_FILE = "apel.db";
/** The directory of a home that holds each source's settings file. */
export const SETTINGS_DIRECTORY = "sources";

/** The directory of a home that holds loaded copies of large source files. It can be deleted at any time. */
export const CACHE_DIRECTORY = "cache";

const PAGE_BYTES = 4096;
/** A store is also empty between its creation by another process and that process's first write. */
const FIRST_WRITE_WAIT = { intervalMs: 50, maxAttempts: 40 };

export function getSourceCacheDirectory(home: string, source: string): string {
  // The library accepts any name.
  return join(home, CACHE_DIRECTORY, hashText(source).toString(16));
}

/** Creates `home` and its store file if needed, and makes its files private. Returns the path of the store. */
export function prepareHomeFiles(home: string): string {
  const path = join(home, STORE_FILE);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  try {
    // SQLite gives its journal files the mode of the database file.
    writeFileSync(path, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    assertStoreNotTruncated(path);
  }
  for (const name of readdirSync(home)) if (name.startsWith(STORE_FILE)) restrictFileModeToOwner(join(home, name));
  const settingsDirectory = join(home, SETTINGS_DIRECTORY);
  for (const name of existsSync(settingsDirectory) ? readdirSync(settingsDirectory) : [])
    if (name.includes(".yaml")) restrictFileModeToOwner(join(settingsDirectory, name));
  return path;
}

/**
 * SQLite opens an empty file as a new database, and reads a partial last page as zeros. It detects missing whole pages
 * itself.
 */
export function assertStoreNotTruncated(path: string): void {
  for (let attempt = 1; ; attempt++) {
    const { size } = statSync(path);
    if (size > 0 && size % PAGE_BYTES === 0) return;
    if (size > 0 || attempt === FIRST_WRITE_WAIT.maxAttempts) {
      throw new UserError(
        `${path} has ${size} bytes, so it is truncated or is not a store. Restore a backup, or delete it to start an empty home.`,
      );
    }
    sleepSync(FIRST_WRITE_WAIT.intervalMs);
  }
}

export function sleepSync(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

function restrictFileModeToOwner(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || (stats.mode & 0o077) === 0) return;
  try {
    chmodSync(path, stats.mode & 0o700);
  } catch (error) {
    // Another process deleted its journal file, or this user or file system cannot change modes.
    if (!["ENOENT", "EPERM", "ENOTSUP"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
}
