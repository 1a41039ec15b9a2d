import { unique } from "../../collections.js";
import { ANONYMOUS_ASKER } from "../../engine/verification/quorum.js";
import type { QuestionView, Rival, UtteranceView } from "../../engine/views.js";
import type { ChatContext } from "../context/chat-context.js";
import { createCodeBlock, createHeading, createPhraseText } from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { CardPart } from "../platform/card.js";
import { getLeaderChoiceLabel } from "./question.js";

const MAX_RULED_OUT_PROGRAMS = 2;

/** Rounds down and caps at 99%, because answers never give certainty. */
export function formatPercent(fraction: number): string {
  return `${Math.min(99, Math.floor(fraction * 100 + 1e-9))}%`;
}

/** Returns the questions with an answer other than "unsure". The evidence section numbers them from 1. */
export function getAnsweredQuestions(view: UtteranceView): QuestionView[] {
  return view.questions.filter(({ answers }) => answers.some(({ choice }) => choice !== "unsure"));
}

function getPeopleAgreeingWithLeader({ answers, leaderChoices }: QuestionView): string[] {
  return answers
    .filter(({ choice, alsoAccepts }) => [choice, ...alsoAccepts].some((accepted) => leaderChoices.includes(accepted)))
    .map(({ person }) => person);
}

/** Names only the people whom the evidence names. Naming anyone else would reveal that they disagreed. */
export function createThanksParts(chat: ChatContext, view: UtteranceView): CardPart[] {
  const isPerson = (person: string): boolean => person !== ANONYMOUS_ASKER;
  const contributions = [...view.questions.flatMap(({ answers }) => answers), ...view.explanations];
  const contributors = unique(contributions.map(({ person }) => person)).filter(isPerson);
  const named = unique(view.questions.flatMap(getPeopleAgreeingWithLeader)).filter(isPerson);
  if (named.length > 0)
    return [createPhraseText("outcome.thanks", { people: chat.formatPeople(named, false, contributors.length) })];
  return contributors.length > 0 ? [createPhraseText("outcome.thanksAll")] : [];
}

/**
 * Renders the evidence for a verified program and its limits. People who agreed are named; others only counted. Programs
 * that were ruled out, and assumptions, are counted too, unless `detailed` is set.
 */
export function createEvidenceParts(chat: ChatContext, view: UtteranceView, detailed = false): CardPart[] {
  const questions = getAnsweredQuestions(view);
  return [
    createHeading(formatPhrase("evidence.heading")),
    view.approvedBy
      ? createPhraseText("evidence.approved", { owner: chat.formatPeople([view.approvedBy]) })
      : createPhraseText("evidence.confidence", { confidence: formatPercent(view.confidence) }),
    ...createAuditParts(view, questions),
    ...questions.map((question, index) => createAgreementPart(chat, question, index + 1)),
    ...createRuledOutParts(view, questions, detailed ? MAX_RULED_OUT_PROGRAMS : 0),
    ...(view.assumptions.length > 0
      ? [
          detailed
            ? createPhraseText("evidence.assumptions", { list: view.assumptions.join("; ") })
            : createPhraseText("evidence.assumptionCount", { count: view.assumptions.length }),
        ]
      : []),
    ...[view.exportHold ?? [], view.untested].flat().map((what) => createPhraseText("evidence.untested", { what })),
  ];
}

function getQuestionNumber(questions: QuestionView[], id: string | undefined): number {
  return questions.findIndex((question) => question.id === id) + 1;
}

function createAgreementPart(chat: ChatContext, question: QuestionView, questionNumber: number): CardPart {
  const answers = question.answers.filter(({ choice }) => choice !== "unsure");
  const agreeing = getPeopleAgreeingWithLeader(question);
  const dissentCount = answers.length - agreeing.length;
  const example = question.scene.text
    ? formatPhrase("evidence.textExample", { number: questionNumber, text: question.scene.text })
    : formatPhrase("evidence.example", { number: questionNumber });
  const choice = getLeaderChoiceLabel(question);
  if (agreeing.length === 0) return createPhraseText("evidence.nobodyAgreed", { example, count: dissentCount });
  const people = chat.formatPeople(agreeing);
  return createPhraseText(dissentCount > 0 ? "evidence.mostAgreed" : "evidence.agreed", {
    example,
    people,
    choice,
    count: dissentCount,
  });
}

function createAuditParts({ audit }: UtteranceView, questions: QuestionView[]): CardPart[] {
  if (!audit) return [];
  if (audit.verdict === "confirmed") return [createPhraseText("evidence.auditConfirmed")];
  if (audit.verdict === "undecided") return [createCodeBlock(audit.program, formatPhrase("evidence.auditUndecided"))];
  const questionNumber = getQuestionNumber(questions, audit.question);
  return [
    createCodeBlock(
      audit.program,
      formatPhrase(questionNumber > 0 ? "evidence.auditRefutedBy" : "evidence.auditRefuted", {
        number: questionNumber,
      }),
    ),
  ];
}

function createRuledOutParts(view: UtteranceView, questions: QuestionView[], maxPrograms: number): CardPart[] {
  const isListable = (rival: Rival): boolean => rival.program !== view.program && rival.program !== view.audit?.program;
  const ruledOut = view.posterior
    .filter((rival) => isListable(rival) && getQuestionNumber(questions, rival.ruledOutBy) > 0)
    .sort((a, b) => b.prior - a.prior);
  const shown = ruledOut.slice(0, maxPrograms);
  const omittedCount = ruledOut.length - shown.length;
  return [
    ...shown.map(({ program, ruledOutBy }, index) => {
      const title = formatPhrase("evidence.ruledOut", { number: getQuestionNumber(questions, ruledOutBy) });
      return createCodeBlock(program, shown[index - 1]?.ruledOutBy === ruledOutBy ? undefined : title);
    }),
    ...(omittedCount > 0
      ? [
          createPhraseText(shown.length > 0 ? "evidence.moreRuledOut" : "evidence.ruledOutCount", {
            count: omittedCount,
          }),
        ]
      : []),
  ];
}
