import type { Session } from "../../application/access/session.js";
import { reportWrongResult, withdrawOwnComplaint } from "../../application/threads/complaints.js";
import type { UtteranceView } from "../../engine/views.js";
import { isDirectChannel } from "../../store/chat/channels.js";
import { getOrCreateUtteranceHandle } from "../../store/chat/handles.js";
import type { ChatContext } from "../context/chat-context.js";
import {
  createCardResponse,
  createFormResponse,
  createUserError,
  type InteractionContext,
} from "../context/interaction-context.js";
import { computeExplanationId } from "../handlers/explanations.js";
import { createButtonRows, createPhraseCard } from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { Card } from "../platform/card.js";
import type { FormSubmission, PrivateResponse } from "../platform/events.js";
import { getOrOpenSilentTopic } from "../posting/topic-lifecycle.js";
import { buildActionId, createButton } from "../routing/action-ids.js";
import { createSharingParts } from "./response-cards.js";

interface ComplaintLocation {
  view: UtteranceView;
  channel: string;
  /** The thread for the notice. By default, that of the latest result. */
  root?: number | null;
}

/** Stores a complaint, and notifies the owners where it was made. From a direct message, it also does so in the team's channel. */
export function fileComplaint(
  chat: ChatContext,
  session: Session,
  location: ComplaintLocation,
  complaint: { id: string; text: string },
): void {
  chat.store.transaction(() => {
    reportWrongResult(session, location.view.id, complaint);
    enqueueComplaintNotice(chat, location, complaint.id);
    const { channel } = chat.options;
    if (channel !== undefined && isDirectChannel(chat.store, { platform: chat.platform, channel: location.channel }))
      enqueueComplaintNotice(chat, { view: location.view, channel }, complaint.id);
  });
}

export function enqueueComplaintNotice(
  chat: ChatContext,
  { view, channel, root }: ComplaintLocation,
  complaintId: string,
): void {
  if (chat.local || !chat.getScope(channel).includes(view)) return;
  const topic = getOrOpenSilentTopic(chat, view.id, channel);
  const result = chat.outbox.listByTopic(topic.id).findLast(({ kind }) => kind === "outcome" || kind === "scheduled");
  const notice = { kind: "complaint", subject: complaintId, root: root ?? result?.root ?? result?.id } as const;
  chat.outbox.add(topic, notice, chat.now());
}

/** The public notice of a complaint. It omits the text, which may have been typed into a private form. */
export function createComplaintNotice(
  chat: ChatContext,
  view: UtteranceView,
  channel: string,
  complaintId: string,
): { card: Card; obsolete?: boolean } {
  const complaint = view.complaints.find(({ id }) => id === complaintId);
  if (!complaint) return { card: createPhraseCard("complaint.withdrawn"), obsolete: true };
  const values = { person: [chat.formatPerson(complaint.person)], request: view.text };
  if (complaint.isResolved) return { card: createPhraseCard("complaint.resolved", values), obsolete: true };
  if (isDirectChannel(chat.store, { platform: chat.platform, channel }))
    return { card: createPhraseCard("complaint.saved", {}, ...createSharingParts(chat, view, channel)) };
  const isFirst = view.complaints.find(({ isResolved }) => !isResolved) === complaint;
  const owners = chat.formatPeople(
    chat.options.owners.map((user) => chat.toPersonId(user)),
    isFirst,
  );
  const reviewButton = createButton("review", "review", getOrCreateUtteranceHandle(chat.store, view.id));
  const key = owners.length > 0 ? "complaint.noticeFor" : "complaint.notice";
  return { card: createPhraseCard(key, { ...values, owners }, ...createButtonRows([reviewButton])) };
}

/** One person's clicks and forms on a result make one complaint, until an owner resolves it. */
function getClickedComplaintId({ person }: InteractionContext, { id, complaints }: UtteranceView): string {
  const open = complaints.find((complaint) => complaint.person === person && !complaint.isResolved);
  return open?.id ?? computeExplanationId(id, person, `${complaints.filter(({ isResolved }) => isResolved).length}`);
}

/** Handles the button, which needs no words, and the form that adds them. */
export function submitComplaint(interaction: InteractionContext, handle: string, newText?: string): PrivateResponse {
  const { chat, session, channel } = interaction;
  const view = interaction.getUtteranceByHandle(handle);
  const id = getClickedComplaintId(interaction, view);
  const earlier = view.complaints.find((complaint) => complaint.id === id);
  const text = newText ?? earlier?.text ?? "";
  if (earlier) reportWrongResult(session, view.id, { id, text });
  else fileComplaint(chat, session, { view, channel }, { id, text });
  return createCardResponse(createComplaintReceipt(interaction, handle, id, text !== ""));
}

export function createComplaintReceipt(
  { session }: InteractionContext,
  handle: string,
  id: string,
  hasText: boolean,
): Card {
  const buttons = createButtonRows([
    !hasText && createButton("sayWhatIsWrong", "complaint", handle),
    session.hasPermission("review") && createButton("review", "review", handle),
    createButton("undo", "withdraw", handle, id),
  ]);
  return createPhraseCard("complaint.saved", {}, ...buttons);
}

export function openComplaintForm(interaction: InteractionContext, handle: string): PrivateResponse {
  interaction.getUtteranceByHandle(handle);
  return createFormResponse({
    id: buildActionId("complaint", handle),
    title: formatPhrase("button.wrong"),
    fields: [
      { kind: "text", name: "text", label: formatPhrase("complaint.label"), hint: formatPhrase("complaint.hint") },
    ],
  });
}

export function submitComplaintForm(
  interaction: InteractionContext,
  form: FormSubmission,
  handle: string,
): PrivateResponse {
  const text = form.texts.text?.trim();
  if (!text) throw createUserError("explain.empty");
  return submitComplaint(interaction, handle, text);
}

export function withdrawComplaint(
  interaction: InteractionContext,
  handle: string,
  complaintId: string,
): PrivateResponse {
  withdrawOwnComplaint(interaction.session, interaction.getUtteranceByHandle(handle).id, complaintId);
  return interaction.createReplacingResponse([createPhraseCard("complaint.withdrawn")]);
}
