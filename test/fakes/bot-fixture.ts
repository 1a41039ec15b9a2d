import { parseActionId } from "../../src/conversation/routing/action-ids.js";
import type { Source } from "../../src/domains/registry.js";
import { readSource } from "../../src/domains/sql/catalog/source-reader.js";
import type { Engine } from "../../src/engine/api.js";
import { openEngine } from "../../src/engine/engine.js";
import type { QuestionView } from "../../src/engine/views.js";
import { Sandbox } from "../../src/sandbox/sandbox.js";
import { Outbox } from "../../src/store/chat/outbox.js";
import { CliRunner } from "../helpers/cli.js";
import { BotProcess } from "./bot-process.js";
import type { FakeChatServer } from "./chat-server.js";
import { type DemoRequest, SHOP_FILE } from "./demo-shop.js";
import type { ActionOptions, EventExchange, FormInput, ObservedMessage } from "./types.js";

let shopSource: Promise<Source> | undefined;

function readShopSource(): Promise<Source> {
  const sandbox = new Sandbox();
  return readSource(sandbox, "shop", SHOP_FILE).finally(() => sandbox.close());
}

/** A fake chat server, a home with the demo shop source, and a bot process that serves both. "olive" is the owner. */
export class BotFixture<Chat extends FakeChatServer = FakeChatServer> {
  readonly cli: CliRunner;
  /** For preparing and inspecting the home. It is never started, so it runs no step while the bot does. */
  readonly engine: Engine;
  bot!: BotProcess;

  private constructor(
    readonly chat: Chat,
    env: Record<string, string>,
  ) {
    this.cli = new CliRunner({ ...chat.getSettings({ owners: ["olive"] }), ...env });
    this.engine = openEngine({ home: this.cli.home });
  }

  static async open<Chat extends FakeChatServer>(
    chat: Chat,
    env: Record<string, string> = {},
  ): Promise<BotFixture<Chat>> {
    const fixture = new BotFixture(chat, env);
    shopSource ??= readShopSource();
    await fixture.engine.sources.put(await shopSource);
    return fixture;
  }

  async startBot(env: Record<string, string> = {}): Promise<BotProcess> {
    this.bot = new BotProcess(this.cli, env);
    await this.bot.waitUntilServing();
    await this.chat.waitUntil(() => this.chat.ready);
    return this.bot;
  }

  async close(): Promise<void> {
    await this.bot?.stop("SIGKILL");
    await Promise.all([this.chat.close(), this.engine.close()]);
    this.cli.removeDirectory();
  }

  /** Submits `requests` as `apel import` would. */
  importRequests(...requests: Omit<DemoRequest, "gold">[]): void {
    this.engine.submit(
      requests.map(({ id, source, question, candidates }) => ({ id, source, text: question, candidates })),
    );
  }

  /** Returns the engine's ID for `person`. */
  getPersonId(person: string): string {
    return `${this.chat.platform}:${this.chat.getUserId(person)}`;
  }

  /** Returns the question that a message's buttons answer. */
  getCardQuestion({ buttons }: ObservedMessage): QuestionView | undefined {
    const buttonIds = buttons.map(({ id }) => parseActionId(id));
    const questionId = buttonIds.find(({ action }) => action === "answer")?.values[0];
    return questionId === undefined ? undefined : this.engine.question(questionId);
  }

  /** Waits for a public question card for `request`, which is a request's ID or text. */
  waitForCard(request: string): Promise<ObservedMessage> {
    const outbox = new Outbox(this.engine.store, this.chat.platform);
    const isMatchingCard = (message: ObservedMessage): boolean => {
      // A real user could not act on a card before the bot has recorded that it was posted.
      const question = outbox.findPageByMessage(message.channel, message.id) && this.getCardQuestion(message);
      return question !== undefined && [question.utterance, question.text].includes(request);
    };
    return this.chat.waitUntil(() => this.chat.posts.findLast(isMatchingCard), `a card for ${request}`);
  }

  /** Clicks the button for `choice`: an option key, "none" or "unsure". */
  clickChoice(person: string, card: ObservedMessage, choice: string, actionOptions?: ActionOptions): EventExchange {
    const button = card.buttons.find(
      ({ id }) => parseActionId(id).action === "answer" && parseActionId(id).values[1] === choice,
    );
    if (!button) throw new Error(`There is no choice ${choice} on: ${card.text}`);
    return this.chat.click(person, card, button.id, actionOptions);
  }

  clickButton(person: string, message: ObservedMessage, label: string, actionOptions?: ActionOptions): EventExchange {
    const button = message.buttons.find((candidate) => candidate.label === label);
    if (!button) throw new Error(`There is no "${label}" among ${message.buttons.map((candidate) => candidate.label)}`);
    return this.chat.click(person, message, button.id, actionOptions);
  }

  /**
   * Waits for an ephemeral reply that contains `expectedText` or a button with that label. By default, any reply
   * matches.
   */
  waitForReply(exchange: EventExchange, expectedText = ""): Promise<ObservedMessage> {
    const isMatch = ({ text, buttons }: ObservedMessage): boolean =>
      text.includes(expectedText) || buttons.some(({ label }) => label === expectedText);
    return this.chat.waitUntil(
      () => exchange.ackMs !== undefined && exchange.replies.find(isMatch),
      `the reply "${expectedText}"`,
    );
  }

  /** Waits for a public message that contains `expectedText`. */
  waitForPost(expectedText: string): Promise<ObservedMessage> {
    return this.chat.waitUntil(
      () => this.chat.posts.find(({ text }) => text.includes(expectedText)),
      `the post "${expectedText}"`,
    );
  }

  /** Waits for the form that `trigger` opens, and submits `input`. */
  async submitForm(trigger: EventExchange, input: FormInput): Promise<EventExchange> {
    await this.chat.waitUntil(() => trigger.form, "a form");
    return this.chat.submitForm(trigger, input);
  }
}
