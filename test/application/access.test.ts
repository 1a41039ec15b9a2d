import { describe, expect, test, vi } from "vitest";
import { Session } from "../../src/application/access/session.js";
import { recordAnswer } from "../../src/application/answers.js";
import { exportRequests } from "../../src/application/exchange/export.js";
import { importRequests } from "../../src/application/exchange/import.js";
import { forgetPerson } from "../../src/application/maintenance.js";
import { approveRequest, discardRequest, listReviewQueue } from "../../src/application/review.js";
import { removeSource } from "../../src/application/sources/replacement.js";
import { findUtteranceById, listVerifiedPairs } from "../../src/store/utterances/utterances.js";
import { ConversationHarness, DEMO_REQUESTS, findQuestionId } from "../conversation/conversation-harness.js";

const { text: REQUEST, gold: PROGRAM } = DEMO_REQUESTS.buyers;
const BOARD = { channel: "board" };

const openHarness = () => ConversationHarness.open({ model: () => PROGRAM });
const openSession = ({ engine }, role, channel = "general") =>
  new Session(engine, { role, person: "test:zed", channel: { platform: "test", channel } });

test("use cases check the role themselves", async () => {
  const harness = await openHarness();
  harness.engine.submit([DEMO_REQUESTS.buyers]);
  const [member, owner] = [openSession(harness, "member"), openSession(harness, "owner")];
  const file = { name: "a.jsonl", size: 1, read: () => expect.unreachable() };
  for (const attempt of [
    () => approveRequest(member, "buyers"),
    () => discardRequest(member, "buyers"),
    () => listReviewQueue(member),
    () => importRequests(member, file, {}),
    () => exportRequests(member, { format: "jsonl" }),
    () => exportRequests(owner, { format: "jsonl", withPeople: true }),
    () => removeSource(owner, "shop"),
    () => forgetPerson(owner, "test:ann"),
  ])
    await expect(Promise.try(attempt)).rejects.toMatchObject({ code: "missing-permission" });
  discardRequest(owner, "buyers");
  expect(harness.engine.list()).toEqual([]);
});

describe("a request from a private channel", () => {
  async function askInBoard(isPrivate: boolean) {
    const harness = await openHarness();
    if (isPrivate) harness.port.privateChannels.add("board");
    await harness.runCommand("ann", `ask ${REQUEST}`, BOARD);
    const [{ id }] = harness.engine.list();
    return { harness, id, card: harness.openQuestions[0] };
  }

  test("is offered, listed, shown and exported only there", async () => {
    const { harness, id, card } = await askInBoard(true);
    for (const command of ["next", "status", `show ${id}`, `answer ${id}`, `review ${id}`, "export all"]) {
      const { text, cards } = await harness.runCommand("olga", command);
      expect(text).toMatch(/nothing to ask|no requests here|no such request/);
      expect(cards[0].file).toBeUndefined();
    }
    expect((await harness.clickButton("bob", card, "A")).text).toContain("not available");
    const answer = { question: findQuestionId(card.card), choice: "A" };
    expect(() => recordAnswer(openSession(harness, "owner"), answer)).toThrow("no question");

    harness.engine.submit([DEMO_REQUESTS["with-email"]]);
    const exportIn = async (channel) =>
      Buffer.from((await harness.runCommand("olga", "export all", { channel })).cards[0].file.bytes).toString();
    expect(await exportIn("general")).not.toContain(id);
    expect(await exportIn("board")).toContain(id);
    expect((await harness.runCommand("bob", `show ${id}`, BOARD)).text).toContain(REQUEST);
    expect((await harness.clickButton("bob", card, "A", BOARD)).text).toContain("Saved");
  });

  test("is not revealed by the same words elsewhere, and its rewording stays private", async () => {
    const { harness, id } = await askInBoard(true);
    const { text } = await harness.runCommand("bob", `ask ${REQUEST}`);
    const [, other] = harness.engine.list();
    expect(other).toMatchObject({ text: REQUEST, asker: "test:bob" });
    expect(text).toContain(other.id);
    const [rewordedId] = harness.engine.review.reword(id, ["Who are the buyers?"]);
    expect((await harness.runCommand("bob", `show ${rewordedId}`)).text).toContain("no such request");
  });

  test("is a few-shot example only for requests of its own channel", async () => {
    const { harness, id } = await askInBoard(true);
    await harness.engine.review.approve(id, "olga");
    const listExamplesIn = (channel: string) => {
      const [added] = harness.engine.submit([{ source: "shop", text: channel, origin: { platform: "test", channel } }]);
      return listVerifiedPairs(harness.engine.store, findUtteranceById(harness.engine.store, added.id).seq, 5);
    };
    expect(listExamplesIn("general")).toEqual([]);
    expect(listExamplesIn("board")).toMatchObject([{ request: REQUEST }]);
  });

  test("was visible elsewhere while the channel was public", async () => {
    const { harness, id } = await askInBoard(false);
    expect((await harness.runCommand("bob", "next")).text).toContain(REQUEST);
    expect((await harness.runCommand("bob", `ask ${REQUEST}`)).text).toContain(id);
    harness.port.privateChannels.add("board");
    await harness.advanceClock(5 * 60_000);
    expect((await harness.runCommand("cy", `show ${id}`)).text).toContain("no such request");
    expect(harness.openQuestions.map(({ destination }) => destination.channel)).toEqual(["board"]);
  });

  test("is hidden as soon as the platform reports a change, even by a check that began before it", async () => {
    const { harness, id } = await askInBoard(false);
    const outdatedCheck = Promise.withResolvers<boolean>();
    vi.spyOn(harness.port, "isPublicChannel").mockReturnValueOnce(outdatedCheck.promise);
    harness.now += 5 * 60_000;
    const flushed = harness.conversation.flush();
    harness.port.privateChannels.add("board");
    harness.conversation.handleAccessChange("board");
    outdatedCheck.resolve(true);
    await flushed;
    expect((await harness.runCommand("cy", `show ${id}`)).text).toContain("no such request");

    harness.port.privateChannels.clear();
    harness.conversation.handleAccessChange();
    await harness.drainAndFlush();
    expect((await harness.runCommand("cy", `show ${id}`)).text).toContain(REQUEST);
  });
});

test("a first word with a colon is part of the request unless it names a source", async () => {
  const harness = await openHarness();
  const requests = ["Note: count each buyer once", "Top: the best buyer", "https://example.com buyers"];
  for (const request of [...requests, "Shop: the buyers"]) await harness.runCommand("ann", `ask ${request}`);
  expect(harness.engine.list({ source: "shop" }).map(({ text }) => text)).toEqual([...requests, "the buyers"]);
  for (const typo of ["shops", "sop", "shpo", "regx"])
    expect((await harness.runCommand("ann", `ask ${typo}: Who?`)).text).toContain(`no source "${typo}"`);
});
