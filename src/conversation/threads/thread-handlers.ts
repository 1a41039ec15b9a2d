import { shareRequest } from "../../application/threads/follow-ups.js";
import { getOrCreateUtteranceHandle } from "../../store/chat/handles.js";
import type { InboxEntry, MessageIntent } from "../../store/chat/inbox.js";
import { isUtteranceSettled } from "../cards/outcome.js";
import {
  createCardResponse,
  createDeferredResponse,
  createFormResponse,
  createUserError,
  type InteractionContext,
} from "../context/interaction-context.js";
import { computeExplanationId } from "../handlers/explanations.js";
import { createFirstQuestionCards } from "../handlers/requests.js";
import { createPhraseCard } from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { Card } from "../platform/card.js";
import type { FormSubmission, PrivateResponse } from "../platform/events.js";
import { startRequestTopic } from "../posting/topic-lifecycle.js";
import { buildActionId } from "../routing/action-ids.js";
import { createComplaintReceipt, enqueueComplaintNotice } from "./complaints.js";
import { processInboxEntry } from "./inbox-processing.js";
import { createResponseCard } from "./response-cards.js";

const SELECTABLE_INTENTS: MessageIntent[] = ["follow-up", "complaint", "explanation", "chatter"];

export function openFollowUpForm(interaction: InteractionContext, handle: string): PrivateResponse {
  interaction.getUtteranceByHandle(handle);
  interaction.assertCanPostCards();
  return createFormResponse({
    id: buildActionId("follow-up", handle),
    title: formatPhrase("button.followUp"),
    fields: [{ kind: "text", name: "text", label: formatPhrase("message.label"), hint: formatPhrase("message.hint") }],
  });
}

/** Handles a message whose response is private. `handle` is that of the result that it may be about. */
export function submitPrivateMessage(
  interaction: InteractionContext,
  { texts, user, workspace }: FormSubmission,
  intent: MessageIntent | null,
  handle?: string,
): PrivateResponse {
  const { chat, channel, person } = interaction;
  const text = texts.text?.trim();
  if (!text) throw createUserError("explain.empty");
  const id = computeExplanationId(interaction.event);
  const entry: InboxEntry = chat.inbox.find(id) ?? {
    ...{ id, channel, workspace, user, person, text, intent },
    writtenAt: Math.round(chat.now()),
    utterance: handle === undefined ? null : interaction.getUtteranceByHandle(handle).id,
    question: null,
    root: null,
    defaultIntent: "question",
    state: "pending",
    detail: "",
  };
  return processAndRespond(interaction, entry);
}

/** Handles the author's answer to "what did you mean?". */
export function selectMessageIntent(interaction: InteractionContext, id: string, name: string): PrivateResponse {
  const { chat } = interaction;
  const entry = chat.inbox.find(id);
  const intent = SELECTABLE_INTENTS.find((selectable) => selectable === name);
  if (!intent || entry?.state !== "unsure") throw createUserError("message.settled");
  if (entry.person !== interaction.person) throw createUserError("explain.notYours");
  return chat.store.transaction(() => {
    if (intent !== "explanation") chat.application.eraseMessageEffects(id);
    return processAndRespond(interaction, { ...entry, intent, state: "pending" });
  });
}

function processAndRespond(interaction: InteractionContext, entry: InboxEntry): PrivateResponse {
  const { chat } = interaction;
  chat.inbox.save(entry);
  const createCards = async (): Promise<Card[]> => {
    await processInboxEntry(chat, entry);
    const processed = chat.inbox.find(entry.id);
    if (processed?.state === "complaint") {
      const handle = getOrCreateUtteranceHandle(chat.store, processed.utterance ?? "");
      return [createComplaintReceipt(interaction, `${handle}`, entry.id, true)];
    }
    const view = processed?.state === "request" ? interaction.scope.getUtterance(processed.detail) : undefined;
    if (view && (chat.local || (isUtteranceSettled(view) && entry.root === null)))
      return createFirstQuestionCards(interaction, view.id);
    return [createResponseCard(chat, processed).card];
  };
  return createDeferredResponse(createCards(), chat.local ? [createPhraseCard("ask.working")] : []);
}

/** Lets colleagues and owners see a request that was asked in a direct message. */
export function submitRequestSharing(interaction: InteractionContext, handle: string): PrivateResponse {
  const { chat, session, person } = interaction;
  const view = interaction.getUtteranceByHandle(handle);
  const { channel } = chat.options;
  const isPosted = chat.store.transaction(() => {
    shareRequest(session, view.id);
    if (channel === undefined || !chat.getScope(channel).includes(view)) return false;
    if (!isUtteranceSettled(view)) startRequestTopic(chat, view.id, channel, person);
    for (const { id, isResolved } of view.complaints)
      if (!isResolved) enqueueComplaintNotice(chat, { view, channel }, id);
    return true;
  });
  return createCardResponse(createPhraseCard(isPosted ? "message.shared" : "message.sharedWithoutChannel"));
}
