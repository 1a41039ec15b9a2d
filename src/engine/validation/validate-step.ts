import { getAt, sumBy, unique } from "../../collections.js";
import type { AssumptionFailure } from "../../domains/assumptions.js";
import { isRefusedProgram } from "../../domains/domain.js";
import { getSourceRevision } from "../../store/sources.js";
import type { CandidatePool } from "../../store/utterances/pools.js";
import { getUtteranceBySeq } from "../../store/utterances/utterances.js";
import type { PosteriorState } from "../posterior/posterior-state.js";
import { addCandidates, type NewCandidate } from "../steps/pool-updates.js";
import type { StepJob, StepResult } from "../steps/step.js";
import { formatReasonTemplate } from "../views/reason-text.js";
import { doProposalsAgree, hasDisprovedEquivalent } from "./output-comparison.js";
import { findDecisiveFailure, relaxSourceAssumptions, reopenUtterance } from "./reopening.js";
import { checkAssumptions, scheduleRetry } from "./retries.js";
import { findLeaderValidation, getValidationInput } from "./validation-state.js";

/** A rewritten leader that competes with the original gets this fraction of its group's weight. */
const RIVAL_WEIGHT_RATIO = 0.5;

/** Checks the leader's assumptions on the real data, and records them or acts on those that are false. */
export async function runValidateStep(job: StepJob, state: PosteriorState): Promise<StepResult> {
  const { context, domain, snapshot } = job;
  const { seq, source, status, approvedBy } = snapshot.utterance;
  const { program } = state.leader.reported;
  const revision = getSourceRevision(context.store, source);
  const previous = findLeaderValidation(state);
  // A verified program's assumptions are checked again only if the last attempt failed.
  const isRecheck = status === "verified" && previous !== undefined;
  const assumptions = isRecheck ? previous.assumptions : getAt(await domain.listAssumptions([program]), 0);
  const { results, definition } = await checkAssumptions(
    context,
    domain,
    [{ program, assumptions }],
    previous?.delay?.attemptCount,
  );
  const { failures, unavailable } = getAt(results, 0);

  // An owner's approval stands despite what is false already.
  const isOverruled = approvedBy !== null && !isRecheck;
  const isRelaxed = ({ remedy }: AssumptionFailure): boolean => remedy.kind === "ask" && definition !== undefined;
  const reopeningFailure = isRecheck ? findDecisiveFailure(failures) : failures.find(isRelaxed);
  if (reopeningFailure && !isOverruled) {
    const write = (): void => {
      relaxSourceAssumptions(context, { name: source, revision, definition }, failures);
      reopenUtterance(context, getUtteranceBySeq(context.store, seq), reopeningFailure);
    };
    return { write };
  }

  const blockingFindings: string[] = [];
  for (const failure of isOverruled ? [] : failures) {
    const outcome = await applyAssumptionRemedy(job, state, failure);
    if (outcome === "blocks") blockingFindings.push(failure.finding);
    else if (outcome !== "tolerated") return { pool: outcome };
  }
  const isVerifiable = !isOverruled && !isRecheck && !unavailable && blockingFindings.length === 0;
  if (isVerifiable && (await hasDisprovedEquivalent(domain, state.leader)))
    blockingFindings.push(formatReasonTemplate("finding", "disproved-equivalent"));
  // An assumption that could not be decided stays recorded, so that it is checked again when there is more data.
  const falseDescriptions = new Set(
    failures.filter(({ remedy }) => remedy.kind !== "report").map(({ assumption }) => assumption.description),
  );
  const lastValidation = {
    input: getValidationInput(state),
    assumptions: assumptions.filter(({ description }) => !falseDescriptions.has(description)),
    findings: isRecheck ? previous.findings : unique([...blockingFindings, ...failures.map(({ finding }) => finding)]),
    isBlocked: blockingFindings.length > 0,
    delay: scheduleRetry(context, unavailable, previous?.delay),
  };
  return { progress: { lastValidation } };
}

/** Returns whether the leader can be verified despite `failure`, or else a pool with a candidate that avoids it. */
async function applyAssumptionRemedy(
  job: StepJob,
  state: PosteriorState,
  { remedy, finding }: AssumptionFailure,
): Promise<"blocks" | "tolerated" | CandidatePool> {
  if (remedy.kind === "report") return "tolerated";
  if (remedy.kind === "compare")
    return (await doProposalsAgree(job.domain, state.leader, remedy.program)) ? "tolerated" : "blocks";
  if (remedy.kind !== "replace" && remedy.kind !== "rival") return "blocks";
  const admission = getAt(await job.domain.admit([remedy.program]), 0);
  if (isRefusedProgram(admission)) return "blocks";

  const { pool, leader, groups } = state;
  const members = leader.members.map(({ candidate }) => candidate);
  const { kinds, promptedBy } = leader.reported;
  const rewritten = { program: admission.program, weight: sumBy(members, ({ weight }) => weight), kinds, promptedBy };
  const group = groups.find(({ members }) => members.some(({ candidate }) => candidate.program === rewritten.program));
  if (remedy.kind === "rival" && group !== leader) {
    const weight = RIVAL_WEIGHT_RATIO * rewritten.weight;
    // The leader meets the threshold, so a rival of this weight has been ruled out by answers.
    if (group && sumBy(group.members, ({ candidate }) => candidate.weight) >= weight / 2) return "tolerated";
    return addRewrittenCandidate(job, pool, { ...rewritten, weight });
  }
  // An owner's own text is never replaced.
  if (members.some(({ suppliedInBatch, audited }) => suppliedInBatch && !audited)) return "blocks";
  const replacedPool = {
    ...pool,
    candidates: pool.candidates.filter((candidate) => !members.includes(candidate)),
    dropped: [...pool.dropped, { program: leader.reported.program, reason: finding }],
  };
  return addRewrittenCandidate(job, replacedPool, rewritten);
}

/** A candidate that exceeds a resource limit is dropped, and adding it again would never end. */
async function addRewrittenCandidate(
  job: StepJob,
  pool: CandidatePool,
  candidate: NewCandidate,
): Promise<"blocks" | CandidatePool> {
  const updatedPool = await addCandidates(job, pool, [candidate]);
  return updatedPool.candidates.some(({ program }) => program === candidate.program) ? updatedPool : "blocks";
}
