import { expect, test, vi } from "vitest";
import type { UserMessage } from "../../src/conversation/platform/events.js";
import type { ChatThread } from "../../src/conversation/platform/port.js";
import { LIMITS } from "../../src/limits.js";
import { getReplyCursor } from "../../src/store/chat/replies.js";
import {
  ConversationHarness,
  DEMO_REQUESTS,
  findQuestionId,
  getButtonLabels,
  getCardText,
} from "./conversation-harness.js";

const respondAsModel = (call) =>
  call.isInterpretation ? '{"supports": ["B"], "opposes": ["A"]}' : DEMO_REQUESTS.buyers.gold;
const getExplanationTexts = (harness: ConversationHarness) =>
  harness.engine.utterance("buyers")?.explanations.map(({ text }) => text);

test("stores replies, applies edits and deletions, and ignores stale redeliveries", async () => {
  const harness = await ConversationHarness.open();
  const card = await harness.askDemoRequest("ann", "buyers");
  const earlyTimestamp = { writtenAt: harness.now };
  await harness.sendReply("bob", card, "r1", "Count people", earlyTimestamp);
  await harness.sendReply("bob", { ...card, id: "somebody's message" }, "r2", "Lunch?");
  harness.now += 1_000;
  await harness.sendReply("bob", card, "r1", "Count people, not names. /apel review approve");
  await harness.sendReply("bob", card, "r1", "Count people", earlyTimestamp);
  expect(getExplanationTexts(harness)).toEqual(["Count people, not names. /apel review approve"]);
  expect(harness.getThreadReplies(card)).toEqual([]);

  const review = await harness.runCommand("olga", "review");
  expect(review.text).toMatch(/Not verified yet[\s\S]*bob said: Count people, not names/);
  await harness.clickButton("olga", review, "Mark as read");
  expect((await harness.runCommand("olga", "review")).text).toContain("Nothing is waiting");

  harness.conversation.handleDeletion({ channel: "general", message: "r1" });
  await harness.sendReply("bob", card, "r1", "Count people");
  expect(getExplanationTexts(harness)).toEqual([]);
});

test("posts a notice when a reply cannot be stored", async () => {
  const harness = await ConversationHarness.open();
  const card = await harness.askDemoRequest("ann", "buyers");
  await harness.sendReply("bob", card, "r1", null);
  await harness.sendReply("cy", card, "r2", null);
  await harness.sendReply("cy", card, "r3", "x".repeat(LIMITS.explanationCharacters + 1));
  const [unreadable, tooLong, ...others] = harness.getThreadReplies(card);
  expect(others).toEqual([]);
  expect(getCardText(tooLong.card)).toContain(`limit of ${LIMITS.explanationCharacters}`);
  const confirmation = await harness.submitForm("bob", await harness.clickButton("bob", unreadable, "Explain"), {
    texts: { text: "People" },
  });
  expect(getExplanationTexts(harness)).toEqual(["People"]);
  await harness.clickButton("bob", confirmation, "Delete my words");
  expect(getExplanationTexts(harness)).toEqual([]);
});

test("shows the model's interpretation where the explanation was written, and lets only its author undo it", async () => {
  const harness = await ConversationHarness.open({ model: respondAsModel });
  const card = await harness.askDemoRequest("ann", "buyers");
  await harness.sendReply("bob", card, "r1", "B, as it counts people");
  const [interpretationPost] = harness.getThreadReplies(card);
  expect(getCardText(interpretationPost.card)).toBe("bob: Read as: for B; against A.");
  expect((await harness.clickButton("cy", interpretationPost, "Undo")).text).toContain("Only the person who wrote");
  await harness.clickButton("bob", interpretationPost, "Undo");
  expect(getCardText(interpretationPost.card)).toContain("withdrawn");
  expect(harness.engine.utterance("buyers")?.explanations).toMatchObject([{ interpretation: undefined }]);

  const form = await harness.clickButton(
    "cy",
    await harness.clickButton("cy", card, "None of these"),
    "Say what is right",
  );
  expect((await harness.submitForm("cy", form, { texts: { text: "Nearly B" } })).text).toContain("Read as: for B");
  expect(harness.getThreadReplies(card)).toHaveLength(1);
});

test("prompts for a reason only when an answer opposes a strong leader", async () => {
  const harness = await ConversationHarness.open();
  const [correctProgram, incorrectProgram] = [DEMO_REQUESTS.buyers.gold, "SELECT count(*) FROM orders"];
  harness.engine.submit([
    { ...DEMO_REQUESTS.buyers, candidates: [{ program: correctProgram, weight: 20 }, { program: incorrectProgram }] },
  ]);
  const card = await harness.askDemoRequest("ann", "buyers");
  const [leaderChoice, rivalChoice] = [
    await harness.getChoiceLabelFor(card.card, correctProgram),
    await harness.getChoiceLabelFor(card.card, incorrectProgram),
  ];
  expect((await harness.clickButton("ann", card, leaderChoice)).text).not.toContain("Why not");
  const receipt = await harness.clickButton("bob", card, rivalChoice);
  const form = await harness.clickButton("bob", receipt, `Why not ${leaderChoice}?`);
  await harness.submitForm("bob", form, { texts: { text: "Each order is a sale" } });
  expect(getExplanationTexts(harness)).toEqual([`Not ${leaderChoice}: Each order is a sale`]);
});

test("stores the ambiguous and confusing flags on the user's own answer", async () => {
  const harness = await ConversationHarness.open();
  const card = await harness.askDemoRequest("ann", "buyers");
  const getAnswers = () => harness.engine.question(findQuestionId(card.card) ?? "")?.answers;
  const [receipt] = (await harness.clickButton("bob", card, "B")).cards;
  expect(getButtonLabels(receipt)).toEqual(expect.arrayContaining(["This is ambiguous", "This is confusing"]));
  await harness.clickButton("bob", receipt, "This is confusing");
  expect(getAnswers()).toMatchObject([{ choice: "B", flag: "confusing" }]);
  const form = await harness.clickButton("bob", receipt, "This is ambiguous");
  const confirmation = await harness.submitForm("bob", form, {
    choices: { accepted: ["A", "B"] },
    texts: { text: "People or names?" },
  });
  expect(confirmation.text).toContain("A and B as acceptable");
  expect(getAnswers()).toMatchObject([{ choice: "B", alsoAccepts: ["A"], flag: "ambiguous" }]);
  expect(getExplanationTexts(harness)).toEqual(["People or names?"]);
});

test("stores replies and clicks while candidates are prepared again after a source change", async () => {
  const harness = await ConversationHarness.open();
  const card = await harness.askDemoRequest("ann", "buyers");
  const choice = await harness.getChoiceLabelFor(card.card, DEMO_REQUESTS.buyers.gold);
  await harness.updateShopSource({}, { changed: ["products.name"] });
  expect(harness.engine.utterance("buyers")?.status).toBe("preparing");
  await Promise.all([
    harness.sendReply("bob", card, "r1", "Every order counts"),
    harness.clickButton("cy", card, choice),
  ]);
  const view = harness.engine.utterance("buyers");
  expect(view?.explanations.map(({ text }) => text)).toEqual(["Every order counts"]);
  expect(view?.questions.flatMap(({ answers }) => answers)).toMatchObject([{ person: "test:cy", choice }]);
});

test("flagging an answer from before a reopening does not restore it as a vote", async () => {
  const harness = await ConversationHarness.open();
  const card = await harness.askDemoRequest("ann", "buyers");
  const [receipt] = (await harness.clickButton("bob", card, "B")).cards;
  harness.engine.review.reopen("buyers");
  const reopenedPrompt = await harness.clickButton("bob", receipt, "This is confusing");
  expect(reopenedPrompt.text).toContain("reopened after you answered");
  await harness.submitForm("bob", await harness.clickButton("bob", receipt, "This is ambiguous"), {
    texts: { text: "Which buyers?" },
  });
  const getAnswers = () => harness.engine.question(findQuestionId(card.card) ?? "")?.answers;
  expect(getAnswers()).toMatchObject([{ choice: "B", setAside: true, flag: undefined }]);
  expect(getExplanationTexts(harness)).toEqual(["Which buyers?"]);

  await harness.clickButton("bob", await harness.clickButton("bob", reopenedPrompt, "See the question"), "B");
  await harness.clickButton("bob", receipt, "This is confusing");
  expect(getAnswers()).toMatchObject([{ choice: "B", setAside: undefined, flag: "confusing" }]);
});

test("queues an explanation for owners when the model fails to interpret it", async () => {
  const harness = await ConversationHarness.open({
    model: (call) => (call.isInterpretation ? "I cannot say." : DEMO_REQUESTS.buyers.gold),
  });
  const card = await harness.askDemoRequest("ann", "buyers");
  await harness.sendReply("bob", card, "r1", "Count people");
  expect(harness.errors.splice(0)).toMatchObject([{ message: expect.stringContaining("could not be understood") }]);
  expect((await harness.runCommand("olga", "review")).text).toContain("bob said: Count people");
});

test("backfills replies written while the host was suspended, although the socket reports that it is connected", async () => {
  const missedReplies: UserMessage[] = [];
  const fetchReplies = async ({ root }: ChatThread, since: number) =>
    missedReplies.filter(({ parentMessage, writtenAt }) => parentMessage === root && writtenAt >= since);
  const history = { isConnected: () => true, fetchReplies, fetchReply: async () => undefined };
  const harness = await ConversationHarness.open({ history });
  const card = await harness.askDemoRequest("ann", "buyers");
  // The card's thread is older than 150 others.
  harness.engine.store.run(`WITH RECURSIVE numbers (n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM numbers LIMIT 150)
    INSERT INTO chat_posts (topic, platform, channel, kind, round, subject)
    SELECT topic, platform, channel, kind, -n, subject FROM chat_posts, numbers WHERE id = 1`);
  harness.engine.store.run(
    "INSERT INTO chat_pages SELECT id, 0, 'key' || id, NULL, 0, '', 'newer' || id FROM chat_posts WHERE round < 0",
  );
  // The bot may update those posts, so the platform must have their messages.
  for (const { message } of harness.engine.store.all("SELECT message FROM chat_pages WHERE message LIKE 'newer%'"))
    harness.port.messages.push({ ...card, id: message, key: message });
  harness.conversation.start();
  await vi.waitFor(() => expect(getReplyCursor(harness.engine.store, "test")).toBeDefined(), { timeout: 20_000 });
  const location = { workspace: "W", channel: "general", parentMessage: card.id };
  missedReplies.push({
    ...location,
    user: "bob",
    message: "r1",
    text: "Count people",
    writtenAt: harness.now + 60_000,
  });
  harness.now += 3_600_000;
  await vi.waitFor(() => expect(harness.engine.utterance("buyers")?.explanations).toHaveLength(1), { timeout: 20_000 });
});
