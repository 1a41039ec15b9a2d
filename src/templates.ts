import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { getErrorMessage, UserError } from "./errors.js";
import { getDerivedCachePath, getPackagePath, writeCacheFile } from "./package-files.js";
import { readTextFile } from "./text-decoding.js";

/** The parser is loaded on first use, because loading it takes a tenth of a short command. */
const loadYaml = (): typeof import("yaml") => createRequire(import.meta.url)("yaml");
const templateCache = new Map<string, unknown>();

/** Returns the parsed YAML file `templates/<fileName>`. It is read once, from a cached copy in JSON if there is one. */
export function readYamlTemplateFile(fileName: string): unknown {
  return templateCache.getOrInsertComputed(fileName, () => {
    const path = getPackagePath("templates", fileName);
    const cachePath = getDerivedCachePath(path, "json");
    if (existsSync(cachePath)) return JSON.parse(readFileSync(cachePath, "utf8"));
    const content = readYamlFile(path);
    writeCacheFile(cachePath, JSON.stringify(content));
    return content;
  });
}

export function readYamlFile(path: string): unknown {
  const text = readTextFile(path);
  try {
    return loadYaml().parse(text);
  } catch (error) {
    throw new UserError(`${path} does not parse: ${getErrorMessage(error)}`);
  }
}

/** Returns the entry `key` under `section` of a template file. Throws if it is missing. */
export function getTemplateEntry<Entry = string>(fileName: string, section: string, key: string): Entry {
  const entry = (readYamlTemplateFile(fileName) as Record<string, Record<string, Entry> | undefined>)[section]?.[key];
  if (entry === undefined) throw new Error(`templates/${fileName} has no "${key}" under "${section}".`);
  return entry;
}

/** Substitutes the `{placeholders}` of `template`. `values` are not expanded recursively, so user text is preserved. */
export function fillPlaceholders(template: string, values: Record<string, string | string[]>): string {
  return template.replace(/\{(\w+)\}/g, (placeholder, name: string) => [values[name] ?? placeholder].flat().join(", "));
}
