import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Database } from "better-sqlite3";
import type { CacheableOrigin } from "../../../catalog/catalog.js";
import { readFileVersion } from "../../../real-data/file-version.js";

/**
 * Returns where the database that was loaded from a large script or CSV file is kept. The name changes with the file
 * and with how it is read. Undefined if no copy is kept.
 */
export function getLoadedCopyPath({ cacheDirectory, ...origin }: CacheableOrigin): string | undefined {
  const { version, isSmall } = readFileVersion(origin.path);
  if (cacheDirectory === undefined || isSmall || version === "") return undefined;
  return join(
    cacheDirectory,
    `${createHash("sha256")
      .update(JSON.stringify([origin, version]))
      .digest("hex")}.db`,
  );
}

/** Writes `database` to `path` atomically, and deletes the copies of earlier versions. */
export function saveLoadedCopy(database: Database, path: string): void {
  const [directory, temporaryPath] = [dirname(path), `${path}.${process.pid}`];
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    writeFileSync(temporaryPath, "", { mode: 0o600 });
    database.pragma("query_only = OFF");
    database.prepare("VACUUM INTO ?").run(temporaryPath);
    renameSync(temporaryPath, path);
    for (const name of readdirSync(directory))
      if (name !== basename(path)) rmSync(join(directory, name), { force: true });
  } catch {
    // The disk is full, or another process was faster. The query does not need the copy.
    rmSync(temporaryPath, { force: true });
  } finally {
    database.pragma("query_only = ON");
  }
}
