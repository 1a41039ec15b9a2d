import { isDeepStrictEqual } from "node:util";
import type { AssumptionFailure } from "../../domains/assumptions.js";
import { getSourceRevision, upsertSourceRow } from "../../store/sources.js";
import { getLastAnswerId } from "../../store/utterances/answers.js";
import {
  listUtterances,
  readUtteranceStepProgress,
  type UtteranceRecord,
  updateUtterance,
} from "../../store/utterances/utterances.js";
import type { EngineContext } from "../context.js";
import { markUtteranceStale } from "../operations/staleness.js";
import { resetCandidatePool } from "../state/invalidation.js";

// Call every function here within a transaction.

/** Returns the failure that decides what happens to the utterance: one that invalidates its examples, if any. */
export function findDecisiveFailure(failures: AssumptionFailure[]): AssumptionFailure | undefined {
  return (
    failures.find(({ remedy }) => remedy.kind === "invalidate") ??
    failures.find(({ remedy }) => remedy.kind !== "report")
  );
}

/**
 * Compares the utterance's candidates again, which raises any question that the false assumption hid. If its examples
 * no longer resemble the data, it becomes stale instead, and its answers no longer count towards verification.
 */
export function reopenUtterance(
  context: EngineContext,
  utterance: UtteranceRecord,
  { finding, remedy }: AssumptionFailure,
): void {
  const { store } = context;
  if (remedy.kind === "invalidate") {
    updateUtterance(store, utterance.seq, { reopenedAfterAnswer: getLastAnswerId(store) });
    markUtteranceStale(context, utterance, { code: "examples-outdated", finding });
  } else {
    updateUtterance(store, utterance.seq, { withdrawal: { cause: "assumption-failed", finding } });
    resetCandidatePool(context, utterance);
  }
}

/**
 * Stores a `definition` that no longer makes the assumptions of `failures`, and reopens the utterances that may have
 * relied on them. Does nothing unless the source still has `revision`, so that it never undoes an owner's change.
 */
export function relaxSourceAssumptions(
  context: EngineContext,
  { name, revision, definition }: { name: string; revision?: string; definition: unknown },
  failures: AssumptionFailure[],
): void {
  const { store, domains } = context;
  if (definition === undefined || getSourceRevision(store, name) !== revision) return;
  upsertSourceRow(store, { ...domains.getSource(name), definition });
  for (const utterance of listUtterances(store, { source: name, statuses: ["preparing", "open", "verified"] })) {
    if (utterance.status !== "verified") {
      if (utterance.program !== null) resetCandidatePool(context, utterance);
      continue;
    }
    const assumptions = readUtteranceStepProgress(store, utterance.seq).lastValidation?.assumptions ?? [];
    const failure = failures.find(
      ({ assumption, remedy }) =>
        remedy.kind === "ask" && assumptions.some(({ claim }) => isDeepStrictEqual(claim, assumption.claim)),
    );
    if (failure) reopenUtterance(context, utterance, failure);
  }
}
