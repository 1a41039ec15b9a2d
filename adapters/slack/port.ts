import type { webApi } from "@slack/bolt";
import type { Card } from "../../src/conversation/platform/card.js";
import type { ChatPort, PostDestination } from "../../src/conversation/platform/port.js";
import { getApiErrorCode } from "./client.js";
import { rethrowAsSendError } from "./errors.js";
import { fetchMessagesSince } from "./history.js";
import { isWithinLimits, renderCard, type SlackMessagePayload } from "./render.js";
import { UserNameCache } from "./user-name-cache.js";

export class SlackPort implements ChatPort {
  readonly platform = "slack";
  /** Slack allows about one post per second per channel, and 50 updates per minute per workspace. */
  readonly rateLimit = { postIntervalMs: 1_000, updateIntervalMs: 1_250 };
  readonly sendsFilesByDirectMessage = true;
  readonly fitsInMessage = isWithinLimits;
  readonly #userNames: UserNameCache;

  constructor(private readonly client: webApi.WebClient) {
    this.#userNames = new UserNameCache(client);
  }

  /** The bot has `channels:read` only, so Slack describes no other kind of conversation to it. */
  async isPublicChannel(channel: string): Promise<boolean> {
    try {
      return (await this.client.conversations.info({ channel })).channel?.is_private === false;
    } catch (error) {
      if (["missing_scope", "channel_not_found"].includes(getApiErrorCode(error) ?? "")) return false;
      throw error;
    }
  }

  async postMessage({ channel, thread }: PostDestination, card: Card, key: string): Promise<string> {
    const { text, blocks } = await this.#renderWithNames(card);
    const posted = await this.client.chat
      .postMessage({
        channel,
        thread_ts: thread?.root,
        text,
        // Slack has no idempotency key, so `key` is stored as the first block's ID, where a lost post can be found.
        blocks: blocks.map((block, index) => (index === 0 ? { ...block, block_id: key } : block)),
        unfurl_links: false,
        unfurl_media: false,
      })
      .catch(rethrowAsSendError);
    return posted.ts as string;
  }

  async findMessage({ channel, thread }: PostDestination, key: string, since: number): Promise<string | undefined> {
    for await (const { ts, blocks } of fetchMessagesSince(this.client, { channel, root: thread?.root }, since))
      if (blocks?.[0]?.block_id === key) return ts;
    return undefined;
  }

  async updateMessage({ channel }: PostDestination, messageId: string, card: Card): Promise<void> {
    await this.client.chat
      .update({ channel, ts: messageId, parse: "none", ...(await this.#renderWithNames(card)) })
      .catch(rethrowAsSendError);
  }

  async #renderWithNames(card: Card): Promise<SlackMessagePayload> {
    const names = new Map<string, string>();
    for (const span of card.parts.flatMap((part) => (part.kind === "text" ? part.spans : []))) {
      if (typeof span !== "string" && !span.ping)
        names.set(span.user, await this.#userNames.get(span.user).catch(rethrowAsSendError));
    }
    return renderCard(card, names);
  }
}
