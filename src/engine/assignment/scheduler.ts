import { getAt, maxBy, unique } from "../../collections.js";
import { yieldToEventLoop } from "../../event-loop.js";
import type { Familiarity } from "../../inference/effort.js";
import { listQuestionHolds, placeQuestionHold } from "../../store/holds.js";
import { findLastAnswerByPerson, type LastAnswer } from "../../store/utterances/answers.js";
import { countCarelessClicks } from "../../store/utterances/careless-clicks.js";
import type { QuestionRecord } from "../../store/utterances/questions.js";
import { type AssignmentScope, listAskableUtterances, recordUtteranceSkip } from "../../store/work-queue.js";

import type { NextOptions } from "../api.js";
import type { EngineContext } from "../context.js";
import type { PosteriorState } from "../posterior/posterior-state.js";
import type { Worker } from "../runtime/worker.js";
import { getQuorumState, hasReachedUnsureLimit } from "../verification/quorum.js";
import { buildQuestionView } from "../views/view-builders.js";
import type { Offer } from "../views.js";
import { computeQuestionScore, computeQuestionValues, NEW_ANNOTATOR } from "./scoring.js";

/** The paper's time limit for a question. */
export const HOLD_DURATION_MS = 4 * 60_000;
const FAMILIARITY_DURATION_MS = 15 * 60_000;
/** Stored scores assume a new annotator. This many of the top utterances are scored again for the requesting person. */
const SHORTLIST_SIZE = 8;
/** A follow-up that must be answered anyway takes the least effort immediately after the related question. */
const FOLLOW_UP_BONUS = 3;
/** A follow-up that another person's answer may make unnecessary is ranked last. */
const PREMATURE_FOLLOW_UP_FACTOR = 0.05;
/** Controls how strongly a question is routed to people whose answer is worth more than a new annotator's. */
const ADVANTAGE_EXPONENT = 3;
/** A question is not offered if its value is below this fraction of the utterance's most valuable question. */
const MIN_VALUE_FRACTION = 0.15;
/** After this many, an utterance is no longer offered to that person. */
const MAX_TOO_FAST_CLICKS = 2;

interface ScoredQuestion {
  state: PosteriorState;
  questionIndex: number;
  score: number;
  familiarity: Familiarity;
}

/** Returns whether `question` shares its utterance or example with `lastAnswer`, if that answer is recent. */
export function computeQuestionFamiliarity(
  lastAnswer: LastAnswer | undefined,
  question: Pick<QuestionRecord, "utterance" | "exampleKey">,
  now: number,
): Familiarity {
  if (!lastAnswer || now - lastAnswer.at > FAMILIARITY_DURATION_MS) return {};
  return {
    sameUtterance: lastAnswer.utterance === question.utterance,
    sameExample: lastAnswer.exampleKey === question.exampleKey,
  };
}

/** Appendix B: assigns each person the (utterance, example) with the highest value per second of their time. */
export class Scheduler {
  constructor(
    private readonly context: EngineContext,
    private readonly worker: Worker,
  ) {}

  async findNextOffer(person: string, options: NextOptions): Promise<Offer | null> {
    const { store, stateCache, closeSignal } = this.context;
    const utterance = options.utterance === undefined ? undefined : stateCache.getUtterance(options.utterance).seq;
    const assignment: AssignmentScope = {
      person,
      expert: options.expert ?? false,
      sources: options.sources,
      visibleIn: options.visibleIn,
      utterance,
    };
    const lastAnswer = findLastAnswerByPerson(store, person);
    let timer: NodeJS.Timeout | undefined;
    const timedOut = new Promise<false>((resolve) => {
      if (options.waitMs !== undefined) timer = setTimeout(resolve, options.waitMs, false);
    });
    const runStepWithTimeout = async (scope: AssignmentScope): Promise<boolean> => {
      const hadWork = await Promise.race([timedOut, this.worker.runOrAwaitJob(scope)]);
      // The end of one job resumes every caller that waits for it.
      if (hadWork) await yieldToEventLoop();
      return hadWork;
    };
    try {
      while (lastAnswer && (await runStepWithTimeout({ ...assignment, utterance: utterance ?? lastAnswer.utterance })));
      for (let hasMoreWork = true; !closeSignal.aborted; hasMoreWork = await runStepWithTimeout(assignment)) {
        const best = this.#findBestQuestion(assignment, lastAnswer, options.followUpOnly ?? false);
        if (best) return this.#createOffer(best, assignment, options.hold ?? false);
        if (!hasMoreWork || options.followUpOnly) break;
      }
      return null;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Prepares a few utterances ahead of demand. Used when the engine has no background loop. */
  prefetch({ person, expert = false, sources }: NextOptions & { person: string }): void {
    const { store, onError } = this.context;
    const targetCount = expert ? 2 : SHORTLIST_SIZE;
    if (listAskableUtterances(store, { person, expert, sources }, targetCount).length < targetCount)
      this.worker.startNextJob({ sources })?.catch(onError);
  }

  #findBestQuestion(
    assignment: AssignmentScope,
    lastAnswer: LastAnswer | undefined,
    followUpOnly: boolean,
  ): ScoredQuestion | undefined {
    const { store, clock } = this.context;
    const heldSince = clock() - HOLD_DURATION_MS;
    const related = lastAnswer
      ? [
          ...listAskableUtterances(
            store,
            { ...assignment, utterance: assignment.utterance ?? lastAnswer.utterance },
            1,
          ),
          ...listAskableUtterances(store, { ...assignment, exampleKey: lastAnswer.exampleKey }, SHORTLIST_SIZE),
        ]
      : [];
    // `recordUtteranceSkip` removes utterances with no question for this person from later pages. `offset` skips the held ones.
    for (let offset = 0; ;) {
      const listed = followUpOnly
        ? []
        : listAskableUtterances(store, { ...assignment, heldSince }, SHORTLIST_SIZE, offset);
      const scoredUtterances = unique([...related, ...listed]).map((seq) => ({
        seq,
        scoredQuestions: this.#scoreQuestions(seq, assignment, lastAnswer),
      }));
      const unheld = scoredUtterances.flatMap(({ seq, scoredQuestions }) =>
        this.#excludeHeldQuestions(seq, scoredQuestions, assignment.person),
      );
      const eligible = unheld.filter(
        ({ familiarity }) => !followUpOnly || familiarity.sameUtterance || familiarity.sameExample,
      );
      const skipped = scoredUtterances
        .filter(({ scoredQuestions }) => scoredQuestions.length === 0)
        .map(({ seq }) => seq);
      if (skipped.length > 0) {
        store.derivedTransaction(() => {
          for (const seq of skipped) recordUtteranceSkip(store, seq, assignment);
        });
      }
      if (eligible.length > 0 || listed.length < SHORTLIST_SIZE) return maxBy(eligible, ({ score }) => score);
      offset += listed.filter((seq) => !skipped.includes(seq)).length;
    }
  }

  #scoreQuestions(
    seq: number,
    { person, expert }: AssignmentScope,
    lastAnswer: LastAnswer | undefined,
  ): ScoredQuestion[] {
    const { stateCache, policy, clock } = this.context;
    if (this.#hasReachedCarelessLimit(seq, person, lastAnswer)) return [];
    const { snapshot, state } = stateCache.getEntry(seq);
    const personAnswers = snapshot.answers.filter(
      (answer) => answer.person === person && answer.id > snapshot.utterance.reopenedAfterAnswer,
    );
    if (!state || hasReachedUnsureLimit(personAnswers)) return [];
    const quorum = getQuorumState(state, policy);
    const values = computeQuestionValues(state, quorum, policy, { name: person, expert });
    const newcomerValues = computeQuestionValues(state, quorum, policy, NEW_ANNOTATOR);
    // A small team may have no new annotator, so a fully answered question does not count towards `minValue`.
    const isFullyAnswered = ({ id }: QuestionRecord): boolean =>
      personAnswers.some(({ question }) => question === id) &&
      snapshot.answers.filter(({ question }) => question === id).length >= policy.people;
    // Where one person may verify, there may be nobody else to leave a question to.
    const minValue =
      (policy.people > 1 ? MIN_VALUE_FRACTION : 0) *
      Math.max(0, ...newcomerValues.filter((_, index) => !isFullyAnswered(getAt(snapshot.questions, index))));
    // Another person's answer may still make this person's follow-up unnecessary.
    const isAwaitingOtherPerson = !expert && personAnswers.length > 0 && !quorum.hasQuorum;
    return snapshot.questions.flatMap((record, questionIndex) => {
      const value = getAt(values, questionIndex);
      if (record.score === 0 || value <= minValue || personAnswers.some((answer) => answer.question === record.id))
        return [];
      const familiarity = computeQuestionFamiliarity(lastAnswer, record, clock());
      if (!policy.routing)
        return [
          {
            state,
            questionIndex,
            familiarity,
            score: computeQuestionScore(state, policy, questionIndex, getAt(newcomerValues, questionIndex)),
          },
        ];
      const isFollowUp = familiarity.sameUtterance || familiarity.sameExample;
      const timingFactor = isAwaitingOtherPerson ? PREMATURE_FOLLOW_UP_FACTOR : isFollowUp ? FOLLOW_UP_BONUS : 1;
      // Somebody must answer it in any case, so it is routed to the person with the highest comparative advantage.
      const bonus =
        timingFactor * (value / Math.max(value / 4, getAt(newcomerValues, questionIndex))) ** ADVANTAGE_EXPONENT;
      return [
        {
          state,
          questionIndex,
          familiarity,
          score: bonus * computeQuestionScore(state, policy, questionIndex, value, familiarity),
        },
      ];
    });
  }

  /** The limit applies only while the person's last click is careless, so one answer that counts lifts it. */
  #hasReachedCarelessLimit(seq: number, person: string, lastAnswer: LastAnswer | undefined): boolean {
    if (!lastAnswer?.careless) return false;
    // Repeating a click of a careless run confirms the run, so that question must not simply be offered again.
    const limit = lastAnswer.careless === "too-fast" ? MAX_TOO_FAST_CLICKS : 1;
    return countCarelessClicks(this.context.store, person, seq) >= limit;
  }

  /** Excludes questions that others hold, or all of them if enough others to form a quorum hold one. */
  #excludeHeldQuestions(seq: number, scoredQuestions: ScoredQuestion[], person: string): ScoredQuestion[] {
    const { store, clock, policy } = this.context;
    const holds =
      scoredQuestions.length > 0
        ? listQuestionHolds(store, seq, clock() - HOLD_DURATION_MS).filter((hold) => hold.person !== person)
        : [];
    if (holds.length >= policy.people) return [];
    return scoredQuestions.filter(
      ({ state, questionIndex }) =>
        !holds.some((hold) => hold.question === getAt(state.snapshot.questions, questionIndex).id),
    );
  }

  #createOffer(
    { state, questionIndex, familiarity }: ScoredQuestion,
    { person }: AssignmentScope,
    hold: boolean,
  ): Offer {
    const { store, stateWriter, clock } = this.context;
    const record = getAt(state.snapshot.questions, questionIndex);
    if (hold || !record.offered) {
      store.derivedTransaction(() => {
        if (hold) placeQuestionHold(store, person, record.id, clock(), clock() - HOLD_DURATION_MS);
        if (!record.offered) stateWriter.markQuestionOffered(record);
      });
    }
    const follows = familiarity.sameUtterance ? "utterance" : familiarity.sameExample ? "example" : undefined;
    return { question: buildQuestionView(state, questionIndex), follows };
  }
}
