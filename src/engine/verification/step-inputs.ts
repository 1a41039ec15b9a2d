// What each repeatable step's result depends on. `StepProgress` stores the input on which the step last ran.

import { isDeepStrictEqual } from "node:util";
import { hashText } from "../../hash.js";
import type { AnswerRecord } from "../../store/utterances/answers.js";
import type { InspectionInput, SearchInput, StepProgress, WideningInput } from "../../store/utterances/progress.js";
import { NONE_CHOICE } from "../posterior/choices.js";
import { findUnreportedAuditedCandidate, type PosteriorState } from "../posterior/posterior-state.js";

/** How far the missing mass must exceed its prior to trigger the "widen" step. */
const WIDENING_MISSING_MASS_MARGIN = 0.2;

/** Returns true if the step that stored `record` ran on `input`. */
export function hasStepRunOnInput<Input>(record: { input: Input } | undefined, input: Input): boolean {
  return isDeepStrictEqual(record?.input, input);
}

function countDistinctQuestions(answers: AnswerRecord[]): number {
  return new Set(answers.map(({ question }) => question)).size;
}

export function getInspectionInput(state: PosteriorState): InspectionInput {
  return {
    programHash: hashText(state.leader.reported.program + (findUnreportedAuditedCandidate(state)?.program ?? "")),
    answeredQuestionCount: countDistinctQuestions(state.snapshot.answers),
  };
}

export function getSearchInput(state: PosteriorState): SearchInput {
  const { candidates } = state.pool;
  return {
    ...getInspectionInput(state),
    candidateCount: candidates.length,
    mergedCandidateCount: candidates.filter(({ mergedFrom }) => mergedFrom).length,
  };
}

/** Returns the evidence that calls for wide variants, or undefined if there is none. */
export function findWideVariantEvidence({
  snapshot: { answers },
  belief,
  evidence,
}: PosteriorState): WideningInput | undefined {
  const noneQuestionCount = countDistinctQuestions(answers.filter(({ choice }) => choice === NONE_CHOICE));
  const hasMissingMassGrown = belief.missing > evidence.missingMass + WIDENING_MISSING_MASS_MARGIN;
  return noneQuestionCount > 0 || hasMissingMassGrown
    ? { noneQuestionCount, answeredQuestionCount: hasMissingMassGrown ? countDistinctQuestions(answers) : 0 }
    : undefined;
}

/** Returns the last inspection, unless its input has changed since. */
export function findCurrentInspection(state: PosteriorState): StepProgress["lastInspection"] {
  const { lastInspection } = state.snapshot.progress;
  return hasStepRunOnInput(lastInspection, getInspectionInput(state)) ? lastInspection : undefined;
}

/** Returns the number of question searches made on the current input. */
export function countSearchAttempts(state: PosteriorState): number {
  const { lastSearch } = state.snapshot.progress;
  return lastSearch && hasStepRunOnInput(lastSearch, getSearchInput(state)) ? lastSearch.attemptCount : 0;
}
