import type { webApi } from "@slack/bolt";
import type { UserMessage } from "../../src/conversation/platform/events.js";
import { type ChatThread, SendError } from "../../src/conversation/platform/port.js";
import type { ReplyLocation } from "../../src/store/chat/replies.js";
import { rethrowAsSendError } from "./errors.js";
import { type SlackIncomingMessage, type SlackMessageReader, toUserMessage } from "./messages.js";

const CLOCK_SKEW_MS = 60_000;

/** Yields the messages of `thread`, or of its channel if it has no `root`, from `CLOCK_SKEW_MS` before `since`. */
export async function* fetchMessagesSince(
  client: webApi.WebClient,
  thread: ChatThread,
  since: number,
): AsyncIterable<SlackIncomingMessage> {
  const range = { channel: thread.channel, oldest: ((since - CLOCK_SKEW_MS) / 1000).toFixed(6), limit: 200 };
  let cursor: string | undefined;
  do {
    const page = await (thread.root
      ? client.conversations.replies({ ...range, cursor, ts: thread.root })
      : client.conversations.history({ ...range, cursor })
    ).catch(rethrowAsSendError);
    yield* (page.messages ?? []) as SlackIncomingMessage[];
    cursor = page.response_metadata?.next_cursor;
  } while (cursor);
}

export async function fetchRepliesSince(
  client: webApi.WebClient,
  reader: SlackMessageReader,
  thread: ChatThread,
  since: number,
): Promise<UserMessage[]> {
  const replies: UserMessage[] = [];
  for await (const message of fetchMessagesSince(client, thread, since)) {
    const reply = await resolveReply(reader, message, thread.channel);
    if (reply) replies.push(reply);
  }
  // A channel's history comes newest first.
  return replies.sort((a, b) => Number(a.message) - Number(b.message));
}

export async function fetchReply(
  client: webApi.WebClient,
  reader: SlackMessageReader,
  { channel, parentMessage, message: id }: ReplyLocation,
): Promise<UserMessage | undefined> {
  // A Slack message's ID is its time of creation, in seconds.
  const messages = await Array.fromAsync(
    fetchMessagesSince(client, { channel, root: parentMessage }, Number(id) * 1000),
  ).catch((error) => (error instanceof SendError && error.kind === "gone" ? [] : Promise.reject(error)));
  const message = messages.find(({ ts }) => ts === id);
  if (message) return resolveReply(reader, message, channel);
  // A plan's history limit hides whole threads, so a reply counts as deleted only if its root is still returned.
  if (!messages.some(({ ts }) => ts === parentMessage)) return undefined;
  throw new SendError("gone", `Slack no longer has the message ${id}.`);
}

async function resolveReply(
  reader: SlackMessageReader,
  message: SlackIncomingMessage,
  channel: string,
): Promise<UserMessage | undefined> {
  // History does not say whether the channel is shared, so an author without a workspace ID is treated as external.
  const reply = toUserMessage(message, channel, "", reader);
  return reply && reader.workspaces.resolve(reply).catch(rethrowAsSendError);
}
