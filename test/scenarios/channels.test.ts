import { listPublicChannelKeys } from "../../src/store/chat/channels.js";
import { FORUM_CHANNEL_ID, generateSnowflake } from "../fakes/discord/guild.js";
import type { FakeDiscordServer } from "../fakes/discord/server.js";
import { startProxyServer } from "../fakes/proxy-server.js";
import { DIRECT_MESSAGE_NAMES } from "../fakes/slack/web-api.js";
import { answerCard, defineScenario, getDemoRequest, HIGH_QUORUM_ENV } from "./scenario.js";

const DRINKS = getDemoRequest("cheap-drinks");

defineScenario(
  "members of the Enterprise Grid organization are served, and outsiders are refused and logged",
  { platforms: ["slack"], imported: [DRINKS], env: HIGH_QUORUM_ENV, fakeServerOptions: { gridMembers: ["ann"] } },
  async (fixture, expect) => {
    const card = await fixture.waitForCard(DRINKS.id);
    await answerCard(fixture, "ann", card, DRINKS.gold);
    fixture.chat.sendReply("ann", card, "I prefer A");
    await fixture.chat.waitUntil(() => fixture.chat.posts.some(({ thread }) => thread === card.id));
    await fixture.waitForReply(fixture.clickChoice("bo", card, "A", { external: true }), "does not serve");
    expect(await fixture.bot.waitForLogEntry(({ level }) => level === "warn")).toMatchObject({
      workspace: "T0STRANGERS",
    });
  },
);

defineScenario(
  "a click in a thread is answered in that thread, or in the channel during a rate limit",
  { platforms: ["slack"], imported: [DRINKS], env: HIGH_QUORUM_ENV },
  async (fixture, expect) => {
    const { chat } = fixture;
    const card = await fixture.waitForCard(DRINKS.id);
    chat.sendReply("ann", card, "I prefer A");
    const reading = await chat.waitUntil(() => chat.posts.find(({ thread }) => thread === card.id));
    expect((await fixture.waitForReply(fixture.clickButton("bo", reading, "Undo"))).thread).toBe(card.id);
    chat.faults.push({ call: /postEphemeral/, status: 429, times: 1 });
    expect((await fixture.waitForReply(fixture.clickButton("bo", reading, "Undo"))).thread).toBeUndefined();
  },
);

defineScenario(
  "a request or an upload in a direct message is refused before anything is stored",
  { platforms: ["slack"] },
  async (fixture, expect) => {
    for (const channel of DIRECT_MESSAGE_NAMES.keys()) {
      for (const command of [`ask ${DRINKS.question}`, "upload"])
        await fixture.waitForReply(fixture.chat.sendCommand("olive", command, { channel }), "direct message");
    }
    expect(fixture.engine.list()).toEqual([]);
  },
);

defineScenario(
  "a change of a channel's access makes it private, even if the platform cannot be asked again",
  { allowLoggedErrors: true },
  async (fixture) => {
    const chat = fixture.chat as FakeDiscordServer;
    const [channel] = chat.channels;
    const isPublic = () => listPublicChannelKeys(fixture.engine.store).includes(`${chat.platform}:${channel}`);
    chat.sendCommand("ann", `ask ${DRINKS.question}`);
    await chat.waitUntil(isPublic, "a public channel");
    chat.faults.push({ call: /conversations\.info|^GET .*\/channels\/\d+$/, status: 500, times: 9 });
    chat.sendAccessChange(channel);
    await chat.waitUntil(() => !isPublic(), "a private channel");
  },
);

for (const kind of ["private thread", "forum post"]) {
  defineScenario(
    `in a ${kind}, a card and its follow-ups are posted and updated in place`,
    { platforms: ["discord"], env: HIGH_QUORUM_ENV },
    async (fixture, expect) => {
      const chat = fixture.chat as FakeDiscordServer;
      const id = generateSnowflake();
      const isPrivate = kind === "private thread";
      const parent = isPrivate ? chat.channels[0] : FORUM_CHANNEL_ID;
      chat.threads.set(id, { id, parent, archived: false, locked: false, isPrivate });
      chat.sendCommand("ann", `ask ${DRINKS.question}`, { channel: id });
      const card = await fixture.waitForPost(DRINKS.question);
      await answerCard(fixture, "ann", card, DRINKS.gold);
      await fixture.waitForPost("1 answer so far");
      chat.replyInChannel("bo", card, "I prefer A");
      const reading = await chat.waitUntil(() => chat.posts.find(({ buttons }) => buttons[0]?.label === "Undo"));
      fixture.clickButton("bo", reading, "Undo");
      await chat.waitUntil(() => reading.buttons.length === 0);
      expect(new Set(chat.posts.map(({ thread }) => thread))).toEqual(new Set([id]));
    },
  );
}

defineScenario("every connection goes through the proxy that .env names", { start: false }, async (fixture, expect) => {
  using cleanup = new DisposableStack();
  const proxy = cleanup.adopt(await startProxyServer(), ({ close }) => close());
  fixture.cli.writeFile(".env", `HTTP_PROXY=${proxy.url}\nNODE_USE_ENV_PROXY=1\n`);
  await fixture.startBot();
  fixture.chat.sendCommand("ann", `ask ${DRINKS.question}`);
  await answerCard(fixture, "ann", await fixture.waitForCard(DRINKS.question), DRINKS.gold);
  expect(fixture.chat.clientPorts.filter((port) => !proxy.clientPorts.has(port))).toEqual([]);
  // The other connections are the model's.
  expect(proxy.clientPorts.size).toBeGreaterThan(fixture.chat.clientPorts.length);
});
