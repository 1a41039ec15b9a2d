import { getAt, sumBy } from "../../collections.js";
import type { Candidate } from "../../store/utterances/pools.js";

/** The `group` of a candidate that has not been grouped yet. */
export const NO_GROUP = -1;

/**
 * Returns a group id for each of `candidates`, given the ids that a new `merge` call gave them. Each call uses other
 * probes, so candidates that an earlier call distinguished stay apart. A new candidate joins the heaviest part.
 */
export function refineCandidateGroups(
  candidates: Pick<Candidate, "group" | "weight">[],
  mergeGroups: number[],
): number[] {
  const groupIds: number[] = [];
  let groupCount = 0;
  for (const indexes of Map.groupBy(candidates.keys(), (index) => mergeGroups[index]).values()) {
    const parts = Map.groupBy(indexes, (index) => getAt(candidates, index).group);
    const newIndexes = parts.get(NO_GROUP) ?? [];
    parts.delete(NO_GROUP);
    const getPartWeight = (part: number[]): number => sumBy(part, (index) => getAt(candidates, index).weight);
    const [heaviest = [], ...others] = [...parts.values()].sort((a, b) => getPartWeight(b) - getPartWeight(a));
    for (const part of [[...heaviest, ...newIndexes], ...others]) {
      for (const index of part) groupIds[index] = groupCount;
      groupCount++;
    }
  }
  return groupIds;
}
