import { getAt, maxBy } from "../../collections.js";
import type { FoundQuestion, RankedCandidate } from "../../domains/domain.js";
import { hashText } from "../../hash.js";
import { getStateProbabilities } from "../../inference/answer-channel.js";
import { estimateAnswerSeconds } from "../../inference/effort.js";
import { computeLookaheadValue, computeQuestionValue } from "../../inference/question-value.js";
import type { CandidatePool } from "../../store/utterances/pools.js";
import { computeExampleKey, listOtherUtterancesOpenExamples } from "../../store/utterances/questions.js";
import { buildAnnotatorAnswerChannel, createUncertaintyMeasure, NEW_ANNOTATOR } from "../assignment/scoring.js";
import { learnConventions } from "../knowledge/convention-learning.js";
import { recordTermDefinition } from "../knowledge/export-holds.js";
import { recordDateValidity, recordTemplate } from "../knowledge/template-inheritance.js";
import { decodeBitSet } from "../posterior/choices.js";
import {
  type CandidateGroup,
  computePosteriorState,
  findUnreportedAuditedCandidate,
  type PosteriorState,
} from "../posterior/posterior-state.js";
import { isSignificantRival } from "../verification/pending-steps.js";
import { findUncontrolledStrategies, getQuorumState } from "../verification/quorum.js";
import { countSearchAttempts, getInspectionInput, getSearchInput } from "../verification/step-inputs.js";
import { arrangeControlQuestion } from "./control-questions.js";
import { appendQuestionFits, listQuestionContents, shareFitsWithinGroups } from "./pool-updates.js";
import {
  doesLastQuestionSeparateGroups,
  findRivalToDistinguish,
  isSplitByRowOrder,
  mergeRivalIntoLeader,
} from "./rival-merging.js";
import type { StepJob, StepResult } from "./step.js";

const MAX_REUSABLE_EXAMPLES = 2;

/** The minimum search weight of the rival that the quorum or the last check needs to distinguish from the leader. */
const MIN_RIVAL_WEIGHT = 0.15;

function listRankedCandidates(
  { groups, leader }: PosteriorState,
  rival: CandidateGroup | undefined,
): RankedCandidate[] {
  const minWeight = Math.min(MIN_RIVAL_WEIGHT, leader.probability);
  const weightedGroups = groups
    .map((group) => (group === rival ? { ...group, probability: Math.max(minWeight, group.probability) } : group))
    .sort((a, b) => b.probability - a.probability);
  return weightedGroups.flatMap(({ members, prior, probability }, group) =>
    members.map((member) => ({
      program: member.candidate.program,
      weight: (probability * member.prior) / prior,
      group,
    })),
  );
}

function appendFoundQuestion(
  pool: CandidatePool,
  contenders: RankedCandidate[],
  { question, fits }: FoundQuestion,
): CandidatePool {
  const byProgram = new Map(contenders.map(({ program }, index) => [program, getAt(fits, index)]));
  return appendQuestionFits(
    pool,
    question,
    pool.candidates.flatMap(({ program }) => byProgram.get(program) ?? []),
  );
}

/** Returns `found[0]`, unless a reused example or the two-step lookahead gives another question a higher score. */
function selectQuestion(
  { context }: StepJob,
  state: PosteriorState,
  contenders: RankedCandidate[],
  found: FoundQuestion[],
  exampleKeysInUse: number[],
): FoundQuestion | undefined {
  const { snapshot, model } = state;
  const { policy } = context;
  const exampleKeys = found.map(({ question }) => computeExampleKey(snapshot.utterance.source, question.example));
  const isReused = exampleKeys.map((key) => exampleKeysInUse.includes(key));
  const eligibleIndexes = [...found.keys()].filter((index) => index === 0 || policy.lookahead || isReused[index]);
  const pool = found.reduce((updatedPool, next) => appendFoundQuestion(updatedPool, contenders, next), state.pool);
  if (eligibleIndexes.length <= 1 || pool.candidates.length === 0) return found[0];

  const placeholderRecord = {
    id: "",
    utterance: snapshot.utterance.seq,
    exampleKey: 0,
    score: 0,
    offered: 0,
    withdrawn: 0,
  };
  const questions = [
    ...snapshot.questions,
    ...found.map(({ question }) => ({ ...placeholderRecord, content: question })),
  ];
  const trialState = computePosteriorState({ ...snapshot, questions }, pool, model, policy);
  const [states, uncertainty] = [
    getStateProbabilities(trialState.belief),
    createUncertaintyMeasure(trialState, policy),
  ];
  const channels = found.map((_, index) =>
    buildAnnotatorAnswerChannel(trialState, policy, snapshot.questions.length + index, NEW_ANNOTATOR),
  );
  const bestIndex = maxBy(eligibleIndexes, (index) => {
    const channel = getAt(channels, index);
    const value = policy.lookahead
      ? computeLookaheadValue(states, channel, channels.toSpliced(index, 1), uncertainty)
      : computeQuestionValue(states, channel, uncertainty);
    const seconds = estimateAnswerSeconds(getAt(found, index).question.reading, model.effort, {
      sameExample: isReused[index],
    });
    return policy.perEffort ? value / seconds : value;
  });
  return found[bestIndex ?? 0];
}

export async function runSearchStep(
  job: StepJob,
  state: PosteriorState,
  purpose: "ask" | "check",
): Promise<StepResult> {
  const { context, domain, snapshot } = job;
  const { utterance, questions } = snapshot;
  const quorum = getQuorumState(state, context.policy);
  const rival =
    purpose === "check" && quorum.uncovered === 0 ? findRivalToDistinguish(state, context.policy) : undefined;
  const contenders = listRankedCandidates(state, purpose === "ask" && !quorum.hasQuorum ? quorum.rival : rival);
  const reusable =
    purpose === "ask" && context.policy.reuse
      ? listOtherUtterancesOpenExamples(context.store, utterance, MAX_REUSABLE_EXAMPLES)
      : [];
  const found = await domain.search({
    text: utterance.text,
    contenders,
    purpose,
    asked: questions.map(({ content }) => content.example),
    reusable,
    uncovered: decodeBitSet(state.pool.traits.mustCover, quorum.uncovered),
    needsConfirmation: state.belief.missing > 1 - context.policy.confidence && state.leader.probability > 0.5,
    effort: state.model.effort,
    seed: hashText(utterance.text, hashText(`${questions.length}`)) + countSearchAttempts(state),
    baseline: context.policy.baseline,
  });
  const exampleKeysInUse = reusable.map((example) => computeExampleKey(utterance.source, example));
  const best =
    purpose === "ask" && found.length > 1 ? selectQuestion(job, state, contenders, found, exampleKeysInUse) : found[0];
  const blindStrategies = findUncontrolledStrategies(state, quorum);
  const chosen = best && blindStrategies ? await arrangeControlQuestion(job, best, contenders, blindStrategies) : best;
  const refinedPool = chosen ? appendFoundQuestion(state.pool, contenders, chosen) : state.pool;
  const isMerged =
    rival &&
    !(chosen && doesLastQuestionSeparateGroups(refinedPool, state.leader, rival)) &&
    (!isSignificantRival(rival, context.policy) || (await isSplitByRowOrder(job, state.leader, rival)));
  const mergedPool = isMerged ? mergeRivalIntoLeader(refinedPool, state.leader, rival) : refinedPool;
  const contents = [...listQuestionContents(snapshot), ...(chosen ? [chosen.question] : [])];
  const input = getSearchInput(state);
  return {
    // A check that finds a question also counts as an "ask" step.
    progress: {
      ...(purpose === "check" && { lastCheck: { input } }),
      ...((purpose === "ask" || chosen) && { lastSearch: { input, attemptCount: countSearchAttempts(state) + 1 } }),
    },
    pool: mergedPool === state.pool ? undefined : shareFitsWithinGroups(mergedPool, contents),
    questions: chosen && [chosen.question],
  };
}

export async function runInspectStep(job: StepJob, state: PosteriorState): Promise<StepResult> {
  const { domain, snapshot } = job;
  const answered = snapshot.questions.filter(
    ({ withdrawn }, questionIndex) => !withdrawn && state.votes.some((vote) => vote.questionIndex === questionIndex),
  );
  const { untested, portable, description } = await domain.inspect(
    state.leader.reported.program,
    answered.map(({ content }) => content),
  );
  const audited = findUnreportedAuditedCandidate(state);
  const auditDiffers =
    audited && (await domain.diff(audited.program, state.leader.reported.program)).verdict === "different";
  const writes = [
    await learnConventions(job, state),
    await recordTemplate(job, state),
    await recordDateValidity(job, state),
    await recordTermDefinition(job, state),
  ];
  return {
    progress: { lastInspection: { input: getInspectionInput(state), untested, portable, description, auditDiffers } },
    write: () => {
      for (const write of writes) write();
    },
  };
}
