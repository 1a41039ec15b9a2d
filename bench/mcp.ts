// Times each tool of `apel mcp` through a real client, on homes with few and with many verified requests.
// Usage: node dist/bench/mcp.js
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { getAt } from "../src/collections.js";
import { openEngine, readSource } from "../src/index.js";
import { getPackagePath } from "../src/package-files.js";
import { DEMO_REQUESTS, SHOP_FILE } from "../test/fakes/demo-shop.js";
import { computeQuantile } from "./support/statistics.js";

const REQUEST_COUNTS = [12, 120];
const CALL_COUNT = 11;

async function populateHome(home: string, requestCount: number): Promise<void> {
  const engine = openEngine({ home });
  try {
    await engine.sources.put(await readSource(engine.sandbox, "shop", SHOP_FILE));
    for (let index = 0; index < requestCount; index++) {
      const { question, gold } = getAt(DEMO_REQUESTS, index % DEMO_REQUESTS.length);
      const id = `u${index}`;
      engine.submit([{ id, source: "shop", text: `${question} (${index})`, candidates: [{ program: gold }] }]);
      await engine.review.approve(id, "owner", gold);
    }
  } finally {
    await engine.close();
  }
}

function buildToolArguments(index: number): Record<string, Record<string, unknown>> {
  const { question, gold, candidates } = getAt(DEMO_REQUESTS, index % DEMO_REQUESTS.length);
  const [source, id, programs] = ["shop", `u${index}`, candidates.map(({ program }) => program)];
  return {
    list_sources: {},
    search_verified_queries: { question },
    get_definitions: { source, question },
    get_request_status: { id },
    diff_queries: { source, a: gold, b: programs[0] },
    check_query: { id, sql: gold },
    submit_request: { source, question, candidates: programs },
  };
}

/** Returns the milliseconds of connecting, and of each call by tool. */
async function timeTools(home: string): Promise<Map<string, number[]>> {
  const times = new Map<string, number[]>();
  const measure = async <Result>(label: string, action: () => Promise<Result>): Promise<Result> => {
    const start = performance.now();
    const result = await action();
    times.getOrInsert(label, []).push(performance.now() - start);
    return result;
  };
  const client = new Client({ name: "bench", version: "1" });
  const args = [getPackagePath("dist/adapters/cli/main.js"), "--home", home, "mcp"];
  await measure("start", () =>
    client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: home })),
  );
  try {
    for (let index = 0; index < CALL_COUNT; index++) {
      for (const [name, input] of Object.entries(buildToolArguments(index))) {
        const { isError, content } = await measure(name, () => client.callTool({ name, arguments: input }));
        if (isError) throw new Error(`${name} failed: ${JSON.stringify(content)}`);
      }
    }
  } finally {
    await client.close();
  }
  return times;
}

const results = new Map<string, Record<string, number>>();
for (const requestCount of REQUEST_COUNTS) {
  using directory = mkdtempDisposableSync(join(tmpdir(), "apel-bench-"));
  await populateHome(directory.path, requestCount);
  for (const [label, times] of await timeTools(directory.path)) {
    Object.assign(results.getOrInsert(label, {}), {
      [`${requestCount} requests, median ms`]: computeQuantile(times, 0.5),
      [`${requestCount} requests, slowest ms`]: computeQuantile(times, 1),
    });
  }
}
console.table(Object.fromEntries(results));
