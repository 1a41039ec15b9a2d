import { getAt } from "../../collections.js";
import { hashText } from "../../hash.js";
import type { Candidate, CandidatePool } from "../../store/utterances/pools.js";
import { encodeBitSet, listQuestionChoices, UNSURE_CHOICE } from "../posterior/choices.js";
import type { UtteranceSnapshot } from "../state/snapshot.js";

/** Returns the verified program of the request that the pool's own request rewords, if the pool starts from one. */
export function findRecalledCandidate({ template, candidates }: CandidatePool): Candidate | undefined {
  return template?.needsConfirmation
    ? candidates.find(({ program }) => hashText(program) === template.programHash)
    : undefined;
}

/** Whether the pool starts from a recalled program that an answer, a new proposal or unsharing has put in doubt. */
export function isRewordingRejected(snapshot: UtteranceSnapshot): boolean {
  const { utterance, storedPool, lastBatchId, questions, answers } = snapshot;
  if (!storedPool?.pool.template?.needsConfirmation || utterance.approvedBy !== null) return false;
  const { pool } = storedPool;
  const recalled = findRecalledCandidate(pool);
  if (!recalled || pool.lastBatchId < lastBatchId) return true;
  return answers.some(({ question, choice, alsoAccepts }) => {
    const questionIndex = questions.findIndex(({ id }) => id === question);
    const choices = listQuestionChoices(getAt(questions, questionIndex).content, pool.traits);
    const acceptedChoices = encodeBitSet(choices, [choice, ...alsoAccepts]);
    return choice !== UNSURE_CHOICE && (acceptedChoices & getAt(recalled.fits, questionIndex)) === 0;
  });
}
