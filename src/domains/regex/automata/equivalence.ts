import { getAt } from "../../../collections.js";
import type { AlphabetWord } from "./alphabet.js";
import { AutomatonTooLargeError, type RegexTerm, type TermTable } from "./terms.js";

/** An automaton with more states than this throws `AutomatonTooLargeError`. */
const MAX_STATES = 5_000;

/** A word as a linked list, from its last letter to its first. */
export interface WordPath {
  letter: number;
  previous: WordPath | undefined;
}

export function wordPathToAlphabetWord(path: WordPath | undefined): AlphabetWord {
  const word: AlphabetWord = [];
  for (let step = path; step; step = step.previous) word.push(step.letter);
  return word.reverse();
}

/** Returns a shortest word that exactly one of `a` and `b` accepts, or "equal" (Hopcroft and Karp 1971). */
export function findShortestCounterexample(terms: TermTable, a: RegexTerm, b: RegexTerm): AlphabetWord | "equal" {
  const parents = new Map<RegexTerm, RegexTerm>();
  const findRoot = (term: RegexTerm): RegexTerm => {
    let root = term;
    for (let parent = parents.get(root); parent; parent = parents.get(root)) root = parent;
    if (root !== term) parents.set(term, root);
    return root;
  };
  if (a.accepts !== b.accepts) return [];
  if (a !== b) parents.set(a, b);
  const queue: { left: RegexTerm; right: RegexTerm; path?: WordPath }[] = a === b ? [] : [{ left: a, right: b }];
  for (const pair of queue) {
    if (queue.length > 2 * MAX_STATES) throw new AutomatonTooLargeError();
    for (let letter = 0; letter < terms.letterCount; letter++) {
      const left = terms.getDerivative(pair.left, letter);
      const right = terms.getDerivative(pair.right, letter);
      if (left === right || findRoot(left) === findRoot(right)) continue;
      const path = { letter, previous: pair.path };
      if (left.accepts !== right.accepts) return wordPathToAlphabetWord(path);
      parents.set(findRoot(left), findRoot(right));
      queue.push({ left, right, path });
    }
  }
  return "equal";
}

/** Returns every state that is reachable from `start`, with `start` first. */
export function getReachableStates(terms: TermTable, start: RegexTerm): RegexTerm[] {
  const states = new Set([start]);
  for (const state of states) {
    if (states.size > MAX_STATES) throw new AutomatonTooLargeError();
    for (let letter = 0; letter < terms.letterCount; letter++) states.add(terms.getDerivative(state, letter));
  }
  return [...states];
}

/** Whether inserting, deleting or substituting one letter can change whether `word` is accepted. */
export function isOneEditFromMatchBoundary(terms: TermTable, start: RegexTerm, word: AlphabetWord): boolean {
  const path = [start];
  for (const letter of word) path.push(terms.getDerivative(getAt(path, path.length - 1), letter));
  const isAccepted = getAt(path, word.length).accepts;
  const flipsResult = (from: RegexTerm, position: number): boolean => {
    let state = from;
    for (let index = position; index < word.length; index++) {
      if (state === path[index]) return false;
      if (state === terms.matchNone) break;
      state = terms.getDerivative(state, getAt(word, index));
    }
    return state.accepts !== isAccepted;
  };
  for (let position = word.length; position >= 0; position--) {
    const state = getAt(path, position);
    if (state === terms.matchNone) continue;
    const isInsideWord = position < word.length;
    if (isInsideWord && flipsResult(state, position + 1)) return true;
    for (let letter = 0; letter < terms.letterCount; letter++) {
      const editedState = terms.getDerivative(state, letter);
      if (flipsResult(editedState, position) || (isInsideWord && flipsResult(editedState, position + 1))) return true;
    }
  }
  return false;
}
