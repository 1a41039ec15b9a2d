import { parse } from "csv-parse/sync";
import { formatPhrase } from "../../src/conversation/messages/phrases.js";
import { LIMITS } from "../../src/limits.js";
import type { BotFixture } from "../fakes/bot-fixture.js";
import {
  answerCard,
  answerUntilSettled,
  defineScenario,
  getDemoRequest,
  HIGH_QUORUM_ENV,
  respondAsDemoModel,
} from "./scenario.js";

const DRINKS = getDemoRequest("cheap-drinks");
const RIVAL_PROGRAM = DRINKS.candidates[0].program;
const createFile = (name: string, text: string) => ({ name, bytes: Buffer.from(text) });
const openReviewCard = (fixture: BotFixture, id: string) =>
  fixture.waitForReply(fixture.chat.sendCommand("olive", `review ${id}`), formatPhrase("button.supply"));

defineScenario(
  "users from other workspaces are denied every action, and members are denied owner actions",
  { imported: [DRINKS], env: HIGH_QUORUM_ENV },
  async (fixture, expect) => {
    const { chat, engine } = fixture;
    const card = await fixture.waitForCard(DRINKS.id);
    const stranger = { external: true };
    chat.sendReply("dee", card, "From elsewhere", stranger);
    for (const attempt of [
      fixture.clickChoice("dee", card, "A", stranger),
      fixture.clickButton("dee", card, formatPhrase("button.picture"), stranger),
      ...["ask Who is oldest?", "next", "status", "export all"].map((text) =>
        chat.sendCommand("olive", text, stranger),
      ),
    ]) {
      expect((await fixture.waitForReply(attempt)).text).toBe(formatPhrase("refusal.stranger"));
    }

    const reviewCard = await openReviewCard(fixture, DRINKS.id);
    for (const attempt of [
      ...["review", "upload", "audit", "export all"].map((text) => chat.sendCommand("ann", text)),
      ...[
        formatPhrase("button.approve", { number: 1 }),
        formatPhrase("button.supply"),
        formatPhrase("button.discard"),
      ].map((label) => fixture.clickButton("ann", reviewCard, label)),
    ]) {
      expect((await fixture.waitForReply(attempt)).text).toBe(formatPhrase("refusal.ownersOnly"));
    }

    chat.sendReply("ann", card, "From here");
    await chat.waitUntil(() => engine.utterance(DRINKS.id).explanations.length > 0);
    expect(engine.utterance(DRINKS.id).explanations).toMatchObject([{ text: "From here" }]);
    expect(engine.list()).toMatchObject([{ status: "open" }]);
    expect(fixture.getCardQuestion(card).answers).toEqual([]);
    expect(chat.getReceivedFiles("olive")).toEqual([]);
  },
);

defineScenario(
  "a dispute goes to an owner, who approves a program or reopens the request",
  { imported: [DRINKS], model: false, env: HIGH_QUORUM_ENV },
  async (fixture, expect) => {
    const { chat, engine } = fixture;
    const card = await fixture.waitForCard(DRINKS.id);
    chat.sendReply("cy", card, "Any coffee counts");
    const view = await answerUntilSettled(fixture, DRINKS, {
      ann: DRINKS.gold,
      cy: RIVAL_PROGRAM,
      bo: DRINKS.gold,
      dee: RIVAL_PROGRAM,
    });
    expect(view.status).toBe("disputed");
    expect((await fixture.waitForPost(formatPhrase("state.disputed"))).pings).toEqual([chat.getUserId("olive")]);

    const reviewCard = await fixture.waitForReply(chat.sendCommand("olive", "review"), "Any coffee counts");
    expect(reviewCard.codeBlocks).toEqual(expect.arrayContaining([DRINKS.gold, RIVAL_PROGRAM]));
    const programNumber =
      reviewCard.codeBlocks
        .filter((code) => view.posterior.some(({ program }) => program === code))
        .indexOf(DRINKS.gold) + 1;
    await fixture.waitForReply(
      fixture.clickButton("olive", reviewCard, formatPhrase("button.approve", { number: programNumber })),
      "Approved by",
    );
    expect(engine.utterance(DRINKS.id)).toMatchObject({ status: "verified", program: DRINKS.gold });
    // People who disagreed with the result are counted but never named.
    expect((await fixture.waitForPost("Approved by")).text).toMatch(/; \d chose otherwise/);

    await fixture.waitForReply(
      fixture.clickButton("olive", reviewCard, formatPhrase("button.reopen")),
      formatPhrase("review.reopened"),
    );
    await fixture.waitForPost(formatPhrase("post.reopened"));
  },
);

defineScenario(
  "an owner supplies, rewords, splits and discards",
  { imported: [DRINKS], env: HIGH_QUORUM_ENV },
  async (fixture, expect) => {
    const { engine } = fixture;
    const getUtteranceTexts = () => engine.list().map(({ text }) => text);
    const submitReviewForm = async (id: string, button: string, ...fieldValues: string[]) =>
      fixture.submitForm(fixture.clickButton("olive", await openReviewCard(fixture, id), formatPhrase(button)), {
        texts: fieldValues,
      });
    await answerCard(fixture, "ann", await fixture.waitForCard(DRINKS.id), DRINKS.gold);

    // A card can refute only a program that reads the columns that it shows.
    await fixture.waitForReply(
      await submitReviewForm(DRINKS.id, "button.supply", "SELECT price FROM products"),
      "so it was not added",
    );
    await fixture.waitForReply(
      await submitReviewForm(DRINKS.id, "button.supply", "DROP TABLE products"),
      "DROP TABLE products",
    );
    const equivalentProgram =
      "SELECT name FROM products WHERE price < 10 AND (category = 'tea' OR category = 'coffee')";
    await fixture.waitForReply(
      await submitReviewForm(DRINKS.id, "button.supply", equivalentProgram),
      "is now a leading reading",
    );

    await fixture.waitForReply(await submitReviewForm(DRINKS.id, "button.reword", "Cheap drinks"), "Reworded");
    expect(getUtteranceTexts()).toEqual(["Cheap drinks"]);
    await fixture.waitForReply(
      await submitReviewForm(engine.list()[0].id, "button.split", "Cheap teas", "Cheap coffees"),
      "Split in two",
    );
    expect(getUtteranceTexts()).toEqual(["Cheap teas", "Cheap coffees"]);
    await fixture.waitForCard("Cheap coffees");

    const confirmPrompt = await fixture.waitForReply(
      fixture.clickButton("olive", await openReviewCard(fixture, engine.list()[0].id), formatPhrase("button.discard")),
    );
    await fixture.waitForReply(
      fixture.clickButton("olive", confirmPrompt, formatPhrase("button.confirmDiscard")),
      formatPhrase("review.discarded"),
    );
    expect(getUtteranceTexts()).toEqual(["Cheap coffees"]);
  },
);

defineScenario("an owner uploads requests and audits, and downloads an export", {}, async (fixture, expect) => {
  const { chat, engine } = fixture;
  const uploadFile = (command: string, file: ReturnType<typeof createFile>) =>
    fixture.submitForm(chat.sendCommand("olive", command), { file });
  const requests = [getDemoRequest("never-ordered").question, `${getDemoRequest("top-spenders").question} Zoë, 語`];
  await fixture.waitForReply(
    await uploadFile("upload shop", createFile("requests.txt", requests.join("\n"))),
    "Added 2 requests",
  );
  expect(engine.list().map(({ text }) => text)).toEqual(requests);
  await fixture.waitForCard(requests[0]);

  await fixture.waitForReply(
    await uploadFile("upload shop", createFile("bad.jsonl", '{"question": "Fine?"}\n{"question":\n')),
    "ine 2",
  );
  await fixture.waitForReply(
    await uploadFile("upload", createFile("large.txt", "x".repeat(LIMITS.uploadBytes + 1))),
    "over the limit",
  );
  expect(engine.list()).toHaveLength(2);

  const pair = JSON.stringify({ question: DRINKS.question, sql: RIVAL_PROGRAM });
  await fixture.waitForReply(await uploadFile("audit shop", createFile("audit.jsonl", pair)), "Added 1 request");
  const view = await answerUntilSettled(fixture, DRINKS, { ann: DRINKS.gold, bo: DRINKS.gold });
  expect(view.audit.verdict).toBe("refuted");
  await fixture.waitForPost(formatPhrase("evidence.auditRefuted"));

  await fixture.waitForReply(chat.sendCommand("olive", "export csv all"), "csv");
  const [{ name, bytes }] = chat.getReceivedFiles("olive");
  expect(name).toMatch(/\.csv$/);
  expect(parse(bytes, { bom: true, columns: true }).map(({ question }) => question)).toEqual([
    ...requests,
    DRINKS.question,
  ]);
});

defineScenario(
  "a model failure is reported to the asker, who can retry",
  { model: () => ({ status: 401 }) },
  async (fixture, expect, model) => {
    const { chat } = fixture;
    chat.sendCommand("ann", `ask ${DRINKS.question}`);
    const failure = await fixture.waitForPost("refused the key");
    expect(failure.pings).toEqual([chat.getUserId("ann")]);
    await fixture.waitForReply(chat.sendCommand("olive", "review"), formatPhrase("state.failed"));

    model.respond = respondAsDemoModel;
    fixture.clickButton("ann", failure, formatPhrase("button.retry"));
    await fixture.waitForCard(DRINKS.question);
  },
);
