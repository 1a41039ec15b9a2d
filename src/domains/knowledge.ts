import { UserError } from "../errors.js";
import type { Cell, Grid, Scene } from "./scene.js";

/** One choice that a program makes, in a form that carries over to other programs. Only its domain reads `value`. */
export interface PortableDecision {
  /** Decisions with the same topic exclude each other. */
  topic: string;
  /** Equal for decisions that make the same choice on the same topic. */
  key: string;
  kind: string;
  subject: string;
  /** Null for the absence of something, such as a filter. */
  value: string | null;
  signature?: string;
}

/** A decision that a team may take for granted. */
export interface ConventionContent {
  decision: PortableDecision;
  /** The columns that it reads ("table.column"). */
  columns: string[];
  /** False if it may be only what one term means, as "revenue" means paid invoices. */
  isGeneral: boolean;
}

/** What a program decides on one topic, and the same program with each other decision. */
export interface ProgramChoice {
  /** Undefined if the request states the decision, or if it is only an absence. */
  convention?: ConventionContent;
  /** Likeliest first. */
  alternatives: { decision: PortableDecision; program: string }[];
}

export interface RequestReading {
  /** Stems of the request's words that could name a concept. */
  terms: string[];
  /** True if it has a word such as "including" or "gross", which may ask for an exception to any convention. */
  isQualified: boolean;
  /** For each decision, whether the request itself speaks of its topic. */
  isAddressed: boolean[];
}

/** A proposal for a request, compared with the verified program of an earlier request that it may reword. */
export interface AlignedProposal {
  /** The proposal with the verified program's decisions that neither request states. */
  program: string;
  /** False if `program` cannot be equivalent to the verified program. */
  readsSameColumns: boolean;
  /** The verified program, once with each of the proposal's own decisions that `program` has replaced. */
  departures: { program: string; isGeneral: boolean }[];
}

/** What a program takes the term of its request, such as "MRR", to mean. */
export interface TermDefinition {
  /** In lower case and in the singular. */
  term: string;
  /** The request's other phrases, which may account for a filter. */
  otherPhrases: string[];
  /** The tables whose rows it counts or sums. */
  subject: string[];
  /** Those that the rest of the request does not state. `values` are the categories that a filter lists. */
  decisions: { decision: PortableDecision; isGeneral: boolean; values: string[] }[];
  /** The columns that it sums or averages, also through subqueries. Empty if the rest of the request names one. */
  amountColumns: string[];
  /** The columns ("table.column") that it reads for another reason, so that the lack of a filter on them says nothing. */
  openColumns: string[];
  /** Set if it sums or averages one amount. */
  metric?: { aggregate: "sum" | "avg"; amount: string; conditions: string[] };
}

/** The fixed dates of a program are what its request meant on `asOf`, and are no longer that on `expiresOn`. */
export interface DateValidity {
  asOf: string;
  expiresOn: string;
}

export interface ShownExample {
  example: Record<string, unknown>;
  scene: Scene;
}

/** A program's exact outputs, for another tool's tests. */
export interface ExampleOutputs {
  columns: string[];
  /** Omits the examples on which the output depends on ties, on the date or on a view. */
  runs: { tables: Record<string, Grid>; rows: Cell[][] }[];
}

/** The part of a `Domain` that carries knowledge from one request to another. */
export interface KnowledgeDomain {
  readRequest(request: string, decisions: PortableDecision[]): Promise<RequestReading>;
  /**
   * Returns the choices of `program` that `rivals` or `conventions` make differently, or that it could omit. It returns
   * none for a qualified request, whose answers describe an exception.
   */
  listChoices(
    request: string,
    program: string,
    rivals: string[],
    conventions: PortableDecision[],
  ): Promise<ProgramChoice[]>;
  /** Indexed by program, then by decision: the program's own decision on that topic, or null if it does not arise. */
  readDecisions(programs: string[], decisions: PortableDecision[]): Promise<(PortableDecision | null)[][]>;
  /** Returns each program with those of its `decisions` that apply, or null if the result does not run. */
  applyDecisions(edits: { program: string; decisions: PortableDecision[] }[]): Promise<(string | null)[]>;
  /** Returns the decisions of a rule that an owner wrote as `program`. Throws a `UserError` if they would lose part of it. */
  readRule(program: string): Promise<ConventionContent[]>;
  /** Returns a GLOB pattern for the shapes (see request-tokens.ts) of the requests that `program` could be bound to. */
  buildTemplatePattern(request: string, program: string): Promise<string | null>;
  /** Returns null unless `program` has fixed dates for words such as "last month". It was written on one of `days`. */
  readDateValidity(request: string, program: string, days: string[]): Promise<DateValidity | null>;
  /**
   * Returns `program` with the values of `newRequest`, or null unless that differs from `request` in nothing else.
   * `request` is read as on the day `asOf`, or else today.
   */
  bindTemplate(request: string, program: string, newRequest: string, asOf: string | null): Promise<string | null>;
  /** Returns one result for each of `proposals`, or none if the words of `request` rule out that it rewords `verified`. */
  alignProposals(
    verified: { request: string; program: string },
    request: string,
    proposals: string[],
  ): Promise<AlignedProposal[]>;
  /** Returns null unless `request` names one metric, and asks for no exception. */
  readTermDefinition(request: string, program: string): Promise<TermDefinition | null>;
  /** Runs `program` on each question's example, with the cells that its card hid at their usual values. */
  runOnExamples(program: string, questions: ShownExample[]): Promise<ExampleOutputs>;
}

/** For a domain whose programs share nothing with each other. */
export const NO_KNOWLEDGE: KnowledgeDomain = {
  readRequest: async (_, decisions) => ({ terms: [], isQualified: false, isAddressed: decisions.map(() => true) }),
  listChoices: async () => [],
  readDecisions: async (programs, decisions) => programs.map(() => decisions.map(() => null)),
  applyDecisions: async (edits) => edits.map(() => null),
  readRule: () => Promise.reject(new UserError("Only a SQL source can have rules.")),
  buildTemplatePattern: async () => null,
  readDateValidity: async () => null,
  bindTemplate: async () => null,
  alignProposals: async () => [],
  readTermDefinition: async () => null,
  runOnExamples: async () => ({ columns: [], runs: [] }),
};
