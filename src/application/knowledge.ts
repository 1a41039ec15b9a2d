import { extractRequestTerms } from "../domains/sql/knowledge/request-reading.js";
import type { Knowledge } from "../engine/api.js";
import type { ConventionView, UtteranceSummary } from "../engine/views.js";
import { RefusalError } from "./access/refusal.js";
import type { Session } from "./access/session.js";

/** Both people who participate and agents that consult may read. */
function authorizeKnowledgeRead(session: Session): Knowledge {
  return session.authorize(session.hasPermission("participate") ? "participate" : "consult").knowledge;
}

/** Returns the conventions and rules that the session may see, with only the evidence that it may see. */
export function listKnowledge(session: Session, source?: string): ConventionView[] {
  const knowledge = authorizeKnowledgeRead(session);
  const { scope } = session;
  return knowledge.list({
    ...scope.getFilter(),
    ...(source !== undefined && { sources: [scope.getSourceName(source)] }),
  });
}

/** `id` is as a person typed it. A convention outside the session's scope is reported as unknown. */
export function getConvention(session: Session, id: string): ConventionView {
  const knowledge = authorizeKnowledgeRead(session);
  const [convention] = /^\d+$/.test(id) ? knowledge.list({ ...session.scope.getFilter(), id: Number(id) }) : [];
  if (convention) return convention;
  throw new RefusalError("unknown-convention", `There is no convention "${id}". "apel knowledge" shows their numbers.`);
}

function authorizeConventionChange(session: Session, id: string): Knowledge {
  const { knowledge } = session.authorize("review");
  getConvention(session, id);
  return knowledge;
}

/** Adds the rules that `program` states, for requests with `term` or else for all, and returns them. */
export async function addKnowledgeRule(
  session: Session,
  source: string,
  program: string,
  term?: string,
): Promise<ConventionView[]> {
  const { knowledge } = session.authorize("review");
  const ids = await knowledge.addRule(session.scope.getSourceName(source), program, term);
  return ids.map((id) => getConvention(session, `${id}`));
}

/** Makes the convention a rule. */
export function confirmConvention(session: Session, id: string): Promise<void> {
  return authorizeConventionChange(session, id).confirm(Number(id));
}

/** Stops applying the convention or rule. Returns the ids of the requests in scope that this reopened. */
export function retractConvention(session: Session, id: string): string[] {
  const reopenedIds = authorizeConventionChange(session, id).retract(Number(id));
  return reopenedIds.filter((reopenedId) => session.scope.findUtterance(reopenedId));
}

/** Returns the verified requests that are not exported until an owner signs them off. */
export function listHeldRequests(session: Session, source?: string): UtteranceSummary[] {
  const heldIds = session.authorize("review").knowledge.listHeldIds();
  const verified = heldIds.size > 0 ? session.scope.listUtterances({ source, statuses: ["verified"] }) : [];
  return verified.filter(({ id }) => heldIds.has(id));
}

/** Returns those of an owner's `notes` that share a term with `request`, those that share the most first. */
export function selectNotesForRequest(notes: string[], request: string): string[] {
  const requestTerms = new Set(extractRequestTerms(request, []));
  const countSharedTerms = (note: string): number =>
    extractRequestTerms(note, []).filter((term) => requestTerms.has(term)).length;
  return notes
    .map((note) => ({ note, count: countSharedTerms(note) }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count)
    .map(({ note }) => note);
}
