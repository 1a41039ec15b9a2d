import { getAt, sumBy } from "../../collections.js";
import type { Candidate, CandidatePool } from "../../store/utterances/pools.js";
import type { WideningInput } from "../../store/utterances/progress.js";
import { getFavoredChoices } from "../posterior/agreement.js";
import type { CandidateGroup, PosteriorState } from "../posterior/posterior-state.js";
import { MAX_WIDENINGS } from "../verification/pending-steps.js";
import { composeWeightedDecisionVariants, discountRepeatedVariants } from "./composed-variants.js";
import { resampleWithAnswers } from "./model-calls.js";
import { addCandidates, type NewCandidate } from "./pool-updates.js";
import type { StepJob, StepResult } from "./step.js";

const MAX_WIDE_PARENTS = 3;
/** A parent for wide variants has at least this fraction of the likeliest parent's share of the missing mass. */
const MIN_WIDE_PARENT_RATIO = 0.1;
const DEFAULT_MAX_WIDE_VARIANTS = 120;

/** Variants share at most a fixed fraction of their parent's mass, so adding variant rules adds no mass. */
async function generateCandidateVariants(
  { domain, snapshot }: StepJob,
  pool: CandidatePool,
  parents: CandidateGroup[],
  reach: "near" | "wide",
): Promise<{ pool: CandidatePool; variants: NewCandidate[] }> {
  // A single candidate has no rivals to be compared with, so it gets wide variants instead.
  const variantsReach = pool.candidates.length === 1 ? "wide" : reach;
  const { maxVariantFactor = Number.POSITIVE_INFINITY, minVariantProbability = 0 } =
    variantsReach === "near" ? pool.traits : {};
  const variantsByParent = await domain.vary(
    parents.map(({ reported }) => reported.program),
    variantsReach,
    snapshot.utterance.text,
  );
  const updatedCandidates = new Map<Candidate, Candidate>();
  const variants = parents.flatMap(({ members, reported, probability }, parentIndex) => {
    const parentVariants = getAt(variantsByParent, parentIndex);
    const totalWeight = sumBy(parentVariants, ({ weight }) => weight);
    const factor = Math.min(maxVariantFactor, pool.traits.variantShare / totalWeight);
    // Wide variants are kept only if they fit the answers. They represent missing mass, so the parent keeps its weight.
    const retainedFraction = reach === "near" && parentVariants.length > 0 ? 1 - factor * totalWeight : 1;
    for (const { candidate } of members) {
      const variantReach = candidate === reported ? reach : candidate.variantReach;
      updatedCandidates.set(candidate, { ...candidate, weight: candidate.weight * retainedFraction, variantReach });
    }
    const weightScale = factor * sumBy(members, ({ candidate }) => candidate.weight);
    return parentVariants
      .filter(({ weight }) => probability * factor * weight >= minVariantProbability)
      .map(({ program, kinds, weight }) => ({
        program,
        kinds: [...reported.kinds, ...kinds],
        weight: weight * weightScale,
        promptedBy: reported.promptedBy,
      }));
  });
  return {
    pool: { ...pool, candidates: pool.candidates.map((candidate) => updatedCandidates.get(candidate) ?? candidate) },
    variants,
  };
}

export async function runVariantGenerationStep(
  job: StepJob,
  state: PosteriorState,
  parents: CandidateGroup[],
): Promise<StepResult> {
  const { pool, variants } = await generateCandidateVariants(job, state.pool, parents, "near");
  const composed = await composeWeightedDecisionVariants(job, state, parents, "near");
  const likelyPrograms = parents.flatMap(({ members }) => members.map(({ candidate }) => candidate.program));
  const variedPool = await addCandidates(job, pool, [...composed, ...variants], { likelyPrograms });
  return { pool: discountRepeatedVariants(variedPool, composed) };
}

/** Returns a function that counts the answered questions on which a candidate fits no favored choice. */
function createConflictCounter(state: PosteriorState): (candidate: Candidate) => number {
  const favoredChoices = state.snapshot.questions.map((_, questionIndex) => getFavoredChoices(state, questionIndex));
  return ({ fits }) => favoredChoices.filter((choices, index) => choices && !(choices & getAt(fits, index))).length;
}

function selectGroupsToWiden({ belief, groups }: PosteriorState): CandidateGroup[] {
  const getMissingMass = ({ hypothesis }: CandidateGroup): number => getAt(belief.near, hypothesis);
  return groups
    .filter(({ members }) => !members.some(({ candidate }) => candidate.variantReach === "wide"))
    .sort((a, b) => getMissingMass(b) - getMissingMass(a))
    .slice(0, MAX_WIDE_PARENTS)
    .filter((group, _, parents) => getMissingMass(group) >= MIN_WIDE_PARENT_RATIO * getMissingMass(getAt(parents, 0)));
}

/**
 * Adds wide variants of the groups that the missing program is most likely near, keeping those that fit every answer.
 * If none does, it keeps a few that fit more answers than any candidate so far, and the step runs again from those.
 * After each new "None of these", the model is sampled again.
 */
export async function runWideVariantStep(
  job: StepJob,
  state: PosteriorState,
  input: WideningInput,
): Promise<StepResult> {
  const { lastWidening, wideningCount = 0 } = state.snapshot.progress;
  const parents = selectGroupsToWiden(state);
  const { pool, variants } = await generateCandidateVariants(job, state.pool, parents, "wide");
  const existingPrograms = new Set(pool.candidates.map(({ program }) => program));
  const isNew = ({ program }: NewCandidate): boolean => !existingPrograms.has(program);
  const composed = (await composeWeightedDecisionVariants(job, state, parents, "wide")).filter(isNew);

  const { maxWideVariants = DEFAULT_MAX_WIDE_VARIANTS } = pool.traits;
  const countConflicts = createConflictCounter(state);
  const findMinConflicts = (candidates: Candidate[]): number => Math.min(...candidates.map(countConflicts));
  const previousConflicts = findMinConflicts(pool.candidates);
  const selectClosestVariants = (candidates: Candidate[]): Candidate[] => {
    const conflicts = findMinConflicts(candidates);
    const limit = conflicts === 0 ? maxWideVariants : conflicts < previousConflicts ? MAX_WIDE_PARENTS : 0;
    return candidates
      .filter((candidate) => countConflicts(candidate) === conflicts)
      .sort((a, b) => b.weight - a.weight)
      .slice(0, limit);
  };
  const widened = await addCandidates(job, pool, [...composed, ...variants.filter(isNew)], {
    selectCandidates: selectClosestVariants,
  });
  const conflicts = findMinConflicts(widened.candidates);
  const isFinished = conflicts === 0 || conflicts >= previousConflicts || wideningCount + 1 === MAX_WIDENINGS;
  const hasNewNoneAnswer = input.noneQuestionCount > (lastWidening?.input.noneQuestionCount ?? 0);
  return {
    pool: discountRepeatedVariants(widened, composed),
    progress: { ...(isFinished && { lastWidening: { input } }), wideningCount: wideningCount + 1 },
    write: isFinished && hasNewNoneAnswer ? await resampleWithAnswers(job, state) : undefined,
  };
}
