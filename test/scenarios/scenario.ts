import { type ExpectStatic, test } from "vitest";
import { BotFixture } from "../fakes/bot-fixture.js";
import { DEMO_REQUESTS, type DemoRequest, getCorrectChoice } from "../fakes/demo-shop.js";
import { FAKE_SERVER_FACTORIES, PLATFORMS } from "../fakes/index.js";
import type { ObservedMessage } from "../fakes/types.js";
import { type FakeModelCall, type FakeModelResponse, startFakeModel } from "../helpers/fake-model.js";

export const getDemoRequest = (id: string) => DEMO_REQUESTS.find((request) => request.id === id) as DemoRequest;

/** Sets a quorum that a test never reaches, so that cards stay open. */
export const HIGH_QUORUM_ENV = { APEL_PEOPLE: "50" };

/** A mock model that returns the demo's candidates, and interprets "prefer B" as support for option B. */
export function respondAsDemoModel({ prompt, isInterpretation }: FakeModelCall): FakeModelResponse {
  if (isInterpretation) return JSON.stringify({ supports: /prefer ([A-F])/.exec(prompt)?.slice(1) ?? [], opposes: [] });
  // The current request is the last one in the prompt; verified requests precede it as examples.
  const [request] = DEMO_REQUESTS.toSorted((a, b) => prompt.lastIndexOf(b.question) - prompt.lastIndexOf(a.question));
  return { texts: request.candidates.flatMap(({ program, weight = 1 }) => Array(weight).fill(program)) };
}

interface ScenarioOptions {
  platforms?: readonly (typeof PLATFORMS)[number][];
  env?: Record<string, string>;
  /** False runs the bot without a model. */
  model?: false | typeof respondAsDemoModel;
  fakeServerOptions?: object;
  imported?: DemoRequest[];
  /** False if the test starts the bot itself. */
  start?: boolean;
  /** By default, an error in the bot's log fails the test. */
  allowLoggedErrors?: boolean;
  timeout?: number;
}

/** The body may assign `model.respond` to change the model's responses during the test. */
type ScenarioBody = (
  fixture: BotFixture,
  expect: ExpectStatic,
  model: { respond: typeof respondAsDemoModel },
) => Promise<void>;

/** Defines one test per platform, which runs a real `apel serve` and client library against a fake server. */
export function defineScenario(name: string, options: ScenarioOptions, body: ScenarioBody) {
  const { platforms = PLATFORMS, model = respondAsDemoModel, imported = [], start = true, timeout } = options;
  for (const platform of platforms) {
    test.concurrent(`${platform}: ${name}`, { timeout }, async ({ expect, onTestFinished }) => {
      const modelBehavior = { respond: model || respondAsDemoModel };
      const modelServer = model ? await startFakeModel((call) => modelBehavior.respond(call)) : undefined;
      const chat = await FAKE_SERVER_FACTORIES[platform](options.fakeServerOptions);
      const fixture = await BotFixture.open(chat, { ...modelServer?.env, ...options.env });
      onTestFinished(async () => {
        await fixture.close();
        await modelServer?.close();
      });
      fixture.importRequests(...imported);
      // The sandbox of this process is warm, unlike a new bot's.
      await fixture.engine.drain();
      if (start) await fixture.startBot();
      await body(fixture, expect, modelBehavior).catch((error) => {
        error.message += `\nThe bot's log:\n${fixture.bot?.stderrLines.join("\n")}`;
        throw error;
      });
      expect(chat.violations).toEqual([]);
      expect(chat.messages.flatMap(({ pings }) => pings)).not.toContain("everyone");
      if (!options.allowLoggedErrors)
        expect(fixture.bot.logEntries.filter(({ level }) => level === "error")).toEqual([]);
    });
  }
}

/** Clicks the option that matches the program `gold`, and waits for the receipt. */
export async function answerCard(fixture: BotFixture, person: string, card: ObservedMessage, gold: string) {
  const click = fixture.clickChoice(person, card, getCorrectChoice(gold, fixture.getCardQuestion(card)));
  return { click, receipt: await fixture.waitForReply(click, "Saved") };
}

/** Has each person answer every question shown to them about a request, until the request is no longer open. */
export async function answerUntilSettled(
  fixture: BotFixture,
  { question: requestText }: DemoRequest,
  programsByPerson: Record<string, string>,
) {
  const getUtterance = () => fixture.engine.utterance(fixture.engine.list({ text: requestText })[0]?.id ?? "");
  const isSettled = (utterance = getUtterance()) =>
    utterance && !["open", "preparing"].includes(utterance.status) && !utterance.busy;
  const findUnansweredCard = () => {
    for (const card of fixture.chat.messages) {
      const question = card.deleted ? undefined : fixture.getCardQuestion(card);
      if (question?.text !== requestText) continue;
      const person = Object.keys(programsByPerson).find(
        (name) =>
          (card.recipient ?? name) === name &&
          !question.answers.some(({ person }) => person === fixture.getPersonId(name)),
      );
      if (person) return { card, person };
    }
  };
  for (;;) {
    const next = await fixture.chat.waitUntil(
      () => (isSettled() ? "over" : findUnansweredCard()),
      `a question on "${requestText}"`,
    );
    if (next === "over") return getUtterance();
    await answerCard(fixture, next.person, next.card, programsByPerson[next.person]);
  }
}
