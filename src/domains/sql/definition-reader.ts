import type { SqlDefinition } from "./catalog/definition.js";
import { buildSourceDefinition } from "./catalog/definition-builder.js";
import type { ResolvedOrigin } from "./catalog/origin.js";
import type { SourceSettings } from "./catalog/settings.js";
import { loadDialect } from "./dialect-registry.js";

/** Reads a source through its dialect's connector, and profiles it. */
export async function readDefinition(
  { password, ...source }: ResolvedOrigin,
  settings: SourceSettings,
): Promise<SqlDefinition> {
  const dialect = await loadDialect(source.dialect);
  const catalog = await dialect.createConnector(source.origin, password).readCatalog(settings.tables);
  const origin = catalog.csvTables ? { ...source.origin, csvTables: catalog.csvTables } : source.origin;
  return buildSourceDefinition(dialect, catalog, { ...source, origin, settings });
}

export interface DefinitionReader {
  readDefinition: typeof readDefinition;
}

/** The entry point for the sandbox. */
export function open(): DefinitionReader {
  return { readDefinition: readDefinition };
}
