import { maxBy, unique } from "../../collections.js";
import type { CandidateGroup } from "../posterior/posterior-state.js";
import { listUnprovenEquivalents } from "../posterior/unproven-equivalents.js";
import { formatReasonTemplate } from "./reason-text.js";

const MAX_CAVEATS = 3;

/**
 * Returns a sentence for each member of the leader's group that is not known to be equivalent to the reported program.
 */
export function formatEquivalenceCaveats(leader: CandidateGroup): string[] {
  const mergedRivals = listMergedRivals(leader);
  const others = listUnprovenEquivalents(leader)
    .map(({ program }) => program)
    .filter((program) => !mergedRivals.includes(program));
  return [
    ...mergedRivals.map((rival) => formatReasonTemplate("untested", "merged-rival", { program: rival })),
    ...others.map((other) => formatReasonTemplate("untested", "unproven-equivalent", { program: other })),
  ].slice(0, MAX_CAVEATS);
}

/** Returns the group's programs that a probe distinguished from the reported one. */
function listMergedRivals({ members, reported }: CandidateGroup): string[] {
  // A merged rival that an owner or an audit supplied is reported instead of the group's original program.
  const originalMembers = reported.mergedFrom ? members.filter(({ candidate }) => !candidate.mergedFrom) : [];
  const originalProgram = maxBy(originalMembers, ({ prior }) => prior)?.candidate.program ?? [];
  const mergedPrograms = members
    .toSorted((a, b) => b.prior - a.prior)
    .flatMap(({ candidate }) => candidate.mergedFrom ?? []);
  return unique([originalProgram, mergedPrograms.filter((rival) => rival !== reported.mergedFrom)].flat());
}
