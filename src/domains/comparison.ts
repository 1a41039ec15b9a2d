import type { PortableDecision } from "./knowledge.js";

export interface FollowUpComparison {
  /** The verified program of the request that is followed up. */
  parentProgram: string;
  /** The words that only one of the two requests has. */
  changedWords: string;
  /** The follow-up's proposals, and with the weight 0, its other candidates. */
  candidates: { program: string; weight: number }[];
}

/** The decisions of a parent's program of which its follow-up does not speak. */
export interface CarriedDecisions {
  /** Most proposals make them too, so nobody is asked about them. They include absent filters. */
  settled: PortableDecision[];
  /** Filters that most proposals omit, which may be an oversight. */
  dropped: PortableDecision[];
}

/** Starts each clause of `listClauses` that is one of the program's outputs. */
export const OUTPUT_CLAUSE_PREFIX = "SELECT";

/** The part of a `Domain` that compares related programs. */
export interface ComparisonDomain {
  listCarriedDecisions(comparison: FollowUpComparison): Promise<CarriedDecisions>;
  /** Splits each program into its clauses, in order. Clauses that mean the same should have the same text. */
  listClauses(programs: string[]): Promise<string[][]>;
}

/** For a domain whose programs have no parts. */
export const NO_COMPARISON: ComparisonDomain = {
  listCarriedDecisions: async () => ({ settled: [], dropped: [] }),
  listClauses: async (programs) => programs.map((program) => [program]),
};
