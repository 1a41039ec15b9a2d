import type { Domain, QuestionContent } from "../../domains/domain.js";
import type { CandidatePool } from "../../store/utterances/pools.js";
import type { StepProgress } from "../../store/utterances/progress.js";
import type { StatusReason } from "../../store/utterances/reasons.js";
import type { EngineContext } from "../context.js";
import type { UtteranceSnapshot } from "../state/snapshot.js";

export interface StepJob {
  /** Aborted when the engine closes or the lease is revoked, since the result would be discarded. */
  signal: AbortSignal;
  context: EngineContext;
  domain: Domain;
  snapshot: UtteranceSnapshot;
}

/** A step's result. It is stored in one transaction, and only if the step's lease is still held. */
export interface StepResult {
  pool?: CandidatePool;
  /** New questions. The candidates in `pool` already have their fits on them. */
  questions?: QuestionContent[];
  progress?: StepProgress;
  /** Fails the utterance. */
  failure?: StatusReason;
  /** Performs any other writes, given the ids of the new questions. */
  write?(questionIds: string[]): void;
}
