import type { Session } from "../access/session.js";

/** Reports that the result of request `id` looks wrong. It replaces the actor's complaint with the same `complaint.id`. */
export function reportWrongResult(session: Session, id: string, complaint: { id: string; text: string }): void {
  const { threads } = session.authorize("participate");
  threads.putComplaint(session.scope.getUtterance(id).id, { ...complaint, person: session.person });
}

/** Does nothing unless the actor made the complaint `complaintId` about request `id`. */
export function withdrawOwnComplaint(session: Session, id: string, complaintId: string): void {
  const { threads } = session.authorize("participate");
  const { complaints } = session.scope.getUtterance(id);
  if (complaints.some((complaint) => complaint.id === complaintId && complaint.person === session.person))
    threads.eraseComplaint(complaintId);
}
