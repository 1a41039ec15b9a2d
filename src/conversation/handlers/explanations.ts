import { createHash } from "node:crypto";
import { flagQuestion } from "../../application/answers.js";
import {
  eraseOwnExplanation,
  findOwnExplanation,
  saveExplanation,
  undoOwnInterpretation,
} from "../../application/explanations.js";
import type { QuestionView } from "../../engine/views.js";
import { formatInterpretation } from "../cards/interpretation.js";
import { getChoiceLabel } from "../cards/question.js";
import {
  createCardResponse,
  createDeferredResponse,
  createFormResponse,
  createUserError,
  type InteractionContext,
} from "../context/interaction-context.js";
import { createButtonRows, createPhraseCard } from "../messages/card-builders.js";
import { formatList, formatPhrase } from "../messages/phrases.js";
import type { Card } from "../platform/card.js";
import type { FormSubmission, PrivateResponse } from "../platform/events.js";
import { buildActionId, createButton, toPrimaryButton } from "../routing/action-ids.js";

const INTERPRETATION_TIMEOUT_MS = 60_000;

/** Returns an id that fits in a button id and is stable when the platform redelivers a message or form. */
export function computeExplanationId(...keyParts: string[]): string {
  return createHash("sha256").update(JSON.stringify(keyParts)).digest("hex").slice(0, 20);
}

/** `subject` is "none" to ask why no option matches, the key of an option that the user rejected, or empty. */
export function openExplanationForm(
  interaction: InteractionContext,
  questionId: string,
  subject = "",
): PrivateResponse {
  const { options } = interaction.scope.getQuestion(questionId);
  const labelKey = subject === "" ? "form.explain" : subject === "none" ? "form.whyNone" : "form.whyNot";
  const label = formatPhrase(labelKey, { choice: getChoiceLabel(options, subject) });
  return createFormResponse({
    id: buildActionId("explain", questionId, subject),
    title: formatPhrase("form.explainTitle"),
    fields: [{ kind: "text", name: "text", label, hint: formatPhrase("form.explainHint") }],
  });
}

export function submitExplanation(
  interaction: InteractionContext,
  form: FormSubmission,
  questionId: string,
  subject = "",
): PrivateResponse {
  const question = interaction.scope.getQuestion(questionId);
  const input = form.texts.text?.trim();
  if (!input) throw createUserError("explain.empty");
  // Prefix the option's label: text such as "It counts refunds" is meaningless to a later reader without it.
  const choice = getChoiceLabel(question.options, subject);
  const text = subject === "" || subject === "none" ? input : formatPhrase("explain.notThis", { choice, words: input });
  return saveFormExplanation(interaction, question, text, "explain.kept");
}

function saveFormExplanation(
  interaction: InteractionContext,
  question: QuestionView,
  text: string,
  confirmationKey: string,
  values = {},
): PrivateResponse {
  const { chat, session } = interaction;
  const explanationId = computeExplanationId(interaction.event);
  saveExplanation(session, { id: explanationId, text, question: question.id });
  const buttons = createButtonRows([
    toPrimaryButton(createButton("next", "next")),
    createButton("erase", "erase", question.id, explanationId),
  ]);
  const confirmation = createPhraseCard(confirmationKey, values, ...buttons);
  return chat.application.hasModel
    ? createDeferredResponse(waitForInterpretation(interaction, question, explanationId), [confirmation])
    : createCardResponse(confirmation);
}

/** The model's interpretation is shown only to the author, because form input is private. */
async function waitForInterpretation(
  interaction: InteractionContext,
  question: QuestionView,
  explanationId: string,
): Promise<Card[]> {
  const isFinished = await interaction.chat.waiter.waitUntil(() => {
    const view = interaction.scope.findUtterance(question.utterance);
    return view?.busy && !view.explanations.find((explanation) => explanation.id === explanationId)?.interpretation
      ? undefined
      : true;
  }, INTERPRETATION_TIMEOUT_MS);
  if (!isFinished)
    return [
      createPhraseCard(
        "explain.stillReading",
        {},
        ...createButtonRows([createButton("check", "reading", question.id, explanationId)]),
      ),
    ];
  return [createInterpretationCard(interaction, question, explanationId)];
}

function createInterpretationCard(
  interaction: InteractionContext,
  question: QuestionView,
  explanationId: string,
): Card {
  const interpretation = findOwnExplanation(interaction.session, {
    id: explanationId,
    question: question.id,
  })?.interpretation;
  const interpretationText = interpretation && formatInterpretation(question.options, interpretation);
  if (!interpretationText) return createPhraseCard("explain.noReading");
  return createPhraseCard(
    "explain.readAs",
    { words: interpretationText },
    ...createButtonRows([createButton("undo", "undo", question.id, explanationId)]),
  );
}

export function showInterpretation(
  interaction: InteractionContext,
  questionId: string,
  explanationId: string,
): PrivateResponse {
  return createCardResponse(
    createInterpretationCard(interaction, interaction.scope.getQuestion(questionId), explanationId),
  );
}

export function undoInterpretation(
  interaction: InteractionContext,
  questionId: string,
  explanationId: string,
): PrivateResponse {
  undoOwnInterpretation(interaction.session, { id: explanationId, question: questionId });
  return interaction.createReplacingResponse([createPhraseCard("explain.undone")]);
}

export function deleteExplanation(
  interaction: InteractionContext,
  questionId: string,
  explanationId: string,
): PrivateResponse {
  eraseOwnExplanation(interaction.session, { id: explanationId, question: questionId });
  return createCardResponse(createPhraseCard("explain.erased"));
}

/** Asks the user to answer again, because a reopening set their answer aside. */
function createReopenedResponse(questionId: string): PrivateResponse {
  const buttons = createButtonRows([toPrimaryButton(createButton("seeQuestion", "open", questionId))]);
  return createCardResponse(createPhraseCard("explain.reopened", {}, ...buttons));
}

export function flagAsConfusing(interaction: InteractionContext, questionId: string): PrivateResponse {
  if (
    !flagQuestion(interaction.session, { ...interaction.getAnswerMetadata(), question: questionId, flag: "confusing" })
  )
    return createReopenedResponse(questionId);
  const buttons = createButtonRows([
    createButton("sayMore", "explain", questionId),
    createButton("tutorial", "lesson", 0),
    createButton("next", "next"),
  ]);
  return createCardResponse(createPhraseCard("explain.confusing", {}, ...buttons));
}

export function openAmbiguityForm(interaction: InteractionContext, questionId: string): PrivateResponse {
  const { options } = interaction.scope.getQuestion(questionId);
  const choices = options.map(({ key }) => ({ value: key, label: getChoiceLabel(options, key) }));
  return createFormResponse({
    id: buildActionId("ambiguous", questionId),
    title: formatPhrase("form.ambiguousTitle"),
    fields: [
      { kind: "choices", name: "accepted", label: formatPhrase("form.accepted"), choices, optional: true },
      { kind: "text", name: "text", label: formatPhrase("form.ambiguity"), optional: true },
    ],
  });
}

export function submitAmbiguityForm(
  interaction: InteractionContext,
  form: FormSubmission,
  questionId: string,
): PrivateResponse {
  const question = interaction.scope.getQuestion(questionId);
  const selectedChoices = form.choices.accepted ?? [];
  const text = form.texts.text?.trim();
  const confirmationKey = selectedChoices.length > 0 ? "explain.ambiguousMarked" : "explain.ambiguous";
  const values = { choices: formatList(selectedChoices.map((key) => getChoiceLabel(question.options, key))) };
  const isFlagged = flagQuestion(interaction.session, {
    ...interaction.getAnswerMetadata(),
    question: questionId,
    flag: "ambiguous",
    choices: selectedChoices,
  });
  if (text)
    return saveFormExplanation(interaction, question, text, isFlagged ? confirmationKey : "explain.kept", values);
  if (!isFlagged) return createReopenedResponse(questionId);
  return createCardResponse(
    createPhraseCard(confirmationKey, values, ...createButtonRows([toPrimaryButton(createButton("next", "next"))])),
  );
}
