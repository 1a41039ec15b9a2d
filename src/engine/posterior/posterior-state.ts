import { getAt, maxBy, sumBy } from "../../collections.js";
import { DEGENERATE_SHAPE, UNREQUESTED_LIMIT_SHAPE } from "../../domains/domain.js";
import { hashText } from "../../hash.js";
import { DEFAULT_MISREAD_RATE, EXPERT_SLIP_RATE, predictSlipRate } from "../../inference/error-model.js";
import { type ChoiceSet, type ErrorRates, isUndeterminedFit, type Vote } from "../../inference/evidence.js";
import { computePosterior, type PosteriorDistribution } from "../../inference/posterior.js";
import { computeLearnedPrior } from "../../inference/prior.js";
import type { LearnedModel } from "../../inference/training/em-trainer.js";
import type { Candidate, CandidatePool } from "../../store/utterances/pools.js";
import { findRecalledCandidate } from "../knowledge/rewording-state.js";
import type { Policy } from "../policy.js";
import type { UtteranceSnapshot } from "../state/snapshot.js";
import { buildCandidateRanking } from "./candidate-ranking.js";
import { type AnswerVote, buildInferenceInput, type InferenceInput } from "./inference-input.js";

/** Candidates that no probe and no question has distinguished. */
export interface CandidateGroup {
  /** The group's index among the hypotheses of the posterior. */
  hypothesis: number;
  /** The `reported` candidate comes first. */
  members: { candidate: Candidate; prior: number }[];
  reported: Candidate;
  prior: number;
  probability: number;
}

/** The posterior over an utterance's candidates, given the answers so far. */
export interface PosteriorState extends Omit<InferenceInput, "members"> {
  snapshot: UtteranceSnapshot;
  pool: CandidatePool;
  model: LearnedModel;
  rates: ErrorRates;
  belief: PosteriorDistribution;
  /** The leader first, then by descending probability. */
  groups: CandidateGroup[];
  leader: CandidateGroup;
}

/**
 * A rarely proposed form may differ in a way that no probe found, so the simplest program is chosen only among those
 * with at least this fraction of the highest weight.
 */
const MIN_REPORTED_WEIGHT_RATIO = 0.3;

function selectReportedCandidate(candidates: Candidate[], verifiedProgram: string | null): Candidate {
  // An audited program that is known to differ from the other members must not be reported for them.
  const reportable = candidates.filter(
    ({ program, audited, mergedFrom }) => !(audited && mergedFrom) || program === verifiedProgram,
  );
  const preferred = maxBy(reportable, ({ program, suppliedInBatch }) =>
    program === verifiedProgram ? Number.POSITIVE_INFINITY : (suppliedInBatch ?? 0),
  );
  if (preferred && (preferred.program === verifiedProgram || preferred.suppliedInBatch)) return preferred;
  const filterIfAnyMatch = (items: Candidate[], predicate: (candidate: Candidate) => boolean): Candidate[] =>
    items.some(predicate) ? items.filter(predicate) : items;
  // A degenerate query may return any row, so probes seldom tell it from the others.
  const unmerged = filterIfAnyMatch(
    candidates,
    ({ mergedFrom, shape }) => !mergedFrom && !shape.includes(DEGENERATE_SHAPE),
  );
  // No probe may show that a member breaks a convention.
  const maxFactor = Math.max(...unmerged.map(({ knowledgeFactor = 1 }) => knowledgeFactor));
  const conventional = unmerged.filter(({ knowledgeFactor = 1 }) => knowledgeFactor === maxFactor);
  // On the real data, such a limit would drop rows that the request asks for.
  const complete = filterIfAnyMatch(conventional, ({ shape }) => !shape.includes(UNREQUESTED_LIMIT_SHAPE));
  const proposed = filterIfAnyMatch(complete, ({ kinds }) => kinds.length === 0);
  // If two programs differ in `computationHash`, the simpler one often omits something, so total weight decides.
  const computationGroups = Map.groupBy(proposed, ({ computationHash }) => computationHash).values();
  const eligible = maxBy(computationGroups, (members) => sumBy(members, ({ weight }) => weight)) ?? proposed;
  const minWeight = MIN_REPORTED_WEIGHT_RATIO * Math.max(...eligible.map(({ weight }) => weight));
  return maxBy(
    eligible.filter(({ weight }) => weight >= minWeight),
    ({ complexity, weight }) => weight / 1e3 - complexity,
  ) as Candidate;
}

export function getMisreadRate(model: LearnedModel, policy: Policy, person: { name: string; expert: boolean }): number {
  if (person.expert || !policy.learnPeople) return 0;
  return model.misreads.get(person.name) ?? DEFAULT_MISREAD_RATE;
}

/** Inheritance ends once any other candidate joins the pool, such as an owner's program or a corrected spelling. */
export function inheritsEvidence(
  pool: CandidatePool,
): pool is CandidatePool & Required<Pick<CandidatePool, "template">> {
  const { template, candidates } = pool;
  return (
    !!template &&
    !template.needsConfirmation &&
    candidates.every(({ program }) => hashText(program) === template.programHash)
  );
}

/**
 * Equivalent programs may be seen to break a tie in different ways, and so fit different options. Options that nobody
 * chose therefore do not separate members of a group that fit a chosen one.
 */
export function getHypothesisKey({ questions }: UtteranceSnapshot, { group, fits }: Candidate, votes: Vote[]): string {
  const chosenFits = fits.map((fit, index) => {
    const chosen = votes.reduce((set, vote) => set | (vote.questionIndex === index ? vote.acceptedChoices : 0), 0);
    const noneChoice = 1 << getAt(questions, index).content.options.length;
    return fit & chosen ? fit & (chosen | noneChoice) : fit;
  });
  return `${group} ${chosenFits}`;
}

export function computePosteriorState(
  snapshot: UtteranceSnapshot,
  pool: CandidatePool,
  model: LearnedModel,
  policy: Policy,
): PosteriorState {
  const { status, program, approvedBy } = snapshot.utterance;
  const recalled = findRecalledCandidate(pool);
  const verifiedProgram = status === "verified" || approvedBy ? program : (recalled?.program ?? null);
  const ranking = buildCandidateRanking(snapshot, pool);
  const priors = policy.learnPrior ? computeLearnedPrior(model.prior, ranking) : ranking.basePrior;
  const { members, ...input } = buildInferenceInput(snapshot, pool, ranking, policy, (candidate, votes) =>
    getHypothesisKey(snapshot, candidate, votes),
  );
  const rates = {
    slips: input.votes.map(({ conditions }) =>
      conditions ? predictSlipRate(model.slips, conditions) : EXPERT_SLIP_RATE,
    ),
    misreads: input.people.map((person) => getMisreadRate(model, policy, person)),
  };
  const prior = members.map((candidateIndexes) =>
    sumBy(candidateIndexes, (candidateIndex) => getAt(priors, candidateIndex)),
  );
  input.evidence.missingMass = model.missing.get(snapshot.utterance.source) ?? pool.traits.missingMass;
  if (pool.template && (recalled || inheritsEvidence(pool))) input.evidence.missingMass = 1 - pool.template.confidence;
  const belief = computePosterior(prior, input.evidence, rates);

  const groups = members.map((candidateIndexes, hypothesis): CandidateGroup => {
    const groupMembers = candidateIndexes.map((candidateIndex) => ({
      candidate: getAt(pool.candidates, candidateIndex),
      prior: getAt(priors, candidateIndex),
    }));
    const reported = selectReportedCandidate(
      groupMembers.map(({ candidate }) => candidate),
      verifiedProgram,
    );
    groupMembers.sort((a, b) => Number(b.candidate === reported) - Number(a.candidate === reported));
    return {
      hypothesis,
      members: groupMembers,
      reported,
      prior: getAt(prior, hypothesis),
      probability: getAt(belief.listed, hypothesis),
    };
  });
  const getApprovalRank = (group: CandidateGroup): number =>
    Number(approvedBy !== null && group.reported.program === program);
  groups.sort((a, b) => getApprovalRank(b) - getApprovalRank(a) || b.probability - a.probability);
  return { ...input, snapshot, pool, model, rates, belief, groups, leader: getAt(groups, 0) };
}

export function getGroupFitChoices(group: CandidateGroup, questionIndex: number): ChoiceSet {
  return getAt(group.reported.fits, questionIndex);
}

export function agreesWithGroup(vote: AnswerVote, group: CandidateGroup): boolean {
  return (vote.acceptedChoices & getGroupFitChoices(group, vote.questionIndex)) !== 0;
}

/** Returns the audited candidate if it is in the leader's group and another member is reported. */
export function findUnreportedAuditedCandidate({ leader }: PosteriorState): Candidate | undefined {
  return leader.members.find(({ candidate }) => candidate.audited && candidate !== leader.reported)?.candidate;
}

/** Whether `vote` neither confirms nor refutes `group`, because the card hid something that its output depends on. */
export function isNeutralVote({ evidence }: PosteriorState, vote: AnswerVote, group: CandidateGroup): boolean {
  const { questionIndex } = vote;
  return (
    isUndeterminedFit(getAt(evidence.questions, questionIndex), getGroupFitChoices(group, questionIndex)) &&
    agreesWithGroup(vote, group)
  );
}

/** Returns the rivals that a probe distinguished from the leader but that no question so far does. */
export function listIndistinguishableRivals({ groups, leader, evidence }: PosteriorState): CandidateGroup[] {
  const hasLeaderFits = (group: CandidateGroup): boolean =>
    evidence.questions.every((question, index) => {
      const [fit, leaderFit] = [getGroupFitChoices(group, index), getGroupFitChoices(leader, index)];
      return fit === leaderFit || (isUndeterminedFit(question, fit) && (leaderFit & ~fit) === 0);
    });
  return groups.filter((group) => group !== leader && hasLeaderFits(group));
}

/**
 * Returns a proposed rival without a defect that reads something that the request names and the leader does not read,
 * and that accounts for as many of the request's words.
 */
export function findRivalCoveringMoreWords(
  state: PosteriorState,
  rivals: CandidateGroup[] = listIndistinguishableRivals(state),
): CandidateGroup | undefined {
  const leaderWords = new Set(state.leader.members.flatMap(({ candidate }) => candidate.coveredWords ?? []));
  const leaderWordCount = state.leader.reported.coveredWords?.length ?? 0;
  return rivals.find(
    ({ reported: { kinds, shape, coveredWords = [] } }) =>
      kinds.length === 0 &&
      !shape.includes(DEGENERATE_SHAPE) &&
      coveredWords.length >= leaderWordCount &&
      coveredWords.some((word) => !leaderWords.has(word)),
  );
}
