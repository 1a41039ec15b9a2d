import {
  type APIMessage,
  type APITextChannel,
  RESTJSONErrorCodes as Code,
  type REST,
  Routes,
  SnowflakeUtil,
} from "discord.js";
import type { UserMessage } from "../../../src/conversation/platform/events.js";
import { type ChatThread, SendError } from "../../../src/conversation/platform/port.js";
import type { ReplyLocation } from "../../../src/store/chat/replies.js";
import { getApiErrorCode } from "../client.js";
import { rethrowAsSendError } from "../errors.js";
import { isUserMessage, type MessageReader, toUserMessage } from "./messages.js";

const CLOCK_SKEW_MS = 60_000;
const PAGE_SIZE = 100;

/**
 * Yields the messages of a thread, or of the channel if there is no `root`, from `CLOCK_SKEW_MS` before `since`. A
 * thread has the ID of its root message.
 */
export async function* fetchMessagesSince(
  rest: REST,
  { channel, root }: ChatThread,
  since: number,
): AsyncIterable<APIMessage> {
  let after = `${SnowflakeUtil.generate({ timestamp: Math.round(since) - CLOCK_SKEW_MS })}`;
  for (;;) {
    const query = new URLSearchParams({ after, limit: `${PAGE_SIZE}` });
    const page = (await rest
      .get(Routes.channelMessages(root ?? channel), { query })
      .catch((error) =>
        getApiErrorCode(error) === Code.UnknownChannel ? [] : rethrowAsSendError(error),
      )) as APIMessage[];
    yield* page.toReversed();
    const [newest] = page;
    if (!newest || page.length < PAGE_SIZE) return;
    after = newest.id;
  }
}

export async function fetchRepliesSince(
  rest: REST,
  reader: MessageReader,
  thread: ChatThread,
  since: number,
): Promise<UserMessage[]> {
  return toUserMessages(rest, reader, thread.channel, await Array.fromAsync(fetchMessagesSince(rest, thread, since)));
}

export async function fetchReply(
  rest: REST,
  reader: MessageReader,
  { channel, parentMessage, message: id }: ReplyLocation,
): Promise<UserMessage | undefined> {
  // A reply is in the thread that has its parent's ID, or else in the channel itself.
  for (const container of [parentMessage, channel]) {
    const message = (await rest.get(Routes.channelMessage(container, id)).catch((error) => {
      const code = getApiErrorCode(error);
      if (code !== Code.UnknownChannel && code !== Code.UnknownMessage) rethrowAsSendError(error);
    })) as APIMessage | undefined;
    if (message) return (await toUserMessages(rest, reader, channel, [message]))[0];
  }
  throw new SendError("gone", `Discord no longer has the message ${id}.`);
}

async function toUserMessages(
  rest: REST,
  reader: MessageReader,
  channel: string,
  messages: APIMessage[],
): Promise<UserMessage[]> {
  const ofUsers = messages.filter(isUserMessage);
  if (ofUsers.length === 0) return [];
  // Only gateway messages include `guild_id`, so it is read from the channel. A direct message has none.
  const { guild_id } = (await rest.get(Routes.channel(channel)).catch(rethrowAsSendError)) as APITextChannel;
  const userMessages = await Promise.all(
    ofUsers.map((message) => toUserMessage({ ...message, guild_id }, channel, reader)),
  );
  return userMessages.filter((message) => message !== undefined);
}
