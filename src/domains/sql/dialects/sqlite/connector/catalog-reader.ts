import Database from "better-sqlite3";
import { sumBy, unique } from "../../../../../collections.js";
import { getErrorMessage } from "../../../../../errors.js";
import {
  type Catalog,
  createAllowListFilter,
  type FileOrigin,
  getSampleRowLimit,
  SAMPLE_LIMITS,
  type TableSchema,
  type ViewSchema,
} from "../../../catalog/catalog.js";
import { getNonCommentTokens, quoteSqlIdentifier, unquoteToken } from "../../../catalog/sql-tokenizer.js";
import { startsWithTokens } from "../../../catalog/token-patterns.js";
import { connectToSource, createReadError, type SourceConnection } from "./connection.js";
import { executeCreateStatement, extractViewQuery } from "./ddl.js";
import { sampleTable } from "./table-sample.js";
import { buildTableSchema, readForeignKeys } from "./table-schema.js";

interface SchemaEntry {
  name: string;
  kind: "table" | "view" | "virtual" | "shadow" | "index";
  tableName: string;
  sql: string;
  withoutRowid: number;
}

const SCHEMA_ENTRIES_SQL = `
  WITH list AS MATERIALIZED (SELECT name, type, wr FROM pragma_table_list WHERE schema = 'main')
  SELECT s.name, coalesce(list.type, s.type) AS kind, s.tbl_name AS tableName, s.sql, list.wr AS withoutRowid
  FROM sqlite_schema s LEFT JOIN list USING (name)
  WHERE s.type <> 'trigger' AND s.sql NOT NULL AND s.name NOT LIKE 'sqlite\\_%' ESCAPE '\\' ORDER BY s.rowid`;

/** Reads a SQLite file, a script or CSV files. */
export async function readCatalog(origin: FileOrigin, allowList: string[]): Promise<Catalog> {
  const source = await connectToSource(origin, allowList, 10 * SAMPLE_LIMITS.maxRows);
  const emptyDatabase = new Database(":memory:");
  try {
    return buildCatalog(source, emptyDatabase, createAllowListFilter(allowList));
  } catch (error) {
    throw error instanceof Database.SqliteError ? createReadError(origin.path, error.code) : error;
  } finally {
    emptyDatabase.close();
    source.database.close();
  }
}

/** Executes each DDL statement on `emptyDatabase`, so that the catalog contains only DDL that is known to run. */
function buildCatalog(
  source: SourceConnection,
  emptyDatabase: Database.Database,
  isAllowed: (name: string) => boolean,
): Catalog {
  const entries = source.database.prepare(SCHEMA_ENTRIES_SQL).all() as SchemaEntry[];
  const getAllowedEntries = (kind: SchemaEntry["kind"]): SchemaEntry[] =>
    entries.filter((entry) => entry.kind === kind && isAllowed(entry.tableName));
  const warnings = [
    ...(source.warnings ?? []),
    ...getAllowedEntries("virtual").map(({ name }) => `The virtual table ${name} is left out.`),
  ];
  const uniqueIndexes = Map.groupBy(
    getAllowedEntries("index").filter(({ sql }) => startsWithTokens(getNonCommentTokens(sql), "CREATE UNIQUE")),
    ({ tableName }) => tableName.toLowerCase(),
  );

  const schemas = new Map<string, TableSchema>();
  for (const entry of getAllowedEntries("table")) {
    const statements = [entry, ...(uniqueIndexes.get(entry.name.toLowerCase()) ?? [])];
    try {
      const ddl = emptyDatabase.transaction(() =>
        statements.map(({ sql }) => executeCreateStatement(emptyDatabase, sql)),
      )();
      schemas.set(entry.name.toLowerCase(), buildTableSchema(emptyDatabase, entry.name, ddl));
    } catch (error) {
      warnings.push(`The table ${entry.name} is left out: ${getErrorMessage(error)}.`);
    }
  }
  const maxRows = getSampleRowLimit(sumBy(schemas.values(), (table) => table.columns.length));
  const withoutRowidTables = new Set(entries.filter((entry) => entry.withoutRowid).map(({ name }) => name));
  const tables = [...schemas.values()].map((table) => {
    const guessedKey = source.guessedKeys?.get(table.name);
    return {
      ...table,
      ...(guessedKey && { primaryKey: [guessedKey], keyGuessed: true }),
      foreignKeys: readForeignKeys(emptyDatabase, table, schemas),
      ...sampleTable(source.database, table, !withoutRowidTables.has(table.name), maxRows),
    };
  });
  const relationNames = new Map(tables.map(({ name }) => [name.toLowerCase(), name]));
  return {
    tables,
    views: readViews(getAllowedEntries("view"), emptyDatabase, relationNames, warnings),
    preamble: [],
    csvTables: source.csvTables,
    warnings,
  };
}

/** A view may depend on one that is defined later, so failed views are retried until a pass creates none. */
function readViews(
  entries: SchemaEntry[],
  emptyDatabase: Database.Database,
  relationNames: Map<string, string>,
  warnings: string[],
): ViewSchema[] {
  const views: ViewSchema[] = [];
  const failures = new Map<SchemaEntry, string>();
  for (const entry of entries) {
    const validationSql = `SELECT * FROM ${quoteSqlIdentifier(entry.name)}`;
    try {
      const ddl = executeCreateStatement(emptyDatabase, entry.sql, validationSql);
      const sql = extractViewQuery(ddl);
      const referencedNames = unique(
        getNonCommentTokens(sql).flatMap((token) => relationNames.get(unquoteToken(token).toLowerCase()) ?? []),
      );
      const columns = emptyDatabase
        .prepare(validationSql)
        .columns()
        .map(({ name }) => name);
      views.push({ name: entry.name, columns, reads: referencedNames, sql, ddl });
      relationNames.set(entry.name.toLowerCase(), entry.name);
    } catch (error) {
      failures.set(entry, `The view ${entry.name} is left out: ${getErrorMessage(error)}.`);
    }
  }
  if (views.length > 0) return [...views, ...readViews([...failures.keys()], emptyDatabase, relationNames, warnings)];
  warnings.push(...failures.values());
  return [];
}
