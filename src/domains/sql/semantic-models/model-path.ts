import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

export const MODEL_FILE_PATTERN: RegExp = /\.(ya?ml|json)$/i;
export const DBT_FILES = { manifest: "manifest.json", catalog: "catalog.json" };

/** Returns the file to read if `location` is a YAML or JSON file, or a dbt project's `target` directory. */
export function findModelPath(location: string): string | undefined {
  const path = resolve(location);
  const stats = existsSync(path) ? statSync(path) : undefined;
  if (stats?.isDirectory()) return [join(path, DBT_FILES.manifest)].find((manifestPath) => existsSync(manifestPath));
  if (!stats?.isFile() || !MODEL_FILE_PATTERN.test(path)) return undefined;
  return basename(path) === DBT_FILES.catalog ? join(dirname(path), DBT_FILES.manifest) : path;
}
