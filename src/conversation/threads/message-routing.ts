import { LIMITS } from "../../limits.js";
import { recordDirectChannel } from "../../store/chat/channels.js";
import type { InboxEntry } from "../../store/chat/inbox.js";
import { DELETED_REPLY_VERSION, tryRecordReplyVersion } from "../../store/chat/replies.js";
import type { ChatContext } from "../context/chat-context.js";
import { computeExplanationId } from "../handlers/explanations.js";
import { formatPhrase } from "../messages/phrases.js";
import type { UserMessage } from "../platform/events.js";
import { findQuestionPost, storeExplanationReply } from "../replies/explanation-replies.js";
import { saveInboxOutcome } from "./inbox-processing.js";
import { classifyMessageWords } from "./message-intent.js";
import { findThreadContext, type ThreadContext } from "./thread-context.js";

const MIN_REPLY_DELAY_MS = 1_000;

/** Stores a new or edited message as an explanation or in the inbox, or ignores it. Its text is never run as a command. */
export function processMessage(chat: ChatContext, message: UserMessage): void {
  const { store, outbox, platform } = chat;
  const id = computeExplanationId(platform, message.channel, message.message);
  const context = findThreadContext(chat, message);
  const isAddressed = message.mentionsBot || message.isDirect;
  const mayHaveCard = !context.root && message.parentMessage !== undefined;
  if (mayHaveCard && outbox.hasUnconfirmedCard(message.channel, chat.now() - MIN_REPLY_DELAY_MS))
    throw new Error("A reply may belong to a card that is not confirmed yet, and is left to be delivered again.");
  if (!context.root && !isAddressed) return;
  const questionPost = findQuestionPost(chat, message, id);
  const text = message.text?.trim();
  store.transaction(() => {
    const previous = chat.inbox.find(id);
    if (previous && previous.writtenAt >= message.writtenAt) return;
    if (!tryRecordReplyVersion(store, id, message.writtenAt, chat.now())) return;
    // An edit cannot take back a request or a schedule, so it must not make a second one.
    if (previous?.state === "request" || previous?.state === "schedule") return;
    if (previous) eraseMessage(chat, id);
    if (message.isDirect) recordDirectChannel(store, { platform, channel: message.channel });
    if (questionPost && isExplanation(chat, message, context))
      return storeExplanationReply(chat, message, id, questionPost);
    if (!isAddressed && (text === "" || context.utterance === undefined)) return;
    if (questionPost) chat.application.eraseMessageEffects(id);
    const entry = createInboxEntry(chat, message, id, context, questionPost?.subject ?? null);
    if (text === undefined) {
      // The id is that of the thread, so the notice is posted there once.
      const noticeId = computeExplanationId(platform, `${entry.root}`);
      if (entry.defaultIntent !== "chatter" && !chat.inbox.find(noticeId))
        saveInboxOutcome(chat, { ...entry, id: noticeId }, "notice", formatPhrase("message.unreadable"));
    } else if (text.length > LIMITS.requestCharacters) {
      saveInboxOutcome(chat, entry, "notice", formatPhrase("post.tooLong", { most: LIMITS.requestCharacters }));
    } else {
      chat.inbox.save({ ...entry, text });
    }
  });
}

/** Until a card's thread has a verified result, a reply is an explanation unless it plainly asks for more. */
function isExplanation(chat: ChatContext, { channel, text }: UserMessage, context: ThreadContext): boolean {
  const trimmed = text?.trim();
  if (!trimmed || trimmed.length > LIMITS.explanationCharacters) return true;
  const intent = classifyMessageWords(trimmed);
  if (context.hasResult && chat.getScope(channel).findUtterance(context.utterance ?? "")?.status === "verified")
    return intent === "explanation";
  return intent !== "schedule" && !(intent === "follow-up" && trimmed.endsWith("?"));
}

function createInboxEntry(
  chat: ChatContext,
  message: UserMessage,
  id: string,
  context: ThreadContext,
  question: string | null,
): InboxEntry {
  const { channel, workspace, user, writtenAt, mentionsBot, isDirect } = message;
  const rootMessage = message.thread ?? message.message;
  const root =
    context.root ??
    chat.outbox.addUserMessage(
      chat.topics.getChannelTopic(channel),
      computeExplanationId(chat.platform, channel, rootMessage),
      rootMessage,
      chat.now(),
    );
  // The bot was called into a thread that colleagues started, and must not interrupt their talk.
  const isGuest = root.kind === "user-message" && !chat.inbox.find(root.subject) && !mentionsBot && !isDirect;
  return {
    ...{ id, channel, workspace, user, writtenAt, question },
    person: chat.toPersonId(user),
    text: "",
    utterance: context.utterance ?? null,
    root: root.id,
    intent: null,
    defaultIntent: isGuest ? "chatter" : context.root ? "unsure" : "question",
    state: "pending",
    detail: "",
  };
}

/** A request or a schedule that the message made stays, since others may rely on it. */
function eraseMessage(chat: ChatContext, id: string): void {
  chat.application.eraseMessageEffects(id);
  chat.inbox.delete(id);
  chat.outbox.markResponseDue(id, chat.now());
}

export function processMessageDeletion(chat: ChatContext, channel: string, message: string): void {
  const { store, outbox } = chat;
  const page = outbox.findPageByMessage(channel, message);
  const id = computeExplanationId(chat.platform, channel, message);
  store.transaction(() => {
    if (page) outbox.recordDeletedMessage(page, chat.now());
    if (tryRecordReplyVersion(store, id, DELETED_REPLY_VERSION, chat.now())) eraseMessage(chat, id);
  });
}
