import { createHash } from "node:crypto";
import { getAt, unique } from "../../collections.js";
import { normalizeRequestWhitespace } from "../../domains/request-tokens.js";
import { UserError } from "../../errors.js";
import { findLengthError, LIMITS } from "../../limits.js";
import { getChannelKey, isUtteranceVisibleIn, parseChatOrigin } from "../../store/chat/channels.js";
import { type Candidate, readCandidatePool } from "../../store/utterances/pools.js";
import {
  findSubmittedAuditProgram,
  getLastBatchId,
  insertAuditedProgram,
  insertProposalBatch,
  listProposalBatchesAfter,
  type ProposalBatch,
} from "../../store/utterances/proposals.js";
import {
  findUtteranceById,
  hasExpiredDates,
  insertUtterance,
  type UtteranceRecord,
  WORK_PRIORITY,
} from "../../store/utterances/utterances.js";
import type { Submission } from "../api.js";
import type { EngineContext } from "../context.js";
import { applyExternalUpdate, buildWithdrawalUpdate, resetCandidatePool } from "../state/invalidation.js";
import { linkFollowUp } from "../threads/follow-up-links.js";

const ID_LENGTH = 10;
/** A long import is split into transactions of this duration, so that a bot on the same home can write between them. */
const MAX_TRANSACTION_MS = 250;

export function assertMaxLength(label: string, text: string, maxLength: number): void {
  const message = findLengthError(label, text, maxLength);
  if (message) throw new UserError(message);
}

function validateSubmission({ text, candidates = [], audit }: Submission): void {
  if (text.trim() === "") throw new UserError("The request is empty. Say in words what you want.");
  assertMaxLength("The request", text, LIMITS.requestCharacters);
  if (candidates.length > LIMITS.candidatesPerUtterance) {
    throw new UserError(
      `There are ${candidates.length} candidates, and the limit is ${LIMITS.candidatesPerUtterance}.`,
    );
  }
  assertMaxLength("The program to audit", audit ?? "", LIMITS.programCharacters);
  for (const { program, weight = 1 } of candidates) {
    assertMaxLength("A candidate", program, LIMITS.programCharacters);
    if (!(weight > 0 && Number.isFinite(weight)))
      throw new UserError(`A candidate's weight is ${weight}. It must be above zero.`);
  }
}

function computeDefaultUtteranceId({ source, text, audit }: Submission): string {
  const normalizedText = text.trim().replace(/\s+/g, " ");
  return createHash("sha256")
    .update(JSON.stringify([source, normalizedText, audit]))
    .digest("hex")
    .slice(0, ID_LENGTH);
}

type RequestIdentity = Pick<Submission, "source" | "text">;

function assertIdAvailable({ id, source, text }: Submission, existing: RequestIdentity | undefined): void {
  if (existing && id !== undefined && (existing.source !== source || existing.text.trim() !== text.trim()))
    throw new UserError(`The id "${id}" belongs to another request already. Give this one another id, or none.`);
}

function assertIdsAvailable({ store }: EngineContext, submissions: Submission[]): void {
  const submissionsById = new Map<string, RequestIdentity>();
  for (const submission of submissions) {
    const id = submission.id ?? computeDefaultUtteranceId(submission);
    if (submission.id !== undefined)
      assertIdAvailable(submission, findUtteranceById(store, id) ?? submissionsById.get(id));
    if (!submissionsById.has(id)) submissionsById.set(id, submission);
  }
}

/** Adds `batch` to an utterance that has no candidates or has failed. Returns whether it was added. */
function tryAddCandidates(context: EngineContext, utterance: UtteranceRecord, batch: ProposalBatch): boolean {
  const { programs } = batch;
  if (programs.length === 0 || utterance.discarded) return false;
  const { store } = context;
  if (utterance.status !== "failed" && getLastBatchId(store, utterance.seq) > 0) return false;
  const existingPrograms = listProposalBatchesAfter(store, utterance.seq, 0).flatMap((batch) =>
    batch.programs.map(({ program }) => program),
  );
  if (programs.every(({ program }) => existingPrograms.includes(program))) return false;
  insertProposalBatch(store, utterance.seq, batch);
  resetCandidatePool(context, utterance);
  return true;
}

/**
 * If `program` differs from the audited one, adds it to be evaluated on the existing answers. Returns whether it was
 * added.
 */
function tryReplaceAuditedProgram(context: EngineContext, id: string, program: string | undefined): boolean {
  const { store, stateCache, stateWriter } = context;
  if (program === undefined || program === findSubmittedAuditProgram(store, id)) return false;
  const utterance = stateCache.getUtterance(id);
  if (utterance.discarded) return false;
  const { seq, status, approvedBy } = utterance;
  insertAuditedProgram(store, seq, program);
  if (status === "failed" || status === "stale") {
    resetCandidatePool(context, utterance);
    return true;
  }
  const pool = readCandidatePool(store, seq)?.pool;
  const clearAuditFlags = (candidate: Candidate): Candidate =>
    candidate.audited ? { ...candidate, audited: undefined, suppliedInBatch: undefined } : candidate;
  if (pool) stateWriter.replacePool(seq, { ...pool, candidates: pool.candidates.map(clearAuditFlags) });
  // The last check must run again, or a program that is only similar to the verified one would be confirmed.
  applyExternalUpdate(context, seq, approvedBy ? {} : buildWithdrawalUpdate(utterance, "audited-program"));
  return true;
}

/**
 * Resubmitting a discarded request, one with expired dates, or one from another private channel, creates a new
 * utterance. So does one with other whitespace inside quotes, which the default id ignores.
 */
function canReuseUtterance({ store }: EngineContext, utterance: UtteranceRecord, submission: Submission): boolean {
  const { id, text, discarded } = utterance;
  if (hasExpiredDates(utterance)) return false;
  const origin = parseChatOrigin(submission.origin);
  const hasSameText = normalizeRequestWhitespace(text) === normalizeRequestWhitespace(submission.text);
  return hasSameText && !discarded && (!origin || isUtteranceVisibleIn(store, id, getChannelKey(origin)));
}

function storeSubmission(
  context: EngineContext,
  submission: Submission,
  batchOrigin: ProposalBatch["origin"],
): { id: string; added: boolean } {
  const { store, clock } = context;
  const { source, candidates = [], audit, urgent = false } = submission;
  const text = submission.text.trim();
  let id = submission.id ?? computeDefaultUtteranceId(submission);
  let existing = findUtteranceById(store, id);
  for (
    let suffix = 2;
    existing && submission.id === undefined && !canReuseUtterance(context, existing, submission);
    suffix++
  ) {
    id = `${computeDefaultUtteranceId(submission)}-${suffix}`;
    existing = findUtteranceById(store, id);
  }
  // Another process may have taken the id since it was checked.
  assertIdAvailable(submission, existing);
  const programs = candidates.map(({ program, weight = 1 }) => ({ program, weight }));
  const batch: ProposalBatch = { origin: batchOrigin, programs, promptedBy: [] };
  if (existing) {
    const updates = [tryAddCandidates(context, existing, batch), tryReplaceAuditedProgram(context, id, audit)];
    return { id, added: updates.includes(true) };
  }

  const seq = insertUtterance(store, {
    id,
    source,
    text,
    createdAt: Math.round(clock()),
    asker: submission.asker ?? null,
    origin: submission.origin === undefined ? null : JSON.stringify(submission.origin),
    urgent: Number(urgent),
    work: urgent ? WORK_PRIORITY.interactive : WORK_PRIORITY.bulk,
    progress: { needsSamples: candidates.length === 0 },
  });
  if (programs.length > 0) insertProposalBatch(store, seq, batch);
  if (audit !== undefined) insertAuditedProgram(store, seq, audit);
  if (submission.parent !== undefined) linkFollowUp(context, seq, submission.parent);
  return { id, added: true };
}

export function submitUtterances(
  context: EngineContext,
  submissions: Submission[],
  batchOrigin: ProposalBatch["origin"] = "given",
): { id: string; added: boolean }[] {
  const { store } = context;
  for (const submission of submissions) validateSubmission(submission);
  for (const name of unique(submissions.map(({ source }) => source))) context.domains.getSource(name);
  store.readTransaction(() => assertIdsAvailable(context, submissions));

  context.stateWriter.scheduleChangeEvent();
  const results: { id: string; added: boolean }[] = [];
  while (results.length < submissions.length) {
    if (results.length > 0) store.yieldWriteLock();
    store.transaction(() => {
      const deadline = performance.now() + MAX_TRANSACTION_MS;
      do results.push(storeSubmission(context, getAt(submissions, results.length), batchOrigin));
      while (results.length < submissions.length && performance.now() < deadline);
    });
  }
  return results;
}
