import { isRealDataAllowedInChat, isVerified } from "../../application/real-data.js";
import type { UtteranceView } from "../../engine/views.js";
import type { Post } from "../../store/chat/outbox.js";
import type { Topic } from "../../store/chat/topics.js";
import { createProvisionalCard } from "../cards/outcome.js";
import type { ChatContext } from "../context/chat-context.js";
import { createPhraseCard } from "../messages/card-builders.js";
import type { Card } from "../platform/card.js";

/** Adds a provisional answer to the thread of post `root`, once a round, if somebody is waiting for the result. */
export function enqueueProvisionalPost(
  chat: ChatContext,
  topic: Topic,
  source: string,
  root: number | undefined,
): void {
  if (root !== undefined && !topic.bulk && isRealDataAllowedInChat(chat.getScope(topic.channel), source))
    chat.outbox.add(topic, { kind: "provisional", root }, chat.now());
}

/** The post follows the leading readings until the request is verified, and while it waits for an owner. */
export function renderProvisionalPost({
  chat,
  post,
  topic,
  view,
}: {
  chat: ChatContext;
  post: Post;
  topic: Topic;
  view: UtteranceView;
}): { card: Card; obsolete?: boolean } {
  const awaitsOwner = !view.discarded && (view.status === "disputed" || view.status === "stuck");
  const isCurrent = post.round === (awaitsOwner ? topic.round - 1 : topic.round) && !isVerified(view);
  const result = isCurrent ? chat.results.getProvisional(post, view) : undefined;
  if (result?.summary) return { card: createProvisionalCard(result) };
  return { card: createPhraseCard("result.provisionalGone"), obsolete: true };
}
