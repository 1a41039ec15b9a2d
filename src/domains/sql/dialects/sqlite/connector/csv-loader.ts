import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { Database } from "better-sqlite3";
import { CsvRowSpool } from "../../../../../csv/row-spool.js";
import { UserError } from "../../../../../errors.js";
import { createAllowListFilter, type FileOrigin } from "../../../catalog/catalog.js";
import { quoteSqlIdentifier } from "../../../catalog/sql-tokenizer.js";
import { CSV_COLUMN_FORMATS, CSV_FILE_PATTERN, type CsvTableSchema } from "../../../csv/csv-settings.js";
import { type CsvTable, readCsvTable } from "../../../csv/csv-table.js";
import {
  getEntityName,
  isKeyColumnName,
  isNumericCodeColumnName,
  toNamePhrase,
} from "../../../profiling/name-heuristics.js";

const ROW_SETTING_SUFFIX = /:(\d+|totals|notes)$/;

/** Creates one table per CSV file. Column types are inferred from all rows, even if a finite `maxRows` asks for only a sample. */
export async function loadCsv(
  database: Database,
  { path, readAs = {}, csvTables: storedTables }: FileOrigin,
  allowList: string[],
  maxRows: number,
): Promise<{ csvTables: CsvTableSchema[]; guessedKeys: Map<string, string>; warnings: string[] }> {
  const settings = Object.fromEntries(Object.entries(readAs).map(([key, value]) => [key.toLowerCase(), value]));
  const isAllowed = createAllowListFilter(storedTables?.map(({ name }) => name) ?? allowList);
  const tables: CsvTable[] = [];
  const guessedKeys = new Map<string, string>();
  for (const file of listCsvFiles(path)) {
    const name = basename(file).replace(CSV_FILE_PATTERN, "").normalize("NFC");
    if (!isAllowed(name)) continue;
    if (tables.some((table) => table.name.toLowerCase() === name.toLowerCase()))
      throw new UserError(`Two files would both be the table ${name}. Rename one.`);
    using spool = Number.isFinite(maxRows) ? undefined : new CsvRowSpool();
    const storedColumns = storedTables?.find((stored) => stored.name === name)?.columns;
    const table = await readCsvTable(file, name, settings, { storedColumns, spool });
    tables.push(table);
    createAndLoadCsvTable(database, table);
    const key = !storedTables && guessPrimaryKey(database, table);
    if (key) guessedKeys.set(name, key);
  }
  assertCsvSettingsApply(settings, tables);
  const csvTables = tables.map(({ name, columns }) => ({ name, columns }));
  return { csvTables, guessedKeys, warnings: tables.flatMap(({ warnings }) => warnings) };
}

function listCsvFiles(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path).filter((name) => CSV_FILE_PATTERN.test(name) && !/^(\.|~\$)/.test(name));
  if (names.length === 0) throw new UserError(`${path} has no .csv, .tsv or .sql files.`);
  return names.sort().map((name) => join(path, name));
}

function createAndLoadCsvTable(database: Database, { name, columns, scanRows }: CsvTable): void {
  const declarations = columns.map(
    (column) => `${quoteSqlIdentifier(column.name)} ${column.type}${column.unit ? ` /* In ${column.unit} */` : ""}`,
  );
  database.exec(`CREATE TABLE ${quoteSqlIdentifier(name)} (${declarations.join(", ")})`);
  const insert = database.prepare(
    `INSERT INTO ${quoteSqlIdentifier(name)} VALUES (${columns.map(() => "?").join(", ")})`,
  );
  scanRows((values) => void insert.run(values));
}

function assertCsvSettingsApply(settings: Record<string, string>, tables: CsvTable[]): void {
  for (const [key, value] of Object.entries(settings)) {
    const isFormat = CSV_COLUMN_FORMATS.some((format) => format === value);
    const applies = tables.some(({ name, columns }) =>
      isFormat
        ? columns.some((column) => `${name}.${column.name}`.toLowerCase() === key)
        : key.replace(ROW_SETTING_SUFFIX, ":") === `${name.toLowerCase()}:`,
    );
    if (!applies) throw new UserError(`There is no ${isFormat ? "column" : "line"} "${key}" to read as ${value}.`);
  }
}

/**
 * Returns a non-null, unique column that is named like this table's identifier, or else the first column if it is named
 * like a key and is non-null and unique.
 */
function guessPrimaryKey(database: Database, { name: table, columns }: CsvTable): string | undefined {
  const columnNames = columns.map(({ name }) => name);
  const keyPhrases = ["id", ...["id", "code", "number", "no", "key"].map((word) => `${getEntityName(table)} ${word}`)];
  const leadingKeyColumns = columnNames
    .slice(0, 1)
    .filter((name) => isKeyColumnName(name) || isNumericCodeColumnName(name) || toNamePhrase(name) === "sku");
  return [...columnNames.filter((name) => keyPhrases.includes(toNamePhrase(name))), ...leadingKeyColumns].find((name) =>
    database
      .prepare(`SELECT count(DISTINCT ${quoteSqlIdentifier(name)}) = count(*) FROM ${quoteSqlIdentifier(table)}`)
      .pluck()
      .get(),
  );
}
