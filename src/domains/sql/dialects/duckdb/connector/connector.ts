import { UserError } from "../../../../../errors.js";
import type { RefusedProgram, SourceOutput } from "../../../../domain.js";
import { type Catalog, createAllowListFilter, type FileOrigin } from "../../../catalog/catalog.js";
import type { QueryLimits } from "../../../dialect.js";
import { getErrorClass } from "../engine/database.js";
import { readDatabaseCatalog } from "./catalog-reader.js";
import { openSourceDatabase } from "./source-database.js";
import { runSourceQueries } from "./source-queries.js";

export async function readCatalog(origin: FileOrigin, allowList: string[]): Promise<Catalog> {
  using database = await openSourceDatabase(origin);
  try {
    return await readDatabaseCatalog(
      database.connection,
      createAllowListFilter(allowList),
      origin.format === "parquet",
    );
  } catch (error) {
    if (getErrorClass(error) === "error") throw error;
    throw new UserError(`${origin.path} cannot be read (${getErrorClass(error)}).`);
  }
}

export async function runQueries(
  origin: FileOrigin,
  queries: string[],
  limits: QueryLimits,
): Promise<(SourceOutput | RefusedProgram)[]> {
  using database = await openSourceDatabase(origin);
  return await runSourceQueries(database.connection, queries, limits, (sql) => sql);
}
