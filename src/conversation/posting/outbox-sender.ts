import { randomBytes } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { yieldToEventLoop } from "../../event-loop.js";
import { type Post, type PostPage, URGENCY } from "../../store/chat/outbox.js";
import type { ChatContext } from "../context/chat-context.js";
import { SendError } from "../platform/port.js";
import { planNextSendStep, type SendOperation, STANDALONE_POST_KINDS } from "./send-planning.js";

const INITIAL_RETRY_DELAY_MS = { unknown: 1_000, refused: 15_000 };
const MAX_RETRY_DELAY_MS = 15 * 60_000;
/** Maximum sleep while waiting for the update rate limit, so that a new post is not delayed by it. */
const MAX_SLEEP_MS = 500;
const UPDATE_RATE_KEY = "";

/** Sends the outbox with one call at a time per channel, within the platform's rate limits. */
export class OutboxSender {
  readonly #channelWorkers = new Map<string, Promise<void>>();
  /** Earliest time of the next post, keyed by channel, and of the next update, keyed by `UPDATE_RATE_KEY`. */
  readonly #nextAllowedAt = new Map<string, number>();
  readonly #unsentKeys = new Set<string>();
  readonly #abortController = new AbortController();

  constructor(readonly chat: ChatContext) {}

  /** Starts a worker for every channel that has a due post and no running worker. */
  startDueChannels(): void {
    for (const channel of this.chat.outbox.listDueChannels(this.chat.now())) {
      if (this.#channelWorkers.has(channel)) continue;
      const worker = this.#drainChannel(channel).catch((error) => this.chat.reportError(error));
      this.#channelWorkers.set(
        channel,
        worker.finally(() => this.#channelWorkers.delete(channel)),
      );
    }
  }

  async waitUntilIdle(): Promise<void> {
    while (this.#channelWorkers.size > 0) await Promise.all(this.#channelWorkers.values());
  }

  async stop(): Promise<void> {
    this.#abortController.abort();
    await this.waitUntilIdle();
  }

  async #drainChannel(channel: string): Promise<void> {
    for (;;) {
      await yieldToEventLoop();
      const post = !this.#abortController.signal.aborted && this.#findNextPost(channel);
      if (!post) return;
      await this.#processPost(post).catch((error) => this.#scheduleRetry(post.id, error));
    }
  }

  #findNextPost(channel: string): Post | undefined {
    const { outbox, now } = this.chat;
    // Send updates while posting is rate limited. Otherwise a busy channel would never close or redact a card.
    const canOnlyUpdate = this.#getRemainingDelayMs(channel) > 0 && this.#getRemainingDelayMs(UPDATE_RATE_KEY) <= 0;
    const post =
      (canOnlyUpdate && outbox.findNextDue(channel, now(), URGENCY.closing)) || outbox.findNextDue(channel, now());
    // A thread reply cannot be sent before its root card.
    const root = post?.root && !outbox.isPosted(post.root) ? outbox.get(post.root) : undefined;
    return root?.dueAt && root.dueAt <= now() ? root : post;
  }

  async #processPost(post: Post): Promise<void> {
    const { outbox, options } = this.chat;
    if (post.urgency === URGENCY.tally && this.#getRemainingDelayMs(UPDATE_RATE_KEY) > 0)
      return this.#waitForRateLimit(UPDATE_RATE_KEY);
    const step = planNextSendStep(this.chat, post, this.#unsentKeys);
    if (step.kind === "rest") {
      const postponed = { ...post, dueAt: step.until, failures: 0, refusal: null };
      return outbox.store.derivedTransaction(() => outbox.save(postponed));
    }
    const rateKey = step.kind === "update" ? UPDATE_RATE_KEY : post.channel;
    // The card is rendered again after the wait, so a burst of changes results in one update.
    if (this.#getRemainingDelayMs(rateKey) > 0) return this.#waitForRateLimit(rateKey);
    const { postIntervalMs, updateIntervalMs } = options.port.rateLimit;
    this.#delayNextCall(rateKey, step.kind === "update" ? updateIntervalMs : postIntervalMs);
    try {
      await this.#executeOperation(post, step);
    } catch (error) {
      if (!(error instanceof SendError)) throw error;
      this.#handleSendError(post.id, step, rateKey, error);
    }
  }

  async #executeOperation(post: Post, operation: SendOperation): Promise<void> {
    const { outbox, options } = this.chat;
    if (operation.kind === "find") {
      const message = await options.port.findMessage(operation.destination, operation.page.key, operation.page.triedAt);
      if (message === undefined) this.#unsentKeys.add(operation.page.key);
      else outbox.savePage({ ...operation.page, message });
    } else if (operation.kind === "update") {
      // Clear the digest: until the call returns, the message may show either the old or the new card.
      outbox.savePage({ ...operation.page, digest: "" });
      await options.port.updateMessage(operation.destination, operation.message, operation.card);
      if (outbox.findPageByMessage(post.channel, operation.message))
        outbox.savePage({ ...operation.page, digest: operation.digest });
    } else {
      const { previousAttempt, digest } = operation;
      const page: PostPage = {
        post: post.id,
        page: operation.index,
        key: previousAttempt?.key ?? randomBytes(12).toString("hex"),
        thread: operation.destination.thread?.root ?? null,
        triedAt: previousAttempt?.triedAt ?? this.chat.now(),
        // For a repeated key, the platform may return the previous attempt's message with its old content.
        digest: previousAttempt && previousAttempt.digest !== digest ? "" : digest,
        message: null,
      };
      outbox.savePage(page);
      this.#unsentKeys.delete(page.key);
      try {
        outbox.savePage({
          ...page,
          message: await options.port.postMessage(operation.destination, operation.card, page.key),
        });
      } catch (error) {
        if (error instanceof SendError) outbox.deletePage(page);
        throw error;
      }
    }
    this.chat.waiter.pollAll();
  }

  #handleSendError(postId: number, operation: SendOperation, rateKey: string, error: SendError): void {
    const { outbox } = this.chat;
    const post = outbox.get(postId);
    const root =
      operation.destination.thread && outbox.findPageByMessage(post.channel, operation.destination.thread.root);
    if (error.kind === "later") this.#delayNextCall(rateKey, error.retryAfterMs ?? INITIAL_RETRY_DELAY_MS.unknown);
    // If the lookup is not permitted, post again: a duplicate is better than a missing message.
    else if (operation.kind === "find") this.#unsentKeys.add(operation.page.key);
    else if (error.kind === "gone" && operation.kind === "update")
      outbox.recordDeletedMessage(operation.page, this.chat.now());
    else if (error.kind === "gone" && root) outbox.recordDeletedMessage(root, this.chat.now());
    else if (operation.kind === "post" && root && STANDALONE_POST_KINDS.includes(post.kind))
      outbox.save({ ...post, root: null });
    else throw error;
  }

  #scheduleRetry(postId: number, error: unknown): void {
    const post = this.chat.outbox.get(postId);
    const refusal = error instanceof SendError ? error.message : null;
    const initialDelayMs = refusal === null ? INITIAL_RETRY_DELAY_MS.unknown : INITIAL_RETRY_DELAY_MS.refused;
    const dueAt = this.chat.now() + Math.min(MAX_RETRY_DELAY_MS, initialDelayMs * 2 ** post.failures);
    // A refusal persists until a user intervenes, so it is reported only once.
    if (refusal === null || refusal !== post.refusal) this.chat.reportError(error);
    this.chat.outbox.save({ ...post, dueAt, refusal, failures: post.failures + 1 });
    this.chat.waiter.pollAll();
  }

  #getRemainingDelayMs(rateKey: string): number {
    return (this.#nextAllowedAt.get(rateKey) ?? 0) - performance.now();
  }

  #waitForRateLimit(rateKey: string): Promise<void> {
    const milliseconds = Math.min(MAX_SLEEP_MS, this.#getRemainingDelayMs(rateKey));
    return setTimeout(Math.max(1, milliseconds), undefined, { signal: this.#abortController.signal }).catch(() => {});
  }

  #delayNextCall(rateKey: string, milliseconds: number): void {
    this.#nextAllowedAt.set(rateKey, Math.max(this.#nextAllowedAt.get(rateKey) ?? 0, performance.now() + milliseconds));
  }
}
