import type { Session } from "../../application/access/session.js";
import { areExplanationsUnread } from "../../application/review.js";
import type { CheckResult, Flag, QuestionView, Rival, UtteranceView } from "../../engine/views.js";
import { hashText } from "../../hash.js";
import { getOrCreateUtteranceHandle } from "../../store/chat/handles.js";
import type { ChatContext } from "../context/chat-context.js";
import {
  createButtonRows,
  createCard,
  createCodeBlock,
  createHeading,
  createOptionalNote,
  createPhraseText,
  createTextPart,
} from "../messages/card-builders.js";
import { formatList, formatPhrase } from "../messages/phrases.js";
import type { Card, CardButton, CardPart } from "../platform/card.js";
import { buildActionId, createButton } from "../routing/action-ids.js";
import { formatPercent, getAnsweredQuestions } from "./evidence.js";
import { createExampleButtons, createUtteranceIdNote, describeUtteranceStatus } from "./outcome.js";
import { createQuestionParts, getChoiceLabel } from "./question.js";
import { createComparisonParts } from "./reading-comparison.js";

const MAX_RIVALS = 3;
const MIN_VARIANT_PROBABILITY = 0.02;
const MAX_EXPLANATIONS = 12;
const MAX_FAILURES = 2;

/** Identifies `program` in a button id, so that an owner approves the displayed text even if the ranking changes. */
export function computeProgramHashTag(program: string): string {
  return hashText(program).toString(36);
}

/**
 * Selects the leader and the programs that add a supporter, then the most probable of the rest. An improbable variant
 * comes last, because a proposed reading explains a complaint better.
 */
function selectRivalsForReviewCard({ posterior }: UtteranceView): Rival[] {
  const seenSupporters = new Set<string>();
  const supported = posterior.filter(({ supporters }, index) => {
    const hasNewSupporter = supporters.some((person) => !seenSupporters.has(person));
    for (const person of supporters) seenSupporters.add(person);
    return hasNewSupporter || index === 0;
  });
  const plausible = posterior.filter(
    ({ probability, kinds }) => probability >= MIN_VARIANT_PROBABILITY || kinds.length === 0,
  );
  return [...new Set([...supported, ...plausible, ...posterior])].slice(0, MAX_RIVALS);
}

/** For owners only. Supporters are omitted while the utterance is still collecting answers. */
export async function createReviewCard(
  { chat, session }: { chat: ChatContext; session: Session },
  view: UtteranceView,
): Promise<Card> {
  const handle = getOrCreateUtteranceHandle(chat.store, view.id);
  const isCollectingAnswers = view.status === "open" || view.status === "preparing";
  const rivals = selectRivalsForReviewCard(view);
  const complaints = view.complaints.filter(({ isResolved }) => !isResolved);
  const hasUnreadExplanations = view.explanations.length > 0 && areExplanationsUnread(session, view);
  const createApproveButton = ({ program }: Rival, index: number): CardButton => ({
    id: buildActionId("approve", handle, computeProgramHashTag(program)),
    label: formatPhrase("button.approve", { number: index + 1 }),
  });
  return createCard(view.text, [
    createHeading(view.text),
    createTextPart(describeUtteranceStatus(view)),
    ...createOptionalNote([view.exportHold]),
    ...complaints.slice(-MAX_EXPLANATIONS).map(({ person, text }) =>
      createPhraseText(text ? "complaint.said" : "complaint.clicked", {
        person: [chat.formatPerson(person)],
        words: text,
      }),
    ),
    ...(await createComparisonParts(
      session,
      view,
      rivals.map(({ program }) => program),
    )),
    ...rivals.flatMap(({ program, probability, supporters }, index) => [
      createCodeBlock(program, formatPhrase("review.rival", { number: index + 1, share: formatPercent(probability) })),
      ...(isCollectingAnswers || supporters.length === 0
        ? []
        : [createPhraseText("review.backers", { people: chat.formatPeople(supporters) })]),
    ]),
    ...createExplanationParts(chat, view),
    createUtteranceIdNote(view),
    ...createButtonRows(rivals.map(createApproveButton)),
    ...createButtonRows([
      createButton("supply", "supply", handle),
      createButton("reword", "reword", handle),
      createButton("split", "split", handle),
      !isCollectingAnswers && createButton("reopen", "reopen", handle),
      (complaints.length > 0 || hasUnreadExplanations) &&
        createButton(complaints.length > 0 && view.status === "verified" ? "keep" : "read", "read", handle),
      { ...createButton("discard", "discard", handle), style: "danger" },
    ]),
    ...createButtonRows(createExampleButtons(view)),
  ]);
}

function createExplanationParts(chat: ChatContext, view: UtteranceView): CardPart[] {
  const questions = getAnsweredQuestions(view);
  const describeFlagCount = (flag: Flag): string | false => {
    const answers = view.questions.flatMap((question) => question.answers);
    const count = new Set(answers.filter((answer) => answer.flag === flag).map(({ person }) => person)).size;
    return count > 0 && formatPhrase(`review.${flag}`, { count });
  };
  const omittedCount = view.explanations.length - MAX_EXPLANATIONS;
  return [
    ...view.explanations.slice(-MAX_EXPLANATIONS).map(({ person, question, text: explanationText }) => {
      const questionNumber = questions.findIndex(({ id }) => id === question) + 1;
      return createPhraseText(questionNumber > 0 ? "review.saidOn" : "review.said", {
        person: [chat.formatPerson(person)],
        number: questionNumber,
        words: explanationText,
      });
    }),
    ...createOptionalNote([
      omittedCount > 0 && formatPhrase("review.earlier", { count: omittedCount }),
      describeFlagCount("ambiguous"),
      describeFlagCount("confusing"),
    ]),
  ];
}

/** Renders the questions on which a supplied program contradicts the answers. */
export function createCheckFailureParts(chat: ChatContext, { program, passed, failed }: CheckResult): CardPart[] {
  const formatChoices = ({ options }: QuestionView, choices: string[]): string =>
    formatList(choices.map((choice) => getChoiceLabel(options, choice))) || formatPhrase("review.noOutput");
  return [
    createPhraseText("review.failed", { count: failed.length, total: failed.length + passed.length }),
    createCodeBlock(program),
    ...failed.slice(0, MAX_FAILURES).flatMap(({ question, agreed, given }) => [
      ...createQuestionParts(chat, question),
      createPhraseText("review.failure", {
        agreed: formatChoices(question, agreed),
        given: formatChoices(question, given),
      }),
    ]),
  ];
}
