// Checking a source's utterances against a new rule or new data takes the sandbox, so it cannot share the change's
// transaction. That transaction records the check instead, and another process finishes it if this one does not.

import { SourceUnavailableError } from "../../errors.js";
import { revokeLease, revokeOrphanedLeases, tryAcquireLease } from "../../store/leases.js";
import {
  deleteSourceCheck,
  insertSourceCheck,
  listSourceChecks,
  type SourceCheck,
  type SourceCheckContent,
} from "../../store/source-checks.js";
import { getSourceRevision } from "../../store/sources.js";
import type { EngineContext } from "../context.js";
import { reopenRuleViolations } from "../knowledge/dependents.js";
import { type RevalidationOutcome, revalidateSource } from "./revalidation.js";

function getCheckLeaseName({ id }: SourceCheck): string {
  return `source check ${id}`;
}

/** Call within the transaction of the change, and then pass the result to `runSourceCheck`. */
export function beginSourceCheck({ store }: EngineContext, source: string, content: SourceCheckContent): SourceCheck {
  const check = insertSourceCheck(store, source, content);
  // The lease is never renewed: running a check twice is harmless, and its expiry spaces the attempts.
  tryAcquireLease(store, getCheckLeaseName(check));
  return check;
}

export async function runSourceCheck(context: EngineContext, check: SourceCheck): Promise<RevalidationOutcome> {
  const { store } = context;
  const { id, source, ruleIds, unrecordedAssumptions } = check;
  const hasSource = (): boolean => Boolean(getSourceRevision(store, source));
  if (ruleIds.length > 0 && hasSource()) await reopenRuleViolations(context, source, ruleIds);
  const outcome =
    unrecordedAssumptions && hasSource()
      ? await revalidateSource(context, source, new Map(unrecordedAssumptions))
      : { reopened: [], stale: [] };
  store.derivedTransaction(() => {
    deleteSourceCheck(store, id);
    revokeLease(store, getCheckLeaseName(check));
  });
  return outcome;
}

/** Runs the checks that a killed process or an unavailable source left unfinished. */
export async function resumeSourceChecks(context: EngineContext): Promise<void> {
  const { store, closeSignal, onError } = context;
  for (const check of listSourceChecks(store)) {
    if (closeSignal.aborted) return;
    revokeOrphanedLeases(store);
    if (!store.derivedTransaction(() => tryAcquireLease(store, getCheckLeaseName(check)))) continue;
    await runSourceCheck(context, check).catch((error) => {
      if (!closeSignal.aborted && !(error instanceof SourceUnavailableError)) onError(error);
    });
  }
}
