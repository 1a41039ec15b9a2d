import { EventEmitter } from "node:events";
import { yieldToEventLoop } from "../../event-loop.js";
import type { Store } from "../../store/store.js";
import type { AnswerRecord } from "../../store/utterances/answers.js";
import { type CandidatePool, type StoredPool, writeCandidatePool } from "../../store/utterances/pools.js";
import { type QuestionRecord, setQuestionOfferedFlag, setQuestionScore } from "../../store/utterances/questions.js";
import type { Withdrawal } from "../../store/utterances/reasons.js";
import type { Status } from "../../store/utterances/status.js";
import {
  listDeferredUtterances,
  markRecomputeDeferred,
  type UtteranceOutcome,
  type UtteranceRecord,
  updateUtterance,
  WORK_PRIORITY,
} from "../../store/utterances/utterances.js";
import { clearUtteranceSkips } from "../../store/work-queue.js";
import type { Policy } from "../policy.js";
import { decideStatus, type StatusDecision } from "../verification/status-decision.js";
import type { UtteranceSnapshot } from "./snapshot.js";
import type { StateCacheEntry, UtteranceStateCache } from "./state-cache.js";

export interface DecidedEntry extends StateCacheEntry {
  decision: StatusDecision;
}

/** The scale below which a change in confidence or score after a refit is not written to the store. */
const MIN_SIGNIFICANT_CHANGE = 0.01;

/** Deferred answers are evaluated together, so no single one is named. */
const DEFERRED_ANSWERS: Withdrawal = { cause: "recount" };

/** Returns the value of `withdrawal` after `utterance` moves to `status` because of `cause`. */
function getVerificationWithdrawal(utterance: UtteranceRecord, status: Status, cause: Withdrawal): Withdrawal | null {
  if (status === "verified" || status === "failed" || status === "stale") return null;
  return utterance.status === "verified" ? cause : utterance.withdrawal;
}

/** Keeps each utterance's stored status consistent with its answers, and its cached entry consistent with the store. */
export class UtteranceStateWriter {
  readonly events = new EventEmitter<{ change: [] }>();
  #lastWrittenPool?: StoredPool;
  #isChangeEventScheduled = false;

  constructor(
    private readonly store: Store,
    private readonly cache: UtteranceStateCache,
    private readonly policy: Policy,
    /** Called within the transaction that stores an utterance's status. */
    private readonly onSave?: (utterance: UtteranceRecord) => void,
  ) {}

  /** Call within a transaction that ends with `recompute(seq)`. */
  replacePool(seq: number, pool: CandidatePool): void {
    this.#lastWrittenPool = writeCandidatePool(this.store, seq, pool);
  }

  /**
   * Recomputes and stores the status. Call within the transaction that changed the utterance, so that both commit
   * together. Pass `newEvidence` if the change may count against a verified program: it is stored if the verification ends.
   */
  recompute(seq: number, newEvidence?: Withdrawal): DecidedEntry {
    const snapshot = this.cache.reloadSnapshot(seq, this.#lastWrittenPool);
    this.#lastWrittenPool = undefined;
    return this.#recomputeFromSnapshot(snapshot, newEvidence);
  }

  /**
   * Replaces `recompute` for one more answer among many. The `recomputeDeferred` flag commits with the answer, so
   * it is processed even if this process exits.
   */
  deferRecompute({ snapshot }: StateCacheEntry, answer: AnswerRecord): void {
    const otherAnswers = snapshot.answers.filter(
      ({ person, question }) => person !== answer.person || question !== answer.question,
    );
    snapshot.answers = [...otherAnswers, answer];
    Object.assign(snapshot.utterance, {
      recomputeDeferred: 1,
      revision: markRecomputeDeferred(this.store, snapshot.utterance.seq),
    });
  }

  /** Counts the question towards `maxQuestions`. The posterior is unaffected, so it is not recomputed. */
  markQuestionOffered({ id, utterance: seq }: QuestionRecord): void {
    const { utterance, questions } = this.cache.getSnapshot(seq);
    setQuestionOfferedFlag(this.store, id);
    for (const question of questions) if (question.id === id) question.offered = 1;
    Object.assign(utterance, updateUtterance(this.store, seq, {}));
  }

  /** Runs the deferred recomputations, yielding to the event loop before each. */
  async recomputeDeferred(): Promise<void> {
    for (const seq of listDeferredUtterances(this.store)) {
      await yieldToEventLoop();
      if (!this.store.database.open) return;
      this.store.derivedTransaction(() => this.#recomputeFromSnapshot(this.cache.getSnapshot(seq)));
    }
  }

  /**
   * Like `recompute`, but skips the write if the change is insignificant. Returns true if a verified utterance was
   * reopened.
   */
  recomputeAfterRefit(seq: number): boolean {
    // The cached posterior would lack the answers whose recomputation was deferred.
    const { entry, outcome } = this.#decide(this.cache.getSnapshot(seq), undefined, { cause: "refit" });
    const { utterance, questions } = entry.snapshot;
    const wasVerified = utterance.status === "verified";
    const hasChanged =
      (["status", "program", "work", "cappedAt", "recomputeDeferred"] as const).some(
        (field) => outcome[field] !== utterance[field],
      ) ||
      Math.abs(outcome.confidence - utterance.confidence) > MIN_SIGNIFICANT_CHANGE / 10 ||
      questions.some(
        ({ score }, questionIndex) =>
          Math.abs((entry.decision.scores?.[questionIndex] ?? 0) - score) > 10 * MIN_SIGNIFICANT_CHANGE * score,
      );
    if (hasChanged) this.#saveOutcome(entry, outcome);
    return wasVerified && outcome.status !== "verified";
  }

  /** Emits one "change" event after the current transaction has ended. */
  scheduleChangeEvent(): void {
    if (this.#isChangeEventScheduled) return;
    this.#isChangeEventScheduled = true;
    queueMicrotask(() => {
      this.#isChangeEventScheduled = false;
      this.events.emit("change");
    });
  }

  #recomputeFromSnapshot(snapshot: UtteranceSnapshot, newEvidence?: Withdrawal): DecidedEntry {
    const { entry, outcome } = this.#decide(snapshot, newEvidence, { cause: "unknown" });
    this.#saveOutcome(entry, outcome);
    return entry;
  }

  /** `defaultCause` is stored if a verification ends without new evidence. */
  #decide(
    snapshot: UtteranceSnapshot,
    newEvidence: Withdrawal | undefined,
    defaultCause: Withdrawal,
  ): { entry: DecidedEntry; outcome: UtteranceOutcome } {
    const { utterance, questions } = snapshot;
    const evidence = newEvidence ?? (utterance.recomputeDeferred ? DEFERRED_ANSWERS : undefined);
    const { state } = this.cache.computeEntry(snapshot);
    const decision = decideStatus(snapshot, state, this.policy, evidence !== undefined);
    const isInteractive = utterance.urgent || (questions.length > 0 && decision.status !== "preparing");
    const priority = isInteractive ? WORK_PRIORITY.interactive : WORK_PRIORITY.bulk;
    // A stale utterance keeps its previous program, so that an owner can fix it.
    const leader = decision.status === "stale" ? undefined : state?.leader;
    const outcome: UtteranceOutcome = {
      status: decision.status,
      reason: decision.reason ?? null,
      withdrawal: getVerificationWithdrawal(utterance, decision.status, evidence ?? defaultCause),
      program: leader?.reported.program ?? utterance.program,
      confidence: leader?.probability ?? utterance.confidence,
      work: decision.pendingStep ? priority : WORK_PRIORITY.none,
      cappedAt: decision.capped ? this.policy.maxQuestions : null,
      recomputeDeferred: 0,
    };
    return { entry: { snapshot, state, decision }, outcome };
  }

  /** Also updates the cached snapshot in place, so that its posterior need not be computed again. */
  #saveOutcome({ snapshot: { utterance, questions }, decision }: DecidedEntry, outcome: UtteranceOutcome): void {
    Object.assign(utterance, outcome, updateUtterance(this.store, utterance.seq, outcome));
    questions.forEach((question, questionIndex) => {
      const score = decision.scores?.[questionIndex] ?? 0;
      if (score !== question.score) setQuestionScore(this.store, question.id, score);
      question.score = score;
    });
    clearUtteranceSkips(this.store, utterance.seq);
    this.onSave?.(utterance);
    this.scheduleChangeEvent();
  }
}
