import type { Session } from "../../application/access/session.js";
import {
  askRequest,
  findEarlierRequest,
  listDefaultSources,
  retryFailedRequest,
  runPendingRequestSteps,
} from "../../application/requests.js";
import type { UtteranceView } from "../../engine/views.js";
import { createUtteranceIdNote, isUtteranceSettled } from "../cards/outcome.js";
import {
  createCardResponse,
  createDeferredResponse,
  createUserError,
  type InteractionContext,
} from "../context/interaction-context.js";
import { createButtonRows, createPhraseCard } from "../messages/card-builders.js";
import { formatList } from "../messages/phrases.js";
import type { Card } from "../platform/card.js";
import type { PrivateResponse } from "../platform/events.js";
import { startRequestTopic } from "../posting/topic-lifecycle.js";
import { createPrivateOutcomeCard, createProvisionalCards } from "../results/private-results.js";
import { answerSettledRequest } from "../results/repeated-requests.js";
import { createButton, toPrimaryButton } from "../routing/action-ids.js";
import { createRenewalNote, createSharingParts } from "../threads/response-cards.js";
import { createOfferCard, requestQuestionOffer } from "./answers.js";

const FIRST_POST_TIMEOUT_MS = 120_000;

/** Whether one insertion, deletion, substitution or transposition at most turns `typed` into `name`. */
function isTypoOf(typed: string, name: string): boolean {
  let index = 0;
  while (index < name.length && typed[index] === name[index]) index++;
  const [a, b] = [typed.slice(index), name.slice(index)];
  return [a.slice(1), a].includes(b.slice(1)) || a.slice(1) === b || `${a[1]}${a[0]}${a.slice(2)}` === b;
}

/**
 * Parses "source: text". The source may be omitted if there is one default source. A first word such as "Note:" is part
 * of the text, unless it is a source's name, or a typo of one with the same first letter.
 */
export function parseRequestLine(
  session: Session,
  line: string,
  defaultSource?: string,
): { source: string; text: string } {
  const { scope } = session;
  const [, prefix, rest = ""] = /^(?!\d+:\d)([\p{L}\p{N}_.-]+):\s*(.*)$/su.exec(line) ?? [];
  const names = scope.listSourceNames();
  const [firstSource, ...otherSources] = defaultSource === undefined ? listDefaultSources(session) : [defaultSource];
  const namesSource =
    prefix !== undefined &&
    (firstSource === undefined ||
      scope.findSourceName(prefix) !== undefined ||
      names.some((name) => name[0] === prefix[0] && isTypoOf(prefix, name)));
  if (line === "" || (namesSource && rest === "")) throw createUserError("ask.empty");
  if (namesSource) return { source: scope.getSourceName(prefix), text: rest };
  if (firstSource === undefined) throw createUserError("ask.noSource");
  if (otherSources.length > 0)
    throw createUserError("ask.whichSource", { first: firstSource, sources: formatList(names) });
  return { source: firstSource, text: line };
}

export function submitRequest(interaction: InteractionContext, line: string): PrivateResponse {
  const { source, text } = parseRequestLine(interaction.session, line);
  const earlier = findEarlierRequest(interaction.session, source, text);
  if (!earlier) interaction.assertCanPostCards();
  return showOutcomeOrStartTopic(interaction, earlier ?? askRequest(interaction.session, source, text));
}

export function retryRequest(interaction: InteractionContext, handle: string): PrivateResponse {
  const { id, status } = interaction.getUtteranceByHandle(handle);
  if (status === "failed") interaction.assertCanPostCards();
  return showOutcomeOrStartTopic(interaction, retryFailedRequest(interaction.session, id));
}

/** Returns the outcome if the utterance is settled. Otherwise activates its topic in the current channel. */
function showOutcomeOrStartTopic(interaction: InteractionContext, view: UtteranceView): PrivateResponse {
  const { chat, channel, person } = interaction;
  if (isUtteranceSettled(view)) return answerSettledRequest(interaction, view);
  interaction.assertCanPostCards();
  const topicId = startRequestTopic(chat, view.id, channel, person);
  if (chat.local)
    return createDeferredResponse(createFirstQuestionCards(interaction, view.id), [
      createPhraseCard("ask.working", {}, ...createRenewalNote(chat, view, channel)),
    ]);
  if (view.status === "open" && chat.outbox.listByTopic(topicId).some(({ id }) => chat.outbox.isPosted(id))) {
    return createCardResponse(
      createPhraseCard(
        "ask.already",
        {},
        createUtteranceIdNote(view),
        ...createButtonRows([createButton("next", "next")]),
      ),
    );
  }
  return createDeferredResponse(reportRefusedPost(interaction, topicId), [
    createPhraseCard(
      "ask.accepted",
      {},
      ...createRenewalNote(chat, view, channel),
      ...createSharingParts(chat, view, channel),
      createUtteranceIdNote(view),
    ),
  ]);
}

/** Returns the user's first question about `utterance`, or its outcome if there is none. */
export async function createFirstQuestionCards(interaction: InteractionContext, utterance: string): Promise<Card[]> {
  await runPendingRequestSteps(interaction.session, utterance);
  const offer = await requestQuestionOffer(interaction, { utterance });
  if (offer) return [...(await createProvisionalCards(interaction, utterance)), createOfferCard(interaction, offer)];
  return [await createPrivateOutcomeCard(interaction, interaction.scope.getUtterance(utterance))];
}

/**
 * A command can be issued in a channel where the bot may not post. Returns a card that tells the asker so, or no cards
 * if posting was not refused.
 */
async function reportRefusedPost({ chat }: InteractionContext, topicId: number): Promise<Card[]> {
  const { outbox, waiter } = chat;
  const attemptedPost = await waiter.waitUntil(
    () => outbox.listByTopic(topicId).find((post) => post.refusal !== null || outbox.isPosted(post.id)),
    FIRST_POST_TIMEOUT_MS,
  );
  if (!attemptedPost?.refusal) return [];
  return [
    createPhraseCard(
      "ask.cannotPost",
      { reason: attemptedPost.refusal },
      ...createButtonRows([toPrimaryButton(createButton("next", "next"))]),
    ),
  ];
}
