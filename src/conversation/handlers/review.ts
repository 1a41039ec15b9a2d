import { isRealDataAllowedInChat } from "../../application/real-data.js";
import {
  addReviewerProgram,
  approveRequest,
  discardRequest,
  listReviewQueue,
  markRequestReviewed,
  reopenRequest,
  rewordRequest,
} from "../../application/review.js";
import type { UtteranceView } from "../../engine/views.js";
import { UserError } from "../../errors.js";
import { createOutcomeCard, isUtteranceSettled } from "../cards/outcome.js";
import { computeProgramHashTag, createCheckFailureParts, createReviewCard } from "../cards/review.js";
import {
  createCardResponse,
  createDeferredResponse,
  createFormResponse,
  createUserError,
  type InteractionContext,
} from "../context/interaction-context.js";
import {
  createButtonRows,
  createCard,
  createCodeBlock,
  createPhraseCard,
  createPhraseText,
  createTextPart,
} from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import { formatUserError } from "../messages/refusals.js";
import type { Card, CardButton, FormField } from "../platform/card.js";
import type { FormSubmission, PrivateResponse } from "../platform/events.js";
import { buildActionId, createButton } from "../routing/action-ids.js";
import { createUtteranceList } from "./info.js";

/** A queue of at most this many items is shown as full review cards; a longer one as a list. */
const MAX_EXPANDED_ITEMS = 3;
const PAGE_SIZE = 10;
const MAX_PREFILL_LENGTH = 3_000;

export function showReviewQueue(interaction: InteractionContext, offset = "0"): PrivateResponse {
  const queue = listReviewQueue(interaction.session);
  const count = queue.length;
  if (count === 0) return createCardResponse(createPhraseCard("review.empty"));
  if (count <= MAX_EXPANDED_ITEMS)
    return createReviewResponse(
      interaction,
      queue.map(({ id }) => interaction.scope.getUtterance(id)),
    );
  const start = Number(offset) < count ? Number(offset) : 0;
  const page = createUtteranceList(interaction, queue.slice(start, start + PAGE_SIZE), "review");
  const moreButtonRows = createButtonRows([
    start + PAGE_SIZE < count && createButton("more", "queue", start + PAGE_SIZE),
  ]);
  return createCardResponse(createPhraseCard("review.queue", { count }, ...page, ...moreButtonRows));
}

export function showReview(interaction: InteractionContext, id: string): PrivateResponse {
  if (id === "") return showReviewQueue(interaction);
  const view = interaction.scope.getUtterance(id);
  return view.discarded
    ? createCardResponse(createReviewOutcomeCard(interaction, id))
    : createReviewResponse(interaction, [view]);
}

function createReviewResponse(interaction: InteractionContext, views: UtteranceView[]): PrivateResponse {
  // The readings' real results can take many seconds.
  const runsQueries = views.some(({ source }) => isRealDataAllowedInChat(interaction.scope, source));
  const cards = Promise.all(views.map((view) => createReviewCard(interaction, view)));
  return createDeferredResponse(cards, runsQueries ? [createPhraseCard("ask.working")] : []);
}

function createReviewOutcomeCard(interaction: InteractionContext, id: string): Card {
  return createOutcomeCard(interaction.chat, interaction.scope.getUtterance(id), {
    channel: interaction.channel,
    buttons: [createButton("queue", "queue")],
  });
}

function createConfirmationCard(key: string, values = {}): Card {
  return createPhraseCard(key, values, ...createButtonRows([createButton("queue", "queue")]));
}

export function approveProgram(interaction: InteractionContext, handle: string, tag: string): PrivateResponse {
  const { id, posterior } = interaction.getUtteranceByHandle(handle);
  const rival = posterior.find(({ program }) => computeProgramHashTag(program) === tag);
  if (!rival) throw createUserError("review.moved");
  const approved = approveRequest(interaction.session, id, rival.program);
  return createDeferredResponse(approved.then(() => [createReviewOutcomeCard(interaction, id)]));
}

function createTextField(name: string, labelKey: string, initialText: string | null): FormField {
  return {
    kind: "text",
    name,
    label: formatPhrase(labelKey),
    initial: initialText && initialText.length <= MAX_PREFILL_LENGTH ? initialText : undefined,
  };
}

export function openProgramEntryForm(interaction: InteractionContext, handle: string): PrivateResponse {
  const field = {
    ...createTextField("program", "form.program", interaction.getUtteranceByHandle(handle).program),
    hint: formatPhrase("form.programHint"),
  };
  return createFormResponse({
    id: buildActionId("supply", handle),
    title: formatPhrase("form.supplyTitle"),
    fields: [field],
  });
}

export function submitProgram(interaction: InteractionContext, form: FormSubmission, handle: string): PrivateResponse {
  const { id } = interaction.getUtteranceByHandle(handle);
  return createDeferredResponse(checkSuppliedProgram(interaction, id, handle, readProgramField(form)));
}

function readProgramField(form: FormSubmission): string {
  const program = form.texts.program?.trim();
  if (!program) throw createUserError("explain.empty");
  return program;
}

async function checkSuppliedProgram(
  interaction: InteractionContext,
  id: string,
  handle: string,
  program: string,
): Promise<Card[]> {
  const { chat } = interaction;
  const retryButton = createButton("supply", "supply", handle);
  try {
    const result = await addReviewerProgram(interaction.session, id, program);
    if (result.failed.length > 0) {
      const tag = computeProgramHashTag(result.program);
      chat.refusedPrograms.set(tag, result.program);
      const buttonRows = createButtonRows([retryButton, createButton("override", "override", handle, tag)]);
      return [createCard(formatPhrase("form.supplyTitle"), [...createCheckFailureParts(chat, result), ...buttonRows])];
    }
    const count = result.passed.length;
    const { summary, parts } = await createReviewCard(interaction, interaction.scope.getUtterance(id));
    return [
      createCard(summary, [createPhraseText(count > 0 ? "review.passed" : "review.unchecked", { count }), ...parts]),
    ];
  } catch (error) {
    return [createProgramErrorCard(error, program, retryButton)];
  }
}

/** The form has closed, so the card echoes the submitted program to avoid losing it. Rethrows an unexpected `error`. */
function createProgramErrorCard(error: unknown, program: string, retryButton: CardButton): Card {
  if (!(error instanceof UserError)) throw error;
  const message = formatUserError(error);
  return createCard(message, [createTextPart(message), createCodeBlock(program), ...createButtonRows([retryButton])]);
}

export function openOverrideForm(interaction: InteractionContext, handle: string, tag: string): PrivateResponse {
  interaction.getUtteranceByHandle(handle);
  const field = {
    ...createTextField("program", "form.program", interaction.chat.refusedPrograms.get(tag) ?? null),
    hint: formatPhrase("form.overrideHint"),
  };
  return createFormResponse({
    id: buildActionId("override", handle, tag),
    title: formatPhrase("button.override"),
    fields: [field],
  });
}

/** Approves a program whatever the answers say. */
export function submitApprovalOverride(
  interaction: InteractionContext,
  form: FormSubmission,
  handle: string,
  tag: string,
): PrivateResponse {
  const { id } = interaction.getUtteranceByHandle(handle);
  const program = readProgramField(form);
  return createDeferredResponse(
    approveRequest(interaction.session, id, program).then(
      () => [createReviewOutcomeCard(interaction, id)],
      (error) => [createProgramErrorCard(error, program, createButton("override", "override", handle, tag))],
    ),
  );
}

export function openRewordForm(interaction: InteractionContext, handle: string): PrivateResponse {
  const fields = [createTextField("first", "form.wording", interaction.getUtteranceByHandle(handle).text)];
  return createFormResponse({ id: buildActionId("reword", handle), title: formatPhrase("form.rewordTitle"), fields });
}

export function openRequestSplitForm(interaction: InteractionContext, handle: string): PrivateResponse {
  const text = interaction.getUtteranceByHandle(handle).text;
  const fields = [
    createTextField("first", "form.firstWording", text),
    createTextField("second", "form.secondWording", text),
  ];
  return createFormResponse({ id: buildActionId("reword", handle), title: formatPhrase("form.splitTitle"), fields });
}

export function submitRewording(
  interaction: InteractionContext,
  form: FormSubmission,
  handle: string,
): PrivateResponse {
  const view = interaction.getUtteranceByHandle(handle);
  const texts = [form.texts.first, form.texts.second].flatMap((text) => text?.trim() || []);
  if (texts.length === 0) throw createUserError("explain.empty");
  if (new Set([view.text, ...texts]).size <= texts.length) throw createUserError("review.sameWords");
  const { store, topics, now } = interaction.chat;
  const ids = store.transaction(() => {
    const newIds = rewordRequest(interaction.session, view.id, texts);
    // The utterance may originate elsewhere but have been requested in chat too; carry those topics over.
    for (const { channel, asker } of topics.listByUtterance(view.id).filter(({ bulk }) => !bulk))
      for (const utterance of newIds) topics.getOrCreate({ utterance, channel, asker, bulk: 0, activeAt: now() });
    return newIds;
  });
  return createCardResponse(createConfirmationCard("review.reworded", { count: ids.length }));
}

export function reopenUtterance(interaction: InteractionContext, handle: string): PrivateResponse {
  const view = interaction.getUtteranceByHandle(handle);
  // A repeated click must not set aside the answers received since the first click.
  if (isUtteranceSettled(view)) reopenRequest(interaction.session, view.id);
  return interaction.createReplacingResponse([createConfirmationCard("review.reopened")]);
}

export function discardUtterance(interaction: InteractionContext, handle: string, confirmed = ""): PrivateResponse {
  const { id, text: request } = interaction.getUtteranceByHandle(handle);
  if (confirmed === "") {
    const confirmButtonRows = createButtonRows([
      { ...createButton("confirmDiscard", "discard", handle, "yes"), style: "danger" },
    ]);
    return createCardResponse(createPhraseCard("review.confirmDiscard", { request }, ...confirmButtonRows));
  }
  discardRequest(interaction.session, id);
  return interaction.createReplacingResponse([createConfirmationCard("review.discarded")]);
}

export function markExplanationsRead(interaction: InteractionContext, handle: string): PrivateResponse {
  markRequestReviewed(interaction.session, interaction.getUtteranceByHandle(handle).id);
  return interaction.createReplacingResponse([createConfirmationCard("review.read")]);
}
