import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { Application } from "../../src/application/application.js";
import { openLibraryEngine as openEngine } from "../../src/application/library.js";
import { getChoiceLabel } from "../../src/conversation/cards/question.js";
import { openConversation } from "../../src/conversation/conversation.js";
import { formatCardPartsAsText } from "../../src/conversation/messages/card-builders.js";
import type { ConversationOptions } from "../../src/conversation/options.js";
import type { Card, ModalForm } from "../../src/conversation/platform/card.js";
import type { Conversation, FormSubmission, PrivateResponse } from "../../src/conversation/platform/events.js";
import type { ChatPort, PostDestination } from "../../src/conversation/platform/port.js";
import type { Source } from "../../src/domains/registry.js";
import { readSource } from "../../src/domains/sql/catalog/source-reader.js";
import type { Engine } from "../../src/engine/api.js";
import { getPackagePath } from "../../src/package-files.js";
import { modelProposer } from "../../src/proposer/model-proposer.js";
import { startFakeModel } from "../helpers/fake-model.js";
import { findCardViolations, findFormViolations, fitsBothPlatforms } from "./platform-limits.js";

export const DAY_MS = 24 * 3_600_000;

export const DEMO_REQUESTS = Object.fromEntries(
  readFileSync(getPackagePath("examples/demo/requests.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .map((task) => [task.id, { ...task, text: task.question }]),
);

export const getCardText = (...cards: Card[]) => cards.map((card) => formatCardPartsAsText(card.parts)).join("\n\n");
export const getButtons = (...cards: Card[]) =>
  cards.flatMap(({ parts }) => parts.flatMap((part) => (part.kind === "buttons" ? part.buttons : [])));
export const getButtonLabels = (...cards: Card[]) => getButtons(...cards).map(({ label }) => label);
export const findQuestionId = (card: Card) =>
  getButtons(card)
    .find(({ id }) => id.startsWith("answer:"))
    ?.id.split(":")[1];
export const getPingedUsers = ({ parts }: Card) =>
  parts
    .flatMap((part) => (part.kind === "text" ? part.spans : []))
    .flatMap((span) => (typeof span !== "string" && span.ping ? span.user : []));

export interface PostedMessage {
  id: string;
  destination: PostDestination;
  key: string;
  card: Card;
  updateCount: number;
}

/** An in-memory platform that applies the limits of both Slack and Discord. */
export class MemoryPort implements ChatPort {
  platform = "test";
  rateLimit = { postIntervalMs: 0, updateIntervalMs: 0 };
  sendsFilesByDirectMessage = false;
  messages: PostedMessage[] = [];
  /** Called before a post or update takes effect, and after a post. May throw to simulate a failure. */
  hook: (call: "post" | "posted" | "update", destination: PostDestination) => void = () => {};
  #messageCount = 0;

  privateChannels = new Set<string>();

  fitsInMessage = fitsBothPlatforms;

  async isPublicChannel(channel: string) {
    return !this.privateChannels.has(channel);
  }

  async postMessage(destination: PostDestination, card: Card, key: string) {
    this.hook("post", destination);
    const id = `m${++this.#messageCount}`;
    this.messages.push({ id, destination, key, card, updateCount: 0 });
    this.hook("posted", destination);
    return id;
  }

  async findMessage(_destination: PostDestination, key: string) {
    return this.messages.find((message) => message.key === key)?.id;
  }

  async updateMessage(destination: PostDestination, id: string, card: Card) {
    this.hook("update", destination);
    const message = this.messages.find((item) => item.id === id) as PostedMessage;
    Object.assign(message, { card, updateCount: message.updateCount + 1 });
  }
}

export interface CollectedResponse {
  cards: Card[];
  text: string;
  form?: ModalForm;
  replaces?: boolean;
}

interface EventOverrides {
  channel?: string;
  workspace?: string;
  event?: string;
  clickedAt?: number;
  writtenAt?: number;
  mentionsBot?: boolean;
  isDirect?: boolean;
}

interface HarnessOptions extends Partial<ConversationOptions> {
  model?: Parameters<typeof startFakeModel>[0];
  shop?: Partial<Source>;
  /** Defaults to 0, because simulated users click after one second. */
  readingTimeFactor?: number;
}

let shopSource: Source | undefined;

/** Simulates chat users against the real engine and the demo's shop source. "olga" is an owner, "eve" an expert. */
export class ConversationHarness {
  readonly port = new MemoryPort();
  readonly errors: unknown[] = [];
  readonly home = mkdtempSync(join(tmpdir(), "apel-chat-"));
  now = Date.UTC(2026, 0, 5, 9);
  engine!: Engine;
  conversation!: Conversation;
  model?: Awaited<ReturnType<typeof startFakeModel>>;
  #eventCount = 0;

  constructor(readonly options: HarnessOptions) {}

  static async open(options: HarnessOptions = {}) {
    const harness = new ConversationHarness(options);
    harness.model = options.model && (await startFakeModel(options.model));
    harness.#start();
    onTestFinished(async () => {
      await harness.#stop();
      await harness.model?.close();
      rmSync(harness.home, { recursive: true });
      expect(harness.errors).toEqual([]);
    });
    const path = getPackagePath("examples/demo/sources/shop.sql");
    shopSource ??= await readSource(harness.engine.sandbox, "shop", path, {
      share: "all",
      description: "A coffee shop",
    });
    await harness.updateShopSource(options.shop ?? {});
    return harness;
  }

  #start() {
    const shared = { clock: () => this.now, onError: (error: unknown) => this.errors.push(error) };
    const policy = { readingTimeFactor: this.options.readingTimeFactor ?? 0 };
    this.engine = openEngine({
      home: this.home,
      policy,
      proposer: this.model && modelProposer(this.model.options),
      ...shared,
    });
    const roles = { workspaces: ["W"], owners: ["olga"], experts: ["eve"] };
    this.conversation = openConversation({
      application: new Application(this.engine, shared.clock),
      port: this.port,
      ...roles,
      onError: shared.onError,
      ...this.options,
    });
  }

  async #stop() {
    await this.conversation.stop();
    await this.engine.close();
  }

  async restart() {
    await this.#stop();
    this.#start();
  }

  updateShopSource(edit: Partial<Source>, change?: Parameters<Engine["sources"]["put"]>[1]) {
    return this.engine.sources.put({ ...(shopSource as Source), ...edit }, change);
  }

  /** Waits for the engine's pending work, then sends the resulting posts. */
  async drainAndFlush() {
    // A message becomes a request only when the conversation is flushed.
    if (this.engine.store.get("SELECT 1 FROM chat_inbox WHERE state = 'pending'")) await this.conversation.flush();
    await this.engine.drain();
    await this.conversation.flush();
    expect(this.port.messages.flatMap(({ card }) => findCardViolations(card))).toEqual([]);
  }

  async advanceClock(milliseconds: number) {
    this.now += milliseconds;
    await this.drainAndFlush();
  }

  /** Public messages that have answer buttons. */
  get openQuestions() {
    return this.port.messages.filter(({ card }) => findQuestionId(card));
  }

  getThreadReplies(root: PostedMessage) {
    return this.port.messages.filter(({ destination }) => destination.thread?.root === root.id);
  }

  /** Returns the replies that are not question cards, open or closed. */
  getThreadNotices(root: PostedMessage) {
    return this.getThreadReplies(root).filter(
      ({ card }) => !findQuestionId(card) && !getButtonLabels(card).includes("See the question"),
    );
  }

  #createEvent(user: string, overrides: EventOverrides) {
    this.now += 1_000;
    return { user, workspace: "W", channel: "general", event: `e${++this.#eventCount}`, ...overrides };
  }

  async #collectResponse(response: PrivateResponse): Promise<CollectedResponse> {
    if (response.kind === "form") {
      const { form } = response;
      expect(findFormViolations(form)).toEqual([]);
      return { cards: [], text: "", form };
    }
    await this.drainAndFlush();
    const cards = [...response.immediate, ...((await response.deferred) ?? [])];
    await this.drainAndFlush();
    expect(cards.length).toBeGreaterThan(0);
    expect(cards.flatMap(findCardViolations)).toEqual([]);
    expect(getCardText(...cards)).not.toMatch(/\{[a-z]+\}/);
    return { cards, text: getCardText(...cards), replaces: response.replaces };
  }

  runCommand(user: string, text: string, overrides: EventOverrides = {}) {
    return this.#collectResponse(this.conversation.handleCommand({ ...this.#createEvent(user, overrides), text }));
  }

  /** Clicks the last button with `label` on a public message or on private cards. */
  clickButton(
    user: string,
    target: PostedMessage | CollectedResponse | Card,
    label: string,
    overrides: EventOverrides = {},
  ) {
    const cards = "cards" in target ? target.cards : "card" in target ? [target.card] : [target];
    const button = getButtons(...cards).findLast((item) => item.label === label);
    if (!button) throw new Error(`No "${label}" among ${getButtonLabels(...cards)} on:\n${getCardText(...cards)}`);
    const click = { ...this.#createEvent(user, overrides), button: button.id, private: !("card" in target) };
    return this.#collectResponse(this.conversation.handleClick(click));
  }

  submitForm(user: string, { form }: CollectedResponse, fields: Partial<FormSubmission>) {
    const empty = { form: form?.id ?? "", texts: {}, choices: {} };
    return this.#collectResponse(
      this.conversation.handleFormSubmission({ ...this.#createEvent(user, {}), ...empty, ...fields }),
    );
  }

  async sendReply(
    user: string,
    parent: PostedMessage,
    message: string,
    text: string | null,
    overrides: EventOverrides = {},
  ) {
    this.conversation.handleMessage({
      writtenAt: this.now,
      ...this.#createEvent(user, overrides),
      parentMessage: parent.id,
      message,
      text,
    });
    await this.drainAndFlush();
  }

  /** Sends a message that is in no thread. */
  async sendMessage(user: string, message: string, text: string, overrides: EventOverrides = {}) {
    this.conversation.handleMessage({ writtenAt: this.now, ...this.#createEvent(user, overrides), message, text });
    await this.drainAndFlush();
  }

  /** Imports the demo request `id` and submits its text with `ask`. Returns its first question card. */
  async askDemoRequest(user: string, id: string, overrides: EventOverrides = {}) {
    this.engine.submit([DEMO_REQUESTS[id]]);
    await this.runCommand(user, `ask ${DEMO_REQUESTS[id].source}: ${DEMO_REQUESTS[id].text}`, overrides);
    return this.openQuestions.at(-1) as PostedMessage;
  }

  /** Returns the label of the button that matches `program`, which defaults to the request's gold program. */
  async getChoiceLabelFor(card: Card, program?: string) {
    const question = this.engine.question(findQuestionId(card) ?? "");
    if (!question) throw new Error(`No question on:\n${getCardText(card)}`);
    const intendedProgram = program ?? DEMO_REQUESTS[question.utterance].gold;
    const judgments = await this.engine.sources.domain(question.source).judge([question], [intendedProgram]);
    return getChoiceLabel(question.options, judgments[0]?.[0]?.options[0] ?? "none");
  }

  /** Answers a card and then each follow-up for the same request. Returns the last response. */
  async answerWithFollowUps(user: string, target: PostedMessage | Card, program?: string): Promise<CollectedResponse> {
    const card = "card" in target ? target.card : target;
    const response = await this.clickButton(user, target, await this.getChoiceLabelFor(card, program));
    const followUp = response.cards.find((item) => findQuestionId(item) && item.summary === card.summary);
    return followUp ? this.answerWithFollowUps(user, followUp, program) : response;
  }

  /** Has `users` answer every open card of the utterance `id` until it is settled. Returns its status. */
  async answerUntilSettled(id: string, users = ["ann", "bob", "cy"], programs: Record<string, string> = {}) {
    const answered = new Set<string>();
    for (let attempt = 0; attempt < 40 && this.engine.utterance(id)?.status === "open"; attempt++) {
      const user = users[attempt % users.length] as string;
      const isForUtterance = ({ card }: PostedMessage) =>
        this.engine.question(findQuestionId(card) ?? "")?.utterance === id;
      const unanswered = this.openQuestions.find(
        (message) => isForUtterance(message) && !answered.has(user + message.id),
      );
      if (!unanswered) continue;
      answered.add(user + unanswered.id);
      await this.answerWithFollowUps(user, unanswered, programs[user]);
    }
    return this.engine.utterance(id)?.status;
  }
}
