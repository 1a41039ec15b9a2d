import { isRefusedProgram, ORDER_DEPENDENT_SHAPE } from "../../domains/domain.js";
import type { Candidate, CandidatePool } from "../../store/utterances/pools.js";
import type { Policy } from "../policy.js";
import {
  type CandidateGroup,
  findRivalCoveringMoreWords,
  listIndistinguishableRivals,
  type PosteriorState,
} from "../posterior/posterior-state.js";
import { MIN_ACTIVE_RIVAL_PROBABILITY } from "../verification/quorum.js";
import type { StepJob } from "./step.js";

/**
 * Returns the indistinguishable rival that the last check must target first, if it is probable enough to block
 * verification.
 */
export function findRivalToDistinguish(state: PosteriorState, policy: Policy): CandidateGroup | undefined {
  const [rival] = listIndistinguishableRivals(state);
  const blocksVerification =
    rival && (rival.probability >= MIN_ACTIVE_RIVAL_PROBABILITY / 2 || state.leader.probability < policy.confidence);
  return blocksVerification ? rival : findRivalCoveringMoreWords(state);
}

function findReportedCandidates(pool: CandidatePool, groups: CandidateGroup[]): (Candidate | undefined)[] {
  return groups.map(({ reported }) => pool.candidates.find(({ program }) => program === reported.program));
}

/** Whether `leader` and `rival` have different fits on the last question of `pool`. */
export function doesLastQuestionSeparateGroups(
  pool: CandidatePool,
  leader: CandidateGroup,
  rival: CandidateGroup,
): boolean {
  const [leaderCandidate, rivalCandidate] = findReportedCandidates(pool, [leader, rival]);
  return leaderCandidate?.fits.at(-1) !== rivalCandidate?.fits.at(-1);
}

/**
 * Whether only the order of rows can have put `leader` and `rival` in different groups. A program with several possible
 * outputs follows the first group that it could agree with, which may separate it from an equivalent one. So the two
 * are probed again without the others.
 */
export async function isSplitByRowOrder(
  { domain, snapshot }: StepJob,
  leader: CandidateGroup,
  rival: CandidateGroup,
): Promise<boolean> {
  const pair = [leader.reported, rival.reported];
  if (!pair.some(({ shape }) => shape.includes(ORDER_DEPENDENT_SHAPE))) return false;
  const programs = pair.map(({ program }) => program);
  const behaviors = await domain.merge(programs, snapshot.utterance.text, programs);
  return new Set(behaviors.map((behavior) => (isRefusedProgram(behavior) ? behavior : behavior.group))).size === 1;
}

/**
 * Moves the candidates of `rival` into the leader's group, and marks them as `mergedFrom` for the evidence report. Used for
 * a rival that the last check could not distinguish, if it is insignificant or `isSplitByRowOrder`.
 */
export function mergeRivalIntoLeader(
  pool: CandidatePool,
  leader: CandidateGroup,
  rival: CandidateGroup,
): CandidatePool {
  const [leaderCandidate, rivalCandidate] = findReportedCandidates(pool, [leader, rival]);
  if (!leaderCandidate || !rivalCandidate) return pool;
  const isInRivalGroup = ({ group, fits }: Candidate): boolean =>
    group === rivalCandidate.group && fits.join() === rivalCandidate.fits.join();
  const candidates = pool.candidates.map((candidate) =>
    isInRivalGroup(candidate)
      ? {
          ...candidate,
          group: leaderCandidate.group,
          fits: leaderCandidate.fits,
          mergedFrom: candidate.mergedFrom ?? rivalCandidate.program,
        }
      : candidate,
  );
  return { ...pool, candidates };
}
