import { SourceUnavailableError, UserError } from "../errors.js";

/** The classes that an error keeps when it crosses to the parent, most specific first. */
export const ERROR_CLASSES = [SourceUnavailableError, UserError];

/** A message from parent to child. `setup` is sent only after the child replies with `needsSetup`. */
export interface SandboxCall {
  module: string;
  key: string;
  setup?: { value: unknown };
  method: string;
  args: unknown[];
  bans: ProgramBan[];
  /** The parent's `getToday()`. A child has neither its environment nor its time zone. */
  today: string;
}

export type SandboxReply =
  { done: true; result: unknown } | { error: string; errorClassIndex: number } | { needsSetup: true };

export type LimitedResource = "time" | "memory";

/**
 * The report that the watchdog writes just before it kills its process. `programId` is zero if no program was running.
 */
export interface ProgramBan {
  programId: number;
  resource: LimitedResource;
}

/** The file descriptor for the watchdog's report. It follows stdin, stdout, stderr and Node's IPC channel. */
export const REPORT_FD = 4;

/** Indexes into the `Int32Array` that a child's main thread shares with its watchdog thread. */
export const SHARED_SLOT = { programId: 0, runCount: 1, timeoutMs: 2, busy: 3 } as const;
