import { getAt, sumBy } from "../../collections.js";
import type { RankedCandidate } from "../../domains/domain.js";
import { countRejectionsByDecision } from "../../store/knowledge/convention-evidence.js";
import type { CandidatePool } from "../../store/utterances/pools.js";
import type { CandidateGroup, PosteriorState } from "../posterior/posterior-state.js";
import type { NewCandidate } from "./pool-updates.js";
import type { StepJob } from "./step.js";

/**
 * The least fraction of its weight that a composed variant keeps in a group that has other members. No probe tells it
 * from them, but it may still differ, and the last check searches only for members with some weight.
 */
const MIN_WEIGHT_FRACTION = 0.3;

function getGroupWeight({ members }: CandidateGroup): number {
  return sumBy(members, ({ candidate }) => candidate.weight);
}

/**
 * Returns the variants of `parents` that make other decisions. Each has its own odds against its parent, so a decision
 * stays open, whichever candidate leads, until an answer settles it.
 */
export async function composeWeightedDecisionVariants(
  { context, domain, snapshot: { utterance } }: StepJob,
  { groups }: PosteriorState,
  parents: CandidateGroup[],
  reach: "near" | "wide",
): Promise<NewCandidate[]> {
  const proposals = groups.flatMap(({ members, hypothesis }) =>
    members.flatMap(({ candidate: { program, weight, kinds } }): RankedCandidate[] =>
      kinds.length === 0 ? [{ program, weight, group: hypothesis }] : [],
    ),
  );
  const variantsByParent = await domain.compose({
    parents: parents.map((parent) => ({
      program: parent.reported.program,
      weight: getGroupWeight(parent),
      group: parent.hypothesis,
    })),
    proposals,
    request: utterance.text,
    notes: context.domains.getSource(utterance.source).notes,
    rejectionCounts: countRejectionsByDecision(context.store, utterance.source),
    reach,
  });
  return parents.flatMap((parent, parentIndex) =>
    getAt(variantsByParent, parentIndex).map(({ program, kinds, weight }) => ({
      program,
      kinds: [...parent.reported.kinds, ...kinds],
      weight: weight * getGroupWeight(parent),
      promptedBy: parent.reported.promptedBy,
    })),
  );
}

/**
 * Several parents and proposals can lead to one behavior, which is no more likely for that. Given a `pool` to which
 * `composed` has been added, lowers each group to the weight of its heaviest composed variant, or to what it had before.
 */
export function discountRepeatedVariants(pool: CandidatePool, composed: NewCandidate[]): CandidatePool {
  const variantsByProgram = Map.groupBy(composed, ({ program }) => program);
  const listAddedWeights = ({ program }: { program: string }): number[] =>
    variantsByProgram.get(program)?.map(({ weight }) => weight) ?? [];
  const discounts = new Map(
    [...Map.groupBy(pool.candidates, ({ group }) => group)].map(([group, members]) => {
      const addedWeights = members.flatMap(listAddedWeights);
      const [added, heaviest] = [sumBy(addedWeights, Number), Math.max(0, ...addedWeights)];
      const previous = sumBy(members, ({ weight }) => weight) - added;
      return [group, added > 0 ? 1 - Math.max(heaviest - previous, MIN_WEIGHT_FRACTION * heaviest) / added : 0];
    }),
  );
  const candidates = pool.candidates.map((candidate) => ({
    ...candidate,
    weight: candidate.weight - (discounts.get(candidate.group) ?? 0) * sumBy(listAddedWeights(candidate), Number),
  }));
  return { ...pool, candidates };
}
