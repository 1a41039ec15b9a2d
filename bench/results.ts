// Times answers on the real data: a repeated question in chat, and `apel answer` on a large CSV file.
// Usage: node dist/bench/results.js
import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openEngine } from "../src/engine/engine.js";
import { BotFixture } from "../test/fakes/bot-fixture.js";
import { FAKE_SERVER_FACTORIES, PLATFORMS } from "../test/fakes/index.js";
import { computeQuantile } from "./support/statistics.js";
import { measureApelCommand } from "./support/timed-command.js";
import { addVerifiedRequest, MONTHLY_REVENUE, RESULT_POST_TEXT } from "./support/verified-request.js";

const CSV_ROW_COUNT = 500_000;
const REPEAT_COUNT = 5;
/** Longer than the platforms' limit of one post a second, which would otherwise be what is measured. */
const PAUSE_MS = 1_200;

/** Returns the milliseconds from each command to its post, which has a chart. The first starts the query's process. */
async function timeRepeatedQuestion(platform: (typeof PLATFORMS)[number]): Promise<number[]> {
  const fixture = await BotFixture.open(await FAKE_SERVER_FACTORIES[platform]());
  const { chat, engine } = fixture;
  try {
    await addVerifiedRequest(engine, MONTHLY_REVENUE);
    await fixture.startBot();
    const times: number[] = [];
    while (times.length < 1 + REPEAT_COUNT) {
      await sleep(PAUSE_MS);
      const start = performance.now();
      chat.sendCommand("ann", "ask s: Revenue");
      await chat.waitUntil(
        () => chat.posts.filter(({ text }) => text.includes(RESULT_POST_TEXT)).length > times.length,
      );
      times.push(performance.now() - start);
    }
    return times;
  } finally {
    await fixture.close();
  }
}

/** Returns the milliseconds of each `apel answer`. The first follows a change of the file, and so loads it. */
async function timeAnswerCommand(): Promise<number[]> {
  using directory = mkdtempDisposableSync(join(tmpdir(), "apel-bench-"));
  const path = join(directory.path, "sales.csv");
  const writeSales = (rowCount: number): void => {
    const formatRow = (_: unknown, row: number): string =>
      `${row + 1},customer ${row % 9_973},region ${row % 7},${row % 997}.25,2024-03-${10 + (row % 20)}`;
    writeFileSync(path, ["id,customer,region,total,placed", ...Array.from({ length: rowCount }, formatRow)].join("\n"));
  };
  writeSales(1_000);
  const engine = openEngine({ home: directory.path });
  await addVerifiedRequest(engine, { path, program: "SELECT sum(total) FROM sales WHERE region = 'region 3'" }).finally(
    engine.close,
  );
  writeSales(CSV_ROW_COUNT);
  const times: number[] = [];
  while (times.length < 1 + REPEAT_COUNT)
    times.push(1_000 * (await measureApelCommand(directory.path, "answer", "q")).seconds);
  return times;
}

function summarizeTimes([first = 0, ...later]: number[], goal: number): Record<string, number> {
  return { "first, ms": Math.round(first), "median of later, ms": computeQuantile(later, 0.5), "goal, ms": goal };
}

const results: Record<string, object> = {};
for (const platform of PLATFORMS)
  results[`A repeated question on ${platform}`] = summarizeTimes(await timeRepeatedQuestion(platform), 1_000);
results["apel answer, CSV of 500,000 rows"] = summarizeTimes(await timeAnswerCommand(), 500);
console.table(results);
