import { UserError } from "../../../../../errors.js";
import { type Catalog, getSampleRowLimit, SAMPLE_LIMITS } from "../../../catalog/catalog.js";
import { getTotalBytes, listScriptFiles } from "../../../scripts/script-files.js";
import { readDatabaseCatalog } from "../connector/catalog-builder.js";
import type { RunSql } from "../connector/connection.js";
import { getSharedPgliteSession, type PgliteSession } from "../execution/session.js";
import { restoreDump } from "./restorer.js";

/** The limit for restoring a whole dump, which happens in memory. */
const MAX_DUMP_MB = 100;
const TOTAL_COLUMN_COUNT_SQL =
  "SELECT sum(relnatts) FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'p') AND NOT relispartition";

/** Restores a dump's schema and a sample of its rows in PGlite, then reads the catalog as from a server. */
export async function readDumpCatalog(path: string, allowList: string[]): Promise<Catalog> {
  const session = await getSharedPgliteSession();
  let sampleSize: number | undefined = allowList.length > 0 ? SAMPLE_LIMITS.maxRows : undefined;
  // A dump's rows follow its table definitions, so the sample size is known by the first call. One extra row shows
  // whether the sample is incomplete.
  const getMaxRows = (): number => {
    sampleSize ??= getSampleRowLimit(Number(session.query(TOTAL_COLUMN_COUNT_SQL).rows[0]?.[0]));
    return sampleSize + 1;
  };
  const { warnings, validConstraintIds } = restoreDump(session, path, getMaxRows);
  return withReadOnlySession(session, async (runSql) => {
    const catalog = await readDatabaseCatalog(runSql, allowList, validConstraintIds);
    for (const table of catalog.tables) table.complete &&= table.sample.length < getMaxRows();
    return { ...catalog, warnings: [...warnings, ...catalog.warnings] };
  });
}

/** Restores every row of a dump in PGlite, and calls `callback` in a read-only transaction. */
export async function withRestoredDump<Result>(
  path: string,
  callback: (runSql: RunSql) => Promise<Result>,
): Promise<Result> {
  const sizeMb = Math.ceil(getTotalBytes(listScriptFiles(path)) / 2 ** 20);
  if (sizeMb > MAX_DUMP_MB)
    throw new UserError(
      `The dump has ${sizeMb} MB, and one of over ${MAX_DUMP_MB} MB cannot be queried. Add the live database as the source.`,
    );
  const session = await getSharedPgliteSession();
  restoreDump(session, path, () => Number.POSITIVE_INFINITY);
  return withReadOnlySession(session, callback);
}

async function withReadOnlySession<Result>(
  session: PgliteSession,
  callback: (runSql: RunSql) => Promise<Result>,
): Promise<Result> {
  session.execute("BEGIN READ ONLY");
  try {
    return await callback(async (sql) => session.query(sql));
  } finally {
    session.execute("ROLLBACK");
  }
}
