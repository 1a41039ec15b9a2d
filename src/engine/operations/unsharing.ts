import { getAt } from "../../collections.js";
import { isRefusedProgram, STORED_SPELLING_KIND } from "../../domains/domain.js";
import { type Candidate, listUtterancesWithVariantKind, readCandidatePool } from "../../store/utterances/pools.js";
import { isGeneratedBatch, listProposalBatchesAfter, replaceBatchPrograms } from "../../store/utterances/proposals.js";
import { listUtterances, readUtteranceStepProgress, type UtteranceRecord } from "../../store/utterances/utterances.js";
import type { SourceChange } from "../api.js";
import type { EngineContext } from "../context.js";
import { applyExternalUpdate, resetCandidatePool } from "../state/invalidation.js";

type ProgramText = Pick<Candidate, "program">;

export function isStoredSpellingVariant({ kinds }: Candidate): boolean {
  return kinds.includes(STORED_SPELLING_KIND);
}

/**
 * Returns the stored-spelling variants that read no `unshared` column. Call it before the old definition is replaced.
 */
export async function findStillSharedPrograms(
  { store, domains }: EngineContext,
  source: string,
  unshared: string[],
): Promise<Set<string>> {
  const unsharedColumns = new Set(unshared.map((column) => column.toLowerCase()));
  const safePrograms = new Set<string>();
  for (const seq of listUtterancesWithVariantKind(store, source, STORED_SPELLING_KIND)) {
    const domain = domains.getDomain(source, seq);
    for (const { program } of readCandidatePool(store, seq)?.pool.candidates.filter(isStoredSpellingVariant) ?? []) {
      if (isRefusedProgram(getAt(await domain.admit([program]), 0))) continue;
      const { reads } = await domain.inspect(program, []);
      if (!reads.some((objectName) => unsharedColumns.has(objectName.toLowerCase()))) safePrograms.add(program);
    }
  }
  return safePrograms;
}

/**
 * Drops the source's programs that contain a private value: stored-spelling variants outside `safePrograms`, and
 * programs into which a language model copied one. An utterance whose leader is dropped becomes stale; returns the ids
 * of those. Call within a transaction.
 */
export function dropProgramsWithPrivateValues(
  context: EngineContext,
  source: string,
  safePrograms: Set<string>,
  change: SourceChange,
): string[] {
  const { store } = context;
  return listUtterances(store, { source, withDiscarded: true }).flatMap((utterance) => {
    const batches = listProposalBatchesAfter(store, utterance.seq, 0);
    const userPrograms = batches.flatMap((batch) =>
      isGeneratedBatch(batch) ? [] : batch.programs.map(({ program }) => program),
    );
    // A request may group the digits of a number.
    const ungroupedText = utterance.text.replace(/(?<=\d)[,.](?=\d)/g, "");
    const userText = [utterance.text, ungroupedText, ...userPrograms].join("\n").toLowerCase();
    const containsPrivateValue = ({ program }: ProgramText): boolean =>
      change.privateValuesIn?.(program).some((value) => !userText.includes(value)) ?? false;

    const affectedBatches = batches.filter(
      (batch) => isGeneratedBatch(batch) && batch.programs.some(containsPrivateValue),
    );
    for (const { id, programs } of affectedBatches)
      replaceBatchPrograms(
        store,
        id,
        programs.filter((proposal) => !containsPrivateValue(proposal)),
      );
    // Samples again, now without the values in the prompt.
    if (affectedBatches.length > 0 && utterance.status === "preparing") resetCandidatePool(context, utterance, true);
    return dropCandidatesWithPrivateValues(
      context,
      utterance,
      containsPrivateValue,
      (candidate) =>
        containsPrivateValue(candidate) || (isStoredSpellingVariant(candidate) && !safePrograms.has(candidate.program)),
    );
  });
}

function dropCandidatesWithPrivateValues(
  context: EngineContext,
  { seq, id, program, status, discarded }: UtteranceRecord,
  containsPrivateValue: (dropped: ProgramText) => boolean,
  shouldDrop: (candidate: Candidate) => boolean,
): string[] {
  const pool = readCandidatePool(context.store, seq)?.pool;
  const removedPrograms = new Set<unknown>(pool?.candidates.filter(shouldDrop).map((candidate) => candidate.program));
  if (!pool || (removedPrograms.size === 0 && !pool.dropped.some(containsPrivateValue))) return [];
  const candidates = pool.candidates
    .filter((candidate) => !removedPrograms.has(candidate.program))
    .map((candidate) =>
      removedPrograms.has(candidate.mergedFrom) ? { ...candidate, mergedFrom: undefined } : candidate,
    );
  context.stateWriter.replacePool(seq, {
    ...pool,
    candidates,
    dropped: pool.dropped.filter((dropped) => !containsPrivateValue(dropped)),
  });

  // An inspection describes a leader in words, which may be one of the removed programs.
  const { lastInspection: _, ...progress } = readUtteranceStepProgress(context.store, seq);
  if (!removedPrograms.has(program)) {
    applyExternalUpdate(context, seq, { progress });
    return [];
  }
  applyExternalUpdate(context, seq, {
    status: "stale",
    reason: { code: "value-unshared" },
    progress: { ...progress, lastValidation: undefined },
    program: null,
    confidence: 0,
    approvedBy: null,
  });
  return discarded || status === "stale" ? [] : [id];
}
