import { getAt } from "../../collections.js";
import { type AnswerChannel, buildAnswerChannel, getStateProbabilities } from "../../inference/answer-channel.js";
import { estimateAnswerSeconds, type Familiarity } from "../../inference/effort.js";
import { EXPERT_SLIP_RATE, predictSlipRate } from "../../inference/error-model.js";
import {
  buildLossTable,
  computeEntropy,
  computeQuestionValue,
  createMinimumRiskMeasure,
  type UncertaintyMeasure,
} from "../../inference/question-value.js";
import type { Policy } from "../policy.js";
import { UNSURE_CHOICE } from "../posterior/choices.js";
import { buildAnswerConditions } from "../posterior/inference-input.js";
import { type CandidateGroup, getMisreadRate, type PosteriorState } from "../posterior/posterior-state.js";
import { distinguishesRival, isControlQuestion, type QuorumState } from "../verification/quorum.js";

export interface Annotator {
  name: string;
  expert: boolean;
}

/** An annotator who has not answered anything yet. */
export const NEW_ANNOTATOR: Annotator = { name: "", expert: false };

/** A question with a lower value is not asked. */
const MIN_VALUE_BITS = 0.005;
/** The value of adding a missing confirming annotator or coverage tag. It is multiplied by the leader's probability. */
const COMPLETION_VALUE_BITS = 0.3;
/**
 * Scales risk (at most 1) to the range of gain (a few bits). Some entropy is added, because one answer rarely changes
 * the best program.
 */
const BITS_PER_RISK = 3;
const ENTROPY_WEIGHT_IN_RISK = 0.3;
const MAX_REPORTABLE_GROUPS = 6;
const UNSURE_DISCOUNT = 0.5;
const URGENT_BONUS = 3;

/** Returns the groups that might be reported, and one row of losses for each. */
export function buildGroupLosses({ groups, pool }: PosteriorState): {
  reportableGroups: CandidateGroup[];
  losses: number[][];
} {
  const sketches: number[][] = [];
  for (const { hypothesis, reported } of groups) sketches[hypothesis] = pool.sketches[reported.group] ?? [];
  const reportableGroups = groups.slice(0, MAX_REPORTABLE_GROUPS);
  return {
    reportableGroups,
    losses: buildLossTable(
      sketches,
      reportableGroups.map(({ hypothesis }) => hypothesis),
    ),
  };
}

export function createUncertaintyMeasure(state: PosteriorState, policy: Policy): UncertaintyMeasure {
  if (policy.value === "gain") return computeEntropy;
  const risk = createMinimumRiskMeasure(buildGroupLosses(state).losses);
  return (states) => BITS_PER_RISK * risk(states) + ENTROPY_WEIGHT_IN_RISK * computeEntropy(states);
}

export function buildAnnotatorAnswerChannel(
  state: PosteriorState,
  policy: Policy,
  questionIndex: number,
  person: Annotator,
): AnswerChannel {
  const { snapshot, model, belief, evidence, people, votes } = state;
  const personIndex = people.findIndex(({ name }) => name === person.name);
  const round = votes.filter((vote) => vote.personIndex === personIndex).length;
  return buildAnswerChannel(belief, evidence, questionIndex, {
    slipRate: person.expert
      ? EXPERT_SLIP_RATE
      : predictSlipRate(model.slips, buildAnswerConditions(snapshot, policy, questionIndex, person.name, round)),
    misreadRate: getMisreadRate(model, policy, person),
    annotatorPosterior: personIndex < 0 ? undefined : belief.getAnnotatorPosterior(personIndex),
  });
}

function canFillQuorumGap(
  state: PosteriorState,
  quorum: QuorumState,
  questionIndex: number,
  { name }: Annotator,
): boolean {
  if (quorum.dissentingAnnotators.has(name)) return false;
  if (quorum.uncovered & getAt(state.leader.reported.covers, questionIndex)) return true;
  const { blindStrategiesByAnnotator: suspects } = quorum;
  // Anybody else may be a reader, so a control question is worth offering to them too.
  const strategySets = suspects.has(name) ? [suspects.get(name) ?? 0] : [...suspects.values()];
  if (strategySets.length > 0) return strategySets.some((set) => isControlQuestion(state, questionIndex, set));
  return (
    !quorum.hasQuorum &&
    !quorum.confirmingAnnotators.has(name) &&
    distinguishesRival(state, quorum.rival, questionIndex)
  );
}

export function hasReachedQuestionCap({ snapshot }: PosteriorState, policy: Policy): boolean {
  return snapshot.questions.filter(({ offered }) => offered).length >= policy.maxQuestions;
}

/** Returns the value in bits of an answer by `person` to each question, or zero if it should not be asked. */
export function computeQuestionValues(
  state: PosteriorState,
  quorum: QuorumState,
  policy: Policy,
  person: Annotator,
): number[] {
  const { snapshot, belief, leader } = state;
  const uncertainty = createUncertaintyMeasure(state, policy);
  const capped = hasReachedQuestionCap(state, policy);
  return snapshot.questions.map(({ id, offered, withdrawn }, questionIndex) => {
    if (withdrawn || (capped && !offered)) return 0;
    const informationValue = computeQuestionValue(
      getStateProbabilities(belief),
      buildAnnotatorAnswerChannel(state, policy, questionIndex, person),
      uncertainty,
    );
    const value =
      informationValue +
      (canFillQuorumGap(state, quorum, questionIndex, person) ? COMPLETION_VALUE_BITS * leader.probability : 0);
    const unsureCount = snapshot.answers.filter(
      (answer) => answer.question === id && answer.choice === UNSURE_CHOICE,
    ).length;
    return value < MIN_VALUE_BITS ? 0 : value * UNSURE_DISCOUNT ** Math.min(unsureCount, 4);
  });
}

/** Appendix B: value divided by expected effort. */
export function computeQuestionScore(
  state: PosteriorState,
  policy: Policy,
  questionIndex: number,
  value: number,
  familiarity?: Familiarity,
): number {
  const { utterance, questions } = state.snapshot;
  const seconds = policy.perEffort
    ? estimateAnswerSeconds(getAt(questions, questionIndex).content.reading, state.model.effort, familiarity)
    : 1;
  return ((utterance.urgent ? URGENT_BONUS : 1) * value) / seconds;
}
