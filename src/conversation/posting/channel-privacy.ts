import { listOriginChannels, setChannelPublic } from "../../store/chat/channels.js";
import type { ChatContext } from "../context/chat-context.js";

/** A safeguard only: the platform reports a change of access, which calls `invalidate`. */
const RECHECK_INTERVAL_MS = 5 * 60_000;
const RETRY_DELAY_MS = 30_000;

/** Records which of the channels that requests came from are public. Any other is treated as private. */
export class ChannelPrivacyTracker {
  readonly #dueAt = new Map<string, number>();
  #currentCheck?: Promise<void>;
  #stopped = false;

  constructor(private readonly chat: ChatContext) {}

  /** Asks the platform about each channel that is due, unless that is already under way. Never rejects. */
  checkDueChannels(): Promise<void> {
    this.#currentCheck ??= this.#checkChannels()
      .catch((error) => this.chat.reportError(error))
      .finally(() => {
        this.#currentCheck = undefined;
      });
    return this.#currentCheck;
  }

  /** Treats `changedChannel`, or by default every channel, as private until the platform has been asked again. */
  invalidate(changedChannel?: string): void {
    const { store, platform } = this.chat;
    const channels = changedChannel === undefined ? listOriginChannels(store, platform) : [changedChannel];
    for (const channel of channels) this.#dueAt.delete(channel);
    store.transaction(() => {
      for (const channel of channels) setChannelPublic(store, { platform, channel }, false);
    });
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await this.#currentCheck;
  }

  async #checkChannels(): Promise<void> {
    const { store, platform, options, now } = this.chat;
    for (const channel of listOriginChannels(store, platform)) {
      if (this.#stopped) return;
      if (now() < (this.#dueAt.get(channel) ?? 0)) continue;
      // Set first, so that a channel whose check throws keeps its last result and does not block the others.
      this.#dueAt.set(channel, now() + RETRY_DELAY_MS);
      const isPublic = await options.port.isPublicChannel(channel);
      // The channel was invalidated during the call, so the result may predate the change.
      if (!this.#dueAt.has(channel)) continue;
      setChannelPublic(store, { platform, channel }, isPublic);
      this.#dueAt.set(channel, now() + RECHECK_INTERVAL_MS);
    }
  }
}
