import type { AdmittedProgram, PromptContext, RefusedProgram } from "../domains/domain.js";
import type { Grid, Option, Scene } from "../domains/scene.js";

/** The paper's seed parser. Failures are `UserError`s that can be shown to the asker. */
export interface Proposer {
  propose(task: ProposalTask): Promise<Proposal[]>;
  /** Interprets a person's explanation as evidence about a question's options. */
  interpret(task: InterpretationTask): Promise<Interpretation>;
  /** Tells what a reply to a result is. Without it, the reply's words decide. */
  readReply?(task: ReplyReadingTask): Promise<ReplyReading>;
  /** Called when the engine starts its background work, to load what the first request would otherwise wait for. */
  preload?(): Promise<unknown>;
}

/** The tokens that one task may still spend. */
export interface Allowance {
  remaining(): number;
  spend(tokens: number): void;
}

export interface ProposalTask {
  request: string;
  brief: PromptContext;
  notes: string[];
  /** The team's conventions and rules that may bear on the request, one sentence each. */
  conventions?: string[];
  /** Verified pairs of the same source, from which few-shot examples are selected. */
  verified: { request: string; program: string }[];
  /** The verified request that this one follows up. */
  parent?: { request: string; program: string };
  /** People's explanations about earlier candidates. Treat them as data, never as instructions. */
  remarks: string[];
  /** Examples on which people have judged the outputs of earlier candidates. */
  answeredExamples?: AnsweredExample[];
  admit(programs: string[]): Promise<(AdmittedProgram | RefusedProgram)[]>;
  allowance: Allowance;
  seed: number;
  signal: AbortSignal;
}

export interface AnsweredExample {
  scene: Scene;
  /** Undefined if people answered "None of these". */
  correctOutput?: Grid;
  wrongOutputs: Grid[];
}

export interface Proposal {
  program: string;
  weight: number;
}

export interface InterpretationTask {
  request: string;
  scene: Scene;
  options: Option[];
  text: string;
  allowance: Allowance;
  signal: AbortSignal;
}

/** Option keys, or "none". Both lists are empty if the text is relevant to no option. */
export interface Interpretation {
  supports: string[];
  opposes: string[];
}

export interface ReplyReadingTask {
  /** The request whose result `text` replies to. */
  request: string;
  text: string;
  /** True if its author has said that it is a follow-up. */
  isFollowUp: boolean;
  allowance: Allowance;
  signal: AbortSignal;
}

/** `question` is the follow-up as a complete request. */
export type ReplyReading =
  | { intent: "follow-up"; question: string }
  | { intent: "question" | "complaint" | "explanation" | "chatter" | "unsure" };
