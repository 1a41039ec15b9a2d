import { getAt } from "../../collections.js";
import { appendAnswer } from "../../store/utterances/answers.js";
import type { CandidatePool } from "../../store/utterances/pools.js";
import { ANONYMOUS_ASKER } from "../verification/quorum.js";
import { replayQuestions } from "./pool-updates.js";
import type { StepJob, StepResult } from "./step.js";

/** Stores the examples that the request's text states as questions, answered by its asker. */
export async function addStatedExamples(job: StepJob, pool: CandidatePool): Promise<StepResult> {
  const { context, domain, snapshot } = job;
  if (snapshot.progress.hasStatedExamples || pool.candidates.length === 0) return { pool };
  const stated = await domain.stated(snapshot.utterance.text);
  const progress = { hasStatedExamples: true };

  const questions = stated.map(({ question }) => question);
  const answerDefaults = {
    person: snapshot.utterance.asker ?? ANONYMOUS_ASKER,
    alsoAccepts: [],
    flag: null,
    seconds: null,
    blindStrategies: 0,
    at: context.clock(),
  };
  return {
    progress,
    questions,
    pool: await replayQuestions(job, pool, questions),
    write: (questionIds) => {
      for (const [index, question] of questionIds.entries()) {
        const { choice } = getAt(stated, index);
        appendAnswer(
          context.store,
          { ...answerDefaults, question, choice, expert: 0, sameUtterance: 0, sameExample: 0 },
          null,
        );
      }
    },
  };
}
