import { selectNotesForRequest } from "../../application/knowledge.js";
import type { Option } from "../../domains/scene.js";
import type { Offer, QuestionView } from "../../engine/views.js";
import type { ChatContext } from "../context/chat-context.js";
import {
  createButtonRows,
  createCard,
  createHeading,
  createOptionalNote,
  createPhraseNotePart,
  truncateText,
} from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { Card, CardButton, CardPart } from "../platform/card.js";
import { buildActionId, createButton } from "../routing/action-ids.js";
import { createQuestionContentParts } from "../scene/scene-parts.js";
import { canMergeTables, hasHiddenColumns, type TableView, toSentence } from "../scene/table-views.js";

const MAX_DESCRIPTION_LENGTH = 160;
const MAX_OWNER_NOTES = 2;

/** Returns the button label of `choice`. */
export function getChoiceLabel(options: Option[], choice: string): string {
  if (choice === "none") return formatPhrase("button.none");
  if (choice === "unsure") return formatPhrase("button.unsure");
  return options.find(({ key }) => key === choice)?.label ?? choice;
}

/** Returns the label of the leader's choice, or several labels if its output depends on tie-breaking. */
export function getLeaderChoiceLabel({ options, leaderChoices }: QuestionView): string {
  return leaderChoices.map((key) => getChoiceLabel(options, key)).join(" / ");
}

export function createChoiceButtonRows(
  options: Option[],
  offersNone: boolean,
  getButtonId: (choice: string) => string,
): CardPart[] {
  const createChoiceButton = (choice: string): CardButton => ({
    id: getButtonId(choice),
    label: getChoiceLabel(options, choice),
  });
  const optionButtons = options.map(({ key }): CardButton => ({ ...createChoiceButton(key), style: "primary" }));
  if (!offersNone) return createButtonRows([...optionButtons, createChoiceButton("unsure")]);
  return [
    ...createButtonRows(optionButtons),
    ...createButtonRows([createChoiceButton("none"), createChoiceButton("unsure")]),
  ];
}

/** Renders the request, the source's description, the example and the options. */
export function createQuestionParts(
  { application }: Pick<ChatContext, "application">,
  question: QuestionView,
  view: TableView = "needed",
): CardPart[] {
  const { description, notes = [] } = application.getScope().findSource(question.source) ?? {};
  const sourceDescription =
    question.scene.tables.length > 0 && description && toSentence(truncateText(description, MAX_DESCRIPTION_LENGTH));
  const ownerNotes = selectNotesForRequest(notes, question.text)
    .slice(0, MAX_OWNER_NOTES)
    .map((note) =>
      formatPhrase("knowledge.ownerNote", { note: toSentence(truncateText(note, MAX_DESCRIPTION_LENGTH)) }),
    );
  return [
    createHeading(question.text),
    ...createOptionalNote([sourceDescription, ...ownerNotes]),
    ...createQuestionContentParts(question.text, question, { view }),
  ];
}

/** `inSession` is true for a private card offered by `next` or as a follow-up; it adds a Stop button. */
function createAnswerButtonRows(
  { id, scene, options, offersNone }: QuestionView,
  view: TableView,
  inSession: boolean,
): CardPart[] {
  const createViewButton = (labelKey: string, targetView: TableView): CardButton | false =>
    targetView !== view && createButton(labelKey, "view", id, targetView, Number(inSession));
  return [
    ...createChoiceButtonRows(options, offersNone, (choice) => buildActionId("answer", id, choice)),
    ...createButtonRows([
      createViewButton("plainTables", "needed"),
      canMergeTables(scene) && createViewButton("merge", "merged"),
      hasHiddenColumns(scene) && createViewButton("allColumns", "all"),
      scene.tables.length > 0 && createButton("picture", "picture", id),
      inSession && createButton("stop", "stop"),
    ]),
  ];
}

export function createPublicQuestionCard(chat: ChatContext, question: QuestionView, leadingParts: CardPart[]): Card {
  const count = question.answers.length;
  const answerCountNote =
    count === 0 ? createPhraseNotePart("card.private") : createPhraseNotePart("card.tally", { count });
  return createCard(question.text, [
    ...leadingParts,
    ...createQuestionParts(chat, question),
    ...createAnswerButtonRows(question, "needed", false),
    answerCountNote,
  ]);
}

export interface PrivateQuestionOptions {
  view?: TableView;
  follows?: Offer["follows"];
  inSession?: boolean;
}

const FOLLOW_UP_PHRASE_KEYS = { utterance: "card.sameRequest", example: "card.sameTables" };

export function createPrivateQuestionCard(
  chat: ChatContext,
  question: QuestionView,
  options: PrivateQuestionOptions = {},
): Card {
  const { view = "needed", follows, inSession = false } = options;
  return createCard(question.text, [
    ...(follows ? [createPhraseNotePart(FOLLOW_UP_PHRASE_KEYS[follows])] : []),
    ...createQuestionParts(chat, question, view),
    ...createAnswerButtonRows(question, view, inSession),
  ]);
}
