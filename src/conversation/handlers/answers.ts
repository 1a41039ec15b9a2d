import { findNextQuestionOffer, findOwnChoice, recordAnswer, releaseQuestionOffer } from "../../application/answers.js";
import type { Offer, QuestionView, Receipt } from "../../engine/views.js";
import { isUtteranceSettled } from "../cards/outcome.js";
import { createPrivateQuestionCard, getChoiceLabel } from "../cards/question.js";
import { createCardResponse, createDeferredResponse, type InteractionContext } from "../context/interaction-context.js";
import {
  createButtonRows,
  createPhraseCard,
  createPhraseNotePart,
  createPhraseText,
  truncateText,
} from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { Card, CardPart } from "../platform/card.js";
import type { PrivateResponse } from "../platform/events.js";
import { createPrivateOutcomeCard } from "../results/private-results.js";
import { buildActionId, createButton, toPrimaryButton } from "../routing/action-ids.js";

/** How long to wait for a question search before telling the user that no question is available. */
const OFFER_TIMEOUT_MS = 20_000;
const MAX_QUOTED_REQUEST_LENGTH = 80;

export function submitAnswer(interaction: InteractionContext, questionId: string, choice: string): PrivateResponse {
  const { chat, person } = interaction;
  const question = interaction.scope.getQuestion(questionId);
  chat.people.recordAnswerActivity(person, interaction.channel, chat.now());
  // Under overload, a click on a public card is weighed later, and its receipt has a button instead of a follow-up.
  const isOverloaded = !interaction.click?.private && chat.followUpSessions.isOverloaded;
  const receipt = recordAnswer(interaction.session, {
    ...interaction.getAnswerMetadata(),
    question: questionId,
    choice,
    shownAt: findPublicCardTime(interaction, question),
    allowsDeferral: isOverloaded,
  });
  if (receipt.careless) return promptToAnswerAgain(interaction, question, receipt.careless);
  // A redelivered or late click does not overwrite a newer choice.
  const currentChoice = findOwnChoice(interaction.session, questionId) ?? choice;
  const isNewAnswer = !receipt.repeated && currentChoice === choice;

  const muted = chat.people.isMuted(person);
  const reasonPrompt = isNewAnswer && !muted ? createReasonPrompt(question, choice, receipt) : undefined;
  // A follow-up question would scroll the reason prompt out of view.
  const isFollowUpDue = isNewAnswer && !muted && !reasonPrompt && receipt.replaces === undefined;
  const offersFollowUp = isFollowUpDue && !isOverloaded;
  if (offersFollowUp && interaction.click?.private)
    chat.followUpSessions.recordAnswer(person, question.utterance, chat.now());
  else chat.followUpSessions.end(person);
  const receiptCard = createPhraseCard(
    isNewAnswer && receipt.replaces !== undefined ? "receipt.changed" : "receipt.saved",
    {
      choice: getChoiceLabel(question.options, currentChoice),
      request: truncateText(question.text, MAX_QUOTED_REQUEST_LENGTH),
    },
    ...(reasonPrompt ?? []),
    ...(receipt.first && !muted ? [createPhraseNotePart("receipt.first")] : []),
    ...createButtonRows([
      !reasonPrompt && createButton("explain", "explain", questionId),
      createButton("ambiguous", "ambiguous", questionId),
      createButton("confusing", "confusing", questionId),
      interaction.click?.private && createButton("change", "open", questionId),
      receipt.first && !muted && createButton("tutorial", "lesson", 0),
      !offersFollowUp && createButton("next", "next"),
    ]),
  );
  return interaction.createReplacingResponse(
    [receiptCard],
    offersFollowUp ? chat.followUpSessions.trackOffer(createFollowUpCards(interaction, question.utterance)) : undefined,
  );
}

/** Returns when the clicked public card was posted. The engine itself times a question that it offered privately. */
function findPublicCardTime({ chat, channel, click }: InteractionContext, question: QuestionView): number | undefined {
  const topic = click?.private ? undefined : chat.topics.find(question.utterance, channel);
  const post =
    topic &&
    chat.outbox.listByTopic(topic.id).findLast(({ kind, subject }) => kind === "question" && subject === question.id);
  return post && chat.outbox.listPages(post.id)[0]?.triedAt;
}

/** Says why a click did not count, and shows the question again. */
function promptToAnswerAgain(
  interaction: InteractionContext,
  question: QuestionView,
  careless: NonNullable<Receipt["careless"]>,
): PrivateResponse {
  return interaction.createReplacingResponse([
    createPhraseCard(`careless.${careless}`),
    createPrivateQuestionCard(interaction.chat, question, { inSession: interaction.click?.private }),
  ]);
}

/** Prompts for a reason only when it is informative: no option matched, or the answer opposes a strong leader. */
function createReasonPrompt({ id, options }: QuestionView, choice: string, receipt: Receipt): CardPart[] | undefined {
  if (choice === "none")
    return [
      createPhraseText("receipt.whyNone"),
      ...createButtonRows([toPrimaryButton(createButton("why", "explain", id, "none"))]),
    ];
  if (receipt.against === undefined) return undefined;
  const values = { choice: getChoiceLabel(options, receipt.against) };
  const whyNotButton = {
    id: buildActionId("explain", id, receipt.against),
    label: formatPhrase("button.whyNot", values),
  };
  return [createPhraseText("receipt.whyNot", values), ...createButtonRows([toPrimaryButton(whyNotButton)])];
}

export function requestQuestionOffer(
  interaction: InteractionContext,
  filter: { utterance?: string; followUpOnly?: boolean },
): Promise<Offer | null> {
  return findNextQuestionOffer(interaction.session, { ...filter, hold: true, waitMs: OFFER_TIMEOUT_MS });
}

export function createOfferCard(interaction: InteractionContext, { question, follows }: Offer): Card {
  return createPrivateQuestionCard(interaction.chat, question, { follows, inSession: true });
}

async function createFollowUpCards(interaction: InteractionContext, utterance: string): Promise<Card[]> {
  const offer = await requestQuestionOffer(interaction, { followUpOnly: true });
  if (offer?.question.utterance === utterance) return [createOfferCard(interaction, offer)];
  interaction.chat.followUpSessions.end(interaction.person);
  const closingCards = await createClosingCards(interaction, utterance, !offer);
  return offer ? [...closingCards, createOfferCard(interaction, offer)] : closingCards;
}

/** Returns the cards to show when `utterance` has no more questions for this user. */
async function createClosingCards(
  interaction: InteractionContext,
  utterance: string,
  isLastCard: boolean,
): Promise<Card[]> {
  const { chat, channel } = interaction;
  // After a click on a public card, the receipt and the card's thread are sufficient.
  if (!interaction.click?.private) return [];
  const view = interaction.scope.getUtterance(utterance);
  const nextButton = isLastCard && toPrimaryButton(createButton("next", "next"));
  const topic = chat.topics.find(utterance, channel);
  const announced = !chat.local && topic !== undefined && chat.outbox.listByTopic(topic.id).length > 0;
  if (isUtteranceSettled(view) && !announced)
    return [await createPrivateOutcomeCard(interaction, view, { buttons: [nextButton] })];
  return isLastCard
    ? [
        createPhraseCard(
          view.status === "verified" ? "run.verified" : "run.done",
          {},
          ...createButtonRows([nextButton]),
        ),
      ]
    : [];
}

export function showNextQuestion(interaction: InteractionContext): PrivateResponse {
  return createDeferredResponse(
    requestQuestionOffer(interaction, {}).then((offer) => [
      offer ? createOfferCard(interaction, offer) : createPhraseCard("run.nothing"),
    ]),
  );
}

export function stopFollowUps(interaction: InteractionContext): PrivateResponse {
  releaseQuestionOffer(interaction.session);
  interaction.chat.followUpSessions.end(interaction.person);
  return interaction.createReplacingResponse([createPhraseCard("run.stopped")]);
}

export function setPersonMuted(interaction: InteractionContext, muted: boolean): PrivateResponse {
  interaction.chat.people.setMuted(interaction.person, muted);
  return createCardResponse(createPhraseCard(muted ? "run.muted" : "run.unmuted"));
}
