import type { EffortFeatures, EffortWeights } from "../inference/effort.js";
import type { Assumption } from "./assumptions.js";
import type { ComparisonDomain } from "./comparison.js";
import type { KnowledgeDomain } from "./knowledge.js";
import type { Grid, Option, Scene } from "./scene.js";
import type { SourceData, SourceOutput } from "./source-data.js";

export type { SourceOutput };

/**
 * Defines the semantics of one kind of program. An implementation runs inside the sandbox, so arguments and results
 * must be JSON data. Every method is deterministic.
 */
export interface Domain extends KnowledgeDomain, ComparisonDomain, SourceData {
  traits(): Promise<DomainTraits>;
  /** Returns the context that a language model needs to write programs for `request`. It contains no unshared value. */
  brief(request: string): Promise<PromptContext>;
  /** Validates, repairs and normalizes `programs`. Returns one result per program. */
  admit(programs: string[]): Promise<(AdmittedProgram | RefusedProgram)[]>;
  /** Returns guesses at what a program that `admit` refuses was meant to be. `admit` would accept them all. */
  repair(program: string): Promise<Variant[]>;
  /**
   * Returns one list of variants per parent, all of which `admit` would accept. `wide` is a superset of `near`. The text
   * of `request` affects only their weights.
   */
  vary(parents: string[], reach: "near" | "wide", request?: string): Promise<Variant[][]>;
  /**
   * Returns one list of variants per parent that make other decisions: those of other proposals, and those that the
   * source or the request suggests. Each weight is the variant's prior odds against its parent.
   */
  compose(request: CompositionRequest): Promise<Variant[][]>;
  /**
   * Groups `programs` by their behavior on probes, and returns one result per program. `request`, if given, may add
   * shape tags. `deliberate` lists the programs that people supplied. Groups without one of `likely`, which by default
   * is every program, may get fewer probes.
   */
  merge(
    programs: string[],
    request?: string,
    deliberate?: string[],
    likely?: string[],
  ): Promise<(ProgramBehavior | RefusedProgram)[]>;
  /** Returns the best questions found, best first, or an empty list if no question is useful. */
  search(request: SearchRequest): Promise<FoundQuestion[]>;
  /** Judges `programs` on what each question's card showed. The result is indexed by question, then by program. */
  judge(questions: QuestionContent[], programs: string[]): Promise<QuestionFit[][]>;
  /** Returns what `program` reads and what `questions` left untested, for the evidence report. */
  inspect(program: string, questions: QuestionContent[]): Promise<ProgramInspection>;
  /** Returns, for each program, what its examples assume of the real data. It does not read that data. */
  listAssumptions(programs: string[]): Promise<Assumption[][]>;
  /** Returns the questions that the text of `request` already answers, such as strings that must match. */
  stated(request: string): Promise<{ question: QuestionContent; choice: string }[]>;
  /** Searches for the smallest example on which programs `a` and `b` definitely differ. */
  diff(a: string, b: string): Promise<ProgramDifference>;
  /** Admits `programs`, and runs them on the source's real data, read-only. Refuses if the source has no data. */
  runOnSource(programs: string[], maxRows: number, timeoutMs?: number): Promise<(SourceOutput | RefusedProgram)[]>;
}

/** The part of a domain that runs in the processes that searches share. */
export type HostedDomain = Omit<Domain, "runPrograms" | "queryResults" | "runOnSource">;

export interface DomainTraits {
  offersNone: boolean;
  /** Prior probability that the correct program is none of the candidates or their variants. */
  missingMass: number;
  /** The fraction of a parent's mass that is divided among its variants. */
  variantShare: number;
  /**
   * Limits a near variant's weight, relative to its parent's, to this multiple of its `Variant.weight`. A few unlikely
   * edits then take less than `variantShare`.
   */
  maxVariantFactor?: number;
  /** A less probable near variant would never be asked about. It is left to the wide reach. */
  minVariantProbability?: number;
  /** The most wide variants that one step keeps. */
  maxWideVariants?: number;
  /** Tags of `QuestionFit.covers` that the answers must all cover before a program is verified. */
  mustCover: string[];
  /** Names of the paper's example selection methods, which `search` accepts as `baseline`. */
  baselines: string[];
}

export interface PromptContext {
  /** The name of a prompt under templates/prompts. */
  template: string;
  /** The programming language, such as "SQLite". */
  language: string;
  /** The part of the schema that is relevant to the request, or a description of the notation. */
  context: string;
  /** Keywords that a program can start with, used to extract one from prose. Empty if it can start with anything. */
  openers: string[];
  /** YYYY-MM-DD. Set if programs can read the clock. */
  today?: string;
}

export interface AdmittedProgram {
  /** The repaired and normalized text, which is what is run, verified and exported. */
  program: string;
}

export interface RefusedProgram {
  refusal: string;
}

/** Among the kinds of every variant that may put a stored value into a program. Unsharing the value drops the variant. */
export const STORED_SPELLING_KIND = "stored-spelling";

export interface Variant {
  program: string;
  /** The ids of the variant rules applied, one per edit. */
  kinds: string[];
  /** From `vary`, relative to the other variants of the same parent. From `compose`, relative to the parent. */
  weight: number;
}

export interface CompositionRequest {
  /** Likeliest first. Each `weight` is the prior weight of the parent's whole group. */
  parents: RankedCandidate[];
  /** The candidates that are not variants, with their prior weights. Each group's reported program comes first. */
  proposals: RankedCandidate[];
  request: string;
  /** The owners' notes on the source. */
  notes: string[];
  /** For the key of a decision, the number of the source's verified requests whose answers rejected it. */
  rejectionCounts?: Record<string, number>;
  reach: "near" | "wide";
}

/** The shape tag of a program that the request's text nearly rules out. */
export const CONTRADICTS_REQUEST_SHAPE = "against-the-words";
/** The shape tag of a program that hardly anybody would intend, whatever the request. */
export const DEGENERATE_SHAPE = "degenerate";
/** The shape tag of a program whose output may depend on the order of rows. */
export const ORDER_DEPENDENT_SHAPE = "order-dependent";
/** The shape tag of a program that cuts its output at a size which no example reaches and the request does not name. */
export const UNREQUESTED_LIMIT_SHAPE = "unrequested-limit";

/**
 * A group member whose `computationHash` differs from the group leader's gets a counterexample search if it has at least this
 * fraction of the group's weight. If the search fails, the evidence report names it.
 */
export const MIN_SUSPECT_WEIGHT_FRACTION = 0.05;

export interface ProgramBehavior {
  /** Equal for programs that no probe distinguished. Comparable within one `merge` call only. */
  group: number;
  /**
   * For each of a few probes, a 30-bit set of the output's components. Overlap between sketches gives partial credit.
   */
  sketch: number[];
  /** Set if a group's programs are not proved equivalent. Two with different values may still differ on some data. */
  computationHash?: number;
  /** A complexity score. Among programs with the same behavior, the one with the lowest is reported. */
  complexity: number;
  /** A few tags for the learned prior, such as "limit-one" or "join". */
  shape: string[];
  /** The words of the request that occur in a name or constant of the program. */
  coveredWords?: string[];
}

export interface RankedCandidate {
  program: string;
  /** Posterior probability. Zero for a program that is listed only to get its fits. */
  weight: number;
  /** Candidates of one group have behaved identically so far. */
  group: number;
}

export interface SearchRequest {
  /** The words of the utterance. */
  text: string;
  /**
   * Every candidate, by descending group weight. The first is the leader; each group's reported program comes first.
   */
  contenders: RankedCandidate[];
  /**
   * `ask` maximizes gain per effort. `check` is the last check: a longer search that tries to split the leader's group.
   */
  purpose: "ask" | "check";
  /** Examples that this utterance has already used. None of them is returned again. */
  asked: Example[];
  /** Examples of other utterances on this source. One whose gain is close to the best is returned too. */
  reusable: Example[];
  /** Tags of `DomainTraits.mustCover` that are not yet covered for the leader. */
  uncovered: string[];
  /** True if the missing mass alone keeps the leader from being verified, so only a strong confirmation helps. */
  needsConfirmation?: boolean;
  effort: EffortWeights;
  seed: number;
  baseline?: string;
}

/** An example, under the field name that `label --json` prints: `database` or `string`, and what qualifies it. */
export type Example = Record<string, unknown>;

/** A question's content. It is immutable once stored, except that unsharing erases it. */
export interface QuestionContent {
  example: Example;
  scene: Scene;
  options: Option[];
  reading: EffortFeatures;
  /** The source's columns ("table.column") whose stored values appear here. */
  copied: string[];
  /** True if the card asks its reader to change part of the request, such as to read 10 as 2. */
  altersRequest?: boolean;
  /** Set once the example is erased: the fits of the programs that it had judged. It judges no others. */
  retainedFits?: { programHash: number; options: string[]; strength: number; covers: string[] }[];
}

export interface FoundQuestion {
  question: QuestionContent;
  /** One fit per item of `SearchRequest.contenders`. */
  fits: QuestionFit[];
}

export interface QuestionFit {
  /** Keys of the options that the program may output. Empty means "None of these". */
  options: string[];
  /**
   * Set if the output depends on something that the card hid, so that the question does not judge the program. It may
   * then give any of these options or none, and `options` is only its output on the stored example.
   */
  possibleOptions?: string[];
  /**
   * The probability that a slightly wrong program would give a different output on this example. Near zero if the
   * output is empty or nondeterministic.
   */
  strength: number;
  covers?: string[];
  /**
   * The error message if the program exceeded a resource limit on this example or an earlier one. It must be dropped.
   */
  runaway?: string;
}

export interface ProgramInspection {
  /** Tables, views and columns ("table", "table.column") that the program reads. */
  reads: string[];
  /** One sentence for each property that the questions could not test or prove. */
  untested: string[];
  /** The program translated to a notation that other tools run, if its own notation is not one. */
  portable?: string;
  /** One sentence that says what the program returns, for people who cannot read it. */
  description?: string;
}

export type ProgramDifference =
  | { verdict: "different"; example: Example; scene: Scene; outputs: [Grid, Grid] }
  | { verdict: "not-separated" }
  | { verdict: "invalid"; error: string };

export function isRefusedProgram<T extends object>(result: T | RefusedProgram): result is RefusedProgram {
  return "refusal" in result;
}
