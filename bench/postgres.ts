// Times `apel source add` on large PostgreSQL sources, and the latency of each question on them.
// Usage: (. .ci/postgres && node dist/bench/postgres.js)
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openEngine } from "../src/index.js";
import { computeQuantile } from "./support/statistics.js";
import { measureApelCommand } from "./support/timed-command.js";

const serverUrl = process.env.APEL_TEST_POSTGRES_URL;
if (!serverUrl) throw new Error("Set APEL_TEST_POSTGRES_URL, or run `. .ci/postgres` first.");

const JOIN_CLAUSE = "FROM t1 a JOIN t0 b ON b.id = a.parent_id";
const CANDIDATES = [
  "SELECT name FROM t0 WHERE total > 10",
  `SELECT b.name ${JOIN_CLAUSE} GROUP BY b.name ORDER BY sum(a.total) DESC LIMIT 1`,
  `SELECT b.city, count(*) ${JOIN_CLAUSE} WHERE a.status = 'paid' GROUP BY b.city`,
  "SELECT name FROM t0 WHERE id NOT IN (SELECT parent_id FROM t1)",
  "SELECT date_trunc('month', placed), avg(total) FROM t1 GROUP BY 1 ORDER BY 1",
  "SELECT DISTINCT ON (city) name FROM t0 WHERE 'new' = ANY (tags) ORDER BY city, total DESC",
];

function runPsql(url: string, script: string): void {
  execFileSync("psql", ["--quiet", "--set", "ON_ERROR_STOP=1", url], { input: script });
}

/** Returns SQL for a chain of tables, each with a foreign key to the previous one. */
function buildTablesScript(tableCount: number, rowCount: number): string {
  const buildTableScript = (_: unknown, tableIndex: number): string => `
    CREATE UNLOGGED TABLE t${tableIndex} (id int, parent_id int, name text, city text, status text, total numeric(8, 2),
      placed timestamptz, tags text[]);
    INSERT INTO t${tableIndex} SELECT i, 1 + i * 7 % ${rowCount}, 'name ' || i, 'city ' || i % 41, 'status ' || i % 3, i % 997 / 4.0,
      to_timestamp(1.6e9::float + i * 17), ARRAY['tag ' || i % 5] FROM generate_series(1, ${rowCount}) i;
    ALTER TABLE t${tableIndex} ADD PRIMARY KEY (id);
    ALTER TABLE t${tableIndex} ADD FOREIGN KEY (parent_id) REFERENCES t${Math.max(0, tableIndex - 1)} NOT VALID;`;
  return Array.from({ length: tableCount }, buildTableScript).join("");
}

/** Milliseconds from each submission or answer to the next question. The first includes starting PGlite. */
async function measureQuestionLatencies(home: string): Promise<number[]> {
  const engine = openEngine({ home });
  const times: number[] = [];
  try {
    for (const program of CANDIDATES) {
      engine.submit([{ source: "s", text: program, candidates: [{ program }] }]);
      for (;;) {
        const start = performance.now();
        const question = (await engine.next("ann", { expert: true }))?.question;
        if (!question) break;
        times.push(Math.round(performance.now() - start));
        const fits = await engine.sources.domain("s").judge([question], [program]);
        const choice = fits[0]?.[0]?.options[0] ?? "none";
        engine.answer({ person: "ann", question: question.id, choice, expert: true });
      }
    }
  } finally {
    await engine.close();
  }
  return times;
}

const SIZES: Record<string, [tableCount: number, rowCount: number]> = {
  "2 tables of 100 rows": [2, 100],
  "500 tables of 2,000 rows": [500, 2_000],
  "10 million rows": [2, 5_000_000],
};

const directory = mkdtempSync(join(tmpdir(), "apel-bench-"));
const database = `apel_bench_${process.pid}`;
const url = new URL(database, serverUrl).href;
const results: Record<string, object> = {};
try {
  for (const [label, [tableCount, rowCount]] of Object.entries(SIZES)) {
    runPsql(serverUrl, `CREATE DATABASE ${database}`);
    runPsql(url, buildTablesScript(tableCount, rowCount));
    const home = mkdtempSync(join(directory, "home-"));
    const addMeasurement = await measureApelCommand(home, "source", "add", "s", url);
    const [coldLatency, ...warmLatencies] = await measureQuestionLatencies(home);
    results[`${label}, live`] = {
      ...addMeasurement,
      "first question, ms": coldLatency,
      "median, ms": computeQuantile(warmLatencies, 0.5),
      "slowest, ms": Math.max(...warmLatencies),
    };

    const dumpPath = join(directory, "dump.sql");
    execFileSync("pg_dump", ["--file", dumpPath, url]);
    results[`${label}, dump`] = await measureApelCommand(home, "source", "add", "dump", dumpPath);
    runPsql(serverUrl, `DROP DATABASE ${database}`);
  }
  console.table(results);
} finally {
  runPsql(serverUrl, `SET client_min_messages = warning; DROP DATABASE IF EXISTS ${database}`);
  rmSync(directory, { recursive: true });
}
