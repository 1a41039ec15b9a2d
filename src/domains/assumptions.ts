/** A property of the real data that a program's examples took for granted. It contains no private value. */
export interface Assumption {
  /** A statement for the evidence, such as "orders.total is never blank". */
  description: string;
  /** JSON data that only the domain reads. */
  claim: unknown;
}

export interface AssumptionCheck {
  program: string;
  assumptions: Assumption[];
}

/** What must happen before a program that made a false assumption can be verified. */
export type Remedy =
  /** Examples can show the case that they omitted, so the candidates are compared again. */
  | { kind: "ask" }
  /** There is too little data to tell, so the evidence states the finding. */
  | { kind: "report" }
  /** No example can settle it, so an owner decides. */
  | { kind: "review" }
  /** The values changed their meaning, so answers about earlier examples no longer apply. */
  | { kind: "invalidate" }
  /** The data violates a declared constraint, which examples must keep. `program` treats the violating rows otherwise. */
  | { kind: "compare"; program?: string }
  /** `program` replaces the checked one, or competes with it. */
  | { kind: "replace" | "rival"; program: string };

export interface AssumptionFailure {
  assumption: Assumption;
  /** What the check found, as a sentence for the asker. It contains no stored value. */
  finding: string;
  remedy: Remedy;
}

export interface AssumptionResult {
  failures: AssumptionFailure[];
  /** Why the real data could not be queried. Assumptions outside `failures` are then unchecked. */
  unavailable?: string;
}

export interface AssumptionReport {
  /** One result per check. */
  results: AssumptionResult[];
  /** Set if the source's definition made a false assumption: a definition that does not. */
  definition?: unknown;
}
