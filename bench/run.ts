// The entry point of `npm run bench`: times the knowledge lookups, DuckDB, real results and MCP, and runs `apel simulate` on the demo,
// or runs only `apel simulate`, with the arguments that follow `--`. APEL_BENCH_BIRD_MYSQL adds the MySQL benchmark.
import { spawnSync } from "node:child_process";
import { getPackagePath } from "../src/package-files.js";

const userArgs = process.argv.slice(2);
if (userArgs.length === 0)
  for (const module of ["./templates.js", "./duckdb.js", "./results.js", "./mcp.js"]) await import(module);
if (userArgs.length === 0 && process.env.APEL_BENCH_BIRD_MYSQL) await import("./bird-mysql.js");
if (userArgs.length === 0 && process.env.APEL_BENCH_SPIDER2) await import("./spider2.js");
const demoArgs = [getPackagePath("examples/demo/requests.jsonl"), "--seeds", "1", "--study", "search,prior,effort"];
const args = userArgs[0] === undefined || userArgs[0].startsWith("-") ? [...demoArgs, ...userArgs] : userArgs;
const { status } = spawnSync(process.execPath, [getPackagePath("dist/adapters/cli/main.js"), "simulate", ...args], {
  stdio: "inherit",
});
process.exitCode = status ?? 1;
