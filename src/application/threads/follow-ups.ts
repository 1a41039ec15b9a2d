import type { UtteranceView } from "../../engine/views.js";
import type { ReplyReading } from "../../proposer/proposer.js";
import { RefusalError } from "../access/refusal.js";
import type { Session } from "../access/session.js";
import { findEarlierRequest, getSubmitterAttribution, submitWithinQuota } from "../requests.js";

/** Has the model read a reply to the result of request `id`, at the actor's cost. Undefined if no model can. */
export function readResultReply(
  session: Session,
  id: string,
  reply: { text: string; isFollowUp: boolean },
): Promise<ReplyReading | undefined> {
  const { threads } = session.authorize("participate");
  return threads.readReply({ ...reply, id: session.scope.getUtterance(id).id, person: session.person });
}

/** Submits `text`, a complete question, as a follow-up of request `parentId`, unless it was asked before. */
export function askFollowUp(session: Session, parentId: string, text: string): UtteranceView {
  const { id: parent, source } = session.scope.getUtterance(parentId);
  return (
    findEarlierRequest(session, source, text) ??
    submitWithinQuota(session, "participate", {
      source,
      text,
      parent,
      urgent: true,
      ...getSubmitterAttribution(session),
    })
  );
}

/** Lets every channel that may see its source see request `id`. Only its asker may do so. */
export function shareRequest(session: Session, id: string): void {
  const { threads } = session.authorize("participate");
  if (session.scope.getUtterance(id).asker !== session.person)
    throw new RefusalError("not-author", `Only its asker can share the request "${id}".`);
  threads.clearOrigin(id);
}
