import { getAt, sumBy } from "../../collections.js";
import { isRefusedProgram } from "../../domains/domain.js";
import { replaceConventionUses } from "../../store/knowledge/convention-uses.js";
import { setTemplateUse } from "../../store/knowledge/templates.js";
import type { CandidatePool } from "../../store/utterances/pools.js";
import { listProposalBatchesAfter, type ProposalBatch } from "../../store/utterances/proposals.js";
import type { StatusReason } from "../../store/utterances/reasons.js";
import { applyConventionsToProposals, selectConventions } from "../knowledge/convention-repair.js";
import { recallRewordedRequest } from "../knowledge/rewording-confirmation.js";
import { isRewordingRejected } from "../knowledge/rewording-state.js";
import { inheritTemplate } from "../knowledge/template-inheritance.js";
import { restoreParentFilters } from "../threads/parent-decisions.js";
import { addCandidates, type NewCandidate, recomputeFits } from "./pool-updates.js";
import { addStatedExamples } from "./stated-examples.js";
import type { StepJob, StepResult } from "./step.js";

/**
 * Each batch's total prior mass, relative to the first batch. An owner's or audited program starts as the leader;
 * programs sampled after an explanation do not.
 */
const BATCH_MASS_BY_ORIGIN: Record<ProposalBatch["origin"], number> = {
  given: 1,
  sampled: 1,
  audit: 1.5,
  owner: 3,
  remark: 0.4,
};

const MAX_REPAIRED_PROPOSALS = 8;

/** A program that a person supplied is judged as it stands, so only imported and sampled ones are repaired. */
async function repairRefusedProposals({ domain }: StepJob, batches: ProposalBatch[]): Promise<NewCandidate[]> {
  const proposals = batches
    .flatMap(({ origin, programs }) => (origin === "given" || origin === "sampled" ? programs : []))
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MAX_REPAIRED_PROPOSALS);
  const repairs: NewCandidate[] = [];
  for (const { program, weight } of proposals)
    for (const repair of await domain.repair(program)) repairs.push({ ...repair, weight: weight * repair.weight });
  const totalWeight = sumBy(repairs, ({ weight }) => weight);
  return repairs.map((repair) => ({ ...repair, weight: repair.weight / totalWeight }));
}

/** Adds the proposal batches that have arrived since the pool was last written. */
export async function runGatherProposalsStep(job: StepJob): Promise<StepResult> {
  const { context, domain, snapshot } = job;
  const storedPool = isRewordingRejected(snapshot) ? undefined : snapshot.storedPool?.pool;
  const previousPool: CandidatePool = (storedPool?.hasOutdatedFits
    ? await recomputeFits(job, storedPool)
    : storedPool) ?? {
    traits: await domain.traits(),
    candidates: [],
    sketches: {},
    dropped: [],
    lastBatchId: 0,
  };
  const inherited = storedPool ? undefined : await inheritTemplate(job, previousPool);
  if (inherited) return inherited;
  const batches = listProposalBatchesAfter(context.store, snapshot.utterance.seq, previousPool.lastBatchId);
  const dropped = [...previousPool.dropped];
  const newCandidates: NewCandidate[] = [];
  for (const { id, origin, programs, promptedBy } of batches) {
    const admissions = await domain.admit(programs.map(({ program }) => program));
    const admitted = programs.flatMap(({ program, weight }, programIndex) => {
      const admission = getAt(admissions, programIndex);
      if (!isRefusedProgram(admission)) return [{ program: admission.program, weight }];
      dropped.push({ program, reason: admission.refusal });
      return [];
    });
    const totalWeight = sumBy(admitted, ({ weight }) => weight);
    for (const { program, weight } of admitted) {
      newCandidates.push({
        program,
        weight: (BATCH_MASS_BY_ORIGIN[origin] * weight) / totalWeight,
        kinds: [],
        suppliedInBatch: origin === "audit" || origin === "owner" ? id : undefined,
        audited: origin === "audit" || undefined,
        promptedBy: promptedBy.length > 0 ? promptedBy : undefined,
      });
    }
  }
  if (previousPool.candidates.length + newCandidates.length === 0)
    newCandidates.push(...(await repairRefusedProposals(job, batches)));
  const lastBatchId = batches.at(-1)?.id ?? previousPool.lastBatchId;
  const recalled = storedPool
    ? undefined
    : await recallRewordedRequest(job, { ...previousPool, dropped }, newCandidates);
  if (recalled) return recalled;
  const conventions = previousPool.conventions ?? (await selectConventions(job, newCandidates));
  const repaired = await applyConventionsToProposals(job, conventions, newCandidates);
  repaired.push(...(await restoreParentFilters(job, newCandidates)));
  const pool = { ...previousPool, dropped, lastBatchId, conventions };
  // The first groups only select the parents of variants. That step probes them again.
  const likelyPrograms = !storedPool && context.policy.variants ? [] : undefined;
  const gatheredPool = await addCandidates(job, pool, [...newCandidates, ...repaired], { likelyPrograms });
  const result = await addStatedExamples(job, gatheredPool);
  return {
    ...result,
    write: (questionIds) => {
      result.write?.(questionIds);
      if (!storedPool) setTemplateUse(context.store, snapshot.utterance.seq);
      if (!previousPool.conventions) replaceConventionUses(context.store, snapshot.utterance.seq, conventions);
    },
  };
}

/** Returns the reason to fail the utterance if its pool has no candidate left. */
export function findPoolFailure({ candidates, dropped }: CandidatePool): StatusReason | undefined {
  if (candidates.length > 0) return undefined;
  return dropped[0] ? { code: "candidates-refused", refusal: dropped[0].reason } : { code: "no-candidates" };
}
