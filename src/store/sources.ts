import { randomUUID } from "node:crypto";
import { memoizeByText } from "../collections.js";
import { getDefinitionCodec } from "../domains/definition-schemas.js";
import type { Source } from "../domains/registry.js";
import { SOURCE_SETTINGS_JSON } from "./schemas.js";
import type { Store } from "./store.js";

/** Every click lists the sources, to check what its channel may see. */
const parseSettings = memoizeByText(SOURCE_SETTINGS_JSON.parse);

export function upsertSourceRow(store: Store, { definition, ...settings }: Source): void {
  store.run(
    "REPLACE INTO sources (name, revision, settings, definition) VALUES (?, ?, ?, ?)",
    settings.name,
    randomUUID(),
    SOURCE_SETTINGS_JSON.stringify(settings),
    getDefinitionCodec(settings.kind).stringify(definition),
  );
}

export function getSourceRevision(store: Store, name: string): string | undefined {
  return store.get<{ revision: string }>("SELECT revision FROM sources WHERE name = ?", name)?.revision;
}

export function readStoredSource(store: Store, name: string): { revision: string; source: Source } | undefined {
  const row = store.get<{ revision: string; settings: string; definition: string }>(
    "SELECT revision, settings, definition FROM sources WHERE name = ?",
    name,
  );
  if (!row) return undefined;
  const settings = SOURCE_SETTINGS_JSON.parse(row.settings);
  return {
    revision: row.revision,
    source: { ...settings, definition: getDefinitionCodec(settings.kind).parse(row.definition) },
  };
}

export function listSources(store: Store): Omit<Source, "definition">[] {
  return store
    .all<{ settings: string }>("SELECT settings FROM sources ORDER BY name")
    .map((row) => ({ ...parseSettings(row.settings) }));
}

export function deleteSource(store: Store, name: string): void {
  store.run("DELETE FROM sources WHERE name = ?", name);
}

/** Returns how often a source named `name`, in any letter case, has been written or removed. */
export function getSourceVersion(store: Store, name: string): number {
  const sql = "SELECT version FROM source_versions WHERE name = ?";
  return store.get<{ version: number }>(sql, name.toLowerCase())?.version ?? 0;
}

export function incrementSourceVersion(store: Store, name: string): void {
  const sql = "INSERT INTO source_versions VALUES (?, 1) ON CONFLICT DO UPDATE SET version = version + 1";
  store.run(sql, name.toLowerCase());
}
