import {
  addKnowledgeRule,
  confirmConvention,
  getConvention,
  listKnowledge,
  retractConvention,
} from "../../application/knowledge.js";
import { createConventionCard, createKnowledgeListCard } from "../cards/knowledge.js";
import {
  createCardResponse,
  createDeferredResponse,
  createUserError,
  type InteractionContext,
} from "../context/interaction-context.js";
import { formatPhrase } from "../messages/phrases.js";
import type { Card } from "../platform/card.js";
import type { PrivateResponse } from "../platform/events.js";

const RULE_ARGUMENT = /^(?<source>[^\s:]+):\s*(?:(?!select\b)(?<term>[^=]+)=\s*)?(?<query>\S.*)$/is;

function buildConventionCard({ session }: InteractionContext, id: string, note?: string): Card {
  return createConventionCard(getConvention(session, id), session.hasPermission("review"), note);
}

export function showKnowledgePage(interaction: InteractionContext, start = "0"): PrivateResponse {
  return createCardResponse(createKnowledgeListCard(listKnowledge(interaction.session), Number(start)));
}

/** Explains convention `id`, or lists them all if that is empty. */
export function showKnowledge(interaction: InteractionContext, id: string): PrivateResponse {
  return id === "" ? showKnowledgePage(interaction) : createCardResponse(buildConventionCard(interaction, id));
}

export function submitConventionConfirmation(interaction: InteractionContext, id: string): PrivateResponse {
  const cards = confirmConvention(interaction.session, id).then(() => [buildConventionCard(interaction, id)]);
  return interaction.createReplacingResponse([], cards);
}

export function submitConventionRetraction(interaction: InteractionContext, id: string): PrivateResponse {
  const note = formatPhrase("knowledge.reopened", { count: retractConvention(interaction.session, id).length });
  return interaction.createReplacingResponse([buildConventionCard(interaction, id, note)]);
}

/** `text` is "SOURCE: QUERY" or "SOURCE: TERM = QUERY". */
export function submitKnowledgeRule({ session }: InteractionContext, text: string): PrivateResponse {
  session.assertPermission("review");
  const { source, term, query } = RULE_ARGUMENT.exec(text)?.groups ?? {};
  if (!source || !query) throw createUserError("knowledge.ruleUsage");
  return createDeferredResponse(
    addKnowledgeRule(session, source, query, term).then((rules) => [createKnowledgeListCard(rules, 0)]),
  );
}
