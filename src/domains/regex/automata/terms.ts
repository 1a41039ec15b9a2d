// Automata built from derivatives (Brzozowski 1964). A state is a term for the remaining language, created lazily.
// Terms are interned, so a candidate and its variants share every state after the point where they differ.
import { getAt } from "../../../collections.js";

type TermKind = "letters" | "empty" | "concat" | "or" | "and" | "not" | "repeat" | "ahead";

export class RegexTerm {
  /** The cached next state for each letter. */
  transitions: (RegexTerm | undefined)[] | undefined = undefined;
  /** Scratch fields for a traversal. `visitIndex` is valid only while `visitId` equals that traversal's id. */
  visitId = 0;
  visitIndex = 0;
  /** True if the term contains a lookahead, and therefore depends on the input after it. */
  readonly hasLookahead: boolean;

  constructor(
    readonly id: number,
    /** A 28-bit structural hash, independent of creation order. */
    readonly hash: number,
    readonly kind: TermKind,
    readonly children: RegexTerm[],
    /** The letters of a set, or the bounds of a repeat. */
    readonly numbers: number[],
    /** Whether the string may end here. */
    readonly accepts: boolean,
    readonly nextInBucket: RegexTerm | undefined,
  ) {
    this.hasLookahead = kind === "ahead" || children.some((child) => child.hasLookahead);
  }
}

/** Thrown when an automaton exceeds its work budget or its state limit. */
export class AutomatonTooLargeError extends Error {}

const KIND_HASH: Record<TermKind, number> = {
  letters: 1,
  empty: 2,
  concat: 3,
  or: 4,
  and: 5,
  not: 6,
  repeat: 7,
  ahead: 8,
};
const EMPTY_ARRAY: never[] = [];

function mixHash(hash: number, value: number): number {
  const mixed = Math.imul(hash ^ value, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

function compareTermsByHash(a: RegexTerm, b: RegexTerm): number {
  return a.hash - b.hash || a.id - b.id;
}

function areArraysEqual<Item>(a: Item[], b: Item[]): boolean {
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}

/** Creates and interns the terms over one alphabet. */
export class TermTable {
  /** Units of work left before `AutomatonTooLargeError` is thrown. */
  remainingBudget = Infinity;
  size = 0;
  readonly #buckets = new Map<number, RegexTerm>();
  readonly matchNone: RegexTerm = this.#internTerm("or", EMPTY_ARRAY, EMPTY_ARRAY, false);
  readonly epsilon: RegexTerm = this.#internTerm("empty", EMPTY_ARRAY, EMPTY_ARRAY, true);
  readonly matchAll: RegexTerm = this.#internTerm("not", [this.matchNone], EMPTY_ARRAY, true);

  constructor(readonly letterCount: number) {}

  createLetterSet(members: number[]): RegexTerm {
    return members.length === 0 ? this.matchNone : this.#internTerm("letters", EMPTY_ARRAY, members, false);
  }

  concat(head: RegexTerm, tail: RegexTerm): RegexTerm {
    if (head === this.matchNone || tail === this.matchNone) return this.matchNone;
    if (head === this.epsilon) return tail;
    if (tail === this.epsilon) return head;
    if (head.kind === "concat") return this.concat(getAt(head.children, 0), this.concat(getAt(head.children, 1), tail));
    if (head.kind === "ahead" && tail.kind === "concat" && getAt(tail.children, 0).kind === "ahead") {
      const conditions = this.and([getAt(head.children, 0), getAt(getAt(tail.children, 0).children, 0)]);
      return this.concat(this.lookahead(conditions), getAt(tail.children, 1));
    }
    return this.#internTerm("concat", [head, tail], EMPTY_ARRAY, head.accepts && tail.accepts);
  }

  or(children: RegexTerm[]): RegexTerm {
    return this.#combineTerms("or", children, this.matchNone, this.matchAll);
  }

  and(children: RegexTerm[]): RegexTerm {
    return this.#combineTerms("and", children, this.matchAll, this.matchNone);
  }

  not(term: RegexTerm): RegexTerm {
    return term.kind === "not" ? getAt(term.children, 0) : this.#internTerm("not", [term], EMPTY_ARRAY, !term.accepts);
  }

  repeat(term: RegexTerm, min: number, max: number): RegexTerm {
    if (max === 0 || term === this.epsilon) return this.epsilon;
    if (min === 1 && max === 1) return term;
    const effectiveMin = term.accepts && !term.hasLookahead ? 0 : min;
    const isAnyLetter = term.kind === "letters" && term.numbers.length === this.letterCount;
    if (isAnyLetter && effectiveMin === 0 && max === Infinity) return this.matchAll;
    return this.#internTerm("repeat", [term], [effectiveMin, max], effectiveMin === 0 || term.accepts);
  }

  /** Returns a term that consumes no input and succeeds where the entire remaining string matches `rest`. */
  lookahead(rest: RegexTerm): RegexTerm {
    if (rest === this.matchNone) return rest;
    return rest === this.matchAll ? this.epsilon : this.#internTerm("ahead", [rest], EMPTY_ARRAY, rest.accepts);
  }

  getDerivative(term: RegexTerm, letter: number): RegexTerm {
    term.transitions ??= new Array(this.letterCount);
    term.transitions[letter] ??= this.#computeDerivative(term, letter);
    return term.transitions[letter];
  }

  #computeDerivative(term: RegexTerm, letter: number): RegexTerm {
    const first = getAt(term.children, 0);
    switch (term.kind) {
      case "letters":
        return term.numbers.includes(letter) ? this.epsilon : this.matchNone;
      case "concat":
        return this.#computeConcatDerivative(first, getAt(term.children, 1), letter);
      case "or":
      case "and":
        return this[term.kind](term.children.map((child) => this.getDerivative(child, letter)));
      case "not":
        return this.not(this.getDerivative(first, letter));
      case "repeat": {
        const min = getAt(term.numbers, 0);
        const childDerivative = this.getDerivative(first, letter);
        if (childDerivative === this.matchNone) return childDerivative;
        const rest = this.repeat(first, Math.max(0, min - 1), getAt(term.numbers, 1) - 1);
        return min > 0 ? this.#computeConcatDerivative(first, rest, letter) : this.concat(childDerivative, rest);
      }
      default:
        return this.matchNone;
    }
  }

  #computeConcatDerivative(head: RegexTerm, tail: RegexTerm, letter: number): RegexTerm {
    const headDerivative = this.concat(this.getDerivative(head, letter), tail);
    const condition = this.#getEmptyMatchCondition(head, letter);
    if (condition === this.matchNone) return headDerivative;
    return this.or([headDerivative, this.concat(this.lookahead(condition), this.getDerivative(tail, letter))]);
  }

  /** Returns the language that must follow `letter` for `term` to match the empty string just before `letter`. */
  #getEmptyMatchCondition(term: RegexTerm, letter: number): RegexTerm {
    if (!term.hasLookahead) return term.accepts ? this.matchAll : this.matchNone;
    if (term.kind === "ahead") return this.getDerivative(getAt(term.children, 0), letter);
    if (term.kind === "repeat" && term.numbers[0] === 0) return this.matchAll;
    this.#consumeBudget(term.children.length);
    const children = term.children.map((child) => this.#getEmptyMatchCondition(child, letter));
    if (term.kind === "not") return this.not(getAt(children, 0));
    return term.kind === "or" ? this.or(children) : this.and(children);
  }

  #combineTerms(kind: "or" | "and", operands: RegexTerm[], neutral: RegexTerm, absorbing: RegexTerm): RegexTerm {
    let children: RegexTerm[] = [];
    for (const term of operands) {
      if (term === absorbing) return absorbing;
      if (term === neutral) continue;
      this.#consumeBudget(term.children.length);
      if (term.kind === kind) children.push(...term.children);
      else children.push(term);
    }
    if (children.length > 1)
      children = children
        .sort(compareTermsByHash)
        .filter((child, index, sorted) => index === 0 || child !== sorted[index - 1]);
    if (children.length <= 1) return children[0] ?? neutral;
    const accepts = kind === "or" ? children.some((child) => child.accepts) : children.every((child) => child.accepts);
    return this.#internTerm(kind, children, EMPTY_ARRAY, accepts);
  }

  #internTerm(kind: TermKind, children: RegexTerm[], numbers: number[], accepts: boolean): RegexTerm {
    this.#consumeBudget(1 + children.length);
    let hash = mixHash(0, KIND_HASH[kind]);
    for (const child of children) hash = mixHash(hash, child.hash);
    for (const value of numbers) hash = mixHash(hash, value + 1);
    hash >>>= 4;
    const bucketHead = this.#buckets.get(hash);
    for (let existing = bucketHead; existing; existing = existing.nextInBucket)
      if (
        existing.kind === kind &&
        areArraysEqual(existing.children, children) &&
        areArraysEqual(existing.numbers, numbers)
      )
        return existing;
    const term = new RegexTerm(this.size++, hash, kind, children, numbers, accepts, bucketHead);
    this.#buckets.set(hash, term);
    return term;
  }

  #consumeBudget(amount: number): void {
    this.remainingBudget -= amount;
    if (this.remainingBudget < 0) throw new AutomatonTooLargeError();
  }
}
