import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { sumBy } from "../../../collections.js";

/** Up to this size, opening a file costs more than every check of it together. */
const SMALL_FILE_BYTES = 2 ** 20;

/** `version` changes with the file, its write-ahead log, or any file in the directory. */
export function readFileVersion(path: string): { version: string; isSmall: boolean } {
  try {
    const paths = statSync(path).isDirectory()
      ? readdirSync(path, { recursive: true, encoding: "utf8" }).map((name) => join(path, name))
      : [path, `${path}-wal`];
    const stats = paths.flatMap((file) => statSync(file, { throwIfNoEntry: false }) ?? []);
    return {
      version: stats.map(({ ino, size, ctimeMs }) => [ino, size, ctimeMs]).join(),
      isSmall: sumBy(stats, ({ size }) => size) <= SMALL_FILE_BYTES,
    };
  } catch {
    // The connector reports why the file cannot be read.
    return { version: "", isSmall: false };
  }
}
