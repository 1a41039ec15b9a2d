import { maxBy, sumBy } from "../../collections.js";
import { MIN_SUSPECT_WEIGHT_FRACTION } from "../../domains/domain.js";
import type { Candidate } from "../../store/utterances/pools.js";
import type { CandidateGroup } from "./posterior-state.js";

/**
 * Returns proposed candidates whose `computationHash` differs from the reported one's, although no probe showed a difference.
 */
export function listUnprovenEquivalents({ members, reported, prior }: CandidateGroup): Candidate[] {
  const others = members.filter(
    ({ candidate }) =>
      candidate.kinds.length === 0 && !candidate.mergedFrom && candidate.computationHash !== reported.computationHash,
  );
  return [...Map.groupBy(others, ({ candidate }) => candidate.computationHash).values()]
    .filter(
      (computationGroup) => sumBy(computationGroup, (member) => member.prior) >= MIN_SUSPECT_WEIGHT_FRACTION * prior,
    )
    .flatMap((computationGroup) => maxBy(computationGroup, (member) => member.prior)?.candidate ?? []);
}
