import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { SqlDefinition } from "../../../src/domains/sql/catalog/definition.js";
import { detectSourceOrigin } from "../../../src/domains/sql/catalog/origin.js";
import { DEFAULT_SOURCE_SETTINGS, type SourceSettings } from "../../../src/domains/sql/catalog/settings.js";
import { readDefinition } from "../../../src/domains/sql/definition-reader.js";

/** Builds a definition from a path or from the text of a SQLite script, in this process instead of the sandbox. */
export async function loadDefinition(
  pathOrScript: string,
  share: SourceSettings["share"] = [],
  overrides: Partial<SourceSettings> = {},
  dialect = "sqlite",
): Promise<SqlDefinition> {
  if (!existsSync(pathOrScript))
    return withTemporaryFiles({ "source.sql": pathOrScript }, (directory) =>
      loadDefinition(join(directory, "source.sql"), share, overrides, dialect),
    );
  const settings = { ...DEFAULT_SOURCE_SETTINGS, share, ...overrides };
  const source = detectSourceOrigin(pathOrScript, dialect);
  if (source.origin.format === "csv") Object.assign(source.origin, { readAs: settings.readAs });
  return readDefinition(source, settings);
}

/** Writes `files` to a temporary directory, runs `callback`, and then removes the directory. */
export async function withTemporaryFiles<Result>(
  files: Record<string, string | Uint8Array>,
  callback: (directory: string) => Promise<Result>,
) {
  const directory = mkdtempSync(join(tmpdir(), "apel-source-"));
  try {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(directory, name), content);
    return await callback(directory);
  } finally {
    rmSync(directory, { recursive: true });
  }
}
