import { getAt } from "../../collections.js";
import { isRefusedProgram, type QuestionContent, type QuestionFit } from "../../domains/domain.js";
import { hashText } from "../../hash.js";
import { isUndeterminedFit } from "../../inference/evidence.js";
import type { Candidate, CandidatePool } from "../../store/utterances/pools.js";
import { weightCandidatesByConventions } from "../knowledge/convention-weights.js";
import { computeFittingChoiceSet, encodeBitSet, listQuestionChoices } from "../posterior/choices.js";
import type { UtteranceSnapshot } from "../state/snapshot.js";
import { weightCandidatesByParent } from "../threads/parent-decisions.js";
import { NO_GROUP, refineCandidateGroups } from "./group-refinement.js";
import type { StepJob } from "./step.js";

export type NewCandidate = Pick<
  Candidate,
  "program" | "weight" | "kinds" | "suppliedInBatch" | "audited" | "promptedBy" | "variantReach"
>;

/** Only proposed programs are listed in `dropped`. Variants are generated, so their rejection is not reported. */
function removeRejectedCandidates(
  pool: CandidatePool,
  kept: Candidate[],
  rejected: { candidate: Candidate; reason: string }[],
): CandidatePool {
  const proposed = rejected.filter(({ candidate }) => candidate.kinds.length === 0);
  const dropped = proposed.map(({ candidate, reason }) => ({ program: candidate.program, reason }));
  return { ...pool, candidates: kept, dropped: [...pool.dropped, ...dropped] };
}

/** Appends each candidate's fit on one more question, and drops those that exceeded a resource limit on it. */
export function appendQuestionFits(pool: CandidatePool, content: QuestionContent, fits: QuestionFit[]): CandidatePool {
  const choices = listQuestionChoices(content, pool.traits);
  const kept: Candidate[] = [];
  const rejected: { candidate: Candidate; reason: string }[] = [];
  pool.candidates.forEach((candidate, candidateIndex) => {
    const fit = getAt(fits, candidateIndex);
    const { strength, covers = [], runaway } = fit;
    if (runaway) {
      rejected.push({ candidate, reason: runaway });
      return;
    }
    kept.push({
      ...candidate,
      fits: [...candidate.fits, computeFittingChoiceSet(choices, fit)],
      strengths: [...candidate.strengths, Math.round(strength * 100) / 100],
      covers: [...candidate.covers, encodeBitSet(pool.traits.mustCover, covers)],
    });
  });
  return removeRejectedCandidates(pool, kept, rejected);
}

/** Looks up the fits on an erased question. */
function getFitsOnErasedQuestion({ retainedFits = [], options }: QuestionContent, programs: string[]): QuestionFit[] {
  const fitsByHash = new Map(retainedFits.map((fit) => [fit.programHash, fit]));
  const unjudgedFit = { options: [], strength: 0, possibleOptions: options.map(({ key }) => key) };
  return programs.map((program) => fitsByHash.get(hashText(program)) ?? unjudgedFit);
}

/** Runs the pool's candidates on `questions`, for which they have no fits yet, and appends the fits. */
export async function replayQuestions(
  { domain }: StepJob,
  pool: CandidatePool,
  questions: QuestionContent[],
): Promise<CandidatePool> {
  if (questions.length === 0 || pool.candidates.length === 0) return pool;
  const programs = pool.candidates.map(({ program }) => program);
  const judgedFits = await domain.judge(
    questions.filter(({ retainedFits }) => !retainedFits),
    programs,
  );
  const fits = questions.map((content) =>
    content.retainedFits ? getFitsOnErasedQuestion(content, programs) : (judgedFits.shift() ?? []),
  );
  const indexByProgram = new Map(programs.map((program, programIndex) => [program, programIndex]));
  return questions.reduce((updatedPool, content, questionIndex) => {
    const questionFits = updatedPool.candidates.map(({ program }) =>
      getAt(getAt(fits, questionIndex), indexByProgram.get(program) ?? 0),
    );
    return appendQuestionFits(updatedPool, content, questionFits);
  }, pool);
}

/** Group ids are comparable within one `merge` call only, so the whole pool is regrouped whenever it grows. */
async function regroupCandidatePool(
  job: StepJob,
  unweighedPool: CandidatePool,
  likelyPrograms: string[] | undefined,
): Promise<CandidatePool> {
  const { domain, snapshot } = job;
  const pool = await weightCandidatesByParent(job, await weightCandidatesByConventions(job, unweighedPool));
  const behaviors = await domain.merge(
    pool.candidates.map(({ program }) => program),
    snapshot.utterance.text,
    pool.candidates.flatMap(({ program, suppliedInBatch }) => (suppliedInBatch ? program : [])),
    ...(likelyPrograms ? [likelyPrograms] : []),
  );
  const groupIds = refineCandidateGroups(
    pool.candidates,
    behaviors.map((behavior) => (isRefusedProgram(behavior) ? NO_GROUP : behavior.group)),
  );
  const sketches: CandidatePool["sketches"] = {};
  const kept: Candidate[] = [];
  const rejected: { candidate: Candidate; reason: string }[] = [];
  pool.candidates.forEach((candidate, candidateIndex) => {
    const behavior = getAt(behaviors, candidateIndex);
    if (isRefusedProgram(behavior)) {
      rejected.push({ candidate, reason: behavior.refusal });
      return;
    }
    const { sketch, ...groupFields } = behavior;
    const group = getAt(groupIds, candidateIndex);
    sketches[group] ??= sketch;
    kept.push({ ...candidate, ...groupFields, group });
  });
  return shareFitsWithinGroups(
    removeRejectedCandidates({ ...pool, sketches }, kept, rejected),
    listQuestionContents(snapshot),
  );
}

export function listQuestionContents({ questions }: UtteranceSnapshot): QuestionContent[] {
  return questions.map(({ content }) => content);
}

/**
 * A candidate that a question leaves unjudged takes the fit of a judged member of its group, since no probe tells them
 * apart. Otherwise `count(id)` and `count(*)` would be rivals that no answer can separate. Coverage is not shared.
 */
export function shareFitsWithinGroups(pool: CandidatePool, questions: QuestionContent[]): CandidatePool {
  const shapes = questions.map((content) => ({
    choiceCount: listQuestionChoices(content, pool.traits).length,
    offersNone: pool.traits.offersNone,
  }));
  const countUnjudged = ({ fits }: Candidate): number =>
    fits.filter((fit, index) => isUndeterminedFit(getAt(shapes, index), fit)).length;
  const groups = Map.groupBy(
    pool.candidates.toSorted((a, b) => countUnjudged(a) - countUnjudged(b) || b.weight - a.weight),
    ({ group }) => group,
  );
  const candidates = pool.candidates.map((candidate) => {
    if (countUnjudged(candidate) === 0) return candidate;
    const isCompatible = (fit: number, index: number): boolean => {
      const ownFit = getAt(candidate.fits, index);
      return isUndeterminedFit(getAt(shapes, index), ownFit) ? (fit & ~ownFit) === 0 : fit === ownFit;
    };
    const { fits, strengths } = groups.get(candidate.group)?.find((peer) => peer.fits.every(isCompatible)) ?? candidate;
    return { ...candidate, fits, strengths };
  });
  return { ...pool, candidates };
}

/** Discards every stored fit, and judges the candidates on all questions again. */
export async function recomputeFits(
  job: StepJob,
  { hasOutdatedFits: _, ...pool }: CandidatePool,
): Promise<CandidatePool> {
  const candidates = pool.candidates.map((candidate) => ({ ...candidate, fits: [], strengths: [], covers: [] }));
  const questions = listQuestionContents(job.snapshot);
  return shareFitsWithinGroups(await replayQuestions(job, { ...pool, candidates }, questions), questions);
}

interface AdditionOptions {
  /** Chooses among the new candidates, once they have their fits. */
  selectCandidates?(candidates: Candidate[]): Candidate[];
  /** The programs whose groups need every probe. By default they are all. */
  likelyPrograms?: string[];
}

/**
 * Adds `newCandidates` and replays every stored question on them. A duplicate adds its weight to the existing
 * candidate.
 */
export async function addCandidates(
  job: StepJob,
  pool: CandidatePool,
  newCandidates: NewCandidate[],
  { selectCandidates = (candidates) => candidates, likelyPrograms }: AdditionOptions = {},
): Promise<CandidatePool> {
  const existing = new Map(pool.candidates.map((candidate) => [candidate.program, { ...candidate }]));
  const unseen = new Map<string, Candidate>();
  const addedAfterQuestion = (existing.size > 0 && job.snapshot.questions.some(({ offered }) => offered)) || undefined;
  for (const newCandidate of newCandidates) {
    const duplicate = existing.get(newCandidate.program) ?? unseen.get(newCandidate.program);
    if (!duplicate) {
      unseen.set(newCandidate.program, {
        ...newCandidate,
        addedAfterQuestion,
        group: NO_GROUP,
        complexity: 0,
        shape: [],
        fits: [],
        strengths: [],
        covers: [],
      });
      continue;
    }
    duplicate.weight += newCandidate.weight;
    duplicate.suppliedInBatch = newCandidate.suppliedInBatch ?? duplicate.suppliedInBatch;
    duplicate.audited ??= newCandidate.audited;
    if (newCandidate.kinds.length === 0) duplicate.kinds = [];
    if (newCandidate.promptedBy) duplicate.promptedBy = [...(duplicate.promptedBy ?? []), ...newCandidate.promptedBy];
  }
  const replayed = await replayQuestions(
    job,
    { ...pool, candidates: [...unseen.values()] },
    listQuestionContents(job.snapshot),
  );
  const added = selectCandidates(replayed.candidates);
  const combinedPool = { ...replayed, candidates: [...existing.values(), ...added] };
  return added.length > 0 || newCandidates.some(({ suppliedInBatch }) => suppliedInBatch)
    ? regroupCandidatePool(job, combinedPool, likelyPrograms)
    : combinedPool;
}
