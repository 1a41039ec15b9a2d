import { getSourceRevision } from "../../store/sources.js";
import type { Guarantees } from "../../store/utterances/progress.js";
import type { StatusReason } from "../../store/utterances/reasons.js";
import {
  getUtteranceBySeq,
  listUtterances,
  readUtteranceStepProgress,
  type UtteranceRecord,
} from "../../store/utterances/utterances.js";
import type { EngineContext } from "../context.js";
import { applyExternalUpdate, resetCandidatePool } from "../state/invalidation.js";

/**
 * If `reliedOn` is given, the utterance is restored once the source gives those guarantees again. Call within a
 * transaction.
 */
export function markUtteranceStale(
  context: EngineContext,
  utterance: UtteranceRecord,
  staleReason: StatusReason,
  reliedOn?: Guarantees,
): void {
  const { seq, status, reason, program, approvedBy } = utterance;
  const progress = readUtteranceStepProgress(context.store, seq);
  if (reliedOn && status !== "stale")
    progress.beforeStale = { status, reason, approvedBy, hadProgram: program !== null, reliedOn };
  applyExternalUpdate(context, seq, {
    status: "stale",
    reason: staleReason,
    approvedBy: null,
    progress,
  });
}

/** Restores the source's stale utterances whose required guarantees are all in `guarantees`. */
export async function restoreStaleUtterances(
  context: EngineContext,
  source: string,
  guarantees: Guarantees,
): Promise<void> {
  const { store } = context;
  const revision = getSourceRevision(store, source);
  for (const utterance of listUtterances(store, { source, statuses: ["stale"] })) {
    const { beforeStale, ...progress } = readUtteranceStepProgress(store, utterance.seq);
    if (!beforeStale) continue;
    const { reliedOn, hadProgram, ...previousState } = beforeStale;
    // Unsharing removed its program while it was stale.
    if (hadProgram && utterance.program === null) continue;
    if (
      !areGuaranteesMet(reliedOn, guarantees) ||
      !(await readsOnlyListedObjects(context, utterance, Object.keys(reliedOn)))
    )
      continue;
    store.derivedTransaction(() => {
      const { seq } = utterance;
      if (getSourceRevision(store, source) !== revision || getUtteranceBySeq(store, seq).status !== "stale") return;
      if (previousState.status === "preparing" || previousState.status === "open")
        resetCandidatePool(context, utterance);
      else applyExternalUpdate(context, seq, { ...previousState, progress });
    });
  }
}

function areGuaranteesMet(reliedOn: Guarantees, guarantees: Guarantees): boolean {
  return Object.entries(reliedOn).every(([objectName, hashes]) =>
    hashes.every((hash) => Object.hasOwn(guarantees, objectName) && guarantees[objectName]?.includes(hash)),
  );
}

/** A new column can make a name ambiguous or shadow it. A program that fails to run has empty `reads`. */
async function readsOnlyListedObjects(
  { domains }: EngineContext,
  { source, program }: UtteranceRecord,
  objectNames: string[],
): Promise<boolean> {
  if (program === null) return true;
  const { reads } = await domains.getDomain(source).inspect(program, []);
  return reads.length > 0 && reads.every((objectName) => objectNames.includes(objectName));
}
