import type { Post, PostKind } from "../../store/chat/outbox.js";
import type { ChatContext } from "../context/chat-context.js";
import type { UserMessage } from "../platform/events.js";

const RESULT_KINDS: PostKind[] = ["outcome", "scheduled"];

/** What the bot has said where a message was written. */
export interface ThreadContext {
  /** The post that starts the thread. Undefined if the bot has not posted in it. */
  root?: Post;
  /** The request that the message may be about: that of the result replied to, or else of the latest one. */
  utterance?: string;
  /** True if that request's result is in the thread. */
  hasResult: boolean;
}

export function findThreadContext(chat: ChatContext, { channel, parentMessage, isDirect }: UserMessage): ThreadContext {
  const { outbox, topics, inbox } = chat;
  const page = parentMessage === undefined ? undefined : outbox.findPageByMessage(channel, parentMessage);
  if (!page) {
    const result = isDirect ? outbox.findLatestPosted(channel, RESULT_KINDS) : undefined;
    return { utterance: result && topics.get(result.topic).utterance, hasResult: result !== undefined };
  }
  const parent = outbox.get(page.post);
  const root = parent.root === null ? parent : outbox.get(parent.root);
  const isResult = ({ id, kind }: Post): boolean => RESULT_KINDS.includes(kind) && outbox.isPosted(id);
  const posts = [root, ...outbox.listByRoot(root.id)];
  const result = parent !== root && isResult(parent) ? parent : posts.findLast(isResult);
  const pendingRequest = posts
    .flatMap(({ kind, subject }) => (kind === "response" ? (inbox.find(subject) ?? []) : []))
    .findLast(({ state }) => state === "request");
  const utterance = topics.get((result ?? root).topic).utterance || pendingRequest?.detail;
  return { root, utterance, hasResult: result !== undefined };
}
