import { expect, test } from "vitest";
import { ConversationHarness, DEMO_REQUESTS, getCardText, getPingedUsers } from "./conversation-harness.js";

const COUNT_PEOPLE_SQL = DEMO_REQUESTS.buyers.gold;
const COUNT_ORDERS_SQL = "SELECT COUNT(*) FROM orders";

test("persistent disagreement goes to an owner, who approves a program", async () => {
  const harness = await ConversationHarness.open();
  const card = await harness.askDemoRequest("ann", "buyers");
  await harness.sendReply("bob", card, "r1", "Every order counts");
  for (const [user, intendedProgram] of Object.entries({
    ann: COUNT_PEOPLE_SQL,
    bob: COUNT_ORDERS_SQL,
    cy: COUNT_ORDERS_SQL,
    dee: COUNT_PEOPLE_SQL,
  })) {
    await harness.clickButton(user, card, await harness.getChoiceLabelFor(card.card, intendedProgram));
  }
  expect(harness.engine.utterance("buyers")?.status).toBe("disputed");
  const [notice] = harness.getThreadNotices(card);
  expect(getPingedUsers(notice.card)).toEqual(["ann", "olga"]);
  expect(getCardText(notice.card)).not.toContain("bob");

  const review = await harness.runCommand("olga", "review");
  expect(review.text).toMatch(/Fits every answer from bob/);
  expect(review.text).toContain("bob said, on example 1: Every order counts");
  const secondProgram = /Reading 2 .*\n\s+(.*)/.exec(review.text)?.[1];
  expect((await harness.clickButton("olga", review, "Approve 2")).text).toContain("Approved by olga");
  expect(harness.engine.utterance("buyers")).toMatchObject({ status: "verified", program: secondProgram });
  expect(getCardText(notice.card)).toContain("no longer stands");
  expect(getCardText(harness.getThreadNotices(card)[1].card)).toContain(secondProgram);
});

test("a supplied program is checked immediately, and the asker is notified of a reopening", async () => {
  const harness = await ConversationHarness.open();
  const card = await harness.askDemoRequest("ann", "buyers");
  expect(await harness.answerUntilSettled("buyers", ["eve"])).toBe("verified");
  const review = await harness.runCommand("olga", "review buyers");
  const form = await harness.clickButton("olga", review, "Supply a program");
  const submitProgram = async (program: string) =>
    (await harness.submitForm("olga", form, { texts: { program } })).text;
  expect(await submitProgram("DROP TABLE orders")).toMatch(/does not run[\s\S]*DROP TABLE orders/);
  expect(await submitProgram(COUNT_ORDERS_SQL)).toMatch(
    /goes against \d of \d[\s\S]*People chose [A-F], and your program gives/,
  );
  expect(harness.engine.utterance("buyers")?.status).toBe("verified");

  await harness.clickButton("olga", review, "Reopen");
  const [result, reopened] = harness.getThreadNotices(card);
  expect(getCardText(result.card)).toContain("no longer stands");
  expect(getCardText(reopened.card)).toContain("in doubt again");
  expect(getPingedUsers(reopened.card)).toEqual(["ann"]);
  expect(harness.openQuestions).toHaveLength(1);
  expect(await submitProgram("SELECT count(*) FROM (SELECT customer_id FROM orders GROUP BY 1)")).toContain(
    "leading reading",
  );
});

test("an imported request that a user asked for gets a new card when it is reworded", async () => {
  const harness = await ConversationHarness.open();
  await harness.askDemoRequest("ann", "buyers");
  const form = await harness.clickButton("olga", await harness.runCommand("olga", "review buyers"), "Reword");
  await harness.submitForm("olga", form, { texts: { first: "How many people bought?" } });
  expect(harness.openQuestions.map(({ card }) => card.summary)).toEqual(["How many people bought?"]);
});

test("rewording, splitting and discarding close the old cards", async () => {
  const harness = await ConversationHarness.open({ model: () => ({ texts: [COUNT_PEOPLE_SQL, COUNT_ORDERS_SQL] }) });
  await harness.runCommand("ann", "ask How many buyers?");
  const [{ id }] = harness.engine.list();
  const form = await harness.clickButton("olga", await harness.runCommand("olga", `review ${id}`), "Split in two");
  const unchangedTexts = { first: "How many buyers?", second: "How many orders?" };
  expect((await harness.submitForm("olga", form, { texts: unchangedTexts })).text).toContain("must differ");
  await harness.submitForm("olga", form, { texts: { ...unchangedTexts, first: "How many people?" } });
  expect(harness.openQuestions.map(({ card }) => card.summary).sort()).toEqual([
    "How many orders?",
    "How many people?",
  ]);

  const confirmPrompt = await harness.clickButton(
    "olga",
    await harness.runCommand("olga", `review ${harness.engine.list()[0].id}`),
    "Discard",
  );
  expect(harness.engine.list()).toHaveLength(2);
  await harness.clickButton("olga", confirmPrompt, "Yes, discard it");
  expect(harness.openQuestions.map(({ card }) => card.summary)).toEqual(["How many orders?"]);
});

test("a long review queue is paginated, regardless of id length", async () => {
  const harness = await ConversationHarness.open();
  const requests = Array.from({ length: 12 }, (_, index) => ({
    id: `${"x:".repeat(90)}${index}`,
    source: "shop",
    text: `R${index}`,
  }));
  harness.engine.submit(requests);
  await harness.drainAndFlush();
  const firstPage = await harness.runCommand("olga", "review");
  expect(firstPage.text).toMatch(/12 requests are waiting[\s\S]*10\. Failed: R9/);
  const secondPage = await harness.clickButton("olga", firstPage, "More");
  expect((await harness.clickButton("olga", secondPage, "Open 2")).text).toMatch(/R11[\s\S]*No language model/);
});

test("the thank-you line does not reveal who disagreed", async () => {
  const harness = await ConversationHarness.open();
  const card = await harness.askDemoRequest("ann", "buyers");
  await harness.clickButton("bob", card, await harness.getChoiceLabelFor(card.card, COUNT_ORDERS_SQL));
  expect(await harness.answerUntilSettled("buyers", ["eve"])).toBe("verified");
  const { text } = await harness.runCommand("cy", "show buyers");
  expect(text).toContain("Thank you, eve and 1 other.");
  expect(text).not.toContain("bob");
});

test("an owner can approve a program that an answered example refused", async () => {
  const harness = await ConversationHarness.open();
  await harness.askDemoRequest("ann", "buyers");
  await harness.answerUntilSettled("buyers", ["eve"]);
  const review = await harness.runCommand("olga", "review buyers");
  const texts = { program: COUNT_ORDERS_SQL };
  const supplyForm = await harness.clickButton("olga", review, "Supply a program");
  const refusal = await harness.submitForm("olga", supplyForm, { texts });
  const overrideForm = await harness.clickButton("olga", refusal, "Approve anyway");
  expect(JSON.stringify(overrideForm)).toContain(COUNT_ORDERS_SQL);
  expect((await harness.submitForm("olga", overrideForm, { texts })).text).toContain("Approved by olga");
  expect(harness.engine.utterance("buyers")).toMatchObject({ status: "verified", program: COUNT_ORDERS_SQL });
});
