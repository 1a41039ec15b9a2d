import type { UtteranceView } from "../../engine/views.js";
import { createDeferredResponse, type InteractionContext } from "../context/interaction-context.js";
import { createPhraseCard } from "../messages/card-builders.js";
import type { Card } from "../platform/card.js";
import type { PrivateResponse } from "../platform/events.js";
import { resyncTopic } from "../posting/topic-lifecycle.js";
import { createPrivateOutcomeCard, hasRealResult, showPrivateOutcome } from "./private-results.js";

const POST_TIMEOUT_MS = 60_000;

/** Answers a command that repeats a settled request. A result is posted in the channel, so that it survives a reload. */
export function answerSettledRequest(interaction: InteractionContext, view: UtteranceView): PrivateResponse {
  const { chat, channel, person, event } = interaction;
  if (chat.local || !interaction.canPostCards || !hasRealResult(interaction, view))
    return showPrivateOutcome(interaction, view);
  const postId = chat.store.transaction(() => {
    const opened = chat.topics.getOrCreate({
      utterance: view.id,
      channel,
      asker: person,
      bulk: 0,
      activeAt: chat.now(),
    });
    resyncTopic(chat, opened);
    const topic = chat.topics.get(opened.id);
    // A topic that has only now become settled has announced the result itself.
    const subject = opened.state === "settled" || opened.bulk ? event : "";
    chat.outbox.add(topic, { kind: "outcome", subject, round: topic.round - 1 }, chat.now());
    return chat.outbox.listByTopic(topic.id).findLast((post) => post.kind === "outcome" && post.subject === subject)
      ?.id;
  });
  return createDeferredResponse(createFallbackCards(interaction, view, postId ?? 0), [
    createPhraseCard("ask.verified"),
  ]);
}

/** Returns the result as a private card if the platform refuses post `postId`, and otherwise no card. */
async function createFallbackCards(
  interaction: InteractionContext,
  view: UtteranceView,
  postId: number,
): Promise<Card[]> {
  const { outbox, waiter } = interaction.chat;
  const isRefused = await waiter.waitUntil(
    () => (outbox.isPosted(postId) ? false : outbox.get(postId).refusal !== null || undefined),
    POST_TIMEOUT_MS,
  );
  return isRefused ? [await createPrivateOutcomeCard(interaction, view)] : [];
}
