import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import { getErrorMessage } from "../../../../../errors.js";

/** Unless these are set at creation, DuckDB downloads and loads extensions by itself. */
const CREATION_OPTIONS = {
  autoinstall_known_extensions: "false",
  autoload_known_extensions: "false",
  allow_community_extensions: "false",
  // An internal error in one query must not fail those after it.
  disable_database_invalidation: "true",
  memory_limit: "1GB",
  // More threads would make the order of rows vary between runs.
  threads: "1",
};

export interface DatabaseOptions {
  /** A database file, which is opened read-only. By default the database is empty and in memory. */
  path?: string;
  /** These run before files are locked out. */
  setup?: string[];
}

/** A database that can open no file, network connection or extension, and whose settings cannot be changed. */
export interface LockedDatabase extends Disposable {
  instance: DuckDBInstance;
  connection: DuckDBConnection;
}

export async function openLockedDatabase({ path, setup = [] }: DatabaseOptions = {}): Promise<LockedDatabase> {
  const instance = await DuckDBInstance.create(path, {
    ...CREATION_OPTIONS,
    ...(path && { access_mode: "READ_ONLY" }),
  });
  const connection = await instance.connect();
  const close = (): void => {
    connection.closeSync();
    instance.closeSync();
  };
  try {
    const lockdown = ["SET enable_external_access = false", "SET lock_configuration = true"];
    await connection.run(["SET GLOBAL TimeZone = 'UTC'", "SET temp_directory = ''", ...setup, ...lockdown].join(";"));
  } catch (error) {
    close();
    throw error;
  }
  return { instance, connection, [Symbol.dispose]: close };
}

/** Returns DuckDB's message without the excerpt of the statement, which may be a rewritten one. */
export function describeError(error: unknown): string {
  return getErrorMessage(error)
    .replace(/^Failed to \w+ statements?: /, "")
    .replace(/\s*\n(LINE \d+:|\tCandidate|Stack Trace).*/s, "");
}

/** Returns the class of an error, such as "Conversion Error". Unlike the message, it contains no value. */
export function getErrorClass(error: unknown): string {
  return /^[A-Za-z ]{1,30} Error\b/.exec(describeError(error))?.[0] ?? "error";
}
