import type { UtteranceSummary } from "../../engine/views.js";
import { parseChatOrigin } from "../../store/chat/channels.js";
import { isUtteranceSettled } from "../cards/outcome.js";
import type { ChatContext } from "../context/chat-context.js";
import { activateTopic, remindOrParkTopic, resyncTopic, syncTopic } from "./topic-lifecycle.js";

const BATCH_SIZE = 200;
/** Time budget of one transaction, so that click handling is not blocked. */
const TIME_SLICE_MS = 4;

/**
 * Converts one batch of engine changes into posts and advances the cursor in the same transaction. Returns true if more
 * changes remain.
 */
export function processEngineChanges(chat: ChatContext): boolean {
  const { application, store, topics } = chat;
  const audience = JSON.stringify([chat.options.channel, application.getVisibilityKey()]);
  const cursor = topics.getCursor();
  // A change in visibility does not increment any utterance's `change`, so it resets the cursor.
  const since = cursor?.audience === audience ? cursor.change : 0;
  if (application.listChanges(since, 1).length === 0) return false;
  return store.derivedTransaction(() => {
    if (cursor?.audience !== audience) chat.outbox.markQuotingResponsesDue(chat.now());
    const deadline = performance.now() + TIME_SLICE_MS;
    const changed = application.listChanges(since, BATCH_SIZE);
    let change = since;
    for (const summary of changed) {
      openTopicIfNeeded(chat, summary);
      for (const topic of topics.listByUtterance(summary.id)) syncTopic(chat, topic, summary);
      change = summary.change;
      if (performance.now() > deadline) break;
    }
    topics.setCursor({ change, audience });
    return changed.length === BATCH_SIZE || change !== changed.at(-1)?.change;
  });
}

/** Call after a restart. Follow-up sessions are not persisted, so cards deferred for them are enqueued here. */
export function resyncActiveTopics(chat: ChatContext): void {
  for (const topic of chat.topics.listIdleSince(Number.MAX_SAFE_INTEGER)) resyncTopic(chat, topic);
}

/**
 * Enqueues cards deferred for a follow-up session that has ended, reminds or parks idle topics, and activates queued
 * imports.
 */
export function runScheduledTasks(chat: ChatContext): void {
  const { topics, store } = chat;
  if (chat.local) return;
  for (const topic of chat.followUpSessions.takeEndedUtterances(chat.now()).flatMap((id) => topics.listByUtterance(id)))
    resyncTopic(chat, topic);
  for (const topic of topics.listIdleSince(chat.now() - chat.remindAfterMs)) {
    store.transaction(() => remindOrParkTopic(chat, topic));
  }
  for (const topic of topics.listReadyToActivate(chat.maxOpenCards)) activateTopic(chat, topic);
}

function openTopicIfNeeded(chat: ChatContext, summary: UtteranceSummary): void {
  const origin = parseChatOrigin(summary.origin);
  if (origin && origin.platform !== chat.platform) return;
  const channel = origin?.channel ?? chat.options.channel;
  const bulk = !origin || origin.bulk === true;
  if (channel === undefined || (bulk && (summary.status !== "open" || isUtteranceSettled(summary)))) return;
  if (!chat.getScope(channel).includes(summary)) return;
  const asker = (origin && summary.asker) ?? null;
  chat.topics.getOrCreate({ utterance: summary.id, channel, asker, bulk: bulk ? 1 : 0, activeAt: chat.now() });
}
