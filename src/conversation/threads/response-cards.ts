import { findExpiredVerificationDay } from "../../application/requests.js";
import type { UtteranceView } from "../../engine/views.js";
import { isDirectChannel, parseChatOrigin } from "../../store/chat/channels.js";
import { getOrCreateUtteranceHandle } from "../../store/chat/handles.js";
import type { InboxEntry } from "../../store/chat/inbox.js";
import { findSchedule } from "../../store/chat/schedules.js";
import { createUtteranceIdNote, isUtteranceSettled } from "../cards/outcome.js";
import type { ChatContext } from "../context/chat-context.js";
import {
  createButtonRows,
  createCard,
  createOptionalNote,
  createPhraseCard,
  createPhraseText,
  createTextPart,
} from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { Card, CardPart } from "../platform/card.js";
import { createButton, toPrimaryButton } from "../routing/action-ids.js";
import { createScheduleConfirmationCard } from "../schedules/schedule-cards.js";

/** Says why words that were verified before are being worked on again. */
export function createRenewalNote(chat: ChatContext, view: UtteranceView, channel: string): CardPart[] {
  const date = view.status === "verified" ? undefined : findExpiredVerificationDay(chat.getScope(channel), view);
  return createOptionalNote([date && formatPhrase("ask.expired", { date })]);
}

/** Offers to share `view` if it was asked in the direct message `channel`, where no colleague or owner can see it. */
export function createSharingParts(chat: ChatContext, view: UtteranceView, channel: string): CardPart[] {
  const isUnshared = parseChatOrigin(view.origin)?.channel === channel;
  if (!isUnshared || !isDirectChannel(chat.store, { platform: chat.platform, channel })) return [];
  const button = createButton("share", "share", getOrCreateUtteranceHandle(chat.store, view.id));
  return [createPhraseText("message.unshared"), ...createButtonRows([toPrimaryButton(button)])];
}

/** Says what became of a message. If `obsolete`, the card only replaces an earlier response, since another post says it. */
export function createResponseCard(
  chat: ChatContext,
  entry: InboxEntry | undefined,
): { card: Card; obsolete?: boolean } {
  switch (entry?.state) {
    case "notice":
      return { card: createCard(entry.detail, [createTextPart(entry.detail)]) };
    case "unsure":
      return { card: createIntentQuestionCard(chat, entry) };
    case "request": {
      const view = chat.getScope(entry.channel).findUtterance(entry.detail);
      if (!view) return { card: createPhraseCard("post.hidden"), obsolete: true };
      const parts = [
        ...createRenewalNote(chat, view, entry.channel),
        ...createSharingParts(chat, view, entry.channel),
        createUtteranceIdNote(view),
      ];
      const card = createPhraseCard(
        entry.root === null ? "message.acceptedHere" : "message.accepted",
        { request: view.text },
        ...parts,
      );
      return { card, obsolete: isUtteranceSettled(view) };
    }
    case "schedule": {
      const schedule = findSchedule(chat.store, Number(entry.detail));
      return {
        card: schedule ? createScheduleConfirmationCard(chat, schedule) : createPhraseCard("schedule.canceled"),
      };
    }
    case "complaint":
      return { card: createPhraseCard("complaint.saved"), obsolete: true };
    case "explanation":
      return { card: createPhraseCard("explain.kept"), obsolete: true };
    default:
      return { card: createPhraseCard("message.ignored"), obsolete: true };
  }
}

function createIntentQuestionCard(chat: ChatContext, { id, person, question }: InboxEntry): Card {
  const buttons = createButtonRows([
    chat.application.hasModel && createButton("isFollowUp", "intent", id, "follow-up"),
    createButton("isComplaint", "intent", id, "complaint"),
    question !== null && createButton("isExplanation", "intent", id, "explanation"),
    createButton("isChatter", "intent", id, "chatter"),
  ]);
  return createPhraseCard("message.unsure", { person: [chat.formatPerson(person)] }, ...buttons);
}
