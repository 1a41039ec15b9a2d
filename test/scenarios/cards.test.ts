import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { formatPhrase } from "../../src/conversation/messages/phrases.js";
import { readSource } from "../../src/domains/sql/catalog/source-reader.js";
import { layOutQuery } from "../../src/domains/sql/query-layout.js";
import { SHOP_FILE } from "../fakes/demo-shop.js";
import { answerCard, answerUntilSettled, defineScenario, getDemoRequest, HIGH_QUORUM_ENV } from "./scenario.js";

const ORDERS = getDemoRequest("orders-per-customer");
const DRINKS = getDemoRequest("cheap-drinks");
const PHONE_WIDTH = 34;
const PNG_SIGNATURE = "89504e470d0a1a0a";

defineScenario(
  "a card fits a phone, and has private views",
  { imported: [ORDERS], env: HIGH_QUORUM_ENV },
  async (fixture, expect) => {
    const card = await fixture.waitForCard(ORDERS.id);
    const originalText = card.text;
    expect(card.text).not.toMatch(/customer_id|COUNT\(|NULL/);

    const merged = await fixture.waitForReply(fixture.clickButton("ann", card, formatPhrase("button.merge")));
    expect(merged.recipient).toBe("ann");
    expect(merged.codeBlocks).not.toEqual(card.codeBlocks);
    const mergedCode = merged.codeBlocks;
    const all = await fixture.waitForReply(fixture.clickButton("ann", merged, formatPhrase("button.allColumns")));
    expect(all).toBe(merged);
    expect(all.text).toMatch(/joined/i);
    expect(card.text).toBe(originalText);
    const lines = [...card.codeBlocks, ...mergedCode, ...all.codeBlocks].flatMap((block) => block.split("\n"));
    expect(lines.filter(({ length }) => length > PHONE_WIDTH)).toEqual([]);

    await fixture.waitForReply(fixture.clickButton("bo", card, formatPhrase("button.picture")), "colour");
    const [picture] = fixture.chat.getReceivedFiles("bo");
    expect(Buffer.from(picture.bytes).toString("hex", 0, 8)).toBe(PNG_SIGNATURE);
    expect(fixture.chat.getReceivedFiles("ann")).toEqual([]);

    // Four failures exceed each client library's retry limit.
    fixture.chat.faults.push({ call: /getUploadURL|@original/, status: 500, times: 4 });
    await fixture.waitForReply(
      fixture.clickButton("cy", card, formatPhrase("button.picture")),
      "could not be sent (tables.png)",
    );
  },
);

defineScenario(
  "the tutorial is offered once and stores no answers",
  { imported: [DRINKS], env: HIGH_QUORUM_ENV },
  async (fixture, expect) => {
    const card = await fixture.waitForCard(DRINKS.id);
    const { receipt } = await answerCard(fixture, "ann", card, DRINKS.gold);
    let lesson = await fixture.waitForReply(
      fixture.clickButton("ann", receipt, formatPhrase("button.tutorial")),
      "Practice 1",
    );
    const lessonTexts: string[] = [];
    for (;;) {
      lessonTexts.push(lesson.text);
      const feedback = await fixture.waitForReply(fixture.clickButton("ann", lesson, formatPhrase("button.none")));
      if (feedback.text.includes(formatPhrase("tutorial.done"))) break;
      lesson = await fixture.waitForReply(
        fixture.clickButton("ann", feedback, formatPhrase("button.nextLesson")),
        "Practice",
      );
    }
    expect(lessonTexts).toHaveLength(5);
    expect(lessonTexts.join()).toContain(formatPhrase("table.noResults"));
    expect(fixture.engine.store.all("SELECT * FROM answers")).toHaveLength(1);

    const secondReceipt = await fixture.waitForReply(fixture.clickChoice("ann", card, "unsure"));
    expect(secondReceipt.buttons.map(({ label }) => label)).not.toContain(formatPhrase("button.tutorial"));
    await fixture.waitForReply(fixture.chat.sendCommand("bo", "tutorial"), "Practice 1");
  },
);

const MARKUP = "@everyone <!channel> <@123456789012345678> ```x``` `y` *a* _b_ ~~c~~ [d](https://e.test) &amp; :smile:";
const CELL = "@here <!here> ``` *a*";
const IN_CITY_SQL = `SELECT name FROM customers WHERE city = '${CELL}'`;
const MARKUP_REQUEST = {
  ...DRINKS,
  question: `# Who lives in ${MARKUP}`,
  gold: IN_CITY_SQL,
  candidates: [{ program: IN_CITY_SQL }],
};

defineScenario(
  "markup in requests, cells and explanations is displayed literally",
  { model: false, start: false },
  async (fixture, expect) => {
    const { chat, engine } = fixture;
    // A literal that no stored row matches would go to an owner.
    const scriptPath = join(fixture.cli.home, "markup.sql");
    writeFileSync(scriptPath, `${readFileSync(SHOP_FILE)}UPDATE customers SET city = '${CELL}' WHERE id = 1;`);
    await engine.sources.put(await readSource(engine.sandbox, "shop", scriptPath));
    fixture.importRequests(MARKUP_REQUEST);
    await fixture.startBot();
    const getVisibleText = ({ text }: { text: string }) => text.replaceAll("\u200b", "");
    await fixture.waitForReply(
      chat.sendCommand("cy", `ask ${MARKUP_REQUEST.question}`),
      `Request ${MARKUP_REQUEST.id}`,
    );
    const card = await fixture.waitForCard(MARKUP_REQUEST.question);
    expect(getVisibleText(card)).toContain(MARKUP_REQUEST.question);
    expect(getVisibleText({ text: card.codeBlocks.join("\n") })).toContain(CELL);

    chat.sendReply("bo", card, MARKUP);
    const { utterance } = fixture.getCardQuestion(card);
    const explanation = await chat.waitUntil(() => fixture.engine.utterance(utterance).explanations[0]);
    expect(explanation.text).toBe(MARKUP);
    expect(getVisibleText(await fixture.waitForReply(chat.sendCommand("olive", `review ${utterance}`)))).toContain(
      `said: ${MARKUP}`,
    );

    const view = await answerUntilSettled(fixture, MARKUP_REQUEST, {
      ann: MARKUP_REQUEST.gold,
      bo: MARKUP_REQUEST.gold,
    });
    const result = await fixture.waitForPost(formatPhrase("evidence.heading"));
    expect(getVisibleText({ text: result.codeBlocks[0] })).toBe(layOutQuery(view.program));
    expect(chat.posts.flatMap(({ pings }) => pings)).toEqual([chat.getUserId("cy")]);
  },
);

const NAMES = Array.from({ length: 4_000 }, (_, index) => `'n${index}'`);
const LONG_PROGRAM_REQUEST = {
  ...DRINKS,
  candidates: ["IN", "NOT IN"].map((operator) => ({
    program: `SELECT name FROM products WHERE name ${operator} (${NAMES.join(", ")})`,
  })),
};

defineScenario(
  "a response too long for one message is delivered completely in several",
  { imported: [LONG_PROGRAM_REQUEST] },
  async (fixture, expect) => {
    await fixture.waitForCard(LONG_PROGRAM_REQUEST.id);
    const review = fixture.chat.sendCommand("olive", `review ${LONG_PROGRAM_REQUEST.id}`);
    await fixture.waitForReply(review, formatPhrase("button.supply"));
    // Slack's response URL accepts five messages; the rest have to be sent by another method.
    expect(review.replies.length).toBeGreaterThan(5);
    const shown = review.replies
      .flatMap(({ codeBlocks }) => codeBlocks)
      .join("")
      .replace(/\s/g, "");
    for (const { program } of LONG_PROGRAM_REQUEST.candidates) expect(shown).toContain(program.replace(/\s/g, ""));
  },
);
