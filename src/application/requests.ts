import { getAt } from "../collections.js";
import { BUILT_IN_SOURCES } from "../domains/registry.js";
import type { Engine, Submission } from "../engine/api.js";
import type { UtteranceView } from "../engine/views.js";
import { findVerifiedRequestTemplates } from "../knowledge/template-lookup.js";
import { LIMITS } from "../limits.js";
import { CHAT_ORIGIN_JSON, type ChatOrigin } from "../store/chat/channels.js";
import { ChatPeople } from "../store/chat/people.js";
import type { Permission } from "./access/actor.js";
import { RefusalError } from "./access/refusal.js";
import type { Scope } from "./access/scope.js";
import type { Session } from "./access/session.js";

/** Returns the sources that a request may refer to without naming one. */
export function listDefaultSources({ scope }: Session): string[] {
  return scope.listSourceNames().filter((name) => !BUILT_IN_SOURCES.some((builtIn) => builtIn.name === name));
}

/** Returns the visible request on `source` with exactly this `text`, unless its dates have expired. */
export function findEarlierRequest({ scope }: Session, source: string, text: string): UtteranceView | undefined {
  const earlier = scope.listUtterances({ source, text }).find(({ expired }) => !expired);
  return earlier && scope.getUtterance(earlier.id);
}

/** Returns the latest day for which the words of `view` were verified with dates that have expired since. */
export function findExpiredVerificationDay(scope: Scope, { source, text }: UtteranceView): string | undefined {
  return scope.listUtterances({ source, text, statuses: ["verified"] }).findLast(({ expired }) => expired)?.expired
    ?.asOf;
}

/** Submits a request for which the model writes the candidates, within the actor's daily quota. */
export function askRequest(session: Session, source: string, text: string): UtteranceView {
  return submitWithinQuota(session, "participate", { source, text, urgent: true, ...getSubmitterAttribution(session) });
}

export function submitWithinQuota(session: Session, permission: Permission, submission: Submission): UtteranceView {
  const engine = session.authorize(permission);
  const source = session.scope.getSourceName(submission.source);
  const mayInherit = (): boolean =>
    findVerifiedRequestTemplates(engine.store, source, submission.text, session.scope.getFilter().visibleIn ?? null)
      .length > 0;
  if (!engine.hasModel && !submission.candidates?.length && !mayInherit())
    throw new RefusalError("no-model", "A new request needs candidates or a model, and no model is set.");
  const submitted = runWithinQuota(session, engine, () => engine.submit([{ ...submission, source }]));
  return session.scope.getUtterance(getAt(submitted, 0).id);
}

/** Tries request `id` again if it has failed, within the actor's daily quota. */
export function retryFailedRequest(session: Session, id: string): UtteranceView {
  const engine = session.authorize("participate");
  if (session.scope.getUtterance(id).status === "failed")
    runWithinQuota(session, engine, () => engine.review.reopen(id));
  return session.scope.getUtterance(id);
}

/** Runs the pending steps of request `id`, and returns its state after them. */
export async function runPendingRequestSteps(session: Session, id: string): Promise<UtteranceView> {
  await session.authorize("participate").drain({ utterance: session.scope.getUtterance(id).id });
  return session.scope.getUtterance(id);
}

/** Returns the fields that record who submitted a request in chat, and where. The origin decides who may see it. */
export function getSubmitterAttribution(
  { actor, person }: Session,
  options: Pick<ChatOrigin, "bulk"> = {},
): Pick<Submission, "asker" | "origin"> {
  return actor.channel ? { asker: person, origin: CHAT_ORIGIN_JSON.validate({ ...actor.channel, ...options }) } : {};
}

/** Counts one request and runs `action` in one transaction, so that a rejected request is not counted. */
function runWithinQuota<Result>(session: Session, { store }: Engine, action: () => Result): Result {
  const { actor, person, clock } = session;
  const limit = LIMITS.chatRequestsPerPersonPerDay;
  return store.transaction(() => {
    if (actor.role !== "operator" && !new ChatPeople(store).tryConsumeRequestQuota(person, limit, clock()))
      throw new RefusalError("request-quota", `${person} has reached the limit of ${limit} requests a day.`, { limit });
    return action();
  });
}
