import { formatPhrase } from "../../src/conversation/messages/phrases.js";
import { DEMO_REQUESTS } from "../fakes/demo-shop.js";
import { answerCard, answerUntilSettled, defineScenario, getDemoRequest, HIGH_QUORUM_ENV } from "./scenario.js";

const SPENDERS = getDemoRequest("top-spenders");
const DRINKS = getDemoRequest("cheap-drinks");

defineScenario(
  "an answer leads to a private follow-up, unless stopped or muted",
  // At this bar, one answer leaves more to ask the same person.
  { imported: [SPENDERS], env: { APEL_CONFIDENCE: "0.999" } },
  async (fixture, expect) => {
    const { chat } = fixture;
    const card = { ...(await fixture.waitForCard(SPENDERS.id)) };
    const { click } = await answerCard(fixture, "ann", card, SPENDERS.gold);
    const followUp = await fixture.waitForReply(click, formatPhrase("card.sameRequest"));
    expect(followUp.recipient).toBe("ann");
    expect(fixture.getCardQuestion(followUp).id).not.toBe(fixture.getCardQuestion(card).id);
    const stopped = await fixture.waitForReply(fixture.clickButton("ann", followUp, formatPhrase("button.stop")));
    expect([stopped, stopped.text]).toEqual([followUp, formatPhrase("run.stopped")]);

    const offered = await fixture.waitForReply(chat.sendCommand("ann", "next"), formatPhrase("button.stop"));
    const { id } = fixture.getCardQuestion(offered);
    await answerCard(fixture, "ann", offered, SPENDERS.gold);
    expect(fixture.engine.question(id).answers[0].seconds).toBeGreaterThan(0);

    await fixture.waitForReply(chat.sendCommand("bo", "mute"), formatPhrase("run.muted"));
    const muted = await answerCard(fixture, "bo", card, SPENDERS.gold);
    // Stopping the bot waits for all responses, so none is still in flight.
    await fixture.bot.stop();
    expect(muted.click.replies).toEqual([muted.receipt]);
  },
);

const PARAPHRASE = { ...DRINKS, id: "twin", question: "Which hot drinks are under 10?" };

defineScenario(
  "one example is reused for two requests",
  { imported: [DRINKS], env: { APEL_MAX_QUESTIONS: "1" } },
  async (fixture, expect) => {
    const card = await fixture.waitForCard(DRINKS.id);
    fixture.importRequests(PARAPHRASE);
    await fixture.waitForCard(PARAPHRASE.id);
    const { click } = await answerCard(fixture, "ann", card, DRINKS.gold);
    const followUp = fixture.getCardQuestion(await fixture.waitForReply(click, formatPhrase("card.sameTables")));
    expect(followUp).toMatchObject({ utterance: PARAPHRASE.id, example: fixture.getCardQuestion(card).example });
  },
);

defineScenario(
  "an import opens at most APEL_OPEN_CARDS cards at a time",
  { imported: DEMO_REQUESTS, env: { APEL_OPEN_CARDS: "2" } },
  async (fixture, expect) => {
    const { chat, engine } = fixture;
    const getOpenUtteranceIds = () => [
      ...new Set(chat.posts.flatMap((post) => fixture.getCardQuestion(post)?.utterance ?? [])),
    ];
    await chat.waitUntil(() => engine.counts().preparing === 0 && getOpenUtteranceIds().length === 2);
    const [first, second] = getOpenUtteranceIds();
    const { gold } = getDemoRequest(first);
    await answerUntilSettled(fixture, getDemoRequest(first), { ann: gold, bo: gold });
    await chat.waitUntil(() => getOpenUtteranceIds().length === 2 && !getOpenUtteranceIds().includes(first));
    expect(getOpenUtteranceIds()).toContain(second);
    const headings = chat.posts.flatMap(({ text }) => DEMO_REQUESTS.filter(({ question }) => text.includes(question)));
    expect(new Set(headings).size).toBe(3);
  },
);

defineScenario(
  "an unanswered card gets one reminder and is then parked",
  { imported: [DRINKS, SPENDERS], env: HIGH_QUORUM_ENV },
  async (fixture, expect) => {
    const { chat } = fixture;
    const [unansweredCard, answeredCard] = [
      await fixture.waitForCard(DRINKS.id),
      await fixture.waitForCard(SPENDERS.id),
    ];
    await fixture.waitForReply(chat.sendCommand("bo", "mute"));
    for (const person of ["ann", "bo"]) await answerCard(fixture, person, answeredCard, SPENDERS.gold);
    await fixture.bot.stop();
    await fixture.startBot({ APEL_REMIND_HOURS: `${2 / 3600}` });

    const getReminders = () => chat.posts.filter(({ thread }) => thread === unansweredCard.id);
    await chat.waitUntil(() => getReminders().length > 0 && unansweredCard.text.includes(formatPhrase("post.parked")));
    expect(getReminders()).toMatchObject([{ pings: [chat.getUserId("ann")] }]);
    expect(
      fixture.getCardQuestion(
        await fixture.waitForReply(fixture.clickButton("cy", unansweredCard, formatPhrase("button.answer"))),
      ),
    ).toBeDefined();
  },
);
