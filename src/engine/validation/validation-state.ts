import { hashText } from "../../hash.js";
import type { StepProgress } from "../../store/utterances/progress.js";
import type { Validation } from "../../store/utterances/validation.js";
import type { PosteriorState } from "../posterior/posterior-state.js";

export function getValidationInput({ leader, snapshot }: PosteriorState): Validation["input"] {
  return {
    programHash: hashText(leader.reported.program),
    lastAnswerId: snapshot.answers.reduce((last, { id }) => Math.max(last, id), 0),
  };
}

/** Returns the last validation, if it was of `program`. */
export function findProgramValidation({ lastValidation }: StepProgress, program: string): Validation | undefined {
  return lastValidation?.input.programHash === hashText(program) ? lastValidation : undefined;
}

export function findLeaderValidation({ snapshot, leader }: PosteriorState): Validation | undefined {
  return findProgramValidation(snapshot.progress, leader.reported.program);
}

export function isValidationRetryDue({ delay }: Validation): boolean {
  return delay !== undefined && delay.retryAt === undefined;
}
