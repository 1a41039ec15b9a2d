import { setTimeout } from "node:timers/promises";
import {
  getReplyCursor,
  isKnownReply,
  listReplyLocations,
  type ReplyLocation,
  setReplyCursor,
} from "../../store/chat/replies.js";
import type { ChatContext } from "../context/chat-context.js";
import { computeExplanationId } from "../handlers/explanations.js";
import type { Conversation } from "../platform/events.js";
import { type ReplyHistory, SendError } from "../platform/port.js";

const POLL_INTERVAL_MS = 1_000;
const CHECKPOINT_INTERVAL_MS = 10_000;
const RETRY_DELAY_MS = 30_000;

/**
 * Fetches the replies that were written, edited or deleted while the bot was down or disconnected. Platforms retain
 * undelivered events only briefly.
 */
export class ReplyBackfill {
  readonly #abortController = new AbortController();
  readonly #deletedThreads = new Set<string>();
  #loopPromise?: Promise<void>;
  /** False if an event may have been missed since the latest backfill began. */
  #isUpToDate = false;

  constructor(
    private readonly chat: ChatContext,
    private readonly conversation: Pick<Conversation, "handleMessage" | "handleDeletion">,
  ) {}

  start(): void {
    const { history } = this.chat.options;
    if (history) this.#loopPromise ??= this.#runLoop(history);
  }

  /** Checks which of the stored replies in `thread` still exist. */
  scheduleThreadCheck(thread: string): void {
    this.#deletedThreads.add(thread);
  }

  async stop(): Promise<void> {
    this.#abortController.abort();
    await this.#loopPromise;
  }

  async #runLoop(history: ReplyHistory): Promise<void> {
    const { now } = this.chat;
    let lastPollAt = now();
    for (let delayMs = 0; await this.#sleep(delayMs);) {
      // After the host resumes from sleep, a dead socket still reports that it is connected.
      if (now() - lastPollAt > delayMs + CHECKPOINT_INTERVAL_MS) this.#isUpToDate = false;
      delayMs = POLL_INTERVAL_MS;
      try {
        if (history.isConnected()) await this.#catchUp(history);
        else this.#isUpToDate = false;
      } catch (error) {
        this.#isUpToDate = false;
        if (!this.#abortController.signal.aborted) this.chat.reportError(error);
        delayMs = RETRY_DELAY_MS;
      }
      lastPollAt = now();
    }
  }

  /** A disconnection does not end a backfill, since a long one would then never finish. It causes another. */
  async #catchUp(history: ReplyHistory): Promise<void> {
    const { store, platform, now } = this.chat;
    const [since, startedAt, wasUpToDate] = [getReplyCursor(store, platform), now(), this.#isUpToDate];
    this.#isUpToDate = true;
    if (!wasUpToDate && since !== undefined) {
      await this.#backfillNewReplies(history, since);
      await this.#refreshStoredReplies(history, listReplyLocations(store, platform));
    }
    for (const thread of this.#deletedThreads) {
      const isInThread = ({ channel, parentMessage }: ReplyLocation): boolean =>
        channel === thread || parentMessage === thread;
      await this.#refreshStoredReplies(history, listReplyLocations(store, platform).filter(isInThread));
      this.#deletedThreads.delete(thread);
    }
    if (startedAt - (since ?? 0) >= CHECKPOINT_INTERVAL_MS)
      store.derivedTransaction(() => setReplyCursor(store, platform, startedAt));
  }

  async #backfillNewReplies(history: ReplyHistory, since: number): Promise<void> {
    const { store, outbox, platform } = this.chat;
    const cards = outbox.listCardThreads();
    const channels = [...new Set(cards.map(({ channel }) => channel))].map((channel) => ({ channel }));
    for (const thread of [...channels, ...cards]) {
      await this.#callPlatform(history, async () => {
        for (const reply of await history.fetchReplies(thread, since)) {
          // Processing a reply twice would restore an undone interpretation, or a forgotten person's text.
          if (!isKnownReply(store, computeExplanationId(platform, reply.channel, reply.message), reply.writtenAt))
            this.conversation.handleMessage(reply);
        }
      });
    }
  }

  async #refreshStoredReplies(history: ReplyHistory, locations: ReplyLocation[]): Promise<void> {
    for (const location of locations) {
      const error = await this.#callPlatform(history, async () => {
        const reply = await history.fetchReply(location);
        if (reply && reply.writtenAt > location.writtenAt) this.conversation.handleMessage(reply);
      });
      if (error?.kind === "gone") this.conversation.handleDeletion(location);
    }
  }

  /** Runs `call` within the rate limit. Returns the error of a permanent failure. Throws if `stop` has been called. */
  async #callPlatform(history: ReplyHistory, call: () => Promise<void>): Promise<SendError | undefined> {
    const error = await call().catch((failure) => (failure instanceof SendError ? failure : Promise.reject(failure)));
    const isRateLimited = error?.kind === "later";
    await this.#sleep(
      isRateLimited ? (error.retryAfterMs ?? RETRY_DELAY_MS) : this.chat.options.port.rateLimit.updateIntervalMs,
    );
    this.#abortController.signal.throwIfAborted();
    this.#isUpToDate &&= history.isConnected();
    return isRateLimited ? this.#callPlatform(history, call) : (error ?? undefined);
  }

  /** Resolves with false if `stop` has been called. */
  #sleep(milliseconds: number): Promise<boolean> {
    return setTimeout(milliseconds, true, { signal: this.#abortController.signal }).catch(() => false);
  }
}
