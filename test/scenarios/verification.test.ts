import { formatPhrase } from "../../src/conversation/messages/phrases.js";
import { layOutQuery } from "../../src/domains/sql/query-layout.js";
import { computeOutputKey } from "../fakes/demo-shop.js";
import { generateSnowflake } from "../fakes/discord/guild.js";
import type { FakeDiscordServer } from "../fakes/discord/server.js";
import { answerCard, answerUntilSettled, defineScenario, getDemoRequest, HIGH_QUORUM_ENV } from "./scenario.js";

const SPENDERS = getDemoRequest("top-spenders");

defineScenario("a request becomes verified SQL although the bot is killed midway", {}, async (fixture, expect) => {
  const { chat } = fixture;
  const { question: requestText, gold } = SPENDERS;
  await fixture.waitForReply(chat.sendCommand("cy", `ask ${requestText}`), formatPhrase("ask.accepted"));
  const card = await fixture.waitForCard(requestText);
  const firstQuestion = fixture.getCardQuestion(card);
  expect(card.text).toContain(formatPhrase("card.madeUp"));
  expect(card.buttons.map(({ label }) => label)).toEqual(
    expect.arrayContaining([
      ...firstQuestion.options.map(({ key }) => key),
      formatPhrase("button.none"),
      formatPhrase("button.unsure"),
    ]),
  );

  const { click, receipt } = await answerCard(fixture, "ann", card, gold);
  expect(receipt.recipient).toBe("ann");
  await chat.waitUntil(() => card.text.includes(formatPhrase("card.tally", { count: 1 })));
  expect(card.text).not.toMatch(new RegExp(`@(ann|${chat.getUserId("ann")})`));
  expect(click.replies.every(({ recipient }) => recipient === "ann")).toBe(true);

  await fixture.bot.stop("SIGKILL");
  await fixture.startBot();
  await answerCard(fixture, "bo", card, gold);
  const view = await answerUntilSettled(fixture, SPENDERS, { ann: gold, bo: gold });
  expect(view.status).toBe("verified");
  const answered = view.questions.filter(({ answers }) => answers.length > 0);
  expect(answered.length).toBeGreaterThan(1);
  for (const question of answered)
    expect(computeOutputKey(view.program, question)).toBe(computeOutputKey(gold, question));

  const result = await fixture.waitForPost(layOutQuery(view.program));
  expect(result).toMatchObject({ thread: card.id, pings: [chat.getUserId("cy")] });
  for (const expectedText of [formatPhrase("evidence.heading"), "Ruled out", "Thank you"])
    expect(result.text).toContain(expectedText);
  expect(result.text).toMatch(new RegExp(`@(ann|${chat.getUserId("ann")})`));
  await chat.waitUntil(() => !chat.posts.some((post) => fixture.getCardQuestion(post)), "the cards to close");
  expect(chat.posts.filter(({ text }) => text.includes(layOutQuery(view.program)))).toHaveLength(1);

  await fixture.waitForReply(chat.sendCommand("olive", "export"), "jsonl");
  const exported = JSON.parse(Buffer.from(chat.getReceivedFiles("olive")[0].bytes).toString());
  expect(exported).toMatchObject({ question: requestText, status: "verified", program: view.program });
  expect(await fixture.cli.runJsonLines("export", "--format", "jsonl")).toEqual([exported]);

  expect((await fixture.waitForReply(chat.sendCommand("dee", "status"))).text).toContain("1 verified");
  expect((await fixture.waitForReply(chat.sendCommand("dee", `show ${view.id}`))).codeBlocks).toContain(
    layOutQuery(view.program),
  );
  expect((await fixture.waitForReply(chat.sendCommand("dee", "sources"))).text).toContain("shop");
  expect((await fixture.waitForReply(chat.sendCommand("dee", "help"))).text).toContain("/apel next");
  await fixture.waitForReply(chat.sendCommand("dee", "next"), formatPhrase("run.nothing"));
});

defineScenario(
  "a person may change their answer",
  { imported: [SPENDERS], env: HIGH_QUORUM_ENV },
  async (fixture, expect) => {
    const card = await fixture.waitForCard(SPENDERS.id);
    await fixture.waitForReply(fixture.clickChoice("ann", card, "A"), "Saved: A");
    await fixture.waitForReply(fixture.clickChoice("ann", card, "B"), "Changed to B");
    expect(fixture.getCardQuestion(card).answers).toMatchObject([{ person: fixture.getPersonId("ann"), choice: "B" }]);
  },
);

defineScenario("without a model, ask explains how to configure one", { model: false }, async (fixture, expect) => {
  const reply = await fixture.waitForReply(fixture.chat.sendCommand("ann", "ask Who is oldest?"));
  expect(reply.text).toMatch(/APEL_MODEL.*upload/s);
  expect(fixture.engine.list()).toEqual([]);
});

defineScenario(
  "posts about a request made in a private thread stay in that thread",
  { platforms: ["discord"] },
  async (fixture, expect) => {
    const chat = fixture.chat as FakeDiscordServer;
    const [publicThread, privateThread] = [false, true].map((isPrivate) => {
      const id = generateSnowflake();
      chat.threads.set(id, { id, parent: chat.channels[1], archived: false, locked: false, isPrivate });
      return id;
    });
    const otherRequestText = getDemoRequest("never-ordered").question;
    chat.sendCommand("ann", `ask ${otherRequestText}`, { channel: publicThread });
    chat.sendCommand("ann", `ask ${SPENDERS.question}`, { channel: privateThread });
    expect(await fixture.waitForPost(otherRequestText)).toMatchObject({ channel: chat.channels[1], thread: undefined });
    await fixture.waitForPost(
      layOutQuery((await answerUntilSettled(fixture, SPENDERS, { ann: SPENDERS.gold, bo: SPENDERS.gold })).program),
    );
    const relatedPosts = chat.posts.filter(({ text }) => text.includes(SPENDERS.question));
    expect(new Set(relatedPosts.map(({ thread }) => thread))).toEqual(new Set([privateThread]));
  },
);
