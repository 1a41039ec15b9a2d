import { findOwnAnswer } from "../../application/answers.js";
import {
  createPrivateQuestionCard,
  createQuestionParts,
  getChoiceLabel,
  getLeaderChoiceLabel,
} from "../cards/question.js";
import { createCardResponse, createDeferredResponse, type InteractionContext } from "../context/interaction-context.js";
import { drawInThread } from "../drawing/drawing-thread.js";
import { createCard, createOptionalNote, createPhraseCard, createPhraseText } from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { PrivateResponse } from "../platform/events.js";

/** Shows a question privately, so that the user can answer it or change their answer. */
export function showQuestion(interaction: InteractionContext, questionId: string): PrivateResponse {
  return interaction.createReplacingResponse([
    createPrivateQuestionCard(interaction.chat, interaction.scope.getQuestion(questionId)),
  ]);
}

export function showTableView(
  interaction: InteractionContext,
  questionId: string,
  viewName: string,
  inSession: string,
): PrivateResponse {
  const tableView = viewName === "all" || viewName === "merged" ? viewName : "needed";
  return interaction.createReplacingResponse([
    createPrivateQuestionCard(interaction.chat, interaction.scope.getQuestion(questionId), {
      view: tableView,
      inSession: inSession === "1",
    }),
  ]);
}

export function showExampleImage(interaction: InteractionContext, questionId: string): PrivateResponse {
  const { scene, text: request } = interaction.scope.getQuestion(questionId);
  return createDeferredResponse(
    drawInThread({ module: "src/conversation/scene/scene-image.js", name: "renderSceneImage", input: scene }).then(
      (bytes) => {
        const file = { name: "tables.png", bytes, alt: formatPhrase("picture.alt") };
        return [{ ...createPhraseCard("picture.caption", { request }, ...interaction.createFileDeliveryNote()), file }];
      },
    ),
  );
}

/** Shows a question without buttons. If its utterance is verified, also shows the verified program's choice. */
export function showExample(interaction: InteractionContext, questionId: string): PrivateResponse {
  const question = interaction.scope.getQuestion(questionId);
  const { status } = interaction.scope.getUtterance(question.utterance);
  const ownAnswer = findOwnAnswer(interaction.session, question);
  return createCardResponse(
    createCard(question.text, [
      ...createQuestionParts(interaction.chat, question),
      ...(status === "verified" ? [createPhraseText("outcome.gives", { choice: getLeaderChoiceLabel(question) })] : []),
      ...createOptionalNote([
        ownAnswer && formatPhrase("outcome.youChose", { choice: getChoiceLabel(question.options, ownAnswer.choice) }),
      ]),
    ]),
  );
}
