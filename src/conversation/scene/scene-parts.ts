import type { QuestionContent } from "../../domains/domain.js";
import type { Scene } from "../../domains/scene.js";
import {
  createCodeBlock,
  createHeading,
  createPhraseText,
  createTextPart,
  formatCardPartsAsText,
} from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { CardPart } from "../platform/card.js";
import { createOptionParts } from "./option-parts.js";
import { createTableParts, type TableView, toSentence } from "./table-views.js";

export interface SceneStyle {
  view?: TableView;
  /** In characters. Defaults to `PHONE_WIDTH`. */
  width?: number;
}

export type DisplayedQuestion = Pick<QuestionContent, "scene" | "options">;

const SCREEN_LINES = 28;
const MAX_REPEATED_REQUEST_LENGTH = 160;

/** Renders the example's text or tables, and the notes needed to interpret them. */
function createSceneParts(scene: Scene, { view = "needed", width }: SceneStyle = {}): CardPart[] {
  return [
    ...(scene.text ? [createCodeBlock(scene.text)] : []),
    ...createTableParts(scene, view, width),
    ...(scene.notes.length > 0 ? [createTextPart(scene.notes.map(toSentence).join(" "))] : []),
  ];
}

/** Renders the example, the prompt and the options: the body of a question card below the request. */
export function createQuestionContentParts(
  request: string,
  { scene, options }: DisplayedQuestion,
  style: SceneStyle = {},
): CardPart[] {
  const exampleParts = createSceneParts(scene, style);
  // Long tables scroll the request off a phone's screen, so the prompt repeats it.
  const repeatsRequest =
    formatCardPartsAsText(exampleParts).split("\n").length > SCREEN_LINES &&
    request.length <= MAX_REPEATED_REQUEST_LENGTH;
  const prompt = createTextPart(
    scene.prompt ?? (repeatsRequest ? formatPhrase("card.promptAgain", { request }) : formatPhrase("card.prompt")),
  );
  if (scene.tables.length === 0) return [prompt, ...exampleParts, ...createOptionParts(options, scene, style.width)];
  return [
    createPhraseText(scene.madeUp ? "card.madeUp" : "card.partlyReal"),
    ...exampleParts,
    prompt,
    ...createOptionParts(options, scene, style.width),
  ];
}

export function formatScene(scene: Scene, style?: SceneStyle): string {
  return formatCardPartsAsText(createSceneParts(scene, style));
}

/** Formats a question card as plain text, without buttons. */
export function formatQuestion(request: string, content: DisplayedQuestion, style?: SceneStyle): string {
  return formatCardPartsAsText([createHeading(request), ...createQuestionContentParts(request, content, style)]);
}
