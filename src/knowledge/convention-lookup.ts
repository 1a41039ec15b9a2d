import { listConventionEvidence } from "../store/knowledge/convention-evidence.js";
import type { Audience, ConventionRecord } from "../store/knowledge/conventions.js";
import type { Store } from "../store/store.js";
import { type AssessedConvention, assessConvention } from "./convention-status.js";

export function readConventionAssessment(
  { store, policy }: { store: Store; policy: { people: number } },
  record: ConventionRecord,
  visibleIn?: Audience,
): AssessedConvention {
  return assessConvention(record, listConventionEvidence(store, record, visibleIn), policy.people);
}
