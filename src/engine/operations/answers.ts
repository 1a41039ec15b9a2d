import { getAt } from "../../collections.js";
import { UserError } from "../../errors.js";
import { findQuestionHoldStartTime, releaseQuestionHold } from "../../store/holds.js";
import {
  type AnswerRecord,
  appendAnswer,
  findAnswerByEvent,
  findLastAnswerByPerson,
} from "../../store/utterances/answers.js";
import { findQuestion, setQuestionOfferedFlag } from "../../store/utterances/questions.js";
import type { Withdrawal } from "../../store/utterances/reasons.js";
import { clearUtteranceSkipsByPerson } from "../../store/work-queue.js";
import type { AnswerInput } from "../api.js";
import { computeQuestionFamiliarity, HOLD_DURATION_MS } from "../assignment/scheduler.js";
import type { EngineContext } from "../context.js";
import { decodeBitSet, encodeBitSet, listQuestionChoices, NONE_CHOICE, UNSURE_CHOICE } from "../posterior/choices.js";
import { getGroupFitChoices, type PosteriorState } from "../posterior/posterior-state.js";
import type { Receipt } from "../views.js";
import { screenForCarelessClicks, trackBlindStrategies } from "./careless-clicks.js";

const MIN_STRONG_LEADER_PROBABILITY = 0.75;
/**
 * With this many answers, recomputation is deferred and batched: its cost grows with every answer, and one more answer
 * rarely changes the result.
 */
const MIN_ANSWERS_TO_DEFER = 40;

function findContradictedLeaderChoice(
  state: PosteriorState | undefined,
  questionIndex: number,
  accepted: string[],
): string | undefined {
  if (!state || state.leader.probability < MIN_STRONG_LEADER_PROBABILITY || accepted.includes(UNSURE_CHOICE))
    return undefined;
  const choices = listQuestionChoices(getAt(state.snapshot.questions, questionIndex).content, state.pool.traits);
  const leaderChoices = decodeBitSet(choices, getGroupFitChoices(state.leader, questionIndex));
  return leaderChoices.some((choice) => accepted.includes(choice))
    ? undefined
    : leaderChoices.find((choice) => choice !== NONE_CHOICE);
}

/** Returns undefined if `answer` neither accepts a choice that the leader does not fit nor retracts an earlier one. */
function describeNewEvidence(
  state: PosteriorState,
  questionIndex: number,
  answer: AnswerRecord,
  previousAnswer: AnswerRecord | undefined,
): Withdrawal | undefined {
  if (previousAnswer && previousAnswer.choice !== answer.choice)
    return { cause: "changed-answer", answerId: answer.id };
  const choices = listQuestionChoices(getAt(state.snapshot.questions, questionIndex).content, state.pool.traits);
  const contraryChoices =
    encodeBitSet(choices, [answer.choice, ...answer.alsoAccepts]) & ~getGroupFitChoices(state.leader, questionIndex);
  return contraryChoices === 0 ? undefined : { cause: "contrary-answer", answerId: answer.id };
}

/** Stores an answer and the resulting state change in one transaction. */
export function recordAnswer(context: EngineContext, input: AnswerInput): Receipt {
  const { store, stateCache, stateWriter, clock } = context;
  const { person, choice, event } = input;
  if (person.trim() === "") throw new UserError("An answer needs the name of the person who gave it.");
  return store.transaction(() => {
    const question = findQuestion(store, input.question);
    if (!question) throw new UserError(`There is no question "${input.question}".`);
    const entry = stateCache.getEntry(question.utterance);
    const { snapshot, state } = entry;
    const questionIndex = snapshot.questions.findIndex(({ id }) => id === question.id);
    const choices = listQuestionChoices(
      getAt(snapshot.questions, questionIndex).content,
      snapshot.storedPool?.pool.traits ?? { offersNone: true },
    );
    const invalidChoice = [choice, ...(input.alsoAccepts ?? [])].find(
      (key) => key !== UNSURE_CHOICE && !choices.includes(key),
    );
    if (invalidChoice !== undefined) {
      throw new UserError(
        `"${invalidChoice}" is not a choice on ${question.id}. Use one of: ${[...choices, UNSURE_CHOICE].join(", ")}.`,
      );
    }
    const deliveredAnswer = event === undefined ? undefined : findAnswerByEvent(store, event);
    if (deliveredAnswer)
      return {
        repeated: true,
        first: false,
        careless: deliveredAnswer.careless ?? undefined,
        status: snapshot.utterance.status,
      };

    const now = clock();
    const lastAnswer = findLastAnswerByPerson(store, person);
    const previousAnswer = snapshot.answers.find(
      (answer) => answer.person === person && answer.question === question.id,
    );
    const sameChoiceAnswer = previousAnswer?.choice === choice ? previousAnswer : undefined;
    const requestedAlsoAccepts = input.alsoAccepts ?? sameChoiceAnswer?.alsoAccepts ?? [];
    const alsoAccepts = choices.filter((other) => other !== choice && requestedAlsoAccepts.includes(other));
    const flag = input.flag ?? sameChoiceAnswer?.flag ?? null;
    const heldSince = findQuestionHoldStartTime(store, person, question.id);
    const seconds = input.seconds ?? (heldSince === undefined ? undefined : (now - heldSince) / 1000);
    // The duration is discarded for a late answer, and for a changed answer, which excludes the time spent reading.
    const hasValidDuration = seconds !== undefined && seconds > 0 && seconds <= HOLD_DURATION_MS / 1000;
    const recentFamiliarity = computeQuestionFamiliarity(lastAnswer, question, now);
    const familiarity = previousAnswer ?? recentFamiliarity;
    const visibleSince = [heldSince, input.shownAt].filter((time) => time !== undefined);
    const elapsedSeconds =
      input.seconds ?? (visibleSince.length > 0 ? (now - Math.min(...visibleSince)) / 1000 : undefined);
    const click = {
      ...entry,
      input,
      questionIndex,
      elapsedSeconds,
      familiarity: recentFamiliarity,
      lastAnswer,
      previousAnswer,
    };
    const assessment = screenForCarelessClicks(context, click);
    const storedAnswer = appendAnswer(
      store,
      {
        question: question.id,
        person,
        choice,
        alsoAccepts,
        flag,
        expert: Number(input.expert ?? false),
        seconds: previousAnswer ? previousAnswer.seconds : hasValidDuration ? seconds : null,
        sameUtterance: Number(familiarity.sameUtterance ?? false),
        sameExample: Number(familiarity.sameExample ?? false),
        blindStrategies: trackBlindStrategies(context, click, assessment),
        at: input.at ?? Math.max(now, previousAnswer?.at ?? 0),
      },
      event ?? null,
      assessment,
    );
    // The hold remains, so that the time until the next click is measured from the same start.
    if (assessment.careless)
      return {
        repeated: false,
        first: !lastAnswer,
        careless: assessment.careless,
        status: stateCache.getSnapshot(question.utterance).utterance.status,
      };
    releaseQuestionHold(store, person, question.id);
    if (lastAnswer?.careless) clearUtteranceSkipsByPerson(store, person);
    setQuestionOfferedFlag(store, question.id);
    const shouldDefer =
      storedAnswer &&
      !lastAnswer?.careless &&
      question.offered &&
      !input.expert &&
      (snapshot.answers.length >= MIN_ANSWERS_TO_DEFER ||
        (input.allowsDeferral && snapshot.utterance.status === "open"));
    if (shouldDefer) stateWriter.deferRecompute(entry, storedAnswer);
    const isUnchanged = sameChoiceAnswer?.flag === flag && sameChoiceAnswer.alsoAccepts.join() === alsoAccepts.join();
    const newEvidence =
      state && storedAnswer ? describeNewEvidence(state, questionIndex, storedAnswer, previousAnswer) : undefined;
    return {
      repeated: isUnchanged && sameChoiceAnswer.id > snapshot.utterance.reopenedAfterAnswer,
      replaces: sameChoiceAnswer ? undefined : previousAnswer?.choice,
      first: !lastAnswer,
      against: sameChoiceAnswer
        ? undefined
        : findContradictedLeaderChoice(state, questionIndex, [choice, ...alsoAccepts]),
      status: shouldDefer
        ? snapshot.utterance.status
        : stateWriter.recompute(question.utterance, newEvidence).decision.status,
    };
  });
}
