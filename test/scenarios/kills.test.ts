import { formatPhrase } from "../../src/conversation/messages/phrases.js";
import { parseActionId } from "../../src/conversation/routing/action-ids.js";
import { Random } from "../../src/random.js";
import { insertSchedule, listDueSchedules } from "../../src/store/chat/schedules.js";
import type { BotFixture } from "../fakes/bot-fixture.js";
import { BotProcess } from "../fakes/bot-process.js";
import { getCorrectChoice } from "../fakes/demo-shop.js";
import type { EventExchange } from "../fakes/types.js";
import { createCrashEnv, KILL_COUNT } from "./crash-settings.js";
import { defineScenario, getDemoRequest } from "./scenario.js";

const timeout = KILL_COUNT * 30_000;
const BASE_REQUESTS = ["dearest-products", "never-ordered", "cheap-drinks", "top-spenders"].map(getDemoRequest);
const getBaseRequest = (id: string) => BASE_REQUESTS[Number(id) % BASE_REQUESTS.length];

/** Starts a bot that is killed during an answer's writes, or just before or after a post, update or receipt. */
function startCrashingBot(fixture: BotFixture, round: number, random: Random) {
  if (round % 2 === 0) return new BotProcess(fixture.cli, createCrashEnv("INSERT INTO answers", random.nextInt(10)));
  const { chat } = fixture;
  const bot = new BotProcess(fixture.cli);
  const route = [chat.routes.post, chat.routes.receipt, chat.routes.post, chat.routes.update][(round >> 1) % 4];
  const eventName = random.pick(["call", "effect"]);
  let remainingCalls = random.nextInt(2);
  const killOnMatch = (call: string) => route.test(call) && remainingCalls-- === 0 && bot.process.kill("SIGKILL");
  chat.on(eventName, killOnMatch);
  bot.exited.then(() => chat.off(eventName, killOnMatch));
  return bot;
}

/** Has two people answer every card once each, until `isDone` returns true. */
async function answerCardsUntil(fixture: BotFixture, clicks: Map<string, EventExchange>, isDone: () => boolean) {
  await fixture.chat.waitUntil(() => {
    if (isDone()) return true;
    for (const card of fixture.chat.connected ? fixture.chat.posts : []) {
      const question = fixture.getCardQuestion(card);
      for (const person of question ? ["ann", "bo"] : []) {
        const key = `${question.id} ${fixture.getPersonId(person)}`;
        if (clicks.has(key)) continue;
        clicks.set(
          key,
          fixture.clickChoice(person, card, getCorrectChoice(getBaseRequest(question.utterance).gold, question)),
        );
      }
    }
    return false;
  }, "the work to end");
}

defineScenario(
  "SIGKILL during clicks and posts neither loses nor duplicates anything",
  { start: false, timeout },
  async (fixture, expect) => {
    const { chat, engine } = fixture;
    const random = new Random(chat.platform.length);
    const clicks = new Map<string, EventExchange>();
    const getStoredAnswerKeys = () =>
      engine.store.all<{ key: string }>("SELECT question || ' ' || person AS key FROM answers").map(({ key }) => key);
    const countUnsettled = () => engine.counts().open + engine.counts().preparing;
    const importIfNeeded = () => {
      const id = `${engine.list().length}`;
      if (countUnsettled() < 2)
        fixture.importRequests({ ...getBaseRequest(id), id, question: `${getBaseRequest(id).question} (${id})` });
    };
    // Users who got no receipt click again; the worst case is that the platform redelivers the identical event.
    const redeliverClicks = () => {
      for (const click of clicks.values()) if (click.ackMs === undefined) click.deliver();
    };

    for (let round = 0; round < (KILL_COUNT * 2) / 5; round++) {
      const bot = startCrashingBot(fixture, round, random);
      fixture.bot = bot;
      const isDead = () => bot.process.signalCode !== null || bot.process.exitCode !== null;
      await chat.waitUntil(() => isDead() || chat.connected);
      redeliverClicks();
      await answerCardsUntil(fixture, clicks, () => {
        importIfNeeded();
        return isDead();
      });
      expect(await bot.exited).toBeNull();
      await chat.waitUntil(() => !chat.connected);
      const confirmed = [...clicks].filter(([, { ackMs, replies }]) => ackMs !== undefined || replies.length > 0);
      expect(getStoredAnswerKeys()).toEqual(expect.arrayContaining(confirmed.map(([key]) => key)));
      chat.nonces?.clear();
    }

    await fixture.startBot();
    redeliverClicks();
    const getResultPosts = () => chat.posts.filter(({ text }) => text.includes(formatPhrase("evidence.heading")));
    const isDone = () =>
      countUnsettled() === 0 &&
      getResultPosts().length >= engine.list().length &&
      !chat.posts.some((post) => fixture.getCardQuestion(post));
    await answerCardsUntil(fixture, clicks, isDone);
    await chat.waitUntil(() => [...clicks.values()].every(({ ackMs }) => ackMs !== undefined));

    expect(getStoredAnswerKeys().sort()).toEqual([...clicks.keys()].sort());
    expect(engine.counts().verified).toBe(engine.list().length);
    expect(getResultPosts()).toHaveLength(engine.list().length);
    const cards = chat.posts
      .filter(({ thread }) => !thread)
      .map(({ buttons }) => parseActionId(buttons.at(-1).id).values[0]);
    expect(cards).toEqual([...new Set(cards)]);
    expect(engine.store.database.pragma("integrity_check", { simple: true })).toBe("ok");
  },
);

async function approveOrderCount({ engine }: BotFixture) {
  const program = "SELECT count(*) FROM orders";
  await engine.sources.put({ ...engine.sources.get("shop"), answersInChat: true });
  engine.submit([{ id: "orders", source: "shop", text: "How many orders?", candidates: [{ program }] }]);
  await engine.review.approve("orders", "olive", program);
}

const countDuePosts = ({ engine }: BotFixture) =>
  engine.store.get("SELECT count(*) AS n FROM chat_posts WHERE due_at NOT NULL").n;

defineScenario(
  "SIGKILL during a scheduled run neither loses nor doubles it",
  { start: false, timeout, model: false },
  async (fixture, expect) => {
    const { chat, engine } = fixture;
    const random = new Random(chat.platform.length);
    await approveOrderCount(fixture);
    const listRuns = () => chat.posts.filter(({ text }) => text.includes("Scheduled for"));
    const roundCount = Math.ceil(KILL_COUNT / 7);

    for (let round = 0; round < roundCount; round++) {
      const recurrence = { pattern: `${round} 0 1 1 *`, timeZone: "UTC", nextRunAt: Date.now() };
      const location = { platform: chat.platform, channel: chat.channels[0] };
      insertSchedule(engine.store, { ...location, ...recurrence, utterance: "orders", person: null });
      // The kill comes while the run is stored, while its result is stored, or around the platform's receipt of it.
      const sqlPattern = ["UPDATE chat_schedules", "INTO chat_results"][round % 3];
      const bot = new BotProcess(
        fixture.cli,
        sqlPattern ? createCrashEnv(sqlPattern, random.nextInt(sqlPattern === "INTO chat_results" ? 4 : 9)) : {},
      );
      fixture.bot = bot;
      const eventName = random.pick(["call", "effect"]);
      const killOnPost = (call: string) => chat.routes.post.test(call) && bot.process.kill("SIGKILL");
      chat.on(eventName, killOnPost);
      expect(await bot.exited).toBeNull();
      chat.off(eventName, killOnPost);
      await chat.waitUntil(() => !chat.connected);
      chat.nonces?.clear();
    }

    await fixture.startBot();
    await chat.waitUntil(() => listRuns().length >= roundCount && countDuePosts(fixture) === 0);
    const scheduleIds = listRuns().map(({ buttons }) => Number(parseActionId(buttons.at(-1).id).values[0]));
    expect(scheduleIds.sort((a, b) => a - b)).toEqual(Array.from({ length: roundCount }, (_, index) => index + 1));
    expect(listRuns().filter(({ text }) => !text.includes("Data as of"))).toEqual([]);
    expect(listDueSchedules(engine.store, chat.platform, Date.now())).toEqual([]);
  },
);

defineScenario(
  "SIGKILL while a schedule is made from a message neither loses nor doubles it",
  { start: false, timeout, model: false },
  async (fixture, expect) => {
    const { chat, engine } = fixture;
    const random = new Random(chat.platform.length);
    await approveOrderCount(fixture);
    const roundCount = Math.ceil(KILL_COUNT / 20);
    let mention: { id: string } | undefined;

    for (let round = 0; round < roundCount; round++) {
      const bot = await fixture.startBot(createCrashEnv("INTO chat_schedules", random.nextInt(12)));
      mention ??= await chat.sendMessage("ann", "How many orders?", "mention");
      await fixture.waitForPost("Data as of");
      await chat.waitUntil(() => countDuePosts(fixture) === 0);
      chat.sendReply("ann", mention, `Send this every Monday at 9:${10 + round} UTC`);
      await chat.waitUntil(() => !chat.connected);
      expect(await bot.exited).toBeNull();
      chat.nonces?.clear();

      await fixture.startBot();
      const listReceipts = () => chat.posts.filter(({ text }) => text.includes("every Monday at"));
      await chat.waitUntil(() => listReceipts().length > round && countDuePosts(fixture) === 0);
      expect(listReceipts()).toHaveLength(round + 1);
      expect(engine.store.all("SELECT * FROM chat_schedules")).toHaveLength(round + 1);
      await fixture.bot.stop();
      await chat.waitUntil(() => !chat.connected);
    }
  },
);
