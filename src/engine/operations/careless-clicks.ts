import { getAt, sumBy } from "../../collections.js";
import { computeMinReadingSeconds, isCarelessClickSequence } from "../../inference/careless-clicks.js";
import type { Familiarity } from "../../inference/effort.js";
import type { AnswerRecord, LastAnswer } from "../../store/utterances/answers.js";
import {
  ATTENTIVE_CLICK,
  CLICK_PATTERNS,
  type ClickAssessment,
  type ClickPattern,
  discardCarelessClickSequence,
  hasBrokenClickPattern,
  restoreCarelessClickSequence,
} from "../../store/utterances/careless-clicks.js";
import type { AnswerInput } from "../api.js";
import type { EngineContext } from "../context.js";
import { UNSURE_CHOICE } from "../posterior/choices.js";
import {
  ALL_BLIND_STRATEGIES,
  findStrategiesPicking,
  getPatternStrategyBit,
  updateRunLogRatio,
} from "../posterior/click-patterns.js";
import type { StateCacheEntry } from "../state/state-cache.js";

/** An answer that is about to be stored, and its context. */
export interface Click extends StateCacheEntry {
  input: AnswerInput;
  questionIndex: number;
  /** An upper bound on the time spent reading the card. Undefined if it is unknown. */
  elapsedSeconds?: number;
  familiarity: Familiarity;
  /** The person's last answer to any question. */
  lastAnswer?: LastAnswer;
  /** The person's current answer to this question. */
  previousAnswer?: AnswerRecord;
}

function isClickTooFast({ policy }: EngineContext, click: Click): boolean {
  const { snapshot, questionIndex, elapsedSeconds, familiarity, previousAnswer } = click;
  const isCorrection = previousAnswer && previousAnswer.id > snapshot.utterance.reopenedAfterAnswer;
  if (elapsedSeconds === undefined || isCorrection) return false;
  const { reading } = getAt(snapshot.questions, questionIndex).content;
  return elapsedSeconds < policy.readingTimeFactor * computeMinReadingSeconds(reading, familiarity);
}

/** Whether a run is careless only by the lower bar for a person who has yet to choose against `pattern`. */
function isSuspectFirstRun({ store }: EngineContext, person: string, pattern: ClickPattern, logRatio: number): boolean {
  return (
    isCarelessClickSequence(logRatio, "first") &&
    !isCarelessClickSequence(logRatio, "later") &&
    !hasBrokenClickPattern(store, person, pattern)
  );
}

function assessClickCarelessness(context: EngineContext, click: Click): ClickAssessment {
  const { input, state, questionIndex, lastAnswer, previousAnswer } = click;
  // An expert's answer is taken as correct, "unsure" is no evidence anyway, and a flag comes from a form.
  if (input.expert || input.choice === UNSURE_CHOICE || input.flag) return ATTENTIVE_CLICK;
  const { positionLogRatio, sizeLogRatio } = lastAnswer ?? ATTENTIVE_CLICK;
  if (isClickTooFast(context, click)) return { careless: "too-fast", positionLogRatio, sizeLogRatio };
  if (!state || previousAnswer) return ATTENTIVE_CLICK;
  const logRatios = {
    positionLogRatio: updateRunLogRatio(state, questionIndex, input.choice, "position", positionLogRatio),
    sizeLogRatio: updateRunLogRatio(state, questionIndex, input.choice, "size", sizeLogRatio),
  };
  const careless = CLICK_PATTERNS.find((pattern) => {
    const logRatio = logRatios[`${pattern}LogRatio`];
    return isCarelessClickSequence(logRatio, "later") || isSuspectFirstRun(context, input.person, pattern, logRatio);
  });
  return { ...logRatios, careless: careless ?? null };
}

/**
 * Decides whether `click` counts. A click that makes a run careless also discards the run's earlier answers, and
 * repeating that click confirms them, as does ending a short first run.
 * Call within the transaction that stores the answer, before storing it.
 */
export function screenForCarelessClicks(context: EngineContext, click: Click): ClickAssessment {
  const { store, stateWriter } = context;
  const {
    input: { person, question, choice },
    lastAnswer,
  } = click;
  const confirmedPattern = CLICK_PATTERNS.find(
    (pattern) => lastAnswer?.careless === pattern && lastAnswer.question === question && lastAnswer.choice === choice,
  );
  const assessment = confirmedPattern ? ATTENTIVE_CLICK : assessClickCarelessness(context, click);
  for (const pattern of CLICK_PATTERNS) {
    const key = `${pattern}LogRatio` as const;
    const endsFirstRun = assessment[key] === 0 && isSuspectFirstRun(context, person, pattern, lastAnswer?.[key] ?? 0);
    if (pattern !== confirmedPattern && !endsFirstRun) continue;
    for (const seq of restoreCarelessClickSequence(store, person, pattern, question))
      stateWriter.recompute(seq, { cause: "recount" });
  }
  if (assessment.careless && assessment.careless !== "too-fast") {
    for (const seq of discardCarelessClickSequence(store, person, assessment.careless))
      stateWriter.recompute(seq, { cause: "careless-clicks" });
  }
  return assessment;
}

/**
 * Returns the blind strategies that explain all of the person's clicks up to `click`, or a run of them that is long enough
 * to be suspect. Repeating or changing an answer excludes none.
 */
export function trackBlindStrategies({ policy }: EngineContext, click: Click, assessment: ClickAssessment): number {
  const { input, snapshot, questionIndex, lastAnswer, previousAnswer } = click;
  if (input.expert || input.flag || policy.readingTimeFactor === 0) return 0;
  const earlierStrategies = lastAnswer?.blindStrategies ?? ALL_BLIND_STRATEGIES;
  if (input.choice === UNSURE_CHOICE || assessment.careless === "too-fast" || previousAnswer) return earlierStrategies;
  const { options } = getAt(snapshot.questions, questionIndex).content;
  const runStrategies = sumBy(CLICK_PATTERNS, (pattern) =>
    isCarelessClickSequence(assessment[`${pattern}LogRatio`], "first") ? getPatternStrategyBit(pattern) : 0,
  );
  const chosenOption = options.find(({ key }) => key === input.choice);
  return (earlierStrategies | runStrategies) & findStrategiesPicking(options, chosenOption);
}
