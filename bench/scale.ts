// Times `next` and a refit on a home with 10,000 open utterances and 100,000 answers.
// Usage: node dist/bench/scale.js [--requests 10000]
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { parseArgs } from "node:util";
import { getAt } from "../src/collections.js";
import { readSource } from "../src/domains/sql/catalog/source-reader.js";
import type { Engine } from "../src/engine/api.js";
import { openEngine } from "../src/engine/engine.js";
import { readSubmissions } from "../src/exchange/import.js";
import { getPackagePath } from "../src/package-files.js";
import { Random } from "../src/random.js";
import { readCandidatePool, writeCandidatePool } from "../src/store/utterances/pools.js";
import { insertQuestion, listQuestions } from "../src/store/utterances/questions.js";
import {
  findUtteranceById,
  listUtterances,
  readUtteranceStepProgress,
  updateUtterance,
} from "../src/store/utterances/utterances.js";
import { computeQuantile } from "./support/statistics.js";

const { values } = parseArgs({ options: { requests: { type: "string", default: "10000" } } });
const UTTERANCE_COUNT = Number(values.requests);
const ANSWERS_PER_QUESTION = 10;
const PERSON_COUNT = 500;
const TIMED_CALL_COUNT = 500;
const random = new Random(1);

/** Copies prepared utterances, because 10,000 searches would take most of an hour and are not what is measured. */
async function populateHome(engine: Engine): Promise<void> {
  const { store } = engine;
  await engine.sources.put(
    await readSource(engine.sandbox, "shop", getPackagePath("examples/demo/sources/shop.sql"), {}),
  );
  const file = readFileSync(getPackagePath("examples/demo/requests.jsonl"));
  const demo = await readSubmissions(file, { fileName: "requests.jsonl", sources: ["shop", "regex"] });
  engine.submit(demo.filter(({ source }) => source === "shop"));
  await engine.drain();
  const originals = listUtterances(store, {});
  store.transaction(() => {
    for (let index = originals.length; index < UTTERANCE_COUNT; index++) {
      const original = getAt(originals, index % originals.length);
      engine.submit([{ id: `copy-${index}`, source: "shop", text: `${original.text} (${index})` }]);
      const [copy, stored] = [findUtteranceById(store, `copy-${index}`), readCandidatePool(store, original.seq)];
      if (!copy || !stored) throw new Error(`${original.id} was not prepared.`);
      writeCandidatePool(store, copy.seq, stored.pool);
      updateUtterance(store, copy.seq, { status: "open", progress: readUtteranceStepProgress(store, original.seq) });
      for (const [position, { content }] of listQuestions(store, original.seq).entries()) {
        const question = insertQuestion(store, copy, position, content);
        const correctChoice = random.pick(content.options).key;
        for (let answerIndex = 0; answerIndex < ANSWERS_PER_QUESTION; answerIndex++) {
          const choice = random.nextBoolean(0.1) ? random.pick(content.options).key : correctChoice;
          engine.answer({
            person: `p${(index * 7 + answerIndex * 31) % PERSON_COUNT}`,
            question,
            choice,
            seconds: 10 + random.nextInt(30),
          });
        }
      }
    }
  });
}

/** Clears the pending searches that the answers triggered, so that every utterance can be offered. */
function skipSearches({ store }: Engine): void {
  store.run("UPDATE utterances SET work = 0");
}

function formatPercentiles(times: number[]): string {
  return `p50 ${computeQuantile(times, 0.5)} ms, p99 ${computeQuantile(times, 0.99)} ms`;
}

const home = mkdtempSync(join(tmpdir(), "apel-scale-"));
// The quorum exceeds the number of answers, which keeps every utterance open.
const engine = openEngine({ home, policy: { people: 2 * ANSWERS_PER_QUESTION } });
try {
  await populateHome(engine);
  const eventLoopDelay = monitorEventLoopDelay({ resolution: 1 });
  eventLoopDelay.enable();
  const start = performance.now();
  const { answers, objective } = await engine.learn();
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  eventLoopDelay.disable();
  console.log(
    `refit of ${answers} answers: ${seconds} s, ${objective.length} rounds, ${Math.round(process.memoryUsage.rss() / 2 ** 20)} MB`,
  );
  console.log(
    `a click would wait: p99 ${(eventLoopDelay.percentile(99) / 1e6).toFixed(0)} ms, at most ${(eventLoopDelay.max / 1e6).toFixed(0)} ms`,
  );

  const [nextLatencies, answerLatencies]: [number[], number[]] = [[], []];
  for (let turn = 0; turn < TIMED_CALL_COUNT; turn++) {
    skipSearches(engine);
    const person = `p${random.nextInt(PERSON_COUNT)}`;
    const requestedAt = performance.now();
    const offer = await engine.next(person, { hold: true });
    const offeredAt = performance.now();
    if (!offer) throw new Error("Nothing was offered.");
    engine.answer({
      person,
      question: offer.question.id,
      choice: random.pick(offer.question.options).key,
      seconds: 20,
    });
    nextLatencies.push(offeredAt - requestedAt);
    answerLatencies.push(performance.now() - offeredAt);
  }
  console.log(
    `with ${engine.counts().open} open: next ${formatPercentiles(nextLatencies)}; answer ${formatPercentiles(answerLatencies)}`,
  );
} finally {
  await engine.close();
  rmSync(home, { recursive: true });
}
