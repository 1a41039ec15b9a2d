import { setTimeout as sleep } from "node:timers/promises";
import { getAt, unique } from "../../collections.js";
import { yieldToEventLoop } from "../../event-loop.js";
import { computeEffortUnits } from "../../inference/effort.js";
import type { IncrementalTask } from "../../inference/feature-weights.js";
import { EmTrainer, type TrainingInstance } from "../../inference/training/em-trainer.js";
import { type Lease, renewLease, revokeOrphanedLeases } from "../../store/leases.js";
import { readModelFitMetadata, writeLearnedModel } from "../../store/model.js";
import { getLastAnswerId, listAnsweredUtterances } from "../../store/utterances/answers.js";
import type { CandidatePool } from "../../store/utterances/pools.js";
import { getUtteranceBySeq } from "../../store/utterances/utterances.js";
import type { EngineContext } from "../context.js";
import type { Policy } from "../policy.js";
import { buildCandidateRanking } from "../posterior/candidate-ranking.js";
import { buildInferenceInput } from "../posterior/inference-input.js";
import type { Worker } from "../runtime/worker.js";
import type { UtteranceSnapshot } from "../state/snapshot.js";
import type { LearningSummary } from "../views.js";

export const REFIT_LEASE_NAME = "refit";
/**
 * The interval between refits grows with the number of answers, so their total cost is a small multiple of the last.
 */
const REFIT_TRIGGER = { minNewAnswers: 20, minGrowthRatio: 0.5, maxAgeMs: 10 * 60_000 };
/** Each refit starts from the previous model, so a few rounds are enough. */
const EM_ROUNDS = { background: 4, requested: 6 };
/** The maximum time for which a refit blocks the event loop. */
const TIME_SLICE_MS = 4;
const LEASE_POLL_MS = 100;

function buildTrainingInput(snapshot: UtteranceSnapshot, fullPool: CandidatePool, policy: Policy): TrainingInstance {
  const earlyCandidates = fullPool.candidates.filter(({ addedAfterQuestion }) => !addedAfterQuestion);
  const pool =
    earlyCandidates.length === fullPool.candidates.length || earlyCandidates.length === 0
      ? fullPool
      : { ...fullPool, candidates: earlyCandidates };
  const ranking = buildCandidateRanking(snapshot, pool);
  const answeredIndexes = unique(
    snapshot.answers.map(({ question }) => snapshot.questions.findIndex(({ id }) => id === question)),
  );
  const { members, evidence, votes, people } = buildInferenceInput(snapshot, pool, ranking, policy, ({ fits }) =>
    answeredIndexes.map((question) => fits[question]).join(),
  );
  const hypothesisIndexes: number[] = [];
  for (const [hypothesis, candidateIndexes] of members.entries())
    for (const candidateIndex of candidateIndexes) hypothesisIndexes[candidateIndex] = hypothesis;
  return {
    source: snapshot.utterance.source,
    ranking,
    hypothesisIndexes,
    evidence: {
      ...evidence,
      votes: votes.map(({ questionIndex, personIndex, acceptedChoices }) => ({
        questionIndex,
        personIndex,
        acceptedChoices,
      })),
    },
    answerConditions: votes.map(({ conditions }) => conditions),
    people: people.map(({ name, expert }) => (expert || !policy.learnPeople ? null : name)),
    timings: votes.flatMap(({ questionIndex, answer: { seconds, sameUtterance, sameExample } }) => {
      const familiarity = { sameUtterance: sameUtterance === 1, sameExample: sameExample === 1 };
      return seconds === null
        ? []
        : [
            {
              seconds,
              units: computeEffortUnits(getAt(snapshot.questions, questionIndex).content.reading, familiarity),
            },
          ];
    }),
  };
}

/** Refits the model to all answers, then recomputes the status of every answered utterance. */
export class Learner {
  constructor(
    private readonly context: EngineContext,
    private readonly worker: Worker,
  ) {}

  /** With `refitIfOld`, one new answer is enough once the last fit is older than `REFIT_TRIGGER.maxAgeMs`. */
  refitIfDue({ refitIfOld = false } = {}): Promise<void> | undefined {
    const { store, clock, policy } = this.context;
    const { lastAnswer = 0, fittedAt = clock() } = readModelFitMetadata(store) ?? {};
    const newAnswerCount = getLastAnswerId(store) - lastAnswer;
    const isDue =
      newAnswerCount >= Math.max(REFIT_TRIGGER.minNewAnswers, REFIT_TRIGGER.minGrowthRatio * lastAnswer) ||
      (refitIfOld && newAnswerCount > 0 && clock() - fittedAt > REFIT_TRIGGER.maxAgeMs);
    if (!isDue) return undefined;
    return this.worker.runWithLease(REFIT_LEASE_NAME, async (lease) => {
      await this.#runInTimeSlices(this.#refit(lease, EM_ROUNDS.background, policy.hardLabels));
    });
  }

  async learn(hard: boolean): Promise<LearningSummary> {
    let summary: LearningSummary | undefined;
    while (!summary) {
      this.context.closeSignal.throwIfAborted();
      revokeOrphanedLeases(this.context.store);
      const job = this.worker.runWithLease(REFIT_LEASE_NAME, async (lease) => {
        summary = await this.#runInTimeSlices(this.#refit(lease, EM_ROUNDS.requested, hard));
      });
      await (job ?? sleep(LEASE_POLL_MS));
    }
    return summary;
  }

  async #runInTimeSlices<Result>(steps: IncrementalTask<Result>): Promise<Result | undefined> {
    while (!this.context.closeSignal.aborted) {
      for (const deadline = performance.now() + TIME_SLICE_MS; performance.now() < deadline;) {
        const step = steps.next();
        if (step.done) return step.value;
      }
      await yieldToEventLoop();
    }
    return undefined;
  }

  *#refit(lease: Lease, maxRounds: number, hardLabels: boolean): IncrementalTask<LearningSummary | undefined> {
    const { store, stateCache, stateWriter, policy, clock } = this.context;
    const lastAnswer = getLastAnswerId(store);
    const utterances = listAnsweredUtterances(store);
    const training = new EmTrainer();
    let answerCount = 0;
    for (const seq of utterances) {
      const snapshot = stateCache.getSnapshot(seq);
      if (snapshot.storedPool?.pool.candidates.length)
        training.addInstance(buildTrainingInput(snapshot, snapshot.storedPool.pool, policy));
      answerCount += snapshot.answers.length;
      yield;
    }

    const { model, objective } = yield* training.fit(stateCache.model, {
      maxRounds,
      hardLabels,
      learnPrior: policy.learnPrior,
      learnEffort: policy.learnEffort,
    });
    const saveModel = (metadata: { lastAnswer: number }): boolean =>
      store.derivedTransaction(() => {
        if (!renewLease(store, lease)) return false;
        writeLearnedModel(store, model, { ...metadata, fittedAt: clock() });
        return true;
      });
    // `lastAnswer` advances only after every status is recomputed, so that an interrupted refit is repeated.
    if (!saveModel({ lastAnswer: readModelFitMetadata(store)?.lastAnswer ?? 0 })) return undefined;
    const reopened: string[] = [];
    for (const seq of utterances) {
      if (store.derivedTransaction(() => stateWriter.recomputeAfterRefit(seq)))
        reopened.push(getUtteranceBySeq(store, seq).id);
      yield;
    }
    return saveModel({ lastAnswer })
      ? { utterances: utterances.length, answers: answerCount, objective, reopened }
      : undefined;
  }
}
