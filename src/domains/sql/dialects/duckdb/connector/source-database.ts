import { statSync } from "node:fs";
import { basename, dirname, join, parse, sep } from "node:path";
import type { DuckDBConnection } from "@duckdb/node-api";
import { getErrorMessage, UserError } from "../../../../../errors.js";
import type { FileOrigin } from "../../../catalog/catalog.js";
import { quoteSqlIdentifier, quoteSqlString } from "../../../catalog/sql-tokenizer.js";
import { readScriptStatements, type ScriptStatement } from "../../../parser/script-statements.js";
import { describeError, getErrorClass, type LockedDatabase, openLockedDatabase } from "../engine/database.js";
import { duckdbGrammar } from "../syntax.js";
import { listParquetFiles } from "./parquet-files.js";
import { runWithTimeout } from "./source-queries.js";

const STATEMENT_TIMEOUT_MS = 20_000;
const IGNORED_STATEMENTS = ["begin", "commit", "end", "checkpoint", "analyze", "vacuum", "select", "pragma"];
const ALLOWED_STATEMENTS = ["create", "insert", "update", "delete", "alter", "drop", "comment"];

/** Opens a database file, Parquet files as views, or a script's result in memory. */
export async function openSourceDatabase({ format, path }: FileOrigin): Promise<LockedDatabase> {
  if (!statSync(path, { throwIfNoEntry: false })) throw new UserError(`${path} does not exist. Check the path.`);
  if (format === "duckdb_sql")
    return loadScript(readScriptStatements(duckdbGrammar.lexer, path), executeScriptStatement);
  try {
    return await openLockedDatabase(format === "parquet" ? { setup: listParquetStatements(path) } : { path });
  } catch (error) {
    const isLocked = getErrorMessage(error).includes("Could not set lock");
    const reason = isLocked ? "another program has it open for writing" : describeError(error).split("\n")[0];
    throw new UserError(`${path} cannot be read: ${reason}`.replace(/\.?$/, "."));
  }
}

/** Each file in the directory is a table, and so is each subdirectory, with its Hive partitions as columns. */
function listParquetStatements(path: string): string[] {
  const isDirectory = statSync(path).isDirectory();
  const directory = isDirectory ? path : dirname(path);
  const files = isDirectory ? listParquetFiles(path) : [basename(path)];
  const getTableName = (file: string): string => {
    const [first = "", ...rest] = file.split(sep);
    const isPartOfDirectory = rest.length > 0 ? first.includes("=") : /^(part[-.]\d|data_\d+\.)/.test(first);
    return isDirectory && isPartOfDirectory ? basename(directory) : rest.length > 0 ? first : parse(first).name;
  };
  const formatList = (names: string[]): string => `[${names.map((name) => quoteSqlString(join(directory, name)))}]`;
  const views = [...Map.groupBy(files, (file) => getTableName(file).replaceAll(".", "_"))].map(
    ([name, tableFiles]) =>
      `CREATE VIEW ${quoteSqlIdentifier(name)} AS SELECT * FROM read_parquet(${formatList(tableFiles)}, union_by_name = true)`,
  );
  return [`SET allowed_paths = ${formatList(files)}`, ...views];
}

/** Runs `execute` on each statement in a new database. An error names the file and the line. */
export async function loadScript(
  statements: Iterable<ScriptStatement>,
  execute: (connection: DuckDBConnection, statement: ScriptStatement) => Promise<void>,
): Promise<LockedDatabase> {
  const database = await openLockedDatabase();
  try {
    for (const statement of statements) {
      try {
        await runWithTimeout(database.connection, STATEMENT_TIMEOUT_MS, () => execute(database.connection, statement));
      } catch (error) {
        // Outside DDL, DuckDB's message may quote a private value.
        const isSafe =
          error instanceof UserError ||
          (getErrorClass(error) === "Catalog Error" && statement.tokens[0]?.word !== "insert");
        const reason = isSafe ? describeError(error).split("\n")[0] : `the statement failed (${getErrorClass(error)})`;
        throw new UserError(`${statement.location}: ${reason}`.replace(/[.!]?$/, "."));
      }
    }
  } catch (error) {
    database[Symbol.dispose]();
    throw error;
  }
  return database;
}

async function executeScriptStatement(connection: DuckDBConnection, { sql, tokens }: ScriptStatement): Promise<void> {
  const keyword = tokens[0]?.word ?? "";
  if (IGNORED_STATEMENTS.includes(keyword)) return;
  if (!ALLOWED_STATEMENTS.includes(keyword))
    throw new UserError("this statement is not allowed. A DuckDB script may only define tables and fill them");
  await connection.run(sql);
}
