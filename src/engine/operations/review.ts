import { getAt } from "../../collections.js";
import { isRefusedProgram } from "../../domains/domain.js";
import { UserError } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import { resetUtteranceTokenUsage } from "../../store/token-usage.js";
import { getLastAnswerId } from "../../store/utterances/answers.js";
import { writeCandidatePool } from "../../store/utterances/pools.js";
import {
  findSubmittedAuditProgram,
  insertProposalBatch,
  isGeneratedBatch,
  listProposalBatchesAfter,
} from "../../store/utterances/proposals.js";
import { clearOfferedQuestionFlags } from "../../store/utterances/questions.js";
import { readUtteranceStepProgress, type UtteranceRecord, updateUtterance } from "../../store/utterances/utterances.js";
import type { Review } from "../api.js";
import type { EngineContext } from "../context.js";
import { trySignOff } from "../knowledge/export-holds.js";
import { getAgreedChoices } from "../posterior/agreement.js";
import { computeFittingChoiceSet, decodeBitSet, listQuestionChoices } from "../posterior/choices.js";
import type { Worker } from "../runtime/worker.js";
import { applyExternalUpdate, buildWithdrawalUpdate, resetCandidatePool } from "../state/invalidation.js";
import { formatStatusReason } from "../views/reason-text.js";
import { buildQuestionView, buildUtteranceSummary } from "../views/view-builders.js";
import type { CheckResult } from "../views.js";
import { assertMaxLength, submitUtterances } from "./submission.js";
import { isStoredSpellingVariant } from "./unsharing.js";

export class OwnerReview implements Review {
  constructor(
    private readonly context: EngineContext,
    private readonly worker: Worker,
  ) {}

  async approve(id: string, owner: string, program?: string): Promise<void> {
    const { store, stateCache } = this.context;
    const utterance = this.#getActiveUtterance(id);
    const requestedProgram = program ?? utterance.program;
    if (requestedProgram === null) throw new UserError(`${id} has no program to approve. Supply one first.`);
    const admittedProgram = await this.#admitProgram(utterance, requestedProgram);
    if (trySignOff(this.context, id, admittedProgram)) return;
    const isInPool = (): boolean =>
      stateCache
        .getSnapshot(utterance.seq)
        .storedPool?.pool.candidates.some((candidate) => candidate.program === admittedProgram) ?? false;
    if (!isInPool() || utterance.status === "stale" || utterance.status === "failed")
      await this.#addOwnerProgram(utterance, admittedProgram);
    store.transaction(() => {
      const current = stateCache.getUtterance(id);
      if (!isInPool() || current.status === "stale" || current.status === "failed")
        throw new UserError(`That program cannot be approved. ${formatStatusReason(current) ?? "It does not run."}`);
      applyExternalUpdate(this.context, utterance.seq, { approvedBy: owner, program: admittedProgram });
    });
    await this.#runUntilIdle(utterance.seq);
  }

  async check(id: string, program: string): Promise<CheckResult> {
    const { stateCache, domains } = this.context;
    const utterance = stateCache.getUtterance(id);
    const result: CheckResult = { program: await this.#admitProgram(utterance, program), passed: [], failed: [] };
    if (utterance.status === "preparing" && stateCache.getSnapshot(utterance.seq).answers.length > 0)
      await this.#runUntilIdle(utterance.seq);
    const { state, snapshot } = stateCache.getEntry(utterance.seq);
    if (!state) return result;
    const questions = snapshot.questions.flatMap(({ withdrawn }, questionIndex) =>
      withdrawn || getAgreedChoices(state, questionIndex) === 0 ? [] : [buildQuestionView(state, questionIndex)],
    );
    const fits = await domains.getDomain(utterance.source, utterance.seq).judge(questions, [result.program]);
    questions.forEach((question, questionIndex) => {
      const choices = listQuestionChoices(question, state.pool.traits);
      const fit = getAt(getAt(fits, questionIndex), 0);
      const given = fit.runaway ? [] : decodeBitSet(choices, computeFittingChoiceSet(choices, fit));
      if (!given.some((choice) => question.agreed.includes(choice)))
        result.failed.push({ question, agreed: question.agreed, given });
      else if (!fit.possibleOptions) result.passed.push(question);
    });
    return result;
  }

  async supply(id: string, program: string): Promise<CheckResult> {
    const result = await this.check(id, program);
    if (result.failed.length === 0) await this.#addOwnerProgram(this.#getActiveUtterance(id), result.program);
    return result;
  }

  reword(id: string, texts: string[]): string[] {
    if (texts.length === 0) throw new UserError("Give at least one new wording.");
    return this.context.store.transaction(() => {
      const utterance = this.#getActiveUtterance(id);
      const { source, asker, origin } = buildUtteranceSummary(utterance);
      // Without a language model to sample from the new text, the old candidates are the only ones available.
      const groups = this.context.proposer ? [] : (this.context.stateCache.getEntry(utterance.seq).state?.groups ?? []);
      // A stored-spelling variant would count as typed by a person and survive unsharing. Its parent regenerates it.
      const candidates = groups
        .filter(({ reported }) => !isStoredSpellingVariant(reported))
        .filter(({ reported, probability }) => reported.kinds.length === 0 || probability > 0.05)
        .slice(0, LIMITS.candidatesPerUtterance)
        .map(({ reported, prior, probability }) => ({ program: reported.program, weight: prior + probability }));
      const audit = texts.length === 1 ? findSubmittedAuditProgram(this.context.store, id) : undefined;
      const batchOrigin = this.#hasGeneratedPrograms(utterance.seq) ? "sampled" : "given";
      this.discard(id);
      return submitUtterances(
        this.context,
        texts.map((text) => ({ source, text, asker, origin, candidates, audit, urgent: true })),
        batchOrigin,
      ).map((submitted) => submitted.id);
    });
  }

  reopen(id: string): void {
    const { store, domains } = this.context;
    store.transaction(() => {
      const utterance = this.#getActiveUtterance(id);
      const { seq, status, source } = utterance;
      domains.getSource(source);
      resetUtteranceTokenUsage(store, seq);
      if (status === "failed" || status === "stale") return resetCandidatePool(this.context, utterance, true);
      const { pool } = this.context.stateCache.getSnapshot(seq).storedPool ?? {};
      if (pool?.template) {
        updateUtterance(store, seq, { withdrawal: { cause: "owner-reopened" } });
        return resetCandidatePool(this.context, utterance);
      }
      // The leaders are varied again, because the source's notes may have changed.
      const candidates = pool?.candidates.map(({ variantReach: _, ...candidate }) => candidate) ?? [];
      if (pool) writeCandidatePool(store, seq, { ...pool, candidates });
      clearOfferedQuestionFlags(store, seq);
      applyExternalUpdate(this.context, seq, {
        ...buildWithdrawalUpdate(utterance, "owner-reopened"),
        status: "open",
        approvedBy: null,
        reopenedAfterAnswer: getLastAnswerId(store),
        progress: {
          ...readUtteranceStepProgress(store, seq),
          lastSearch: undefined,
          lastCheck: undefined,
          wideningCount: 0,
        },
      });
    });
  }

  discard(id: string): void {
    this.context.store.transaction(() =>
      applyExternalUpdate(this.context, this.context.stateCache.getUtterance(id).seq, { discarded: 1 }),
    );
  }

  #getActiveUtterance(id: string): UtteranceRecord {
    const utterance = this.context.stateCache.getUtterance(id);
    if (utterance.discarded)
      throw new UserError(`${id} was discarded or reworded. Submit the request again to start afresh.`);
    return utterance;
  }

  /** Whether the utterance has an inherited or sampled program, which a rewording must not pass on as typed by a person. */
  #hasGeneratedPrograms(seq: number): boolean {
    const { store, stateCache } = this.context;
    return (
      !!stateCache.getSnapshot(seq).storedPool?.pool.template ||
      listProposalBatchesAfter(store, seq, 0).some(isGeneratedBatch)
    );
  }

  async #admitProgram({ source, seq }: UtteranceRecord, program: string): Promise<string> {
    assertMaxLength("The program", program, LIMITS.programCharacters);
    const admission = getAt(await this.context.domains.getDomain(source, seq).admit([program]), 0);
    if (isRefusedProgram(admission))
      throw new UserError(`That program does not run on ${source}: ${admission.refusal}`);
    return admission.program;
  }

  async #addOwnerProgram({ id, seq }: UtteranceRecord, program: string): Promise<void> {
    const { store, stateCache } = this.context;
    store.transaction(() => {
      insertProposalBatch(store, seq, { origin: "owner", programs: [{ program, weight: 1 }], promptedBy: [] });
      const utterance = stateCache.getUtterance(id);
      if (utterance.status === "stale" || utterance.status === "failed") resetCandidatePool(this.context, utterance);
      else
        applyExternalUpdate(this.context, seq, {
          approvedBy: null,
          ...buildWithdrawalUpdate(utterance, "owner-program"),
        });
    });
    await this.#runUntilIdle(seq);
  }

  async #runUntilIdle(seq: number): Promise<void> {
    while (await this.worker.runOrAwaitJob({ utterance: seq }));
  }
}
