import { LRUCache } from "lru-cache";
import type { CharSet } from "refa";
import { unique } from "../../../collections.js";
import { collectRegexNodes, getRegexChildNodes, type PatternNode } from "../ast.js";
import { CHARACTER_CLASSES } from "../character-sets.js";
import { Alphabet, type AlphabetWord } from "./alphabet.js";
import { AutomatonTooLargeError, type RegexTerm, TermTable } from "./terms.js";

/** Maximum term creations and lookups in one `runWithBudget` call, which is some tens of milliseconds. */
const WORK_BUDGET = 300_000;

/** Lazily built automata for a set of patterns that share one alphabet. */
export class PatternAutomata {
  readonly terms: TermTable;
  readonly #startStates = new WeakMap<PatternNode, RegexTerm | undefined>();
  readonly #termsByCharSet = new WeakMap<CharSet, RegexTerm>();

  constructor(readonly alphabet: Alphabet) {
    this.terms = new TermTable(alphabet.letters.length);
  }

  /**
   * Returns undefined if no automaton can be built: for a backreference, or a lookbehind inside a loop or a lookahead.
   */
  getStartState({ tree }: { tree: PatternNode }): RegexTerm | undefined {
    if (!this.#startStates.has(tree))
      this.#startStates.set(
        tree,
        this.runWithBudget(() => this.#appendNode(this.terms.epsilon, tree)),
      );
    return this.#startStates.get(tree);
  }

  /**
   * Runs `operation`. Returns undefined if it exceeds `WORK_BUDGET`, overflows the stack or meets an unsupported
   * pattern.
   */
  runWithBudget<Result>(operation: () => Result): Result | undefined {
    this.terms.remainingBudget = WORK_BUDGET;
    try {
      return operation();
    } catch (error) {
      if (
        error instanceof AutomatonTooLargeError ||
        error instanceof UnsupportedPatternError ||
        error instanceof RangeError
      )
        return undefined;
      throw error;
    }
  }

  accepts(startState: RegexTerm, word: AlphabetWord): boolean {
    const { terms } = this;
    let state = startState;
    for (const letter of word) {
      if (state === terms.matchNone) return false;
      state = terms.getDerivative(state, letter);
    }
    return state.accepts;
  }

  /** Returns `prefix` followed by `tree`. `prefix` covers the string from its start, which a lookbehind constrains. */
  #appendNode(prefix: RegexTerm, tree: PatternNode): RegexTerm {
    const { terms } = this;
    if (!hasLookbehind(tree)) return terms.concat(prefix, this.#buildTerm(tree));
    if (tree.kind === "anchor") return this.#appendNode(prefix, tree.expansion);
    if (tree.kind === "either") return terms.or(tree.children.map((child) => this.#appendNode(prefix, child)));
    if (tree.kind === "sequence" || tree.kind === "group") {
      // Appending one child at a time is quadratic, so all children after the last lookbehind are appended at once.
      const headLength = tree.children.findLastIndex(hasLookbehind) + 1;
      const head = tree.children
        .slice(0, headLength)
        .reduce((accumulated, child) => this.#appendNode(accumulated, child), prefix);
      return terms.concat(head, this.#buildTerm({ kind: "sequence", children: tree.children.slice(headLength) }));
    }
    if (tree.kind === "repeat" && tree.max === 1)
      return terms.or([tree.min === 0 ? prefix : terms.matchNone, this.#appendNode(prefix, tree.children[0])]);
    if (tree.kind !== "look" || tree.isLookahead) throw new UnsupportedPatternError();
    const suffix = this.#appendNode(terms.matchAll, tree.children[0]);
    const condition = tree.negated ? terms.not(suffix) : suffix;
    if (prefix === terms.epsilon && !condition.hasLookahead) return condition.accepts ? prefix : terms.matchNone;
    return terms.and([prefix, condition]);
  }

  #buildTerm(tree: PatternNode): RegexTerm {
    const { terms } = this;
    if (tree.kind === "character") return this.#buildLetterSetTerm(tree.set);
    if (tree.kind === "anchor") return this.#buildTerm(tree.expansion);
    const children = getRegexChildNodes(tree).map((child) => this.#buildTerm(child));
    const [first = terms.epsilon] = children;
    switch (tree.kind) {
      case "sequence":
      case "group":
        return children.reduceRight((tail, head) => terms.concat(head, tail), terms.epsilon);
      case "either":
        return terms.or(children);
      case "both":
        return terms.and(children);
      case "not":
        return terms.not(first);
      case "repeat":
        return terms.repeat(first, tree.min, tree.max);
      case "placed": {
        const rest = tree.position === "endwith" ? first : terms.concat(first, terms.matchAll);
        return tree.position === "startwith" ? rest : terms.concat(terms.matchAll, rest);
      }
      case "look": {
        const rest = terms.concat(first, terms.matchAll);
        return terms.lookahead(tree.negated ? terms.not(rest) : rest);
      }
      default:
        throw new UnsupportedPatternError();
    }
  }

  #buildLetterSetTerm(set: CharSet): RegexTerm {
    const term =
      this.#termsByCharSet.get(set) ??
      this.terms.createLetterSet(
        this.alphabet.letters.flatMap((letter, index) => (set.isDisjointWith(letter.set) ? [] : index)),
      );
    this.#termsByCharSet.set(set, term);
    return term;
  }
}

class UnsupportedPatternError extends Error {}

function hasLookbehind(tree: PatternNode): boolean {
  if (tree.kind === "anchor") return hasLookbehind(tree.expansion);
  return (tree.kind === "look" && !tree.isLookahead) || getRegexChildNodes(tree).some(hasLookbehind);
}

const charSetCache = new WeakMap<PatternNode, CharSet[]>();

function collectCharSets(tree: PatternNode): CharSet[] {
  const sets =
    charSetCache.get(tree) ??
    unique(
      collectRegexNodes(tree).flatMap((node) =>
        node.kind === "anchor" ? collectCharSets(node.expansion) : "set" in node ? node.set : [],
      ),
    );
  charSetCache.set(tree, sets);
  return sets;
}

const MAX_CACHED_TERMS = 150_000;
const automataCache = new LRUCache<string, PatternAutomata>({ max: 8 });

/** Returns automata cached by alphabet. Calls for one utterance use the same character sets, so they share states. */
export function getCachedRegexAutomata(patterns: { tree: PatternNode }[]): PatternAutomata {
  const sets = new Set<CharSet>(Object.values(CHARACTER_CLASSES));
  for (const { tree } of patterns) for (const set of collectCharSets(tree)) sets.add(set);
  const distinctSets = new Map([...sets].map((set) => [set.toRangesString(), set]));
  const key = [...distinctSets.keys()].sort().join("|");
  let cachedTermCount = 0;
  for (const { terms } of automataCache.values()) cachedTermCount += terms.size;
  if (cachedTermCount > MAX_CACHED_TERMS) automataCache.clear();
  const automata = automataCache.get(key) ?? new PatternAutomata(new Alphabet([...distinctSets.values()]));
  automataCache.set(key, automata);
  return automata;
}
