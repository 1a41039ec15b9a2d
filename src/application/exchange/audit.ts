import type { Example } from "../../domains/domain.js";
import type { UtteranceView } from "../../engine/views.js";
import { findSubmittedAuditProgram } from "../../store/utterances/proposals.js";
import type { Session } from "../access/session.js";
import { runPendingRequestSteps } from "../requests.js";

export type AuditVerdict = NonNullable<UtteranceView["audit"]> & {
  /** An example on which the audited program differs from the program that an owner approved. */
  difference?: Example;
};

/** Returns the current verdict on the program that was submitted for audit with request `id`. */
export async function getAuditVerdict(
  session: Session,
  id: string,
): Promise<{ view: UtteranceView; audit: AuditVerdict }> {
  const engine = session.authorize("review");
  let view = session.scope.getUtterance(id);
  // An edited program has no verdict until the stored questions are replayed on it.
  if (!view.audit || (view.approvedBy && view.busy)) view = await runPendingRequestSteps(session, id);
  const { source, approvedBy, program, audit } = view;
  // A discarded request ignores edits, so its stored verdict may refer to a different program.
  if (!audit || view.discarded)
    return { view, audit: { program: findSubmittedAuditProgram(engine.store, id) ?? "", verdict: "undecided" } };
  if (!approvedBy || !program || audit.verdict !== "refuted" || audit.question) return { view, audit };
  const comparison = await engine.sources.domain(source).diff(audit.program, program);
  return { view, audit: comparison.verdict === "different" ? { ...audit, difference: comparison.example } : audit };
}
