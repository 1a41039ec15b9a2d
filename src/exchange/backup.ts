import { existsSync, writeFileSync } from "node:fs";
import { cp, mkdir, mkdtemp, open, readdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join, resolve, sep } from "node:path";
import Database from "better-sqlite3";
import { UserError } from "../errors.js";
import { assertStoreNotTruncated, CACHE_DIRECTORY, STORE_FILE } from "../store/home-files.js";

/**
 * Copies `home`, which may be in use, to the new directory `destination`. The copy is a home, and appears atomically.
 */
export async function backUpHome(home: string, destination: string, signal?: AbortSignal): Promise<void> {
  const [homePath, destinationPath] = [resolve(home), resolve(destination)];
  if (!existsSync(join(homePath, STORE_FILE))) throw new UserError(`${homePath} is not a home. Check --home.`);
  if (`${destinationPath}${sep}`.startsWith(`${homePath}${sep}`))
    throw new UserError("A backup must go outside the home.");
  if (existsSync(destinationPath) && (await readdir(destinationPath)).length > 0) {
    throw new UserError(`${destinationPath} is not empty, and a backup never overwrites. Name a new folder.`);
  }
  await mkdir(dirname(destinationPath), { recursive: true });
  const temporaryDirectory = await mkdtemp(`${destinationPath}.partial-`);
  try {
    copyStore(join(homePath, STORE_FILE), join(temporaryDirectory, STORE_FILE));
    await cp(homePath, temporaryDirectory, {
      recursive: true,
      filter: (path) => !isStoreOrLockFile(path, homePath) && path !== join(homePath, CACHE_DIRECTORY),
    });
    for (const entry of await readdir(temporaryDirectory, { recursive: true, withFileTypes: true })) {
      if (entry.isFile()) await fsyncPath(join(entry.parentPath, entry.name));
      else if (entry.isDirectory()) await fsyncDirectory(join(entry.parentPath, entry.name));
    }
    await fsyncDirectory(temporaryDirectory);
    signal?.throwIfAborted();
    await rename(temporaryDirectory, destinationPath);
    await fsyncDirectory(dirname(destinationPath));
  } finally {
    await rm(temporaryDirectory, { recursive: true, force: true });
  }
}

/** VACUUM INTO reads in one transaction. SQLite's backup API would restart after each write by the bot. */
function copyStore(storePath: string, copyPath: string): void {
  assertStoreNotTruncated(storePath);
  writeFileSync(copyPath, "", { mode: 0o600 });
  const database = new Database(storePath, { fileMustExist: true });
  try {
    database.prepare("VACUUM INTO ?").run(copyPath);
  } finally {
    database.close();
  }
}

async function fsyncPath(path: string): Promise<void> {
  // Windows syncs only a handle that can write. Elsewhere, a copied file may be read-only.
  await using handle = await open(path, process.platform === "win32" ? "r+" : "r");
  await handle.sync();
}

/** Makes the directory's entries survive a power failure. Windows cannot sync a directory. */
async function fsyncDirectory(path: string): Promise<void> {
  if (process.platform !== "win32") await fsyncPath(path);
}

/**
 * Whether `path` is the store, one of its journals or a lock file. Running processes own these, so they are not copied.
 */
function isStoreOrLockFile(path: string, home: string): boolean {
  return dirname(path) === home && (basename(path).startsWith(STORE_FILE) || basename(path).includes(".lock"));
}
