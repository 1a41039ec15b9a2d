import { getAt } from "../../collections.js";
import { hashText } from "../../hash.js";
import { type ConventionRecord, listConventions } from "../../store/knowledge/conventions.js";
import type { Store } from "../../store/store.js";
import type { AppliedConvention, CandidatePool } from "../../store/utterances/pools.js";
import type { StepJob } from "../steps/step.js";

/** The factor of a candidate that breaks a rule, if no candidate obeys it. */
const MIN_FACTOR = 1e-6;

/** Omits the conventions that unsharing has deleted. */
export function readAppliedConventions(
  store: Store,
  conventions: AppliedConvention[] = [],
): (AppliedConvention & { record: ConventionRecord })[] {
  if (conventions.length === 0) return [];
  const records = listConventions(store, { ids: conventions.map(({ id }) => id) });
  return conventions.flatMap((convention) => {
    const record = records.find(({ id }) => id === convention.id);
    return record ? { ...convention, record } : [];
  });
}

/**
 * Sets each candidate's `knowledgeFactor` from the pool's conventions, and drops those that break a rule. A program that
 * an owner supplied, or that is being audited, is left for the answers to judge.
 */
export async function weightCandidatesByConventions(
  { context, domain }: StepJob,
  pool: CandidatePool,
): Promise<CandidatePool> {
  const conventions = readAppliedConventions(context.store, pool.conventions);
  if (conventions.length === 0) return pool;
  const decisionsByCandidate = await domain.readDecisions(
    pool.candidates.map(({ program }) => program),
    conventions.map(({ record }) => record.decision),
  );
  const proposedKeys = new Set(
    decisionsByCandidate.flatMap((decisions, index) =>
      getAt(pool.candidates, index).kinds.length === 0 ? decisions.map((decision) => decision?.key) : [],
    ),
  );
  const computeFactor = (candidateIndex: number): number =>
    conventions.reduce((product, { record, penalties, isRule }, index) => {
      const key = getAt(decisionsByCandidate, candidateIndex)[index]?.key;
      if (key === undefined || key === record.decision.key) return product;
      const penalty = penalties.find(({ keyHash }) => keyHash === hashText(key));
      // A rule leaves a proposal's narrower filter alone, but no variant may vary the rule.
      return product * (penalty?.factor ?? (isRule && !proposedKeys.has(key) ? 0 : 1));
    }, 1);
  const candidates = pool.candidates.map((candidate, index) => ({
    ...candidate,
    knowledgeFactor: candidate.suppliedInBatch ? 1 : Math.max(MIN_FACTOR, computeFactor(index)),
  }));
  const permitted = candidates.filter(({ knowledgeFactor }) => knowledgeFactor > MIN_FACTOR);
  return { ...pool, candidates: permitted.length > 0 ? permitted : candidates };
}
