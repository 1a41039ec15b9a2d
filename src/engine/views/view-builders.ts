import { getAt } from "../../collections.js";
import { getStateProbabilities } from "../../inference/answer-channel.js";
import { computeExpectedLosses } from "../../inference/question-value.js";
import { findAnswerAuthor } from "../../store/utterances/answers.js";
import { listComplaints } from "../../store/utterances/complaints.js";
import { findAuditedProgram } from "../../store/utterances/proposals.js";
import { hasExpiredDates, type UtteranceRecord } from "../../store/utterances/utterances.js";
import { buildGroupLosses } from "../assignment/scoring.js";
import type { EngineContext } from "../context.js";
import { createExportHoldFinder } from "../knowledge/export-holds.js";
import { formatKnowledgeCaveats } from "../knowledge/knowledge-caveats.js";
import {
  findRefutingQuestion,
  getAgreedChoices,
  groupVotesByPerson,
  listSupportingAnnotators,
} from "../posterior/agreement.js";
import { decodeBitSet, listQuestionChoices } from "../posterior/choices.js";
import { type CandidateGroup, getGroupFitChoices, type PosteriorState } from "../posterior/posterior-state.js";
import type { UtteranceSnapshot } from "../state/snapshot.js";
import { formatFollowUpCaveats } from "../threads/follow-up-caveats.js";
import { findLeaderValidation } from "../validation/validation-state.js";
import { findCurrentInspection } from "../verification/step-inputs.js";
import type { QuestionView, Rival, UtteranceSummary, UtteranceView } from "../views.js";
import { buildAuditView } from "./audit-view.js";
import { formatEquivalenceCaveats } from "./equivalence-caveats.js";
import { formatReasonTemplate, formatStatusReason } from "./reason-text.js";

/** Variants with negligible prior and posterior are omitted, so that the relevant rivals are easy to find. */
const MIN_LISTED_PROBABILITY = 0.001;

function formatRequestText(record: UtteranceRecord): string {
  const { text: request, asOf } = record;
  return hasExpiredDates(record) ? formatReasonTemplate("request", "expired", { request, asOf }) : request;
}

export function buildUtteranceSummary(record: UtteranceRecord): UtteranceSummary {
  const { id, source, text, asOf, status, program, confidence, createdAt, change } = record;
  return {
    id,
    source,
    text: formatRequestText(record),
    expired: hasExpiredDates(record) ? { request: text, asOf } : undefined,
    status,
    program,
    confidence,
    createdAt,
    change,
    reason: formatStatusReason(record),
    approvedBy: record.approvedBy ?? undefined,
    asker: record.asker ?? undefined,
    origin: record.origin === null ? undefined : JSON.parse(record.origin),
    busy: record.work > 0,
    discarded: record.discarded === 1,
  };
}

/** Builds the fields of a question's view that need no posterior, as is necessary while the pool is being rebuilt. */
export function buildBaseQuestionView(snapshot: UtteranceSnapshot, questionIndex: number): QuestionView {
  const { id, content, score } = getAt(snapshot.questions, questionIndex);
  const { example, scene, options, reading, copied } = content;
  return {
    example,
    scene,
    options,
    reading,
    copied,
    id,
    score,
    utterance: snapshot.utterance.id,
    source: snapshot.utterance.source,
    text: formatRequestText(snapshot.utterance),
    offersNone: snapshot.storedPool?.pool.traits.offersNone ?? true,
    leaderChoices: [],
    agreed: [],
    answers: snapshot.answers
      .filter(({ question }) => question === id)
      .map(({ id: answerId, person, choice, alsoAccepts, flag, expert, seconds, at }) => ({
        person,
        choice,
        alsoAccepts,
        at,
        flag: flag ?? undefined,
        expert: expert === 1,
        seconds: seconds ?? undefined,
        setAside: answerId <= snapshot.utterance.reopenedAfterAnswer || undefined,
      })),
  };
}

export function buildQuestionView(state: PosteriorState, questionIndex: number): QuestionView {
  const question = buildBaseQuestionView(state.snapshot, questionIndex);
  const choices = listQuestionChoices(question, state.pool.traits);
  return {
    ...question,
    leaderChoices: decodeBitSet(choices, getGroupFitChoices(state.leader, questionIndex)),
    agreed: decodeBitSet(choices, getAgreedChoices(state, questionIndex)),
  };
}

function findMinimumRiskProgram(state: PosteriorState): UtteranceView["safest"] {
  const { reportableGroups, losses } = buildGroupLosses(state);
  const groupRisks = computeExpectedLosses(getStateProbabilities(state.belief), losses);
  const risk = Math.min(...groupRisks);
  return { program: getAt(reportableGroups, groupRisks.indexOf(risk)).reported.program, risk };
}

export function buildUtteranceView(context: EngineContext, seq: number): UtteranceView {
  const { snapshot, state } = context.stateCache.getEntry(seq);
  const withdrawn = snapshot.questions.filter((question) => question.withdrawn).map(({ id }) => id);
  const answerId = snapshot.utterance.withdrawal?.answerId;
  const view: UtteranceView = {
    ...buildUtteranceSummary(snapshot.utterance),
    doubtedBy: answerId === undefined ? undefined : findAnswerAuthor(context.store, answerId),
    exportHold: createExportHoldFinder(context.store)(snapshot.utterance),
    posterior: [],
    missing: 1,
    dropped: snapshot.storedPool?.pool.dropped ?? [],
    untested: [],
    assumptions: [],
    questions: [],
    withdrawn,
    complaints: listComplaints(context.store, seq),
    explanations: snapshot.explanations
      .filter(({ question }) => !withdrawn.includes(question))
      .map(({ unread: _, ...explanation }) => explanation),
  };
  if (!state) {
    const program = findAuditedProgram(context.store, seq);
    return {
      ...view,
      audit: program === undefined ? undefined : { program, verdict: snapshot.storedPool ? "refuted" : "undecided" },
    };
  }

  const agreedSets = snapshot.questions.map((question, questionIndex) =>
    question.withdrawn ? 0 : getAgreedChoices(state, questionIndex),
  );
  const findRefutingQuestionId = (group: CandidateGroup): string | undefined =>
    snapshot.questions[findRefutingQuestion(group, agreedSets) ?? -1]?.id;
  const votesByPerson = groupVotesByPerson(state.votes);
  const buildRivalView = (group: CandidateGroup): Rival => ({
    program: group.reported.program,
    probability: group.probability,
    prior: group.prior,
    kinds: group.reported.kinds,
    supporters: listSupportingAnnotators(state, votesByPerson, group),
    ruledOutBy: findRefutingQuestionId(group),
  });
  const validation = findLeaderValidation(state);
  const hasSingleProposal =
    !state.pool.template && state.pool.candidates.filter(({ kinds }) => kinds.length === 0).length === 1;
  const inspection = findCurrentInspection(state);
  return {
    ...view,
    confidence: view.status === "stale" ? view.confidence : state.leader.probability,
    posterior: state.groups
      .filter(
        (group) =>
          group === state.leader ||
          group.reported.kinds.length === 0 ||
          Math.max(group.prior / 10, group.probability) >= MIN_LISTED_PROBABILITY,
      )
      .map(buildRivalView),
    missing: state.belief.missing,
    safest: findMinimumRiskProgram(state),
    portable: inspection?.portable,
    description: inspection?.description,
    assumptions: validation && !validation.delay ? validation.assumptions.map(({ description }) => description) : [],
    untested: [
      ...(validation?.findings ?? []),
      ...(validation?.delay
        ? [formatReasonTemplate("untested", "unchecked-assumptions", { cause: validation.delay.cause })]
        : []),
      ...(inspection?.untested ?? []),
      ...formatFollowUpCaveats(context.store, state),
      ...formatKnowledgeCaveats(context.store, state),
      ...formatEquivalenceCaveats(state.leader),
      ...(hasSingleProposal ? [formatReasonTemplate("untested", "single-proposal")] : []),
    ],
    audit: buildAuditView(context, state, findRefutingQuestionId),
    questions: snapshot.questions.flatMap(({ id, score, withdrawn }, questionIndex) =>
      !withdrawn && (score > 0 || snapshot.answers.some(({ question }) => question === id))
        ? [buildQuestionView(state, questionIndex)]
        : [],
    ),
  };
}
