import { getAt, sumBy } from "../../collections.js";
import { getVotesSinceReopen, groupVotesByPerson } from "../posterior/agreement.js";
import type { AnswerVote } from "../posterior/inference-input.js";
import {
  agreesWithGroup,
  type CandidateGroup,
  getGroupFitChoices,
  type PosteriorState,
} from "../posterior/posterior-state.js";

const MAX_RELIABLE_SLIP_RATE = 0.25;
/** In a large group a few people always make the same mistake, so a side must be this fraction of the other's size. */
const MIN_MINORITY_RATIO = 0.25;
/** If each side is one person, each must have given this many distinguishing answers. */
const MIN_ONE_ON_ONE_ANSWERS = 3;

interface DisputeSide {
  personCount: number;
  expertCount: number;
  answerCount: number;
}

/** Counts the people whose answers all fit `group`, with at least one on a question where `otherGroup` differs. */
function countDisputeSupporters(
  reliableVotesByPerson: AnswerVote[][],
  group: CandidateGroup,
  otherGroup: CandidateGroup,
): DisputeSide {
  const distinguishingVotes = reliableVotesByPerson
    .filter((personVotes) => personVotes.every((vote) => agreesWithGroup(vote, group)))
    .map((personVotes) =>
      personVotes.filter(
        ({ questionIndex }) =>
          (getGroupFitChoices(group, questionIndex) & getGroupFitChoices(otherGroup, questionIndex)) === 0,
      ),
    )
    .filter((personVotes) => personVotes.length > 0);
  return {
    personCount: distinguishingVotes.length,
    expertCount: distinguishingVotes.filter((personVotes) => getAt(personVotes, 0).answer.expert).length,
    answerCount: sumBy(distinguishingVotes, (personVotes) => personVotes.length),
  };
}

function areDisputeSidesBalanced(a: DisputeSide, b: DisputeSide): boolean {
  if (a.expertCount > 0 || b.expertCount > 0) return a.expertCount > 0 && b.expertCount > 0;
  const [minoritySize, majoritySize] = [Math.min(a.personCount, b.personCount), Math.max(a.personCount, b.personCount)];
  return (
    minoritySize >= MIN_MINORITY_RATIO * majoritySize &&
    (minoritySize >= 2 || (majoritySize === 1 && Math.min(a.answerCount, b.answerCount) >= MIN_ONE_ON_ONE_ANSWERS))
  );
}

/**
 * Returns a rival if reliable people are consistently split between it and the leader. A person who marks both as
 * acceptable counts for both sides.
 */
export function findDisputedRival(state: PosteriorState): CandidateGroup | undefined {
  const { leader, groups, votes, rates } = state;
  const votesSinceReopen = new Set(getVotesSinceReopen(state));
  const reliableVotesByPerson = groupVotesByPerson(
    votes.filter(
      (vote, voteIndex) => votesSinceReopen.has(vote) && getAt(rates.slips, voteIndex) <= MAX_RELIABLE_SLIP_RATE,
    ),
  );
  if (
    reliableVotesByPerson
      .flat()
      .every((vote) => (vote.acceptedChoices & ~getGroupFitChoices(leader, vote.questionIndex)) === 0)
  )
    return undefined;
  return groups
    .slice(1)
    .find((rival) =>
      areDisputeSidesBalanced(
        countDisputeSupporters(reliableVotesByPerson, leader, rival),
        countDisputeSupporters(reliableVotesByPerson, rival, leader),
      ),
    );
}
