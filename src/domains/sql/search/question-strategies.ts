import { sumBy } from "../../../collections.js";
import { Random } from "../../../random.js";
import { type FoundQuestion, MIN_SUSPECT_WEIGHT_FRACTION, type SearchRequest } from "../../domain.js";
import { getReducedForm } from "../equivalence/reduced-form.js";
import type { WeightedProgram } from "../generation/generation-hints.js";
import { VisibleSchema } from "../questions/visible-schema.js";
import { type Counterexample, findCounterexample, findCounterexampleThoroughly } from "./counterexample-search.js";
import { CONFIGURATIONS, NATURAL_CONFIGURATION, QuestionSearch } from "./question-search.js";
import {
  BUDGETS,
  MAX_PROGRAMS,
  MIN_LEADER_WEIGHT_FOR_PEER_SEARCH,
  MIN_RIVAL_WEIGHTS,
  QUESTION_STEP_FRACTIONS,
} from "./search-budgets.js";
import type { SearchCandidates } from "./search-candidates.js";
import type { SearchContext } from "./search-context.js";

/** Returns the most useful question, optionally followed by one that reuses another utterance's example. */
export async function findBestQuestions(
  context: SearchContext,
  candidates: SearchCandidates,
  request: SearchRequest,
): Promise<FoundQuestion[]> {
  const search = await QuestionSearch.create(
    context,
    candidates,
    request,
    candidates.representatives,
    new Random(request.seed),
  );
  const needsOutput = request.asked.length === 0 || request.uncovered.length > 0;
  for (const configuration of CONFIGURATIONS) {
    await search.searchInConfiguration(
      configuration,
      configuration === NATURAL_CONFIGURATION ? 1 : QUESTION_STEP_FRACTIONS.relaxed,
    );
    if (!needsOutput || search.keepLeaderOutput()) break;
  }
  await search.probeUndistinguishedRivals();
  return [...(await search.buildBestQuestion()), ...(await search.buildReusedQuestion())];
}

/**
 * The last check: finds a question that distinguishes the leader from members of its own group or from a remaining
 * rival.
 */
export async function findFinalCheckQuestion(
  context: SearchContext,
  candidates: SearchCandidates,
  request: SearchRequest,
): Promise<FoundQuestion[]> {
  if (request.uncovered.length > 0) return (await findBestQuestions(context, candidates, request)).slice(0, 1);
  const random = new Random(request.seed + 1);
  const [leader, ...others] = candidates.representatives as [WeightedProgram, ...WeightedProgram[]];
  const leaderForm = getReducedForm(leader.program, context.layout);
  const peers = candidates.leaderPeers.filter(({ program }) => getReducedForm(program, context.layout) !== leaderForm);
  const needsPeerSearch = leader.weight >= MIN_LEADER_WEIGHT_FOR_PEER_SEARCH;
  const peerCounterexample = needsPeerSearch ? await findPeerCounterexample(context, leader, peers, random) : undefined;
  const distinguished = peerCounterexample?.distinguished ?? [];
  const rivals = [...distinguished, ...others].sort((a, b) => b.weight - a.weight);
  if (!peerCounterexample && sumBy(rivals, ({ weight }) => weight) < MIN_RIVAL_WEIGHTS.finalCheck) return [];
  const remainingLeader = { ...leader, weight: leader.weight - sumBy(distinguished, ({ weight }) => weight) };
  // A card cannot distinguish a rival whose columns it hides.
  const visibleSchema = new VisibleSchema(context.layout, [remainingLeader, ...rivals]);
  const contenders = [remainingLeader, ...rivals.filter(({ program }) => visibleSchema.coversProgram(program))];
  if (contenders.length === 1) return [];
  const search = await QuestionSearch.create(context, candidates, request, contenders, random);
  await (peerCounterexample
    ? search.searchFromCounterexample(peerCounterexample, QUESTION_STEP_FRACTIONS.finalCheck)
    : search.searchInConfiguration(NATURAL_CONFIGURATION, QUESTION_STEP_FRACTIONS.finalCheck));
  return search.buildDistinguishingQuestion();
}

/**
 * Most peers are only rewordings of `leader`. Suspects, which have other constants, functions or sort directions, get a
 * longer search.
 */
async function findPeerCounterexample(
  context: SearchContext,
  leader: WeightedProgram,
  peers: WeightedProgram[],
  random: Random,
): Promise<Counterexample | undefined> {
  const significantPeers = dropLightestPrograms(peers, MIN_RIVAL_WEIGHTS.peers);
  const counterexample =
    significantPeers.length > 0
      ? await findCounterexample(context, leader, significantPeers, BUDGETS.peers, random)
      : undefined;
  const { computationSignature } = leader.program.analysis;
  const suspects = peers
    .filter(
      ({ program, weight }) =>
        weight >= MIN_SUSPECT_WEIGHT_FRACTION * leader.weight &&
        program.analysis.computationSignature !== computationSignature,
    )
    .sort((a, b) => b.weight - a.weight);
  // Distinguishing only a low-weight variant would leave the leader above the verification threshold, with no further
  // check.
  if (suspects.some((suspect) => counterexample?.distinguished.includes(suspect))) return counterexample;
  for (const suspect of suspects.slice(0, MAX_PROGRAMS.suspects)) {
    const suspectCounterexample = await findCounterexampleThoroughly(context, leader, suspect);
    if (suspectCounterexample) return suspectCounterexample;
  }
  return counterexample;
}

/** Drops the lightest of `programs`, for as long as their total weight stays below `maxDroppedWeight`. */
function dropLightestPrograms(programs: WeightedProgram[], maxDroppedWeight: number): WeightedProgram[] {
  let totalWeight = 0;
  return programs
    .toSorted((a, b) => a.weight - b.weight)
    .filter(({ weight }) => {
      totalWeight += weight;
      return totalWeight >= maxDroppedWeight;
    })
    .reverse();
}
