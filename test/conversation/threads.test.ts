import { expect, test } from "vitest";
import { Session } from "../../src/application/access/session.js";
import { forgetPerson } from "../../src/application/maintenance.js";
import { formatClauseDifferences } from "../../src/conversation/cards/reading-comparison.js";
import { classifyMessageWords } from "../../src/conversation/threads/message-intent.js";
import { ConversationHarness, getButtonLabels, getCardText, getPingedUsers } from "./conversation-harness.js";
import { BY_CITY, REVENUE, respondAboutRevenue } from "./revenue-fixture.js";

const openHarness = (options = {}) =>
  ConversationHarness.open({ model: respondAboutRevenue, shop: { answersInChat: true }, ...options });

/** Has Ann mention the bot in message "u1", and an expert verify the request. */
async function verifyRevenue(harness: ConversationHarness) {
  await harness.sendMessage("ann", "u1", REVENUE.question, { mentionsBot: true });
  const [{ id }] = harness.engine.list();
  expect(await harness.answerUntilSettled(id, ["eve"], { eve: REVENUE.gold })).toBe("verified");
  return id;
}

const listThread = (harness: ConversationHarness, root = "u1") => harness.getThreadReplies({ id: root });
const getLastReply = (harness: ConversationHarness, root = "u1") => listThread(harness, root).at(-1);

test.each([
  ["And by region?", "follow-up"],
  ["Thanks! What about last month", "follow-up"],
  ["split it by plan", "follow-up"],
  ["only Europe?", "follow-up"],
  ["this is wrong, Stripe says 244", "complaint"],
  ["That can’t be right", "complaint"],
  ["Stripe shows $244", "complaint"],
  ["B is wrong", "explanation"],
  ["Refunds should not count", "explanation"],
  ["every Monday", "schedule"],
  ["can you send this to me weekly?", "schedule"],
  ["Which orders have a total that is too high?", "unsure"],
  ["How many customers do we have?", "question"],
  ["only paid orders count", "unsure"],
  ["this is not wrong", "unsure"],
  ["every customer in Berlin", "unsure"],
  ["monthly?", "unsure"],
  ["thanks :tada: 🎉", "chatter"],
])("the words %j suggest: %s", (text, intent) => {
  expect(classifyMessageWords(text)).toBe(intent);
});

test("a follow-up is asked as a complete question, keeps what was verified, and follows a correction", async () => {
  const harness = await openHarness();
  const parentId = await verifyRevenue(harness);
  expect(getPingedUsers(getLastReply(harness).card)).toEqual(["ann"]);

  await harness.sendReply("bob", { id: "u1" }, "u2", "And by city?");
  const [followUp] = harness.engine.list({ text: BY_CITY.question });
  expect(harness.model.calls.at(-1).prompt).toContain(`follows up on this one: ${REVENUE.question}`);
  expect(harness.openQuestions.map(({ card, destination }) => [card.summary, destination.thread])).toEqual([
    [BY_CITY.question, undefined],
  ]);
  const getRefundShare = (id: string) =>
    harness.engine.utterance(id).posterior.find(({ program }) => program === BY_CITY.withRefunds)?.probability ?? 0;
  expect(getRefundShare(followUp.id)).toBeLessThan(0.01);
  // The same proposals without a parent leave that decision open.
  const [{ id: controlId }] = harness.engine.submit([{ source: "shop", text: "Revenue by city" }]);
  await harness.engine.drain();
  expect(getRefundShare(controlId)).toBeGreaterThan(0.03);
  expect(await harness.answerUntilSettled(followUp.id, ["eve"], { eve: BY_CITY.gold })).toBe("verified");
  expect(getCardText(getLastReply(harness).card)).toContain(`It follows up request ${parentId}`);
  expect(getPingedUsers(getLastReply(harness).card)).toEqual(["bob"]);

  await harness.engine.review.approve(parentId, "olga", REVENUE.corrected);
  await harness.drainAndFlush();
  const { status, posterior } = harness.engine.utterance(followUp.id);
  expect(harness.model.calls.at(-1).prompt).toMatch(/follows up on this one[\s\S]*= 'delivered'/);
  expect(posterior.map(({ program }) => program)).toContain(BY_CITY.corrected);
  expect(status === "verified" ? posterior[0].program : BY_CITY.corrected).toBe(BY_CITY.corrected);
  expect(getCardText(...listThread(harness).map(({ card }) => card))).toMatch(
    /by city\?\s+What this message said no longer stands/,
  );
});

test("an unclear reply is asked about, and only its author can say what it is", async () => {
  const harness = await openHarness();
  const id = await verifyRevenue(harness);
  const postCount = harness.port.messages.length;
  await harness.sendReply("bob", { id: "u1" }, "u2", "thanks!");
  await harness.sendMessage("bob", "u3", "And by city?");
  await harness.sendReply("bob", { id: "other" }, "u4", "And by city?");
  expect(harness.port.messages).toHaveLength(postCount);

  await harness.sendReply("bob", { id: "u1" }, "u5", "the big refund from March");
  const prompt = getLastReply(harness);
  expect(getButtonLabels(prompt.card)).toEqual([
    "A follow-up question",
    "The result looks wrong",
    "Not meant for apel",
  ]);
  expect((await harness.clickButton("cy", prompt, "The result looks wrong")).text).toContain("Only the person");
  await harness.clickButton("bob", prompt, "The result looks wrong");
  expect(harness.engine.utterance(id).complaints).toMatchObject([{ text: "the big refund from March" }]);
  expect(getButtonLabels(prompt.card)).toEqual([]);

  harness.conversation.handleDeletion({ channel: "general", message: "u5" });
  await harness.drainAndFlush();
  expect((await harness.runCommand("olga", "review")).text).toContain("Nothing is waiting");
});

test("a complaint by button or in words reaches review, and notifies the owners once", async () => {
  const harness = await openHarness();
  const id = await verifyRevenue(harness);
  const result = getLastReply(harness);
  const receipt = await harness.clickButton("bob", result, "This looks wrong");
  await harness.clickButton("bob", result, "This looks wrong");
  const form = await harness.clickButton("bob", receipt, "Say what is wrong");
  await harness.submitForm("bob", form, { texts: { text: "Open orders are not revenue" } });
  await harness.sendReply("cy", { id: "u1" }, "u2", "this is wrong, Stripe says 244");
  const notices = listThread(harness).slice(-2);
  expect(notices.map(({ card }) => getPingedUsers(card))).toEqual([["olga"], []]);
  expect(getCardText(...harness.port.messages.map(({ card }) => card))).not.toContain("Open orders");
  expect(getCardText(result.card)).toContain("Somebody says that this looks wrong");
  expect(harness.engine.utterance(id).status).toBe("verified");

  expect((await harness.clickButton("bob", notices[0], "Review")).text).toContain("Only an owner");
  const review = await harness.runCommand("olga", "review");
  expect(review.text).toMatch(/bob says that it looks wrong: Open orders[\s\S]*cy says .*Stripe says 244/);
  expect(review.text).toMatch(/1\. [\d,]+\n +WHERE status <> 'refunded'[\s\S]*2\. [\d,]+\n +without WHERE status/);
  await harness.clickButton("olga", review, "The result stands");
  expect(getCardText(notices[0].card)).toContain("An owner has reviewed it");
  expect(getCardText(result.card)).not.toContain("Somebody says");
  expect((await harness.runCommand("olga", "review")).text).toContain("Nothing is waiting");

  harness.engine.forget("test:cy");
  expect(harness.engine.utterance(id).complaints.map(({ person }) => person)).toEqual(["test:bob"]);
});

test("a message has its effect once, across a restart, a redelivery and an edit", async () => {
  const harness = await openHarness();
  const message = { user: "ann", workspace: "W", channel: "general", message: "u1", mentionsBot: true, writtenAt: 1 };
  harness.conversation.handleMessage({ ...message, text: REVENUE.question });
  await harness.restart();
  await harness.drainAndFlush();
  harness.conversation.handleMessage({ ...message, text: REVENUE.question });
  harness.conversation.handleMessage({ ...message, text: "What was our revenue?", writtenAt: 2 });
  await harness.drainAndFlush();
  expect(harness.engine.list().map(({ text }) => text)).toEqual([REVENUE.question]);
  expect(listThread(harness).filter(({ card }) => card.summary.startsWith("I am working"))).toHaveLength(1);

  await harness.sendMessage("ann", "u2", "", { mentionsBot: true });
  expect(getCardText(getLastReply(harness, "u2").card)).toContain("Ask me a question");
  await harness.sendMessage("ann", "u4", "this is wrong", { mentionsBot: true });
  expect(getCardText(getLastReply(harness, "u4").card)).toContain("which result you mean");
  await harness.sendMessage("ann", "u3", "x".repeat(4_001), { mentionsBot: true });
  expect(getCardText(getLastReply(harness, "u3").card)).toContain("over the limit of 4000");
});

test("a request by direct message stays private until its asker shares it", async () => {
  const harness = await openHarness({ channel: "general" });
  harness.port.privateChannels.add("dm");
  const direct = { channel: "dm", isDirect: true };
  await harness.sendMessage("ann", "d1", REVENUE.question, direct);
  const [{ id }] = harness.engine.list();
  expect(harness.port.messages.filter(({ destination }) => destination.channel !== "dm")).toEqual([]);
  expect((await harness.runCommand("olga", `show ${id}`)).text).toContain("no such request");

  await harness.clickButton("ann", listThread(harness, "d1")[0], "Share with colleagues", direct);
  const card = harness.openQuestions.find(({ destination }) => destination.channel === "general");
  await harness.answerWithFollowUps("eve", card, REVENUE.gold);
  expect(getCardText(getLastReply(harness, "d1").card)).toContain("Verified");

  // A direct message needs no thread to be about the last result.
  await harness.sendMessage("ann", "d2", "That seems too high", direct);
  expect(harness.port.messages.some(({ card }) => getPingedUsers(card).includes("olga"))).toBe(true);
});

test("review says when the readings give the same real result, and shows none where results are off", async () => {
  const harness = await ConversationHarness.open({ shop: { answersInChat: true } });
  const candidates = [">", ">=", "<>"].map((operator) => ({
    program: `SELECT count(*) FROM orders WHERE total ${operator} 1`,
  }));
  harness.engine.submit([{ id: "large", source: "shop", text: "How many orders are large?", candidates }]);
  await harness.drainAndFlush();
  const { text } = await harness.runCommand("olga", "review large");
  expect(text).toMatch(/2\. \d+, the same as reading 1\n +WHERE total/);
  await harness.updateShopSource({ answersInChat: false });
  expect((await harness.runCommand("olga", "review large")).text).toMatch(/readings differ\n\n1\.\n +WHERE total/);
});

test("each reading is described by how it differs from the first", () => {
  const base = ["SELECT sum(total)", "FROM orders"];
  expect(formatClauseDifferences([[...base, "WHERE a"], [...base, "WHERE b"], base])).toEqual([
    ["WHERE a"],
    ["WHERE b"],
    ["without WHERE a"],
  ]);
  expect(formatClauseDifferences([base, [...base, "WHERE b"]])).toEqual([["without WHERE b"], ["WHERE b"]]);
});

test("responses stop quoting a request that the channel may no longer see, and naming a forgotten person", async () => {
  const harness = await openHarness();
  await verifyRevenue(harness);
  await harness.sendReply("bob", { id: "u1" }, "u2", "only paid orders count");
  const getThreadJson = () => JSON.stringify(listThread(harness).map(({ card }) => card));
  expect(getThreadJson()).toContain("bob");
  forgetPerson(new Session(harness.engine, { role: "operator", person: "olga" }), "test:bob");
  await harness.drainAndFlush();
  expect(getThreadJson()).not.toContain("bob");

  expect(getThreadJson()).toContain(REVENUE.question);
  await harness.updateShopSource({ channels: ["finance"] });
  await harness.drainAndFlush();
  expect(getThreadJson()).not.toContain(REVENUE.question);
});
