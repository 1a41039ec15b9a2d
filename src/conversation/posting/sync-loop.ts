import { yieldToEventLoop } from "../../event-loop.js";
import type { ChatContext } from "../context/chat-context.js";
import { startDueSchedules } from "../schedules/schedule-runs.js";
import { processPendingMessages } from "../threads/inbox-processing.js";
import { processEngineChanges, resyncActiveTopics, runScheduledTasks } from "./change-feed.js";
import { ChannelPrivacyTracker } from "./channel-privacy.js";
import { OutboxSender } from "./outbox-sender.js";

/** Polling interval for changes made by other processes. */
const POLL_INTERVAL_MS = 1_000;
/** A change made by this process is synced at once, but a burst of clicks causes only one sync in this interval. */
const MIN_SYNC_INTERVAL_MS = 150;

/** Keeps a platform's public messages synchronized with the engine's state. */
export class PostSyncLoop {
  readonly #sender: OutboxSender;
  readonly channelPrivacy: ChannelPrivacyTracker;
  #timer?: NodeJS.Timeout;
  #syncRequested = false;
  #lastRequestedSyncAt = Number.NEGATIVE_INFINITY;
  #unsubscribe?: () => void;
  #currentSync: Promise<void> = Promise.resolve();
  #isFirstSync = true;
  #stopped = false;

  constructor(readonly chat: ChatContext) {
    this.#sender = new OutboxSender(chat);
    chat.results.onPostDue = () => this.#sender.startDueChannels();
    chat.tasks.onFinish = () => this.requestSync();
    this.channelPrivacy = new ChannelPrivacyTracker(chat);
  }

  start(): void {
    this.#unsubscribe ??= this.chat.application.onChange(() => this.requestSync());
    this.requestSync();
  }

  requestSync(): void {
    if (this.#syncRequested || !this.#unsubscribe) return;
    this.#syncRequested = true;
    this.#scheduleSync(Math.max(0, this.#lastRequestedSyncAt + MIN_SYNC_INTERVAL_MS - performance.now()));
  }

  async flush(): Promise<void> {
    await this.channelPrivacy.checkDueChannels();
    this.#startDueTasks();
    await this.chat.tasks.waitUntilIdle();
    do {
      await this.#enqueueSync();
      await this.#sender.waitUntilIdle();
    } while (await this.chat.results.waitForQueries());
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.chat.results.close();
    this.#unsubscribe?.();
    clearTimeout(this.#timer);
    await this.#currentSync;
    await Promise.all([this.#sender.stop(), this.channelPrivacy.stop()]);
  }

  #startDueTasks(): void {
    processPendingMessages(this.chat);
    startDueSchedules(this.chat);
  }

  #scheduleSync(milliseconds: number): void {
    clearTimeout(this.#timer);
    if (this.#stopped) return;
    this.#timer = setTimeout(async () => {
      if (this.#syncRequested) this.#lastRequestedSyncAt = performance.now();
      this.#syncRequested = false;
      await this.#enqueueSync();
      if (!this.#syncRequested) this.#scheduleSync(POLL_INTERVAL_MS);
    }, milliseconds);
  }

  #enqueueSync(): Promise<void> {
    this.#currentSync = this.#currentSync.then(() => this.#runSync()).catch((error) => this.chat.reportError(error));
    return this.#currentSync;
  }

  async #runSync(): Promise<void> {
    if (this.#isFirstSync) resyncActiveTopics(this.chat);
    this.#isFirstSync = false;
    void this.channelPrivacy.checkDueChannels();
    this.#startDueTasks();
    for (let hasMore = true; hasMore && !this.#stopped;) {
      await yieldToEventLoop();
      hasMore = processEngineChanges(this.chat);
      // Unprocessed answers would make a topic appear idle.
      if (!hasMore) runScheduledTasks(this.chat);
      this.#sender.startDueChannels();
    }
    this.chat.waiter.pollAll();
  }
}
