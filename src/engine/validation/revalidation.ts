import { getAt } from "../../collections.js";
import type { Assumption, AssumptionCheck, AssumptionResult } from "../../domains/assumptions.js";
import { hashText } from "../../hash.js";
import { getSourceRevision } from "../../store/sources.js";
import {
  getUtteranceBySeq,
  listUtterances,
  readUtteranceStepProgress,
  type UtteranceRecord,
} from "../../store/utterances/utterances.js";
import type { EngineContext } from "../context.js";
import { applyExternalUpdate } from "../state/invalidation.js";
import { findDecisiveFailure, relaxSourceAssumptions, reopenUtterance } from "./reopening.js";
import { checkAssumptions, scheduleRetry } from "./retries.js";
import { findProgramValidation } from "./validation-state.js";

/** Keyed by `UtteranceRecord.seq`. */
type AssumptionsByUtterance = Map<number, Assumption[]>;

/** The ids of the utterances that lost their verification, and of those that became stale. */
export interface RevalidationOutcome {
  reopened: string[];
  stale: string[];
}

type ActiveUtterance = UtteranceRecord & { program: string };

function listActiveUtterances({ store }: EngineContext, source: string): ActiveUtterance[] {
  return listUtterances(store, { source, statuses: ["open", "verified", "disputed", "stuck"] }).flatMap(
    ({ program, ...utterance }) => (program === null ? [] : { ...utterance, program }),
  );
}

/**
 * Returns what the examples so far assumed, for the utterances that have no record of it: those that are not verified
 * yet, or were verified by an earlier release. Call it before the old definition is replaced.
 */
export async function listUnrecordedAssumptions(
  context: EngineContext,
  source: string,
  active: ActiveUtterance[] = listActiveUtterances(context, source),
): Promise<AssumptionsByUtterance> {
  const utterances = active.filter(
    ({ seq, program }) => !findProgramValidation(readUtteranceStepProgress(context.store, seq), program),
  );
  if (utterances.length === 0) return new Map();
  const lists = await context.domains.getDomain(source).listAssumptions(utterances.map(({ program }) => program));
  return new Map(utterances.map(({ seq }, index) => [seq, getAt(lists, index)]));
}

/** Checks the assumptions of all of a source's utterances, after the source has been read again. */
export function revalidateSource(
  context: EngineContext,
  name: string,
  unrecorded: AssumptionsByUtterance,
): Promise<RevalidationOutcome> {
  return revalidateUtterances(context, name, listActiveUtterances(context, name), unrecorded);
}

/** Does nothing unless utterance `id` is verified. */
export async function revalidateUtterance(context: EngineContext, id: string): Promise<void> {
  const { program, ...utterance } = context.stateCache.getUtterance(id);
  if (utterance.status !== "verified" || utterance.discarded || program === null) return;
  const utterances = [{ ...utterance, program }];
  const unrecorded = await listUnrecordedAssumptions(context, utterance.source, utterances);
  await revalidateUtterances(context, utterance.source, utterances, unrecorded);
}

async function revalidateUtterances(
  context: EngineContext,
  name: string,
  utterances: ActiveUtterance[],
  unrecorded: AssumptionsByUtterance,
): Promise<RevalidationOutcome> {
  const { store, domains } = context;
  const entries = utterances.flatMap(({ seq, program }) => {
    const assumptions =
      findProgramValidation(readUtteranceStepProgress(store, seq), program)?.assumptions ?? unrecorded.get(seq);
    return assumptions ? { seq, check: { program, assumptions } } : [];
  });
  if (entries.length === 0) return { reopened: [], stale: [] };
  const revision = getSourceRevision(store, name);
  const { results, definition } = await checkAssumptions(
    context,
    domains.getDomain(name),
    entries.map(({ check }) => check),
  );
  return store.transaction(() => {
    const outcome: RevalidationOutcome = { reopened: [], stale: [] };
    for (const [index, { seq, check }] of entries.entries()) {
      const utterance = getUtteranceBySeq(store, seq);
      if (utterance.program !== check.program || utterance.status === "stale") continue;
      applyAssumptionResult(context, utterance, check, getAt(results, index));
      const { status } = getUtteranceBySeq(store, seq);
      if (status === "stale") outcome.stale.push(utterance.id);
      else if (utterance.status === "verified" && status !== "verified") outcome.reopened.push(utterance.id);
    }
    const failures = results.flatMap((result) => result.failures);
    relaxSourceAssumptions(context, { name, revision, definition }, failures);
    return outcome;
  });
}

function applyAssumptionResult(
  context: EngineContext,
  utterance: UtteranceRecord,
  { program, assumptions }: AssumptionCheck,
  { failures, unavailable }: AssumptionResult,
): void {
  const { seq, status } = utterance;
  const progress = readUtteranceStepProgress(context.store, seq);
  const previous = findProgramValidation(progress, program);
  // The "validate" step deals with the other failures of a program that is not verified yet.
  const failure = findDecisiveFailure(
    failures.filter(({ remedy }) => status === "verified" || remedy.kind === "ask" || remedy.kind === "invalidate"),
  );
  if (failure) {
    reopenUtterance(context, utterance, failure);
  } else if (status !== "verified") {
    if (previous) applyExternalUpdate(context, seq, { progress: { ...progress, lastValidation: undefined } });
  } else if (!previous || previous.delay || unavailable) {
    const input = { programHash: hashText(program), lastAnswerId: 0 };
    const delay = scheduleRetry(context, unavailable, previous?.delay);
    const lastValidation = { input, assumptions, findings: [], isBlocked: false, ...previous, delay };
    applyExternalUpdate(context, seq, { progress: { ...progress, lastValidation } });
  }
}
