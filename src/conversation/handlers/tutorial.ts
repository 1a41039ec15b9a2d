import type { Grid } from "../../domains/scene.js";
import { readYamlTemplateFile } from "../../templates.js";
import { createChoiceButtonRows, getChoiceLabel } from "../cards/question.js";
import { createCardResponse, createUserError, type InteractionContext } from "../context/interaction-context.js";
import {
  createButtonRows,
  createCard,
  createHeading,
  createPhraseCard,
  createPhraseNotePart,
  createTextPart,
} from "../messages/card-builders.js";
import type { PrivateResponse } from "../platform/events.js";
import { buildActionId, createButton, toPrimaryButton } from "../routing/action-ids.js";
import { createQuestionContentParts, type DisplayedQuestion } from "../scene/scene-parts.js";

/** One entry of templates/tutorial.yaml. */
interface TutorialLesson {
  request: string;
  tables: Record<string, Grid>;
  options: Record<string, Grid>;
  right: string;
  because: string;
}

function getTutorialLesson(step: string): TutorialLesson & { total: number; content: DisplayedQuestion } {
  const lessons = readYamlTemplateFile("tutorial.yaml") as TutorialLesson[];
  const lesson = lessons[Number(step)];
  if (!lesson) throw createUserError("refusal.unknownButton");
  const tables = Object.entries(lesson.tables).map(([name, { columns, rows }]) => ({
    name,
    columns: columns.map((column) => ({ name: column, matters: true })),
    rows,
    links: [],
  }));
  const options = Object.entries(lesson.options).map(([key, output]) => ({ key, output }));
  return { ...lesson, total: lessons.length, content: { scene: { tables, notes: [], madeUp: true }, options } };
}

export function showTutorialLesson(interaction: InteractionContext, step = "0"): PrivateResponse {
  const { request, content, total } = getTutorialLesson(step);
  const lessonCard = createCard(request, [
    createPhraseNotePart("tutorial.step", { number: Number(step) + 1, total }),
    createHeading(request),
    ...createQuestionContentParts(request, content),
    ...createChoiceButtonRows(content.options, true, (choice) => buildActionId("guess", step, choice)),
  ]);
  // The first lesson is opened from a receipt or the help text, which must not be replaced.
  return step === "0" ? createCardResponse(lessonCard) : interaction.createReplacingResponse([lessonCard]);
}

/** Practice answers are not stored. */
export function checkLessonAnswer(interaction: InteractionContext, step: string, choice: string): PrivateResponse {
  const { request, content, total, right, because } = getTutorialLesson(step);
  const isLastLesson = Number(step) + 1 === total;
  const feedback = createPhraseCard(
    choice === right ? "tutorial.right" : "tutorial.wrong",
    { choice: getChoiceLabel(content.options, right) },
    createTextPart(because),
    ...(isLastLesson ? [createPhraseNotePart("tutorial.done")] : []),
    ...createButtonRows([
      toPrimaryButton(
        isLastLesson ? createButton("next", "next") : createButton("nextLesson", "lesson", Number(step) + 1),
      ),
    ]),
  );
  // The feedback refers to the lesson's tables, so they are repeated. In a terminal they are still on screen.
  const lessonParts = interaction.chat.local
    ? []
    : [createHeading(request), ...createQuestionContentParts(request, content)];
  return interaction.createReplacingResponse([{ ...feedback, parts: [...lessonParts, ...feedback.parts] }]);
}
