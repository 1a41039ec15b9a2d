import { expect, test } from "vitest";
import { LIMITS } from "../../src/limits.js";
import {
  ConversationHarness,
  DAY_MS,
  DEMO_REQUESTS,
  getButtonLabels,
  getCardText,
  getPingedUsers,
} from "./conversation-harness.js";

const createUploadFields = (name: string, content: string, size = content.length) => ({
  upload: { name, size, read: async () => Buffer.from(content) },
});

test("rejects invalid commands with an explanatory message", async () => {
  const harness = await ConversationHarness.open();
  for (const [command, expectedMessage] of [
    ["ask Who spent the most?", /APEL_MODEL_URL.*upload/s],
    ["ask", /Say what you want/],
    ["ask SHOP:", /Say what you want/],
    ["ask shpo: Who?", /no source "shpo".*shop/],
    ["Who spent the most?", /no command "Who"/],
    ["constructor", /no command/],
    ["show nothing", /no such request/],
    ["status", /no requests here yet/],
    ["next", /nothing to ask/],
    ["", /\/apel ask REQUEST/],
  ] as const) {
    expect((await harness.runCommand("ann", command)).text).toMatch(expectedMessage);
  }
  expect(harness.engine.list()).toEqual([]);
  expect((await harness.runCommand("ann", "help")).text).not.toContain("review");
  expect((await harness.runCommand("olga", "help")).text).toContain("review");
});

test("denies users from other workspaces every action, and lets only owners review, upload or export", async () => {
  const harness = await ConversationHarness.open();
  const card = await harness.askDemoRequest("ann", "buyers");
  const foreignWorkspace = { workspace: "elsewhere" };
  expect((await harness.runCommand("olga", "status", foreignWorkspace)).text).toContain("does not serve");
  expect((await harness.clickButton("zed", card, "A", foreignWorkspace)).text).toContain("does not serve");
  await harness.sendReply("zed", card, "r1", "hello", foreignWorkspace);
  expect(harness.engine.utterance("buyers")).toMatchObject({ explanations: [], questions: expect.any(Array) });
  expect(harness.engine.reliability()).toEqual([]);

  for (const command of ["review", "upload", "audit", "export"]) {
    expect((await harness.runCommand("ann", command)).text).toContain("Only an owner");
  }
  const review = await harness.runCommand("olga", "review buyers");
  for (const label of ["Approve 1", "Supply a program", "Reword", "Split in two", "Discard"]) {
    expect((await harness.clickButton("ann", review, label)).text).toContain("Only an owner");
  }
  const form = await harness.clickButton("olga", review, "Reword");
  expect((await harness.submitForm("ann", form, { texts: { first: "Other" } })).text).toContain("Only an owner");
});

test("a source restricted to one channel is hidden in all others", async () => {
  const harness = await ConversationHarness.open({
    channel: "general",
    shop: { channels: ["finance"], answersInChat: true },
  });
  const finance = { channel: "finance" };
  harness.engine.submit([DEMO_REQUESTS["cheap-drinks"]]);
  const card = await harness.askDemoRequest("olga", "buyers", finance);
  // The card, and the provisional answer in its thread.
  expect(harness.port.messages.map(({ destination }) => destination.channel)).toEqual(["finance", "finance"]);

  const commands = ["status", "sources", "next", "show buyers", "answer buyers", "review buyers", "export all"];
  for (const command of [...commands, "ask Who?", "ask nowhere: Who?"]) {
    const { text, cards } = await harness.runCommand("olga", command);
    expect(text).not.toMatch(/shop|customers|coffee/i);
    expect(cards.filter(({ file }) => file)).toEqual([]);
  }
  expect((await harness.clickButton("bob", card, "A")).text).toContain("not available");
  expect((await harness.runCommand("olga", "status", finance)).text).toContain("2 open");

  await harness.updateShopSource({ channels: ["board"] });
  await harness.drainAndFlush();
  expect(JSON.stringify(harness.port.messages.map(({ card }) => card))).not.toMatch(/customers|between/i);
});

test("results from real data require answersInChat on the source", async () => {
  const harness = await ConversationHarness.open();
  await harness.askDemoRequest("ann", "customer-cities");
  const restricted = await harness.runCommand("olga", "show customer-cities");
  expect(restricted.text).toMatch(/Best so far, not verified[\s\S]*least risky/i);
  expect(getButtonLabels(...restricted.cards)).not.toContain("Run on real data");
  expect((await harness.runCommand("olga", "answer customer-cities")).text).toContain("not shown in chat");

  await harness.updateShopSource({ answersInChat: true });
  const { text } = await harness.clickButton(
    "ann",
    await harness.runCommand("ann", "show customer-cities"),
    "Run on real data",
  );
  expect(text).toMatch(/Leeds[\s\S]*not verified/);
});

test("a model failure is reported to the asker, who can retry", async () => {
  let isModelAvailable = false;
  const harness = await ConversationHarness.open({
    model: () => (isModelAvailable ? "SELECT count(*) FROM orders" : { status: 401 }),
  });
  await harness.runCommand("ann", "ask How many orders are there?");
  const [failure] = harness.port.messages;
  expect(getCardText(failure.card)).toMatch(/could not prepare.*key/is);
  expect(getPingedUsers(failure.card)).toEqual(["ann"]);
  isModelAvailable = true;
  await harness.clickButton("ann", failure, "Try again");
  expect(harness.openQuestions).toHaveLength(1);
  expect(getCardText(failure.card)).toContain("no longer stands");
});

test("each person has a daily quota, which a rejected request does not consume", async () => {
  const harness = await ConversationHarness.open({ model: () => "SELECT 1" });
  const submitRequest = (user: string, text: string) => {
    const response = harness.conversation.handleCommand({
      user,
      workspace: "W",
      channel: "c",
      event: "",
      text: `ask ${text}`,
    });
    return response.kind === "cards" && getCardText(...response.immediate);
  };
  expect(submitRequest("ann", "x".repeat(LIMITS.requestCharacters + 1))).toContain(
    `limit is ${LIMITS.requestCharacters}`,
  );
  for (let count = 0; count < LIMITS.chatRequestsPerPersonPerDay; count++) {
    expect(submitRequest("ann", `Request ${count}`)).toContain("working on it");
  }
  expect(submitRequest("ann", "One more")).toContain(`limit of ${LIMITS.chatRequestsPerPersonPerDay} requests a day`);
  expect(submitRequest("bob", "Mine")).toContain("working on it");
  harness.now += DAY_MS;
  expect(submitRequest("ann", "One more")).toContain("working on it");
});

test("an upload without programs lists the ignored columns", async () => {
  const harness = await ConversationHarness.open();
  const file = createUploadFields("a.csv", "question,team\nWho spent the most?,Sales");
  expect((await harness.submitForm("olga", await harness.runCommand("olga", "upload"), file)).text).toContain(
    "ignored: team.",
  );
});

test("an owner uploads requests and programs to audit, and downloads an export", async () => {
  const harness = await ConversationHarness.open({ maxOpenCards: 1 });
  const form = await harness.runCommand("olga", "upload");
  const lines = ["buyers", "cheap-drinks"].map((id) => JSON.stringify(DEMO_REQUESTS[id])).join("\n");
  expect((await harness.submitForm("olga", form, createUploadFields("a.jsonl", `${lines}\n{`))).text).toMatch(
    /line 3/i,
  );
  const oversizedFile = createUploadFields("a.jsonl", lines, LIMITS.uploadBytes + 1);
  expect((await harness.submitForm("olga", form, oversizedFile)).text).toContain("over the limit of 10 MB");
  const tooManyRequests = Array.from({ length: LIMITS.requestsPerUpload + 1 }, (_, index) => `Request ${index}`).join(
    "\n",
  );
  expect((await harness.submitForm("olga", form, createUploadFields("a.txt", tooManyRequests))).text).toMatch(
    /limit of 10,?000 requests/,
  );
  expect(harness.engine.list()).toEqual([]);
  expect((await harness.submitForm("olga", form, createUploadFields("a.jsonl", lines))).text).toContain(
    "Added 2 requests",
  );
  expect((await harness.submitForm("olga", form, createUploadFields("a.jsonl", lines))).text).toContain(
    "2 were here already",
  );
  expect(harness.openQuestions).toHaveLength(1);

  const { text, gold } = DEMO_REQUESTS["large-orders"];
  const pair = JSON.stringify({ id: "old", question: text, sql: "SELECT count(*) FROM orders WHERE total > 50" });
  await harness.submitForm(
    "olga",
    await harness.runCommand("olga", "audit shop"),
    createUploadFields("old.jsonl", pair),
  );
  await harness.runCommand("olga", `ask ${text}`);
  expect(await harness.answerUntilSettled("old", ["eve"], { eve: gold })).toBe("verified");
  expect((await harness.runCommand("ann", "show old")).text).toContain("refuted by example");

  const [{ file }] = (await harness.runCommand("olga", "export")).cards;
  expect(JSON.parse(Buffer.from(file?.bytes ?? []).toString())).toMatchObject({ id: "old", status: "verified" });
  expect((await harness.runCommand("olga", "export pdf")).text).toContain("The formats are jsonl");
});
