import { expect, test } from "vitest";
import { erasePersonFromChat } from "../../src/store/chat/person-erasure.js";
import {
  ConversationHarness,
  DEMO_REQUESTS,
  findQuestionId,
  getButtonLabels,
  getCardText,
  getPingedUsers,
} from "./conversation-harness.js";

test("a request becomes verified SQL, across a restart", async () => {
  const { text, gold, candidates } = DEMO_REQUESTS["never-ordered"];
  const texts = candidates.map(({ program }) => program);
  const harness = await ConversationHarness.open({ model: () => ({ texts }) });
  expect((await harness.runCommand("ann", `ask ${text}`)).text).toContain("will post a question");
  const [first] = harness.openQuestions;
  expect(getCardText(first.card)).toMatch(/ann asks:[\s\S]*A coffee shop[\s\S]*partly real[\s\S]*Customers/);
  expect(getButtonLabels(first.card)).toEqual(
    expect.arrayContaining(["A", "B", "None of these", "Not sure", "Picture"]),
  );

  await harness.answerWithFollowUps("ann", first, gold);
  const [{ id, status }] = harness.engine.list();
  expect(status).toBe("open");
  await harness.restart();
  expect(await harness.answerUntilSettled(id, ["bob", "cy"], { bob: gold, cy: gold })).toBe("verified");

  const [result, ...others] = harness.getThreadNotices(first);
  expect(others).toEqual([]);
  expect(getCardText(result.card).replace(/\s+/g, " ")).toContain(harness.engine.utterance(id)?.program);
  expect(getCardText(result.card)).toMatch(/Example 1: ann and bob chose[\s\S]*Ruled out[\s\S]*Thank you, ann/);
  expect(getCardText(result.card)).toMatch(/^Name of customers, with no orders\.$/m);
  expect(getPingedUsers(result.card)).toEqual(["ann"]);
  expect(harness.openQuestions).toEqual([]);
  expect((await harness.clickButton("dee", first, "Show result")).text).toContain("Evidence");
  expect((await harness.clickButton("dee", result, "Example 1")).text).toContain("The verified program gives");
  expect((await harness.runCommand("dee", `ask ${text}`)).text).toContain("Evidence");

  erasePersonFromChat(harness.engine.store, "test:ann");
  harness.engine.forget("test:ann");
  await harness.drainAndFlush();
  expect(JSON.stringify(harness.port.messages)).not.toContain('"ann"');
});

test("a click one second after a card was posted or offered is explained, and counts when repeated later", async () => {
  const harness = await ConversationHarness.open({ readingTimeFactor: 1 });
  const post = await harness.askDemoRequest("ann", "buyers");
  const questionId = findQuestionId(post.card);
  const listAuthors = () => harness.engine.question(questionId).answers.map(({ person }) => person);
  expect((await harness.clickButton("bob", post, "A")).text).toContain("I have not counted it");
  const retry = await harness.clickButton("cy", await harness.runCommand("cy", "next"), "A");
  expect(retry.text).toContain("I have not counted it");
  expect(listAuthors()).toEqual([]);

  await harness.advanceClock(10_000);
  expect((await harness.clickButton("cy", retry, "A")).text).toContain("Saved: A");
  expect((await harness.clickButton("bob", post, "A")).text).toContain("Saved: A");
  expect(listAuthors()).toEqual(["test:cy", "test:bob"]);
});

test("a receipt is private, an answer can be changed, and other users cannot see the choice", async () => {
  const harness = await ConversationHarness.open();
  const card = await harness.askDemoRequest("ann", "buyers");
  const getAnswers = () => harness.engine.question(findQuestionId(card.card) ?? "")?.answers;
  const first = await harness.clickButton("bob", card, "A", { event: "one", clickedAt: harness.now });
  expect(first).toMatchObject({ replaces: false, text: expect.stringContaining("Saved: A") });
  expect(getButtonLabels(first.cards[0])).toContain("Tutorial");
  const afterA = structuredClone(card.card);
  expect(getCardText(afterA)).toContain("1 answer so far");

  const second = await harness.clickButton("bob", card, "B");
  expect(second.text).toContain("Changed to B");
  expect(getButtonLabels(...second.cards)).not.toContain("Tutorial");
  expect(card.card).toEqual(afterA);
  expect((await harness.clickButton("bob", card, "A", { event: "one" })).text).toContain("Saved: B");
  expect((await harness.clickButton("bob", card, "A", { clickedAt: harness.now - 60_000 })).text).toContain("Saved: B");
  expect(getAnswers()).toMatchObject([{ person: "test:bob", choice: "B" }]);
  for (const [user, command] of [
    ["cy", "show buyers"],
    ["olga", "review buyers"],
  ]) {
    expect((await harness.runCommand(user, command)).text).not.toContain("bob");
  }
});

test("a regex question offers yes and no, follow-ups are private, and one click stops them", async () => {
  const harness = await ConversationHarness.open();
  const card = await harness.askDemoRequest("ann", "discount-code");
  expect(getButtonLabels(card.card)).toEqual(["Yes", "No", "Not sure"]);
  const firstResponse = await harness.clickButton("bob", card, await harness.getChoiceLabelFor(card.card));
  const followUp = firstResponse.cards.at(-1);
  expect(getCardText(followUp)).toContain("Same request, new example");

  harness.now += 9_000;
  const next = await harness.clickButton("bob", followUp, await harness.getChoiceLabelFor(followUp));
  expect(next.replaces).toBe(true);
  expect(harness.engine.question(findQuestionId(followUp))?.answers[0].seconds).toBe(10);
  expect(await harness.clickButton("bob", next, "Stop")).toMatchObject({ replaces: true, cards: [{}] });

  const lateCard = (await harness.runCommand("bob", "next")).cards[0];
  harness.now += 5 * 60_000;
  await harness.clickButton("bob", lateCard, await harness.getChoiceLabelFor(lateCard));
  expect(harness.engine.question(findQuestionId(lateCard))?.answers).toMatchObject([{ seconds: undefined }]);

  await harness.runCommand("cy", "mute");
  const mutedResponse = await harness.clickButton("cy", card, await harness.getChoiceLabelFor(card.card));
  expect(mutedResponse.cards).toHaveLength(1);
});

test("while 16 follow-ups are pending, a public card's receipt has a button for the next question instead", async () => {
  const harness = await ConversationHarness.open();
  // A copy keeps its buttons after the card has closed.
  const card = { ...(await harness.askDemoRequest("ann", "discount-code")) };
  const label = await harness.getChoiceLabelFor(card.card);
  const clickAndFindButton = async (person: string) =>
    getButtonLabels((await harness.clickButton(person, card, label)).cards[0]).includes("Next question");
  const hasButton = await Promise.all(Array.from({ length: 17 }, (_, index) => clickAndFindButton(`person${index}`)));
  expect(hasButton).toEqual([...Array(16).fill(false), true]);
  expect(harness.engine.question(findQuestionId(card.card))?.answers).toHaveLength(17);
  expect(await clickAndFindButton("bob")).toBe(false);
});

test("posts one public card after a follow-up session ends, instead of one per answer", async () => {
  const harness = await ConversationHarness.open();
  const card = await harness.askDemoRequest("ann", "discount-code");
  let response = await harness.clickButton("eve", card, await harness.getChoiceLabelFor(card.card));
  const initialMessageCount = harness.port.messages.length;
  for (let step = 0; step < 2; step++) {
    const followUp = response.cards.at(-1);
    response = await harness.clickButton("eve", followUp, await harness.getChoiceLabelFor(followUp));
  }
  expect(harness.port.messages).toHaveLength(initialMessageCount);
  await harness.advanceClock(60_000);
  expect(harness.port.messages).toHaveLength(initialMessageCount + 1);
  expect(getCardText(harness.port.messages[initialMessageCount].card)).toContain("Same request, new example");
});

test("labels a follow-up that reuses the example for another request", async () => {
  const harness = await ConversationHarness.open();
  const program = "SELECT max(price) FROM products";
  const createRequest = (id: string, text: string) => ({ id, source: "shop", text, candidates: [{ program }] });
  harness.engine.submit([createRequest("top", "What is the highest price?")]);
  const [card] = (await harness.runCommand("eve", "next")).cards;
  harness.engine.submit([createRequest("twin", "How much does our dearest item cost?")]);
  await harness.drainAndFlush();
  const { text } = await harness.clickButton("eve", card, await harness.getChoiceLabelFor(card, program));
  expect(text).toMatch(/Verified[\s\S]*Same tables, new request\s+How much does/);
});

test("private views keep the answer buttons, and the picture is a PNG", async () => {
  const harness = await ConversationHarness.open();
  const card = await harness.askDemoRequest("ann", "never-ordered");
  const merged = await harness.clickButton("bob", card, "Merge");
  expect(merged.replaces).toBe(false);
  expect(merged.text).toMatch(/Customer[\s\S]*name/);
  const all = await harness.clickButton("bob", merged, "All columns");
  expect(all).toMatchObject({ replaces: true, text: expect.stringContaining("City") });
  expect(getCardText(card.card)).not.toContain("City");
  expect((await harness.clickButton("bob", all, "A")).text).toContain("Saved: A");
  const [{ file }] = (await harness.clickButton("bob", card, "Picture")).cards;
  expect(Buffer.from(file?.bytes ?? []).toString("latin1", 1, 4)).toBe("PNG");
});

test("the tutorial can be completed and stores no answers", async () => {
  const harness = await ConversationHarness.open();
  let lesson = await harness.runCommand("ann", "tutorial");
  expect((await harness.clickButton("ann", lesson, "A")).text).toContain("The right choice here is B");
  for (const correctChoice of ["B", "A", "B", "A"]) {
    const feedback = await harness.clickButton("ann", lesson, correctChoice);
    expect(feedback.text).toContain(`Yes, ${correctChoice} is right`);
    lesson = await harness.clickButton("ann", feedback, "Next lesson");
  }
  expect((await harness.clickButton("ann", lesson, "None of these")).text).toContain("That is all");
  expect(harness.engine.reliability()).toEqual([]);
});
