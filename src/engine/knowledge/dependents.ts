// Reopens the utterances that relied on knowledge which no longer holds. Call every synchronous function within a
// transaction.

import type { PortableDecision } from "../../domains/knowledge.js";
import { hashText } from "../../hash.js";
import { readConventionAssessment } from "../../knowledge/convention-lookup.js";
import { resemblesObjectingRequest } from "../../knowledge/convention-status.js";
import {
  deleteEvidenceRejectingDecision,
  listConventionsWithEvidenceFrom,
} from "../../store/knowledge/convention-evidence.js";
import { listConventionUses, replaceConventionUses } from "../../store/knowledge/convention-uses.js";
import { deleteConvention, listConventions, setConventionState } from "../../store/knowledge/conventions.js";
import { listTemplateUses } from "../../store/knowledge/templates.js";
import { readCandidatePool } from "../../store/utterances/pools.js";
import type { Withdrawal } from "../../store/utterances/reasons.js";
import {
  getUtteranceBySeq,
  listUtterances,
  type UtteranceRecord,
  updateUtterance,
} from "../../store/utterances/utterances.js";
import type { SourceChange } from "../api.js";
import type { EngineContext } from "../context.js";
import { resetCandidatePool } from "../state/invalidation.js";
import { listViolatedRuleIds } from "./convention-repair.js";

/** Their answers are kept, so one that needs no knowledge is verified again without a question. */
export function reopenDependentUtterances(context: EngineContext, seqs: number[], cause: Withdrawal["cause"]): void {
  const { store } = context;
  // Reopening one may call this again, which then finds none of the others.
  for (const seq of seqs) replaceConventionUses(store, seq, []);
  for (const seq of seqs) {
    const utterance = getUtteranceBySeq(store, seq);
    if (utterance.status === "verified") updateUtterance(store, seq, { withdrawal: { cause } });
    resetCandidatePool(context, utterance);
  }
}

/** As in `weightCandidatesByConventions`, rules do not apply to a program that an owner approved, supplied or audits. */
function isExemptFromRules({ store }: EngineContext, { seq, approvedBy, program }: UtteranceRecord): boolean {
  const candidates = readCandidatePool(store, seq)?.pool.candidates ?? [];
  return (
    approvedBy !== null || candidates.some((candidate) => candidate.program === program && candidate.suppliedInBatch)
  );
}

/** Reopens the verified, stuck and disputed utterances of `source` whose program breaks one of `ruleIds`. */
export async function reopenRuleViolations(context: EngineContext, source: string, ruleIds: number[]): Promise<void> {
  const { store, domains } = context;
  const violations: UtteranceRecord[] = [];
  for (const utterance of listUtterances(store, { source, statuses: ["verified", "stuck", "disputed"] })) {
    if (utterance.program === null) continue;
    const job = { context, domain: domains.getDomain(source, utterance.seq), snapshot: { utterance } };
    const violatedIds = await listViolatedRuleIds(job, utterance.program);
    if (violatedIds.some((id) => ruleIds.includes(id))) violations.push(utterance);
  }
  store.transaction(() => {
    // An utterance may have changed while the others were checked.
    const seqs = violations.flatMap(({ seq, program }) => {
      const current = getUtteranceBySeq(store, seq);
      const isCurrent = current.program === program && current.status !== "stale" && !current.discarded;
      return isCurrent && !isExemptFromRules(context, current) ? seq : [];
    });
    // Dependents come first, or reopening their template would give them another cause.
    reopenDependentUtterances(
      context,
      seqs.toSorted((a, b) => b - a),
      "rule-violated",
    );
  });
}

/** Call whenever the status of `utterance` has been decided. A stale one takes its dependents with it already. */
export function reviseDependentUtterances(context: EngineContext, { seq, source, status }: UtteranceRecord): void {
  const { store } = context;
  const invalidUses = listTemplateUses(store, seq).filter(({ template, programHash }) => {
    const { status, discarded, program } = getUtteranceBySeq(store, template);
    return status !== "stale" && (status !== "verified" || discarded || hashText(program ?? "") !== programHash);
  });
  reopenDependentUtterances(
    context,
    invalidUses.map(({ dependent }) => dependent),
    "template-withdrawn",
  );
  const ids = status === "stale" ? [] : listConventionsWithEvidenceFrom(store, seq, source);
  for (const record of ids.length > 0 ? listConventions(store, { ids }) : []) {
    const settledUses = listConventionUses(store, record.id).filter((use) => use.isSettled && use.seq !== seq);
    if (settledUses.length === 0 || record.state === "confirmed") continue;
    const convention = readConventionAssessment(context, record);
    const doubtfulSeqs = settledUses.flatMap((use) =>
      convention.status !== "established" || resemblesObjectingRequest(convention, use.request) ? use.seq : [],
    );
    reopenDependentUtterances(context, doubtfulSeqs, "convention-in-doubt");
  }
}

/** Erases the knowledge that spells a value which is no longer shared, and ends the rules that read what changed. */
export function invalidateKnowledge({ store }: EngineContext, source: string, change: SourceChange): void {
  const { changed = [], unshared = [], privateValuesIn } = change;
  const changedNames = new Set(changed.map((name) => name.toLowerCase()));
  const hasPrivateValue = ({ value }: PortableDecision): boolean =>
    unshared.length > 0 && !!privateValuesIn?.(value ?? "").length;
  if (unshared.length > 0) deleteEvidenceRejectingDecision(store, source, hasPrivateValue);
  for (const { id, decision, columns, state, isFromSettings } of listConventions(store, { source })) {
    // What an owner has written in the settings stays there, like a value in the schema.
    if (!isFromSettings && hasPrivateValue(decision)) deleteConvention(store, id);
    else if (state === "confirmed" && columns.some((column) => changedNames.has(column.toLowerCase())))
      setConventionState(store, id, "lapsed");
  }
}
