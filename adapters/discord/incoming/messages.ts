import { setTimeout as sleep } from "node:timers/promises";
import {
  type APIMessage,
  type Client,
  GatewayDispatchEvents as Dispatch,
  type GatewayMessageDeleteBulkDispatchData,
  type GatewayMessageDeleteDispatchData,
  MessageType,
} from "discord.js";
import type { Conversation, UserMessage } from "../../../src/conversation/platform/events.js";
import type { AdapterHost } from "../../platform.js";
import { getConversationChannelId } from "../client.js";
import { stripBotMentions } from "../text.js";
import type { ServerResolver } from "./server-resolver.js";

const RETRY_DELAYS_MS = [1_000, 2_000, 4_000, 8_000, 15_000, 30_000, 60_000, 180_000];

/** The client state that is needed to parse incoming messages. */
export interface MessageReader {
  client: Client;
  hasMessageContentIntent: boolean;
  servers: ServerResolver;
}

type DiscordIncomingMessage = APIMessage & { guild_id?: string };

/** Forwards mentions, direct messages, thread replies, inline replies, their edits, and deletions. Ignores every other message. */
export function forwardMessages(reader: MessageReader, conversation: Conversation, host: AdapterHost): void {
  const { client } = reader;
  // Finding a thread's parent channel may need a request, so messages are queued to preserve their order.
  let queue: Promise<unknown> = Promise.resolve();
  const enqueueHandler = (channelId: string, prepare: (channel: string) => Promise<() => void>): void => {
    const lookup = queue.then(async () => {
      const channel = await client.channels.fetch(channelId);
      return prepare(channel ? getConversationChannelId(client, channel) : channelId);
    });
    queue = lookup.catch(() => {});
    host.trackTask(lookup.then(storeWithRetry));
  };

  const handleMessage = (message: DiscordIncomingMessage): void => {
    if (!isUserMessage(message)) return;
    enqueueHandler(message.channel_id, async (channel) => {
      const userMessage = await toUserMessage(message, channel, reader);
      return () => userMessage && conversation.handleMessage(userMessage);
    });
  };
  const handleDeletion = (channelId: string, messageIds: string[]): void =>
    enqueueHandler(channelId, async (channel) => () => {
      for (const messageId of messageIds) conversation.handleDeletion({ channel, message: messageId });
    });

  client.ws.on(Dispatch.MessageCreate, handleMessage);
  client.ws.on(Dispatch.MessageUpdate, (message: DiscordIncomingMessage) => {
    // A link preview also arrives as an update, without `edited_timestamp`.
    if (message.edited_timestamp) handleMessage(message);
  });
  client.ws.on(Dispatch.MessageDelete, ({ channel_id, id }: GatewayMessageDeleteDispatchData) =>
    handleDeletion(channel_id, [id]),
  );
  client.ws.on(Dispatch.MessageDeleteBulk, ({ channel_id, ids }: GatewayMessageDeleteBulkDispatchData) =>
    handleDeletion(channel_id, ids),
  );
}

export function isUserMessage({ author, type }: DiscordIncomingMessage): boolean {
  return !author.bot && (type === MessageType.Default || type === MessageType.Reply);
}

/** Returns undefined unless a user's `message` may be meant for the bot. For a thread, `channel` is its parent channel. */
export async function toUserMessage(
  message: DiscordIncomingMessage,
  channel: string,
  { client, hasMessageContentIntent, servers }: MessageReader,
): Promise<UserMessage | undefined> {
  const { author, content, channel_id, guild_id } = message;
  const thread = channel === channel_id ? undefined : channel_id;
  const parentMessage = thread ?? message.message_reference?.message_id;
  const botId = client.user?.id ?? "";
  // Autocompletion offers the bot's role next to the bot, under the same name.
  const roleId = client.guilds.cache.get(guild_id ?? "")?.roles.botRoleFor(botId)?.id;
  const text = stripBotMentions(content, botId, roleId);
  const mentionsBot = text !== content.trim();
  const isDirect = guild_id === undefined;
  if (parentMessage === undefined && !mentionsBot && !isDirect) return undefined;
  return {
    ...{ channel, thread, parentMessage, mentionsBot, isDirect },
    user: author.id,
    workspace: guild_id ?? (await servers.resolve(author.id)),
    message: message.id,
    // Without the intent, Discord sends empty content for a server's messages that do not mention the bot.
    text: content === "" && !hasMessageContentIntent && !isDirect ? null : text,
    writtenAt: Date.parse(message.edited_timestamp ?? message.timestamp),
  };
}

/** Retries `store` after each of `RETRY_DELAYS_MS` (as on a full disk), because Discord never redelivers an event. */
async function storeWithRetry(store: () => void): Promise<void> {
  for (const delayMs of RETRY_DELAYS_MS) {
    try {
      return store();
    } catch {
      await sleep(delayMs, undefined, { ref: false });
    }
  }
  store();
}
