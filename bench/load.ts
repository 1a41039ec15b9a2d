// Load test: sends clicks to a real `apel serve` on loopback while it searches for cards, runs a schedule with a chart
// and draws pictures of examples. It reads /proc, so it needs Linux.
// Usage: node dist/bench/load.js [--platform slack|discord] [--clicks 50000] [--rate 200] [--people 500]
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { getAt, sumBy, unique } from "../src/collections.js";
import { Random } from "../src/random.js";
import { insertSchedule } from "../src/store/chat/schedules.js";
import { BotFixture } from "../test/fakes/bot-fixture.js";
import { DEMO_REQUESTS, getCorrectChoice } from "../test/fakes/demo-shop.js";
import { FAKE_SERVER_FACTORIES, PLATFORMS } from "../test/fakes/index.js";
import type { EventExchange, ObservedMessage } from "../test/fakes/types.js";
import { computeQuantile } from "./support/statistics.js";
import { addVerifiedRequest, MONTHLY_REVENUE, RESULT_POST_TEXT } from "./support/verified-request.js";

const TARGETS = { p99Ms: 50, memoryMb: 500, growthMb: 20 };
const ACK_DEADLINE_MS = 3_000;
const OPEN_CARDS = 20;
const SLIP_RATE = 0.1;
/** The number of unprepared requests to keep queued, so that the searches are never idle. */
const BACKLOG_SIZE = 300;
/** Every two seconds. */
const SCHEDULE_PATTERN = "*/2 * * * * *";
const SECONDS_BETWEEN_PICTURES = 5;

const { values } = parseArgs({
  options: {
    platform: { type: "string" },
    clicks: { type: "string", default: "50000" },
    rate: { type: "string", default: "200" },
    people: { type: "string", default: "500" },
  },
});
const [clicks, rate] = [Number(values.clicks), Number(values.rate)];
const people = Array.from({ length: Number(values.people) }, (_, index) => `person${index}`);

interface ResourceUsage {
  botMb: number;
  /** Proportional set sizes, so that the Node binary is counted once. */
  totalMb: number;
  botCpuS: number;
  childrenCpuS: number;
  fakeServerCpuS: number;
}

async function readProcessUsage(pid: number | string): Promise<{ memoryMb: number; cpuSeconds: number }> {
  const memory = await readFile(`/proc/${pid}/smaps_rollup`, "utf8");
  const statistics = await readFile(`/proc/${pid}/stat`, "utf8");
  return {
    memoryMb: Number(/^Pss:\s+(\d+)/m.exec(memory)?.[1]) / 1024,
    cpuSeconds: sumBy(statistics.split(" ").slice(13, 15), Number) / 100,
  };
}

/** Asynchronous, because this process also times the acknowledgements, and `smaps_rollup` is slow to read. */
async function readResourceUsage(pid: number): Promise<ResourceUsage> {
  const childPids = (await readFile(`/proc/${pid}/task/${pid}/children`, "utf8")).split(" ").filter(Boolean);
  const bot = await readProcessUsage(pid);
  const children = await Array.fromAsync(childPids, readProcessUsage);
  const { user, system } = process.cpuUsage();
  return {
    botMb: bot.memoryMb,
    totalMb: bot.memoryMb + sumBy(children, ({ memoryMb }) => memoryMb),
    botCpuS: bot.cpuSeconds,
    childrenCpuS: sumBy(children, ({ cpuSeconds }) => cpuSeconds),
    fakeServerCpuS: (user + system) / 1e6,
  };
}

/** Has the result of a verified request posted with its chart, in the second channel, at each `SCHEDULE_PATTERN`. */
async function addChartSchedule({ engine, chat }: BotFixture): Promise<void> {
  await addVerifiedRequest(engine, MONTHLY_REVENUE);
  const channel = { platform: chat.platform, channel: chat.channels[1] };
  const recurrence = { pattern: SCHEDULE_PATTERN, timeZone: "UTC" };
  insertSchedule(engine.store, { ...channel, ...recurrence, utterance: "q", person: null, nextRunAt: Date.now() });
}

/** Refills the backlog with the demo's requests, each made unique by its index. */
function refillBacklog(office: BotFixture): void {
  const counts = office.engine.counts();
  const total = sumBy(Object.values(counts), Number);
  const newIndexes = Array.from({ length: Math.max(0, BACKLOG_SIZE - counts.preparing) }, (_, index) => total + index);
  office.importRequests(
    ...newIndexes.map((index) => {
      const request = getAt(DEMO_REQUESTS, index % DEMO_REQUESTS.length);
      return { ...request, id: `${index}`, question: `${request.question} (${index})` };
    }),
  );
}

/**
 * Returns a getter for the newest cards as first posted: a client that has not refreshed still shows a closed card's
 * buttons.
 */
function createCardWatcher(
  office: BotFixture,
): () => { card: ObservedMessage; correctChoice: string; keys: string[] }[] {
  const cardsById = new Map<string, { card: ObservedMessage; correctChoice: string; keys: string[] }>();
  return () => {
    for (const card of office.chat.posts) {
      const question = cardsById.has(card.id) ? undefined : office.getCardQuestion(card);
      if (!question) continue;
      const correctChoice = getCorrectChoice(
        getAt(DEMO_REQUESTS, Number(question.utterance) % DEMO_REQUESTS.length).gold,
        question,
      );
      cardsById.set(card.id, { card: { ...card }, correctChoice, keys: question.options.map(({ key }) => key) });
    }
    return [...cardsById.values()].slice(-OPEN_CARDS);
  };
}

async function sendClicks(
  office: BotFixture,
  pid: number,
): Promise<{ exchanges: EventExchange[]; samples: ResourceUsage[] }> {
  const random = new Random(1);
  const getNewestCards = createCardWatcher(office);
  await office.chat.waitUntil(() => getNewestCards().length >= 5);
  const exchanges: EventExchange[] = [];
  const samples: Promise<ResourceUsage>[] = [];
  const start = performance.now();
  while (exchanges.length < clicks) {
    refillBacklog(office);
    samples.push(readResourceUsage(pid));
    const cards = getNewestCards();
    if (samples.length % SECONDS_BETWEEN_PICTURES === 0)
      office.clickButton(random.pick(people), random.pick(cards).card, "Picture");
    // Clicks are sent on a fixed schedule, without waiting for the bot, so a stall counts against every click that it
    // delays.
    for (let sent = 0; sent < rate && exchanges.length < clicks; sent++) {
      const delayMs = start + (exchanges.length * 1000) / rate - performance.now();
      if (delayMs > 0) await sleep(delayMs);
      const { card, correctChoice, keys } = random.pick(cards);
      exchanges.push(
        office.clickChoice(
          random.pick(people),
          card,
          random.nextBoolean(SLIP_RATE) ? random.pick(keys) : correctChoice,
        ),
      );
    }
  }
  await sleep(ACK_DEADLINE_MS);
  return { exchanges, samples: await Promise.all(samples) };
}

async function measurePlatform(platform: (typeof PLATFORMS)[number]): Promise<void> {
  const chat = await FAKE_SERVER_FACTORIES[platform]({ people, deadlineMs: ACK_DEADLINE_MS });
  const office: BotFixture = await BotFixture.open(chat, { APEL_OPEN_CARDS: `${OPEN_CARDS}` });
  try {
    await addChartSchedule(office);
    refillBacklog(office);
    const bot = await office.startBot();
    const { exchanges, samples } = await sendClicks(office, bot.process.pid ?? 0);
    const ackLatencies = exchanges.map(({ ackMs }) => ackMs ?? Number.POSITIVE_INFINITY);
    const [first, last] = [getAt(samples, 0), getAt(samples, samples.length - 1)];
    const getQuintileMemory = (index: number): number[] =>
      samples.slice((index * samples.length) / 5, ((index + 1) * samples.length) / 5).map(({ totalMb }) => totalMb);
    const memoryMbByFifth = [0, 1, 2, 3, 4].map((index) => computeQuantile(getQuintileMemory(index), 0.5));
    const results = {
      platform,
      clicks,
      seconds: Math.round((getAt(exchanges, clicks - 1).sentAt - getAt(exchanges, 0).sentAt) / 1000),
      ackMs: {
        p50: computeQuantile(ackLatencies, 0.5),
        p99: computeQuantile(ackLatencies, 0.99),
        most: computeQuantile(ackLatencies, 1),
      },
      receipted: exchanges.filter(({ replies }) => replies.length > 0).length,
      stored: office.engine.store.get<{ count: number }>("SELECT count(*) AS count FROM answers")?.count,
      scheduledCharts: chat.posts.filter(({ text }) => text.includes(RESULT_POST_TEXT)).length,
      pictures: sumBy(people, (person) => chat.getReceivedFiles(person).length),
      overRateLimit: unique(chat.rateLimitedCalls),
      refused: chat.violations.length,
      errorsLogged: bot.logEntries.filter(({ level }) => level === "error").length,
      memoryMbByFifth,
      peakMb: {
        all: computeQuantile(
          samples.map(({ totalMb }) => totalMb),
          1,
        ),
        bot: computeQuantile(
          samples.map(({ botMb }) => botMb),
          1,
        ),
      },
      cpuSeconds: {
        bot: Math.round(last.botCpuS - first.botCpuS),
        standIn: Math.round(last.fakeServerCpuS - first.fakeServerCpuS),
        searches: Math.round(last.childrenCpuS - first.childrenCpuS),
      },
      requests: office.engine.counts(),
    };
    const targetsMet = {
      acknowledgement: results.ackMs.p99 < TARGETS.p99Ms,
      nothingLost: results.stored === clicks && results.receipted === clicks,
      imagesDrawn: results.scheduledCharts > 0 && results.pictures > 0,
      limits: results.overRateLimit.length + results.refused === 0,
      memory: results.peakMb.all < TARGETS.memoryMb,
      // The first fifth of the samples is excluded, because the heaps are still warming up.
      flatMemory: getAt(memoryMbByFifth, 4) - getAt(memoryMbByFifth, 1) < TARGETS.growthMb,
    };
    const missed = Object.entries(targetsMet).flatMap(([target, met]) => (met ? [] : target));
    console.log(JSON.stringify({ ...results, missed }));
    if (missed.length > 0) process.exitCode = 1;
  } finally {
    await office.close();
  }
}

for (const platform of PLATFORMS) if ((values.platform ?? platform) === platform) await measurePlatform(platform);
