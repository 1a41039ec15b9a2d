import { existsSync } from "node:fs";
import Database from "better-sqlite3";
import { getErrorMessage, UserError } from "../../../../../errors.js";
import type { FileOrigin } from "../../../catalog/catalog.js";
import type { CsvTableSchema } from "../../../csv/csv-settings.js";
import { shadowTablesWithUnknownCollations } from "./collations.js";
import { getLoadedCopyPath, saveLoadedCopy } from "./loaded-copy.js";

export interface SourceConnection {
  database: Database.Database;
  /** Guessed primary keys of CSV files, by table name. */
  guessedKeys?: Map<string, string>;
  csvTables?: CsvTableSchema[];
  warnings?: string[];
}

/** Opens all of a source's real data, read-only. The caller must close the database. */
export async function openSourceDatabase(origin: FileOrigin): Promise<Database.Database> {
  const copyPath = origin.format === "sqlite" ? undefined : getLoadedCopyPath(origin);
  if (copyPath && existsSync(copyPath)) return openDatabaseFile(copyPath);
  const { database } = await connectToSource(origin, [], Number.POSITIVE_INFINITY);
  if (copyPath) saveLoadedCopy(database, copyPath);
  if (origin.format === "sqlite") shadowTablesWithUnknownCollations(database);
  return database;
}

/**
 * Opens a SQLite file, or loads a script or CSV file into a temporary database with at most about `maxRows` rows per
 * table.
 */
export async function connectToSource(
  origin: FileOrigin,
  allowList: string[],
  maxRows: number,
): Promise<SourceConnection> {
  const { path } = origin;
  if (origin.format === "sqlite") return { database: openDatabaseFile(path) };
  // An empty filename creates a temporary database that spills to a file which SQLite has already unlinked.
  const database = new Database("");
  try {
    database.exec("PRAGMA foreign_keys = OFF; PRAGMA trusted_schema = OFF; BEGIN");
    const loadResult =
      origin.format === "csv"
        ? await (await import("./csv-loader.js")).loadCsv(database, origin, allowList, maxRows)
        : (await import("./script-loader.js")).loadSqlScript(database, path, maxRows);
    database.exec("COMMIT; PRAGMA query_only = ON");
    return { database, ...loadResult };
  } catch (error) {
    database.close();
    throw (error as NodeJS.ErrnoException).syscall ? createReadError(path, error) : error;
  }
}

function openDatabaseFile(path: string): Database.Database {
  try {
    const database = new Database(path, { readonly: true, fileMustExist: true });
    database.exec("PRAGMA trusted_schema = OFF; SELECT count(*) FROM sqlite_schema");
    return database;
  } catch (error) {
    throw createReadError(path, error);
  }
}

export function createReadError(path: string, error: unknown): UserError {
  return new UserError(
    `${path} cannot be read (${getErrorMessage(error)}). Check that it is there, readable and whole.`,
  );
}
