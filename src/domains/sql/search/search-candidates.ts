import { getAt, sumBy } from "../../../collections.js";
import type { RankedCandidate } from "../../domain.js";
import { CompiledProgram, type ProgramCache } from "../execution/program-cache.js";
import type { WeightedProgram } from "../generation/generation-hints.js";

/** The compiled contenders of a search, listed by contender, by normal form and by group. */
export interface SearchCandidates {
  /** One per contender; undefined for one that cannot run. */
  contenderPrograms: (CompiledProgram | undefined)[];
  /** One per normal form, with the total weight of the contenders that have it. The leader is first. */
  distinctPrograms: WeightedProgram[];
  /** Each group's first program, with the group's weight. */
  representatives: WeightedProgram[];
  /** The other members of the leader's group. */
  leaderPeers: WeightedProgram[];
}

export async function buildSearchCandidates(
  programs: ProgramCache,
  contenders: RankedCandidate[],
): Promise<SearchCandidates> {
  const results = await programs.get(contenders.map(({ program }) => program));
  const contenderPrograms = results.map((result) => (result instanceof CompiledProgram ? result : undefined));
  const viable = contenders.flatMap(({ weight, group }, index) => {
    const program = contenderPrograms[index];
    return program && !program.resourceLimitMessage && weight > 0 ? { program, weight, group } : [];
  });
  const totalWeight = sumBy(viable, ({ weight }) => weight);
  const sumWeightsBy = <Key>(members: typeof viable, getKey: (member: (typeof viable)[number]) => Key): typeof viable =>
    [...Map.groupBy(members, getKey).values()].map((bucket) => ({
      ...getAt(bucket, 0),
      weight: sumBy(bucket, ({ weight }) => weight) / totalWeight,
    }));
  const distinctPrograms = sumWeightsBy(viable, ({ program }) => program.normalForm);
  return {
    contenderPrograms,
    distinctPrograms,
    representatives: sumWeightsBy(viable, ({ group }) => group),
    leaderPeers: distinctPrograms.slice(1).filter(({ group }) => group === viable[0]?.group),
  };
}
