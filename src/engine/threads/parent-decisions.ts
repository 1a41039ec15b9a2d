// Carries the decisions of a verified request over to its follow-up.

import { getAt, maxBy, sumBy } from "../../collections.js";
import { type CarriedDecisions, OUTPUT_CLAUSE_PREFIX } from "../../domains/comparison.js";
import { STORED_SPELLING_KIND } from "../../domains/domain.js";
import { tokenizeRequest } from "../../domains/request-tokens.js";
import { findFollowUpLink } from "../../store/knowledge/follow-ups.js";
import type { Store } from "../../store/store.js";
import type { Candidate, CandidatePool } from "../../store/utterances/pools.js";
import { listProposalBatchesAfter } from "../../store/utterances/proposals.js";
import { getUtteranceBySeq, hasExpiredDates } from "../../store/utterances/utterances.js";
import type { StepJob } from "../steps/step.js";

/** The factor on the prior of a candidate that changes a carried decision. It is that of a settled convention. */
const DEVIATION_FACTOR = 0.005;
/** The factor on a variant that edits a carried output, as by rounding it. Only a few such edits were asked about. */
const OUTPUT_EDIT_FACTOR = 0.1;
/** The variant kind of a proposal with its parent's filters restored. It keys the learned prior. */
const RESTORED_KIND = "parent-filter";

type WeightedProgram = Pick<Candidate, "program" | "weight" | "kinds" | "suppliedInBatch">;

interface Parent {
  id: string;
  request: string;
  program: string;
  expiredAsOf?: string;
}

/** Returns the verified request that utterance `seq` starts from, if any. */
export function findVerifiedParent(store: Store, seq: number): Parent | undefined {
  const link = findFollowUpLink(store, seq);
  if (!link?.isBased) return undefined;
  const parent = getUtteranceBySeq(store, link.parent);
  const { id, text, program, status } = parent;
  const expiredAsOf = hasExpiredDates(parent) ? parent.asOf : undefined;
  return status === "verified" && program !== null ? { id, request: text, program, expiredAsOf } : undefined;
}

/** Returns the parent for the model's prompt, with today's dates. A parent whose dates cannot be moved is omitted. */
export async function findPromptParent({ context: { store }, domain, snapshot }: StepJob): Promise<Parent | undefined> {
  const parent = findVerifiedParent(store, snapshot.utterance.seq);
  if (!parent?.expiredAsOf) return parent;
  const program = await domain.bindTemplate(parent.request, parent.program, parent.request, parent.expiredAsOf);
  return program === null ? undefined : { ...parent, program };
}

function getChangedWords(before: string, after: string): string {
  const listWords = (text: string): Set<string> => new Set(tokenizeRequest(text).map((token) => token.text));
  const [oldWords, newWords] = [listWords(before), listWords(after)];
  // Added words are not deduplicated, so that phrases such as "leaving out" stay whole.
  const added = tokenizeRequest(after).flatMap(({ text, suffix }) => (oldWords.has(text) ? [] : text + suffix));
  return [added.join(""), ...oldWords.difference(newWords)].join(" ");
}

async function listCarriedDecisions(
  { context: { store }, domain, snapshot: { utterance } }: StepJob,
  candidates: WeightedProgram[],
): Promise<CarriedDecisions | undefined> {
  const parent = findVerifiedParent(store, utterance.seq);
  if (!parent) return undefined;
  // A pool's weights would not do, since a variant that repeats a proposal adds to its weight.
  const proposals = listProposalBatchesAfter(store, utterance.seq, 0).flatMap(({ programs }) => {
    const totalWeight = sumBy(programs, ({ weight }) => weight);
    return programs.map(({ program, weight }) => ({ program, weight: weight / totalWeight }));
  });
  return domain.listCarriedDecisions({
    parentProgram: parent.program,
    changedWords: getChangedWords(parent.request, utterance.text),
    candidates: [...proposals, ...candidates.map(({ program }) => ({ program, weight: 0 }))],
  });
}

/** Returns each of `proposals` with the parent's filters that it omits for no stated reason, so that a card asks. */
export async function restoreParentFilters<Proposal extends WeightedProgram>(
  job: StepJob,
  proposals: Proposal[],
): Promise<Proposal[]> {
  const generated = proposals.filter(({ suppliedInBatch }) => !suppliedInBatch);
  const decisions = generated.length > 0 ? (await listCarriedDecisions(job, generated))?.dropped : undefined;
  if (!decisions?.length) return [];
  const programs = await job.domain.applyDecisions(generated.map(({ program }) => ({ program, decisions })));
  return generated.flatMap((proposal, index) => {
    const program = programs[index];
    return program && program !== proposal.program
      ? { ...proposal, program, kinds: [RESTORED_KIND, STORED_SPELLING_KIND] }
      : [];
  });
}

/** Returns whether each candidate is a variant that lacks an output which the parent and the likeliest proposal share. */
async function findOutputEdits(
  { context, domain, snapshot }: StepJob,
  { candidates }: CandidatePool,
): Promise<boolean[]> {
  const parent = findVerifiedParent(context.store, snapshot.utterance.seq);
  const proposal = maxBy(
    candidates.filter(({ kinds }) => kinds.length === 0),
    ({ weight }) => weight,
  );
  if (!parent || !proposal) return [];
  const [parentClauses = [], proposalClauses = [], ...clauses] = await domain.listClauses(
    [parent, proposal, ...candidates].map(({ program }) => program),
  );
  const carried = parentClauses.filter(
    (clause) => clause.startsWith(OUTPUT_CLAUSE_PREFIX) && proposalClauses.includes(clause),
  );
  return candidates.map(
    ({ kinds }, index) => kinds.length > 0 && carried.some((clause) => !getAt(clauses, index).includes(clause)),
  );
}

/** Lowers the `knowledgeFactor` of each candidate that changes what the follow-up left alone, unless a person supplied it. */
export async function weightCandidatesByParent(job: StepJob, pool: CandidatePool): Promise<CandidatePool> {
  const settled = (await listCarriedDecisions(job, pool.candidates))?.settled;
  if (!settled) return pool;
  const decisionsByCandidate = await job.domain.readDecisions(
    pool.candidates.map(({ program }) => program),
    settled,
  );
  // Nothing is settled if the follow-up may mean any change.
  const editsOutput = settled.length > 0 ? await findOutputEdits(job, pool) : [];
  const candidates = pool.candidates.map((candidate, candidateIndex) => {
    const ownDecisions = getAt(decisionsByCandidate, candidateIndex);
    const isDeviating = ownDecisions.some((own, index) => own && own.key !== getAt(settled, index).key);
    // Without conventions, a stored factor is the result of an earlier call.
    const conventionFactor = pool.conventions?.length ? (candidate.knowledgeFactor ?? 1) : 1;
    const factor =
      isDeviating && !candidate.suppliedInBatch
        ? DEVIATION_FACTOR
        : editsOutput[candidateIndex]
          ? OUTPUT_EDIT_FACTOR
          : 1;
    return { ...candidate, knowledgeFactor: Math.min(conventionFactor, factor) };
  });
  return { ...pool, candidates };
}
