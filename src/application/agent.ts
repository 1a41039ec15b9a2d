// The use cases of a program that writes SQL for the team. It can consult and submit, but never answer or approve.

import { randomBytes } from "node:crypto";
import type { ProgramDifference } from "../domains/domain.js";
import type { CheckResult, ConventionView, UtteranceSummary, UtteranceView } from "../engine/views.js";
import { diffProgramPair, type ProgramPair } from "../exchange/batch-diff.js";
import { rankBySimilarity } from "../text-similarity.js";
import type { Actor } from "./access/actor.js";
import type { Session } from "./access/session.js";
import { listKnowledge } from "./knowledge.js";
import { findEarlierRequest, submitWithinQuota } from "./requests.js";

/** An agent sees what a public channel named "mcp" would, so a source that lists its channels must list that one. */
export const AGENT_ACTOR: Actor = { role: "agent", person: "mcp:agent", channel: { platform: "mcp", channel: "mcp" } };

export interface SourceDescription {
  name: string;
  description?: string;
  language: string;
  /** The part of the schema that is relevant to the question, without private values. */
  schema: string;
  notes: string[];
  /** The rules of owners, and the conventions that answers have shown and none has contradicted. */
  conventions: Pick<ConventionView, "status" | "text">[];
}

/** Returns `view` with today's dates in its program, or undefined if its dates have expired and cannot be moved. */
async function renewProgramDates(session: Session, view: UtteranceView): Promise<UtteranceView | undefined> {
  if (!view.expired || view.program === null) return view;
  const { request, asOf } = view.expired;
  const domain = session.authorize("consult").sources.domain(view.source);
  const program = await domain.bindTemplate(request, view.program, request, asOf);
  return program === null ? undefined : { ...view, text: request, program };
}

/** Returns up to `limit` verified requests that share a word with `question`, most similar first. */
export async function searchVerifiedRequests(
  session: Session,
  question: string,
  { source, limit }: { source?: string; limit: number },
): Promise<UtteranceView[]> {
  const heldIds = session.authorize("consult").knowledge.listHeldIds();
  const verified = session.scope
    .listUtterances({ source, statuses: ["verified"] })
    .filter(({ id }) => !heldIds.has(id));
  const getRequest = ({ text, expired }: UtteranceSummary): string => expired?.request ?? text;
  const getKey = (summary: UtteranceSummary): string => `${summary.source}:${getRequest(summary)}`;
  const latestByKey = new Map(verified.map((summary) => [getKey(summary), summary]));
  const current = verified.filter((summary) => !summary.expired || latestByKey.get(getKey(summary)) === summary);
  const views: UtteranceView[] = [];
  for (const { item, score } of rankBySimilarity(question, current, getRequest)) {
    if (score <= 0 || views.length === limit) break;
    const view = await renewProgramDates(session, session.scope.getUtterance(item.id));
    if (view) views.push(view);
  }
  return views;
}

/** Returns what apel's own model would be told about `source` for `question`. */
export async function describeSource(session: Session, source: string, question: string): Promise<SourceDescription> {
  const { sources } = session.authorize("consult");
  const { name, description, notes } = sources.get(session.scope.getSourceName(source));
  const { language, context } = await sources.domain(name).brief(question);
  const conventions = listKnowledge(session, name).flatMap(({ status, text }) =>
    ["rule", "established", "tentative"].includes(status) ? { status, text } : [],
  );
  return { name, description, language, schema: context, notes, conventions };
}

/** Runs `program` on the answered examples of request `id`. Changes nothing. */
export function checkProgramAgainstAnswers(session: Session, id: string, program: string): Promise<CheckResult> {
  return session.authorize("consult").review.check(session.scope.getUtterance(id).id, program);
}

export function findProgramDifference(session: Session, { source, a, b }: ProgramPair): Promise<ProgramDifference> {
  return diffProgramPair(session.authorize("consult"), { source: session.scope.getSourceName(source), a, b });
}

/**
 * Submits a request with the agent's own `programs` as candidates. It has no asker, because what a request says of
 * examples counts as its asker's answers.
 */
export function submitForVerification(
  session: Session,
  source: string,
  text: string,
  programs: string[],
): UtteranceView {
  const candidates = programs.map((program) => ({ program }));
  // The default id comes from the words, and could be that of a private channel's request.
  const id = findEarlierRequest(session, source, text)?.id ?? `agent-${randomBytes(5).toString("hex")}`;
  return submitWithinQuota(session, "consult", { id, source, text, candidates });
}
