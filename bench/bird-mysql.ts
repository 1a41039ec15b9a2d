// Checks the MySQL dialect against a real server on BIRD's tasks, from schemas alone.
// Usage: node dist/bench/bird-mysql.js DIRECTORY [EVERY]. DIRECTORY has tasks.jsonl and sources/NAME.sql.
import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Connection, createConnection } from "mysql2/promise";
import { getAt } from "../src/collections.js";
import { type Domain, type Example, isRefusedProgram } from "../src/domains/domain.js";
import type { Grid } from "../src/domains/scene.js";
import { openEngine, readSource } from "../src/index.js";
import { getToday } from "../src/today.js";

interface Task {
  id: string;
  source: string;
  gold: string;
  candidates: { program: string }[];
}

const [directory = process.env.APEL_BENCH_BIRD_MYSQL, every = "1"] = process.argv.slice(2);
const serverUrl = process.env.APEL_TEST_MYSQL_URL;
if (!directory || !serverUrl) throw new Error("Give the tasks' directory, and run `. .ci/mysql` first.");

const tasks = readFileSync(join(directory, "tasks.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line): Task => JSON.parse(line))
  .filter((_, index) => index % Number(every) === 0);
/** How many queries of each kind MySQL accepts or rejects, and how many of those apel admits. */
const admissions: Record<string, { queries: number; admitted: number }> = {};
const differences = { pairs: 0, reported: 0, confirmed: 0 };
const diffTimesMs: number[] = [];

/** Sorts the cells of each row, because `diff` ignores the order of columns. */
async function readRowBag(server: Connection, sql: string): Promise<string> {
  const [rows] = await server.query({ sql, rowsAsArray: true });
  const formatCell = (cell: unknown): string => (typeof cell === "number" ? cell.toPrecision(6) : `${cell}`);
  return (rows as unknown[][])
    .map((row) => JSON.stringify(row.map(formatCell).sort()))
    .sort()
    .join();
}

/** Inserts `example` into the real tables, so the server also checks its types and keys. */
async function differsOnServer(server: Connection, example: Example, pair: [string, string]): Promise<boolean> {
  await server.query(`SET timestamp = ${Date.parse(`${example.today ?? getToday()}T12:00Z`) / 1000}; BEGIN`);
  try {
    for (const [table, { columns, rows }] of Object.entries(example.database as Record<string, Grid>))
      await server.query("INSERT INTO ?? (??) VALUES ?", [table, columns, rows]);
    return (await readRowBag(server, pair[0])) !== (await readRowBag(server, pair[1]));
  } catch (error) {
    console.log(`${error}`);
    return false;
  } finally {
    await server.query("ROLLBACK");
  }
}

async function measureTask(server: Connection, domain: Domain, { id, gold, candidates }: Task): Promise<void> {
  const programs = [gold, ...candidates.map(({ program }) => program)];
  const results = await domain.admit(programs);
  for (const [index, result] of results.entries()) {
    // A query that apel repaired counts in its repaired form.
    const program = isRefusedProgram(result) ? getAt(programs, index) : result.program;
    const isValid = await server.prepare(program).then(
      () => true,
      () => false,
    );
    const kind = `${index === 0 ? "gold" : "candidates"} that MySQL ${isValid ? "accepts" : "rejects"}`;
    admissions[kind] ??= { queries: 0, admitted: 0 };
    admissions[kind].queries++;
    admissions[kind].admitted += Number(!isRefusedProgram(result));
    if (isValid === isRefusedProgram(result)) console.log(`${id}: ${JSON.stringify(result)}\n  ${program}`);
  }
  const [a, b] = results;
  if (!a || !b || isRefusedProgram(a) || isRefusedProgram(b)) return;
  const startMs = performance.now();
  const difference = await domain.diff(a.program, b.program);
  diffTimesMs.push(performance.now() - startMs);
  differences.pairs++;
  if (difference.verdict !== "different") return;
  differences.reported++;
  if (await differsOnServer(server, difference.example, [a.program, b.program])) differences.confirmed++;
  else console.log(`${id}: not confirmed\n  ${a.program}\n  ${b.program}\n  ${JSON.stringify(difference.example)}`);
}

const home = mkdtempSync(join(tmpdir(), "apel-bench-"));
const engine = openEngine({ home });
const server = await createConnection({
  uri: serverUrl,
  ssl: { rejectUnauthorized: false },
  charset: "utf8mb4_0900_ai_ci",
  flags: ["-IGNORE_SPACE"],
  multipleStatements: true,
  decimalNumbers: true,
  dateStrings: true,
});
const database = `apel_${randomUUID().slice(0, 8)}`;
try {
  for (const [source, sourceTasks] of Map.groupBy(tasks, (task) => task.source)) {
    const path = join(directory, "sources", `${source}.sql`);
    await server.query(`DROP DATABASE IF EXISTS ${database}; CREATE DATABASE ${database}; USE ${database};
      SET foreign_key_checks = 0, time_zone = '+00:00'; ${readFileSync(path, "utf8")}`);
    await engine.sources.put(await readSource(engine.sandbox, source, path, { dialect: "mysql" }));
    for (const task of sourceTasks) await measureTask(server, engine.sources.domain(source), task);
  }
} finally {
  await server.query(`DROP DATABASE IF EXISTS ${database}`);
  await Promise.all([server.end(), engine.close()]);
  rmSync(home, { recursive: true });
}
console.log(`bird-mysql: ${tasks.length} tasks`);
console.table(admissions);
const medianDiffMs = Math.round(diffTimesMs.sort((a, b) => a - b)[diffTimesMs.length >> 1] ?? 0);
console.table({ "gold against the first candidate": { ...differences, medianDiffMs } });
