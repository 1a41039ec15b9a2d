// Breadth-first search over the product of the contenders' automata, which reaches each state by its shortest string.
// States that cannot beat the best score so far are pruned, so the result is optimal unless more than `BEAM_WIDTH`
// states of one length remain.
import { getAt, sumBy } from "../../../collections.js";
import type { AlphabetWord } from "../automata/alphabet.js";
import type { PatternAutomata } from "../automata/automata.js";
import { type WordPath, wordPathToAlphabetWord } from "../automata/equivalence.js";
import type { RegexTerm } from "../automata/terms.js";
import { MAX_STRING_LENGTH } from "../string-sampler.js";
import type { StringObjective } from "./objective.js";

const BEAM_WIDTH = 48;
/** Weights are scaled to integers, so that their sums are exact and can be used in a state's hash. */
const WEIGHT_SCALE = 2 ** 24;

interface ProductState {
  leader: RegexTerm;
  /** The current states of the undecided contenders. Contenders in the same state share one entry. */
  rivalStates: RegexTerm[];
  weights: number[];
  /** The total weight of the contenders that accept every continuation. */
  alwaysAcceptingWeight: number;
  undecidedWeight: number;
  unusualCount: number;
  path: WordPath | undefined;
}

let visitCount = 0;

/** Returns the best word that the leader (the first of `rivals`) rejects, and the best that it accepts. */
export function searchProductAutomaton(
  automata: PatternAutomata,
  rivals: { start: RegexTerm; weight: number }[],
  objective: StringObjective,
  asked: AlphabetWord[],
): AlphabetWord[] {
  const { terms, alphabet } = automata;
  const best: ({ word: AlphabetWord; score: number } | undefined)[] = [undefined, undefined];
  const askedWords = new Set(asked.map(String));
  const seenHashes = new Set<number>();
  const getThreshold = (): number => objective.getScoreThreshold(best[0]?.score ?? 0, best[1]?.score ?? 0);

  const updateBest = (state: ProductState, acceptingWeight: number, length: number): void => {
    const resultIndex = Number(state.leader.accepts);
    const score = objective.computeScore(
      acceptingWeight / WEIGHT_SCALE,
      state.leader.accepts,
      length,
      state.unusualCount,
    );
    if (score <= (best[resultIndex]?.score ?? 0)) return;
    const word = wordPathToAlphabetWord(state.path);
    if (!askedWords.has(String(word))) best[resultIndex] = { word, score };
  };

  const advanceState = (previousState: ProductState, letter: number, length: number): ProductState | undefined => {
    const visitId = ++visitCount;
    const rivalStates: RegexTerm[] = [];
    const weights: number[] = [];
    const leader = terms.getDerivative(previousState.leader, letter);
    let { alwaysAcceptingWeight } = previousState;
    let [undecidedWeight, acceptingWeight, stateHash] = [0, 0, leader.hash];
    for (let index = 0; index < previousState.rivalStates.length; index++) {
      const rivalState = terms.getDerivative(getAt(previousState.rivalStates, index), letter);
      const weight = getAt(previousState.weights, index);
      if (rivalState === terms.matchNone) continue;
      if (rivalState === terms.matchAll) {
        alwaysAcceptingWeight += weight;
        continue;
      }
      undecidedWeight += weight;
      stateHash += weight * rivalState.hash;
      if (rivalState.accepts) acceptingWeight += weight;
      if (rivalState.visitId === visitId)
        weights[rivalState.visitIndex] = getAt(weights, rivalState.visitIndex) + weight;
      else {
        rivalState.visitId = visitId;
        rivalState.visitIndex = rivalStates.push(rivalState) - 1;
        weights.push(weight);
      }
    }
    stateHash += alwaysAcceptingWeight * terms.matchAll.hash;
    if (seenHashes.has(stateHash)) return undefined;
    seenHashes.add(stateHash);
    const unusualCount = previousState.unusualCount + Number(getAt(alphabet.letters, letter).isUnusual);
    const state = {
      leader,
      rivalStates,
      weights,
      alwaysAcceptingWeight,
      undecidedWeight,
      unusualCount,
      path: { letter, previous: previousState.path },
    };
    updateBest(state, alwaysAcceptingWeight + acceptingWeight, length);
    return state;
  };

  const totalWeight = sumBy(rivals, ({ weight }) => weight);
  const starts = rivals.map(({ start }) => start);
  const weights = rivals.map(({ weight }) => Math.ceil((weight / totalWeight) * WEIGHT_SCALE));
  const initialState: ProductState = {
    leader: getAt(starts, 0),
    rivalStates: starts,
    weights,
    alwaysAcceptingWeight: 0,
    undecidedWeight: WEIGHT_SCALE,
    unusualCount: 0,
    path: undefined,
  };
  updateBest(
    initialState,
    sumBy(weights, (weight, index) => (getAt(starts, index).accepts ? weight : 0)),
    0,
  );

  let frontier = [initialState];
  automata.runWithBudget(() => {
    for (let length = 1; length <= MAX_STRING_LENGTH && frontier.length > 0; length++) {
      const nextFrontier: ProductState[] = [];
      for (const state of frontier)
        for (let letter = 0; letter < terms.letterCount; letter++) {
          const nextState = advanceState(state, letter, length);
          if (nextState && nextState.undecidedWeight > 0) nextFrontier.push(nextState);
        }
      const threshold = getThreshold();
      frontier = nextFrontier.filter(
        ({ alwaysAcceptingWeight, undecidedWeight, unusualCount }) =>
          objective.computeUpperBound(
            alwaysAcceptingWeight / WEIGHT_SCALE,
            (alwaysAcceptingWeight + undecidedWeight) / WEIGHT_SCALE,
            length + 1,
            unusualCount,
          ) > threshold,
      );
      if (frontier.length > BEAM_WIDTH)
        frontier = frontier.sort((a, b) => b.undecidedWeight - a.undecidedWeight).slice(0, BEAM_WIDTH);
    }
  });
  return best.flatMap((found) => (found ? [found.word] : []));
}
