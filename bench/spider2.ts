// Measures how many of Spider 2.0's gold queries are admitted, and for how many `diff` against the same query without
// rows finds an example.
// Usage: node dist/bench/spider2.js DIRECTORY [STRIDE [OFFSET]], or APEL_BENCH_SPIDER2=DIRECTORY npm run bench
// DIRECTORY has tasks.jsonl, with `id`, `dialect`, `source` and `gold` on each line, and sources/SOURCE.sql.
// Every query is admitted, and every STRIDE-th is compared.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { sumBy } from "../src/collections.js";
import { isRefusedProgram } from "../src/domains/domain.js";
import { detectSourceOrigin } from "../src/domains/sql/catalog/origin.js";
import { DEFAULT_SOURCE_SETTINGS } from "../src/domains/sql/catalog/settings.js";
import { readDefinition } from "../src/domains/sql/definition-reader.js";
import { loadDialect } from "../src/domains/sql/dialect-registry.js";
import { SqlDomain } from "../src/domains/sql/sql-domain.js";
import { getCpuTimeMs } from "../src/sandbox/cpu-time.js";

const MAX_EXAMPLE_ROWS = 30;
/** A comparison that takes more CPU time counts as finding nothing. */
const TIMEOUT_MS = 10_000;

class TimeoutError extends Error {}

interface Task {
  id: string;
  dialect: string;
  source: string;
  gold: string;
}

interface TaskResult {
  dialect: string;
  isAdmitted: boolean;
  /** Unset outside the sample. */
  isFound?: boolean;
  seconds?: number;
}

const [directory = process.env.APEL_BENCH_SPIDER2, stride = "1", offset = "0"] = parseArgs({
  allowPositionals: true,
}).positionals;
if (!directory) throw new Error("Give the data directory as an argument, or in APEL_BENCH_SPIDER2.");
const tasks = readFileSync(join(directory, "tasks.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line) as Task);

const results: TaskResult[] = [];
for (const [source, sourceTasks] of Map.groupBy(tasks, (task) => task.source)) {
  const origin = detectSourceOrigin(join(directory, "sources", `${source}.sql`), sourceTasks[0]?.dialect);
  const definition = await readDefinition(origin, DEFAULT_SOURCE_SETTINGS);
  const dialect = await loadDialect(definition.dialect);
  const executor = await dialect.createExecutor(definition);
  const evaluate = executor.evaluate.bind(executor);
  let startMs = 0;
  executor.evaluate = (evaluations) =>
    getCpuTimeMs() - startMs > TIMEOUT_MS ? Promise.reject(new TimeoutError()) : evaluate(evaluations);
  const domain = new SqlDomain(definition, dialect, executor);
  for (const task of sourceTasks) {
    const isSampled = tasks.indexOf(task) % Number(stride) === Number(offset);
    const [admitted] = await domain.admit([task.gold]);
    if (!admitted || isRefusedProgram(admitted)) {
      console.log(`${task.id} is refused: ${admitted?.refusal}`);
      results.push({ dialect: task.dialect, isAdmitted: false, isFound: isSampled ? false : undefined });
    } else if (isSampled) {
      startMs = getCpuTimeMs();
      const difference = await domain
        .diff(admitted.program, `SELECT * FROM (${admitted.program}) AS gold WHERE 1 = 0`)
        .catch((error) => (error instanceof TimeoutError ? { verdict: "timeout" as const } : Promise.reject(error)));
      const seconds = (getCpuTimeMs() - startMs) / 1000;
      const isFound =
        difference.verdict === "different" &&
        sumBy(difference.scene.tables, ({ rows }) => rows.length) <= MAX_EXAMPLE_ROWS;
      console.log(`${task.id}: ${difference.verdict}, ${seconds.toFixed(1)} s`);
      results.push({ dialect: task.dialect, isAdmitted: true, isFound, seconds });
    } else results.push({ dialect: task.dialect, isAdmitted: true });
  }
  domain.close();
}

function summarizeResults(group: TaskResult[]): object {
  const sample = group.filter(({ isFound }) => isFound !== undefined);
  const times = sample.flatMap(({ seconds }) => seconds ?? []).sort((a, b) => a - b);
  return {
    admitted: `${group.filter(({ isAdmitted }) => isAdmitted).length} of ${group.length}`,
    "example found": `${sample.filter(({ isFound }) => isFound).length} of ${sample.length}`,
    "median CPU s": times[times.length >> 1]?.toFixed(2),
  };
}

const groups = [...Map.groupBy(results, ({ dialect }) => dialect), ["all", results] as const];
console.table(Object.fromEntries(groups.map(([name, group]) => [name, summarizeResults(group)])));
