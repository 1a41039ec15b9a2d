import { createHash } from "node:crypto";
import { isPostDismissed, type Post, type PostKind, type PostPage } from "../../store/chat/outbox.js";
import type { ChatContext } from "../context/chat-context.js";
import { createPhraseCard, truncateText } from "../messages/card-builders.js";
import { splitCard } from "../messages/card-splitting.js";
import { formatPhrase } from "../messages/phrases.js";
import type { Card } from "../platform/card.js";
import type { PostDestination } from "../platform/port.js";
import { renderPost } from "./post-rendering.js";

/** Posts that are meaningful outside their thread. They go to the channel if the thread is deleted or locked. */
export const STANDALONE_POST_KINDS: readonly PostKind[] = ["question", "outcome", "reopened", "complaint"];
/** A post stays due while its query runs, so that a restart runs the query again. */
const QUERY_RECHECK_MS = 5_000;
const MAX_THREAD_NAME_LENGTH = 100;

export type SendOperation =
  /** Checks whether an earlier attempt succeeded. */
  | { kind: "find"; destination: PostDestination; page: PostPage }
  | {
      kind: "post";
      destination: PostDestination;
      index: number;
      card: Card;
      digest: string;
      previousAttempt?: PostPage;
    }
  | { kind: "update"; destination: PostDestination; page: PostPage; message: string; card: Card; digest: string };

/** `rest` postpones the post until the time `until`, or if that is null, until it is next marked as due. */
export type SendStep = SendOperation | { kind: "rest"; until: number | null };

const DONE: SendStep = { kind: "rest", until: null };

/**
 * Returns the next operation that brings the messages of `post` up to date. `unsentKeys` holds the keys for which
 * `findMessage` found nothing.
 */
export function planNextSendStep(chat: ChatContext, post: Post, unsentKeys: ReadonlySet<string>): SendStep {
  if (post.kind === "user-message") return DONE;
  const topic = chat.topics.get(post.topic);
  const view = chat.getScope(topic.channel).findUtterance(topic.utterance);
  const getThreadName = (): string =>
    (view ?? chat.getScope(topic.channel).findUtterance(chat.inbox.find(post.subject)?.detail ?? ""))?.text ??
    formatPhrase("message.threadName");
  const isRedacted = !view && topic.utterance !== "";
  const createDestination = (root: string | null | undefined): PostDestination => ({
    channel: post.channel,
    ...(root && { thread: { root, name: truncateText(getThreadName(), MAX_THREAD_NAME_LENGTH), isRedacted } }),
  });
  const pages = chat.outbox.listPages(post.id);
  const unconfirmedPage = pages.find((page) => page.message === null && !unsentKeys.has(page.key));
  if (unconfirmedPage)
    return { kind: "find", destination: createDestination(unconfirmedPage.thread), page: unconfirmedPage };

  const { card, obsolete } = renderPost(chat, post, topic, view);
  const query = chat.results.findRunningQuery(post.id);
  const finalStep: SendStep = query ? { kind: "rest", until: chat.now() + QUERY_RECHECK_MS } : DONE;
  // The terminal cannot update a post, so there it waits for the whole query.
  if ((query?.holdsPost || (query && chat.local)) && pages.length === 0) return finalStep;
  const cards = splitCard(card, (page) => chat.options.port.fitsInMessage(page));
  // The port cannot delete messages, so a surplus page is replaced with a placeholder.
  const getPageCard = (index: number): Card => cards[index] ?? createPhraseCard("post.spare");
  for (const page of pages) {
    const digest = computeCardDigest(getPageCard(page.page));
    if (page.message === null || page.digest === digest) continue;
    return {
      kind: "update",
      destination: createDestination(page.thread),
      page,
      message: page.message,
      card: getPageCard(page.page),
      digest,
    };
  }

  const index = cards.findIndex(
    (_, pageIndex) => !pages.some((page) => page.page === pageIndex && page.message !== null),
  );
  if (index < 0 || obsolete || isPostDismissed(post)) return finalStep;
  const root = post.root === null ? undefined : chat.outbox.get(post.root);
  const thread = root && chat.outbox.listPages(root.id)[0]?.message;
  if (root && !thread) {
    if (root.dueAt !== null) return { kind: "rest", until: Math.max(root.dueAt, chat.now() + 1) };
    if (!STANDALONE_POST_KINDS.includes(post.kind)) return DONE;
  }
  const previousAttempt = pages.find((page) => page.page === index);
  return {
    kind: "post",
    destination: createDestination(thread),
    index,
    card: getPageCard(index),
    digest: computeCardDigest(getPageCard(index)),
    previousAttempt,
  };
}

function computeCardDigest(card: Card): string {
  return createHash("sha256").update(JSON.stringify(card)).digest("base64url").slice(0, 22);
}
