import { listSettledConventionIds } from "../../store/knowledge/convention-uses.js";
import { listConventions } from "../../store/knowledge/conventions.js";
import type { Store } from "../../store/store.js";
import { inheritsEvidence, type PosteriorState } from "../posterior/posterior-state.js";
import { formatReasonTemplate } from "../views/reason-text.js";
import { formatConvention } from "./convention-text.js";

/** Returns one sentence for each thing that the leader takes from the team's knowledge, and not from its own answers. */
export function formatKnowledgeCaveats(store: Store, { snapshot: { utterance }, pool }: PosteriorState): string[] {
  if (inheritsEvidence(pool)) return [formatReasonTemplate("untested", "inherited", { id: pool.template.id })];
  if (pool.template?.needsConfirmation) return [formatReasonTemplate("untested", "reworded", { id: pool.template.id })];
  if (!pool.conventions?.length || utterance.status !== "verified") return [];
  return listConventions(store, { ids: listSettledConventionIds(store, utterance.seq) }).map((record) =>
    formatReasonTemplate("untested", "settled-convention", {
      id: `${record.id}`,
      convention: formatConvention(record),
    }),
  );
}
