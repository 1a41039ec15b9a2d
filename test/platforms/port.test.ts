import { pino } from "pino";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { CHAT_SETTINGS } from "../../adapters/cli/settings/chat.js";
import * as discord from "../../adapters/discord/connection.js";
import * as slack from "../../adapters/slack/connection.js";
import type { Card } from "../../src/conversation/platform/card.js";
import type { ChatPort } from "../../src/conversation/platform/port.js";
import { generateSnowflake, PRIVATE_CHANNEL_ID, READ_ONLY_CHANNEL_ID } from "../fakes/discord/guild.js";
import type { FakeDiscordServer } from "../fakes/discord/server.js";
import { FAKE_SERVER_FACTORIES, PLATFORMS } from "../fakes/index.js";
import type { FakeSlackServer } from "../fakes/slack/server.js";

const buildCard = (...spans): Card => ({ summary: "Summary", parts: [{ kind: "text", spans }] });

describe.each(PLATFORMS)("the %s port", (platform) => {
  let chat: FakeSlackServer | FakeDiscordServer;
  let port: ChatPort;
  let channel: string;

  beforeEach(async () => {
    chat = await FAKE_SERVER_FACTORIES[platform]();
    const host = { log: pino({ level: "silent" }), trackTask() {}, fail() {} };
    ({ port } = await { slack, discord }[platform].openConnection(CHAT_SETTINGS.parse(chat.getSettings()), host));
    [channel] = chat.channels;
  });

  afterEach(async () => {
    await chat.close();
    expect(chat.violations).toEqual([]);
  });

  test("posts, starts a thread, and updates in both", async () => {
    const root = await port.postMessage({ channel }, buildCard("one"), "k1");
    const inThread = { channel, thread: { root, name: "Thread" } };
    const reply = await port.postMessage(inThread, buildCard("two"), "k2");
    await port.postMessage(inThread, buildCard("three"), "k3");
    await port.updateMessage({ channel }, root, buildCard("ONE"));
    await port.updateMessage(inThread, reply, buildCard("TWO"));
    expect(chat.posts.map(({ text, thread }) => [text, thread])).toEqual([
      ["ONE", undefined],
      ["TWO", root],
      ["three", root],
    ]);
  });

  test("tells a public channel from a private one, a direct message and a private thread", async () => {
    const addThread = (parent: string, isPrivate: boolean) => {
      const id = generateSnowflake();
      (chat as FakeDiscordServer).threads.set(id, { id, parent, archived: false, locked: false, isPrivate });
      return id;
    };
    const privateChannels =
      platform === "slack"
        ? [(chat as FakeSlackServer).getChannelId("private"), "D0PEOPLE"]
        : [PRIVATE_CHANNEL_ID, addThread(channel, true), addThread(PRIVATE_CHANNEL_ID, false), generateSnowflake()];
    expect(await port.isPublicChannel(channel)).toBe(true);
    for (const id of privateChannels) expect(await port.isPublicChannel(id)).toBe(false);
  });

  test("finds a post whose response was lost, and no other post", async () => {
    const since = Date.now();
    const root = await port.postMessage({ channel }, buildCard("root"), "root");
    for (const destination of [{ channel }, { channel, thread: { root, name: "Thread" } }]) {
      expect(await port.findMessage(destination, "lost", since)).toBeUndefined();
      await port.postMessage(destination, buildCard("another"), `another-${chat.posts.length}`);
      chat.nonces?.clear();
      chat.faults.push({ call: chat.routes.post, status: 500, times: 1, afterEffect: true });
      await expect(port.postMessage(destination, buildCard("lost"), "lost")).rejects.not.toMatchObject({
        name: "SendError",
      });
      expect(await port.findMessage(destination, "lost", since)).toBe(chat.posts.at(-1).id);
    }
    expect(chat.posts).toHaveLength(5);
  });

  test("reports the retry delay after a rate limit, and does not retry", async () => {
    chat.faults.push({ call: chat.routes.post, status: 429, times: 1 });
    const sendError = await port.postMessage({ channel }, buildCard("one"), "k1").catch((error) => error);
    expect(sendError.kind).toBe("later");
    expect(sendError.retryAfterMs).toBeGreaterThanOrEqual(1000);
    expect(chat.posts).toEqual([]);
  });

  test("distinguishes a deleted message from a channel without write permission", async () => {
    const id = await port.postMessage({ channel }, buildCard("one"), "k1");
    await chat.deleteMessage(chat.posts[0]);
    await expect(port.updateMessage({ channel }, id, buildCard("two"))).rejects.toMatchObject({ kind: "gone" });
    const forbiddenChannel = platform === "slack" ? chat.getChannelId("without-the-bot") : READ_ONLY_CHANNEL_ID;
    await expect(port.postMessage({ channel: forbiddenChannel }, buildCard("one"), "k2")).rejects.toMatchObject({
      kind: "refused",
      message: expect.stringMatching(/invite|permissions/),
    });
  });

  test("names a user without notifying them", async () => {
    await port.postMessage(
      { channel },
      buildCard({ user: chat.getUserId("ann"), ping: true }, " ", { user: chat.getUserId("bo") }),
      "k1",
    );
    expect(chat.posts[0].pings).toEqual([chat.getUserId("ann")]);
    expect(chat.posts[0].text).toContain(platform === "slack" ? "@bo" : chat.getUserId("bo"));
  });

  if (platform === "discord")
    test("searches every page for a lost post", async () => {
      const since = Date.now();
      for (let index = 0; index < 250; index++) chat.messages.push({ id: generateSnowflake(), channel });
      const id = await port.postMessage({ channel }, buildCard("lost"), "lost");
      expect(await port.findMessage({ channel }, "lost", since)).toBe(id);
    });

  if (platform === "discord")
    test("takes a hidden request's words out of its thread's name", async () => {
      const root = await port.postMessage({ channel }, buildCard("root"), "k1");
      const id = await port.postMessage(
        { channel, thread: { root, name: "Who is on leave?" } },
        buildCard("old"),
        "k2",
      );
      await port.updateMessage({ channel, thread: { root, name: "apel" } }, id, buildCard("new"));
      expect(chat.threads.get(root).name).toBe("Who is on leave?");
      await port.updateMessage({ channel, thread: { root, name: "apel", isRedacted: true } }, id, buildCard("hidden"));
      expect(chat.threads.get(root).name).toBe("apel");
    });

  if (platform === "discord")
    test("unarchives a thread to edit a message in it, and fails on a locked thread", async () => {
      const root = await port.postMessage({ channel }, buildCard("root"), "k1");
      const destination = { channel, thread: { root, name: "Thread" } };
      const id = await port.postMessage(destination, buildCard("old"), "k2");
      chat.threads.get(root).archived = true;
      await port.updateMessage(destination, id, buildCard("new"));
      expect(chat.posts[1].text).toBe("new");
      Object.assign(chat.threads.get(root), { archived: true, locked: true });
      await expect(port.updateMessage(destination, id, buildCard("newer"))).rejects.toMatchObject({ kind: "refused" });
    });
});
