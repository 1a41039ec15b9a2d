import type { Engine } from "../engine/api.js";
import type { CheckResult, Status, UtteranceSummary, UtteranceView } from "../engine/views.js";
import { listUtterancesWithComplaints } from "../store/utterances/complaints.js";
import {
  clearUnreadExplanationFlag,
  hasUnreadExplanations,
  listUtterancesWithUnreadExplanations,
} from "../store/utterances/unread-explanations.js";
import type { Session } from "./access/session.js";
import { listHeldRequests } from "./knowledge.js";

const REVIEW_STATUSES: Status[] = ["disputed", "stuck", "failed", "stale"];

/** Returns the engine if the actor may review request `id`. */
function authorizeReview(session: Session, id: string): Engine {
  const engine = session.authorize("review");
  session.scope.getUtterance(id);
  return engine;
}

/**
 * Returns the requests with complaints, those that answers cannot settle, those that await a sign-off, and then those with
 * unread explanations.
 */
export function listReviewQueue(session: Session): UtteranceSummary[] {
  const { store } = session.authorize("review");
  const listViews = (ids: string[]): UtteranceView[] =>
    ids.flatMap((id) => session.scope.findUtterance(id) ?? []).filter(({ discarded }) => !discarded);
  const queue = [
    ...listViews(listUtterancesWithComplaints(store)),
    ...session.scope.listUtterances({ statuses: REVIEW_STATUSES }),
    ...listHeldRequests(session),
    ...listViews(listUtterancesWithUnreadExplanations(store)).filter(({ explanations }) => explanations.length > 0),
  ];
  return [...new Map(queue.map((summary) => [summary.id, summary])).values()];
}

/** Verifies `program`, by default the leader, in the actor's name. */
export function approveRequest(session: Session, id: string, program?: string): Promise<void> {
  const { review } = authorizeReview(session, id);
  return review.approve(id, session.person, program).then(() => markRequestReviewed(session, id));
}

/** Runs `program` on every answered example. Changes nothing. */
export function checkProgramAsReviewer(session: Session, id: string, program: string): Promise<CheckResult> {
  return authorizeReview(session, id).review.check(id, program);
}

/** Splits each of `programs`, which are candidates of request `id`, into its clauses. */
export function listProgramClauses(session: Session, id: string, programs: string[]): Promise<string[][]> {
  return authorizeReview(session, id).sources.domain(session.scope.getUtterance(id).source).listClauses(programs);
}

/** Adds `program` as a leading candidate if it fails no answered example. */
export function addReviewerProgram(session: Session, id: string, program: string): Promise<CheckResult> {
  const { review, threads } = authorizeReview(session, id);
  return review.supply(id, program).then((result) => {
    if (result.failed.length === 0) threads.resolveComplaints(id);
    return result;
  });
}

/** Replaces the request by one for each of `texts`, and returns their ids. */
export function rewordRequest(session: Session, id: string, texts: string[]): string[] {
  return authorizeReview(session, id).review.reword(id, texts);
}

export function reopenRequest(session: Session, id: string): void {
  const { review, threads } = authorizeReview(session, id);
  review.reopen(id);
  threads.resolveComplaints(id);
}

export function discardRequest(session: Session, id: string): void {
  authorizeReview(session, id).review.discard(id);
}

export function areExplanationsUnread(session: Session, { id }: UtteranceSummary): boolean {
  return hasUnreadExplanations(session.authorize("review").store, id);
}

/** Takes request `id` out of the queue as far as its explanations and complaints go. Its program stays. */
export function markRequestReviewed(session: Session, id: string): void {
  const { store, threads } = authorizeReview(session, id);
  clearUnreadExplanationFlag(store, id);
  threads.resolveComplaints(id);
}
