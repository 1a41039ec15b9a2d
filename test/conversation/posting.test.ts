import { expect, test, vi } from "vitest";
import { SendError } from "../../src/conversation/platform/port.js";
import { openEngine } from "../../src/engine/engine.js";
import {
  ConversationHarness,
  DAY_MS,
  DEMO_REQUESTS,
  findQuestionId,
  getButtons,
  getCardText,
  getPingedUsers,
} from "./conversation-harness.js";

function failOnce(harness: ConversationHarness, call: string, error: Error) {
  harness.port.hook = (actualCall) => {
    if (actualCall !== call) return;
    harness.port.hook = () => {};
    throw error;
  };
}

test("an import by another process opens at most maxOpenCards cards; each gets one reminder and is then parked", async () => {
  const harness = await ConversationHarness.open({ channel: "general", maxOpenCards: 2 });
  const otherEngine = openEngine({ home: harness.home });
  otherEngine.submit(["buyers", "cheap-drinks", "customer-cities", "with-email"].map((id) => DEMO_REQUESTS[id]));
  await otherEngine.close();
  await harness.drainAndFlush();
  expect(harness.port.messages).toHaveLength(2);
  const [first, second] = harness.openQuestions;
  const id = harness.engine.question(findQuestionId(first.card) ?? "")?.utterance ?? "";
  await harness.answerUntilSettled(id, ["ann", "bob", "cy"]);
  expect(harness.openQuestions).toHaveLength(2);

  await harness.runCommand("bob", "mute");
  await harness.advanceClock(DAY_MS);
  await harness.advanceClock(DAY_MS / 2);
  const [reminder, ...otherReplies] = harness.getThreadReplies(second);
  expect(otherReplies).toEqual([]);
  expect(getPingedUsers(reminder.card)).toContain("ann");
  expect(getPingedUsers(reminder.card)).not.toContain("bob");

  await harness.advanceClock(DAY_MS / 2);
  expect(getCardText(second.card)).toContain("Parked");
  expect(harness.openQuestions).toHaveLength(1);
  const [reopenedCard] = (await harness.clickButton("ann", second, "Answer it")).cards;
  await harness.answerWithFollowUps("ann", reopenedCard);
  expect(harness.openQuestions).toContain(second);
});

test("a post whose response was lost is found after a restart and is not duplicated", async () => {
  const harness = await ConversationHarness.open({ channel: "general" });
  harness.engine.submit([DEMO_REQUESTS.buyers]);
  failOnce(harness, "posted", new Error("socket hang up"));
  await harness.drainAndFlush();
  expect(harness.errors.splice(0)).toHaveLength(1);
  await harness.restart();
  harness.now += 2_000;
  const sendReply = () => harness.sendReply("bob", harness.openQuestions[0], "r1", "People, surely");
  await expect(sendReply()).rejects.toThrow("delivered again");
  await harness.drainAndFlush();
  await sendReply();
  expect(harness.engine.utterance("buyers")?.explanations).toHaveLength(1);
  expect(harness.port.messages).toHaveLength(1);
  await harness.clickButton("ann", harness.openQuestions[0], "A");
  expect(getCardText(harness.openQuestions[0].card)).toContain("1 answer so far");
});

test("posts are retried after rate limits and errors, and a refusal is reported to the asker", async () => {
  const harness = await ConversationHarness.open();
  failOnce(harness, "post", new SendError("later", "slow down", 5));
  await harness.askDemoRequest("ann", "buyers");
  expect(harness.openQuestions).toHaveLength(1);

  harness.engine.submit([DEMO_REQUESTS["cheap-drinks"]]);
  failOnce(harness, "post", new SendError("refused", "Invite me first."));
  const { text } = await harness.runCommand("ann", `ask ${DEMO_REQUESTS["cheap-drinks"].text}`);
  expect(text).toContain("cannot post in this channel: Invite me first.");
  failOnce(harness, "post", new Error("500"));
  await harness.advanceClock(60_000);
  expect(harness.openQuestions).toHaveLength(1);
  await harness.advanceClock(60_000);
  expect(harness.openQuestions).toHaveLength(2);
  expect(harness.errors.splice(0)).toHaveLength(2);
});

test("a deleted card is reposted once, and a result goes to the channel if its thread is locked", async () => {
  const harness = await ConversationHarness.open();
  const first = await harness.askDemoRequest("ann", "buyers");
  harness.port.messages = [];
  failOnce(harness, "update", new SendError("gone", "not found"));
  await harness.clickButton("bob", first, "Not sure");
  expect(harness.openQuestions).toHaveLength(1);
  const [second] = harness.port.messages.splice(0);
  harness.conversation.handleDeletion({ channel: "general", message: second.id });
  await harness.drainAndFlush();
  expect(harness.openQuestions.filter(({ card }) => findQuestionId(card) === findQuestionId(first.card))).toEqual([]);
  await harness.answerWithFollowUps("eve", second.card);
  await harness.answerUntilSettled("buyers", ["eve"]);
  expect(harness.port.messages.at(-1)).toMatchObject({ card: { summary: expect.stringMatching(/^Verified/) } });

  harness.port.hook = (_, destination) => {
    if (destination.thread) throw new SendError("refused", "The thread is locked.");
  };
  await harness.askDemoRequest("ann", "customer-cities");
  await harness.answerUntilSettled("customer-cities", ["eve"]);
  expect(harness.port.messages.at(-1)?.card.summary).toMatch(/^Verified: Which cities/);
});

test("a burst of clicks results in one update", async () => {
  const harness = await ConversationHarness.open();
  const card = await harness.askDemoRequest("ann", "buyers");
  const button = getButtons(card.card).find(({ label }) => label === "Not sure")?.id ?? "";
  for (let count = 0; count < 50; count++) {
    const user = `u${count}`;
    harness.conversation.handleClick({ user, workspace: "W", channel: "general", event: user, button, private: false });
  }
  await harness.drainAndFlush();
  expect(card.updateCount).toBe(1);
  expect(getCardText(card.card)).toContain("50 answers so far");
});

test("a card is redacted while new posts in its channel are rate limited", async () => {
  const harness = await ConversationHarness.open();
  harness.port.rateLimit.postIntervalMs = DAY_MS;
  const card = await harness.askDemoRequest("ann", "dearest-products");
  harness.engine.submit([{ ...DEMO_REQUESTS.buyers, origin: { platform: "test", channel: "general" } }]);
  await harness.engine.drain();
  harness.conversation.flush();
  const copied = harness.engine.question(findQuestionId(card.card) ?? "")?.copied;
  await harness.updateShopSource({}, { unshared: copied });
  harness.conversation.flush();
  await vi.waitFor(() => expect(getCardText(card.card)).toContain("withdrawn"), { timeout: 20_000 });
  expect(harness.port.messages).toEqual([card]);
});

test("a card too long for one message is split, and unsharing redacts every page", async () => {
  const harness = await ConversationHarness.open();
  const text = `${"Which *products* cost the most? ".repeat(120)}END`;
  harness.engine.submit([{ ...DEMO_REQUESTS["dearest-products"], text }]);
  await harness.runCommand("ann", `ask ${text}`);
  const pages = [...harness.port.messages];
  expect(pages.length).toBeGreaterThan(1);
  expect(getCardText(...pages.map(({ card }) => card)).replace(/\s+/g, " ")).toContain(text);

  const originalMessage = { ...harness.openQuestions[0] };
  const copied = harness.engine.question(findQuestionId(originalMessage.card) ?? "")?.copied;
  await harness.updateShopSource({}, { unshared: copied });
  await harness.conversation.flush();
  expect(getCardText(pages[0].card)).toContain("withdrawn");
  expect(getCardText(...pages.map(({ card }) => card))).not.toMatch(/products|\|/i);
  expect((await harness.clickButton("bob", originalMessage, "A")).text).toContain("nothing was saved");
});

test("a reopening notice is also redacted when its source is hidden from the channel", async () => {
  const harness = await ConversationHarness.open();
  await harness.askDemoRequest("ann", "buyers");
  await harness.answerUntilSettled("buyers", ["eve"]);
  harness.engine.review.reopen("buyers");
  await harness.drainAndFlush();
  await harness.updateShopSource({ channels: ["finance"] });
  await harness.drainAndFlush();
  expect(getCardText(...harness.port.messages.map(({ card }) => card))).not.toContain(
    harness.engine.utterance("buyers")?.text,
  );
});

test("later cards go in the first card's thread, and a reply belongs to the card that its author answered", async () => {
  const harness = await ConversationHarness.open();
  const root = await harness.askDemoRequest("ann", "buyers");
  const firstQuestion = findQuestionId(root.card);
  for (const user of ["bob", "cy"]) await harness.clickButton(user, root, "None of these");
  await harness.advanceClock(10 * 60_000);
  const [newer] = harness.getThreadReplies(root).filter(({ card }) => findQuestionId(card));
  expect(getCardText(newer.card)).toContain("Same request, new example");
  expect(getCardText(root.card)).toContain("A newer example is in the thread.");

  await harness.sendReply("bob", root, "r1", "Count each person once");
  await harness.sendReply("dee", root, "r2", "Guests count too");
  const questions = harness.engine.utterance("buyers")?.explanations.map(({ question }) => question);
  expect(questions).toEqual([firstQuestion, findQuestionId(newer.card)]);
  expect(harness.port.messages.filter(({ destination }) => !destination.thread)).toEqual([root]);
});
