// Times one query on DuckDB examples of ten rows, singly and in batches. Validating and loading the rows is included.
// Then times whole requests on the same schema in DuckDB and in SQLite, with a simulated person who answers at once.
// Usage: node dist/bench/duckdb.js
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { detectSourceOrigin } from "../src/domains/sql/catalog/origin.js";
import { DEFAULT_SOURCE_SETTINGS } from "../src/domains/sql/catalog/settings.js";
import { readDefinition } from "../src/domains/sql/definition-reader.js";
import { loadDialect } from "../src/domains/sql/dialect-registry.js";
import type { CompiledQuery, ExampleDatabase } from "../src/domains/sql/execution/executor.js";
import { openEngine, readSource } from "../src/index.js";
import { getCpuTimeMs } from "../src/sandbox/cpu-time.js";

const SCHEMA = `
  CREATE TABLE customers (id INTEGER PRIMARY KEY, name VARCHAR NOT NULL);
  CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, total DECIMAL(8, 2));`;
const QUERY = `SELECT name, sum(total) FROM customers c JOIN orders ON customer_id = c.id WHERE total > 10 GROUP BY name`;
const RUN_COUNTS_BY_BATCH_SIZE = new Map([
  [1, 60],
  [12, 15],
  [200, 10],
  [1_000, 5],
]);

function createExample(seed: number): ExampleDatabase {
  const customers = [1, 2, 3].map((id) => [id, `Name ${(seed + id) % 5}`]);
  const orders = [1, 2, 3, 4, 5, 6, 7].map((id) => [id, 1 + ((seed * id) % 3), ((seed + 7 * id) % 90) / 2]);
  return { tables: [customers, orders], today: "2025-06-15" };
}

/** The first candidate of each request is wrong, and the second is right. */
const REQUESTS = [
  ["SELECT count(*) FROM orders WHERE total > 100", "SELECT count(*) FROM orders WHERE total >= 100"],
  [QUERY, `${QUERY}, c.id`],
  [
    "SELECT id FROM orders ORDER BY total DESC LIMIT 1",
    "SELECT id FROM orders WHERE total = (SELECT max(total) FROM orders)",
  ],
  ["SELECT name FROM customers", "SELECT name FROM customers WHERE id IN (SELECT customer_id FROM orders)"],
] as const;

/** Returns the seconds from submitting each request to its verified query. The first starts the sandbox. */
async function timeRequests(path: string, dialect: string): Promise<string[]> {
  const engine = openEngine({ home: join(directory, dialect) });
  try {
    await engine.sources.put(await readSource(engine.sandbox, "shop", path, { dialect }));
    const times: string[] = [];
    for (const [index, [wrongSql, correctSql]] of REQUESTS.entries()) {
      const startMs = performance.now();
      const candidates = [wrongSql, correctSql].map((program) => ({ program, weight: 1 }));
      engine.submit([{ id: `r${index}`, source: "shop", text: `Request ${"ABCD"[index]}`, candidates }]);
      for (
        let offer = await engine.next("ann", { expert: true });
        offer;
        offer = await engine.next("ann", { expert: true })
      ) {
        const [fits] = await engine.sources.domain("shop").judge([offer.question], [correctSql]);
        engine.answer({
          person: "ann",
          question: offer.question.id,
          choice: fits?.[0]?.options[0] ?? "none",
          expert: true,
        });
      }
      times.push(`${((performance.now() - startMs) / 1000).toFixed(2)} s, ${engine.utterance(`r${index}`)?.status}`);
    }
    return times;
  } finally {
    await engine.close();
  }
}

const directory = mkdtempSync(join(tmpdir(), "apel-bench-"));
try {
  writeFileSync(join(directory, "shop.sql"), SCHEMA);
  const origin = detectSourceOrigin(join(directory, "shop.sql"), "duckdb");
  const executor = await (await loadDialect("duckdb")).createExecutor(
    await readDefinition(origin, DEFAULT_SOURCE_SETTINGS),
  );
  const queries = (await executor.compile([QUERY])) as CompiledQuery[];
  const results: Record<string, object> = {};
  for (const [batchSize, runCount] of RUN_COUNTS_BY_BATCH_SIZE) {
    const times: number[] = [];
    for (let run = 0; run < runCount; run++) {
      const evaluations = Array.from({ length: batchSize }, (_, index) => ({
        database: createExample(run + index),
        queries,
      }));
      const startMs = getCpuTimeMs();
      const outputs = await executor.evaluate(evaluations);
      times.push(getCpuTimeMs() - startMs);
      if (!outputs.every((output) => Array.isArray(output?.[0]))) throw new Error("The query failed on an example.");
    }
    const medianMs = times.sort((a, b) => a - b)[runCount >> 1] ?? 0;
    results[`DuckDB, batches of ${batchSize}`] = { "CPU µs an example": Math.round((1_000 * medianMs) / batchSize) };
  }
  executor.close();
  console.table(results);
  const path = join(directory, "shop.sql");
  console.table({ DuckDB: await timeRequests(path, "duckdb"), SQLite: await timeRequests(path, "sqlite") });
} finally {
  rmSync(directory, { recursive: true });
}
