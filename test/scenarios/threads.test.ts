import { BY_CITY, REVENUE, respondAboutRevenue } from "../conversation/revenue-fixture.js";
import type { BotFixture } from "../fakes/bot-fixture.js";
import type { ObservedMessage } from "../fakes/types.js";
import { answerUntilSettled, defineScenario } from "./scenario.js";

/** Waits for a public message in the thread of `root` that has every one of `texts`. */
function waitForThreadPost({ chat }: BotFixture, root: { id: string }, ...texts: string[]) {
  const isMatch = ({ thread, text }: ObservedMessage) =>
    thread === root.id && texts.every((part) => text.includes(part));
  return chat.waitUntil(() => chat.posts.find(isMatch), `a reply with ${texts}`);
}

defineScenario(
  "a mention leads to a number, a follow-up to a chart, and a complaint to an owner's correction",
  { model: respondAboutRevenue, start: false },
  async (fixture, expect) => {
    const { chat, engine } = fixture;
    await engine.sources.put({ ...engine.sources.get("shop"), answersInChat: true });
    const queryAmount = async (program: string) => {
      const [{ rows }] = await engine.sources.domain("shop").runOnSource([program], 1);
      return rows[0][0].toLocaleString("en-US");
    };
    const [amount, correctedAmount] = [await queryAmount(REVENUE.gold), await queryAmount(REVENUE.corrected)];
    expect(correctedAmount).not.toBe(amount);
    await fixture.startBot({ [`${chat.platform.toUpperCase()}_EXPERTS`]: chat.getUserId("bo") });

    const mention = await chat.sendMessage("ann", REVENUE.question, "mention");
    await waitForThreadPost(fixture, mention, "I am working on");
    await answerUntilSettled(fixture, REVENUE, { bo: REVENUE.gold });
    const result = await waitForThreadPost(fixture, mention, "Verified", `: ${amount}`);
    expect(result.text.split("\n")[0]).toContain(amount);
    expect(result.pings).toEqual([chat.getUserId("ann")]);

    chat.sendReply("ann", mention, "And by city?");
    expect((await fixture.waitForCard(BY_CITY.question)).thread).toBeUndefined();
    await answerUntilSettled(fixture, BY_CITY, { bo: BY_CITY.gold });
    const breakdown = await waitForThreadPost(fixture, mention, "Verified", BY_CITY.question, "Data as of");
    await chat.waitUntil(
      () => breakdown.text.includes("[bar chart") || breakdown.files.some(({ name }) => name.endsWith(".png")),
      "a chart",
    );

    const receipt = await fixture.waitForReply(fixture.clickButton("cy", result, "This looks wrong"), "review list");
    const form = fixture.clickButton("cy", receipt, "Say what is wrong");
    await fixture.submitForm(form, { texts: [`Stripe says ${correctedAmount}`] });
    await chat.waitUntil(() => engine.utterance(engine.list()[0].id).complaints[0]?.text);
    const notice = await waitForThreadPost(fixture, mention, `the result of “${REVENUE.question}” looks wrong`);
    expect(notice.pings).toEqual([chat.getUserId("olive")]);
    const opening = fixture.clickButton("olive", notice, "Review");
    const review = await fixture.waitForReply(opening, "Supply a program");
    expect(opening.replies.map(({ text }) => text).join("\n")).toMatch(
      new RegExp(`Stripe says ${correctedAmount}[^]*1\\. ${amount}\\s+WHERE status <> 'refunded'`),
    );

    // The expert's answers count open orders, so the owner has to overrule them.
    const texts = [REVENUE.corrected];
    const supply = await fixture.submitForm(fixture.clickButton("olive", review, "Supply a program"), { texts });
    const refusal = await fixture.waitForReply(supply, "Approve anyway");
    await fixture.submitForm(fixture.clickButton("olive", refusal, "Approve anyway"), { texts });
    await waitForThreadPost(fixture, mention, "Approved by", `: ${correctedAmount}`);
    await chat.waitUntil(() => [result, breakdown].every(({ text }) => text.includes("no longer stands")));
    await chat.waitUntil(() => notice.text.includes("An owner has reviewed it"));
    expect(engine.list().map(({ text }) => text)).toEqual([REVENUE.question, BY_CITY.question]);
  },
);

defineScenario(
  "a member can ask by direct message, and share the request with colleagues",
  { model: respondAboutRevenue },
  async (fixture, expect) => {
    const { chat, engine } = fixture;
    await chat.sendMessage("stranger", "Who are your customers?", "direct", { external: true });
    const { channel } = await chat.sendMessage("ann", REVENUE.question, "direct");
    const response = await fixture.waitForPost("Only you can see this request");
    expect((await fixture.waitForCard(REVENUE.question)).channel).toBe(channel);
    await fixture.waitForReply(chat.sendCommand("bo", "next"), "nothing to ask");
    expect(chat.posts.filter((post) => post.channel !== channel)).toEqual([]);

    if (chat.platform === "slack")
      await fixture.waitForReply(chat.sendCommand("ann", `ask ${REVENUE.question}`, { channel }), "here already");

    await fixture.waitForReply(fixture.clickButton("ann", response, "Share with colleagues"), "Shared");
    await chat.waitUntil(() =>
      chat.posts.some((post) => post.channel === chat.channels[0] && fixture.getCardQuestion(post)),
    );
    expect(engine.list()).toHaveLength(1);
  },
);
