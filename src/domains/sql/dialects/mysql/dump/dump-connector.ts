import Sqlite, { type Database as Connection } from "better-sqlite3";
import { sumBy } from "../../../../../collections.js";
import { UserError } from "../../../../../errors.js";
import { isRefusedProgram, type RefusedProgram, type SourceOutput } from "../../../../domain.js";
import type { Cell } from "../../../../scene.js";
import {
  type Catalog,
  createAllowListFilter,
  getSampleRowLimit,
  type SampledTable,
  truncateSample,
} from "../../../catalog/catalog.js";
import { quoteSqlIdentifier } from "../../../catalog/sql-tokenizer.js";
import type { QueryLimits } from "../../../dialect.js";
import { RandomSampler } from "../../../profiling/random-sampler.js";
import { runQueryOnDatabase } from "../../sqlite/connector/source-queries.js";
import { toCells } from "../../sqlite/execution/cells.js";
import { registerMysqlFunctions } from "../emulation/runtime/registration.js";
import { createSchemaAnalyzer } from "../emulation/schema-analyzer.js";
import { describeSchema } from "../emulation/schema-description.js";
import { createCellConverter } from "../emulation/stored-cells.js";
import { translateToSqlite } from "../emulation/translation/query-translator.js";
import { translateIndexedTable } from "../emulation/translation/table-translator.js";
import type { MysqlSchema } from "../schema/mysql-schema.js";
import type { MysqlTable } from "../schema/mysql-table.js";
import { readScriptRows, readScriptSchema } from "./script-reader.js";

export function readDumpCatalog(path: string, allowList: string[]): Catalog {
  const schema = readScriptSchema(path);
  const warnings: string[] = [];
  const { views } = describeSchema(schema, allowList, warnings);
  const isAllowed = createAllowListFilter(allowList);
  const tables = schema.tables.filter(({ name }) => isAllowed(name));
  const maxRows = getSampleRowLimit(sumBy(tables, ({ columns }) => columns.length));
  const samples = new Map(tables.map((table) => [table, { sampler: new RandomSampler<Cell[]>(maxRows), rowCount: 0 }]));
  readScriptRows(path, tables, (table, parseRow) => {
    const sample = samples.get(table);
    sample?.sampler.add(() => structuredClone(parseRow()));
    if (sample) sample.rowCount++;
  });
  using database = createDatabase();
  const sampledTables = [...samples].map(([table, { sampler, rowCount }]): SampledTable => {
    const rows = sampler.takeItems();
    if (rows.length > 0) rows.forEach(createRowInserter(database, schema, table));
    const tableSchema = schema.describeTable(table);
    const selectSql = `SELECT * FROM ${quoteSqlIdentifier(table.name)}`;
    const storedRows = rows.length > 0 ? database.prepare<[], unknown[]>(selectSql).raw().safeIntegers().all() : [];
    const sample = truncateSample(storedRows.map(toCells), tableSchema.columns);
    return { ...tableSchema, sample, complete: rowCount === rows.length };
  });
  return { tables: sampledTables, views, preamble: [], warnings };
}

/** Loads the tables that `queries` read into SQLite, and runs their translations. */
export function runQueriesOnDump(
  path: string,
  queries: string[],
  limits: QueryLimits,
): (SourceOutput | RefusedProgram)[] {
  const schema = readScriptSchema(path);
  const analyzer = createSchemaAnalyzer(describeSchema(schema, [], []));
  const readTables = new Set<MysqlTable>();
  const translations = queries.map((query): { sql: string } | RefusedProgram => {
    try {
      const analysis = analyzer.analyze(query);
      for (const { ranges } of analysis.scopesWithViews)
        for (const { table } of ranges) if (table) readTables.add(schema.getTable(table.name));
      return { sql: translateToSqlite(analyzer, query) };
    } catch (error) {
      if (error instanceof UserError) return { refusal: error.message };
      throw error;
    }
  });
  using database = createDatabase();
  const inserters = new Map([...readTables].map((table) => [table, createRowInserter(database, schema, table)]));
  readScriptRows(path, [...readTables], (table, parseRow) => inserters.get(table)?.(parseRow()));
  return translations.map((result) =>
    isRefusedProgram(result) ? result : runQueryOnDatabase(database, result.sql, limits),
  );
}

function createDatabase(): Connection & Disposable {
  // An empty filename creates a temporary database that spills to a file which SQLite has already unlinked.
  const database = new Sqlite("");
  registerMysqlFunctions(database);
  database.exec("BEGIN");
  return Object.assign(database, { [Symbol.dispose]: () => void database.close() });
}

/** Creates `table` in `database`, and returns a function that inserts one row. */
function createRowInserter(database: Connection, schema: MysqlSchema, table: MysqlTable): (row: Cell[]) => void {
  const tableSchema = schema.describeTable(table);
  for (const statement of translateIndexedTable(tableSchema)) database.exec(statement);
  const columns = [...tableSchema.columns.entries()].filter(([, { generated }]) => !generated);
  const converters = columns.map(([index, column]) => {
    const convertCell = createCellConverter(column);
    // A server without strict mode can hold values that its types do not allow, such as the date 0000-00-00.
    return (row: Cell[]): Cell => convertCell(row[index] ?? null) ?? row[index] ?? null;
  });
  const insert = database.prepare(`INSERT INTO ${quoteSqlIdentifier(table.name)} VALUES (${columns.map(() => "?")})`);
  return (row) => void insert.run(converters.map((getCell) => getCell(row)));
}
