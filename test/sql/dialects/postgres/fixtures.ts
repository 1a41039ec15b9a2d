import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSourceDefinition } from "../../../../src/domains/sql/catalog/definition-builder.js";
import { DEFAULT_SOURCE_SETTINGS, type SourceSettings } from "../../../../src/domains/sql/catalog/settings.js";
import { dialect } from "../../../../src/domains/sql/dialects/postgres/dialect.js";
import { withTemporaryFiles } from "../../catalog/fixtures.js";

export const SHOP_PATH = join(import.meta.dirname, "shop.sql");
export const SHOP_SQL = readFileSync(SHOP_PATH, "utf8");

/** Reads the catalog of `dump` in this process, without the sandbox. */
export function readDumpCatalog(dump: string | Uint8Array, allowList: string[] = []) {
  return withTemporaryFiles({ "dump.sql": dump }, (directory) =>
    dialect.createConnector({ format: "pg_dump", path: join(directory, "dump.sql") }).readCatalog(allowList),
  );
}

export async function createDumpDefinition(dump: string, share: SourceSettings["share"] = []) {
  const origin = { format: "pg_dump", path: SHOP_PATH } as const;
  return buildSourceDefinition(dialect, await readDumpCatalog(dump), {
    dialect: "postgres",
    origin,
    settings: { ...DEFAULT_SOURCE_SETTINGS, share },
  });
}
