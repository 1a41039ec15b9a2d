// A request that rewords a verified one starts from that request's program, and one answer can confirm it. Any answer
// against the program, or any new proposal, ends this: the pool is then built again as for a new request.

import { getAt, sumBy } from "../../collections.js";
import { isRefusedProgram, STORED_SPELLING_KIND } from "../../domains/domain.js";
import type { AlignedProposal } from "../../domains/knowledge.js";
import { findSimilarVerifiedRequests } from "../../knowledge/template-lookup.js";
import { getUtteranceChannel } from "../../store/knowledge/conventions.js";
import type { TemplateRecord } from "../../store/knowledge/templates.js";
import type { CandidatePool } from "../../store/utterances/pools.js";
import type { NewCandidate } from "../steps/pool-updates.js";
import type { StepJob, StepResult } from "../steps/step.js";
import { listViolatedRuleIds } from "./convention-repair.js";
import { buildTemplateResult, canInheritTemplate } from "./template-inheritance.js";

/** Variant kinds. They key the learned prior, so they must not change. */
const KINDS = { aligned: "rewording-aligned", departure: "rewording-departure" };
const MAX_ALIGNED_PROPOSALS = 8;
/** The share of the proposals' weight that must behave as the verified program once they make its unstated decisions. */
const MIN_MATCHING_SHARE = 0.15;
/**
 * Relative to a total of 1 for the proposals. A `rival` that half of them support keeps the verified program under the
 * bar until an answer excludes it. An `unlikely` one makes a decision that the earlier request has settled.
 */
const WEIGHTS = { verified: 8, rival: 1, unlikely: 0.1 };

type WeightedAlignment = AlignedProposal & { proposal: NewCandidate; share: number };

/** Returns the alignments that differ from `program`, or undefined unless `MIN_MATCHING_SHARE` of them do not. */
async function findRivalAlignments(
  { domain, snapshot }: StepJob,
  program: string,
  alignments: WeightedAlignment[],
): Promise<WeightedAlignment[] | undefined> {
  const hasEnoughShare = (items: WeightedAlignment[]): boolean =>
    sumBy(items, ({ share }) => share) >= MIN_MATCHING_SHARE;
  const comparable = alignments.filter(({ readsSameColumns }) => readsSameColumns);
  if (!hasEnoughShare(comparable)) return undefined;
  const behaviors = await domain.merge([program, ...comparable.map((item) => item.program)], snapshot.utterance.text);
  const [verifiedGroup, ...groups] = behaviors.map((behavior) => (isRefusedProgram(behavior) ? -1 : behavior.group));
  const matching = comparable.filter((_, index) => verifiedGroup !== -1 && groups[index] === verifiedGroup);
  return hasEnoughShare(matching) ? alignments.filter((item) => !matching.includes(item)) : undefined;
}

async function listConfirmationCandidates(
  { domain }: StepJob,
  program: string,
  alignments: WeightedAlignment[],
  rivals: WeightedAlignment[],
): Promise<NewCandidate[]> {
  const createVariant = (text: string, weight: number, ...kinds: string[]): NewCandidate[] =>
    // Each takes its literals from the verified program, which may spell a stored value.
    text === program ? [] : [{ program: text, weight, kinds: [...kinds, STORED_SPELLING_KIND] }];
  const [variants = []] = await domain.vary([program], "near");
  const variantScale = WEIGHTS.unlikely / sumBy(variants, ({ weight }) => weight);
  return [
    { program, weight: WEIGHTS.verified, kinds: [], variantReach: "near" },
    ...alignments.map(({ proposal, share }) => ({ ...proposal, weight: share * WEIGHTS.unlikely })),
    ...rivals.flatMap((rival) => createVariant(rival.program, rival.share * WEIGHTS.rival, KINDS.aligned)),
    ...alignments.flatMap(({ departures, share }) =>
      departures.flatMap(({ program, isGeneral }) =>
        createVariant(program, share * (isGeneral ? WEIGHTS.unlikely : WEIGHTS.rival), KINDS.departure),
      ),
    ),
    ...variants.flatMap(({ program, weight, kinds }) => createVariant(program, weight * variantScale, ...kinds)),
  ];
}

async function alignWithTemplate(
  { domain, snapshot }: StepJob,
  template: TemplateRecord,
  proposals: NewCandidate[],
): Promise<WeightedAlignment[]> {
  const totalWeight = sumBy(proposals, ({ weight }) => weight);
  const alignments = await domain.alignProposals(
    template,
    snapshot.utterance.text,
    proposals.map(({ program }) => program),
  );
  return alignments.map((alignment, index) => {
    const proposal = getAt(proposals, index);
    return { ...alignment, proposal, share: proposal.weight / totalWeight };
  });
}

/** Completes the first "gather" step if the request's `proposals` show that it rewords a verified request. */
export async function recallRewordedRequest(
  job: StepJob,
  emptyPool: CandidatePool,
  proposals: NewCandidate[],
): Promise<StepResult | undefined> {
  if (proposals.length === 0 || !canInheritTemplate(job)) return undefined;
  const { store } = job.context;
  const { seq, source, text } = job.snapshot.utterance;
  const heaviestProposals = proposals.toSorted((a, b) => b.weight - a.weight).slice(0, MAX_ALIGNED_PROPOSALS);
  for (const template of findSimilarVerifiedRequests(store, source, text, getUtteranceChannel(store, seq))) {
    const { program } = template;
    const alignments = await alignWithTemplate(job, template, heaviestProposals);
    const rivals = await findRivalAlignments(job, program, alignments);
    if (!rivals || (await listViolatedRuleIds(job, program)).length > 0) continue;
    const candidates = await listConfirmationCandidates(job, program, alignments, rivals);
    return buildTemplateResult(job, emptyPool, template, candidates, true);
  }
  return undefined;
}
