import { layOutProgram } from "../../application/program-layout.js";
import { isRealDataAllowedInChat, isVerified } from "../../application/real-data.js";
import type { UtteranceView } from "../../engine/views.js";
import { getOrCreateUtteranceHandle } from "../../store/chat/handles.js";
import type { ChatContext } from "../context/chat-context.js";
import {
  createButtonRows,
  createCard,
  createCodeBlock,
  createHeading,
  createOptionalNote,
  createPhraseNotePart,
  createPhraseText,
  createTextPart,
} from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { Card, CardButton, CardPart } from "../platform/card.js";
import { createResultViewParts, type ResultView } from "../results/result-view.js";
import { buildActionId, createButton } from "../routing/action-ids.js";
import { toSentence } from "../scene/table-views.js";
import { createEvidenceParts, createThanksParts, formatPercent, getAnsweredQuestions } from "./evidence.js";
import { createResultActionParts } from "./result-actions.js";

const MAX_EXAMPLE_BUTTONS = 4;

export function isUtteranceSettled(view: Pick<UtteranceView, "status" | "discarded">): boolean {
  return view.discarded || (view.status !== "open" && view.status !== "preparing");
}

/** Describes the utterance's status in one or two sentences. */
export function describeUtteranceStatus({ discarded, status, reason }: UtteranceView): string {
  if (discarded) return formatPhrase("state.discarded");
  return [formatPhrase(`state.${status}`), ...(reason && status !== "verified" ? [toSentence(reason)] : [])].join(" ");
}

export function createUtteranceIdNote({ id, source }: UtteranceView): CardPart {
  return createPhraseNotePart("outcome.reference", { id, source });
}

export function createExampleButtons(view: UtteranceView): CardButton[] {
  return getAnsweredQuestions(view)
    .map(({ id }, index) => ({
      id: buildActionId("example", id),
      label: formatPhrase("button.example", { number: index + 1 }),
    }))
    .slice(0, MAX_EXAMPLE_BUTTONS);
}

export interface OutcomeCardOptions {
  channel: string;
  /** People to notify. */
  notify?: string[];
  /** Adds the leading program of an unverified utterance, and the minimum-risk program. */
  detailed?: boolean;
  /** The result of a verified utterance on the real data. */
  result?: ResultView;
  buttons?: (CardButton | false)[];
}

/**
 * Renders an utterance's status. Once it is verified, the result and what was counted come first, and then the program
 * and the evidence. Before verification it does not reveal who chose what.
 */
export function createOutcomeCard(chat: ChatContext, view: UtteranceView, options: OutcomeCardOptions): Card {
  const verified = isVerified(view);
  const handle = getOrCreateUtteranceHandle(chat.store, view.id);
  const runnable = view.program !== null && (verified || options.detailed) && !view.discarded;
  const { notify = [], result } = options;
  const notifyParts =
    notify.length > 0 ? [createPhraseText("outcome.for", { people: chat.formatPeople(notify, true) })] : [];
  const label = result?.summary ?? formatPhrase(view.discarded ? "label.discarded" : `label.${view.status}`);
  return createCard(`${label}: ${view.text}`, [
    ...(verified
      ? [
          ...createAnswerParts(view, notifyParts, result),
          ...createProgramParts(chat, view, formatPhrase("outcome.verified")),
        ]
      : [createHeading(view.text), ...notifyParts, createTextPart(describeUtteranceStatus(view))]),
    ...(options.detailed && !view.discarded ? createOutcomeDetailParts(chat, view) : []),
    ...(verified ? createEvidenceParts(chat, view, options.detailed) : []),
    ...(verified && !chat.local ? createThanksParts(chat, view) : []),
    createUtteranceIdNote(view),
    ...createButtonRows([
      ...(options.buttons ?? []),
      view.status === "failed" && !view.discarded && createButton("retry", "retry", handle),
      runnable &&
        isRealDataAllowedInChat(chat.getScope(options.channel), view.source) &&
        createButton(result?.isPartial ? "download" : result?.summary ? "runAgain" : "run", "run", handle),
      verified && !options.detailed && createButton("details", "show", handle),
      ...(verified ? createExampleButtons(view) : []),
    ]),
    ...(verified ? createResultActionParts(chat, view, options.channel) : []),
  ]);
}

/** It does not say what the leading program counts, which would tell those who still have to answer what to choose. */
export function createProvisionalCard(result: ResultView): Card {
  const title = formatPhrase("result.provisionalTitle", { answer: result.summary ?? "" });
  const headline = result.headline ? formatPhrase("result.provisionalTitle", { answer: result.headline }) : title;
  return createCard(title, createResultViewParts({ ...result, headline }, createPhraseText("result.provisional")));
}

/** An answer of one line leads, with the request after it. Any other follows the request. */
function createAnswerParts(
  view: UtteranceView,
  notifyParts: CardPart[],
  result: ResultView = { notes: [] },
): CardPart[] {
  const description = createDescriptionParts(view);
  return result.headline
    ? [
        ...createResultViewParts(result, ...description),
        ...notifyParts,
        createPhraseText("outcome.answers", { request: view.text }),
      ]
    : [createHeading(view.text), ...notifyParts, ...createResultViewParts(result, ...description)];
}

export function createDescriptionParts({ description }: UtteranceView): CardPart[] {
  return description ? [createTextPart(description)] : [];
}

function createProgramParts(
  chat: ChatContext,
  { program, portable, source }: UtteranceView,
  title: string,
): CardPart[] {
  if (program === null) return [];
  return [
    createCodeBlock(layOutProgram(chat.application.getScope(), source, program), title),
    ...(portable ? [createCodeBlock(portable, formatPhrase("outcome.portable"))] : []),
  ];
}

function createOutcomeDetailParts(chat: ChatContext, view: UtteranceView): CardPart[] {
  const { safest, dropped, status } = view;
  const [firstDropped] = dropped;
  return [
    ...(status === "verified"
      ? []
      : [
          ...createDescriptionParts(view),
          ...createProgramParts(
            chat,
            view,
            formatPhrase("outcome.best", { confidence: formatPercent(view.confidence) }),
          ),
        ]),
    ...(safest && safest.program !== view.program
      ? [createCodeBlock(safest.program, formatPhrase("outcome.safest"))]
      : []),
    ...createOptionalNote([
      status !== "verified" && safest?.program === view.program && formatPhrase("outcome.alsoSafest"),
      firstDropped &&
        formatPhrase("outcome.dropped", { count: dropped.length, reason: toSentence(firstDropped.reason) }),
    ]),
  ];
}
