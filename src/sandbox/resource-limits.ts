import { hashText } from "../hash.js";
import { type LimitedResource, type ProgramBan, SHARED_SLOT } from "./protocol.js";

/** One run of one program on a small example takes microseconds, so this is ample even on a loaded machine. */
const DEFAULT_RUN_TIMEOUT_MS = 1_000;

export const sharedState: Int32Array = new Int32Array(new SharedArrayBuffer(4 * Object.keys(SHARED_SLOT).length));
let bannedPrograms = new Map<number, LimitedResource>();

/**
 * Thrown instead of running a program that exceeded a limit in an earlier process. Handle it like any error of that
 * program.
 */
export class ResourceLimitError extends Error {
  constructor(resource: LimitedResource) {
    super(resource === "time" ? "it ran past the deadline" : "it used too much memory");
  }
}

/** Returns the nonzero id that identifies `program` to the watchdog. Compute it once per program. */
export function computeProgramId(program: string): number {
  return hashText(program) | 0 || 1;
}

/**
 * Call this before running a program, and `endWatchedRun` after it. If the program exceeds a limit, the watchdog kills
 * this process. The parent then repeats the whole call in a new one, where this function throws `ResourceLimitError`
 * for `programId`.
 */
export function beginWatchedRun(programId: number, timeoutMs: number = DEFAULT_RUN_TIMEOUT_MS): void {
  const resource = bannedPrograms.get(programId);
  if (resource) throw new ResourceLimitError(resource);
  sharedState[SHARED_SLOT.timeoutMs] = timeoutMs;
  sharedState[SHARED_SLOT.runCount] = (sharedState[SHARED_SLOT.runCount] ?? 0) + 1;
  sharedState[SHARED_SLOT.programId] = programId;
}

export function endWatchedRun(): void {
  sharedState[SHARED_SLOT.programId] = 0;
}

export function setBannedPrograms(bans: ProgramBan[]): void {
  bannedPrograms = new Map(bans.map(({ programId, resource }) => [programId, resource]));
}
