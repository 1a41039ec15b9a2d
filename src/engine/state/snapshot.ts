import type { Store } from "../../store/store.js";
import { type AnswerRecord, listLatestAnswers } from "../../store/utterances/answers.js";
import { type ExplanationRecord, listExplanations } from "../../store/utterances/explanations.js";
import { readCandidatePool, type StoredPool } from "../../store/utterances/pools.js";
import type { StepProgress } from "../../store/utterances/progress.js";
import { getLastBatchId } from "../../store/utterances/proposals.js";
import { listQuestions, type QuestionRecord } from "../../store/utterances/questions.js";
import { readUtteranceStepProgress, type UtteranceRecord } from "../../store/utterances/utterances.js";

/** Everything stored about one utterance. */
export interface UtteranceSnapshot {
  utterance: UtteranceRecord;
  progress: StepProgress;
  /** Undefined until the first proposal batch has been added to a pool. */
  storedPool?: StoredPool;
  lastBatchId: number;
  questions: QuestionRecord[];
  answers: AnswerRecord[];
  explanations: ExplanationRecord[];
}

/** Reuses the pool and the question contents of `cached` if they have not changed. */
export function readUtteranceSnapshot(
  store: Store,
  utterance: UtteranceRecord,
  cached?: Partial<UtteranceSnapshot>,
): UtteranceSnapshot {
  const { seq } = utterance;
  return {
    utterance,
    progress: readUtteranceStepProgress(store, seq),
    storedPool: readCandidatePool(store, seq, cached?.storedPool),
    lastBatchId: getLastBatchId(store, seq),
    questions: listQuestions(store, seq, cached?.questions),
    answers: listLatestAnswers(store, seq),
    explanations: listExplanations(store, seq),
  };
}
