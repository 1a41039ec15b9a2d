// Times requests about PostgreSQL sources on a running bot, from the command in the fake Slack to the first card. The
// fake model replies at once with the task's candidates. Each source is the script sources/NAME.sql beside the tasks.
// Usage: node dist/bench/first-card.js [TASKS.jsonl] [--every 1]
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { getAt, unique } from "../src/collections.js";
import { isRefusedProgram } from "../src/domains/domain.js";
import { readSource } from "../src/domains/sql/catalog/source-reader.js";
import type { Engine } from "../src/engine/api.js";
import { BotFixture } from "../test/fakes/bot-fixture.js";
import { DEMO_REQUESTS, type DemoRequest, SHOP_FILE } from "../test/fakes/demo-shop.js";
import { FAKE_SERVER_FACTORIES } from "../test/fakes/index.js";
import { startFakeModel } from "../test/helpers/fake-model.js";
import { computeQuantile } from "./support/statistics.js";

/** Nobody asks in the first seconds after the bot has started. */
const START_PAUSE_MS = 8_000;
/** Longer than Slack's limit of one post a second, which would otherwise be what is measured. */
const REQUEST_PAUSE_MS = 1_200;

const { values, positionals } = parseArgs({
  options: { every: { type: "string", default: "1" } },
  allowPositionals: true,
});
const [tasksPath] = positionals;
const sourcesDirectory = tasksPath ? join(dirname(tasksPath), "sources") : dirname(SHOP_FILE);
const allTasks = tasksPath
  ? readFileSync(tasksPath, "utf8")
      .trim()
      .split("\n")
      .map((line): DemoRequest => JSON.parse(line))
  : DEMO_REQUESTS;
const tasks = allTasks.filter((_, index) => index % Number(values.every) === 0);

/** Leaves out the tasks whose candidates PostgreSQL all refuses, since they get no card. */
async function filterRunnableTasks(engine: Engine): Promise<DemoRequest[]> {
  const admissions = await Promise.all(
    tasks.map(({ source, candidates }) =>
      engine.sources.domain(source).admit(candidates.map(({ program }) => program)),
    ),
  );
  return tasks.filter((_, index) => !getAt(admissions, index).every(isRefusedProgram));
}

let currentTask = getAt(tasks, 0);
const model = await startFakeModel(() => ({ texts: currentTask.candidates.map(({ program }) => program) }));
const people = tasks.map((_, index) => `person${index}`);
const fixture = await BotFixture.open(await FAKE_SERVER_FACTORIES.slack({ people }), model.env);
try {
  const { engine, chat } = fixture;
  for (const name of unique(tasks.map(({ source }) => source))) {
    const path = join(sourcesDirectory, `${name}.sql`);
    await engine.sources.put(await readSource(engine.sandbox, name, path, { dialect: "postgres", share: "all" }));
  }
  const runnableTasks = await filterRunnableTasks(engine);
  await fixture.startBot();
  await sleep(START_PAUSE_MS);
  const times: number[] = [];
  for (const [index, task] of runnableTasks.entries()) {
    currentTask = task;
    const postCount = chat.posts.length;
    const start = performance.now();
    chat.sendCommand(getAt(people, index), `ask ${task.source}: ${task.question}`);
    // `waitForCard` would also wait for the bot's record of the post, which it polls for.
    await chat.waitUntil(() =>
      chat.posts.slice(postCount).some((post) => fixture.getCardQuestion(post)?.text === task.question),
    );
    times.push(performance.now() - start);
    await sleep(REQUEST_PAUSE_MS);
  }
  console.table({
    "First card on PostgreSQL": {
      requests: times.length,
      "first, ms": Math.round(getAt(times, 0)),
      "median, ms": computeQuantile(times, 0.5),
      "95th percentile, ms": computeQuantile(times, 0.95),
      "slowest, ms": computeQuantile(times, 1),
      "goal, ms": 1_000,
    },
  });
} finally {
  await Promise.all([fixture.close(), model.close()]);
}
