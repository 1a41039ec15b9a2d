import { rankBySimilarity } from "../text-similarity.js";
import type { ProposalTask } from "./proposer.js";

type VerifiedPair = ProposalTask["verified"][number];

const MAX_EXAMPLE_CHARACTERS = 2_000;

/** Returns the `count` pairs most similar to `request`, most similar first. */
export function findSimilarVerifiedPairs(request: string, verified: VerifiedPair[], count: number): VerifiedPair[] {
  const pairs = verified.filter((pair) => pair.request.length + pair.program.length <= MAX_EXAMPLE_CHARACTERS);
  return rankBySimilarity(request, pairs, (pair) => pair.request)
    .slice(0, count)
    .map(({ item }) => item);
}
