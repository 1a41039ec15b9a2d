import type { Store } from "../../store/store.js";
import { inheritsEvidence, type PosteriorState } from "../posterior/posterior-state.js";
import { formatReasonTemplate } from "../views/reason-text.js";
import { findVerifiedParent } from "./parent-decisions.js";

/** Says that a follow-up rests on its parent's answers too. */
export function formatFollowUpCaveats(store: Store, { snapshot, pool }: PosteriorState): string[] {
  const parent = inheritsEvidence(pool) ? undefined : findVerifiedParent(store, snapshot.utterance.seq);
  return parent ? [formatReasonTemplate("untested", "follow-up", { id: parent.id })] : [];
}
