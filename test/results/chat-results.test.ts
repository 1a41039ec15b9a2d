import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { readSource } from "../../src/domains/sql/catalog/source-reader.js";
import { getPackagePath } from "../../src/package-files.js";
import { createPostedResultWriter, findPostedResult } from "../../src/store/chat/results.js";
import { ConversationHarness, DEMO_REQUESTS, getCardText } from "../conversation/conversation-harness.js";

const EVERYONE = "SELECT city, email FROM customers";
/** No example has these ids, so the series ends there after one row. */
const ENDLESS_ON_REAL_DATA = `WITH RECURSIVE n(i) AS (
  SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE (SELECT sum(id * id) FROM orders) = 4900)`;

/** Opens a harness whose shop shares only its cities. */
async function openPrivateShop(answersInChat: boolean | "shared") {
  const harness = await ConversationHarness.open();
  const path = getPackagePath("examples/demo/sources/shop.sql");
  const source = await readSource(harness.engine.sandbox, "shop", path, { share: ["customers.city"] });
  const setLevel = async (level: boolean | "shared") => {
    await harness.updateShopSource({ ...source, answersInChat: level });
    await harness.drainAndFlush();
  };
  await setLevel(answersInChat);
  const getPublicText = () => getCardText(...harness.port.messages.map(({ card }) => card));
  return { harness, setLevel, getPublicText };
}

test("private columns go to owners only until verified, and to nobody on the level shared", async () => {
  const { harness, setLevel, getPublicText } = await openPrivateShop(true);
  harness.engine.submit([{ id: "all", source: "shop", text: "Everyone", candidates: [{ program: EVERYONE }] }]);
  await harness.runCommand("ann", "ask Everyone");
  const memberView = await harness.runCommand("ann", "answer all");
  expect(memberView.text).toMatch(/Bristol.*only owners see private columns.*Email/s);
  expect(JSON.stringify(memberView.cards) + getPublicText()).not.toContain("amira.haddad");
  expect(getPublicText()).toContain("Provisional");
  expect((await harness.runCommand("olga", "answer all")).text).toContain("amira.haddad");

  await harness.engine.review.approve("all", "olga", EVERYONE);
  expect((await harness.runCommand("ann", "answer all")).text).toContain("amira.haddad");
  expect(getPublicText()).toContain("amira.haddad");

  await setLevel("shared");
  expect(getPublicText()).not.toContain("amira.haddad");
  expect(getPublicText()).toContain("The result was removed");
  for (const file of ["apel.db", "apel.db-wal"])
    expect(readFileSync(join(harness.home, file)).includes("amira.haddad"), file).toBe(false);
  const { text } = await harness.runCommand("olga", "answer all");
  expect(text).toMatch(/Bristol.*only numbers and shared columns: Email/s);
  expect(text).not.toContain("amira.haddad");
});

test("a result is not stored if its source changed while the query ran", async () => {
  const { harness, setLevel } = await openPrivateShop(true);
  const { store } = harness.engine;
  harness.engine.submit([{ id: "all", source: "shop", text: "Everyone", candidates: [{ program: EVERYONE }] }]);
  await harness.runCommand("ann", "ask Everyone");
  const { post } = store.get("SELECT post FROM chat_results");
  const saveResult = createPostedResultWriter(store, "shop");
  await setLevel(false);
  saveResult({ post, programs: "hash", content: "amira.haddad" });
  expect(findPostedResult(store, post)).toMatchObject({ content: null });
});

test("a source that cannot be read gives a note without its path, and review still opens", async () => {
  const harness = await ConversationHarness.open({ shop: { answersInChat: true } });
  harness.engine.submit([DEMO_REQUESTS.buyers]);
  await harness.drainAndFlush();
  const { definition } = harness.engine.sources.get("shop");
  const moved = { ...definition, origin: { ...definition.origin, path: join(harness.home, "moved.sql") } };
  await harness.updateShopSource({ definition: moved, answersInChat: true }, { keepsData: true });
  for (const command of ["answer buyers", "review buyers"]) {
    const { text } = await harness.runCommand("olga", command);
    expect(text).toContain("no data that can be read");
    expect(text).not.toContain("moved.sql");
  }
});

test("the asker gets a range, then the answer in the thread, and a repeated question gets a new post", async () => {
  const harness = await ConversationHarness.open({ shop: { answersInChat: "shared" } });
  const root = await harness.askDemoRequest("ann", "buyers");
  const [provisional] = harness.getThreadNotices(root);
  expect(getCardText(provisional.card)).toMatch(/^Provisional: between \d+ and \d+\n\nThis is not verified/);

  expect(await harness.answerUntilSettled("buyers")).toBe("verified");
  expect(getCardText(provisional.card)).toContain("no longer applies");
  const result = harness.getThreadNotices(root).at(-1);
  const [[count]] = (await harness.engine.consensus("buyers")).output.rows;
  expect(result.card.summary).toBe(`${count}: ${DEMO_REQUESTS.buyers.text}`);
  expect(getCardText(result.card)).toMatch(new RegExp(`^Count: ${count}\n\nNumber of .*SELECT.*Evidence`, "s"));

  // A restart, and an update of the post, leave its result and its time as they were.
  const postedText = getCardText(result.card);
  await harness.restart();
  harness.engine.store.run("UPDATE chat_posts SET due_at = 0");
  await harness.advanceClock(3_600_000);
  expect(getCardText(result.card)).toBe(postedText);

  for (const channel of ["general", "finance"]) {
    const messageCount = harness.port.messages.length;
    await harness.runCommand("bob", `ask ${DEMO_REQUESTS.buyers.text}`, { channel });
    expect(harness.port.messages.slice(messageCount)).toMatchObject([
      { destination: { channel }, card: { summary: result.card.summary } },
    ]);
  }
});

test("a long result offers a CSV file, and a slow query delays no card", async () => {
  const harness = await ConversationHarness.open({ shop: { answersInChat: true } });
  const approveQuery = async (id: string, program: string) => {
    harness.engine.submit([{ id, source: "shop", text: id, candidates: [{ program }] }]);
    await harness.engine.review.approve(id, "olga", program);
    await harness.drainAndFlush();
  };
  await approveQuery("series", `${ENDLESS_ON_REAL_DATA} SELECT i FROM n`);
  await harness.runCommand("ann", "ask series");
  const [post] = harness.port.messages;
  expect(getCardText(post.card)).toContain("first 10 of more than 1,000 rows");
  const [{ file }] = (await harness.clickButton("ann", post, "Download CSV")).cards;
  expect(Buffer.from(file.bytes).toString().trimEnd().split("\r\n")).toHaveLength(20_001);

  await approveQuery("slow", `${ENDLESS_ON_REAL_DATA} SELECT count(*) FROM n`);
  harness.conversation.start();
  harness.engine.start();
  const event = { user: "ann", workspace: "W", channel: "general" };
  harness.engine.submit([DEMO_REQUESTS.buyers]);
  for (const text of ["slow", DEMO_REQUESTS.buyers.text])
    harness.conversation.handleCommand({ ...event, event: text, text: `ask ${text}` });
  const getTexts = () => harness.port.messages.map(({ card }) => getCardText(card));
  await vi.waitFor(
    () => {
      expect(harness.openQuestions).toHaveLength(1);
      expect(getTexts().join()).toContain("Provisional");
      expect(getTexts().join()).toContain("The query is still running");
    },
    { timeout: 25_000 },
  );
});
