import type { App } from "@slack/bolt";
import type { Conversation, UserMessage } from "../../src/conversation/platform/events.js";
import { decodeSlackMessageText } from "./text.js";
import type { WorkspaceResolver } from "./workspace-resolver.js";

const PRIVACY_SUBTYPES = ["channel_convert_to_private", "channel_convert_to_public"];

/** The fields that this adapter reads, which are common to Slack's message subtypes. */
export interface SlackIncomingMessage {
  ts: string;
  subtype?: string;
  user?: string;
  bot_id?: string;
  text?: string;
  thread_ts?: string;
  team?: string;
  user_team?: string;
  blocks?: { block_id?: string }[];
  edited?: { ts: string };
}

/** What is needed to read incoming messages. */
export interface SlackMessageReader {
  workspaces: WorkspaceResolver;
  botUserId: string;
}

/** Other subtypes are notices, such as that somebody joined the channel. */
const USER_MESSAGE_SUBTYPES = [undefined, "thread_broadcast", "file_share"];

/** Forwards mentions, direct messages, thread replies, their edits, deletions, and changes of privacy. Ignores every other message. */
export function forwardMessages(app: App, conversation: Conversation, reader: SlackMessageReader): void {
  const forwardMessage = async (
    message: SlackIncomingMessage,
    channel: string,
    body: { is_ext_shared_channel?: boolean; team_id: string },
  ): Promise<void> => {
    // The author can be from another workspace only in an externally shared channel.
    const userMessage = toUserMessage(message, channel, body.is_ext_shared_channel ? "" : body.team_id, reader);
    if (userMessage) conversation.handleMessage(await reader.workspaces.resolve(userMessage));
  };
  // The mention that invites the bot to a channel arrives only as this event. Any other arrives as both, with one `ts`.
  app.event("app_mention", ({ event, body }) => forwardMessage(event, event.channel, body));
  app.event("message", async ({ event, body }) => {
    const { channel } = event;
    if (PRIVACY_SUBTYPES.includes(event.subtype ?? "")) return conversation.handleAccessChange(channel);
    if (event.subtype === "message_deleted") return conversation.handleDeletion({ channel, message: event.deleted_ts });
    const message = (event.subtype === "message_changed" ? event.message : event) as SlackIncomingMessage;
    // A deleted message that has replies leaves a tombstone.
    if (message.subtype === "tombstone") return conversation.handleDeletion({ channel, message: message.ts });
    // A new reply or a link preview also changes a message, which may be old.
    if (event.subtype !== "message_changed" || message.edited) await forwardMessage(message, channel, body);
  });
}

/** Returns undefined unless `message` may be meant for the bot. `defaultWorkspace` applies if it has no team ID. */
export function toUserMessage(
  message: SlackIncomingMessage,
  channel: string,
  defaultWorkspace: string,
  { botUserId }: SlackMessageReader,
): UserMessage | undefined {
  if (!message.user || message.bot_id || !USER_MESSAGE_SUBTYPES.includes(message.subtype)) return undefined;
  const thread = message.thread_ts === message.ts ? undefined : message.thread_ts;
  const { text = "" } = message;
  const ownText = text.replace(new RegExp(`<@${botUserId}(?:\\|[^>]*)?>[,:]?`, "g"), "");
  const mentionsBot = ownText !== text;
  // The bot receives the messages of no direct message but its own.
  const isDirect = channel.startsWith("D");
  if (thread === undefined && !mentionsBot && !isDirect) return undefined;
  return {
    ...{ channel, thread, mentionsBot, isDirect },
    user: message.user,
    workspace: message.user_team ?? message.team ?? defaultWorkspace,
    message: message.ts,
    parentMessage: thread,
    text: decodeSlackMessageText(ownText),
    writtenAt: Math.round(Number(message.edited?.ts ?? message.ts) * 1000),
  };
}
