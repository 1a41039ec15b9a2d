import { isVerified } from "../../application/real-data.js";
import type { UtteranceView } from "../../engine/views.js";
import type { Post } from "../../store/chat/outbox.js";
import { describeUtteranceStatus } from "../cards/outcome.js";
import type { ChatContext } from "../context/chat-context.js";
import {
  createButtonRows,
  createCard,
  createHeading,
  createOptionalNote,
  createPhraseText,
  createTextPart,
} from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { Card, CardPart } from "../platform/card.js";
import { createButton } from "../routing/action-ids.js";
import { createRenewalNote } from "../threads/response-cards.js";
import { formatRunDate } from "./recurrence-words.js";
import { SCHEDULED_RUN_JSON } from "./schedule-runs.js";

/** Says which run `post` is, and offers to cancel its schedule. */
export function createRunParts(post: Post): CardPart[] {
  const { schedule, dueAt, timeZone, missedCount: count } = SCHEDULED_RUN_JSON.parse(post.subject);
  return [
    ...createOptionalNote([
      formatPhrase("schedule.run", { date: formatRunDate(dueAt, timeZone) }),
      count > 0 && formatPhrase("schedule.missed", { count }),
    ]),
    ...createButtonRows([createButton("cancelSchedule", "unschedule", schedule)]),
  ];
}

/** Says why a run has no result. `view` is undefined if the channel may no longer see the request. */
export function createSkippedRunCard(chat: ChatContext, post: Post, view: UtteranceView | undefined): Card {
  const summary = formatPhrase("schedule.skipped");
  if (!view)
    return createCard(summary, [createTextPart(summary), createPhraseText("post.hidden"), ...createRunParts(post)]);
  const reason = isVerified(view)
    ? formatPhrase("answer.closed", { source: view.source })
    : describeUtteranceStatus(view);
  return createCard(summary, [
    createHeading(view.text),
    createTextPart(`${summary} ${reason}`),
    ...createRenewalNote(chat, view, post.channel),
    ...(view.discarded ? [createPhraseText("schedule.canceled")] : createRunParts(post)),
  ]);
}
