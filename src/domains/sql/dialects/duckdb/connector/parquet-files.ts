import { globSync } from "node:fs";

/** Returns the paths, relative to `directory`, of the Parquet files in it and in its subdirectories. */
export function listParquetFiles(directory: string): string[] {
  return globSync("**/*.parquet", { cwd: directory }).sort();
}
