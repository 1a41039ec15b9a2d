import { mkdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";

const packageRoot = dirname(createRequire(import.meta.url).resolve("apel-bot/package.json"));

/** Returns the absolute path of a file that ships with the package, such as a template. */
export function getPackagePath(...segments: string[]): string {
  return join(packageRoot, ...segments);
}

/** Returns a path in the directory of files that only speed up starting. A read-only installation works without them. */
export function getCachePath(name: string): string {
  return getPackagePath("dist", "cache", name);
}

/** Returns the cache path for something derived from the file at `sourcePath`. It changes whenever that file does. */
export function getDerivedCachePath(sourcePath: string, extension: string): string {
  const { size, mtimeMs } = statSync(sourcePath);
  return getCachePath(`${basename(sourcePath)}-${size}-${Math.round(mtimeMs)}.${extension}`);
}

/** Writes a cache file atomically. Does nothing if it cannot, as in a read-only installation. */
export function writeCacheFile(path: string, content: string | Uint8Array): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.${process.pid}`, content);
    renameSync(`${path}.${process.pid}`, path);
  } catch {
    // The next start is only slower.
  }
}
