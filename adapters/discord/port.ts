import {
  type APIChannel,
  type APIMessage,
  RESTJSONErrorCodes as Code,
  type REST,
  Routes,
  ThreadAutoArchiveDuration,
} from "discord.js";
import { LRUCache } from "lru-cache";
import type { Card } from "../../src/conversation/platform/card.js";
import { type ChatPort, type PostDestination, SendError } from "../../src/conversation/platform/port.js";
import { hashText } from "../../src/hash.js";
import { createAttachmentFiles } from "./attachments/files.js";
import { isPublicChannel } from "./channel-privacy.js";
import { canHaveThreads, getApiErrorCode } from "./client.js";
import { rethrowAsSendError } from "./errors.js";
import { fetchMessagesSince } from "./incoming/history.js";
import { isWithinLimits, renderCard } from "./render.js";

export class DiscordPort implements ChatPort {
  readonly platform = "discord";
  /**
   * Discord publishes rate limits only in response headers. They usually allow five posts and five edits per five
   * seconds.
   */
  readonly rateLimit = { postIntervalMs: 1_000, updateIntervalMs: 1_000 };
  readonly sendsFilesByDirectMessage = false;
  readonly fitsInMessage = isWithinLimits;
  readonly #threadSupport = new LRUCache<string, boolean>({
    max: 10_000,
    fetchMethod: async (id) => canHaveThreads(((await this.rest.get(Routes.channel(id))) as APIChannel).type),
  });

  constructor(private readonly rest: REST) {}

  isPublicChannel(channel: string): Promise<boolean> {
    return isPublicChannel(this.rest, channel);
  }

  async postMessage(destination: PostDestination, card: Card, key: string): Promise<string> {
    const { channel, thread } = destination;
    const targetId = await this.#getTargetChannelId(destination).catch(rethrowAsSendError);
    const { components, ...message } = renderCard(card);
    const body = {
      ...message,
      // The nonce deduplicates for only a few minutes and is not stored, so the first component's ID also encodes
      // `key`.
      components: components.map((component, index) =>
        index === 0 ? { ...component, id: toComponentId(key) } : component,
      ),
      nonce: key,
      enforce_nonce: true,
      ...(thread &&
        targetId === channel && { message_reference: { message_id: thread.root, fail_if_not_exists: false } }),
    };
    const files = await createAttachmentFiles(card);
    const sendRequest = (): Promise<unknown> => this.rest.post(Routes.channelMessages(targetId), { body, files });
    const posted = await sendRequest()
      .catch(async (error) => {
        if (!thread || getApiErrorCode(error) !== Code.UnknownChannel) throw error;
        await this.#startThread(channel, thread);
        return sendRequest();
      })
      .catch(rethrowAsSendError);
    return (posted as APIMessage).id;
  }

  async findMessage(destination: PostDestination, key: string, since: number): Promise<string | undefined> {
    const channel = await this.#getTargetChannelId(destination).catch(rethrowAsSendError);
    for await (const { id, components } of fetchMessagesSince(this.rest, { channel }, since))
      if (components?.[0]?.id === toComponentId(key)) return id;
    return undefined;
  }

  async updateMessage(destination: PostDestination, messageId: string, card: Card): Promise<void> {
    const channelId = await this.#getTargetChannelId(destination).catch(rethrowUpdateError);
    const files = await createAttachmentFiles(card);
    const sendRequest = (): Promise<unknown> =>
      this.rest.patch(Routes.channelMessage(channelId, messageId), { body: renderCard(card), files });
    await sendRequest()
      .catch(async (error) => {
        if (getApiErrorCode(error) !== Code.InvalidActionOnArchivedThread) throw error;
        await this.rest.patch(Routes.channel(channelId), { body: { archived: false } });
        return sendRequest();
      })
      .catch(rethrowUpdateError);
    const { thread } = destination;
    if (thread?.isRedacted && channelId === thread.root) await this.#renameThread(thread).catch(rethrowUpdateError);
  }

  /** Discord allows two renames in ten minutes, and only of the bot's own threads. Somebody else's has their own words. */
  async #renameThread({ root, name }: { root: string; name: string }): Promise<void> {
    if (((await this.rest.get(Routes.channel(root))) as APIChannel).name === name) return;
    await this.rest.patch(Routes.channel(root), { body: { name } }).catch((error) => {
      if (getApiErrorCode(error) !== Code.MissingPermissions) throw error;
    });
  }

  /**
   * A thread has the ID of its root message. In a private thread, a forum post or a voice channel, a message cannot
   * start a thread, so its follow-ups are replies in the same channel.
   */
  async #getTargetChannelId({ channel, thread }: PostDestination): Promise<string> {
    return thread && (await this.#threadSupport.fetch(channel)) ? thread.root : channel;
  }

  async #startThread(channel: string, { root, name }: { root: string; name: string }): Promise<void> {
    const body = { name, auto_archive_duration: ThreadAutoArchiveDuration.OneWeek };
    await this.rest.post(Routes.threads(channel, root), { body }).catch((error) => {
      if (getApiErrorCode(error) !== Code.ThreadAlreadyCreatedForMessage) throw error;
    });
  }
}

function rethrowUpdateError(error: unknown): never {
  if (getApiErrorCode(error) === Code.UnknownChannel) throw new SendError("gone", "The channel or thread was deleted.");
  rethrowAsSendError(error);
}

/** Hashes `key` to a 32-bit component ID. Discord numbers the other components from 1, so low values are avoided. */
function toComponentId(key: string): number {
  return (hashText(key) >>> 2) + 1_000;
}
