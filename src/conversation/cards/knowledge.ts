import type { ConventionEvidenceView, ConventionView } from "../../engine/views.js";
import {
  createButtonRows,
  createCard,
  createHeading,
  createOptionalNote,
  createPhraseCard,
  createPhraseText,
  createTextPart,
  truncateText,
} from "../messages/card-builders.js";
import { formatPhrase } from "../messages/phrases.js";
import type { Card } from "../platform/card.js";
import { buildActionId, createButton } from "../routing/action-ids.js";

const MAX_LISTED_CONVENTIONS = 10;
const MAX_LISTED_REQUESTS = 5;
const MAX_ITEM_LENGTH = 160;

/** Lists one page of `conventions`, starting at index `start`. */
export function createKnowledgeListCard(conventions: ConventionView[], start: number): Card {
  const end = start + MAX_LISTED_CONVENTIONS;
  const listed = conventions.slice(start, end);
  if (listed.length === 0) return createPhraseCard("knowledge.empty");
  const lines = listed.map(({ id, source, status, text }) =>
    formatPhrase("knowledge.line", { id, source, status, text: truncateText(text, MAX_ITEM_LENGTH) }),
  );
  const buttons = listed.map(({ id }) => ({
    id: buildActionId("convention", id),
    label: formatPhrase("button.numbered", { number: id }),
  }));
  return createPhraseCard(
    "knowledge.heading",
    {},
    createTextPart(lines.join("\n")),
    ...createButtonRows([...buttons, end < conventions.length && createButton("moreKnowledge", "knowledge", end)]),
  );
}

/** Returns one paragraph each for the supporting, the contradicting and the dependent requests, if there are any. */
export function formatConventionEvidence({ supports, objections, dependents }: ConventionView): string[] {
  const formatRequest = ({ utterance, request }: ConventionView["dependents"][number]): string =>
    formatPhrase("knowledge.request", { id: utterance, request: truncateText(request, MAX_ITEM_LENGTH) });
  const formatEvidence = (evidence: ConventionEvidenceView): string =>
    formatPhrase("knowledge.evidence", {
      request: formatRequest(evidence),
      count: evidence.peopleCount,
      rejected: truncateText(evidence.rejected.join(" "), MAX_ITEM_LENGTH),
    });
  const sections = {
    supports: supports.map(formatEvidence),
    objections: objections.map(formatEvidence),
    dependents: dependents.map(formatRequest),
  };
  return Object.entries(sections).flatMap(([key, lines]) =>
    lines.length > 0
      ? [formatPhrase(`knowledge.${key}`, { count: lines.length }), ...lines.slice(0, MAX_LISTED_REQUESTS)].join("\n")
      : [],
  );
}

export function createConventionCard(convention: ConventionView, canReview: boolean, note?: string): Card {
  const { id, text, status, supports } = convention;
  return createCard(text, [
    createHeading(formatPhrase("knowledge.title", { id, source: convention.source })),
    createTextPart(text),
    createPhraseText(`knowledge.${status}`),
    ...formatConventionEvidence(convention).map((paragraph) => createTextPart(paragraph)),
    ...createOptionalNote([note]),
    ...createButtonRows([
      supports[0] && createButton("conventionExample", "example", supports[0].question),
      canReview && status !== "rule" && createButton("confirmConvention", "confirm-convention", id),
      canReview && status !== "retracted" && createButton("retractConvention", "retract-convention", id),
    ]),
  ]);
}
