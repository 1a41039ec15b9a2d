// Times `apel source add` on large sources, and measures the peak memory of the command and its child processes.
// Usage: node dist/bench/sources.js
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "better-sqlite3";
import { measureApelCommand } from "./support/timed-command.js";

const directory = mkdtempSync(join(tmpdir(), "apel-bench-"));

/** Creates a chain of tables, each with a foreign key to the previous one. Returns the file's path. */
function createDatabase(name: string, tableCount: number, rowCount: number): string {
  const path = join(directory, `${name}.sqlite`);
  const database = new Database(path);
  database.exec("PRAGMA journal_mode = OFF; PRAGMA foreign_keys = OFF; BEGIN");
  for (let tableIndex = 0; tableIndex < tableCount; tableIndex++) {
    database.exec(`
      CREATE TABLE t${tableIndex} (id INTEGER PRIMARY KEY, parent_id INTEGER REFERENCES t${Math.max(0, tableIndex - 1)},
        name TEXT, city TEXT, status TEXT, total REAL, quantity INTEGER, start_date TEXT, end_date TEXT, note TEXT);
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${rowCount})
      INSERT INTO t${tableIndex} SELECT i, 1 + i * 7 % ${rowCount}, 'name ' || i, 'city ' || (i % 41), 'status ' || (i % 3),
        i % 997 / 4.0, i % 13, date(2459000 + i % 900), date(2459010 + i % 900), iif(i % 5, NULL, 'note') FROM n`);
  }
  database.exec("COMMIT");
  database.close();
  return path;
}

function writeTextFile(name: string, header: string, rowCount: number, formatLine: (row: number) => string): string {
  const path = join(directory, name);
  writeFileSync(path, [header, ...Array.from({ length: rowCount }, (_, row) => formatLine(row + 1))].join("\n"));
  return path;
}

/** Returns the mean wall-clock milliseconds per search, including the command's startup. */
async function measureSearchMs(home: string): Promise<number> {
  const pairCount = 200;
  const buildQuery = (comparison: string): string =>
    `SELECT a.name FROM t1 a JOIN t0 b ON b.id = a.parent_id WHERE b.total ${comparison}`;
  const formatPair = (row: number): string =>
    JSON.stringify({ id: `p${row}`, source: "s", a: buildQuery(`> ${row}`), b: buildQuery(`>= ${row}`) });
  const { seconds } = await measureApelCommand(
    home,
    "diff",
    "--batch",
    writeTextFile("pairs.jsonl", formatPair(0), pairCount - 1, formatPair),
    "--json",
  );
  return Math.round((1000 * seconds) / pairCount);
}

const SOURCES: Record<string, () => string> = {
  "2 tables of 100 rows": () => createDatabase("small", 2, 100),
  "500 tables of 2,000 rows": () => createDatabase("wide", 500, 2_000),
  "10 million rows": () => createDatabase("long", 2, 5_000_000),
  "dump of 1 million rows": () =>
    writeTextFile(
      "dump.sql",
      "CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT, total REAL);",
      1_000_000,
      (row) => `INSERT INTO t VALUES(${row},'name ${row}',${row % 997}.25);`,
    ),
  "CSV of 1 million rows": () =>
    writeTextFile(
      "t.csv",
      "id,name,total,placed",
      1_000_000,
      (row) => `${row},name ${row},${row % 997}.25,2024-03-${10 + (row % 20)}`,
    ),
};

try {
  const results: Record<string, object> = {};
  for (const [label, createSource] of Object.entries(SOURCES)) {
    const path = createSource();
    for (const sharingArgs of [[], ["--share-values", "all"]]) {
      const home = mkdtempSync(join(directory, "home-"));
      const addMeasurement = await measureApelCommand(home, "source", "add", "s", path, ...sharingArgs);
      const searchMeasurement = path.endsWith(".sqlite") ? { "ms a search": await measureSearchMs(home) } : {};
      results[`${label}, ${sharingArgs.length > 0 ? "shared" : "private"}`] = {
        ...addMeasurement,
        ...searchMeasurement,
      };
    }
    rmSync(path);
  }
  console.table(results);
} finally {
  rmSync(directory, { recursive: true });
}
