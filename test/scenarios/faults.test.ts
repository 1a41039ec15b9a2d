import { execFileSync, spawnSync } from "node:child_process";
import { formatPhrase } from "../../src/conversation/messages/phrases.js";
import { layOutQuery } from "../../src/domains/sql/query-layout.js";
import type { BotFixture } from "../fakes/bot-fixture.js";
import { READ_ONLY_CHANNEL_ID } from "../fakes/discord/guild.js";
import type { FakeDiscordServer } from "../fakes/discord/server.js";
import { answerCard, answerUntilSettled, defineScenario, getDemoRequest, HIGH_QUORUM_ENV } from "./scenario.js";

const DRINKS = getDemoRequest("cheap-drinks");
const SPENDERS = getDemoRequest("top-spenders");
/** A single-table request, whose first question takes little CPU time to find. */
const CITIES = getDemoRequest("customer-cities");
const OPEN_CARD_OPTIONS = { imported: [DRINKS], env: HIGH_QUORUM_ENV };
const GOLD_BY_PERSON = { ann: DRINKS.gold, bo: DRINKS.gold };
const HELD = { deferDelivery: true };

const getExplanationTexts = (fixture: BotFixture) =>
  fixture.engine.utterance(DRINKS.id).explanations.map(({ text }) => text);
const countAnswers = (fixture: BotFixture) => fixture.engine.store.all("SELECT * FROM answers").length;

defineScenario(
  "duplicated and reordered events, and a dropped socket",
  { ...OPEN_CARD_OPTIONS, allowLoggedErrors: true },
  async (fixture, expect) => {
    const { chat } = fixture;
    const card = await fixture.waitForCard(DRINKS.id);
    const [earlier, later] = ["A", "B"].map((choice) => fixture.clickChoice("ann", card, choice, HELD));
    const askCommand = chat.sendCommand("bo", `ask ${CITIES.question}`, HELD);
    const edited = chat.sendReply("ann", card, "First thought", HELD);
    const edit = edited.edit("Second thought", HELD);
    const removed = chat.sendReply("bo", card, "Better unsaid", HELD);
    const removal = removed.remove(HELD);
    const last = chat.sendReply("cy", card, "Last", HELD);
    for (const event of [
      later,
      earlier,
      later,
      askCommand,
      askCommand,
      edit,
      edited.event,
      edit,
      removal,
      removed.event,
      last.event,
    ]) {
      event.deliver();
    }
    await chat.waitUntil(() => getExplanationTexts(fixture).includes("Last"));
    await fixture.waitForReply(earlier, "Saved: B");
    await fixture.waitForCard(CITIES.question);
    expect(getExplanationTexts(fixture)).toEqual(["Second thought", "Last"]);
    expect(fixture.getCardQuestion(card).answers).toMatchObject([{ choice: "B" }]);
    expect(countAnswers(fixture)).toBe(2);
    expect(fixture.engine.list()).toHaveLength(2);

    chat.dropSockets();
    last.edit("While the socket was down");
    await chat.waitUntil(() => getExplanationTexts(fixture).includes("While the socket was down"));
    await answerCard(fixture, "dee", card, DRINKS.gold);
  },
);

defineScenario(
  "HTTP 429 and 500 responses delay messages without losing or duplicating them",
  { imported: [DRINKS], start: false, allowLoggedErrors: true },
  async (fixture, expect) => {
    const { chat } = fixture;
    const { post, update, receipt } = chat.routes;
    chat.on("effect", () => chat.nonces?.clear());
    chat.faults.push(
      { call: post, status: 429, times: 1 },
      { call: post, status: 500, times: 1 },
      { call: post, status: 500, times: 1, afterEffect: true },
      { call: update, status: 500, times: 1 },
      { call: update, status: 429, times: 1 },
      { call: receipt, status: 500, times: 1 },
      { call: receipt, status: 429, times: 1 },
    );
    await fixture.startBot();
    const view = await answerUntilSettled(fixture, DRINKS, GOLD_BY_PERSON);
    await fixture.waitForPost(layOutQuery(view.program));
    await chat.waitUntil(() => !chat.posts.some((card) => fixture.getCardQuestion(card)), "the cards to close");
    const posts = chat.posts.map(({ text, buttons }) => JSON.stringify([text, buttons]));
    expect(posts).toEqual([...new Set(posts)]);
    expect(chat.faults.filter(({ times }) => times > 0)).toEqual([]);
  },
);

defineScenario(
  "a deleted card is reposted, and a channel without posting permission is reported",
  { imported: [DRINKS], allowLoggedErrors: true },
  async (fixture, expect) => {
    const { chat } = fixture;
    const deleted = await fixture.waitForCard(DRINKS.id);
    await chat.deleteMessage(deleted);
    const reposted = await fixture.waitForCard(DRINKS.id);
    expect(fixture.getCardQuestion(reposted).id).toBe(fixture.getCardQuestion(deleted).id);

    // This time the deletion event is not delivered, as happens when the bot is down.
    await answerCard(fixture, "ann", reposted, DRINKS.gold);
    const staleCard = { ...reposted };
    await chat.deleteMessage(reposted, HELD);
    await answerCard(fixture, "bo", staleCard, DRINKS.gold);
    await fixture.waitForPost(layOutQuery((await answerUntilSettled(fixture, DRINKS, GOLD_BY_PERSON)).program));

    const channel = chat.platform === "slack" ? chat.getChannelId("without-the-bot") : READ_ONLY_CHANNEL_ID;
    const refusal = await fixture.waitForReply(
      chat.sendCommand("ann", `ask ${CITIES.question}`, { channel }),
      "I cannot post",
    );
    expect(refusal.text).toMatch(/invite|permissions/);
  },
);

defineScenario(
  "results are delivered despite archived and locked threads",
  { imported: [DRINKS, SPENDERS], platforms: ["discord"] },
  async (fixture, expect) => {
    const chat = fixture.chat as FakeDiscordServer;
    for (const [request, locked] of [
      [DRINKS, false],
      [SPENDERS, true],
    ] as const) {
      const card = await fixture.waitForCard(request.id);
      chat.threads.set(card.id, { id: card.id, parent: card.channel, archived: true, locked });
      const { program } = await answerUntilSettled(fixture, request, { ann: request.gold, bo: request.gold });
      expect((await fixture.waitForPost(layOutQuery(program))).thread).toBe(locked ? undefined : card.id);
    }
  },
);

// A file size limit of zero makes every write by the bot fail, which simulates a full disk. Requires Linux's prlimit.
const platforms = spawnSync("prlimit", ["--version"]).status === 0 ? undefined : [];

defineScenario(
  "on a full disk no receipt is sent, and the bot recovers afterwards",
  { ...OPEN_CARD_OPTIONS, platforms, model: false, allowLoggedErrors: true },
  async (fixture, expect) => {
    const { chat, bot } = fixture;
    const setFileSizeLimit = (size: string) =>
      execFileSync("prlimit", [`--pid=${bot.process.pid}`, `--fsize=${size}:`]);
    const card = await fixture.waitForCard(DRINKS.id);
    setFileSizeLimit("0");
    const reply = chat.sendReply("bo", card, "Said on a full disk");
    expect((await fixture.waitForReply(fixture.clickChoice("ann", card, "A"))).text).toBe(
      formatPhrase("refusal.fault"),
    );
    await bot.waitForLogEntry(({ level }) => level === "error");
    expect(countAnswers(fixture)).toBe(0);
    expect(reply.event.ackMs).toBeUndefined();

    setFileSizeLimit("unlimited");
    await fixture.waitForReply(fixture.clickChoice("ann", card, "A"), "Saved: A");
    await chat.waitUntil(() => card.text.includes(formatPhrase("card.tally", { count: 1 })));
    // Slack redelivers an unacknowledged event. Discord does not, so its adapter retries internally.
    chat.resendUnacknowledged?.();
    await chat.waitUntil(() => getExplanationTexts(fixture).includes("Said on a full disk"));
  },
);

defineScenario(
  "a killed sandbox process and a hanging model do not block other work",
  { imported: [DRINKS], model: () => ({ hang: "after headers" }) },
  async (fixture, expect) => {
    const { chat } = fixture;
    await fixture.waitForReply(chat.sendCommand("cy", `ask ${SPENDERS.question}`), formatPhrase("ask.accepted"));
    await fixture.waitForCard(DRINKS.id);
    await chat.waitUntil(() => fixture.bot.getChildPids().length > 0);
    for (const child of fixture.bot.getChildPids()) process.kill(child, "SIGKILL");
    expect((await answerUntilSettled(fixture, DRINKS, GOLD_BY_PERSON)).status).toBe("verified");

    expect(await fixture.bot.stop()).toBe(0);
    await fixture.startBot({ APEL_MODEL_TIMEOUT_SECONDS: "1" });
    const failure = await fixture.waitForPost("did not reply within 1 s");
    expect(failure.pings).toEqual([chat.getUserId("cy")]);
  },
);
