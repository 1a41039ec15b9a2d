import { getAt } from "../../collections.js";
import type { QuestionFit } from "../../domains/domain.js";
import { type NewEvidence, replaceConventionEvidence } from "../../store/knowledge/convention-evidence.js";
import { setFollowedConventions } from "../../store/knowledge/convention-uses.js";
import { getUtteranceChannel, upsertConvention } from "../../store/knowledge/conventions.js";
import { getAgreedChoices, getVotesSinceReopen } from "../posterior/agreement.js";
import { computeFittingChoiceSet, listQuestionChoices } from "../posterior/choices.js";
import type { AnswerVote } from "../posterior/inference-input.js";
import { agreesWithGroup, isNeutralVote, type PosteriorState } from "../posterior/posterior-state.js";
import type { StepJob } from "../steps/step.js";
import { readAppliedConventions } from "./convention-weights.js";

const MAX_RIVALS = 48;

/** Returns the votes for the leader that rule out a program with `fits`, on the cards where they are the majority. */
function listRejectingVotes(state: PosteriorState, fits: Map<number, QuestionFit>): AnswerVote[] {
  const { snapshot, pool, leader } = state;
  return [...Map.groupBy(getVotesSinceReopen(state), ({ questionIndex }) => questionIndex)].flatMap(
    ([questionIndex, votes]) => {
      const fit = fits.get(questionIndex);
      if (!fit || fit.runaway) return [];
      const fitSet = computeFittingChoiceSet(
        listQuestionChoices(getAt(snapshot.questions, questionIndex).content, pool.traits),
        fit,
      );
      const rejectingVotes = votes.filter(
        (vote) =>
          agreesWithGroup(vote, leader) && !isNeutralVote(state, vote, leader) && !(vote.acceptedChoices & fitSet),
      );
      return 2 * rejectingVotes.length > votes.length ? rejectingVotes : [];
    },
  );
}

/**
 * Finds the leader's decisions that the answers really distinguished: with that one decision changed, the leader gives
 * an output that people rejected. Returns the write that stores them. They count only while the utterance is verified.
 */
export async function learnConventions({ context, domain }: StepJob, state: PosteriorState): Promise<() => void> {
  const { store } = context;
  const { utterance, questions } = state.snapshot;
  const { program } = state.leader.reported;
  const applied = readAppliedConventions(store, state.pool.conventions).map(({ record }) => record);
  const appliedDecisions = applied.map(({ decision }) => decision);
  const rivals = state.groups
    .slice(1)
    .sort((a, b) => b.prior - a.prior)
    .slice(0, MAX_RIVALS)
    .map(({ reported }) => reported.program);
  const answeredIndexes = [...questions.keys()].filter(
    (index) => !getAt(questions, index).withdrawn && getAgreedChoices(state, index) !== 0,
  );
  const choices =
    answeredIndexes.length > 0 ? await domain.listChoices(utterance.text, program, rivals, appliedDecisions) : [];
  const alternatives = choices.flatMap(({ convention, alternatives }) =>
    alternatives.map((alternative) => ({ ...alternative, convention })),
  );
  const fitsByQuestion =
    alternatives.length > 0
      ? await domain.judge(
          answeredIndexes.map((index) => getAt(questions, index).content),
          alternatives.map((alternative) => alternative.program),
        )
      : [];
  const rejections = alternatives.flatMap((alternative, index) => {
    const fits = new Map(fitsByQuestion.map((row, position) => [getAt(answeredIndexes, position), getAt(row, index)]));
    const answerIds = listRejectingVotes(state, fits).map(({ answer }) => answer.id);
    return answerIds.length > 0 ? { ...alternative, answerIds } : [];
  });
  const terms = rejections.length > 0 ? (await domain.readRequest(utterance.text, [])).terms : [];
  const [ownDecisions = []] = applied.length > 0 ? await domain.readDecisions([program], appliedDecisions) : [];
  const followed = applied.filter(({ decision }, index) => ownDecisions[index]?.key === decision.key);

  return () => {
    const origin = { source: utterance.source, channel: getUtteranceChannel(store, utterance.seq) };
    const evidence = rejections.map(
      ({ convention, decision, answerIds }): NewEvidence => ({
        convention: convention ? upsertConvention(store, origin, convention) : null,
        rejected: decision,
        terms,
        answerIds,
      }),
    );
    replaceConventionEvidence(store, utterance.seq, evidence);
    setFollowedConventions(
      store,
      utterance.seq,
      followed.map(({ id }) => id),
    );
  };
}
